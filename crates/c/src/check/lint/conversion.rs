//! Implicit conversions that may change a value: `-Wconversion` with its parts, and `-Woverflow` for constants.
//!
//! A conversion is safe if [every value that the expression can have](super::range) fits the new type. C computes in
//! `int` whatever the program wants, so as in GCC an operation is also let pass if its operands fit:
//!
//! ```text
//!     unsigned char c; int i;
//!
//!     c = i & 15;     the result fits             c = c + i;      -Wconversion
//!     c = c + 1;      only -Warith-conversion     c = 256;        -Woverflow
//! ```

use super::WrittenOperation;
use super::range::ValueInterval;
use crate::check::Checker;
use crate::constant::{self, ConstantValue, float};
use crate::tree::*;
use crate::types::{BitField, FloatFormat, Integer, Type};
use limpide_source::{Loc, Warning};

/// The type that a value is converted to.
#[derive(Clone, Copy)]
struct ConversionTarget {
    ty: Type,
    /// The width of a bit-field.
    width: Option<u16>,
}

/// How a conversion may change a value.
#[derive(Clone, Copy)]
struct Loss {
    kind: Warning,
    /// Ends the sentence "the conversion from A to B ...".
    effect: &'static str,
}

impl Loss {
    const BITS: Loss = Loss::new(Warning::Conversion, "may change the value");
    const SIGN: Loss = Loss::new(Warning::SignConversion, "may change the sign");
    const IMAGINARY: Loss = Loss::new(Warning::Conversion, "drops the imaginary part");
    const FRACTION: Loss = Loss::new(Warning::FloatConversion, "may change the value");
    const ROUNDING: Loss = Loss::new(Warning::FloatConversion, "changes this constant");

    const fn new(kind: Warning, effect: &'static str) -> Loss {
        Loss { kind, effect }
    }
}

