//! What gdb shows of optimized locals that live in memory, in pieces, or nowhere.

use super::{Check, Shell, tests};

tests![
    parameter_moves_into_its_slot,
    lost_store_hides_only_its_bytes,
    merged_stores_keep_their_arrays,
    split_variables_are_put_together,
    dropped_parameters_forbid_calls,
    a_specialized_copy_is_its_source_function,
    passed_members_make_up_their_struct,
];

const HELPERS: &str = "struct point { int x, y; }; volatile int sink; \
    __attribute__((noipa)) void stop(void) {} __attribute__((noipa)) void touch(int *p) { *p += 100; }";

/// Runs the commands on a program built with `-O2 -g`, whose lines count from 2. `expected` is what `print` shows.
fn shows(shell: &Shell, program: &str, commands: &str, expected: &str) -> Check {
    shows_at("-O2", shell, program, commands, expected)
}

fn shows_at(level: &str, shell: &Shell, program: &str, commands: &str, expected: &str) -> Check {
    shell.write("unit.c", &format!("{HELPERS}\n{program}\n"));
    shell.write("commands", &commands.replace("; ", "\n"));
    let script = "gdb -nx -batch -x commands a.out 2>&1 | sed -n 's/^[$][0-9]* = //p'";
    shell.prints(&format!("limpide {level} -g unit.c; {script}"), expected)
}

fn parameter_moves_into_its_slot(shell: &Shell) -> Check {
    let program = "__attribute__((noipa)) int f(int given) { touch(&given); stop(); return given; }
        int main(void) { f(5); }";
    let commands = "break *f; break stop; run; print given; continue; up; print given";
    shows(shell, program, commands, "5\n105")
}

fn lost_store_hides_only_its_bytes(shell: &Shell) -> Check {
    let program = "int main(void) {
            struct point pair = {1, 2};
            touch(&pair.y);
            pair.x = 3;
            sink = 0;
            pair.x = 4;
            touch(&pair.y);
            stop();
        }";
    let commands = "break 6; break stop; run; print pair; continue; up; print pair";
    let expected = "{x = <optimized out>, y = 102}\n{x = 4, y = 202}";
    shows(shell, program, commands, expected)
}

fn merged_stores_keep_their_arrays(shell: &Shell) -> Check {
    let values: Vec<String> = (0..200).map(|index| format!("n + {index}")).collect();
    let program = format!(
        "__attribute__((noipa)) void f(long n) {{
            int table[] = {{{}}};
            int row[n];
            row[0] = 7;
            row[1] = 8;
            touch(table);
            stop();
            touch(row);
            sink = n;
        }}
        int main(void) {{ f(2); }}",
        values.join(", ")
    );
    let commands = "break stop; run; up; print table[0]; print table[199]; print row";
    shows(shell, &program, commands, "102\n201\n{7, 8}")
}

fn split_variables_are_put_together(shell: &Shell) -> Check {
    let program = "static inline int area(struct point size, const struct point *scale) {
            size.y += 1;
            stop();
            return size.x * size.y * scale->x;
        }
        __attribute__((noipa)) double f(struct point size, __int128 big, _Complex double z) {
            struct point scale = {2, 3};
            __int128 next = big + 1;
            return area(size, &scale) + (double)next + __real__ z + __imag__ z;
        }
        int main(void) { f((struct point){6, 7}, (__int128)1 << 64, 1.5 + 2i); }";
    let commands = "break stop; run; up; print size; print *scale; up; print next; print z";
    let expected = "{x = 6, y = 8}\n{x = 2, y = 3}\n18446744073709551617\n1.5 + 2i";
    shows(shell, program, commands, expected)
}

fn a_specialized_copy_is_its_source_function(shell: &Shell) -> Check {
    let program = "__attribute__((noinline)) static int digits(int n, int base) { int count = 0;
            for (; n; n /= base) { count++; stop(); } return count; }
        int main(void) { sink = 9; sink = digits(sink, 10); return digits(sink, 7); }";
    let commands = "break stop; run; up; print base; print $_any_caller_is(\"digits\", 0); \
        continue; up; print base; print count";
    shows(shell, program, commands, "10\n1\n7\n1")?;
    shell.prints("nm a.out | grep -c digits.constprop", "2")
}

fn passed_members_make_up_their_struct(shell: &Shell) -> Check {
    let program = "struct box { long low, high, unread; };
        __attribute__((noinline)) static long width(struct box it) { stop(); return it.high - it.low; }
        int main(void) { return width((struct box){sink + 2, sink + 7, 1}); }";
    let expected = "{low = 2, high = 7, unread = <optimized out>}";
    shows_at(
        "-O3",
        shell,
        program,
        "break stop; run; up; print it",
        expected,
    )
}

fn dropped_parameters_forbid_calls(shell: &Shell) -> Check {
    let program =
        "__attribute__((noinline)) static int f(int ignored, int kept) { stop(); return kept; }
        int main(void) { sink = 4; return f(9, sink); }";
    shows(shell, program, "break stop; run; up; print ignored", "9")?;
    let call = "gdb -nx -batch -ex 'break main' -ex run -ex 'print f(1, 2)' a.out";
    shell.fails(call, 1, "does not follow the target calling convention")
}
