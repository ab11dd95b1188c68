//! The builtins that count the bits of an integer of any width, which is not promoted: `__builtin_clzg` and its family,
//! and those behind C23's `<stdbit.h>`. The latter are written with the former:
//!
//! ```text
//!     __builtin_stdc_leading_ones(x)       →    __builtin_clzg(~x, WIDTH)
//!     __builtin_stdc_first_trailing_one(x) →    __builtin_ctzg(x, -1) + 1
//! ```

use super::BuiltinCall;
use crate::check::Checker;
use crate::constant;
use crate::tree::{BinaryOp, Builtin, ExprId, ExprKind, UnaryOp};
use crate::types::{Type, TypeKind};

/// Which bits a builtin looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sought {
    Zeros,
    Ones,
}

#[derive(Clone, Copy)]
pub(super) enum BitsForm {
    /// `__builtin_clzg` or its like.
    Generic(Builtin),
    /// The length of the run at one end, which `LeadingZeros` or `TrailingZeros` names.
    Run(Builtin, Sought),
    /// The position of the first such bit from that end, counted from 1. It is 0 if there is none.
    First(Builtin, Sought),
    Count(Sought),
    HasSingleBit,
    Width,
    Floor,
    Ceil,
    /// By the shift that moves most of the bits.
    Rotate(BinaryOp),
}

impl BitsForm {
    pub fn named(name: &[u8]) -> Option<BitsForm> {
        use {BitsForm::*, Builtin::*, Sought::*};
        Some(match name {
            b"clzg" => Generic(LeadingZeros),
            b"ctzg" => Generic(TrailingZeros),
            b"clrsbg" => Generic(LeadingSignBits),
            b"ffsg" => Generic(FirstSet),
            b"parityg" => Generic(Parity),
            b"popcountg" => Generic(PopCount),
            b"stdc_leading_zeros" => Run(LeadingZeros, Zeros),
            b"stdc_leading_ones" => Run(LeadingZeros, Ones),
            b"stdc_trailing_zeros" => Run(TrailingZeros, Zeros),
            b"stdc_trailing_ones" => Run(TrailingZeros, Ones),
            b"stdc_first_leading_zero" => First(LeadingZeros, Zeros),
            b"stdc_first_leading_one" => First(LeadingZeros, Ones),
            b"stdc_first_trailing_zero" => First(TrailingZeros, Zeros),
            b"stdc_first_trailing_one" => First(TrailingZeros, Ones),
            b"stdc_count_zeros" => Count(Zeros),
            b"stdc_count_ones" => Count(Ones),
            b"stdc_has_single_bit" => HasSingleBit,
            b"stdc_bit_width" => Width,
            b"stdc_bit_floor" => Floor,
            b"stdc_bit_ceil" => Ceil,
            b"stdc_rotate_left" => Rotate(BinaryOp::Shl),
            b"stdc_rotate_right" => Rotate(BinaryOp::Shr),
            _ => return None,
        })
    }
}

/// An operand that is needed several times.
struct Reused {
    /// The assignment that must come first. A constant needs none, so that the result is a constant too.
    saving: Option<ExprId>,
    value: ExprId,
}

