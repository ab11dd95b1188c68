//! Long division, by Knuth's algorithm D (volume 2, section 4.3.1).
//!
//! A digit has 32 bits, so that the processor can divide two digits by one. That guesses a digit of the quotient from
//! the leading digits alone. Both numbers are first shifted until the divisor's leading digit has its top bit set, and
//! then the guess is never too small, and at most 2 too large. In decimal:
//!
//! ```text
//!     4100 / 588     guess 41 / 5 = 8     4100 - 8 * 588 = -604
//!                    add back: 7          -604 + 588 = -16
//!                    add back: 6           -16 + 588 = 572
//! ```
//!
//! The time is the length of the divisor times that of the quotient.

use super::words::{Words, test};
use crate::lower::Lowering;
use limpide_ir::BinaryOp::{Add, And, Mul, Or, Shl, Sub, UDiv, UShr};
use limpide_ir::Operand::Int;
use limpide_ir::Type::{I32, I64};
use limpide_ir::{Access, Cond, Operand, Test};

const DIGIT_BITS: Operand = Int(32);
const LARGEST_DIGIT: Operand = Int(u32::MAX as i64);

pub(super) struct Division {
    pub quotient: Words,
    pub remainder: Words,
}

/// The numbers of one step, after shifting.
#[derive(Clone, Copy)]
struct DivisionStep {
    /// What is left of the dividend.
    rest: Words,
    divisor: Words,
    /// How many digits the divisor has.
    digits: Operand,
    /// Which digit of the quotient is sought.
    place: Operand,
}

impl Lowering<'_> {
    /// The top word of each operand is zero, and the results are without it.
    pub(super) fn divide_words(&mut self, dividend: Words, divisor: Words) -> Division {
        let count = dividend.count - 1;
        let length = self.bit_length(divisor);
        // A divisor of zero gets one digit, so that the processor's division meets it.
        let is_zero = test(Cond::Eq, length, Int(0));
        let length = self.code.select(I64, is_zero, Int(1), length);
        let rounded_up = self.code.on_words(Add, length, Int(31));
        let digits = self.code.on_words(UShr, rounded_up, Int(5));
        let room = self.code.on_words(Mul, digits, DIGIT_BITS);
        let shift = self.code.on_words(Sub, room, length);
        let rest = self.shifted_left(dividend, shift);
        let divisor = self.shifted_left(divisor, shift);

        let quotient = self.zero_words(count);
        let highest = self.code.on_words(Sub, Int(2 * count), digits);
        let place = self.code.word_variable(highest);
        self.while_loop(
            |_| test(Cond::SGe, place.into(), Int(0)),
            |this| {
                let digit = this.quotient_digit(DivisionStep {
                    rest,
                    divisor,
                    digits,
                    place: place.into(),
                });
                this.set_digit(quotient, place.into(), digit);
                this.code.update(place, Sub, Int(1));
            },
        );
        Division {
            quotient,
            remainder: self.window(rest, shift, count),
        }
    }

    /// Finds a digit, and takes that many divisors off the rest.
    fn quotient_digit(&mut self, step: DivisionStep) -> Operand {
        let guess = self.guess_digit(step);
        let digit = self.code.word_variable(guess);

        let borrow = self.code.word_variable(Int(0));
        self.change_rest(step, |this, own, of_divisor| {
            let code = &mut this.code;
            let product = code.on_words(Mul, guess, of_divisor);
            let owed = code.on_words(Add, product, borrow.into());
            let owed_here = code.on_words(And, owed, LARGEST_DIGIT);
            let owed_above = code.on_words(UShr, owed, DIGIT_BITS);
            let is_short = code.is_below(own, owed_here);
            let borrowed = code.on_words(Add, owed_above, is_short);
            code.copy(borrow, borrowed);
            code.on_words(Sub, own, owed_here)
        });

        self.while_loop(
            |_| Test::nonzero(I64, borrow.into()),
            |this| {
                let carry = this.code.word_variable(Int(0));
                this.change_rest(step, |this, own, of_divisor| {
                    let code = &mut this.code;
                    let sum = code.on_words(Add, own, of_divisor);
                    let sum = code.on_words(Add, sum, carry.into());
                    let carried = code.on_words(UShr, sum, DIGIT_BITS);
                    code.copy(carry, carried);
                    sum
                });
                this.code.update(borrow, Sub, carry.into());
                this.code.update(digit, Sub, Int(1));
            },
        );
        digit.into()
    }

    fn guess_digit(&mut self, step: DivisionStep) -> Operand {
        let last = self.code.on_words(Sub, step.digits, Int(1));
        let leading = self.digit(step.divisor, last);
        let index = self.code.on_words(Add, step.place, last);
        let second = self.digit(step.rest, index);
        let index = self.code.on_words(Add, index, Int(1));
        let first = self.digit(step.rest, index);

        let code = &mut self.code;
        let raised = code.on_words(Shl, first, DIGIT_BITS);
        let head = code.on_words(Or, raised, second);
        let guess = code.on_words(UDiv, head, leading);
        let is_digit = test(Cond::ULe, guess, LARGEST_DIGIT);
        code.select(I64, is_digit, guess, LARGEST_DIGIT)
    }

    /// Replaces each digit of the rest that lies over the divisor, and one more, by what `change` makes of the two.
    fn change_rest(
        &mut self,
        step: DivisionStep,
        change: impl FnOnce(&mut Self, Operand, Operand) -> Operand,
    ) {
        let end = self.code.on_words(Add, step.digits, Int(1));
        self.for_range(Int(0), end, |this, index| {
            let of_divisor = this.digit(step.divisor, index);
            let index = this.code.on_words(Add, index, step.place);
            let own = this.digit(step.rest, index);
            let changed = change(this, own, of_divisor);
            this.set_digit(step.rest, index, changed);
        });
    }

    fn digit(&mut self, words: Words, index: Operand) -> Operand {
        let address = self.part_address(words, index, I32);
        let digit = self.code.load(address, Access::plain(I32));
        self.code.resize(digit, I32, I64, false)
    }

    fn set_digit(&mut self, words: Words, index: Operand, value: Operand) {
        let address = self.part_address(words, index, I32);
        let digit = self.code.resize(value, I64, I32, false);
        self.code.store(address, digit, Access::plain(I32));
    }
}
