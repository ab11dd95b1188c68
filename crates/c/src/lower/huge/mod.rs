//! *Huge* integers: the `_BitInt` types of more than 128 bits. They stay in memory, and each operator is a loop over
//! their words, so code does not grow with the width and needs no library:
//!
//! ```text
//!     a ^ b      →      for (i = 0; i < WORDS; i++)
//!                           t[i] = a[i] ^ b[i];
//!                       extend the top word of t;
//! ```
//!
//! The conventions leave the bits above the width unspecified. Those cannot reach the low bits of a sum, a product or
//! a left shift. Every other operator first makes an `extended` copy of its operands.
//!
//! | File | Has |
//! |---|---|
//! | `words` | The loops, which know nothing of C's types |
//! | `divide` | Long division |
//! | `float` | Conversions to and from floats |

mod divide;
mod float;
mod words;

use super::Lowering;
use super::arithmetic::{integer_cond, integer_op};
use super::convert::{I128_TYPE, U128_TYPE};
use super::value::{Halves, Rvalue, ValueClass};
use crate::tree::{BinaryOp, Builtin, UnaryOp};
use crate::types::{BitField, IntegerWidth, Type};
use limpide_ir::BinaryOp::{Add, And, Or, Sub, Xor};
use limpide_ir::Operand::Int;
use limpide_ir::Type::{I8, I32, I64};
use limpide_ir::{Access, Address, Cond, Operand, Test};
use words::{Words, test};

struct SignAndMagnitude {
    /// -1 or 0.
    sign: Operand,
    /// It has one word more than its type, which is zero.
    magnitude: Words,
}

