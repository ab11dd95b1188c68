//! `-Wjump-misses-init`: a jump into the scope of a variable, past its initializer.
//!
//! Only the latest such variable at the label matters: if the jump starts in its scope, it starts in those of the others.

use crate::check::Checker;
use crate::check::report::warning;
use crate::tree::{BindingId, LabelId};
use limpide_source::{Loc, Symbol, Warning};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct SkippedInitializers {
    /// The variables with initializers. Those on top may have gone out of scope.
    initialized: Vec<BindingId>,
    at_labels: FxHashMap<LabelId, BindingId>,
    /// The jumps to each label that is still to come.
    forward: FxHashMap<LabelId, Vec<JumpStart>>,
}

#[derive(Clone, Copy)]
pub(crate) struct JumpStart {
    at: Loc,
    /// The first name that is declared after the jump.
    next_binding: BindingId,
}

impl Checker<'_> {
    #[inline]
    pub fn note_initialized(&mut self, name: Symbol) {
        if self.warns(Warning::JumpMissesInit) {
            self.seen.skipped.initialized.extend(self.binding_of(name));
        }
    }

    #[inline]
    pub fn jump_start(&self, at: Loc) -> JumpStart {
        JumpStart {
            at,
            next_binding: self.unit.bindings.next_idx(),
        }
    }

    fn latest_initialized(&mut self) -> Option<BindingId> {
        while !self.is_in_open_scope(*self.seen.skipped.initialized.last()?) {
            self.seen.skipped.initialized.pop();
        }
        self.seen.skipped.initialized.last().copied()
    }

    /// Checks an earlier jump that lands here.
    #[inline]
    pub fn check_landing(&mut self, start: JumpStart) {
        if let Some(variable) = self.latest_initialized()
            && variable >= start.next_binding
        {
            self.report_skipped(variable, start.at);
        }
    }

    pub fn check_jumps_to(&mut self, label: LabelId) {
        if let Some(variable) = self.latest_initialized() {
            self.seen.skipped.at_labels.insert(label, variable);
        }
        for start in self.seen.skipped.forward.remove(&label).unwrap_or_default() {
            self.check_landing(start);
        }
    }

    pub fn check_goto(&mut self, label: LabelId, at: Loc) {
        if !self.unit[label].defined {
            let start = self.jump_start(at);
            self.seen
                .skipped
                .forward
                .entry(label)
                .or_default()
                .push(start);
        } else if let Some(&variable) = self.seen.skipped.at_labels.get(&label)
            && !self.is_in_open_scope(variable)
        {
            self.report_skipped(variable, at);
        }
    }

    fn report_skipped(&mut self, variable: BindingId, at: Loc) {
        let binding = self.unit[variable];
        let message = format!(
            "this jump skips the initializer of {}",
            self.quote(binding.name)
        );
        self.report(
            warning(Warning::JumpMissesInit, at, message).note(binding.at, "it is declared here"),
        );
    }
}

impl JumpStart {
    /// The same jump, reported at `at`.
    pub fn shown_at(self, at: Loc) -> JumpStart {
        JumpStart { at, ..self }
    }
}
