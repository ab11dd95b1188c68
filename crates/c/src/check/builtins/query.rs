//! The builtins that ask what the compiler knows of an expression, or of the place where they stand.

use super::{BuiltinCall, BuiltinForm};
use crate::check::Checker;
use crate::constant;
use crate::tree::{AddressBase, Builtin, ExprId, ExprKind};
use crate::types::{Type, TypeKind};
use limpide_ir::Level;
use limpide_source::Loc;

impl Checker<'_> {
    /// `__builtin_LINE`, `__builtin_FILE` and `__builtin_FUNCTION`.
    pub(super) fn source_position(
        &mut self,
        form: BuiltinForm,
        call: &BuiltinCall,
    ) -> Option<ExprId> {
        let at = call.at;
        self.arity(call, 0, 0)?;
        let position = self.pp.sources.position(at)?;
        let value = match form {
            BuiltinForm::Line => self.int(position.line.into(), Type::INT, at),
            BuiltinForm::File => {
                let name = self.pp.file_macro(at);
                self.constant_string(name.as_bytes(), at)
            }
            _ => self.function_name(at),
        };
        Some(self.value(value))
    }

    pub(super) fn constant_p(&mut self, operand: ExprId, at: Loc) -> ExprId {
        let is_constant = match constant::truth(&self.unit, operand)
            .and_then(|_| constant::required(&self.unit, operand))
        {
            Some(constant::ConstantValue::Address(address)) => {
                matches!(address.base, AddressBase::String(..)) && address.addend == 0
            }
            value => value.is_some(),
        };
        let is_optimized = self
            .body
            .global
            .is_some_and(|function| self.unit.settings_of(function).level != Level::O0);
        // A call is never evaluated here, so what this guards is known to be dead, and gets no warnings.
        let is_call = matches!(self.unit[operand].kind, ExprKind::Call(..));
        if is_constant || is_call || !is_optimized {
            return self.int(is_constant.into(), Type::INT, at);
        }
        self.builtin_node(Builtin::ConstantP, &[operand], Type::INT, at)
    }

    /// GCC's number for the class of an argument's type.
    pub(super) fn type_class(&self, operand: ExprId) -> i128 {
        let types = self.types();
        match types.kind(self.ty(operand)) {
            TypeKind::Void => 0,
            TypeKind::Int(_) | TypeKind::Enum(_) | TypeKind::BitInt(_) | TypeKind::HugeInt(_) => 1,
            TypeKind::Pointer(_) | TypeKind::NullPtr => 5,
            TypeKind::Float(_) => 8,
            TypeKind::Complex(_) => 9,
            TypeKind::Record(record) => 12 + i128::from(types.records[record].is_union),
            _ => -1,
        }
    }
}
