//! The x86-64 stack frame, with its prologue and epilogue.
//!
//! ```text
//! arguments on the stack
//! return address
//! saved rbp                 <- rbp, if there is a frame pointer
//! other saved registers
//! slots and spills
//! arguments of calls        <- rsp
//! ```
//!
//! Slots are addressed from `rsp`; from `rbp` if `alloca` moves `rsp`; and from a callee-saved register that no `asm`
//! changes if they are also aligned beyond 16 bytes. A function that calls nothing keeps up to 128 bytes below `rsp`
//! without moving it.

use super::op::ARGUMENTS_SLOT;
use super::select::FrameNeeds;
use crate::code::Unwind;
use crate::machine::Body;
use crate::machine::frame::Locals;
use crate::reg::{Reg, RegSet};
use crate::settings::keeps_frame_pointer;
use crate::x86_64::assembler::Assembler;
use crate::x86_64::inst::{AluOp, Inst, PlainOp};
use crate::x86_64::operand::{Base, Mem, Size};
use crate::x86_64::regs::{CALLEE_SAVED, CALLER_SAVED, R11, RBP, RBX, RSP, preserved};
use limpide_ir::{Function, Settings, Thunk};

const STACK_ALIGN: u32 = 16;
const RED_ZONE: u32 = 128;

/// What is settled before allocation, because it takes registers away.
#[derive(Clone, Copy)]
pub struct Anchors {
    pub has_frame_pointer: bool,
    /// More than [`STACK_ALIGN`] if the prologue must align the stack.
    align: u32,
    /// The register from which slots are addressed.
    base: Reg,
}

impl Anchors {
    pub fn new(body: &Body, needs: &FrameNeeds, settings: &Settings) -> Anchors {
        let align = body
            .slots
            .iter()
            .map(|slot| slot.align)
            .fold(needs.outgoing_align.max(STACK_ALIGN), u32::max);
        let base = match (needs.is_dynamic, align > STACK_ALIGN) {
            (false, _) => RSP,
            (true, false) => RBP,
            (true, true) => CALLEE_SAVED
                .without(needs.asm_registers)
                .iter()
                .find(|&reg| reg != RBP)
                .unwrap_or(RBX),
        };
        let has_frame_pointer = needs.is_dynamic
            || align > STACK_ALIGN
            || needs.shows_frame_pointer
            || keeps_frame_pointer(settings);
        Anchors {
            has_frame_pointer,
            align,
            base,
        }
    }

    pub fn is_above_slots(self) -> bool {
        self.base == RBP
    }

    /// The registers that the frame keeps for itself.
    pub fn reserved(self) -> RegSet {
        RegSet::of(&[
            RSP,
            self.base,
            if self.has_frame_pointer { RBP } else { RSP },
        ])
    }
}

pub struct Frame<'a> {
    anchors: Anchors,
    locals: &'a Locals,
    /// Pushed in this order, after the frame pointer.
    pub saved: RegSet,
    /// How far the prologue lowers `rsp` after its pushes.
    pub lowered: i32,
    /// Where the slots begin, from the base register.
    bottom: i32,
}

