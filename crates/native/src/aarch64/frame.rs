//! The AArch64 stack frame, with its prologue and epilogue.
//!
//! ```text
//! arguments on the stack               arguments on the stack
//! other saved registers                slots and spills
//! saved x29 and x30      <- x29        other saved registers
//! slots and spills                     saved x29 and x30       <- sp, x29
//! arguments of calls     <- sp
//! ```
//!
//! A small frame takes the second form, which its first store makes in one step. Slots are addressed from `sp`, or from
//! a callee-saved register that no `asm` changes if `alloca` moves `sp`.

use super::assembler::{Assembler, CodeItem};
use super::forms::Form;
use super::immediate::{is_byte_offset, is_pair_offset};
use super::inst::{AluOp, AluOperand, Base, Cc, Condition, Inst, Mem, MemOp, Offset};
use super::op::{Callee, Op};
use super::protect::FunctionExit;
use super::regs::{FP, IP0, IP1, LR, SP, ZR, x};
use super::{AArch64, describe};
use crate::code::{CodeSymbol, Runtime, Unwind};
use crate::machine::cpu::{Cpu, FrameState, Framing};
use crate::machine::frame::{ARGUMENTS, ARGUMENTS_SLOT, FrameNeeds, FramePlan, STACK_ALIGN};
use crate::reg::{Reg, RegClass, RegSet};
use crate::report;
use crate::settings::MAX_PROBED_BYTES;
use limpide_ir::debug::code::FramePlace;
use limpide_ir::{GuardRegister, SignReturn, Slot, Type};
use smallvec::SmallVec;

/// Stands for the *frame record*: the saved `x29` and `x30`.
pub const RECORD: Slot = Slot::from_raw_unchecked(ARGUMENTS_SLOT - 1);
/// The length of the code that checks a canary, about.
const CANARY_CHECK_LENGTH: usize = 6;
const PAGE_BYTES: i32 = 4096;
/// With stack probes, a callee may take it that the stack was touched this near to its bottom.
const MAX_UNPROBED_BYTES: u32 = 1024;

/// One or two registers that one instruction saves, at an offset from the lowest.
#[derive(Clone, Copy)]
struct Save {
    first: Reg,
    second: Option<Reg>,
    offset: i32,
}

impl Save {
    fn bytes(self) -> u32 {
        if self.second.is_some() { 16 } else { 8 }
    }

    /// Whether the instruction can also move `sp` this far.
    fn can_step(self, bytes: i64) -> bool {
        match self.second {
            Some(_) => is_pair_offset(bytes, Type::I64),
            None => is_byte_offset(bytes),
        }
    }

    fn access(self, op: MemOp, offset: Offset) -> Inst {
        let ty = if self.first.class() == RegClass::Int {
            Type::I64
        } else {
            Type::F64
        };
        let mem = Mem {
            base: Base::Reg(SP),
            offset,
        };
        match self.second {
            Some(second) => Inst::Pair {
                op,
                ty,
                regs: [self.first, second],
                mem,
            },
            None => Inst::Memory {
                op,
                ty,
                reg: self.first,
                mem,
                volatile: false,
            },
        }
    }
}

type Saves = SmallVec<[Save; 10]>;

pub struct StackFrame<'a> {
    pub plan: FramePlan<'a>,
    saves: Saves,
    /// How far the first save lowers `sp`, and how much further it goes after the last.
    pushed: i32,
    lowered: i32,
    /// Where the slots begin, from the base register.
    bottom: i32,
    signs_return: bool,
}

