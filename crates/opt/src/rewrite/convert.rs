//! Rules for conversions.

use super::ComputedBy::*;
use super::Rewrite::*;
use super::{Fired, Rewriter, all_ones};
use limpide_analysis::Range;
use limpide_ir::BinaryOp::*;
use limpide_ir::Conversion::{self, *};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{Type, fold};

/// Through how many operations an extension looks for others that it makes needless.
const DEMAND_DEPTH: u32 = 3;

impl Rewriter<'_> {
    pub(super) fn convert(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) -> Fired {
        if let Some(value) = self.float.fold_convert(op, from, to, value) {
            return Some(("fold", Use(value)));
        }
        Some(match (op, self.computed_by(value)) {
            _ if value == Operand::Undefined => ("undefined", Use(Operand::from_bits(to, 0))),
            (SignExtend | ZeroExtend, _) => return self.extension(op, from, to, value),
            (AddressToInteger, _) => return self.address_to_integer(to, value),
            (Truncate, _) => return self.truncation(from, to, value),
            (Bitcast, Conv(Bitcast, source, x)) if source == to => ("undo-bitcast", Use(x)),
            (UnsignedToFloat, _) if self.range(value, from).is_nonnegative() => {
                ("no-sign-to-convert", Convert(SignedToFloat, from, value))
            }
            (FloatToFloat, Conv(FloatToFloat, Type::F32, x)) if !self.float.signaling => {
                ("undo-widening", Use(x))
            }
            // A double has more than twice a float's digits, so rounding twice gives the float result.
            (FloatToFloat, Op(inner, x, y))
                if to == Type::F32 && self.is_single_use(value) && self.may_redo(value) =>
            {
                (
                    "narrow-float",
                    Binary(inner, self.as_float(x)?, self.as_float(y)?),
                )
            }
            _ => return None,
        })
    }

    /// The float that a double is known to equal.
    fn as_float(&self, value: Operand) -> Option<Operand> {
        if let Conv(FloatToFloat, Type::F32, narrow) = self.computed_by(value) {
            return Some(narrow);
        }
        let narrow = fold::float(Type::F32, fold::float_value(value)?);
        (fold::float_value(narrow) == fold::float_value(value)).then_some(narrow)
    }

    /// Whether adding `c` carries nothing, as in `4 * i + 3`.
    fn fills_low_zeros(&self, value: Operand, c: i64, ty: Type) -> bool {
        let Op(Shl, _, Int(count)) = self.computed_by(value) else {
            return false;
        };
        (1..i64::from(ty.bits()) - 1).contains(&count) && (0..1 << count).contains(&c)
    }

    fn extension(&mut self, op: Conversion, from: Type, to: Type, value: Operand) -> Fired {
        // An extension reads the low bits of its operand, whose own type may be wider than `from`.
        let own = self.func.type_of(value.as_var()?);
        let range = self.range(value, own);
        let signed = op == SignExtend;
        let low = all_ones(from);
        let is_extended = range.is_within(Range::extended(from, signed, own));
        let depth = if from == own { 0 } else { DEMAND_DEPTH };
        Some(match self.computed_by(value) {
            _ if own == to && is_extended => ("already-extended", Use(value)),
            _ if own == to && !signed => (
                "extension-to-mask",
                Binary(And, value, Operand::from_bits(to, low)),
            ),
            _ if own.bytes() > to.bytes() => (
                "truncate-first",
                Convert(op, from, self.emit_convert(Truncate, own, to, value)),
            ),
            _ if from.bytes() < own.bytes() && is_extended => {
                ("extend-whole", Convert(op, own, value))
            }
            _ if let Some(x) = self.simpler_for_low(value, own, from, depth) => {
                ("extended-away", Convert(op, from, x))
            }
            Conv(Truncate, _, x)
                if self.has_type(x, to)
                    && self
                        .range(x, to)
                        .is_within(Range::extended(from, signed, to)) =>
            {
                ("undo-truncation", Use(x))
            }
            Conv(SignExtend, narrow, x) if signed && narrow.bytes() < from.bytes() => {
                ("extend-once", Convert(op, narrow, x))
            }
            Op(Add, x, Int(c))
                if signed && from == own && self.is_exact(value) && self.is_single_use(value) =>
            {
                (
                    "extend-exact-sum",
                    Binary(Add, self.emit_convert(op, from, to, x), Int(c)),
                )
            }
            Op(Add, x, Int(c))
                if from == own
                    && (self.stays_nonnegative(x, c, own) || self.fills_low_zeros(x, c, own))
                    && self.is_single_use(value) =>
            {
                (
                    "extend-small-sum",
                    Binary(Add, self.emit_convert(op, from, to, x), Int(c)),
                )
            }
            _ => return None,
        })
    }

    fn stays_nonnegative(&self, value: Operand, step: i64, ty: Type) -> bool {
        let range = self.range(value, ty);
        range.is_nonnegative()
            && Range::of_binary(Add, ty, range, Range::exactly(ty, step), false).is_nonnegative()
    }

    fn truncation(&mut self, from: Type, to: Type, value: Operand) -> Fired {
        Some(match self.computed_by(value) {
            Conv(SignExtend | ZeroExtend, narrow, x) if narrow == to && self.has_type(x, to) => {
                ("undo-extension", Use(x))
            }
            Conv(op @ (SignExtend | ZeroExtend), narrow, x) if self.has_type(x, to) => {
                ("extend-less", Convert(op, narrow, x))
            }
            _ if let Some(x) = self.simpler_for(value, from, all_ones(to)) => {
                ("truncated-away", Convert(Truncate, from, x))
            }
            Op(op @ (Add | Sub | Mul | And | Or | Xor), x, y)
                if self.is_single_use(value)
                    && (self.is_widened(x, to) || self.is_widened(y, to)) =>
            {
                let x = self.emit_convert(Truncate, from, to, x);
                let y = self.emit_convert(Truncate, from, to, y);
                ("narrow-arithmetic", Binary(op, x, y))
            }
            _ => return None,
        })
    }

    fn is_widened(&self, value: Operand, narrow: Type) -> bool {
        matches!(self.computed_by(value), Conv(SignExtend | ZeroExtend, _, x) if self.has_type(x, narrow))
    }
}
