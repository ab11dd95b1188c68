//! Loops over numbers of many 64-bit words, the least significant first (Knuth, volume 2, section 4.3.1).
//!
//! The code for each is the same for any number of words. Indices and counts of bits are `I64`s.

use crate::lower::Lowering;
use crate::lower::code::FoldingBuilder;
use crate::types::IntegerWidth;
use limpide_ir::BinaryOp::{Add, And, Mul, Or, SShr, Shl, Sub, UMulHigh, UShr, Xor};
use limpide_ir::Operand::Int;
use limpide_ir::Type::{I32, I64};
use limpide_ir::{self as ir, Access, Address, BinaryOp, Cond, Hint, Operand, Test, UnaryOp, Var};

#[derive(Clone, Copy)]
pub(super) struct Words {
    pub address: Address,
    pub count: i64,
}

impl Words {
    pub fn bytes(self) -> u64 {
        8 * self.count as u64
    }
}

/// A comparison of two words.
pub(super) fn test(cond: Cond, left: Operand, right: Operand) -> Test {
    Test {
        cond,
        ty: I64,
        left,
        right,
    }
}

impl FoldingBuilder {
    pub(super) fn on_words(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.binary(op, I64, left, right)
    }

    /// The word 1 if `left < right` as unsigned numbers, else 0.
    pub(super) fn is_below(&mut self, left: Operand, right: Operand) -> Operand {
        let holds = self.compare(test(Cond::ULt, left, right));
        self.resize(holds, I32, I64, false)
    }

    /// A variable for a loop to update.
    pub(super) fn word_variable(&mut self, initial: Operand) -> Var {
        let variable = self.func.new_temp(I64);
        self.copy(variable, initial);
        variable
    }

    /// `variable op= value`
    pub(super) fn update(&mut self, variable: Var, op: BinaryOp, value: Operand) {
        let new = self.on_words(op, variable.into(), value);
        self.copy(variable, new);
    }
}