impl<'a> Frame<'a> {
    pub fn new(
        func: &Function,
        anchors: Anchors,
        locals: &'a Locals,
        used: RegSet,
        has_calls: bool,
    ) -> Frame<'a> {
        // The assembler may borrow `r11` for a protection.
        let unnamed = if has_calls {
            CALLER_SAVED
        } else {
            RegSet::of(&[R11])
        };
        let mut saved = used
            .union(unnamed)
            .union(anchors.reserved())
            .intersection(preserved(func));
        if anchors.has_frame_pointer {
            saved.remove(RBP);
        }
        let pushed = 8 * (1 + u32::from(anchors.has_frame_pointer) + saved.len() as u32);
        let align = if has_calls || locals.align >= STACK_ALIGN || anchors.base != RSP {
            STACK_ALIGN
        } else {
            8
        };
        let size = (pushed + locals.size).next_multiple_of(align) - pushed;
        // The thunk of a computed `goto` makes a call of its own.
        let has_thunks = func.settings.protections.indirect_branch != Thunk::Keep;
        let fits_red_zone =
            !has_calls && !has_thunks && !anchors.has_frame_pointer && size <= RED_ZONE;
        let (lowered, bottom) = match anchors.base {
            RBP => (size as i32, -((size + pushed - 16) as i32)),
            _ if fits_red_zone => (0, -(size as i32)),
            _ => (size as i32, 0),
        };
        Frame {
            anchors,
            locals,
            saved,
            lowered,
            bottom,
        }
    }

    /// How far the frame address is above `rsp`, in a frame without a frame pointer.
    fn height(&self) -> i32 {
        8 + 8 * self.saved.len() as i32 + self.lowered
    }

    /// Whether the prologue has no instruction.
    pub fn is_empty(&self) -> bool {
        !self.anchors.has_frame_pointer && self.height() == 8
    }

    /// Replaces the number of a slot by its place.
    #[inline]
    pub fn resolve(&self, mem: &mut Mem) {
        let (base, offset) = match mem.base {
            Base::Slot(ARGUMENTS_SLOT) if self.anchors.has_frame_pointer => (RBP, 16),
            Base::Slot(ARGUMENTS_SLOT) => (RSP, self.height()),
            Base::Slot(slot) => (
                self.anchors.base,
                self.bottom + self.locals.offsets[slot as usize] as i32,
            ),
            _ => return,
        };
        *mem = Mem {
            base: Base::Reg(base),
            ..mem.plus(offset)
        };
    }

    /// Each saved register, with its offset from the frame address.
    pub fn saves(&self) -> impl Iterator<Item = (Reg, i32)> + use<> {
        let frame_pointer = self.anchors.has_frame_pointer.then_some(RBP);
        frame_pointer
            .into_iter()
            .chain(self.saved.iter())
            .zip((2..).map(|index| -8 * index))
    }

    pub fn prologue(&self, out: &mut Assembler) {
        let Anchors {
            has_frame_pointer,
            align,
            base,
        } = self.anchors;
        for (reg, offset) in self.saves() {
            out.emit(Inst::Push { src: reg.into() });
            if !has_frame_pointer || reg == RBP {
                out.emit(Inst::Unwind(Unwind::FrameOffset(-offset)));
            }
            out.emit(Inst::Unwind(Unwind::Saved(reg, offset)));
            if has_frame_pointer && reg == RBP {
                out.emit(Inst::Mov {
                    size: Size::S64,
                    dst: RBP,
                    src: RSP.into(),
                });
                out.emit(Inst::Unwind(Unwind::FrameAddress(RBP, 16)));
            }
        }
        if self.lowered != 0 {
            out.emit(Inst::Alu {
                op: AluOp::Sub,
                size: Size::S64,
                dst: RSP,
                src: self.lowered.into(),
            });
            if !has_frame_pointer {
                out.emit(Inst::Unwind(Unwind::FrameOffset(self.height())));
            }
        }
        if align > STACK_ALIGN {
            out.emit(Inst::Alu {
                op: AluOp::And,
                size: Size::S64,
                dst: RSP,
                src: (align as i32).wrapping_neg().into(),
            });
        }
        if base != RSP && base != RBP {
            out.emit(Inst::Mov {
                size: Size::S64,
                dst: base,
                src: RSP.into(),
            });
        }
    }

    /// Takes the frame down and leaves by `last`. The code that follows is described as having the frame again.
    pub fn epilogue(&self, out: &mut Assembler, last: Inst) {
        let has_frame_pointer = self.anchors.has_frame_pointer;
        if self.is_empty() {
            return out.emit(last);
        }
        out.emit(Inst::Unwind(Unwind::Remember));
        let mut height = 8 + 8 * self.saved.len() as i32;
        if has_frame_pointer && !self.saved.is_empty() {
            out.emit(Inst::Lea {
                size: Size::S64,
                dst: RSP,
                src: Mem::at(RBP, 8 - height),
            });
        } else if !has_frame_pointer && self.lowered != 0 {
            out.emit(Inst::Alu {
                op: AluOp::Add,
                size: Size::S64,
                dst: RSP,
                src: self.lowered.into(),
            });
            out.emit(Inst::Unwind(Unwind::FrameOffset(height)));
        }
        for dst in (0..16)
            .rev()
            .map(Reg::int)
            .filter(|&reg| self.saved.contains(reg))
        {
            out.emit(Inst::Pop { dst });
            height -= 8;
            if !has_frame_pointer {
                out.emit(Inst::Unwind(Unwind::FrameOffset(height)));
            }
        }
        if has_frame_pointer {
            out.emit(if self.saved.is_empty() {
                Inst::Plain(PlainOp::Leave)
            } else {
                Inst::Pop { dst: RBP }
            });
            out.emit(Inst::Unwind(Unwind::FrameAddress(RSP, 8)));
        }
        out.emit(last);
        out.emit(Inst::Unwind(Unwind::Recall));
    }

    /// Tells the unwinder whether the code that follows has the frame, which must have no frame pointer.
    pub fn describe(&self, out: &mut Assembler, exists: bool) {
        out.emit(Inst::Unwind(Unwind::FrameOffset(if exists {
            self.height()
        } else {
            8
        })));
        for (reg, offset) in self.saves() {
            out.emit(Inst::Unwind(if exists {
                Unwind::Saved(reg, offset)
            } else {
                Unwind::Restored(reg)
            }));
        }
    }
}
