//! Casts that hide a mistake: those that drop a qualifier, raise an alignment, or change a function's type.

use crate::check::Checker;
use crate::tree::*;
use crate::types::{Qualifiers, Signature, Type, TypeKind};
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    /// A cast that is written in the source.
    #[inline]
    pub fn lint_cast(&mut self, cast: ExprId) {
        let Expr {
            kind: ExprKind::Cast(value),
            ty,
            at,
        } = self.unit[cast]
        else {
            return;
        };

        if !self.lints() {
            return;
        }
        let types = self.types();
        if let Some(from) = types.pointee(self.ty(value))
            && let Some(to) = types.pointee(ty)
        {
            self.warn_of_cast_qualifiers(from, to, at);
            self.warn_of_cast_alignment(from, to, at);
            self.warn_of_cast_function(from, to, at);
            self.warn_of_punning_cast(cast);
        } else if types.is_bool(ty) && self.unevaluated == 0 {
            self.warn_of_tested_value(value);
        }
        self.warn_of_cast_result(value, ty, at);
    }

    /// `from` and `to` are the types pointed to, as in the next two.
    fn warn_of_cast_qualifiers(&mut self, mut from: Type, mut to: Type, at: Loc) {
        if !self.warns(Warning::CastQual) {
            return;
        }
        let types = self.types();
        let mut is_const_above = true;
        let mut opens_hole = false;
        loop {
            let lost = from.qualifiers() - to.qualifiers();
            if lost.intersects(Qualifiers::CONST | Qualifiers::VOLATILE) && !types.is_array(from) {
                let word = if lost.contains(Qualifiers::CONST) {
                    "const"
                } else {
                    "volatile"
                };
                let message = format!("this cast discards '{word}' from {}", self.show(from));
                return self.warn(Warning::CastQual, at, message);
            }
            // Through a `const char **` one could store a pointer to constant text in a `char *`.
            opens_hole |= !is_const_above && from.qualifiers() != to.qualifiers();
            is_const_above &= to.is_const();
            match types.pointee(from).zip(types.pointee(to)) {
                Some(inner) => (from, to) = inner,
                None => break,
            }
        }
        if opens_hole && types.compatible_unqualified(from, to) {
            self.warn_with_help(
                Warning::CastQual,
                at,
                "this cast adds a qualifier below a pointer that can still be changed",
                "make the pointers in between 'const' too",
            );
        }
    }

    fn warn_of_cast_alignment(&mut self, from: Type, to: Type, at: Loc) {
        // Without `=strict` it is only for processors that trap on a misaligned access, and no target does.
        if self.warning_value(Warning::CastAlign) < 2 {
            return;
        }
        let types = self.types();
        let has = types.align_of(from);
        let needs = types.align_of(to);
        if types.is_complete(from) && needs > has {
            let message = format!(
                "this cast raises the alignment from the {has} of {} to the {needs} of {}",
                self.show(from),
                self.show(to)
            );
            self.warn_with_help(
                Warning::CastAlign,
                at,
                message,
                "copy the bytes with 'memcpy'",
            );
        }
    }

    fn warn_of_cast_function(&mut self, from: Type, to: Type, at: Loc) {
        let types = self.types();
        if let (TypeKind::Function(old), TypeKind::Function(new)) =
            (types.kind(from), types.kind(to))
            && self.warns(Warning::CastFunctionType)
            && !self.are_called_alike(old, new)
        {
            let message = format!(
                "a function of type {} is cast to {}, and cannot be called as that",
                self.show(from),
                self.show(to)
            );
            self.warn_with_help(
                Warning::CastFunctionType,
                at,
                message,
                "if that is meant, cast to 'void (*)(void)' first",
            );
        }
    }

    fn are_called_alike(&self, a: Signature, b: Signature) -> bool {
        let types = self.types();
        let is_generic = |signature: Signature| {
            types.is_void(signature.result)
                && signature.prototyped
                && signature.parameters.is_empty()
        };
        let is_open = |signature: Signature| signature.variadic || !signature.prototyped;
        let listed = |signature: Signature| {
            if signature.prototyped {
                types.parameters(signature)
            } else {
                &[]
            }
        };
        let shorter = if listed(a).len() < listed(b).len() {
            a
        } else {
            b
        };
        let counts_agree = listed(a).len() == listed(b).len() || is_open(shorter);
        let parameters_agree = listed(a)
            .iter()
            .zip(listed(b))
            .all(|(&a, &b)| self.are_passed_alike(a, b));
        is_generic(a)
            || is_generic(b)
            || counts_agree && parameters_agree && self.are_passed_alike(a.result, b.result)
    }

    fn are_passed_alike(&self, a: Type, b: Type) -> bool {
        let types = self.types();
        match types.integer(a).zip(types.integer(b)) {
            // A narrow integer is extended by its sign.
            Some((x, y)) => {
                x == y || x.bits == y.bits && types.size_of(a) >= types.size_of(Type::INT)
            }
            None => {
                types.is_pointer(a) && types.is_pointer(b) || types.compatible_unqualified(a, b)
            }
        }
    }

    /// `-Wbad-function-cast`
    fn warn_of_cast_result(&mut self, value: ExprId, to: Type, at: Loc) {
        let is_call = match self.unit[value].kind {
            ExprKind::Builtin(builtin, _) => builtin != Builtin::VaArg,
            kind => matches!(kind, ExprKind::Call(..)),
        };
        if !self.warns(Warning::BadFunctionCast) || !is_call {
            return;
        }
        let types = self.types();
        let from = self.ty(value);
        let class = |ty| std::mem::discriminant(&types.kind(ty));
        if !types.is_void(to)
            && (class(from) != class(to) || types.is_bool(from) != types.is_bool(to))
        {
            let message = format!(
                "a result of type {} is cast to {}, which is another kind of type",
                self.show(from),
                self.show(to)
            );
            self.warn(Warning::BadFunctionCast, at, message);
        }
    }
}
