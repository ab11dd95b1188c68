//! The frame, and the code that enters and leaves it.
//!
//! ```text
//!   rbp + 16   arguments on the stack
//!   rbp + 8    return address
//!   rbp        the caller's rbp
//!              saved registers, canary, variables, slots, temporaries
//!   rsp        what `alloca` took, and the arguments of the current call
//! ```
//! A function that needs none of this has no frame.

use super::Translator;
use super::parallel_move::{ValueMove, ValueMoves};
use super::values::OperandValue;
use crate::canary;
use crate::code::{CodeSymbol, Label, Mark, Runtime, StackUse, Unwind};
use crate::convention::{ArgAssigner, ArgPlace};
use crate::onepass::{FrameSpace, VariableHome};
use crate::reg::{Reg, RegSet};
use crate::report::{self, CellContents};
use crate::settings::{NAKED_WITH_FRAME, keeps_frame_pointer};
use crate::x86_64::environment::realigns_stack;
use crate::x86_64::far::{TABLE_REGISTER, needs_table_register};
use crate::x86_64::inst::{AluOp, Inst as X86, PlainOp};
use crate::x86_64::operand::{Base, Callee, Cc, Mem, Size};
use crate::x86_64::regs::{R14, RAX, RBP, RSP, SYSTEM_V, XMM_REGS, convention, saved_type};
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::shadow::StackAligning;
use limpide_analysis::Growth;
use limpide_ir::{Abi, Function, Inst, Intrinsic, Module, Operand, PassMode, Type};

const STACK_ARGUMENTS: Mem = Mem::at(RBP, 16);
const STACK_ALIGN: u32 = 16;
/// Points at the slots, if one needs more alignment than the stack has.
const ALIGNED_BASE: Reg = R14;

#[derive(Clone, Copy, PartialEq, Eq)]
enum SlotProtection {
    None,
    Canary,
}

pub struct OnePassFrame {
    saved: RegSet,
    pub is_needed: bool,
    /// The most that a call passes on the stack.
    pub outgoing_bytes: u32,
    /// See [`Emit::scratch`].
    pub scratch: Option<Mem>,
    /// The epilogue that all returns share, and whether any has used it.
    exit: Label,
    has_exit: bool,
    canary: Option<Mem>,
    /// Where the result pointer is kept.
    result_pointer: Option<Mem>,
    /// The long doubles to return, and their count.
    x87_results: Option<(Mem, u8)>,
    /// The saved argument registers, and the places that the named parameters took.
    variadic: Option<(Mem, ArgAssigner)>,
}

impl OnePassFrame {
    pub fn new(saved: RegSet, exit: Label) -> OnePassFrame {
        OnePassFrame {
            saved,
            is_needed: false,
            outgoing_bytes: 0,
            scratch: None,
            exit,
            has_exit: false,
            canary: None,
            result_pointer: None,
            x87_results: None,
            variadic: None,
        }
    }

    /// Each saved register, with its offset from `rbp`.
    fn saved(&self) -> impl Iterator<Item = (Reg, i32)> + use<> {
        self.saved.iter().scan(0, |offset, reg| {
            *offset -= saved_type(reg).bytes() as i32;
            Some((reg, *offset))
        })
    }

    fn saved_bytes(&self) -> u64 {
        8 * (self.saved.len() + self.saved.intersection(XMM_REGS).len()) as u64
    }
}

pub fn reserved_registers(module: &Module, func: &Function) -> RegSet {
    let mut reserved = RegSet::of(&[RBP]);
    if func.slots.iter().any(|slot| slot.align > STACK_ALIGN) {
        reserved.insert(ALIGNED_BASE);
    }
    if needs_table_register(module, func) {
        reserved.insert(TABLE_REGISTER);
    }
    reserved
}

impl Translator<'_, '_> {
    /// Takes room in the frame.
    fn reserve(&mut self, size: u64, align: u32) -> Mem {
        Mem::at(RBP, self.homes.frame.take(size, align))
    }

