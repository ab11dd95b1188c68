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
use super::values::{Move, Moves, Value};
use crate::canary;
use crate::code::{Label, Runtime, Symbol, Unwind};
use crate::convention::{ArgAssigner, ArgPlace};
use crate::onepass::{FrameSpace, Home};
use crate::reg::{Reg, RegSet};
use crate::report::{self, Contents};
use crate::settings::keeps_frame_pointer;
use crate::x86_64::inst::{AluOp, Inst as X86, PlainOp};
use crate::x86_64::operand::{Base, Callee, Cc, Mem, Size};
use crate::x86_64::regs::{R15, RAX, RBP, RSP, SYSTEM_V};
use crate::x86_64::sequences::{self, Emit};
use limpide_analysis::Growth;
use limpide_ir::{Attributes, Function, Operand, PassMode, Type};

const STACK_ARGUMENTS: Mem = Mem::at(RBP, 16);
const STACK_ALIGN: u32 = 16;
/// Points at the slots, if one needs more alignment than the stack has.
const ALIGNED_BASE: Reg = R15;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Guard {
    None,
    Canary,
}

pub struct Frame {
    saved: RegSet,
    pub is_needed: bool,
    pub scratch: Option<Mem>,
    exit: Label,
    has_exit: bool,
    canary: Option<Mem>,
    /// Where the result pointer is kept, or the long doubles to return and their count.
    result_pointer: Option<Mem>,
    x87_results: Option<(Mem, u8)>,
    /// The saved argument registers, and the places that the named parameters took.
    variadic: Option<(Mem, ArgAssigner)>,
}

impl Frame {
    pub fn new(saved: RegSet, exit: Label) -> Frame {
        let (scratch, canary, result_pointer, x87_results, variadic) =
            (None, None, None, None, None);
        Frame {
            saved,
            is_needed: false,
            scratch,
            exit,
            has_exit: false,
            canary,
            result_pointer,
            x87_results,
            variadic,
        }
    }

    /// Each saved register, with its offset from `rbp`.
    fn saved(&self) -> impl Iterator<Item = (Reg, i32)> + use<> {
        self.saved.iter().zip((1..).map(|count| -8 * count))
    }
}

pub fn reserved_registers(func: &Function) -> RegSet {
    RegSet::of(if func.slots.iter().any(|slot| slot.align > STACK_ALIGN) {
        &[RBP, ALIGNED_BASE]
    } else {
        &[RBP]
    })
}

impl Translator<'_, '_> {
    fn room(&mut self, size: u64, align: u32) -> Mem {
        Mem::at(RBP, self.homes.frame.take(size, align))
    }

    /// Lays out the frame, and takes the parameters to their homes.
    pub(super) fn enter(&mut self) {
        self.out.buffer.position(self.func.at);
        self.homes.frame.take(8 * self.frame.saved.len() as u64, 8);
        sequences::split_parameters(self, self.func);
        if self.module.globals[self.func.global].has(Attributes::REALIGNS_STACK) {
            self.frame.is_needed = true;
            self.alu(AluOp::And, Size::S64, RSP, -16);
        }
        // Variables are near the frame pointer, for short displacements, unless an overflowing array could reach them.
        if canary::is_needed(self.func, self.func.slots.indices()) {
            self.place_slots(Guard::Canary);
            self.homes.assign_frame(self.func);
        } else {
            self.homes.assign_frame(self.func);
            self.place_slots(Guard::None);
        }
        self.receive_parameters();
    }

