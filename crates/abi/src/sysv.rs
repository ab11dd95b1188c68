//! The System V convention for x86-64: a value of at most sixteen bytes travels by the classes of its two halves.
//! With AVX, a vector of 32 bytes travels in a register too.

use crate::layout::Leaf;
use crate::passing::Taken;
use crate::variadic::{self, Cursor};
use crate::{FloatFormat, Layout, LeafKind, Passing, Piece, Pieces, Returning, VectorRegisters};
use limpide_ir::{BinaryOp, Builder, Cond, Hint, Operand, PassMode, Test, Type};

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Class {
    #[default]
    Padding,
    Integer,
    Sse,
    SseUpper,
    X87,
    X87Upper,
    Memory,
}

impl Class {
    fn merged(self, other: Class) -> Class {
        use Class::*;
        match (self, other) {
            _ if self == other => self,
            (Padding, class) | (class, Padding) => class,
            (Memory, _) | (_, Memory) => Memory,
            (Integer, _) | (_, Integer) => Integer,
            (X87 | X87Upper, _) | (_, X87 | X87Upper) => Memory,
            _ => Sse,
        }
    }
}

/// The classes of a type's first sixteen bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Eightbytes([Class; 2]);

impl Eightbytes {
    pub fn of(leaves: &[Leaf], offset: u32) -> Eightbytes {
        let mut classes = [Class::Padding; 2];
        for leaf in leaves {
            let (lower, upper) = match leaf.kind {
                LeafKind::Float(FloatFormat::X87) => (Class::X87, Class::X87Upper),
                LeafKind::Float(_) => (Class::Sse, Class::SseUpper),
                LeafKind::Vector if leaf.size >= 8 => (Class::Sse, Class::SseUpper),
                LeafKind::Int | LeafKind::Bits | LeafKind::Vector => {
                    (Class::Integer, Class::Integer)
                }
            };
            let start = (offset + leaf.offset) as usize;
            let covered = classes
                .iter_mut()
                .take((start + leaf.size as usize).div_ceil(8))
                .skip(start / 8);
            for (class, new) in covered.zip([lower, upper]) {
                *class = class.merged(new);
            }
        }
        Eightbytes(classes)
    }

    /// Merging is not associative once a long double takes part, so each member is settled before it joins the rest.
    pub fn add(&mut self, member: &Layout, offset: u32) {
        let own = if offset == 0 {
            member.eightbytes
        } else {
            Eightbytes::of(&member.leaves, offset)
        }
        .settled();
        self.0 = [self.0[0].merged(own[0]), self.0[1].merged(own[1])];
    }

    fn settled(self) -> [Class; 2] {
        match self.0 {
            [Class::X87, Class::X87Upper] | [Class::Sse, Class::SseUpper] => self.0,
            [Class::Memory | Class::X87, _] | [_, Class::Memory | Class::X87Upper] => {
                [Class::Memory; 2]
            }
            [lower, Class::SseUpper] => [lower, Class::Sse],
            classes => classes,
        }
    }
}

fn classify(layout: &Layout) -> [Class; 2] {
    let misaligned =
        |leaf: &Leaf| leaf.kind != LeafKind::Bits && !leaf.offset.is_multiple_of(leaf.size);
    // As in GCC, an array of length zero counts for an eightbyte in whose middle it starts.
    let absent = || {
        layout
            .absent_leaves
            .iter()
            .filter(|leaf| !leaf.offset.is_multiple_of(8))
    };
    if layout.size > 16
        || layout.has_odd_lanes
        || layout.leaves.iter().chain(absent()).any(misaligned)
    {
        return [Class::Memory; 2];
    }
    let mut classes = layout.eightbytes;
    for &leaf in absent() {
        let index = leaf.offset as usize / 8;
        classes.0[index] = classes.0[index].merged(Eightbytes::of(&[leaf], 0).0[index]);
    }
    classes.settled()
}

/// Whether a type is a vector of `size` bytes, perhaps in a union with what fits the low end of its register.
pub(crate) fn fills_register(layout: &Layout, size: u32) -> bool {
    let fits = |leaf: &Leaf| {
        let is_first = leaf.offset == 0 || (leaf.offset, leaf.size) == (4, 4);
        is_first && Eightbytes::of(&[*leaf], 0).0[0] == Class::Sse
    };
    layout.size == u64::from(size)
        && !layout.has_odd_lanes
        && layout.leaves.iter().any(|leaf| leaf.size == size)
        && layout.leaves.iter().all(fits)
}