impl Framing for AArch64<'_> {
    type Frame<'f> = StackFrame<'f>;

    fn slot_base(needs: &FrameNeeds, _: u32) -> Reg {
        if !needs.is_dynamic {
            return SP;
        }
        // If `asm` changes them all, the driver refuses whichever is named.
        let mut callee_saved = (19..=28).rev().map(x);
        callee_saved
            .find(|&reg| !needs.asm_registers.contains(reg))
            .unwrap_or(x(28))
    }

    fn lay_out_frame<'f>(&self, plan: FramePlan<'f>) -> StackFrame<'f> {
        let needs = plan.demand.needs;
        let mut changed = plan.used.union(plan.anchors.reserved);
        if plan.has_calls || needs.canary.is_some() {
            changed.insert(LR);
        }
        let record: &[Reg] = if plan.anchors.has_frame_pointer {
            &[FP, LR]
        } else {
            &[]
        };
        let others = changed
            .intersection(Self::CALLEE_SAVED)
            .without(RegSet::of(record));
        let saves = pair_up(record.iter().copied().chain(others.iter()));
        let saved_bytes: u32 = saves.iter().map(|save| save.bytes()).sum();

        let signs_return = match self.func.settings.protections.sign_return {
            SignReturn::Never => false,
            SignReturn::WhenSaved => plan.anchors.has_frame_pointer || changed.contains(LR),
            SignReturn::Always => true,
        };
        let mut frame = StackFrame {
            plan,
            saves,
            pushed: saved_bytes.next_multiple_of(STACK_ALIGN) as i32,
            lowered: plan.offsets.size.next_multiple_of(STACK_ALIGN) as i32,
            bottom: 0,
            signs_return,
        };

        // The second form has the slots above the saved registers. That rules out a canary, since an overflowing array
        // must meet it before the return address.
        let slots_start = saved_bytes.next_multiple_of(plan.offsets.align);
        let slots_end = u64::from(slots_start) + u64::from(plan.offsets.size);
        let whole = slots_end.next_multiple_of(STACK_ALIGN.into()) as i64;
        let takes_one_step = frame.saves.first().is_some_and(|save| save.can_step(whole));
        if takes_one_step
            && needs.outgoing_bytes == 0
            && needs.canary.is_none()
            && !frame.loses_stack_pointer()
        {
            frame.pushed = whole as i32;
            frame.lowered = 0;
            frame.bottom = slots_start as i32;
        }
        frame
    }

    #[inline]
    fn resolve_slots(frame: &StackFrame, op: &mut Op) {
        if let Op::Real(Inst::Memory { mem, .. }) = op
            && let Base::Slot(slot) = mem.base
        {
            let (base, offset) = frame.place(slot);
            *mem = mem.plus(offset.into());
            mem.base = Base::Reg(base);
        }
    }

    fn slot_place(frame: &StackFrame, slot: u32) -> FramePlace {
        let (base, offset) = frame.place(Slot::from_raw(slot));
        if frame.plan.anchors.align > STACK_ALIGN {
            return FramePlace::Register(Self::dwarf_register(base), offset);
        }
        FramePlace::Frame(offset - frame.height())
    }

    /// The prologue sets the canary, and every path must check it.
    fn may_shrink_wrap(frame: &StackFrame) -> bool {
        frame.canary().is_none()
    }

    fn prologue(&mut self, frame: &StackFrame) {
        let out = &mut self.out;
        let anchors = frame.plan.anchors;
        frame.toggle_signature(out, [Form::Paciasp, Form::Pacibsp]);
        if let Some((first, rest)) = frame.saves.split_first() {
            out.emit(first.access(MemOp::Store, Offset::Before(-frame.pushed as i16)));
            out.unwind(Unwind::FrameOffset(frame.pushed));
            for save in rest {
                out.emit(save.access(MemOp::Store, Offset::Imm(save.offset.into())));
            }
            frame.describe_saves(out);
        }
        if anchors.has_frame_pointer {
            out.add_immediate(FP, SP, 0);
            out.unwind(Unwind::FrameAddress(FP, frame.pushed));
        }

        let most_lowered = frame.lowered as u32 + (anchors.align - STACK_ALIGN);
        let must_probe = frame.probes_stack() && most_lowered > MAX_UNPROBED_BYTES;
        if must_probe || anchors.align > STACK_ALIGN {
            out.add_immediate(IP1, SP, (-frame.lowered).into());
            align_down(out, IP1, IP1, anchors.align);
            if must_probe {
                lower_stack_with_probes(out);
            } else {
                out.add_immediate(SP, IP1, 0);
            }
        } else {
            frame.move_stack_pointer(out, frame.pushed, frame.height());
        }
        out.add_immediate(anchors.base, SP, 0);

        if let Some(canary) = frame.canary() {
            load_guard(out);
            out.emit(Inst::store(Type::I64, IP1, canary));
            out.move_immediate(Type::I64, IP1, 0);
        }
    }

    /// Only a frame without a frame pointer comes and goes.
    fn tell_unwinder(&mut self, frame: &StackFrame, state: FrameState) {
        match state {
            FrameState::Present => {
                self.out.unwind(Unwind::FrameAddress(SP, frame.height()));
                frame.describe_saves(&mut self.out);
            }
            FrameState::Absent => frame.describe_as_gone(&mut self.out),
        }
    }

    fn describe_frame(&self, frame: &StackFrame) -> report::FrameReport {
        describe::frame(frame)
    }
}

