//! Files, positions, interned names and diagnostics.

mod diagnostic;
mod loc;
mod names;
mod render;
mod sink;
mod sources;
mod span;
mod text;
mod warnings;

pub use diagnostic::{Diagnostic, Fix, Note, Severity, Stage};
pub use loc::Loc;
pub use names::{Names, Symbol};
pub use render::Format;
pub use sink::{Diagnostics, Level, WarningOptions};
pub use sources::{FileId, MacroFrame, Position, Sources};
pub use span::Span;
pub use text::Text;
pub use warnings::Warning;
