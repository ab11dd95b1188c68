//! Operators.
//!
//! A method whose name starts with `try_` selects its pattern if that fits, and tells whether it did.

use super::convert::Extension;
use super::{Selector, immediate};
use crate::machine::patterns::ArithmeticPatterns;
use crate::reg::Reg;
use crate::x86_64::inst::{self, AluOp, Inst, ShiftOp};
use crate::x86_64::operand::{RegImm, Size};
use crate::x86_64::regs::RCX;
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::x86::Opcode;
use limpide_ir::{self as ir, BinaryOp, Conversion, Operand, Type, UnaryOp};

/// The ranks of [`Selector::fitness_to_overwrite`]. The higher, the less likely it is that a copy remains.
pub(super) mod fitness {
    pub const CONSTANT: u8 = 0;
    pub const NEEDED_LATER: u8 = 1;
    pub const LOADED: u8 = 2;
    pub const DYING: u8 = 3;
    pub const CARRIED: u8 = 4;
    pub const JOINED_TO_RESULT: u8 = 5;
}

/// The narrow type whose bits a mask keeps.
fn type_of_mask(mask: Operand) -> Option<Type> {
    match mask {
        Operand::Int(0xff) => Some(Type::I8),
        Operand::Int(0xffff) => Some(Type::I16),
        Operand::Int(0xffff_ffff) => Some(Type::I32),
        _ => None,
    }
}

impl ArithmeticPatterns for Selector<'_> {
    fn unary(&mut self, dst: Reg, op: UnaryOp, ty: Type, value: Operand) {
        let size = Size::of(ty);
        let features = self.build.func.settings.features;
        match op {
            UnaryOp::Neg | UnaryOp::Not => {
                self.put(dst, value, ty);
                let op = if op == UnaryOp::Neg {
                    inst::UnaryOp::Neg
                } else {
                    inst::UnaryOp::Not
                };
                self.emit(Inst::Unary {
                    op,
                    size,
                    dst: dst.into(),
                });
            }
            UnaryOp::ByteSwap => {
                self.put(dst, value, ty);
                self.emit(Inst::ByteSwap { size, dst });
            }
            UnaryOp::FNeg | UnaryOp::FAbs => {
                let src = self.reg(value, ty);
                sequences::float_unary(self, op, ty, dst, src);
            }
            UnaryOp::LeadingZeros => {
                let src = self.reg_mem(value, ty);
                sequences::leading_zeros(self, features, size, dst, src);
            }
            UnaryOp::TrailingZeros => {
                let src = self.reg_mem(value, ty);
                self.emit(Inst::Binary {
                    op: inst::BinaryOp::Tzcnt,
                    size,
                    dst,
                    src,
                });
            }
            UnaryOp::CountOnes => {
                let src = self.reg_mem(value, ty);
                sequences::count_ones(self, features, size, dst, src);
            }
            UnaryOp::FSqrt => {
                let src = self.reg_mem(value, ty);
                let op = if ty == Type::F32 {
                    Opcode::Sqrtss
                } else {
                    Opcode::Sqrtsd
                };
                self.sse(op, dst, src);
            }
        }
    }

    fn binary(&mut self, dst: Reg, op: BinaryOp, ty: Type, mut left: Operand, mut right: Operand) {
        if op.is_commutative()
            && self.fitness_to_overwrite(right, ty) > self.fitness_to_overwrite(left, ty)
        {
            std::mem::swap(&mut left, &mut right);
        }
        let is_selected = self.try_special_binary(dst, op, ty, left, right);
        if !is_selected {
            self.ordinary_binary(dst, op, ty, left, right);
        }
    }

    fn convert(&mut self, dst: Reg, op: Conversion, from: Type, to: Type, value: Operand) {
        self.conversion(dst, op, from, to, value);
    }
}

