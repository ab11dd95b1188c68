//! Scalar code around the vector loop: the first and last values of the loop's variables, and its addresses.

use super::{Section, Writer};
use crate::vectorize::survey::Stream;
use limpide_ir::{Address, BinaryOp, Conversion, Inst, Operand, Type, VectorOp, fold};

impl Writer<'_> {
    /// Folds what it can, so that a constant count of iterations is seen to be one.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> Operand {
        use BinaryOp::*;
        match (op, right) {
            (Add | Sub | UShr, Operand::Int(0)) | (Mul, Operand::Int(1)) => left,
            _ => fold::binary(op, ty, left, right)
                .filter(|_| ty.is_int())
                .unwrap_or_else(|| self.compute(ty, |dst| Inst::binary(dst, op, ty, left, right))),
        }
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
        match fold::convert(op, from, to, value) {
            _ if from == to => value,
            Some(folded) if from.is_int() && to.is_int() => folded,
            _ => self.compute(to, |dst| Inst::Convert {
                dst,
                op,
                from,
                to,
                value,
            }),
        }
    }

    /// An `I64` times a step, as a `ty`.
    pub(super) fn scale(&mut self, count: Operand, ty: Type, step: i64) -> Operand {
        let count = self.convert(Conversion::Truncate, Type::I64, ty, count);
        self.binary(BinaryOp::Mul, ty, count, Operand::int(ty, step))
    }

    /// A linear value in the first iteration, computed before the loop.
    pub(super) fn first(&mut self, value: Operand) -> Operand {
        let Some((var, &id)) = value
            .as_var()
            .and_then(|var| Some((var, self.survey.definitions.get(&var)?)))
        else {
            return value;
        };
        if let Some(&known) = self.firsts.get(&var) {
            return known;
        }
        if let Some(phi) = self.survey.phis.iter().find(|phi| phi.var == var) {
            return phi.initial;
        }
        let mut inst = self.func[id].clone();
        inst.for_each_operand_mut(|operand| *operand = self.first(*operand));
        let first = self.within(Section::Before, |this| match inst {
            Inst::Copy { value, .. } => value,
            Inst::Binary {
                op,
                ty,
                left,
                right,
                is_address: false,
                ..
            } => this.binary(op, ty, left, right),
            Inst::Binary {
                op, left, right, ..
            } => this.address(op, left, right),
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } if !op.changes_provenance() => this.convert(op, from, to, value),
            _ => this.compute(this.func.type_of(var), |dst| {
                inst.for_each_result_mut(|result| *result = dst);
                inst
            }),
        });
        self.firsts.insert(var, first);
        first
    }

    /// A value in the last iteration that the vector loop stands for.
    pub(super) fn last(&mut self, value: Operand) -> Operand {
        let (Operand::Var(var), survey) = (value, self.survey) else {
            return value;
        };
        let ty = self.func.type_of(var);
        match survey.linear(value).map(|linear| linear.step) {
            Some(0) => self.first(value),
            Some(step) => {
                let (first, steps) = (
                    self.first(value),
                    self.binary(BinaryOp::Sub, Type::I64, self.count, Operand::Int(1)),
                );
                let distance = self.scale(steps, ty, step);
                match ty {
                    Type::I64 => self.address(BinaryOp::Add, first, distance),
                    _ => self.binary(BinaryOp::Add, ty, first, distance),
                }
            }
            None => match survey
                .reductions
                .iter()
                .find(|reduction| reduction.phi.next == value)
            {
                Some(reduction) => self.total(reduction),
                None => {
                    let parts = self.vector(value, ty);
                    self.op(
                        VectorOp::Extract(ty, ty.lanes() as u8 - 1),
                        &parts[parts.len() - 1..],
                    )
                }
            },
        }
    }

    /// Where a stream starts.
    pub(super) fn start(&mut self, stream: &Stream) -> Operand {
        let (base, offset) = (
            self.first(stream.address.base),
            i64::from(stream.address.offset),
        );
        let add =
            |this: &mut Self| this.binary(BinaryOp::Add, Type::I64, base, Operand::Int(offset));
        base.displaced(offset)
            .unwrap_or_else(|| self.within(Section::Before, add))
    }

    /// The bytes that streams of one step have advanced by, before and after this iteration. All such streams share
    /// this one counter, which addressing modes add for free.
    pub(super) fn advance(&mut self, step: i64) -> (Operand, Operand) {
        if let Some(&(_, before, after)) = self.advances.iter().find(|advance| advance.0 == step) {
            return (before, after);
        }
        let [before, after] = [(); 2].map(|()| self.func.new_temp(Type::I64).into());
        self.advances.push((step, before, after));
        (before, after)
    }

    /// Where a stream's first lane is in this iteration.
    pub(super) fn cursor(&mut self, stream: &Stream) -> Address {
        if let Some(&(base, offset)) = self.cursors.get(&stream.place.root)
            && let Ok(offset) = i16::try_from(stream.place.offset.wrapping_sub(offset))
        {
            return Address {
                base,
                offset: offset.into(),
            };
        }
        let (start, (advanced, _)) = (self.start(stream), self.advance(stream.place.step));
        let base = self.address(BinaryOp::Add, start, advanced);
        self.cursors
            .insert(stream.place.root, (base, stream.place.offset));
        Address { base, offset: 0 }
    }
}
