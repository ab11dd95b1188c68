//! The flags for `make`, the assembler and the linker. The library only records them, for a caller that has tools.

use limpide_ir::Sanitizers;
use std::ffi::OsString;
use std::path::PathBuf;

/// Where to look for the target's tools and libraries, and how to run the tools.
#[derive(Clone, Debug, Default)]
pub struct ToolOptions {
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
    /// `-gz`, as the linker spells it.
    pub debug_compression: Option<String>,
    /// `--param lto-group-bytes=`: how much stored code is merged at once.
    pub group_bytes: Option<usize>,
    /// `-L`.
    pub folders: Vec<PathBuf>,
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
