//! Calls: of the C library, by a model; of a small function, by walking its body; of any other, by forgetting.

use super::subjects::TestSubject;
use super::{Analyser, InlinedCall, Intent};
use crate::callees::{CalleeSummary, Inlining, Returns};
use crate::domain::*;
use crate::library::LibraryModel;
use limpide_c::tree::*;
use limpide_source::Loc;
use smallvec::SmallVec;
use std::mem::{replace, take};

/// How many bodies may be walked inside each other.
const MAX_INLINING: usize = 2;

/// Whether a callee's tests of its parameters may go with earlier tests.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arguments {
    Inputs,
    Involved,
}

/// A call of a function by name, with its arguments evaluated.
pub struct EvaluatedCall<'a> {
    pub expr: ExprId,
    pub at: Loc,
    pub function: GlobalId,
    pub arguments: &'a [ExprId],
    pub values: &'a [AbstractValue],
    pub is_result_ignored: bool,
}

impl EvaluatedCall<'_> {
    /// An argument's value. A call without a prototype may lack it.
    pub fn value(&self, index: usize) -> AbstractValue {
        self.values
            .get(index)
            .copied()
            .unwrap_or(AbstractValue::Unknown)
    }

    pub fn pointer(&self, index: usize) -> Pointer {
        self.value(index).pointer()
    }

    /// The product of some arguments.
    pub fn product(&self, factors: &[usize]) -> Option<Interval> {
        let (&first, rest) = factors.split_first()?;
        let multiply = |product: Interval, &index: &usize| {
            product.apply(BinaryOp::Mul, self.value(index).range()?)
        };
        rest.iter().try_fold(self.value(first).range()?, multiply)
    }
}

impl<'a> Analyser<'a> {
    pub(super) fn call(
        &mut self,
        expr: ExprId,
        target: ExprId,
        arguments: &[ExprId],
    ) -> AbstractValue {
        let Expr { kind, ty, at } = self.unit[expr];
        let is_result_ignored = self.findings.ignored_call == Some(expr);
        let first_read = self.subjects.read.len();
        let function = self.program.called(kind);
        let callee = function.map(|function| self.callees.summary(function));
        if function.is_none() {
            let address = self.evaluate(target);
            self.check_dereference(&address, ty, at);
        }
        let mut values = SmallVec::<[AbstractValue; 6]>::new();
        for (index, &argument) in arguments.iter().enumerate() {
            values.push(self.argument(callee, index, argument));
        }
        if !self.state.is_reached {
            return AbstractValue::Unknown;
        }
        self.last_effect = at;
        let (Some(function), Some(callee)) = (function, callee) else {
            self.pass_to_unknown(&values, at);
            // It may be a handler of errors, whose pointer is declared `noreturn`.
            if self.unit.types.is_void(ty) {
                self.doubt_path();
            }
            return self.hidden_value(ty);
        };

        let site = EvaluatedCall {
            expr,
            at,
            function,
            arguments,
            values: &values,
            is_result_ignored,
        };
        self.check_null_arguments(&site);
        if let Some(library) = callee.library {
            self.note_library_subjects(library, &site, first_read);
            return self.call_library(library, &site);
        }
        self.check_declared_accesses(&site);
        let arguments_are = if self.subjects.any_involved(first_read) {
            Arguments::Involved
        } else {
            Arguments::Inputs
        };
        if callee.body.is_some() {
            self.entangle(first_read);
        }
        if function == self.function.global && self.inlined.is_empty() {
            self.recursion.note_call(&mut self.state, at);
        }
        let result = match self.body_to_walk(&site, callee) {
            Some(body) => self.inline(body, &site, arguments_are),
            None => self.call_opaque(&site, callee),
        };
        let is_pure = self.unit[function]
            .flags
            .intersects(GlobalFlags::PURE | GlobalFlags::CONST);
        if callee.body.is_some() || is_pure {
            self.subjects.read.push(TestSubject::Hidden);
        } else {
            self.subjects.read.truncate(first_read);
        }
        result
    }