impl Selector<'_> {
    /// The patterns that cover more than one IR instruction, or need a processor feature.
    fn try_special_binary(
        &mut self,
        dst: Reg,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> bool {
        self.try_low_half(op, dst, ty, left, right)
            || self.try_both_halves(op, dst, ty, left, right)
            || self.try_bmi(op, dst, ty, left, right)
            || match op {
                BinaryOp::Add => {
                    self.try_carry(AluOp::Adc, dst, ty, left, right)
                        || self.try_carry(AluOp::Adc, dst, ty, right, left)
                        || self.try_lea(dst, ty, left, right)
                }
                BinaryOp::Sub => self.try_carry(AluOp::Sbb, dst, ty, left, right),
                BinaryOp::Or => {
                    self.try_double_shift(dst, ty, left, right)
                        || self.try_double_shift(dst, ty, right, left)
                }
                BinaryOp::UShr => self.try_swap_two_bytes(dst, ty, left, right),
                _ => false,
            }
    }

    fn ordinary_binary(&mut self, dst: Reg, op: BinaryOp, ty: Type, left: Operand, right: Operand) {
        match op {
            BinaryOp::And if let Some(narrow) = type_of_mask(right) => {
                self.extend(dst, Extension::Zero, narrow, ty, left)
            }
            // The 32-bit instruction clears the upper half, as the mask would.
            BinaryOp::And if ty == Type::I64 && matches!(right, Operand::Int(0..=0xffff_ffff)) => {
                self.operate(AluOp::And, dst, left, ty, right, Type::I32);
            }
            BinaryOp::Mul if let Some(factor) = immediate(right, ty) => {
                self.multiply_by(dst, ty, left, factor)
            }
            BinaryOp::Mul => {
                let src = self.reg_mem(right, ty);
                self.put(dst, left, ty);
                self.emit(Inst::Binary {
                    op: inst::BinaryOp::Imul,
                    size: Size::of(ty),
                    dst,
                    src,
                });
            }
            _ if let Some(op) = AluOp::of(op) => self.operate(op, dst, left, ty, right, ty),
            _ if let Some(op) = ShiftOp::of(op) => self.shift_by(op, dst, ty, left, right),
            _ if op.is_float() => {
                self.float_binary(sequences::float_operation(op, ty), dst, ty, left, right)
            }
            _ => self.wide_operation(op, dst, ty, left, right),
        }
    }

    /// How good an operand is as the one that the result replaces. The other may be a constant or in memory.
    pub(super) fn fitness_to_overwrite(&self, operand: Operand, ty: Type) -> u8 {
        let is_loaded = || {
            self.build
                .foldable_load(operand)
                .is_some_and(|load| load.access.ty == ty)
        };
        match operand {
            Operand::Int(_) | Operand::F32(_) | Operand::F64(_) => fitness::CONSTANT,
            _ if is_loaded() => fitness::LOADED,
            _ if self.build.is_joined_to_result(operand) => fitness::JOINED_TO_RESULT,
            _ if !self.build.dies_here(operand) => fitness::NEEDED_LATER,
            _ if self.is_carried(operand) => fitness::CARRIED,
            _ => fitness::DYING,
        }
    }

    /// Whether an operand comes from a phi by a short chain of operations, like a sum that a loop builds up. The result
    /// of overwriting it is likely to go back there.
    fn is_carried(&self, mut operand: Operand) -> bool {
        const MAX_CHAIN: usize = 4;
        for _ in 0..MAX_CHAIN {
            match self.build.definition(operand) {
                Some(ir::Inst::Phi { .. }) => return true,
                Some(&ir::Inst::Binary { left, .. }) if self.build.dies_here(left) => {
                    operand = left
                }
                _ => break,
            }
        }
        false
    }

    /// `dst = left op right`, computed at the width of `width`.
    fn operate(
        &mut self,
        op: AluOp,
        dst: Reg,
        left: Operand,
        ty: Type,
        right: Operand,
        width: Type,
    ) {
        let src = self.reg_mem_imm(right, width);
        self.put(dst, left, ty);
        self.alu(op, Size::of(width), dst, src);
    }

    /// A plain addition is left to `add`, which can work on memory. It becomes `lea` later if its copy remains.
    fn try_lea(&mut self, dst: Reg, ty: Type, left: Operand, right: Operand) -> bool {
        let Some(sum) = self.sum(left, right, 0) else {
            return false;
        };
        let is_plain = match sum.index {
            None => sum.base == left,
            Some(index) => {
                index.scale == 1 && sum.displacement == 0 && [left, right].contains(&index.term)
            }
        };
        let has_address = matches!(sum.base, Operand::Slot(..) | Operand::Global(..));
        if is_plain && !has_address {
            return false;
        }
        let src = self.memory_operand(sum, ty);
        self.emit(Inst::Lea {
            size: Size::of(ty),
            dst,
            src,
        });
        true
    }

    /// Selects the byte swap of a 16-bit value.
    fn try_swap_two_bytes(&mut self, dst: Reg, ty: Type, swapped: Operand, count: Operand) -> bool {
        let Some(value) = self.build.sole_unary(swapped, UnaryOp::ByteSwap) else {
            return false;
        };
        if ty != Type::I32 || count != Operand::Int(16) {
            return false;
        }
        self.extend(dst, Extension::Zero, Type::I16, ty, value);
        self.shift(ShiftOp::Rol, Size::S16, dst, 8);
        true
    }

    fn shift_by(&mut self, op: ShiftOp, dst: Reg, ty: Type, value: Operand, count: Operand) {
        self.put(dst, value, ty);
        let count = match count {
            Operand::Int(count) => RegImm::Imm(count as i32 & (ty.bits() as i32 - 1)),
            _ => {
                self.put(RCX, self.shift_count(count, ty), ty);
                RCX.into()
            }
        };
        self.emit(Inst::Shift {
            op,
            size: Size::of(ty),
            dst: dst.into(),
            count,
        });
    }

    /// Leaves out masks and extensions, since the processor reads only the low bits of a count.
    pub(super) fn shift_count(&self, mut count: Operand, ty: Type) -> Operand {
        loop {
            let cheaper = self.build.low_bits(count, ty.bits().ilog2());
            if cheaper == count {
                return count;
            }
            count = cheaper;
        }
    }
}