    /// Lays out the frame, and takes the parameters to their homes.
    pub(super) fn enter(&mut self) {
        self.out.buffer.position(self.func.at);
        self.homes.frame.take(self.frame.saved_bytes(), 8);
        if self.reserved.contains(TABLE_REGISTER) {
            self.out.set_table_register();
        }
        if realigns_stack(self.module, self.func) {
            self.frame.is_needed = true;
            self.alu(AluOp::And, Size::S64, RSP, -16);
        }
        // Variables are near the frame pointer, for short displacements, unless an overflowing
        // array could reach them.
        if canary::is_needed(self.func, self.func.slots.indices()) {
            self.place_slots(SlotProtection::Canary);
            self.homes.assign_frame(self.func);
        } else {
            self.homes.assign_frame(self.func);
            self.place_slots(SlotProtection::None);
        }
        self.receive_parameters();
    }

    fn place_slots(&mut self, protection: SlotProtection) {
        let func = self.func;
        self.slots.clear();
        if func.slots.is_empty() && protection == SlotProtection::None {
            return;
        }
        // Even a slot of no size has an address in the frame.
        self.frame.is_needed = true;
        if protection == SlotProtection::Canary {
            self.reserve(8, STACK_ALIGN);
        }
        // The slots go below `start` bytes from their base register. A canary goes just above them.
        let top = Mem::at(RBP, self.homes.frame.take(0, 1));
        let align = func.slots.iter().map(|slot| slot.align).fold(1, u32::max);
        let mut base = RBP;
        let mut start = u64::from(top.disp.unsigned_abs());
        if align > STACK_ALIGN {
            base = ALIGNED_BASE;
            start = 0;
            self.reserve(align.into(), 1);
            self.emit_lea(Size::S64, base, top);
            self.alu(AluOp::And, Size::S64, base, (align as i32).wrapping_neg());
        }

        self.layout.reset(func);
        let mut end = start;
        if protection == SlotProtection::Canary {
            let area = canary::place_guarded(self.layout, func, func.slots.indices(), start);
            let canary = Mem::at(base, -(area.canary.min(FrameSpace::MAX_BYTES) as i32));
            self.frame.canary = Some(canary);
            sequences::set_canary(self, canary);
            end = area.end;
        }
        let others = func
            .slots
            .indices()
            .filter(|&slot| protection == SlotProtection::None || !canary::is_guarded(func, slot));
        end = self.layout.place(func, others, end, Growth::Down);
        self.reserve(end - start, 1);

        let offset = |distance: u64| -(distance.min(FrameSpace::MAX_BYTES) as i32);
        self.slots.extend(
            self.layout
                .distances
                .iter()
                .map(|&distance| (base, offset(distance))),
        );
    }

    fn receive_parameters(&mut self) {
        let func = self.func;
        let mut places = convention(func.abi).assigner();
        let mut moves = ValueMoves::new();
        for param in &func.params {
            let ty = func.type_of(param.var);
            let src = match (places.assign(ty, param.pass), param.pass) {
                (ArgPlace::Reg(reg), _) => OperandValue::Reg(reg),
                (ArgPlace::Stack(offset), PassMode::ByValue { .. }) => {
                    OperandValue::Address(STACK_ARGUMENTS.plus(offset as i32))
                }
                (ArgPlace::Stack(offset), _) => {
                    OperandValue::Mem(STACK_ARGUMENTS.plus(offset as i32))
                }
                (ArgPlace::Absent, PassMode::X87Result { count }) => {
                    let room = self.reserve(16 * u64::from(count), 16);
                    self.frame.x87_results = Some((room, count));
                    OperandValue::Address(room)
                }
                (ArgPlace::Absent, _) => continue,
            };
            self.frame.is_needed |= !matches!(src, OperandValue::Reg(_));
            if param.pass == PassMode::ResultPointer {
                let kept = self.reserve(8, 8);
                self.frame.result_pointer = Some(kept);
                moves.push(ValueMove::new(ty, kept, src));
            }
            if !self.intervals.is_unused(param.var) {
                moves.push(ValueMove::new(ty, self.home(param.var), src));
            }
        }
        if func.variadic && func.abi == Abi::Microsoft {
            self.frame.is_needed = true;
            sequences::fill_shadow_space(self, STACK_ARGUMENTS, &places);
            self.frame.variadic = Some((STACK_ARGUMENTS, places));
        } else if func.variadic {
            if func.settings.general_registers_only {
                places.exhaust_float_registers();
            }
            let area = self.reserve(sequences::register_save_bytes(&func.settings), 16);
            sequences::save_argument_registers(self, area, &places);
            self.frame.variadic = Some((area, places));
        }
        let is_from_register = |it: &ValueMove| matches!(it.src, OperandValue::Reg(_));
        if moves.iter().all(is_from_register) {
            return self.move_all(&moves);
        }
        // Those from the stack come last: they go through a scratch register, which may hold an
        // upper half.
        let (from_registers, others): (ValueMoves, ValueMoves) =
            moves.into_iter().partition(is_from_register);
        self.move_all(&from_registers);
        self.move_all(&others);
    }

