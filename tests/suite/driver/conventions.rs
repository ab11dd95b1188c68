//! Calls between our objects and those of the target's own compiler.

use super::{Check, Shell, tests};
use crate::programs::{demands_all_targets, machine};
use limpide_ir::Features;

tests![
    vectors_cross_to_gcc,
    avx_vectors_cross_to_gcc,
    targets_choose_the_registers,
    narrow_callers_reach_wide_callees,
    wide_vectors_travel_in_zmm,
    odd_members_cross_to_gcc,
    microsoft_calls_cross_to_gcc,
    wrapped_values_cross_to_clang,
    simd_vectors_cross_to_clang,
    rare_types_cross_to_clang,
    exports_reach_the_host
];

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

/// Either compiler builds either side of a program, both with `flags`.
fn cross_with(shell: &Shell, target: &str, other: &str, flags: &str, program: &str) -> Check {
    let machine = machine(target);
    let is_missing = shell.succeeds(&format!("{other} --version")).is_err();
    if machine.obstacle().is_some() || is_missing && !demands_all_targets() {
        return Ok(());
    }
    let theirs = format!("{other} {flags} -w -Wno-psabi");
    let ours = format!("limpide run {} {flags} -w", machine.flag);
    shell.write("calls.c", program);
    shell.succeeds(&format!(
        "{theirs} -c calls.c -o callee.o; {ours} -DCALLER calls.c callee.o
        {theirs} -DCALLER -c calls.c -o caller.o; {ours} -O2 calls.c caller.o"
    ))
}

/// Each type comes with the way to a number in it.
fn cross(shell: &Shell, target: &str, other: &str, flags: &str, types: &[(&str, &str)]) -> Check {
    types.iter().try_for_each(|(ty, member)| {
        let program = format!("typedef {ty} T;\n#define M {member}\n{CALLS}\n");
        cross_with(shell, target, other, flags, &program).map_err(|error| format!("{ty}: {error}"))
    })
}

fn vectors_cross_to_gcc(shell: &Shell) -> Check {
    let types = [
        ("int __attribute__((vector_size(64)))", "[15]"),
        ("double __attribute__((vector_size(8)))", "[0]"),
        (
            "struct { float a; float __attribute__((vector_size(4))) v; }",
            ".v[0]",
        ),
    ];
    cross(shell, "x86_64", "x86_64-linux-gnu-gcc", "", &types)
}

fn avx_vectors_cross_to_gcc(shell: &Shell) -> Check {
    let types = [
        ("float __attribute__((vector_size(32)))", "[7]"),
        (
            "struct { long __attribute__((vector_size(32))) v[1]; }",
            ".v[0][3]",
        ),
        (
            "struct { int __attribute__((vector_size(16))) a, b; }",
            ".b[3]",
        ),
        ("__int128 __attribute__((vector_size(32)))", "[1]"),
    ];
    if !Features::of_host().has_avx() {
        return Ok(());
    }
    cross(shell, "x86_64", "gcc", "-mavx", &types)?;
    cross(
        shell,
        "x86_64",
        "gcc",
        "-march=x86-64-v3 -mno-avx",
        &types[..1],
    )
}

/// Eight vectors fill the registers, and a ninth and a double go on the stack.
const SUMS: &str = r#"
typedef int V __attribute__((vector_size(32)));
#define AVX __attribute__((target("avx")))
#define SUM(name) V name(V a, V b, V c, V d, V e, V f, V g, V h, V i, double j) BODY
#define TRY(name) (name(v, v, v, v, v, v, v, v + 1, v, 2.0)[7] == 9 * 8 + 3)
#ifdef CALLER
#define BODY ;
#else
#define BODY { return a + b + c + d + e + f + g + h + i + (int)j; }
#endif
AVX SUM(by_attribute)
#pragma GCC push_options
#pragma GCC target("avx")
SUM(by_pragma)
#pragma GCC pop_options
SUM(plain)
#ifdef CALLER
V v = {1, 2, 3, 4, 5, 6, 7, 8};
AVX int wide(void) { __typeof__(by_pragma) *volatile pointer = by_pragma; return TRY(by_attribute) && TRY(pointer); }
int main(void) { return !(wide() && TRY(plain)); }
#endif
"#;