/// Two neighbours of one class are saved by one instruction.
fn pair_up(regs: impl Iterator<Item = Reg>) -> Saves {
    let mut regs = regs.peekable();
    let mut saves = Saves::new();
    let mut offset = 0;
    while let Some(first) = regs.next() {
        let second = regs.next_if(|second| second.class() == first.class());
        let save = Save {
            first,
            second,
            offset,
        };
        saves.push(save);
        offset += save.bytes() as i32;
    }
    saves
}

impl StackFrame<'_> {
    /// Whether `sp` ends up at a distance from the frame address that is only known at run time.
    fn loses_stack_pointer(&self) -> bool {
        self.plan.anchors.base != SP || self.plan.anchors.align > STACK_ALIGN
    }

    fn probes_stack(&self) -> bool {
        self.plan.demand.func.settings.protections.probe_stack
    }

    fn canary(&self) -> Option<Mem> {
        let slot = self.plan.demand.needs.canary?;
        let (base, offset) = self.place(Slot::from_raw(slot));
        Some(Mem::at(base, offset.into()))
    }

    /// How far the frame address is above `sp`, in a frame without a frame pointer.
    pub fn height(&self) -> i32 {
        self.pushed + self.lowered
    }

    /// How many instructions the epilogue has, about.
    pub fn epilogue_length(&self) -> usize {
        let check = if self.canary().is_some() {
            CANARY_CHECK_LENGTH
        } else {
            0
        };
        self.saves.len() + usize::from(self.lowered != 0) + check
    }

    /// A register, and a slot's offset from it.
    #[inline]
    pub fn place(&self, slot: Slot) -> (Reg, i32) {
        match slot {
            _ if slot == RECORD => (FP, 0),
            _ if slot == ARGUMENTS && self.plan.anchors.has_frame_pointer => (FP, self.pushed),
            _ if slot == ARGUMENTS => (SP, self.height()),
            _ => (
                self.plan.anchors.base,
                self.bottom + self.plan.offsets.of_slot[slot.index()] as i32,
            ),
        }
    }

    /// Takes the frame down, if it exists, and leaves. The code that follows is described as it was before.
    pub fn leave(&self, out: &mut Assembler, state: FrameState, exit: FunctionExit) {
        let is_empty = self.height() == 0 && !self.signs_return;
        if state == FrameState::Absent || is_empty {
            return out.exit(exit);
        }
        if let Some(canary) = self.canary() {
            check_canary(out, canary);
        }
        out.unwind(Unwind::Remember);
        if self.loses_stack_pointer() {
            out.add_immediate(SP, FP, 0);
        } else {
            self.move_stack_pointer(out, self.height(), self.pushed);
        }
        if let Some((first, rest)) = self.saves.split_first() {
            for save in rest {
                out.emit(save.access(MemOp::Load, Offset::Imm(save.offset.into())));
            }
            out.emit(first.access(MemOp::Load, Offset::After(self.pushed as i16)));
            self.describe_as_gone(out);
        }
        self.toggle_signature(out, [Form::Autiasp, Form::Autibsp]);
        out.exit(exit);
        out.unwind(Unwind::Recall);
    }

    /// Signs the return address or authenticates it, with the stack pointer as the caller left it.
    fn toggle_signature(&self, out: &mut Assembler, [with_a, with_b]: [Form; 2]) {
        if self.signs_return {
            let protections = &out.buffer.settings.protections;
            let form = if protections.signs_with_b_key {
                with_b
            } else {
                with_a
            };
            out.emit(Inst::plain(form, &[]));
            out.unwind(Unwind::ToggleSigned);
        }
    }

    /// Both are distances below the frame address. An unwinder is told of each step, as a signal may come between.
    fn move_stack_pointer(&self, out: &mut Assembler, mut height: i32, goal: i32) {
        let whole = goal - height;
        // One instruction adds whole pages, and another the rest.
        let rest = whole % PAGE_BYTES;
        for step in [whole - rest, rest] {
            if step == 0 {
                continue;
            }
            out.add_immediate(SP, SP, (-step).into());
            height += step;
            if !self.plan.anchors.has_frame_pointer {
                out.unwind(Unwind::FrameOffset(height));
            }
        }
    }

    /// The lowest part of the stack stays free for the arguments of calls.
    pub fn alloca(&self, out: &mut Assembler, dst: Reg, mut size: Reg, align: u32) {
        let outgoing = i64::from(self.plan.demand.needs.outgoing_bytes);
        out.add_immediate(IP1, SP, outgoing);
        if self.probes_stack() {
            out.move_immediate(Type::I64, IP0, MAX_PROBED_BYTES);
            choose_into_ip0(out, size, Cc::Lo, IP0);
            size = IP0;
        }
        out.emit(Inst::alu(AluOp::Sub, Type::I64, IP1, IP1, size));
        align_down(out, dst, IP1, align.max(STACK_ALIGN));
        out.add_immediate(IP1, dst, -outgoing);
        if self.probes_stack() {
            lower_stack_with_probes(out);
        } else {
            out.add_immediate(SP, IP1, 0);
        }
    }

    /// Tells the unwinder that the frame does not exist.
    fn describe_as_gone(&self, out: &mut Assembler) {
        out.unwind(Unwind::FrameAddress(SP, 0));
        for (reg, _) in self.saved() {
            out.unwind(Unwind::Restored(reg));
        }
    }

    /// Tells the unwinder where the registers are saved.
    fn describe_saves(&self, out: &mut Assembler) {
        for (reg, offset) in self.saved() {
            out.unwind(Unwind::Saved(reg, offset));
        }
    }

    /// Each saved register, with its offset from the frame address.
    pub fn saved(&self) -> impl Iterator<Item = (Reg, i32)> {
        self.saves.iter().flat_map(|save| {
            let offset = save.offset - self.pushed;
            std::iter::once(save.first)
                .chain(save.second)
                .zip([offset, offset + 8])
        })
    }
}

