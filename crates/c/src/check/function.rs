//! Function definitions, and the statements that are not jumps.

use super::jumps::JumpChecks;
use super::report::{error, warning};
use super::{Checker, Declarator, ParameterList, Purpose, Specifiers, StorageClass};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{Signature, Type};
use limpide_source::{Loc, Symbol, Warning};

/// The state of the function being defined.
#[derive(Default)]
pub(crate) struct FunctionBody {
    /// `None` outside functions.
    pub global: Option<GlobalId>,
    pub(super) scope: Option<ScopeId>,
    pub(super) signature: Option<Signature>,
    pub(super) flags: FunctionFlags,
    pub(super) parameters: Vec<LocalId>,
    /// `__func__`, once it has been used.
    pub(super) name: Option<Expr>,
    pub(super) jumps: JumpChecks,
    /// What it has added to [`Checker::unknown_names`].
    pub(super) unknown_names: Vec<Symbol>,
    pub(super) has_return: bool,
    /// `FENV_ACCESS` is on somewhere in it.
    pub(super) has_fenv_access: bool,
    /// It calls an intrinsic that sets the direction of rounding, and one whose result depends on that.
    pub(super) sets_rounding: bool,
    pub(super) reads_rounding: bool,
}

/// A definition whose body is being read.
pub(crate) struct OpenFunction {
    global: GlobalId,
    ty: Type,
    first_local: usize,
    first_label: usize,
    first_expr: usize,
    first_stmt: usize,
    /// Something before the body has named the function.
    was_used: bool,
}

