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

use super::assembler::{Assembler, Item};
use super::forms::Form;
use super::immediate::{is_byte_offset, is_pair_offset};
use super::inst::{AluOp, Base, Cc, Condition, Inst, Mem, MemOp, Offset, Source};
use super::op::Callee;
use super::protect::Exit;
use super::regs::{CALLEE_SAVED, FP, IP0, IP1, LR, SP, ZR, x};
use crate::code::{Runtime, Symbol, Unwind};
use crate::machine::Body;
use crate::machine::frame::Locals;
use crate::options::Options;
use crate::reg::{Reg, RegClass, RegSet};
use crate::settings::{MAX_PROBED_BYTES, keeps_frame_pointer};
use limpide_ir::{Function, Settings, SignReturn, Slot, Type};
use smallvec::SmallVec;

/// Stand for where the arguments on the stack begin, and for the saved `x29` and `x30`.
pub const ARGUMENTS: Slot = Slot::from_raw_unchecked(u32::MAX);
pub const RECORD: Slot = Slot::from_raw_unchecked(u32::MAX - 1);
const STACK_ALIGN: u32 = 16;
const PAGE_BYTES: i32 = 4096;
/// With stack probes, a callee may take it that the stack was touched this near to its bottom.
const MAX_UNPROBED_BYTES: u32 = 1024;

/// What selection has found out about the frame.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// The most that a call passes on the stack, a multiple of 16.
    pub outgoing_bytes: u32,
    /// The stack pointer moves after the prologue.
    pub is_dynamic: bool,
    pub shows_record: bool,
    pub canary: Option<u32>,
    /// What inline assembly changes.
    pub asm_registers: RegSet,
}

/// What is settled before allocation, because it takes registers away.
#[derive(Clone, Copy)]
pub struct Anchors {
    pub has_frame_pointer: bool,
    /// More than [`STACK_ALIGN`] if the prologue must align the stack.
    align: u32,
    /// The register from which slots are addressed.
    base: Reg,
    probes_stack: bool,
}

impl Anchors {
    pub fn new(body: &Body, needs: &Needs, options: &Options, settings: &Settings) -> Anchors {
        let align = body
            .slots
            .iter()
            .map(|slot| slot.align)
            .fold(STACK_ALIGN, u32::max);
        let is_wanted = needs.shows_record || keeps_frame_pointer(settings) || !options.optimize;
        let has_frame_pointer = is_wanted || needs.is_dynamic || align > STACK_ALIGN;
        let spare = || {
            (19..=28)
                .rev()
                .map(x)
                .find(|&reg| !needs.asm_registers.contains(reg))
        };
        let base = if needs.is_dynamic {
            spare().unwrap_or(x(28))
        } else {
            SP
        };
        Anchors {
            has_frame_pointer,
            align,
            base,
            probes_stack: settings.protections.probe_stack,
        }
    }

    /// The registers that the frame keeps for itself.
    pub fn reserved(self) -> RegSet {
        RegSet::of(&[self.base, if self.has_frame_pointer { FP } else { SP }])
    }

    fn loses_stack_pointer(self) -> bool {
        self.base != SP || self.align > STACK_ALIGN
    }
}

/// One or two registers that one instruction saves, at an offset from the lowest.
#[derive(Clone, Copy)]
struct Save {
    first: Reg,
    second: Option<Reg>,
    offset: i32,
}

impl Save {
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

pub struct Frame<'a> {
    anchors: Anchors,
    needs: Needs,
    locals: &'a Locals,
    saves: SmallVec<[Save; 10]>,
    /// How far the first save lowers `sp`, and how much further it goes after the last.
    pushed: i32,
    lowered: i32,
    /// Where the slots begin, from the base register.
    bottom: i32,
    signs_return: bool,
}

