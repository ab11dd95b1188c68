//! Rules for integer sums, products and quotients.

use super::ComputedBy::*;
use super::Rewrite::*;
use super::{Fired, Rewriter, is_exact, is_near};
use limpide_analysis::Range;
use limpide_ir::BinaryOp::{self, *};
use limpide_ir::Operand::{self, Global, Int, Slot};
use limpide_ir::{Type, UnaryOp};

impl Rewriter<'_> {
    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> Fired {
        match (op, right) {
            (SDiv | UDiv | SRem | URem, _) => self.division(op, ty, left, right),
            (_, Int(constant)) => self.with_constant(op, ty, left, constant),
            (Add, _) => self.sum(ty, left, right),
            (Sub, _) => self.difference(ty, left, right),
            _ => None,
        }
    }

    fn with_constant(&mut self, op: BinaryOp, ty: Type, left: Operand, c: i64) -> Fired {
        let int = |value: i64| Operand::int(ty, value);
        let least = Range::full(ty).min;
        Some(match (op, self.computed_by(left), c) {
            (Add | Sub, _, 0) | (Mul, _, 1) => ("identity", Use(left)),
            (Mul, _, 0) => ("absorb", Use(Int(0))),
            (Mul, _, -1) => ("times-minus-one", Unary(UnaryOp::Neg, left)),
            (Sub, ..) if c == least => ("subtract-least", Binary(Add, left, Int(c))),
            (Sub, ..) => ("subtract-constant", Exact(Add, left, Int(-c))),
            (Add, ..)
                if is_near(c)
                    && let Some(address) = left.displaced(c) =>
            {
                ("displace", Use(address))
            }
            (Add, Op(Add, x, Int(d)), _)
                if self.is_exact(left)
                    && c.checked_add(d).is_some_and(|sum| ty.signed(sum) == sum) =>
            {
                ("add-exact-constants", Exact(Add, x, Int(c + d)))
            }
            (Add, Op(Add, x, Int(d)), _) => {
                ("add-constants", Binary(Add, x, int(c.wrapping_add(d))))
            }
            (Add, Op(Sub, Int(d), x), _) => {
                ("add-to-minuend", Binary(Sub, int(c.wrapping_add(d)), x))
            }
            (Add, Un(UnaryOp::Neg, x), _) => ("add-to-negation", Binary(Sub, Int(c), x)),
            (Add, Un(UnaryOp::Not, x), _) => {
                ("add-to-complement", Binary(Sub, int(c.wrapping_sub(1)), x))
            }
            (Mul, Op(Mul, x, Int(d)), _) => {
                ("multiply-constants", Binary(Mul, x, int(c.wrapping_mul(d))))
            }
            (Mul, Op(Shl, x, Int(d)), _) => (
                "multiply-shift",
                Binary(Mul, x, int(c.wrapping_shl(d as u32 % ty.bits()))),
            ),
            (Mul, ..) if c > 0 && c.count_ones() == 1 => {
                ("multiply-to-shift", Exact(Shl, left, Int(c.ilog2().into())))
            }
            (Mul, Op(Add, x, Int(d)), _) if self.frees_constant(left, ty) => (
                "distribute-product",
                Binary(Add, self.emit(Mul, ty, x, Int(c)), int(c.wrapping_mul(d))),
            ),
            _ => return None,
        })
    }

    /// Whether to move the constant term of `sum` out past the instruction that uses it. That pays in
    /// addresses, where the constant ends up as an offset. It loses `no_overflow`, which matters only
    /// in sums narrower than an address.
    pub(super) fn frees_constant(&self, sum: Operand, ty: Type) -> bool {
        self.is_single_use(sum)
            && (ty == self.module.target.pointer() || !is_exact(&self.func[self.site]))
    }

    fn sum(&mut self, ty: Type, left: Operand, right: Operand) -> Fired {
        Some(match (self.computed_by(left), self.computed_by(right)) {
            (_, Un(UnaryOp::Neg, y)) => ("add-negation", Binary(Sub, left, y)),
            (Un(UnaryOp::Neg, x), _) => ("add-negation", Binary(Sub, right, x)),
            (Op(Sub, x, y), _) if y == right => ("undo-difference", Use(x)),
            (_, Op(Sub, x, y)) if y == left => ("undo-difference", Use(x)),
            (Op(Add, x, Int(c)), _) if self.frees_constant(left, ty) => (
                "constant-outwards",
                Binary(Add, self.emit(Add, ty, x, right), Int(c)),
            ),
            (_, Op(Add, y, Int(c))) if self.frees_constant(right, ty) => (
                "constant-outwards",
                Binary(Add, self.emit(Add, ty, left, y), Int(c)),
            ),
            _ if let Global(_, c @ 1..) | Slot(_, c @ 1..) = right => {
                let start = right.displaced(-i64::from(c))?;
                (
                    "displacement-outwards",
                    Binary(Add, self.emit(Add, ty, left, start), Int(c.into())),
                )
            }
            _ => return self.rotation(Add, ty, left, right),
        })
    }

    fn difference(&mut self, ty: Type, left: Operand, right: Operand) -> Fired {
        let int = |value: i64| Operand::int(ty, value);
        Some(
            match (left, self.computed_by(left), self.computed_by(right)) {
                _ if left == right => ("cancel", Use(Int(0))),
                _ if let Some((one, other)) = offsets_in_one_object(left, right) => {
                    ("distance", Use(int(one - other)))
                }
                (Int(0), ..) => ("subtract-from-zero", Unary(UnaryOp::Neg, right)),
                (Int(-1), ..) => ("subtract-from-ones", Unary(UnaryOp::Not, right)),
                (Int(c), _, Op(Add, y, Int(d))) => {
                    ("subtract-sum", Binary(Sub, int(c.wrapping_sub(d)), y))
                }
                (Int(c), _, Op(Sub, Int(d), y)) => (
                    "subtract-difference",
                    Binary(Add, y, int(c.wrapping_sub(d))),
                ),
                (_, _, Un(UnaryOp::Neg, y)) => ("subtract-negation", Binary(Add, left, y)),
                (_, Op(Add, x, y), _) if y == right => ("undo-sum", Use(x)),
                (_, Op(Add, x, y), _) if x == right => ("undo-sum", Use(y)),
                (_, _, Op(Add, x, y)) if x == left => ("subtract-own-sum", Unary(UnaryOp::Neg, y)),
                (_, _, Op(Sub, x, y)) if x == left => ("subtract-own-difference", Use(y)),
                (_, Op(Add, x, y), Op(Add, z, w)) if x == z => ("common-term", Binary(Sub, y, w)),
                (_, Op(Add, x, y), Op(Add, z, w)) if y == w => ("common-term", Binary(Sub, x, z)),
                (_, Op(Add, x, Int(c)), _) if self.frees_constant(left, ty) => (
                    "constant-outwards",
                    Binary(Add, self.emit(Sub, ty, x, right), Int(c)),
                ),
                (_, _, Op(Add, y, Int(c))) if self.frees_constant(right, ty) => (
                    "constant-outwards",
                    Binary(Add, self.emit(Sub, ty, left, y), int(c.wrapping_neg())),
                ),
                _ => return None,
            },
        )
    }

    /// Division by other constants is left whole until the `lower` pass.
    fn division(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Fired {
        let dividend = self.range(left, ty);
        let divisor = self.range(right, ty);
        let power = right
            .as_int()
            .map(|c| ty.unsigned(c))
            .filter(|c| c.is_power_of_two());
        Some(match (op, power) {
            (SDiv | UDiv, Some(1)) => ("identity", Use(left)),
            (SRem, Some(1)) => ("remainder-by-one", Use(Int(0))),
            (SDiv, _) if right == Int(-1) => ("divide-by-minus-one", Unary(UnaryOp::Neg, left)),
            (UDiv, Some(c)) => ("udiv-to-shift", Binary(UShr, left, Int(c.ilog2().into()))),
            // Unsigned only: a signed remainder takes the sign of its dividend.
            (URem, Some(c)) => ("urem-to-mask", Binary(And, left, Int((c - 1) as i64))),
            (SDiv | SRem, _) if dividend.is_nonnegative() && divisor.is_nonnegative() => {
                let unsigned = if op == SDiv { UDiv } else { URem };
                ("unsigned-division", Binary(unsigned, left, right))
            }
            // The dividend is a multiple of the divisor, so there is nothing to round.
            (SDiv, Some(c)) if divisor.min > 0 && dividend.bits & (c - 1) == 0 => {
                ("exact-division", Binary(SShr, left, Int(c.ilog2().into())))
            }
            (URem, _) if dividend.unsigned_max(ty) < divisor.unsigned_min(ty) => {
                ("small-remainder", Use(left))
            }
            _ => return None,
        })
    }
}

/// The offsets of two constant addresses in the same variable.
pub(super) fn offsets_in_one_object(left: Operand, right: Operand) -> Option<(i64, i64)> {
    match (left, right) {
        (Global(one, a), Global(other, b)) if one == other => Some((a.into(), b.into())),
        (Slot(one, a), Slot(other, b)) if one == other => Some((a.into(), b.into())),
        _ => None,
    }
}
