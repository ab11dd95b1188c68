//! Values that are computed and dropped: `-Wunused-value` and `-Wunused-result`.

use crate::check::Checker;
use crate::check::report::warning;
use crate::tree::*;
use limpide_abi::ReferenceCompiler;
use limpide_source::Warning;

impl Checker<'_> {
    /// An expression statement, or the left operand of a comma.
    #[inline]
    pub fn lint_dropped_value(&mut self, expr: ExprId) {
        if matches!(self.unit[expr].kind, ExprKind::Assign(..)) {
            return;
        }
        let last = self.last_operand(expr);
        if self.warns(Warning::UnusedResult) {
            self.warn_of_unused_result(last);
        }
        if self.lints() && self.warns(Warning::UnusedValue) && self.is_pointless(last) {
            self.warn_of_unused_value(last);
        }
    }

    /// What gives a chain of commas its value.
    fn last_operand(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Comma(_, last) = self.unit[expr].kind {
            expr = last;
        }
        expr
    }

    fn warn_of_unused_result(&mut self, mut expr: ExprId) {
        use ExprKind::*;
        let mut demands = GlobalFlags::MUST_USE_RESULT | GlobalFlags::NO_DISCARD;
        while let Statements(_, Some(value)) = self.unit[expr].kind {
            expr = self.last_operand(value);
        }
        // A cast to `void` satisfies `[[nodiscard]]`, and Clang; GCC's `warn_unused_result` wants a real use.
        if let Cast(inner) = self.unit[expr].kind
            && self.types().is_void(self.ty(expr))
            && self.platform().system.reference == ReferenceCompiler::Gcc
        {
            expr = inner;
            demands = GlobalFlags::MUST_USE_RESULT;
        }
        let Expr {
            kind: Call(callee, _),
            ty,
            at,
        } = self.unit[expr]
        else {
            return;
        };
        let allocates = matches!(
            self.library_name(callee),
            Some(b"malloc" | b"calloc" | b"realloc" | b"aligned_alloc" | b"strdup" | b"strndup")
        );
        let must_be_used = allocates || self.callee_attributes(callee).flags.intersects(demands);
        if self.types().is_void(ty) || !must_be_used {
            return;
        }
        let name = match self.unit[callee].kind {
            Global(function) => self.quote(self.unit[function].name),
            _ => "this call".to_owned(),
        };
        self.warn(
            Warning::UnusedResult,
            at,
            format!("the result of {name} should not be ignored"),
        );
    }

    /// Whether the outermost operator of an expression does nothing but compute its value.
    fn is_pointless(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        let Expr { kind, ty, .. } = self.unit[expr];
        if self.types().is_void(ty) || self.is_wrong(expr) || ty.is_volatile() || ty.is_atomic() {
            return false;
        }
        match kind {
            Builtin(crate::tree::Builtin::Folded, _) => true,
            Assign(..) | CompoundAssign(..) | Step(..) | Builtin(..) | Statements(..)
            | CompoundLiteral(..) => false,
            // The checker made it for a builtin.
            Local(local) if self.unit[local].name.is_none() => false,
            Call(..) | Conditional(..) | Comma(..) => !self.may_have_effects(expr),
            Cast(inner) | Convert(inner) => {
                !self.may_have_effects(inner) || self.is_pointless(inner)
            }
            // `ready && (count = 0);` stands for an `if`, but the result of a call is tested for nothing.
            And(_, right) | Or(_, right) => match self.unit[right].kind {
                Call(..) => !self.is_boolean(right),
                _ => !self.may_have_effects(right),
            },
            _ => true,
        }
    }

    #[cold]
    fn warn_of_unused_value(&mut self, expr: ExprId) {
        let at = self.at(expr);
        match self.unit[expr].kind {
            ExprKind::Binary(BinaryOp::Eq, target, _)
                if self.is_lvalue(self.unconverted(target)) =>
            {
                let diagnostic = warning(
                    Warning::UnusedValue,
                    at,
                    "the result of this comparison is not used",
                );
                self.report(diagnostic.fix("to assign, write '='", at, at.plus(2), "="));
            }
            _ => self.warn_with_help(
                Warning::UnusedValue,
                at,
                "the value of this expression is not used",
                "if that is meant, cast it to 'void'",
            ),
        }
    }
}
