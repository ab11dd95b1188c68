//! A random program that is split over several files must behave the same with `-flto` and without, and with any
//! profile.

use super::{Mode, agrees, program_in_usual_mode};
use crate::programs::machine;
use crate::support::{self, LIMPIDE, Outcome};
use std::path::Path;

const FILES: usize = 4;

/// The variables of the prelude, which the first file defines.
const DECLARATIONS: &str = "
extern unsigned g0[8], g1[8], g2[8], *cell, trace;
extern double reals[8], samples[8];
extern long exit_point[64];
";

const FLAGS: &[&[&str]] = &[
    &["-O2"],
    &["-O2"],
    &["-O2", "-g"],
    &["-O3", "-fPIC"],
    &["-O1"],
    &["-Os", "-fno-strict-aliasing"],
    &["-O0"],
];

/// Each function gets external linkage and one file, or else a static copy in every file.
fn split(program: &str, rng: &mut fastrand::Rng) -> Vec<String> {
    let (types, rest) = program.split_at(program.find("unsigned g0[8]").unwrap());
    let (variables, functions) = rest.split_once("\n\n").unwrap();
    let mut files = vec![format!("{types}{DECLARATIONS}"); FILES];
    files[0] = format!("{types}{}\n", variables.replace("static ", ""));

    let mut definitions: Vec<String> = Vec::new();
    for line in functions.split_inclusive('\n') {
        let starts = ["static", "APART", "int main"];
        if starts.iter().any(|start| line.starts_with(start)) {
            definitions.push(String::new());
        }
        *definitions.last_mut().unwrap() += line;
    }
    for definition in definitions {
        let external = definition.replace("static ", "").replace("inline ", "");
        let is_main = external.starts_with("int main");
        let is_copied = !is_main && rng.u8(..4) == 0;
        let home = rng.usize(..FILES);
        let (heading, _) = external.split_once('{').unwrap();
        for (index, file) in files.iter_mut().enumerate() {
            *file += &if is_copied {
                format!("static {external}")
            } else if index == home {
                external.clone()
            } else if !is_main && rng.u8(..8) == 0 {
                format!("__attribute__((weak)) {external}")
            } else {
                format!("{heading};\n")
            };
        }
    }
    files
}

const OBJECTS: [&str; FILES + 1] = ["0.o", "1.o", "2.o", "3.o", "-lm"];

/// Builds programs in one folder, for one target.
struct Builder<'a> {
    folder: &'a Path,
    target: &'static str,
    seed: u64,
}

impl Builder<'_> {
    fn limpide(&self, first: &[&str], rest: &[&str]) -> Outcome {
        let common = [self.target, "-fverify", "-ffp-contract=off"];
        support::run(self.folder, LIMPIDE, &[first, &common, rest].concat(), "")
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder.join(name), text).unwrap();
    }

    fn interpret(&self, program: &str) -> Outcome {
        self.write("whole.c", program);
        self.limpide(
            &["run", "--interpret", "-O2", "-fpasses="],
            &["-w", "whole.c"],
        )
    }

    /// Makes the [`OBJECTS`]. The seed alone decides where each function goes, and the flags of each file.
    fn compile(&self, program: &str, flags: &[&str]) -> Result<(), String> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        for (index, text) in split(program, &mut rng).iter().enumerate() {
            let name = format!("{index}.c");
            self.write(&name, text);
            // The last choice stores nothing, so one file is kept from it.
            let choices = FLAGS.len() - usize::from(index == 0);
            let own_flags = FLAGS[rng.usize(..choices)];
            let rest = [flags, &["-flto", "-c", &name]].concat();
            self.limpide(own_flags, &rest).expect_status(0)?;
        }
        Ok(())
    }

    fn compare(&self, wanted: &Outcome, flags: &[&str]) -> Result<(), String> {
        let parts = self.limpide(&[&["run", "-v"], flags].concat(), &OBJECTS);
        let is_right = agrees(wanted, &parts, Mode::Trapping);
        parts.expect(is_right, format_args!("the output\n{}", wanted.stdout))?;
        let is_merged = parts.stderr.contains("merged-0.o") && !parts.stderr.contains("note:");
        parts.expect(
            is_merged != flags.contains(&"-fno-lto"),
            "a merge unless -fno-lto is given",
        )
    }
}

/// A failure keeps its folder.
fn with_builder(seed: u64, test: fn(&Builder, &str) -> Result<(), String>) -> Result<(), String> {
    let target = machine(["x86_64", "aarch64", "x86_64"][seed as usize % 3]);
    if target.obstacle().is_some() {
        return Ok(());
    }
    let folder = tempfile::tempdir().unwrap();
    let builder = Builder {
        folder: folder.path(),
        target: target.flag,
        seed,
    };
    let result = test(&builder, &program_in_usual_mode(seed));
    result.inspect_err(|_| drop(folder.keep()))
}

pub fn check(seed: u64) -> Result<(), String> {
    with_builder(seed, |builder, program| {
        let wanted = builder.interpret(program);
        wanted.expect_status(0)?;
        builder.compile(program, &["-w"])?;
        builder.compare(&wanted, &["-fno-lto"])?;
        builder.compare(&wanted, &["-flto"])?;
        // As if the program were too large to be merged at once.
        builder.compare(&wanted, &["--param=lto-group-bytes=30000"])
    })
}

pub fn check_with_profiles(seed: u64) -> Result<(), String> {
    with_builder(seed, |builder, program| {
        // With other data, a run takes other paths. Another program has the same names, but other code.
        let with_other_data =
            program.replace("{1, 0, 3, 4, 0, 6, 7, 8}", "{0, 5, 0, 0, 9, 1, 0, 2}");
        assert_ne!(with_other_data, program);
        let stale = program_in_usual_mode(builder.seed + 1);
        let strict = "-Werror=coverage-mismatch";

        let wanted = builder.interpret(program);
        builder.compile(program, &["-w", "-fprofile-generate"])?;
        builder.compare(&wanted, &["-fprofile-generate"])?;
        builder.compile(program, &["-fprofile-use", strict])?;
        builder.compare(&wanted, &[])?;
        for (other, warnings) in [(with_other_data, strict), (stale, "-w")] {
            builder.compile(&other, &["-fprofile-use", warnings])?;
            builder.compare(&builder.interpret(&other), &[])?;
        }
        Ok(())
    })
}
