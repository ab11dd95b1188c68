//! An operation on 128 bits, lane by lane: each is extracted, computed as a scalar, and inserted into the result.

use super::Legalizer;
use limpide_ir::{
    Access, Address, BinaryOp, Cond, Conversion, LaneOp, Operand, Test, Type, UnaryOp, VectorBytes,
    VectorOp, VectorWidth, ZERO_BYTE, shuffled_lanes,
};

const V128: VectorWidth = VectorWidth::V128;

/// Whether [`Legalizer::by_scalars`] takes the operation. The others have a recipe.
pub(super) fn can_scalarize(op: VectorOp) -> bool {
    use LaneOp::*;
    let VectorOp::Lanes(op, _) = op else {
        return !matches!(op, VectorOp::FromScalar(_));
    };
    let is_arithmetic = matches!(
        op,
        Neg | Not | Sqrt | Add | Sub | Mul | Div | And | Or | Xor
    );
    let is_shift = matches!(op, Shl | UShr | SShr | ShlByLane | UShrByLane | SShrByLane);
    let is_choice = matches!(op, Min | Max | UMin | UMax);
    let is_other = matches!(op, PopCount | LeadingZeros | SignMask | FromBits | Permute);
    is_arithmetic || is_shift || is_choice || is_other
}

/// When a minimum or a maximum is its first argument.
pub(super) fn condition_of_choice(op: LaneOp, lane: Type) -> Cond {
    match op {
        LaneOp::Min if lane.is_float() => Cond::FLt,
        LaneOp::Max if lane.is_float() => Cond::FGt,
        LaneOp::Min => Cond::SLt,
        LaneOp::Max => Cond::SGt,
        LaneOp::UMin => Cond::ULt,
        LaneOp::UMax => Cond::UGt,
        _ => unreachable!("{op:?} is no choice"),
    }
}

