//! The vector instructions that would replace a seed, as a graph in which operands come before their users.

use super::region::Position;
use index_vec::{IndexVec, define_index_type};
use limpide_ir::{Access, Address, InstId, Operand, Type, VectorOp, VectorWidth};
use smallvec::SmallVec;

pub type Scalars = SmallVec<[Operand; 8]>;

/// Scalars in the lanes of a vector. A lane that is narrower than its integer holds the low bits.
///
/// A pack of less than 16 bytes is in the low part of a `V128`. If its lanes are floats, the others hold zeros of
/// either sign, on which no operation raises an exception; a division is given ones there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pack {
    pub scalars: Scalars,
    pub lane: Type,
}

impl Pack {
    pub fn bytes(&self) -> usize {
        self.scalars.len() * self.lane.bytes() as usize
    }

    pub fn width(&self) -> VectorWidth {
        VectorWidth::holding(self.bytes())
    }

    pub fn is_short(&self) -> bool {
        self.bytes() < VectorWidth::V128.bytes()
    }

    /// Whether the lanes that it does not fill must be zero.
    pub fn needs_zeros(&self) -> bool {
        self.is_short() && self.lane.is_float()
    }

    /// The scalar type that carries a short pack to and from memory.
    pub fn memory_type(&self) -> Option<Type> {
        match self.bytes() {
            4 => Some(Type::F32),
            8 => Some(Type::F64),
            bytes => VectorWidth::of_bytes(bytes as u64).map(VectorWidth::ty),
        }
    }
}

define_index_type! {
    pub struct NodeId = u32;
}

pub enum NodeKind {
    /// A scalar or a vector that the function already has.
    Value(Operand),
    Operation(VectorOp, VectorWidth),
    /// The low half of a 64-bit scalar.
    Truncation,
    Load(Address, Access),
    /// A load that goes before this instruction, which is outside the region.
    EarlierLoad(Address, Access, InstId),
    /// The vector that takes the place of the phis of a loop.
    Phi(VectorWidth),
}

pub struct Node {
    pub kind: NodeKind,
    pub args: SmallVec<[NodeId; 3]>,
    pub cost: u32,
    /// Where it must go. Any other node goes just before its first user.
    pub anchor: Option<Position>,
    /// It has the same value in every iteration of the loop around it, and so will be moved out.
    pub is_invariant: bool,
    /// Any user of some pack may get it, so its place is settled.
    pub is_shared: bool,
    /// The scalars that it computes, if it stands for some.
    pub pack: Option<Pack>,
}

pub type Graph = IndexVec<NodeId, Node>;
