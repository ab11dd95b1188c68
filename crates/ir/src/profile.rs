//! What training runs have measured. None of it changes what the code means, so any of it may be wrong.
//!
//! Only a function's entry has a count. Its edges have probabilities, which stay true when code is copied or inlined,
//! and from which the count of each block is worked out again whenever a pass asks.

use serde::{Deserialize, Serialize};
use std::fmt;

/// In billionths. Zero means that the way was never taken, however often the choice was made.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
// Without alignment, it leaves a branch room for the tag of `Inst`.
#[repr(C, packed)]
pub struct Probability(u32);

const DIGITS: usize = 9;
const WHOLE: u32 = 1_000_000_000;

impl Probability {
    pub const NEVER: Probability = Probability(0);
    pub const ALWAYS: Probability = Probability(WHOLE);

    /// Rounding never makes a rare way into one that was never taken.
    pub fn of(part: u64, total: u64) -> Probability {
        if part == 0 {
            return Probability::NEVER;
        }
        if part >= total {
            return Probability::ALWAYS;
        }
        let scaled = u128::from(part) * u128::from(WHOLE) / u128::from(total);
        Probability((scaled as u32).max(1))
    }

    /// The same for a fraction that was computed.
    pub fn from_fraction(fraction: f64) -> Probability {
        if fraction <= 0.0 {
            Probability::NEVER
        } else if fraction >= 1.0 {
            Probability::ALWAYS
        } else {
            let scaled = (fraction * f64::from(WHOLE)).round() as u32;
            Probability(scaled.clamp(1, WHOLE - 1))
        }
    }

    pub fn complement(self) -> Probability {
        Probability(WHOLE - self.0)
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0) / f64::from(WHOLE)
    }

    pub fn billionths(self) -> u64 {
        self.0.into()
    }

    /// Reads what `Display` writes, after it has been split at the point.
    pub(crate) fn from_parts(parts: &[&str]) -> Option<Probability> {
        match *parts {
            ["0"] => Some(Probability::NEVER),
            ["1"] => Some(Probability::ALWAYS),
            ["0", digits] if digits.len() <= DIGITS => {
                format!("{digits:0<DIGITS$}").parse().ok().map(Probability)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Probability {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{}.{:0DIGITS$}", self.0 / WHOLE, self.0 % WHOLE);
        out.write_str(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionProfile {
    /// How often it was entered.
    pub calls: u64,
    /// Code that runs this often is hot, measured against the whole program.
    pub hot_count: u64,
    /// What a [`LikelyCallee`] calls it, in any unit.
    pub identity: u32,
}

/// The function that an indirect call reached most often.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LikelyCallee {
    pub identity: u32,
    pub chance: Probability,
}
