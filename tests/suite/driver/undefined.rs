//! `-fsanitize=undefined`, and what `limpide check` makes of the sanitizers' reports.

use super::{Check, Shell, tests};

tests![
    each_fault_is_reported_at_its_line,
    each_fault_can_stop_the_program,
    defined_neighbours_of_faults_are_not_reported,
    checks_can_be_left_out,
    needless_checks_are_removed,
    check_names_the_line_and_values_of_a_fault,
    check_suspects_what_no_sanitizer_sees,
];

const PRELUDE: &str = r#"#include <limits.h>
#include <stdlib.h>
#include <string.h>
static volatile int zero, one = 1, most = INT_MAX, least = INT_MIN, result;
static volatile long far = 1L << 32, longest = LONG_MAX;
static volatile double huge = 2147483648.0;
static struct pair { int first[2], last[2]; } pair, *volatile nowhere;
static _Alignas(8) char bytes[16] = {2};
static char *volatile odd = bytes + 1;
__attribute__((nonnull(2))) static void take(int n, void *p) {}
__attribute__((returns_nonnull)) static void *give(void *p) { return p; } /* give */
typedef int lanes __attribute__((vector_size(16)));
"#;

/// A statement, and a part of its report.
const FAULTS: &[(&str, &str)] = &[
    (
        "result = most + 1;",
        "2147483647 + 1 cannot be represented in type 'int'",
    ),
    ("result = least - one;", "-2147483648 - 1 cannot"),
    ("result = most * 2;", "2147483647 * 2 cannot"),
    ("most++;", "2147483647 + 1 cannot"),
    (
        "result = longest + one > 0;",
        "9223372036854775807 + 1 cannot",
    ),
    (
        "result = longest * (one + 1) > 0;",
        "9223372036854775807 * 2 cannot",
    ),
    (
        "__int128 x = longest; result = x * x * 4 > 0;",
        "* 4 cannot be represented in type '__int128'",
    ),
    (
        "lanes v = {0, most}; v += v; result = v[1];",
        "2147483647 + 2147483647 cannot",
    ),
    ("result = -least;", "negation of -2147483648"),
    ("result = abs(least);", "negation of -2147483648"),
    ("result = one % zero;", "division by zero"),
    ("result = least / -one;", "division of -2147483648 by -1"),
    ("result = one / (double)zero > 0;", "division by zero"),
    ("result = one >> -one;", "shift exponent -1 is negative"),
    (
        "result = one << far;",
        "shift exponent 4294967296 is too large",
    ),
    ("result <<= far;", "shift exponent 4294967296 is too large"),
    ("result = one << 31;", "left shift of 1 by 31 places"),
    ("result = -one << 1;", "left shift of negative value -1"),
    (
        "result = huge;",
        "is outside the range of representable values of type 'int'",
    ),
    (
        "result = (unsigned)(long double)-one;",
        "-1 is outside the range",
    ),
    (
        "result = pair.first[one + 1];",
        "index 2 out of bounds for type 'int[2]'",
    ),
    ("pair.last[-one] = 0;", "index -1 out of bounds"),
    (
        "int a[one]; result = &a[one + 1] != a;",
        "index 2 out of bounds",
    ),
    (
        "char a[-one + 1];",
        "bound evaluates to non-positive value 0",
    ),
    (
        "char (*a)[(short)-one];",
        "bound evaluates to non-positive value -1",
    ),
    (
        "result = nowhere->last[0];",
        "member access within null pointer of type 'struct pair'",
    ),
    (
        "*(int *)nowhere = 1;",
        "store to null pointer of type 'int'",
    ),
    ("result = *(int *)odd;", "load of misaligned address"),
    (
        "result = *(_Bool *)(odd - 1);",
        "load of value 2, which is not a valid value for type '_Bool'",
    ),
    ("result = odd - longest != 0;", "pointer index expression"),
    ("take(0, nowhere);", "null pointer passed as argument 2"),
    (
        "memcpy(bytes, nowhere, zero);",
        "null pointer passed as argument 2",
    ),
    ("result = __builtin_clz(zero);", "passing zero to clz()"),
    (
        "if (one) __builtin_unreachable();",
        "execution reached an unreachable program point",
    ),
];