    fn argument(
        &mut self,
        callee: Option<CalleeSummary>,
        index: usize,
        expr: ExprId,
    ) -> AbstractValue {
        let Some(callee) = callee else {
            return self.evaluate(expr);
        };
        let frees_first = matches!(
            callee.library,
            Some(LibraryModel::Free | LibraryModel::Reallocate(_))
        );
        let is_freed = frees_first && index == 0 || callee.frees.map(usize::from) == Some(index);
        let source = self.program.without_conversions(expr);
        let Expr { kind, ty, at } = self.unit[source];
        let is_in_memory = matches!(
            kind,
            ExprKind::Member(..) | ExprKind::Global(_) | ExprKind::Deref(_) | ExprKind::Index(..)
        );
        if is_freed && is_in_memory && self.unit.types.is_pointer(ty) {
            // Later loads of this pointer must be known to give the one that is freed.
            let address = self.accessed_place(source);
            let mut value = self.load_from(source, address);
            if matches!(value, AbstractValue::Unknown) {
                value = self.unknown_pointer();
                self.remember(address, ty, value, at);
            }
            return value;
        }
        if callee.body.is_none() {
            return self.evaluate(expr);
        }
        // The program's own function may well use its parameter only when it has a value.
        if self.unit.types.is_record(ty) && matches!(kind, ExprKind::Local(_)) {
            self.place(source, Intent::Address);
            return AbstractValue::Unknown;
        }
        match self.evaluate_copy(expr) {
            AbstractValue::Maybe(Hazard::Unset(_), _) => AbstractValue::Unknown,
            value => value,
        }
    }

    /// Replaces what the arguments have read by what a test of the result is about.
    fn note_library_subjects(
        &mut self,
        library: LibraryModel,
        site: &EvaluatedCall,
        first_read: usize,
    ) {
        let literal = site
            .values
            .iter()
            .find_map(|value| self.constant_bytes(value.pointer()));
        match (library, literal) {
            (
                LibraryModel::Allocate(..)
                | LibraryModel::Reallocate(_)
                | LibraryModel::Strdup
                | LibraryModel::Input(..),
                _,
            ) => self.subjects.read.truncate(first_read),
            (LibraryModel::Strcmp | LibraryModel::Strncmp, Some(text)) => {
                self.subjects.read.truncate(first_read);
                self.subjects.read.push(TestSubject::text(text));
            }
            (LibraryModel::ChangeCase, _) => {
                self.entangle(first_read);
                self.subjects.read.push(TestSubject::Hidden);
            }
            _ => self.subjects.read.push(TestSubject::Global(site.function)),
        }
    }

    #[inline(never)]
    fn call_library(&mut self, library: LibraryModel, site: &EvaluatedCall) -> AbstractValue {
        let ty = self.unit[site.expr].ty;
        self.calls += 1;
        if !matches!(library, LibraryModel::Free | LibraryModel::Reallocate(_)) {
            for value in site.values {
                self.check_pointer_use(value, site.at);
            }
        }
        let result = match library {
            LibraryModel::Allocate(factors, contents) => {
                self.allocate(site, site.product(factors), contents)
            }
            LibraryModel::Reallocate(factors) => self.reallocate(site, site.product(factors)),
            LibraryModel::Strdup => self.duplicate_string(site),
            LibraryModel::Free => {
                self.release(site, 0, DeathCause::Freed);
                AbstractValue::Unknown
            }
            LibraryModel::Printf(_) | LibraryModel::Sprintf | LibraryModel::Snprintf => {
                self.print(library, site)
            }
            LibraryModel::ChangeCase => AbstractValue::Unknown,
            LibraryModel::Error => {
                match site.value(0).integer() {
                    Some(0) => {}
                    Some(_) => self.end_program(),
                    None => self.doubt_path(),
                }
                AbstractValue::Unknown
            }
            _ => self.string_function(library, site),
        };
        match (result, self.program.integer(ty)) {
            (AbstractValue::Int(range), Some(integer)) => {
                AbstractValue::Int(range.convert(integer))
            }
            (AbstractValue::Pointer(_), None) => result,
            _ => self.any_value(ty, Precision::Loose),
        }
    }

    /// What any function may do with its arguments.
    fn pass_to_unknown(&mut self, values: &[AbstractValue], at: Loc) {
        for value in values {
            self.check_pointer_use(value, at);
            self.escape(value);
        }
        self.forget_shared_memory();
        self.calls += 1;
        self.state.last_call = self.state.path;
    }

    /// A call of which only the attributes and the summary are known.
    fn call_opaque(&mut self, site: &EvaluatedCall, callee: CalleeSummary) -> AbstractValue {
        let global = &self.unit[site.function];
        let ty = self.unit[site.expr].ty;
        if callee.body.is_none() {
            self.check_constant_pointers(site);
            for value in site.values {
                if let ObjectSource::Local(local) = self.objects[value.pointer().object].origin {
                    // As with `scanf("%d", &n)`.
                    self.subjects.renew(local);
                }
            }
        }
        let allocation = self.declared_allocation(site);
        match callee.frees {
            Some(index) => {
                let cause = allocation.map_or(DeathCause::Freed, DeathCause::Reallocated);
                self.release(site, index.into(), cause);
                for value in site.values {
                    self.escape(value);
                }
                self.forget_shared_memory();
            }
            None => self.pass_to_unknown(site.values, site.at),
        }
        match callee.returns {
            Returns::Always => {}
            Returns::Sometimes => self.doubt_path(),
            Returns::Never if site.function == self.function.global => _ = self.depart(),
            Returns::Never => self.end_program(),
        }
        if global.flags.contains(GlobalFlags::RETURNS_TWICE) && self.state.is_reached {
            self.arrive_from_anywhere();
        }
        if let Some(object) = allocation {
            return AbstractValue::Pointer(Pointer::to(object, Nullness::Unknown));
        }
        let is_input = callee.body.is_none()
            && !global
                .flags
                .intersects(GlobalFlags::PURE | GlobalFlags::CONST);
        self.any_value(
            ty,
            if is_input {
                Precision::Exact
            } else {
                Precision::Loose
            },
        )
    }

