//! Operators and conversions.

use super::values::{Value, scratch_for, workplace};
use super::{FLOAT_SCRATCH, Translator};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{self, AluOp, Inst as X86, ShiftOp, WideOp};
use crate::x86_64::operand::{Cc, Mem, RegMem, Size};
use crate::x86_64::regs::{R11, RAX, RCX, RDX, xmm};
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::sse::SseOp;
use limpide_ir::{BinaryOp, Conversion, Operand, Type, UnaryOp, Var};

/// Whether an integer operator works on any registers.
#[inline]
pub fn is_plain(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Sub | Mul | And | Or | Xor)
}

/// The same operation by cheaper means, where the right operand is a power of two.
#[inline]
fn reduced(op: BinaryOp, right: Value) -> (BinaryOp, Value) {
    let Value::Int(power @ 1..) = right else {
        return (op, right);
    };
    let count = Value::Int(power.trailing_zeros().into());
    match op {
        _ if power & (power - 1) != 0 => (op, right),
        BinaryOp::Mul => (BinaryOp::Shl, count),
        BinaryOp::UDiv => (BinaryOp::UShr, count),
        BinaryOp::URem => (BinaryOp::And, Value::Int(power - 1)),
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
        let (mut left, mut right) = (self.value(left), self.value(right));
        if matches!(left, Value::Int(_)) && op.is_commutative() {
            (left, right) = (right, left);
        }
        let (op, right) = reduced(op, right);
        if ty == Type::I64 && self.defer_address(dst, op, left, right)
            || op == BinaryOp::And && self.test_bits(dst, ty, left, right)
        {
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

    fn two_address(&mut self, op: BinaryOp, ty: Type, dst: RegMem, left: Value, right: Value) {
        let size = Size::of(ty);
        let work = match dst {
            RegMem::Reg(reg) if !right.uses(reg) || left == Value::Reg(reg) => reg,
            _ => scratch_for(ty),
        };
        let Some(alu) = AluOp::of(op) else {
            return self.multiply_or_float(op, ty, dst, work, left, right);
        };
        if let (RegMem::Mem(dst), true) = (dst, left == dst.into()) {
            let src = self.in_reg_or_imm(ty, right, RAX);
            return self.emit(X86::AluMem {
                op: alu,
                size,
                dst,
                src,
            });
        }
        let is_ready = |value| matches!(value, Value::Reg(_) | Value::Int(_) | Value::Address(_));
        if op == BinaryOp::Add
            && (left != Value::Reg(work) || matches!(right, Value::Address(_)))
            && is_ready(left)
            && is_ready(right)
            && let Some(src) = self.sum(left, right)
        {
            let work = workplace(dst, ty);
            self.emit(X86::Lea {
                size,
                dst: work,
                src,
            });
            return self.put_reg(ty, dst, work);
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
        left: Value,
        right: Value,
    ) {
        let size = Size::of(ty);
        if op.is_float() {
            self.load(ty, work, left);
            let src = self.in_reg_or_mem(ty, right, xmm(14));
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

    fn shift_by(&mut self, op: ShiftOp, ty: Type, dst: RegMem, left: Value, count: Value) {
        let (size, mut work) = (Size::of(ty), workplace(dst, ty));
        if let Value::Int(count) = count {
            self.load(ty, work, left);
            if let count @ 1.. = count as u32 % ty.bits() {
                self.shift(op, size, work, count);
            }
        } else {
            work = if work == RCX { RAX } else { work };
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
    fn wide(&mut self, op: BinaryOp, ty: Type, dst: RegMem, left: Value, right: Value) {
        let size = Size::of(ty);
        self.load(ty, RAX, left);
        if let (BinaryOp::SDiv, Some(power @ 1..)) = (op, right.immediate())
            && power & (power - 1) == 0
        {
            // A shift rounds down, so a negative dividend is first raised.
            self.emit(X86::Lea {
                size,
                dst: R11,
                src: Mem::at(RAX, power - 1),
            });
            self.emit(X86::Test {
                size,
                left: RAX.into(),
                right: RAX.into(),
            });
            self.emit(X86::Cmov {
                cc: Cc::S,
                size,
                dst: RAX,
                src: R11.into(),
            });
            return self.shift_by(
                ShiftOp::Sar,
                ty,
                dst,
                Value::Reg(RAX),
                Value::Int(power.trailing_zeros().into()),
            );
        }
        let src = self.in_reg_or_mem(ty, right, R11);
        let wide = match op {
            BinaryOp::SMulHigh => WideOp::Imul,
            BinaryOp::UMulHigh => WideOp::Mul,
            BinaryOp::SDiv | BinaryOp::SRem => {
                self.emit(X86::SignFill { size });
                WideOp::Idiv
            }
            _ => {
                self.emit(X86::Zero { dst: RDX });
                WideOp::Div
            }
        };
        self.emit(X86::Wide {
            op: wide,
            size,
            src,
        });
        self.put_reg(
            ty,
            dst,
            if matches!(op, BinaryOp::SDiv | BinaryOp::UDiv) {
                RAX
            } else {
                RDX
            },
        );
    }

    pub(super) fn unary(&mut self, dst: Var, op: UnaryOp, ty: Type, value: Operand) {
        let (value, dst, size) = (self.value(value), self.destination(dst), Size::of(ty));
        let work = if op == UnaryOp::CountOnes {
            self.temp(RegClass::Int)
        } else {
            workplace(dst, ty)
        };
        self.load(ty, work, value);
        let (features, operand) = (self.func.settings.features, RegMem::Reg(work));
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
                sequences::float_unary(self, op, ty, work)
            }
        }
        self.put_reg(ty, dst, work);
    }

    #[inline]
    pub(super) fn extend(&mut self, signed: bool, from: Type, to: Type, dst: Reg, src: RegMem) {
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
        let (src, work) = match (op, value) {
            (Conversion::SignExtend, Value::Int(value)) => {
                return self.assign(dst, Value::Int(from.signed(value)));
            }
            (Conversion::ZeroExtend, Value::Int(value)) => {
                return self.assign(dst, Value::Int(to.signed(from.unsigned(value) as i64)));
            }
            (Conversion::Truncate, Value::Int(value)) => {
                return self.assign(dst, Value::Int(to.signed(value)));
            }
            (Conversion::Truncate, _) => return self.assign(dst, value),
            (Conversion::AddressToInteger | Conversion::IntegerToAddress, _) => {
                return self.pass_on(dst, value);
            }
            (Conversion::SignExtend | Conversion::ZeroExtend, _) if from == to => {
                return self.assign(dst, value);
            }
            (
                Conversion::UnsignedToFloat | Conversion::FloatToUnsigned | Conversion::Bitcast,
                _,
            ) => (
                self.borrowed_reg(from, operand).into(),
                Some(self.temp(RegClass::of(to))),
            ),
            _ => (
                self.in_reg_or_mem(from, value, if from.is_int() { R11 } else { FLOAT_SCRATCH }),
                None,
            ),
        };
        let dst = self.destination(dst);
        let work = work.unwrap_or(workplace(dst, to));
        if op <= Conversion::ZeroExtend {
            self.extend(op == Conversion::SignExtend, from, to, work, src);
        } else {
            if op == Conversion::SignedToFloat {
                // The conversion would wait for the lanes that it keeps.
                self.sse(SseOp::Xorps, work, work);
            }
            sequences::convert_float(self, op, from, to, work, src);
        }
        self.put_reg(to, dst, work);
    }
}
