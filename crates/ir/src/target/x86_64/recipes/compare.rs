//! Comparisons, and the ways between lanes and bits.
//!
//! Before AVX-512, a comparison fills lanes with ones, and for integers knows only "equal" and "signed greater". With it,
//! any comparison sets a bit for each lane in a mask register.

use super::Ingredient;
use super::arithmetic::direct;
use super::builder::{Domain, RecipeBuilder, by_precision, by_size, integer_of_size};
use super::shuffle::Pick;
use crate::Cond::{self, *};
use crate::Type::{self, *};
use crate::target::x86_64::instructions::Opcode::*;
use crate::{LaneOp, VectorBytes, VectorOp, VectorWidth};

/// Lanes of ones where a condition holds, or where it does not if that is cheaper to find.
pub(super) struct ComparisonOutcome {
    pub lanes: Ingredient,
    pub is_inverted: bool,
}

/// The immediate of `cmpps` or of `vpcmp`. SSE knows only the first eight.
fn predicate(cond: Cond) -> u8 {
    match cond {
        Eq | FEq => 0,
        SLt | ULt | FLt => 1,
        SLe | ULe | FLe => 2,
        FUnordered => 3,
        Ne | FNe => 4,
        SGe | UGe => 5,
        SGt | UGt => 6,
        FGe => 13,
        FGt => 14,
        FQuietLt => 17,
        FQuietLe => 18,
        FQuietGe => 29,
        FQuietGt => 30,
    }
}

