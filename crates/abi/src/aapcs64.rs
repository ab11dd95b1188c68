//! The procedure call standard for AArch64 (AAPCS64): up to four floats of one kind travel in float registers, any
//! other value of at most sixteen bytes in integer registers, and the rest by reference.
//!
//! ```text
//! struct { float x, y, z; }     s0, s1, s2    a homogeneous aggregate
//! struct { float x; int n; }    x0            its bytes, as a word
//! struct { long a, b, c; }      x0            the address of a copy
//! ```

use crate::passing::Taken;
use crate::platform::CallingConvention;
use crate::variadic::{self, ListMember};
use crate::{
    Layout, LeafKind, PassedArgument, Passing, Piece, Pieces, Returning, SaveArea, SavedRegisters,
};
use limpide_ir::{Access, BinaryOp, Builder, Cond, Hint, Operand, Test, Type};
use smallvec::smallvec;

/// Of each kind.
const REGISTERS: usize = 8;

pub(crate) const CONVENTION: CallingConvention = CallingConvention {
    result: |layout, _, _| result(layout),
    argument: |layout, _, taken| argument(layout, taken),
    va_arg,
    save_area: Some(&SAVE_AREA),
};

/// `__gr_top` and `__vr_top` point past the saved registers, so `__gr_offs` and `__vr_offs` count up to zero.
const SAVE_AREA: SaveArea = SaveArea {
    integers: SavedRegisters {
        count: REGISTERS,
        stride: 8,
        base_member: 8,
        offset_member: 24,
        first_offset: -64,
    },
    floats: SavedRegisters {
        count: REGISTERS,
        stride: 16,
        base_member: 16,
        offset_member: 28,
        first_offset: -128,
    },
    stack_member: 0,
    result_pointer_is_argument: false,
};

/// The members of a homogeneous aggregate, which has one to four like floats or short vectors and no padding.
fn homogeneous(layout: &Layout) -> Option<Pieces> {
    let first = *layout.leaves.first()?;
    let suits = matches!(
        (first.kind, first.size),
        (LeafKind::Float(_), _) | (LeafKind::Vector, 8 | 16)
    );
    let alike = layout
        .leaves
        .iter()
        .all(|leaf| (leaf.kind, leaf.size) == (first.kind, first.size));
    let count = layout.leaves.len();
    let fills =
        count <= 4 && count as u64 * u64::from(first.size) == layout.size && !layout.is_open_ended;
    let member = |index: u32| Piece {
        offset: index * first.size,
        ..Piece::of(first)
    };
    (suits && alike && fills).then(|| (0..count as u32).map(member).collect())
}

fn pieces(layout: &Layout) -> Option<Pieces> {
    let words = || {
        (0..layout.size as u32)
            .step_by(8)
            .map(|offset| Piece::word(offset, layout.size))
            .collect()
    };
    homogeneous(layout).or_else(|| (layout.size <= 16).then(words))
}

fn stack_align(layout: &Layout) -> u32 {
    layout.natural_align.clamp(8, 16)
}

/// Whether the value starts in an even integer register.
fn is_aligned_pair(layout: &Layout, needed: Taken) -> bool {
    needed.integer == 2 && stack_align(layout) == 16
}

fn result(layout: &Layout) -> Returning {
    pieces(layout).map_or(Returning::Pointer, Returning::Pieces)
}

fn argument(layout: &Layout, taken: &mut Taken) -> PassedArgument {
    let Some(pieces) = pieces(layout) else {
        taken.integer += 1;
        return Passing::Reference.into();
    };
    let needed = Taken::by(&pieces);
    let (next, filler) = if needed.float > 0 {
        (&mut taken.float, Type::F64)
    } else {
        (&mut taken.integer, Type::I64)
    };
    let free = (*next).min(REGISTERS);
    let first = if is_aligned_pair(layout, needed) {
        free.next_multiple_of(2)
    } else {
        free
    };
    let end = first + pieces.len();
    if end <= REGISTERS {
        *next = end;
        return PassedArgument {
            padding: smallvec![filler; first - free],
            passing: Passing::Pieces(pieces),
        };
    }
    // Once a value has not fitted, no later one takes a register of its kind.
    *next = REGISTERS;
    PassedArgument {
        padding: smallvec![filler; REGISTERS - free],
        passing: Passing::Stack {
            align: stack_align(layout),
        },
    }
}

fn va_arg(code: &mut Builder, list: Operand, layout: &Layout) -> Operand {
    let Some(pieces) = pieces(layout) else {
        let reference = va_arg(code, list, &Layout::scalar(LeafKind::Int, 8, 8));
        return code.load(reference.into(), Access::plain(Type::I64));
    };
    let needed = Taken::by(&pieces);
    let saved = if needed.float > 0 {
        &SAVE_AREA.floats
    } else {
        &SAVE_AREA.integers
    };
    let top = ListMember::new(list, saved.base_member, Type::I64);
    let next = ListMember::new(list, saved.offset_member, Type::I32);
    let stride = saved.stride as i64;

    let mut offset = next.get(code);
    if is_aligned_pair(layout, needed) {
        offset = variadic::round_up(code, Type::I32, offset, 16);
    }
    let found = code.func.new_temp(Type::I64);
    let in_registers = code.new_block();
    let on_stack = code.new_block();
    let done = code.new_block();
    let bytes = stride * pieces.len() as i64;
    let fits = Test {
        cond: Cond::SLe,
        ty: Type::I32,
        left: offset,
        right: Operand::Int(-bytes),
    };
    code.branch(fits, in_registers, on_stack, Hint::Likely);

    code.start(in_registers);
    let top = top.get(code);
    let address = variadic::gather(code, layout, &pieces, |code, _| {
        let address = variadic::indexed(code, top, offset);
        offset = code.binary(BinaryOp::Add, Type::I32, offset, Operand::Int(stride));
        address
    });
    next.set(code, offset);
    code.copy(found, address);
    code.jump(done);

    code.start(on_stack);
    next.set(code, Operand::Int(0));
    let stack = ListMember::new(list, SAVE_AREA.stack_member, Type::I64);
    let address = stack.take(code, layout.size, stack_align(layout), 8);
    code.copy(found, address);
    code.start(done);
    found.into()
}
