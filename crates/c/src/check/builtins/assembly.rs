//! The builtins that are a few instructions of the platform's own, such as `__builtin_thread_pointer`.

use super::BuiltinCall;
use crate::check::Checker;
use crate::tree::{Builtin, ExprId};
use crate::types::Type;
use limpide_abi::AssemblyOperand;

impl Checker<'_> {
    /// `index` is among the platform's builtins.
    pub(super) fn assembly_builtin(&mut self, index: u8, call: &BuiltinCall) -> Option<ExprId> {
        let at = call.at;
        let builtin = Builtin::Assembly(index);
        let described = &self.platform().builtins.assembly[usize::from(index)];
        if described.name == "speculation_safe_value" {
            return self.speculation_safe_value(builtin, call);
        }
        let count = usize::from(described.operand == AssemblyOperand::UnsignedArgument);
        self.arity(call, count, count)?;
        let pointer = self.unit.types.pointer_to(Type::VOID);
        Some(match described.operand {
            AssemblyOperand::Nothing => self.builtin_node(builtin, &[], Type::VOID, at),
            AssemblyOperand::PointerResult => self.builtin_node(builtin, &[], pointer, at),
            AssemblyOperand::UnsignedResult => {
                let word = self.builtin_node(builtin, &[], Type::SIZE, at);
                self.cast(Type::UNSIGNED, word, at)
            }
            AssemblyOperand::UnsignedArgument => {
                let value = self.argument(call, 0, Type::UNSIGNED);
                let word = self.convert(value, Type::SIZE);
                self.builtin_node(builtin, &[word], Type::VOID, at)
            }
            AssemblyOperand::FrameAddress => {
                let frame = self.own_frame_address(at);
                self.builtin_node(builtin, &[frame], Type::VOID, at)
            }
        })
    }

    /// The value, after a `barrier` that no speculation passes. So the value for a wrong guess is never needed.
    fn speculation_safe_value(&mut self, barrier: Builtin, call: &BuiltinCall) -> Option<ExprId> {
        self.arity(call, 1, 2)?;
        let ty = self.ty(call.arguments[0]);
        if !self.types().is_integer(ty) && !self.types().is_pointer(ty) {
            return self.misuse(call, 0, "an integer or a pointer");
        }
        let (saving, saved) = self.save(call.arguments[0]);
        let barrier = self.builtin_node(barrier, &[], Type::VOID, call.at);
        let safe = self.comma(barrier, saved, call.at);
        let safe = self.after_hints(call, safe);
        Some(self.comma(saving, safe, call.at))
    }
}
