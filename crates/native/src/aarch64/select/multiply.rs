//! Products, and the sums that can absorb one.
//!
//! ```text
//! a + b * c                    madd
//! sext a * sext b              smull
//! a * 9                        add d, a, a, lsl 3
//! ```

use super::Selector;
use super::operands::as_shift;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::{AluOp, AluOperand, Extend, Inst, Shift};
use crate::reg::Reg;
use limpide_ir::{BinaryOp, Operand, Type};

/// The instructions that multiply factors of one kind.
struct ProductForms {
    alone: Form,
    added: Form,
    subtracted: Form,
}

const WHOLE_FACTORS: ProductForms = ProductForms {
    alone: Form::Mul,
    added: Form::Madd,
    subtracted: Form::Msub,
};
const SIGNED_WORDS: ProductForms = ProductForms {
    alone: Form::Smull,
    added: Form::Smaddl,
    subtracted: Form::Smsubl,
};
const UNSIGNED_WORDS: ProductForms = ProductForms {
    alone: Form::Umull,
    added: Form::Umaddl,
    subtracted: Form::Umsubl,
};

struct SelectedProduct {
    forms: ProductForms,
    factors: [Reg; 2],
}

impl Selector<'_> {
    pub(super) fn sum(
        &mut self,
        dst: Reg,
        op: BinaryOp,
        ty: Type,
        mut left: Operand,
        mut right: Operand,
    ) {
        let adds = op == BinaryOp::Add;
        if adds && self.gain_as_second_term(left) > self.gain_as_second_term(right) {
            std::mem::swap(&mut left, &mut right);
        }
        if let Some(factors) = self.sole_product(right) {
            let SelectedProduct {
                forms,
                factors: [first, second],
            } = self.product(ty, factors);
            let form = if adds { forms.added } else { forms.subtracted };
            let addend = self.reg_or_zero(left, ty);
            return self.form(form, ty, dst, &[first, second, addend]);
        }
        let op = if adds { AluOp::Add } else { AluOp::Sub };
        let left = self.reg(left, ty);
        self.add_or_subtract(op, ty, dst, left, right);
    }

    /// Only the second term can be absorbed. This ranks the candidates.
    fn gain_as_second_term(&self, operand: Operand) -> u8 {
        if operand.as_int().is_some() {
            3
        } else if self.sole_product(operand).is_some() {
            1
        } else if self.prefers_second_place(operand) {
            2
        } else {
            0
        }
    }

    /// The factors of a product that nothing else needs, and that takes a multiplication.
    fn sole_product(&self, operand: Operand) -> Option<[Operand; 2]> {
        let [left, right] = self.build.sole_binary(operand, BinaryOp::Mul)?;
        let is_shift = self.build.definition(operand).and_then(as_shift).is_some();
        if is_shift || one_more_than_a_power(right).is_some() {
            return None;
        }
        Some([left, right])
    }

    pub(super) fn multiply(&mut self, dst: Reg, ty: Type, left: Operand, right: Operand) {
        if let Some(count) = one_more_than_a_power(right) {
            let src = self.reg(left, ty);
            let shifted = AluOperand::Shifted(src, Shift::Lsl, count);
            return self.emit(Inst::alu(AluOp::Add, ty, dst, src, shifted));
        }
        let product = self.product(ty, [left, right]);
        self.form(product.forms.alone, ty, dst, &product.factors);
    }

    /// Asks for the registers of the factors.
    fn product(&mut self, ty: Type, mut factors: [Operand; 2]) -> SelectedProduct {
        let mut forms = WHOLE_FACTORS;
        if ty == Type::I64 {
            let from_word = |signed| Extend {
                from: Type::I32,
                signed,
            };
            if let Some(words) = self.as_words(factors, from_word(true)) {
                forms = SIGNED_WORDS;
                factors = words;
            } else if let Some(words) = self.as_words(factors, from_word(false)) {
                forms = UNSIGNED_WORDS;
                factors = words;
            }
        }
        let factors = factors.map(|factor| self.reg(factor, ty));
        SelectedProduct { forms, factors }
    }

    /// The 32-bit values that give two 64-bit factors when extended so, if that saves at least one extension.
    fn as_words(&self, mut factors: [Operand; 2], extend: Extend) -> Option<[Operand; 2]> {
        let mut saves_extension = false;
        for factor in &mut factors {
            if let Some(narrow) = self.sole_extension(*factor)
                && narrow.extend == extend
            {
                *factor = narrow.value;
                saves_extension = true;
                continue;
            }
            let bits = self.build.survey.widths.bits(*factor, Type::I64);
            if bits + u32::from(extend.signed) > 32 {
                return None;
            }
        }
        saves_extension.then_some(factors)
    }
}

/// The `n` for which a factor is the constant `1 + 2^n`.
fn one_more_than_a_power(factor: Operand) -> Option<u8> {
    let factor = factor.as_int()?;
    if factor <= 2 || (factor - 1).count_ones() != 1 {
        return None;
    }
    Some((factor - 1).trailing_zeros() as u8)
}
