//! Operators and conversions.

use super::{Selector, immediate};
use crate::reg::Reg;
use crate::settings::is_for_size;
use crate::x86_64::inst::{self, AluOp, Inst, ShiftOp};
use crate::x86_64::operand::{Mem, RegImm, RegMem, Size};
use crate::x86_64::regs::RCX;
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::sse::SseOp;
use limpide_ir::{self as ir, BinaryOp, Cond, Conversion, Operand, Type, UnaryOp, Var};

/// The narrow type whose bits a mask keeps.
fn type_of_mask(mask: Operand) -> Option<Type> {
    match mask {
        Operand::Int(0xff) => Some(Type::I8),
        Operand::Int(0xffff) => Some(Type::I16),
        Operand::Int(0xffff_ffff) => Some(Type::I32),
        _ => None,
    }
}

impl Selector<'_, '_> {
    pub(super) fn binary(
        &mut self,
        dst: Var,
        op: BinaryOp,
        ty: Type,
        mut left: Operand,
        mut right: Operand,
    ) {
        let (dst, size) = (self.build.var(dst), Size::of(ty));
        if op.is_commutative()
            && self.fitness_to_overwrite(right, ty) > self.fitness_to_overwrite(left, ty)
        {
            std::mem::swap(&mut left, &mut right);
        }
        match op {
            _ if self.pair_with_other_half(op, dst, left, right) => {}
            BinaryOp::Mul
                if self
                    .other_half
                    .is_some_and(|(id, _)| id == self.build.current) =>
            {
                self.widen(op, dst, ty, left, right);
            }
            _ if self.build.func.settings.features.has_bmi()
                && self.use_bmi(op, dst, ty, left, right) => {}
            BinaryOp::Add if self.add_carry(AluOp::Adc, dst, ty, left, right) => {}
            BinaryOp::Add if self.add_carry(AluOp::Adc, dst, ty, right, left) => {}
            BinaryOp::Sub if self.add_carry(AluOp::Sbb, dst, ty, left, right) => {}
            BinaryOp::UShr if self.swap_two_bytes(dst, ty, left, right) => {}
            BinaryOp::Add if self.add_by_lea(dst, ty, left, right) => {}
            BinaryOp::And if let Some(narrow) = type_of_mask(right) => {
                self.extend(dst, false, narrow, ty, left)
            }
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
                    size,
                    dst,
                    src,
                });
            }
            _ if let Some(op) = AluOp::of(op) => self.operate(op, dst, left, ty, right, ty),
            _ if let Some(op) = ShiftOp::of(op) => self.shift_by(op, dst, ty, left, right),
            _ if op.is_float() => {
                let src = self.reg_mem(right, ty);
                self.put(dst, left, ty);
                self.sse(sequences::float_operation(op, ty), dst, src);
            }
            _ => self.widen(op, dst, ty, left, right),
        }
    }

    /// How good an operand is as the one that the result replaces. The other may be a constant or in memory.
    pub(super) fn fitness_to_overwrite(&self, operand: Operand, ty: Type) -> u8 {
        match operand {
            Operand::Int(_) | Operand::F32(_) | Operand::F64(_) => 0,
            _ if self
                .build
                .sinkable_load(operand)
                .is_some_and(|(_, access)| access.ty == ty) =>
            {
                2
            }
            _ if self.build.is_joined_to_result(operand) => 5,
            _ if !self.build.dies_here(operand) => 1,
            _ => 3 + u8::from(self.is_carried(operand)),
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
    fn add_by_lea(&mut self, dst: Reg, ty: Type, left: Operand, right: Operand) -> bool {
        let Some(sum) = self.sum(left, right, 0) else {
            return false;
        };
        let is_plain = match sum.index {
            None => sum.base == left,
            Some((index, scale)) => {
                scale == 1 && sum.displacement == 0 && [left, right].contains(&index)
            }
        };
        let has_address = matches!(sum.base, Operand::Slot(..) | Operand::Global(..));
        if is_plain && !has_address {
            return false;
        }
        let src = self.realize(sum, ty);
        self.emit(Inst::Lea {
            size: Size::of(ty),
            dst,
            src,
        });
        true
    }

    /// Selects `value + (a < b)` or `value - (a < b)`, where the comparison is unsigned, through the carry flag.
    fn add_carry(&mut self, op: AluOp, dst: Reg, ty: Type, value: Operand, carry: Operand) -> bool {
        let definition = match self.build.sole_definition(carry) {
            Some(&ir::Inst::Convert {
                op: Conversion::ZeroExtend,
                value,
                ..
            }) => self.build.sole_definition(value),
            definition => definition,
        };
        let test = match definition {
            Some(&ir::Inst::Compare { test, .. }) if test.cond == Cond::ULt => test,
            Some(&ir::Inst::Compare { test, .. }) if test.cond == Cond::UGt => test.swapped(),
            _ => return false,
        };
        let (left, right) = (
            self.reg(test.left, test.ty),
            self.reg_mem_imm(test.right, test.ty),
        );
        self.alu(AluOp::Cmp, Size::of(test.ty), left, right);
        self.put(dst, value, ty);
        self.alu(op, Size::of(ty), dst, 0);
        true
    }

    /// Selects the byte swap of a 16-bit value.
    fn swap_two_bytes(&mut self, dst: Reg, ty: Type, swapped: Operand, count: Operand) -> bool {
        let Some(&ir::Inst::Unary {
            op: UnaryOp::ByteSwap,
            value,
            ..
        }) = self.build.sole_definition(swapped)
        else {
            return false;
        };
        if ty != Type::I32 || count != Operand::Int(16) {
            return false;
        }
        self.extend(dst, false, Type::I16, ty, value);
        self.shift(ShiftOp::Rol, Size::S16, dst, 8);
        true
    }

    /// Takes at most two cheap instructions, which is quicker than `imul`.
    fn multiply_by(&mut self, dst: Reg, ty: Type, value: Operand, factor: i32) {
        let size = Size::of(ty);
        let times = |dst, src: Reg, factor: i32| Inst::Lea {
            size,
            dst,
            src: Mem::at(src, 0).indexed(src, factor as u8 - 1),
        };
        let is_power = |number: i32| number > 1 && number.count_ones() == 1;
        let by_lea = [9, 5, 3].into_iter().find(|first| {
            let rest = factor / first;
            factor % first == 0
                && (rest == 1
                    || !is_for_size(&self.build.func.settings)
                        && (is_power(rest) || matches!(rest, 3 | 5 | 9)))
        });
        if let Some(first) = by_lea {
            let src = self.reg(value, ty);
            self.emit(times(dst, src, first));
            match factor / first {
                1 => {}
                rest if is_power(rest) => self.shift(ShiftOp::Shl, size, dst, rest.ilog2()),
                rest => self.emit(times(dst, dst, rest)),
            }
        } else if let Some(excess) = [0, 1, -1]
            .into_iter()
            .find(|&excess| is_power(factor.wrapping_sub(excess)))
            && (excess == 0 || !is_for_size(&self.build.func.settings))
        {
            let src = self.reg(value, ty);
            self.build.copy(dst, src);
            self.shift(ShiftOp::Shl, size, dst, (factor - excess).ilog2());
            if excess != 0 {
                self.alu(
                    if excess > 0 { AluOp::Add } else { AluOp::Sub },
                    size,
                    dst,
                    src,
                );
            }
        } else {
            let src = self.reg_mem(value, ty);
            self.emit(Inst::MulImm {
                size,
                dst,
                src,
                factor,
            });
        }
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
            match self.build.low_bits(count, ty.bits().ilog2()) {
                same if same == count => return count,
                cheaper => count = cheaper,
            }
        }
    }

    pub(super) fn unary(&mut self, dst: Var, op: UnaryOp, ty: Type, value: Operand) {
        let (dst, size, features) = (
            self.build.var(dst),
            Size::of(ty),
            self.build.func.settings.features,
        );
        if matches!(
            op,
            UnaryOp::Neg | UnaryOp::Not | UnaryOp::ByteSwap | UnaryOp::FNeg | UnaryOp::FAbs
        ) {
            self.put(dst, value, ty);
            return match op {
                UnaryOp::Neg => self.emit(Inst::Unary {
                    op: inst::UnaryOp::Neg,
                    size,
                    dst: dst.into(),
                }),
                UnaryOp::Not => self.emit(Inst::Unary {
                    op: inst::UnaryOp::Not,
                    size,
                    dst: dst.into(),
                }),
                UnaryOp::ByteSwap => self.emit(Inst::ByteSwap { size, dst }),
                _ => sequences::float_unary(self, op, ty, dst),
            };
        }
        let src = self.reg_mem(value, ty);
        match op {
            UnaryOp::LeadingZeros => sequences::leading_zeros(self, features, size, dst, src),
            UnaryOp::TrailingZeros => self.emit(Inst::Binary {
                op: inst::BinaryOp::Tzcnt,
                size,
                dst,
                src,
            }),
            UnaryOp::CountOnes => sequences::count_ones(self, features, size, dst, src),
            _ => self.sse(
                if ty == Type::F32 {
                    SseOp::Sqrtss
                } else {
                    SseOp::Sqrtsd
                },
                dst,
                src,
            ),
        }
    }

    pub(super) fn convert(
        &mut self,
        dst: Var,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) {
        let dst = self.build.var(dst);
        match op {
            Conversion::SignExtend | Conversion::ZeroExtend => {
                self.extend(dst, op == Conversion::SignExtend, from, to, value)
            }
            Conversion::Truncate => self.put(dst, value, from),
            Conversion::FloatToFloat if from != to => {
                let src = self.reg_mem(value, from);
                self.sse(
                    if from == Type::F32 {
                        SseOp::Cvtss2sd
                    } else {
                        SseOp::Cvtsd2ss
                    },
                    dst,
                    src,
                );
            }
            Conversion::Bitcast if let Some(mem) = self.sunk_load(value, from) => {
                self.emit(sequences::load(to, dst, mem.into()))
            }
            Conversion::SignedToFloat | Conversion::FloatToSigned => {
                let src = self.reg_mem(value, from);
                sequences::convert_float(self, op, from, to, dst, src);
            }
            _ => {
                let is_positive =
                    op == Conversion::UnsignedToFloat && self.bits(value, from) < from.bits();
                let src = self.reg(value, from).into();
                sequences::convert_float(
                    self,
                    if is_positive {
                        Conversion::SignedToFloat
                    } else {
                        op
                    },
                    from,
                    to,
                    dst,
                    src,
                );
            }
        }
    }

    /// Extends the low `from` bits of an integer of either width.
    fn extend(&mut self, dst: Reg, signed: bool, from: Type, to: Type, value: Operand) {
        let (from, src) = match self.build.sinkable_load(value) {
            Some((address, access)) if access.ty >= from || signed && access.signed => {
                (from.min(access.ty), self.address(address).into())
            }
            _ => (from, self.reg(value, Type::I64).into()),
        };
        self.emit(extension(signed, from, to, dst, src));
    }
}

/// A load or a move that extends `from` to `to`, which may be the same.
pub(super) fn extension(signed: bool, from: Type, to: Type, dst: Reg, src: RegMem) -> Inst {
    if signed && from < to {
        Inst::Extend {
            signed,
            from: Size::of(from),
            to: Size::of(to),
            dst,
            src,
        }
    } else {
        sequences::load(from, dst, src)
    }
}
