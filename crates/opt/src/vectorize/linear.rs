//! Scalar code for a loop's linear values: where each starts, its stride, and what it is in a later iteration.

use super::motion::Stream;
use super::scalar_loop::ScalarLoop;
use crate::loops::emit::{LoopEmitter, ONE, Snapshot, ZERO, test};
use limpide_analysis::induction::{AffineTest, Stride};
use limpide_ir::{BinaryOp, Cond, Operand, Test, Type};

pub struct LinearValues<'a> {
    scalar: &'a ScalarLoop,
    first: Snapshot,
    second: Snapshot,
}

impl<'a> LinearValues<'a> {
    /// The phis start with the `initial` values.
    pub fn new(
        out: &mut LoopEmitter,
        scalar: &'a ScalarLoop,
        initial: &[Operand],
    ) -> LinearValues<'a> {
        let mut first = Snapshot::default();
        let mut second = Snapshot::default();
        for (phi, &value) in scalar.body.phis.iter().zip(initial) {
            first.set(phi.var, value);
        }
        for phi in scalar
            .body
            .phis
            .iter()
            .filter(|phi| !scalar.motion.varies(phi.var))
        {
            second.set(phi.var, first.value(out, &scalar.body, phi.next));
        }
        LinearValues {
            scalar,
            first,
            second,
        }
    }

    pub fn first(&mut self, out: &mut LoopEmitter, value: Operand) -> Operand {
        self.first.value(out, &self.scalar.body, value)
    }

    pub fn stride(&mut self, out: &mut LoopEmitter, value: Operand) -> Operand {
        match self
            .scalar
            .motion
            .stride(value)
            .expect("the value is linear")
        {
            Stride::Constant(step) => Operand::Int(step),
            Stride::Invariant => {
                let first = self.first(out, value);
                let second = self.second.value(out, &self.scalar.body, value);
                out.binary(BinaryOp::Sub, out.type_of(value), second, first)
            }
        }
    }

    /// The value after so many iterations.
    pub fn at(&mut self, out: &mut LoopEmitter, value: Operand, iteration: Operand) -> Operand {
        let first = self.first(out, value);
        if self.scalar.motion.is_invariant(value) {
            return first;
        }
        let ty = out.type_of(value);
        let stride = self.stride(out, value);
        let distance = out.scale(iteration, ty, stride);
        out.advance(ty, first, distance)
    }

    /// Where a stream starts.
    pub fn start(&mut self, out: &mut LoopEmitter, stream: &Stream) -> Operand {
        let base = self.first(out, stream.address.base);
        out.advance(
            out.pointer,
            base,
            Operand::Int(stream.address.offset.into()),
        )
    }

    fn trip_count(&mut self, out: &mut LoopEmitter) -> Operand {
        let exit = self.scalar.motion.test;
        let ty = exit.repeats.ty;
        let stride = self.stride(out, exit.repeats.left);
        let repeats = self.first.test(out, &self.scalar.body, exit.repeats);
        let length = out.binary(BinaryOp::Mul, ty, stride, Operand::Int(exit.step.signum()));
        // If the stride turns out to lead away from the bound, only the first iteration is sure.
        let approaches = test(Cond::SGt, ty, length, ZERO);
        let length = out.select(ty, approaches, length, ONE);
        let count = out.trip_count_by(AffineTest { repeats, ..exit }, length);
        out.select(Type::I64, approaches, count, ONE)
    }

    /// A test that most loops of fewer than `count` iterations fail, if one is much cheaper than their trip count. It
    /// compares the distance to the bound, without dividing by the step.
    pub fn quick_length_test(&mut self, out: &mut LoopEmitter, count: u64) -> Option<Test> {
        let exit = self.scalar.motion.test;
        let Some(Stride::Constant(step @ (..-1 | 2..))) =
            self.scalar.motion.stride(exit.repeats.left)
        else {
            return None;
        };
        // The first test comes after one step, and the iteration whose test fails has run too.
        let least = count.checked_sub(2)?.checked_mul(step.unsigned_abs())?;
        let least = i32::try_from(least).ok()?;
        let repeats = self.first.test(out, &self.scalar.body, exit.repeats);
        let distance = out.distance_to_bound(AffineTest { repeats, ..exit });
        // A loop that ends at once has a negative distance.
        Some(test(
            Cond::SGe,
            repeats.ty,
            distance,
            Operand::Int(least.into()),
        ))
    }

    /// How many iterations the vector loops may do, as an `I64`.
    pub fn usable_count(&mut self, out: &mut LoopEmitter) -> Operand {
        let count = self.trip_count(out);
        let spare = self.scalar.groups.need_spare_iteration();
        out.binary(BinaryOp::Sub, Type::I64, count, Operand::Int(spare.into()))
    }
}
