//! The builtins that only x86-64 has: questions about the processor, which libgcc answers, and `pause`.

use super::Call;
use crate::check::Checker;
use crate::tree::*;
use crate::types::{ArrayLength, Type};
use limpide_source::Loc;

/// The features in the order of their bits in the last word of `__cpu_model`.
const FEATURES: &str = "\
    cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 aes pclmul \
    avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps \
    avx512vpopcntdq avx512vbmi2";
const CPU_MODEL_WORDS: u64 = 4;

#[derive(Clone, Copy)]
pub(super) enum Form {
    CpuInit,
    CpuSupports,
    Pause,
}

impl Form {
    pub fn named(name: &[u8]) -> Option<Form> {
        match name {
            b"__builtin_cpu_init" => Some(Form::CpuInit),
            b"__builtin_cpu_supports" => Some(Form::CpuSupports),
            b"__builtin_ia32_pause" => Some(Form::Pause),
            _ => None,
        }
    }
}

impl Checker<'_> {
    pub(super) fn x86_builtin(&mut self, form: Form, call: &Call) -> Option<ExprId> {
        let at = call.at;
        Some(match form {
            Form::CpuInit => {
                self.arity(call, 0, 0)?;
                let ty = self.unit.types.function(Type::INT, &[], false, true);
                let function = self.support_symbol("__cpu_indicator_init", ty, at);
                self.call(function, &mut [], at)
            }
            Form::CpuSupports => {
                let [feature] = self.exactly(call)?;
                let Some(name) = self.literal_text(feature) else { return self.misuse(call, 0, "a string literal") };
                let Some(bit) = FEATURES.split(' ').position(|known| known.as_bytes() == &self.unit[name]) else {
                    return Some(self.reject(self.at(feature), "asking for this processor feature is not supported"));
                };
                let ty = self.unit.types.array_of(Type::INT, ArrayLength::Fixed(CPU_MODEL_WORDS));
                let model = self.support_symbol("__cpu_model", ty, at);
                let [last, bit, one] =
                    [CPU_MODEL_WORDS - 1, bit as u64, 1].map(|value| self.int(value.into(), Type::INT, at));
                let word = self.index(model, last, at);
                let shifted = self.binary(BinaryOp::Shr, word, bit, at);
                self.binary(BinaryOp::BitAnd, shifted, one, at)
            }
            Form::Pause => {
                self.arity(call, 0, 0)?;
                let [template, memory] =
                    ["pause", "memory"].map(|text| List::append(&mut self.unit.bytes, text.bytes()));
                let (outputs, inputs, labels) = Default::default();
                let asm =
                    Asm { template, basic: false, volatile: true, outputs, inputs, clobbers: vec![memory], labels };
                let (first, asm) = (self.statements.len(), self.unit.asms.push(asm));
                self.emit(StmtKind::Asm(asm), at);
                self.statement_expression(first, None, at)
            }
        })
    }

    fn support_symbol(&mut self, name: &str, ty: Type, at: Loc) -> ExprId {
        let name = self.pp.names.intern(name);
        let global = self.new_global(name, ty, Loc::NONE, Linkage::External);
        self.global(global, at)
    }
}
