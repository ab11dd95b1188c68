//! The lifetimes of slots. A slot keeps its address for the whole call, but has bytes only while it is in scope.

use crate::RunResult;
use crate::machine::{CallFrame, Interpreter};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Function, Scope, Slot};

/// The slots that belong to each scope of a function.
pub(crate) type ScopedSlots = IndexVec<Scope, Vec<Slot>>;

fn scoped_slots(func: &Function) -> ScopedSlots {
    let mut slots = index_vec![Vec::new(); func.scopes.count()];
    for (slot, data) in func.slots.iter_enumerated() {
        slots[data.scope].push(slot);
    }
    slots
}

impl Interpreter<'_> {
    /// Walks from both scopes up to the one that holds them both. What lies on the old side dies, and the rest is new.
    pub(crate) fn enter_scope(&mut self, scope: Scope) -> RunResult {
        let frame = self.frames.last_mut().expect("a function is running");
        let mut left = std::mem::replace(&mut frame.scope, scope);
        let mut entered = scope;
        let CallFrame {
            module,
            func,
            first_object,
            ..
        } = *frame;
        let slots = self
            .scoped_slots
            .entry((module, func.global))
            .or_insert_with(|| scoped_slots(func));
        let objects = &self.stack_objects[first_object..];
        while left != entered {
            // A scope is numbered after its parent, so the later one is not the one that holds both.
            let later = left.max(entered);
            let parent = func
                .scopes
                .parent(later)
                .expect("only the first scope has no parent");
            if later == left {
                for slot in &slots[left] {
                    self.memory.suspend(objects[slot.index()]);
                }
                left = parent;
            } else {
                for &slot in &slots[entered] {
                    self.memory
                        .revive(objects[slot.index()], func.slots[slot].size)?;
                }
                entered = parent;
            }
        }
        Ok(())
    }
}
