//! How one function is compiled: its level, its processor, its floating-point mode and its protections.
//!
//! The command line gives a module's settings. The `target` and `optimize` attributes and their pragmas change them
//! for a function, by the same [flags](Settings::apply_flag).

mod advice;
pub(crate) mod catalog;
mod features;
pub(crate) mod flags;
mod machine;
pub(crate) mod macros;
mod requests;
mod sanitizers;
mod strings;
pub(crate) mod text;

pub use features::Features;
pub use machine::{GuardKind, GuardRegister, MachineRules, ProfilerCall, ShortName, StackGuard};
use requests::Requests;
pub use sanitizers::{AddressParts, FaultAction, Sanitizers, Sanitizing};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub level: Level,
    pub features: Features,
    /// The code touches no vector or floating-point register, as an interrupt handler must not.
    pub general_registers_only: bool,
    pub float: FloatMode,
    pub contraction: Contraction,
    pub signed_overflow: SignedOverflow,
    /// Objects are accessed only through their own types.
    pub strict_aliasing: bool,
    /// The C library's names mean its functions.
    pub builtins: bool,
    /// No object lies at address zero, so a test of an object's address against null can be folded.
    pub null_is_no_object: bool,
    /// Whether calls of functions that are not `always_inline` may be inlined.
    pub inline: bool,
    /// Whether functions that were not declared `inline` may be.
    pub inline_unhinted: bool,
    /// Callers may rely on what the body shows: its effects, and which parameters it needs.
    pub interprocedural: bool,
    pub remove_dead_stores: bool,
    /// Neighbouring loads or stores may become one wider access.
    pub merge_accesses: bool,
    /// Of several blocks that do the same, one may serve for all, so that their calls return to one address.
    pub merge_tails: bool,
    /// Loops may be vectorized.
    pub vectorize: bool,
    /// Code is vectorized only where that is expected to pay, and not wherever it is possible.
    pub weigh_vectors: bool,
    /// The widest vectors that the vectorizers should use, if the target is not to choose.
    pub preferred_width: Option<crate::VectorWidth>,
    /// The upper halves of vector registers are cleared where other code may follow that is slowed by them.
    pub clears_upper_halves: bool,
    /// Straight-line code may be vectorized.
    pub vectorize_blocks: bool,
    /// A last call may become a jump, which takes the caller off the stack.
    pub sibling_calls: bool,
    /// A switch may become a table of jumps or of values.
    pub jump_tables: bool,
    /// Cleanups run when an exception or a cancellation unwinds the stack.
    pub exceptions: bool,
    pub unwind_tables: bool,
    pub keep_frame_pointer: bool,
    /// The prologue may be left out of the paths that need no frame.
    pub shrink_wrap: bool,
    /// A profile may move the function to `.text.hot` or `.text.unlikely`.
    pub reorder_functions: bool,
    /// A profile may move some of its blocks to `.text.unlikely`.
    pub partition_blocks: bool,
    /// Calls to another module go through the procedure linkage table, and not straight through the GOT.
    pub plt: bool,
    /// The function's address is a multiple of at least this.
    pub function_align: u32,
    pub patchable_entry: PatchableEntry,
    /// A call changes no register but those of its results.
    pub saves_all_registers: bool,
    /// There is no prologue and no epilogue: the function's inline assembly does all, and must itself return.
    pub is_naked: bool,
    /// Bit-fields are laid out as on Windows, in the records that do not say `gcc_struct`.
    pub microsoft_bit_fields: bool,
    pub asm_syntax: AsmSyntax,
    /// How a shared library finds its thread-local variables, if the target is not to choose.
    pub tls_dialect: Option<TlsDialect>,
    pub code_model: CodeModel,
    /// In the medium code model, a variable of more bytes may lie far from the code.
    pub large_data_threshold: u32,
    /// Inlining is wary of making the frame larger.
    pub conserves_stack: bool,
    /// The room of a local or a temporary may serve another once its block or expression has ended.
    pub reuses_stack: bool,
    pub machine: MachineRules,
    pub protections: Protections,
    pub stack_guard: StackGuard,
    pub sanitizing: Sanitizing,
    pub requests: Requests,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    #[default]
    O0,
    /// Only the optimizations that leave a debugger every statement and every variable.
    Og,
    O1,
    O2,
    O3,
    Os,
}

/// What a program may notice of floating-point arithmetic, besides its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FloatMode {
    /// No exception may be raised that the source would not raise.
    pub trapping: bool,
    /// The direction of rounding may be changed while the program runs.
    pub rounding: bool,
    /// `FENV_ACCESS`: besides those two, every exception that the source raises must be raised.
    pub environment: bool,
    /// A NaN may be signalling: whatever computes with one raises *invalid*, and gives a quiet one.
    pub signaling: bool,
    /// Results may differ from the strict ones.
    pub fast: bool,
    /// The math functions set `errno`.
    pub errno: bool,
}

impl FloatMode {
    pub const DEFAULT: FloatMode = FloatMode {
        trapping: true,
        rounding: false,
        environment: false,
        signaling: false,
        fast: false,
        errno: true,
    };

    #[inline]
    pub fn minds_exceptions(self) -> bool {
        self.trapping || self.environment
    }

    #[inline]
    pub fn minds_rounding(self) -> bool {
        self.rounding || self.environment
    }
}

/// Whether a product and a sum may be fused, and so rounded once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contraction {
    /// As [`crate::Module::contracts`] says.
    ByLanguage,
    Off,
    Fast,
}

impl Settings {
    /// Whether a slot may die before its function returns. The address sanitizer watches for that, reuse or not.
    #[inline]
    pub fn ends_lifetimes(&self) -> bool {
        self.reuses_stack || self.sanitizing.has_part(AddressParts::USE_AFTER_SCOPE)
    }