    fn body_to_walk(&self, site: &EvaluatedCall, callee: CalleeSummary) -> Option<&'a Function> {
        let is_known = |value: &AbstractValue| match value {
            AbstractValue::Int(range) => range.constant().is_some(),
            AbstractValue::Pointer(pointer) => self.objects[pointer.object].is_identified(),
            AbstractValue::Null(_) => true,
            _ => false,
        };
        let is_worthwhile = match callee.inlining {
            Inlining::Never => false,
            Inlining::WithKnownArguments => site.values.iter().any(is_known),
            Inlining::Always => true,
        };
        let is_active = site.function == self.function.global
            || self
                .inlined
                .iter()
                .any(|call| call.function == site.function);
        if !is_worthwhile || is_active || self.inlined.len() == MAX_INLINING {
            return None;
        }
        // An earlier declaration may have had no prototype.
        let body = &self.unit[callee.body?];
        let types = &self.unit.types;
        let agrees = |(&parameter, &argument): (&LocalId, &ExprId)| {
            types.compatible_unqualified(self.unit[parameter].ty, self.unit[argument].ty)
        };
        let is_matched = body.parameters.len() == site.arguments.len()
            && body.parameters.iter().zip(site.arguments).all(agrees);
        (is_matched && !self.is_stub(body, site)).then_some(body)
    }

    /// A stand-in for a feature that is configured out ignores the object that it should fill, and its result tells
    /// the caller not to look there. A walk may fail to follow that result, and would then blame the caller.
    fn is_stub(&self, body: &Function, site: &EvaluatedCall) -> bool {
        let types = &self.unit.types;
        let is_ignored_output = |(&parameter, value): (&LocalId, &AbstractValue)| {
            let parameter = &self.unit[parameter];
            matches!(value, AbstractValue::Pointer(pointer) if self.state.unwritten(pointer.object).is_some())
                && !parameter.flags.contains(LocalFlags::USED)
                && types.pointee(parameter.ty).is_some_and(|it| !it.is_const())
        };
        let has_result = types
            .signature(body.ty)
            .is_some_and(|it| !types.is_void(it.result));
        has_result
            && body
                .parameters
                .iter()
                .zip(site.values)
                .any(is_ignored_output)
    }

    /// Walks the callee's body, with the caller's state and values.
    #[inline(never)]
    fn inline(
        &mut self,
        body: &Function,
        site: &EvaluatedCall,
        arguments: Arguments,
    ) -> AbstractValue {
        let entrance = self.entrance();
        let first_declared = self.declared.len();
        let caller_scope = replace(&mut self.scope, body.scope);
        self.inlined.push(InlinedCall {
            function: site.function,
            at: site.at,
            path: self.state.path,
            returned: AbstractState::default(),
            returns: 0,
        });
        for (&parameter, &value) in body.parameters.iter().zip(site.values) {
            let value = match value {
                AbstractValue::Int(range) if arguments == Arguments::Involved => {
                    AbstractValue::Int(range.with(range.precision.derived()))
                }
                other => other,
            };
            self.bind(parameter, value);
            if arguments == Arguments::Involved {
                self.subjects.involve(TestSubject::Local(parameter));
            }
        }
        // The callee's steps come from a budget of its own.
        self.budget += 2 * (body.exprs.len() + body.stmts.len());
        self.statement(body.body);

        let innermost = self.inlined.len() - 1;
        let returned = take(&mut self.inlined[innermost].returned);
        self.meet(returned);
        self.departures -= self.inlined[innermost].returns;
        self.inlined.pop();
        self.rejoin(entrance);
        self.scope = caller_scope;
        let result = self.take_result(self.unit[site.expr].ty);
        // A `return` leaves blocks without ending them.
        for local in body.locals.range() {
            self.state.remove(LocalId::new(local));
        }
        self.declared.truncate(first_declared);
        match self.objects[result.pointer().object].origin {
            // The callee is blamed for that.
            ObjectSource::Local(local) if body.locals.range().contains(&local.index()) => {
                AbstractValue::Unknown
            }
            _ => result,
        }
    }
}
