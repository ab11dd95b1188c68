//! `limpide regex`, `limpide scan` and `limpide grammar`.

pub mod grammar;
pub mod regex;
pub mod scan;

use crate::files::{self, Disk};
use limpide_compiler::failure::{Failure, Result};
use limpide_explain::Session;
use limpide_views::workbench::{Format, Sheet};
use std::sync::Arc;

fn new_session() -> Session {
    Session::new(Arc::new(Disk), files::say)
}

fn print(sheet: &impl Sheet, format: Format) -> Result {
    let advice = "automata, trees, dependencies and the derivations of an ambiguity can be drawn: see --show";
    let text = sheet
        .render(format)
        .ok_or_else(|| Failure::misuse("there is nothing to draw here").help(advice))?;
    super::write_coloured(&text, None)
}
