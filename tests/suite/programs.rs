//! Runs each program of `tests/run` at each level on each target.

use crate::case::Case;
use crate::support::{self, LIMPIDE, Outcome};
use libtest_mimic::{Completion, Trial};
use std::sync::{Arc, OnceLock};

const LEVELS: [&str; 6] = ["-O0", "-Og", "-O1", "-O2", "-O3", "-Os"];

#[rustfmt::skip]
const KEYS: [&str; 17] = [
    "prints", "status", "stderr", "stdin", "args", "flags", "levels", "targets", "skip",
    "ir has", "ir lacks", "x86_64 has", "x86_64 lacks", "aarch64 has", "aarch64 lacks", "wasm32 has", "wasm32 lacks",
];

/// Somewhere to run programs.
pub struct Machine {
    name: &'static str,
    pub flag: &'static str,
    /// Why it cannot be used here, once that is known.
    obstacle: OnceLock<Option<String>>,
}

const INTERPRETER: &str = "interpret";

static MACHINES: [Machine; 4] = [
    Machine::new("x86_64", "--target=x86_64-linux-gnu"),
    Machine::new("aarch64", "--target=aarch64-linux-gnu"),
    Machine::new("wasm32", "--target=wasm32-wasi"),
    Machine::new(INTERPRETER, "--interpret"),
];

pub fn machine(name: &str) -> &'static Machine {
    MACHINES
        .iter()
        .find(|machine| machine.name == name)
        .expect("the machine is in the table")
}

impl Machine {
    const fn new(name: &'static str, flag: &'static str) -> Machine {
        Machine {
            name,
            flag,
            obstacle: OnceLock::new(),
        }
    }

    /// A cross target whose tools are not installed is skipped, unless the environment demands every target.
    pub fn obstacle(&self) -> Option<&str> {
        let probe = || {
            let arguments = [
                "run",
                self.flag,
                "-x",
                "c",
                "-e",
                "int main(void) { return 0; }",
            ];
            let outcome = support::run(".".as_ref(), LIMPIDE, &arguments, "");
            outcome
                .stderr
                .lines()
                .find(|line| line.contains("cannot find the"))
                .map(str::to_owned)
        };
        let is_optional = self.name != std::env::consts::ARCH && !demands_all_targets();
        self.obstacle
            .get_or_init(|| is_optional.then(probe).flatten())
            .as_deref()
    }

    pub fn is_for(&self, case: &Case) -> bool {
        let (only, skipped) = (case.words("targets"), case.words("skip"));
        let by_default = self.name != INTERPRETER || !case.file_name().ends_with(".c");
        let is_named = |names: &[String]| names.iter().any(|name| name == self.name);
        !is_named(&skipped)
            && if only.is_empty() {
                by_default
            } else {
                is_named(&only)
            }
    }
}

pub fn demands_all_targets() -> bool {
    std::env::var_os("LIMPIDE_TEST_ALL_TARGETS").is_some()
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for case in [
        "tests/run",
        "tests/acceptance/c",
        "tests/acceptance/gnu",
        "tests/acceptance/meaning",
        "tests/acceptance/vectors",
    ]
    .into_iter()
    .flat_map(Case::all_in)
    .map(Arc::new)
    {
        if let Err(mistake) = check_directives(&case) {
            trials.push(Trial::test(
                format!("{}::directives", case.name()),
                move || Err(mistake.into()),
            ));
        }
        for machine in MACHINES.iter().filter(|machine| machine.is_for(&case)) {
            let case = case.clone();
            trials.push(Trial::ignorable_test(
                format!("{}::{}", case.name(), machine.name),
                move || {
                    if let Some(obstacle) = machine.obstacle() {
                        return Ok(Completion::ignored_with(obstacle));
                    }
                    check_behaviour(&case, machine)?;
                    check_text(&case, machine.name, &["-S", "-o", "-", machine.flag])?;
                    Ok(Completion::Completed)
                },
            ));
        }
        if case
            .directives()
            .any(|directive| matches!(directive.key, "ir has" | "ir lacks"))
        {
            trials.push(Trial::test(format!("{}::ir", case.name()), move || {
                Ok(check_text(&case, "ir", &["show", "ir"])?)
            }));
        }
    }
    trials
}

