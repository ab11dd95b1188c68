//! `-g` does not change optimized code: without its debug sections, an object file is the same byte for byte.
//!
//! Each C program is tried at one level on one processor, in turn. `LIMPIDE_ALL_LEVELS=1` tries every pair.

use crate::case::Case;
use crate::programs;
use crate::support::{self, LIMPIDE};
use libtest_mimic::{Completion, Trial};
use std::path::Path;

const LEVELS: [&str; 5] = ["-O2", "-O1", "-O3", "-Og", "-Os"];
const PROCESSORS: [&str; 2] = ["x86_64", "aarch64"];

pub fn trials() -> Vec<Trial> {
    let cases = Case::all_in("tests/run").into_iter();
    let programs = cases.filter(|case| case.file_name().ends_with(".c"));
    let trial = |(turn, case): (usize, Case)| {
        Trial::ignorable_test(format!("{}::same-code", case.name()), move || {
            Ok(check(&case, turn)?)
        })
    };
    programs.enumerate().map(trial).collect()
}

fn check(case: &Case, turn: usize) -> Result<Completion, String> {
    let mut processors = PROCESSORS.to_vec();
    processors.retain(|name| {
        let machine = programs::machine(name);
        machine.is_for(case) && machine.obstacle().is_none()
    });
    let chosen = case.words("levels");
    let mut levels = LEVELS.to_vec();
    levels.retain(|level| chosen.is_empty() || chosen.iter().any(|it| it == level));
    if processors.is_empty() || levels.is_empty() {
        return Ok(Completion::ignored_with(
            "it is for another target or level",
        ));
    }
    if std::env::var_os("LIMPIDE_ALL_LEVELS").is_none() {
        levels = vec![levels[turn % levels.len()]];
        processors = vec![processors[turn % processors.len()]];
    }
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("unit.o");
    for processor in processors {
        for level in &levels {
            let plain = stripped_object(case, processor, [level, "-g0"], &object)?;
            let described = stripped_object(case, processor, [level, "-g"], &object)?;
            if plain != described {
                return Err(format!("-g changes the code for {processor} at {level}"));
            }
        }
    }
    Ok(Completion::Completed)
}

fn stripped_object(
    case: &Case,
    processor: &str,
    flags: [&str; 2],
    object: &Path,
) -> Result<Vec<u8>, String> {
    let path = object.to_str().unwrap();
    let target = programs::machine(processor).flag;
    let own_flags = case.words("flags");
    let mut arguments = vec!["-c", "-fverify", target, case.file_name(), "-o", path];
    // The other files of a program are not needed.
    let is_input = |word: &&String| word.starts_with("support/");
    arguments.extend(
        own_flags
            .iter()
            .filter(|word| !is_input(word))
            .map(String::as_str),
    );
    arguments.extend(flags);
    support::run(case.folder(), LIMPIDE, &arguments, "").expect_status(0)?;
    let objcopy = format!("{processor}-linux-gnu-objcopy");
    support::run(case.folder(), &objcopy, &["--strip-debug", path], "").expect_status(0)?;
    Ok(std::fs::read(object).unwrap())
}