impl Checker<'_> {
    /// A conversion as if by assignment, to the type `ty` or to a bit-field of it.
    #[inline]
    pub(in crate::check) fn lint_conversion(
        &mut self,
        value: ExprId,
        ty: Type,
        field: Option<BitField>,
    ) {
        use ExprKind::*;
        // By default only constants are checked.
        let varies = matches!(
            self.unit[value].kind,
            Local(_) | Member(..) | Index(..) | Deref(_) | Call(..) | Decay(_)
        );
        if self.lints() || !varies && self.warns(Warning::Overflow) {
            self.warn_of_conversion(value, ty, field);
        }
    }

    #[inline(never)]
    fn warn_of_conversion(&mut self, value: ExprId, ty: Type, field: Option<BitField>) {
        if self.types().is_bool(ty) {
            if !self.types().is_bool(self.ty(value)) {
                self.lint_truth(value);
            }
            return;
        }
        let width = field.map(|field| field.width);
        let target = ConversionTarget { ty, width };
        if self.unevaluated > 0 || self.warn_of_constant_overflow(value, target) || !self.lints() {
            return;
        }
        if field.is_none() {
            self.warn_of_enum_conversion(value, ty);
        }
        if self.checks_conversions() {
            let is_va_arg = matches!(self.unit[value].kind, ExprKind::Builtin(Builtin::VaArg, _));
            let at = if is_va_arg || self.known_integer(value).is_some() {
                self.place_of_use(value)
            } else {
                self.at(value)
            };
            self.warn_of_loss(value, target, at);
        }
    }

    /// The usual arithmetic conversions.
    pub(super) fn warn_of_operand_conversions(
        &mut self,
        operands: [ExprId; 2],
        common: Type,
        at: Loc,
    ) {
        if self.checks_conversions() {
            for operand in operands {
                self.warn_of_loss(
                    operand,
                    ConversionTarget {
                        ty: common,
                        width: None,
                    },
                    at,
                );
            }
        }
    }

    /// Whether an operation only clears bits by a constant, or changes those of a narrow operand, so that the sign of
    /// the other operand makes no difference.
    pub(super) fn is_masking(&self, operation: WrittenOperation) -> bool {
        let types = self.types();
        let is_masked = |way: WrittenOperation| {
            let reaches = match way.op {
                BinaryOp::BitAnd => true,
                BinaryOp::BitOr | BinaryOp::BitXor => {
                    types.size_of(self.ty(way.left)) < types.size_of(Type::INT)
                }
                _ => false,
            };
            reaches && self.known_integer(way.right).is_some_and(|mask| mask >= 0)
        };
        self.checks_conversions() && operation.both_ways().into_iter().any(is_masked)
    }

    /// `target op= value`, where the value has been converted to the type of the operation.
    #[inline]
    pub(in crate::check) fn lint_compound_result(&mut self, assignment: WrittenOperation) {
        if !self.lints_values() || !self.checks_conversions() {
            return;
        }
        let WrittenOperation {
            op,
            left,
            right,
            at,
        } = assignment;
        let target = ConversionTarget {
            ty: self.ty(left),
            width: self.bit_field(left).map(|field| field.width),
        };
        // The tree has no node for `target op value`, so one is made for the while.
        let count = self.unit.exprs.len();
        let old = self.convert(left, self.ty(right));
        let result = self.node(
            ExprKind::Binary(op, old, right),
            self.ty(right).unqualified(),
            at,
        );
        self.warn_of_loss(result, target, at);
        self.unit.exprs.truncate(count);
    }

    fn checks_conversions(&self) -> bool {
        self.warns(Warning::Conversion)
            || self.warns(Warning::SignConversion)
            || self.warns(Warning::FloatConversion)
    }

    fn target_integer(&self, target: ConversionTarget) -> Option<Integer> {
        let declared = self.types().integer(target.ty)?;
        let bits = target.width.map_or(declared.bits, |width| width as u8);
        Some(Integer { bits, ..declared })
    }

    fn show_target(&self, target: ConversionTarget) -> String {
        match target.width {
            Some(width) => format!("a bit-field of width {width}"),
            None => self.show(target.ty.unqualified()),
        }
    }

    /// A constant that fits neither the signed nor the unsigned type of the target's width. Returns whether it is one.
    #[inline]
    fn warn_of_constant_overflow(&mut self, value: ExprId, target: ConversionTarget) -> bool {
        let Some(to) = self.target_integer(target) else {
            return false;
        };
        let Some(from) = self.types().integer(self.ty(value)) else {
            return self.warn_of_real_overflow(value, target, to);
        };
        if to.bits >= from.bits.min(65) {
            return false;
        }
        let Some(constant) = constant::integer(&self.unit, value) else {
            return false;
        };
        // ISO C leaves it open what a signed type makes of a value that only its unsigned twin holds.
        let value_bits = to.bits - u8::from(to.signed && self.is_pedantic());
        if (-1 << (to.bits - 1)..1 << value_bits).contains(&constant) {
            return false;
        }
        let message = format!(
            "conversion to {} changes {constant} to {}",
            self.show_target(target),
            to.wrap(constant)
        );
        self.warn(Warning::Overflow, self.place_of_use(value), message);
        true
    }

    fn warn_of_real_overflow(
        &mut self,
        value: ExprId,
        target: ConversionTarget,
        to: Integer,
    ) -> bool {
        const WIDEST: Integer = Integer {
            bits: 128,
            signed: true,
        };
        let Some(format) = self.types().float_format(self.ty(value)) else {
            return false;
        };
        let Some(bits) = constant::real(&self.unit, value) else {
            return false;
        };
        if ValueInterval::of(to).has(float::to_integer(format, bits, WIDEST)) {
            return false;
        }
        let message = format!(
            "this constant is outside the range of {}",
            self.show_target(target)
        );
        self.warn(Warning::Overflow, self.place_of_use(value), message);
        true
    }

    fn warn_of_loss(&mut self, value: ExprId, target: ConversionTarget, at: Loc) {
        let Some(loss) = self
            .loss(value, target)
            .filter(|loss| self.warns(loss.kind))
        else {
            return;
        };
        let from = self.show(self.ty(value).unqualified());
        let to = self.show_target(target);
        let effect = match (self.known_integer(value), self.target_integer(target)) {
            (Some(constant), Some(to)) => format!("changes {constant} to {}", to.wrap(constant)),
            _ => loss.effect.to_owned(),
        };
        let message = format!("the conversion from {from} to {to} {effect}");
        self.warn_with_help(loss.kind, at, message, "if that is meant, add a cast");
    }

    fn loss(&self, value: ExprId, target: ConversionTarget) -> Option<Loss> {
        let types = self.types();
        let from = self.ty(value);
        let is_same = from.index() == target.ty.index() && target.width.is_none();
        // The range of an enumeration is the compiler's choice.
        let is_exempt = types.is_enum(target.ty)
            || types.is_bool(target.ty)
            || types.is_enum(self.ty(self.unwidened(value)));
        if is_same || is_exempt || !types.is_arithmetic(from) || !types.is_arithmetic(target.ty) {
            return None;
        }
        match self.unit[value].kind {
            ExprKind::Conditional(condition, then, otherwise) => {
                let loss_in = |arm| self.loss(self.unconverted(arm), target);
                match self.known_integer(condition) {
                    Some(0) => loss_in(otherwise),
                    Some(_) => loss_in(then),
                    None if self.fits(value, target) => None,
                    None => loss_in(then).or_else(|| loss_in(otherwise)),
                }
            }
            ExprKind::Comma(_, last) => self.loss(last, target),
            _ if types.is_complex(from) && types.is_complex(target.ty) => None,
            _ if types.is_complex(from) => Some(Loss::IMAGINARY),
            _ if types.is_float(from) => self.real_loss(value, target),
            _ if self.fits(value, target) => None,
            _ => match self.known_integer(value) {
                Some(constant) => self.constant_loss(value, constant, target),
                None => self.integer_loss(value, target),
            },
        }
    }

    /// Whether `value` is an integer that the target holds exactly, or is too large to judge.
    fn fits(&self, value: ExprId, target: ConversionTarget) -> bool {
        let types = self.types();
        let real = types.float_format(types.element(target.ty).unwrap_or(target.ty));
        let held = match (self.target_integer(target), real) {
            (Some(integer), _) => ValueInterval::of(integer),
            // The whole part of a floating value has no more digits than that had.
            (None, Some(format))
                if self
                    .truncated_format(value)
                    .is_some_and(|from| from <= format) =>
            {
                return true;
            }
            (None, Some(format)) => {
                let high = 1 << float::precision(format);
                ValueInterval { low: -high, high }
            }
            (None, None) => return true,
        };
        types.is_integer(self.ty(value))
            && self
                .value_interval(value)
                .is_none_or(|values| values.lies_in(held))
    }

    /// The format of the floating value that `value` is a cast of.
    fn truncated_format(&self, value: ExprId) -> Option<FloatFormat> {
        match self.unit[value].kind {
            ExprKind::Cast(real) if self.types().is_integer(self.ty(value)) => {
                self.types().float_format(self.ty(real))
            }
            _ => None,
        }
    }

    /// `value` is an integer constant that lies outside what the target surely holds.
    fn constant_loss(
        &self,
        value: ExprId,
        constant: i128,
        target: ConversionTarget,
    ) -> Option<Loss> {
        let Some(to) = self.target_integer(target) else {
            return (!constant::converts_exactly(&self.unit, value, target.ty))
                .then_some(Loss::ROUNDING);
        };
        let from = self.types().integer(self.ty(value))?;
        let is_reinterpreted = constant < 0 && !to.signed || from.bits == to.bits;
        Some(if is_reinterpreted {
            Loss::SIGN
        } else {
            Loss::BITS
        })
    }

    /// `value` is an integer that is not constant, and may not fit.
    fn integer_loss(&self, value: ExprId, target: ConversionTarget) -> Option<Loss> {
        use {BinaryOp::*, ExprKind::*};
        let core = self.untruncated(value);
        if let Binary(BitAnd | BitOr | BitXor, left, right) = self.unit[core].kind {
            // Like GCC, blame the sign if that is the fault of either operand.
            let losses = [left, right].map(|operand| self.loss(self.unconverted(operand), target));
            return losses
                .into_iter()
                .flatten()
                .min_by_key(|loss| loss.kind != Warning::SignConversion);
        }
        if !self.warns(Warning::ArithConversion) && self.operands_fit(core, target) {
            return None;
        }
        let is_narrow = |expr: ExprId| {
            let widths = self
                .integer_of(self.untruncated(expr))
                .zip(self.target_integer(target));
            widths.is_some_and(|(from, to)| from.bits <= to.bits)
        };
        let keeps_bits = match self.unit[core].kind {
            Binary(Shr, left, _) => is_narrow(left),
            Binary(Div | Rem, left, right) => {
                is_narrow(left) && (is_narrow(right) || self.known_integer(right).is_some())
            }
            _ => is_narrow(core),
        };
        Some(if keeps_bits { Loss::SIGN } else { Loss::BITS })
    }

    fn operands_fit(&self, operation: ExprId, target: ConversionTarget) -> bool {
        use {BinaryOp::*, ExprKind::*};
        let fits = |operand: ExprId| {
            let written = self.untruncated(operand);
            self.fits(operand, target)
                || self.fits(written, target)
                || self.types().is_enum(self.ty(written))
        };
        // `x + -1` is `x - 1`.
        let is_subtracted = |operand| {
            let to = self.target_integer(target).map(ValueInterval::of);
            self.known_integer(operand)
                .zip(to)
                .is_some_and(|(constant, to)| to.has(constant.saturating_neg()))
        };
        // `c - 'a' + 'A'` is one addition.
        let joins_constants = |inner: ExprId, outer: ExprId| {
            let Binary(Add | Sub, first, second) = self.unit[inner].kind else {
                return false;
            };
            let is_constant = |operand| self.known_integer(operand).is_some();
            is_constant(outer)
                && (is_constant(first) || is_constant(second))
                && self.operands_fit(inner, target)
        };
        match self.unit[operation].kind {
            Binary(Shl | Shr, operand, _) | Unary(_, operand) => fits(operand),
            Binary(Add | Sub, left, right) => {
                let left_fits = fits(left) || joins_constants(left, right);
                left_fits && (fits(right) || is_subtracted(right) || joins_constants(right, left))
            }
            Binary(_, left, right) => fits(left) && fits(right),
            _ => false,
        }
    }

    /// `value` is of a real floating type.
    fn real_loss(&self, value: ExprId, target: ConversionTarget) -> Option<Loss> {
        let types = self.types();
        let from = types.float_format(self.ty(value))?;
        let to = types.float_format(types.element(target.ty).unwrap_or(target.ty));
        if to.is_some_and(|to| to >= from) {
            return None;
        }
        let Some(ConstantValue::Float(bits)) = constant::required(&self.unit, value) else {
            return Some(Loss::FRACTION);
        };
        let is_exact = match self.target_integer(target) {
            Some(to) => {
                let back = float::from_integer(from, float::to_integer(from, bits, to), to.signed);
                float::compare(from, bits, back).is_some_and(|order| order.is_eq())
            }
            None if let Some(width) = types.huge(target.ty) => {
                let whole = constant::truncated(from, bits, width);
                float::compare(from, bits, float::compose(from, &whole, 0).bits)
                    .is_some_and(|order| order.is_eq())
            }
            None => constant::converts_exactly(&self.unit, value, target.ty),
        };
        (!is_exact).then_some(Loss::ROUNDING)
    }
}
