//! What the [driver](super::compile) asks of a processor.
//!
//! A processor is a value that lives while one function is compiled, and holds its assembler. It implements four
//! traits, each in a file of its own folder:
//!
//! | Trait | Says | File |
//! |---|---|---|
//! | [`Cpu`] | Which registers and operations there are, and which [patterns](super::patterns) select them | `mod.rs` |
//! | [`Rewriting`] | Which instructions copy, spill and reload | `rewrite.rs` |
//! | [`Framing`] | What a frame looks like | `frame.rs` |
//! | [`Emission`] | How labels, jumps and operations reach the assembler | `emit.rs` |
//!
//! None of them decides an order: they only answer.

use super::frame::{FrameNeeds, FramePlan};
use super::rewrite::{AllocatedCode, AllocatedOp, CodeRewriter, Transfer};
use super::{MachineBody, MachineBuilder, MachineFunction, Operation, Pin};
use crate::buffer::Buffer;
use crate::code::{FunctionCode, Label};
use crate::convention::Conventions;
use crate::debug::trace::Behaviour;
use crate::reg::{Reg, RegSet};
use crate::report;
use limpide_ir::debug::code::FramePlace;
use limpide_ir::{InstId, Settings, Type};
use limpide_source::Diagnostic;

pub trait Cpu: Sized {
    /// An instruction, or a fixed sequence of them.
    type Op: Operation;
    /// What a conditional branch can ask.
    type Condition: Copy;

    const CONVENTIONS: Conventions;
    const STACK_POINTER: Reg;
    const FRAME_POINTER: Reg;
    /// The registers that a function must save in its frame before it changes them.
    const CALLEE_SAVED: RegSet;
    /// Those of them of which a call preserves only the lowest eight bytes.
    const HALF_SAVED: RegSet = RegSet::EMPTY;
    /// The registers of [`RegBank::Mask`](crate::reg::RegBank::Mask).
    const MASKS: RegSet = RegSet::EMPTY;

    /// The registers that the allocator may use, unless the frame takes them.
    fn allocatable(settings: &Settings) -> RegSet;

    /// Notes, once all is selected, which virtual registers must do without some of those.
    fn restrict_registers(&self, _machine: &mut MachineFunction<Self::Op>) {}

    /// Where labels, constants and jump tables are made.
    fn buffer(&mut self) -> &mut Buffer;

    /// Calls [`super::select()`] with the processor's patterns.
    fn select(build: MachineBuilder<Self::Op>) -> Result<FrameNeeds, Diagnostic>;

    fn classify(op: &Self::Op) -> OpClass<Self::Condition>;

    /// The number by which a debugger knows a physical register.
    fn dwarf_register(reg: Reg) -> u16;

    /// The text of an operation over virtual registers, for a view.
    fn describe(&self, op: &Self::Op) -> String;
}

/// As much of an operation's meaning as the shared code needs.
#[derive(Clone, Copy)]
pub enum OpClass<Condition> {
    Plain,
    /// Has no code. It only told the allocator that registers are overwritten.
    Marker,
    Call,
    InlineAsm,
    /// Stops the program.
    Trap,
    /// Takes the block's first edge if the condition holds, and its second if not.
    Branch(Condition),
    /// The indirect jump of a `switch`.
    TableJump,
    ComputedGoto,
    Return,
    TailCall,
}

/// The code that an allocation asks for. See [`super::rewrite`].
pub trait Rewriting: Cpu {
    /// Adds an operation whose registers are physical now. If one operand was left in a slot, as
    /// [`Operation::visit_registers`] allowed, it is still virtual and `spilled` is that slot.
    fn add_operation(code: &mut CodeRewriter<Self>, op: Self::Op, spilled: Option<u32>);

    /// Puts a constant of the pool in the place of the one operand that is still virtual.
    fn fold_constant(_op: &mut Self::Op, _label: Label) {
        unreachable!("no instruction of this processor has a memory operand");
    }

    /// Adds the code of a transfer. It may change neither the flags nor another allocatable register.
    fn add_transfer(code: &mut CodeRewriter<Self>, transfer: Transfer, ty: Type);

    /// Whether an operation names a slot or the stack pointer. It is not changed.
    fn uses_stack(op: &mut Self::Op) -> bool;

