//! The vector operations, in NEON registers. Each helper gives the register of its result.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::{AluOp, AluOperand, Cc, Inst};
use crate::aarch64::regs::ZR;
use crate::reg::Reg;
use limpide_ir::{
    self as ir, Cond, Conversion, Intrinsic, LaneOp, Operand, Type, VectorOp, VectorWidth,
};
use smallvec::SmallVec;

/// NEON has no minimum, maximum or product of 64-bit integers.
fn is_narrow_integer(lane: Type) -> bool {
    matches!(lane, Type::I8 | Type::I16 | Type::I32)
}

/// The instruction that is the whole of an operation, with the same operands.
fn single_form(op: LaneOp, lane: Type) -> Option<Form> {
    use {Form::*, LaneOp as L};
    let by_kind = |int, float| if lane.is_float() { float } else { int };
    Some(match op {
        L::Neg => by_kind(VNeg, VFneg),
        L::Abs => by_kind(VAbs, VFabs),
        L::Add => by_kind(VAdd, VFadd),
        L::Sub => by_kind(VSub, VFsub),
        L::Mul => by_kind(VMul, VFmul),
        L::WidenHigh => by_kind(VSxtl2, VFcvtl2),
        L::UWidenHigh => VUxtl2,
        L::Not => VNot,
        L::Sqrt => VFsqrt,
        L::Div => VFdiv,
        L::And => VAnd,
        L::Or => VOrr,
        L::Xor => VEor,
        L::Min if is_narrow_integer(lane) => VSmin,
        L::Max if is_narrow_integer(lane) => VSmax,
        L::UMin if is_narrow_integer(lane) => VUmin,
        L::UMax if is_narrow_integer(lane) => VUmax,
        L::AddSaturated => VSqadd,
        L::SubSaturated => VSqsub,
        L::UAddSaturated => VUqadd,
        L::USubSaturated => VUqsub,
        L::Average => VUrhadd,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, op: VectorOp, dst: Reg, args: &[Operand]) {
        let result = match op {
            VectorOp::Constant(bytes) => self.vector_constant(bytes.low_u128().to_le_bytes()),
            VectorOp::Shuffle(sources) => {
                self.shuffle(sources.low_u128().to_le_bytes(), args[0], args[1])
            }
            VectorOp::Lanes(op @ (LaneOp::Shl | LaneOp::UShr | LaneOp::SShr), lane) => {
                self.shift_lanes(op, lane, args[0], args[1])
            }
            VectorOp::Lanes(LaneOp::Add, lane)
                if let Some(operands) = self.as_multiply_add(lane, args) =>
            {
                let [sum, a, b] = operands.map(|operand| self.vector_reg(operand));
                self.updated(Form::VMla, lane, sum, &[a, b], 0)
            }
            VectorOp::Extract(lane, index) => {
                let form = if lane.is_int() {
                    Form::VLaneToInt
                } else {
                    Form::VLaneToFloat
                };
                let src = self.vector_reg(args[0]);
                return self.emit(Inst::form(form, lane, dst, &[src], index));
            }
            _ => {
                let mut regs = SmallVec::<[Reg; 3]>::new();
                for (index, &arg) in args.iter().enumerate() {
                    regs.push(self.reg(arg, op.arg_type(VectorWidth::V128, index)));
                }
                self.on_registers(op, &regs)
            }
        };
        self.build.copy(dst, result);
    }

    pub(super) fn vector_reg(&mut self, operand: Operand) -> Reg {
        self.reg(operand, Type::V128)
    }

    /// Emits a form that takes a number.
    pub(super) fn numbered(&mut self, form: Form, lane: Type, sources: &[Reg], number: u8) -> Reg {
        let dst = self.build.temp(Type::V128);
        self.emit(Inst::form(form, lane, dst, sources, number));
        dst
    }

    /// Emits a form that takes none.
    pub(super) fn lanes(&mut self, form: Form, lane: Type, sources: &[Reg]) -> Reg {
        self.numbered(form, lane, sources, 0)
    }

    /// Applies an instruction that changes its first operand to a copy of `old`.
    pub(super) fn updated(
        &mut self,
        form: Form,
        lane: Type,
        old: Reg,
        sources: &[Reg],
        number: u8,
    ) -> Reg {
        let dst = self.build.temp(Type::V128);
        self.build.copy(dst, old);
        self.emit(Inst::form(form, lane, dst, sources, number));
        dst
    }

    pub(super) fn vector_constant(&mut self, bytes: [u8; 16]) -> Reg {
        if bytes == [bytes[0]; 16] {
            return self.numbered(Form::VMovi, Type::I8, &[], bytes[0]);
        }
        let dst = self.build.temp(Type::V128);
        let label = self.build.buffer.constant(&bytes);
        self.emit(Inst::Literal {
            ty: Type::V128,
            dst,
            label,
        });
        dst
    }

    /// The addend and the factors, if one of two integer terms is a product that nothing else needs.
    fn as_multiply_add(&self, lane: Type, terms: &[Operand]) -> Option<[Operand; 3]> {
        if !is_narrow_integer(lane) {
            return None;
        }
        let multiply = Intrinsic::Vector(VectorOp::Lanes(LaneOp::Mul, lane), VectorWidth::V128);
        for [product, addend] in [[terms[0], terms[1]], [terms[1], terms[0]]] {
            if let Some(ir::Inst::Intrinsic(call)) = self.build.sole_definition(product)
                && call.op == multiply
            {
                return Some([addend, call.args[0], call.args[1]]);
            }
        }
        None
    }

    /// The operations whose operands are all in registers.
    fn on_registers(&mut self, op: VectorOp, regs: &[Reg]) -> Reg {
        match (op, regs) {
            (VectorOp::Splat(lane), _) => {
                let form = if lane.is_int() {
                    Form::VDupInt
                } else {
                    Form::VDupLane
                };
                self.lanes(form, lane, regs)
            }
            (VectorOp::Insert(lane, index), &[old, value]) => {
                let form = if lane.is_int() {
                    Form::VInsInt
                } else {
                    Form::VInsFloat
                };
                self.updated(form, lane, old, &[value], index)
            }
            (VectorOp::Compare(cond, lane), &[a, b]) => self.compare_lanes(cond, lane, a, b),
            (VectorOp::Lanes(op, lane), _) if let Some(form) = single_form(op, lane) => {
                self.lanes(form, lane, regs)
            }
            (VectorOp::Convert(Conversion::SignedToFloat, lane @ Type::I32, Type::F64), _) => {
                let wide = self.lanes(Form::VSxtl, lane, regs);
                self.lanes(Form::VScvtf, Type::F64, &[wide])
            }
            (VectorOp::Convert(conversion, from, _), _) => {
                let form = match conversion {
                    Conversion::SignExtend => Form::VSxtl,
                    Conversion::ZeroExtend => Form::VUxtl,
                    Conversion::FloatToFloat => Form::VFcvtl,
                    Conversion::SignedToFloat => Form::VScvtf,
                    Conversion::FloatToSigned => Form::VFcvtzs,
                    _ => unreachable!("NEON does not offer {op:?}"),
                };
                self.lanes(form, from, regs)
            }
            (VectorOp::Lanes(LaneOp::Select, lane), &[mask, a, b]) => {
                self.updated(Form::VBsl, lane, mask, &[a, b], 0)
            }
            (VectorOp::Lanes(op, lane), &[a, b]) => self.combine_lanes(op, lane, a, b),
            _ => unreachable!("NEON does not offer {op:?}"),
        }
    }

    fn compare_lanes(&mut self, cond: Cond, lane: Type, a: Reg, b: Reg) -> Reg {
        let form = match cond {
            Cond::Eq => Form::VCmeq,
            Cond::SGt => Form::VCmgt,
            Cond::SGe => Form::VCmge,
            Cond::UGt => Form::VCmhi,
            Cond::UGe => Form::VCmhs,
            Cond::FEq => Form::VFcmeq,
            Cond::FGt => Form::VFcmgt,
            Cond::FGe => Form::VFcmge,
            Cond::Ne | Cond::FNe => {
                let opposite = if lane.is_int() { Cond::Eq } else { Cond::FEq };
                let equal = self.compare_lanes(opposite, lane, a, b);
                return self.lanes(Form::VNot, lane, &[equal]);
            }
            Cond::FUnordered => {
                let numbers = [a, b].map(|reg| self.lanes(Form::VFcmeq, lane, &[reg, reg]));
                let ordered = self.lanes(Form::VAnd, lane, &numbers);
                return self.lanes(Form::VNot, lane, &[ordered]);
            }
            Cond::FQuietLt | Cond::FQuietLe | Cond::FQuietGt | Cond::FQuietGe => {
                // NEON's orderings all signal, so they are given zeros in the lanes that hold a NaN.
                let unordered = self.compare_lanes(Cond::FUnordered, lane, a, b);
                let left = self.lanes(Form::VBic, lane, &[a, unordered]);
                let right = self.lanes(Form::VBic, lane, &[b, unordered]);
                let holds = self.compare_lanes(cond.plain(), lane, left, right);
                return self.lanes(Form::VBic, lane, &[holds, unordered]);
            }
            _ => return self.compare_lanes(cond.swapped(), lane, b, a),
        };
        self.lanes(form, lane, &[a, b])
    }

    /// The operations on two vectors that take more than their own instruction.
    fn combine_lanes(&mut self, op: LaneOp, lane: Type, a: Reg, b: Reg) -> Reg {
        let half =
            || Type::int_of_size(u64::from(lane.bytes() / 2)).expect("bytes are never narrowed");
        let mut narrowed = |[low, high]: [Form; 2]| {
            let lower = self.lanes(low, half(), &[a]);
            self.updated(high, half(), lower, &[b], 0)
        };
        match op {
            LaneOp::Narrow if lane.is_float() => narrowed([Form::VFcvtn, Form::VFcvtn2]),
            LaneOp::NarrowSaturated => narrowed([Form::VSqxtn, Form::VSqxtn2]),
            LaneOp::UNarrowSaturated => narrowed([Form::VSqxtun, Form::VSqxtun2]),
            LaneOp::Narrow => self.lanes(Form::VUzp1, half(), &[a, b]),
            LaneOp::AndNot => self.lanes(Form::VBic, lane, &[b, a]),
            LaneOp::MulHigh | LaneOp::UMulHigh | LaneOp::DotPairs => {
                let forms = if op == LaneOp::UMulHigh {
                    [Form::VUmull, Form::VUmull2]
                } else {
                    [Form::VSmull, Form::VSmull2]
                };
                let products = forms.map(|form| self.lanes(form, lane, &[a, b]));
                if op == LaneOp::DotPairs {
                    self.lanes(Form::VAddp, Type::I32, &products)
                } else {
                    // The odd lanes are the upper halves of the products.
                    self.lanes(Form::VUzp2, lane, &products)
                }
            }
            // The processor's own minimum of floats treats NaN and zeros differently.
            LaneOp::Min | LaneOp::Max | LaneOp::UMin | LaneOp::UMax => {
                let greater = match op {
                    _ if lane.is_float() => Cond::FGt,
                    LaneOp::Min | LaneOp::Max => Cond::SGt,
                    _ => Cond::UGt,
                };
                let cond = if matches!(op, LaneOp::Min | LaneOp::UMin) {
                    greater.swapped()
                } else {
                    greater
                };
                let mask = self.compare_lanes(cond, lane, a, b);
                self.updated(Form::VBsl, lane, mask, &[a, b], 0)
            }
            _ => unreachable!("NEON does not offer {op:?}"),
        }
    }

    fn shift_lanes(&mut self, op: LaneOp, lane: Type, value: Operand, count: Operand) -> Reg {
        let src = self.vector_reg(value);
        if let Operand::Int(count) = count {
            let count = (count as u32).min(lane.bits()) as u8;
            return match op {
                _ if count == 0 => src,
                LaneOp::Shl if u32::from(count) == lane.bits() => self.vector_constant([0; 16]),
                LaneOp::Shl => self.numbered(Form::VShl, lane, &[src], count),
                LaneOp::UShr => self.numbered(Form::VUshr, lane, &[src], count),
                _ => self.numbered(Form::VSshr, lane, &[src], count),
            };
        }
        // The instruction reads one signed byte of each lane, and shifts right if that is negative.
        let count = self.reg(count, Type::I32);
        let most = self.reg(Operand::Int(64), Type::I32);
        let clamped = self.build.temp(Type::I32);
        self.emit(Inst::alu(
            AluOp::Subs,
            Type::I32,
            ZR,
            count,
            AluOperand::Imm(64),
        ));
        self.emit(Inst::form(
            Form::Csel,
            Type::I32,
            clamped,
            &[count, most],
            Cc::Lo as u8,
        ));
        if op != LaneOp::Shl {
            self.emit(Inst::alu(AluOp::Sub, Type::I32, clamped, ZR, clamped));
        }
        let counts = self.lanes(Form::VDupInt, Type::I8, &[clamped]);
        let form = if op == LaneOp::SShr {
            Form::VSshl
        } else {
            Form::VUshl
        };
        self.lanes(form, lane, &[src, counts])
    }
}
