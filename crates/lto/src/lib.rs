//! Link-time optimization (LTO): the units of a program become one module, which the usual passes then optimize.
//!
//! ```text
//! a.c ─ first passes ─┬─ other passes ─ back end ─ a.o ┐
//!                     └─ store ──────── attach ────┘   ├─ merge ─ all passes ─ back end ─ ld
//! b.c ─ ...                                        b.o ┘
//! ```
//!
//! No pass knows of this. Merging makes internal whatever only the merged units use, and the passes already make the
//! most of internal functions and variables. docs/whole-program.md tells the rest.

mod debug;
mod merge;
mod resolve;
mod section;
mod statics;
mod unit;

pub use merge::{LinkerView, MergedProgram, Obstacle, merge};
pub use section::{SECTION_NAME, attach, attached};
pub use statics::words_in;
pub use unit::{BackEndChoices, RecordKeys, SharedChoices, UnitHeader, can_store, store};
