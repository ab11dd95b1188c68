//! Comparisons, and the branches and values that depend on them.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::aarch64::immediate;
use crate::aarch64::inst::{AluOp, Cc, Condition, Inst, Shift};
use crate::aarch64::regs::ZR;
use crate::reg::Reg;
use limpide_ir::{self as ir, BinaryOp, Cond, Operand, Select, Test, Type, UnaryOp, Var};

/// The same test with a bound that differs by one, if only that fits in an instruction.
fn with_fitting_bound(test: Test) -> Test {
    use Cond::*;
    let fits = |bound: i64| immediate::arithmetic(bound.unsigned_abs()).is_some();
    let Some(bound) = test.right.as_int().filter(|&bound| !fits(bound)) else {
        return test;
    };
    let (cond, step) = match test.cond {
        SLt => (SLe, -1),
        SGe => (SGt, -1),
        ULt => (ULe, -1),
        UGe => (UGt, -1),
        SLe => (SLt, 1),
        SGt => (SGe, 1),
        ULe => (ULt, 1),
        UGt => (UGe, 1),
        _ => return test,
    };
    let bound = bound.saturating_add(step);
    if fits(bound) {
        Test {
            cond,
            right: Operand::Int(bound),
            ..test
        }
    } else {
        test
    }
}

impl Selector<'_> {
    fn oriented(&self, test: Test) -> Test {
        let rank =
            |operand: Operand| (operand.bits().is_some(), self.prefers_second_place(operand));
        if rank(test.left) > rank(test.right) {
            test.swapped()
        } else {
            test
        }
    }

    /// The operands of an `And` whose only use is to be compared with zero.
    fn tested_bits(&self, test: Test) -> Option<(Operand, Operand)> {
        match (
            test.cond,
            test.right,
            self.build.sole_definition(test.left)?,
        ) {
            (
                Cond::Eq | Cond::Ne,
                Operand::Int(0),
                &ir::Inst::Binary {
                    op: BinaryOp::And,
                    left,
                    right,
                    ..
                },
            ) => Some((left, right)),
            _ => None,
        }
    }

    /// Sets the flags.
    pub(super) fn compare(&mut self, test: Test) -> Cc {
        let test @ Test {
            cond,
            ty,
            left,
            right,
        } = with_fitting_bound(self.oriented(test));
        if let Some((value, mask)) = self.tested_bits(test) {
            let (value, mask) = (self.reg(value, ty), self.mask(mask, ty));
            self.emit(Inst::alu(AluOp::Ands, ty, ZR, value, mask));
            return Cc::of(cond);
        }
        let left = self.reg(left, ty);
        if ty.is_int() {
            self.add_or_subtract(AluOp::Subs, ty, ZR, left, right);
        } else if right.bits() == Some(0) {
            let form = if cond.signals() {
                Form::FcmpeZero
            } else {
                Form::FcmpZero
            };
            self.emit(Inst::form(form, ty, None, &[left], 0));
        } else {
            let right = self.reg(right, ty);
            let form = if cond.signals() {
                Form::Fcmpe
            } else {
                Form::Fcmp
            };
            self.emit(Inst::form(form, ty, None, &[left, right], 0));
        }
        Cc::of(cond)
    }

    /// A branch can test a register against zero, or one bit of it, without the flags.
    pub(super) fn branch_condition(&mut self, test: Test) -> Condition {
        let test @ Test {
            cond,
            ty,
            left,
            right,
        } = self.oriented(test);
        let sign = ty.bits() as u8 - 1;
        let (value, bit, is_zero) = match (cond, right, self.tested_bits(test)) {
            (_, _, Some((value, Operand::Int(mask)))) if ty.unsigned(mask).is_power_of_two() => {
                let bit = mask.trailing_zeros() as u8;
                match self.sole_shift(value) {
                    Some((inner, Shift::Lsr | Shift::Asr, count)) if bit + count <= sign => {
                        (inner, bit + count, cond == Cond::Eq)
                    }
                    _ => (value, bit, cond == Cond::Eq),
                }
            }
            (Cond::Eq | Cond::Ne, Operand::Int(0), None) => {
                return Condition::Zero {
                    ty,
                    reg: self.reg(left, ty),
                    is_zero: cond == Cond::Eq,
                };
            }
            (Cond::SLt, Operand::Int(0), _) | (Cond::SLe, Operand::Int(-1), _) => {
                (left, sign, false)
            }
            (Cond::SGe, Operand::Int(0), _) | (Cond::SGt, Operand::Int(-1), _) => {
                (left, sign, true)
            }
            _ => return Condition::Flags(self.compare(test)),
        };
        Condition::Bit {
            reg: self.reg(value, ty),
            bit,
            is_zero,
        }
    }

    pub(super) fn materialize_test(&mut self, dst: Var, test: Test) {
        let (dst, cc) = (self.build.var(dst), self.compare(test));
        self.emit(Inst::form(
            Form::Cset,
            Type::I32,
            dst,
            &[],
            cc.negated() as u8,
        ));
    }

    pub(super) fn choose(
        &mut self,
        &Select {
            dst,
            test,
            then,
            otherwise,
        }: &Select,
    ) {
        let (ty, dst, cc) = (
            self.build.func.type_of(dst),
            self.build.var(dst),
            self.compare(test),
        );
        if ty == Type::V128 {
            return self.choose_vector(dst, cc, then, otherwise);
        }
        let (cc, kept, (form, other)) = match (self.adjusted(then), self.adjusted(otherwise)) {
            _ if ty.is_float() => (cc, then, (Form::Fcsel, otherwise)),
            (_, Some(adjusted)) => (cc, then, adjusted),
            (Some(adjusted), None) => (cc.negated(), otherwise, adjusted),
            (None, None) => (cc, then, (Form::Csel, otherwise)),
        };
        let sources = [self.reg_or_zero(kept, ty), self.reg_or_zero(other, ty)];
        self.emit(Inst::form(form, ty, dst, &sources, cc as u8));
    }

    /// The conditional select that can make an operand on the way, and what from.
    fn adjusted(&self, operand: Operand) -> Option<(Form, Operand)> {
        match (operand, self.build.sole_definition(operand)) {
            (Operand::Int(1), _) => Some((Form::Csinc, Operand::Int(0))),
            (Operand::Int(-1), _) => Some((Form::Csinv, Operand::Int(0))),
            (
                _,
                Some(&ir::Inst::Binary {
                    op: BinaryOp::Add,
                    left,
                    right: Operand::Int(1),
                    ..
                }),
            ) => Some((Form::Csinc, left)),
            (
                _,
                Some(&ir::Inst::Unary {
                    op: UnaryOp::Not,
                    value,
                    ..
                }),
            ) => Some((Form::Csinv, value)),
            (
                _,
                Some(&ir::Inst::Unary {
                    op: UnaryOp::Neg,
                    value,
                    ..
                }),
            ) => Some((Form::Csneg, value)),
            _ => None,
        }
    }

    fn choose_vector(&mut self, dst: Reg, cc: Cc, then: Operand, otherwise: Operand) {
        let mask = self.build.temp(Type::I32);
        self.emit(Inst::form(
            Form::Csinv,
            Type::I32,
            mask,
            &[ZR, ZR],
            cc.negated() as u8,
        ));
        let sources = [self.reg(then, Type::V128), self.reg(otherwise, Type::V128)];
        self.form(Form::VDupInt, Type::I32, dst, &[mask]);
        self.form(Form::VBsl, Type::I8, dst, &sources);
    }
}