fn align_down(out: &mut Assembler, dst: Reg, src: Reg, align: u32) {
    let mask = AluOperand::Imm(u64::from(align).wrapping_neg());
    out.emit(Inst::alu(AluOp::And, Type::I64, dst, src, mask));
}

/// Compares two registers, and sets `IP0` to `left` if `cc` holds and to `right` if not.
fn choose_into_ip0(out: &mut Assembler, left: Reg, cc: Cc, right: Reg) {
    out.emit(Inst::alu(AluOp::Subs, Type::I64, ZR, left, right));
    out.emit(Inst::form(
        Form::Csel,
        Type::I64,
        IP0,
        &[left, right],
        cc as u8,
    ));
}

/// Sets `sp` to `IP1`, a signed number. It reads each page on the way, so that the stack cannot jump its guard.
fn lower_stack_with_probes(out: &mut Assembler) {
    let again = out.buffer.new_label();
    out.push(CodeItem::Label(again));
    out.add_immediate(IP0, SP, (-PAGE_BYTES).into());
    choose_into_ip0(out, IP0, Cc::Gt, IP1);
    out.add_immediate(SP, IP0, 0);
    out.emit(Inst::Memory {
        op: MemOp::Load,
        ty: Type::I64,
        reg: ZR,
        mem: Mem::at(SP, 0),
        volatile: true,
    });
    out.emit(Inst::Branch {
        condition: Condition::Flags(Cc::Gt),
        target: again,
    });
}

/// Puts the value of every canary in `IP1`.
fn load_guard(out: &mut Assembler) {
    let guard = out.buffer.settings.stack_guard;
    match reading_of(guard.register) {
        Some(form) => out.emit(Inst::form(form, Type::I64, IP1, &[], 0)),
        None => out.address_of(IP1, CodeSymbol::Runtime(Runtime::StackGuard), 0),
    }
    let offset = guard.offset.unwrap_or(0);
    out.emit(Inst::load(Type::I64, IP1, Mem::at(IP1, offset.into())));
}

/// The instruction that reads a system register.
fn reading_of(register: GuardRegister) -> Option<Form> {
    Some(match register {
        GuardRegister::SpEl0 => Form::MrsSpEl0,
        GuardRegister::TpidrEl0 => Form::ThreadPointer,
        GuardRegister::TpidrroEl0 => Form::MrsTpidrroEl0,
        GuardRegister::TpidrEl1 => Form::MrsTpidrEl1,
        GuardRegister::TpidrEl2 => Form::MrsTpidrEl2,
        GuardRegister::TpidrEl3 => Form::MrsTpidrEl3,
        GuardRegister::Usual | GuardRegister::Fs | GuardRegister::Gs => return None,
    })
}

fn check_canary(out: &mut Assembler, canary: Mem) {
    let intact = out.buffer.new_label();
    load_guard(out);
    out.emit(Inst::load(Type::I64, IP0, canary));
    // Neither register keeps the secret.
    out.emit(Inst::alu(AluOp::Subs, Type::I64, IP0, IP0, IP1));
    out.move_immediate(Type::I64, IP1, 0);
    out.emit(Inst::Branch {
        condition: Condition::Flags(Cc::Eq),
        target: intact,
    });
    out.call(Callee::Direct(CodeSymbol::Runtime(
        Runtime::StackCheckFailed,
    )));
    out.push(CodeItem::Label(intact));
}
