//! The vector operations that raise exceptions or round, lane by lane.

use super::{FloatEnvironment, signed_range};
use crate::{Bits, RunResult};
use limpide_ir::{BinaryOp, Cond, Conversion, LaneOp, Type, VectorOp};

fn lane_of(vector: Bits, lane: Type, index: usize) -> Bits {
    lane.unsigned((vector >> (index as u32 * lane.bits())) as i64)
        .into()
}

/// The vector whose first `count` lanes have these values, and whose others are zero.
fn build(
    lane: Type,
    count: usize,
    mut value: impl FnMut(usize) -> RunResult<Bits>,
) -> RunResult<Bits> {
    let mut vector = 0;
    for index in 0..count {
        vector |= lane_of(value(index)?, lane, 0) << (index as u32 * lane.bits());
    }
    Ok(vector)
}

impl FloatEnvironment {
    pub fn vector(&mut self, op: VectorOp, args: &[Bits]) -> RunResult<Bits> {
        match op {
            _ if !self.is_watched => {}
            VectorOp::Compare(cond, lane) => self.compare_lanes(cond, lane, args)?,
            VectorOp::Lanes(LaneOp::Min | LaneOp::Max, lane) if lane.is_float() => {
                self.compare_lanes(Cond::FLt, lane, args)?
            }
            VectorOp::Lanes(LaneOp::ToFloat, lane) => {
                let to = if lane == Type::I32 {
                    Type::F32
                } else {
                    Type::F64
                };
                let converted = |at| {
                    self.convert(
                        Conversion::SignedToFloat,
                        lane,
                        to,
                        lane_of(args[0], lane, at),
                    )
                };
                return build(to, to.lanes(), converted);
            }
            VectorOp::Lanes(op, lane) if lane.is_float() => {
                return self.float_lanes(op, lane, args);
            }
            _ => {}
        }
        Ok(op.evaluate(args))
    }

    fn compare_lanes(&mut self, cond: Cond, lane: Type, args: &[Bits]) -> RunResult {
        for at in 0..lane.lanes() {
            self.compare(
                cond,
                lane,
                lane_of(args[0], lane, at),
                lane_of(args[1], lane, at),
            )?;
        }
        Ok(())
    }

    fn float_lanes(&mut self, op: LaneOp, lane: Type, args: &[Bits]) -> RunResult<Bits> {
        let count = lane.lanes();
        let first = |at| lane_of(args[0], lane, at);
        let mut binary = |op| {
            build(lane, count, |at| {
                self.binary(op, lane, first(at), lane_of(args[1], lane, at))
            })
        };
        match op {
            LaneOp::Add => binary(BinaryOp::FAdd),
            LaneOp::Sub => binary(BinaryOp::FSub),
            LaneOp::Mul => binary(BinaryOp::FMul),
            LaneOp::Div => binary(BinaryOp::FDiv),
            LaneOp::Sqrt => build(lane, count, |at| self.square_root(lane, first(at))),
            LaneOp::Narrow => build(Type::F32, 2 * count, |at| {
                self.convert(
                    Conversion::FloatToFloat,
                    lane,
                    Type::F32,
                    lane_of(args[at / count], lane, at % count),
                )
            }),
            LaneOp::ToInt => build(Type::I32, count, |at| {
                let whole = self.truncate(lane, first(at), signed_range(Type::I32))?;
                Ok(whole.unwrap_or(i32::MIN.into()) as Bits)
            }),
            LaneOp::RoundToInt => build(Type::I32, count, |at| {
                self.round_to_integer(lane, Type::I32, first(at))
            }),
            _ => Ok(VectorOp::Lanes(op, lane).evaluate(args)),
        }
    }
}
