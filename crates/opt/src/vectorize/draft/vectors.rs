//! The vector forms of the loop's values, in whatever lanes a user wants them.
//!
//! | Value | Its vector |
//! |---|---|
//! | An invariant `x` | `{x, x, x, x}`, made before the loop |
//! | An induction variable `i` | `{i, i+1, i+2, i+3}`, a phi of its own that gains `{4, 4, 4, 4}` |
//! | One that varies | What its instruction computed, with the lanes extended or cut |

use super::{DraftWriter, Parts, VectorLoopPhi};
use crate::vectorize::widths::LaneExtension;
use crate::vectors::operation;
use limpide_ir::{Conversion, LaneOp, Operand, Type, VectorOp, VectorWidth};

pub(super) fn int_lane(bytes: u32) -> Type {
    Type::int_of_size(bytes.into()).expect("a lane has the size of an integer")
}

impl DraftWriter<'_> {
    /// Adds one vector operation.
    pub(super) fn op(&mut self, op: VectorOp, args: &[Operand]) -> Operand {
        match op.cost(VectorWidth::V128, self.target, self.func.settings.features) {
            Some(cost) => self.charge(cost),
            None => self.is_unsupported = true,
        }
        self.compute(op.result_type(VectorWidth::V128), |dst| {
            operation(dst, op, VectorWidth::V128, args)
        })
    }

    /// Applies an operation to the corresponding parts of its arguments.
    pub(super) fn op_on_parts(&mut self, op: VectorOp, args: &[Parts]) -> Parts {
        let mut results = Parts::new();
        for index in 0..args[0].len() {
            let operands: Parts = args.iter().map(|parts| parts[index]).collect();
            results.push(self.op(op, &operands));
        }
        results
    }

    /// Applies an operation to each part and the next, which halves their number.
    pub(super) fn op_on_pairs(&mut self, op: VectorOp, parts: &[Operand]) -> Parts {
        parts.chunks(2).map(|pair| self.op(op, pair)).collect()
    }

    pub(super) fn part_count(&self, lane: Type) -> usize {
        self.draft.lanes / VectorWidth::V128.lanes(lane)
    }

    /// The same vector, or shift count, for every part.
    pub(super) fn repeated(&self, value: Operand, lane: Type) -> Parts {
        Parts::from_elem(value, self.part_count(lane))
    }

    /// A scalar in every lane, made before the loop.
    pub(super) fn splat(&mut self, value: Operand, lane: Type) -> Operand {
        let constant = match value {
            Operand::Undefined => Some(0),
            _ => value.bits(),
        };
        if let Some(bits) = constant {
            return self.before_loop(|this| {
                this.op(VectorOp::constant(VectorWidth::V128, lane, |_| bits), &[])
            });
        }
        // What is neither a number nor a variable is an address.
        let ty = value
            .as_var()
            .map_or(Type::I64, |var| self.func.type_of(var));
        let resize = if ty == Type::I64 {
            Conversion::Truncate
        } else {
            Conversion::SignExtend
        };
        self.before_loop(|this| {
            let scalar = this.convert(resize, ty, lane.widened(), value);
            this.op(VectorOp::Splat(lane), &[scalar])
        })
    }

    /// A value in each of the iterations that run together.
    pub(super) fn vector(&mut self, value: Operand, lane: Type) -> Parts {
        if let Some(known) = self.vectors.get(&(value, lane)) {
            return known.clone();
        }
        let parts = match self.scalar.step(value) {
            Some(step) => self.progression(value, step, lane),
            None => self.resized(value, lane),
        };
        self.vectors.insert((value, lane), parts.clone());
        parts
    }

    /// A varying value in lanes other than its own. It goes one size at a time, so that users share the sizes between.
    fn resized(&mut self, value: Operand, lane: Type) -> Parts {
        let own = value.as_var().and_then(|var| self.widths.lane(var));
        let own = own.expect("a value that is wanted has lanes");
        let nearer = if own.bytes() < lane.bytes() {
            int_lane(lane.bytes() / 2)
        } else {
            int_lane(lane.bytes() * 2)
        };
        let parts = self.vector(value, nearer);
        let extension = self.widths.extension(self.func, value);
        self.resize(parts, nearer, lane, extension)
    }

    /// The vector of an affine value.
    fn progression(&mut self, value: Operand, step: i64, lane: Type) -> Parts {
        let first = self.first(value);
        let first = self.splat(first, lane);
        if step == 0 {
            return self.repeated(first, lane);
        }
        let add = VectorOp::Lanes(LaneOp::Add, lane);
        let initial = self.before_loop(|this| {
            let distances = VectorOp::constant(VectorWidth::V128, lane, |index| {
                (index as i64 * step) as u64
            });
            let distances = this.op(distances, &[]);
            this.op(add, &[first, distances])
        });

        // Each part is the one before plus a stride, and the part after the last starts the next iteration.
        let stride = self.splat(
            Operand::Int(step * VectorWidth::V128.lanes(lane) as i64),
            lane,
        );
        let var = self.func.new_temp(Type::V128);
        let mut parts = Parts::new();
        let mut next = var.into();
        for _ in 0..self.part_count(lane) {
            parts.push(next);
            next = self.op(add, &[next, stride]);
        }
        self.draft.phis.push(VectorLoopPhi { var, initial, next });
        parts
    }

    /// Extends or cuts integer lanes.
    pub(super) fn resize(
        &mut self,
        mut parts: Parts,
        mut from: Type,
        to: Type,
        extension: LaneExtension,
    ) -> Parts {
        while from.bytes() < to.bytes() {
            parts = self.widen(&parts, from, extension);
            from = int_lane(from.bytes() * 2);
        }
        while from.bytes() > to.bytes() {
            parts = self.op_on_pairs(VectorOp::Lanes(LaneOp::Narrow, from), &parts);
            from = int_lane(from.bytes() / 2);
        }
        parts
    }

    /// Doubles the width of the lanes, and so the number of parts.
    pub(super) fn widen(
        &mut self,
        parts: &[Operand],
        from: Type,
        extension: LaneExtension,
    ) -> Parts {
        let to = int_lane(from.bytes() * 2);
        let low = |op, to| VectorOp::Convert(op, from, to);
        let high = |op| VectorOp::Lanes(op, from);
        let halves = match extension {
            _ if from.is_float() => [
                low(Conversion::FloatToFloat, Type::F64),
                high(LaneOp::WidenHigh),
            ],
            LaneExtension::Sign => [low(Conversion::SignExtend, to), high(LaneOp::WidenHigh)],
            LaneExtension::Zero => [low(Conversion::ZeroExtend, to), high(LaneOp::UWidenHigh)],
        };
        let mut widened = Parts::new();
        for &part in parts {
            for half in halves {
                widened.push(self.op(half, &[part]));
            }
        }
        widened
    }
}
