//! The vector operations that raise exceptions or round, lane by lane.

use super::FloatEnvironment;
use crate::{Bits, RunResult};
use limpide_ir::{BinaryOp, Cond, Conversion, LaneOp, Type, VectorBytes, VectorOp, VectorWidth};

/// Gives the first `count` lanes of a vector these values.
fn set_lanes(
    vector: &mut VectorBytes,
    lane: Type,
    count: usize,
    mut value: impl FnMut(usize) -> RunResult<Bits>,
) -> RunResult {
    for index in 0..count {
        vector.set_lane(lane, index, value(index)? as u64);
    }
    Ok(())
}

impl FloatEnvironment {
    pub fn vector(
        &mut self,
        op: VectorOp,
        width: VectorWidth,
        args: &[VectorBytes],
    ) -> RunResult<VectorBytes> {
        // This is right in the default environment. In any other, the lanes are computed again.
        let mut result = op.evaluate(width, args);
        match op {
            _ if !self.is_watched => {}
            VectorOp::Compare(cond, lane) => self.compare_lanes(cond, lane, width, args)?,
            VectorOp::Convert(op, from, to) if from.is_float() || to.is_float() => {
                let usual = result;
                let count = width.lanes(from).min(width.lanes(to));
                set_lanes(&mut result, to, count, |at| {
                    let value = args[0].lane(from, at).into();
                    match op {
                        Conversion::FloatToSigned | Conversion::FloatToUnsigned => {
                            self.convert(op, from, to, value)?;
                            Ok(usual.lane(to, at).into())
                        }
                        _ => self.convert(op, from, to, value),
                    }
                })?;
            }
            VectorOp::Lanes(op, lane) if lane.is_float() => {
                self.float_lanes(op, lane, width, args, &mut result)?
            }
            _ => {}
        }
        Ok(result)
    }

    fn compare_lanes(
        &mut self,
        cond: Cond,
        lane: Type,
        width: VectorWidth,
        args: &[VectorBytes],
    ) -> RunResult {
        for at in 0..width.lanes(lane) {
            let left = args[0].lane(lane, at);
            let right = args[1].lane(lane, at);
            self.compare(cond, lane, left.into(), right.into())?;
        }
        Ok(())
    }

    fn float_lanes(
        &mut self,
        op: LaneOp,
        lane: Type,
        width: VectorWidth,
        args: &[VectorBytes],
        result: &mut VectorBytes,
    ) -> RunResult {
        use LaneOp::*;
        let count = width.lanes(lane);
        let arg = |index: usize, at| Bits::from(args[index].lane(lane, at));
        match op {
            Min | Max => self.compare_lanes(Cond::FLt, lane, width, args),
            Add | Sub | SubAdd | Mul | Div => set_lanes(result, lane, count, |at| {
                let scalar = match op {
                    SubAdd if at % 2 == 1 => BinaryOp::FAdd,
                    Add => BinaryOp::FAdd,
                    Sub | SubAdd => BinaryOp::FSub,
                    Mul => BinaryOp::FMul,
                    _ => BinaryOp::FDiv,
                };
                self.binary(scalar, lane, arg(0, at), arg(1, at))
            }),
            MultiplyAdd => set_lanes(result, lane, count, |at| {
                self.multiply_add(lane, [arg(0, at), arg(1, at), arg(2, at)])
            }),
            Sqrt => set_lanes(result, lane, count, |at| self.square_root(lane, arg(0, at))),
            Rint => set_lanes(result, lane, count, |at| {
                self.round_to_integral(lane, arg(0, at))
            }),
            Narrow => set_lanes(result, Type::F32, 2 * count, |at| {
                let value = arg(at / count, at % count);
                self.convert(Conversion::FloatToFloat, lane, Type::F32, value)
            }),
            RoundToInt => set_lanes(result, Type::I32, count, |at| {
                self.round_to_integer(lane, Type::I32, arg(0, at))
            }),
            _ => Ok(()),
        }
    }
}