impl<'a> Frame<'a> {
    /// `used` includes `LR` if the function makes a call.
    pub fn new(
        func: &Function,
        anchors: Anchors,
        needs: Needs,
        locals: &'a Locals,
        mut used: RegSet,
    ) -> Frame<'a> {
        if needs.canary.is_some() {
            used.insert(LR);
        }
        let record: &[Reg] = if anchors.has_frame_pointer {
            &[FP, LR]
        } else {
            &[]
        };
        let others = used
            .union(anchors.reserved())
            .intersection(CALLEE_SAVED.union(RegSet::of(&[LR])));
        let mut regs = record
            .iter()
            .copied()
            .chain(others.without(RegSet::of(record)).iter())
            .peekable();
        let (mut saves, mut saved_bytes) = (SmallVec::<[Save; 10]>::new(), 0u32);
        while let Some(first) = regs.next() {
            let second = regs.next_if(|second| second.class() == first.class());
            saves.push(Save {
                first,
                second,
                offset: saved_bytes as i32,
            });
            saved_bytes += if second.is_some() { 16 } else { 8 };
        }
        let start = saved_bytes.next_multiple_of(locals.align);
        let whole = (i64::from(start) + i64::from(locals.size) + 15) & !15;
        let is_one_step = saves.first().is_some_and(|save| match save.second {
            Some(_) => is_pair_offset(whole, Type::I64),
            None => is_byte_offset(whole),
        });
        // An overflowing array must meet the canary before the return address.
        let is_plain =
            needs.outgoing_bytes == 0 && needs.canary.is_none() && !anchors.loses_stack_pointer();
        let (pushed, lowered, bottom) = if is_one_step && is_plain {
            (whole as i32, 0, start as i32)
        } else {
            (
                saved_bytes.next_multiple_of(STACK_ALIGN) as i32,
                locals.size.next_multiple_of(STACK_ALIGN) as i32,
                0,
            )
        };
        let signs_return = match func.settings.protections.sign_return {
            SignReturn::Never => false,
            SignReturn::WhenSaved => anchors.has_frame_pointer || used.contains(LR),
            SignReturn::Always => true,
        };
        Frame {
            anchors,
            needs,
            locals,
            saves,
            pushed,
            lowered,
            bottom,
            signs_return,
        }
    }

    /// How far the frame address is above `sp`, in a frame without a frame pointer.
    pub fn height(&self) -> i32 {
        self.pushed + self.lowered
    }

    /// How many instructions the epilogue has, about.
    pub fn weight(&self) -> usize {
        self.saves.len()
            + usize::from(self.lowered != 0)
            + 6 * usize::from(self.needs.canary.is_some())
    }

    /// A register, and a slot's offset from it.
    #[inline]
    pub fn place(&self, slot: Slot) -> (Reg, i32) {
        match slot {
            _ if slot == RECORD => (FP, 0),
            _ if slot == ARGUMENTS && self.anchors.has_frame_pointer => (FP, self.pushed),
            _ if slot == ARGUMENTS => (SP, self.height()),
            _ => (
                self.anchors.base,
                self.bottom + self.locals.offsets[slot.index()] as i32,
            ),
        }
    }

    #[inline]
    pub fn memory(&self, slot: Slot) -> Mem {
        let (base, offset) = self.place(slot);
        Mem::at(base, offset.into())
    }

    pub fn prologue(&self, out: &mut Assembler) {
        let Anchors {
            has_frame_pointer,
            align,
            base,
            probes_stack,
        } = self.anchors;
        self.toggle_signature(out, Form::Paciasp);
        if let Some((first, rest)) = self.saves.split_first() {
            out.emit(first.access(MemOp::Store, Offset::Before(-self.pushed as i16)));
            out.unwind(Unwind::FrameOffset(self.pushed));
            rest.iter().for_each(|save| {
                out.emit(save.access(MemOp::Store, Offset::Imm(save.offset.into())))
            });
            self.describe_saves(out, true);
        }
        if has_frame_pointer {
            out.add_immediate(FP, SP, 0);
            out.unwind(Unwind::FrameAddress(FP, self.pushed));
        }
        let probes =
            probes_stack && self.lowered as u32 + (align - STACK_ALIGN) > MAX_UNPROBED_BYTES;
        if probes || align > STACK_ALIGN {
            out.add_immediate(IP1, SP, (-self.lowered).into());
            out.emit(Inst::alu(
                AluOp::And,
                Type::I64,
                IP1,
                IP1,
                Source::Imm(u64::from(align).wrapping_neg()),
            ));
            lower_stack(out, probes);
        } else {
            self.move_stack_pointer(out, self.pushed, self.height());
        }
        out.add_immediate(base, SP, 0);
        if let Some(canary) = self.needs.canary {
            load_guard(out);
            out.emit(Inst::store(
                Type::I64,
                IP1,
                self.memory(Slot::from_raw(canary)),
            ));
            out.move_immediate(Type::I64, IP1, 0);
        }
    }

    /// Takes the frame down and leaves. The code that follows is described as having the frame again.
    pub fn epilogue(&self, out: &mut Assembler, exit: Exit) {
        if self.height() == 0 && !self.signs_return {
            return out.exit(exit);
        }
        if let Some(canary) = self.needs.canary {
            self.check_canary(out, Slot::from_raw(canary));
        }
        out.unwind(Unwind::Remember);
        if self.anchors.loses_stack_pointer() {
            out.add_immediate(SP, FP, 0);
        } else {
            self.move_stack_pointer(out, self.height(), self.pushed);
        }
        if let Some((first, rest)) = self.saves.split_first() {
            rest.iter().for_each(|save| {
                out.emit(save.access(MemOp::Load, Offset::Imm(save.offset.into())))
            });
            out.emit(first.access(MemOp::Load, Offset::After(self.pushed as i16)));
            self.describe(out, false);
        }
        self.toggle_signature(out, Form::Autiasp);
        out.exit(exit);
        out.unwind(Unwind::Recall);
    }

    /// Signs the return address or authenticates it, with the stack pointer as the caller left it.
    fn toggle_signature(&self, out: &mut Assembler, form: Form) {
        if self.signs_return {
            out.emit(Inst::plain(form, &[]));
            out.unwind(Unwind::ToggleSigned);
        }
    }

    /// Both are distances below the frame address. An unwinder is told of each step, as a signal may come between.
    fn move_stack_pointer(&self, out: &mut Assembler, mut height: i32, goal: i32) {
        let whole = goal - height;
        for step in [whole - whole % PAGE_BYTES, whole % PAGE_BYTES]
            .into_iter()
            .filter(|&step| step != 0)
        {
            out.add_immediate(SP, SP, (-step).into());
            height += step;
            if !self.anchors.has_frame_pointer {
                out.unwind(Unwind::FrameOffset(height));
            }
        }
    }

    fn check_canary(&self, out: &mut Assembler, canary: Slot) {
        let intact = out.buffer.new_label();
        load_guard(out);
        out.emit(Inst::load(Type::I64, IP0, self.memory(canary)));
        // Neither register keeps the secret.
        out.emit(Inst::alu(AluOp::Subs, Type::I64, IP0, IP0, IP1));
        out.move_immediate(Type::I64, IP1, 0);
        out.emit(Inst::Branch {
            condition: Condition::Flags(Cc::Eq),
            target: intact,
        });
        out.call(Callee::Direct(Symbol::Runtime(Runtime::StackCheckFailed)));
        out.push(Item::Label(intact));
    }

    /// The lowest part of the stack stays free for the arguments of calls.
    pub fn alloca(&self, out: &mut Assembler, dst: Reg, mut size: Reg, align: u32) {
        let (outgoing, mask) = (
            i64::from(self.needs.outgoing_bytes),
            u64::from(align.max(STACK_ALIGN)).wrapping_neg(),
        );
        out.add_immediate(IP1, SP, outgoing);
        if self.anchors.probes_stack {
            out.move_immediate(Type::I64, IP0, MAX_PROBED_BYTES);
            out.emit(Inst::alu(AluOp::Subs, Type::I64, ZR, size, IP0));
            out.emit(Inst::form(
                Form::Csel,
                Type::I64,
                IP0,
                &[size, IP0],
                Cc::Lo as u8,
            ));
            size = IP0;
        }
        out.emit(Inst::alu(AluOp::Sub, Type::I64, IP1, IP1, size));
        out.emit(Inst::alu(
            AluOp::And,
            Type::I64,
            dst,
            IP1,
            Source::Imm(mask),
        ));
        out.add_immediate(IP1, dst, -outgoing);
        lower_stack(out, self.anchors.probes_stack);
    }

    /// Tells the unwinder whether the code that follows has the frame; if so, it must have no frame pointer.
    pub fn describe(&self, out: &mut Assembler, exists: bool) {
        out.unwind(Unwind::FrameAddress(
            SP,
            if exists { self.height() } else { 0 },
        ));
        self.describe_saves(out, exists);
    }

    fn describe_saves(&self, out: &mut Assembler, exist: bool) {
        for (reg, offset) in self.saved() {
            out.unwind(if exist {
                Unwind::Saved(reg, offset)
            } else {
                Unwind::Restored(reg)
            });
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

/// Sets `sp` to `IP1`, a signed number. With `probes` it reads each page on the way, so that the stack cannot jump
/// its guard.
fn lower_stack(out: &mut Assembler, probes: bool) {
    if !probes {
        return out.add_immediate(SP, IP1, 0);
    }
    let again = out.buffer.new_label();
    out.push(Item::Label(again));
    out.add_immediate(IP0, SP, (-PAGE_BYTES).into());
    out.emit(Inst::alu(AluOp::Subs, Type::I64, ZR, IP0, IP1));
    out.emit(Inst::form(
        Form::Csel,
        Type::I64,
        IP0,
        &[IP0, IP1],
        Cc::Gt as u8,
    ));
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
    out.address_of(IP1, Symbol::Runtime(Runtime::StackGuard), 0);
    out.emit(Inst::load(Type::I64, IP1, Mem::at(IP1, 0)));
}
