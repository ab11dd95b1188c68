//! Warnings about code that is valid but probably wrong. Each stays quiet where GCC does.

use super::report::warning;
use super::{Checker, Declarator, StorageClass};
use crate::constant;
use crate::tree::*;
use crate::types::{ArrayLength, IntKind, Integer, Type, TypeKind};
use limpide_source::{Loc, Sources, Symbol, Warning};

/// How far into an operand a warning looks for its evidence.
const LOOK_DEPTH: u32 = 8;

impl Checker<'_> {
    #[inline]
    pub fn note_parentheses(&mut self, expr: ExprId) {
        if self.lints_precedence {
            self.parenthesized.insert(expr);
        }
    }

    #[inline]
    pub(super) fn warn_of_precedence(&mut self, op: BinaryOp, left: ExprId, right: ExprId) {
        use BinaryOp::*;
        if !self.lints_precedence {
            return;
        }
        for operand in [left, right] {
            let ExprKind::Binary(inner, ..) = self.unit[operand].kind else {
                continue;
            };
            let is_unclear = match op {
                Shl | Shr => matches!(inner, Add | Sub),
                BitAnd => matches!(inner, Add | Sub) || inner.is_comparison(),
                BitXor => matches!(inner, Add | Sub | BitAnd) || inner.is_comparison(),
                BitOr => matches!(inner, Add | Sub | BitAnd | BitXor) || inner.is_comparison(),
                _ => op.is_comparison() && inner.is_comparison(),
            };
            if is_unclear && !self.parenthesized.contains(&operand) {
                self.suggest_parentheses(operand, inner.spelling(), op.spelling());
            }
        }
    }

    #[inline]
    pub(super) fn warn_of_and_within_or(&mut self, left: ExprId, right: ExprId) {
        for operand in [left, right] {
            if self.lints_precedence
                && matches!(self.unit[operand].kind, ExprKind::And(..))
                && !self.parenthesized.contains(&operand)
            {
                self.suggest_parentheses(operand, "&&", "||");
            }
        }
    }

    #[cold]
    fn suggest_parentheses(&mut self, operand: ExprId, inner: &str, outer: &str) {
        let message = format!("this '{inner}' is applied before the '{outer}' next to it");
        self.report(
            warning(Warning::Parentheses, self.at(operand), message)
                .help("add parentheses to say which is meant"),
        );
    }

    pub(super) fn warn_of_assignment_as_condition(&mut self, assignment: ExprId) {
        if self.lints_precedence && !self.parenthesized.contains(&assignment) {
            let at = self.at(assignment);
            let diagnostic = warning(
                Warning::Parentheses,
                at,
                "an assignment is used as a condition",
            );
            self.report(diagnostic.fix(
                "to compare, write '=='; to assign, add parentheses",
                at,
                at.plus(1),
                "==",
            ));
        }
    }

    /// The operands are not yet converted to `common`.
    #[inline]
    pub(super) fn warn_of_mixed_signs(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        common: Type,
        at: Loc,
    ) {
        let types = self.types();
        if types.is_signed(self.ty(left)) == types.is_signed(self.ty(right)) {
            return;
        }
        let Some(range) = types.integer(common) else {
            return;
        };
        if range.signed || self.unevaluated > 0 || !self.warns(Warning::SignCompare) {
            return;
        }
        let (signed, unsigned) = if types.is_signed(self.ty(left)) {
            (left, right)
        } else {
            (right, left)
        };
        // Equality with a value that both types hold does not depend on the conversion.
        let fits_both = |value| {
            Integer {
                signed: true,
                ..range
            }
            .wrap(value)
                == value
        };
        let is_harmless = matches!(op, BinaryOp::Eq | BinaryOp::Ne)
            && (constant::integer(&self.unit, unsigned).is_some_and(fits_both)
                || types.is_enum(self.ty(unsigned)));
        if !is_harmless && !self.is_never_negative(signed, LOOK_DEPTH) {
            let [a, b] = [left, right].map(|operand| self.show(self.ty(operand).unqualified()));
            self.warn(
                Warning::SignCompare,
                at,
                format!("comparison of integers of different signedness: {a} and {b}"),
            );
        }
    }

    fn is_never_negative(&self, expr: ExprId, depth: u32) -> bool {
        use {BinaryOp::*, ExprKind::*};
        let types = self.types();
        let Some(depth) = depth
            .checked_sub(1)
            .filter(|_| types.is_signed(self.ty(expr)))
        else {
            return true;
        };
        if let Some(value) = constant::integer(&self.unit, expr) {
            return value >= 0;
        }
        let holds = |operand| self.is_never_negative(operand, depth);
        match self.unit[expr].kind {
            Convert(inner) | Cast(inner) if types.is_integer(self.ty(inner)) => {
                let is_narrower = types.size_of(self.ty(inner)) < types.size_of(self.ty(expr));
                (is_narrower || self.bit_field(inner).is_some()) && holds(inner)
            }
            Binary(op, ..) if op.is_comparison() => true,
            And(..) | Or(..) | Unary(UnaryOp::Not, _) => true,
            Builtin(builtin, _) => !matches!(
                builtin,
                crate::tree::Builtin::VaArg | crate::tree::Builtin::Expect
            ),
            Binary(BitAnd, left, right) => holds(left) || holds(right),
            Binary(Rem | Shr, left, _) => holds(left),
            Binary(Add | Mul | Div | BitOr | BitXor, left, right) | Conditional(_, left, right) => {
                holds(left) && holds(right)
            }
            Comma(_, value) | Assign(_, value) | Statements(_, Some(value)) => holds(value),
            _ => false,
        }
    }

    #[inline]
    pub(super) fn warn_of_shift_count(&mut self, shifted: Type, count: ExprId, at: Loc) {
        let width = self.types().size_of(shifted) * 8;
        match constant::integer(&self.unit, count).filter(|_| self.unevaluated == 0) {
            Some(..0) => self.warn(
                Warning::ShiftCountNegative,
                at,
                "the shift count is negative",
            ),
            Some(count) if count >= width.into() => {
                let message = format!(
                    "the shift count {count} is not less than the {width} bits of {}",
                    self.show(shifted)
                );
                self.warn(Warning::ShiftCountOverflow, at, message);
            }
            _ => {}
        }
    }

    /// Follows signed arithmetic on literals. It remembers only its last result, so a chain takes linear time.
    #[inline]
    pub(super) fn warn_of_overflow(&mut self, operation: ExprId) {
        let Expr {
            kind:
                ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right),
            ty,
            at,
        } = self.unit[operation]
        else {
            return;
        };
        let known = |operand: ExprId| match (self.unit[operand], self.last_sum) {
            (
                Expr {
                    kind: ExprKind::Int(value),
                    ..
                },
                _,
            ) => Some(i128::from(value)),
            (
                Expr {
                    kind: ExprKind::Binary(..),
                    at,
                    ..
                },
                Some((last, last_at, value)),
            ) if (last, last_at) == (operand, at) => Some(value),
            _ => None,
        };
        let (Some(right), Some(left)) = (known(right), known(left)) else {
            return;
        };
        let Some(range) = self
            .types()
            .integer(ty)
            .filter(|range| range.signed && range.bits <= 64)
        else {
            return;
        };
        let exact = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Sub => left - right,
            _ => left * right,
        };
        self.last_sum = (range.wrap(exact) == exact).then_some((operation, at, exact));
        if self.last_sum.is_none() && self.unevaluated == 0 {
            self.warn(
                Warning::Overflow,
                at,
                format!("the result {exact} overflows {}", self.show(ty)),
            );
        }
    }

    pub(super) fn warn_of_zero_divisor(&mut self, divisor: ExprId, at: Loc) {
        if self.unevaluated == 0 && constant::integer(&self.unit, divisor) == Some(0) {
            self.warn(Warning::DivByZero, at, "division by zero");
        }
    }

    #[inline]
    pub(super) fn warn_of_string_comparison(&mut self, left: ExprId, right: ExprId, at: Loc) {
        let is_literal = |expr: ExprId| {
            matches!(self.unit[expr].kind, ExprKind::Decay(_)) && self.literal_text(expr).is_some()
        };
        let compares =
            |literal, other| is_literal(literal) && !self.is_null_pointer_constant(other);
        if (compares(left, right) || compares(right, left)) && !Sources::is_from_macro(at) {
            let diagnostic = warning(
                Warning::Address,
                at,
                "this compares the address of a string literal, not its text",
            );
            self.report(diagnostic.help("compare strings with 'strcmp'"));
        }
    }

    #[inline]
    pub(super) fn warn_of_subscript(&mut self, base: ExprId, subscript: ExprId, at: Loc) {
        let types = self.types();
        if types.kind(self.ty(subscript)) == TypeKind::Int(IntKind::Char)
            && constant::integer(&self.unit, subscript).is_none()
        {
            return self.warn(
                Warning::CharSubscripts,
                at,
                "the subscript has type 'char', which may be negative",
            );
        }
        // One past the end may only have its address taken, which is not known yet.
        if let (ExprKind::Decay(array), ExprKind::Int(index)) =
            (self.unit[base].kind, self.unit[subscript].kind)
            && let (
                ExprKind::Local(_) | ExprKind::Global(_),
                TypeKind::Array(_, ArrayLength::Fixed(length @ 1..)),
            ) = (self.unit[array].kind, types.kind(self.ty(array)))
            && index as u64 > length
            && self.unevaluated == 0
            && !Sources::is_from_macro(at)
        {
            self.warn(
                Warning::ArrayBounds,
                at,
                format!("the subscript {index} is outside the array of {length} elements"),
            );
        }
    }

    pub(super) fn warn_of_unused_value(&mut self, mut expr: ExprId) {
        use ExprKind::*;
        while let Comma(_, last) = self.unit[expr].kind {
            expr = last;
        }
        let Expr { kind, ty, at } = self.unit[expr];
        match kind {
            Call(callee, _) => {
                if let Global(id) = self.unit[callee].kind
                    && self.unit[id]
                        .flags
                        .intersects(GlobalFlags::MUST_USE_RESULT | GlobalFlags::NO_DISCARD)
                {
                    let message = format!(
                        "the result of {} should not be ignored",
                        self.quote(self.unit[id].name)
                    );
                    self.warn(Warning::UnusedResult, at, message);
                }
            }
            Assign(..) | CompoundAssign(..) | Step(..) | Builtin(..) | Statements(..)
            | Conditional(..) | Error => {}
            And(..) | Or(..) | Cast(_) | Convert(_) | CompoundLiteral(..) => {}
            _ if ty.is_volatile()
                || self.types().is_void(ty)
                || Sources::is_from_macro(at)
                || ty == Type::ERROR => {}
            Binary(BinaryOp::Eq, target, _) if self.is_lvalue(target) => {
                let diagnostic = warning(
                    Warning::UnusedValue,
                    at,
                    "the result of this comparison is not used",
                );
                self.report(diagnostic.fix("to assign, write '='", at, at.plus(2), "="));
            }
            _ => self.warn(
                Warning::UnusedValue,
                at,
                "the value of this expression is not used",
            ),
        }
    }

    #[inline]
    pub(super) fn warn_of_returned_local(&mut self, mut value: ExprId) {
        use ExprKind::*;
        if !self.types().is_pointer(self.ty(value)) {
            return;
        }
        while let Convert(inner) | Cast(inner) | PointerAdd(inner, _) = self.unit[value].kind {
            value = inner;
        }
        if let AddressOf(object) | Decay(object) = self.unit[value].kind
            && let Local(local) = self.unit[self.whole(object)].kind
            && let Some(name) = self.unit[local].name
        {
            let message = format!(
                "the address of the local variable {} is returned",
                self.quote(name)
            );
            self.warn(Warning::ReturnLocalAddr, self.at(value), message);
        }
    }

    /// Checks a binding whose scope ends.
    #[inline]
    pub(super) fn warn_if_unused(&mut self, binding: BindingId) {
        let Binding {
            name, entity, at, ..
        } = self.unit[binding];
        match entity {
            Entity::Local(local)
                if !self.unit[local]
                    .flags
                    .intersects(LocalFlags::READ | LocalFlags::MAYBE_UNUSED) =>
            {
                let Local { flags, ty, .. } = self.unit[local];
                let (kind, fault) = match (
                    flags.contains(LocalFlags::PARAMETER),
                    flags.contains(LocalFlags::USED),
                ) {
                    (false, false) => (Warning::UnusedVariable, "the variable {} is not used"),
                    (true, false) => (Warning::UnusedParameter, "the parameter {} is not used"),
                    (false, true) if !ty.is_volatile() => (
                        Warning::UnusedButSetVariable,
                        "the variable {} is set but never read",
                    ),
                    _ => return,
                };
                self.report_unused(kind, fault, name, at);
            }
            Entity::Global(global) if self.unit[global].linkage == Linkage::None => {
                self.warn_if_unused_global(global)
            }
            _ => {}
        }
    }

    pub(super) fn warn_if_unused_global(&mut self, id: GlobalId) {
        let global = &self.unit[id];
        let Global {
            name,
            ty,
            at,
            flags,
            ..
        } = *global;
        if flags.intersects(GlobalFlags::USED | GlobalFlags::MAYBE_UNUSED | GlobalFlags::INLINE)
            || global.is_root()
        {
            return;
        }
        if self.types().is_function(ty) {
            self.report_unused(
                Warning::UnusedFunction,
                "the 'static' function {} is not used",
                name,
                at,
            );
        } else if !ty.is_const() && !ty.is_volatile() {
            self.report_unused(
                Warning::UnusedVariable,
                "the variable {} is not used",
                name,
                at,
            );
        }
    }

    /// After an error, a use may have been skipped.
    fn report_unused(&mut self, kind: Warning, fault: &str, name: Symbol, at: Loc) {
        if self.warns(kind) && !self.has_hard_errors {
            self.warn(kind, at, fault.replace("{}", &self.quote(name)));
        }
    }

    /// Checks a function that is about to be defined.
    pub(super) fn warn_of_interface(
        &mut self,
        storage: StorageClass,
        declarator: &Declarator,
        name: Symbol,
    ) {
        let types = self.types();
        let at = declarator.at;
        let Some(signature) = types
            .signature(declarator.ty)
            .filter(|_| storage != StorageClass::Static)
        else {
            return;
        };
        if self.pp.names.bytes(name) == b"main" {
            if !types.compatible(signature.result, Type::INT)
                && !self.options.preprocessor.freestanding
            {
                self.warn(Warning::Main, at, "'main' should return 'int'");
            }
        } else if self.warns(Warning::MissingPrototypes)
            && !declarator.attributes.flags.contains(GlobalFlags::INLINE)
        {
            let earlier = self.linked(name).map(|global| &self.unit[global]);
            let is_declared = |global: &Global| {
                global.linkage == Linkage::Internal
                    || types
                        .signature(global.ty)
                        .is_some_and(|earlier| earlier.prototyped)
            };
            if !earlier.is_some_and(is_declared) {
                self.warn(
                    Warning::MissingPrototypes,
                    at,
                    format!("{} has no earlier prototype", self.quote(name)),
                );
            }
        }
    }
}
