//! The vector forms of the loop's values, in whatever lanes a user wants them.

use super::{Carried, Parts, Section, Writer};
use limpide_ir::{Conversion, Inst, Intrinsic, IntrinsicCall, LaneOp, Operand, Type, VectorOp};

pub(super) fn int_lane(bytes: u32) -> Type {
    Type::int_of_size(bytes.into()).expect("a lane has the size of an integer")
}

impl Writer<'_> {
    pub(super) fn op(&mut self, op: VectorOp, args: &[Operand]) -> Operand {
        self.charge(op.cost(self.target));
        let call = |dst| IntrinsicCall {
            op: Intrinsic::Vector(op),
            args: args.into(),
            dst: Some(dst),
        };
        self.compute(op.result_type(), |dst| Inst::Intrinsic(Box::new(call(dst))))
    }

    /// Applies an operation to the corresponding parts of its arguments.
    pub(super) fn each(&mut self, op: VectorOp, args: &[Parts]) -> Parts {
        (0..args[0].len())
            .map(|part| self.op(op, &args.iter().map(|arg| arg[part]).collect::<Parts>()))
            .collect()
    }

    /// Applies an operation to each part and the next.
    pub(super) fn pairs(&mut self, op: VectorOp, parts: &[Operand]) -> Parts {
        parts.chunks(2).map(|pair| self.op(op, pair)).collect()
    }

    pub(super) fn part_count(&self, lane: Type) -> usize {
        self.draft.lanes / lane.lanes()
    }

    /// The same vector, or shift count, for every part.
    pub(super) fn repeated(&self, value: Operand, lane: Type) -> Parts {
        Parts::from_elem(value, self.part_count(lane))
    }

    /// A scalar in every lane, made before the loop.
    pub(super) fn splat(&mut self, value: Operand, lane: Type) -> Operand {
        self.within(Section::Before, |this| match (value, value.bits()) {
            (Operand::Undefined, bits) | (_, bits @ Some(_)) => {
                this.op(VectorOp::constant(lane, |_| bits.unwrap_or(0)), &[])
            }
            _ => {
                let held = value
                    .as_var()
                    .map_or(Type::I64, |var| this.func.type_of(var));
                let op = if held == Type::I64 {
                    Conversion::Truncate
                } else {
                    Conversion::SignExtend
                };
                let value = this.convert(op, held, lane.widened(), value);
                this.op(VectorOp::Splat(lane), &[value])
            }
        })
    }

    /// A value for each iteration that runs now.
    pub(super) fn vector(&mut self, value: Operand, lane: Type) -> Parts {
        if let Some(known) = self.vectors.get(&(value, lane)) {
            return known.clone();
        }
        let parts = match self.survey.linear(value) {
            Some(linear) => self.progression(value, linear.step, lane),
            None => {
                let own = value
                    .as_var()
                    .and_then(|var| self.widths.lane(var))
                    .expect("a value that is wanted has lanes");
                let nearer = int_lane(if own < lane {
                    lane.bytes() / 2
                } else {
                    lane.bytes() * 2
                });
                let parts = self.vector(value, nearer);
                self.resize(
                    parts,
                    nearer,
                    lane,
                    self.widths.range(self.func, value).0 < 0,
                )
            }
        };
        self.vectors.insert((value, lane), parts.clone());
        parts
    }

    fn progression(&mut self, value: Operand, step: i64, lane: Type) -> Parts {
        let first = self.first(value);
        let first = self.splat(first, lane);
        if step == 0 {
            return self.repeated(first, lane);
        }
        let add = VectorOp::Lanes(LaneOp::Add, lane);
        let initial = self.within(Section::Before, |this| {
            let distances = this.op(
                VectorOp::constant(lane, |at| (at as i64 * step) as u64),
                &[],
            );
            this.op(add, &[first, distances])
        });
        let stride = self.splat(Operand::Int(step * lane.lanes() as i64), lane);
        let var = self.func.new_temp(Type::V128);
        let (mut next, count) = (var.into(), self.part_count(lane));
        let step_on = |_| {
            let following = self.op(add, &[next, stride]);
            std::mem::replace(&mut next, following)
        };
        let parts = (0..count).map(step_on).collect();
        self.draft.carried.push(Carried { var, initial, next });
        parts
    }

    /// Extends or cuts integer lanes.
    pub(super) fn resize(
        &mut self,
        mut parts: Parts,
        mut from: Type,
        to: Type,
        signed: bool,
    ) -> Parts {
        while from < to {
            parts = self.widen(&parts, from, signed);
            from = int_lane(from.bytes() * 2);
        }
        while from > to {
            parts = self.pairs(VectorOp::Lanes(LaneOp::Narrow, from), &parts);
            from = int_lane(from.bytes() / 2);
        }
        parts
    }

    pub(super) fn widen(&mut self, parts: &[Operand], from: Type, signed: bool) -> Parts {
        let halves = if signed {
            [LaneOp::WidenLow, LaneOp::WidenHigh]
        } else {
            [LaneOp::UWidenLow, LaneOp::UWidenHigh]
        };
        parts
            .iter()
            .flat_map(|&part| halves.map(|half| self.op(VectorOp::Lanes(half, from), &[part])))
            .collect()
    }
}
