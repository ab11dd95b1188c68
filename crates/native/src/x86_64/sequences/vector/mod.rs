//! The IR's vector operations in SSE2, which lacks many of them for some lanes.
//!
//! Each step writes a new register, and the allocator coalesces the copies away. Unlike the other
//! sequences, one of these may take a dozen vector registers.

mod arithmetic;
mod movement;

use super::Emit;
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Mem, RegMem};
use crate::x86_64::sse::SseOp::{self, *};
use crate::x86_64::sse::{INT_DST, UPDATE};
use limpide_ir::{LaneOp, Operand, Type, VectorBytes, VectorOp, VectorWidth};

/// The count of a shift, if it is known: that argument then needs no register.
pub fn constant_count(op: VectorOp, args: &[Operand]) -> Option<u8> {
    let VectorOp::Lanes(LaneOp::Shl | LaneOp::UShr | LaneOp::SShr, _) = op else {
        return None;
    };
    args[1]
        .as_int()
        .map(|count| u8::try_from(count).unwrap_or(u8::MAX))
}

/// Returns the register that holds the result, which may be an argument's. The target must have the
/// operation.
pub fn vector(out: &mut impl Emit, op: VectorOp, args: &[Reg], count: Option<u8>) -> Reg {
    let mut packed = Packed { out };
    match op {
        VectorOp::Constant(bytes) => packed.load_constant(bytes.low_u128()),
        VectorOp::Shuffle(sources) => {
            packed.shuffle(sources.low_u128().to_le_bytes(), args[0], args[1])
        }
        VectorOp::Splat(lane) => packed.splat(lane, args[0]),
        VectorOp::Extract(lane, index) => packed.extract(lane, index, args[0]),
        VectorOp::Insert(lane, index) => packed.insert(lane, index, args[0], args[1]),
        VectorOp::Compare(cond, lane) => packed.compare(cond, lane, args[0], args[1]),
        VectorOp::Lanes(op @ (LaneOp::Shl | LaneOp::UShr | LaneOp::SShr), lane) => {
            let count = match count {
                Some(count) => ShiftCount::Constant(count),
                None => ShiftCount::Reg(packed.apply(MovdFromInt, args[1], args[1])),
            };
            packed.shift(op, lane, args[0], count)
        }
        VectorOp::Lanes(LaneOp::Select, _) => packed.select(args[0], args[1], args[2]),
        VectorOp::Lanes(op, lane) if args.len() == 1 => packed.unary(op, lane, args[0]),
        VectorOp::Lanes(op, lane) => packed.binary(op, lane, args[0], args[1]),
        VectorOp::Convert(op, from, to) => packed.convert(op, from, to, args[0]),
        _ => unreachable!("SSE2 does not offer {op:?}"),
    }
}

/// Emits instructions on packed lanes.
struct Packed<'a, E> {
    out: &'a mut E,
}

#[derive(Clone, Copy)]
enum ShiftCount {
    Constant(u8),
    /// In a vector register.
    Reg(Reg),
}

/// The entry for a lane among those for `I8`, `I16`, `I32`, `I64`, `F32` and `F64`.
fn by_lane<const N: usize>(lane: Type, ops: [SseOp; N]) -> SseOp {
    let index = match lane {
        Type::I8 => 0,
        Type::I16 => 1,
        Type::I32 => 2,
        Type::I64 => 3,
        Type::F32 => 4,
        Type::F64 => 5,
        _ => unreachable!("a lane is a scalar"),
    };
    ops[index]
}

fn by_precision(lane: Type, single: SseOp, double: SseOp) -> SseOp {
    if lane.bytes() == 4 { single } else { double }
}

impl<E: Emit> Packed<'_, E> {
    /// `a op b` in a new register. An instruction that does not read its destination ignores `a`.
    fn apply_with_imm(&mut self, op: SseOp, a: Reg, b: impl Into<RegMem>, imm: u8) -> Reg {
        let dst = self.out.temp(if op.row().has(INT_DST) {
            RegClass::Int
        } else {
            RegClass::Float
        });
        if op.row().has(UPDATE) {
            self.out.sse(Movaps, dst, a);
        }
        self.out.emit(Inst::Sse {
            op,
            dst,
            src: b.into(),
            imm,
        });
        dst
    }

    fn apply(&mut self, op: SseOp, a: Reg, b: impl Into<RegMem>) -> Reg {
        self.apply_with_imm(op, a, b, 0)
    }

    /// An instruction with one source and an immediate.
    fn apply_imm(&mut self, op: SseOp, a: Reg, imm: u8) -> Reg {
        self.apply_with_imm(op, a, a, imm)
    }

    /// Goes on in a register that an earlier step of this sequence made.
    fn update(&mut self, dst: Reg, op: SseOp, src: impl Into<RegMem>) -> Reg {
        self.out.sse(op, dst, src);
        dst
    }

    /// A constant with the same bits in every lane.
    fn in_every_lane(&mut self, lane: Type, bits: u64) -> Mem {
        self.out
            .constant(&VectorBytes::from_lanes(VectorWidth::V128, lane, |_| bits))
    }

    fn sign_bits(&mut self, lane: Type) -> Mem {
        self.in_every_lane(lane, 1 << (lane.bits() - 1))
    }

    fn load_constant(&mut self, bits: u128) -> Reg {
        let dst = self.out.temp(RegClass::Float);
        let constant = self.out.constant(&bits.to_le_bytes());
        self.update(dst, Movaps, constant)
    }
}
