//! Presentation that knows nothing of compilers: graphs as DOT and SVG, and tables as text, Markdown and LaTeX.
//!
//! Every string given to this crate is plain text. It is escaped for the format that it ends up in.

mod dot;
mod graph;
mod layout;
pub mod markup;
mod svg;
mod table;
#[cfg(test)]
mod tests;
pub mod text;

pub use dot::dot;
pub use graph::{Arrangement, Edge, Graph, Node, Shape, Stroke};
pub use svg::svg;
pub use table::{Cell, Table};
