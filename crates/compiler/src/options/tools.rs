//! The flags for `make`, the assembler and the linker. The library only records them, for a caller that has tools.

use crate::failure::Result;
use limpide_ir::Sanitizers;
use std::ffi::OsString;
use std::path::PathBuf;

/// Where to look for the target's tools and libraries, and how to run the tools.
#[derive(Clone, Debug, Default)]
pub struct ToolOptions {
    pub sysroot: Option<PathBuf>,
    /// `-isysroot`, which outranks the sysroot for headers.
    pub header_root: Option<PathBuf>,
    /// `-B`: searched first for programs, start files and libraries.
    pub prefixes: Vec<PathBuf>,
    /// `-fuse-ld`: a flavour such as `lld`, or a path.
    pub linker: Option<String>,
    /// `-Wa,`.
    pub assembler_flags: Vec<OsString>,
    /// `-v`: print each command before it runs.
    pub verbose: bool,
}

#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    pub shared: bool,
    pub relocatable: bool,
    pub statically: bool,
    /// `-pie` or `-no-pie`. Without either, only a static executable has fixed addresses.
    pub pie: Option<bool>,
    pub static_pie: bool,
    pub static_runtime: bool,
    pub no_start_files: bool,
    pub no_default_libraries: bool,
    pub no_c_library: bool,
    pub threads: bool,
    /// Those that need their libraries.
    pub sanitizers: Sanitizers,
    /// `-static-libasan` and its like.
    pub static_sanitizers: Sanitizers,
    /// The program needs libgcov.
    pub counts_arcs: bool,
    /// `-pg`: it starts the C library's profiler.
    pub calls_profiler: bool,
    /// `-ffast-math`: an executable starts with subnormal numbers taken as zero.
    pub flushes_subnormals: bool,
    /// `-mpc64` and its like: the start file that sets the precision of the x87.
    pub precision_file: Option<String>,
    /// `-gz`, as the linker spells it.
    pub debug_compression: Option<String>,
    /// `--param lto-group-bytes=`: how much stored code is merged at once.
    pub group_bytes: Option<usize>,
    /// `-L`.
    pub folders: Vec<PathBuf>,
    pub specs: LinkSpecs,
}

/// What the files of `-specs` make of each part of the linker's command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkSpecs {
    pub flags: SpecEdit,
    pub start_files: SpecEdit,
    /// The system's, which `-l` searches after those of `-L`.
    pub folders: SpecEdit,
    pub runtime_library: SpecEdit,
    pub c_library: SpecEdit,
    pub end_files: SpecEdit,
}

/// Arguments that stand around the usual ones, or in their place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpecEdit {
    pub before: Vec<OsString>,
    pub drops_usual: bool,
    pub after: Vec<OsString>,
}

impl SpecEdit {
    pub fn apply<T: From<OsString>>(
        &self,
        usual: impl FnOnce() -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut all: Vec<T> = self.before.iter().cloned().map(T::from).collect();
        if !self.drops_usual {
            all.extend(usual()?);
        }
        all.extend(self.after.iter().cloned().map(T::from));
        Ok(all)
    }
}

/// What to write for `make` about the headers that a unit read.
#[derive(Clone, Debug, Default)]
pub struct DependencyOptions {
    pub wanted: bool,
    pub listed: ListedHeaders,
    /// `-MP`.
    pub phony_headers: bool,
    /// `-MF`.
    pub file: Option<PathBuf>,
    pub targets: Vec<RuleTarget>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ListedHeaders {
    #[default]
    All,
    /// `-MM` and `-MMD` leave out system headers.
    Own,
}

#[derive(Clone, Debug)]
pub enum RuleTarget {
    /// `-MT`.
    Verbatim(String),
    /// `-MQ`.
    ToQuote(PathBuf),
}
