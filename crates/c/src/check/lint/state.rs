//! What the warnings about declarations and statements remember. Most of it stays empty unless its warning is on.

use super::parameters::ArrayParameters;
use super::skipped::SkippedInitializers;
use crate::tree::{BindingId, GlobalId, StmtId, SwitchId};
use crate::types::Type;
use limpide_source::Loc;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(crate) struct DeclarationsSeen {
    /// The empty statements with the attribute `fallthrough`, in ascending order.
    pub(super) fallthroughs: Vec<StmtId>,
    /// The switches that control can come out of.
    pub(super) open_ended_switches: FxHashSet<SwitchId>,
    pub(super) unused_typedefs: FxHashSet<BindingId>,
    /// The types with the attribute `unused`, which excuses their variables.
    pub(super) maybe_unused_types: FxHashSet<Type>,
    /// The pointers to functions that do not return: variables and members by their positions, and typedefs.
    pub no_return_pointers: FxHashSet<Loc>,
    pub no_return_types: FxHashSet<Type>,
    /// The functions that can reach their end, which matters only if they turn out to be used.
    pub missing_returns: Vec<(GlobalId, Loc)>,
    /// The structures with the attribute `designated_init`, by their positions.
    pub designated_records: FxHashSet<Loc>,
    /// The argument of each type's `warn_if_not_aligned`.
    pub(super) wanted_alignments: FxHashMap<Type, u32>,
    pub parameters: ArrayParameters,
    pub(super) skipped: SkippedInitializers,
}