fn targets_choose_the_registers(shell: &Shell) -> Check {
    if !Features::of_host().has_avx() {
        return Ok(());
    }
    shell.write("sums.c", SUMS);
    shell.succeeds(
        "gcc -Wno-psabi -c sums.c -o callee.o; gcc -Wno-psabi -DCALLER -c sums.c -o caller.o
        for level in -O0 -O2; do
            limpide run -fverify $level -DCALLER sums.c callee.o; limpide run -fverify $level sums.c caller.o
        done
        limpide show tac sums.c > sums.tac; limpide run sums.tac caller.o",
    )
}

/// A function without AVX calls one that has it.
const BRIDGED: &str = r#"
typedef int V __attribute__((vector_size(32)));
struct Large { long words[5]; };
__attribute__((target("avx"), noinline)) static V mix(V a, double x, struct Large large, V b) {
    return a + b * (int)x + (int)large.words[4];
}
__attribute__((target("avx"), noinline)) static struct Large spread(V a) { return (struct Large){{0, 0, 0, 0, a[7]}}; }
__attribute__((target("avx"), noinline)) static long double last(V a) { return a[7]; }
int main(void) {
    V v = {1, 2, 3, 4, 5, 6, 7, 8};
    return last(mix(v, 2.0, spread(v), v + 1)) != 8 + 18 + 8;
}
"#;

fn narrow_callers_reach_wide_callees(shell: &Shell) -> Check {
    if !Features::of_host().has_avx() {
        return Ok(());
    }
    shell.write("bridged.c", BRIDGED);
    shell.succeeds(
        "limpide run -fverify bridged.c; limpide run -fverify -O2 -g bridged.c
        limpide show tac bridged.c > bridged.tac; limpide run bridged.tac",
    )
}

