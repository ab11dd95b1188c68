//! Source positions.

use serde::{Deserialize, Serialize};

/// A position in the one address space that all files and macro expansions of a unit share.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Loc(pub u32);

impl Loc {
    /// The position of code that the compiler made up.
    pub const NONE: Loc = Loc(0);

    /// The position `bytes` further on in the same file.
    #[inline]
    pub fn plus(self, bytes: usize) -> Loc {
        Loc(self.0 + bytes as u32)
    }
}
