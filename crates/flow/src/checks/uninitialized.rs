//! `-Wuninitialized` and `-Wmaybe-uninitialized`: reads of variables and of memory that nothing has written.
//!
//! ```text
//! int x; return x;                          no path assigns x
//! int x; if (c) x = f(); return x;          one path does not, and can be taken
//! struct point p; p.x = 1; return p.y;      nothing has written those bytes of p
//! ```

use super::report::fault;
use crate::domain::*;
use crate::walk::{Analyser, EvaluatedCall};
use limpide_c::tree::*;
use limpide_source::{Diagnostic, Loc, Warning};

fn used_unset(what: &str, at: Loc, witness: Option<PathWitness>) -> Diagnostic {
    match witness {
        None => fault(
            Warning::Uninitialized,
            at,
            format!("{what} is used before it is given a value"),
        ),
        Some(_) => fault(
            Warning::MaybeUninitialized,
            at,
            format!("{what} may be used before it is given a value"),
        ),
    }
}

impl Analyser<'_> {
    #[cold]
    pub fn check_variable_read(&mut self, local: LocalId, value: AbstractValue, at: Loc) {
        match value {
            AbstractValue::Unset(unset) => self.report_unset(unset, at, None),
            AbstractValue::Maybe(Hazard::Unset(unset), witness) => {
                self.report_unset(unset, at, Some(witness))
            }
            AbstractValue::Clobbered(assigned) => self.report_clobbered(local, assigned, at),
            _ => unreachable!("the variable has a value"),
        }
    }

    fn report_unset(&mut self, local: LocalId, at: Loc, witness: Option<PathWitness>) {
        let Local {
            name: Some(name),
            at: declared,
            ..
        } = self.unit[local]
        else {
            return;
        };
        if self.believes(witness) && self.blame(declared) {
            let name = format!("'{}'", self.program.names.text(name));
            let diagnostic = used_unset(&name, at, witness)
                .note(
                    declared,
                    format!("{name} is declared here, without a value"),
                )
                .help("initialize it in its declaration");
            self.report_on(diagnostic, witness);
        }
    }

    /// The fact that none of the `size` bytes at an address has been written, if that is to be believed.
    fn unwritten_at(&self, address: Pointer, size: u64) -> Option<Unwritten> {
        let fact = self.state.unwritten(address.object)?;
        let read = self.objects[address.object]
            .parts(address.low, address.high.saturating_add_unsigned(size));
        (size > 0 && read != 0 && read & !fact.parts == 0 && self.believes(fact.witness))
            .then_some(fact)
    }

    pub fn check_memory_read(&mut self, expr: ExprId, address: Pointer, size: u64) {
        // A loop that is sure to reach the last element reads that.
        let first = if address.swept == Some(self.state.path) {
            address.high
        } else {
            address.low
        };
        if let Some(fact) = self.unwritten_at(
            Pointer {
                low: first,
                ..address
            },
            size,
        ) {
            let what = self
                .program
                .spell(expr)
                .map_or("this memory".to_owned(), |text| format!("'{text}'"));
            self.report_unwritten(used_unset(&what, self.unit[expr].at, fact.witness), fact);
        }
    }

    /// Checks a function's read of at least the first byte at an address.
    pub(super) fn check_read_by(&mut self, site: &EvaluatedCall, address: Pointer) {
        if let Some(fact) = self
            .unwritten_at(address, 1)
            .filter(|fact| fact.witness.is_none())
        {
            let function = self.function_name(site.function);
            let message = format!(
                "{function} reads {} before it is given a value",
                self.object_name(address.object)
            );
            self.report_unwritten(fault(Warning::Uninitialized, site.at, message), fact);
        }
    }

    /// A function that gets a pointer to `const` can do little else than read from it.
    pub fn check_constant_pointers(&mut self, site: &EvaluatedCall) {
        if self.state.unwritten.is_empty() {
            return;
        }
        let types = &self.unit.types;
        let global = &self.unit[site.function];
        let signature = types.signature(global.ty).expect("it is a function");
        for (index, &parameter) in types.parameters(signature).iter().enumerate() {
            let address = site.pointer(index);
            let object = self.objects[address.object];
            let has_attribute = global
                .rare()
                .accesses
                .iter()
                .any(|access| usize::from(access.pointer) == index);
            // After any other call, GCC no longer knows that the object is untouched.
            if types
                .pointee(parameter)
                .is_some_and(|pointee| pointee.is_const())
                && !has_attribute
                && !global.flags.contains(GlobalFlags::CONST)
                && object.calls_before == self.calls
                && object.most_bytes() != Some(0)
                && let Some(fact) = self.state.unwritten(address.object)
                && fact.parts == object.all_parts()
                && fact.witness.is_none()
            {
                let function = self.function_name(site.function);
                let message = format!(
                    "{function} may read {} before it is given a value",
                    self.object_name(address.object)
                );
                self.report_unwritten(fault(Warning::MaybeUninitialized, site.at, message), fact);
            }
        }
    }

    fn report_unwritten(&mut self, diagnostic: Diagnostic, fact: Unwritten) {
        let object = self.objects[fact.object];
        if !self.blame(object.at) {
            return;
        }
        let diagnostic = match object.origin {
            ObjectSource::Local(_) => diagnostic
                .note(
                    object.at,
                    format!(
                        "{} is declared here, without a value",
                        self.object_name(fact.object)
                    ),
                )
                .help("initialize it in its declaration"),
            _ => diagnostic
                .note(object.at, "it is allocated here, without a value")
                .help("write it first, or use 'calloc'"),
        };
        self.report_on(diagnostic, fact.witness);
    }
}
