//! The operations that compute, lane by lane.

use super::{Packed, ShiftCount, by_lane, by_precision};
use crate::reg::Reg;
use crate::x86_64::sequences::Emit;
use crate::x86_64::sse::SseOp::{self, *};
use limpide_ir::Type::{self, *};
use limpide_ir::{Cond, Conversion, LaneOp};

/// Immediates of `pshufd`, which name the source of each 32-bit lane from the right.
const UPPER_HALVES: u8 = 0b11_11_01_01;
const LOWER_HALVES: u8 = 0b10_10_00_00;
const SWAPPED_HALVES: u8 = 0b10_11_00_01;
const EVEN_LANES: u8 = 0b10_00_10_00;
const UPPER_PAIR: u8 = 0b11_10_11_10;

/// The instruction that does all of an operation on two vectors, if there is one.
fn single(op: LaneOp, lane: Type) -> Option<SseOp> {
    use LaneOp::*;
    Some(match (op, lane) {
        (Add, _) => by_lane(lane, [Paddb, Paddw, Paddd, Paddq, Addps, Addpd]),
        (Sub, _) => by_lane(lane, [Psubb, Psubw, Psubd, Psubq, Subps, Subpd]),
        (Mul, I16) => Pmullw,
        (Mul, F32 | F64) => by_precision(lane, Mulps, Mulpd),
        (Div, _) => by_precision(lane, Divps, Divpd),
        (And, F32 | F64) => Andps,
        (Or, F32 | F64) => Orps,
        (Xor, F32 | F64) => Xorps,
        (AndNot, F32 | F64) => Andnps,
        (And, _) => Pand,
        (Or, _) => Por,
        (Xor, _) => Pxor,
        (AndNot, _) => Pandn,
        (Min, F32 | F64) => by_precision(lane, Minps, Minpd),
        (Max, F32 | F64) => by_precision(lane, Maxps, Maxpd),
        (Min, I16) => Pminsw,
        (Max, I16) => Pmaxsw,
        (UMin, I8) => Pminub,
        (UMax, I8) => Pmaxub,
        (AddSaturated, _) => by_lane(lane, [Paddsb, Paddsw]),
        (SubSaturated, _) => by_lane(lane, [Psubsb, Psubsw]),
        (UAddSaturated, _) => by_lane(lane, [Paddusb, Paddusw]),
        (USubSaturated, _) => by_lane(lane, [Psubusb, Psubusw]),
        (Average, _) => by_lane(lane, [Pavgb, Pavgw]),
        (MulHigh, _) => Pmulhw,
        (UMulHigh, _) => Pmulhuw,
        (NarrowSaturated, I16) => Packsswb,
        (NarrowSaturated, _) => Packssdw,
        (UNarrowSaturated, _) => Packuswb,
        (DotPairs, _) => Pmaddwd,
        (MulEven, _) => Pmuludq,
        (SumDifferences, _) => Psadbw,
        _ => return None,
    })
}

enum Half {
    Low,
    High,
}

