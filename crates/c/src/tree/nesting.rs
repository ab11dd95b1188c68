//! What GNU C's nested functions share with the functions around them.

use super::{GlobalId, LabelId, LocalId};

/// The record of a function that is nested, or that holds one.
#[derive(Clone, Debug, Default)]
pub struct Nesting {
    /// The function that it is defined in.
    pub parent: Option<GlobalId>,
    /// It needs its parent's frame: for a local or a label further out, or to hand a frame on to another function.
    pub has_static_link: bool,
    /// It has a static link, and its address is taken.
    pub has_trampoline: bool,
    /// The locals of the functions around it that it uses itself.
    pub outer_locals: Vec<OuterLocal>,
    /// Its own locals that the functions inside it use.
    pub shared_locals: Vec<LocalId>,
    /// Its own labels that they jump to.
    pub shared_labels: Vec<LabelId>,
    /// The functions that are defined directly in it.
    pub children: Vec<GlobalId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OuterLocal {
    pub owner: GlobalId,
    pub local: LocalId,
}
