//! An operation that the target lacks, by other vector operations.
//!
//! Each recipe uses only operations that are simpler than its own, so that the rewriting ends.

use super::Legalizer;
use limpide_ir::{
    BinaryOp, Cond, Conversion, LaneOp, Operand, Type, VectorBytes, VectorOp, VectorWidth,
    ZERO_BYTE,
};

const V128: VectorWidth = VectorWidth::V128;

fn int_lane(bytes: u32) -> Type {
    Type::int_of_size(bytes.into()).expect("the operation is valid")
}

impl Legalizer<'_> {
    pub(super) fn by_recipe(
        &mut self,
        op: VectorOp,
        width: VectorWidth,
        args: &[Operand],
    ) -> Option<Operand> {
        match op {
            VectorOp::Lanes(op, lane) => {
                let mut recipe = Recipe {
                    legalizer: self,
                    width,
                    lane,
                };
                let arg = |index| args.get(index).copied().unwrap_or(Operand::Undefined);
                recipe.follow(op, std::array::from_fn(arg))
            }
            VectorOp::FromScalar(lane) => {
                let zero = self.code.constant(VectorBytes::zero(width));
                Some(self.emit(VectorOp::Insert(lane, 0), width, &[zero, args[0]]))
            }
            VectorOp::Convert(op, from, to) if width == V128 => self.resize(op, from, to, args[0]),
            _ => None,
        }
    }

    fn resize(&mut self, op: Conversion, from: Type, to: Type, value: Operand) -> Option<Operand> {
        match op {
            Conversion::SignExtend | Conversion::ZeroExtend if to.bytes() > 2 * from.bytes() => {
                let between = int_lane(2 * from.bytes());
                let value = self.emit(VectorOp::Convert(op, from, between), V128, &[value]);
                Some(self.emit(VectorOp::Convert(op, between, to), V128, &[value]))
            }
            Conversion::Truncate => {
                let [wide, narrow] = [from, to].map(|lane| lane.bytes() as usize);
                let low_bytes =
                    VectorBytes::from_fn(V128, |at| match at / narrow < V128.lanes(from) {
                        true => (at / narrow * wide + at % narrow) as u8,
                        false => ZERO_BYTE,
                    });
                Some(self.emit(VectorOp::Shuffle(low_bytes), V128, &[value, value]))
            }
            _ => None,
        }
    }
}

/// Writes operations of one width, by default on the lanes of the one that they replace.
struct Recipe<'a, 'f> {
    legalizer: &'a mut Legalizer<'f>,
    width: VectorWidth,
    lane: Type,
}

/// How a narrow lane is read as a wider one.
#[derive(Clone, Copy)]
enum Signedness {
    Signed,
    Unsigned,
}

impl Recipe<'_, '_> {
    fn emit(&mut self, op: VectorOp, args: &[Operand]) -> Operand {
        self.legalizer.emit(op, self.width, args)
    }

    fn in_lanes(&mut self, op: LaneOp, lane: Type, args: &[Operand]) -> Operand {
        self.emit(VectorOp::Lanes(op, lane), args)
    }

    fn op(&mut self, op: LaneOp, args: &[Operand]) -> Operand {
        self.in_lanes(op, self.lane, args)
    }

    fn shift(&mut self, op: LaneOp, lane: Type, value: Operand, count: u32) -> Operand {
        match count {
            0 => value,
            _ => self.in_lanes(op, lane, &[value, Operand::Int(count.into())]),
        }
    }

    fn in_every_lane(&mut self, bits: u64) -> Operand {
        self.emit(VectorOp::constant(self.width, self.lane, |_| bits), &[])
    }

    fn sign_bit(&self) -> u64 {
        1 << (self.lane.bits() - 1)
    }

    /// `op(a, constant)`
    fn with_constant(&mut self, op: LaneOp, a: Operand, bits: u64) -> Operand {
        let constant = self.in_every_lane(bits);
        self.op(op, &[a, constant])
    }

