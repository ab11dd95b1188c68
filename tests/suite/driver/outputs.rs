//! An output appears whole or not at all, and never in place of an input.

use super::{Check, Shell, tests};

tests![
    inputs_are_never_overwritten,
    errors_leave_the_old_output,
    unwritable_outputs,
    devices_are_written_and_not_replaced,
    a_killed_linker_leaves_nothing,
    an_interrupt_leaves_nothing,
    an_ignored_signal_stays_ignored,
];

/// The start of a linker that has written half of its output.
const HALF_LINK: &str = r#"echo partial >"$2""#;

fn inputs_are_never_overwritten(shell: &Shell) -> Check {
    shell.succeeds(
        "cp hello.c copy; ln hello.c alias; touch own.h; echo '#include \"own.h\"' >user.c",
    )?;
    for flags in [
        "hello.c -o hello.c",
        "-c hello.c -o ./alias",
        "-E hello.c -o hello.c",
        "-c -MD -MF alias hello.c",
        "-c user.c -o own.h",
        "-c -MD -MF own.h user.c",
        "-c -isystem . - -o own.h <<<'#include <own.h>'",
        "-c - -o own.h <own.h",
        "-c @own.h hello.c -o own.h",
        "-r -T own.h hello.c -o own.h",
        "show tokens user.c -o own.h",
        "show tac user.c -o own.h",
        "explain user.c -o own.h",
    ] {
        shell.fails(&format!("limpide {flags}"), 1, "would overwrite the input")?;
    }
    shell.prints("cmp hello.c copy; cat own.h", "")
}

fn errors_leave_the_old_output(shell: &Shell) -> Check {
    shell.write("old", "old");
    shell.fails("echo 'int x = ;' | limpide -c - -o old", 1, "<stdin>:1:")?;
    shell.fails("echo 'int x;' | limpide - -o old", 1, "the link failed")?;
    shell.prints("cat old", "old")
}

fn unwritable_outputs(shell: &Shell) -> Check {
    shell.fails(
        "limpide -c hello.c -o absent/x.o",
        1,
        "cannot write 'absent/x.o': No such file",
    )?;
    shell.fails(
        "limpide hello.c -o absent/x",
        1,
        "cannot write 'absent/x': No such file",
    )?;
    shell.fails("limpide -c hello.c -o tmp", 1, "Is a directory")?;
    shell.fails(
        "ln -s /dev/full full; limpide -c hello.c -o full",
        1,
        "No space left",
    )?;
    shell.fails("limpide -E hello.c >/dev/full", 1, "No space left")?;
    shell.fails("limpide grammar --help >/dev/full", 1, "No space left")?;
    shell.fails("limpide run --help >/dev/full", 1, "No space left")?;
    shell.write("large.c", "char large[9000] = {[8999] = 1};");
    shell.fails(
        "trap '' XFSZ; ulimit -f 4; limpide -c large.c",
        1,
        "File too large",
    )?;
    shell.fails("ulimit -f 4; limpide -c large.c", 128 + 25, "")?;
    shell.succeeds("test ! -e large.o")
}

fn devices_are_written_and_not_replaced(shell: &Shell) -> Check {
    shell.prints(
        "mkfifo pipe; limpide -E -P hello.c -o pipe & grep -c puts pipe; wait; test -p pipe",
        "2",
    )?;
    shell.prints(
        "limpide -c hello.c -o /dev/null; limpide hello.c -o /dev/null; test -c /dev/null",
        "",
    )?;
    shell.prints(
        "limpide hello.c -o - >program; chmod +x program; ./program; test ! -e ./-",
        "42",
    )?;
    shell.fails(
        "ln -s /dev/null null; echo 'int x;' | limpide - -o null",
        1,
        "the link failed",
    )?;
    shell.succeeds("test -L null")?;
    shell.prints(
        "limpide -E -P hello.c -o /dev/stdout >text; grep -c puts text",
        "2",
    )
}

fn a_killed_linker_leaves_nothing(shell: &Shell) -> Check {
    shell.tool("ld", &format!("{HALF_LINK}; kill -KILL $$"));
    shell.fails("limpide -fuse-ld=./ld hello.c", 1, "killed by signal 9")?;
    shell.succeeds("test ! -e a.out")
}

fn an_interrupt_leaves_nothing(shell: &Shell) -> Check {
    // A terminal signals both the driver and the linker.
    for signal in [2, 3, 15] {
        shell.tool("ld", &format!("{HALF_LINK}; kill -{signal} $PPID $$"));
        shell.fails(
            "ulimit -c 0; env --default-signal limpide -fuse-ld=./ld hello.c || exit $?",
            128 + signal,
            "",
        )?;
    }
    shell.succeeds("test ! -e a.out")
}

fn an_ignored_signal_stays_ignored(shell: &Shell) -> Check {
    shell.tool("tools/ld", r#"kill -HUP $PPID $$; exec ld "$@""#);
    shell.prints("trap '' HUP; limpide -B tools hello.c; ./a.out", "42")
}
