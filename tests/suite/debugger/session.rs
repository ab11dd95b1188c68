//! The commands that a user types: `break`, `step`, `next` and `finish`.

use crate::support::{self, LIMPIDE};
use libtest_mimic::Trial;
use std::path::Path;

const PROGRAM: &str = "volatile int seen, limit = 3;
static inline int scaled(int value, int factor) {
    int product = value * factor;
    seen = product;
    return product + 1;
}
ATTRIBUTES int work(int count) {
    int unused = count * 7;
    int total = 0;
    for (int i = 0; i < count; i++) {
        if (i == 0)
            continue;
        total += scaled(i, limit);
        if (total > 2)
            break;
    }
    total = total; goto done;
done:
    return total;
}
int main(void) {
    int result = work(limit);
    seen = result;
    return 0;
}
";

/// What gdb prints for some commands.
fn debug(folder: &Path, flags: &[&str], commands: &[&str]) -> Result<support::Outcome, String> {
    std::fs::write(folder.join("work.c"), PROGRAM).unwrap();
    support::run(folder, LIMPIDE, &[flags, &["-g", "work.c"]].concat(), "").expect_status(0)?;
    let mut arguments = vec!["-nx", "-batch", "./a.out"];
    for command in commands {
        arguments.extend(["-ex", command]);
    }
    Ok(support::run(folder, "gdb", &arguments, ""))
}

fn expect_lines(session: &support::Outcome, expected: &[u32]) -> Result<(), String> {
    let number_of = |line: &str| line.split_once('\t')?.0.parse::<u32>().ok();
    let numbers = session.stdout.lines().filter_map(number_of);
    let lines: Vec<u32> = numbers.take(expected.len()).collect();
    session.expect(
        lines == expected,
        format_args!("stops at the lines {expected:?}"),
    )
}

fn expect_shown(session: &support::Outcome, texts: &[&str]) -> Result<(), String> {
    for text in texts {
        session.expect(session.stdout.contains(text), format_args!("{text:?}"))?;
    }
    Ok(())
}

/// `next` visits even the statements that need no code, and a variable outlives its last use.
fn check_every_statement(flags: &[&str]) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let lines = [8, 9, 10, 11, 12, 10, 11, 13, 14, 15, 17, 19];
    let mut commands = vec!["break work", "run"];
    commands.extend(vec!["next"; lines.len() - 1]);
    commands.extend(["info locals", "info args", "finish"]);
    let session = debug(folder.path(), flags, &commands)?;
    expect_lines(&session, &lines)?;
    expect_shown(
        &session,
        &["unused = 21\n", "total = 4\n", "count = 3\n", "is $1 = 4\n"],
    )?;

    let disassemble = |debugging: &str| {
        let arguments = [flags, &[debugging, "-c", "work.c"]].concat();
        support::run(folder.path(), LIMPIDE, &arguments, "").expect_status(0)?;
        Ok::<_, String>(support::run(folder.path(), "objdump", &["-d", "work.o"], "").stdout)
    };
    if disassemble("-g")? != disassemble("-g0")? {
        return Err("-g changes the code".to_owned());
    }
    Ok(())
}

/// A breakpoint in an inlined function is met only when that is called, although its code may have moved.
fn check_inlined_call(level: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let commands = [
        "break scaled",
        "run",
        "backtrace",
        "up",
        "print i",
        "continue",
    ];
    let session = debug(folder.path(), &[level, KEPT_APART], &commands)?;
    let shown = [
        "scaled (value=1, factor=3)",
        "#1  work (count=",
        "$1 = 1\n",
        "exited normally",
    ];
    expect_shown(&session, &shown)
}

/// The interpreter's trace reads the same records.
fn check_trace() -> Result<(), String> {
    let program = "struct Point { int x, y; };
        volatile int one = 1;
        __attribute__((noinline)) struct Point moved(struct Point from, int by) {
            int spare = by * 5;
            struct Point to = {from.x + by, from.y};
            return to;
        }
        int main(void) { return moved((struct Point){one, 7}, one).x - 2; }";
    let arguments = ["run", "--trace", "-O2", "-x", "c", "-e", program];
    let trace = support::run(".".as_ref(), LIMPIDE, &arguments, "");
    trace.expect_status(0)?;
    let call = "call #1 moved(from = {x = 1, y = 7}, by = 1)";
    expect_shown(
        &trace,
        &[call, "-> {x = 2, y = 7}", "spare = 5, to = {x = 2, y = 7}"],
    )
}

const KEPT_APART: &str = "-DATTRIBUTES=__attribute__((noinline))";

pub fn trials() -> Vec<Trial> {
    const OWN_LEVEL: &str = "-DATTRIBUTES=__attribute__((noinline, optimize(\"Og\")))";
    vec![
        Trial::test("debugger/trace", || Ok(check_trace()?)),
        Trial::test("debugger/steps::Og", || {
            Ok(check_every_statement(&["-Og", KEPT_APART])?)
        }),
        Trial::test("debugger/steps::attribute", || {
            Ok(check_every_statement(&["-O2", OWN_LEVEL])?)
        }),
        Trial::test("debugger/inlined::Og", || Ok(check_inlined_call("-Og")?)),
        Trial::test("debugger/inlined::O2", || Ok(check_inlined_call("-O2")?)),
    ]
}
