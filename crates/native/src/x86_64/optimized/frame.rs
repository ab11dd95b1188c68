//! The x86-64 stack frame, with its prologue and epilogue.
//!
//! ```text
//! arguments on the stack
//! return address
//! saved rbp                 <- rbp, if there is a frame pointer
//! other saved registers
//! saved vector registers    only with `ms_abi`
//! slots and spills
//! arguments of calls        <- rsp
//! ```
//!
//! Slots are addressed from `rsp`; from `rbp` if `alloca` moves `rsp`; and from a callee-saved register that no `asm`
//! changes if they are also aligned beyond 16 bytes. A function that calls nothing keeps up to 128 bytes below `rsp`
//! without moving it: the *red zone*.

use super::op::Op;
use super::{X86_64, describe};
use crate::code::Unwind;
use crate::machine::cpu::{Cpu, FrameState, Framing};
use crate::machine::frame::{ARGUMENTS_SLOT, FrameNeeds, FramePlan, STACK_ALIGN};
use crate::reg::{Reg, RegSet};
use crate::report;
use crate::x86_64::assembler::Assembler;
use crate::x86_64::far::TABLE_REGISTER;
use crate::x86_64::inst::{AluOp, Inst, PlainOp};
use crate::x86_64::operand::{Base, Mem, Size};
use crate::x86_64::regs::{CALLEE_SAVED, R11, RBP, RBX, RSP, XMM_REGS, preserved};
use crate::x86_64::sequences;
use crate::x86_64::shadow::StackAligning;
use limpide_ir::debug::code::FramePlace;
use limpide_ir::{Abi, Thunk, Type};

const RED_ZONE_BYTES: u32 = 128;
const RETURN_ADDRESS_BYTES: i32 = 8;
const VECTOR_BYTES: i32 = 16;

pub struct StackFrame<'a> {
    pub plan: FramePlan<'a>,
    /// Pushed in this order, after the frame pointer.
    saved: RegSet,
    /// Stored in this order, below those.
    saved_vectors: RegSet,
    /// How far the prologue lowers `rsp` after its pushes.
    pub lowered: i32,
    /// Where the slots begin, from the base register.
    bottom: i32,
}

