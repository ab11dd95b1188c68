//! The options in the strings of the `optimize` and `target` attributes and pragmas.

use super::{Level, Settings};
use crate::Target;

impl Settings {
    /// Follows one option of an `optimize` string: a level, or a flag with or without its `-f`.
    pub fn apply_optimize(&mut self, option: &str, target: Target) -> Result<(), String> {
        let option = option.trim();
        let flag = match option.as_bytes() {
            [] => return Ok(()),
            [b'-', ..] => option.to_owned(),
            [b'O', ..] => format!("-{option}"),
            [b'0'..=b'9', ..] | b"s" | b"g" => format!("-O{option}"),
            _ => format!("-f{option}"),
        };
        // A sanitizer needs its library, and so the command line.
        let is_followed = !flag.starts_with("-m")
            && !flag.starts_with("-fsanitize=")
            && (self.apply_flag(&flag, target) || Settings::is_advice(&flag, target));
        if !is_followed {
            return Err(format!("the 'optimize' option '{option}' is not supported"));
        }
        // A low level is the usual way to shield a function from these two, which gcc has only from -O2 on.
        if flag.starts_with("-O") && matches!(self.level, Level::O0 | Level::O1) {
            self.strict_aliasing = false;
            self.sibling_calls = false;
        }
        self.check(target)
    }

    /// Follows one option of a `target` string: a flag without its `-m`, or a form that only the attribute has.
    pub fn apply_target(&mut self, option: &str, target: Target) -> Result<(), String> {
        let option = option.trim();
        let flag = format!("-m{option}");
        let is_followed = matches!(option, "" | "default")
            || self.apply_flag(&flag, target)
            || Settings::is_advice(&flag, target)
            || (target.description().apply_attribute_option)(self, option).is_some();
        if !is_followed {
            return Err(format!(
                "the 'target' option '{option}' is not supported on {}",
                target.triple()
            ));
        }
        self.check(target)
    }
}
