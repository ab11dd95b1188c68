//! The back ends.

mod assembly;
mod colouring;
mod colouring_text;
mod frames;
mod memory;
mod names;
mod selection;
mod source_names;
mod textbook;

pub use assembly::{native_assembly, stack, wasm_assembly};
pub use colouring::{Subject, colouring, spills};
pub use frames::frames;
pub use memory::memory;
pub use selection::selection;
pub use textbook::colouring_as_written;

use crate::Lens;
use crate::document::Functions;
use limpide_ir::{Function, Module};
use limpide_native::FunctionCode;
use names::Selected;

/// A function as the back end got it, and its code, which holds a report.
pub struct Compiled {
    pub func: Function,
    pub code: FunctionCode,
}

fn each_selected<T>(
    lens: Lens,
    module: &Module,
    compiled: &[Compiled],
    view: impl Fn(&Selected) -> T,
) -> Functions<T> {
    let selected = compiled.iter().filter_map(|it| Selected::new(module, it));
    selected
        .map(|it| lens.named(module, it.func.global, view(&it)))
        .collect()
}
