//! A random program that is split over several files must behave the same with `-flto` and without.

use super::{Mode, agrees, generator};
use crate::programs::machine;
use crate::support::{self, LIMPIDE};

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

pub fn check(seed: u64) -> Result<(), String> {
    let target = machine(["x86_64", "x86_64", "aarch64"][seed as usize % 3]);
    if target.obstacle().is_some() {
        return Ok(());
    }
    let mut generator = generator(seed, Mode::Trapping);
    let program = generator.program();
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let limpide = |first: &[&str], rest: &[&str]| {
        let common = [target.flag, "-fverify", "-w", "-ffp-contract=off"];
        support::run(folder.path(), LIMPIDE, &[first, &common, rest].concat(), "")
    };
    write("whole.c", &program);
    let whole = limpide(&["run", "--interpret", "-O2", "-fpasses="], &["whole.c"]);

    let result = whole.expect_status(0).and_then(|()| {
        for (index, text) in split(&program, &mut generator.rng).iter().enumerate() {
            let name = format!("{index}.c");
            write(&name, text);
            // The last choice stores nothing, so one file is kept from it.
            let choices = FLAGS.len() - usize::from(index == 0);
            limpide(
                FLAGS[generator.rng.usize(..choices)],
                &["-flto", "-c", &name],
            )
            .expect_status(0)?;
        }
        for flag in ["-fno-lto", "-flto"] {
            let parts = limpide(&["run", "-v", flag], &["0.o", "1.o", "2.o", "3.o", "-lm"]);
            let is_right = agrees(&whole, &parts, Mode::Trapping);
            parts.expect(is_right, format_args!("the output\n{}", whole.stdout))?;
            let is_merged = parts.stderr.contains("merged-0.o") && !parts.stderr.contains("note:");
            parts.expect(is_merged == (flag == "-flto"), "a merge only with -flto")?;
        }
        Ok(())
    });
    result.inspect_err(|_| drop(folder.keep()))
}
