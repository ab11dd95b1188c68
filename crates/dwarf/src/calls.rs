//! The entries for the calls in optimized code.
//!
//! A parameter whose register has been overwritten is described by its *entry value*. To find that, a debugger goes up
//! one frame, looks up the call by its return address, and computes the argument from what the caller still has. A
//! tail call leaves no frame, so the debugger must know of them all to be sure whose call it has found.

use crate::DescribedCode;
use crate::entries::EntryWriter;
use gimli::{DwAt, DwTag};
use limpide_ir::debug;
use limpide_ir::debug::code::{CallArgument, CallSite, CallTarget};

/// GNU's extension has the same structure as version 5, under other names.
struct CallVocabulary {
    all_tail_calls: DwAt,
    site: DwTag,
    return_address: DwAt,
    tail_call: DwAt,
    callee: DwAt,
    target: DwAt,
    argument: DwTag,
    value: DwAt,
}

const STANDARD: CallVocabulary = CallVocabulary {
    all_tail_calls: gimli::DW_AT_call_all_tail_calls,
    site: gimli::DW_TAG_call_site,
    return_address: gimli::DW_AT_call_return_pc,
    tail_call: gimli::DW_AT_call_tail_call,
    callee: gimli::DW_AT_call_origin,
    target: gimli::DW_AT_call_target,
    argument: gimli::DW_TAG_call_site_parameter,
    value: gimli::DW_AT_call_value,
};

const GNU: CallVocabulary = CallVocabulary {
    all_tail_calls: gimli::DW_AT_GNU_all_tail_call_sites,
    site: gimli::DW_TAG_GNU_call_site,
    return_address: gimli::DW_AT_low_pc,
    tail_call: gimli::DW_AT_GNU_tail_call,
    callee: gimli::DW_AT_abstract_origin,
    target: gimli::DW_AT_GNU_call_site_target,
    argument: gimli::DW_TAG_GNU_call_site_parameter,
    value: gimli::DW_AT_GNU_call_site_value,
};

impl EntryWriter<'_> {
    fn vocabulary(&self) -> &'static CallVocabulary {
        self.options.standard_or_gnu(&STANDARD, &GNU)
    }

    /// Says in the function's entry that its calls will be listed, if they will.
    pub fn announce_call_sites(&mut self, function: &debug::Function) -> bool {
        let are_listed = function.is_optimized && self.has_variables() && self.options.allows(5);
        if are_listed {
            self.tree.flag(self.vocabulary().all_tail_calls);
        }
        are_listed
    }

    pub fn call_sites(&mut self, code: &DescribedCode) {
        for call in &code.debug.calls {
            self.call_site(code, call);
        }
    }

    fn call_site(&mut self, code: &DescribedCode, call: &CallSite) {
        let words = self.vocabulary();
        self.tree.start(words.site);
        self.code_address(words.return_address, code, call.returns_to);
        if call.is_tail {
            self.tree.flag(words.tail_call);
        }
        match call.target {
            CallTarget::Direct(global) => {
                let callee = self.callee(global);
                self.tree.reference(words.callee, callee);
            }
            CallTarget::Computed(address) => {
                let terms = &code.debug.terms[address.range()];
                if self.start_expression().terms(terms).is_ok() {
                    self.tree.expression(words.target, &self.expression);
                }
            }
            CallTarget::Unknown => {}
        }
        for argument in &code.debug.arguments[call.arguments.range()] {
            self.argument(code, argument);
        }
        self.tree.end();
    }

    fn argument(&mut self, code: &DescribedCode, argument: &CallArgument) {
        let words = self.vocabulary();
        let terms = &code.debug.terms[argument.value.range()];
        if self.start_expression().terms(terms).is_err() {
            return;
        }
        self.tree.start(words.argument);
        self.tree.expression(words.value, &self.expression);
        self.start_expression().register(argument.register);
        self.tree
            .expression(gimli::DW_AT_location, &self.expression);
        self.tree.end();
    }
}
