//! Operators. Floats are fused into a multiply-add only where the IR says so, since that rounds differently.

use super::Selector;
use super::operands::as_shift;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::{AluOp, AluOperand, Inst, Shift};
use crate::aarch64::regs::ZR;
use crate::machine::patterns::ArithmeticPatterns;
use crate::reg::Reg;
use limpide_ir::arm::{A64Opcode, Arrangement, Extent};
use limpide_ir::{BinaryOp, Conversion, Operand, Type, UnaryOp};

impl ArithmeticPatterns for Selector<'_> {
    fn unary(&mut self, dst: Reg, op: UnaryOp, ty: Type, value: Operand) {
        if op == UnaryOp::Not {
            let right = self.shifted(value, ty);
            return self.emit(Inst::alu(AluOp::Orn, ty, dst, ZR, right));
        }
        let mut src = self.reg(value, ty);
        let form = match op {
            UnaryOp::Not => unreachable!("it is selected above"),
            UnaryOp::Neg => return self.emit(Inst::alu(AluOp::Sub, ty, dst, ZR, src)),
            UnaryOp::CountOnes if self.build.func.settings.general_registers_only => {
                return self.count_ones_by_sums(dst, ty, src);
            }
            UnaryOp::CountOnes => return self.count_ones(dst, ty, src),
            UnaryOp::LeadingZeros | UnaryOp::TrailingZeros => {
                let size = Arrangement::new(Extent::Scalar, ty);
                if op == UnaryOp::TrailingZeros {
                    src = self.simd(A64Opcode::RbitGeneral.on(size), &[src]);
                }
                return self.emit(Inst::simd(A64Opcode::ClzGeneral.on(size), &[dst, src]));
            }
            UnaryOp::ByteSwap if ty == Type::I32 => Form::RevWord,
            UnaryOp::ByteSwap => Form::Rev,
            UnaryOp::FNeg => Form::Fneg,
            UnaryOp::FAbs => Form::Fabs,
            UnaryOp::FSqrt => Form::Fsqrt,
        };
        self.form(form, ty, dst, &[src]);
    }

    fn binary(&mut self, dst: Reg, op: BinaryOp, ty: Type, mut left: Operand, mut right: Operand) {
        use BinaryOp::*;
        if let Some(shifted) = as_shift(&self.build.func[self.build.current]) {
            return self.shift_by_constant(dst, ty, shifted);
        }
        if op.is_commutative() && left.as_int().is_some() {
            std::mem::swap(&mut left, &mut right);
        }
        let form = match op {
            Add | Sub => return self.sum(dst, op, ty, left, right),
            Mul => return self.multiply(dst, ty, left, right),
            And | Or | Xor => return self.bitwise(dst, op, ty, left, right),
            Shl | UShr | SShr | RotateLeft | RotateRight => {
                return self.shift_by_variable(dst, op, ty, left, right);
            }
            SDiv | SRem => Form::Sdiv,
            UDiv | URem => Form::Udiv,
            SMulHigh if ty == Type::I32 => Form::Smull,
            UMulHigh if ty == Type::I32 => Form::Umull,
            SMulHigh => Form::Smulh,
            UMulHigh => Form::Umulh,
            FAdd => Form::Fadd,
            FSub => Form::Fsub,
            FMul => Form::Fmul,
            FDiv => Form::Fdiv,
        };
        let left = self.reg(left, ty);
        let right = self.reg(right, ty);
        let sources = [left, right];
        if matches!(op, SRem | URem) {
            // There is no instruction for a remainder: it is `left - quotient * right`.
            let quotient = self.computed(form, ty, &sources);
            self.form(Form::Msub, ty, dst, &[quotient, right, left]);
        } else if matches!(form, Form::Smull | Form::Umull) {
            // The whole product fits one register, whose upper half is taken.
            let src = self.computed(form, Type::I64, &sources);
            self.emit(Inst::BitField {
                signed: false,
                ty: Type::I64,
                dst,
                src,
                from: 32,
                to: 0,
                width: 32,
            });
        } else {
            self.form(form, ty, dst, &sources);
        }
    }

    fn convert(&mut self, dst: Reg, op: Conversion, from: Type, to: Type, value: Operand) {
        self.conversion(dst, op, from, to, value);
    }
}

