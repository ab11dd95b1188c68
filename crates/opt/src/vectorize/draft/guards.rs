//! The trip count, and the tests that send control to the scalar loop when the vector one would be wrong.

use super::{DraftWriter, RunTimeCheck};
use crate::vectorize::Refusal;
use crate::vectorize::dependence::{Dependences, StreamPair};
use crate::vectorize::scalar_loop::Stream;
use limpide_ir::BinaryOp::{Add, And, Sub, UShr};
use limpide_ir::Type::I64;
use limpide_ir::{Cond, Conversion, Inst, InstId, Operand, Select, Test, fold};

const ONE: Operand = Operand::Int(1);
/// A loop that is known to be shorter than this is not worth a vector loop.
const MIN_TRIP_COUNT: usize = 4;

impl DraftWriter<'_> {
    /// How many iterations are sure to run, as an `I64`. Too few is safe: the scalar loop does the rest.
    pub(super) fn trip_count(&mut self) -> Operand {
        let step = self.scalar.test.step;
        let repeats = self.scalar.test.repeats;
        let first_test = Test {
            left: self.first(repeats.left),
            right: self.first(repeats.right),
            ..repeats
        };
        let Test {
            cond,
            ty,
            left,
            right,
        } = first_test;

        // How far the induction variable may move from its first value.
        let mut distance = if step > 0 {
            self.binary(Sub, ty, right, left)
        } else {
            self.binary(Sub, ty, left, right)
        };
        if matches!(cond, Cond::SLt | Cond::SGt | Cond::ULt | Cond::UGt) {
            distance = self.binary(Sub, ty, distance, ONE);
        }
        let shift = Operand::Int(step.trailing_zeros().into());
        let steps = self.binary(UShr, ty, distance, shift);
        let steps = self.convert(Conversion::ZeroExtend, ty, I64, steps);

        // After that many steps `!=` fails, and the iteration whose test fails has run too.
        if cond == Cond::Ne {
            return self.binary(Add, I64, steps, ONE);
        }
        // An inequality holds one last time there, unless it failed from the start.
        let count = self.binary(Add, I64, steps, Operand::Int(2));
        match fold::test(first_test) {
            Some(true) => count,
            Some(false) => ONE,
            None => self.compute(I64, |dst| {
                Inst::Select(Box::new(Select {
                    dst,
                    test: first_test,
                    then: count,
                    otherwise: ONE,
                }))
            }),
        }
    }

    pub(super) fn write_guards(
        &mut self,
        trip_count: Operand,
        dependences: &Dependences,
    ) -> Result<(), Refusal> {
        let least = self.draft.lanes.max(MIN_TRIP_COUNT) as u64;
        if trip_count
            .as_int()
            .is_some_and(|count| (count as u64) < least)
        {
            return Err("it has too few iterations");
        }
        let lanes = self.draft.lanes as i64;
        self.require(Cond::UGe, trip_count, Operand::Int(lanes));
        // Round down to a whole number of vector iterations.
        self.count = self.binary(And, I64, trip_count, Operand::Int(-lanes));

        if !self.scalar.may_wrap.is_empty() {
            // Then the count times a step cannot overflow 64 bits.
            self.require(Cond::ULe, self.count, Operand::Int(i32::MAX.into()));
        }
        for &extension in &self.scalar.may_wrap {
            self.require_no_wrap(extension);
        }
        for &pair in &dependences.unknown {
            self.require_apart(pair);
            self.draft.checks_overlap = true;
        }
        Ok(())
    }

    /// Ends a guard, which takes the code written since the last one.
    fn require(&mut self, cond: Cond, left: Operand, right: Operand) {
        let must_hold = Test {
            cond,
            ty: I64,
            left,
            right,
        };
        if fold::test(must_hold) != Some(true) {
            let code = std::mem::take(&mut self.draft.before);
            self.draft.guards.push(RunTimeCheck { code, must_hold });
        }
    }

    /// The extension's last value, reckoned in 64 bits, must be one that it can give.
    fn require_no_wrap(&mut self, extension: InstId) {
        let Inst::Convert {
            dst, op, from, to, ..
        } = self.func[extension]
        else {
            unreachable!("an extension is a conversion");
        };
        let last = self.compute_last(dst);
        let extended = self.convert(op, from, to, last);
        self.require(Cond::Eq, extended, last);
    }

    /// Requires that the later stream's start, less the earlier one's, is not strictly between `-below` and `above`.
    fn require_apart(&mut self, pair: StreamPair) {
        let StreamPair { earlier, later } = pair;
        let below;
        let above;
        if earlier.form.step == later.form.step {
            // They keep their distance, so the later need only not be ahead by less than a vector iteration.
            below = Operand::Int(0);
            above = Operand::Int(earlier.form.step * self.draft.lanes as i64);
        } else {
            // One may overtake the other, so they must not meet at all.
            below = self.extent(later);
            above = self.extent(earlier);
        }
        let earlier_start = self.start(earlier);
        let later_start = self.start(later);
        let distance = self.binary(Sub, I64, later_start, earlier_start);

        // With the interval shifted to start at zero, one unsigned comparison tests both its ends.
        let mut shifted = |value| {
            let sum = self.binary(Add, I64, value, below);
            self.binary(Sub, I64, sum, ONE)
        };
        let position = shifted(distance);
        let width = shifted(above);
        self.require(Cond::UGe, position, width);
    }

    /// The bytes that a stream covers in the whole vector loop.
    fn extent(&mut self, stream: &Stream) -> Operand {
        match stream.form.step {
            0 => Operand::Int(stream.access.ty.bytes().into()),
            step => self.scale(self.count, I64, step),
        }
    }
}
