//! Unoptimized x86-64 code, in one pass over the IR.
//!
//! Every variable stays in the home that [`crate::onepass`] gave it. `rax`, `r11`, `xmm14` and
//! `xmm15` are nobody's home, so any instruction may use them as scratch registers.
//!
//! The pass looks one instruction ahead. A result that only the next instruction reads can be
//! *deferred*: it becomes that instruction's memory operand or address, and is never computed
//! alone. Or the next instruction is *absorbed*, as a copy of the result or a branch on it is.
//!
//! ```text
//! t1 = i << 2
//! t2 = a + t1
//! t3 = load t2          →     addl (%rdi,%rsi,4), %r10d
//! t4 = total + t3
//! total = t4
//! ```

mod arithmetic;
mod calls;
mod clobbers;
mod control;
mod frame;
mod inline_asm;
mod intrinsics;
mod machine;
mod memory;
mod parallel_move;
mod switch;
mod values;
mod vector;

use super::assembler::Assembler;
use super::inst::{Inst as X86, PlainOp};
use super::operand::{Base, Cc, Mem};
use super::regs::*;
use super::sequences::{Emit, is_wide};
use crate::code::{Label, Mark};
use crate::onepass::{JumpThreading, LiveIntervals, RankedFlow, RegisterPools, VariableHomes};
use crate::options::NativeOptions;
use crate::reg::{Reg, RegClass, RegSet};
use crate::switch::SwitchPlan;
use clobbers::Clobbers;
use frame::OnePassFrame;
pub use frame::reserved_registers;
use index_vec::IndexVec;
use limpide_analysis::SlotLayout;

use super::elf::dwarf_register;
use limpide_ir::debug::code::FramePlace;
use limpide_ir::{Block, Function, Inst, InstId, Level, Module, Settings, Slot, Var};
use limpide_source::{Diagnostic, Stage};
use values::OperandValue;

const FLOAT_SCRATCH: Reg = xmm(15);
const SECOND_FLOAT_SCRATCH: Reg = xmm(14);

/// What the shared sequences may borrow, in order. An instruction that needs more than two integer
/// registers must say so in [`Clobbers`].
const BORROWABLE: [&[Reg]; 2] = [
    &[R11, RAX, RCX, RDX],
    &[FLOAT_SCRATCH, SECOND_FLOAT_SCRATCH],
];

static REGISTERS: RegisterPools = RegisterPools {
    temporaries: [
        &[RCX, RDX, RDI, RSI, R8, R9, R10],
        SYSTEM_V.arguments[RegClass::Float as usize],
    ],
    variables: [
        &[R10, R9, R8, RSI],
        &[
            xmm(8),
            xmm(9),
            xmm(10),
            xmm(11),
            xmm(12),
            xmm(13),
            xmm(7),
            xmm(6),
        ],
    ],
    arguments: RegSet::of(&[RDI, RSI, R8, R9])
        .union(XMM_REGS)
        .without(RegSet::of(BORROWABLE[1])),
    callee_saved: &[RBX, R12, R13, R14, R15],
};

/// Memory that is reused from function to function.
#[derive(Default)]
pub struct OnePassWorkspace {
    flow: RankedFlow,
    intervals: LiveIntervals,
    homes: VariableHomes,
    layout: SlotLayout,
    slots: IndexVec<Slot, (Reg, i32)>,
    switch: SwitchPlan,
}

impl OnePassWorkspace {
    /// Where the slots of the latest function are.
    pub fn slot_places(&self) -> Vec<FramePlace> {
        let place = |&(base, offset)| FramePlace::Register(dwarf_register(base), offset);
        self.slots.iter().map(place).collect()
    }
}

struct Translator<'a, 'out> {
    module: &'a Module,
    func: &'a Function,
    options: &'a NativeOptions,
    /// The code keeps the shape of the source.
    is_debugged: bool,
    out: &'a mut Assembler<'out>,
    flow: &'a RankedFlow,
    intervals: &'a LiveIntervals,
    homes: &'a mut VariableHomes,
    layout: &'a mut SlotLayout,
    /// The base register and offset of each slot.
    slots: &'a mut IndexVec<Slot, (Reg, i32)>,
    switch: &'a mut SwitchPlan,
    frame: OnePassFrame,
    /// The registers that hold one thing throughout.
    reserved: RegSet,
    /// Blocks have consecutive labels.
    first_label: Label,
    next_block: Option<Block>,
    /// What follows the current instruction in its block. Taking it into the current one moves this
    /// on.
    next: Option<InstId>,
    /// The result of the instruction before, left for the current one to compute.
    deferred: Option<(Var, OperandValue)>,
    /// How many registers of each class the current instruction has borrowed.
    borrowed: [u8; 2],
    /// Some variable is a wide vector, so that the upper halves of the registers may be in use anywhere.
    clears_upper_halves: bool,
}

