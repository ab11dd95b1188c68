//! The System V convention for x86-64 (section 3.2.3 of its psABI).
//!
//! A value of at most sixteen bytes is cut into two *eightbytes*. Each scalar gives a class to the
//! eightbytes that it lies in, the classes that meet in one are merged, and each eightbyte then takes
//! the next register of its class:
//!
//! ```text
//! struct { int n; float x; double y; }
//!
//!     bytes 0..8     Integer (n) and Sse (x) merge into Integer     rdi
//!     bytes 8..16    Sse (y)                                        xmm0
//! ```
//!
//! The whole value goes on the stack if it is larger, if a member is misaligned, if an eightbyte
//! has the class `Memory`, or if registers are left for only a part of it. With AVX, a vector of 32
//! bytes travels in a register too, and with AVX-512 one of 64.

use crate::layout::Leaf;
use crate::passing::Taken;
use crate::platform::CallingConvention;
use crate::variadic::{self, ListMember};
use crate::{
    FloatFormat, Layout, LeafKind, Passing, Piece, Pieces, Returning, SaveArea, SavedRegisters,
    VectorRegisters,
};
use limpide_ir::{BinaryOp, Builder, Cond, Hint, Operand, Test, Type, VectorWidth};

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

pub(crate) const CONVENTION: CallingConvention = CallingConvention {
    result,
    argument: |layout, vectors, taken| argument(layout, vectors, taken).into(),
    va_arg,
    save_area: Some(&SAVE_AREA),
};

