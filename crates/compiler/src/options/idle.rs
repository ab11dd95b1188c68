//! The flags that are accepted with a warning: the build goes on, but the user is told that nothing comes of them.

use super::CompilerOptions;
use super::tolerated::lists;
use crate::failure::{Failure, Result};

/// After `-f`.
const REPORTS: &str = "\
    analyzer dbg-cnt* disable-* dump-* enable-* mem-report* opt-info* post-ipa-mem-report pre-ipa-mem-report \
    profile-report time-report-details";

const DROPPED_PROTECTIONS: &str = "-fcheck-pointer-bounds -fmudflap* -mmitigate-rop -mmpx";

#[derive(Clone, Debug)]
pub struct IdleFlag {
    flag: String,
    kind: IdleKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdleKind {
    ForOtherLanguage,
    /// It asks for a report from inside gcc.
    Report,
    /// It asks for a protection that gcc no longer has.
    DroppedProtection,
}

/// `name` is what follows `-f` or `-fno-`.
pub fn is_report(name: &str) -> bool {
    lists(REPORTS, name)
}

pub fn is_dropped_protection(flag: &str) -> bool {
    lists(DROPPED_PROTECTIONS, flag)
}

impl CompilerOptions {
    pub(super) fn note_idle(&mut self, flag: &str, kind: IdleKind) {
        let flag = flag.to_owned();
        self.idle_flags.push(IdleFlag { flag, kind });
    }

    /// What to say of the flags that do nothing. As in gcc, they matter only when C is compiled.
    pub fn warnings_about_flags(&self) -> Result<String> {
        let mut warnings = String::new();
        if self.sources().all(|source| source.language.is_assembly()) {
            return Ok(warnings);
        }
        for IdleFlag { flag, kind } in &self.idle_flags {
            let complaint = match kind {
                // By these words CMake and Meson know that the flag is of no use.
                IdleKind::ForOtherLanguage => "is valid for another language but not for C",
                IdleKind::Report => "has no effect: it is about the insides of gcc",
                IdleKind::DroppedProtection => "is no longer supported, and protects nothing",
            };
            let message = format!("command-line option '{flag}' {complaint}");
            if *kind == IdleKind::ForOtherLanguage && self.warnings.makes_errors() {
                return Err(Failure::new(message + " [-Werror]"));
            }
            warnings += &format!("limpide: warning: {message}\n");
        }
        Ok(warnings)
    }
}
