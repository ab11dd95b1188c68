//! `_Float16`, whose two bytes stay in memory until the optimizer makes an integer variable of them.
//!
//! Its only operations are the conversions to and from `float`: one instruction each where the function has those, and
//! otherwise calls. Arithmetic by way of `float` rounds twice, but gives the same result as rounding once, since `float`
//! has more than twice as many bits (Figueroa, "When is double rounding innocuous?").

use super::Lowering;
use super::value::{Rvalue, ValueClass};
use crate::constant::float;
use crate::tree::BinaryOp;
use crate::types::{FloatFormat, Type};
use limpide_abi::{HalfInstructions, Platform};
use limpide_ir::BinaryOp::{Add, And, Or};
use limpide_ir::Type::{F32, F64, I16, I64, V128};
use limpide_ir::{
    self as ir, Access, Conversion, Intrinsic, MachineOp, Operand, VectorOp, VectorWidth,
};

impl Lowering<'_> {
    pub(super) fn half_of_bits(&mut self, bits: Operand, ty: Type) -> Rvalue {
        let half = self.temporary(ty);
        self.code.store(half, bits, Access::plain(I16));
        Rvalue::Memory(half)
    }

    pub(super) fn half_to_float(&mut self, value: Rvalue, ty: Type) -> Rvalue {
        let Some(extend) = self.half_instruction(|instructions| instructions.extend) else {
            return self.call_runtime("__extendhfsf2", &[(value, ty)], Type::FLOAT);
        };
        let bits = self.code.load(value.address(), Access::plain(I16));
        Rvalue::Scalar(self.convert_lanes(extend, bits, I16, F32))
    }

    /// From any other real type.
    pub(super) fn convert_to_half(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        let source = self.repr(from);
        let single = match source.class {
            ValueClass::X87 | ValueClass::Quad => return self.convert_by_call(value, from, to),
            ValueClass::Float if source.register == F64 => {
                let odd = self.rounded_to_odd(value.scalar());
                self.convert(Rvalue::Scalar(odd), from, Type::FLOAT)
            }
            // An integer that a `float` must round is too large for a half anyway.
            _ => self.convert(value, from, Type::FLOAT),
        };
        if let Operand::F32(bits) = single.scalar()
            && !self.code.float_mode().minds_rounding()
        {
            let bits = float::convert(FloatFormat::Single, bits.into(), FloatFormat::Half);
            return self.float(bits, to);
        }
        let Some(truncate) = self.half_instruction(|instructions| instructions.truncate) else {
            return self.call_runtime("__truncsfhf2", &[(single, Type::FLOAT)], to);
        };
        let bits = self.convert_lanes(truncate, single.scalar(), F32, I16);
        self.half_of_bits(bits, to)
    }

    /// Cuts a `double` to the bits of a `float`, and sets the last of them if any that it lost was set. What was just
    /// above a tie between two halves then stays above it, where rounding to nearest would have moved it onto the tie.
    fn rounded_to_odd(&mut self, double: Operand) -> Operand {
        const LOST: i64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
        let code = &mut self.code;
        let bits = code.convert(Conversion::Bitcast, F64, I64, double);
        let lost = code.binary_with(And, I64, bits, LOST);
        let sticky = code.binary_with(Add, I64, lost, LOST);
        let marked = code.binary(Or, I64, bits, sticky);
        let kept = code.binary_with(And, I64, marked, !LOST);
        code.convert(Conversion::Bitcast, I64, F64, kept)
    }

    pub(super) fn half_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
    ) -> Rvalue {
        let left = self.half_to_float(left, ty);
        let right = self.half_to_float(right, ty);
        let result = self.binary(op, Type::FLOAT, left, right);
        self.convert_to_half(result, Type::FLOAT, ty)
    }

    /// One of the target's conversions, if this function may use it.
    fn half_instruction(&self, choose: fn(HalfInstructions) -> &'static str) -> Option<MachineOp> {
        let instructions = Platform::of(self.target).half_instructions?;
        let op = MachineOp::named(self.target, choose(instructions));
        let op = op.expect("the platform names an instruction of its target");
        let is_available = op
            .missing_feature(self.code.func.settings.features)
            .is_none()
            && self.options.runner != ir::vendor::Runner::Interpreter;
        let immediates = [instructions.current_rounding, 0];
        is_available.then(|| match op.signature().immediates {
            0 => op,
            _ => MachineOp { immediates, ..op },
        })
    }

    /// The instructions work on vectors. All lanes get the value, so that none raises an exception of its own.
    fn convert_lanes(
        &mut self,
        op: MachineOp,
        value: Operand,
        from: ir::Type,
        to: ir::Type,
    ) -> Operand {
        let code = &mut self.code;
        let lanes = code.vector(VectorOp::Splat(from), VectorWidth::V128, &[value]);
        let converted = code.intrinsic(Intrinsic::Machine(op), &[lanes], Some(V128));
        code.vector(VectorOp::Extract(to, 0), VectorWidth::V128, &[converted])
    }
}
