//! The choices of the command line that change what code a tree becomes.

use limpide_ir::Visibility;
use limpide_ir::vendor::Runner;
use limpide_source::Sources;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Passes will run. They get the bodies that are only for inlining, and settle `__builtin_constant_p` and
    /// `__builtin_object_size`; without them, the code is ready for a back end as it is.
    pub optimize: bool,
    /// Whether arithmetic on constants is done at once. Off, it stays as written, for textbook passes to find.
    pub fold_constants: bool,
    /// `-g`
    pub debug_info: bool,
    /// `-fno-eliminate-unused-debug-types`
    pub describes_unused_types: bool,
    /// Each function gets a [`limpide_ir::SourceOutline`], for coverage.
    pub outlines: bool,
    /// As from C99 on, shifting a signed number left may overflow.
    pub limits_left_shifts: bool,
    /// `-fvisibility=`
    pub visibility: Visibility,
    pub runner: Runner,
}

/// How the program is to name its own files, in the reports of a sanitizer.
#[derive(Clone, Copy)]
pub struct FileNames<'a> {
    pub sources: &'a Sources,
    /// `-fmacro-prefix-map`
    pub prefix_map: &'a [(String, String)],
}

impl Default for Options {
    fn default() -> Options {
        Options {
            optimize: false,
            fold_constants: true,
            debug_info: false,
            describes_unused_types: false,
            outlines: false,
            limits_left_shifts: true,
            visibility: Visibility::Default,
            runner: Runner::Processor,
        }
    }
}
