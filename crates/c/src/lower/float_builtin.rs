//! The builtins that classify floats and work on their signs, for every format.

use super::Lowering;
use super::arithmetic::float_cond;
use super::call::ArgumentValues;
use super::long_float::SIGN_BIT;
use super::value::Rvalue;
use crate::tree::{Builtin, ExprId};
use crate::types::{FloatFormat, Type};
use limpide_ir::BinaryOp::{And, Or, UShr};
use limpide_ir::Type::{F32, I8, I32, I64};
use limpide_ir::{self as ir, Access, Cond, Conversion, Operand, Test, UnaryOp};

/// The bits of infinity, and of the least normal number.
fn landmarks(format: FloatFormat) -> (u128, u128) {
    match format {
        FloatFormat::Half => (0x1f << 10, 1 << 10),
        FloatFormat::Single => (0xff << 23, 1 << 23),
        FloatFormat::Double => (0x7ff << 52, 1 << 52),
        FloatFormat::X87 => (0xffff << 63, 3 << 63),
        FloatFormat::Quad => (0x7fff << 112, 1 << 112),
    }
}

impl Lowering<'_> {
    pub(super) fn float_builtin(
        &mut self,
        expr: ExprId,
        builtin: Builtin,
        arguments: &[ExprId],
    ) -> Rvalue {
        let mut values = ArgumentValues::new();
        self.evaluate_arguments(arguments, &mut values);
        self.code.at = self.unit[expr].at;
        let first = values[0].0;
        let (last, ty) = values[values.len() - 1];
        let test = match builtin {
            Builtin::Abs => return self.float_unary(UnaryOp::FAbs, ty, first),
            Builtin::CopySign => return self.copy_sign(first, last, ty),
            Builtin::SignBit => return Rvalue::Scalar(self.sign_bit(first, ty)),
            Builtin::IsNan | Builtin::IsUnordered => {
                self.float_compare(Cond::FUnordered, ty, first, last)
            }
            Builtin::QuietCompare(op) => {
                self.float_compare(float_cond(op).quiet(), ty, first, last)
            }
            Builtin::IsLessOrGreater => {
                let [less, greater] = [Cond::FQuietLt, Cond::FQuietGt]
                    .map(|cond| self.float_compare(cond, ty, first, last));
                self.code.joined(Or, less, greater)
            }
            _ => return Rvalue::Scalar(self.classify(builtin, &values, last, ty)),
        };
        Rvalue::Scalar(self.code.compare(test))
    }

    /// The builtins that depend on how large `x` is.
    fn classify(
        &mut self,
        builtin: Builtin,
        arguments: &[(Rvalue, Type)],
        x: Rvalue,
        ty: Type,
    ) -> Operand {
        let (infinity, least_normal) =
            landmarks(self.types.float_format(ty).expect("the operand is a float"));
        let magnitude = self.float_unary(UnaryOp::FAbs, ty, x);
        let is = |this: &mut Self, cond: Cond, bound| {
            let bound = this.float(bound, ty);
            this.float_compare(cond.quiet(), ty, magnitude, bound)
        };
        let test = match builtin {
            Builtin::IsFinite => is(self, Cond::FLt, infinity),
            Builtin::IsNormal => {
                let finite = is(self, Cond::FLt, infinity);
                let large = is(self, Cond::FGe, least_normal);
                self.code.joined(And, finite, large)
            }
            Builtin::IsInfinite => {
                let negative = Test::nonzero(I32, self.sign_bit(x, ty));
                let sign = self
                    .code
                    .select(I32, negative, Operand::Int(-1), Operand::Int(1));
                let infinite = is(self, Cond::FEq, infinity);
                return self.code.select(I32, infinite, sign, Operand::Int(0));
            }
            _ => {
                // Each class overrides the one before: infinite, normal, subnormal, zero. A NaN is in none.
                let classes = [
                    (Cond::FEq, infinity),
                    (Cond::FLt, infinity),
                    (Cond::FLt, least_normal),
                    (Cond::FEq, 0),
                ];
                return classes.into_iter().zip(&arguments[1..]).fold(
                    arguments[0].0.scalar(),
                    |answer, ((cond, bound), class)| {
                        let belongs = is(self, cond, bound);
                        self.code.select(I32, belongs, class.0.scalar(), answer)
                    },
                );
            }
        };
        self.code.compare(test)
    }

    /// A `float` or `double` as an integer, and that integer's type.
    fn float_bits(&mut self, value: Operand, ty: Type) -> (Operand, ir::Type) {
        let float = self.repr(ty).register;
        let int = if float == F32 { I32 } else { I64 };
        (
            self.code.convert(Conversion::Bitcast, float, int, value),
            int,
        )
    }

    fn sign_bit(&mut self, value: Rvalue, ty: Type) -> Operand {
        let (word, word_ty, position) = match value {
            Rvalue::Scalar(value) => {
                let (bits, int) = self.float_bits(value, ty);
                (bits, int, int.bits() - 1)
            }
            _ => {
                let byte = self.sign_byte(value.address(), ty);
                (
                    self.code.load(byte, Access::plain(I8)),
                    I32,
                    SIGN_BIT.ilog2(),
                )
            }
        };
        let bit = self.code.binary_with(UShr, word_ty, word, position.into());
        self.code.resize(bit, word_ty, I32, false)
    }

    pub(super) fn copy_sign(&mut self, magnitude: Rvalue, sign: Rvalue, ty: Type) -> Rvalue {
        let combined = |this: &mut Self, int, magnitude, sign, sign_bit: i64| {
            let magnitude = this.code.binary_with(And, int, magnitude, !sign_bit);
            let sign = this.code.binary_with(And, int, sign, sign_bit);
            this.code.binary(Or, int, magnitude, sign)
        };
        let Rvalue::Scalar(magnitude) = magnitude else {
            let byte = self.sign_byte(sign.address(), ty);
            let sign = self.code.load(byte, Access::plain(I8));
            return self.with_sign_byte(magnitude.address(), ty, |this, byte| {
                combined(this, I32, byte, sign, SIGN_BIT)
            });
        };
        let (magnitude, int) = self.float_bits(magnitude, ty);
        let (sign, _) = self.float_bits(sign.scalar(), ty);
        let bits = combined(self, int, magnitude, sign, 1 << (int.bits() - 1));
        let float = self.repr(ty).register;
        Rvalue::Scalar(self.code.convert(Conversion::Bitcast, int, float, bits))
    }
}
