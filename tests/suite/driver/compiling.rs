//! Goals, kinds of input, dependency files, threads and `run`.

use super::{Check, Shell, tests};

tests![
    each_stage_feeds_the_next,
    preprocessed_text_keeps_its_origin,
    standard_input_and_output,
    assembly_with_macros,
    one_bad_input_does_not_stop_the_others,
    headers_are_only_checked,
    dependency_rules,
    threads_do_not_change_the_output,
    job_slots_return_to_make,
    time_report,
    run_passes_on_how_the_program_ended,
    other_encodings_are_named,
    own_extensions_may_be_in_capitals,
    standard_input_names_its_outputs,
];

fn each_stage_feeds_the_next(shell: &Shell) -> Check {
    let stages = "limpide -E hello.c -o hello.i; limpide -O2 -S hello.i; limpide -c hello.s; limpide hello.o";
    shell.prints(&format!("{stages}; ./a.out"), "42")?;
    shell.prints(
        "mkdir sub; cd sub; limpide -fsyntax-only ../hello.c; limpide -c ../hello.c; ls",
        "hello.o",
    )
}

/// This is what distcc does.
fn preprocessed_text_keeps_its_origin(shell: &Shell) -> Check {
    let remote = "limpide -g -E hello.c >tmp/random.i; (cd tmp; limpide -g -c random.i)";
    let names = "readelf -sW -wi tmp/random.o | grep -E 'FILE|DW_AT_(name|comp_dir)' | grep -c -E \"(hello.c|$PWD)$\"";
    shell.prints(&format!("{remote}; {names}"), "3")
}

fn standard_input_and_output(shell: &Shell) -> Check {
    shell.prints(
        "limpide -xc -S -o - - <hello.c | limpide -x assembler -; ./a.out",
        "42",
    )?;
    shell.prints(
        "mv hello.c hello.txt; limpide -x c hello.txt -x none -o program; ./program",
        "42",
    )
}

fn assembly_with_macros(shell: &Shell) -> Check {
    shell.write(
        "value.S",
        ".data\n.globl value\nvalue: .long VALUE\n.section .note.GNU-stack,\"\",%progbits\n",
    );
    shell.write(
        "main.c",
        "extern int value; int main(void) { return value; }",
    );
    shell.prints("limpide -DVALUE=9 main.c value.S; ./a.out || echo $?", "9")?;
    shell.fails("echo nonsense >bad.s; limpide -c bad.s", 1, "bad.s:1")
}

fn one_bad_input_does_not_stop_the_others(shell: &Shell) -> Check {
    shell.write("first.c", "int x = ;");
    shell.write("last.c", "int y = ;");
    let script =
        "limpide -c first.c hello.c last.c 2>log || echo $?; grep -o '^[a-z]*.c:1' log; ls *.o";
    shell.prints(script, "1\nfirst.c:1\nlast.c:1\nhello.o")
}

fn headers_are_only_checked(shell: &Shell) -> Check {
    shell.prints("echo 'int f(void);' >good.h; limpide good.h; limpide -x c-header good.h -o good.gch; ls good* a.* 2>&- || true", "good.gch\ngood.h")?;
    shell.fails("echo 'int f(;' >bad.h; limpide bad.h", 1, "bad.h:1")
}

fn dependency_rules(shell: &Shell) -> Check {
    shell.write("unit.c", "#include \"my $#.h\"\n#include <stdio.h>\n");
    shell.write("my $#.h", "");
    shell.prints("limpide -MM unit.c", r"unit.o: unit.c my\ $$\#.h")?;
    shell.prints(
        "limpide -M unit.c | grep -c '/stdio.h\\( \\|$\\)' | grep -c -v '^0'",
        "1",
    )?;
    let rule = "sub/x.o: unit.c my\\ $$\\#.h\nmy\\ $$\\#.h:";
    shell.prints(
        "mkdir sub; limpide -MMD -MP -c unit.c -o sub/x.o; cat sub/x.d",
        rule,
    )?;
    shell.prints(
        "limpide -MT a -MQ '$b' -MD -MF rule -c hello.c; cut -d: -f1 rule | head -1",
        "a $$b",
    )?;
    shell.prints(
        "limpide -Wp,-MMD,kernel.d -c hello.c; cat kernel.d",
        "hello.o: hello.c",
    )?;
    shell.prints(
        "echo '#include \"made.h\"' >late.c; limpide -MM -MG late.c",
        "late.o: late.c made.h",
    )?;
    shell.fails("limpide -MD -MG -c late.c", 1, "needs -M or -MM")?;
    shell.fails("limpide -MF rule -c hello.c", 1, "need -M")?;
    shell.prints(
        "echo '#warning loud' >loud.c; limpide -MM -Werror loud.c",
        "loud.o: loud.c",
    )
}

/// A unit that is large enough to be shared between threads.
fn write_large_unit(shell: &Shell) {
    let function = |n| {
        format!(
            "int f{n}(int *p, int k) {{ int s = {n}; while (k--) s += p[k] * s ^ k; return s; }}\n"
        )
    };
    shell.write("large.c", &(0..700).map(function).collect::<String>());
}

fn threads_do_not_change_the_output(shell: &Shell) -> Check {
    write_large_unit(shell);
    shell.prints(
        "for n in 1 3; do limpide -O2 -g -fthreads=$n -c large.c -o $n.o; done; cmp 1.o 3.o",
        "",
    )
}

fn job_slots_return_to_make(shell: &Shell) -> Check {
    write_large_unit(shell);
    // Make complains on standard error if a slot is lost.
    shell.write(
        "Makefile",
        "all:\n\t+@limpide -O1 -fthreads=4 -c large.c hello.c\n",
    );
    shell.prints("make -j3; ls *.o", "hello.o\nlarge.o")
}

fn time_report(shell: &Shell) -> Check {
    shell.prints(
        "limpide -O2 -ftime-report -c hello.c 2>&1 | grep -c -E '^  (lower|optimize|total) .* ms'",
        "3",
    )
}

fn run_passes_on_how_the_program_ended(shell: &Shell) -> Check {
    shell.prints("limpide run -O2 hello.c; ls", "42\nhello.c\ntmp")?;
    shell.prints(
        "limpide run -e 'int main(int n, char **v) { return n; }' -xc -- -o -- x || echo $?",
        "4",
    )?;
    shell.fails(
        "limpide run -x c -e 'void abort(void); int main(void) { abort(); }'",
        134,
        "",
    )
}

fn other_encodings_are_named(shell: &Shell) -> Check {
    shell.fails(
        r#"printf 'print "\xe9t\xe9"' | limpide -fsyntax-only -x tac -"#,
        1,
        "not UTF-8",
    )?;
    shell.fails(
        r"printf '\xff\xfex\0' | limpide -fsyntax-only -x tac -",
        1,
        "not UTF-8",
    )
}

fn own_extensions_may_be_in_capitals(shell: &Shell) -> Check {
    shell.prints(
        "echo 'print(1)' >A.MINI; echo 'print 2' >B.Tac; limpide run A.MINI; limpide run B.Tac",
        "1\n2",
    )
}

fn standard_input_names_its_outputs(shell: &Shell) -> Check {
    shell.prints(
        "limpide -c -MMD - <hello.c; limpide -S - <hello.c; echo -.*; cat ./-.d",
        "-.d -.o -.s\n-:",
    )
}
