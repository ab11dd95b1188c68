//! Scalar code around the vector loop: the first and last values of the loop's variables, and its addresses.

use super::{ByteCounter, DraftWriter, StreamAddress};
use crate::vectorize::scalar_loop::Stream;
use limpide_ir::{
    Address, BinaryOp, Conversion, Inst, Operand, Type, Var, VectorOp, VectorWidth, fold,
};

impl<'a> DraftWriter<'a> {
    /// Folds what it can, so that a constant trip count is seen to be one. The result never has `no_overflow`, since
    /// it may be computed where the original was not.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> Operand {
        use BinaryOp::*;
        if let (Add | Sub | UShr, Operand::Int(0)) | (Mul, Operand::Int(1)) = (op, right) {
            return left;
        }
        // Folding floats could lose an exception.
        if ty.is_int()
            && let Some(folded) = fold::binary(op, ty, left, right)
        {
            return folded;
        }
        self.compute(ty, |dst| Inst::binary(dst, op, ty, left, right))
    }

    /// Like [`Self::binary`], for what has the provenance of `base`.
    fn address(&mut self, op: BinaryOp, base: Operand, offset: Operand) -> Operand {
        if base.as_int().is_some() || offset.as_int().is_some() {
            return self.binary(op, Type::I64, base, offset);
        }
        self.compute(Type::I64, |dst| {
            Inst::address(dst, op, Type::I64, base, offset)
        })
    }

    pub(super) fn convert(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) -> Operand {
        if from == to {
            return value;
        }
        if from.is_int()
            && to.is_int()
            && let Some(folded) = fold::convert(op, from, to, value)
        {
            return folded;
        }
        self.compute(to, |dst| Inst::Convert {
            dst,
            op,
            from,
            to,
            value,
        })
    }

    /// An `I64` times a step, as a `ty`.
    pub(super) fn scale(&mut self, count: Operand, ty: Type, step: i64) -> Operand {
        let count = self.convert(Conversion::Truncate, Type::I64, ty, count);
        self.binary(BinaryOp::Mul, ty, count, Operand::int(ty, step))
    }

    /// An affine value in the first iteration. It is computed before the loop, by a copy of the code that computes it.
    pub(super) fn first(&mut self, value: Operand) -> Operand {
        let Some(definition) = self.scalar.definition(self.func, value) else {
            return value;
        };
        let var = value.as_var().expect("what has a definition is a variable");
        if let Some(&known) = self.firsts.get(&var) {
            return known;
        }
        if let Some(phi) = self.scalar.phis.iter().find(|phi| phi.var == var) {
            return phi.initial;
        }
        let mut inst = definition.clone();
        inst.for_each_operand_mut(|operand| *operand = self.first(*operand));
        let first = self.before_loop(|this| this.recompute(inst, this.func.type_of(var)));
        self.firsts.insert(var, first);
        first
    }

    /// Adds an instruction with a new result of type `ty`, or folds it.
    fn recompute(&mut self, mut inst: Inst, ty: Type) -> Operand {
        match inst {
            Inst::Copy { value, .. } => value,
            Inst::Binary {
                op,
                left,
                right,
                is_address,
                ..
            } => {
                if is_address {
                    self.address(op, left, right)
                } else {
                    self.binary(op, ty, left, right)
                }
            }
            Inst::Convert {
                op, from, value, ..
            } if !op.changes_provenance() => self.convert(op, from, ty, value),
            _ => self.compute(ty, |dst| {
                inst.for_each_result_mut(|result| *result = dst);
                inst
            }),
        }
    }

    /// A value in the last iteration that the vector loop stands for. It is computed once, after the loop.
    pub(super) fn last(&mut self, value: Operand) -> Operand {
        let Operand::Var(var) = value else {
            return value;
        };
        if let Some(&known) = self.lasts.get(&var) {
            return known;
        }
        let last = self.compute_last(var);
        self.lasts.insert(var, last);
        last
    }

    /// The same, computed here. For an affine value, that may be before the loop.
    pub(super) fn compute_last(&mut self, var: Var) -> Operand {
        let ty = self.func.type_of(var);
        let value = Operand::Var(var);
        if let Some(step) = self.scalar.step(value) {
            return self.last_of_affine(value, ty, step);
        }
        let reductions = &self.scalar.reductions;
        if let Some(reduction) = reductions.iter().find(|it| it.phi.next == value) {
            return self.total(reduction);
        }
        let parts = self.vector(value, ty);
        let last_part = parts[parts.len() - 1];
        let last_lane = VectorWidth::V128.lanes(ty) as u8 - 1;
        self.op(VectorOp::Extract(ty, last_lane), &[last_part])
    }

    /// `first + (count - 1) * step`.
    fn last_of_affine(&mut self, value: Operand, ty: Type, step: i64) -> Operand {
        let first = self.first(value);
        if step == 0 {
            return first;
        }
        let steps = self.binary(BinaryOp::Sub, Type::I64, self.count, Operand::Int(1));
        let distance = self.scale(steps, ty, step);
        match ty {
            // It may be a pointer, which must keep its provenance.
            Type::I64 => self.address(BinaryOp::Add, first, distance),
            _ => self.binary(BinaryOp::Add, ty, first, distance),
        }
    }

    /// Where a stream starts.
    pub(super) fn start(&mut self, stream: &Stream) -> Operand {
        let base = self.first(stream.address.base);
        let offset = i64::from(stream.address.offset);
        if let Some(constant) = base.displaced(offset) {
            return constant;
        }
        self.before_loop(|this| this.binary(BinaryOp::Add, Type::I64, base, Operand::Int(offset)))
    }

    pub(super) fn byte_counter(&mut self, step: i64) -> ByteCounter {
        if let Some(&known) = self
            .byte_counters
            .iter()
            .find(|counter| counter.step == step)
        {
            return known;
        }
        let counter = ByteCounter {
            step,
            var: self.func.new_temp(Type::I64),
            next: self.func.new_temp(Type::I64),
        };
        self.byte_counters.push(counter);
        counter
    }

    /// Where a stream's first lane is in this iteration.
    pub(super) fn stream_address(&mut self, stream: &'a Stream) -> Address {
        for known in &self.addresses {
            // A neighbour in the same object is reached by a small offset.
            if known.form.base == stream.form.base
                && let Some(distance) = stream.form.distance_from(known.form)
                && let Ok(offset) = i16::try_from(distance)
            {
                return Address {
                    base: known.value,
                    offset: offset.into(),
                };
            }
        }
        let start = self.start(stream);
        let counter = self.byte_counter(stream.form.step);
        let value = self.address(BinaryOp::Add, start, counter.var.into());
        self.addresses.push(StreamAddress {
            form: &stream.form,
            value,
        });
        value.into()
    }
}
