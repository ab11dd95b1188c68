//! The finished code of one function, which does not depend on where it will be placed.

use limpide_ir::debug::code::DebugCode;
use limpide_ir::{GlobalId, GuardKind, InstId, Module, Settings};
use limpide_source::Loc;

use crate::parts::CodePart;
use crate::pool::Pool;
use crate::reg::Reg;
use crate::report::BackEndReport;

index_vec::define_index_type! {
    /// A place in one function's code, or in its pool of constants and jump tables.
    pub struct Label = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// Something that code names and the linker finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CodeSymbol {
    Global(GlobalId),
    Runtime(Runtime),
    /// A label of this function.
    Label(GlobalId, Label),
}

/// What generated code needs of the system's libraries, whether or not the unit declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runtime {
    CopyMemory,
    FillMemory,
    StackCheckFailed,
    StackGuard,
    ThreadAddress,
    /// Runs the landing pads of C functions for the unwinder.
    Personality,
    IndirectThunk,
    ReturnThunk,
    /// The address sanitizer's reports.
    ReportRead,
    ReportWrite,
    /// The start of the global offset table, which the linker defines.
    OffsetTable,
    /// What `-pg -mfentry` calls.
    EntryProfiler,
}

impl Runtime {
    pub const ALL: [Runtime; 12] = [
        Runtime::CopyMemory,
        Runtime::FillMemory,
        Runtime::StackCheckFailed,
        Runtime::StackGuard,
        Runtime::ThreadAddress,
        Runtime::Personality,
        Runtime::IndirectThunk,
        Runtime::ReturnThunk,
        Runtime::ReportRead,
        Runtime::ReportWrite,
        Runtime::OffsetTable,
        Runtime::EntryProfiler,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Runtime::CopyMemory => "memmove",
            Runtime::FillMemory => "memset",
            Runtime::StackCheckFailed => "__stack_chk_fail",
            Runtime::StackGuard => "__stack_chk_guard",
            Runtime::ThreadAddress => "__tls_get_addr",
            Runtime::Personality => "__gcc_personality_v0",
            Runtime::IndirectThunk => "__x86_indirect_thunk_r11",
            Runtime::ReturnThunk => "__x86_return_thunk",
            Runtime::ReportRead => "__asan_report_load_n",
            Runtime::ReportWrite => "__asan_report_store_n",
            Runtime::OffsetTable => "_GLOBAL_OFFSET_TABLE_",
            Runtime::EntryProfiler => "__fentry__",
        }
    }

    /// The same, unless the unit's flags give another.
    pub fn name_in(self, module: &Module) -> &str {
        let guard = &module.settings.stack_guard;
        match &guard.symbol {
            Some(name) if self == Runtime::StackGuard && guard.kind != GuardKind::Global => {
                name.as_str()
            }
            _ => self.name(),
        }
    }
}

/// A change in how to find the caller's frame, which holds from here on. The *frame address* is the value that the
/// stack pointer had just before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unwind {
    /// The frame address is this register plus this offset.
    FrameAddress(Reg, i32),
    /// Only the offset changes.
    FrameOffset(i32),
    /// The caller's value of the register lies at this offset from the frame address.
    Saved(Reg, i32),
    /// The register holds the caller's value again.
    Restored(Reg),
    /// Pushes all rules, as before an epilogue that other code follows.
    Remember,
    /// Pops them.
    Recall,
    /// The return address becomes signed, or stops being so.
    ToggleSigned,
}

/// A fact about the place where it is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Unwind(Unwind),
    /// The code from here on comes from this source position.
    Position(Loc),
    /// The address of a label that is a global.
    Global(GlobalId),
    /// The code from here on comes from this instruction.
    Inst(InstId),
    /// A call returns here, unless an exception leaves it for a landing pad.
    GuardedReturn,
    /// The call of the profiler starts here, and is to be listed.
    ProfilerCall,
    /// The pads come in the same order as their calls.
    LandingPad,
    /// The [cold part](crate::parts) starts here.
    ColdPart,
    /// The next entry of the [trace](crate::debug::trace) starts here.
    Point,
    /// The latest instruction has been merged into one that lies before so many points.
    MovedUp {
        passed_points: u32,
        writes_memory: bool,
    },
}

impl Mark {
    pub(crate) fn is_for_debugger(self) -> bool {
        matches!(self, Mark::Inst(_) | Mark::Point | Mark::MovedUp { .. })
    }
}

/// A field of an instruction that the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeRelocation {
    pub offset: u32,
    /// The ELF relocation type.
    pub kind: u32,
    pub symbol: CodeSymbol,
    pub addend: i64,
}

/// How much of the stack a function takes, without what it calls.
#[derive(Clone, Copy, Debug)]
pub struct StackUse {
    /// All that is fixed, from the return address on.
    pub bytes: u64,
    /// Its variables and spills alone.
    pub local_bytes: u64,
    /// It takes more by `alloca` or for a variable-length array.
    pub is_dynamic: bool,
}

#[derive(Clone, Debug)]
pub struct FunctionCode {
    pub(crate) global: GlobalId,
    /// Machine code, or assembly text. Offsets count its bytes in both cases.
    pub(crate) body: Vec<u8>,
    pub(crate) is_text: bool,
    pub(crate) settings: Settings,
    pub(crate) has_landing_pads: bool,
    /// It is called through code on the stack.
    pub(crate) has_trampoline: bool,
    pub(crate) align: u32,
    pub(crate) stack_use: Option<StackUse>,
    pub(crate) pool: Pool,
    /// The hot and the cold one, if it is split.
    pub(crate) parts: Option<Box<[CodePart; 2]>>,
    /// Both sorted by offset.
    pub(crate) marks: Vec<(u32, Mark)>,
    pub(crate) relocations: Vec<CodeRelocation>,
    /// Present with `-g`.
    pub(crate) debug: Option<Box<DebugCode>>,
    pub(crate) report: Option<Box<BackEndReport>>,
}

impl FunctionCode {
    pub fn global(&self) -> GlobalId {
        self.global
    }

    /// The machine code or the assembly text.
    pub fn instructions(&self) -> &[u8] {
        &self.body
    }

    /// The offset just past the last instruction.
    pub(crate) fn end(&self) -> u32 {
        self.body.len() as u32
    }

    /// Whether a part of the body takes room in memory. In text, labels do not.
    pub(crate) fn has_instructions(&self, part: std::ops::Range<u32>) -> bool {
        let part = &self.body[part.start as usize..part.end as usize];
        if !self.is_text {
            return !part.is_empty();
        }
        let mut lines = part.split(|&byte| byte == b'\n');
        lines.any(|line| !line.trim_ascii().is_empty() && !line.ends_with(b":"))
    }

    /// The function's constants and jump tables, as assembly text.
    pub fn pool_text(&self) -> Vec<u8> {
        self.pool.text(self.global)
    }

    pub fn stack_use(&self) -> Option<StackUse> {
        self.stack_use
    }

    pub fn report(&self) -> Option<&BackEndReport> {
        self.report.as_deref()
    }

    /// In bytes, unless the code is still text.
    pub fn size(&self) -> Option<u64> {
        let gap = self.gap().unwrap_or_default();
        (!self.is_text).then_some((self.body.len() - gap.len()) as u64)
    }

    /// Facts about offsets in the instructions, in order.
    pub fn marks(&self) -> &[(u32, Mark)] {
        &self.marks
    }
}
