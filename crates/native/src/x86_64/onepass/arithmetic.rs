//! Operators and conversions.

use super::values::{OperandValue, scratch_for, work_register};
use super::{FLOAT_SCRATCH, SECOND_FLOAT_SCRATCH, Translator};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{self, AluOp, Inst as X86, ShiftOp, WideOp};
use crate::x86_64::operand::{Cc, Mem, RegMem, Size};
use crate::x86_64::regs::{R11, RAX, RCX, RDX};
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::x86::Opcode;
use limpide_ir::{BinaryOp, Conversion, Operand, Type, UnaryOp, Var};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Sign,
    Zero,
}

/// Whether an integer operator works on any registers.
#[inline]
pub fn is_plain(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Sub | Mul | And | Or | Xor)
}

/// The same operation by cheaper means, where the right operand is a power of two.
#[inline]
fn strength_reduced(op: BinaryOp, right: OperandValue) -> (BinaryOp, OperandValue) {
    let OperandValue::Int(power @ 1..) = right else {
        return (op, right);
    };
    let count = OperandValue::Int(power.trailing_zeros().into());
    match op {
        _ if power & (power - 1) != 0 => (op, right),
        BinaryOp::Mul => (BinaryOp::Shl, count),
        BinaryOp::UDiv => (BinaryOp::UShr, count),
        BinaryOp::URem => (BinaryOp::And, OperandValue::Int(power - 1)),
        _ => (op, right),
    }
}

impl Translator<'_, '_> {
    pub(super) fn binary(
        &mut self,
        dst: Var,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
    ) {
        let mut left = self.value(left);
        let mut right = self.value(right);
        if matches!(left, OperandValue::Int(_)) && op.is_commutative() {
            std::mem::swap(&mut left, &mut right);
        }
        let (op, right) = strength_reduced(op, right);
        if ty == Type::I64
            && let Some(address) = self.as_part_of_next_address(dst, op, left, right)
        {
            self.deferred = Some((dst, OperandValue::Address(address)));
            return;
        }
        if op == BinaryOp::And
            && let Some((then, otherwise)) = self.absorb_branch_on(dst)
        {
            self.branch_on_bits(ty, left, right, then, otherwise);
            return;
        }
        let dst = self.destination(dst);
        if let Some(op) = ShiftOp::of(op) {
            self.shift_by(op, ty, dst, left, right);
        } else if is_plain(op) || op.is_float() {
            let is_swapped = op.is_commutative() && right == dst.into();
            if is_swapped {
                self.two_address(op, ty, dst, right, left)
            } else {
                self.two_address(op, ty, dst, left, right)
            }
        } else {
            self.wide(op, ty, dst, left, right);
        }
    }

    /// An instruction that overwrites its left operand, so that is first copied unless it is `dst`.
    fn two_address(
        &mut self,
        op: BinaryOp,
        ty: Type,
        dst: RegMem,
        left: OperandValue,
        right: OperandValue,
    ) {
        let size = Size::of(ty);
        let work = match dst {
            RegMem::Reg(reg) if !right.uses(reg) || left == OperandValue::Reg(reg) => reg,
            _ => scratch_for(ty),
        };
        let Some(alu) = AluOp::of(op) else {
            return self.multiply_or_float(op, ty, dst, work, left, right);
        };
        if left == dst.into()
            && let RegMem::Mem(dst) = dst
        {
            let src = self.in_reg_or_imm(ty, right, RAX);
            self.emit(X86::AluMem {
                op: alu,
                size,
                dst,
                src,
            });
            return;
        }
        // `lea` adds without overwriting an operand.
        let is_ready = |value| {
            matches!(
                value,
                OperandValue::Reg(_) | OperandValue::Int(_) | OperandValue::Address(_)
            )
        };
        if op == BinaryOp::Add
            && (left != OperandValue::Reg(work) || matches!(right, OperandValue::Address(_)))
            && is_ready(left)
            && is_ready(right)
            && let Some(src) = self.sum(left, right)
        {
            let work = work_register(dst, ty);
            self.emit_lea(size, work, src);
            self.put_reg(ty, dst, work);
            return;
        }
        self.load(ty, work, left);
        let src = self.in_any(ty, right, R11);
        self.alu(alu, size, work, src);
        self.put_reg(ty, dst, work);
    }

