//! `-m32` and `-m16`. Boot code is written for these modes in assembly, which limpide preprocesses and assembles.

use super::{CompilerOptions, Goal, Query};
use crate::failure::{Failure, Result};
use limpide_c::preprocess::NarrowMode;

/// A mode that the command line has chosen.
#[derive(Clone, Debug)]
pub struct NarrowChoice {
    flag: String,
    /// All other flags that start with `-m`.
    machine_flags: Vec<String>,
}

pub fn is_mode(flag: &str) -> bool {
    matches!(flag, "-m16" | "-m32" | "-m64")
}

fn mode_of(options: &CompilerOptions) -> Option<&'static NarrowMode> {
    options.c.preprocessor.narrow_mode_of_target()
}

/// Notes a flag if it bears on the mode, and tells whether that is all there is to do.
pub fn takes(options: &mut CompilerOptions, flag: &str) -> bool {
    let Some(mode) = mode_of(options).filter(|_| flag.starts_with("-m")) else {
        return false;
    };
    if is_mode(flag) {
        options.narrow = (flag != "-m64").then(|| NarrowChoice {
            flag: flag.to_owned(),
            machine_flags: Vec::new(),
        });
        return true;
    }
    let Some(choice) = &mut options.narrow else {
        return false;
    };
    choice.machine_flags.push(flag.to_owned());
    (mode.owns_flag)(flag)
}

pub fn complete(options: &mut CompilerOptions) -> Result {
    let Some(choice) = &options.narrow else {
        return Ok(());
    };
    let needs_libraries = match options.query {
        Some(Query::Help | Query::Version | Query::GccVersion | Query::Machine) => false,
        Some(Query::File(ref name)) => name != "include",
        Some(_) => true,
        None => options.goal == Goal::Linked && !options.inputs.is_empty(),
    };
    let has_only_assembly = options.sources().all(|it| it.language.is_assembly());
    if needs_libraries || !has_only_assembly && !options.goal.only_preprocesses() {
        let failure = Failure::new(format_args!(
            "'{}' is not supported for compiling or linking",
            choice.flag
        ));
        return Err(failure.help("it serves with -E, and with -c for .S and .s files"));
    }
    let mode = mode_of(options).expect("only a target that has the mode takes its flag");
    options.c.preprocessor.narrow_mode = Some((mode.macros)(&choice.machine_flags));
    options
        .tools
        .assembler_flags
        .insert(0, mode.assembler_flag.into());
    Ok(())
}
