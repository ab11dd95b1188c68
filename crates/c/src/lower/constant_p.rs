//! `__builtin_constant_p` of what only the optimizer can tell.
//!
//! The operand is not to be evaluated, but the question needs its value. So it is computed if that is harmless, and the
//! code is dropped along with the question.

use super::Lowering;
use crate::tree::{ExprId, ExprKind};
use limpide_ir::Type::I32;
use limpide_ir::{Hint, Intrinsic, Operand, Test};

impl Lowering<'_> {
    pub(super) fn is_constant(&mut self, operand: ExprId) -> Operand {
        if !self.is_optimized() || !self.repr(self.type_of(operand)).is_scalar() {
            Operand::Int(0)
        } else if self.is_harmless(operand, 0) {
            let value = self.scalar(operand);
            self.ask_about(operand, value)
        } else if self.is_character_in_memory(operand) {
            self.is_constant_character(operand)
        } else {
            Operand::Int(0)
        }
    }

    fn ask_about(&mut self, operand: ExprId, value: Operand) -> Operand {
        let question = Intrinsic::IsConstant(self.repr(self.type_of(operand)).register);
        self.code.intrinsic(question, &[value], Some(I32))
    }

    fn is_character_in_memory(&self, operand: ExprId) -> bool {
        let ty = self.type_of(operand);
        matches!(
            self.unit[operand].kind,
            ExprKind::Deref(_) | ExprKind::Index(..)
        ) && self.types.size_of(ty) == 1
            && !ty.is_volatile()
            && !ty.is_atomic()
            && self.has_harmless_address(operand, 0)
    }

    /// `__builtin_constant_p(*text)` asks whether a string is known. Reading is harmless only within an object, so this
    /// becomes `__builtin_object_size(text, 2) != 0 && __builtin_constant_p(*text)`.
    fn is_constant_character(&mut self, operand: ExprId) -> Operand {
        let place = self.place(operand);
        let address = self.pointer_to(place.object().address);
        let least_size = Intrinsic::ObjectSize {
            kind: 2,
            dynamic: false,
        };
        let room = self
            .code
            .intrinsic(least_size, &[address], Some(self.pointer));
        let answer = self.code.merge_variable(I32, Operand::Int(0));
        let readable = self.code.new_block();
        let done = self.code.new_block();
        self.code.branch(
            Test::nonzero(self.pointer, room),
            readable,
            done,
            Hint::None,
        );
        self.code.resume(readable);
        let character = self.load(place, self.type_of(operand)).scalar();
        let is_constant = self.ask_about(operand, character);
        self.code.assign(answer, is_constant);
        self.code.jump(done);
        self.code.resume(done);
        answer.into()
    }
}
