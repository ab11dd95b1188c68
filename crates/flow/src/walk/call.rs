//! Calls: of the C library, by a model; of a small function, by walking its body; of any other, by forgetting.

use super::subjects::Subject;
use super::{InlinedCall, Intent, Walker};
use crate::callees::{Callee, Inlining, Returns};
use crate::domain::*;
use crate::library::Library;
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
pub struct CallSite<'a> {
    pub expr: ExprId,
    pub at: Loc,
    pub function: GlobalId,
    pub arguments: &'a [ExprId],
    pub values: &'a [Value],
    pub is_result_ignored: bool,
}

impl CallSite<'_> {
    /// An argument's value. A call without a prototype may lack it.
    pub fn value(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or(Value::Unknown)
    }

    pub fn pointer(&self, index: usize) -> Pointer {
        self.value(index).pointer()
    }

    /// The product of some arguments.
    pub fn product(&self, factors: &[usize]) -> Option<Range> {
        let (&first, rest) = factors.split_first()?;
        let multiply = |product: Range, &index: &usize| {
            product.apply(BinaryOp::Mul, self.value(index).range()?)
        };
        rest.iter().try_fold(self.value(first).range()?, multiply)
    }
}

impl<'a> Walker<'a> {
    pub(super) fn call(&mut self, expr: ExprId, target: ExprId, arguments: &[ExprId]) -> Value {
        let Expr { kind, ty, at } = self.unit[expr];
        let is_result_ignored = self.findings.ignored_call == Some(expr);
        let first_read = self.subjects.read.len();
        let function = self.program.called(kind);
        let callee = function.map(|function| self.callees.summary(function));
        if function.is_none() {
            let address = self.evaluate(target);
            self.check_dereference(&address, ty, at);
        }
        let mut values = SmallVec::<[Value; 6]>::new();
        for (index, &argument) in arguments.iter().enumerate() {
            values.push(self.argument(callee, index, argument));
        }
        if !self.state.is_reached {
            return Value::Unknown;
        }
        self.last_effect = at;
        let (Some(function), Some(callee)) = (function, callee) else {
            self.pass_to_unknown(&values, at);
            return self.hidden_value(ty);
        };

        let site = CallSite {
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
            self.subjects.read.push(Subject::Hidden);
        } else {
            self.subjects.read.truncate(first_read);
        }
        result
    }

    fn argument(&mut self, callee: Option<Callee>, index: usize, expr: ExprId) -> Value {
        let Some(callee) = callee else {
            return self.evaluate(expr);
        };
        let frees_first = matches!(callee.library, Some(Library::Free | Library::Reallocate(_)));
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
            if matches!(value, Value::Unknown) {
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
            return Value::Unknown;
        }
        match self.evaluate_copy(expr) {
            Value::Maybe(Hazard::Unset(_), _) => Value::Unknown,
            value => value,
        }
    }

    /// Replaces what the arguments have read by what a test of the result is about.
    fn note_library_subjects(&mut self, library: Library, site: &CallSite, first_read: usize) {
        let literal = site
            .values
            .iter()
            .find_map(|value| self.constant_bytes(value.pointer()));
        match (library, literal) {
            (
                Library::Allocate(..)
                | Library::Reallocate(_)
                | Library::Strdup
                | Library::Input(..),
                _,
            ) => self.subjects.read.truncate(first_read),
            (Library::Strcmp | Library::Strncmp, Some(text)) => {
                self.subjects.read.truncate(first_read);
                self.subjects.read.push(Subject::text(text));
            }
            _ => self.subjects.read.push(Subject::Global(site.function)),
        }
    }

    fn call_library(&mut self, library: Library, site: &CallSite) -> Value {
        let ty = self.unit[site.expr].ty;
        self.calls += 1;
        if !matches!(library, Library::Free | Library::Reallocate(_)) {
            for value in site.values {
                self.check_pointer_use(value, site.at);
            }
        }
        let result = match library {
            Library::Allocate(factors, contents) => {
                self.allocate(site, site.product(factors), contents)
            }
            Library::Reallocate(factors) => self.reallocate(site, site.product(factors)),
            Library::Strdup => self.duplicate_string(site),
            Library::Free => {
                self.release(site, 0, DeathCause::Freed);
                Value::Unknown
            }
            Library::Printf(_) | Library::Sprintf | Library::Snprintf => self.print(library, site),
            Library::Error => {
                match site.value(0).integer() {
                    Some(0) => {}
                    Some(_) => self.end_program(),
                    None => self.doubt_path(),
                }
                Value::Unknown
            }
            _ => self.string_function(library, site),
        };
        match (result, self.program.integer(ty)) {
            (Value::Int(range), Some(integer)) => Value::Int(range.convert(integer)),
            (Value::Pointer(_), None) => result,
            _ => self.any_value(ty, Precision::Loose),
        }
    }

    /// What any function may do with its arguments.
    fn pass_to_unknown(&mut self, values: &[Value], at: Loc) {
        for value in values {
            self.check_pointer_use(value, at);
            self.escape(value);
        }
        self.forget_shared_memory();
        self.calls += 1;
        self.state.last_call = self.state.path;
    }

    /// A call of which only the attributes and the summary are known.
    fn call_opaque(&mut self, site: &CallSite, callee: Callee) -> Value {
        let global = &self.unit[site.function];
        let ty = self.unit[site.expr].ty;
        if callee.body.is_none() {
            self.check_constant_pointers(site);
            for value in site.values {
                if let Origin::Local(local) = self.objects[value.pointer().object].origin {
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
            Returns::Never => self.end_program(),
        }
        if global.flags.contains(GlobalFlags::RETURNS_TWICE) && self.state.is_reached {
            self.arrive_from_anywhere();
        }
        if let Some(object) = allocation {
            return Value::Pointer(Pointer::to(object, Nullness::Unknown));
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

    fn body_to_walk(&self, site: &CallSite, callee: Callee) -> Option<&'a Function> {
        let is_known = |value: &Value| match value {
            Value::Int(range) => range.constant().is_some(),
            Value::Pointer(pointer) => self.objects[pointer.object].is_identified(),
            Value::Null(_) => true,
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
        is_matched.then_some(body)
    }

    /// Walks the callee's body, with the caller's state and values.
    fn inline(&mut self, body: &Function, site: &CallSite, arguments: Arguments) -> Value {
        let entrance = self.entrance();
        let first_declared = self.declared.len();
        let caller_scope = replace(&mut self.scope, body.scope);
        self.inlined.push(InlinedCall {
            function: site.function,
            at: site.at,
            path: self.state.path,
            returned: State::default(),
            returns: 0,
        });
        for (&parameter, &value) in body.parameters.iter().zip(site.values) {
            let value = match value {
                Value::Int(range) if arguments == Arguments::Involved => {
                    Value::Int(range.with(range.precision.derived()))
                }
                other => other,
            };
            self.bind(parameter, value);
            if arguments == Arguments::Involved {
                self.subjects.involve(Subject::Local(parameter));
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
            Origin::Local(local) if body.locals.range().contains(&local.index()) => Value::Unknown,
            _ => result,
        }
    }
}