impl Checker<'_> {
    pub(super) fn bits_builtin(&mut self, form: BitsForm, call: &BuiltinCall) -> Option<ExprId> {
        use {BitsForm::*, Builtin::*};
        match form {
            Generic(LeadingZeros | TrailingZeros) => self.arity(call, 1, 2)?,
            Rotate(_) => self.arity(call, 2, 2)?,
            _ => self.arity(call, 1, 1)?,
        }
        let x = self.bits_operand(form, call)?;
        let width = i128::from(self.types().width(self.ty(x))?.bits);
        let count = match form {
            Generic(builtin) => {
                let mut arguments = vec![x];
                if call.arguments.len() == 2 {
                    arguments.push(self.argument(call, 1, Type::INT));
                }
                return Some(self.builtin_node(builtin, &arguments, Type::INT, call.at));
            }
            Run(end, sought) => {
                let x = self.with_sought_as(Sought::Zeros, sought, x);
                self.zeros_or(end, x, width)
            }
            First(end, sought) => {
                let x = self.with_sought_as(Sought::Ones, sought, x);
                let skipped = self.zeros_or(end, x, -1);
                self.with_number(BinaryOp::Add, skipped, 1)
            }
            Count(sought) => {
                let x = self.with_sought_as(Sought::Ones, sought, x);
                self.builtin_node(PopCount, &[x], Type::INT, call.at)
            }
            HasSingleBit => {
                let ones = self.builtin_node(PopCount, &[x], Type::INT, call.at);
                let is_one = self.with_number(BinaryOp::Eq, ones, 1);
                return Some(self.convert(is_one, Type::BOOL));
            }
            Width => self.bit_width(x, width),
            Floor | Ceil => return Some(self.nearest_power_of_two(form, x, width)),
            Rotate(op) => return self.rotation(op, x, width, call),
        };
        Some(self.convert(count, Type::UNSIGNED))
    }

    /// The first argument. A bit-field has as many bits as it declares.
    fn bits_operand(&mut self, form: BitsForm, call: &BuiltinCall) -> Option<ExprId> {
        use Builtin::{FirstSet, LeadingSignBits};
        let x = call.arguments[0];
        let ty = self.ty(x);
        let types = self.types();
        let wants_sign = matches!(form, BitsForm::Generic(LeadingSignBits | FirstSet));
        let is_plain = !types.is_bool(ty)
            && !types.is_enum(ty)
            && (wants_sign || types.kind(ty) != TypeKind::Int(crate::types::IntKind::Char));
        if !types.is_integer(ty) || !is_plain || types.is_signed(ty) != wants_sign {
            let what = if wants_sign {
                "a signed integer"
            } else {
                "an unsigned integer"
            };
            return self.misuse(call, 0, what);
        }
        let exact = self.exact_bit_field_type(x).unwrap_or(ty);
        let x = self.convert(x, exact);
        Some(self.rvalue(x, call.at))
    }

    /// `x`, complemented if that turns the `sought` bits into the `wanted` ones.
    fn with_sought_as(&mut self, wanted: Sought, sought: Sought, x: ExprId) -> ExprId {
        if wanted == sought {
            return x;
        }
        let complement = ExprKind::Unary(UnaryOp::Complement, x);
        self.node(complement, self.ty(x), self.at(x))
    }

    /// The number of zeros at one `end` of `x`, or `fallback` if it has nothing else.
    fn zeros_or(&mut self, end: Builtin, x: ExprId, fallback: i128) -> ExprId {
        let fallback = self.int(fallback, Type::INT, self.at(x));
        self.builtin_node(end, &[x, fallback], Type::INT, self.at(x))
    }

    fn bit_width(&mut self, x: ExprId, width: i128) -> ExprId {
        let zeros = self.zeros_or(Builtin::LeadingZeros, x, width);
        let width = self.int(width, Type::INT, self.at(x));
        self.unpromoted(BinaryOp::Sub, width, zeros)
    }

    /// An operation in the type of `left`, however narrow that is, and without any warning.
    fn unpromoted(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let ty = self.ty(left);
        let right = self.convert(right, ty);
        let result = if op.is_comparison() { Type::INT } else { ty };
        self.node(ExprKind::Binary(op, left, right), result, self.at(left))
    }

    fn with_number(&mut self, op: BinaryOp, left: ExprId, number: i128) -> ExprId {
        let number = self.int(number, Type::INT, self.at(left));
        self.unpromoted(op, left, number)
    }

    fn reuse(&mut self, value: ExprId) -> Reused {
        if constant::truth(&self.unit, value).is_some() {
            return Reused {
                saving: None,
                value,
            };
        }
        let (saving, value) = self.save(value);
        Reused {
            saving: Some(saving),
            value,
        }
    }

    fn read_again(&mut self, operand: &Reused) -> ExprId {
        self.unit.exprs.push(self.unit[operand.value])
    }

    fn after_saving(&mut self, operand: &Reused, result: ExprId) -> ExprId {
        match operand.saving {
            Some(saving) => self.comma(saving, result, self.at(result)),
            None => result,
        }
    }

    /// The floor is `x == 0 ? 0 : 1 << bit_width(x) - 1`, and the ceiling `x <= 1 ? 1 : 2 << bit_width(x - 1) - 1`.
    fn nearest_power_of_two(&mut self, form: BitsForm, x: ExprId, width: i128) -> ExprId {
        let ty = self.ty(x);
        let at = self.at(x);
        let least = i128::from(matches!(form, BitsForm::Ceil));
        let operand = self.reuse(x);

        let x = self.read_again(&operand);
        let is_small = self.with_number(BinaryOp::Le, x, least);
        let small = self.int(least, ty, at);

        let x = self.read_again(&operand);
        let below = self.with_number(BinaryOp::Sub, x, least);
        let length = self.bit_width(below, width);
        let top = self.with_number(BinaryOp::Sub, length, 1);
        let unit = self.int(1 + least, Type::INT, at);
        let unit = self.convert(unit, ty);
        let power = self.unpromoted(BinaryOp::Shl, unit, top);

        let result = self.node(ExprKind::Conditional(is_small, small, power), ty, at);
        self.after_saving(&operand, result)
    }

    /// To the left: `x << n | x >> (WIDTH - n) % WIDTH`, where `n` is the count modulo the width.
    fn rotation(
        &mut self,
        op: BinaryOp,
        x: ExprId,
        width: i128,
        call: &BuiltinCall,
    ) -> Option<ExprId> {
        let count = call.arguments[1];
        if !self.types().is_integer(self.ty(count)) {
            return self.misuse(call, 1, "an integer");
        }
        let wide_enough = self.unit.types.common(self.ty(count), Type::UNSIGNED);
        let count = self.convert(count, wide_enough);
        let count = self.with_number(BinaryOp::Rem, count, width);
        let count = self.convert(count, Type::UNSIGNED);
        let operand = self.reuse(x);
        let count = self.reuse(count);

        let x = self.read_again(&operand);
        let forward = self.read_again(&count);
        let most = self.unpromoted(op, x, forward);

        let whole = self.int(width, Type::UNSIGNED, call.at);
        let forward = self.read_again(&count);
        let backward = self.unpromoted(BinaryOp::Sub, whole, forward);
        let backward = self.with_number(BinaryOp::Rem, backward, width);
        let opposite = if op == BinaryOp::Shl {
            BinaryOp::Shr
        } else {
            BinaryOp::Shl
        };
        let x = self.read_again(&operand);
        let rest = self.unpromoted(opposite, x, backward);

        let result = self.unpromoted(BinaryOp::BitOr, most, rest);
        let result = self.after_saving(&count, result);
        Some(self.after_saving(&operand, result))
    }
}
