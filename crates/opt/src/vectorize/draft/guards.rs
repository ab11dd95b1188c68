//! The count of iterations, and the tests that send control to the original loop when the vector one would be wrong.

use super::Writer;
use crate::vectorize::Refusal;
use crate::vectorize::dependence::Overlaps;
use crate::vectorize::survey::Stream;
use limpide_ir::{BinaryOp, Cond, Conversion, Inst, InstId, Operand, Select, Test, Type, fold};

const ONE: Operand = Operand::Int(1);

impl Writer<'_> {
    /// How many iterations are sure to run, as an `I64`. Too few is safe: the original loop does the rest.
    pub(super) fn iterations(&mut self) -> Operand {
        let Test {
            cond,
            ty,
            left,
            right,
        } = self.survey.test;
        let step = self.survey.linear(left).map_or(1, |linear| linear.step);
        let (left, right) = (self.first(left), self.first(right));
        let (low, high) = if step > 0 {
            (left, right)
        } else {
            (right, left)
        };
        let mut distance = self.binary(BinaryOp::Sub, ty, high, low);
        // The iteration whose test fails has run too.
        let mut extra = 1;
        if cond != Cond::Ne {
            extra += 1;
            if matches!(cond, Cond::SLt | Cond::SGt | Cond::ULt | Cond::UGt) {
                distance = self.binary(BinaryOp::Sub, ty, distance, ONE);
            }
        }
        let steps = self.binary(
            BinaryOp::UShr,
            ty,
            distance,
            Operand::Int(step.trailing_zeros().into()),
        );
        let steps = self.convert(Conversion::ZeroExtend, ty, Type::I64, steps);
        let count = self.binary(BinaryOp::Add, Type::I64, steps, Operand::Int(extra));
        let test = Test {
            cond,
            ty,
            left,
            right,
        };
        match fold::test(test) {
            _ if cond == Cond::Ne => count,
            Some(repeats) => [ONE, count][usize::from(repeats)],
            None => self.compute(Type::I64, |dst| {
                Inst::Select(Box::new(Select {
                    dst,
                    test,
                    then: count,
                    otherwise: ONE,
                }))
            }),
        }
    }

    pub(super) fn guard(
        &mut self,
        iterations: Operand,
        overlaps: &Overlaps,
    ) -> Result<(), Refusal> {
        let lanes = self.draft.lanes as i64;
        if iterations
            .as_int()
            .is_some_and(|count| (count as u64) < lanes.max(4) as u64)
        {
            return Err("it has too few iterations");
        }
        self.require(Cond::UGe, iterations, Operand::Int(lanes));
        self.count = self.binary(BinaryOp::And, Type::I64, iterations, Operand::Int(-lanes));
        let survey = self.survey;
        if !survey.may_wrap.is_empty() {
            self.require(Cond::ULe, self.count, Operand::Int(i32::MAX.into()));
        }
        survey
            .may_wrap
            .iter()
            .for_each(|&id| self.require_no_wrap(id));
        overlaps
            .unknown
            .iter()
            .for_each(|(earlier, later)| self.require_apart(earlier, later));
        Ok(())
    }

    fn require(&mut self, cond: Cond, left: Operand, right: Operand) {
        let test = Test {
            cond,
            ty: Type::I64,
            left,
            right,
        };
        if fold::test(test) != Some(true) {
            self.draft
                .guards
                .push((std::mem::take(&mut self.draft.before), test));
        }
    }

    /// The extension's last value, reckoned in 64 bits, must be one that it can give.
    fn require_no_wrap(&mut self, id: InstId) {
        let Inst::Convert {
            dst, op, from, to, ..
        } = self.func[id]
        else {
            return;
        };
        let last = self.last(dst.into());
        let extended = self.convert(op, from, to, last);
        self.require(Cond::Eq, extended, last);
    }

    /// Requires the later stream's start, less the earlier one's, to be outside an open interval.
    fn require_apart(&mut self, earlier: &Stream, later: &Stream) {
        let (below, above) = if earlier.place.step == later.place.step {
            (
                Operand::Int(0),
                Operand::Int(earlier.place.step * self.draft.lanes as i64),
            )
        } else {
            (self.extent(later), self.extent(earlier))
        };
        let (from, to) = (self.start(earlier), self.start(later));
        let distance = self.binary(BinaryOp::Sub, Type::I64, to, from);
        let [position, width] = [distance, above].map(|value| {
            let from_below = self.binary(BinaryOp::Add, Type::I64, value, below);
            self.binary(BinaryOp::Sub, Type::I64, from_below, ONE)
        });
        self.require(Cond::UGe, position, width);
    }

    /// The bytes that a stream covers in the whole vector loop.
    fn extent(&mut self, stream: &Stream) -> Operand {
        match stream.place.step {
            0 => Operand::Int(stream.access.ty.bytes().into()),
            step => self.scale(self.count, Type::I64, step),
        }
    }
}