    pub fn contracts(&self, module: &crate::Module) -> bool {
        let is_allowed = match self.contraction {
            Contraction::ByLanguage => module.contracts || self.float.fast,
            Contraction::Off => false,
            Contraction::Fast => true,
        };
        is_allowed && !self.float.minds_rounding()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SignedOverflow {
    Undefined,
    Wraps,
    Traps,
}

/// How far apart the parts of a program may lie, which decides how code finds an address. It holds for a whole module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CodeModel {
    /// AArch64: everything lies within 1 MiB.
    Tiny,
    /// Within 2 GiB on x86-64, and 4 GiB on AArch64.
    Small,
    /// x86-64: in the highest 2 GiB of the address space.
    Kernel,
    /// x86-64: large variables may lie anywhere.
    Medium,
    /// Anything may lie anywhere.
    Large,
}

/// That of inline assembly, and of the text that `-S` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AsmSyntax {
    /// What the assembler starts with. On x86-64 that is AT&T's.
    Standard,
    Intel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TlsDialect {
    /// Code calls `__tls_get_addr`.
    Traditional,
    /// Code calls a function that the loader has chosen for the variable.
    Descriptors,
}

/// Instructions that do nothing, for a tool to overwrite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PatchableEntry {
    pub count: u16,
    /// How many of them stand before the function's address.
    pub before: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Protections {
    pub stack_protector: StackProtector,
    /// The shortest array of characters that [`StackProtector::Buffers`] guards.
    pub smallest_buffer: u32,
    /// Touch each page as the stack grows, so that it cannot jump its guard.
    pub probe_stack: bool,
    /// Mark every place that an indirect call or jump may reach: x86-64's IBT, AArch64's BTI.
    pub track_branches: bool,
    /// x86-64: promise that every return goes where its call came from.
    pub shadow_stack: bool,
    /// AArch64: authenticate the return address.
    pub sign_return: SignReturn,
    /// AArch64: sign it with the key B, and not with A.
    pub signs_with_b_key: bool,
    pub zero_registers: ZeroRegisters,
    /// x86-64: how indirect calls and jumps are made.
    pub indirect_branch: Thunk,
    /// x86-64: how returns are made.
    pub function_return: Thunk,
    /// x86-64: no indirect call or jump takes its target straight from memory.
    pub branches_by_register: bool,
    /// x86-64: a call of a thunk is a byte longer, so that a kernel has room to patch in `lfence; call *%r11`.
    pub pads_thunk_calls: bool,
    /// x86-64: `int3` follows each return, and stops the processor from speculating in a straight line.
    pub traps_after_return: bool,
    /// The same for each indirect jump.
    pub traps_after_jump: bool,
    /// What a local without an initializer is filled with.
    pub local_fill: LocalFill,
}

/// Which functions get a canary. Each choice guards all that the one before it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum StackProtector {
    None,
    /// Those with the `stack_protect` attribute, which the front end turns into `All`.
    Explicit,
    /// Those with a long array of characters, or room allocated at run time.
    Buffers,
    /// Those with any array, or any local whose address is taken.
    Strong,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SignReturn {
    Never,
    /// In the functions that save it on the stack.
    WhenSaved,
    Always,
}

/// Which of the registers that a call may change are zeroed on return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ZeroRegisters {
    Skip,
    UsedGeneralArguments,
    UsedGeneral,
    UsedArguments,
    Used,
    AllGeneralArguments,
    AllGeneral,
    AllArguments,
    All,
}

/// Where the retpoline is that replaces a jump whose target could be mispredicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Thunk {
    /// There is none.
    Keep,
    Shared,
    Inline,
    /// In another object.
    External,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LocalFill {
    Uninitialized,
    Zero,
    Pattern,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            level: Level::O0,
            features: Features::default(),
            general_registers_only: false,
            float: FloatMode::DEFAULT,
            contraction: Contraction::ByLanguage,
            signed_overflow: SignedOverflow::Undefined,
            strict_aliasing: true,
            builtins: true,
            null_is_no_object: true,
            inline: true,
            inline_unhinted: true,
            interprocedural: true,
            remove_dead_stores: true,
            merge_accesses: true,
            merge_tails: true,
            preferred_width: None,
            clears_upper_halves: true,
            vectorize: true,
            weigh_vectors: true,
            vectorize_blocks: true,
            sibling_calls: true,
            jump_tables: true,
            exceptions: false,
            unwind_tables: true,
            keep_frame_pointer: false,
            shrink_wrap: true,
            reorder_functions: true,
            partition_blocks: true,
            plt: true,
            function_align: 1,
            patchable_entry: PatchableEntry::default(),
            saves_all_registers: false,
            is_naked: false,
            microsoft_bit_fields: false,
            asm_syntax: AsmSyntax::Standard,
            tls_dialect: None,
            code_model: CodeModel::Small,
            large_data_threshold: 1 << 16,
            conserves_stack: false,
            reuses_stack: true,
            machine: MachineRules::default(),
            protections: Protections::default(),
            stack_guard: StackGuard::default(),
            sanitizing: Sanitizing::default(),
            requests: Requests::default(),
        }
    }
}

impl Default for Protections {
    fn default() -> Protections {
        Protections {
            stack_protector: StackProtector::None,
            smallest_buffer: 8,
            probe_stack: false,
            track_branches: false,
            shadow_stack: false,
            sign_return: SignReturn::Never,
            signs_with_b_key: false,
            zero_registers: ZeroRegisters::Skip,
            indirect_branch: Thunk::Keep,
            function_return: Thunk::Keep,
            branches_by_register: false,
            pads_thunk_calls: false,
            traps_after_return: false,
            traps_after_jump: false,
            local_fill: LocalFill::Uninitialized,
        }
    }
}
