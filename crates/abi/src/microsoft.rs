//! Microsoft's convention for x86-64, which the attribute `ms_abi` asks for.
//!
//! Every argument takes exactly one word. A value of 1, 2, 4 or 8 bytes is in that word, and any other is copied by
//! the caller and passed by its address. Only a `float` or a `double` that stands alone travels in a vector register.
//!
//! ```text
//! void f(struct { float x, y; } point, double scale, long double wide)
//!
//!     point       rcx
//!     scale       xmm1
//!     &wide       r8
//! ```
//!
//! So a `va_list` is just a pointer to the next word.

use crate::passing::Taken;
use crate::platform::CallingConvention;
use crate::variadic::ListMember;
use crate::{FloatFormat, Layout, LeafKind, Passing, Piece, Pieces, Returning, VectorRegisters};
use limpide_ir::{Access, Builder, Operand, Type};

const WORD_BYTES: u32 = 8;

pub(crate) const CONVENTION: CallingConvention = CallingConvention {
    result,
    argument: |layout, _, _| argument(layout).into(),
    va_arg,
    save_area: None,
};

fn fits_word(layout: &Layout) -> bool {
    matches!(layout.size, 1 | 2 | 4 | 8)
}

fn one_piece(piece: Piece) -> Pieces {
    Pieces::from_slice(&[piece])
}

fn result(layout: &Layout, _: VectorRegisters, _: &mut Taken) -> Returning {
    if layout.size == 0 {
        return Returning::Pieces(Pieces::new());
    }
    if fits_word(layout) {
        return Returning::Pieces(one_piece(Piece::word(0, layout.size)));
    }
    let is_integer_or_vector = matches!(layout.own_kind, Some(LeafKind::Int | LeafKind::Vector));
    if layout.size == 16 && is_integer_or_vector {
        return Returning::Pieces(one_piece(Piece::new(0, 16, Type::V128)));
    }
    Returning::Pointer
}

fn argument(layout: &Layout) -> Passing {
    // As in GCC, a vector of one float goes by its address, unless it is wrapped.
    let is_odd_vector = layout.own_kind == Some(LeafKind::Vector) && layout.has_odd_lanes;
    if !fits_word(layout) || is_odd_vector {
        return Passing::Reference;
    }
    let piece = match layout.own_kind {
        Some(LeafKind::Float(FloatFormat::Single | FloatFormat::Double)) => {
            Piece::of(layout.leaves[0])
        }
        _ => Piece::word(0, layout.size),
    };
    Passing::Pieces(one_piece(piece))
}

fn va_arg(code: &mut Builder, list: Operand, layout: &Layout) -> Operand {
    let next = ListMember::new(list, 0, Type::I64);
    let word = next.take(code, WORD_BYTES.into(), WORD_BYTES, WORD_BYTES);
    match argument(layout) {
        Passing::Reference => code.load(word.into(), Access::plain(Type::I64)),
        _ => word,
    }
}