    fn multiply_or_float(
        &mut self,
        op: BinaryOp,
        ty: Type,
        dst: RegMem,
        work: Reg,
        left: OperandValue,
        right: OperandValue,
    ) {
        let size = Size::of(ty);
        if op.is_float() {
            self.load(ty, work, left);
            let src = self.in_reg_or_mem(ty, right, SECOND_FLOAT_SCRATCH);
            self.sse(sequences::float_operation(op, ty), work, src);
        } else if let Some(factor) = right.immediate() {
            let src = self.in_reg_or_mem(ty, left, work);
            self.emit(X86::MulImm {
                size,
                dst: work,
                src,
                factor,
            });
        } else {
            self.load(ty, work, left);
            let src = self.in_reg_or_mem(ty, right, R11);
            self.emit(X86::Binary {
                op: inst::BinaryOp::Imul,
                size,
                dst: work,
                src,
            });
        }
        self.put_reg(ty, dst, work);
    }

    fn shift_by(
        &mut self,
        op: ShiftOp,
        ty: Type,
        dst: RegMem,
        left: OperandValue,
        count: OperandValue,
    ) {
        let size = Size::of(ty);
        let mut work = work_register(dst, ty);
        if let OperandValue::Int(count) = count {
            self.load(ty, work, left);
            let count = count as u32 % ty.bits();
            if count != 0 {
                self.shift(op, size, work, count);
            }
        } else {
            // The count must be in `cl`.
            if work == RCX {
                work = RAX;
            }
            self.load(Type::I32, RCX, count);
            self.load(ty, work, left);
            self.emit(X86::Shift {
                op,
                size,
                dst: work.into(),
                count: RCX.into(),
            });
        }
        self.put_reg(ty, dst, work);
    }

    /// Division, and the upper half of a product.
    fn wide(
        &mut self,
        op: BinaryOp,
        ty: Type,
        dst: RegMem,
        left: OperandValue,
        right: OperandValue,
    ) {
        let size = Size::of(ty);
        self.load(ty, RAX, left);
        if op == BinaryOp::SDiv
            && let Some(power @ 1..) = right.immediate()
            && power & (power - 1) == 0
        {
            // A shift rounds down, so a negative dividend is first raised.
            self.emit_lea(size, R11, Mem::at(RAX, power - 1));
            self.emit_test(size, RAX, RAX);
            self.emit(X86::Cmov {
                cc: Cc::S,
                size,
                dst: RAX,
                src: R11.into(),
            });
            self.shift_by(
                ShiftOp::Sar,
                ty,
                dst,
                OperandValue::Reg(RAX),
                OperandValue::Int(power.trailing_zeros().into()),
            );
            return;
        }
        let src = self.in_reg_or_mem(ty, right, R11);
        let wide = match op {
            BinaryOp::SMulHigh => WideOp::Imul,
            BinaryOp::UMulHigh => WideOp::Mul,
            BinaryOp::SDiv | BinaryOp::SRem => {
                self.emit(X86::SignFill { size });
                WideOp::Idiv
            }
            BinaryOp::UDiv | BinaryOp::URem => {
                self.emit(X86::Zero { dst: RDX });
                WideOp::Div
            }
            _ => unreachable!("{op:?} works on any registers"),
        };
        self.emit(X86::Wide {
            op: wide,
            size,
            src,
        });
        let result = match op {
            BinaryOp::SDiv | BinaryOp::UDiv => RAX,
            _ => RDX,
        };
        self.put_reg(ty, dst, result);
    }