    pub(super) fn start_variadic(&mut self, list: Mem) {
        let (area, named) = self
            .frame
            .variadic
            .expect("only a variadic function starts a list");
        match self.func.abi {
            Abi::Standard => sequences::va_start(self, list, area, STACK_ARGUMENTS, &named),
            Abi::Microsoft => sequences::microsoft_va_start(self, list, area, &named),
        }
    }

    pub(super) fn return_values(&mut self, values: &[Operand]) {
        let func = self.func;
        let mut register_for = SYSTEM_V.result_assigner();
        let mut moves = ValueMoves::new();
        for (&value, &ty) in values.iter().zip(&func.results) {
            moves.push(ValueMove::new(ty, register_for(ty), self.value(value)));
        }
        self.move_all(&moves);
        if func.settings.is_naked {
            return self.emit(X86::Plain(PlainOp::Trap));
        }
        if self.is_debugged {
            // A shared exit would belong to the wrong line.
            self.leave_before_other_code();
            return;
        }
        self.frame.has_exit = true;
        if self.next_block.is_some() {
            self.emit(X86::Jump(self.frame.exit));
        }
    }

    /// An epilogue that is not the end of the function, so the unwinding rules must be put back.
    fn leave_before_other_code(&mut self) {
        self.emit(X86::Unwind(Unwind::Remember));
        self.restore_state();
        self.pop_frame();
        self.emit(X86::Plain(PlainOp::Ret));
        self.emit(X86::Unwind(Unwind::Recall));
    }

    /// The epilogue, up to where the frame is given back.
    fn restore_state(&mut self) {
        if let Some(canary) = self.frame.canary {
            let intact = self.out.new_label();
            sequences::check_canary(self, canary);
            self.emit_branch(Cc::E, intact);
            self.emit_call(Callee::Direct(CodeSymbol::Runtime(
                Runtime::StackCheckFailed,
            )));
            self.emit(X86::Label(intact));
        }
        if let Some(kept) = self.frame.result_pointer {
            self.load(Type::I64, RAX, OperandValue::Mem(kept));
        }
        if let Some((room, count)) = self.frame.x87_results {
            sequences::x87_push_results(self, room, count);
        }
        if !sequences::returns_wide_values(self.func) {
            self.clear_upper_halves();
        }
        for (reg, offset) in self.frame.saved() {
            self.load_from(saved_type(reg), reg, Mem::at(RBP, offset).into());
        }
    }

    fn pop_frame(&mut self) {
        self.emit(X86::Plain(PlainOp::Leave));
        self.emit(X86::Unwind(Unwind::FrameAddress(RSP, 8)));
    }

    /// `bytes` lie below the frame pointer, if there is one.
    fn describe_frame(&self, bytes: Option<u64>) -> report::FrameReport {
        let func = self.func;
        let top = if bytes.is_some() { (RBP, 16) } else { (RSP, 8) };
        let saved_rbp = bytes.is_some().then_some((RBP, 0));
        let saves = saved_rbp.into_iter().chain(self.frame.saved());
        let mut frame = crate::x86_64::report::linkage(
            func,
            top,
            saves.map(|(reg, offset)| (reg, offset - 16)),
        );
        frame.size = bytes.map_or(8, |bytes| 16 + bytes);
        if let Some(Mem {
            base: Base::Reg(base),
            disp,
            ..
        }) = self.frame.canary
        {
            frame.add(CellContents::Canary, (base, disp), 8);
        }
        for (slot, &place) in self.slots.iter_enumerated() {
            frame.add(CellContents::Slot(slot), place, func.slots[slot].size);
        }
        for (var, home) in self.homes.all() {
            match home {
                VariableHome::Reg(reg) => frame.variables.push((var, reg)),
                VariableHome::Frame(offset) => frame.add(
                    CellContents::Variable(var),
                    (RBP, offset),
                    func.type_of(var).bytes().into(),
                ),
            }
        }
        frame
    }

