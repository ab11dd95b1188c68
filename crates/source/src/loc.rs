//! Source positions.

/// A position in the one address space that all files and macro expansions of a unit share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(pub u32);

impl Loc {
    /// The position of code that the compiler made up.
    pub const NONE: Loc = Loc(0);
}