impl RecipeBuilder<'_> {
    pub(super) fn compare(
        &mut self,
        cond: Cond,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        self.domain = Domain::of(lane);
        let in_lanes = |it: &mut Self| {
            let outcome = it.compare_either_way(cond, lane, a, b)?;
            if outcome.is_inverted {
                return it.lanes(LaneOp::Not, lane, &[outcome.lanes]);
            }
            Some(outcome.lanes)
        };
        let by_flipping = |it: &mut Self| match cond {
            UGt => it.greater(cond, lane, a, b),
            ULt => it.greater(UGt, lane, b, a),
            _ => None,
        };
        let through_mask = |it: &mut Self| {
            let bits = it.compare_into_mask(cond, lane, a, b)?;
            it.mask_as_lanes(lane, bits)
        };
        self.cheapest(&[&in_lanes, &by_flipping, &through_mask])
    }

    pub(super) fn compare_either_way(
        &mut self,
        cond: Cond,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<ComparisonOutcome> {
        let has = |it: &Self, op| direct(op, lane).is_some_and(|opcode| it.has(opcode));
        let orders_unsigned = lane != I64 && has(self, LaneOp::UMin);
        let lanes = match cond {
            SLt | FGt | FGe => return self.compare_either_way(cond.swapped(), lane, b, a),
            _ if lane.is_float() => {
                self.emit_imm(by_precision(lane, Cmpps, Cmppd), &[a, b], predicate(cond))?
            }
            Eq => self.equal(lane, a, b)?,
            SGt => self.greater(cond, lane, a, b)?,
            ULe | UGe if orders_unsigned => {
                let op = if cond == ULe {
                    LaneOp::UMin
                } else {
                    LaneOp::UMax
                };
                let extreme = self.binary(op, lane, a, b)?;
                self.equal(lane, extreme, a)?
            }
            UGt if !orders_unsigned => self.greater(cond, lane, a, b)?,
            ULt if !orders_unsigned => self.greater(UGt, lane, b, a)?,
            _ => {
                let opposite = self.compare_either_way(cond.negated()?, lane, a, b)?;
                return Some(ComparisonOutcome {
                    is_inverted: !opposite.is_inverted,
                    ..opposite
                });
            }
        };
        Some(ComparisonOutcome {
            lanes,
            is_inverted: false,
        })
    }

    fn equal(&mut self, lane: Type, a: Ingredient, b: Ingredient) -> Option<Ingredient> {
        if lane != I64 || self.has(Pcmpeqq) {
            return self.emit(by_size(lane, [Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq]), &[a, b]);
        }
        let halves = self.emit(Pcmpeqd, &[a, b])?;
        let swapped = self.shuffle_lanes(I32, halves, halves, |at| Pick::From(at ^ 1))?;
        self.emit(Pand, &[halves, swapped])
    }

    /// Flipping the top bit orders unsigned lanes as signed ones are.
    fn greater(
        &mut self,
        cond: Cond,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let is_by_halves = lane == I64 && !self.has(Pcmpgtq);
        let mut flips = 0;
        if cond == UGt {
            flips |= 1 << (lane.bits() - 1);
        }
        if is_by_halves {
            flips |= 1 << 31;
        }
        let mut operands = [a, b];
        if flips != 0 {
            for operand in &mut operands {
                *operand = self.with_number(LaneOp::Xor, lane, *operand, flips)?;
            }
        }
        if !is_by_halves {
            return self.emit(
                by_size(lane, [Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq]),
                &operands,
            );
        }
        // The upper halves decide, unless they are equal.
        let greater = self.emit(Pcmpgtd, &operands)?;
        let equal = self.emit(Pcmpeqd, &operands)?;
        let lower = self.shuffle_lanes(I32, greater, greater, |at| Pick::From(at & !1))?;
        let by_lower = self.emit(Pand, &[equal, lower])?;
        let upper = self.emit(Por, &[by_lower, greater])?;
        self.shuffle_lanes(I32, upper, upper, |at| Pick::From(at | 1))
    }

    // Mask registers.

    fn compare_into_mask(
        &mut self,
        cond: Cond,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let opcode = match cond {
            _ if lane.is_float() => by_precision(lane, CmppsK, CmppdK),
            Eq => {
                return self.emit(
                    by_size(lane, [PcmpeqbK, PcmpeqwK, PcmpeqdK, PcmpeqqK]),
                    &[a, b],
                );
            }
            SGt => {
                return self.emit(
                    by_size(lane, [PcmpgtbK, PcmpgtwK, PcmpgtdK, PcmpgtqK]),
                    &[a, b],
                );
            }
            ULt | ULe | UGt | UGe => by_size(lane, [Vpcmpub, Vpcmpuw, Vpcmpud, Vpcmpuq]),
            _ => by_size(lane, [Vpcmpb, Vpcmpw, Vpcmpd, Vpcmpq]),
        };
        self.emit_imm(opcode, &[a, b], predicate(cond))
    }

    fn mask_as_lanes(&mut self, lane: Type, bits: Ingredient) -> Option<Ingredient> {
        let spread = self.emit(
            by_size(lane, [Vpmovm2b, Vpmovm2w, Vpmovm2d, Vpmovm2q]),
            &[bits],
        );
        spread.or_else(|| {
            let ones = self.ones();
            let zeros = self.zeros();
            self.blend_by_mask(lane, bits, ones, zeros)
        })
    }

    /// The mask register for a vector of these lanes, if that can be had without making the vector.
    pub(super) fn absorbed_as_mask(&mut self, lane: Type, value: Ingredient) -> Option<Ingredient> {
        let producer = self.absorbable(value)?;
        match producer.op {
            VectorOp::Compare(cond, own) if own.bytes() == lane.bytes() => {
                self.compare_into_mask(cond, own, producer.args[0], producer.args[1])
            }
            VectorOp::Lanes(LaneOp::FromBits, own) if own.bytes() == lane.bytes() => {
                self.integer_as_mask(lane, producer.args[0])
            }
            _ => None,
        }
    }

    /// The top bits of the lanes, in a mask register.
    pub(super) fn signs_as_mask(&mut self, lane: Type, value: Ingredient) -> Option<Ingredient> {
        let absorbed = self.absorbed_as_mask(lane, value);
        absorbed
            .or_else(|| {
                self.emit(
                    by_size(lane, [Vpmovb2m, Vpmovw2m, Vpmovd2m, Vpmovq2m]),
                    &[value],
                )
            })
            .or_else(|| {
                let zeros = self.zeros();
                self.compare_into_mask(SLt, integer_of_size(lane.bytes()), value, zeros)
            })
    }

    /// The entry for masks of up to 16, of 32 or of 64 bits.
    fn by_lane_count<T: Copy>(&self, lane: Type, choices: [T; 3]) -> T {
        choices[self.width.lanes(lane).div_ceil(16).ilog2() as usize]
    }

    fn integer_as_mask(&mut self, lane: Type, bits: Ingredient) -> Option<Ingredient> {
        let opcode = self.by_lane_count(lane, [KmovwFromInt, KmovdFromInt, KmovqFromInt]);
        self.step(opcode.into(), &[bits])
    }

    pub(super) fn constant_mask(&mut self, lane: Type, bits: u64) -> Option<Ingredient> {
        let bits = self.constant(VectorBytes::scalar(bits));
        self.step(
            self.by_lane_count(lane, [Kmovw, Kmovd, Kmovq]).into(),
            &[bits],
        )
    }

    // Integers with a bit for each lane.

    pub(super) fn sign_mask(&mut self, lane: Type, a: Ingredient) -> Option<Ingredient> {
        match (lane, self.width) {
            (_, VectorWidth::V512) => {
                let bits = self.signs_as_mask(lane, a)?;
                let opcode = self.by_lane_count(lane, [KmovwToInt, KmovdToInt, KmovqToInt]);
                self.step(opcode.into(), &[bits])
            }
            // Saturation keeps the sign.
            (I16, width) => {
                let high = match width {
                    VectorWidth::V128 => self.zeros(),
                    _ => self.part(VectorWidth::V128, 1, a)?,
                };
                let bytes = self.step(Packsswb.into(), &[a, high])?;
                self.step(Pmovmskb.into(), &[bytes])
            }
            (I8, _) => self.emit(Pmovmskb, &[a]),
            _ => self.emit(by_precision(lane, Movmskps, Movmskpd), &[a]),
        }
    }

    pub(super) fn lanes_from_bits(&mut self, lane: Type, bits: Ingredient) -> Option<Ingredient> {
        let through_mask = self.attempt(|it| {
            let mask = it.integer_as_mask(lane, bits)?;
            it.mask_as_lanes(lane, mask)
        });
        if through_mask.is_some() {
            return through_mask;
        }
        // Each lane gets a copy of the bits, and tests its own.
        let tested = integer_of_size(lane.bytes().min(4));
        let mut copies = self.splat(if lane == I16 { I16 } else { I32 }, bits)?;
        if lane == I8 {
            copies =
                self.shuffle_lanes(I8, copies, copies, |at| Pick::From(at - at % 16 + at / 8))?;
        }
        let parts = (lane.bytes() / tested.bytes()) as usize;
        let own = self.constant_lanes(tested, |at| 1 << (at / parts % tested.bits() as usize));
        let isolated = self.emit(Pand, &[copies, own])?;
        self.equal(tested, isolated, own)
    }
}