impl Framing for X86_64<'_> {
    type Frame<'f> = StackFrame<'f>;

    fn slot_base(needs: &FrameNeeds, align: u32) -> Reg {
        if !needs.is_dynamic {
            return RSP;
        }
        if align <= STACK_ALIGN {
            return RBP;
        }
        // If `asm` changes them all, the driver refuses whichever is named.
        let spare = CALLEE_SAVED
            .without(needs.asm_registers)
            .without(needs.pinned)
            .without(RegSet::of(&[RBP]));
        spare.first().unwrap_or(RBX)
    }

    fn lay_out_frame<'f>(&self, plan: FramePlan<'f>) -> StackFrame<'f> {
        let anchors = plan.anchors;
        // The assembler may borrow `r11` for a protection.
        let unnamed = plan.demand.needs.changed_by_calls.union(RegSet::of(&[R11]));
        let changed = plan.used.union(unnamed).union(anchors.reserved);
        let to_save = changed.intersection(preserved(self.func));
        let saved_vectors = to_save.intersection(XMM_REGS);
        let mut saved = to_save.without(XMM_REGS);
        if anchors.has_frame_pointer {
            saved.remove(RBP);
        }

        // What has been pushed includes the return address.
        let pushed = 8 * (1 + u32::from(anchors.has_frame_pointer) + saved.len() as u32);
        let must_align = plan.has_calls || plan.offsets.align >= STACK_ALIGN || anchors.base != RSP;
        let machine = &self.func.settings.machine;
        let is_customary = u32::from(machine.outgoing_align) >= STACK_ALIGN;
        let is_needless = !is_customary && machine.has_misaligned_callers();
        let align = if must_align && !is_needless {
            STACK_ALIGN
        } else {
            8
        };
        let vector_bytes = VECTOR_BYTES as u32 * saved_vectors.len() as u32;
        let size = (pushed + vector_bytes + plan.offsets.size).next_multiple_of(align) - pushed;

        // The thunk of a computed `goto` makes a call of its own.
        let has_thunks = self.func.settings.protections.indirect_branch != Thunk::Keep;
        let fits_red_zone = machine.red_zone
            && !plan.has_calls
            && !has_thunks
            && self.func.abi == Abi::Standard
            && !plan.demand.needs.borrows_red_zone
            && !anchors.has_frame_pointer
            && size <= RED_ZONE_BYTES;
        let lowered = if fits_red_zone || self.func.settings.is_naked {
            0
        } else {
            size as i32
        };
        let bottom = if anchors.base == RBP {
            // The return address and the saved `rbp` are not below `rbp`.
            -((size + pushed - 16) as i32)
        } else {
            lowered - size as i32
        };
        StackFrame {
            plan,
            saved,
            saved_vectors,
            lowered,
            bottom,
        }
    }

    #[inline]
    fn resolve_slots(frame: &StackFrame, op: &mut Op) {
        op.visit_memory(|mem| {
            if let Base::Slot(slot) = mem.base {
                let (base, offset) = frame.place(slot);
                *mem = mem.plus(offset);
                mem.base = Base::Reg(base);
            }
        });
    }

    fn slot_place(frame: &StackFrame, slot: u32) -> FramePlace {
        let anchors = frame.plan.anchors;
        let (base, offset) = frame.place(slot);
        if anchors.align > STACK_ALIGN {
            return FramePlace::Register(Self::dwarf_register(base), offset);
        }
        let saved_frame_pointer = 8 * i32::from(anchors.has_frame_pointer);
        let depth = if base == RBP {
            RETURN_ADDRESS_BYTES
        } else {
            frame.height()
        };
        FramePlace::Frame(offset - depth - saved_frame_pointer)
    }

    fn may_shrink_wrap(frame: &StackFrame) -> bool {
        !frame.is_empty() && frame.plan.demand.needs.pinned.is_empty()
    }

    fn prologue(&mut self, frame: &StackFrame) {
        let out = &mut self.out;
        let anchors = frame.plan.anchors;
        // Once there is a frame pointer, the unwinder need not be told how `rsp` moves.
        for (reg, offset) in frame.saves() {
            let is_frame_pointer = anchors.has_frame_pointer && reg == RBP;
            out.emit(Inst::Push { src: reg.into() });
            if is_frame_pointer || !anchors.has_frame_pointer {
                unwind(out, Unwind::FrameOffset(-offset));
            }
            unwind(out, Unwind::Saved(reg, offset));
            if is_frame_pointer {
                copy_stack_pointer(out, RBP);
                unwind(out, Unwind::FrameAddress(RBP, 16));
            }
        }
        if frame.lowered != 0 {
            change_stack_pointer(out, AluOp::Sub, frame.lowered);
            if !anchors.has_frame_pointer {
                unwind(out, Unwind::FrameOffset(frame.height()));
            }
        }
        for (reg, offset) in frame.vector_saves() {
            out.emit(sequences::store(Type::V128, frame.at_offset(offset), reg));
            unwind(out, Unwind::Saved(reg, offset));
        }
        if anchors.align > STACK_ALIGN {
            change_stack_pointer(out, AluOp::And, (anchors.align as i32).wrapping_neg());
        }
        if anchors.base != RSP && anchors.base != RBP {
            copy_stack_pointer(out, anchors.base);
        }
        if frame.plan.demand.needs.pinned.contains(TABLE_REGISTER) {
            out.set_table_register();
        }
    }

    /// Only a frame without a frame pointer comes and goes.
    fn tell_unwinder(&mut self, frame: &StackFrame, state: FrameState) {
        let out = &mut self.out;
        match state {
            FrameState::Present => {
                unwind(out, Unwind::FrameOffset(frame.height()));
                for (reg, offset) in frame.saves() {
                    unwind(out, Unwind::Saved(reg, offset));
                }
            }
            FrameState::Absent => {
                unwind(out, Unwind::FrameOffset(RETURN_ADDRESS_BYTES));
                for (reg, _) in frame.saves() {
                    unwind(out, Unwind::Restored(reg));
                }
            }
        }
    }

    fn describe_frame(&self, frame: &StackFrame) -> report::FrameReport {
        describe::frame(frame)
    }
}