    fn stack_use(&self, bytes: Option<u64>) -> StackUse {
        let func = self.func;
        let allocates = |id| matches!(&func[id], Inst::Intrinsic(call) if matches!(call.op, Intrinsic::Alloca { .. }));
        StackUse {
            bytes: self.describe_frame(bytes).size + u64::from(self.frame.outgoing_bytes),
            local_bytes: bytes.unwrap_or(0) - self.frame.saved_bytes(),
            is_dynamic: func.all_insts().any(allocates),
        }
    }

    /// Writes the exit and then the entry, now that the size of the frame is known.
    pub(super) fn finish_frame(&mut self) -> Result<(), String> {
        let bytes = self.homes.frame.bytes.next_multiple_of(16);
        if bytes > FrameSpace::MAX_BYTES {
            return Err("the local variables of this function pass the limit of 2 GiB".into());
        }
        let settings = &self.func.settings;
        if settings.is_naked && bytes > 0 {
            return Err(NAKED_WITH_FRAME.into());
        }
        let wants_frame =
            bytes > 0 || self.frame.is_needed || self.is_debugged || keeps_frame_pointer(settings);
        let has_frame = wants_frame && !settings.is_naked;
        if self.frame.has_exit {
            self.emit(X86::Label(self.frame.exit));
            if self.out.buffer.has_landing_pads || self.out.buffer.has_slow_paths {
                self.leave_before_other_code();
            } else {
                self.restore_state();
                if has_frame {
                    self.pop_frame();
                }
                self.emit(X86::Plain(PlainOp::Ret));
            }
        }
        self.out.write_landing_pads();
        for path in std::mem::take(&mut self.out.slow_paths) {
            self.out.buffer.position(self.func.loc(path.op.source));
            self.out.buffer.mark(Mark::Inst(path.op.source));
            self.out.write_slow_path(&path, StackAligning::Needless);
        }
        if self.out.buffer.report.is_some() {
            let frame = self.describe_frame(has_frame.then_some(bytes));
            self.out.buffer.report = Some(Box::new(report::BackEndReport {
                selection: None,
                frame,
            }));
        }
        if self.options.measures_stack {
            self.out.buffer.stack_use = Some(self.stack_use(has_frame.then_some(bytes)));
        }
        if has_frame {
            self.write_prologue(bytes);
        }
        Ok(())
    }

    /// The buffer puts this before all the code written so far.
    fn write_prologue(&mut self, bytes: u64) {
        self.out.buffer.start_late_entry();
        self.out.buffer.position(self.func.at);
        self.emit(X86::Push { src: RBP.into() });
        self.emit(X86::Unwind(Unwind::FrameOffset(16)));
        self.emit(X86::Unwind(Unwind::Saved(RBP, -16)));
        self.mov(Size::S64, RBP, RSP);
        self.emit(X86::Unwind(Unwind::FrameAddress(RBP, 16)));
        let pushed = self.frame.saved.without(XMM_REGS);
        for reg in pushed.iter() {
            self.emit(X86::Push { src: reg.into() });
        }
        for (reg, offset) in self.frame.saved().take(pushed.len()) {
            self.emit(X86::Unwind(Unwind::Saved(reg, offset - 16)));
        }
        let rest = bytes as i32 - 8 * pushed.len() as i32;
        if rest > 0 {
            self.alu(AluOp::Sub, Size::S64, RSP, rest);
        }
        for (reg, offset) in self.frame.saved().skip(pushed.len()) {
            self.emit(sequences::store(Type::V128, Mem::at(RBP, offset), reg));
            self.emit(X86::Unwind(Unwind::Saved(reg, offset - 16)));
        }
    }
}
