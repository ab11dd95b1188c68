//! Tests and predicates as *masks*, which have all ones in the lanes where they hold.
//!
//! A vector operation also computes the *idle* lanes, whose predicate is false. Arithmetic on floats might raise an
//! exception there that the scalar loop would not. So its operands are first made zero in those lanes.

use super::operations::PartSite;
use super::{DraftWriter, PartName, PartSubject};
use crate::loops::emit::{ONE, ZERO};
use crate::vectorize::ranges::int_lane;
use crate::vectorize::widths::comparison_lane;
use limpide_ir::{
    BinaryOp, Cond, Conversion, Inst, LaneOp, Operand, Test, Type, Var, VectorOp, fold,
};
use smallvec::SmallVec;

impl DraftWriter<'_, '_> {
    /// The mask of a test, for lanes of the size of `lane`.
    pub(super) fn mask(
        &mut self,
        test: Test,
        predicate: Option<Var>,
        lane: Type,
        part: usize,
    ) -> Operand {
        let predicate = predicate.filter(|_| test.cond.signals());
        let lane = int_lane(lane.bytes());
        let name = PartName {
            subject: PartSubject::Mask(test, predicate),
            lane,
            part,
        };
        self.cached(name, |this| {
            if let Some(combined) = this.combined_mask(test, lane, part) {
                return combined;
            }
            let compared = comparison_lane(&this.scalar.ranges, test);
            if compared.bytes() < lane.bytes() {
                let narrow = int_lane(lane.bytes() / 2);
                let source = |this: &mut Self, part| this.mask(test, predicate, narrow, part);
                return this.widen(Conversion::SignExtend, narrow, lane, part, source);
            }
            if compared.bytes() > lane.bytes() {
                let wide = int_lane(2 * lane.bytes());
                let ops = [LaneOp::Narrow, LaneOp::NarrowSaturated].into_iter();
                let op = ops
                    .min_by_key(|&op| this.cost_in_lanes(op, wide))
                    .expect("there are two");
                return this.narrow(op, wide, part, |this, part| {
                    this.mask(test, predicate, wide, part)
                });
            }
            let sides = [test.left, test.right];
            let cond = if this.need_unsigned(sides, compared) {
                test.cond.unsigned()
            } else {
                test.cond.plain()
            };
            let site = PartSite {
                lane: compared,
                part,
                predicate,
            };
            let vectors = this.harmless_operands(&sides, site);
            this.compare(cond, compared, &vectors)
        })
    }

    /// The opposite comparison may be cheaper, and most users of a mask can take its inverse for nothing.
    pub(super) fn compare(&mut self, cond: Cond, lane: Type, args: &[Operand]) -> Operand {
        let width = self.width(lane);
        let cost = |cond| self.machine.cost(VectorOp::Compare(cond, lane), width);
        match cond
            .negated()
            .filter(|&opposite| cost(opposite) < cost(cond))
        {
            Some(opposite) => {
                let mask = self.op(VectorOp::Compare(opposite, lane), width, args);
                self.invert(lane, mask)
            }
            None => self.op(VectorOp::Compare(cond, lane), width, args),
        }
    }

    pub(super) fn invert(&mut self, lane: Type, mask: Operand) -> Operand {
        if let Some(&inverse) = self.inverses.get(&mask) {
            return inverse;
        }
        let inverse = self.in_lanes(LaneOp::Not, lane, &[mask]);
        self.inverses.insert(inverse, mask);
        inverse
    }

    /// A vector where a mask is set, and zero elsewhere.
    pub(super) fn keep_where(&mut self, lane: Type, mask: Operand, vector: Operand) -> Operand {
        match self.inverses.get(&mask) {
            Some(&inverse) => self.in_lanes(LaneOp::AndNot, lane, &[inverse, vector]),
            None => self.in_lanes(LaneOp::And, lane, &[mask, vector]),
        }
    }

    /// The mask of a value that is 0 or 1.
    pub(super) fn truth(&mut self, value: Operand, lane: Type, part: usize) -> Operand {
        self.mask(
            Test::nonzero(self.out.type_of(value), value),
            None,
            lane,
            part,
        )
    }

