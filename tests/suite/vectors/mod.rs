//! Seeded tests of vector code: each IR operation, each intrinsic, and vectorized loops.

mod blocks;
mod intrinsics;
mod loops;
mod machine;
mod neon;
mod operations;
mod simd128;

use crate::programs::machine;
use crate::support::{self, LIMPIDE};
use libtest_mimic::{Completion, Trial};
use limpide_ir::Target;

type Check = Result<(), String>;

/// `LIMPIDE_LOOP_SEEDS=N` tries more programs than this.
const LOOP_SEEDS: u64 = 2;

pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("LIMPIDE_LOOP_SEEDS")
        .map_or(LOOP_SEEDS, |count| count.parse().expect("a number"));
    let mut trials = intrinsics::trials();
    trials.extend(operations::trials());
    trials.extend(simd128::trials());
    trials.extend(blocks::trials());
    for (name, target) in [("x86_64", Target::X86_64), ("aarch64", Target::AArch64)] {
        let on_target = |title: String, check: Box<dyn FnOnce() -> Check + Send>| {
            Trial::ignorable_test(format!("vectors/{title}::{name}"), move || {
                match machine(name).obstacle() {
                    Some(obstacle) => Ok(Completion::ignored_with(obstacle)),
                    None => Ok(check().map(|()| Completion::Completed)?),
                }
            })
        };
        trials.extend((0..seeds).map(|seed| {
            on_target(
                format!("loops-{seed}"),
                Box::new(move || loops::agree_unoptimized(target, seed)),
            )
        }));
    }
    trials.push(Trial::test("vectors/loops-are-explained", || {
        Ok(loops::are_explained()?)
    }));
    trials.push(Trial::ignorable_test(
        "vectors/loops-0::wasm32",
        || match machine("wasm32").obstacle() {
            Some(obstacle) => Ok(Completion::ignored_with(obstacle)),
            None => {
                Ok(loops::agree_unoptimized(Target::Wasm32, 0).map(|()| Completion::Completed)?)
            }
        },
    ));
    trials.extend(self::machine::trials());
    trials.push(intrinsics::masks::trial());
    trials.extend(neon::trials());
    trials
}

/// Gives a C program to a subcommand, and returns what it printed.
fn output_of(command: &[&str], target: Target, source: &str) -> Result<String, String> {
    let flag = format!("--target={}", target.triple());
    let outcome = support::run(
        ".".as_ref(),
        LIMPIDE,
        &[command, &[&flag, "-fverify", "-w", "-x", "c", "-"]].concat(),
        source,
    );
    outcome.expect_status(0).map(|()| outcome.stdout)
}

pub fn same_lines(expected: &str, found: &str, context: &str) -> Check {
    let differing = expected
        .lines()
        .zip(found.lines())
        .filter(|(expected, found)| expected != found);
    let report: String = differing
        .take(20)
        .map(|(expected, found)| format!("expected {expected}\n   found {found}\n"))
        .collect();
    if expected == found && !expected.is_empty() {
        Ok(())
    } else {
        Err(format!("{context}:\n{report}"))
    }
}
