//! The choices of the command line that change what code a tree becomes.

use limpide_ir::Visibility;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Passes will run. They get the bodies that are only for inlining, and settle `__builtin_constant_p` and
    /// `__builtin_object_size`; without them, the code is ready for a back end as it is.
    pub optimize: bool,
    /// Whether arithmetic on constants is done at once. Off, it stays as written, for textbook passes to find.
    pub fold_constants: bool,
    /// `-g`
    pub debug_info: bool,
    /// `-fwrapv`
    pub wrap_signed: bool,
    /// Off with `-fno-strict-aliasing`.
    pub strict_aliasing: bool,
    /// Whether the C library's names mean its functions: off with `-fno-builtin` and `-ffreestanding`.
    pub builtins: bool,
    /// Off with `-fno-math-errno` and `-ffast-math`.
    pub math_errno: bool,
    pub stack_protector: StackProtector,
    /// `-fvisibility=`
    pub visibility: Visibility,
}

/// Which functions get a canary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackProtector {
    #[default]
    None,
    /// Those with an array of eight or more characters, or room allocated at run time.
    Buffers,
    /// Those with any array, or any local whose address is taken.
    Strong,
    All,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            optimize: false,
            fold_constants: true,
            debug_info: false,
            wrap_signed: false,
            strict_aliasing: true,
            builtins: true,
            math_errno: true,
            stack_protector: StackProtector::None,
            visibility: Visibility::Default,
        }
    }
}
