//! Every test that runs the `limpide` program. `cargo test --test suite -- TEXT` runs those whose name holds TEXT.
//!
//! docs/testing.md describes the files of `tests/run`, `tests/errors` and `tests/passes`.

mod acceptance;
mod address_sanitizer;
mod case;
mod debugger;
mod driver;
mod errors;
mod links;
mod passes;
mod programs;
mod random_c;
mod random_ir;
mod random_mini;
mod random_numbers;
mod random_profiles;
mod released;
mod same_code;
mod support;
mod target_names;
mod text_form;
mod tour;
mod vectors;

use libtest_mimic::Arguments;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut trials = programs::trials();
    trials.extend(errors::trials());
    trials.extend(passes::trials());
    trials.extend(case::trials());
    trials.extend(released::trials());
    trials.extend(text_form::trials());
    trials.extend(same_code::trials());
    trials.extend(random_mini::trials());
    trials.extend(random_profiles::trials());
    trials.extend(driver::trials());
    trials.extend(acceptance::trials());
    trials.extend(address_sanitizer::trials());
    trials.extend(tour::trials());
    trials.extend(links::trials());
    trials.extend(target_names::trials());
    trials.extend(random_ir::trials());
    trials.extend(random_c::trials());
    trials.extend(random_numbers::trials());
    trials.extend(debugger::trials());
    trials.extend(vectors::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
