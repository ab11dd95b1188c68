//! The operations that change the type of the lanes.

use super::Ingredient;
use super::arithmetic::Signedness;
use super::builder::{Domain, RecipeBuilder, doubled, integer_of_size};
use super::shuffle::Pick;
use crate::Conversion::{self, *};
use crate::Type::{self, *};
use crate::target::x86_64::instructions::Opcode::{self, *};
use crate::{Cond, LaneOp, VectorWidth};

fn conversion_opcode(op: Conversion, from: Type, to: Type) -> Opcode {
    let by_sign = |signed, unsigned| match op {
        SignExtend | SignedToFloat | FloatToSigned => signed,
        _ => unsigned,
    };
    match (from, to) {
        (I8, I16) => by_sign(Pmovsxbw, Pmovzxbw),
        (I8, I32) => by_sign(Pmovsxbd, Pmovzxbd),
        (I8, I64) => by_sign(Pmovsxbq, Pmovzxbq),
        (I16, I32) => by_sign(Pmovsxwd, Pmovzxwd),
        (I16, I64) => by_sign(Pmovsxwq, Pmovzxwq),
        (I32, I64) => by_sign(Pmovsxdq, Pmovzxdq),
        (I16, I8) => Vpmovwb,
        (I32, I8) => Vpmovdb,
        (I32, I16) => Vpmovdw,
        (I64, I8) => Vpmovqb,
        (I64, I16) => Vpmovqw,
        (I64, I32) => Vpmovqd,
        (F32, F64) => Cvtps2pd,
        (F64, F32) => Cvtpd2ps,
        (I32, F32) => by_sign(Cvtdq2ps, Vcvtudq2ps),
        (I32, F64) => by_sign(Cvtdq2pd, Vcvtudq2pd),
        (I64, F32) => by_sign(Vcvtqq2ps, Vcvtuqq2ps),
        (I64, F64) => by_sign(Vcvtqq2pd, Vcvtuqq2pd),
        (F32, I32) => by_sign(Cvttps2dq, Vcvttps2udq),
        (F64, I32) => by_sign(Cvttpd2dq, Vcvttpd2udq),
        (F32, I64) => by_sign(Vcvttps2qq, Vcvttps2uqq),
        (F64, I64) => by_sign(Vcvttpd2qq, Vcvttpd2uqq),
        _ => unreachable!("no conversion takes {from:?} to {to:?}"),
    }
}

/// The instruction that extends lanes with zeros.
pub(super) fn zero_extension(from: Type, to: Type) -> Opcode {
    conversion_opcode(ZeroExtend, from, to)
}

