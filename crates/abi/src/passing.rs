//! How the arguments and result of one call travel, in the terms that all conventions share.

use crate::layout::Leaf;
use crate::{FloatFormat, Layout, LeafKind, Platform, VectorRegisters};
use limpide_ir::{Abi, Target, Type};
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
pub struct PassedArgument {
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
    abi: Abi,
    taken: Taken,
    vectors: VectorRegisters,
}

impl Assigner {
    #[inline]
    pub fn new(target: Target) -> Assigner {
        Assigner {
            target,
            abi: Abi::Standard,
            taken: Taken::default(),
            vectors: VectorRegisters::Sse,
        }
    }

    #[inline]
    pub fn with(self, vectors: VectorRegisters) -> Assigner {
        Assigner { vectors, ..self }
    }

    #[inline]
    pub fn following(self, abi: Abi) -> Assigner {
        Assigner { abi, ..self }
    }

    /// The arguments from here on have no parameters, and so never travel in wide registers.
    #[inline]
    pub fn start_variadic(&mut self) {
        self.vectors = VectorRegisters::Sse;
    }

    /// A result that is one IR scalar is returned as it is, and need not be asked about.
    pub fn result(&mut self, layout: &Layout) -> Returning {
        let convention = Platform::of(self.target).convention_for(self.abi);
        (convention.result)(layout, self.vectors, &mut self.taken)
    }

    /// An argument that is one IR scalar, which is passed as it is.
    #[inline]
    pub fn scalar(&mut self, ty: Type) {
        self.taken.take(ty);
    }

    pub fn argument(&mut self, layout: &Layout) -> PassedArgument {
        let convention = Platform::of(self.target).convention_for(self.abi);
        (convention.argument)(layout, self.vectors, &mut self.taken)
    }
}

impl From<Passing> for PassedArgument {
    fn from(passing: Passing) -> PassedArgument {
        PassedArgument {
            padding: SmallVec::new(),
            passing,
        }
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
        for piece in pieces {
            taken.take(piece.ty);
        }
        taken
    }
}

impl Piece {
    pub(crate) fn new(offset: u32, size: u32, ty: Type) -> Piece {
        Piece { offset, size, ty }
    }

    /// The word at `offset` in a value of `total` bytes, or as much of it as exists, as an integer.
    pub(crate) fn word(offset: u32, total: u64) -> Piece {
        let size = (total as u32 - offset).min(8);
        Piece::new(offset, size, if size <= 4 { Type::I32 } else { Type::I64 })
    }

    /// A scalar in the IR type that suits it.
    pub(crate) fn of(Leaf { offset, size, kind }: Leaf) -> Piece {
        let ty = match (kind, size) {
            (LeafKind::Float(FloatFormat::Half | FloatFormat::Single), _) => Type::F32,
            (LeafKind::Float(_) | LeafKind::Vector, 8) => Type::F64,
            (LeafKind::Float(_), 16) => Type::F128,
            (_, 16) => Type::V128,
            _ => Piece::word(0, size.into()).ty,
        };
        Piece::new(offset, size, ty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Type::{F32, F64, F128, I32, I64};

    fn int(size: u32) -> Layout {
        Layout::scalar(LeafKind::Int, size.into(), size)
    }

    fn float(format: FloatFormat) -> Layout {
        Layout::scalar(
            LeafKind::Float(format),
            format.bytes().into(),
            format.bytes(),
        )
    }

    fn record(size: u64, members: &[(u64, &Layout)]) -> Layout {
        let mut layout = Layout::aggregate(
            size,
            members
                .iter()
                .map(|(_, member)| member.align)
                .max()
                .unwrap_or(1),
        );
        for &(offset, member) in members {
            layout.add(offset, member, member.align);
        }
        layout
    }

    /// The scalars that carry an argument, padding included, after `integers` others; `None` if it goes in memory.
    fn scalars(target: Target, integers: usize, layout: &Layout) -> Option<Vec<Type>> {
        let mut assigner = Assigner::new(target);
        for _ in 0..integers {
            assigner.scalar(I64);
        }
        let PassedArgument {
            padding,
            passing: Passing::Pieces(pieces),
        } = assigner.argument(layout)
        else {
            return None;
        };
        Some(
            padding
                .into_iter()
                .chain(pieces.iter().map(|piece| piece.ty))
                .collect(),
        )
    }

    #[test]
    fn three_floats_travel_differently_on_each_target() {
        let three = Layout::array(&float(FloatFormat::Single), 3);
        assert_eq!(scalars(Target::X86_64, 0, &three), Some(vec![F64, F32]));
        assert_eq!(scalars(Target::AArch64, 0, &three), Some(vec![F32; 3]));
        assert_eq!(scalars(Target::Wasm32, 0, &three), None);
    }

    #[test]
    fn a_pair_is_never_split_between_registers_and_the_stack() {
        let pair = record(
            12,
            &[(0, &int(4)), (4, &float(FloatFormat::Single)), (8, &int(4))],
        );
        assert_eq!(scalars(Target::X86_64, 4, &pair), Some(vec![I64, I32]));
        assert_eq!(scalars(Target::X86_64, 5, &pair), None);

        let mut assigner = Assigner::new(Target::AArch64);
        for _ in 0..7 {
            assigner.scalar(I64);
        }
        let argument = assigner.argument(&pair);
        assert_eq!(
            (argument.padding.as_slice(), argument.passing),
            (&[I64][..], Passing::Stack { align: 8 })
        );
    }

    #[test]
    fn a_wide_integer_starts_in_an_even_register_on_aarch64() {
        assert_eq!(scalars(Target::AArch64, 1, &int(16)), Some(vec![I64; 3]));
        assert_eq!(scalars(Target::X86_64, 1, &int(16)), Some(vec![I64; 2]));
    }

    #[test]
    fn what_shares_a_union_with_a_long_double_decides_its_class() {
        let extended = float(FloatFormat::X87);
        let words = Layout::array(&int(8), 2);
        let result = |layout: &Layout| Assigner::new(Target::X86_64).result(layout);
        assert_eq!(result(&record(16, &[(0, &extended)])), Returning::X87(1));
        assert_eq!(result(&Layout::complex(&extended)), Returning::X87(2));
        let with_int = record(16, &[(0, &extended), (0, &int(4))]);
        assert_eq!(result(&with_int), Returning::Pointer);
        assert_eq!(
            result(&record(16, &[(0, &words), (0, &with_int)])),
            Returning::Pointer
        );
        assert_eq!(
            scalars(
                Target::X86_64,
                0,
                &record(16, &[(0, &extended), (0, &words)])
            ),
            Some(vec![I64; 2])
        );
    }

    #[test]
    fn a_wrapped_scalar_travels_as_that_scalar() {
        let wrapped = record(16, &[(0, &float(FloatFormat::Quad))]);
        assert_eq!(scalars(Target::X86_64, 0, &wrapped), Some(vec![F128]));
        assert_eq!(scalars(Target::Wasm32, 0, &wrapped), Some(vec![I64; 2]));
        assert_eq!(
            Assigner::new(Target::Wasm32).result(&wrapped),
            Returning::Pointer
        );
    }
}
