//! Calls that only work if the callee's body takes their place: to `always_inline` functions that have no symbol of
//! their own, and to those that pass their variadic arguments on. This happens at every level of optimization.

use super::Lowering;
use super::call::ArgumentValues;
use super::guard::JumpTarget;
use super::lifetime::RegionKind;
use super::place::Lvalue;
use super::value::{Rvalue, ValueClass};
use crate::tree::{Definition, ExprId, Function, FunctionFlags, FunctionId, GlobalFlags, GlobalId};
use crate::types::Type;
use limpide_ir::{Sanitizing, SignedOverflow};

/// How deeply expansions may nest, and how many one function may hold.
const DEEPEST: usize = 32;
const MOST: u32 = 100_000;

#[derive(Default)]
pub(super) struct Expansions {
    active: Vec<Expansion>,
    count: u32,
}

struct Expansion {
    function: FunctionId,
    result: Option<Lvalue>,
    exit: JumpTarget,
    variadic_arguments: Vec<(Rvalue, Type)>,
}

/// What an expanded body changes only while it lasts.
struct CallerSettings {
    signed_overflow: SignedOverflow,
    strict_aliasing: bool,
    sanitizing: Sanitizing,
    locals_in_slots: bool,
}

impl Expansions {
    pub fn restart(&mut self) {
        self.count = 0;
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        !self.active.is_empty()
    }

    /// What `__builtin_va_arg_pack` stands for.
    pub fn variadic_arguments(&self) -> Option<&[(Rvalue, Type)]> {
        Some(&self.active.last()?.variadic_arguments)
    }

    /// How many guards belong to the callers of the body being lowered.
    pub fn outer_guards(&self) -> usize {
        self.active
            .last()
            .map_or(0, |expansion| expansion.exit.guards)
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn body_to_expand(
        &self,
        callee: GlobalId,
        arguments: &[ExprId],
    ) -> Option<FunctionId> {
        let global = &self.unit[callee];
        if !global
            .flags
            .intersects(GlobalFlags::INLINE | GlobalFlags::ALWAYS_INLINE)
        {
            return None;
        }
        let Definition::Function(id) = global.definition else {
            return None;
        };
        let function = &self.unit[id];
        let needs_own_frame = FunctionFlags::CALLS_SETJMP
            | FunctionFlags::TAKES_LABEL_ADDRESS
            | FunctionFlags::HAS_NESTING;
        let is_needed = function.flags.contains(FunctionFlags::FORWARDS_VARARGS)
            || global
                .flags
                .contains(GlobalFlags::INLINE_ONLY | GlobalFlags::ALWAYS_INLINE);
        let is_possible = || {
            !function.flags.intersects(needs_own_frame)
                && arguments.len() >= function.parameters.len()
                && self
                    .expansions
                    .active
                    .iter()
                    .all(|outer| outer.function != id)
                && self.symbols.references[callee]
                    .is_none_or(|callee| callee.id != self.code.func.global)
        };
        (is_needed && is_possible()).then_some(id)
    }

    pub(super) fn expand(&mut self, call: ExprId, id: FunctionId, arguments: &[ExprId]) -> Rvalue {
        let unit = self.unit;
        let function = &self.unit[id];
        let node = &self.unit[call];
        let mut values = ArgumentValues::new();
        self.evaluate_arguments(arguments, &mut values);
        self.code.at = node.at;
        if self.checks_arguments_of(function.global) {
            self.check_arguments(function.global, &values);
        }
        let result =
            (self.repr(node.ty).class != ValueClass::Void).then(|| self.merge_place(node.ty));
        self.expansions.count += 1;
        if self.expansions.active.len() == DEEPEST || self.expansions.count > MOST {
            if self.errors.is_empty() {
                let limits =
                    format!("the limits are a depth of {DEEPEST} and {MOST} calls in one function");
                self.error(
                    node.at,
                    format!("too many calls to 'always_inline' functions: {limits}"),
                );
            }
        } else {
            self.forget_locals_and_labels(function);
            let caller = self.adopt_settings(function);
            self.lifetimes
                .open(RegionKind::Block(function.scope), &self.code.func);
            for (&parameter, &(value, ty)) in function.parameters.iter().zip(&values) {
                let value = self.convert(value, ty, unit[parameter].ty);
                let place = self.local_place(parameter);
                self.store(place, unit[parameter].ty.unqualified(), value);
            }
            let exit = self.new_exit();
            let variadic_arguments = values
                .iter()
                .skip(function.parameters.len())
                .copied()
                .collect();
            self.expansions.active.push(Expansion {
                function: id,
                result,
                exit,
                variadic_arguments,
            });
            self.statement(function.body);
            self.expansions.active.pop();
            self.lifetimes.close(&self.code.func);
            self.restore_settings(caller);
            self.finish_labels(function);
            self.code.resume(exit.block);
        }
        result.map_or(Rvalue::Void, |place| {
            self.load(place, node.ty.unqualified())
        })
    }

    /// The body keeps its own rules for overflow and aliasing, and its own checks. What holds for a whole function becomes the stricter of
    /// the two, if the callee asks for something of its own.
    fn adopt_settings(&mut self, callee: &Function) -> CallerSettings {
        let usual = &self.symbols.module.settings;
        let own = &callee.settings;
        let settings = &mut self.code.func.settings;
        let caller = CallerSettings {
            signed_overflow: settings.signed_overflow,
            strict_aliasing: settings.strict_aliasing,
            sanitizing: settings.sanitizing,
            locals_in_slots: self.frame.locals_in_slots,
        };
        if own.signed_overflow != SignedOverflow::Undefined {
            settings.signed_overflow = own.signed_overflow;
        }
        settings.strict_aliasing &= own.strict_aliasing;
        settings.sanitizing = own.sanitizing;
        if own.float != usual.float {
            settings.float.trapping |= own.float.trapping;
            settings.float.rounding |= own.float.rounding;
            settings.float.environment |= own.float.environment;
            settings.float.errno |= own.float.errno;
            settings.float.fast &= own.float.fast;
        }
        let protector = own.protections.stack_protector;
        if protector != usual.protections.stack_protector {
            settings.protections.stack_protector =
                settings.protections.stack_protector.max(protector);
        }
        // No call returns twice into the body, and no debugger sees its locals.
        self.frame.locals_in_slots = false;
        self.frame.has_variable_records |=
            callee.flags.contains(FunctionFlags::HAS_VARIABLE_RECORDS);
        caller
    }

    fn restore_settings(&mut self, caller: CallerSettings) {
        self.code.func.settings.signed_overflow = caller.signed_overflow;
        self.code.func.settings.strict_aliasing = caller.strict_aliasing;
        self.code.func.settings.sanitizing = caller.sanitizing;
        self.frame.locals_in_slots = caller.locals_in_slots;
    }

    pub(super) fn return_from_expansion(&mut self, value: Option<ExprId>) {
        let &Expansion { result, exit, .. } = self
            .expansions
            .active
            .last()
            .expect("a body is being expanded");
        match (value, result) {
            (Some(value), Some(place)) => self.initialize(place, value, true),
            (Some(value), None) => self.effect(value),
            (None, _) => {}
        }
        self.leave_to(exit);
    }
}
