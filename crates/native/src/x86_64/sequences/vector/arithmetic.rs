//! The operations that compute, lane by lane.

use super::{Packed, by_lane, by_precision};
use crate::reg::Reg;
use crate::x86_64::sequences::Emit;
use crate::x86_64::sse::SseOp::{self, *};
use limpide_ir::Type::{self, *};
use limpide_ir::{Cond, LaneOp};

/// Immediates of `pshufd`, which name the source of each 32-bit lane from the right.
const UPPER_HALVES: u8 = 0b11_11_01_01;
const LOWER_HALVES: u8 = 0b10_10_00_00;
const SWAPPED_HALVES: u8 = 0b10_11_00_01;
const EVEN_LANES: u8 = 0b10_00_10_00;
const UPPER_PAIR: u8 = 0b11_10_11_10;

/// The count of a shift: a constant, or else a vector register.
type Count = Result<u8, Reg>;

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

impl<E: Emit> Packed<'_, E> {
    pub(super) fn unary(&mut self, op: LaneOp, lane: Type, a: Reg) -> Reg {
        use LaneOp::*;
        let (instruction, constant) = match (op, lane) {
            (Not, _) => (Pxor, self.every(I64, u64::MAX)),
            (Neg, F32 | F64) => (Xorps, self.signs(lane)),
            (Abs, F32 | F64) => (Andps, self.every(lane, u64::MAX >> (65 - lane.bits()))),
            (Neg, _) => {
                let zero = self.load(0);
                return self.binary(Sub, lane, zero, a);
            }
            (Abs, I8 | I16) => {
                let negated = self.unary(Neg, lane, a);
                return self.then(negated, by_lane(lane, [Pminub, Pmaxsw]), a);
            }
            (Abs, _) => {
                let sign = self.spread_sign(lane, a);
                let flipped = self.run(Pxor, a, sign);
                return self.binary(Sub, lane, flipped, sign);
            }
            (WidenLow | WidenHigh | UWidenLow | UWidenHigh, _) => return self.widen(op, lane, a),
            _ => return self.run(conversion(op, lane), a, a),
        };
        self.run(instruction, a, constant)
    }

    fn widen(&mut self, op: LaneOp, lane: Type, a: Reg) -> Reg {
        let is_high = matches!(op, LaneOp::WidenHigh | LaneOp::UWidenHigh);
        if lane == F32 {
            let half = if is_high {
                self.by(Pshufd, a, UPPER_PAIR)
            } else {
                a
            };
            return self.run(Cvtps2pd, half, half);
        }
        let interleave = by_lane(
            lane,
            if is_high {
                [Punpckhbw, Punpckhwd, Punpckhdq]
            } else {
                [Punpcklbw, Punpcklwd, Punpckldq]
            },
        );
        if op >= LaneOp::UWidenLow {
            let zero = self.every(I64, 0);
            self.run(interleave, a, zero)
        } else if lane == I32 {
            let sign = self.spread_sign(lane, a);
            self.run(interleave, a, sign)
        } else {
            let doubled = self.run(interleave, a, a);
            self.by(
                by_lane(lane, [PsrawImm, PsradImm]),
                doubled,
                lane.bits() as u8,
            )
        }
    }

    /// Each lane filled with its sign.
    fn spread_sign(&mut self, lane: Type, a: Reg) -> Reg {
        if lane == I8 {
            let zero = self.load(0);
            return self.then(zero, Pcmpgtb, a);
        }
        let halves = self.by(PsradImm, a, 31);
        if lane == I64 {
            self.by(Pshufd, halves, UPPER_HALVES)
        } else {
            halves
        }
    }

    pub(super) fn binary(&mut self, op: LaneOp, lane: Type, a: Reg, b: Reg) -> Reg {
        use LaneOp::*;
        if let Some(instruction) = single(op, lane) {
            return self.run(instruction, a, b);
        }
        let cond = match (op, lane) {
            (Mul, _) => return self.multiply(lane, a, b),
            (Narrow, _) => return self.narrow(lane, a, b),
            (UMin | UMax, I16) => {
                let excess = self.run(Psubusw, a, b);
                return if op == UMin {
                    self.run(Psubw, a, excess)
                } else {
                    self.then(excess, Paddw, b)
                };
            }
            (Min, _) => Cond::SLt,
            (Max, _) => Cond::SGt,
            (UMin, _) => Cond::ULt,
            _ => Cond::UGt,
        };
        let mask = self.compare(cond, lane, a, b);
        self.select(mask, a, b)
    }

    fn multiply(&mut self, lane: Type, a: Reg, b: Reg) -> Reg {
        if lane == I8 {
            let (even, mask) = (self.run(Pmullw, a, b), self.every(I16, 0xff));
            let (odd_a, odd_b) = (self.by(PsrlwImm, a, 8), self.by(PsrlwImm, b, 8));
            let (even, odd) = (self.then(even, Pand, mask), self.then(odd_a, Pmullw, odd_b));
            let odd = self.by(PsllwImm, odd, 8);
            return self.then(even, Por, odd);
        }
        let lower = self.run(Pmuludq, a, b);
        let (upper_a, upper_b) = (
            self.by(Pshufd, a, UPPER_HALVES),
            self.by(Pshufd, b, UPPER_HALVES),
        );
        if lane == I32 {
            let upper = self.then(upper_a, Pmuludq, upper_b);
            let (even, odd) = (
                self.by(Pshufd, lower, EVEN_LANES),
                self.by(Pshufd, upper, EVEN_LANES),
            );
            return self.then(even, Punpckldq, odd);
        }
        let (one, other) = (
            self.then(upper_a, Pmuludq, b),
            self.then(upper_b, Pmuludq, a),
        );
        let crossed = self.then(one, Paddq, other);
        let crossed = self.by(PsllqImm, crossed, 32);
        self.then(lower, Paddq, crossed)
    }

    /// The packing instructions saturate, so the lanes are first brought into their range.
    fn narrow(&mut self, lane: Type, a: Reg, b: Reg) -> Reg {
        if lane == I64 {
            return self.with(Shufps, a, b, EVEN_LANES);
        }
        let [low, high] = [a, b].map(|half| match lane {
            I16 => {
                let mask = self.every(I16, 0xff);
                self.run(Pand, half, mask)
            }
            I32 => {
                let raised = self.by(PslldImm, half, 16);
                self.by(PsradImm, raised, 16)
            }
            _ => self.run(Cvtpd2ps, half, half),
        });
        let join = if lane == F64 {
            Punpcklqdq
        } else {
            by_precision(lane, Packssdw, Packuswb)
        };
        self.then(low, join, high)
    }

    pub(super) fn shift(&mut self, op: LaneOp, lane: Type, a: Reg, count: Count) -> Reg {
        let [by_constant, by_register] = match (op, lane) {
            (LaneOp::SShr, I8 | I64) => {
                // Shifting the complement of a negative lane brings in what complements to ones.
                let sign = self.spread_sign(lane, a);
                let positive = self.run(Pxor, a, sign);
                let shifted = self.shift(LaneOp::UShr, lane, positive, count);
                return self.then(shifted, Pxor, sign);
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
            Ok(count) => self.by(by_constant, a, count),
            Err(count) => self.run(by_register, a, count),
        }
    }

    /// Shifts pairs of bytes, and clears the bits that crossed from one into the other.
    fn shift_bytes(&mut self, op: LaneOp, a: Reg, count: Count) -> Reg {
        let shifted = self.shift(op, I16, a, count);
        if let Ok(count) = count {
            let kept = if op == LaneOp::Shl {
                u8::MAX.checked_shl(count.into())
            } else {
                u8::MAX.checked_shr(count.into())
            };
            let mask = self.every(I8, kept.unwrap_or(0).into());
            return self.then(shifted, Pand, mask);
        }
        let untainted: u64 = if op == LaneOp::Shl { 0x00ff } else { 0xff00 };
        let (mask, other_mask) = (self.every(I16, untainted), self.every(I16, !untainted));
        let (shifted, other) = (
            self.then(shifted, Pand, mask),
            self.run(Pand, a, other_mask),
        );
        let other = self.shift(op, I16, other, count);
        self.then(shifted, Por, other)
    }

    pub(super) fn compare(&mut self, cond: Cond, lane: Type, a: Reg, b: Reg) -> Reg {
        use Cond::*;
        let predicate = match cond {
            SLt | ULt | FGt | FGe => return self.compare(cond.swapped(), lane, b, a),
            Ne | SLe | SGe | ULe | UGe => {
                let opposite = self.compare(
                    cond.negated()
                        .expect("an integer condition has an opposite"),
                    lane,
                    a,
                    b,
                );
                let ones = self.every(I64, u64::MAX);
                return self.then(opposite, Pxor, ones);
            }
            Eq if lane == I64 => {
                let halves = self.run(Pcmpeqd, a, b);
                let swapped = self.by(Pshufd, halves, SWAPPED_HALVES);
                return self.then(halves, Pand, swapped);
            }
            Eq => return self.run(by_lane(lane, [Pcmpeqb, Pcmpeqw, Pcmpeqd]), a, b),
            SGt | UGt => return self.greater(cond == SGt, lane, a, b),
            FEq => 0,
            FLt => 1,
            FLe => 2,
            FUnordered => 3,
            FNe => 4,
            FQuietLt | FQuietLe | FQuietGt | FQuietGe => {
                // SSE's orderings all signal, so they are given zeros in the lanes that hold a NaN.
                let unordered = self.compare(FUnordered, lane, a, b);
                let left = self.run(Andnps, unordered, a);
                let right = self.run(Andnps, unordered, b);
                let holds = self.compare(cond.plain(), lane, left, right);
                return self.then(unordered, Andnps, holds);
            }
        };
        self.with(by_precision(lane, Cmpps, Cmppd), a, b, predicate)
    }

    /// Only signed lanes of up to 32 bits can be compared. Flipping the top bit orders an unsigned one as they are.
    fn greater(&mut self, signed: bool, lane: Type, mut a: Reg, mut b: Reg) -> Reg {
        if !signed || lane == I64 {
            let flips = if signed {
                self.every(I64, 1 << 31)
            } else {
                self.signs(lane.min(I32))
            };
            (a, b) = (self.run(Pxor, a, flips), self.run(Pxor, b, flips));
        }
        let greater = self.run(by_lane(lane, [Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtd]), a, b);
        if lane != I64 {
            return greater;
        }
        let (equal, lower) = (
            self.then(a, Pcmpeqd, b),
            self.by(Pshufd, greater, LOWER_HALVES),
        );
        let by_lower = self.then(equal, Pand, lower);
        let upper = self.then(by_lower, Por, greater);
        self.by(Pshufd, upper, UPPER_HALVES)
    }

    pub(super) fn select(&mut self, mask: Reg, a: Reg, b: Reg) -> Reg {
        let (chosen, others) = (self.run(Pand, a, mask), self.run(Pandn, mask, b));
        self.then(chosen, Por, others)
    }
}

fn conversion(op: LaneOp, lane: Type) -> SseOp {
    match op {
        LaneOp::Sqrt => by_precision(lane, Sqrtps, Sqrtpd),
        LaneOp::ToFloat => Cvtdq2ps,
        LaneOp::ToDouble => Cvtdq2pd,
        LaneOp::ToInt => by_precision(lane, Cvttps2dq, Cvttpd2dq),
        LaneOp::RoundToInt => by_precision(lane, Cvtps2dq, Cvtpd2dq),
        LaneOp::SignMask if lane == I8 => Pmovmskb,
        LaneOp::SignMask => by_precision(lane, Movmskps, Movmskpd),
        _ => unreachable!("{op:?} takes more than one instruction"),
    }
}