const ALL_CHECKS: &str =
    "-w -fverify -fsanitize=undefined,float-cast-overflow,float-divide-by-zero";

/// A program that runs the statement whose number is its argument. Returns the line of the first.
fn write_faults(shell: &Shell) -> usize {
    let mut text =
        format!("{PRELUDE}int main(int count, char **words) {{ switch (atoi(words[1])) {{\n");
    let first_line = text.lines().count() + 1;
    for (index, (statement, _)) in FAULTS.iter().enumerate() {
        text += &format!("case {index}: {{ {statement} }} break;\n");
    }
    text += "case 100: give(nowhere); break;\n";
    text += "case 101: { int *p = calloc(2, sizeof *p); result = p[one + 1]; } } }\n";
    shell.write("a.c", &text);
    first_line
}

fn each_fault_is_reported_at_its_line(shell: &Shell) -> Check {
    let first_line = write_faults(shell);
    for level in ["-O0", "-O2 -g"] {
        shell.succeeds(&format!("limpide {level} {ALL_CHECKS} a.c"))?;
        for (index, (_, report)) in FAULTS.iter().enumerate() {
            let outcome = shell.run(&format!("./a.out {index}"))?;
            outcome.expect_message(&format!("a.c:{}:", first_line + index))?;
            outcome.expect_message(report)?;
        }
        shell.fails("./a.out 100", 0, "null pointer returned from function")?;
    }
    shell.fails(
        "./a.out 101",
        0,
        "insufficient space for an object of type 'int'",
    )
}

fn each_fault_can_stop_the_program(shell: &Shell) -> Check {
    write_faults(shell);
    let statuses = format!(
        "for n in $(seq 0 {}); do ./a.out $n 2>>messages || echo $?; done 2>shell | uniq -c | xargs",
        FAULTS.len() - 1
    );
    let count = FAULTS.len();
    shell.prints(
        &format!("limpide -O1 {ALL_CHECKS} -fno-sanitize-recover=all a.c; {statuses}"),
        &format!("{count} 1"),
    )?;
    let trap = if cfg!(target_arch = "x86_64") {
        132
    } else {
        133
    };
    shell.prints(
        &format!(
            "limpide -O2 {ALL_CHECKS} -fsanitize-undefined-trap-on-error a.c; {statuses}
             nm a.out | grep -c ubsan || true"
        ),
        &format!("{count} {trap}\n0"),
    )
}

fn defined_neighbours_of_faults_are_not_reported(shell: &Shell) -> Check {
    let body = "int main(void) {
        result = most + 0; result = least + most; result = -most; result = least / 1; result = least - -1;
        result = 1u << 31; result = one << 30; result = -one >> 1; result = most + 1u;
        signed char small = 127; small++; small += most - 1; _Atomic int atomic = most; atomic += 1;
        result = huge - 1; result = -huge - 0.5; result = (unsigned)-0.5f; result = (float)-huge;
        int *end = &pair.first[one + 1]; result = end[-1];
        struct pair *longer = calloc(2, sizeof *longer); result = longer->last[one + 2];
        struct pair *shorter = calloc(1, sizeof(int)); result = shorter->first[0];
        result = (long)&((struct pair *)0)->last; result = &*nowhere == 0;
        struct __attribute__((packed)) { int a[2]; } *packed = (void *)odd; result = packed->a[one];
        take(0, bytes); memcpy(bytes, odd, zero);
    }";
    shell.write("a.c", &format!("{PRELUDE}{body}"));
    for level in ["-O0", "-O2", "-O2 -D_FORTIFY_SOURCE=3"] {
        shell.prints(&format!("limpide run {level} {ALL_CHECKS} a.c"), "")?;
    }
    Ok(())
}