impl RecipeBuilder<'_> {
    pub(super) fn convert(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        a: Ingredient,
    ) -> Option<Ingredient> {
        let opcode = conversion_opcode(op, from, to);
        if op == Truncate {
            let by_shuffle = |it: &mut Self| it.truncate_by_shuffle(from, to, a);
            return self.cheapest(&[&|it| it.emit(opcode, &[a]), &by_shuffle]);
        }
        if self.has(opcode) {
            return self.emit(opcode, &[a]);
        }
        match (op, from, to) {
            (SignExtend, ..) => self.extend(Signedness::Signed, from, to, 0, a),
            (ZeroExtend, ..) => self.extend(Signedness::Unsigned, from, to, 0, a),
            (UnsignedToFloat, I32, _) => self.unsigned_to_float(to, a),
            (FloatToUnsigned, F32, I32) => self.float_to_unsigned(a),
            _ => None,
        }
    }

    fn truncate_by_shuffle(&mut self, from: Type, to: Type, a: Ingredient) -> Option<Ingredient> {
        let count = self.width.lanes(from);
        let ratio = (from.bytes() / to.bytes()) as usize;
        let result_lanes = VectorWidth::holding(count * to.bytes() as usize).lanes(to);
        self.shuffle_lanes(to, a, a, |at| match at {
            _ if at < count => Pick::From(at * ratio),
            _ if at < result_lanes => Pick::Zero,
            _ => Pick::Any,
        })
    }

    pub(super) fn widen_high(
        &mut self,
        signedness: Signedness,
        lane: Type,
        a: Ingredient,
    ) -> Option<Ingredient> {
        let count = self.width.lanes(lane) / 2;
        let through_low_half = |it: &mut Self| {
            let pick = |at| {
                if at < count {
                    Pick::From(count + at)
                } else {
                    Pick::Any
                }
            };
            let low = it.shuffle_lanes(lane, a, a, pick)?;
            match signedness {
                _ if lane == F32 => it.emit(Cvtps2pd, &[low]),
                Signedness::Signed => {
                    it.emit(conversion_opcode(SignExtend, lane, doubled(lane)), &[low])
                }
                Signedness::Unsigned => None,
            }
        };
        if lane == F32 {
            return through_low_half(self);
        }
        self.cheapest(&[
            &|it| it.extend(signedness, lane, doubled(lane), count, a),
            &through_low_half,
        ])
    }

    /// Extends the lanes from number `first` on, by shuffles. Only SSE2 needs that.
    fn extend(
        &mut self,
        signedness: Signedness,
        from: Type,
        to: Type,
        first: usize,
        a: Ingredient,
    ) -> Option<Ingredient> {
        if self.width != VectorWidth::V128 {
            return None;
        }
        let wide = doubled(from);
        let count = self.width.lanes(from);
        let interleaved = |it: &mut Self, upper| {
            it.shuffle_lanes(from, a, upper, |at| {
                Pick::From(at % 2 * count + first + at / 2)
            })
        };
        let extended = match signedness {
            Signedness::Unsigned => {
                let zeros = self.zeros();
                interleaved(self, zeros)?
            }
            Signedness::Signed if from == I32 => {
                let sign = self.spread_sign(from, a)?;
                interleaved(self, sign)?
            }
            Signedness::Signed => {
                let twice = interleaved(self, a)?;
                self.shift_by(LaneOp::SShr, wide, twice, from.bits())?
            }
        };
        if wide == to {
            return Some(extended);
        }
        self.extend(signedness, wide, to, 0, extended)
    }

    /// Each half of a lane converts exactly, so only their sum rounds.
    fn unsigned_to_float(&mut self, to: Type, a: Ingredient) -> Option<Ingredient> {
        let source_width = VectorWidth::holding(4 * self.width.lanes(to));
        let [low, high] = self.at_width(source_width, |it| {
            Some([
                it.with_number(LaneOp::And, I32, a, 0xffff)?,
                it.shift_by(LaneOp::UShr, I32, a, 16)?,
            ])
        })?;
        let low = self.convert(SignedToFloat, I32, to, low)?;
        let high = self.convert(SignedToFloat, I32, to, high)?;
        let scale = match to {
            F32 => 65536f32.to_bits().into(),
            _ => 65536f64.to_bits(),
        };
        let high = self.with_number(LaneOp::Mul, to, high, scale)?;
        self.binary(LaneOp::Add, to, high, low)
    }

    /// From 2^31 on, only the excess is converted, and the top bit is set afterwards.
    fn float_to_unsigned(&mut self, a: Ingredient) -> Option<Ingredient> {
        let limit = self.in_every_lane(F32, ((1u32 << 31) as f32).to_bits().into());
        let is_large = self.compare(Cond::FLe, F32, limit, a)?;
        let surplus = self.binary(LaneOp::And, F32, is_large, limit)?;
        let reduced = self.binary(LaneOp::Sub, F32, a, surplus)?;
        let converted = self.convert(FloatToSigned, F32, I32, reduced)?;
        let top_bit = self.with_number(LaneOp::And, I32, is_large, 1 << 31)?;
        self.binary(LaneOp::Xor, I32, converted, top_bit)
    }

    /// All lanes of `a` and then all of `b`, at half their size.
    pub(super) fn narrow(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let pack = match (op, lane) {
            (LaneOp::Narrow, F64) => return self.narrow_doubles(a, b),
            (LaneOp::Narrow, _) => {
                let half = integer_of_size(lane.bytes() / 2);
                return self.shuffle_lanes(half, a, b, |at| Pick::From(2 * at));
            }
            (LaneOp::NarrowSaturated, I16) => Packsswb,
            (LaneOp::NarrowSaturated, I32) => Packssdw,
            (LaneOp::UNarrowSaturated, I16) => Packuswb,
            (LaneOp::UNarrowSaturated, I32) => Packusdw,
            _ => return None,
        };
        // The instruction alternates between eight bytes from `a` and eight from `b`.
        let packed = self.emit(pack, &[a, b])?;
        let half = self.width.lanes(I64) / 2;
        self.shuffle_lanes(I64, packed, packed, |at| {
            Pick::From(at % half * 2 + at / half)
        })
    }

    fn narrow_doubles(&mut self, a: Ingredient, b: Ingredient) -> Option<Ingredient> {
        self.domain = Domain::Float;
        let low = self.emit(Cvtpd2ps, &[a])?;
        let high = self.emit(Cvtpd2ps, &[b])?;
        match self.width {
            VectorWidth::V128 => self.emit(Punpcklqdq, &[low, high]),
            _ => self.join(low, high),
        }
    }
}
