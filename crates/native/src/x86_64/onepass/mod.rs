//! Unoptimized x86-64 code, in one pass over the IR.
//!
//! Every variable stays in the home that [`crate::onepass`] gave it. `rax`, `r11`, `xmm14` and `xmm15` are nobody's
//! home, so any instruction may use them. The pass looks one instruction ahead: a result that only the next
//! instruction reads can become its memory operand, its address or its flags, and need never be computed alone.

mod arithmetic;
mod calls;
mod control;
mod frame;
mod intrinsics;
mod memory;
mod values;
mod vector;

use super::assembler::Assembler;
use super::inst::{Inst as X86, PlainOp};
use super::operand::{Base, Mem};
use super::regs::*;
use super::sequences::Emit;
use crate::code::{Label, Mark};
use crate::onepass::{Flow, Homes, Lives, Registers};
use crate::options::Options;
use crate::reg::{Reg, RegClass, RegSet};
use crate::switch;
use frame::Frame;
use index_vec::IndexVec;
use intrinsics::Hazards;
use limpide_analysis::SlotLayout;
use limpide_ir::Settings;
use limpide_ir::{Block, Function, Inst, InstId, Module, Slot, Var};
use limpide_source::{Diagnostic, Stage};
use values::Value;

const FLOAT_SCRATCH: Reg = xmm(15);

/// What the shared sequences may borrow, in order. An instruction that needs more than two integer registers must
/// say so in [`Hazards`].
const BORROWABLE: [&[Reg]; 2] = [&[R11, RAX, RCX, RDX], &[FLOAT_SCRATCH, xmm(14)]];

static REGISTERS: Registers = Registers {
    temporaries: [
        &[RCX, RDX, RDI, RSI, R8, R9, R10],
        &[
            xmm(0),
            xmm(1),
            xmm(2),
            xmm(3),
            xmm(4),
            xmm(5),
            xmm(6),
            xmm(7),
        ],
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
pub struct Workspace {
    flow: Flow,
    lives: Lives,
    homes: Homes,
    layout: SlotLayout,
    slots: IndexVec<Slot, (Reg, i32)>,
    switch: switch::Plan,
}

struct Translator<'a, 'out> {
    module: &'a Module,
    func: &'a Function,
    options: &'a Options,
    out: &'a mut Assembler<'out>,
    flow: &'a Flow,
    lives: &'a Lives,
    homes: &'a mut Homes,
    layout: &'a mut SlotLayout,
    slots: &'a mut IndexVec<Slot, (Reg, i32)>,
    switch: &'a mut switch::Plan,
    frame: Frame,
    /// Blocks have consecutive labels.
    first_label: Label,
    next_block: Option<Block>,
    /// What follows the current instruction in its block. Taking it into the current one moves this on.
    next: Option<InstId>,
    /// The result of the instruction before, left for the current one to compute.
    deferred: Option<(Var, Value)>,
    /// How many registers of each class the current instruction has borrowed.
    borrowed: [u8; 2],
}

pub fn compile(
    module: &Module,
    func: &Function,
    options: &Options,
    space: &mut Workspace,
    out: &mut Assembler,
) -> Result<(), Diagnostic> {
    let Workspace {
        flow,
        lives,
        homes,
        layout,
        slots,
        switch,
    } = space;
    let reserved = frame::reserved_registers(func);
    flow.compute(func, !options.debug);
    lives.compute(
        func,
        flow,
        &Hazards {
            module,
            options,
            reserved,
        },
    );
    let variables = homes.assign_registers(func, flow, lives, &REGISTERS, reserved);
    let saved = variables.union(CALLER_SAVED).intersection(preserved(func));
    let frame = Frame::new(saved, out.new_label());
    let first_label = out.buffer.new_labels(func.blocks.len());
    let (next_block, next, deferred, borrowed) = (None, None, None, [0; 2]);
    Translator {
        module,
        func,
        options,
        out,
        flow,
        lives,
        homes,
        layout,
        slots,
        switch,
        frame,
        first_label,
        next_block,
        next,
        deferred,
        borrowed,
    }
    .function()
}

impl<'a> Translator<'a, '_> {
    fn function(mut self) -> Result<(), Diagnostic> {
        let (func, flow) = (self.func, self.flow);
        let error = |at, message| Diagnostic::error(Stage::Semantic, at, message);
        self.enter();
        let mut labels = flow.labels.iter().peekable();
        for (rank, ranked) in flow.ranked.iter().enumerate() {
            self.next_block = flow.ranked.get(rank + 1).map(|next| next.block);
            if rank > 0 {
                self.emit(X86::Label(self.label(ranked.block)));
            }
            while let Some(label) = labels.next_if(|label| label.0 as usize == rank) {
                self.emit(X86::GlobalLabel(label.1));
            }
            self.next = func.first(ranked.block);
            while let Some(id) = self.next {
                (self.next, self.borrowed) = (func.next(id), [0; 2]);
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
    #[inline]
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

    /// The next instruction, if it is the only one to read `var`.
    #[inline]
    fn sole_reader(&self, var: Var) -> Option<&'a Inst> {
        let func = self.func;
        self.next
            .filter(|_| self.lives.is_fleeting(var))
            .map(|id| &func[id])
    }

    /// Counts the next instruction as done.
    #[inline]
    fn absorb_next(&mut self) {
        self.next = self.next.and_then(|id| self.func.next(id));
    }
}

impl Emit for Translator<'_, '_> {
    #[inline]
    fn emit(&mut self, inst: X86) {
        self.out.emit(inst);
    }

    fn temp(&mut self, class: RegClass) -> Reg {
        let borrowed = &mut self.borrowed[class as usize];
        *borrowed += 1;
        BORROWABLE[class as usize][usize::from(*borrowed) - 1]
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