/// How a value is taken apart, if registers can hold it.
fn pieces(layout: &Layout, vectors: VectorRegisters) -> Option<Pieces> {
    let vector = Piece::new(0, 16, Type::V128);
    if vectors >= VectorRegisters::Avx && fills_register(layout, 32) {
        return Some(Pieces::from_slice(&[
            vector,
            Piece {
                offset: 16,
                pass: PassMode::UpperHalf,
                ..vector
            },
        ]));
    }
    let classes = classify(layout);
    if classes == [Class::Sse, Class::SseUpper] {
        return Some(Pieces::from_slice(&[vector]));
    }
    let occupied = classes
        .into_iter()
        .zip([0, 8])
        .filter(|&(class, _)| class != Class::Padding);
    occupied
        .map(|(class, offset)| match class {
            Class::Integer => Some(Piece::word(offset, layout.size)),
            Class::Sse if layout.size < u64::from(offset) + 8 => {
                Some(Piece::new(offset, 4, Type::F32))
            }
            Class::Sse => Some(Piece::new(offset, 8, Type::F64)),
            _ => None,
        })
        .collect()
}

pub(crate) fn result(layout: &Layout, vectors: VectorRegisters, taken: &mut Taken) -> Returning {
    if classify(layout)[0] == Class::X87 {
        return Returning::X87(1);
    }
    if layout.is_complex && layout.leaves[0].kind == LeafKind::Float(FloatFormat::X87) {
        return Returning::X87(2);
    }
    pieces(layout, vectors)
        .map(Returning::Pieces)
        .unwrap_or_else(|| {
            taken.integer += 1;
            Returning::Pointer
        })
}

pub(crate) fn argument(layout: &Layout, vectors: VectorRegisters, taken: &mut Taken) -> Passing {
    if let Some(pieces) = pieces(layout, vectors) {
        let needed = Taken::by(&pieces);
        if needed.integer <= INTEGER_REGISTERS.saturating_sub(taken.integer)
            && needed.float <= FLOAT_REGISTERS.saturating_sub(taken.float)
        {
            taken.integer += needed.integer;
            taken.float += needed.float;
            return Passing::Pieces(pieces);
        }
    }
    Passing::Stack {
        align: layout.align.max(8),
    }
}

/// One kind of register in the area where a variadic function saves them.
struct Bank {
    /// The member of `va_list` that holds the offset of the next one.
    next: Cursor,
    stride: usize,
    end: usize,
    needed: usize,
}

pub(crate) fn va_arg(code: &mut Builder, list: Operand, layout: &Layout) -> Operand {
    let stack = Cursor::new(list, 8, Type::I64);
    let Some(pieces) = pieces(layout, VectorRegisters::Sse) else {
        return stack.take(code, layout.size, layout.align, 8);
    };
    let needed = Taken::by(&pieces);
    let integers_end = 8 * INTEGER_REGISTERS;
    let floats_end = integers_end + 16 * FLOAT_REGISTERS;
    let banks = [
        Bank {
            next: Cursor::new(list, 0, Type::I32),
            stride: 8,
            end: integers_end,
            needed: needed.integer,
        },
        Bank {
            next: Cursor::new(list, 4, Type::I32),
            stride: 16,
            end: floats_end,
            needed: needed.float,
        },
    ];

    let found = code.func.new_temp(Type::I64);
    let (on_stack, done) = (code.new_block(), code.new_block());
    for bank in banks.iter().filter(|bank| bank.needed > 0) {
        let (left, right) = (
            bank.next.get(code),
            Operand::Int((bank.end - bank.needed * bank.stride) as i64),
        );
        let fits = code.new_block();
        code.branch(
            Test {
                cond: Cond::ULe,
                ty: Type::I32,
                left,
                right,
            },
            fits,
            on_stack,
            Hint::Likely,
        );
        code.start(fits);
    }
    let area = Cursor::new(list, 16, Type::I64).get(code);
    let address = variadic::gather(code, layout, &pieces, |code, piece| {
        let bank = &banks[usize::from(!piece.ty.is_int())];
        let offset = bank.next.get(code);
        let next = code.binary(
            BinaryOp::Add,
            Type::I32,
            offset,
            Operand::Int(bank.stride as i64),
        );
        bank.next.set(code, next);
        variadic::indexed(code, area, offset)
    });
    code.copy(found, address);
    code.jump(done);

    code.start(on_stack);
    let address = stack.take(code, layout.size, layout.align, 8);
    code.copy(found, address);
    code.start(done);
    found.into()
}
