//! The settings that several flags decide together: the floating-point mode, and whether there are unwind tables.

use super::{Level, Settings};
use bitflags::bitflags;
use serde::{Deserialize, Serialize};

/// What the flags so far have asked for, which decides what a later one does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requests {
    granted: Liberties,
    denied: Liberties,
    /// `-Ofast` grants what no flag denies, until another level replaces it.
    is_level_fast: bool,
    wants_unwind_tables: bool,
    declines_asynchronous_tables: bool,
}

bitflags! {
    /// The parts of `-ffast-math`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub(super) struct Liberties: u8 {
        const ASSOCIATE = 1;
        const RECIPROCALS = 1 << 1;
        const NO_SIGNED_ZEROS = 1 << 2;
        const NO_TRAPS = 1 << 3;
        const UNSAFE = 1 << 4;
        const FINITE = 1 << 5;
        const NO_ERRNO = 1 << 6;
        const LIMITED_COMPLEX_RANGE = 1 << 7;
    }
}

impl Requests {
    pub(super) fn liberties(self) -> Liberties {
        let granted = if self.is_level_fast {
            Liberties::all()
        } else {
            self.granted
        };
        granted - self.denied
    }
}

impl Settings {
    /// Whether `-funsafe-math-optimizations` is in force, alone or as a part of `-ffast-math`.
    pub fn allows_unsafe_math(&self) -> bool {
        self.requests.liberties().contains(Liberties::UNSAFE)
    }

    /// Follows `-O` with `name` after it.
    pub(super) fn apply_level(&mut self, name: &str) -> Option<()> {
        self.level = match name {
            "" => Level::O1,
            "g" => Level::Og,
            "fast" => Level::O3,
            "s" | "z" => Level::Os,
            _ => match name.parse::<u32>().ok()? {
                0 => Level::O0,
                1 => Level::O1,
                2 => Level::O2,
                _ => Level::O3,
            },
        };
        if name == "g" {
            // A debugger must find every frame.
            self.sibling_calls = false;
            self.inline_unhinted = false;
            self.strict_aliasing = false;
        }
        if self.requests.is_level_fast != (name == "fast") {
            self.requests.is_level_fast = name == "fast";
            self.derive_float_mode();
        }
        Some(())
    }

    /// Follows `-fNAME` or `-fno-NAME`, if that is `-ffast-math` or a part of it.
    pub(super) fn apply_math_switch(&mut self, name: &str, on: bool) -> Option<()> {
        let parts = match name {
            "fast-math" => Liberties::all(),
            "unsafe-math-optimizations" => {
                Liberties::all()
                    - Liberties::FINITE
                    - Liberties::NO_ERRNO
                    - Liberties::LIMITED_COMPLEX_RANGE
            }
            "associative-math" => Liberties::ASSOCIATE,
            "reciprocal-math" => Liberties::RECIPROCALS,
            "finite-math-only" => Liberties::FINITE,
            "cx-limited-range" => Liberties::LIMITED_COMPLEX_RANGE,
            "signed-zeros" => Liberties::NO_SIGNED_ZEROS,
            "trapping-math" => Liberties::NO_TRAPS,
            "math-errno" => Liberties::NO_ERRNO,
            _ => return None,
        };
        let names_the_strict_way = matches!(name, "signed-zeros" | "trapping-math" | "math-errno");
        let grants = on != names_the_strict_way;
        self.requests.granted.set(parts, grants);
        self.requests.denied.set(parts, !grants);
        if name == "fast-math" && on {
            self.float.rounding = false;
            self.float.signaling = false;
        }
        self.derive_float_mode();
        Some(())
    }

    fn derive_float_mode(&mut self) {
        let liberties = self.requests.liberties();
        self.float.trapping = !liberties.contains(Liberties::NO_TRAPS);
        self.float.errno = !liberties.contains(Liberties::NO_ERRNO);
        // The passes take the liberties together, so denying one denies all.
        self.float.fast = (liberties | Liberties::NO_ERRNO).is_all();
    }

    /// Follows `-fNAME` or `-fno-NAME`, if that is one of the three flags that each ask for unwind tables.
    pub(super) fn apply_unwind_switch(&mut self, name: &str, on: bool) -> Option<()> {
        let requests = &mut self.requests;
        match name {
            "exceptions" => self.exceptions = on,
            "unwind-tables" => requests.wants_unwind_tables = on,
            "asynchronous-unwind-tables" => requests.declines_asynchronous_tables = !on,
            _ => return None,
        }
        self.unwind_tables = self.exceptions
            || requests.wants_unwind_tables
            || !requests.declines_asynchronous_tables;
        Some(())
    }
}
