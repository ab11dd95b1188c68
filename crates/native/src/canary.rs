//! The stack protector: which functions get a canary, and what lies next to it.
//!
//! An overflow runs towards higher addresses. So the arrays lie just below the canary, those of characters first, and
//! everything else that the function keeps in its frame lies below them, out of reach.

use limpide_analysis::{Growth, SlotLayout};
use limpide_ir::{Function, Inst, Intrinsic, Slot, SlotContents, StackProtector};

/// From the canary downwards.
const GUARDED: [SlotContents; 3] = [
    SlotContents::Buffer,
    SlotContents::SmallBuffer,
    SlotContents::Array,
];

/// Whether a function with these slots left in its frame gets a canary.
pub fn is_needed(func: &Function, mut slots: impl Iterator<Item = Slot>) -> bool {
    let is_at_risk: fn(SlotContents) -> bool = match func.settings.protections.stack_protector {
        StackProtector::None | StackProtector::Explicit => return false,
        StackProtector::Buffers => |contents| contents == SlotContents::Buffer,
        StackProtector::Strong => {
            |contents| contents == SlotContents::Addressed || GUARDED.contains(&contents)
        }
        StackProtector::All => return true,
    };
    let is_alloca = |id| match &func[id] {
        Inst::Intrinsic(call) => matches!(call.op, Intrinsic::Alloca { .. }),
        _ => false,
    };
    slots.any(|slot| is_at_risk(func.slots[slot].contents)) || func.all_insts().any(is_alloca)
}

pub fn is_guarded(func: &Function, slot: Slot) -> bool {
    GUARDED.contains(&func.slots[slot].contents)
}

/// Where [`place_guarded`] has put things, as distances below the origin of a [`SlotLayout`].
pub struct GuardedArea {
    /// That of the canary's address. A multiple of 8.
    pub canary: u64,
    /// That of the lowest array.
    pub end: u64,
}

/// Places the guarded ones among `slots` from the distance `start` on, which is a multiple of 8.
///
/// The canary goes at `start`, or lower if alignment has left padding above the arrays: an overflow into that padding
/// would go unnoticed.
pub fn place_guarded(
    layout: &mut SlotLayout,
    func: &Function,
    slots: impl Iterator<Item = Slot> + Clone,
    start: u64,
) -> GuardedArea {
    let mut end = start;
    for contents in GUARDED {
        let group = slots
            .clone()
            .filter(|&slot| func.slots[slot].contents == contents);
        end = layout.place(func, group, end, Growth::Down);
    }
    let top_of_arrays = slots
        .filter(|&slot| is_guarded(func, slot))
        .map(|slot| layout.distances[slot].saturating_sub(func.slots[slot].size))
        .min();
    let canary = top_of_arrays.unwrap_or(start) / 8 * 8;
    GuardedArea { canary, end }
}
