//! What a function's declaration asks of its arguments: `nonnull`, `sentinel` and `restrict`.

use crate::check::builtins::library;
use crate::check::{Attributes, Checker, Declarator};
use crate::tree::*;
use crate::types::{Qualifiers, Signature, Type};
use limpide_ir::Sanitizers;
use limpide_source::{Loc, Warning};

/// The attributes of the function that a call reaches.
#[derive(Clone, Copy)]
pub(super) struct CalleeAttributes<'a> {
    pub flags: GlobalFlags,
    pub rare: &'a RareAttributes,
}

/// What the declarators of a list of parameters ask, and their types do not keep: a bit for each parameter.
#[derive(Clone, Copy, Default)]
pub(crate) struct ParameterDemands {
    restricted: u64,
    /// It is written with `[static N]`.
    nonnull: u64,
}

/// What the function being defined does with its `nonnull` parameters.
#[derive(Default)]
pub(super) struct PromisedParameters {
    pub first_statement: usize,
    /// A bit for the index of each that has been assigned.
    assigned: u64,
    /// The tests for null that came before any assignment.
    tests: Vec<NullTest>,
}

struct NullTest {
    parameter: usize,
    at: Loc,
}

impl Checker<'_> {
    /// Keeps the attributes of a local or a member, in case it points to a function.
    #[inline]
    pub(in crate::check) fn note_pointer_attributes(
        &mut self,
        attributes: &Attributes,
        declared: Loc,
    ) {
        if attributes.details.is_some() || attributes.flags.contains(GlobalFlags::MUST_USE_RESULT) {
            self.keep_pointer_attributes(attributes, declared);
        }
    }

    #[cold]
    fn keep_pointer_attributes(&mut self, attributes: &Attributes, declared: Loc) {
        self.lints
            .pointer_attributes
            .insert(declared, attributes.clone());
    }

    /// Whether anything here reads the attributes `nonnull`, `sentinel` and `format_arg`, which fill system headers.
    #[inline]
    pub fn reads_call_contracts(&self) -> bool {
        let sanitizing = self.unit.settings.sanitizing;
        self.pp.diagnostics.has_optional_warnings() || sanitizing.has(Sanitizers::NONNULL_ATTRIBUTE)
    }

    pub(super) fn callee_attributes(&self, callee: ExprId) -> CalleeAttributes<'_> {
        static NONE: RareAttributes = RareAttributes::NONE;
        let of_pointer = |declared: Loc| self.lints.pointer_attributes.get(&declared);
        let has_own = |global: &Global| {
            global.rare.is_some() || global.flags.contains(GlobalFlags::MUST_USE_RESULT)
        };
        let declared = match self.unit[callee].kind {
            ExprKind::Global(id)
                if self.types().is_function(self.ty(callee)) || has_own(&self.unit[id]) =>
            {
                return CalleeAttributes {
                    flags: self.unit[id].flags,
                    rare: self.unit[id].rare(),
                };
            }
            ExprKind::Local(local) => of_pointer(self.unit[local].at),
            ExprKind::Member(_, field) => of_pointer(self.unit[field].at),
            _ => None,
        };
        let ty = self.ty(callee).unqualified();
        let of_typedef = |ty| self.function_typedefs.get(&ty);
        let attributes = declared
            .or_else(|| of_typedef(ty))
            .or_else(|| of_typedef(self.types().pointee(ty)?));
        CalleeAttributes {
            flags: attributes.map_or(GlobalFlags::empty(), |attributes| attributes.flags),
            rare: attributes
                .and_then(|attributes| attributes.details.as_ref())
                .map_or(&NONE, |details| &details.rare),
        }
    }

    pub(super) fn warn_of_null_arguments(
        &mut self,
        callee: ExprId,
        signature: Signature,
        arguments: &[ExprId],
        at: Loc,
    ) {
        for (index, &argument) in arguments.iter().enumerate() {
            if !self.types().is_pointer(self.ty(argument)) || !self.may_be_written_null(argument) {
                continue;
            }
            let is_forbidden = self.callee_attributes(callee).rare.is_nonnull(index)
                || self
                    .demands_of(signature)
                    .nonnull
                    .unbounded_shr(index as u32)
                    & 1
                    != 0
                || self
                    .library_name(callee)
                    .is_some_and(|name| library::is_nonnull(name, index));
            if is_forbidden {
                let message = format!(
                    "argument {} is null, which the function does not allow",
                    index + 1
                );
                self.warn(Warning::Nonnull, at, message);
            }
        }
    }

    /// Whether a pointer is the constant null, or a choice that has it as an arm.
    fn may_be_written_null(&self, pointer: ExprId) -> bool {
        match self.unit[self.uncast_pointer(pointer)].kind {
            ExprKind::Conditional(condition, then, otherwise) => {
                match self.known_integer(condition) {
                    Some(0) => self.may_be_written_null(otherwise),
                    Some(_) => self.may_be_written_null(then),
                    None => self.may_be_written_null(then) || self.may_be_written_null(otherwise),
                }
            }
            _ => self.is_null(pointer),
        }
    }

    /// `variable` are the arguments after the declared ones.
    pub(super) fn warn_of_missing_sentinel(
        &mut self,
        callee: ExprId,
        variable: &[ExprId],
        at: Loc,
    ) {
        let standard = match self.library_name(callee) {
            Some(b"execl" | b"execlp") => Some(0),
            Some(b"execle") => Some(1),
            _ => None,
        };
        let Some(from_end) = self.callee_attributes(callee).rare.sentinel.or(standard) else {
            return;
        };
        let sentinel = variable.iter().rev().nth(from_end.into());
        let is_fine = |&argument: &ExprId| {
            self.is_null(argument)
                || matches!(
                    self.unit[argument].kind,
                    ExprKind::Builtin(Builtin::VaArgPack, _)
                )
        };
        if !sentinel.is_some_and(is_fine) {
            self.warn_with_help(
                Warning::Format,
                at,
                "the list of arguments lacks the null pointer that ends it",
                "pass '(char *)NULL'; a plain 0 is not a pointer here",
            );
        }
    }

    #[inline]
    pub fn add_demands(
        &self,
        demands: &mut ParameterDemands,
        index: usize,
        parameter: &Declarator,
    ) {
        let bit = 1u64.unbounded_shl(index as u32);
        if parameter.ty.qualifiers().contains(Qualifiers::RESTRICT) {
            demands.restricted |= bit;
        }
        if self.seen.parameters.latest_static == parameter.at {
            demands.nonnull |= bit;
        }
    }

    #[inline]
    pub fn note_demands(&mut self, parameters: List<Type>, demands: ParameterDemands) {
        if demands.restricted | demands.nonnull != 0 && self.lints() {
            self.lints.demands.insert(parameters, demands);
        }
    }

    fn demands_of(&self, signature: Signature) -> ParameterDemands {
        let demands = self.lints.demands.get(&signature.parameters);
        demands.copied().unwrap_or_default()
    }

    pub(super) fn warn_of_restricted_arguments(
        &mut self,
        signature: Signature,
        arguments: &[ExprId],
        at: Loc,
    ) {
        let restricted = self.demands_of(signature).restricted;
        let types = self.types();
        let mut clash = None;
        for index in
            (0..signature.parameters.len().min(64)).filter(|index| restricted >> index & 1 != 0)
        {
            let pointer = self.uncast_pointer(arguments[index]);
            let is_written = types
                .pointee(types.parameters(signature)[index])
                .is_some_and(|pointee| !pointee.is_const());
            if !is_written || self.is_null(pointer) {
                continue;
            }
            let is_same = |other: usize| {
                other != index
                    && self.same_expression(pointer, self.uncast_pointer(arguments[other]))
            };
            if let Some(other) = (0..arguments.len()).find(|&other| is_same(other)) {
                clash = Some(format!(
                    "argument {} is 'restrict', but argument {} is the same pointer",
                    index + 1,
                    other + 1
                ));
                break;
            }
        }
        if let Some(message) = clash {
            self.warn_with_help(
                Warning::Restrict,
                at,
                message,
                "the function may write through one while it reads the other",
            );
        }
    }

    /// The index of the `nonnull` parameter that an expression is.
    fn promised_parameter(&self, expr: ExprId) -> Option<usize> {
        let ExprKind::Local(local) = self.unit[expr].kind else {
            return None;
        };
        let attributes = self.unit[self.body.global?].rare.as_deref()?;
        let mut parameters = self.body.parameters.iter().take(u64::BITS as usize);
        parameters
            .position(|&parameter| parameter == local)
            .filter(|&index| attributes.is_nonnull(index))
    }

    pub(super) fn note_assigned_parameter(&mut self, target: ExprId) {
        if let Some(index) = self.promised_parameter(target) {
            self.lints.promised.assigned |= 1 << index;
        }
    }

    pub(super) fn note_null_test(&mut self, pointer: ExprId, at: Loc) {
        if let Some(parameter) = self.promised_parameter(self.uncast_pointer(pointer))
            && self.lints.promised.assigned >> parameter & 1 == 0
            && !self.is_in_macro(at)
            && !self.is_in_inline_function()
        {
            self.lints.promised.tests.push(NullTest { parameter, at });
        }
    }

    /// At the end of a function, when it is known whether a later assignment can come before a test.
    pub(super) fn warn_of_promised_comparisons(&mut self) {
        use StmtKind::*;
        let promised = std::mem::take(&mut self.lints.promised);
        if promised.tests.is_empty() {
            return;
        }
        let statements = &self.unit.stmts.raw[promised.first_statement..];
        let may_loop = statements.iter().any(|statement| {
            matches!(
                statement.kind,
                While(..) | DoWhile(..) | For { .. } | Goto(_) | ComputedGoto(_)
            )
        });
        for NullTest { parameter, at } in promised.tests {
            let local = self.unit[self.body.parameters[parameter]];
            let may_change = local.flags.contains(LocalFlags::ADDRESS_TAKEN)
                || may_loop && promised.assigned >> parameter & 1 != 0;
            if let Some(name) = local.name.filter(|_| !may_change) {
                let message = format!(
                    "{} is tested for null, but is declared 'nonnull'",
                    self.quote(name)
                );
                self.warn_with_help(
                    Warning::NonnullCompare,
                    at,
                    message,
                    "a compiler may drop the test: remove it, or the attribute",
                );
            }
        }
    }
}
