//! Rules for masks, shifts and rotations.

use super::ComputedBy::*;
use super::Rewrite::*;
use super::{Fired, Rewriter, all_ones};
use limpide_ir::BinaryOp::{self, *};
use limpide_ir::Conversion::{SignExtend, ZeroExtend};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{Inst, Type, UnaryOp, fold};

impl Rewriter<'_> {
    /// A simpler value of the same type that agrees with `value` on the `wanted` bits, which are also
    /// called the *demanded bits*. For the low byte of `x & 0xffff`, that is `x`.
    pub(super) fn simpler_for(&self, value: Operand, ty: Type, wanted: u64) -> Option<Operand> {
        // A carry comes from any lower bit.
        let carrying = u64::MAX.checked_shr(wanted.leading_zeros())?;
        match self.computed_by(value) {
            Op(And, x, Int(mask)) if wanted & !(mask as u64) == 0 => Some(x),
            Op(Or | Xor, x, y) if self.range(y, ty).bits & wanted == 0 => Some(x),
            Op(Or | Xor, x, y) if self.range(x, ty).bits & wanted == 0 => Some(y),
            Op(Add | Sub, x, y) if self.range(y, ty).bits & carrying == 0 => Some(x),
            Conv(SignExtend | ZeroExtend, from, x)
                if wanted <= all_ones(from) && self.has_type(x, ty) =>
            {
                Some(x)
            }
            _ => None,
        }
    }

    /// Like [`Self::simpler_for`], when only the bits of `narrow` are wanted. No higher bit of an operand reaches those of
    /// a sum or a product, so the search goes on through `depth` levels of such operations, which it writes anew.
    pub(super) fn simpler_for_low(
        &mut self,
        value: Operand,
        ty: Type,
        narrow: Type,
        depth: u32,
    ) -> Option<Operand> {
        if let Some(simpler) = self.simpler_for(value, ty, all_ones(narrow)) {
            return self.has_type(simpler, ty).then_some(simpler);
        }
        let Op(op @ (Add | Sub | Mul | And | Or | Xor), x, y) = self.computed_by(value) else {
            return None;
        };
        if depth == 0 || !self.is_single_use(value) {
            return None;
        }
        let left = self.simpler_for_low(x, ty, narrow, depth - 1);
        let right = self.simpler_for_low(y, ty, narrow, depth - 1);
        left.or(right)?;
        Some(self.emit(op, ty, left.unwrap_or(x), right.unwrap_or(y)))
    }

    pub(super) fn logic(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Fired {
        if let Int(constant) = right {
            return self.logic_with_constant(op, ty, left, constant);
        }
        let both_single_use = self.is_single_use(left) && self.is_single_use(right);
        Some(
            match (op, self.computed_by(left), self.computed_by(right)) {
                (And | Or, ..) if left == right => ("idempotent", Use(left)),
                (Xor, ..) if left == right => ("cancel", Use(Int(0))),
                (Xor, Op(Xor, x, y), _) if y == right => ("undo-xor", Use(x)),
                (Xor, Op(Xor, x, y), _) if x == right => ("undo-xor", Use(y)),
                (Xor, _, Op(Xor, x, y)) if x == left => ("undo-xor", Use(y)),
                (Or | Xor, Op(And, x, Int(c)), Op(And, y, Int(d))) if x == y => (
                    "join-masks",
                    Binary(And, x, fold::binary(op, ty, Int(c), Int(d))?),
                ),
                (_, Op(And, x, Int(c)), Op(And, y, Int(d))) if c == d && both_single_use => {
                    ("common-mask", Binary(And, self.emit(op, ty, x, y), Int(c)))
                }
                (Or | Xor, ..) => return self.rotation(op, ty, left, right),
                _ => return None,
            },
        )
    }

    fn logic_with_constant(&mut self, op: BinaryOp, ty: Type, left: Operand, c: i64) -> Fired {
        let possible = self.range(left, ty).bits;
        let mask = ty.unsigned(c);
        Some(match (op, self.computed_by(left), c) {
            (Or | Xor, _, 0) => ("identity", Use(left)),
            (And, ..) if possible & !mask == 0 => ("needless-mask", Use(left)),
            (Or, ..) if possible & !mask == 0 => ("absorb", Use(Int(c))),
            (Xor, _, -1) => ("xor-to-not", Unary(UnaryOp::Not, left)),
            (_, Op(inner, x, Int(d)), _) if inner == op => (
                "combine-constants",
                Binary(op, x, fold::binary(op, ty, Int(c), Int(d))?),
            ),
            (And, Op(Or, _, Int(d)), _) if c & d == c => ("bits-just-set", Use(Int(c))),
            (And, ..) if let Some(x) = self.simpler_for(left, ty, mask) => {
                ("masked-away", Binary(And, x, Int(c)))
            }
            (And, Op(SShr, x, Int(count)), _)
                if mask <= all_ones(ty) >> (count as u32 % ty.bits())
                    && self.is_single_use(left) =>
            {
                (
                    "sign-masked-away",
                    Binary(And, self.emit(UShr, ty, x, Int(count)), Int(c)),
                )
            }
            (Xor, _, 1)
                if let Some(Inst::Compare { test, .. }) =
                    self.definitions.inst(self.func, left) =>
            {
                ("negate-comparison", Compare(test.negated()?))
            }
            _ => return None,
        })
    }

    /// `x << n` joined by `op` with `x >> (width - n)`.
    pub(super) fn rotation(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> Fired {
        let halves = (self.computed_by(left), self.computed_by(right));
        let ((Op(Shl, x, up), Op(UShr, y, down)) | (Op(UShr, y, down), Op(Shl, x, up))) = halves
        else {
            return None;
        };
        let width = i64::from(ty.bits());
        // Whether two counts add up to a multiple of the width.
        let complements = |count: Operand, other: Operand| match self.computed_by(other) {
            Op(Sub, Int(whole), n) => whole % width == 0 && n == count,
            Un(UnaryOp::Neg, n) => n == count,
            _ => false,
        };
        Some(match (up, down) {
            _ if x != y => return None,
            (Int(up @ 1..), Int(down @ 1..)) if up == width - down => {
                ("rotate", Binary(RotateLeft, x, Int(up)))
            }
            // A count of zero gives `x op x`, which is `x` only for `Or`.
            _ if op == Or && complements(up, down) => ("rotate-left", Binary(RotateLeft, x, up)),
            _ if op == Or && complements(down, up) => {
                ("rotate-right", Binary(RotateRight, x, down))
            }
            _ => return None,
        })
    }

    pub(super) fn shift(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Fired {
        let last = u64::from(ty.bits() - 1);
        Some(match (op, right) {
            _ if left == Int(0) || (left == Int(-1) && !matches!(op, Shl | UShr)) => {
                ("uniform-bits", Use(left))
            }
            (SShr, _) if self.range(left, ty).is_nonnegative() => {
                ("no-sign-to-shift", Binary(UShr, left, right))
            }
            (_, Int(count)) if count as u64 > last => (
                "count-modulo-width",
                Binary(op, left, Int(count & last as i64)),
            ),
            (_, Int(0)) => ("identity", Use(left)),
            (_, Int(count)) => return self.shift_by_constant(op, ty, left, count),
            _ if let Some(count) = self.simpler_for(right, ty, last) => {
                ("needless-count-mask", Binary(op, left, count))
            }
            _ if let Conv(SignExtend, from, count) = self.computed_by(right) => (
                "count-has-no-sign",
                Binary(op, left, self.emit_convert(ZeroExtend, from, ty, count)),
            ),
            _ => return None,
        })
    }

    fn shift_by_constant(&mut self, op: BinaryOp, ty: Type, left: Operand, count: i64) -> Fired {
        let width = i64::from(ty.bits());
        let ones = all_ones(ty);
        let bits = |bits: u64| Operand::from_bits(ty, bits);
        // The bits of `left` that are not shifted out, and the type that has just so many.
        let wanted = match op {
            Shl => ones >> count,
            UShr | SShr => ones & (ones << count),
            _ => return None,
        };
        let kept = Type::int_of_size((width - count) as u64 / 8).filter(|_| count % 8 == 0);
        Some(match (op, self.computed_by(left)) {
            (_, Op(inner, x, Int(d @ 0..64))) if inner == op && count + d < width => {
                ("add-counts", Binary(op, x, Int(count + d)))
            }
            (UShr, Op(Shl, x, Int(d))) if d == count => {
                ("shifts-to-mask", Binary(And, x, bits(ones >> count)))
            }
            (Shl, Op(UShr | SShr, x, Int(d))) if d == count => {
                ("shifts-to-mask", Binary(And, x, bits(ones << count)))
            }
            (SShr, Op(Shl, x, Int(d))) if d == count && self.is_exact(left) => {
                ("undo-exact-shift", Use(x))
            }
            (SShr, Op(Shl, x, Int(d)))
                if d == count
                    && let Some(narrow) = kept =>
            {
                ("shifts-to-extension", Convert(SignExtend, narrow, x))
            }
            (Shl, Op(Mul, x, Int(c))) => (
                "shift-product",
                Binary(Mul, x, Operand::int(ty, c << count)),
            ),
            (Shl, Op(Add, x, Int(c))) if self.frees_constant(left, ty) => (
                "distribute-shift",
                Binary(
                    Add,
                    self.emit(Shl, ty, x, Int(count)),
                    Operand::int(ty, c << count),
                ),
            ),
            _ if let Some(x) = self.simpler_for(left, ty, wanted) => {
                ("shifted-away", Binary(op, x, Int(count)))
            }
            _ => return None,
        })
    }
}
