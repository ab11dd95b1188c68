//! Locals, from their declarations to the ends of their blocks.

use super::Analyser;
use super::subjects::TestSubject;
use crate::domain::*;
use limpide_c::tree::*;
use limpide_c::types::{ArrayLength, TypeKind};
use limpide_source::Loc;

impl Analyser<'_> {
    pub(super) fn assign_variable(&mut self, local: LocalId, value: AbstractValue) {
        if !self.state.set(local, value) {
            self.escape(&value);
        }
    }

    /// The known value of a scalar local, whether or not it is in memory.
    pub(super) fn value_of_mut(&mut self, local: LocalId) -> Option<&mut AbstractValue> {
        let object = self.local_objects[local];
        if object == ObjectId::ANY {
            return self.state.get_mut(local);
        }
        let cell = self
            .state
            .cells
            .iter_mut()
            .find(|cell| cell.object == object)?;
        Some(&mut cell.value)
    }

    /// Records what a test has shown of a scalar local.
    pub(super) fn narrow(&mut self, local: LocalId, value: AbstractValue) {
        let is_variable = self.program.is_variable(local);
        match self.value_of_mut(local) {
            Some(AbstractValue::Unset(_) | AbstractValue::Maybe(..)) => {}
            Some(known) => *known = value,
            None if is_variable => self.assign_variable(local, value),
            None => self.remember(
                Pointer::to(self.local_objects[local], Nullness::NotNull),
                self.unit[local].ty,
                value,
                Loc::NONE,
            ),
        }
    }

    /// Starts the lifetime of a local.
    pub(super) fn declare(&mut self, local: LocalId) {
        self.declared.push(local);
        self.subjects.renew(local);
        if !self.program.is_variable(local) {
            self.local_objects[local] = self.new_local_object(local);
        }
    }

    pub(super) fn new_local_object(&mut self, local: LocalId) -> ObjectId {
        let types = &self.unit.types;
        let Local { ty, at, .. } = self.unit[local];
        let size = match types.kind(ty) {
            TypeKind::Array(element, ArrayLength::Variable(count)) if !types.is_vla(element) => {
                let element = Interval::exactly(types.size_of(element).into());
                let bytes = self
                    .state
                    .get(count)
                    .range()
                    .and_then(|count| count.apply(BinaryOp::Mul, element));
                self.size_of_allocation(bytes)
            }
            _ if types.is_vla(ty) => KnownSize::Unknown,
            _ => KnownSize::Bytes(types.size_of(ty)),
        };
        self.new_object(ObjectSource::Local(local), at, size)
    }

    pub(super) fn leave_unset(&mut self, local: LocalId) {
        let Local {
            ty, name, register, ..
        } = self.unit[local];
        if name.is_none() || register.is_some() || ty.is_volatile() || self.unit.types.is_vector(ty)
        {
            return;
        }
        if self.program.is_variable(local) {
            self.assign_variable(local, AbstractValue::Unset(local));
        } else {
            let object = self.local_objects[local];
            self.state
                .add_unwritten(object, self.objects[object].all_parts());
        }
    }

    /// Declares a local that has a value from the start.
    pub(super) fn bind(&mut self, local: LocalId, value: AbstractValue) {
        self.declare(local);
        self.initialize(local, value);
    }

    fn initialize(&mut self, local: LocalId, value: AbstractValue) {
        let Local { ty, at, .. } = self.unit[local];
        if self.program.is_variable(local) {
            let value = if matches!(value, AbstractValue::Null(_)) {
                AbstractValue::Null(at)
            } else {
                value
            };
            return self.assign_variable(local, value);
        }
        self.escape(&value);
        self.remember(
            Pointer::to(self.local_objects[local], Nullness::NotNull),
            ty,
            value,
            at,
        );
    }

    pub(super) fn declare_with_value(&mut self, local: LocalId, expr: ExprId) {
        self.declare(local);
        // `int x = x;` is how programmers silence the warning.
        let is_idiom = matches!(self.unit[expr].kind, ExprKind::Local(source) if source == local);
        if self.program.is_variable(local) {
            self.assign_variable(
                local,
                if is_idiom {
                    AbstractValue::Unknown
                } else {
                    AbstractValue::Unset(local)
                },
            );
        }
        let value = self.assigned_value(TestSubject::Local(local), expr);
        self.initialize(local, value);
    }

    pub(super) fn declare_with_list(&mut self, local: LocalId, list: List<Initializer>) {
        self.declare(local);
        self.subjects.involve(TestSubject::Local(local));
        self.state.remove(local);
        let start = Pointer::to(self.local_objects[local], Nullness::NotNull);
        let steps = &self.unit[list];
        let is_simple = |step: &Initializer| matches!(step.value, InitialValue::Expr(_));
        let are_cells_kept = steps.len() <= 4
            && steps.iter().all(is_simple)
            && steps.is_sorted_by(|a, b| a.offset < b.offset);
        for step in steps {
            match step.value {
                InitialValue::Expr(expr) | InitialValue::Bits(expr, _) => {
                    let first_read = self.subjects.read.len();
                    let value = self.evaluate_copy(expr);
                    self.entangle(first_read);
                    self.escape(&value);
                    if are_cells_kept {
                        let part = start.advance(Interval::exactly(step.offset.into()), 1);
                        self.remember(part, self.unit[expr].ty, value, self.unit[expr].at);
                    }
                }
                InitialValue::Bytes(text) if steps.len() == 1 && step.offset == 0 => {
                    let text = &self.unit[text];
                    let length = text.iter().take_while(|&&byte| byte != 0).count() as u64;
                    if self.objects[start.object]
                        .most_bytes()
                        .is_some_and(|size| length < size)
                    {
                        self.set_length(start, length);
                    }
                }
                InitialValue::Bytes(_) | InitialValue::Zero(_) | InitialValue::Repeat { .. } => {}
            }
        }
    }

    /// Ends the lifetimes of the locals that were declared from position `first` on.
    pub(super) fn end_lifetimes(&mut self, first: usize, at: Loc) {
        while self.declared.len() > first {
            let local = self
                .declared
                .pop()
                .expect("the list is longer than `first`");
            let object = self.local_objects[local];
            if object == ObjectId::ANY {
                self.state.remove(local);
                continue;
            }
            self.state.unwritten.retain(|fact| fact.object != object);
            self.state.cells.retain(|cell| cell.object != object);
            let leads_there = |value: &AbstractValue| {
                value.pointer().object == object
                    || matches!(*value, AbstractValue::Maybe(Hazard::Stack(target), _) if target == object)
            };
            let variables = self.state.variables.iter().map(|entry| &entry.1);
            if variables
                .chain(self.state.cells.iter().map(|cell| &cell.value))
                .any(leads_there)
            {
                self.state.add_death(Death {
                    object,
                    cause: DeathCause::BlockEnded,
                    at,
                    call: None,
                    witness: None,
                });
            }
        }
    }
}
