//! The options in the strings of the `optimize` and `target` attributes and pragmas.

use super::{Level, Settings};
use crate::Target;

/// WebAssembly's features that only allow more instructions.
const WASM_PERMISSIONS: &str = "simd128 relaxed-simd bulk-memory sign-ext nontrapping-fptoint mutable-globals multivalue reference-types";

impl Settings {
    /// Follows one option of an `optimize` string: a level, or a flag with or without its `-f`.
    pub fn apply_optimize(&mut self, option: &str, target: Target) -> Result<(), String> {
        let option = option.trim();
        let flag = match option.as_bytes() {
            [] => return Ok(()),
            [b'-', ..] => option.to_owned(),
            [b'O', ..] => format!("-{option}"),
            [b'0'..=b'9', ..] | b"s" => format!("-O{option}"),
            _ => format!("-f{option}"),
        };
        if flag.starts_with("-m")
            || !(self.apply_flag(&flag, target) || Settings::is_advice(&flag, target))
        {
            return Err(format!("the 'optimize' option '{option}' is not supported"));
        }
        // A low level is the usual way to shield a function from these two, which gcc has only from -O2 on.
        if flag.starts_with("-O") && matches!(self.level, Level::O0 | Level::O1) {
            self.strict_aliasing = false;
            self.sibling_calls = false;
        }
        self.check(target)
    }

    /// Follows one option of a `target` string: a flag without its `-m`, or a list of AArch64's extensions.
    pub fn apply_target(&mut self, option: &str, target: Target) -> Result<(), String> {
        let option = option.trim();
        let flag = format!("-m{option}");
        let is_followed = matches!(option, "" | "default")
            || self.apply_flag(&flag, target)
            || Settings::is_advice(&flag, target)
            || self.apply_flagless(option, target);
        if !is_followed {
            return Err(format!(
                "the 'target' option '{option}' is not supported on {}",
                target.triple()
            ));
        }
        self.check(target)
    }

    /// The options that no flag of the command line spells.
    fn apply_flagless(&mut self, option: &str, target: Target) -> bool {
        match target {
            // No code uses MMX's registers, or saves them.
            Target::X86_64 => matches!(option, "no-mmx" | "no-fxsr"),
            Target::AArch64 => {
                let extensions = match option.strip_prefix("cpu=") {
                    // Every processor has the baseline, so its name is a permission.
                    Some(processor) => processor
                        .trim_start_matches(|letter| letter != '+')
                        .to_owned(),
                    None => format!("+{}", option.strip_prefix('+').unwrap_or(option)),
                };
                self.apply_arm_extensions(&extensions).is_some()
            }
            Target::Wasm32 => Settings::is_listed(option, WASM_PERMISSIONS),
        }
    }
}
