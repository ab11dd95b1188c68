//! The accesses to memory that an ordinary load or store of a vector cannot express.

use super::VectorWidth;
use crate::Type;
use serde::{Deserialize, Serialize};

/// Each is documented as `(arguments)`. A lane is enabled if the top bit of that lane of the mask is set. The memory
/// of the other lanes is not accessed, so it can cause neither a fault nor a data race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum VectorAccess {
    /// `(address, mask)` gives the enabled lanes, and zero in the others.
    MaskedLoad(Type),
    /// `(address, mask, vector)`
    MaskedStore(Type),
    /// `(address, vector)` goes past the caches. The address is a multiple of the width, and other threads may see
    /// the store out of order until the target's fence for such stores.
    StreamStore,
}

impl VectorAccess {
    pub fn arity(self) -> usize {
        match self {
            VectorAccess::MaskedLoad(_) | VectorAccess::StreamStore => 2,
            VectorAccess::MaskedStore(_) => 3,
        }
    }

    pub fn arg_type(self, width: VectorWidth, index: usize, pointer: Type) -> Type {
        if index == 0 { pointer } else { width.ty() }
    }

    pub fn result_type(self, width: VectorWidth) -> Option<Type> {
        matches!(self, VectorAccess::MaskedLoad(_)).then_some(width.ty())
    }

    pub fn is_valid(self) -> bool {
        match self {
            VectorAccess::MaskedLoad(lane) | VectorAccess::MaskedStore(lane) => lane.is_scalar(),
            VectorAccess::StreamStore => true,
        }
    }
}
