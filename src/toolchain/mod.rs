//! What limpide takes from the system: the C library, the linker, the assembler and emulators.

mod assemble;
mod bytecode;
mod dependency_file;
mod gcov;
mod layout;
mod link;
mod link_line;
mod packages;
mod program;
mod runner;
mod sanitizers;
mod split_dwarf;
mod targets;
mod whole_program;

pub use link::{LinkInput, LinkPurpose};
pub use packages::SystemPart;
pub use program::announce;
pub use runner::Executable;

use limpide_compiler::options::{CompilerOptions, ToolOptions};
use limpide_ir::Target;
use targets::{TargetSystem, TargetToolchain};

/// The tools and libraries of one target on this machine. Nothing is looked up until it is needed.
pub struct Toolchain<'a> {
    target: Target,
    options: &'a ToolOptions,
}

impl Toolchain<'_> {
    pub fn of(options: &CompilerOptions) -> Toolchain<'_> {
        Toolchain {
            target: options.target(),
            options: &options.tools,
        }
    }

    fn system(&self) -> &'static TargetSystem {
        &TargetToolchain::of(self.target).system
    }

    fn is_cross(&self) -> bool {
        self.target != Target::HOST
    }

    /// The processor's name, as it starts triples and the names of emulators.
    fn processor(&self) -> &'static str {
        let (processor, _system) = self
            .target
            .triple()
            .split_once('-')
            .expect("a triple has several parts");
        processor
    }
}
