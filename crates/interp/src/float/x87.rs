//! `long double`: x86-64's arithmetic on 80 bits, whose operands lie in memory.

use super::{rounded, signed_range};
use crate::machine::Interpreter;
use crate::value::RuntimeValue;
use crate::{Bits, RunResult};
use limpide_abi::FloatFormat;
use limpide_ir::{Cond, Operand, Test, Type, UnaryOp, X87Op, fold};
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, Round, Status};

const X87_BYTES: u32 = 10;

impl Interpreter<'_> {
    /// The double nearest to the target's `long double` with these bits.
    pub(crate) fn narrow_long_double(&self, bits: Bits) -> f64 {
        let nearest = Round::NearestTiesToEven;
        let double: Double = match self.platform().model.long_double {
            FloatFormat::X87 => {
                rounded::convert(Extended::from_bits(bits & ((1 << 80) - 1)), nearest).value
            }
            _ => rounded::convert(Quad::from_bits(bits), nearest).value,
        };
        f64::from_bits(double.to_bits() as u64)
    }

    pub(crate) fn x87(&mut self, op: X87Op, args: &[RuntimeValue]) -> RunResult<Bits> {
        let direction = self.floats.direction;
        let result = match op {
            X87Op::Binary(op) => rounded::binary(
                op,
                self.extended(args[1])?,
                self.extended(args[2])?,
                direction,
            ),
            X87Op::Unary(UnaryOp::FNeg) => Status::OK.and(-self.extended(args[1])?),
            X87Op::Unary(UnaryOp::FAbs) => Status::OK.and(self.extended(args[1])?.abs()),
            X87Op::Unary(_) => rounded::square_root(self.extended(args[1])?, direction),
            X87Op::From(Type::F32) => rounded::convert(Single::from_bits(args[1].bits), direction),
            X87Op::From(Type::F64) => rounded::convert(Double::from_bits(args[1].bits), direction),
            X87Op::From(_) => Extended::from_i128((args[1].bits as i64).into()),
            X87Op::To(ty) => return self.x87_to(ty, args[0]),
            X87Op::Compare(cond) => return self.x87_compare(cond, args[0], args[1]),
        };
        let bits = self.floats.take_bits(result)?;
        self.store(args[0], X87_BYTES, RuntimeValue::number(bits))?;
        Ok(0)
    }

    fn extended(&mut self, pointer: RuntimeValue) -> RunResult<Extended> {
        Ok(Extended::from_bits(self.load(pointer, X87_BYTES)?.bits))
    }

    fn x87_to(&mut self, ty: Type, pointer: RuntimeValue) -> RunResult<Bits> {
        let value = self.extended(pointer)?;
        let direction = self.floats.direction;
        match ty {
            Type::F32 => self
                .floats
                .take_bits(rounded::convert::<_, Single>(value, direction)),
            Type::F64 => self
                .floats
                .take_bits(rounded::convert::<_, Double>(value, direction)),
            _ => {
                let whole = self.floats.take(rounded::to_integer(
                    value,
                    signed_range(Type::I64),
                    Round::TowardZero,
                ))?;
                Ok(whole.unwrap_or(i64::MIN.into()) as Bits)
            }
        }
    }

    /// Compares with zero a double that stands for the order of the two.
    fn x87_compare(
        &mut self,
        cond: Cond,
        left: RuntimeValue,
        right: RuntimeValue,
    ) -> RunResult<Bits> {
        let order = self.extended(left)?.partial_cmp(&self.extended(right)?);
        let sign = order.map_or(f64::NAN, |order| (order as i8).into());
        let test = Test {
            cond,
            ty: Type::F64,
            left: fold::float(Type::F64, sign),
            right: Operand::F64(0),
        };
        Ok(self.holds(test)?.into())
    }
}
