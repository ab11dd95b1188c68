//! Type sizes, calling conventions and the other customs of each target, which its [`Platform`] describes.
//!
//! A front end describes a type as a [`Layout`]. An [`Assigner`] then says how each argument and result of a call is
//! taken apart into what the IR can pass, and [`va_arg`] writes the code that finds a variadic argument again.

mod aapcs64;
mod layout;
mod microsoft;
mod model;
mod passing;
mod platform;
mod stack;
mod sysv;
mod trampoline;
mod variadic;
mod vector_registers;
mod wasm;
mod x87_asm;

pub use layout::{Layout, LeafKind};
pub use model::{DataModel, FloatFormat, HalfTypes, VaList, VaListMember, WideChar};
pub use passing::{Assigner, PassedArgument, Passing, Piece, Pieces, Returning};
pub use platform::{
    AssemblyOperand, AttributeSupport, ExtraAlignment, FenvNumbers, HalfInstructions,
    IntrinsicBehind, JUMP_BUFFER_SIZE, MacroChanges, MacroList, NarrowMode, OperatingSystem,
    OwnAssembly, OwnAttributes, OwnBuiltins, PairExchange, Platform, ReferenceCompiler,
};
pub use stack::{STACK_BUDGET, frame_cost};
pub use trampoline::Trampoline;
pub use variadic::{SaveArea, SavedRegisters, va_arg};
pub use vector_registers::VectorRegisters;
pub use wasm::{BufferedArgument, VariadicBuffer};
pub use x87_asm::{ConstrainedOperand, StackAsm};
