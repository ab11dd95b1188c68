//! Random tests of the arithmetic that the front end does by itself. `LIMPIDE_TEST_SEEDS` asks for more of them.

mod bit_precise;
mod half;
mod library;

use crate::programs::machine;
use crate::support::{self, LIMPIDE};
use crate::vectors::same_lines;
use fastrand::Rng;
use libtest_mimic::{Completion, Trial};
use std::path::Path;

type Check = Result<(), String>;

/// A target, with what builds and runs its programs.
#[derive(Clone, Copy)]
struct Toolchain {
    name: &'static str,
    gcc: Option<&'static str>,
}

const X86_64: Toolchain = Toolchain {
    name: "x86_64",
    gcc: Some("x86_64-linux-gnu-gcc"),
};
const AARCH64: Toolchain = Toolchain {
    name: "aarch64",
    gcc: Some("aarch64-linux-gnu-gcc"),
};
const WASM32: Toolchain = Toolchain {
    name: "wasm32",
    gcc: None,
};

pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("LIMPIDE_TEST_SEEDS")
        .map_or(1, |count| count.parse().expect("a number of seeds"));
    let mut trials = Vec::new();
    for seed in 0..seeds {
        for toolchain in [X86_64, AARCH64] {
            trials.push(trial("library", seed, toolchain, library::check));
            trials.push(trial("half", seed, toolchain, half::check));
        }
        for toolchain in [X86_64, AARCH64, WASM32] {
            trials.push(trial("bit-precise", seed, toolchain, bit_precise::check));
        }
    }
    trials
}

fn trial(
    title: &str,
    seed: u64,
    toolchain: Toolchain,
    check: fn(&mut Rng, Toolchain, &Path) -> Check,
) -> Trial {
    let name = format!("random-numbers/{title}-{seed}::{}", toolchain.name);
    Trial::ignorable_test(name, move || {
        if let Some(obstacle) = machine(toolchain.name).obstacle() {
            return Ok(Completion::ignored_with(obstacle));
        }
        // Each target gets other numbers.
        let mut rng = Rng::with_seed(seed * 256 + u64::from(toolchain.name.as_bytes()[0]));
        let folder = tempfile::tempdir().unwrap();
        if let Err(report) = check(&mut rng, toolchain, folder.path()) {
            let kept = folder.keep();
            return Err(format!("{report}\nThe files are in {}", kept.display()).into());
        }
        Ok(Completion::Completed)
    })
}

impl Toolchain {
    /// Builds a program of these files and flags, and returns what it prints.
    fn run(self, folder: &Path, arguments: &[&str]) -> Result<String, String> {
        let arguments = [&["run", machine(self.name).flag, "-w"], arguments].concat();
        let outcome = support::run(folder, LIMPIDE, &arguments, "");
        outcome.expect_status(0)?;
        Ok(outcome.stdout)
    }

    /// Has gcc compile `NAME.c` to `NAME.o`.
    fn compile_with_gcc(self, folder: &Path, file: &str) -> Check {
        let gcc = self.gcc.expect("gcc has this target");
        support::run(folder, gcc, &["-w", "-c", file], "").expect_status(0)
    }
}