/// Fails if some directive would check nothing.
fn check_directives(case: &Case) -> Result<(), String> {
    case.check_spelling(&KEYS)?;
    let is_known = |name: &String| MACHINES.iter().any(|machine| machine.name == name);
    if !case
        .words("targets")
        .iter()
        .chain(&case.words("skip"))
        .all(is_known)
    {
        return Err(format!("{} names an unknown target", case.name()));
    }
    if !MACHINES.iter().any(|machine| machine.is_for(case)) {
        return Err(format!("{} runs on no target", case.name()));
    }
    for directive in case
        .directives()
        .filter(|directive| KEYS.contains(&directive.key))
    {
        let place = format!("{}:{}", case.name(), directive.line);
        let is_about = |machine: &&Machine| directive.key.starts_with(machine.name);
        if MACHINES
            .iter()
            .filter(is_about)
            .any(|machine| !machine.is_for(case))
        {
            return Err(format!("{place}: the program does not run on this target"));
        }
        if directive.value.is_empty() && !matches!(directive.key, "prints" | "stdin") {
            return Err(format!("{place}: '{}' has no text", directive.key));
        }
    }
    if case.path.with_extension("expected").exists() && case.values("prints").next().is_some() {
        return Err(format!(
            "{} has both 'prints' and a file of expected output",
            case.name()
        ));
    }
    Ok(())
}

fn check_behaviour(case: &Case, machine: &Machine) -> Result<(), String> {
    check_behaviour_with(case, machine, &LEVELS, &[])
}

/// Runs a program with more flags, at these levels unless it names its own.
pub fn check_behaviour_with(
    case: &Case,
    machine: &Machine,
    levels: &[&str],
    flags: &[&str],
) -> Result<(), String> {
    let expected = std::fs::read_to_string(case.path.with_extension("expected"))
        .unwrap_or_else(|_| case.lines("prints"));
    let status = case
        .values("status")
        .next()
        .map_or(0, |text| text.parse().expect("a status is a number"));
    let chosen = case.words("levels");
    let levels = if chosen.is_empty() {
        levels.to_vec()
    } else {
        chosen.iter().map(String::as_str).collect()
    };
    for level in levels {
        let mut last = vec!["-lm".to_owned(), "--".to_owned()];
        last.extend(case.words("args"));
        let outcome = limpide(
            case,
            &[&["run", machine.flag, level], flags].concat(),
            &last,
        );
        outcome.expect_status(status)?;
        let trimmed = |text: &str| {
            text.lines()
                .map(|line| line.trim_end().to_owned())
                .collect::<Vec<_>>()
        };
        outcome.expect(
            trimmed(&outcome.stdout) == trimmed(&expected),
            format_args!("the output\n{expected}"),
        )?;
        case.values("stderr")
            .try_for_each(|text| outcome.expect_message(text))?;
    }
    Ok(())
}

/// Checks the `VIEW has` and `VIEW lacks` comments against what `command` prints at `-O2`.
fn check_text(case: &Case, view: &str, command: &[&str]) -> Result<(), String> {
    let [has, lacks] =
        ["has", "lacks"].map(|verb| case.values(&format!("{view} {verb}")).collect::<Vec<_>>());
    if has.is_empty() && lacks.is_empty() {
        return Ok(());
    }
    let outcome = limpide(case, &[command, &["-O2"]].concat(), &[]);
    outcome.expect_status(0)?;
    let printed = outcome
        .stdout
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    has.iter()
        .try_for_each(|text| outcome.expect(printed.contains(text), format_args!("{text:?}")))?;
    lacks
        .iter()
        .try_for_each(|text| outcome.expect(!printed.contains(text), format_args!("no {text:?}")))
}

fn limpide(case: &Case, first: &[&str], last: &[String]) -> Outcome {
    let flags = case.words("flags");
    let mut arguments = [first, &["-fverify", case.file_name()]].concat();
    arguments.extend(flags.iter().chain(last).map(String::as_str));
    support::run(case.folder(), LIMPIDE, &arguments, &case.lines("stdin"))
}
