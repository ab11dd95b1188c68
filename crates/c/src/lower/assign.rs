//! Assignments, compound assignments, increments and decrements. The value is evaluated before the target.

use super::Lowering;
use super::place::Lvalue;
use super::sanitize::{Usage, WrittenOperand};
use super::value::{Rvalue, ValueClass};
use crate::tree::{BinaryOp, ExprId, ExprKind, LocalFlags, StepOp};
use crate::types::{Type, TypeKind};
use limpide_ir::Operand;

/// Whether anything reads the result of an assignment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    Nothing,
    Old,
    New,
}

/// A change to an object: `target op= value`.
#[derive(Clone, Copy)]
pub(super) struct Update {
    pub op: BinaryOp,
    pub target_ty: Type,
    pub value: Rvalue,
    pub value_ty: Type,
    /// If the value is complex, whether that is only by conversion.
    pub is_real: bool,
    /// The value before its conversion, where the sanitizer must see that.
    pub written: Option<WrittenOperand>,
}

impl Lowering<'_> {
    pub(super) fn assign(&mut self, expr: ExprId, target: ExprId, value: ExprId) -> Rvalue {
        let ty = self.type_of(target);
        let mut value = if self.is_checked_length(target) {
            self.checked_length(value)
        } else {
            self.value(value)
        };
        if let Rvalue::Memory(_) = value {
            value = self.detached(value, ty);
        }
        let place = self.place_for(target, Usage::Store);
        self.code.at = self.unit[expr].at;
        self.store(place, ty, value);
        self.stored(place, ty, value)
    }

    /// The value of an assignment that has just stored `value`.
    fn stored(&mut self, place: Lvalue, ty: Type, value: Rvalue) -> Rvalue {
        match place {
            Lvalue::Var(var) => Rvalue::Scalar(var.into()),
            Lvalue::Memory(_) | Lvalue::Register(_) => value,
            Lvalue::Bits(_, bits) => self.as_stored(bits, ty, value),
        }
    }

    pub(super) fn assign_only(&mut self, expr: ExprId, target: ExprId, value: ExprId) {
        let unit = self.unit;
        let ty = self.type_of(target);
        if let ExprKind::CompoundLiteral(_, steps) = unit[value].kind
            && self.can_assign_in_place(ty, &unit[steps])
        {
            return self.assign_in_place(target, &unit[steps]);
        }
        let repr = self.repr(ty);
        let value = match (unit[target].kind, unit[value].kind) {
            (ExprKind::Local(local), ExprKind::Call(..))
                if repr.is_in_memory() && ty == ty.unqualified() =>
            {
                let place = self.local_place(local);
                let is_private = !unit[local].flags.contains(LocalFlags::ADDRESS_TAKEN)
                    && !self.frame.locals_in_slots;
                return self.initialize(place, value, is_private);
            }
            // A narrow store drops the upper bits by itself.
            (
                ExprKind::Deref(_) | ExprKind::Index(..) | ExprKind::Member(..),
                ExprKind::Convert(wider) | ExprKind::Cast(wider),
            ) if repr.class == ValueClass::Int
                && repr.bits < 32
                && !repr.padded
                && !ty.is_atomic()
                && self.repr(unit[wider].ty).is_int()
                && !self.repr(unit[wider].ty).is_pointer =>
            {
                let from = self.repr(unit[wider].ty).register;
                let operand = self.scalar(wider);
                Rvalue::Scalar(self.code.resize(operand, from, repr.register, false))
            }
            _ if self.is_checked_length(target) => self.checked_length(value),
            _ => self.value(value),
        };
        let place = self.place_for(target, Usage::Store);
        self.code.at = unit[expr].at;
        self.store(place, ty, value);
    }

    pub(super) fn compound_assign(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        want: Want,
    ) -> Rvalue {
        let target_ty = self.type_of(target);
        let value_ty = self.type_of(value);
        let is_real = self.is_real_made_complex(value);
        let written = self.is_sanitized().then(|| self.as_written(value));
        let value = match written {
            Some(written) => self.convert(written.value, written.ty, value_ty),
            None => self.value(value),
        };
        self.update(
            expr,
            target,
            Update {
                op,
                target_ty,
                value,
                value_ty,
                is_real,
                written,
            },
            want,
        )
    }

    pub(super) fn step(&mut self, expr: ExprId, op: StepOp, target: ExprId, want: Want) -> Rvalue {
        let op = if matches!(op, StepOp::PreIncrement | StepOp::PostIncrement) {
            BinaryOp::Add
        } else {
            BinaryOp::Sub
        };
        let target_ty = self.type_of(target);
        let repr = self.repr(target_ty);
        let value_ty = if repr.is_int() && repr.bits < 32 {
            Type::INT
        } else {
            target_ty.unqualified()
        };
        let value = if repr.is_int() {
            Rvalue::Scalar(Operand::Int(1))
        } else {
            self.integer(1, value_ty)
        };
        self.update(
            expr,
            target,
            Update {
                op,
                target_ty,
                value,
                value_ty,
                is_real: true,
                written: None,
            },
            want,
        )
    }

    fn update(&mut self, expr: ExprId, target: ExprId, update: Update, want: Want) -> Rvalue {
        let ty = update.target_ty;
        let place = self.place_for(target, Usage::Load);
        self.code.at = self.unit[expr].at;
        if ty.is_atomic() {
            return self.update_atomic(place.object().address, update, want);
        }
        let mut old = self.load(place, ty);
        if want == Want::Old && matches!((place, old), (Lvalue::Var(_), _) | (_, Rvalue::Memory(_)))
        {
            let saved = self.detached(old, ty);
            let new = self.updated(old, update);
            self.store(place, ty, new);
            return saved;
        }
        let new = self.updated(old, update);
        self.store(place, ty, new);
        if want == Want::New {
            old = self.stored(place, ty, new);
        }
        old
    }

    /// The new value of an object that held `old`.
    pub(super) fn updated(
        &mut self,
        old: Rvalue,
        Update {
            op,
            target_ty,
            value,
            value_ty,
            is_real,
            written,
        }: Update,
    ) -> Rvalue {
        if let TypeKind::Pointer(_) = self.types.kind(target_ty) {
            return Rvalue::Scalar(self.advanced(op, target_ty, old.scalar(), value.scalar()));
        }
        let left = self.convert(old, target_ty, value_ty);
        let result = if self.repr(value_ty).class == ValueClass::Complex {
            let are_real = [self.repr(target_ty).class != ValueClass::Complex, is_real];
            self.complex_binary(op, value_ty, [left.address(), value.address()], are_real)
        } else if self.is_sanitized() && !target_ty.is_atomic() {
            let right = written.unwrap_or(WrittenOperand {
                value,
                ty: value_ty,
            });
            self.sanitized_binary(op, value_ty, left, right)
        } else {
            self.binary(op, value_ty, left, value)
        };
        if self.is_sanitized() {
            self.check_conversion(result, value_ty, target_ty);
        }
        self.convert(result, value_ty, target_ty)
    }
}
