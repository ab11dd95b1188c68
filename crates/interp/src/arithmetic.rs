//! Scalar arithmetic: the results of [`fold`], with provenance, undefined cases and floating-point exceptions.

use crate::machine::Interpreter;
use crate::value::RuntimeValue;
use crate::{Bits, RunResult, undefined};
use limpide_ir::text::Spelled;
use limpide_ir::{BinaryOp, Conversion, Operand, Test, Type, UnaryOp, fold};

#[inline]
fn constant(ty: Type, value: RuntimeValue) -> Operand {
    Operand::from_bits(ty, value.bits as u64)
}

/// A result that the IR leaves unspecified is zero.
#[inline]
fn bits_of(folded: Option<Operand>) -> Bits {
    folded.and_then(Operand::bits).unwrap_or(0).into()
}

/// Fails if the signed result does not fit.
#[inline]
pub(crate) fn check_overflow(
    op: BinaryOp,
    ty: Type,
    left: RuntimeValue,
    right: RuntimeValue,
) -> RunResult {
    let left = ty.signed(left.bits as i64);
    let right = ty.signed(right.bits as i64);
    let exact = match op {
        BinaryOp::Add => i128::from(left) + i128::from(right),
        BinaryOp::Sub => i128::from(left) - i128::from(right),
        BinaryOp::Mul => i128::from(left) * i128::from(right),
        BinaryOp::Shl => i128::from(left) << (right as u32 % ty.bits()),
        _ => return Ok(()),
    };
    if exact == ty.signed(exact as i64).into() {
        return Ok(());
    }
    undefined(format!(
        "signed overflow: {left} {} {right} does not fit in {} bits",
        op.spelling(),
        ty.bits()
    ))
}

impl Interpreter<'_> {
    #[inline]
    pub(crate) fn unary(
        &mut self,
        op: UnaryOp,
        ty: Type,
        value: RuntimeValue,
    ) -> RunResult<RuntimeValue> {
        let bits = match op {
            UnaryOp::FSqrt if self.floats.is_watched => self.floats.square_root(ty, value.bits)?,
            _ => bits_of(fold::unary(op, ty, constant(ty, value))),
        };
        Ok(RuntimeValue {
            bits,
            provenance: self.mix(&[value]),
        })
    }

    /// The bits alone, since the provenance depends on the instruction's mark.
    #[inline]
    pub(crate) fn binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: RuntimeValue,
        right: RuntimeValue,
    ) -> RunResult<Bits> {
        if self.floats.is_watched && op.is_float() {
            return self.floats.binary(op, ty, left.bits, right.bits);
        }
        let right = constant(ty, right);
        match fold::binary(op, ty, constant(ty, left), right) {
            None if right == Operand::Int(0) => undefined("division by zero"),
            None if op.is_division() => undefined("the least integer is divided by -1"),
            result => Ok(bits_of(result)),
        }
    }

    #[inline]
    pub(crate) fn convert_value(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        value: RuntimeValue,
    ) -> RunResult<RuntimeValue> {
        let provenance = self.mix(&[value]);
        if op.changes_provenance() {
            return Ok(RuntimeValue::exposed(value.bits));
        }
        let involves_float = op != Conversion::Bitcast && (from.is_float() || to.is_float());
        let bits = if self.floats.is_watched && involves_float {
            self.floats.convert(op, from, to, value.bits)?
        } else {
            bits_of(fold::convert(op, from, to, constant(from, value)))
        };
        Ok(RuntimeValue { bits, provenance })
    }

    #[inline]
    pub(crate) fn holds(&mut self, test: Test) -> RunResult<bool> {
        let left = self.value(test.left);
        let right = self.value(test.right);
        if self.floats.is_watched {
            self.floats
                .compare(test.cond, test.ty, left.bits, right.bits)?;
        }
        Ok(fold::test(Test {
            left: constant(test.ty, left),
            right: constant(test.ty, right),
            ..test
        }) == Some(true))
    }
}
