//! The flags that give the settings of functions. [`Settings`] reads them; the command line adds their order.

use super::words::Word;
use super::{Options, tolerated};
use crate::failure::{Failure, Result};
use limpide_ir::{Features, Target};
use std::collections::HashSet;

/// Follows a flag that is not the driver's own.
pub fn apply(options: &mut Options, flag: &str) -> Result {
    let target = options.target();
    // A build that tries such a flag is asking for the intrinsics.
    let promises_intrinsics = match target {
        Target::X86_64 => flag
            .strip_prefix("-m")
            .is_some_and(Features::lacks_intrinsics),
        Target::AArch64 => {
            flag.starts_with("-march=") && flag.split('+').skip(1).any(is_arm_intrinsics)
        }
        Target::Wasm32 => false,
    };
    if promises_intrinsics {
        let failure = Failure::new(format_args!("'{flag}' is not supported"));
        return Err(failure.help("limpide lacks its intrinsics; on x86-64 it has those up to AVX2"));
    }
    if options.settings.apply_flag(flag, target) {
        Ok(())
    } else {
        tolerated::check(flag, target)
    }
}

fn is_arm_intrinsics(extension: &str) -> bool {
    !extension.starts_with("no") && !matches!(extension, "lse" | "fp")
}

/// When a flag takes effect, wherever it is written.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// A level, a processor and their like only give the defaults of other flags.
    First,
    AsWritten,
    /// No flag that implies the opposite undoes it.
    Last,
}

fn turn(word: &Word) -> Turn {
    match word {
        Word::Flag(flag, _) if flag.name == "-O" => Turn::First,
        Word::Other(flag)
            if flag.starts_with("-march=") || flag == "-mno-omit-leaf-frame-pointer" =>
        {
            Turn::First
        }
        Word::Other(flag) if flag.starts_with("-fno-builtin-") => Turn::Last,
        Word::Other(flag)
            if flag
                .strip_prefix("-mno-")
                .is_some_and(Features::is_optional_part) =>
        {
            Turn::Last
        }
        _ => Turn::AsWritten,
    }
}

/// What a flag decides, if a later flag that decides the same leaves nothing of it.
fn subject(word: &Word) -> Option<String> {
    match word {
        Word::Flag(flag, _) if flag.name == "-O" => Some(flag.name.to_owned()),
        Word::Other(flag) if flag.starts_with("-f") || flag.starts_with("-m") => {
            Some(flag.replacen("no-", "", 1))
        }
        _ => None,
    }
}

/// The words as gcc would follow them. It forgets a flag that a later one negates: `-ftrapv -fwrapv -fno-wrapv` traps.
pub fn in_order_of_effect(words: Vec<Word>) -> Vec<Word> {
    let mut decided = HashSet::new();
    let mut kept = Vec::with_capacity(words.len());
    for word in words.into_iter().rev() {
        if subject(&word).is_none_or(|subject| decided.insert(subject)) {
            kept.push(word);
        }
    }
    kept.reverse();
    kept.sort_by_key(turn);
    kept
}
