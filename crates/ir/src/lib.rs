//! Three-address code: the one representation that every front end produces and every back end reads.
//!
//! A [`Module`] holds [`Global`]s and [`Function`]s. A function is a list of blocks of [`Inst`]s over typed
//! variables that may be assigned many times, plus stack slots for whatever has its address taken. SSA form is
//! the same code with one assignment to each variable, and phis.
//!
//! ```text
//! while (i < n)             L1: if i >= n goto L2           L1: i.1 = phi(L0: 0, L3: i.2)
//!     i = i + 1;                i = i + 1                       if i.1 >= n goto L2
//!                               goto L1                     L3: i.2 = i.1 + 1
//!                                                               goto L1
//! ```
//!
//! Read [`Inst`] first, then [`Function`] and [`Module`]. docs/semantics.md says what the code means.
//!
//! Front ends have already applied the calling convention, so there are no aggregates here: only scalars,
//! by-value copies, hidden result pointers and multi-value returns.

mod asm;
mod builder;
mod call;
mod compact;
pub mod debug;
pub mod edges;
mod effects;
mod float_fold;
pub mod fold;
pub mod format;
mod fragment;
mod function;
mod inst;
mod intrinsic;
mod machine;
mod memory;
mod module;
mod op;
mod operand;
mod outline;
mod profile;
mod remark;
pub mod renumber;
mod scope;
mod settings;
mod shadow;
mod target;
pub mod text;
mod textbook_array;
mod types;
mod vector;
pub mod vendor;
mod verify;

pub use asm::{Asm, AsmExits, AsmOperand, AsmPlace};
pub use builder::Builder;
pub use call::{Abi, Arg, Call, CallFlags, PassMode, Signature};
pub use effects::Effects;
pub use fragment::{Fragment, Input, Output, ValueKind};
pub use function::{
    Block, BlockData, Function, InstId, Param, Slot, SlotContents, SlotData, Var, VarData,
};
pub use inst::{Hint, IndirectJump, Inst, Select, Switch, SwitchCase, Test};
pub use intrinsic::{AtomicOp, Intrinsic, IntrinsicCall, MemoryOrder, X87Op};
pub use machine::{MachineOp, MachineSignature};
pub use memory::{Access, Address, AliasClass, AliasTag};
pub use module::{
    AllocationSize, Attributes, CallDiagnostic, Data, DataRef, DataRefKind, Definition, Global,
    GlobalId, GlobalKind, HostNames, Initializer, Linkage, Linking, Module, Visibility,
};
pub use op::{BinaryOp, Cond, Conversion, UnaryOp};
pub use operand::Operand;
pub use outline::{SourceOutline, StatementStart};
pub use profile::{FunctionProfile, LikelyCallee, Probability};
pub use remark::{Remark, RemarkKind};
pub use scope::{Scope, Scopes};
pub use settings::{
    AddressParts, AsmSyntax, CodeModel, Contraction, FaultAction, Features, FloatMode, GuardKind,
    GuardRegister, Level, LocalFill, MachineRules, PatchableEntry, ProfilerCall, Protections,
    Sanitizers, Sanitizing, Settings, ShortName, SignReturn, SignedOverflow, StackGuard,
    StackProtector, Thunk, TlsDialect, ZeroRegisters,
};
pub use shadow::{AccessCheck, AccessKind, DeclarationSite, DeclarationSites, GRANULE};
pub use target::aarch64 as arm;
pub use target::versions::{FunctionVersion, ProcessorProbe};
pub use target::wasm32 as wasm;
pub use target::x86_64::instructions as x86;
pub use target::x86_64::recipes as x86_recipes;
pub use target::x86_64::registers::REGISTER_NAMES as X86_REGISTER_NAMES;
pub use target::{Profiler, Target};
pub use textbook_array::{ArrayOutput, TextbookArray};
pub use types::Type;
pub use vector::{
    LaneOp, VectorAccess, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE, shuffled_lanes,
};
pub use verify::{VerifyError, verify, verify_module};