    fn is_boolean(&self, value: Operand) -> bool {
        let range = self.scalar.ranges.of(value);
        range.is_nonnegative() && range.max <= 1
    }

    /// A test of a truth value that was itself made of tests. Their masks are combined without ever being 0 or 1.
    fn combined_mask(&mut self, test: Test, lane: Type, part: usize) -> Option<Operand> {
        let scalar = self.scalar;
        let statement = scalar.body.statement_of(test.left)?;
        if test.right != ZERO
            || !matches!(test.cond, Cond::Eq | Cond::Ne)
            || !scalar.motion.varies(test.left)
        {
            return None;
        }
        let are_boolean = |values: [Operand; 2]| values.iter().all(|&value| self.is_boolean(value));
        let is_true = match statement.inst {
            Inst::Compare { test, .. } => self.mask(test, statement.predicate, lane, part),
            Inst::Binary {
                op: BinaryOp::Xor,
                left,
                right: ONE,
                ..
            } if self.is_boolean(left) => {
                let opposite = self.truth(left, lane, part);
                self.invert(lane, opposite)
            }
            Inst::Binary {
                op: op @ (BinaryOp::And | BinaryOp::Or),
                left,
                right,
                ..
            } if are_boolean([left, right]) => {
                let masks = [left, right].map(|value| self.truth(value, lane, part));
                match op {
                    BinaryOp::And => self.keep_where(lane, masks[0], masks[1]),
                    _ => self.in_lanes(LaneOp::Or, lane, &masks),
                }
            }
            _ => return None,
        };
        Some(match test.cond {
            Cond::Ne => is_true,
            _ => self.invert(lane, is_true),
        })
    }

    pub(super) fn blend(
        &mut self,
        lane: Type,
        mask: Operand,
        then: Operand,
        otherwise: Operand,
    ) -> Operand {
        let is_cheaper =
            self.cost_in_lanes(LaneOp::Blend, lane) < self.cost_in_lanes(LaneOp::Select, lane);
        let op = if is_cheaper {
            LaneOp::Blend
        } else {
            LaneOp::Select
        };
        match self.inverses.get(&mask) {
            Some(&inverse) => self.in_lanes(op, lane, &[inverse, otherwise, then]),
            None => self.in_lanes(op, lane, &[mask, then, otherwise]),
        }
    }

    /// The operands of a statement. A finite constant can stay as it is, since with a zero it gives an exact result.
    pub(super) fn harmless_operands(
        &mut self,
        args: &[Operand],
        site: PartSite,
    ) -> SmallVec<[Operand; 3]> {
        let is_finite = |value| fold::float_value(value).is_some_and(f64::is_finite);
        let may_stay = args.len() == 2 && args.iter().filter(|&&arg| is_finite(arg)).count() == 1;
        let mut vectors = SmallVec::new();
        for &arg in args {
            let predicate = site.predicate.filter(|_| !(may_stay && is_finite(arg)));
            vectors.push(self.harmless(arg, predicate, site.lane, site.part));
        }
        vectors
    }

    /// A value, but zero in the idle lanes.
    pub(super) fn harmless(
        &mut self,
        value: Operand,
        predicate: Option<Var>,
        lane: Type,
        part: usize,
    ) -> Operand {
        let vector = self.part(value, lane, part);
        let Some(predicate) = predicate.filter(|&it| !self.is_zero_when_idle(value, it)) else {
            return vector;
        };
        let name = PartName {
            subject: PartSubject::Harmless(value, predicate),
            lane,
            part,
        };
        self.cached(name, |this| {
            let is_active = this.truth(predicate.into(), lane, part);
            this.keep_where(lane, is_active, vector)
        })
    }

    /// Whether a value was itself computed from such zeros.
    fn is_zero_when_idle(&self, value: Operand, predicate: Var) -> bool {
        let statement = self.scalar.body.statement_of(value);
        match statement
            .filter(|it| it.predicate == Some(predicate))
            .map(|it| &it.inst)
        {
            Some(&Inst::Binary {
                op, left, right, ..
            }) => match op {
                BinaryOp::FMul | BinaryOp::FDiv => true,
                BinaryOp::FAdd | BinaryOp::FSub => left.bits().is_none() && right.bits().is_none(),
                _ => false,
            },
            _ => false,
        }
    }
}
