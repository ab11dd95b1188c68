//! The compiler as a library: from flags and source files to objects, assembly text and views of the stages.
//!
//! It opens no file, starts no process or thread, and reads neither a clock nor the environment. What it needs of
//! those it asks of a [`Host`]. So it runs wherever Rust does, in a browser too.
//!
//! ```text
//! let mut files = MemoryFiles::default();
//! files.insert("main.c", "int main(void) { return 0; }");
//! let host = MemoryHost::new(files, 0);
//! let options = CompilerOptions::parse(["-O2", "-c", "main.c"])?;
//! for source in options.sources() {
//!     let mut compilation = Compilation::new(source, &options, &host);
//!     let product = compilation.run();
//!     let diagnostics = compilation.messages();
//! }
//! ```
//!
//! The front ends recurse, so the caller must give them [`STACK_SIZE`] bytes of stack.

pub mod failure;
mod host;
mod inspect;
pub mod options;
mod pipeline;

pub use host::{Host, MemoryHost};
pub use inspect::{Inspection, obstacle};
pub use pipeline::whole_program::{compile_merged, is_called_implicitly};
pub use pipeline::{Companion, Compilation, Product};

/// Enough for the deepest nesting that the front ends accept.
pub const STACK_SIZE: usize = 64 << 20;