/// `gp_offset` and `fp_offset` both count from `reg_save_area`, where the floats follow the integers.
const SAVE_AREA: SaveArea = SaveArea {
    integers: SavedRegisters {
        count: INTEGER_REGISTERS,
        stride: 8,
        base_member: 16,
        offset_member: 0,
        first_offset: 0,
    },
    floats: SavedRegisters {
        count: FLOAT_REGISTERS,
        stride: 16,
        base_member: 16,
        offset_member: 4,
        first_offset: 48,
    },
    stack_member: 8,
    result_pointer_is_argument: true,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum EightbyteClass {
    #[default]
    Padding,
    Integer,
    Sse,
    SseUpper,
    X87,
    X87Upper,
    Memory,
}

impl EightbyteClass {
    fn merged(self, other: EightbyteClass) -> EightbyteClass {
        use EightbyteClass::*;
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
pub(crate) struct Eightbytes {
    classes: [EightbyteClass; 2],
}

impl Eightbytes {
    pub fn of(leaves: &[Leaf], offset: u32) -> Eightbytes {
        let mut classes = [EightbyteClass::Padding; 2];
        for leaf in leaves {
            let (lower, upper) = match leaf.kind {
                LeafKind::Float(FloatFormat::X87) => {
                    (EightbyteClass::X87, EightbyteClass::X87Upper)
                }
                LeafKind::Float(_) | LeafKind::HalfPair => {
                    (EightbyteClass::Sse, EightbyteClass::SseUpper)
                }
                LeafKind::Vector if leaf.size >= 8 => {
                    (EightbyteClass::Sse, EightbyteClass::SseUpper)
                }
                LeafKind::Int | LeafKind::Bits | LeafKind::Vector => {
                    (EightbyteClass::Integer, EightbyteClass::Integer)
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
        Eightbytes { classes }
    }

    /// Merging is not associative once a long double takes part, so each member is settled before it joins the rest.
    pub fn add(&mut self, member: &Layout, offset: u32) {
        let own = if offset == 0 {
            member.eightbytes
        } else {
            Eightbytes::of(&member.leaves, offset)
        };
        let own = own.settled();
        self.classes = [
            self.classes[0].merged(own[0]),
            self.classes[1].merged(own[1]),
        ];
    }

    /// The psABI's "post merger cleanup": an upper half needs its lower one, and `Memory` spreads.
    fn settled(self) -> [EightbyteClass; 2] {
        match self.classes {
            [EightbyteClass::X87, EightbyteClass::X87Upper]
            | [EightbyteClass::Sse, EightbyteClass::SseUpper] => self.classes,
            [EightbyteClass::Memory | EightbyteClass::X87, _]
            | [_, EightbyteClass::Memory | EightbyteClass::X87Upper] => [EightbyteClass::Memory; 2],
            [lower, EightbyteClass::SseUpper] => [lower, EightbyteClass::Sse],
            classes => classes,
        }
    }
}

fn classify(layout: &Layout) -> [EightbyteClass; 2] {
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
        return [EightbyteClass::Memory; 2];
    }
    let mut whole = layout.eightbytes;
    for &leaf in absent() {
        let index = leaf.offset as usize / 8;
        let added = Eightbytes::of(&[leaf], 0).classes[index];
        whole.classes[index] = whole.classes[index].merged(added);
    }
    whole.settled()
}

/// Whether a type is a vector of `size` bytes, perhaps in a union with what fits the low end of its register.
fn fills_register(layout: &Layout, size: u32) -> bool {
    let fits = |leaf: &Leaf| {
        let is_first = leaf.offset == 0 || (leaf.offset, leaf.size) == (4, 4);
        is_first && Eightbytes::of(&[*leaf], 0).classes[0] == EightbyteClass::Sse
    };
    layout.size == u64::from(size)
        && !layout.has_odd_lanes
        && layout.leaves.iter().any(|leaf| leaf.size == size)
        && layout.leaves.iter().all(fits)
}

/// How a value is taken apart, if registers can hold it.
fn pieces(layout: &Layout, vectors: VectorRegisters) -> Option<Pieces> {
    if let Some(width) = VectorWidth::of_bytes(layout.size)
        && width > VectorWidth::V128
        && width <= vectors.widest()
        && fills_register(layout, width.bytes() as u32)
    {
        return Some(Pieces::from_slice(&[Piece::new(
            0,
            layout.size as u32,
            width.ty(),
        )]));
    }
    let classes = classify(layout);
    if classes == [EightbyteClass::Sse, EightbyteClass::SseUpper] {
        let is_float = matches!(
            layout.leaves[..],
            [Leaf {
                kind: LeafKind::Float(_),
                ..
            }]
        );
        let ty = if is_float { Type::F128 } else { Type::V128 };
        return Some(Pieces::from_slice(&[Piece::new(0, 16, ty)]));
    }
    let mut pieces = Pieces::new();
    for (class, offset) in classes.into_iter().zip([0, 8]) {
        let size = layout.size.saturating_sub(offset.into()).min(8) as u32;
        match class {
            EightbyteClass::Padding => {}
            EightbyteClass::Integer => pieces.push(Piece::word(offset, layout.size)),
            EightbyteClass::Sse if size <= 4 => pieces.push(Piece::new(offset, size, Type::F32)),
            EightbyteClass::Sse => pieces.push(Piece::new(offset, size, Type::F64)),
            EightbyteClass::SseUpper
            | EightbyteClass::X87
            | EightbyteClass::X87Upper
            | EightbyteClass::Memory => return None,
        }
    }
    Some(pieces)
}

fn result(layout: &Layout, vectors: VectorRegisters, taken: &mut Taken) -> Returning {
    if classify(layout)[0] == EightbyteClass::X87 {
        return Returning::X87(1);
    }
    if layout.is_complex && layout.leaves[0].kind == LeafKind::Float(FloatFormat::X87) {
        return Returning::X87(2);
    }
    if let Some(pieces) = pieces(layout, vectors) {
        return Returning::Pieces(pieces);
    }
    taken.integer += 1;
    Returning::Pointer
}

fn argument(layout: &Layout, vectors: VectorRegisters, taken: &mut Taken) -> Passing {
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

fn va_arg(code: &mut Builder, list: Operand, layout: &Layout) -> Operand {
    let stack = ListMember::new(list, SAVE_AREA.stack_member, Type::I64);
    let Some(pieces) = pieces(layout, VectorRegisters::Sse) else {
        return stack.take(code, layout.size, layout.align, 8);
    };
    let found = code.func.new_temp(Type::I64);
    let on_stack = code.new_block();
    let done = code.new_block();

    // The value came in registers only if enough of both kinds were left.
    let needed = Taken::by(&pieces);
    for (saved, count) in [
        (&SAVE_AREA.integers, needed.integer),
        (&SAVE_AREA.floats, needed.float),
    ] {
        if count == 0 {
            continue;
        }
        let are_left = Test {
            cond: Cond::ULe,
            ty: Type::I32,
            left: ListMember::new(list, saved.offset_member, Type::I32).get(code),
            right: Operand::Int(saved.offset_of(saved.count - count)),
        };
        let fits = code.new_block();
        code.branch(are_left, fits, on_stack, Hint::Likely);
        code.start(fits);
    }
    let area = ListMember::new(list, SAVE_AREA.integers.base_member, Type::I64).get(code);
    let address = variadic::gather(code, layout, &pieces, |code, piece| {
        let saved = if piece.ty.is_int() {
            &SAVE_AREA.integers
        } else {
            &SAVE_AREA.floats
        };
        let member = ListMember::new(list, saved.offset_member, Type::I32);
        let offset = member.get(code);
        let stride = Operand::Int(saved.stride as i64);
        let next = code.binary(BinaryOp::Add, Type::I32, offset, stride);
        member.set(code, next);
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
