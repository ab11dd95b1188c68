//! The flags that give the settings of functions. [`Settings`] reads them; the command line adds their order.

use super::words::CommandWord;
use super::{CompilerOptions, narrow, tolerated};
use crate::failure::{Failure, Result};
use limpide_ir::Features;
use std::collections::HashSet;

/// Follows a flag that is not the driver's own.
pub fn apply(options: &mut CompilerOptions, flag: &str) -> Result {
    let target = options.target();
    if narrow::takes(options, flag) {
        return Ok(());
    }
    // A build that tries such a flag is asking for the intrinsics.
    if target.promises_intrinsics(flag) {
        let failure = Failure::new(format_args!("'{flag}' is not supported"));
        return Err(failure.help("limpide lacks the intrinsics of this extension"));
    }
    // Both promise that the system sees the stack grow, page by page.
    let flag = if checks_stack(flag) {
        "-fstack-clash-protection"
    } else {
        flag
    };
    let is_setting = options.settings.apply_flag(flag, target);
    if is_setting {
        Ok(())
    } else {
        tolerated::check(options, flag)
    }
}

fn checks_stack(flag: &str) -> bool {
    matches!(
        flag,
        "-fstack-check" | "-fstack-check=specific" | "-fstack-check=generic"
    )
}

/// When a flag takes effect, wherever it is written.
enum Timing {
    /// A processor gives way to an architecture, and a mode decides which flags there are.
    Earliest,
    /// A level, a processor and their like only give the defaults of other flags.
    First,
    AsWritten,
    /// No flag that implies the opposite undoes it.
    Last,
}

fn timing(word: &CommandWord) -> Timing {
    match word {
        CommandWord::Other(flag) if flag.starts_with("-mcpu=") => Timing::Earliest,
        CommandWord::Other(flag) if narrow::is_mode(flag) => Timing::Earliest,
        CommandWord::Flag(flag, _) if matches!(flag.name, "-O" | "-w") => Timing::First,
        CommandWord::Other(flag)
            if flag.starts_with("-march=") || flag == "-mno-omit-leaf-frame-pointer" =>
        {
            Timing::First
        }
        CommandWord::Other(flag)
            if flag
                .strip_prefix("-mno-")
                .is_some_and(Features::is_optional_part) =>
        {
            Timing::Last
        }
        CommandWord::Other(flag) if checks_stack(flag) => Timing::Last,
        _ => Timing::AsWritten,
    }
}

/// What a flag decides, if a later flag that decides the same leaves nothing of it.
fn subject(word: &CommandWord) -> Option<String> {
    match word {
        CommandWord::Flag(flag, _) if flag.name == "-O" => Some(flag.name.to_owned()),
        CommandWord::Other(flag) if flag.starts_with("-fstack-check=") => {
            Some("-fstack-check".into())
        }
        CommandWord::Other(flag) if flag.starts_with("-f") || flag.starts_with("-m") => {
            Some(flag.replacen("no-", "", 1))
        }
        _ => None,
    }
}

/// The words as gcc would follow them. It forgets a flag that a later one negates: `-ftrapv -fwrapv -fno-wrapv` traps.
pub fn in_order_of_effect(words: Vec<CommandWord>) -> Vec<CommandWord> {
    let mut decided = HashSet::new();
    let mut kept = Vec::with_capacity(words.len());
    for word in words.into_iter().rev() {
        let is_final = match subject(&word) {
            Some(subject) => decided.insert(subject),
            None => true,
        };
        if is_final {
            kept.push(word);
        }
    }
    kept.reverse();
    kept.sort_by_key(|word| match timing(word) {
        Timing::Earliest => 0,
        Timing::First => 1,
        Timing::AsWritten => 2,
        Timing::Last => 3,
    });
    kept
}