/// Few processors could run it, so the registers are read from the code.
fn wide_vectors_travel_in_zmm(shell: &Shell) -> Check {
    shell.write(
        "third.c",
        "typedef float V __attribute__((vector_size(64)));
        __attribute__((target(\"avx512f\"))) V third(V a, double x, struct { V v; } b) { return b.v; }",
    );
    shell.succeeds(
        "for cc in x86_64-linux-gnu-gcc 'limpide --target=x86_64-linux-gnu'; do
            $cc -w -O2 -S third.c -o - | grep -q '%zmm2, %zmm0'
        done",
    )
}

fn wrapped_values_cross_to_clang(shell: &Shell) -> Check {
    let types = [
        ("struct { int a : 3; }", ".a"),
        ("struct { int : 3; long long a : 33; }", ".a"),
        ("struct __attribute__((packed)) { int a : 9; }", ".a"),
        ("union { float a; int : 5; }", ".a"),
        ("struct { int a, rest[]; }", ".a"),
        (
            "struct { float __attribute__((vector_size(16))) v; }",
            ".v[3]",
        ),
    ];
    cross(shell, "wasm32", "clang-19 --target=wasm32-wasi", "", &types)
}

/// Vectors that are shorter and longer than a `v128`, and a function that is never called.
const SIMD_CALLS: &str = r#"
typedef signed char Tiny __attribute__((vector_size(2)));
typedef short Short __attribute__((vector_size(8)));
typedef struct { float __attribute__((vector_size(16))) v; } Wrapped;
typedef int Long __attribute__((vector_size(64)));
Tiny tiny(Tiny x);
Short mixed(int before, Short x, Wrapped y, double after);
Long twice(Long x);
#ifdef CALLER
Long (*volatile pointer)(Long) = twice;
FEATURE int main(void) {
    Short sum = mixed(1, (Short){0, 0, 0, 20}, (Wrapped){{0, 0, 0, 300}}, 4000);
    return tiny((Tiny){1, 2})[1] != -2 || sum[3] != 4321 || pointer((Long){3})[0] != 6;
}
#else
FEATURE Tiny tiny(Tiny x) { return -x; }
Short mixed(int before, Short x, Wrapped y, double after) { return x + (short)(before + y.v[3] + after); }
Long twice(Long x) { return x + x; }
#endif
"#;

/// The attribute of one function changes the convention of its whole unit.
fn simd_vectors_cross_to_clang(shell: &Shell) -> Check {
    let clang = "clang-19 --target=wasm32-wasi";
    cross_with(shell, "wasm32", clang, "-msimd128 -DFEATURE=", SIMD_CALLS)?;
    let program = format!("#define FEATURE __attribute__((target(\"simd128\")))\n{SIMD_CALLS}");
    cross_with(shell, "wasm32", clang, "", &program)
}

/// Clang's own `va_arg` does not find these, so they cross only as parameters and results.
const NAMED_ONLY: &str = r#"
typedef short Long __attribute__((vector_size(256)));
struct wrapper { _Atomic struct { int a; } in; };
typedef union __attribute__((transparent_union)) { int *a; long *b; } Either;
_Static_assert(_Alignof(_Atomic struct { long long a, b; }) == 8, "");
int last(Long x), inner(struct wrapper x);
Either same(Either x);
#ifdef CALLER
int main(void) {
    struct wrapper wrapper;
    int five = 5;
    __builtin_memcpy(&wrapper, &five, 4);
    Long x = {0};
    x[127] = 3;
    return !(last(x) == 3 && inner(wrapper) == 5 && same(&five).a == &five);
}
#else
int last(Long x) { return x[127]; }
int inner(struct wrapper x) { int a; __builtin_memcpy(&a, &x, 4); return a; }
Either same(Either x) { return x; }
#endif
"#;

fn rare_types_cross_to_clang(shell: &Shell) -> Check {
    cross_with(
        shell,
        "wasm32",
        "clang-19 --target=wasm32-wasi",
        "",
        NAMED_ONLY,
    )
}

fn odd_members_cross_to_gcc(shell: &Shell) -> Check {
    let types = [
        ("union { float a; int : 0; }", ".a"),
        ("struct { __int128 : 0; long a, b; }", ".b"),
        ("struct { float a; int none[0]; }", ".a"),
        (
            "struct __attribute__((packed)) { char a; int none[0]; }",
            ".a",
        ),
        (
            "struct __attribute__((packed)) { char a; struct { int x : 32; } in; }",
            ".in.x",
        ),
        (
            "struct __attribute__((packed)) { char a; union { int x : 9; } in; }",
            ".in.x",
        ),
    ];
    cross(shell, "x86_64", "x86_64-linux-gnu-gcc", "", &types)?;
    cross(shell, "aarch64", "aarch64-linux-gnu-gcc", "", &types[..2])
}

fn exports_reach_the_host(shell: &Shell) -> Check {
    if machine("wasm32").obstacle().is_some() {
        return Ok(());
    }
    shell.write(
        "unit.c",
        r#"__attribute__((export_name("the answer"))) int answer(void) { return 7; }"#,
    );
    shell.prints(
        "limpide --target=wasm32-wasi hello.c unit.c -o out.wasm; grep -c 'the answer' out.wasm",
        "1",
    )
}

/// Each type travels in a register, on the stack and as a result.
const MICROSOFT_CALLS: &str = r#"
#define MS __attribute__((ms_abi))
#define VECTOR(type, size) type __attribute__((vector_size(size)))
#define TYPES X(a, float) X(b, long double) X(c, __int128) X(d, _Float128) X(e, _Complex float) X(f, _Complex double) \
    X(g, VECTOR(float, 4)) X(h, VECTOR(float, 8)) X(i, VECTOR(int, 16)) X(j, VECTOR(int, 32)) \
    X(k, struct { double x; }) X(l, struct { char x[3]; }) X(m, struct { __int128 x; }) X(n, struct {})
#define X(name, ...) typedef __VA_ARGS__ T##name; MS T##name name(T##name, double, int, int, T##name, int);
TYPES
#undef X
#define FILLED(T, x, byte) T x; __builtin_memset(&x, byte, sizeof x)
#define HAS(x, byte) (sizeof x == 0 || *(char *)&x == byte && ((char *)&x)[sizeof x > 8 ? 9 : sizeof x - 1] == byte)
#ifdef CALLER
#define X(name, ...) { FILLED(T##name, x, -64); FILLED(T##name, y, -63); \
    T##name z = name(x, 2.5, 3, 4, y, 6); if (!HAS(z, -62)) return 1; }
int main(void) { TYPES }
#else
#define X(name, ...) MS T##name name(T##name x, double u, int v, int w, T##name y, int last) { \
    if (!HAS(x, -64) || u != 2.5 || w != 4 || !HAS(y, -63) || last != 6) __builtin_trap(); \
    FILLED(T##name, z, -62); return z; }
TYPES
#endif
"#;

fn microsoft_calls_cross_to_gcc(shell: &Shell) -> Check {
    cross_with(shell, "x86_64", "x86_64-linux-gnu-gcc", "", MICROSOFT_CALLS)
}
