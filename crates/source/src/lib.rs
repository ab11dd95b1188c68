//! Files, positions, interned names and diagnostics.

mod diagnostic;
mod files;
pub mod indexed;
mod loc;
mod names;
mod render;
mod sink;
mod sources;
mod span;
mod text;
mod warnings;

pub use diagnostic::{Diagnostic, Edit, Fix, Note, Severity, Stage};
pub use files::{
    FileContents, FileIdentity, FileStatus, FileSystem, MemoryFiles, ReadLimit, path_from_bytes,
    with_mapped_prefix,
};
pub use loc::Loc;
pub use names::{Names, Symbol};
pub use render::Format;
pub use sink::Diagnostics;
pub use sources::{FileId, LinePosition, MacroFrame, Position, PositionFinder, Sources};
pub use span::Span;
pub use text::Text;
pub use warnings::{Warning, WarningLevel, WarningOptions};
