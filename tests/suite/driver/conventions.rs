//! Calls between our objects and those of the target's own compiler.

use super::{Check, Shell, tests};
use crate::programs::{demands_all_targets, machine};

tests![vectors_cross_to_gcc, odd_members_cross_to_gcc, wrapped_values_cross_to_clang, exports_reach_the_host];

/// Passes a `T` in registers, on the stack and as a variadic argument, and returns one. `M` leads to a number in it.
const CALLS: &str = r#"
#include <stdarg.h>
T make(int seed);
int early(int before, T x, int after, double last);
int late(long, long, long, long, long, long, long, long, long, T x, int after);
int listed(int count, ...);
#ifdef CALLER
int main(void) {
    T x = make(3);
    return !(x M == 3 && early(1, x, 5, 2.5) && late(1, 2, 3, 4, 5, 6, 7, 8, 9, x, 5) && listed(2, x, 5));
}
#else
T make(int seed) { T x; __builtin_memset(&x, 0, sizeof x); x M = seed; return x; }
int early(int before, T x, int after, double last) { return x M == 3 && after == 5 && last == 2.5; }
int late(long a, long b, long c, long d, long e, long f, long g, long h, long i, T x, int after) {
    return x M == 3 && after == 5;
}
int listed(int count, ...) {
    va_list list;
    va_start(list, count);
    T x = va_arg(list, T);
    return x M == 3 && va_arg(list, int) == 5;
}
#endif
"#;

/// Each type comes with the way to a number in it. Either compiler builds either side.
fn cross(shell: &Shell, target: &str, other: &str, types: &[(&str, &str)]) -> Check {
    let machine = machine(target);
    let is_missing = shell.succeeds(&format!("{other} --version")).is_err();
    if machine.obstacle().is_some() || is_missing && !demands_all_targets() {
        return Ok(());
    }
    let flag = machine.flag;
    types.iter().try_for_each(|(ty, member)| {
        shell.write("calls.c", &format!("typedef {ty} T;\n#define M {member}\n{CALLS}\n"));
        let script = format!(
            "{other} -w -Wno-psabi -c calls.c -o callee.o; limpide run {flag} -w -DCALLER calls.c callee.o
            {other} -w -Wno-psabi -DCALLER -c calls.c -o caller.o; limpide run {flag} -w -O2 calls.c caller.o"
        );
        shell.succeeds(&script).map_err(|error| format!("{ty}: {error}"))
    })
}

fn vectors_cross_to_gcc(shell: &Shell) -> Check {
    let types = [
        ("int __attribute__((vector_size(64)))", "[15]"),
        ("double __attribute__((vector_size(8)))", "[0]"),
        ("struct { float a; float __attribute__((vector_size(4))) v; }", ".v[0]"),
    ];
    cross(shell, "x86_64", "x86_64-linux-gnu-gcc", &types)
}

fn wrapped_values_cross_to_clang(shell: &Shell) -> Check {
    let types = [
        ("struct { int a : 3; }", ".a"),
        ("struct { int : 3; long long a : 33; }", ".a"),
        ("struct __attribute__((packed)) { int a : 9; }", ".a"),
        ("union { float a; int : 5; }", ".a"),
        ("struct { int a, rest[]; }", ".a"),
        ("struct { float __attribute__((vector_size(16))) v; }", ".v[3]"),
    ];
    cross(shell, "wasm32", "clang-19 --target=wasm32-wasi", &types)
}

fn odd_members_cross_to_gcc(shell: &Shell) -> Check {
    let types = [
        ("union { float a; int : 0; }", ".a"),
        ("struct { __int128 : 0; long a, b; }", ".b"),
        ("struct { float a; int none[0]; }", ".a"),
        ("struct __attribute__((packed)) { char a; int none[0]; }", ".a"),
        ("struct __attribute__((packed)) { char a; struct { int x : 32; } in; }", ".in.x"),
        ("struct __attribute__((packed)) { char a; union { int x : 9; } in; }", ".in.x"),
    ];
    cross(shell, "x86_64", "x86_64-linux-gnu-gcc", &types)?;
    cross(shell, "aarch64", "aarch64-linux-gnu-gcc", &types[..2])
}

fn exports_reach_the_host(shell: &Shell) -> Check {
    if machine("wasm32").obstacle().is_some() {
        return Ok(());
    }
    shell.write("unit.c", r#"__attribute__((export_name("the answer"))) int answer(void) { return 7; }"#);
    shell.prints("limpide --target=wasm32-wasi hello.c unit.c -o out.wasm; grep -c 'the answer' out.wasm", "1")
}
