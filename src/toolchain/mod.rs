//! What limpide takes from the system: the C library, the linker, the assembler and emulators.

mod assemble;
mod bytecode;
mod layout;
mod link;
mod packages;
mod program;
mod runner;

pub use link::{LinkInput, LinkOptions};
pub use packages::Part;
pub use runner::Executable;

use limpide_ir::Target;
use std::ffi::OsString;
use std::path::PathBuf;

/// Where to look for the target's tools and libraries. Nothing is looked up until it is needed.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub target: Target,
    pub sysroot: Option<PathBuf>,
    /// `-B`: searched first for programs, start files and libraries.
    pub prefixes: Vec<PathBuf>,
    /// `-fuse-ld`: a flavour such as `lld`, or a path.
    pub linker: Option<String>,
    /// `-Wa,`.
    pub assembler_flags: Vec<OsString>,
    /// `-v`: print each command before it runs.
    pub verbose: bool,
}

impl Toolchain {
    pub fn new(target: Target) -> Toolchain {
        Toolchain {
            target,
            sysroot: None,
            prefixes: Vec::new(),
            linker: None,
            assembler_flags: Vec::new(),
            verbose: false,
        }
    }

    fn is_cross(&self) -> bool {
        self.target != Target::HOST
    }

    /// The processor's name, as it starts triples and the names of emulators.
    fn processor(&self) -> &'static str {
        self.target.triple().split('-').next().unwrap_or_default()
    }
}
