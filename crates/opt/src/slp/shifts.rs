//! Packs of shifts and rotations by constants.
//!
//! C computes in `int` what it stores in narrower types. Most operators give the right low bits in narrow lanes too,
//! but a shift to the right does so only if the bits above the lane are known.

use super::graph::{NodeId, Pack, Scalars};
use super::packs::Packer;
use limpide_ir::{BinaryOp, Conversion, Inst, LaneOp, Operand, Type, VectorOp};
use smallvec::SmallVec;

impl Packer<'_, '_> {
    /// Whether an integer is the extension of a lane's worth of bits.
    fn fits(&self, value: Operand, lane: Type, extension: Conversion) -> bool {
        let is_signed = extension == Conversion::SignExtend;
        let from_narrow = |from: Type, signed: bool| {
            from <= lane && signed == is_signed || from < lane && !signed
        };
        match (value, self.facts.definitions.inst(self.func, value)) {
            (Operand::Int(number), _) if is_signed => lane.signed(number) == number,
            (Operand::Int(number), _) => lane.unsigned(number) as i64 == number,
            (_, Some(&Inst::Load { access, .. })) => from_narrow(access.ty, access.signed),
            (
                _,
                Some(&Inst::Convert {
                    op: Conversion::SignExtend,
                    from,
                    ..
                }),
            ) => from_narrow(from, true),
            (
                _,
                Some(&Inst::Convert {
                    op: Conversion::ZeroExtend,
                    from,
                    ..
                }),
            ) => from_narrow(from, false),
            _ => false,
        }
    }

    pub fn shifts(
        &mut self,
        pack: &Pack,
        op: BinaryOp,
        ty: Type,
        sides: [Scalars; 2],
    ) -> Option<NodeId> {
        let [values, counts] = sides;
        let lane = pack.lane;
        let bits = i64::from(ty.bits());
        // A scalar count is taken modulo the width, and a vector's is not.
        let normal = |count: &Operand| match op {
            BinaryOp::RotateRight => Some(count.as_int()?.wrapping_neg() & (bits - 1)),
            _ => Some(count.as_int()? & (bits - 1)),
        };
        let counts: SmallVec<[i64; 8]> = counts.iter().map(normal).collect::<Option<_>>()?;
        let is_uniform = counts.iter().all(|&count| count == counts[0]);
        if lane != ty
            && is_uniform
            && counts[0] == i64::from(lane.bits())
            && matches!(op, BinaryOp::SShr | BinaryOp::UShr)
            && let Some(node) = self.high_products(pack, &values)
        {
            return Some(node);
        }

        let all_fit = |extension| {
            lane == ty
                || values
                    .iter()
                    .all(|&value| self.fits(value, lane, extension))
        };
        let [by_count, by_lane] = match op {
            BinaryOp::Shl => [LaneOp::Shl, LaneOp::ShlByLane],
            BinaryOp::SShr if all_fit(Conversion::SignExtend) => [LaneOp::SShr, LaneOp::SShrByLane],
            BinaryOp::UShr if all_fit(Conversion::ZeroExtend) => [LaneOp::UShr, LaneOp::UShrByLane],
            _ if lane != ty => return self.truncated(pack, ty),
            _ => [LaneOp::RotateLeft, LaneOp::RotateLeftByLane],
        };
        if !is_uniform {
            self.cost(VectorOp::Lanes(by_lane, lane), pack.width())?;
            let vector = self.vector_of(values, lane)?;
            let counts =
                self.constant(pack, |at| counts.get(at).map_or(0, |&count| count as u64))?;
            return self.in_lanes(by_lane, pack, &[vector, counts]);
        }
        let vector = self.vector_of(values, lane)?;
        let mut shift = |op, count| {
            let count = self.value(Operand::Int(count));
            self.in_lanes(op, pack, &[vector, count])
        };
        match shift(by_count, counts[0]) {
            None if by_count == LaneOp::RotateLeft => {
                let parts = [
                    shift(LaneOp::Shl, counts[0])?,
                    shift(LaneOp::UShr, bits - counts[0])?,
                ];
                self.in_lanes(LaneOp::Or, pack, &parts)
            }
            node => node,
        }
    }

    /// The upper halves of these products, if their factors fit the lanes.
    fn high_products(&mut self, pack: &Pack, products: &[Operand]) -> Option<NodeId> {
        let mut sides = [Scalars::new(), Scalars::new()];
        for &product in products {
            let Inst::Binary {
                op: BinaryOp::Mul,
                left,
                right,
                ..
            } = *self.source(product)?
            else {
                return None;
            };
            sides[0].push(left);
            sides[1].push(right);
        }
        let all_fit = |extension| {
            sides
                .iter()
                .flatten()
                .all(|&factor| self.fits(factor, pack.lane, extension))
        };
        let op = if all_fit(Conversion::SignExtend) {
            LaneOp::MulHigh
        } else if all_fit(Conversion::ZeroExtend) {
            LaneOp::UMulHigh
        } else {
            return None;
        };
        self.cost(VectorOp::Lanes(op, pack.lane), pack.width())?;
        self.pair_operands(&vec![BinaryOp::Mul; products.len()], &mut sides);
        let [left, right] = sides;
        let factors = [
            self.vector_of(left, pack.lane)?,
            self.vector_of(right, pack.lane)?,
        ];
        self.in_lanes(op, pack, &factors)
    }
}
