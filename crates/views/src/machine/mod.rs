//! The back ends.

mod assembly;
mod memory;

pub use assembly::{native_assembly, stack, wasm_assembly};
pub use memory::memory;
