//! Which passes run over a unit whose functions have levels of their own.
//!
//! The unit gets the list of the highest level in it. The passes then leave each function at `-O0` alone.

use super::Compilation;
use limpide_ir::{Level, Settings};

/// Levels of the same rank have the same list of passes.
fn rank(level: Level) -> u8 {
    match level {
        Level::O0 => 0,
        Level::O1 => 1,
        Level::O2 | Level::O3 | Level::Os => 2,
    }
}

impl Compilation<'_> {
    /// Takes note of the settings of the unit's functions.
    pub(super) fn follow_levels<'s>(&mut self, functions: impl Iterator<Item = &'s mut Settings>) {
        let mut highest = self.options.settings.level;
        for settings in functions {
            if self.options.ignores_own_levels {
                settings.level = self.options.settings.level;
            } else if rank(settings.level) > rank(highest) && !self.options.opt.are_chosen {
                highest = settings.level;
                self.raised_level = Some(highest);
            }
        }
    }

    pub(super) fn has_passes(&self) -> bool {
        self.raised_level.is_some() || !self.options.opt.passes.is_empty()
    }

    pub(super) fn lower_options(&self) -> limpide_c::lower::Options {
        let mut options = self.options.lower;
        options.optimize |= self.raised_level.is_some();
        options
    }
}