fn checks_can_be_left_out(shell: &Shell) -> Check {
    let handlers = |flags: &str| {
        format!("limpide {flags} -S -o - a.c | grep -o 'handle_[a-z]*' | sort -u | xargs || true")
    };
    shell.write("a.c", "int f(int a) { return (a + 1) << 2; }\n");
    shell.prints(&handlers("-fsanitize=undefined"), "handle_add handle_shift")?;
    shell.prints(&handlers("-fsanitize=shift"), "handle_shift")?;
    shell.prints(&handlers("-fsanitize=undefined -std=c89"), "handle_add")?;
    shell.prints(&handlers("-fsanitize=undefined -fwrapv"), "")?;
    shell.write(
        "a.c",
        "extern inline __attribute__((gnu_inline, always_inline, no_sanitize(\"undefined\"))) int g(int a) { return a * a; }
         int f(int a) { return g(a) - 1; }\n",
    );
    shell.prints(&handlers("-fsanitize=undefined"), "handle_sub")
}

fn needless_checks_are_removed(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "int table[16];
        int masked(unsigned i) { return table[i & 15]; }
        int narrow(short a, char b) { return a * b + b; }
        int guarded(int a, unsigned b) { return b == 0 || b > 31 ? 0 : a / b >> b; }
        int counted(int n) { unsigned sum = 0; for (int i = 0; i < n; i++) sum += sum ^ i; return sum; }
        int indexed(void) { int all = 0; for (int i = 0; i < 16; i++) all ^= table[i] >> i; return all; }
        int local(void) { int x = 1, *p = &x; return *p; }\n",
    );
    shell.prints(
        "limpide -O2 -fsanitize=undefined -S -o - a.c | grep ubsan || true",
        "",
    )
}

/// Has the optimized program print something else, whatever else it does.
const DIFFERS: &str = "#ifdef __OPTIMIZE__\nputs(\"optimized\");\n#endif\n";

fn check_names_the_line_and_values_of_a_fault(shell: &Shell) -> Check {
    // The interpreter has no `getpid`.
    let start = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nint main(void) { int n = getpid() > 0;";
    let cases = [
        (
            "n += 2147483647;",
            "a.c:5:3: signed integer overflow: 1 + 2147483647",
        ),
        (
            "int *p = malloc(8); n = p[n + 1];",
            "a.c:5: heap-buffer-overflow: read of 4 bytes",
        ),
        (
            "int *p = malloc(64); free(p); n = p[8];",
            "it was freed at a.c:5",
        ),
        ("char a[4], *p = a; n = p[n + 3];", "'a' (line 5)"),
    ];
    for (statement, report) in cases {
        shell.write("a.c", &format!("{start}\n{statement}\n{DIFFERS}}}"));
        let outcome = shell.run("limpide check -w a.c >&2")?;
        outcome.expect_message("undefined behaviour: ")?;
        outcome.expect_message(report)?;
    }
    Ok(())
}

fn check_suspects_what_no_sanitizer_sees(shell: &Shell) -> Check {
    let start = "#include <stdio.h>\n#include <unistd.h>\n";
    shell.write(
        "a.c",
        &format!("{start}int main(void) {{ getpid(); volatile int unset;\n{DIFFERS}return unset == (int)0xfefefefe; }}"),
    );
    shell.fails(
        "limpide check -w a.c >&2",
        1,
        "reads a local variable that it has not set",
    )?;
    shell.write(
        "a.c",
        &format!(
            "{start}__attribute__((noipa)) int f(int *i, float *f) {{ *i = 1; *f = 0; return *i; }}
             int main(void) {{ int x = getpid(); return f(&x, (float *)&x); }}"
        ),
    );
    let outcome = shell.run("limpide check -w a.c >&2")?;
    outcome.expect_message("the sanitizers found no undefined behaviour")?;
    outcome.expect_message("With -fno-strict-aliasing the two builds agree")
}