impl<E: Emit> Packed<'_, E> {
    pub(super) fn unary(&mut self, op: LaneOp, lane: Type, a: Reg) -> Reg {
        use LaneOp::*;
        let (instruction, constant) = match (op, lane) {
            (Not, _) => (Pxor, self.in_every_lane(I64, u64::MAX)),
            (Neg, F32 | F64) => (Xorps, self.sign_bits(lane)),
            (Abs, F32 | F64) => (
                Andps,
                self.in_every_lane(lane, u64::MAX >> (65 - lane.bits())),
            ),
            (Neg, _) => {
                let zero = self.load_constant(0);
                return self.binary(Sub, lane, zero, a);
            }
            (Abs, I8 | I16) => {
                let negated = self.unary(Neg, lane, a);
                return self.update(negated, by_lane(lane, [Pminub, Pmaxsw]), a);
            }
            (Abs, _) => {
                let sign = self.spread_sign(lane, a);
                let flipped = self.apply(Pxor, a, sign);
                return self.binary(Sub, lane, flipped, sign);
            }
            (WidenHigh, _) => return self.widen(Conversion::SignExtend, Half::High, lane, a),
            (UWidenHigh, _) => return self.widen(Conversion::ZeroExtend, Half::High, lane, a),
            _ => return self.apply(conversion(op, lane), a, a),
        };
        self.apply(instruction, a, constant)
    }

    pub(super) fn convert(&mut self, op: Conversion, from: Type, to: Type, a: Reg) -> Reg {
        let instruction = match op {
            Conversion::SignedToFloat => by_precision(to, Cvtdq2ps, Cvtdq2pd),
            Conversion::FloatToSigned => by_precision(from, Cvttps2dq, Cvttpd2dq),
            _ => return self.widen(op, Half::Low, from, a),
        };
        self.apply(instruction, a, a)
    }

    fn widen(&mut self, op: Conversion, half: Half, lane: Type, a: Reg) -> Reg {
        let is_high = matches!(half, Half::High);
        if lane == F32 {
            let half = if is_high {
                self.apply_imm(Pshufd, a, UPPER_PAIR)
            } else {
                a
            };
            return self.apply(Cvtps2pd, half, half);
        }
        // Each lane is interleaved with what should become its upper half.
        let interleavings = if is_high {
            [Punpckhbw, Punpckhwd, Punpckhdq]
        } else {
            [Punpcklbw, Punpcklwd, Punpckldq]
        };
        let interleave = by_lane(lane, interleavings);
        if op == Conversion::ZeroExtend {
            let zero = self.in_every_lane(I64, 0);
            self.apply(interleave, a, zero)
        } else if lane == I32 {
            let sign = self.spread_sign(lane, a);
            self.apply(interleave, a, sign)
        } else {
            let doubled = self.apply(interleave, a, a);
            self.apply_imm(
                by_lane(lane, [PsrawImm, PsradImm]),
                doubled,
                lane.bits() as u8,
            )
        }
    }

    /// Each lane filled with its sign.
    fn spread_sign(&mut self, lane: Type, a: Reg) -> Reg {
        if lane == I8 {
            let zero = self.load_constant(0);
            return self.update(zero, Pcmpgtb, a);
        }
        let halves = self.apply_imm(PsradImm, a, 31);
        if lane == I64 {
            self.apply_imm(Pshufd, halves, UPPER_HALVES)
        } else {
            halves
        }
    }

    pub(super) fn binary(&mut self, op: LaneOp, lane: Type, a: Reg, b: Reg) -> Reg {
        use LaneOp::*;
        if let Some(instruction) = single(op, lane) {
            return self.apply(instruction, a, b);
        }
        let cond = match (op, lane) {
            (Mul, _) => return self.multiply(lane, a, b),
            (Narrow, _) => return self.narrow(lane, a, b),
            (UMin | UMax, I16) => {
                let excess = self.apply(Psubusw, a, b);
                return if op == UMin {
                    self.apply(Psubw, a, excess)
                } else {
                    self.update(excess, Paddw, b)
                };
            }
            (Min, _) => Cond::SLt,
            (Max, _) => Cond::SGt,
            (UMin, _) => Cond::ULt,
            (UMax, _) => Cond::UGt,
            _ => unreachable!("{op:?} takes one instruction, or one operand"),
        };
        let mask = self.compare(cond, lane, a, b);
        self.select(mask, a, b)
    }

    /// SSE2 multiplies only 16-bit lanes, and the even 32-bit lanes into 64 bits. Other products
    /// are put together from those.
    fn multiply(&mut self, lane: Type, a: Reg, b: Reg) -> Reg {
        if lane == I8 {
            let even = self.apply(Pmullw, a, b);
            let mask = self.in_every_lane(I16, 0xff);
            let odd_a = self.apply_imm(PsrlwImm, a, 8);
            let odd_b = self.apply_imm(PsrlwImm, b, 8);
            let even = self.update(even, Pand, mask);
            let odd = self.update(odd_a, Pmullw, odd_b);
            let odd = self.apply_imm(PsllwImm, odd, 8);
            return self.update(even, Por, odd);
        }
        let lower = self.apply(Pmuludq, a, b);
        let upper_a = self.apply_imm(Pshufd, a, UPPER_HALVES);
        let upper_b = self.apply_imm(Pshufd, b, UPPER_HALVES);
        if lane == I32 {
            let upper = self.update(upper_a, Pmuludq, upper_b);
            let even = self.apply_imm(Pshufd, lower, EVEN_LANES);
            let odd = self.apply_imm(Pshufd, upper, EVEN_LANES);
            return self.update(even, Punpckldq, odd);
        }
        let one = self.update(upper_a, Pmuludq, b);
        let other = self.update(upper_b, Pmuludq, a);
        let crossed = self.update(one, Paddq, other);
        let crossed = self.apply_imm(PsllqImm, crossed, 32);
        self.update(lower, Paddq, crossed)
    }

    /// The packing instructions saturate, so the lanes are first brought into their range.
    fn narrow(&mut self, lane: Type, a: Reg, b: Reg) -> Reg {
        if lane == I64 {
            return self.apply_with_imm(Shufps, a, b, EVEN_LANES);
        }
        let [low, high] = [a, b].map(|half| match lane {
            I16 => {
                let mask = self.in_every_lane(I16, 0xff);
                self.apply(Pand, half, mask)
            }
            I32 => {
                let raised = self.apply_imm(PslldImm, half, 16);
                self.apply_imm(PsradImm, raised, 16)
            }
            _ => self.apply(Cvtpd2ps, half, half),
        });
        let join = if lane == F64 {
            Punpcklqdq
        } else {
            by_precision(lane, Packssdw, Packuswb)
        };
        self.update(low, join, high)
    }

    pub(super) fn shift(&mut self, op: LaneOp, lane: Type, a: Reg, count: ShiftCount) -> Reg {
        let [by_constant, by_register] = match (op, lane) {
            (LaneOp::SShr, I8 | I64) => {
                // Shifting the complement of a negative lane brings in what complements to ones.
                let sign = self.spread_sign(lane, a);
                let positive = self.apply(Pxor, a, sign);
                let shifted = self.shift(LaneOp::UShr, lane, positive, count);
                return self.update(shifted, Pxor, sign);
            }
            (_, I8) => return self.shift_bytes(op, a, count),
            (LaneOp::Shl, I16) => [PsllwImm, Psllw],
            (LaneOp::Shl, I32) => [PslldImm, Pslld],
            (LaneOp::Shl, _) => [PsllqImm, Psllq],
            (LaneOp::UShr, I16) => [PsrlwImm, Psrlw],
            (LaneOp::UShr, I32) => [PsrldImm, Psrld],
            (LaneOp::UShr, _) => [PsrlqImm, Psrlq],
            (_, I16) => [PsrawImm, Psraw],
            _ => [PsradImm, Psrad],
        };
        match count {
            ShiftCount::Constant(count) => self.apply_imm(by_constant, a, count),
            ShiftCount::Reg(count) => self.apply(by_register, a, count),
        }
    }

    /// Shifts pairs of bytes, and clears the bits that crossed from one into the other.
    fn shift_bytes(&mut self, op: LaneOp, a: Reg, count: ShiftCount) -> Reg {
        let shifted = self.shift(op, I16, a, count);
        if let ShiftCount::Constant(count) = count {
            let kept = if op == LaneOp::Shl {
                u8::MAX.checked_shl(count.into())
            } else {
                u8::MAX.checked_shr(count.into())
            };
            let mask = self.in_every_lane(I8, kept.unwrap_or(0).into());
            return self.update(shifted, Pand, mask);
        }
        let untainted: u64 = if op == LaneOp::Shl { 0x00ff } else { 0xff00 };
        let mask = self.in_every_lane(I16, untainted);
        let other_mask = self.in_every_lane(I16, !untainted);
        let shifted = self.update(shifted, Pand, mask);
        let other = self.apply(Pand, a, other_mask);
        let other = self.shift(op, I16, other, count);
        self.update(shifted, Por, other)
    }

    pub(super) fn compare(&mut self, cond: Cond, lane: Type, a: Reg, b: Reg) -> Reg {
        use Cond::*;
        let predicate = match cond {
            SLt | ULt | FGt | FGe => return self.compare(cond.swapped(), lane, b, a),
            Ne | SLe | SGe | ULe | UGe => {
                let negated = cond
                    .negated()
                    .expect("an integer condition has an opposite");
                let opposite = self.compare(negated, lane, a, b);
                let ones = self.in_every_lane(I64, u64::MAX);
                return self.update(opposite, Pxor, ones);
            }
            Eq if lane == I64 => {
                let halves = self.apply(Pcmpeqd, a, b);
                let swapped = self.apply_imm(Pshufd, halves, SWAPPED_HALVES);
                return self.update(halves, Pand, swapped);
            }
            Eq => return self.apply(by_lane(lane, [Pcmpeqb, Pcmpeqw, Pcmpeqd]), a, b),
            SGt | UGt => return self.greater(cond, lane, a, b),
            // The predicates of `cmpps` and `cmppd`.
            FEq => 0,
            FLt => 1,
            FLe => 2,
            FUnordered => 3,
            FNe => 4,
            FQuietLt | FQuietLe | FQuietGt | FQuietGe => {
                // SSE's orderings all signal, so they are given zeros in the lanes that hold a NaN.
                let unordered = self.compare(FUnordered, lane, a, b);
                let left = self.apply(Andnps, unordered, a);
                let right = self.apply(Andnps, unordered, b);
                let holds = self.compare(cond.plain(), lane, left, right);
                return self.update(unordered, Andnps, holds);
            }
        };
        self.apply_with_imm(by_precision(lane, Cmpps, Cmppd), a, b, predicate)
    }

    /// Only signed lanes of up to 32 bits can be compared. Flipping the top bit orders an unsigned
    /// one as they are.
    fn greater(&mut self, cond: Cond, lane: Type, mut a: Reg, mut b: Reg) -> Reg {
        let signed = cond == Cond::SGt;
        if !signed || lane == I64 {
            let flips = if signed {
                self.in_every_lane(I64, 1 << 31)
            } else if lane == I64 {
                self.sign_bits(I32)
            } else {
                self.sign_bits(lane)
            };
            a = self.apply(Pxor, a, flips);
            b = self.apply(Pxor, b, flips);
        }
        let greater = self.apply(by_lane(lane, [Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtd]), a, b);
        if lane != I64 {
            return greater;
        }
        // The upper halves decide, unless they are equal.
        let equal = self.update(a, Pcmpeqd, b);
        let lower = self.apply_imm(Pshufd, greater, LOWER_HALVES);
        let by_lower = self.update(equal, Pand, lower);
        let upper = self.update(by_lower, Por, greater);
        self.apply_imm(Pshufd, upper, UPPER_HALVES)
    }

    pub(super) fn select(&mut self, mask: Reg, a: Reg, b: Reg) -> Reg {
        let chosen = self.apply(Pand, a, mask);
        let others = self.apply(Pandn, mask, b);
        self.update(chosen, Por, others)
    }
}

fn conversion(op: LaneOp, lane: Type) -> SseOp {
    match op {
        LaneOp::Sqrt => by_precision(lane, Sqrtps, Sqrtpd),
        LaneOp::RoundToInt => by_precision(lane, Cvtps2dq, Cvtpd2dq),
        LaneOp::SignMask if lane == I8 => Pmovmskb,
        LaneOp::SignMask => by_precision(lane, Movmskps, Movmskpd),
        _ => unreachable!("{op:?} takes more than one instruction"),
    }
}
