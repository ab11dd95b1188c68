//! Function calls.

use super::report::{error, warning};
use super::{Checker, Purpose};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{Signature, Type};
use limpide_source::{Diagnostic, Loc, Symbol, Warning};

impl Checker<'_> {
    /// `at` is the callee's position.
    pub fn call(&mut self, callee: ExprId, arguments: &mut [ExprId], at: Loc) -> ExprId {
        if self.body.flags.contains(FunctionFlags::HAS_NESTING) {
            self.call_nested_directly(callee);
        }
        let (callee, function) = match self.unit[callee].kind {
            ExprKind::Global(global) if self.types().is_function(self.ty(callee)) => {
                (callee, Some(global))
            }
            ExprKind::Deref(pointer) if self.types().is_function(self.ty(callee)) => {
                (pointer, None)
            }
            _ => (self.value(callee), None),
        };
        let Some(signature) = self.types().signature(self.ty(callee)) else {
            return self.reject_operand(
                callee,
                at,
                "what is called must be a function or a pointer to one",
            );
        };
        if !self.pass_arguments(signature, function, arguments, at) {
            return self.wrong(at);
        }
        let result = signature.result;
        if !self.types().is_complete(result) && !self.types().is_void(result) {
            return self.reject(
                at,
                format!(
                    "the function returns the incomplete type {}",
                    self.show(result)
                ),
            );
        }
        if let Some(function) = function {
            if let Some(replacement) = self.replace_library_call(function, arguments, at) {
                return replacement;
            }
            if self.unit[function]
                .flags
                .contains(GlobalFlags::RETURNS_TWICE)
            {
                self.body.flags |= FunctionFlags::CALLS_SETJMP;
            }
            if self.unit[function].flags.contains(GlobalFlags::INTRINSIC) {
                self.note_intrinsic_call(function);
            }
        }
        self.warn_of_aggregate_return(result, at);
        self.lint_call(callee, signature, arguments, at);
        let arguments = List::append(&mut self.unit.expr_lists, arguments.iter().copied());
        self.node(ExprKind::Call(callee, arguments), result, at)
    }

    /// Converts the arguments in place. Returns false if there are too few or too many.
    fn pass_arguments(
        &mut self,
        signature: Signature,
        function: Option<GlobalId>,
        arguments: &mut [ExprId],
        at: Loc,
    ) -> bool {
        let declared = if signature.prototyped {
            signature.parameters.len()
        } else {
            0
        };
        let is_open = signature.variadic || !signature.prototyped;
        if arguments.len() < declared || arguments.len() > declared && !is_open {
            let at = arguments.get(declared).map_or(at, |&extra| self.at(extra));
            let name = function.map(|function| self.unit[function].name);
            let mut diagnostic =
                self.wrong_argument_count(name, declared, is_open, arguments.len(), at);
            if let Some(function) = function {
                diagnostic = self.note_declaration(diagnostic, function);
            }
            self.report(diagnostic);
            return false;
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = if index < declared {
                let parameter = self.types().parameters(signature)[index];
                self.convert_for(Purpose::Argument(index, function), *argument, parameter)
            } else {
                let promoted = self.promote_argument(*argument);
                self.lint_promoted_argument(promoted);
                promoted
            };
        }
        true
    }

    #[cold]
    pub(super) fn wrong_argument_count(
        &self,
        function: Option<Symbol>,
        expected: usize,
        at_least: bool,
        given: usize,
        at: Loc,
    ) -> Diagnostic {
        let amount = if given < expected { "few" } else { "many" };
        let function = function.map_or("the function".to_owned(), |name| self.quote(name));
        let bound = if at_least { "at least " } else { "" };
        error(
            at,
            format!(
                "too {amount} arguments to {function}: it takes {bound}{expected}, not {given}"
            ),
        )
    }

    pub(super) fn note_declaration(&self, diagnostic: Diagnostic, global: GlobalId) -> Diagnostic {
        let Global { name, ty, at, .. } = self.unit[global];
        let declaration = self
            .types()
            .declaration(ty, &self.pp.names.text(name), &self.pp.names);
        diagnostic.note(at, format!("declared as '{declaration}'"))
    }

    /// A call of a name that has no declaration: a builtin, or a function that the call itself declares.
    pub fn call_undeclared(&mut self, name: Symbol, arguments: &mut [ExprId], at: Loc) -> ExprId {
        if let Some(result) = self.call_builtin(name, arguments, at) {
            return result;
        }
        let function = match self.library_builtin(name).or_else(|| self.intrinsic(name)) {
            Some(function) => function,
            None if [&b"__builtin_"[..], b"__sync_", b"__atomic_"]
                .iter()
                .any(|prefix| self.pp.names.bytes(name).starts_with(prefix)) =>
            {
                return self.reject(
                    at,
                    format!("the builtin {} is not supported", self.quote(name)),
                );
            }
            None if self.unknown_names.contains(&name) => return self.wrong(at),
            None => {
                let function = self
                    .linked(name)
                    .unwrap_or_else(|| self.declare_implicitly(name, at));
                self.bind(name, Entity::Global(function), at);
                function
            }
        };
        let callee = self.global(function, at);
        self.call(callee, arguments, at)
    }

    #[cold]
    fn declare_implicitly(&mut self, name: Symbol, at: Loc) -> GlobalId {
        let kind = Warning::ImplicitFunctionDeclaration;
        if self.since(Standard::C23) || self.warns(kind) && self.warns_of_implicit(kind) {
            let message = format!("implicit declaration of function {}", self.quote(name));
            let diagnostic = if self.since(Standard::C23) {
                error(at, message)
            } else {
                warning(kind, at, message)
            };
            let is_function = |entity| matches!(entity, Entity::Global(global) if self.types().is_function(self.unit[global].ty));
            self.report(self.advise(
                diagnostic,
                name,
                &["sizeof", "switch", "while", "return"],
                is_function,
            ));
        }
        // As in GCC, a standard function gets its true type.
        let ty = self
            .library_type(name)
            .unwrap_or_else(|| self.unit.types.function(Type::INT, &[], false, false));
        let function = self.new_global(name, ty, at, Linkage::External);
        self.unit.globals[function].flags |= GlobalFlags::IMPLICIT;
        self.linker.unscoped.insert(name, function);
        function
    }
}