impl StackFrame<'_> {
    /// How far the frame address is above `rsp`, in a frame without a frame pointer.
    fn height(&self) -> i32 {
        RETURN_ADDRESS_BYTES + 8 * self.saved.len() as i32 + self.lowered
    }

    /// What must come before a call that the frame was not laid out for.
    pub fn aligning(&self, state: FrameState) -> StackAligning {
        let height = match state {
            FrameState::Present if self.plan.has_calls => return StackAligning::Needless,
            _ if self.plan.anchors.has_frame_pointer => return StackAligning::ByRounding,
            FrameState::Present => self.height(),
            FrameState::Absent => RETURN_ADDRESS_BYTES,
        };
        if height % STACK_ALIGN as i32 == 0 {
            StackAligning::Needless
        } else {
            StackAligning::ByOneWord { height }
        }
    }

    /// Whether the prologue has no instruction.
    fn is_empty(&self) -> bool {
        !self.plan.anchors.has_frame_pointer && self.height() == RETURN_ADDRESS_BYTES
    }

    /// A register, and a slot's offset from it.
    #[inline]
    pub fn place(&self, slot: u32) -> (Reg, i32) {
        let anchors = &self.plan.anchors;
        match slot {
            ARGUMENTS_SLOT if anchors.has_frame_pointer => (RBP, 16),
            ARGUMENTS_SLOT => (RSP, self.height()),
            _ => {
                let offset = self.plan.offsets.of_slot[slot as usize] as i32;
                (anchors.base, self.bottom + offset)
            }
        }
    }

    /// Each saved register, with its offset from the frame address.
    pub fn saves(&self) -> impl Iterator<Item = (Reg, i32)> + use<> {
        let frame_pointer = self.plan.anchors.has_frame_pointer.then_some(RBP);
        let regs = frame_pointer.into_iter().chain(self.saved.iter());
        let offsets = (1..).map(|count| -RETURN_ADDRESS_BYTES - 8 * count);
        regs.zip(offsets)
    }

    /// The same for the vector registers.
    pub fn vector_saves(&self) -> impl Iterator<Item = (Reg, i32)> + use<> {
        let pushed = RETURN_ADDRESS_BYTES + 8 * self.saves().count() as i32;
        let offsets = (1..).map(move |count| -pushed - VECTOR_BYTES * count);
        self.saved_vectors.iter().zip(offsets)
    }

    /// The memory at this offset from the frame address.
    fn at_offset(&self, offset: i32) -> Mem {
        let (base, frame_address) = self.place(ARGUMENTS_SLOT);
        Mem::at(base, frame_address + offset)
    }

    /// Takes the frame down, if it exists, and leaves by `last`. The code that follows is described as it was before.
    pub fn leave(&self, out: &mut Assembler, state: FrameState, last: Inst) {
        if self.plan.demand.func.settings.is_naked {
            return out.emit(Inst::Plain(PlainOp::Trap));
        }
        if state == FrameState::Absent || self.is_empty() {
            out.emit(last);
            return;
        }
        unwind(out, Unwind::Remember);
        for (reg, offset) in self.vector_saves() {
            out.emit(sequences::load(
                Type::V128,
                reg,
                self.at_offset(offset).into(),
            ));
            unwind(out, Unwind::Restored(reg));
        }
        if self.plan.anchors.has_frame_pointer {
            self.epilogue_from_frame_pointer(out);
        } else {
            self.epilogue_from_stack_pointer(out);
        }
        out.emit(last);
        unwind(out, Unwind::Recall);
    }

    fn epilogue_from_frame_pointer(&self, out: &mut Assembler) {
        if self.saved.is_empty() {
            out.emit(Inst::Plain(PlainOp::Leave));
        } else {
            let last_saved = Mem::at(RBP, -8 * self.saved.len() as i32);
            out.emit(Inst::Lea {
                size: Size::S64,
                dst: RSP,
                src: last_saved,
            });
            for dst in self.saved_backwards() {
                out.emit(Inst::Pop { dst });
            }
            out.emit(Inst::Pop { dst: RBP });
        }
        unwind(out, Unwind::FrameAddress(RSP, RETURN_ADDRESS_BYTES));
    }

    fn epilogue_from_stack_pointer(&self, out: &mut Assembler) {
        let mut height = self.height() - self.lowered;
        if self.lowered != 0 {
            change_stack_pointer(out, AluOp::Add, self.lowered);
            unwind(out, Unwind::FrameOffset(height));
        }
        for dst in self.saved_backwards() {
            out.emit(Inst::Pop { dst });
            height -= 8;
            unwind(out, Unwind::FrameOffset(height));
        }
    }

    fn saved_backwards(&self) -> impl Iterator<Item = Reg> {
        (0..16)
            .rev()
            .map(Reg::int)
            .filter(|&reg| self.saved.contains(reg))
    }
}

fn unwind(out: &mut Assembler, rule: Unwind) {
    out.emit(Inst::Unwind(rule));
}

fn change_stack_pointer(out: &mut Assembler, op: AluOp, operand: i32) {
    out.emit(Inst::Alu {
        op,
        size: Size::S64,
        dst: RSP,
        src: operand.into(),
    });
}

fn copy_stack_pointer(out: &mut Assembler, dst: Reg) {
    out.emit(Inst::Mov {
        size: Size::S64,
        dst,
        src: RSP.into(),
    });
}
