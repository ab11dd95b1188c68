//! All that C, Mini and the interpreter know of a target: one [`Platform`] for each, in the module
//! that bears its name.

mod aarch64;
mod builtins;
mod i386;
mod wasm32;
mod x86_64;

pub use builtins::{AssemblyOperand, IntrinsicBehind, OwnAssembly, OwnBuiltins};

use crate::passing::Taken;
use crate::{DataModel, Layout, PassedArgument, Returning, SaveArea, VectorRegisters};
use limpide_ir::{Abi, Builder, Features, Operand, Target};

/// Room enough for the `jmp_buf` of any target's C library.
pub const JUMP_BUFFER_SIZE: u64 = 320;

/// `NAME VALUE` items, separated by `;`.
pub type MacroList = &'static str;

pub struct Platform {
    pub model: DataModel,
    pub(crate) convention: CallingConvention,
    pub system: &'static OperatingSystem,
    /// The processor's macros that no setting changes.
    pub macros: MacroList,
    pub attributes: OwnAttributes,
    pub builtins: OwnBuiltins,
    /// What `-m32` means, if the processor has such a mode.
    pub narrow_mode: Option<&'static NarrowMode>,
    /// How the names of the built-in headers start that no other target has.
    header_prefixes: &'static [&'static str],
    /// `None` if a program cannot see the floating-point environment.
    pub fenv: Option<FenvNumbers>,
    /// What other units may assume of an array variable, beyond the alignment of its elements.
    pub array_alignment: ExtraAlignment,
    /// What other compilers give a local array or record whose address is taken. Assembly relies on it.
    pub local_alignment: ExtraAlignment,
    /// Whether no later access, even an ordinary one, can be seen before the store of a sequential update.
    pub atomic_updates_are_barriers: bool,
    /// `None` if only objects of up to 8 bytes can be atomic. Otherwise libatomic does the rest.
    pub pair_exchange: Option<&'static PairExchange>,
    pub half_instructions: Option<HalfInstructions>,
    /// The letters that stand for memory in a constraint of inline assembly.
    pub memory_constraints: &'static [u8],
    /// Those that stand for one register, with its name.
    pub one_register_constraints: &'static [(u8, &'static str)],
    /// `None` if no code can run on the stack.
    pub trampoline: Option<crate::Trampoline>,
    /// Whether inline assembly can have operands on the x87 stack.
    pub(crate) has_x87_stack: bool,
    /// How many bytes of [`crate::STACK_BUDGET`] a byte of a function's variables counts for.
    pub(crate) variable_weight: u64,
}

impl Platform {
    #[inline]
    pub fn of(target: Target) -> &'static Platform {
        match target {
            Target::X86_64 => &x86_64::PLATFORM,
            Target::AArch64 => &aarch64::PLATFORM,
            Target::Wasm32 => &wasm32::PLATFORM,
        }
    }

    pub(crate) fn convention_for(&self, abi: Abi) -> &CallingConvention {
        match abi {
            Abi::Standard => &self.convention,
            Abi::Microsoft => &crate::microsoft::CONVENTION,
        }
    }

    /// Where a variadic function saves its argument registers. Without such a place, the caller passes
    /// a [`crate::VariadicBuffer`].
    #[inline]
    pub fn save_area(&self) -> Option<&'static SaveArea> {
        self.convention.save_area
    }

    /// Whether a built-in header must not be found. Programs take `__has_include(<arm_neon.h>)` on WebAssembly for
    /// a library that imitates it.
    pub fn lacks_header(&self, name: &[u8]) -> bool {
        let owns = |platform: &Platform| {
            let mut prefixes = platform.header_prefixes.iter();
            prefixes.any(|prefix| name.starts_with(prefix.as_bytes()))
        };
        !owns(self) && Target::ALL.into_iter().map(Platform::of).any(owns)
    }

    pub fn has_builtin(&self, name: &[u8]) -> bool {
        name.strip_prefix(b"__builtin_").is_some_and(|name| {
            self.builtins.implements(name)
                || self.builtins.assembly_named(name).is_some()
                || self.builtins.intrinsic_named(name).is_some()
        })
    }
}

fn is_among(names: &[&str], name: &[u8]) -> bool {
    names.iter().any(|known| known.as_bytes() == name)
}

/// How values that are not one IR scalar are passed. [`crate::Assigner`] and [`crate::va_arg`] explain the steps.
pub(crate) struct CallingConvention {
    pub result: fn(&Layout, VectorRegisters, &mut Taken) -> Returning,
    pub argument: fn(&Layout, VectorRegisters, &mut Taken) -> PassedArgument,
    pub va_arg: fn(&mut Builder, Operand, &Layout) -> Operand,
    pub save_area: Option<&'static SaveArea>,
}

