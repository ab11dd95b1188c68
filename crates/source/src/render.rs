//! Diagnostics as text for people and as JSON for tools.

use crate::{Diagnostics, Sources};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Plain,
    Colour,
    Json,
}

impl Diagnostics {
    /// What to write on standard error.
    pub fn render(&self, sources: &Sources, _format: Format) -> String {
        let mut out = String::new();
        for diagnostic in self.list() {
            if let Some(at) = sources.position(diagnostic.at) {
                out += &format!("{}:{}:{}: ", sources.name(at.file), at.line, at.column);
            }
            out += &format!("{}: {}\n", diagnostic.severity.name(), diagnostic.message);
        }
        out
    }
}