impl Lowering<'_> {
    fn width_of(&self, ty: Type) -> IntegerWidth {
        self.types.width(ty).expect("the type is an integer")
    }

    fn word_count(&self, ty: Type) -> i64 {
        self.types.size_of(ty).div_ceil(8) as i64
    }

    /// The value as it lies, with anything above its width.
    fn words_of(&self, value: Rvalue, ty: Type) -> Words {
        Words {
            address: value.address(),
            count: self.word_count(ty),
        }
    }

    /// A copy of any integer, extended or cut to `count` words, which are at least two.
    fn extended(&mut self, value: Rvalue, ty: Type, count: i64) -> Words {
        let words = self.new_words(count);
        if let Rvalue::Memory(address) = value {
            let size = self.types.size_of(ty).min(words.bytes());
            self.copy_memory(words.address, address, size, false);
        } else {
            let low = self.convert(value, ty, U128_TYPE);
            self.store_at(words.address, U128_TYPE, low);
        }
        self.extend_words(words, self.width_of(ty));
        words
    }

    /// The value of any integer type that has these low bits. The words may be changed.
    fn finished(&mut self, words: Words, ty: Type) -> Rvalue {
        if self.repr(ty).class != ValueClass::Huge {
            let low = self.load_at(words.address, U128_TYPE);
            return self.convert(low, U128_TYPE, ty);
        }
        let count = self.word_count(ty);
        self.extend_words(Words { count, ..words }, self.width_of(ty));
        Rvalue::Memory(words.address)
    }

    fn sign_and_magnitude(&mut self, value: Rvalue, ty: Type) -> SignAndMagnitude {
        let words = self.extended(value, ty, self.word_count(ty) + 1);
        if !self.repr(ty).signed {
            return SignAndMagnitude {
                sign: Int(0),
                magnitude: words,
            };
        }
        let sign = self.sign_of_words(words);
        SignAndMagnitude {
            sign,
            magnitude: self.signed_words(words, sign),
        }
    }

    #[cold]
    pub(super) fn huge_integer(&mut self, value: i128, ty: Type) -> Rvalue {
        self.convert_huge(Rvalue::Wide(Halves::constant(value)), I128_TYPE, ty)
    }

    /// One type, or both, is huge. The other is a pointer, or real but neither `_Bool` nor a half.
    #[cold]
    pub(super) fn convert_huge(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        if self.types.is_float(from) {
            return self.float_to_huge(value, from, to);
        }
        if self.types.is_float(to) {
            return self.huge_to_float(value, from, to);
        }
        if self.repr(from).is_pointer {
            let number = self.convert(value, from, Type::SIZE);
            return self.convert_huge(number, Type::SIZE, to);
        }
        let words = match self.repr(to).class {
            ValueClass::Huge => self.extended(value, from, self.word_count(to)),
            _ => self.words_of(value, from),
        };
        self.finished(words, to)
    }

    #[cold]
    pub(super) fn huge_unary(&mut self, op: UnaryOp, ty: Type, value: Rvalue) -> Rvalue {
        let words = self.words_of(value, ty);
        let result = if op == UnaryOp::Negate {
            self.signed_words(words, Int(-1))
        } else {
            self.flipped_words(words, Int(-1))
        };
        self.finished(result, ty)
    }

    #[cold]
    pub(super) fn huge_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
    ) -> Rvalue {
        let result = match op {
            BinaryOp::Div | BinaryOp::Rem => self.huge_division(op, ty, left, right),
            BinaryOp::Shl | BinaryOp::Shr => self.huge_shift(op, ty, left, right),
            _ => {
                let left = self.words_of(left, ty);
                let right = self.words_of(right, ty);
                self.combined_words(integer_op(op, false), left, right)
            }
        };
        self.finished(result, ty)
    }

    fn huge_division(&mut self, op: BinaryOp, ty: Type, left: Rvalue, right: Rvalue) -> Words {
        let dividend = self.sign_and_magnitude(left, ty);
        let divisor = self.sign_and_magnitude(right, ty);
        let division = self.divide_words(dividend.magnitude, divisor.magnitude);
        if op == BinaryOp::Rem {
            return self.signed_words(division.remainder, dividend.sign);
        }
        let sign = self.code.on_words(Xor, dividend.sign, divisor.sign);
        self.signed_words(division.quotient, sign)
    }

    fn huge_shift(&mut self, op: BinaryOp, ty: Type, value: Rvalue, distance: Rvalue) -> Words {
        let count = self.word_count(ty);
        // Too long a shift is undefined, but should not read outside the number.
        let bits = self.word(self.words_of(distance, ty), Int(0));
        let most = Int(64 * count);
        let is_short = test(Cond::ULe, bits, most);
        let bits = self.code.select(I64, is_short, bits, most);
        if op == BinaryOp::Shl {
            return self.shifted_left(self.words_of(value, ty), bits);
        }
        let extended = self.extended(value, ty, 2 * count + 1);
        self.window(extended, bits, count)
    }

    #[cold]
    pub(super) fn huge_compare(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
    ) -> Test {
        // With a bit to spare, an unsigned number is a positive one in two's complement.
        let count = i64::from(self.width_of(ty).bits) / 64 + 1;
        let left = self.extended(left, ty, count);
        let right = self.extended(right, ty, count);
        let order = self.order_of_words(left, right);
        test(integer_cond(op, true), order, Int(0))
    }

    /// As `with_overflow_test`, if one of the types is huge. It computes in so many words that nothing wraps.
    #[cold]
    pub(super) fn checked_huge(
        &mut self,
        op: BinaryOp,
        operands: [(Rvalue, Type); 2],
        ty: Type,
    ) -> (Rvalue, Test) {
        let [left_count, right_count] = operands.map(|(_, ty)| self.word_count(ty));
        let needed = match op {
            BinaryOp::Mul => left_count + right_count,
            _ => left_count.max(right_count),
        };
        let count = needed.max(self.word_count(ty)) + 1;
        let [left, right] = operands.map(|(value, ty)| self.extended(value, ty, count));
        let exact = self.combined_words(integer_op(op, false), left, right);
        let kept = self.new_words(count);
        self.copy_memory(kept.address, exact.address, exact.bytes(), false);
        self.extend_words(kept, self.width_of(ty));
        let order = self.order_of_words(kept, exact);
        (self.finished(kept, ty), Test::nonzero(I64, order))
    }

    /// `LeadingZeros` or its like of an integer of more than 64 bits, as an `I64`.
    #[cold]
    pub(super) fn count_in_words(&mut self, builtin: Builtin, value: Rvalue, ty: Type) -> Operand {
        let words = self.extended(value, ty, self.word_count(ty));
        let width = i64::from(self.width_of(ty).bits);
        match builtin {
            Builtin::LeadingZeros => {
                let length = self.bit_length(words);
                self.code.on_words(Sub, Int(width), length)
            }
            Builtin::LeadingSignBits => {
                let sign = self.sign_of_words(words);
                let positive = self.flipped_words(words, sign);
                let length = self.bit_length(positive);
                self.code.on_words(Sub, Int(width - 1), length)
            }
            Builtin::TrailingZeros => self.trailing_zeros(words),
            Builtin::FirstSet => {
                let zeros = self.trailing_zeros(words);
                let position = self.code.on_words(Add, zeros, Int(1));
                let is_found = test(Cond::SLt, zeros, Int(width));
                self.code.select(I64, is_found, position, Int(0))
            }
            Builtin::PopCount => self.count_ones(words),
            Builtin::Parity => {
                let ones = self.count_ones(words);
                self.code.on_words(And, ones, Int(1))
            }
            _ => unreachable!("{builtin:?} counts no bits"),
        }
    }

    /// Reads the bit-field that starts in the byte at `address`.
    #[cold]
    pub(super) fn load_huge_field(
        &mut self,
        address: Address,
        field: BitField,
        ty: Type,
    ) -> Rvalue {
        let count = self.word_count(ty);
        let bytes = self.zero_words(count + 1);
        self.copy_memory(bytes.address, address, field.bytes(), ty.is_volatile());
        let bits = self.window(bytes, Int(field.shift.into()), count);
        self.cut_huge(Rvalue::Memory(bits.address), field.width, ty)
    }

    /// What a bit-field of this width keeps of `value`.
    #[cold]
    pub(super) fn cut_huge(&mut self, value: Rvalue, bits: u16, ty: Type) -> Rvalue {
        let copy = Rvalue::Memory(self.copied(value, ty));
        let width = IntegerWidth {
            bits,
            ..self.width_of(ty)
        };
        self.extend_words(self.words_of(copy, ty), width);
        copy
    }

    /// Shifts the value into place, gives its first and last byte the neighbours' bits, and copies it.
    #[cold]
    pub(super) fn store_huge_field(
        &mut self,
        address: Address,
        field: BitField,
        ty: Type,
        value: Rvalue,
    ) {
        let words = self.extended(value, ty, self.word_count(ty) + 1);
        let new = self.shifted_left(words, Int(field.shift.into())).address;
        let last = field.bytes() as i64 - 1;
        let used_of_last = i64::from(field.shift) + i64::from(field.width) - 8 * last;
        let below = (1 << field.shift) - 1;
        let above = 0xff << used_of_last;
        for (offset, neighbours) in [(0, below), (last, above)] {
            let old_byte = self.displaced(address, offset);
            let new_byte = self.displaced(new, offset);
            let code = &mut self.code;
            let kept = code.load(old_byte, Access::plain(I8));
            let kept = code.binary_with(And, I32, kept, neighbours);
            let own = code.load(new_byte, Access::plain(I8));
            let own = code.binary_with(And, I32, own, !neighbours);
            let merged = code.binary(Or, I32, kept, own);
            code.store(new_byte, merged, Access::plain(I8));
        }
        self.copy_memory(address, new, field.bytes(), ty.is_volatile());
    }
}
