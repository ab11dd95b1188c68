//! Diagnostics as the page puts them under the lines of the source.

use crate::{At, Lens};
use limpide_source::Diagnostics;
use serde::Serialize;

#[derive(Serialize)]
pub struct Annotation {
    /// `error`, `warning`, `note` or `help`.
    kind: &'static str,
    text: String,
    at: Option<At>,
}

pub fn annotations(lens: Lens, diagnostics: &Diagnostics) -> Vec<Annotation> {
    let mut all = Vec::new();
    for diagnostic in diagnostics.list() {
        let at = lens.at(diagnostic.at);
        all.push(Annotation {
            kind: diagnostic.severity.name(),
            text: format!("{} ({})", diagnostic.message, diagnostic.stage.name()),
            at: at.clone(),
        });
        if let Some(fix) = &diagnostic.fix {
            all.push(Annotation {
                kind: "help",
                text: fix.message.clone(),
                at: at.clone(),
            });
        }
        for note in &diagnostic.notes {
            all.push(Annotation {
                kind: "note",
                text: note.message.clone(),
                at: lens.at(note.at).or_else(|| at.clone()),
            });
        }
    }
    all
}