    /// Improves the operations from `start` on, which are those of one block or edge.
    fn peephole(_ops: &mut Vec<AllocatedOp<Self::Op>>, _start: usize) {}

    /// Makes the changes that need to see the whole function's rewritten code.
    fn review(&self, _body: &MachineBody, _code: &mut AllocatedCode<Self::Op>) {}
}

/// The stack frame, around the [slots](super::slots) that the shared code has laid out.
pub trait Framing: Cpu {
    type Frame<'f>;

    /// The register from which slots are addressed, in a frame that is aligned to `align`.
    fn slot_base(needs: &FrameNeeds, align: u32) -> Reg;

    fn lay_out_frame<'f>(&self, plan: FramePlan<'f>) -> Self::Frame<'f>;

    /// Replaces the slots that an operation names by their addresses.
    fn resolve_slots(frame: &Self::Frame<'_>, op: &mut Self::Op);

    /// Where a debugger finds a slot.
    fn slot_place(frame: &Self::Frame<'_>, slot: u32) -> FramePlace;

    /// Whether it is possible, and of any use, to put off the prologue of a frame without a frame pointer.
    fn may_shrink_wrap(frame: &Self::Frame<'_>) -> bool;

    fn prologue(&mut self, frame: &Self::Frame<'_>);

    /// Tells the unwinder whether the code that follows has the frame.
    fn tell_unwinder(&mut self, frame: &Self::Frame<'_>, state: FrameState);

    /// The frame, for a view.
    fn describe_frame(&self, frame: &Self::Frame<'_>) -> report::FrameReport;
}

/// Whether the prologue has run. With shrink-wrapping, that differs from block to block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameState {
    Absent,
    Present,
}

/// Writing the finished code. See [`super::finish`].
pub trait Emission: Framing {
    /// The most operations that are copied to save one jump.
    const MAX_DUPLICATED_OPS: usize;
    /// Whether a conditional branch can reach another section, wherever the linker puts that.
    const HAS_FAR_BRANCHES: bool;
    /// Whether a block that is only jumped to is worth [padding](super::alignment).
    const ALIGNS_JUMP_TARGETS: bool;

    /// What comes before the prologue, in a function whose code names the registers in `used`.
    fn begin(&mut self, used: RegSet);

    /// What comes after the last block: the landing pads, and the slow paths of checks.
    fn end(&mut self, frame: &Self::Frame<'_>);

    /// Gives the code, or a message for the user.
    fn finish(self) -> Result<FunctionCode, &'static str>;

    /// Leaves a [`Mark::Point`](crate::code::Mark::Point) here.
    fn mark_point(&mut self);

    /// Whether an operation of the plain class is more than that to a debugger.
    fn behaviour(op: &Self::Op) -> Behaviour;

    /// Says which IR instruction the following code comes from.
    fn locate(&mut self, source: InstId);

    /// Pads to a multiple of `1 << log2` bytes, unless that takes more than `max_skip`.
    fn align(&mut self, log2: u8, max_skip: u8);

    fn label(&mut self, label: Label);

    /// Gives this place a name by which an indirect jump knows it.
    fn pin(&mut self, pin: Pin);

    /// What must come first in a block that has pins.
    fn start_pinned_block(&mut self) {}

    /// Emits any operation but a branch. A return or a tail call includes the epilogue. An error is the message for
    /// the user.
    fn operation(
        &mut self,
        op: &Self::Op,
        frame: &Self::Frame<'_>,
        state: FrameState,
    ) -> Result<(), String>;

    fn negated(condition: Self::Condition) -> Self::Condition;

    /// Goes to `then` if the condition holds. If not, it may go to `otherwise` or on to the next instruction.
    fn branch(&mut self, condition: Self::Condition, then: Label, otherwise: Label);

    /// Whether a branch on this condition makes use of `otherwise`.
    fn names_both_targets(_condition: Self::Condition) -> bool {
        false
    }

    fn jump(&mut self, target: Label);

    fn trap(&mut self);

    /// Whether a block of `length` operations that ends in a return is hardly longer than a jump to it.
    fn is_short_return(&self, length: usize, frame: &Self::Frame<'_>, state: FrameState) -> bool;

    /// Whether `later` does nothing but set the flags as `earlier` did.
    fn repeats_comparison(_earlier: &Self::Op, _later: &Self::Op) -> bool {
        false
    }
}
