//! The flags that show the steps of a build, or split its results.

use super::{Check, Shell, tests};

tests![
    intermediates_are_named_as_by_gcc,
    intermediates_are_those_of_the_build,
    intermediates_replace_no_header,
    namesakes_keep_their_own_files,
    a_pipe_is_read_once,
    a_dry_run_prints_commands_that_work,
    split_debugging_information_is_read_by_gdb,
];

fn intermediates_are_named_as_by_gcc(shell: &Shell) -> Check {
    shell.write("text.S", ".section .note.GNU-stack\n");
    for flags in [
        "-save-temps -c ../hello.c -o sub/x.o",
        "-save-temps=cwd -c ../hello.c -o sub/x.o",
        "-save-temps=obj ../hello.c ../text.S -o sub/program",
        "-save-temps=cwd ../hello.c -o sub/hello",
        "-save-temps -S ../hello.c",
        "-save-temps -gsplit-dwarf -g ../hello.c",
        "-save-temps -c ../hello.c -dumpdir sub/a- -dumpbase b.c -dumpbase-ext .c",
        "-save-temps ../hello.c -dumpbase b",
    ] {
        let made =
            format!("made() {{ mkdir -p $1/sub; (cd $1; $1 {flags}; find . | sort); rm -r $1; }}");
        shell.prints(&format!("{made}; diff <(made gcc) <(made limpide)"), "")?;
    }
    Ok(())
}

fn intermediates_are_those_of_the_build(shell: &Shell) -> Check {
    let script = "limpide -O2 -save-temps hello.c; for kept in i s o; do limpide a-hello.$kept; ./a.out; done";
    shell.prints(script, "42\n42\n42")?;
    shell.write("bad.c", "#define NAME absent\nint x = NAME;\n");
    let script = "limpide -save-temps -c bad.c 2>log || grep -c error: log; tail -n 1 bad.i; test ! -e bad.s";
    shell.prints(script, "1\nint x = absent;")?;
    shell.fails(
        "limpide -save-temps -xc -c bad.i",
        1,
        "would overwrite the input",
    )
}

fn intermediates_replace_no_header(shell: &Shell) -> Check {
    shell.write("body.s", "nop\n");
    shell.write("body.S", "#include \"body.s\"\n");
    shell.write("hello.i", "int kept;\n");
    shell.write("other.c", "#include \"hello.i\"\n");
    for sources in ["body.S", "hello.c other.c"] {
        shell.fails(
            &format!("limpide -save-temps -c {sources}"),
            1,
            "would overwrite the input",
        )?;
    }
    shell.prints("cat body.s hello.i", "nop\nint kept;")
}

fn namesakes_keep_their_own_files(shell: &Shell) -> Check {
    shell.write("sub/hello.c", "struct { int member; } other;");
    let script = "limpide -g -gsplit-dwarf -save-temps hello.c sub/hello.c
        gdb -nx -batch -ex 'print other' -ex 'whatis main' a.out 2>&1 | cut -c1-10
        grep -l member a-*.i";
    shell.prints(script, "$1 = {memb\ntype = int\na-hello.2.i")
}

fn a_pipe_is_read_once(shell: &Shell) -> Check {
    shell.prints("limpide -save-temps -x c <(cat hello.c); ./a.out", "42")?;
    shell.prints(
        "limpide -c -x assembler <(echo 'name: nop') -o text.o; nm -j text.o",
        "name",
    )
}

fn a_dry_run_prints_commands_that_work(shell: &Shell) -> Check {
    shell.write(
        "my main.c",
        "int puts(const char *); extern char text[]; int main(void) { puts(text); puts(B); }",
    );
    shell.write(
        "text.S",
        ".data\n.globl text\ntext: .asciz A\n.section .note.GNU-stack\n",
    );
    let script = r#"limpide -### -O2 '-DA="a"' -D 'B="b c"' 'my main.c' text.S -lm -o program 2>log
        ls | grep -c -e program -e '\.o$' || true
        grep '^ ' log | sh -e; ./program"#;
    shell.prints(script, "0\na\nb c")?;
    shell.fails("limpide run -### hello.c", 2, "does not take '-###'")
}

fn split_debugging_information_is_read_by_gdb(shell: &Shell) -> Check {
    shell.write(
        "split.c",
        "struct point { int x; double y; } origin = {1, 2.5};\n\
         _Thread_local int mine = 7;\n\
         #define LIMIT 40\n\
         __attribute__((noipa)) int stop(int n) { return n; }\n\
         static int inner(int k) { int twice = stop(k) * 2;\n\
         BARRIER; return stop(twice) + twice + k; }\n\
         int main(int n, char **v) { int first = stop(n + 20); return inner(first) + first != 126; }\n",
    );
    let commands = "-ex 'break stop if n == 42' -ex run -ex up -ex 'print twice' -ex 'print origin' -ex 'print mine' \
        -ex up -ex 'print first' -ex 'print LIMIT'";
    for flags in [
        "-O0 -DBARRIER=",
        "-O2 -DBARRIER=",
        "-O2 -DBARRIER= -gdwarf-4 -ffunction-sections",
        "-O2 '-DBARRIER=asm(\"nop; .p2align 4\")'",
        "-O2 '-DBARRIER=asm(\"nop; .p2align 4\")' -gdwarf-4",
    ] {
        let script = format!(
            "limpide -g3 -gsplit-dwarf {flags} -c split.c; limpide split.o
            readelf -SW split.o | grep -c 'dwo' || true
            grep -c point a.out || true
            gdb -nx -batch {commands} a.out 2>&1 | sed -n 's/^\\$. = //p'"
        );
        shell.prints(&script, "0\n0\n42\n{x = 1, y = 2.5}\n7\n21\n40")?;
    }
    Ok(())
}
