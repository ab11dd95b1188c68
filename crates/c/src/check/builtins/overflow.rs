//! `__builtin_add_overflow` and its kind.

use super::BuiltinCall;
use crate::check::Checker;
use crate::constant;
use crate::tree::{Builtin, ExprId, ExprKind};
use crate::types::{IntegerWidth, Type};

impl Checker<'_> {
    /// `fixed` is the type of the operands, if the name tells it.
    pub(super) fn overflow(
        &mut self,
        builtin: Builtin,
        fixed: Option<Type>,
        call: &mut BuiltinCall,
    ) -> Option<ExprId> {
        self.arity(call, 3, 3)?;
        if let Some(ty) = fixed {
            for (index, ty) in [ty, ty, self.unit.types.pointer_to(ty)]
                .into_iter()
                .enumerate()
            {
                call.arguments[index] = self.argument(call, index, ty);
            }
        }
        let types = self.types();
        if let Some(index) = (0..2).find(|&index| !types.is_integer(self.ty(call.arguments[index])))
        {
            return self.misuse(call, index, "an integer");
        }
        let result = types.pointee(self.ty(call.arguments[2]));
        if !result.is_some_and(|ty| types.is_integer(ty) && !types.is_bool(ty) && !ty.is_const()) {
            return self.misuse(call, 2, "a pointer to an integer that can be written");
        }
        Some(self.builtin_node(builtin, call.arguments, Type::BOOL, call.at))
    }

    /// The `_p` forms, whose last argument only shows the type of the result.
    pub(super) fn would_overflow(
        &mut self,
        builtin: Builtin,
        call: &mut BuiltinCall,
    ) -> Option<ExprId> {
        let at = call.at;
        let [.., sample] = self.exactly::<3>(call)?;
        let ty = if self.bit_field(sample).is_some() {
            self.exact_bit_field_type(sample)?
        } else {
            self.ty(sample)
        };
        if let Some(overflows) = self.constant_overflow(builtin, call, ty) {
            let answer = self.int(overflows.into(), Type::BOOL, at);
            let is_constant = constant::truth(&self.unit, sample).is_some();
            return Some(if is_constant {
                answer
            } else {
                self.comma(sample, answer, at)
            });
        }
        let result = self.temporary(ty.unqualified(), at);
        let result = self.node(ExprKind::Local(result), ty.unqualified(), at);
        call.arguments[2] = self.address_of(result, at);
        let overflows = self.overflow(builtin, None, call)?;
        Some(self.comma(sample, overflows, at))
    }

    /// Whether the operation overflows the type `ty`, if its operands are constants.
    fn constant_overflow(&self, builtin: Builtin, call: &BuiltinCall, ty: Type) -> Option<bool> {
        let types = self.types();
        let width = types.width(ty).filter(|_| !types.is_bool(ty))?;
        let operand = |index: usize| {
            let expr =
                Some(call.arguments[index]).filter(|&expr| types.is_integer(self.ty(expr)))?;
            constant::any_integer(&self.unit, expr)
        };
        let exact = match builtin {
            Builtin::AddOverflow => operand(0)? + operand(1)?,
            Builtin::SubOverflow => operand(0)? - operand(1)?,
            _ => operand(0)? * operand(1)?,
        };
        Some(constant::wrap(exact.clone(), width) != exact)
    }

    pub(super) fn exact_bit_field_type(&mut self, field: ExprId) -> Option<Type> {
        let width = IntegerWidth {
            bits: self.bit_field(field)?.width,
            signed: self.types().is_signed(self.ty(field)),
        };
        Some(self.unit.types.bit_int(width))
    }
}
