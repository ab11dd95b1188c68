//! The builtins that only x86-64 has: questions about the processor, which libgcc answers, and a few more.

use super::BuiltinCall;
use crate::check::Checker;
use crate::tree::*;
use crate::types::{ArrayLength, Type, TypeKind};
use limpide_ir::{Features, FunctionVersion};
use limpide_source::Loc;

/// Libgcc keeps the first features in the last word of `__cpu_model`, and the others in `__cpu_features2`.
const CPU_MODEL_WORDS: u32 = 4;
const MORE_FEATURE_WORDS: u32 = 3;

/// The names that `__builtin_cpu_is` does not share with `target_clones`: which word of `__cpu_model` has which number.
#[rustfmt::skip]
const FAMILIES: &[(&str, u32, u32)] = &[
    ("intel", 0, 1), ("amd", 0, 2), ("amdfam10h", 1, 4), ("amdfam15h", 1, 5), ("amdfam17h", 1, 10), ("amdfam19h", 1, 15),
    ("nehalem", 2, 1), ("barcelona", 2, 4), ("shanghai", 2, 5), ("istanbul", 2, 6),
];

#[derive(Clone, Copy)]
pub(super) enum X86Form {
    CpuInit,
    CpuIs,
    CpuSupports,
    /// The stack pointer of the caller, before the call.
    CallFrameAddress,
    ExtractLane,
}

impl X86Form {
    pub fn named(name: &[u8]) -> Option<X86Form> {
        match name {
            b"cpu_init" => Some(X86Form::CpuInit),
            b"cpu_is" => Some(X86Form::CpuIs),
            b"cpu_supports" => Some(X86Form::CpuSupports),
            b"dwarf_cfa" => Some(X86Form::CallFrameAddress),
            _ if name.starts_with(b"ia32_vec_ext_") => Some(X86Form::ExtractLane),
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
                self.call_support("__cpu_indicator_init", &[], &mut [], Type::INT, at)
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
                let word = self.word_of(symbol, length, index, at);
                let [bit, one] = [bit % 32, 1].map(|value| self.int(value.into(), Type::INT, at));
                let shifted = self.binary(BinaryOp::Shr, word, bit, at);
                self.binary(BinaryOp::BitAnd, shifted, one, at)
            }
            X86Form::CpuIs => self.cpu_is(call)?,
            X86Form::CallFrameAddress => {
                self.arity(call, 0, 0)?;
                // The caller's frame pointer and the return address lie between.
                let frame = self.own_frame_address(at);
                let distance = self.int(16, Type::PTRDIFF, at);
                self.node(ExprKind::PointerAdd(frame, distance), self.ty(frame), at)
            }
            X86Form::ExtractLane => {
                let [vector, _] = self.exactly(call)?;
                let TypeKind::Vector(_, lanes) = self.types().kind(self.ty(vector)) else {
                    return self.misuse(call, 0, "a vector");
                };
                let index = self.small_constant(call, 1, i128::from(lanes) - 1)?;
                let lane = self.index(vector, index, at);
                self.rvalue(lane, at)
            }
        })
    }

    fn cpu_is(&mut self, call: &BuiltinCall) -> Option<ExprId> {
        let [literal] = self.exactly(call)?;
        let Some(name) = self.literal_text(literal) else {
            return self.misuse(call, 0, "a string literal");
        };
        let name = String::from_utf8_lossy(&self.unit[name]);
        let listed = FAMILIES.iter().find(|family| family.0 == name);
        let listed = listed.map(|&(_, index, number)| (index, number));
        let as_version = || {
            let probe =
                FunctionVersion::named(&format!("arch={name}"), self.options.target)?.probe();
            (probe.mask == u32::MAX).then_some((probe.offset as u32 / 4, probe.value))
        };
        let Some((index, number)) = listed.or_else(as_version) else {
            return Some(self.reject(self.at(literal), "no processor of this name is known"));
        };
        let word = self.word_of("__cpu_model", CPU_MODEL_WORDS, index, call.at);
        let number = self.int(number.into(), Type::INT, call.at);
        Some(self.binary(BinaryOp::Eq, word, number, call.at))
    }

    /// An element of one of libgcc's arrays.
    fn word_of(&mut self, symbol: &str, length: u32, index: u32, at: Loc) -> ExprId {
        let ty = self
            .unit
            .types
            .array_of(Type::INT, ArrayLength::Fixed(length.into()));
        let words = self.support_symbol(symbol, ty, at);
        let index = self.int(index.into(), Type::INT, at);
        self.index(words, index, at)
    }
}
