//! The rules for vector operations that compute.

use super::{FoldedInst, Folder};
use crate::edit::define_before;
use crate::vectors::VectorInst;
use limpide_ir::{BinaryOp, Conversion, Inst, LaneOp, Operand, Type, VectorBytes, VectorOp};

/// What a rotation costs on a target without one.
const TWO_SHIFTS_AND_OR: u32 = 3;

impl Folder<'_> {
    pub(super) fn arithmetic(
        &mut self,
        inst: VectorInst,
        op: LaneOp,
        lane: Type,
    ) -> Option<FoldedInst> {
        use LaneOp::*;
        let [a, b, _] = inst.args;
        match op {
            Select | Blend => self.choice(inst, op, lane),
            Permute => {
                let indices = self.constant(b)?;
                let count = inst.width.lanes(lane);
                let source = |at| indices.lane(lane, at) as usize % count;
                inst.becomes(
                    "constant-permutation",
                    VectorOp::shuffle(inst.width, lane, source),
                    &[a, a],
                )
            }
            Not | Neg => {
                let inner = self.source(a).filter(|inner| inner.op == inst.op)?;
                inst.becomes_value("double-negation", inner.args[0])
            }
            _ if lane.is_float() && !op.is_bitwise() => None,
            _ if op.takes_count() => match b {
                Operand::Int(0) => inst.becomes_value("identity", a),
                Operand::Int(count) if op == RotateLeft => {
                    self.rotation_of_bytes(inst, lane, a, count)
                }
                _ => None,
            },
            ShlByLane => self.uniform_shift(inst, Shl, lane),
            UShrByLane => self.uniform_shift(inst, UShr, lane),
            SShrByLane => self.uniform_shift(inst, SShr, lane),
            RotateLeftByLane => self.uniform_shift(inst, RotateLeft, lane),
            _ => self
                .identity(inst, op, lane)
                .or_else(|| self.combine_bitwise(inst, op, lane)),
        }
    }

    fn identity(&self, inst: VectorInst, op: LaneOp, lane: Type) -> Option<FoldedInst> {
        use LaneOp::*;
        let [mut a, mut b, _] = inst.args;
        let zero = VectorBytes::zero(inst.width);
        match op {
            Sub | Xor | AndNot if a == b => return inst.becomes_constant("cancel", zero),
            And | Or | Min | Max | UMin | UMax if a == b => {
                return inst.becomes_value("identity", a);
            }
            AndNot if self.constant(a) == Some(zero) => return inst.becomes_value("identity", b),
            Add | Mul | And | Or | Xor if self.constant(a).is_some() => {
                std::mem::swap(&mut a, &mut b)
            }
            _ => {}
        }
        let constant = self.uniform_constant(b, lane)?;
        match (op, lane.as_int().signed(constant as i64)) {
            (Add | Sub | Or | Xor, 0) | (Mul, 1) | (And, -1) => inst.becomes_value("identity", a),
            (Mul | And | AndNot, 0) | (Or, -1) => inst.becomes_value("absorb", b),
            (Xor, -1) => inst.becomes("xor-to-not", VectorOp::Lanes(Not, lane), &[a]),
            (Mul, _) if constant.is_power_of_two() => {
                let count = Operand::Int(constant.ilog2().into());
                inst.becomes("mul-to-shift", VectorOp::Lanes(Shl, lane), &[a, count])
            }
            _ => None,
        }
    }

    /// The source of a value, if it is this operation on any lanes.
    fn computed_by(&self, value: Operand, wanted: LaneOp) -> Option<VectorInst> {
        self.source(value)
            .filter(|inner| matches!(inner.op, VectorOp::Lanes(op, _) if op == wanted))
    }

    /// Finds the operations that C can only write as several.
    fn combine_bitwise(&self, inst: VectorInst, op: LaneOp, lane: Type) -> Option<FoldedInst> {
        use LaneOp::*;
        let [a, b, _] = inst.args;
        for [one, other] in [[a, b], [b, a]] {
            let folded = match op {
                And => self.computed_by(one, Not).and_then(|not| {
                    inst.becomes(
                        "and-not",
                        VectorOp::Lanes(AndNot, lane),
                        &[not.args[0], other],
                    )
                }),
                Or | Xor => self
                    .rotation(inst, one, other)
                    .or_else(|| self.bit_selection(inst, lane, one, other)),
                _ => None,
            };
            if folded.is_some() {
                return folded;
            }
        }
        None
    }

    /// `x << n | x >> (bits - n)`
    fn rotation(&self, inst: VectorInst, up: Operand, down: Operand) -> Option<FoldedInst> {
        let up = self.computed_by(up, LaneOp::Shl)?;
        let down = self.source(down)?;
        let VectorOp::Lanes(_, lane) = up.op else {
            unreachable!("it is a shift");
        };
        let count = up.args[1]
            .as_int()
            .filter(|count| (1..lane.bits().into()).contains(count))?;
        let rest = Operand::Int(i64::from(lane.bits()) - count);
        if down.op != VectorOp::Lanes(LaneOp::UShr, lane) || down.args[..2] != [up.args[0], rest] {
            return None;
        }
        let rotate = VectorOp::Lanes(LaneOp::RotateLeft, lane);
        let is_better =
            self.cost(rotate, inst.width).is_some() && self.pays(rotate, inst, &[up, down]);
        match is_better {
            true => inst.becomes("rotate", rotate, &up.args[..2]),
            false => self.rotation_of_bytes(inst, lane, up.args[0], count),
        }
    }

    /// A rotation by whole bytes is a shuffle, which may cost less.
    fn rotation_of_bytes(
        &self,
        inst: VectorInst,
        lane: Type,
        value: Operand,
        count: i64,
    ) -> Option<FoldedInst> {
        if count % 8 != 0 {
            return None;
        }
        let size = lane.bytes() as usize;
        let distance = (count / 8).rem_euclid(size as i64) as usize;
        let source = |at: usize| at / size * size + (at + size - distance) % size;
        let shuffle = VectorOp::shuffle(inst.width, Type::I8, source);
        let rotate = VectorOp::Lanes(LaneOp::RotateLeft, lane);
        let otherwise = self.cost(rotate, inst.width).unwrap_or(TWO_SHIFTS_AND_OR);
        let is_better = self.cost(shuffle, inst.width)? < otherwise;
        inst.becomes("rotate-bytes", shuffle, &[value, value])
            .filter(|_| is_better)
    }

    /// `mask & a | ~mask & b`
    fn bit_selection(
        &self,
        inst: VectorInst,
        lane: Type,
        kept: Operand,
        others: Operand,
    ) -> Option<FoldedInst> {
        let kept = self.computed_by(kept, LaneOp::And)?;
        let others = self.computed_by(others, LaneOp::AndNot)?;
        let mask = others.args[0];
        let position = kept.args().iter().position(|&arg| arg == mask)?;
        let select = VectorOp::Lanes(LaneOp::Select, lane);
        let is_better =
            self.cost(select, inst.width).is_some() && self.pays(select, inst, &[kept, others]);
        let args = [mask, kept.args[1 - position], others.args[1]];
        inst.becomes("bit-select", select, &args)
            .filter(|_| is_better)
    }

    /// A shift by lane whose counts are all the same needs only one.
    fn uniform_shift(&mut self, inst: VectorInst, op: LaneOp, lane: Type) -> Option<FoldedInst> {
        let [value, counts, _] = inst.args;
        let count = match self.uniform_constant(counts, lane) {
            Some(count) if op == LaneOp::RotateLeft => Operand::Int((count % 64) as i64),
            Some(count) => Operand::Int(count.min(64) as i64),
            None => {
                let splat = self
                    .source(counts)
                    .filter(|splat| splat.op == VectorOp::Splat(lane))?;
                self.count_of(splat.args[0], lane)?
            }
        };
        inst.becomes("uniform-shift", VectorOp::Lanes(op, lane), &[value, count])
    }

    /// An `I32` that shifts as far as the lane with these low bits does.
    fn count_of(&mut self, scalar: Operand, lane: Type) -> Option<Operand> {
        if lane != Type::I64 {
            let mask = Operand::int(Type::I32, lane.unsigned(-1) as i64);
            let cut = |dst| Inst::binary(dst, BinaryOp::And, Type::I32, scalar, mask);
            return Some(define_before(
                self.func,
                self.definitions,
                self.site,
                Type::I32,
                cut,
            ));
        }
        match *self.definitions.inst(self.func, scalar)? {
            Inst::Convert {
                op: Conversion::SignExtend | Conversion::ZeroExtend,
                from: Type::I32,
                value: Operand::Var(narrow),
                ..
            } if self.func.type_of(narrow) == Type::I32 => Some(narrow.into()),
            _ => None,
        }
    }

    fn choice(&self, inst: VectorInst, op: LaneOp, lane: Type) -> Option<FoldedInst> {
        let [mask, a, b] = inst.args;
        if a == b {
            return inst.becomes_value("same-choices", a);
        }
        if let Some(not) = self.computed_by(mask, LaneOp::Not) {
            return inst.becomes("inverted-choice", inst.op, &[not.args[0], b, a]);
        }
        let mask = self.constant(mask)?;
        let size = lane.bytes() as usize;
        let takes_a = |at: usize| match op {
            LaneOp::Blend => mask[at / size * size + size - 1] >= 0x80,
            _ => mask[at] != 0,
        };
        if op == LaneOp::Select && mask.iter().any(|byte| !matches!(byte, 0 | 0xff)) {
            return None;
        }
        let width = inst.width;
        let source = |at| if takes_a(at) { at } else { width.bytes() + at };
        let shuffle = VectorOp::shuffle(width, Type::I8, source);
        let is_one_sided = (0..width.bytes()).all(|at| takes_a(at) == takes_a(0));
        let is_of_shuffles = [a, b].iter().all(|&arg| {
            self.source(arg)
                .is_some_and(|it| matches!(it.op, VectorOp::Shuffle(_)))
        });
        let is_better = is_one_sided || is_of_shuffles || self.pays(shuffle, inst, &[]);
        inst.becomes("constant-choice", shuffle, &[a, b])
            .filter(|_| is_better)
    }
}
