//! How the arguments and result of one call travel, in the terms that all conventions share.

use crate::{FloatFormat, Layout, LeafKind, aapcs64, layout::Leaf, sysv, wasm};
use limpide_ir::{Target, Type};
use smallvec::SmallVec;

/// The `size` bytes at `offset` in a value, which travel in the low end of one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u32,
    pub size: u32,
    pub ty: Type,
}

pub type Pieces = SmallVec<[Piece; 4]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A scalar for each piece. An empty type has none.
    Pieces(Pieces),
    /// The bytes themselves, among the stack arguments.
    Stack { align: u32 },
    /// The address of a copy that the caller makes.
    Reference,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Scalars of no meaning that come first, to use up the registers that the convention skips.
    pub padding: SmallVec<[Type; 8]>,
    pub passing: Passing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Returning {
    Pieces(Pieces),
    /// Through an address that is passed before the arguments.
    Pointer,
    /// This many long doubles on the x87 stack.
    X87(u8),
}

/// The argument registers that a call has taken so far. The counts may pass the number that exist.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Taken {
    pub integer: usize,
    pub float: usize,
}

/// Goes through one call or definition: first the result, then each argument in order.
#[derive(Clone, Copy, Debug)]
pub struct Assigner {
    target: Target,
    taken: Taken,
}

impl Assigner {
    #[inline]
    pub fn new(target: Target) -> Assigner {
        Assigner { target, taken: Taken::default() }
    }

    /// A result that is one IR scalar is returned as it is, and need not be asked about.
    pub fn result(&mut self, layout: &Layout) -> Returning {
        match self.target {
            Target::X86_64 => sysv::result(layout, &mut self.taken),
            Target::AArch64 => aapcs64::result(layout),
            Target::Wasm32 => wasm::result(layout),
        }
    }

    /// An argument that is one IR scalar, which is passed as it is.
    #[inline]
    pub fn scalar(&mut self, ty: Type) {
        self.taken.take(ty);
    }

    pub fn argument(&mut self, layout: &Layout) -> Argument {
        match self.target {
            Target::X86_64 => sysv::argument(layout, &mut self.taken).into(),
            Target::AArch64 => aapcs64::argument(layout, &mut self.taken),
            Target::Wasm32 => wasm::argument(layout).into(),
        }
    }
}

impl From<Passing> for Argument {
    fn from(passing: Passing) -> Argument {
        Argument { padding: SmallVec::new(), passing }
    }
}

impl Taken {
    #[inline]
    fn take(&mut self, ty: Type) {
        if ty.is_int() {
            self.integer += 1;
        } else {
            self.float += 1;
        }
    }

    /// The registers that `pieces` need.
    pub fn by(pieces: &[Piece]) -> Taken {
        let mut taken = Taken::default();
        pieces.iter().for_each(|piece| taken.take(piece.ty));
        taken
    }
}

impl Piece {
    /// The word at `offset` in a value of `total` bytes, or as much of it as exists, as an integer.
    pub(crate) fn word(offset: u32, total: u64) -> Piece {
        let size = (total as u32 - offset).min(8);
        Piece { offset, size, ty: if size <= 4 { Type::I32 } else { Type::I64 } }
    }

    /// A scalar in the IR type that suits it.
    pub(crate) fn of(Leaf { offset, size, kind }: Leaf) -> Piece {
        let ty = match (kind, size) {
            (LeafKind::Float(FloatFormat::Single), _) => Type::F32,
            (LeafKind::Float(_) | LeafKind::Vector, 8) => Type::F64,
            (_, 16) => Type::V128,
            _ => Piece::word(0, size.into()).ty,
        };
        Piece { offset, size, ty }
    }
}