    fn follow(&mut self, op: LaneOp, args: [Operand; 3]) -> Option<Operand> {
        use LaneOp::*;
        let [a, b, c] = args;
        let lane = self.lane;
        let sign = self.sign_bit();
        Some(match op {
            Not => self.with_constant(Xor, a, u64::MAX),
            AndNot => {
                let inverse = self.op(Not, &[a]);
                self.op(And, &[inverse, b])
            }
            Select => {
                let kept = self.op(And, &[a, b]);
                let others = self.op(AndNot, &[a, c]);
                self.op(Or, &[kept, others])
            }
            Blend => {
                let zero = self.in_every_lane(0);
                let mask = self.emit(VectorOp::Compare(Cond::SLt, lane.as_int()), &[a, zero]);
                self.op(Select, &[mask, b, c])
            }
            Neg if lane.is_float() => self.with_constant(Xor, a, sign),
            Abs if lane.is_float() => self.with_constant(And, a, !sign),
            Neg => {
                let zero = self.in_every_lane(0);
                self.op(Sub, &[zero, a])
            }
            Abs => {
                let negated = self.op(Neg, &[a]);
                self.op(Max, &[a, negated])
            }
            SubAdd => {
                let even = VectorOp::constant(self.width, lane, |at| [sign, 0][at % 2]);
                let even = self.emit(even, &[]);
                let terms = self.op(Xor, &[b, even]);
                self.op(Add, &[a, terms])
            }
            Min | Max | UMin | UMax => {
                let cond = super::scalars::condition_of_choice(op, lane);
                let mask = self.emit(VectorOp::Compare(cond, lane), &[a, b]);
                self.op(Select, &[mask, a, b])
            }
            AbsDifference | UAbsDifference => {
                let extremes = if op == AbsDifference {
                    [Max, Min]
                } else {
                    [UMax, UMin]
                };
                let extremes = extremes.map(|extreme| self.op(extreme, &[a, b]));
                self.op(Sub, &extremes)
            }
            UAddSaturated => {
                let room = self.op(Not, &[a]);
                let term = self.op(UMin, &[b, room]);
                self.op(Add, &[a, term])
            }
            USubSaturated => {
                let greater = self.op(UMax, &[a, b]);
                self.op(Sub, &[greater, b])
            }
            AddSaturated | SubSaturated => self.saturated(op, a, b),
            Average => {
                let either = self.op(Or, &[a, b]);
                let differing = self.op(Xor, &[a, b]);
                let half = self.shift(UShr, lane, differing, 1);
                self.op(Sub, &[either, half])
            }
            RotateLeft => self.rotate(a, b),
            RotateLeftByLane => {
                let up = self.with_constant(And, b, u64::from(lane.bits()) - 1);
                let bits = self.in_every_lane(lane.bits().into());
                let down = self.op(Sub, &[bits, up]);
                let shifted = self.op(ShlByLane, &[a, up]);
                let fallen_out = self.op(UShrByLane, &[a, down]);
                self.op(Or, &[shifted, fallen_out])
            }
            _ => return self.change_lanes(op, args),
        })
    }

    /// The recipes that work in lanes of more than one size.
    fn change_lanes(&mut self, op: LaneOp, args: [Operand; 3]) -> Option<Operand> {
        use {LaneOp::*, Signedness::*};
        let [a, b, c] = args;
        let lane = self.lane;
        Some(match op {
            WidenHigh | UWidenHigh => {
                let high = self.emit(VectorOp::shuffle(V128, Type::I64, |_| 1), &[a, a]);
                let wide = int_lane(2 * lane.bytes());
                let convert = match op {
                    _ if lane.is_float() => {
                        VectorOp::Convert(Conversion::FloatToFloat, lane, Type::F64)
                    }
                    WidenHigh => VectorOp::Convert(Conversion::SignExtend, lane, wide),
                    _ => VectorOp::Convert(Conversion::ZeroExtend, lane, wide),
                };
                self.emit(convert, &[high])
            }
            Narrow if lane.is_int() => {
                let narrow = int_lane(lane.bytes() / 2);
                self.emit(VectorOp::shuffle(self.width, narrow, |at| 2 * at), &[a, b])
            }
            Narrow if self.width == V128 => {
                let convert = VectorOp::Convert(Conversion::FloatToFloat, lane, Type::F32);
                let halves = [a, b].map(|arg| self.emit(convert, &[arg]));
                self.emit(VectorOp::shuffle(V128, Type::I64, |at| 2 * at), &halves)
            }
            NarrowSaturated | UNarrowSaturated => {
                let range = 1i64 << (lane.bits() / 2);
                let least = if op == NarrowSaturated { -range / 2 } else { 0 };
                let clamped = [a, b].map(|arg| {
                    let raised = self.with_constant(Max, arg, least as u64);
                    self.with_constant(Min, raised, (least + range - 1) as u64)
                });
                self.op(Narrow, &clamped)
            }
            SignMask if lane == Type::I16 => {
                let zero = self.in_every_lane(0);
                let bytes = self.op(NarrowSaturated, &[a, zero]);
                if self.width.lanes(Type::I8) > 32 {
                    let bits = self.in_lanes(SignMask, Type::I8, &[bytes]);
                    let code = &mut self.legalizer.code;
                    return Some(code.convert(Conversion::Truncate, Type::I64, Type::I32, bits));
                }
                self.in_lanes(SignMask, Type::I8, &[bytes])
            }
            MulHigh => self.high_products([a, b], Signed),
            UMulHigh => self.high_products([a, b], Unsigned),
            MulEven => self.product(Type::I64, 0, [a, b], [Unsigned; 2]),
            SMulEven => self.product(Type::I64, 0, [a, b], [Signed; 2]),
            DotPairs => {
                let products =
                    [0, 1].map(|index| self.product(Type::I32, index, [a, b], [Signed; 2]));
                self.in_lanes(Add, Type::I32, &products)
            }
            DotQuads => self.add_products(a, [b, c], [Signed; 2]),
            UDotQuads => self.add_products(a, [b, c], [Unsigned; 2]),
            MixedDotQuads => self.add_products(a, [b, c], [Unsigned, Signed]),
            SumDifferences => {
                let distances = self.op(UAbsDifference, &[a, b]);
                let mut sums = distances;
                for wide in [Type::I16, Type::I32, Type::I64] {
                    self.lane = int_lane(wide.bytes() / 2);
                    let pair = [0, 1].map(|index| self.field(sums, wide, index, Unsigned));
                    sums = self.in_lanes(Add, wide, &pair);
                }
                sums
            }
            _ => return None,
        })
    }

