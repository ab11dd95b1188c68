//! What the manager knows of a pass.

use crate::{Context, Notes};
use limpide_ir::{Function, Module};

#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// As `-fpasses=` spells it.
    pub name: &'static str,
    pub summary: &'static str,
    pub work: Work,
    /// In a list, how many of the next passes are skipped for a function that this one does not change.
    pub followers: usize,
}

/// The form of code that a pass takes and leaves. The manager converts a function that is in the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One assignment to each variable, and no unreachable block.
    Ssa,
    /// No phis.
    Plain,
    Either,
}

/// A function pass tells whether it changed the code.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    Function(Form, fn(&mut Function, &mut Context) -> bool),
    /// Learns from a function's callees, so they go through the neighbouring function passes first.
    CalleesFirst(Form, fn(&mut Function, &mut Context) -> bool),
    /// Takes the whole module, with each function in either form.
    Module(fn(&mut Module, &mut Notes)),
}

impl Pass {
    /// A pass over one function at a time.
    pub const fn new(
        name: &'static str,
        form: Form,
        run: fn(&mut Function, &mut Context) -> bool,
        summary: &'static str,
    ) -> Pass {
        Pass {
            name,
            summary,
            work: Work::Function(form, run),
            followers: 0,
        }
    }

    pub(crate) const fn callees_first(
        name: &'static str,
        form: Form,
        run: fn(&mut Function, &mut Context) -> bool,
        summary: &'static str,
    ) -> Pass {
        Pass {
            name,
            summary,
            work: Work::CalleesFirst(form, run),
            followers: 0,
        }
    }

    pub const fn module(
        name: &'static str,
        run: fn(&mut Module, &mut Notes),
        summary: &'static str,
    ) -> Pass {
        Pass {
            name,
            summary,
            work: Work::Module(run),
            followers: 0,
        }
    }
}

/// Repeats a step until it changes nothing, at most `max_rounds` times. Tells whether it changed
/// anything.
pub(crate) fn repeat_while_changing(max_rounds: usize, mut round: impl FnMut() -> bool) -> bool {
    let mut rounds = 0;
    while rounds < max_rounds && round() {
        rounds += 1;
    }
    rounds > 0
}
