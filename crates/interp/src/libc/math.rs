//! `<math.h>`, for `double` and `float`, by the host's own functions. Only the root and rounding to
//! integers mind the floating-point environment.

use super::{Args, FunctionTable};
use crate::RunResult;
use crate::machine::Interpreter;
use crate::value::RuntimeValue;
use limpide_ir::{Type, UnaryOp};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;
use std::ops::Rem;

/// Each function in both precisions, from the Rust method and the places of the arguments, and then the others.
macro_rules! functions {
    ($($name:literal $method:ident($($index:literal),+)),+; $($other:expr),+) => {
        &[
            $(
                ($name, |_, a| Ok(f64::$method($(a.double($index)),+).to_bits())),
                (concat!($name, "f"), |_, a| Ok(f32::$method($(f32::from_bits(a.word($index) as u32)),+).to_bits().into())),
            )+
            $($other),+
        ]
    };
}

pub(super) const FUNCTIONS: FunctionTable = functions![
    "sin" sin(0), "cos" cos(0), "tan" tan(0), "asin" asin(0), "acos" acos(0), "atan" atan(0), "atan2" atan2(0, 1),
    "sinh" sinh(0), "cosh" cosh(0), "tanh" tanh(0), "exp" exp(0), "exp2" exp2(0), "expm1" exp_m1(0), "log" ln(0),
    "log2" log2(0), "log10" log10(0), "log1p" ln_1p(0), "pow" powf(0, 1), "cbrt" cbrt(0),
    "hypot" hypot(0, 1), "fabs" abs(0), "floor" floor(0), "ceil" ceil(0), "trunc" trunc(0), "round" round(0),
    "fmod" rem(0, 1), "fmin" min(0, 1), "fmax" max(0, 1), "copysign" copysign(0, 1),
    "fma" mul_add(0, 1, 2);
    ("sqrt", |m, a| square_root(m, Type::F64, a)),
    ("sqrtf", |m, a| square_root(m, Type::F32, a)),
    ("rint", |m, a| Ok(m.floats.round_to_integral(Type::F64, a.word(0).into())? as u64)),
    ("rintf", |m, a| Ok(m.floats.round_to_integral(Type::F32, a.word(0).into())? as u64)),
    ("nearbyint", |m, a| Ok(m.floats.nearby_integer(Type::F64, a.word(0).into()) as u64)),
    ("nearbyintf", |m, a| Ok(m.floats.nearby_integer(Type::F32, a.word(0).into()) as u64)),
    ("lrint", |m, a| Ok(m.floats.round_to_integer(Type::F64, Type::I64, a.word(0).into())? as u64)),
    ("lrintf", |m, a| Ok(m.floats.round_to_integer(Type::F32, Type::I64, a.word(0).into())? as u64)),
    ("lround", |_, a| Ok(a.double(0).round() as i64 as u64)),
    ("ldexp", |_, a| Ok(Double::from_bits(a.word(0).into()).scalbn(a.int(1)).to_bits() as u64)),
    ("frexp", |m, a| {
        let mut exponent = 0;
        let fraction = Double::from_bits(a.word(0).into()).frexp(&mut exponent);
        m.memory.store(a.word(1), 4, if fraction.is_finite_non_zero() { exponent as u128 } else { 0 })?;
        Ok(fraction.to_bits() as u64)
    }),
    ("modf", |m, a| {
        m.memory.store(a.word(1), 8, a.double(0).trunc().to_bits().into())?;
        Ok(if a.double(0).is_infinite() { 0.0 } else { a.double(0).fract() }.copysign(a.double(0)).to_bits())
    })
];

fn square_root(machine: &mut Interpreter, ty: Type, args: Args) -> RunResult<u64> {
    Ok(machine
        .unary(
            UnaryOp::FSqrt,
            ty,
            RuntimeValue::number(args.word(0).into()),
        )?
        .bits as u64)
}