    fn rotate(&mut self, value: Operand, count: Operand) -> Operand {
        let bits = i64::from(self.lane.bits());
        let code = &mut self.legalizer.code;
        let [up, down] = match count {
            Operand::Int(count) => {
                let up = count & (bits - 1);
                [up, bits - up].map(Operand::Int)
            }
            _ => {
                let up = code.binary(BinaryOp::And, Type::I32, count, Operand::Int(bits - 1));
                [
                    up,
                    code.binary(BinaryOp::Sub, Type::I32, Operand::Int(bits), up),
                ]
            }
        };
        let shifted = self.op(LaneOp::Shl, &[value, up]);
        let fallen_out = self.op(LaneOp::UShr, &[value, down]);
        self.op(LaneOp::Or, &[shifted, fallen_out])
    }

    /// A sum overflows if its sign differs from those of both terms, and then the limit has the sign of `a`.
    fn saturated(&mut self, op: LaneOp, a: Operand, b: Operand) -> Operand {
        use LaneOp::*;
        let is_sum = op == AddSaturated;
        let wrapped = self.op(if is_sum { Add } else { Sub }, &[a, b]);
        let left_a = self.op(Xor, &[wrapped, a]);
        let other = self.op(Xor, &[if is_sum { wrapped } else { a }, b]);
        let overflowed = self.op(And, &[left_a, other]);
        let sign = self.shift(SShr, self.lane, a, self.lane.bits() - 1);
        let limit = self.with_constant(Xor, sign, self.sign_bit() - 1);
        self.op(Blend, &[overflowed, limit, wrapped])
    }

    /// In each `wide` lane, the narrow lane of this number within it, extended.
    fn field(&mut self, value: Operand, wide: Type, index: u32, extension: Signedness) -> Operand {
        let bits = self.lane.bits();
        let at_top = self.shift(LaneOp::Shl, wide, value, wide.bits() - (index + 1) * bits);
        let down = match extension {
            Signedness::Signed => LaneOp::SShr,
            Signedness::Unsigned => LaneOp::UShr,
        };
        self.shift(down, wide, at_top, wide.bits() - bits)
    }

    fn product(
        &mut self,
        wide: Type,
        index: u32,
        factors: [Operand; 2],
        extensions: [Signedness; 2],
    ) -> Operand {
        let fields = [0, 1].map(|side| self.field(factors[side], wide, index, extensions[side]));
        self.in_lanes(LaneOp::Mul, wide, &fields)
    }

    fn add_products(
        &mut self,
        mut sums: Operand,
        factors: [Operand; 2],
        extensions: [Signedness; 2],
    ) -> Operand {
        for index in 0..4 {
            let product = self.product(Type::I32, index, factors, extensions);
            sums = self.in_lanes(LaneOp::Add, Type::I32, &[sums, product]);
        }
        sums
    }

    fn high_products(&mut self, factors: [Operand; 2], extension: Signedness) -> Operand {
        let lane = self.lane;
        let wide = int_lane(2 * lane.bytes());
        let [even, odd] = [0, 1].map(|index| self.product(wide, index, factors, [extension; 2]));
        let even = self.shift(LaneOp::UShr, wide, even, lane.bits());
        let is_odd = VectorOp::constant(self.width, lane, |at| [0, u64::MAX][at % 2]);
        let is_odd = self.emit(is_odd, &[]);
        let odd = self.op(LaneOp::And, &[odd, is_odd]);
        self.op(LaneOp::Or, &[even, odd])
    }
}
