//! Comparisons, and the branches and values that depend on them.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::aarch64::immediate;
use crate::aarch64::inst::{AluOp, Cc, Condition, Inst};
use crate::aarch64::op::Op;
use crate::aarch64::regs::ZR;
use crate::machine::patterns::ComparePatterns;
use crate::reg::Reg;
use limpide_ir::arm::{A64Opcode, Arrangement};
use limpide_ir::{BinaryOp, Cond, Operand, Select, Test, Type, UnaryOp};

fn is_zero_test(test: Test) -> bool {
    matches!(test.cond, Cond::Eq | Cond::Ne) && test.right == Operand::Int(0)
}

/// The same test with a bound that differs by one, if only that fits in an instruction.
fn with_fitting_bound(test: Test) -> Test {
    use Cond::*;
    let fits = |bound: i64| immediate::arithmetic(bound.unsigned_abs()).is_some();
    let Some(bound) = test.right.as_int().filter(|&bound| !fits(bound)) else {
        return test;
    };
    let cond = match test.cond {
        SLt => SLe,
        SLe => SLt,
        SGe => SGt,
        SGt => SGe,
        ULt => ULe,
        ULe => ULt,
        UGe => UGt,
        UGt => UGe,
        _ => return test,
    };
    // `x < n` is `x <= n - 1`, and `x <= n` is `x < n + 1`. Their opposites follow.
    let step = if matches!(test.cond, SLt | SGe | ULt | UGe) {
        -1
    } else {
        1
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

/// An operand of a conditional select, which the instruction `form` makes from `source`.
#[derive(Clone, Copy)]
struct AdjustedOperand {
    form: Form,
    source: Operand,
}

impl ComparePatterns for Selector<'_> {
    fn materialize_test(&mut self, dst: Reg, test: Test) {
        // `cset` is encoded as an increment of zero under the opposite condition.
        let opposite = self.compare(test).negated();
        self.emit(Inst::form(Form::Cset, Type::I32, dst, &[], opposite as u8));
    }

    fn choose(&mut self, dst: Reg, ty: Type, select: &Select) {
        let mut cc = self.compare(select.test);
        if !ty.is_scalar() {
            return self.choose_vector(dst, cc, select.then, select.otherwise);
        }
        // The instruction takes its first operand as it is, and can adjust the second.
        let mut first = select.then;
        let mut second = AdjustedOperand {
            form: Form::Csel,
            source: select.otherwise,
        };
        if ty.is_float() {
            second.form = Form::Fcsel;
        } else if let Some(adjusted) = self.adjusted(select.otherwise) {
            second = adjusted;
        } else if let Some(adjusted) = self.adjusted(select.then) {
            cc = cc.negated();
            first = select.otherwise;
            second = adjusted;
        }
        let sources = [
            self.reg_or_zero(first, ty),
            self.reg_or_zero(second.source, ty),
        ];
        self.emit(Inst::form(second.form, ty, dst, &sources, cc as u8));
    }

    fn branch(&mut self, test: Test) {
        let condition = self.branch_condition(test);
        self.build.emit(Op::Branch(condition));
    }

    fn compare_for_exceptions(&mut self, test: Test) {
        self.compare(test);
    }
}

impl Selector<'_> {
    /// Puts second the operand that only the second place can absorb: a constant, or else a shift or an extension.
    fn oriented(&self, test: Test) -> Test {
        let gain = |operand: Operand| {
            2 * u8::from(operand.bits().is_some()) + u8::from(self.prefers_second_place(operand))
        };
        if gain(test.left) > gain(test.right) {
            test.swapped()
        } else {
            test
        }
    }

    /// The operands of an `And` whose only use is to be compared with zero.
    fn tested_bits(&self, test: Test) -> Option<[Operand; 2]> {
        if !is_zero_test(test) {
            return None;
        }
        self.build.sole_binary(test.left, BinaryOp::And)
    }

    /// Sets the flags.
    fn compare(&mut self, test: Test) -> Cc {
        let test = with_fitting_bound(self.oriented(test));
        let Test {
            cond,
            ty,
            left,
            right,
        } = test;
        if let Some([value, mask]) = self.tested_bits(test) {
            let value = self.reg(value, ty);
            let mask = self.mask(mask, ty);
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
    fn branch_condition(&mut self, test: Test) -> Condition {
        let test = self.oriented(test);
        let ty = test.ty;
        let sign_bit = ty.bits() as u8 - 1;
        let is_zero = test.cond == Cond::Eq;
        match self.tested_bits(test) {
            Some([mut value, Operand::Int(mask)]) if ty.unsigned(mask).is_power_of_two() => {
                let mut bit = mask.trailing_zeros() as u8;
                // A bit that was shifted down is tested where it lies.
                if let Some(shifted) = self.sole_shift(value)
                    && shifted.goes_right()
                    && bit + shifted.count <= sign_bit
                {
                    value = shifted.value;
                    bit += shifted.count;
                }
                let reg = self.reg(value, ty);
                return Condition::Bit { reg, bit, is_zero };
            }
            None if is_zero_test(test) => {
                let reg = self.reg(test.left, ty);
                return Condition::Zero { ty, reg, is_zero };
            }
            _ => {}
        }
        let asks_if_negative = match (test.cond, test.right) {
            (Cond::SLt, Operand::Int(0)) | (Cond::SLe, Operand::Int(-1)) => true,
            (Cond::SGe, Operand::Int(0)) | (Cond::SGt, Operand::Int(-1)) => false,
            _ => return Condition::Flags(self.compare(test)),
        };
        Condition::Bit {
            reg: self.reg(test.left, ty),
            bit: sign_bit,
            is_zero: !asks_if_negative,
        }
    }

    /// Recognizes an increment, an inversion or a negation, which a conditional select can do on the way.
    fn adjusted(&self, operand: Operand) -> Option<AdjustedOperand> {
        let made_by = |form, source| Some(AdjustedOperand { form, source });
        if operand == Operand::Int(1) {
            made_by(Form::Csinc, Operand::Int(0))
        } else if operand == Operand::Int(-1) {
            made_by(Form::Csinv, Operand::Int(0))
        } else if let Some([value, Operand::Int(1)]) =
            self.build.sole_binary(operand, BinaryOp::Add)
        {
            made_by(Form::Csinc, value)
        } else if let Some(value) = self.build.sole_unary(operand, UnaryOp::Not) {
            made_by(Form::Csinv, value)
        } else if let Some(value) = self.build.sole_unary(operand, UnaryOp::Neg) {
            made_by(Form::Csneg, value)
        } else {
            None
        }
    }

    /// Turns the condition into a mask of all ones or all zeros, and selects bit by bit.
    fn choose_vector(&mut self, dst: Reg, cc: Cc, then: Operand, otherwise: Operand) {
        let mask = self.build.temp(Type::I32);
        self.emit(Inst::form(
            Form::Csinv,
            Type::I32,
            mask,
            &[ZR, ZR],
            cc.negated() as u8,
        ));
        let then = self.reg(then, Type::V128);
        let otherwise = self.reg(otherwise, Type::V128);
        self.form(Form::VDupInt, Type::I32, dst, &[mask]);
        let select = A64Opcode::Bsl.on(Arrangement::whole(Type::I8));
        self.emit(Inst::simd(select, &[dst, then, otherwise]));
    }
}
