//! The basic C convention for WebAssembly: an aggregate travels by reference unless it only wraps one scalar, a
//! function has at most one result, and variadic arguments lie in a buffer whose address is the last argument.
//! A vector travels lane by lane, or with SIMD128 as one `v128` for every 16 bytes.

use crate::layout::{HeldValues, Leaf};
use crate::platform::CallingConvention;
use crate::variadic::ListMember;
use crate::{Layout, Passing, Piece, Pieces, Platform, Returning, VectorRegisters};
use limpide_ir::{Access, Builder, Operand, Target, Type};

pub(crate) const CONVENTION: CallingConvention = CallingConvention {
    result: |layout, vectors, _| result(layout, vectors),
    argument: |layout, vectors, _| argument(layout, vectors).into(),
    va_arg,
    save_area: None,
};

const WORD: u32 = 4;
/// Engines allow no function to have the parameters for a longer vector.
const MOST_SPLIT_LANES: u64 = 512;

fn pieces(layout: &Layout, vectors: VectorRegisters) -> Option<Pieces> {
    let mut pieces = Pieces::new();
    match layout.contents() {
        HeldValues::Nothing => {}
        HeldValues::One {
            lane,
            size,
            is_vector: true,
        } if vectors == VectorRegisters::Simd128
            && lane.size < 16
            && size / 16 <= MOST_SPLIT_LANES =>
        {
            for offset in (0..size as u32).step_by(16) {
                pieces.push(Piece::new(offset, size.min(16) as u32, Type::V128));
            }
        }
        HeldValues::One { lane, size, .. }
            if size / u64::from(lane.size.min(8)) <= MOST_SPLIT_LANES =>
        {
            for offset in (0..size as u32).step_by(lane.size as usize) {
                if lane.size == 16 {
                    pieces.push(Piece::new(offset, 8, Type::I64));
                    pieces.push(Piece::new(offset + 8, 8, Type::I64));
                } else {
                    pieces.push(Piece::of(Leaf { offset, ..lane }));
                }
            }
        }
        _ => return None,
    }
    Some(pieces)
}

fn result(layout: &Layout, vectors: VectorRegisters) -> Returning {
    match pieces(layout, vectors) {
        Some(pieces) if pieces.len() <= 1 => Returning::Pieces(pieces),
        _ => Returning::Pointer,
    }
}

fn argument(layout: &Layout, vectors: VectorRegisters) -> Passing {
    pieces(layout, vectors).map_or(Passing::Reference, Passing::Pieces)
}

/// Lays out the variadic arguments of one call.
#[derive(Clone, Copy, Debug)]
pub struct VariadicBuffer {
    pub size: u64,
    pub align: u32,
}

/// Where an argument lies in a [`VariadicBuffer`].
#[derive(Clone, Copy, Debug)]
pub struct BufferedArgument {
    pub offset: u64,
    /// What lies there is the address of a copy.
    pub by_reference: bool,
}

impl VariadicBuffer {
    /// An empty buffer, if the target passes variadic arguments in one.
    #[inline]
    pub fn of(target: Target) -> Option<VariadicBuffer> {
        match Platform::of(target).save_area() {
            Some(_) => None,
            None => Some(VariadicBuffer { size: 0, align: 16 }),
        }
    }

    /// Makes room for the next argument.
    pub fn place(&mut self, layout: &Layout) -> BufferedArgument {
        let room = BufferRoom::of(layout);
        let offset = self.size.next_multiple_of(room.align.into());
        self.size = offset + room.size.next_multiple_of(WORD.into());
        self.align = self.align.max(room.align);
        BufferedArgument {
            offset,
            by_reference: room.by_reference,
        }
    }
}

/// What an argument takes of the buffer.
struct BufferRoom {
    size: u64,
    align: u32,
    by_reference: bool,
}

impl BufferRoom {
    fn of(layout: &Layout) -> BufferRoom {
        match layout.contents() {
            HeldValues::Nothing | HeldValues::One { .. } => BufferRoom {
                size: layout.size,
                align: layout.align.max(WORD),
                by_reference: false,
            },
            HeldValues::More => BufferRoom {
                size: WORD.into(),
                align: WORD,
                by_reference: true,
            },
        }
    }
}

fn va_arg(code: &mut Builder, list: Operand, layout: &Layout) -> Operand {
    let room = BufferRoom::of(layout);
    let address = ListMember::new(list, 0, Type::I32).take(code, room.size, room.align, WORD);
    if room.by_reference {
        code.load(address.into(), Access::plain(Type::I32))
    } else {
        address
    }
}