impl Legalizer<'_> {
    pub(super) fn by_scalars(&mut self, op: VectorOp, args: &[Operand]) -> Operand {
        match op {
            VectorOp::Splat(lane) => self.build(lane, |_, _| args[0]),
            VectorOp::Shuffle(sources) => self.move_lanes(sources, args),
            VectorOp::Convert(op, from, to) => self.convert_lanes(op, from, to, args[0]),
            VectorOp::Compare(cond, lane) => self.build(lane.as_int(), |this, at| {
                let test = this.test_of_lanes(cond, lane, args, at);
                this.all_ones_if(test, lane)
            }),
            VectorOp::Lanes(LaneOp::SignMask, lane) => self.gather_signs(lane.as_int(), args[0]),
            VectorOp::Lanes(LaneOp::FromBits, lane) => self.build(lane.as_int(), |this, at| {
                let bit = Operand::Int(1 << at);
                let bit = this.code.binary(BinaryOp::And, Type::I32, args[0], bit);
                this.all_ones_if(Test::nonzero(Type::I32, bit), lane)
            }),
            VectorOp::Lanes(LaneOp::Permute, lane) => self.look_up(lane, args[0], args[1]),
            VectorOp::Lanes(op, lane) => {
                let lane = if op.is_bitwise() { lane.as_int() } else { lane };
                self.build(lane, |this, at| this.in_lane(op, lane, args, at))
            }
            _ => unreachable!("{op:?} has a recipe, or may stay"),
        }
    }

    /// The vector whose lanes `compute` gives.
    pub(super) fn build(
        &mut self,
        lane: Type,
        mut compute: impl FnMut(&mut Self, u8) -> Operand,
    ) -> Operand {
        let mut vector = Operand::Undefined;
        for at in 0..V128.lanes(lane) as u8 {
            let scalar = compute(self, at);
            vector = self
                .code
                .vector(VectorOp::Insert(lane, at), V128, &[vector, scalar]);
        }
        vector
    }

    /// One lane, zero-extended if it is narrow.
    pub(super) fn lane(&mut self, vector: Operand, lane: Type, at: u8) -> Operand {
        self.code
            .vector(VectorOp::Extract(lane, at), V128, &[vector])
    }

    pub(super) fn signed_lane(&mut self, vector: Operand, lane: Type, at: u8) -> Operand {
        let value = self.lane(vector, lane, at);
        match lane.widened() {
            wide if wide == lane => value,
            wide => self.code.convert(Conversion::SignExtend, lane, wide, value),
        }
    }

    fn test_of_lanes(&mut self, cond: Cond, lane: Type, args: &[Operand], at: u8) -> Test {
        let is_signed = matches!(cond, Cond::SLt | Cond::SLe | Cond::SGt | Cond::SGe);
        let [left, right] = [args[0], args[1]].map(|vector| match is_signed {
            true => self.signed_lane(vector, lane, at),
            false => self.lane(vector, lane, at),
        });
        Test {
            cond,
            ty: lane.widened(),
            left,
            right,
        }
    }

    fn all_ones_if(&mut self, test: Test, lane: Type) -> Operand {
        let ty = lane.as_int().widened();
        self.code
            .select(ty, test, Operand::Int(-1), Operand::Int(0))
    }

    /// A shuffle, in the widest lanes up to a word that it keeps whole.
    fn move_lanes(&mut self, sources: VectorBytes, args: &[Operand]) -> Operand {
        let keeps_whole = |&lane: &Type| {
            let is_whole = |bytes: &[u8]| {
                bytes.iter().all(|&source| source == ZERO_BYTE)
                    || shuffled_lanes(bytes, lane).is_some()
            };
            sources.chunks(lane.bytes() as usize).all(is_whole)
        };
        let lane = [Type::I32, Type::I16].into_iter().find(keeps_whole);
        let lane = lane.unwrap_or(Type::I8);
        let size = lane.bytes() as u8;
        self.build(lane, |this, at| match sources[usize::from(at * size)] {
            ZERO_BYTE => Operand::Int(0),
            source => this.lane(args[usize::from(source / 16)], lane, source % 16 / size),
        })
    }

    fn convert_lanes(&mut self, op: Conversion, from: Type, to: Type, vector: Operand) -> Operand {
        self.build(to, |this, at| {
            if usize::from(at) >= V128.lanes(from) {
                return Operand::from_bits(to, 0);
            }
            let value = this.lane(vector, from, at);
            match op {
                Conversion::Truncate if from == Type::I64 => {
                    this.code.convert(op, from, Type::I32, value)
                }
                Conversion::Truncate => value,
                _ => this.code.convert(op, from, to.widened(), value),
            }
        })
    }

    fn gather_signs(&mut self, lane: Type, vector: Operand) -> Operand {
        let mut signs = Operand::Int(0);
        for at in 0..V128.lanes(lane) as u8 {
            let test = self.is_negative(vector, lane, at);
            let bit = self
                .code
                .select(Type::I32, test, Operand::Int(1 << at), Operand::Int(0));
            signs = self.code.binary(BinaryOp::Or, Type::I32, signs, bit);
        }
        signs
    }

    pub(super) fn is_negative(&mut self, vector: Operand, lane: Type, at: u8) -> Test {
        Test {
            cond: Cond::SLt,
            ty: lane.widened(),
            left: self.signed_lane(vector, lane, at),
            right: Operand::Int(0),
        }
    }

    /// Only memory can be indexed by a variable.
    fn look_up(&mut self, lane: Type, table: Operand, indices: Operand) -> Operand {
        let pointer = self.target.pointer();
        let start = Operand::Slot(self.code.func.new_slot(16, 16, None), 0);
        self.code
            .store(start.into(), table, Access::plain(Type::V128));
        self.build(lane, |this, at| {
            // The low byte of an index is all that counts.
            let index = this.lane(indices, Type::I8, at * lane.bytes() as u8);
            let last = Operand::Int(V128.lanes(lane) as i64 - 1);
            let index = this.code.binary(BinaryOp::And, Type::I32, index, last);
            let size = Operand::Int(lane.bytes().into());
            let mut offset = this.code.binary(BinaryOp::Mul, Type::I32, index, size);
            if pointer != Type::I32 {
                offset = this
                    .code
                    .convert(Conversion::ZeroExtend, Type::I32, pointer, offset);
            }
            let address = this.code.compute(pointer, |dst| {
                limpide_ir::Inst::address(dst, BinaryOp::Add, pointer, start, offset)
            });
            this.code.load(Address::from(address), Access::plain(lane))
        })
    }

    fn in_lane(&mut self, op: LaneOp, lane: Type, args: &[Operand], at: u8) -> Operand {
        use LaneOp::*;
        let ty = lane.widened();
        if let Some(scalar) = op.on_scalars(lane) {
            let [left, right] = [args[0], args[1]].map(|vector| self.lane(vector, lane, at));
            return self.code.binary(scalar, ty, left, right);
        }
        let unary = match op {
            Min | Max | UMin | UMax => {
                let test = self.test_of_lanes(condition_of_choice(op, lane), lane, args, at);
                return self.code.select(ty, test, test.left, test.right);
            }
            Shl | UShr | SShr | ShlByLane | UShrByLane | SShrByLane => {
                return self.shift_lane(op, lane, args, at);
            }
            LeadingZeros => return self.leading_zeros(lane, args[0], at),
            Neg if lane.is_float() => UnaryOp::FNeg,
            Neg => UnaryOp::Neg,
            Not => UnaryOp::Not,
            Sqrt => UnaryOp::FSqrt,
            PopCount => UnaryOp::CountOnes,
            _ => unreachable!("{op:?} has a recipe"),
        };
        let value = self.lane(args[0], lane, at);
        self.code.unary(unary, ty, value)
    }

    /// The scalar operator is undefined for zero, and counts in a whole variable.
    fn leading_zeros(&mut self, lane: Type, vector: Operand, at: u8) -> Operand {
        let ty = lane.widened();
        let value = self.lane(vector, lane, at);
        let zeros = self.code.unary(UnaryOp::LeadingZeros, ty, value);
        let unused = Operand::Int((ty.bits() - lane.bits()).into());
        let zeros = self.code.binary(BinaryOp::Sub, ty, zeros, unused);
        let all = Operand::Int(lane.bits().into());
        self.code.select(ty, Test::nonzero(ty, value), zeros, all)
    }

    /// A scalar shift takes its count modulo the width, so one that is too large needs its own case.
    fn shift_lane(&mut self, op: LaneOp, lane: Type, args: &[Operand], at: u8) -> Operand {
        use LaneOp::*;
        let ty = lane.widened();
        let count = match args[1] {
            _ if !op.takes_count() => self.lane(args[1], lane, at),
            Operand::Int(count) => Operand::Int(Type::I32.unsigned(count).min(64) as i64),
            count if ty == Type::I64 => {
                self.code
                    .convert(Conversion::ZeroExtend, Type::I32, ty, count)
            }
            count => count,
        };
        let last = Operand::Int(i64::from(lane.bits()) - 1);
        let fits = Test {
            cond: Cond::ULe,
            ty,
            left: count,
            right: last,
        };
        let if_fits = |this: &mut Self, then, otherwise| match limpide_ir::fold::test(fits) {
            Some(true) => then,
            Some(false) => otherwise,
            None => this.code.select(ty, fits, then, otherwise),
        };
        if matches!(op, SShr | SShrByLane) {
            let value = self.signed_lane(args[0], lane, at);
            let count = if_fits(self, count, last);
            return self.code.binary(BinaryOp::SShr, ty, value, count);
        }
        let scalar = if matches!(op, Shl | ShlByLane) {
            BinaryOp::Shl
        } else {
            BinaryOp::UShr
        };
        let value = self.lane(args[0], lane, at);
        let shifted = self.code.binary(scalar, ty, value, count);
        if_fits(self, shifted, Operand::Int(0))
    }
}