    fn place_slots(&mut self, guard: Guard) {
        let func = self.func;
        self.slots.clear();
        if func.slots.is_empty() && guard == Guard::None {
            return;
        }
        // Even a slot of no size has an address in the frame.
        self.frame.is_needed = true;
        if guard == Guard::Canary {
            self.room(8, STACK_ALIGN);
        }
        // The slots go below `start` bytes from their base register. A canary goes just above them.
        let top = Mem::at(RBP, self.homes.frame.take(0, 1));
        let align = func.slots.iter().map(|slot| slot.align).fold(1, u32::max);
        let base = if align > STACK_ALIGN {
            ALIGNED_BASE
        } else {
            RBP
        };
        let start = if base == RBP {
            u64::from(top.disp.unsigned_abs())
        } else {
            0
        };
        if base == ALIGNED_BASE {
            self.room(align.into(), 1);
            self.emit(X86::Lea {
                size: Size::S64,
                dst: base,
                src: top,
            });
            self.alu(AluOp::And, Size::S64, base, (align as i32).wrapping_neg());
        }

        self.layout.reset(func);
        let mut end = start;
        if guard == Guard::Canary {
            let area = canary::place_guarded(self.layout, func, func.slots.indices(), start);
            let canary = Mem::at(base, -(area.canary.min(FrameSpace::MAX_BYTES) as i32));
            self.frame.canary = Some(canary);
            sequences::set_canary(self, canary);
            end = area.end;
        }
        let others = func
            .slots
            .indices()
            .filter(|&slot| guard == Guard::None || !canary::is_guarded(func, slot));
        end = self.layout.place(func, others, end, Growth::Down);
        self.room(end - start, 1);

        let offset = |distance: u64| -(distance.min(FrameSpace::MAX_BYTES) as i32);
        self.slots.extend(
            self.layout
                .distances
                .iter()
                .map(|&distance| (base, offset(distance))),
        );
        if self.options.debug {
            self.out.buffer.slots.extend_from_slice(&self.slots.raw);
        }
    }

    fn receive_parameters(&mut self) {
        let (func, mut places, mut moves) = (self.func, SYSTEM_V.assigner(), Moves::new());
        for param in &func.params {
            let ty = func.type_of(param.var);
            let src = match (places.assign(ty, param.pass), param.pass) {
                (ArgPlace::Reg(reg), _) => Value::Reg(reg),
                (ArgPlace::Stack(offset), PassMode::ByValue { .. }) => {
                    Value::Address(STACK_ARGUMENTS.plus(offset as i32))
                }
                (ArgPlace::Stack(offset), _) => Value::Mem(STACK_ARGUMENTS.plus(offset as i32)),
                (ArgPlace::Absent, PassMode::X87Result { count }) => {
                    let room = self.room(16 * u64::from(count), 16);
                    self.frame.x87_results = Some((room, count));
                    Value::Address(room)
                }
                (ArgPlace::Absent, _) => continue,
            };
            self.frame.is_needed |= !matches!(src, Value::Reg(_));
            if param.pass == PassMode::ResultPointer {
                let kept = self.room(8, 8);
                self.frame.result_pointer = Some(kept);
                moves.push(Move {
                    ty,
                    dst: kept.into(),
                    src,
                });
            }
            if !self.lives.is_unused(param.var) {
                moves.push(Move {
                    ty,
                    dst: self.home(param.var),
                    src,
                });
            }
        }
        if func.variadic {
            if func.settings.general_registers_only {
                places.exhaust_float_registers();
            }
            let area = self.room(sequences::REGISTER_SAVE_BYTES.into(), 16);
            sequences::save_argument_registers(self, area, &places);
            self.frame.variadic = Some((area, places));
        }
        // Those from the stack come last: they go through a scratch register, which may hold an upper half.
        let (from_registers, others): (Moves, Moves) = moves
            .into_iter()
            .partition(|it| matches!(it.src, Value::Reg(_)));
        self.move_all(&from_registers);
        self.move_all(&others);
    }

    pub(super) fn start_variadic(&mut self, list: Mem) {
        let (area, named) = self
            .frame
            .variadic
            .expect("only a variadic function starts a list");
        sequences::va_start(self, list, area, STACK_ARGUMENTS, &named);
    }

    pub(super) fn return_values(&mut self, values: &[Operand]) {
        let (func, mut register_for) = (self.func, SYSTEM_V.result_assigner());
        let moves: Moves = (values.iter().zip(&func.results))
            .map(|(&value, &ty)| Move {
                ty,
                dst: register_for(ty).into(),
                src: self.value(value),
            })
            .collect();
        self.move_all(&moves);
        if self.options.debug {
            // A shared exit would belong to the wrong line.
            return self.leave_before_other_code();
        }
        self.frame.has_exit = true;
        if self.next_block.is_some() {
            self.emit(X86::Jump(self.frame.exit));
        }
    }

