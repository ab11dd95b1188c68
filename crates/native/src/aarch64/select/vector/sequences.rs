//! The generic operations that take several instructions. `vector_cost` in the target's description counts them.

use super::Selector;
use super::tiles::Tile;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::{AluOp, AluOperand, Cc, Inst};
use crate::aarch64::regs::ZR;
use crate::reg::Reg;
use limpide_ir::arm::A64Opcode::{self, *};
use limpide_ir::arm::{Arrangement, Equivalent, Extent};
use limpide_ir::{Cond, Conversion, LaneOp, Operand, Type, VectorOp};
use smallvec::SmallVec;

/// A shift reads a signed byte of each lane as its count, so this is the greatest.
const MAX_COUNT: u64 = 127;

fn narrower(lane: Type) -> Type {
    Arrangement::whole(lane).narrower().lane()
}

/// The integer lanes from `narrow` up to those half as wide as `wide`.
fn lanes_between(narrow: Type, wide: Type) -> impl DoubleEndedIterator<Item = Type> {
    let lies_between = move |lane: &Type| (narrow.bytes()..wide.bytes()).contains(&lane.bytes());
    [Type::I8, Type::I16, Type::I32]
        .into_iter()
        .filter(lies_between)
}

impl Selector<'_> {
    fn on_half(&mut self, opcode: A64Opcode, lane: Type, sources: &[Reg]) -> Reg {
        self.simd(opcode.on(Arrangement::half(lane)), sources)
    }

    fn numbered(&mut self, opcode: A64Opcode, lane: Type, sources: &[Reg], number: u32) -> Reg {
        self.simd(
            opcode.on(Arrangement::whole(lane)).with(number as u8),
            sources,
        )
    }

    /// The lanes of `low` and then those of `high`, each narrowed to this type.
    fn narrowed_pair(&mut self, opcode: A64Opcode, narrow: Type, low: Reg, high: Reg) -> Reg {
        let lower = self.on_half(opcode, narrow, &[low]);
        self.lanes(opcode, narrow, &[lower, high])
    }

    /// The long products of the lower lanes, and those of the upper ones.
    fn products(&mut self, opcode: A64Opcode, lane: Type, factors: &[Reg]) -> [Reg; 2] {
        [
            self.on_half(opcode, lane, factors),
            self.lanes(opcode, lane, factors),
        ]
    }

    /// Adds neighbouring lanes until they have the type `to`.
    fn summed_up(&mut self, mut sums: Reg, to: Type) -> Reg {
        for lane in lanes_between(Type::I8, to) {
            sums = self.lanes(Uaddlp, lane, &[sums]);
        }
        sums
    }

    pub(super) fn convert_lanes(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) -> Reg {
        use Conversion::*;
        let mut reg = self.low_reg(value, if from.bytes() < to.bytes() { 8 } else { 16 });
        let is_signed = matches!(op, SignExtend | SignedToFloat | FloatToSigned);
        let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
        match op {
            SignExtend | ZeroExtend | SignedToFloat | UnsignedToFloat => {
                for lane in lanes_between(from, to) {
                    reg = self.on_half(by_sign(Sxtl, Uxtl), lane, &[reg]);
                }
                if to.is_float() {
                    reg = self.lanes(by_sign(Scvtf, Ucvtf), to, &[reg]);
                }
            }
            Truncate => {
                for lane in lanes_between(to, from).rev() {
                    reg = self.on_half(Xtn, lane, &[reg]);
                }
            }
            FloatToSigned | FloatToUnsigned => {
                if from == Type::F32 {
                    reg = self.on_half(Fcvtl, from, &[reg]);
                }
                reg = self.lanes(by_sign(Fcvtzs, Fcvtzu), Type::F64, &[reg]);
                if to == Type::I32 {
                    reg = self.on_half(by_sign(Sqxtn, Uqxtn), to, &[reg]);
                }
            }
            _ => unreachable!("{op:?} is one instruction"),
        }
        reg
    }

    /// Emits a comparison that is one instruction.
    fn compared(&mut self, cond: Cond, lane: Type, regs: [Reg; 2]) -> Reg {
        let found = Equivalent::of(
            VectorOp::Compare(cond, lane),
            self.build.func.settings.features,
        );
        let Equivalent { instruction, order } = found.expect("the condition has an instruction");
        let sources = if order.is_empty() {
            regs
        } else {
            [regs[1], regs[0]]
        };
        self.simd(instruction, &sources)
    }

    pub(super) fn compare_lanes(&mut self, cond: Cond, lane: Type, args: &[Operand]) -> Reg {
        let whole = Arrangement::whole(lane);
        let opposite = match cond {
            Cond::Ne if self.is_zero(args[1], 16) => {
                let both = self.sole_operands(args[0], And, Arrangement::whole(Type::I8));
                let tested = both.unwrap_or_else(|| [args[0]; 2][..].into());
                return self.select_tile(Tile::new(Cmtst.on(whole), &tested));
            }
            Cond::Ne => self.select_tile(Tile::new(Cmeq.on(whole), args)),
            Cond::FNe => self.select_tile(Tile::new(Fcmeq.on(whole), args)),
            Cond::FUnordered => {
                // Only a NaN differs from itself.
                let numbers = [args[0], args[1]]
                    .map(|arg| self.select_tile(Tile::new(Fcmeq.on(whole), &[arg, arg])));
                self.bytewise(And, &numbers)
            }
            _ => unreachable!("{cond:?} is one instruction"),
        };
        self.bytewise(Mvn, &[opposite])
    }

    pub(super) fn lane_sequence(&mut self, op: LaneOp, lane: Type, args: &[Operand]) -> Reg {
        use LaneOp as L;
        match op {
            L::Shl | L::UShr | L::SShr => return self.shift_lanes(op, lane, args[0], args[1]),
            L::RotateLeft => return self.rotate_lanes(lane, args[0], args[1]),
            L::ShlByLane | L::UShrByLane | L::SShrByLane => {
                return self.shift_by_lanes(op, lane, args);
            }
            L::FromBits => return self.mask_of_bits(lane, args[0]),
            _ => {}
        }
        let regs: SmallVec<[Reg; 3]> = args.iter().map(|&arg| self.vector_reg(arg)).collect();
        match (op, &regs[..]) {
            (L::PopCount, _) => {
                let counts = self.bytewise(Cnt, &regs);
                self.summed_up(counts, lane)
            }
            (L::SumDifferences, _) => {
                let distances = self.bytewise(Uabd, &regs);
                self.summed_up(distances, Type::I64)
            }
            (L::RoundToInt, _) => {
                let rounded = self.lanes(Frintx, lane, &regs);
                let whole = self.lanes(Fcvtzs, lane, &[rounded]);
                if lane == Type::F32 {
                    whole
                } else {
                    self.on_half(Sqxtn, Type::I32, &[whole])
                }
            }
            (L::SignMask, &[a]) => self.sign_mask(lane, a),
            (L::Narrow, &[a, b]) => self.narrowed_pair(Fcvtn, Type::F32, a, b),
            (L::NarrowSaturated, &[a, b]) => self.narrowed_pair(Sqxtn, narrower(lane), a, b),
            (L::UNarrowSaturated, &[a, b]) => self.narrowed_pair(Sqxtun, narrower(lane), a, b),
            (L::Min | L::Max | L::UMin | L::UMax, &[a, b]) => {
                let greater = match op {
                    _ if lane.is_float() => Cond::FGt,
                    L::Min | L::Max => Cond::SGt,
                    _ => Cond::UGt,
                };
                let order = if matches!(op, L::Min | L::UMin) {
                    [b, a]
                } else {
                    [a, b]
                };
                let mask = self.compared(greater, lane, order);
                self.bytewise(Bsl, &[mask, a, b])
            }
            (L::Blend, &[signs, a, b]) => {
                let mask = self.lanes(CmltZero, lane, &[signs]);
                self.bytewise(Bsl, &[mask, a, b])
            }
            (L::SubAdd, &[a, b]) => {
                let signs = self
                    .constant_lanes(lane, |index| u64::from(index % 2 == 0) << (lane.bits() - 1));
                let terms = self.bytewise(Eor, &[b, signs]);
                self.lanes(Fadd, lane, &[a, terms])
            }
            (L::RotateLeftByLane, &[a, counts]) => self.rotate_by_lanes(lane, a, counts),
            (L::Permute, &[a, indices]) => self.permute(lane, a, indices),
            _ => self.multiply_lanes(op, lane, &regs),
        }
    }

    fn multiply_lanes(&mut self, op: LaneOp, lane: Type, regs: &[Reg]) -> Reg {
        use LaneOp as L;
        let is_unsigned = matches!(op, L::UMulHigh | L::MulEven | L::UDotQuads);
        let multiply = if is_unsigned { Umull } else { Smull };
        match (op, regs) {
            (L::MulHigh | L::UMulHigh, _) => {
                // The odd lanes are the upper halves of the products.
                let products = self.products(multiply, lane, regs);
                self.lanes(Uzp2, lane, &products)
            }
            (L::DotPairs, _) => {
                let products = self.products(multiply, lane, regs);
                self.lanes(Addp, Type::I32, &products)
            }
            (L::MulEven | L::SMulEven, &[a, b]) => {
                let even = [a, b].map(|reg| self.on_half(Xtn, lane, &[reg]));
                self.on_half(multiply, lane, &even)
            }
            (L::DotQuads | L::UDotQuads, &[sums, a, b]) => {
                let add_pairs = if is_unsigned { Uaddlp } else { Saddlp };
                let products = self.products(multiply, lane, &[a, b]);
                let pairs = products.map(|reg| self.lanes(add_pairs, Type::I16, &[reg]));
                let quads = self.lanes(Addp, Type::I32, &pairs);
                self.lanes(Add, Type::I32, &[sums, quads])
            }
            (L::Mul, &[a, b]) => {
                // In halves of 32 bits: a * b = ((a.low * b.high + a.high * b.low) << 32) + a.low * b.low
                let swapped = self.lanes(Rev64, Type::I32, &[b]);
                let crossed = self.lanes(Mul, Type::I32, &[a, swapped]);
                let sum = self.lanes(Uaddlp, Type::I32, &[crossed]);
                let upper = self.numbered(Shl, Type::I64, &[sum], 32);
                let [a_low, b_low] = [a, b].map(|reg| self.on_half(Xtn, Type::I32, &[reg]));
                self.on_half(Umlal, Type::I32, &[upper, a_low, b_low])
            }
            _ => unreachable!("{op:?} has no cost, so it is not selected"),
        }
    }

    /// Shifts right by shifting left by the negated counts.
    fn shift_by_counts(&mut self, op: LaneOp, lane: Type, value: Reg, mut counts: Reg) -> Reg {
        if op != LaneOp::Shl {
            counts = self.bytewise(Neg, &[counts]);
        }
        self.lanes(
            if op == LaneOp::SShr { Sshl } else { Ushl },
            lane,
            &[value, counts],
        )
    }

    /// By a count that the instruction cannot hold.
    fn shift_lanes(&mut self, op: LaneOp, lane: Type, value: Operand, count: Operand) -> Reg {
        match count {
            Operand::Int(0) => return self.vector_reg(value),
            Operand::Int(_) if op == LaneOp::SShr => {
                let src = self.vector_reg(value);
                return self.lanes(CmltZero, lane, &[src]);
            }
            Operand::Int(_) => return self.constant_lanes(lane, |_| 0),
            _ => {}
        }
        let src = self.vector_reg(value);
        let count = self.reg(count, Type::I32);
        let most = self.reg(Operand::Int(MAX_COUNT as i64), Type::I32);
        let clamped = self.build.temp(Type::I32);
        self.emit(Inst::alu(
            AluOp::Subs,
            Type::I32,
            ZR,
            count,
            AluOperand::Imm(MAX_COUNT),
        ));
        self.emit(Inst::form(
            Form::Csel,
            Type::I32,
            clamped,
            &[count, most],
            Cc::Lo as u8,
        ));
        let counts = self.moved(Form::VDupInt, Type::I8, clamped, 0);
        self.shift_by_counts(op, lane, src, counts)
    }

    fn shift_by_lanes(&mut self, op: LaneOp, lane: Type, args: &[Operand]) -> Reg {
        let value = self.vector_reg(args[0]);
        let mut counts = self.vector_reg(args[1]);
        let needs_limit = !self.are_small_counts(args[1], lane);
        if needs_limit && lane == Type::I64 {
            // There is no minimum of such lanes, but a shift can saturate.
            let spare_bits = MAX_COUNT.leading_zeros();
            let saturated = self.numbered(UqshlNumber, lane, &[counts], spare_bits);
            counts = self.numbered(Ushr, lane, &[saturated], spare_bits);
        } else if needs_limit {
            let most = self.constant_lanes(lane, |_| MAX_COUNT);
            counts = self.lanes(Umin, lane, &[counts, most]);
        }
        let op = match op {
            LaneOp::ShlByLane => LaneOp::Shl,
            LaneOp::UShrByLane => LaneOp::UShr,
            _ => LaneOp::SShr,
        };
        self.shift_by_counts(op, lane, value, counts)
    }

    /// Whether they are small constants, or have been masked by such.
    fn are_small_counts(&self, counts: Operand, lane: Type) -> bool {
        let is_small = |&operand: &Operand| {
            let count = (16 / lane.bytes()) as usize;
            self.constant_bytes(operand)
                .is_some_and(|bytes| (0..count).all(|index| bytes.lane(lane, index) <= MAX_COUNT))
        };
        match self.vector_definition(counts) {
            Some((VectorOp::Lanes(LaneOp::And, _), args)) => args.iter().any(is_small),
            _ => is_small(&counts),
        }
    }

    fn rotate_lanes(&mut self, lane: Type, value: Operand, count: Operand) -> Reg {
        let Operand::Int(count) = count else {
            let src = self.vector_reg(value);
            let counts = self.splat(Type::I8, count);
            return self.rotate_by_lanes(lane, src, counts);
        };
        let left = count as u32 % lane.bits();
        let right = lane.bits() - left;
        if left.is_multiple_of(8) {
            let size = lane.bytes() as u8;
            let rotated: [u8; 16] = std::array::from_fn(|at| {
                let at = at as u8;
                at - at % size + (at + right as u8 / 8) % size
            });
            return self.shuffle(&rotated, &[value, value]);
        }
        if lane == Type::I64
            && Xar
                .missing_feature(self.build.func.settings.features)
                .is_none()
        {
            let both = self.sole_operands(value, Eor, Arrangement::whole(Type::I8));
            let args = both.unwrap_or_else(|| [value, Operand::F64(0)][..].into());
            return self.select_tile(Tile::new(
                Xar.on(Arrangement::whole(lane)).with(right as u8),
                &args,
            ));
        }
        let src = self.vector_reg(value);
        let upper = self.numbered(Shl, lane, &[src], left);
        self.numbered(Sri, lane, &[upper, src], right)
    }

    fn rotate_by_lanes(&mut self, lane: Type, value: Reg, counts: Reg) -> Reg {
        let mask = self.constant_lanes(Type::I8, |_| u64::from(lane.bits() - 1));
        let width = self.constant_lanes(Type::I8, |_| lane.bits().into());
        let left = self.bytewise(And, &[counts, mask]);
        let right = self.bytewise(Sub, &[left, width]);
        let parts = [left, right].map(|counts| self.lanes(Ushl, lane, &[value, counts]));
        self.bytewise(Orr, &parts)
    }

    /// Turns the number of each lane into those of its bytes, and looks them up.
    fn permute(&mut self, lane: Type, table: Reg, mut indices: Reg) -> Reg {
        let size = u64::from(lane.bytes());
        if size > 1 {
            let lowest_bytes = self.constant_lanes(Type::I8, |at| at as u64 / size * size);
            let repeated = self.bytewise(Tbl, &[indices, lowest_bytes]);
            let within = self.constant_lanes(Type::I8, |at| at as u64 % size);
            indices = self.numbered(Sli, Type::I8, &[within, repeated], size.ilog2());
        }
        let mask = self.constant_lanes(Type::I8, |_| 15);
        let bytes = self.bytewise(And, &[indices, mask]);
        self.bytewise(Tbl, &[table, bytes])
    }

    /// In each lane, the bit that stands for it in a byte.
    fn bit_of_each_lane(&mut self, lane: Type) -> Reg {
        self.constant_lanes(lane, |index| 1 << (index % 8))
    }

    /// Gives each negative lane its bit, and adds the lanes.
    fn sign_mask(&mut self, lane: Type, value: Reg) -> Reg {
        let negative = self.lanes(CmltZero, lane, &[value]);
        let weights = self.bit_of_each_lane(lane);
        let bits = self.bytewise(And, &[negative, weights]);
        let sum = match lane.bytes() {
            1 => {
                // The upper eight lanes go to the upper bytes of lanes of 16 bits.
                let upper = self.numbered(Ext, lane, &[bits, bits], 8);
                let pairs = self.bytewise(Zip1, &[bits, upper]);
                self.lanes(Addv, Type::I16, &[pairs])
            }
            8 => self.simd(AddpTwo.on(Arrangement::new(Extent::Scalar, lane)), &[bits]),
            _ => self.lanes(Addv, lane, &[bits]),
        };
        self.computed(Form::FmovToInt, Type::I32, &[sum])
    }

    fn mask_of_bits(&mut self, lane: Type, bits: Operand) -> Reg {
        let mut repeated = self.splat(Type::I16, bits);
        if lane == Type::I8 {
            let byte_of_lane = self.constant_lanes(lane, |index| index as u64 / 8);
            repeated = self.bytewise(Tbl, &[repeated, byte_of_lane]);
        }
        let weights = self.bit_of_each_lane(lane);
        self.lanes(Cmtst, lane, &[repeated, weights])
    }
}