impl Selector<'_> {
    /// `a * b + c`, rounded once. The instruction can negate the product and the addend.
    pub(super) fn multiply_add(&mut self, dst: Reg, ty: Type, args: &[Operand]) {
        let mut is_negated = [false; 3];
        let mut sources = [dst; 3];
        for (index, &arg) in args.iter().enumerate() {
            let positive = self.build.sole_unary(arg, UnaryOp::FNeg);
            is_negated[index] = positive.is_some();
            sources[index] = self.reg(positive.unwrap_or(arg), ty);
        }
        let negates_product = is_negated[0] != is_negated[1];
        let form = match (negates_product, is_negated[2]) {
            (false, false) => Form::Fmadd,
            (true, false) => Form::Fmsub,
            (false, true) => Form::Fnmsub,
            (true, true) => Form::Fnmadd,
        };
        self.form(form, ty, dst, &sources);
    }

    /// Sums of 2, 4 and 8 bits side by side; the multiplication then adds all bytes into the top one.
    fn count_ones_by_sums(&mut self, dst: Reg, ty: Type, src: Reg) {
        let repeated = |byte| Operand::int(ty, i64::from_le_bytes([byte; 8]));
        let mut sums = src;
        for (width, byte) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
            let mask = self.reg(repeated(byte), ty);
            let low = self.build.temp(ty);
            let high = self.build.temp(ty);
            let wider = self.build.temp(ty);
            let shifted = AluOperand::Shifted(sums, Shift::Lsr, width);
            self.emit(Inst::alu(AluOp::And, ty, low, mask, sums));
            self.emit(Inst::alu(AluOp::And, ty, high, mask, shifted));
            self.emit(Inst::alu(AluOp::Add, ty, wider, low, high));
            sums = wider;
        }
        let ones = self.reg(repeated(1), ty);
        let total = self.computed(Form::Mul, ty, &[sums, ones]);
        let top_byte = AluOperand::Shifted(total, Shift::Lsr, ty.bits() as u8 - 8);
        self.emit(Inst::alu(AluOp::Orr, ty, dst, ZR, top_byte));
    }

    /// Only the vector unit has an instruction that counts.
    fn count_ones(&mut self, dst: Reg, ty: Type, src: Reg) {
        let bytes = self.build.temp(Type::F64);
        self.form(Form::FmovToFloat, ty, bytes, &[src]);
        for opcode in [A64Opcode::Cnt, A64Opcode::Addv] {
            let instruction = opcode.on(Arrangement::half(Type::I8));
            self.emit(Inst::simd(instruction, &[bytes, bytes]));
        }
        self.form(Form::FmovToInt, Type::I32, dst, &[bytes]);
    }

    fn bitwise(&mut self, dst: Reg, op: BinaryOp, ty: Type, mut left: Operand, mut right: Operand) {
        if let (BinaryOp::And, Operand::Int(mask)) = (op, right)
            && let Some(field) = self.masked_shift(ty, left, ty.unsigned(mask))
        {
            return self.move_field(dst, ty, field);
        }
        if self.gain_as_second_mask(left) > self.gain_as_second_mask(right) {
            std::mem::swap(&mut left, &mut right);
        }
        let inverted = self.build.sole_unary(right, UnaryOp::Not);
        let op = match (op, inverted) {
            (BinaryOp::And, None) => AluOp::And,
            (BinaryOp::And, Some(_)) => AluOp::Bic,
            (BinaryOp::Or, None) => AluOp::Orr,
            (BinaryOp::Or, Some(_)) => AluOp::Orn,
            (BinaryOp::Xor, None) => AluOp::Eor,
            (BinaryOp::Xor, Some(_)) => AluOp::Eon,
            _ => unreachable!("{op:?} is not bitwise"),
        };
        let right = match inverted {
            Some(value) => self.shifted(value, ty),
            None => self.mask(right, ty),
        };
        let left = self.reg(left, ty);
        self.emit(Inst::alu(op, ty, dst, left, right));
    }

    /// Only the second operand can be a constant, inverted or shifted. This ranks the candidates.
    fn gain_as_second_mask(&self, operand: Operand) -> u8 {
        if operand.as_int().is_some() {
            3
        } else if self.build.sole_unary(operand, UnaryOp::Not).is_some() {
            2
        } else if self.sole_shift(operand).is_some() {
            1
        } else {
            0
        }
    }
}
