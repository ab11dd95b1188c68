//! Pointers that outlive what they point to: `-Wuse-after-free`, `-Wdangling-pointer` and `-Wreturn-local-addr`.

use super::report::fault;
use crate::domain::*;
use crate::walk::Analyser;
use limpide_c::tree::{BinaryOp, ExprId};
use limpide_source::{Diagnostic, Loc, Warning};

/// The levels from which a use on only some paths is reported, and a mere test for equality.
const CONDITIONAL: u64 = 2;
const EQUALITY: u64 = 3;

/// The object that a value points into, with the witness if it does so on only some paths.
fn target(value: &AbstractValue) -> Option<(ObjectId, Option<PathWitness>)> {
    match *value {
        AbstractValue::Pointer(pointer) if value.null_since().is_none() => {
            Some((pointer.object, None))
        }
        AbstractValue::Maybe(Hazard::Stack(object), witness) => Some((object, Some(witness))),
        _ => None,
    }
}

impl Analyser<'_> {
    /// Checks a pointer that is followed, passed or returned.
    #[inline]
    pub fn check_pointer_use(&mut self, value: &AbstractValue, at: Loc) {
        if !self.state.deaths.is_empty()
            && let Some((object, witness)) = target(value)
            && let Some(death) = self.state.death(object)
        {
            match death.cause {
                DeathCause::BlockEnded => self.report_ended(death, witness, at),
                _ => self.report_freed(death, "used after it is freed", at),
            }
        }
    }

    #[inline]
    pub fn check_compared_pointers(&mut self, values: [&AbstractValue; 2], op: BinaryOp, at: Loc) {
        if self.state.deaths.is_empty() {
            return;
        }
        if self.level(Warning::UseAfterFree) >= EQUALITY
            && matches!(op, BinaryOp::Eq | BinaryOp::Ne)
        {
            for death in values
                .map(|value| self.state.death(value.pointer().object))
                .into_iter()
                .flatten()
            {
                if death.cause != DeathCause::BlockEnded {
                    self.report_freed(death, "compared after it is freed", at);
                }
            }
        }
    }

    pub(super) fn report_freed(&mut self, death: Death, what: &str, at: Loc) {
        let is_sure = death.witness.is_none();
        if !self.believes(death.witness)
            || !is_sure && self.level(Warning::UseAfterFree) < CONDITIONAL
        {
            return;
        }
        let verb = if is_sure { "is" } else { "may be" };
        let mut diagnostic = fault(
            Warning::UseAfterFree,
            at,
            format!("this memory {verb} {what}"),
        );
        diagnostic = self.note_origin(diagnostic, death.object);
        diagnostic = match death.cause {
            DeathCause::Reallocated(_) => diagnostic
                .note(death.at, "it is freed here, if this moves it")
                .help("use the pointer that this returns"),
            _ => diagnostic.note(death.at, "it is freed here"),
        };
        if let Some(call) = death.call {
            diagnostic = diagnostic.note(call, "during this call");
        }
        self.report_on(diagnostic, death.witness);
        if self.findings.silenced == 0 {
            self.state
                .deaths
                .retain(|other| other.object != death.object);
        }
    }

    fn report_ended(&mut self, death: Death, witness: Option<PathWitness>, at: Loc) {
        let is_wanted = witness.is_none() || self.level(Warning::DanglingPointer) >= CONDITIONAL;
        if is_wanted && self.believes(witness) && self.blame(self.objects[death.object].at) {
            let verb = if witness.is_none() { "is" } else { "may be" };
            let message = format!(
                "{} {verb} used after its block has ended",
                self.object_name(death.object)
            );
            let diagnostic = self
                .note_origin(fault(Warning::DanglingPointer, at, message), death.object)
                .note(death.at, "its block ends here")
                .help("declare it in a block that holds all its uses");
            self.report_on(diagnostic, witness);
        }
    }

    pub fn check_returned_address(&mut self, value: &AbstractValue, expr: ExprId) {
        let Some((object, witness)) = target(value) else {
            return;
        };
        if self.objects[object].is_on_stack() && self.believes(witness) {
            let verb = if witness.is_none() { "is" } else { "may be" };
            let message = format!(
                "the address of {} {verb} returned",
                self.stack_object_name(object)
            );
            let diagnostic = self.explain_stack(
                fault(Warning::ReturnLocalAddr, self.unit[expr].at, message),
                object,
            );
            self.report_on(diagnostic, witness);
            self.state.deaths.clear();
        }
    }

    /// At a return, checks what the function leaves where its caller can find it.
    pub fn check_stored_addresses(&mut self) {
        for index in 0..self.state.cells.len() {
            let cell = self.state.cells[index];
            let object = cell.value.pointer().object;
            let is_lasting = matches!(
                self.objects[cell.object].origin,
                ObjectSource::Argument | ObjectSource::Global(_)
            );
            // If more happens after the store, the pointer may well have served its purpose.
            if is_lasting
                && cell.at == self.last_effect
                && self.function.labels.is_empty()
                && self.objects[object].is_on_stack()
                && self.state.death(cell.object).is_none()
            {
                let message = format!(
                    "the address of {} outlives the function",
                    self.stack_object_name(object)
                );
                self.report(
                    self.explain_stack(fault(Warning::DanglingPointer, cell.at, message), object),
                );
            }
        }
    }

    fn stack_object_name(&self, object: ObjectId) -> String {
        match self.objects[object].origin {
            ObjectSource::Local(local) if self.unit[local].name.is_some() => {
                format!("the local variable {}", self.object_name(object))
            }
            _ => "memory on the stack".to_owned(),
        }
    }

    fn explain_stack(&self, diagnostic: Diagnostic, object: ObjectId) -> Diagnostic {
        self.note_origin(diagnostic, object)
            .help("it dies with the call: use 'malloc', or memory that the caller provides")
    }
}
