//! `-fsanitize=address` must report each fault of `tests/address` at its line, and nothing in a right program.

use crate::case::Case;
use crate::programs::{self, Machine};
use crate::support::{self, LIMPIDE};
use libtest_mimic::{Completion, Trial};

/// Without `LIMPIDE_SANITIZE_ALL`, one in so many programs runs on this machine, and one in so many faults on another.
const PROGRAM_SAMPLE: usize = 10;
const EMULATED_FAULT_SAMPLE: usize = 12;

/// The programs of `tests/run` whose name holds one of these overflow the stack or a buffer on purpose.
const UNFIT: [&str; 2] = ["stack-probes", "stack-protector"];

fn runs_all() -> bool {
    std::env::var_os("LIMPIDE_SANITIZE_ALL").is_some()
}

fn trial(
    name: String,
    machine: &'static Machine,
    check: impl FnOnce() -> Result<(), String> + Send + 'static,
) -> Trial {
    Trial::ignorable_test(name, move || match machine.obstacle() {
        Some(obstacle) => Ok(Completion::ignored_with(obstacle)),
        None => Ok(check().map(|()| Completion::Completed)?),
    })
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for processor in ["x86_64", "aarch64"] {
        let machine = programs::machine(processor);
        // A start of the library takes an emulator a second.
        let is_cheap = processor == std::env::consts::ARCH || runs_all();
        let levels = if is_cheap {
            &["-O0", "-O2"][..]
        } else {
            &["-O2"]
        };
        for &level in levels {
            let cases = Case::all_in("tests/address").into_iter();
            for case in cases.filter(|case| machine.is_for(case)) {
                let name = format!("{}::{processor}{level}", case.name());
                trials.push(trial(name, machine, move || {
                    check_faults(&case, processor, level)
                }));
            }
        }
    }

    let machine = programs::machine(std::env::consts::ARCH);
    let is_fit = |case: &Case| {
        let fails = case.values("status").next().is_some();
        machine.is_for(case) && !fails && !UNFIT.iter().any(|part| case.name().contains(part))
    };
    let step = if runs_all() { 1 } else { PROGRAM_SAMPLE };
    for case in Case::all_in("tests/run")
        .into_iter()
        .filter(is_fit)
        .step_by(step)
    {
        let name = format!("address/right/{}", case.name());
        trials.push(trial(name, machine, move || {
            let flags = ["-fsanitize=address", "-g", WITHOUT_LEAKS];
            programs::check_behaviour_with(&case, machine, &["-O0", "-O2"], &flags)
        }));
    }
    trials
}

/// The programs of `tests/run` need not free their memory.
const WITHOUT_LEAKS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/address/support/without-leaks.c"
);

/// A comment `// reports: CHOICE | TEXT | TEXT` says that with this argument, the program stops at that line with a
/// report that holds each text. Without an argument, it must succeed in silence.
fn check_faults(case: &Case, processor: &str, level: &str) -> Result<(), String> {
    case.check_spelling(&["reports", "flags", "targets"])?;
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let program = program.to_str().unwrap();
    let flags = case.words("flags");
    let mut arguments = vec![programs::machine(processor).flag, level, case.file_name()];
    arguments.extend([
        "-fsanitize=address",
        "-g",
        "-fverify",
        "-w",
        "-o",
        program,
        WITHOUT_LEAKS,
    ]);
    arguments.extend(flags.iter().map(String::as_str));
    support::run(case.folder(), LIMPIDE, &arguments, "").expect_status(0)?;

    let is_emulated = processor != std::env::consts::ARCH;
    let emulator = format!("qemu-{processor}");
    let libraries = format!("/usr/{processor}-linux-gnu");
    let run = |choice: &[&str]| {
        let emulation = [emulator.as_str(), "-L", &libraries];
        let prefix = if is_emulated { &emulation[..] } else { &[] };
        let command = [prefix, &[program], choice].concat();
        support::run(folder.path(), command[0], &command[1..], "")
    };
    let right = run(&[]);
    right.expect(right.status == 0 && right.stderr.is_empty(), "no report")?;

    let step = if is_emulated && !runs_all() {
        EMULATED_FAULT_SAMPLE
    } else {
        1
    };
    let faults = case
        .directives()
        .filter(|directive| directive.key == "reports");
    for fault in faults.step_by(step) {
        let mut parts = fault.value.split(" | ");
        let outcome = run(&[parts.next().unwrap()]);
        outcome.expect_status(1)?;
        for text in parts {
            outcome.expect_message(text)?;
        }
        // The innermost frame of the program's own, and the way to it.
        let place = format!("{}:{}", case.file_name(), fault.line);
        let is_own =
            |line: &&str| line.trim_start().starts_with('#') && line.contains(case.file_name());
        let innermost = outcome.stderr.lines().find(is_own);
        outcome.expect(innermost.is_some_and(|line| line.ends_with(&place)), &place)?;
        outcome.expect_message(" in main ")?;
    }
    Ok(())
}
