//! The vector form of each instruction.

use super::DraftWriter;
use crate::vectorize::idioms::{Idiom, min_or_max};
use crate::vectorize::ranges::LaneExtension::{Sign, Zero};
use crate::vectorize::ranges::int_lane;
use crate::vectorize::rounding;
use crate::vectorize::widths::is_resizing;
use limpide_ir::Type::{I8, I16, I32, I64};
use limpide_ir::{
    BinaryOp, Conversion, Inst, LaneOp, Operand, Select, Type, UnaryOp, Var, VectorOp, fold,
};

/// Which part of a statement's result is being written.
#[derive(Clone, Copy)]
pub(super) struct PartSite {
    pub lane: Type,
    pub part: usize,
    pub predicate: Option<Var>,
}

impl DraftWriter<'_, '_> {
    /// One part of a varying value, in its own lanes.
    pub(super) fn compute_part(&mut self, value: Operand, lane: Type, part: usize) -> Operand {
        let scalar = self.scalar;
        let var = value.as_var().expect("only variables vary");
        let Some(&number) = scalar.body.definitions.get(&var) else {
            return self.recurrence_part(var, lane, part);
        };
        let statement = &scalar.body.statements[number];
        let site = PartSite {
            lane,
            part,
            predicate: statement.predicate,
        };
        let user_at = std::mem::replace(&mut self.out.at, statement.at);
        let vector = match scalar.widths.idiom(var) {
            Some(idiom) => Some(self.idiom(idiom, part)),
            None if matches!(statement.inst, Inst::Load { .. }) => {
                Some(self.load(scalar.motion.stream_of(number), part))
            }
            None => self.instruction(&statement.inst, site),
        };
        let vector = vector.unwrap_or_else(|| self.compute_by_lanes(statement, site));
        self.out.at = user_at;
        vector
    }