pub fn compile(
    module: &Module,
    func: &Function,
    options: &NativeOptions,
    space: &mut OnePassWorkspace,
    out: &mut Assembler,
) -> Result<(), Diagnostic> {
    let OnePassWorkspace {
        flow,
        intervals,
        homes,
        layout,
        slots,
        switch,
    } = space;
    let reserved = frame::reserved_registers(module, func);
    // In an optimized unit, a function comes this way in order to be debugged, and `-g` must not change its code.
    let is_debugged = options.debug || module.settings.level != Level::O0;
    let threading = if is_debugged {
        JumpThreading::ComputedGotoOnly
    } else {
        JumpThreading::Everywhere
    };
    flow.compute(func, threading);
    let clobbers = Clobbers {
        module,
        options,
        settings: &func.settings,
        reserved,
    };
    intervals.compute(func, flow, &clobbers);
    let variables = homes.assign_registers(func, flow, intervals, &REGISTERS, reserved);
    let saved = variables.union(CALLER_SAVED).intersection(preserved(func));
    let frame = OnePassFrame::new(saved, out.new_label());
    let first_label = out.buffer.new_labels(func.blocks.len());

    Translator {
        module,
        func,
        options,
        is_debugged,
        out,
        flow,
        intervals,
        homes,
        layout,
        slots,
        switch,
        frame,
        reserved,
        first_label,
        next_block: None,
        next: None,
        deferred: None,
        borrowed: [0; 2],
        clears_upper_halves: func.settings.features.has_avx()
            && func.settings.clears_upper_halves
            && func.vars.indices().any(|var| is_wide(func.type_of(var))),
    }
    .function()
}

impl<'a> Translator<'a, '_> {
    fn function(mut self) -> Result<(), Diagnostic> {
        let func = self.func;
        let flow = self.flow;
        let error = |at, message| Diagnostic::error(Stage::Semantic, at, message);
        self.enter();
        let mut labels = flow.labels.iter().peekable();
        for (rank, ranked) in flow.ranked.iter().enumerate() {
            self.next_block = flow.ranked.get(rank + 1).map(|next| next.block);
            if rank > 0 {
                self.emit(X86::Label(self.label(ranked.block)));
            }
            while let Some(label) = labels.next_if(|label| label.rank as usize == rank) {
                self.emit(X86::GlobalLabel(label.global));
            }
            self.next = func.first(ranked.block);
            while let Some(id) = self.next {
                self.next = func.next(id);
                self.borrowed = [0; 2];
                if self.options.wants_positions() {
                    self.out.buffer.position(func.loc(id));
                    self.out.buffer.mark(Mark::Inst(id));
                }
                self.instruction(&func[id])
                    .map_err(|message| error(func.loc(id), message))?;
            }
        }
        self.finish_frame()
            .map_err(|message| error(func.at, message))
    }

    /// An error is the message for the user.
    #[inline(always)]
    fn instruction(&mut self, inst: &'a Inst) -> Result<(), String> {
        match *inst {
            Inst::Copy { dst, value } => self.copy(dst, value),
            Inst::Unary { dst, op, ty, value } => self.unary(dst, op, ty, value),
            Inst::Binary {
                dst,
                op,
                ty,
                left,
                right,
                ..
            } => self.binary(dst, op, ty, left, right),
            Inst::Convert {
                dst,
                op,
                from,
                to,
                value,
            } => self.convert(dst, op, from, to, value),
            Inst::Compare { dst, test } => self.compare(dst, test),
            Inst::Select(ref select) => self.select(select),
            Inst::Load {
                dst,
                address,
                access,
            } => self.load_instruction(dst, address, access),
            Inst::Store {
                address,
                value,
                access,
            } => self.store_instruction(address, value, access.ty),
            Inst::CopyMemory { to, from, size, .. } => self.copy_memory(to, from, size),
            Inst::FillMemory { to, byte, size, .. } => self.fill_memory(to, byte, size),
            Inst::Call(ref call) => return self.call(call),
            Inst::Intrinsic(ref call) => return self.intrinsic(call),
            Inst::Asm(ref asm) => return self.inline_asm(asm),
            Inst::Phi { .. } => unreachable!("code in SSA form takes the optimizing path"),
            Inst::Jump(target) => self.jump(target),
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => self.branch(test, then, otherwise),
            Inst::Switch(ref switch) => self.switch(switch),
            Inst::IndirectJump(ref jump) => self.computed_goto(jump.address),
            Inst::Return(ref values) => self.return_values(values),
            Inst::Unreachable => self.emit(X86::Plain(PlainOp::Trap)),
        }
        Ok(())
    }

    #[inline]
    fn label(&self, block: Block) -> Label {
        self.first_label + block.index()
    }

    #[inline(always)]
    fn emit_branch(&mut self, cc: Cc, target: Label) {
        self.emit(X86::Branch { cc, target });
    }

    /// The next instruction, if it is the only one to read `var`.
    #[inline(always)]
    fn sole_reader(&self, var: Var) -> Option<&'a Inst> {
        let func = self.func;
        self.next
            .filter(|_| self.intervals.is_read_only_by_next(var))
            .map(|id| &func[id])
    }

    /// Counts the next instruction as done.
    #[inline]
    fn absorb_next(&mut self) {
        self.next = self.next.and_then(|id| self.func.next(id));
    }
}

impl Emit for Translator<'_, '_> {
    #[inline(always)]
    fn emit(&mut self, inst: X86) {
        self.out.emit(inst);
    }

    fn temp(&mut self, class: RegClass) -> Reg {
        let count = &mut self.borrowed[class as usize];
        let reg = BORROWABLE[class as usize][usize::from(*count)];
        *count += 1;
        reg
    }

    fn constant(&mut self, bytes: &[u8]) -> Mem {
        Mem::new(Base::Label(self.out.constant(bytes)), 0)
    }

    fn settings(&self) -> &Settings {
        &self.func.settings
    }

    fn scratch(&mut self) -> Mem {
        *self
            .frame
            .scratch
            .get_or_insert_with(|| Mem::at(RBP, self.homes.frame.take(16, 8)))
    }
}
