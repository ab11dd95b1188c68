//! The basic C convention for WebAssembly: an aggregate travels by reference unless it only wraps one scalar, a
//! function has at most one result, and variadic arguments lie in a buffer whose address is the last argument.

use crate::layout::{Contents, Leaf};
use crate::variadic::Cursor;
use crate::{Layout, Passing, Piece, Pieces, Returning};
use limpide_ir::{Access, Builder, Operand, Target, Type};

const WORD: u32 = 4;
/// Engines allow no function to have the parameters for a longer vector.
const MOST_SPLIT_LANES: u64 = 512;

fn pieces(layout: &Layout) -> Option<Pieces> {
    let split = |leaf: Leaf| match leaf.size {
        16 => [0, 8]
            .into_iter()
            .map(|half| Piece::new(leaf.offset + half, 8, Type::I64))
            .collect(),
        _ => Pieces::from_slice(&[Piece::of(leaf)]),
    };
    match layout.contents() {
        Contents::Nothing => Some(Pieces::new()),
        Contents::One { lane, size } if size / u64::from(lane.size.min(8)) <= MOST_SPLIT_LANES => {
            let offsets = (0..size as u32).step_by(lane.size as usize);
            Some(
                offsets
                    .flat_map(|offset| split(Leaf { offset, ..lane }))
                    .collect(),
            )
        }
        _ => None,
    }
}

pub(crate) fn result(layout: &Layout) -> Returning {
    pieces(layout)
        .filter(|pieces| pieces.len() <= 1)
        .map_or(Returning::Pointer, Returning::Pieces)
}

pub(crate) fn argument(layout: &Layout) -> Passing {
    pieces(layout).map_or(Passing::Reference, Passing::Pieces)
}

/// Lays out the variadic arguments of one call.
#[derive(Clone, Copy, Debug)]
pub struct VariadicBuffer {
    pub size: u64,
    pub align: u32,
}

impl VariadicBuffer {
    /// An empty buffer, if the target passes variadic arguments in one.
    #[inline]
    pub fn of(target: Target) -> Option<VariadicBuffer> {
        (target == Target::Wasm32).then_some(VariadicBuffer { size: 0, align: 16 })
    }

    /// The offset of the next argument, and whether what lies there is the address of a copy.
    pub fn place(&mut self, layout: &Layout) -> (u64, bool) {
        let (size, align, by_reference) = VariadicBuffer::entry(layout);
        let offset = self.size.next_multiple_of(align.into());
        self.size = offset + size.next_multiple_of(WORD.into());
        self.align = self.align.max(align);
        (offset, by_reference)
    }

    fn entry(layout: &Layout) -> (u64, u32, bool) {
        match layout.contents() {
            Contents::Nothing | Contents::One { .. } => {
                (layout.size, layout.align.max(WORD), false)
            }
            Contents::More => (WORD.into(), WORD, true),
        }
    }
}

pub(crate) fn va_arg(code: &mut Builder, list: Operand, layout: &Layout) -> Operand {
    let (size, align, by_reference) = VariadicBuffer::entry(layout);
    let address = Cursor::new(list, 0, Type::I32).take(code, size, align, WORD);
    if by_reference {
        code.load(address.into(), Access::plain(Type::I32))
    } else {
        address
    }
}
