//! `-Winfinite-recursion`: a function that cannot end without calling itself.

use super::report::fault;
use crate::domain::AbstractState;
use crate::walk::Analyser;
use limpide_c::tree::GlobalFlags;
use limpide_source::{Loc, Warning};

#[derive(Default)]
pub struct Recursion {
    first_call: Option<Loc>,
    /// Some path ends, by returning or otherwise, without a recursive call.
    has_base_case: bool,
    /// Some path ends at all. A function that never does may be meant to run for ever.
    has_end: bool,
}

impl Recursion {
    pub fn note_call(&mut self, state: &mut AbstractState, at: Loc) {
        state.has_recursed = true;
        self.first_call.get_or_insert(at);
    }

    pub fn note_end(&mut self, state: &AbstractState) {
        self.has_end = true;
        self.has_base_case |= !state.has_recursed;
    }
}

impl Analyser<'_> {
    pub fn check_recursion(&mut self) {
        let Recursion {
            first_call: Some(call),
            has_base_case: false,
            has_end: true,
        } = self.recursion
        else {
            return;
        };
        let global = &self.unit[self.function.global];
        // In a body that is only for inlining, the name means the definition elsewhere.
        if !global
            .flags
            .intersects(GlobalFlags::INLINE_ONLY | GlobalFlags::WEAK)
        {
            self.state = AbstractState::blank(crate::domain::PathId::ENTRY);
            let message = format!(
                "{} calls itself on every path, so it never ends",
                self.function_name(self.function.global)
            );
            let diagnostic = fault(Warning::InfiniteRecursion, global.at, message)
                .note(call, "it calls itself here")
                .help("add a case that returns without the call");
            self.report(diagnostic);
        }
    }
}
