//! The vector form of each instruction.

use super::vectors::int_lane;
use super::{Parts, Section, Writer};
use crate::vectorize::reduction::extremum;
use limpide_ir::{
    Access, Address, BinaryOp, Conversion, Inst, InstId, LaneOp, Operand, Select, Test, Type,
    UnaryOp, VectorOp,
};

impl Writer<'_> {
    pub(super) fn write_instruction(&mut self, id: InstId) {
        let inst = self.func[id].clone();
        if let Inst::Store { value, access, .. } = inst {
            let parts = self.vector(value, access.ty);
            for (value, (address, access)) in parts.into_iter().zip(self.places(id)) {
                self.push(Inst::Store {
                    address,
                    value,
                    access,
                });
            }
            return;
        }
        let Some((dst, lane)) = inst
            .result()
            .and_then(|dst| Some((dst, self.widths.lane(dst)?)))
        else {
            return;
        };
        if self.is_only_summed(dst) {
            return;
        }
        let parts = self
            .accumulate_products(&inst)
            .or_else(|| self.compute_lanes(id, &inst, lane))
            .unwrap_or_else(|| {
                self.charge(None);
                self.repeated(Operand::Undefined, lane)
            });
        self.vectors.insert((dst.into(), lane), parts);
    }

    /// Where each part of a load or store goes.
    fn places(&mut self, id: InstId) -> Vec<(Address, Access)> {
        let stream = self
            .survey
            .streams
            .iter()
            .find(|stream| stream.id == id)
            .expect("every access is a stream");
        let (first, count) = (self.cursor(stream), self.part_count(stream.access.ty));
        self.charge(Some(count as u32));
        let access = Access {
            ty: Type::V128,
            signed: false,
            ..stream.access
        };
        (0..count as i32)
            .map(|part| {
                (
                    Address {
                        offset: first.offset + 16 * part,
                        ..first
                    },
                    access,
                )
            })
            .collect()
    }

    fn compute_lanes(&mut self, id: InstId, inst: &Inst, lane: Type) -> Option<Parts> {
        Some(match *inst {
            Inst::Load { .. } => {
                let places = self.places(id).into_iter();
                places
                    .map(|(address, access)| {
                        self.compute(Type::V128, |dst| Inst::Load {
                            dst,
                            address,
                            access,
                        })
                    })
                    .collect()
            }
            Inst::Copy { value, .. } => self.vector(value, lane),
            Inst::Convert { op, value, .. } if op <= Conversion::Truncate => {
                self.vector(value, lane)
            }
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } => self.convert_lanes(op, from, to, value)?,
            Inst::Unary { op, value, .. } => self.apply(unary_in_lanes(op)?, lane, &[value]),
            Inst::Binary {
                op,
                ty,
                left,
                right,
                ..
            } => match LaneOp::of(op) {
                Some(op) => self.apply(op, lane, &[left, right]),
                None => self.shift(op, ty, lane, left, right)?,
            },
            Inst::Compare { test, .. } => {
                let mask = self.mask(id, test, lane);
                self.each(VectorOp::Lanes(LaneOp::Neg, lane), &[mask])
            }
            Inst::Select(ref select) => self.select(id, select, lane),
            _ => return None,
        })
    }

    fn apply(&mut self, op: LaneOp, lane: Type, args: &[Operand]) -> Parts {
        let args: Vec<_> = args.iter().map(|&arg| self.vector(arg, lane)).collect();
        self.each(VectorOp::Lanes(op, lane), &args)
    }

    fn shift(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lane: Type,
        value: Operand,
        count: Operand,
    ) -> Option<Parts> {
        use BinaryOp::*;
        if !matches!(op, Shl | UShr | SShr | RotateLeft | RotateRight)
            || !self.survey.is_invariant(count)
        {
            return None;
        }
        let (parts, count) = (self.vector(value, lane), self.first(count));
        let [count, rest] = self.within(Section::Before, |this| {
            let count = this.convert(Conversion::Truncate, ty, Type::I32, count);
            let count = this.binary(And, Type::I32, count, Operand::Int((ty.bits() - 1).into()));
            [
                count,
                this.binary(Sub, Type::I32, Operand::Int(ty.bits().into()), count),
            ]
        });
        // In a narrow lane, the top bit of a value that is never negative is no sign.
        let has_sign = op == SShr && self.widths.range(self.func, value).0 < 0;
        let mut shifted = |op, count| {
            self.each(
                VectorOp::Lanes(op, lane),
                &[parts.clone(), self.repeated(count, lane)],
            )
        };
        let halves = match op {
            Shl => return Some(shifted(LaneOp::Shl, count)),
            UShr | SShr => {
                return Some(shifted(
                    if has_sign { LaneOp::SShr } else { LaneOp::UShr },
                    count,
                ));
            }
            RotateLeft => [shifted(LaneOp::Shl, count), shifted(LaneOp::UShr, rest)],
            _ => [shifted(LaneOp::UShr, count), shifted(LaneOp::Shl, rest)],
        };
        Some(self.each(VectorOp::Lanes(LaneOp::Or, lane), &halves))
    }

    fn convert_lanes(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) -> Option<Parts> {
        use {Conversion::*, Type::*};
        let range = self.widths.range(self.func, value);
        if matches!(op, SignedToFloat | UnsignedToFloat)
            && range.fits(I32, true)
            && (op == SignedToFloat || range.0 >= 0)
        {
            if to == F32 {
                return Some(self.apply(LaneOp::ToFloat, I32, &[value]));
            }
            let upper = VectorOp::shuffle(I64, |_| 1);
            let halves: Parts = self
                .vector(value, I32)
                .into_iter()
                .flat_map(|part| [part, self.op(upper, &[part, part])])
                .collect();
            return Some(self.each(VectorOp::Lanes(LaneOp::ToDouble, I32), &[halves]));
        }
        let parts = self.vector(value, from);
        Some(match (op, from, to) {
            (Bitcast | AddressToInteger | IntegerToAddress, ..) => parts,
            (SignedToFloat, I64, F64) => self.each(VectorOp::Lanes(LaneOp::ToFloat, I64), &[parts]),
            (FloatToSigned, F32, I32) => self.each(VectorOp::Lanes(LaneOp::ToInt, F32), &[parts]),
            (FloatToSigned, F64, I32) => {
                let halves = self.each(VectorOp::Lanes(LaneOp::ToInt, F64), &[parts]);
                self.pairs(VectorOp::shuffle(I64, |at| 2 * at), &halves)
            }
            (FloatToFloat, F32, F64) => self.widen(&parts, F32, true),
            (FloatToFloat, F64, F32) => self.pairs(VectorOp::Lanes(LaneOp::Narrow, F64), &parts),
            _ => return None,
        })
    }

    /// All ones in the lanes where a test holds.
    fn mask(
        &mut self,
        id: InstId,
        Test {
            cond, left, right, ..
        }: Test,
        lane: Type,
    ) -> Parts {
        let compared = self.widths.test_lane(id);
        let is_signed = compared.is_float()
            || compared == Type::I64
            || self
                .widths
                .are_signed_in(self.func, [left, right], compared);
        let args = [self.vector(left, compared), self.vector(right, compared)];
        let mask = self.each(
            VectorOp::Compare(if is_signed { cond } else { cond.unsigned() }, compared),
            &args,
        );
        self.resize(
            mask,
            int_lane(compared.bytes()),
            int_lane(lane.bytes()),
            true,
        )
    }

    fn select(&mut self, id: InstId, select: &Select, lane: Type) -> Parts {
        if let Some((op, args)) = extremum(select) {
            let is_signed = lane.is_float()
                || lane == Type::I64
                || self.widths.are_signed_in(self.func, args, lane);
            let op = match op {
                LaneOp::Min if !is_signed => LaneOp::UMin,
                LaneOp::Max if !is_signed => LaneOp::UMax,
                op => op,
            };
            return self.apply(op, lane, &args);
        }
        let args = [
            self.mask(id, select.test, lane),
            self.vector(select.then, lane),
            self.vector(select.otherwise, lane),
        ];
        match (select.then, select.otherwise) {
            (_, Operand::Int(0)) => self.each(VectorOp::Lanes(LaneOp::And, lane), &args[..2]),
            (Operand::Int(0), _) => self.each(
                VectorOp::Lanes(LaneOp::AndNot, lane),
                &[args[0].clone(), args[2].clone()],
            ),
            _ => self.each(VectorOp::Lanes(LaneOp::Select, lane), &args),
        }
    }
}

fn unary_in_lanes(op: UnaryOp) -> Option<LaneOp> {
    match op {
        UnaryOp::Neg | UnaryOp::FNeg => Some(LaneOp::Neg),
        UnaryOp::Not => Some(LaneOp::Not),
        UnaryOp::FAbs => Some(LaneOp::Abs),
        UnaryOp::FSqrt => Some(LaneOp::Sqrt),
        _ => None,
    }
}
