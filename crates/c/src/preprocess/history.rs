//! The history of the unit's macros, for a debugger.
//!
//! Definitions are spelled out only at the end, since most of those in headers have not been read before.

use super::Preprocessor;
use super::macros::MacroId;
use limpide_ir::debug::MacroEvent;
use limpide_source::{Loc, Symbol};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct MacroHistory {
    steps: Vec<HistoryStep>,
    /// The macros that the compiler and its command line define come before the main file.
    has_entered_main_file: bool,
}

enum HistoryStep {
    Macro {
        at: Loc,
        name: Symbol,
        id: Option<MacroId>,
    },
    Other(MacroEvent),
}

impl MacroHistory {
    fn add(&mut self, event: MacroEvent) {
        self.steps.push(HistoryStep::Other(event));
    }

    fn enter_main_file(&mut self) {
        if !std::mem::replace(&mut self.has_entered_main_file, true) {
            self.add(MacroEvent::EnterMainFile);
        }
    }
}

impl Preprocessor {
    /// A directive at `at` has given the name this meaning, or none.
    #[inline]
    pub(super) fn record_macro(&mut self, name: Symbol, mut at: Loc, id: Option<MacroId>) {
        let Some(history) = &mut self.history else {
            return;
        };
        let is_in_made_up_text = self.file.header.is_none() && !self.includers.is_empty();
        if is_in_made_up_text {
            at = Loc::NONE;
        } else {
            history.enter_main_file();
        }
        history.steps.push(HistoryStep::Macro { at, name, id });
    }

    /// The current file, which starts at `start`, has just been entered.
    pub(super) fn record_inclusion(&mut self, mut from: Loc, start: Loc) {
        if let Some(history) = &mut self.history
            && self.file.header.is_some()
        {
            // No line of the main file asked for what the command line includes.
            if from == self.main_start {
                from = Loc::NONE;
            }
            history.enter_main_file();
            history.add(MacroEvent::EnterHeader { from, start });
        }
    }

    /// The current file is about to be left for the one that included it.
    pub(super) fn record_return(&mut self) {
        if let Some(history) = &mut self.history
            && self.file.header.is_some()
        {
            history.add(MacroEvent::LeaveFile);
        }
    }

    /// Empty unless the options ask for it.
    pub(crate) fn take_macro_history(&mut self) -> Vec<MacroEvent> {
        let Some(mut history) = self.history.take() else {
            return Vec::new();
        };
        history.enter_main_file();
        history.add(MacroEvent::LeaveFile);
        let mut events = Vec::with_capacity(history.steps.len());
        let mut defined = FxHashSet::default();
        for step in history.steps {
            match step {
                HistoryStep::Other(event) => events.push(event),
                HistoryStep::Macro { at, name, id } => {
                    // A debugger expects a definition to end before the next one starts.
                    if defined.remove(&name) {
                        let name = self.names.bytes(name).into();
                        events.push(MacroEvent::Undefine { at, name });
                    }
                    if let Some(text) = id.and_then(|id| self.spell_macro(name, id)) {
                        defined.insert(name);
                        events.push(MacroEvent::Define { at, text });
                    }
                }
            }
        }
        events
    }

    /// Nothing for a macro like `__LINE__`, which has no definition.
    fn spell_macro(&mut self, name: Symbol, id: MacroId) -> Option<Box<[u8]>> {
        let definition = self.definition(id)?;
        let mut text = [self.names.bytes(name), &self.spell_definition(definition)].concat();
        // A literal may hold a zero byte, which would end the text.
        text.retain(|&byte| byte != 0);
        Some(text.into())
    }
}