    fn leave_before_other_code(&mut self) {
        self.emit(X86::Unwind(Unwind::Remember));
        self.leave(true);
        self.emit(X86::Unwind(Unwind::Recall));
    }

    fn leave(&mut self, has_frame: bool) {
        if let Some(canary) = self.frame.canary {
            let intact = self.out.new_label();
            sequences::check_canary(self, canary);
            self.emit(X86::Branch {
                cc: Cc::E,
                target: intact,
            });
            self.emit_call(Callee::Direct(Symbol::Runtime(Runtime::StackCheckFailed)));
            self.emit(X86::Label(intact));
        }
        if let Some(kept) = self.frame.result_pointer {
            self.load(Type::I64, RAX, Value::Mem(kept));
        }
        if let Some((room, count)) = self.frame.x87_results {
            sequences::x87_push_results(self, room, count);
        }
        sequences::join_results(self, self.func);
        for (reg, offset) in self.frame.saved() {
            self.mov(Size::S64, reg, Mem::at(RBP, offset));
        }
        if has_frame {
            self.emit(X86::Plain(PlainOp::Leave));
            self.emit(X86::Unwind(Unwind::FrameAddress(RSP, 8)));
        }
        self.emit(X86::Plain(PlainOp::Ret));
    }

    /// `bytes` lie below the frame pointer, if there is one.
    fn describe_frame(&self, bytes: Option<u64>) -> report::Frame {
        let (func, top) = (
            self.func,
            if bytes.is_some() { (RBP, 16) } else { (RSP, 8) },
        );
        let saves = bytes
            .map(|_| (RBP, 0))
            .into_iter()
            .chain(self.frame.saved());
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
            frame.add(Contents::Canary, (base, disp), 8);
        }
        for (slot, &place) in self.slots.iter_enumerated() {
            frame.add(Contents::Slot(slot), place, func.slots[slot].size);
        }
        for (var, home) in self.homes.all() {
            match home {
                Home::Reg(reg) => frame.variables.push((var, reg)),
                Home::Frame(offset) => frame.add(
                    Contents::Variable(var),
                    (RBP, offset),
                    func.type_of(var).bytes().into(),
                ),
            }
        }
        frame
    }

    /// Writes the exit and then the entry, now that the size of the frame is known.
    pub(super) fn finish_frame(&mut self) -> Result<(), String> {
        let bytes = self.homes.frame.bytes.next_multiple_of(16);
        if bytes > FrameSpace::MAX_BYTES {
            return Err("the local variables of this function pass the limit of 2 GiB".into());
        }
        let has_frame = bytes > 0
            || self.frame.is_needed
            || self.options.debug
            || keeps_frame_pointer(&self.func.settings);
        if self.frame.has_exit {
            self.emit(X86::Label(self.frame.exit));
            if self.out.buffer.has_landing_pads {
                self.leave_before_other_code()
            } else {
                self.leave(has_frame)
            }
        }
        self.out.write_landing_pads();
        if self.out.buffer.report.is_some() {
            let frame = self.describe_frame(has_frame.then_some(bytes));
            self.out.buffer.report = Some(Box::new(report::Report {
                selection: None,
                frame,
            }));
        }
        if !has_frame {
            return Ok(());
        }
        self.out.buffer.start_late_entry();
        self.out.buffer.position(self.func.at);
        self.emit(X86::Push { src: RBP.into() });
        self.emit(X86::Unwind(Unwind::FrameOffset(16)));
        self.emit(X86::Unwind(Unwind::Saved(RBP, -16)));
        self.mov(Size::S64, RBP, RSP);
        self.emit(X86::Unwind(Unwind::FrameAddress(RBP, 16)));
        self.frame
            .saved()
            .for_each(|(reg, _)| self.emit(X86::Push { src: reg.into() }));
        self.frame
            .saved()
            .for_each(|(reg, offset)| self.emit(X86::Unwind(Unwind::Saved(reg, offset - 16))));
        let rest = bytes as i32 - 8 * self.frame.saved.len() as i32;
        if rest > 0 {
            self.alu(AluOp::Sub, Size::S64, RSP, rest);
        }
        Ok(())
    }
}