    /// Gives nothing for an instruction that has no vector form on this target.
    fn instruction(&mut self, inst: &Inst, site: PartSite) -> Option<Operand> {
        match *inst {
            Inst::Copy { value, .. } => Some(self.part(value, site.lane, site.part)),
            Inst::Convert { op, value, .. } if is_resizing(op) => {
                Some(self.part(value, site.lane, site.part))
            }
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } => self.convert_part(op, from, to, value, site),
            Inst::Unary { op, value, .. } => self.unary(op, value, site),
            Inst::Binary {
                op,
                ty,
                left,
                right,
                ..
            } => match LaneOp::of(op) {
                Some(LaneOp::Mul) if ty.is_int() => Some(self.multiply([left, right], site)),
                Some(LaneOp::Div) => Some(self.divide(left, right, site)),
                Some(op) => Some(self.apply(op, &[left, right], site)),
                None => self.shift(op, ty, left, right, site),
            },
            Inst::Compare { test, .. } => {
                // A mask is -1 where the comparison gives 1.
                let mask = self.mask(test, site.predicate, site.lane, site.part);
                let one = self.splat(Operand::Int(1), site.lane);
                Some(self.keep_where(site.lane, mask, one))
            }
            Inst::Select(ref select) => Some(self.select(select, site)),
            Inst::Intrinsic(ref call) => match rounding::of(inst) {
                Some(op) => Some(self.apply(op, &call.args, site)),
                None => self.apply_if_possible(LaneOp::MultiplyAdd, &call.args, site),
            },
            _ => unreachable!("the shape of the loop has been checked"),
        }
    }

    /// Applies an operation to the vectors of some scalar values.
    fn apply(&mut self, op: LaneOp, args: &[Operand], site: PartSite) -> Operand {
        let vectors = self.harmless_operands(args, site);
        self.in_lanes(op, site.lane, &vectors)
    }

    fn apply_if_possible(
        &mut self,
        op: LaneOp,
        args: &[Operand],
        site: PartSite,
    ) -> Option<Operand> {
        self.has_in_lanes(op, site.lane)
            .then(|| self.apply(op, args, site))
    }

    fn unary(&mut self, op: UnaryOp, value: Operand, site: PartSite) -> Option<Operand> {
        let op = match op {
            UnaryOp::Neg | UnaryOp::FNeg => LaneOp::Neg,
            UnaryOp::Not => LaneOp::Not,
            UnaryOp::FAbs => LaneOp::Abs,
            UnaryOp::FSqrt => LaneOp::Sqrt,
            UnaryOp::CountOnes => return self.apply_if_possible(LaneOp::PopCount, &[value], site),
            UnaryOp::LeadingZeros => {
                return self.apply_if_possible(LaneOp::LeadingZeros, &[value], site);
            }
            UnaryOp::TrailingZeros => return None,
            UnaryOp::ByteSwap => {
                let width = self.width(site.lane);
                let swap =
                    VectorOp::shuffle(width, I8, |byte| byte ^ (site.lane.bytes() as usize - 1));
                let vector = self.part(value, site.lane, site.part);
                return Some(self.op(swap, width, &[vector, vector]));
            }
        };
        Some(self.apply(op, &[value], site))
    }

    /// Factors that fit half a lane may have a cheaper product.
    fn multiply(&mut self, factors: [Operand; 2], site: PartSite) -> Operand {
        let ranges = &self.scalar.ranges;
        let both_fit = |lane, extension| factors.iter().all(|&it| ranges.fits(it, lane, extension));
        let narrow = match site.lane {
            I64 if both_fit(I32, Zero) => Some((LaneOp::MulEven, I32)),
            I64 if both_fit(I32, Sign) => Some((LaneOp::SMulEven, I32)),
            // The product of the high halves is added, so one of those must be zero.
            I32 if both_fit(I16, Sign)
                && factors.iter().any(|&it| ranges.of(it).is_nonnegative()) =>
            {
                Some((LaneOp::DotPairs, I16))
            }
            _ => None,
        };
        let width = self.width(site.lane);
        let ops = narrow.into_iter().chain([(LaneOp::Mul, site.lane)]);
        let ops = ops.map(|(op, lane)| VectorOp::Lanes(op, lane));
        let op = ops
            .min_by_key(|&op| self.machine.cost(op, width))
            .expect("there is the plain product");
        let vectors = self.harmless_operands(&factors, site);
        self.op(op, width, &vectors)
    }

    /// The idle lanes divide zero by one.
    fn divide(&mut self, dividend: Operand, divisor: Operand, site: PartSite) -> Operand {
        let PartSite {
            lane,
            part,
            predicate,
        } = site;
        let dividends = self.harmless(dividend, predicate, lane, part);
        let mut divisors = self.part(divisor, lane, part);
        if let Some(predicate) = predicate
            && !fold::float_value(divisor).is_some_and(f64::is_normal)
        {
            let is_active = self.truth(predicate.into(), lane, part);
            let ones = self.splat(fold::float(lane, 1.0), lane);
            divisors = self.blend(lane, is_active, divisors, ones);
        }
        self.in_lanes(LaneOp::Div, lane, &[dividends, divisors])
    }

    /// Shifts or rotates a `ty`.
    fn shift(
        &mut self,
        op: BinaryOp,
        ty: Type,
        value: Operand,
        count: Operand,
        site: PartSite,
    ) -> Option<Operand> {
        use BinaryOp::*;
        // In a narrow lane, the top bit of a value that is never negative is no sign.
        let has_sign = self.scalar.ranges.extension(value) == Sign;
        let (direction, opposite) = match op {
            Shl => (LaneOp::Shl, None),
            SShr if has_sign => (LaneOp::SShr, None),
            UShr if has_sign && site.lane < ty => (LaneOp::SShr, None),
            UShr | SShr => (LaneOp::UShr, None),
            RotateLeft => (LaneOp::Shl, Some(LaneOp::UShr)),
            RotateRight => (LaneOp::UShr, Some(LaneOp::Shl)),
            _ => return None,
        };
        let lane = site.lane;
        let is_uniform = self.scalar.motion.is_invariant(count);
        let form = |direction| match direction {
            _ if is_uniform => direction,
            LaneOp::Shl => LaneOp::ShlByLane,
            LaneOp::UShr => LaneOp::UShrByLane,
            _ => LaneOp::SShrByLane,
        };
        if !is_uniform
            && ![direction]
                .into_iter()
                .chain(opposite)
                .all(|it| self.has_in_lanes(form(it), lane))
        {
            return None;
        }
        let vector = self.part(value, lane, site.part);
        let [counts, rest] = self.shift_counts(count, ty, site);
        if opposite.is_some() && is_uniform && self.cost_in_lanes(LaneOp::RotateLeft, lane) < 3 {
            let leftwards = if op == RotateLeft { counts } else { rest };
            return Some(self.in_lanes(LaneOp::RotateLeft, lane, &[vector, leftwards]));
        }
        let shifted = self.in_lanes(form(direction), lane, &[vector, counts]);

        // A rotation also brings back, from the other side, the bits that fell out.
        let Some(opposite) = opposite else {
            return Some(shifted);
        };
        let fallen_out = self.in_lanes(form(opposite), lane, &[vector, rest]);
        Some(self.in_lanes(LaneOp::Or, lane, &[shifted, fallen_out]))
    }

    /// A count, and the width less that. A scalar shift takes its count modulo the width, and a vector shift does not.
    fn shift_counts(&mut self, count: Operand, ty: Type, site: PartSite) -> [Operand; 2] {
        let bits = Operand::Int(ty.bits().into());
        let greatest = i64::from(ty.bits()) - 1;
        if self.scalar.motion.is_invariant(count) {
            let count = self.first(count);
            return self.before_loop(|this| {
                let count = this.out.convert(Conversion::Truncate, ty, I32, count);
                let count = this
                    .out
                    .binary(BinaryOp::And, I32, count, Operand::Int(greatest));
                [count, this.out.binary(BinaryOp::Sub, I32, bits, count)]
            });
        }
        let mut counts = self.part(count, ty, site.part);
        let range = self.scalar.ranges.of(count);
        if !range.is_nonnegative() || range.max > greatest {
            let mask = self.splat(Operand::Int(greatest), ty);
            counts = self.in_lanes(LaneOp::And, ty, &[counts, mask]);
        }
        let widths = self.splat(bits, ty);
        [counts, self.in_lanes(LaneOp::Sub, ty, &[widths, counts])]
    }

    /// Whether two values that fit a lane must be compared in it as unsigned. Neither is then negative.
    pub(super) fn need_unsigned(&self, values: [Operand; 2], lane: Type) -> bool {
        lane.is_int()
            && !values
                .iter()
                .all(|&value| self.scalar.ranges.fits(value, lane, Sign))
    }

    fn select(&mut self, select: &Select, site: PartSite) -> Operand {
        let PartSite {
            lane,
            part,
            predicate,
        } = site;
        let arms = [select.then, select.otherwise];
        if let Some(op) = min_or_max(select) {
            let op = match op {
                LaneOp::Min if self.need_unsigned(arms, lane) => LaneOp::UMin,
                LaneOp::Max if self.need_unsigned(arms, lane) => LaneOp::UMax,
                _ => op,
            };
            return self.apply(op, &arms, site);
        }
        let mask = self.mask(select.test, predicate, lane, part);
        let [then, otherwise] = arms.map(|arm| self.part(arm, lane, part));
        match arms.map(Operand::bits) {
            [_, Some(0)] => self.keep_where(lane, mask, then),
            [Some(0), _] => {
                let fails = self.invert(lane, mask);
                self.keep_where(lane, fails, otherwise)
            }
            _ => self.blend(lane, mask, then, otherwise),
        }
    }

    fn idiom(&mut self, idiom: Idiom, part: usize) -> Operand {
        match idiom {
            Idiom::Abs { lane, value } => {
                let vector = self.part(value, lane, part);
                self.in_lanes(LaneOp::Abs, lane, &[vector])
            }
            Idiom::Binary {
                op,
                lane,
                args,
                shift,
            } => {
                let [a, b] = args.map(|arg| self.part(arg, lane, part));
                if op == LaneOp::UAbsDifference && !self.has_in_lanes(op, lane) {
                    // One of the two saturates to zero.
                    let both = [[a, b], [b, a]]
                        .map(|args| self.in_lanes(LaneOp::USubSaturated, lane, &args));
                    return self.in_lanes(LaneOp::Or, lane, &both);
                }
                let result = self.in_lanes(op, lane, &[a, b]);
                let direction = if op == LaneOp::MulHigh {
                    LaneOp::SShr
                } else {
                    LaneOp::UShr
                };
                match shift {
                    0 => result,
                    _ => self.in_lanes(direction, lane, &[result, Operand::Int(shift)]),
                }
            }
            Idiom::Saturate { op, lane, value } => {
                let wide = int_lane(2 * lane.bytes());
                self.narrow(op, wide, part, |this, part| {
                    if this.scalar.ranges.fits(value, wide, Sign) {
                        return this.part(value, wide, part);
                    }
                    this.narrow(LaneOp::NarrowSaturated, I32, part, |this, part| {
                        this.part(value, I32, part)
                    })
                })
            }
        }
    }
}
