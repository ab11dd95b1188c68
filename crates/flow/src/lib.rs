//! The warnings about C that need flow, found by abstract interpretation (Cousot and Cousot, 1977).
//!
//! ```text
//! char *p = malloc(8);       p → heap₁ + 0       heap₁ has 8 bytes, all unwritten
//! if (n > 8)                 n ∈ [9, max]
//!     memcpy(p, s, n);       reported: 9 or more bytes, room for 8
//! free(p);                   heap₁ is dead
//! return p[0];               reported: used after it is freed
//! ```
//!
//! [`domain`] says what can be known, [`walk`] computes it for each point of a function, and each file of
//! [`checks`] looks at it for one kind of fault.
//!
//! The input is the typed tree, not the IR. So the answer cannot depend on the level, on instrumentation or on
//! threads; `-fsyntax-only` gives it too; and names, members and the types of arrays are still there.
//!
//! The analysis is neither sound nor complete: it reports what is sure to go wrong on a path that it has reason to
//! believe in, and is otherwise silent. Its cost is linear, by a budget for each function.

mod callees;
mod checks;
mod domain;
mod library;
mod program;
mod selection;
mod walk;

use limpide_c::tree::Unit;
use limpide_source::{Diagnostics, Names, Sources, Warning};
use program::Program;
use selection::Effort;
use walk::Analyser;

/// Whether the names of the C library mean what the standard says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hosting {
    Hosted,
    Freestanding,
}

/// Reports what the analysis finds in a unit that has no errors.
pub fn check(
    unit: &Unit,
    names: &Names,
    sources: &Sources,
    hosting: Hosting,
    diagnostics: &mut Diagnostics,
) {
    let Some(effort) = Effort::asked_by(diagnostics) else {
        return;
    };
    let program = Program {
        unit,
        names,
        sources,
        is_hosted: hosting == Hosting::Hosted,
        follows_null: diagnostics.is_enabled(Warning::NullDereference),
    };
    let mut selected = unit
        .functions
        .iter()
        .filter(|function| effort.selects(program, function))
        .peekable();
    if selected.peek().is_none() {
        return;
    }
    let mut analyser = Analyser::new(program, diagnostics);
    for function in selected {
        analyser.function(function);
    }
    for finding in analyser.findings.into_list() {
        diagnostics.report(sources, finding);
    }
}