/// A processor's mode with 32-bit addresses. Limpide makes no code for it, but preprocesses and assembles.
pub struct NarrowMode {
    /// Whether a flag is about the code of this mode alone.
    pub owns_flag: fn(flag: &str) -> bool,
    /// How its macros differ under these `-m` flags, apart from those of the integer types.
    pub macros: fn(flags: &[String]) -> MacroChanges,
    pub assembler_flag: &'static str,
}

#[derive(Clone, Debug, Default)]
pub struct MacroChanges {
    /// Names, separated by spaces.
    pub removed: Vec<&'static str>,
    pub added: Vec<MacroList>,
    /// The one that takes a name from the program, and that strict ISO C therefore lacks.
    pub unreserved: MacroList,
}

/// What an operating system and its C library decide, whatever the processor.
pub struct OperatingSystem {
    pub macros: MacroList,
    /// Those that take names from the program, and that strict ISO C therefore lacks.
    pub unreserved_macros: &'static [&'static str],
    /// A header that is read before each source file, if it exists.
    pub implicit_header: Option<&'static str>,
    pub reference: ReferenceCompiler,
    /// Whether `-fpic` and `-fpie` mean anything.
    pub has_position_independent_code: bool,
    /// Whether an object file has a section for the strings of `#ident`.
    pub has_comment_section: bool,
    /// `int_fast16_t` and `int_fast32_t` are `long`, or else exactly as wide as they say.
    pub fast_integers_are_long: bool,
    /// `wint_t` is `int`, or else `unsigned int`.
    pub wint_is_signed: bool,
}

static LINUX: OperatingSystem = OperatingSystem {
    macros: "__linux__ 1;__linux 1;__gnu_linux__ 1;__unix__ 1;__unix 1;__ELF__ 1;__LP64__ 1;_LP64 1",
    unreserved_macros: &["linux", "unix"],
    implicit_header: Some("stdc-predef.h"),
    reference: ReferenceCompiler::Gcc,
    has_position_independent_code: true,
    has_comment_section: true,
    fast_integers_are_long: true,
    wint_is_signed: false,
};

/// The compiler that built the system's libraries. Where GCC and Clang differ, limpide follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceCompiler {
    Gcc,
    Clang,
}

/// The attributes that not every target knows.
pub struct OwnAttributes {
    /// The front end gives each its meaning.
    implemented: &'static [&'static str],
    /// They have no effect in the reference compiler either.
    ignored: &'static [&'static str],
    /// They would change the program's meaning in a way that is not implemented.
    refused: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeSupport {
    Implemented,
    Ignored,
    Refused,
}

impl OwnAttributes {
    pub fn support(&self, name: &[u8]) -> Option<AttributeSupport> {
        if is_among(self.implemented, name) {
            Some(AttributeSupport::Implemented)
        } else if is_among(self.ignored, name) {
            Some(AttributeSupport::Ignored)
        } else if is_among(self.refused, name) {
            Some(AttributeSupport::Refused)
        } else {
            None
        }
    }
}

/// A compare-and-swap of 16 bytes that is a full barrier.
pub struct PairExchange {
    /// Its operands are the low and high half of the value seen, of the expected one and of the new one, and the address.
    pub code: OwnAssembly,
    /// Whether a function with these features may use it.
    pub is_available: fn(Features) -> bool,
}

/// The names of the machine operations that convert the lanes of a vector between `_Float16` and `float`.
#[derive(Clone, Copy, Debug)]
pub struct HalfInstructions {
    pub extend: &'static str,
    pub truncate: &'static str,
    /// If one takes a number, that which has it round in the current direction.
    pub current_rounding: u8,
}

/// The values of the macros of `<fenv.h>`.
#[derive(Clone, Copy, Debug)]
pub struct FenvNumbers {
    /// `FE_INVALID`, `FE_DIVBYZERO`, `FE_OVERFLOW`, `FE_UNDERFLOW` and `FE_INEXACT`.
    pub exceptions: [u64; 5],
    /// `FE_TONEAREST`, `FE_DOWNWARD`, `FE_UPWARD` and `FE_TOWARDZERO`.
    pub directions: [u64; 4],
}

/// An alignment that every object gets which has at least that many bytes.
#[derive(Clone, Copy, Debug)]
pub struct ExtraAlignment {
    bytes: u32,
}

impl ExtraAlignment {
    const NONE: ExtraAlignment = ExtraAlignment { bytes: 1 };

    pub fn for_size(self, size: u64) -> u32 {
        if size >= u64::from(self.bytes) {
            self.bytes
        } else {
            1
        }
    }
}
