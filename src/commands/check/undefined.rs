//! Looking for undefined behaviour in the program, before any pass is blamed.
//!
//! Each way of looking sees what the others cannot. The sanitizers run any C program; the interpreter also runs Mini and
//! three-address code, and knows which object a pointer belongs to; two fillings of the locals show a use of one that
//! was never set.

use super::behaviour::{Behaviour, RunEnding};
use super::runs::Runner;
use super::sanitized::{self, SanitizedRun};
use super::with_settings;
use limpide_compiler::failure::Result;
use limpide_compiler::options::CompilerOptions;
use signal_hook::consts::SIGFPE;

pub enum Finding {
    /// What is undefined, and where.
    Undefined(String),
    /// A sentence on how it was looked for.
    Nothing(String),
}

/// Whether the processor has refused an arithmetic operation.
pub fn has_trapped(run: &Behaviour) -> bool {
    run.ending == RunEnding::Signal(SIGFPE)
}

/// `plain` must optimize nothing, and `expected` is what its program did.
pub fn search(plain: &CompilerOptions, runner: &Runner, expected: &Behaviour) -> Result<Finding> {
    let has_c = plain.sources().any(|source| !source.language.is_small());
    let mut looked = "the interpreter found no undefined behaviour, as far as it ran.".to_owned();
    if has_c && plain.target().is_native() {
        // If the library is missing, the linker's message has named its package.
        match sanitized::find(plain, runner) {
            Ok(SanitizedRun::Faulty(fault)) => return Ok(Finding::Undefined(fault)),
            Ok(SanitizedRun::Clean) => {
                looked = "the sanitizers found no undefined behaviour on this input.".into()
            }
            Ok(SanitizedRun::Unfinished(ending)) => {
                looked += &format!("\nUnder the sanitizers, the program {ending}.")
            }
            Err(_) => looked += "\nThe program could not be built with the sanitizers.",
        }
    }
    if let Some(fault) = runner.interpret(plain) {
        return Ok(Finding::Undefined(fault));
    }
    if has_trapped(expected) {
        let cause = "that signal comes from a division by zero, or of the least integer by -1";
        return Ok(Finding::Undefined(cause.into()));
    }
    if has_c && let Some(differences) = depends_on_unset_locals(plain, runner)? {
        return Ok(Finding::Undefined(format!(
            "the program reads a local variable that it has not set; -Wall may say which.\n{differences}"
        )));
    }
    Ok(Finding::Nothing(looked))
}

fn depends_on_unset_locals(plain: &CompilerOptions, runner: &Runner) -> Result<Option<String>> {
    let run_with = |flag| runner.build_and_run(&with_settings(plain, &[flag]), &[]);
    let zeros = run_with("-ftrivial-auto-var-init=zero")?;
    let pattern = run_with("-ftrivial-auto-var-init=pattern")?;
    let names = ["locals start as zeros", "locals start as 0xfe"];
    Ok((zeros != pattern).then(|| zeros.differences(&pattern, names).trim_end().to_owned()))
}

/// Whether the optimized program behaves as expected once any pointer may reach any type.
pub fn depends_on_types(
    options: &CompilerOptions,
    runner: &Runner,
    expected: &Behaviour,
) -> Result<bool> {
    let has_c = options.sources().any(|source| !source.language.is_small());
    if !has_c || !options.settings.strict_aliasing {
        return Ok(false);
    }
    let lenient = with_settings(&super::without_warnings(options), &["-fno-strict-aliasing"]);
    Ok(runner.build_and_run(&lenient, &[])? == *expected)
}
