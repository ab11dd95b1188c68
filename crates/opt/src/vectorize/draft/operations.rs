//! The vector form of each instruction.

use super::vectors::int_lane;
use super::{DraftWriter, Parts};
use crate::vectorize::reduction::min_or_max;
use crate::vectorize::widths::{LaneExtension, is_resizing};
use limpide_ir::{
    Access, Address, BinaryOp, Conversion, Inst, InstId, LaneOp, Operand, Select, Test, Type,
    UnaryOp, VectorOp, VectorWidth,
};

impl DraftWriter<'_> {
    pub(super) fn write_instruction(&mut self, id: InstId) {
        let inst = self.func[id].clone();
        if let Inst::Store { value, access, .. } = inst {
            self.store(id, value, access);
            return;
        }
        let dst = inst.result().expect("all but stores have a result");
        // What has no lanes is affine, and is made when a user asks for it, or is not needed at all.
        let Some(lane) = self.widths.lane(dst) else {
            return;
        };
        if self.is_only_summed(dst) {
            return;
        }
        let parts = match self.as_sum_of_products(&inst) {
            Some(sum) => Some(self.add_products(&sum)),
            None => self.compute_lanes(id, &inst, lane),
        };
        self.is_unsupported |= parts.is_none();
        let parts = parts.unwrap_or_else(|| self.repeated(Operand::Undefined, lane));
        self.vectors.insert((dst.into(), lane), parts);
    }

    /// Gives nothing for an instruction that has no vector form.
    fn compute_lanes(&mut self, id: InstId, inst: &Inst, lane: Type) -> Option<Parts> {
        Some(match *inst {
            Inst::Load { access, .. } => self.load(id, access),
            Inst::Copy { value, .. } => self.vector(value, lane),
            Inst::Convert { op, value, .. } if is_resizing(op) => self.vector(value, lane),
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
                // A mask is -1 where the comparison gives 1.
                let mask = self.mask(id, test, lane);
                self.op_on_parts(VectorOp::Lanes(LaneOp::Neg, lane), &[mask])
            }
            Inst::Select(ref select) => self.select(id, select, lane),
            _ => return None,
        })
    }

    fn load(&mut self, id: InstId, scalar_access: Access) -> Parts {
        let access = vector_access(scalar_access);
        let mut parts = Parts::new();
        for address in self.part_addresses(id) {
            parts.push(self.compute(Type::V128, |dst| Inst::Load {
                dst,
                address,
                access,
            }));
        }
        parts
    }

    fn store(&mut self, id: InstId, value: Operand, scalar_access: Access) {
        let access = vector_access(scalar_access);
        let parts = self.vector(value, scalar_access.ty);
        for (value, address) in parts.into_iter().zip(self.part_addresses(id)) {
            self.push(Inst::Store {
                address,
                value,
                access,
            });
        }
    }

    /// Where each part of a load or store goes. The accesses are charged for here.
    fn part_addresses(&mut self, id: InstId) -> Vec<Address> {
        let stream = self.scalar.streams.iter().find(|stream| stream.id == id);
        let stream = stream.expect("every access is a stream");
        let mut address = self.stream_address(stream);
        let mut addresses = Vec::new();
        for _ in 0..self.part_count(stream.access.ty) {
            self.charge(1);
            addresses.push(address);
            address.offset += Type::V128.bytes() as i32;
        }
        addresses
    }

    /// Applies an operation to the vectors of some scalar values.
    fn apply(&mut self, op: LaneOp, lane: Type, args: &[Operand]) -> Parts {
        let args: Vec<_> = args.iter().map(|&arg| self.vector(arg, lane)).collect();
        self.op_on_parts(VectorOp::Lanes(op, lane), &args)
    }

    /// Shifts or rotates a `ty`, which is possible only by the same count in all lanes.
    fn shift(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lane: Type,
        value: Operand,
        count: Operand,
    ) -> Option<Parts> {
        use BinaryOp::*;
        let is_shift = matches!(op, Shl | UShr | SShr | RotateLeft | RotateRight);
        if !is_shift || !self.scalar.is_invariant(count) {
            return None;
        }
        let parts = self.vector(value, lane);
        let width = i64::from(ty.bits());
        let count = self.first(count);
        // A scalar shift takes its count modulo the width, and a vector shift does not.
        let count = self.before_loop(|this| {
            let count = this.convert(Conversion::Truncate, ty, Type::I32, count);
            this.binary(And, Type::I32, count, Operand::Int(width - 1))
        });
        // In a narrow lane, the top bit of a value that is never negative is no sign.
        let has_sign = self.widths.extension(self.func, value) == LaneExtension::Sign;
        let direction = match op {
            Shl | RotateLeft => LaneOp::Shl,
            SShr if has_sign => LaneOp::SShr,
            _ => LaneOp::UShr,
        };
        let shifted = self.shift_parts(direction, lane, &parts, count);

        // A rotation also brings back, from the other side, the bits that fell out.
        let opposite = match op {
            RotateLeft => LaneOp::UShr,
            RotateRight => LaneOp::Shl,
            _ => return Some(shifted),
        };
        let rest = self.before_loop(|this| this.binary(Sub, Type::I32, Operand::Int(width), count));
        let fallen_out = self.shift_parts(opposite, lane, &parts, rest);
        Some(self.op_on_parts(VectorOp::Lanes(LaneOp::Or, lane), &[shifted, fallen_out]))
    }

    fn shift_parts(&mut self, op: LaneOp, lane: Type, parts: &Parts, count: Operand) -> Parts {
        let counts = self.repeated(count, lane);
        self.op_on_parts(VectorOp::Lanes(op, lane), &[parts.clone(), counts])
    }

    fn convert_lanes(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) -> Option<Parts> {
        use {Conversion::*, Type::*};
        let reads_as_signed = match op {
            SignedToFloat => true,
            UnsignedToFloat => self.widths.extension(self.func, value) == LaneExtension::Zero,
            _ => false,
        };
        if reads_as_signed && self.widths.fits_signed(self.func, value, I32) {
            return Some(self.int32_to_float(value, to));
        }
        let parts = self.vector(value, from);
        Some(match (op, from, to) {
            (Bitcast | AddressToInteger | IntegerToAddress, ..) => parts,
            (SignedToFloat, I64, F64) => {
                self.op_on_parts(VectorOp::Convert(op, from, to), &[parts])
            }
            (FloatToSigned, F32, I32) => {
                self.op_on_parts(VectorOp::Convert(op, from, to), &[parts])
            }
            (FloatToSigned, F64, I32) => {
                // Each result fills the low half of a vector, and two such halves are joined.
                let halves = self.op_on_parts(VectorOp::Convert(op, from, to), &[parts]);
                self.op_on_pairs(
                    VectorOp::shuffle(VectorWidth::V128, I64, |index| 2 * index),
                    &halves,
                )
            }
            (FloatToFloat, F32, F64) => self.widen(&parts, F32, LaneExtension::Sign),
            (FloatToFloat, F64, F32) => {
                self.op_on_pairs(VectorOp::Lanes(LaneOp::Narrow, F64), &parts)
            }
            _ => return None,
        })
    }

    fn int32_to_float(&mut self, value: Operand, to: Type) -> Parts {
        let convert = VectorOp::Convert(Conversion::SignedToFloat, Type::I32, to);
        if to == Type::F32 {
            let parts = self.vector(value, Type::I32);
            return self.op_on_parts(convert, &[parts]);
        }
        // A conversion to doubles reads only the low half of a vector, so the high half is moved down for another.
        let high_half = VectorOp::shuffle(VectorWidth::V128, Type::I64, |_| 1);
        let mut halves = Parts::new();
        for part in self.vector(value, Type::I32) {
            halves.push(part);
            halves.push(self.op(high_half, &[part, part]));
        }
        self.op_on_parts(convert, &[halves])
    }

    /// Whether two values that fit a lane must be compared in it as unsigned. Neither is then negative.
    fn need_unsigned(&self, values: [Operand; 2], lane: Type) -> bool {
        let fits = |value| self.widths.fits_signed(self.func, value, lane);
        lane.is_int() && !values.into_iter().all(fits)
    }

    /// All ones in the lanes where a test holds.
    fn mask(&mut self, id: InstId, test: Test, lane: Type) -> Parts {
        let compared = self.widths.test_lane(id);
        let cond = if self.need_unsigned([test.left, test.right], compared) {
            test.cond.unsigned()
        } else {
            test.cond
        };
        let args = [
            self.vector(test.left, compared),
            self.vector(test.right, compared),
        ];
        let mask = self.op_on_parts(VectorOp::Compare(cond, compared), &args);
        self.resize(
            mask,
            int_lane(compared.bytes()),
            int_lane(lane.bytes()),
            LaneExtension::Sign,
        )
    }

    fn select(&mut self, id: InstId, select: &Select, lane: Type) -> Parts {
        let arms = [select.then, select.otherwise];
        if let Some(op) = min_or_max(select) {
            let op = match op {
                LaneOp::Min if self.need_unsigned(arms, lane) => LaneOp::UMin,
                LaneOp::Max if self.need_unsigned(arms, lane) => LaneOp::UMax,
                _ => op,
            };
            return self.apply(op, lane, &arms);
        }
        let mask = self.mask(id, select.test, lane);
        let then = self.vector(select.then, lane);
        let otherwise = self.vector(select.otherwise, lane);
        let in_lanes = |op| VectorOp::Lanes(op, lane);
        match arms {
            [_, Operand::Int(0)] => self.op_on_parts(in_lanes(LaneOp::And), &[mask, then]),
            [Operand::Int(0), _] => self.op_on_parts(in_lanes(LaneOp::AndNot), &[mask, otherwise]),
            _ => self.op_on_parts(in_lanes(LaneOp::Select), &[mask, then, otherwise]),
        }
    }
}

fn vector_access(scalar_access: Access) -> Access {
    Access {
        ty: Type::V128,
        signed: false,
        ..scalar_access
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
