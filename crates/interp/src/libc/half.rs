//! The conversions of `_Float16` in the compiler's support library.

use super::{Args, FunctionTable};
use crate::RunResult;
use crate::machine::Interpreter;
use rustc_apfloat::ieee::{Half, Single};
use rustc_apfloat::{Float, FloatConvert};

pub(super) const FUNCTIONS: FunctionTable = &[
    ("__extendhfsf2", convert::<Half, Single>),
    ("__truncsfhf2", convert::<Single, Half>),
];

fn convert<From: FloatConvert<To>, To: Float>(m: &mut Interpreter, args: Args) -> RunResult<u64> {
    let bits = args.word(0) & ((1 << From::BITS) - 1);
    let result = From::from_bits(bits.into()).convert_r(m.floats.direction, &mut false);
    m.floats.raise(result.status)?;
    Ok(result.value.to_bits() as u64)
}
