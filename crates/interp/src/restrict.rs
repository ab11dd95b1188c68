//! Checking `restrict`: a byte that is written during a call, and reached through the parameter, is reached no other way.
//!
//! Each parameter gets a numbered *promise*, which the pointers computed from it carry in their provenance. Once such a
//! pointer is stored or becomes a number, it can come back unrecognized, and checking stops. To keep an access cheap,
//! only the promises of the innermost call that makes any are checked.

use crate::machine::Interpreter;
use crate::memory::{AccessKind, AttemptedAccess, object_index};
use crate::value::{RuntimeValue, ValueProvenance};
use crate::{RunResult, fault};
use limpide_ir::Var;
use rustc_hash::FxHashMap;

/// Accesses are recorded for this many bytes together, a bit for each.
const GROUP: u64 = 64;

#[derive(Default)]
pub(crate) struct Restrictions {
    /// Those of the calls in progress, outermost first.
    promises: Vec<Promise>,
    /// The number of the newest one.
    count: u32,
}

struct Promise {
    number: u32,
    /// Of the call's frame.
    depth: usize,
    parameter: Var,
    object: usize,
    accesses: FxHashMap<u64, PromisedAccesses>,
}

#[derive(Default)]
struct PromisedAccesses {
    through_parameter: u64,
    otherwise: u64,
    written: u64,
}

impl Restrictions {
    #[inline]
    pub fn are_in_force(&self) -> bool {
        !self.promises.is_empty()
    }

    pub fn has_any_at(&self, depth: usize) -> bool {
        self.promises
            .last()
            .is_some_and(|promise| promise.depth == depth)
    }

    /// Gives the argument as the parameter holds it.
    pub fn promise(
        &mut self,
        depth: usize,
        parameter: Var,
        argument: RuntimeValue,
    ) -> RuntimeValue {
        let ValueProvenance::Object { index, .. } = argument.provenance else {
            return argument;
        };
        let Some(number) = self.count.checked_add(1) else {
            return argument;
        };
        self.count = number;
        self.promises.push(Promise {
            number,
            depth,
            parameter,
            object: index as usize,
            accesses: Default::default(),
        });
        RuntimeValue {
            provenance: ValueProvenance::Object {
                index,
                promise: number,
            },
            ..argument
        }
    }

    pub fn end_call(&mut self, depth: usize) {
        while self.has_any_at(depth) {
            self.promises.pop();
        }
    }
}

impl Promise {
    /// Notes an access, and tells whether the promise still holds.
    fn record(&mut self, access: AttemptedAccess, is_through_parameter: bool) -> bool {
        let end = access.address + access.size;
        let mut start = access.address;
        while start < end {
            let length = (end - start).min(GROUP - start % GROUP);
            let bytes = u64::MAX >> (GROUP - length) << (start % GROUP);
            let accesses = self.accesses.entry(start / GROUP).or_default();
            if is_through_parameter {
                accesses.through_parameter |= bytes;
            } else {
                accesses.otherwise |= bytes;
            }
            if access.direction == AccessKind::Write {
                accesses.written |= bytes;
            }
            if accesses.through_parameter & accesses.otherwise & accesses.written != 0 {
                return false;
            }
            start += length;
        }
        true
    }
}

impl Interpreter<'_> {
    /// Gives up on the promises so far about the value's object, if the value carries one.
    #[inline]
    pub(crate) fn lose_track_of(&mut self, value: RuntimeValue) {
        if let ValueProvenance::Object {
            index,
            promise: 1..,
        } = value.provenance
        {
            self.memory
                .object_mut(index as usize)
                .last_untracked_promise = self.restrictions.count;
        }
    }

    pub(crate) fn check_restrictions(
        &mut self,
        pointer: RuntimeValue,
        access: AttemptedAccess,
    ) -> RunResult {
        let object = object_index(access.address);
        let untracked = self.memory.object_mut(object).last_untracked_promise;
        let innermost = self
            .restrictions
            .promises
            .last()
            .map(|promise| promise.depth);
        let mut broken = None;
        for promise in self
            .restrictions
            .promises
            .iter_mut()
            .rev()
            .take_while(|it| Some(it.depth) == innermost)
        {
            let is_through = pointer.provenance
                == ValueProvenance::Object {
                    index: object as u32,
                    promise: promise.number,
                };
            if promise.object == object
                && promise.number > untracked
                && !promise.record(access, is_through)
            {
                broken = Some((promise.depth, promise.parameter));
            }
        }
        let Some((depth, parameter)) = broken else {
            return Ok(());
        };
        let frame = &self.frames[depth];
        let module = self.modules[frame.module];
        let name = frame.func.vars[parameter]
            .name
            .map(|name| format!(" '{}'", module.names.text(name)));
        fault(format!(
            "{access} in memory that is written, and reached both through the restrict parameter{} of '{}' and otherwise",
            name.unwrap_or_default(),
            module.name_of(frame.func.global),
        ))
    }
}
