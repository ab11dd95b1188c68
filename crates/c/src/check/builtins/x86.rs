//! The builtins that only x86-64 has: questions about the processor, which libgcc answers, and `pause`.

use super::BuiltinCall;
use crate::check::Checker;
use crate::tree::*;
use crate::types::{ArrayLength, Type};
use limpide_ir::Features;
use limpide_source::Loc;

/// Libgcc keeps the first features in the last word of `__cpu_model`, and the others in `__cpu_features2`.
const CPU_MODEL_WORDS: u32 = 4;
const MORE_FEATURE_WORDS: u32 = 3;

#[derive(Clone, Copy)]
pub(super) enum X86Form {
    CpuInit,
    CpuSupports,
    Pause,
}

impl X86Form {
    pub fn named(name: &[u8]) -> Option<X86Form> {
        match name {
            b"__builtin_cpu_init" => Some(X86Form::CpuInit),
            b"__builtin_cpu_supports" => Some(X86Form::CpuSupports),
            b"__builtin_ia32_pause" => Some(X86Form::Pause),
            _ => None,
        }
    }
}

impl Checker<'_> {
    pub(super) fn x86_builtin(&mut self, form: X86Form, call: &BuiltinCall) -> Option<ExprId> {
        let at = call.at;
        Some(match form {
            X86Form::CpuInit => {
                self.arity(call, 0, 0)?;
                let ty = self.unit.types.function(Type::INT, &[], false, true);
                let function = self.support_symbol("__cpu_indicator_init", ty, at);
                self.call(function, &mut [], at)
            }
            X86Form::CpuSupports => {
                let [feature] = self.exactly(call)?;
                let Some(name) = self.literal_text(feature) else {
                    return self.misuse(call, 0, "a string literal");
                };
                let Some(bit) =
                    Features::cpu_supports_bit(&String::from_utf8_lossy(&self.unit[name]))
                else {
                    return Some(self.reject(
                        self.at(feature),
                        "asking for this processor feature is not supported",
                    ));
                };
                let (symbol, length, index) = match bit / 32 {
                    0 => ("__cpu_model", CPU_MODEL_WORDS, CPU_MODEL_WORDS - 1),
                    word => ("__cpu_features2", MORE_FEATURE_WORDS, word - 1),
                };
                let ty = self
                    .unit
                    .types
                    .array_of(Type::INT, ArrayLength::Fixed(length.into()));
                let words = self.support_symbol(symbol, ty, at);
                let [index, bit, one] =
                    [index, bit % 32, 1].map(|value| self.int(value.into(), Type::INT, at));
                let word = self.index(words, index, at);
                let shifted = self.binary(BinaryOp::Shr, word, bit, at);
                self.binary(BinaryOp::BitAnd, shifted, one, at)
            }
            X86Form::Pause => {
                self.arity(call, 0, 0)?;
                let name = self.pp.names.intern("_mm_pause");
                let function = self.declare_intrinsic(name, at)?;
                let function = self.global(function, at);
                self.call(function, &mut [], at)
            }
        })
    }

    fn support_symbol(&mut self, name: &str, ty: Type, at: Loc) -> ExprId {
        let name = self.pp.names.intern(name);
        let global = self.new_global(name, ty, Loc::NONE, Linkage::External);
        self.global(global, at)
    }
}
