//! Generated code stays in proportion to its source, and within what WebAssembly engines accept.

use super::{Check, Shell, tests};
use crate::programs::machine;

tests![
    jumps_to_one_label_stay_small,
    state_machine_stays_small,
    hot_variables_stay_out_of_memory,
    wasm_locals_overflow_into_the_frame,
    wasm_loops_nest_to_any_depth,
    wasm_refuses_a_body_too_large,
    wasm_objects_list_their_features,
];

const HEAD: &str = "volatile unsigned seed = 1;\n__attribute__((noinline)) unsigned get(unsigned k) { return k * seed; }\n";
const WASM: &str = "--target=wasm32-wasi";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// Writes `big.c`, whose `main` has this body and then succeeds if the variables add up to `total`.
fn write_program(shell: &Shell, variables: usize, body: &str, total: usize) {
    let declarations = lines(variables, |index| format!("unsigned v{index} = 0;"));
    let sum = lines(variables, |index| format!("+ v{index}"));
    let text =
        format!("{HEAD}int main(void) {{\n{declarations}{body}\nreturn 0 {sum} != {total};\n}}\n");
    shell.write("big.c", &text);
}

/// On every target, `big.c` gives an object of at most this size, and the right result.
fn stays_below(shell: &Shell, bytes: usize) -> Check {
    for (name, target) in [
        ("x86_64", "x86_64-linux-gnu"),
        ("aarch64", "aarch64-linux-gnu"),
        ("wasm32", "wasm32-wasi"),
    ] {
        for level in ["-O0", "-O2"] {
            shell.succeeds(&format!(
                "limpide --target={target} {level} -c big.c; test $(wc -c < big.o) -le {bytes}"
            ))?;
            if machine(name).obstacle().is_none() {
                shell.succeeds(&format!("limpide run --target={target} big.o"))?;
            }
        }
    }
    Ok(())
}

fn runs_on_wasm(shell: &Shell) -> Check {
    if machine("wasm32").obstacle().is_some() {
        return shell.succeeds(&format!("limpide {WASM} -c big.c"));
    }
    shell.succeeds(&format!("limpide run {WASM} big.c"))
}

fn jumps_to_one_label_stay_small(shell: &Shell) -> Check {
    let body = lines(300, |index| {
        format!("v{index} = get({index}); if (v{index} == 100) goto error;")
    });
    write_program(shell, 300, &format!("{body}error:;"), 5050);
    stays_below(shell, 60_000)
}

/// State `n` adds `n` to a variable and goes on to the next state.
fn state_machine_stays_small(shell: &Shell) -> Check {
    let cases = lines(400, |index| {
        format!(
            "case {index}: v{} += {index}; state += seed; break;",
            index % 250
        )
    });
    let body = format!("for (unsigned state = 0; state < 400;) switch (state) {{\n{cases}}}");
    write_program(shell, 250, &body, 399 * 400 / 2);
    stays_below(shell, 80_000)
}

/// The last variable lives as long as the others, but a loop uses it. No later pass brings the others back.
fn hot_variables_stay_out_of_memory(shell: &Shell) -> Check {
    let exits = lines(300, |index| {
        format!("v{index} = get({index}); if (v{index} == 100) goto error;")
    });
    write_program(
        shell,
        301,
        &format!("{exits}error: while (v300 < 9) v300 += get(1);"),
        5059,
    );
    shell.succeeds("limpide show ir -O2 big.c > ir; grep -q 'v300.* = phi' ir; test $(grep -c ' = phi' ir) -le 400")?;
    shell.prints("limpide show remarks -O2 big.c | grep -c 'stay in memory: they live across too many branches'", "1")
}

fn wasm_locals_overflow_into_the_frame(shell: &Shell) -> Check {
    write_program(shell, 50_100, "v7 = get(3); v50099 = get(4);", 7);
    runs_on_wasm(shell)
}

/// Every label starts a loop inside that of the label before it, and each is jumped back to once.
fn wasm_loops_nest_to_any_depth(shell: &Shell) -> Check {
    let labels = lines(100, |index| format!("L{index}: v0++;"));
    let jumps = lines(100, |index| {
        format!("if (v1 == {index}) {{ v1++; goto L{}; }}", 99 - index)
    });
    write_program(shell, 2, &(labels + &jumps), 100 + 5050 + 100);
    runs_on_wasm(shell)
}

/// Each assignment is written out as sixteen loads and stores.
fn wasm_refuses_a_body_too_large(shell: &Shell) -> Check {
    let copies = "a = b;\n".repeat(30_000);
    shell.write(
        "big.c",
        &format!("struct {{ char bytes[128]; }} a, b;\nvoid f(void) {{\n{copies}}}\n"),
    );
    shell.fails(
        &format!("limpide {WASM} -c big.c"),
        1,
        "big.c:2:6: error: a function with more than 7654321 bytes",
    )
}

fn wasm_objects_list_their_features(shell: &Shell) -> Check {
    let list = "tail -c 80 unit.o | tr -cd 'a-z_+-' | sed 's/.*target_features//'";
    for (source, features) in [
        ("int n; int f(void) { return ++n; }", ""),
        ("_Atomic int n; int f(void) { return ++n; }", "-shared-mem"),
        ("_Thread_local int n;", "-shared-mem"),
        (
            "extern _Thread_local int n; int f(void) { return n; }",
            "-shared-mem",
        ),
        ("int f(int n) { return (signed char)n; }", "+sign-ext"),
        ("int f(double x) { return x; }", "+nontrapping-fptoint"),
        (
            "struct { char bytes[999]; } a, b; void f(void) { a = b; }",
            "+bulk-memory",
        ),
    ] {
        shell.write("unit.c", source);
        shell.prints(&format!("limpide {WASM} -O2 -c unit.c; {list}"), features)?;
    }
    Ok(())
}