    #[inline(never)]
    pub(super) fn unary(&mut self, dst: Var, op: UnaryOp, ty: Type, value: Operand) {
        let value = self.value(value);
        let dst = self.destination(dst);
        let size = Size::of(ty);
        let work = if op == UnaryOp::CountOnes {
            self.temp(RegClass::Int)
        } else {
            work_register(dst, ty)
        };
        self.load(ty, work, value);
        let features = self.func.settings.features;
        let operand = RegMem::Reg(work);
        match op {
            UnaryOp::Neg => self.emit(X86::Unary {
                op: inst::UnaryOp::Neg,
                size,
                dst: operand,
            }),
            UnaryOp::Not => self.emit(X86::Unary {
                op: inst::UnaryOp::Not,
                size,
                dst: operand,
            }),
            UnaryOp::LeadingZeros => sequences::leading_zeros(self, features, size, work, operand),
            UnaryOp::TrailingZeros => self.emit(X86::Binary {
                op: inst::BinaryOp::Tzcnt,
                size,
                dst: work,
                src: operand,
            }),
            UnaryOp::CountOnes => sequences::count_ones(self, features, size, work, operand),
            UnaryOp::ByteSwap => self.emit(X86::ByteSwap { size, dst: work }),
            UnaryOp::FNeg | UnaryOp::FAbs | UnaryOp::FSqrt => {
                sequences::float_unary(self, op, ty, work, work)
            }
        }
        self.put_reg(ty, dst, work);
    }

    #[inline]
    pub(super) fn extend(
        &mut self,
        extension: Extension,
        from: Type,
        to: Type,
        dst: Reg,
        src: RegMem,
    ) {
        let signed = extension == Extension::Sign;
        // Writing 32 bits clears the rest.
        let to = if signed || from == Type::I32 {
            Size::of(to)
        } else {
            Size::S32
        };
        self.emit(X86::Extend {
            signed,
            from: Size::of(from),
            to,
            dst,
            src,
        });
    }

    pub(super) fn convert(
        &mut self,
        dst: Var,
        op: Conversion,
        from: Type,
        to: Type,
        operand: Operand,
    ) {
        let value = self.value(operand);
        match (op, value) {
            (Conversion::SignExtend, OperandValue::Int(number)) => {
                self.assign(dst, OperandValue::Int(from.signed(number)))
            }
            (Conversion::ZeroExtend, OperandValue::Int(number)) => {
                let extended = to.signed(from.unsigned(number) as i64);
                self.assign(dst, OperandValue::Int(extended));
            }
            (Conversion::Truncate, OperandValue::Int(number)) => {
                self.assign(dst, OperandValue::Int(to.signed(number)))
            }
            (Conversion::Truncate, _) => self.assign(dst, value),
            (Conversion::AddressToInteger | Conversion::IntegerToAddress, _) => {
                self.pass_on(dst, value)
            }
            (Conversion::SignExtend | Conversion::ZeroExtend, _) if from == to => {
                self.assign(dst, value)
            }
            (Conversion::SignExtend, _) => self.extend_value(dst, Extension::Sign, from, to, value),
            (Conversion::ZeroExtend, _) => self.extend_value(dst, Extension::Zero, from, to, value),
            // These sequences need their source in a register, and another for the result.
            (
                Conversion::UnsignedToFloat | Conversion::FloatToUnsigned | Conversion::Bitcast,
                _,
            ) => {
                let src = self.borrowed_reg(from, operand);
                let work = self.temp(RegClass::of(to));
                let dst = self.destination(dst);
                sequences::convert_float(self, op, from, to, work, src.into());
                self.put_reg(to, dst, work);
            }
            (
                Conversion::SignedToFloat | Conversion::FloatToSigned | Conversion::FloatToFloat,
                _,
            ) => {
                let scratch = if from.is_int() { R11 } else { FLOAT_SCRATCH };
                let src = self.in_reg_or_mem(from, value, scratch);
                let dst = self.destination(dst);
                let work = work_register(dst, to);
                if op == Conversion::SignedToFloat {
                    // The conversion would wait for the lanes that it keeps.
                    self.sse(Opcode::Xorps, work, work);
                }
                sequences::convert_float(self, op, from, to, work, src);
                self.put_reg(to, dst, work);
            }
        }
    }

    fn extend_value(
        &mut self,
        dst: Var,
        extension: Extension,
        from: Type,
        to: Type,
        value: OperandValue,
    ) {
        let src = self.in_reg_or_mem(from, value, R11);
        let dst = self.destination(dst);
        let work = work_register(dst, to);
        self.extend(extension, from, to, work, src);
        self.put_reg(to, dst, work);
    }
}
