//! Nested functions and records of variable size: in objects, in a debugger, and beside gcc's code.

use super::{Check, Shell, tests};

tests![
    only_a_trampoline_needs_an_executable_stack,
    trampolines_work_in_each_kind_of_build,
    trampolines_stay_off_the_sanitizers_fake_stack,
    a_debugger_sees_outer_locals,
    variable_records_cross_to_gcc
];

const CALLBACK: &str = r#"
int printf(const char *, ...);
__attribute__((noipa)) int call(int (*function)(int)) { return function(2); }
int main(void) {
    __label__ out;
    int base = 40;
    int linked(int step) {
        if (step < 0)
            goto out;
        return base + step;
    }
    int unlinked(int step) { return 40 + step; }
    printf("%d\n", RESULT);
    linked(-1);
    return 1;
out:;
}
"#;

fn only_a_trampoline_needs_an_executable_stack(shell: &Shell) -> Check {
    shell.write("callback.c", CALLBACK);
    let cases = [
        ("linked(2)", "RW"),
        ("(*linked)(2)", "RW"),
        ("call(unlinked)", "RW"),
        ("call(linked)", "RWE"),
    ];
    for (result, rights) in cases {
        for level in ["-O0", "-O2"] {
            let script = format!(
                "limpide {level} '-DRESULT={result}' callback.c 2> said; ./a.out
                readelf -lW a.out | awk '/GNU_STACK/ {{ print $7 }}'"
            );
            shell.prints(&script, &format!("42\n{rights}"))?;
        }
    }
    Ok(())
}

fn trampolines_work_in_each_kind_of_build(shell: &Shell) -> Check {
    shell.write("callback.c", &CALLBACK.replace("RESULT", "call(linked)"));
    let scripts = [
        "limpide -O2 -S callback.c; limpide callback.s",
        "limpide show tac callback.c > callback.tac; limpide -O2 callback.tac",
        "limpide -O2 -g -flto callback.c",
        "limpide -O2 -static -fstack-protector-all -ftrivial-auto-var-init=pattern callback.c",
        "limpide -O1 -pg -finstrument-functions -fzero-call-used-regs=all callback.c",
        "export ASAN_OPTIONS=detect_leaks=0; limpide -O1 -fsanitize=address,undefined callback.c",
    ];
    for script in scripts {
        shell.prints(&format!("{{ {script}; }} 2> said; ./a.out"), "42")?;
    }
    Ok(())
}

const INLINED: &str = "
__attribute__((noipa)) int call(int (*function)(void)) { return function(); }
static inline int outer(int n) {
    int get(void) { return n; }
    return call(get);
}
int main(void) { return outer(0); }
";

fn trampolines_stay_off_the_sanitizers_fake_stack(shell: &Shell) -> Check {
    shell.write("inlined.c", INLINED);
    shell.succeeds(
        "export ASAN_OPTIONS=detect_stack_use_after_return=1:detect_leaks=0
        limpide run -O0 -fsanitize=address inlined.c
        limpide run -O2 -fsanitize=address inlined.c",
    )
}

const SCOPES: &str = "int main(int count, char **words) {
    int total = 5, cells[count + 1];
    cells[0] = 7, cells[1] = 8;
    void add(int step) {
        total += cells[1] * step;
    }
    add(2);
    return total != 21;
}
";

fn a_debugger_sees_outer_locals(shell: &Shell) -> Check {
    shell.write("scopes.c", SCOPES);
    for level in ["-O0", "-Og"] {
        let script = format!(
            "limpide {level} -g scopes.c
            gdb -q -batch -ex 'break 5' -ex run -ex 'print total' -ex 'print cells' -ex up -ex 'print total' \
                ./a.out 2>&1 | grep '^\\$'"
        );
        shell.prints(&script, "$1 = 5\n$2 = {7, 8}\n$3 = 5")?;
    }
    Ok(())
}

const RECEIVER: &str = r#"
#include <stdarg.h>
int receive(int n, ...) {
    struct { char text[n]; int low : 20, high : 20; long tag; } record;
    va_list list;
    va_start(list, n);
    record = va_arg(list, __typeof__(record));
    return record.text[n - 1] + record.high + record.tag + va_arg(list, int);
}
"#;

const SENDER: &str = r#"
int printf(const char *, ...), receive(int, ...);
int main(int count, char **words) {
    int n = count + 2;
    struct { char text[n]; int low : 20, high : 20; long tag; } record;
    record.text[n - 1] = 1, record.high = 20, record.tag = 300;
    printf("%d\n", receive(n, record, 4000));
}
"#;

fn variable_records_cross_to_gcc(shell: &Shell) -> Check {
    shell.write("receiver.c", RECEIVER);
    shell.write("sender.c", SENDER);
    shell.prints(
        "gcc -c receiver.c; limpide sender.c receiver.o; ./a.out",
        "4321",
    )?;
    shell.prints(
        "gcc -c sender.c; limpide -O2 receiver.c sender.o; ./a.out",
        "4321",
    )
}
