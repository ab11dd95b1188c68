//! `limpide check`: does the optimized program behave like the unoptimized one, and if not, which pass is first to
//! change it?

mod behaviour;
mod bisect;
mod input;
mod interpreted;
mod runs;
mod sanitized;
#[cfg(test)]
mod tests;
mod undefined;

use crate::cc;
use crate::system::Process;
use crate::system::threads::with_deep_stack;
use behaviour::{Behaviour, RunEnding};
use input::SharedInput;
use limpide_compiler::Compilation;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::CompilerOptions;
use limpide_draw::text::{BAD, GOOD, NOTABLE, paint};
use limpide_ir::{Function, Linkage};
use limpide_opt::Level;
use runs::Runner;
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use undefined::Finding;

/// Before a difference is blamed on a pass, the unoptimized program must repeat itself this often.
const CONFIRMATIONS: usize = 4;
/// And for long enough that `time` gives another second.
const CONFIRMATION_SPAN: Duration = Duration::from_millis(1100);

#[derive(clap::Args)]
#[command(
    after_help = "Without -O or -fpasses=, it checks -O2. Every run gets the same standard input.
The status is 0 if the two behave alike, and 1 if they differ or cannot be compared.

Examples:
  limpide check main.c util.c -lm -- input.txt
  limpide check -O3 sort.mini < numbers.txt"
)]
pub struct CheckArguments {
    /// How long the unoptimized program may run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

struct CheckVerdict {
    is_alike: bool,
    text: String,
}

pub fn main(arguments: &CheckArguments, mut options: CompilerOptions) -> Result<ExitCode> {
    // Fusing changes results by design, which would hide the changes that are faults.
    options.contracts = false;
    let options = &options;
    if super::asks_for_a_file(options) {
        return Err(
            Failure::misuse("`limpide check` builds programs and keeps no file")
                .help("leave out -c, -S, -o and their like"),
        );
    }
    if !options.has_passes() {
        return Err(Failure::misuse("there is no pass to check")
            .help("give -O1, -O2, -O3, -Os, -fpasses=LIST or --pass-command CMD"));
    }
    refuse_several_programs(options)?;
    let runner = Runner::new(
        options,
        &arguments.arguments,
        Duration::from_secs(arguments.timeout.into()),
        SharedInput::standard(),
    );
    let verdict = compare(options, runner)?;
    super::deliver(&verdict.text, options)?;
    Ok(if verdict.is_alike {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn compare(options: &CompilerOptions, mut runner: Runner) -> Result<CheckVerdict> {
    let optimized = runner.link(&cc::compile_for_link(options)?)?;
    let plain_options = unoptimized(options);
    let unoptimized = runner.link(&cc::compile_for_link(&plain_options)?)?;
    let start = Instant::now();
    let expected = runner.run(&unoptimized)?;
    if !matches!(expected.ending, RunEnding::Status(_) | RunEnding::Signal(_)) {
        let text = format!(
            "{}: the unoptimized program {}.\n",
            paint(NOTABLE, "cannot compare"),
            expected.ending
        );
        return Ok(CheckVerdict {
            is_alike: false,
            text,
        });
    }
    runner.expect_to_take(start.elapsed());
    let found = runner.run(&optimized)?;

    let is_alike = found == expected;
    let repetitions = if is_alike { 1 } else { CONFIRMATIONS };
    for _ in 0..repetitions {
        let again = runner.run(&unoptimized)?;
        if again != expected {
            return Ok(CheckVerdict {
                is_alike: false,
                text: varies(&expected, &again),
            });
        }
        if !is_alike {
            std::thread::sleep(CONFIRMATION_SPAN.saturating_sub(start.elapsed()));
        }
    }

    let level = name_of_level(options);
    let mut text = if is_alike {
        format!(
            "{}: the program behaves alike at -O0 and {level}.\n",
            paint(GOOD, "same")
        )
    } else {
        format!(
            "{}: the program behaves otherwise at {level} than at -O0.\n",
            paint(BAD, "different")
        )
    };
    text += &format!(
        "  compared standard output, standard error and exit status, {}\n",
        runner.conditions()
    );
    if is_alike {
        text += &format!("  {}\n", expected.summary());
    } else {
        text += &expected.differences(&found, ["-O0", &level]);
    }
    if !is_alike || undefined::has_trapped(&expected) {
        text += "\n";
        text += &find_cause(options, &runner, &expected)?;
    }
    Ok(CheckVerdict { is_alike, text })
}

/// Blames the program if it can, and otherwise a pass.
fn find_cause(options: &CompilerOptions, runner: &Runner, expected: &Behaviour) -> Result<String> {
    let looked = match undefined::search(&unoptimized(options), runner, expected)? {
        Finding::Nothing(looked) => looked,
        Finding::Undefined(fault) => {
            return Ok(format!(
                "{}: {fault}\nA program that does this has no meaning for a pass to keep, so none is at fault.\n",
                paint(NOTABLE, "undefined behaviour")
            ));
        }
    };
    let mut text = format!("{}: {looked}\n\n", paint(NOTABLE, "none found"));
    text += &bisect::explain(options, runner, expected)?;
    if undefined::depends_on_types(options, runner, expected)? {
        text += "\nWith -fno-strict-aliasing the two builds agree. So look first for an access through a pointer of the wrong\n\
                 type, which is undefined too, and which no sanitizer sees.\n";
    }
    Ok(text)
}

/// The files make one program, which a user who wants two programs compared, or each checked, does not expect.
fn refuse_several_programs(options: &CompilerOptions) -> Result {
    if options.sources().count() < 2 {
        return Ok(());
    }
    let plain = unoptimized(options);
    let mut programs = Vec::new();
    for source in plain.sources().filter(|it| !it.language.is_assembly()) {
        let mut compilation = Compilation::new(source, &plain, &Process);
        // The real build will report the errors.
        let Ok(module) = with_deep_stack(|| compilation.translate()) else {
            continue;
        };
        let is_main = |func: &Function| {
            module.name_of(func.global) == "main"
                && module.globals[func.global].linkage == Linkage::External
        };
        if module.functions.iter().any(is_main) {
            programs.push(source.name().display());
        }
    }
    if let [first, second, ..] = &programs[..] {
        let message = format!("'{first}' and '{second}' are two programs: each has a main");
        return Err(Failure::new(message).help(
            "`limpide check` links its files into one program, and compares that optimized and not; check each by itself",
        ));
    }
    Ok(())
}

/// The first build has said all that there is to say about the source.
fn without_warnings(options: &CompilerOptions) -> CompilerOptions {
    let mut quiet = options.clone();
    quiet.warnings.apply("-w");
    quiet
}

/// These options, with more flags of the kind that [`limpide_ir::Settings`] reads.
fn with_settings(options: &CompilerOptions, flags: &[&str]) -> CompilerOptions {
    let mut changed = options.clone();
    for flag in flags {
        let is_setting = changed.settings.apply_flag(flag, options.target());
        assert!(is_setting, "{flag} is a setting");
    }
    changed.c.settings = changed.settings;
    changed
}

fn unoptimized(options: &CompilerOptions) -> CompilerOptions {
    let mut plain = without_warnings(options);
    plain.settings.level = Level::O0;
    plain.opt.passes.clear();
    plain.pass_commands.clear();
    plain.lower.optimize = false;
    plain.lower.fold_constants = true;
    plain.ignores_own_levels = true;
    plain.c.settings = plain.settings;
    plain.fragment.settings = plain.settings;
    plain
}

fn name_of_level(options: &CompilerOptions) -> String {
    let names =
        |passes: &[limpide_opt::Pass]| passes.iter().map(|pass| pass.name).collect::<Vec<_>>();
    let level = options.settings.level;
    let chosen = names(&options.opt.passes);
    let mut name = if chosen == names(&limpide_opt::passes_of(level)) {
        format!("-{level:?}")
    } else {
        format!("-fpasses={}", chosen.join(","))
    };
    if !options.pass_commands.is_empty() {
        name += " with --pass-command";
    }
    name
}

fn varies(first: &Behaviour, second: &Behaviour) -> String {
    format!(
        "{}: the program's behaviour varies by itself, between two unoptimized runs on the same input.\n{}\
         It may depend on the time, on addresses, on random numbers, on threads, or on files that it changes.\n",
        paint(NOTABLE, "cannot compare"),
        first.differences(second, ["one run", "another"]),
    )
}
