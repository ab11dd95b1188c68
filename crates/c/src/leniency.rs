//! The options of `#pragma GCC optimize` and of the `optimize` attribute that change what a program means.

/// Behaviour that C leaves undefined and that the source asks to have defined. Defining more is never wrong, so a
/// request anywhere holds for the whole unit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leniency {
    pub wrap_signed: bool,
    pub any_aliasing: bool,
}

impl Leniency {
    pub fn applied_to(self, mut settings: limpide_ir::Settings) -> limpide_ir::Settings {
        if self.wrap_signed {
            settings.signed_overflow = limpide_ir::SignedOverflow::Wraps;
        }
        settings.strict_aliasing &= !self.any_aliasing;
        settings
    }

    /// Takes in a list of options, each with or without its `-f`.
    pub fn request(&mut self, options: &[u8]) {
        for option in options.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'-') {
            match option.strip_prefix(b"-f").unwrap_or(option) {
                b"wrapv" | b"no-strict-overflow" => self.wrap_signed = true,
                b"no-strict-aliasing" => self.any_aliasing = true,
                // These levels are the usual way to shield a function that breaks the aliasing rule.
                b"O0" | b"-O0" | b"O1" | b"-O1" => self.any_aliasing = true,
                _ => {}
            }
        }
    }
}
