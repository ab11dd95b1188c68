//! Addresses that are tested or compared where their contents were meant, and subscripts.

use super::WrittenOperation;
use crate::check::Checker;
use crate::constant;
use crate::tree::*;
use crate::types::{IntKind, Type, TypeKind};
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    pub(super) fn warn_of_tested_address(&mut self, pointer: ExprId) {
        let at = self.at(pointer);
        self.note_null_test(pointer, at);
        self.warn_if_never_null(pointer, at);
    }

    pub(super) fn warn_of_compared_address(&mut self, comparison: WrittenOperation) {
        let types = self.types();
        if !types.is_pointer(self.ty(comparison.left))
            && !types.is_pointer(self.ty(comparison.right))
        {
            return;
        }
        if comparison.is_equality() {
            for way in comparison.both_ways() {
                if self.types().is_pointer(self.ty(way.left))
                    && self.is_null_pointer_constant(way.right)
                {
                    self.note_null_test(way.left, way.at);
                    return self.warn_if_never_null(way.left, way.at);
                }
            }
        }
        let is_literal = |operand| self.is_string_literal(operand);
        if (is_literal(comparison.left) || is_literal(comparison.right))
            && !self.is_in_macro(comparison.at)
        {
            self.warn_with_help(
                Warning::Address,
                comparison.at,
                "this compares the address of a string literal, not its text",
                "compare strings with 'strcmp'",
            );
        } else if self.is_array_variable(comparison.left)
            && self.is_array_variable(comparison.right)
        {
            self.warn_with_help(
                Warning::ArrayCompare,
                comparison.at,
                "this compares the addresses of two arrays, not their elements",
                "compare the elements with 'memcmp', or the addresses as '&a[0]' and '&b[0]'",
            );
        }
    }

    fn is_string_literal(&self, pointer: ExprId) -> bool {
        let ExprKind::Decay(array) = self.unit[pointer].kind else {
            return false;
        };
        let function_name = self.body.name.map(|name| name.kind);
        match (self.unit[array].kind, function_name) {
            (ExprKind::String(text), Some(ExprKind::String(name))) => text != name,
            (kind, _) => matches!(kind, ExprKind::String(_)),
        }
    }

    fn is_array_variable(&self, pointer: ExprId) -> bool {
        matches!(self.unit[pointer].kind, ExprKind::Decay(array)
            if self.types().is_array(self.ty(array))
                && matches!(self.unit[array].kind, ExprKind::Local(_) | ExprKind::Global(_)))
    }

    fn warn_if_never_null(&mut self, pointer: ExprId, at: Loc) {
        if !self.warns(Warning::Address) || self.is_in_macro(at) {
            return;
        }
        let pointer = self.uncast_pointer(pointer);
        let Some(what) = self.describe_if_never_null(pointer) else {
            return;
        };
        let help = match self.unit[pointer].kind {
            ExprKind::Decay(function) if self.types().is_function(self.ty(function)) => {
                "to call the function, add '()'"
            }
            _ => "test what it points to, or remove the test",
        };
        self.warn_with_help(Warning::Address, at, format!("{what} is never null"), help);
    }

    fn describe_if_never_null(&self, pointer: ExprId) -> Option<String> {
        use ExprKind::*;
        let moved = |base: ExprId, count: ExprId| {
            let may_stay_null =
                self.known_integer(count) == Some(0) || self.known_integer(base).is_some();
            (!may_stay_null).then(|| "the result of arithmetic on a pointer".to_owned())
        };
        let object = match self.unit[pointer].kind {
            AddressOf(object) | Decay(object) => object,
            PointerAdd(base, count) | PointerSub(base, count) => return moved(base, count),
            _ => return None,
        };
        let name = match self.unit[object].kind {
            Local(local) => self.unit[local].name,
            Global(global) => {
                let may_be_absent =
                    GlobalFlags::WEAK | GlobalFlags::WEAK_REFERENCE | GlobalFlags::LITERAL;
                let name = self.unit[global].name;
                let is_weak = self.unit[global].flags.intersects(may_be_absent)
                    || self.linker.weak_names.iter().any(|weak| weak.0 == name);
                (!is_weak).then_some(name)
            }
            // The address of a member at a constant address is an old way to write `offsetof`.
            Member(_, field) if self.known_integer(pointer).is_none() => self.unit[field].name,
            Deref(base) => return self.describe_if_never_null(base),
            Index(base, index) => {
                return self
                    .describe_if_never_null(base)
                    .or_else(|| moved(base, index));
            }
            _ => None,
        };
        Some(format!("the address of {}", self.quote(name?)))
    }

    /// `*p` or `p[i]`, which has the type `object`.
    #[inline]
    pub(in crate::check) fn lint_void_access(&mut self, object: Type, at: Loc) {
        if self.types().is_void(object) && self.unevaluated == 0 {
            self.warn_with_help(
                Warning::VoidPtrDereference,
                at,
                "a 'void *' is dereferenced",
                "cast it to the type of what it points to",
            );
        }
    }

    /// `pointer ==  '\0'`. `zero` is a null pointer constant.
    pub(in crate::check) fn warn_of_null_character(&mut self, zero: ExprId, at: Loc) {
        let is_quoted = || {
            let spelling = self.pp.sources.locate(self.at(zero));
            spelling.is_some_and(|(text, offset)| {
                matches!(
                    text[offset..],
                    [b'\'', ..] | [b'L' | b'u' | b'U', b'\'', ..]
                )
            })
        };
        let is_character = match self.types().kind(self.ty(zero)) {
            TypeKind::Int(IntKind::Char | IntKind::SChar | IntKind::UChar) => true,
            TypeKind::Int(_) => matches!(self.unit[zero].kind, ExprKind::Int(_)) && is_quoted(),
            _ => false,
        };
        if is_character {
            self.warn_with_help(
                Warning::PointerCompare,
                at,
                "a pointer is compared with a null character",
                "to test the character that it points to, add '*'",
            );
        }
    }

    #[inline]
    pub(in crate::check) fn warn_of_subscript(&mut self, subscript: ExprId, at: Loc) {
        let types = self.types();
        if types.kind(self.ty(subscript)) == TypeKind::Int(IntKind::Char)
            && constant::integer(&self.unit, subscript).is_none()
        {
            self.warn(
                Warning::CharSubscripts,
                at,
                "the subscript has type 'char', which may be negative",
            );
        }
    }
}