impl Checker<'_> {
    /// Opens the scope of an old-style definition's names again, for their declarations.
    pub fn reopen_parameters(&mut self, list: ParameterList) {
        self.reopen_scope(ScopeKind::Prototype, list.scope, list.mark, Loc::NONE);
    }

    /// Declares a name in the list of an old-style definition. It has no type until it is declared again.
    pub fn name_parameter(&mut self, name: Symbol, at: Loc) {
        let scope = self.scope();
        let flags = LocalFlags::PARAMETER;
        let local = self.unit.locals.push(Local {
            name: Some(name),
            ty: Type::VOID,
            at,
            scope,
            align: 0,
            flags,
            register: None,
        });
        self.bind_new(name, Entity::Local(local), at);
    }

    pub fn type_parameter(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        name: Symbol,
    ) {
        let mut flags = self.check_parameter(specifiers, declarator);
        flags.set(
            LocalFlags::MAYBE_UNUSED,
            declarator
                .attributes
                .flags
                .contains(GlobalFlags::MAYBE_UNUSED),
        );
        match self.lookup_here(name) {
            Some(Binding {
                entity: Entity::Local(id),
                ..
            }) if self.unit[id].ty == Type::VOID => {
                self.unit.locals[id] = Local {
                    ty: declarator.ty,
                    at: declarator.at,
                    flags,
                    ..self.unit[id]
                };
            }
            Some(earlier) => self.redeclared(earlier, earlier.entity, declarator.at),
            None => self.error(
                declarator.at,
                format!("{} is not in the list of parameters", self.quote(name)),
            ),
        }
    }

    /// The type of an old-style definition: that of a matching prototype, or else one with the promoted parameters.
    fn old_style_type(&mut self, name: Symbol, written: Type) -> Type {
        let Some(written) = self.types().signature(written) else {
            return Type::ERROR;
        };
        let mut declared = Vec::new();
        for id in self.body.parameters.clone() {
            if let Local {
                name: Some(name),
                ty: Type::VOID,
                at,
                ..
            } = self.unit[id]
            {
                if self.since(Standard::C99) {
                    self.warn_of_implicit_int(name, at);
                } else {
                    let message = format!(
                        "the parameter {} is given no type, so it is 'int'",
                        self.quote(name)
                    );
                    self.warn(Warning::MissingParameterType, at, message);
                }
                self.unit.locals[id].ty = Type::INT;
            }
            declared.push(self.unit[id].ty);
        }
        let types = self.types();
        let earlier = if self.at_file_scope() {
            self.linked(name)
        } else {
            self.nested_function_here(name)
        };
        let prototype = earlier.and_then(|global| types.signature(self.unit[global].ty));
        let agrees = |(&given, &wanted): (&Type, &Type)| {
            types.compatible_unqualified(given, wanted)
                || types.compatible_unqualified(types.promote_argument(given), wanted)
        };
        if let Some(prototype) = prototype.filter(|signature| signature.prototyped)
            && prototype.parameters.len() == declared.len()
            && declared.iter().zip(types.parameters(prototype)).all(agrees)
        {
            return self
                .unit
                .types
                .add(crate::types::TypeKind::Function(Signature {
                    result: written.result,
                    abi: written.abi,
                    ..prototype
                }));
        }
        let promoted: Vec<Type> = declared
            .iter()
            .map(|&ty| types.promote_argument(ty))
            .collect();
        // Against a prototype, even `f()` promises that there are no parameters.
        let has_prototype = prototype.is_some_and(|signature| signature.prototyped);
        let model = Signature {
            prototyped: has_prototype,
            ..written
        };
        self.unit.types.function_like(model, &promoted)
    }

    /// The parameters of a list that has just been read, without those of their own prototypes.
    pub(super) fn parameters_of(&self, list: ParameterList) -> Vec<LocalId> {
        let locals = (list.mark.locals..self.unit.locals.len()).map(LocalId::new);
        let is_own = |&id: &LocalId| {
            Some(self.unit[id].scope) == list.scope
                && self.unit[id].flags.contains(LocalFlags::PARAMETER)
        };
        locals.filter(is_own).collect()
    }

    /// Declares the function and enters its body.
    pub fn begin_function(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        name: Symbol,
        list: ParameterList,
    ) -> OpenFunction {
        let at = declarator.at;
        let result = self
            .types()
            .signature(declarator.ty)
            .map_or(Type::ERROR, |signature| signature.result);
        self.body.parameters = self.parameters_of(list);
        if list.old_style {
            declarator.ty = self.old_style_type(name, declarator.ty);
            if self.since(Standard::C23) || self.warns(Warning::OldStyleDefinition) {
                let kind = if self.since(Standard::C23) {
                    Warning::Constraint
                } else {
                    Warning::OldStyleDefinition
                };
                self.warn(kind, at, "old-style function definition");
            }
        }
        if specifiers.implicit_int {
            self.warn_of_implicit_int(name, at);
        }
        if specifiers.storage == StorageClass::Typedef {
            self.error(
                specifiers.at,
                "a function's definition cannot be a 'typedef'",
            );
        }
        if !self.types().is_complete(result) && !self.types().is_void(result) {
            self.error(
                at,
                format!(
                    "{} returns the incomplete type {}",
                    self.quote(name),
                    self.show(result)
                ),
            );
        }
        for index in 0..self.body.parameters.len() {
            let id = self.body.parameters[index];
            let Local {
                name,
                ty,
                at,
                flags,
                ..
            } = self.unit[id];
            self.unit.locals[id].ty = self.object_type(name, ty, at);
            if name.is_none() {
                self.feature(
                    Standard::C23,
                    at,
                    "a parameter without a name in a definition",
                );
            }
            if flags.contains(LocalFlags::UNSPECIFIED_LENGTH)
                || self.types().has_unspecified_length(ty)
            {
                self.error(
                    at,
                    "'[*]' is only allowed in a prototype, not in a definition",
                );
            }
        }
        let global = if self.at_file_scope() {
            self.warn_of_interface(specifiers.storage, &declarator, name, list);
            self.declare_linked(specifiers.storage, &declarator, name, true)
        } else {
            self.define_nested(specifiers.storage, &declarator, name)
        };
        // GNU C lets a body that is only for inlining be replaced, and the functions inside it go with it.
        if self.unit.body_of(global).is_some() && !self.unit.is_nested(global) {
            self.unit.nestings.remove(&global);
        }
        self.reopen_scope(ScopeKind::Function, list.scope, list.mark, at);
        self.set_guard(None);
        self.body.scope = self.used_scope();
        self.pending_bounds
            .extend_from_slice(&self.unit[list.bounds]);
        self.begin_lints(at);
        self.body.global = Some(global);
        self.body.signature = self.types().signature(declarator.ty);
        self.body.has_fenv_access = self.choices.fenv_access;
        if self.unit[global].flags.contains(GlobalFlags::SIMD)
            && self.unit[global].linkage == Linkage::External
        {
            self.error(
                at,
                "the attribute 'simd' is not supported on the definition of an external function",
            );
        }
        self.emit_bounds(0);
        OpenFunction {
            global,
            ty: declarator.ty,
            first_local: list.mark.locals,
            first_label: self.unit.labels.len(),
            first_expr: self.unit.exprs.len(),
            first_stmt: self.unit.stmts.len(),
            was_used: self.unit[global].flags.contains(GlobalFlags::USED),
        }
    }

    /// `end` is the closing brace. The body is only checked as a whole if it is `intact`, without syntax errors.
    pub fn finish_function(&mut self, open: OpenFunction, body: StmtId, end: Loc, intact: bool) {
        let labels = List::between(open.first_label, self.unit.labels.len());
        self.resolve_jumps(intact);
        if intact {
            self.warn_of_missing_return(open.global, body, end);
        }
        self.finish_lints();
        // A function that only calls itself is not used.
        if !open.was_used && self.unit[open.global].linkage != Linkage::External {
            self.unit.globals[open.global].flags -= GlobalFlags::USED;
        }
        let scope = self.scope();
        self.close_scope(end);
        let FunctionBody {
            parameters,
            flags,
            has_fenv_access,
            sets_rounding,
            reads_rounding,
            unknown_names,
            ..
        } = std::mem::take(&mut self.body);
        let mut settings = *self.unit.settings_of(open.global);
        settings.float.environment |= has_fenv_access;
        settings.float.rounding |= sets_rounding && reads_rounding;
        let locals = List::between(open.first_local, self.unit.locals.len());
        let function = Function {
            global: open.global,
            ty: open.ty,
            parameters,
            locals,
            labels,
            exprs: List::between(open.first_expr, self.unit.exprs.len()),
            stmts: List::between(open.first_stmt, self.unit.stmts.len()),
            body,
            scope,
            end,
            flags,
            settings,
        };
        let id = self.unit.functions.push(function);
        self.unit.globals[open.global].definition = Definition::Function(id);
        if flags.contains(FunctionFlags::HAS_NESTING) {
            self.finish_nesting(id);
        }
        for name in unknown_names {
            self.unknown_names.remove(&name);
        }
    }

    /// An expression whose truth is tested. `rule` says so if it is not a scalar.
    #[inline(always)]
    pub fn test(&mut self, expr: ExprId, rule: &str) -> ExprId {
        let value = self.scalar(expr, rule);
        self.lint_truth(value);
        value
    }

    /// An expression that is evaluated for its effects.
    #[inline(always)]
    pub fn discard(&mut self, expr: ExprId) -> ExprId {
        self.lint_dropped_value(expr);
        self.lint_full_expression(expr);
        self.value(expr)
    }

    #[inline]
    pub fn expression_statement(&mut self, expr: ExprId, at: Loc) -> StmtId {
        let kind = StmtKind::Expr(self.discard(expr));
        self.statement(kind, at)
    }

    /// Whether a condition is the constant zero.
    pub fn is_false(&self, condition: ExprId) -> bool {
        crate::constant::truth(&self.unit, condition) == Some(false)
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, at: Loc) -> StmtKind {
        let (Some(global), Some(Signature { result, .. })) =
            (self.body.global, self.body.signature)
        else {
            return StmtKind::Empty;
        };
        self.body.has_return = true;
        if self.unit[global].flags.contains(GlobalFlags::NO_RETURN) {
            self.warn(
                Warning::InvalidNoreturn,
                at,
                "'return' in a function that is declared 'noreturn'",
            );
        }
        let is_void = self.types().is_void(result);
        let mismatch = |checker: &mut Self, message: &str| {
            let message = format!(
                "{message} in a function that returns {}",
                checker.show(result)
            );
            let is_error = checker.since(Standard::C23);
            let diagnostic = if is_error {
                error(at, message)
            } else {
                warning(Warning::ReturnMismatch, at, message)
            };
            checker.report(checker.note_declaration(diagnostic, global));
        };
        let Some(value) = value else {
            if !is_void && result != Type::ERROR && self.since(Standard::C99) {
                mismatch(self, "'return' without a value");
            } else if !is_void && result != Type::ERROR {
                self.warn(
                    Warning::ReturnType,
                    at,
                    "'return' without a value in a function that has a result",
                );
            }
            return StmtKind::Return(None);
        };
        self.lint_full_expression(value);
        if !is_void {
            let value = self.convert_for(Purpose::Return, value, result);
            return StmtKind::Return(Some(value));
        }
        let value = self.value(value);
        if self.types().is_void(self.ty(value)) {
            self.extension(
                at,
                "'return' with an expression in a function that returns 'void'",
            );
        } else if !self.is_wrong(value) {
            mismatch(self, "'return' with a value");
        }
        StmtKind::Return(Some(self.convert(value, Type::VOID)))
    }

    /// `({ ... })`, of the statements from index `first` on. `value` is the last one, if that is an expression.
    pub fn statement_expression(&mut self, first: usize, value: Option<ExprId>, at: Loc) -> ExprId {
        let value = value.map(|value| self.value(value));
        let block = self.block(first, at);
        self.node(
            ExprKind::Statements(block, value),
            value.map_or(Type::VOID, |value| self.ty(value).unqualified()),
            at,
        )
    }

    pub fn asm_operand(
        &mut self,
        constraint: Bytes,
        expr: ExprId,
        is_output: bool,
        at: Loc,
    ) -> ExprId {
        let letters = &self.unit[constraint];
        let is_written = letters.iter().any(|letter| b"=+".contains(letter));
        let is_memory = |letter: &u8| self.platform().memory_constraints.contains(letter);
        let only_memory = letters
            .iter()
            .all(|letter| is_memory(letter) || b"=+&%,".contains(letter))
            && !letters.is_empty();
        let is_aggregate =
            self.types().is_array(self.ty(expr)) || self.types().is_record(self.ty(expr));
        if is_written != is_output {
            let rule = if is_output {
                "an output must start with '=' or '+'"
            } else {
                "an input cannot have '=' or '+'"
            };
            return self.reject(at, format!("the constraint of {rule}"));
        }
        if !is_output && !only_memory {
            return self.value(expr);
        }
        if !self.is_lvalue(expr) && !self.is_wrong(expr) {
            return self.reject(
                self.at(expr),
                "an output or memory operand of 'asm' must be an lvalue",
            );
        }
        if is_output && !is_aggregate && !self.types().is_void(self.ty(expr)) {
            self.is_modifiable(expr, "write to", self.at(expr));
        }
        expr
    }
}
