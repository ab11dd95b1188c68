//! The sanitizers' flags, libraries and views. `tests/address` has the faults that must be found.

use super::{Check, Shell, tests};

tests![
    sanitizers_link_in_each_way,
    sanitizers_that_cannot_work_are_refused,
    sanitized_addresses_can_recover,
    sanitized_code_survives_its_text_forms,
    sanitized_locals_are_seen_by_a_debugger,
    sanitizer_exemptions_survive_inlining,
];

/// Overflows a global if it has an argument, and then a local.
const OVERFLOW: &str = r#"
int puts(const char *);
char table[3];
__attribute__((noipa)) void set(char *bytes, int index) { bytes[index] = 7; }
int main(int count, char **arguments) {
    char local[3] = {1, 2, 3};
    set(table, count + 1);
    local[count + 1] = 9;
    set(local, 0);
    puts("done");
}
"#;

/// A command that prints the kind of each fault that `program` reports.
fn faults_of(program: &str) -> String {
    format!("({program} fault 2>&1 || true) | grep -oP 'ERROR: AddressSanitizer: \\K\\S+'")
}

fn sanitizers_link_in_each_way(shell: &Shell) -> Check {
    shell.write("overflow.c", OVERFLOW);
    let faults = faults_of("./a.out");
    for build in [
        "limpide -fsanitize=address overflow.c -static-libasan",
        "limpide -fsanitize=address overflow.c -no-pie -fno-pie -O2 -fno-plt",
        "limpide -fsanitize=address overflow.c -shared -o libo.so; limpide -fsanitize=address ./libo.so",
    ] {
        let script = format!("{build}; ./a.out; {faults}");
        shell.prints(&script, "done\nglobal-buffer-overflow")?;
    }
    shell.write(
        "lose.c",
        "void *malloc(unsigned long);\nint main(void) { for (int i = 0; i < 9; i++) malloc(5); }",
    );
    shell.fails(
        "limpide -fsanitize=leak lose.c; ./a.out",
        23,
        "detected memory leaks",
    )?;
    shell.prints(
        "limpide -fsanitize=undefined -static hello.c; ./a.out",
        "42",
    )?;
    let trapping =
        "limpide -fsanitize=undefined -fsanitize-trap hello.c; ldd a.out | grep -c san || true";
    shell.prints(trapping, "0")?;
    let forgotten = "limpide -fsanitize=address -c overflow.c; limpide overflow.o";
    shell.fails(forgotten, 1, "link with that flag too")
}

fn sanitizers_that_cannot_work_are_refused(shell: &Shell) -> Check {
    for (flags, message) in [
        (
            "-fsanitize=address -static",
            "cannot be linked with -static",
        ),
        ("-fsanitize=address,thread", "is not supported"),
        ("-fsanitize=all", "is not supported"),
        ("-fsanitize-trap=address", "is not supported"),
        (
            "-fsanitize=address --target=wasm32-wasi",
            "is not supported on wasm32",
        ),
        (
            "-fsanitize=null --target=wasm32-wasi",
            "needs -fsanitize-trap",
        ),
    ] {
        shell.fails(&format!("limpide {flags} hello.c"), 1, message)?;
    }
    let without_library = "libgcc=$(limpide -print-libgcc-file-name)
        folder=root${libgcc%/*}; mkdir -p $folder; cp $libgcc ${libgcc%/*}/crt*.o $folder
        limpide -fsanitize=address -c hello.c
        limpide -fsanitize=address --sysroot=root -nostartfiles hello.o";
    shell.fails(without_library, 1, "install libgcc-12-dev")
}

fn sanitized_addresses_can_recover(shell: &Shell) -> Check {
    shell.write("overflow.c", OVERFLOW);
    let faults = faults_of("ASAN_OPTIONS=halt_on_error=0 ./a.out");
    let script =
        format!("limpide -O2 -fsanitize=address -fsanitize-recover=address overflow.c; {faults}");
    shell.prints(&script, "global-buffer-overflow\nstack-buffer-overflow")
}

fn sanitized_code_survives_its_text_forms(shell: &Shell) -> Check {
    shell.write("overflow.c", OVERFLOW);
    let faults = faults_of("./a.out");
    for (command, file) in [
        ("-S -o -", "o.s"),
        ("show tac", "o.tac"),
        ("show ir", "o.tac"),
    ] {
        let flags = "-O2 -fsanitize=address";
        let script = format!(
            "limpide {command} {flags} overflow.c > {file}; limpide {flags} {file}; ./a.out; {faults}"
        );
        shell.prints(&script, "done\nglobal-buffer-overflow")?;
    }
    shell.write("twice.c", "void count(int *p) { *p += 1; }");
    shell.succeeds(
        "limpide show remarks -O2 -fsanitize=address twice.c | grep 'were checked before'",
    )
}

fn sanitized_locals_are_seen_by_a_debugger(shell: &Shell) -> Check {
    shell.write("overflow.c", OVERFLOW);
    for level in ["-O0", "-O2"] {
        let script = format!(
            "limpide {level} -g -fsanitize=address overflow.c
            ASAN_OPTIONS=detect_stack_use_after_return=1 gdb -nx -batch -ex 'break overflow.c:10' -ex run \
                -ex 'print/d local' a.out 2>&1 | tail -1"
        );
        shell.prints(&script, "$1 = {7, 2, 9}")?;
    }
    Ok(())
}

fn sanitizer_exemptions_survive_inlining(shell: &Shell) -> Check {
    shell.write(
        "exempt.c",
        r#"__attribute__((no_sanitize("address"))) static int exempt(int *p) { return *p; }
        static int checked(long *p) { return *p; }
        int one(int *p) { return exempt(p); }
        __attribute__((no_address_safety_analysis)) int other(long *p) { return checked(p); }"#,
    );
    let checks = "limpide show ir -O2 -fsanitize=address exempt.c | grep -o 'check[.][a-z.0-9]*'";
    shell.prints(checks, "check.read.8")
}