impl Lowering<'_> {
    pub(super) fn while_loop(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Test,
        body: impl FnOnce(&mut Self),
    ) {
        let head = self.code.new_block();
        let inside = self.code.new_block();
        let done = self.code.new_block();
        self.code.start(head);
        let goes_on = condition(self);
        self.code.branch(goes_on, inside, done, Hint::None);
        self.code.resume(inside);
        body(self);
        self.code.jump(head);
        self.code.resume(done);
    }

    /// `for (index = start; index < end; index++) body`
    pub(super) fn for_range(
        &mut self,
        start: Operand,
        end: Operand,
        body: impl FnOnce(&mut Self, Operand),
    ) {
        let index = self.code.word_variable(start);
        self.while_loop(
            |_| test(Cond::SLt, index.into(), end),
            |this| {
                body(this, index.into());
                this.code.update(index, Add, Int(1));
            },
        );
    }

    /// Gives `body` the index and the value of each word.
    fn for_each_word(&mut self, words: Words, body: impl FnOnce(&mut Self, Operand, Operand)) {
        self.for_range(Int(0), Int(words.count), |this, index| {
            let word = this.word(words, index);
            body(this, index, word);
        });
    }

    pub(super) fn new_words(&mut self, count: i64) -> Words {
        Words {
            address: self.scratch(8 * count as u64, 16),
            count,
        }
    }

    pub(super) fn zero_words(&mut self, count: i64) -> Words {
        let words = self.new_words(count);
        self.fill_memory(words.address, 0, words.bytes(), false);
        words
    }

    /// Where a part of the number lies, if that is seen as an array of `part`s.
    pub(super) fn part_address(&mut self, words: Words, index: Operand, part: ir::Type) -> Address {
        let offset = self.code.on_words(Mul, index, Int(part.bytes().into()));
        let offset = self.code.resize(offset, I64, self.pointer, false);
        Address {
            base: self.code.address(self.pointer, words.address.base, offset),
            ..words.address
        }
    }

    pub(super) fn word(&mut self, words: Words, index: Operand) -> Operand {
        let address = self.part_address(words, index, I64);
        self.code.load(address, Access::plain(I64))
    }

    pub(super) fn set_word(&mut self, words: Words, index: Operand, value: Operand) {
        let address = self.part_address(words, index, I64);
        self.code.store(address, value, Access::plain(I64));
    }

    /// Extends the low bits over all the rest, in place.
    pub(super) fn extend_words(&mut self, words: Words, width: IntegerWidth) {
        let top = (i64::from(width.bits) - 1) / 64;
        if top >= words.count {
            return;
        }
        let used = (u32::from(width.bits) - 1) % 64 + 1;
        let word = self.word(words, Int(top));
        let word = self.code.extend(I64, word, used, width.signed);
        self.set_word(words, Int(top), word);
        if top + 1 < words.count {
            let extension = self.widened(word, width.signed).high;
            self.for_range(Int(top + 1), Int(words.count), |this, index| {
                this.set_word(words, index, extension);
            });
        }
    }

    /// -1 if the top bit is set, else 0.
    pub(super) fn sign_of_words(&mut self, words: Words) -> Operand {
        let top = self.word(words, Int(words.count - 1));
        self.code.on_words(SShr, top, Int(63))
    }

    /// Xors `mask` into each word.
    pub(super) fn flipped_words(&mut self, words: Words, mask: Operand) -> Words {
        let result = self.new_words(words.count);
        self.for_each_word(words, |this, index, word| {
            let flipped = this.code.on_words(Xor, word, mask);
            this.set_word(result, index, flipped);
        });
        result
    }

    /// The negated number if `sign` is -1, and a copy if it is 0.
    pub(super) fn signed_words(&mut self, words: Words, sign: Operand) -> Words {
        let result = self.new_words(words.count);
        let one = self.code.on_words(And, sign, Int(1));
        let carry = self.code.word_variable(one);
        self.for_each_word(words, |this, index, word| {
            let flipped = this.code.on_words(Xor, word, sign);
            let sum = this.code.on_words(Add, flipped, carry.into());
            this.set_word(result, index, sum);
            let carried = this.code.is_below(sum, flipped);
            this.code.copy(carry, carried);
        });
        result
    }

    /// A sum, difference, product or logical operation, modulo the size of its operands.
    pub(super) fn combined_words(&mut self, op: BinaryOp, left: Words, right: Words) -> Words {
        if op == Mul {
            return self.multiplied_words(left, right);
        }
        let result = self.new_words(left.count);
        let carry = matches!(op, Add | Sub).then(|| self.code.word_variable(Int(0)));
        self.for_each_word(left, |this, index, a| {
            let b = this.word(right, index);
            let word = match carry {
                Some(carry) => this.with_carry(op, a, b, carry),
                None => this.code.on_words(op, a, b),
            };
            this.set_word(result, index, word);
        });
        result
    }

    /// `a + b + carry` or `a - b - carry`. The variable gets what is carried out.
    fn with_carry(&mut self, op: BinaryOp, a: Operand, b: Operand, carry: Var) -> Operand {
        let code = &mut self.code;
        let partial = code.on_words(op, a, b);
        let whole = code.on_words(op, partial, carry.into());
        // A step has wrapped round if it went the wrong way.
        let mut wrapped = |before, after| match op {
            Add => code.is_below(after, before),
            _ => code.is_below(before, after),
        };
        let first = wrapped(a, partial);
        let second = wrapped(partial, whole);
        let carried = code.on_words(Add, first, second);
        code.copy(carry, carried);
        whole
    }

    /// Long multiplication: adds `right` times each word of `left`, at that word's place.
    fn multiplied_words(&mut self, left: Words, right: Words) -> Words {
        let result = self.zero_words(left.count);
        self.for_each_word(left, |this, place, a| {
            let carry = this.code.word_variable(Int(0));
            this.for_range(place, Int(result.count), |this, index| {
                let own_index = this.code.on_words(Sub, index, place);
                let b = this.word(right, own_index);
                let low = this.code.on_words(Mul, a, b);
                let high = this.code.on_words(UMulHigh, a, b);
                let so_far = this.word(result, index);
                let sum = this.with_carry(Add, so_far, low, carry);
                this.set_word(result, index, sum);
                this.code.update(carry, Add, high);
            });
        });
        result
    }

    /// The `count` words that start at the bit `start`. A word of `words` must follow them.
    pub(super) fn window(&mut self, words: Words, start: Operand, count: i64) -> Words {
        let result = self.new_words(count);
        let skipped = self.code.on_words(UShr, start, Int(6));
        let down = self.code.on_words(And, start, Int(63));
        let up = self.code.on_words(Xor, down, Int(63));
        self.for_range(Int(0), Int(count), |this, index| {
            let source = this.code.on_words(Add, index, skipped);
            let lower = this.word(words, source);
            let lower = this.code.on_words(UShr, lower, down);
            let source = this.code.on_words(Add, source, Int(1));
            let upper = this.word(words, source);
            // In two steps, since no shift can be by 64.
            let upper = this.code.on_words(Shl, upper, Int(1));
            let upper = this.code.on_words(Shl, upper, up);
            let word = this.code.on_words(Or, lower, upper);
            this.set_word(result, index, word);
        });
        result
    }

    /// Shifts by at most all the bits: it is a window on the number with zeros below it.
    pub(super) fn shifted_left(&mut self, words: Words, bits: Operand) -> Words {
        let padded = self.zero_words(2 * words.count + 1);
        let middle = self.displaced(padded.address, 8 * words.count);
        self.copy_memory(middle, words.address, words.bytes(), false);
        let start = self.code.on_words(Sub, Int(64 * words.count), bits);
        self.window(padded, start, words.count)
    }

    /// Compares two numbers in two's complement. The answer has the sign of `left - right`.
    pub(super) fn order_of_words(&mut self, left: Words, right: Words) -> Operand {
        let order = self.code.word_variable(Int(0));
        // Each pair that differs overrules those below it.
        self.for_each_word(left, |this, index, a| {
            let b = this.word(right, index);
            let code = &mut this.code;
            let own = code.select(I64, test(Cond::ULt, a, b), Int(-1), Int(1));
            let new = code.select(I64, test(Cond::Eq, a, b), order.into(), own);
            code.copy(order, new);
        });
        let left_sign = self.sign_of_words(left);
        let right_sign = self.sign_of_words(right);
        let by_sign = self.code.on_words(Sub, left_sign, right_sign);
        let signs_differ = Test::nonzero(I64, by_sign);
        self.code.select(I64, signs_differ, by_sign, order.into())
    }

    /// One more than the position of the highest bit that is set, or 0.
    pub(super) fn bit_length(&mut self, words: Words) -> Operand {
        let length = self.code.word_variable(Int(0));
        let end = self.code.word_variable(Int(0));
        self.for_each_word(words, |this, _, word| {
            let code = &mut this.code;
            code.update(end, Add, Int(64));
            let zeros = code.unary(UnaryOp::LeadingZeros, I64, word);
            let own = code.on_words(Sub, end.into(), zeros);
            let new = code.select(I64, Test::nonzero(I64, word), own, length.into());
            code.copy(length, new);
        });
        length.into()
    }

    /// The position of the lowest bit that is set, or the number of bits.
    pub(super) fn trailing_zeros(&mut self, words: Words) -> Operand {
        let zeros = self.code.word_variable(Int(0));
        self.for_each_word(words, |this, index, word| {
            let code = &mut this.code;
            let own = code.unary(UnaryOp::TrailingZeros, I64, word);
            let own = code.select(I64, Test::nonzero(I64, word), own, Int(64));
            let start = code.on_words(Shl, index, Int(6));
            let all_were_zero = test(Cond::Eq, zeros.into(), start);
            let added = code.select(I64, all_were_zero, own, Int(0));
            code.update(zeros, Add, added);
        });
        zeros.into()
    }

    pub(super) fn count_ones(&mut self, words: Words) -> Operand {
        let ones = self.code.word_variable(Int(0));
        self.for_each_word(words, |this, _, word| {
            let own = this.code.unary(UnaryOp::CountOnes, I64, word);
            this.code.update(ones, Add, own);
        });
        ones.into()
    }
}
