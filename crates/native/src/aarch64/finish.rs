//! Hands the allocated code to the assembler in its final order, with the transfers that the allocator added, the
//! jumps between blocks, the prologue and the epilogues.

use super::assembler::{Assembler, Item};

use super::forms::Form;
use super::frame::{ARGUMENTS, Frame};
use super::inst::{Base, Inst, Mem, Offset};
use super::op::Op;
use super::protect::Exit;
use super::regs::{IP1, LR, ZR};
use super::rewrite::Summaries;
use crate::code::{Label, Mark, Symbol};
use crate::machine::layout::{Layout, Piece, should_invert};
use crate::machine::wrap::Wrapping;
use crate::machine::{Body, Constant, Function, Pin};
use crate::options::Options;
use crate::reg::Reg;
use crate::regalloc::{AllocatedStep, Allocation, Location};
use crate::settings::is_for_size;
use limpide_ir::{self as ir, InstId, Operand, Slot, Type};
use limpide_source::{Diagnostic, Stage};

/// The dispatch of a computed goto is copied to each jump to it, so that each copy is predicted on its own.
const MAX_DISPATCH_LENGTH: usize = 16;
/// So short a return is hardly longer than a jump to it.
const MAX_RETURN_LENGTH: usize = 2;

pub struct Finisher<'a, 'b> {
    pub func: &'a ir::Function,
    pub options: &'a Options,
    pub machine: &'a Function<Op>,
    pub allocation: &'a Allocation,
    pub summaries: &'a Summaries,
    pub frame: &'a Frame<'a>,
    pub wrapping: &'a Wrapping,
    pub layout: &'a Layout,
    pub out: &'a mut Assembler<'b>,
    /// One for each piece, by [`Layout::index`].
    pub first_label: Label,
    /// The latest IR instruction whose start has been marked for a debugger.
    pub marked: Option<InstId>,
}

impl<'a> Finisher<'a, '_> {
    pub fn run(&mut self) -> Result<(), Diagnostic> {
        let (body, layout, wrapping) = (&self.machine.body, self.layout, self.wrapping);
        self.out.push(Item::Position(self.func.at));
        self.out.enter(self.func);
        let mut has_frame = wrapping.has_frame(Body::ENTRY);
        if has_frame {
            self.frame.prologue(self.out);
        }
        for (position, &piece) in layout.order.iter().enumerate() {
            self.out.push(Item::Label(self.label(piece)));
            for pin in layout.pins(body, piece) {
                self.out.push(match pin {
                    Pin::Label(label) => Item::Label(label),
                    Pin::Global(global) => Item::Mark(Mark::Global(global)),
                });
            }
            let (starts_with_frame, has_prologue) = wrapping.at_start_of(body, piece);
            if starts_with_frame != has_frame {
                self.frame.describe(self.out, starts_with_frame);
            }
            if layout.pins(body, piece).next().is_some() {
                self.out.branch_target();
            }
            if has_prologue {
                self.frame.prologue(self.out);
            }
            has_frame = starts_with_frame || has_prologue;
            self.steps(piece, has_frame)?;
            self.go_on(piece, layout.order.get(position + 1).copied(), has_frame)?;
        }
        if self.out.buffer.has_landing_pads && !has_frame {
            self.frame.describe(self.out, true);
        }
        self.out.write_landing_pads();
        if self.options.debug && !self.options.optimize {
            self.out.buffer.slots = self
                .func
                .slots
                .indices()
                .map(|slot| self.frame.place(slot))
                .collect();
        }
        Ok(())
    }

    fn label(&self, piece: Piece) -> Label {
        self.first_label + Layout::index(&self.machine.body, piece)
    }

    fn last_operation(&self, piece: Piece) -> Option<&'a Op> {
        let Piece::Block(block) = piece else {
            return None;
        };
        self.machine.operations[self.machine.body.blocks[block].insts.range()]
            .last()?
            .as_ref()
    }

    /// Leaves a piece for its successors, of which `next` needs no jump.
    fn go_on(
        &mut self,
        piece: Piece,
        next: Option<Piece>,
        has_frame: bool,
    ) -> Result<(), Diagnostic> {
        let mut targets = self.layout.successors(&self.machine.body, piece);
        match (self.last_operation(piece), targets.next(), targets.next()) {
            (Some(Op::Dispatch { .. } | Op::Return { .. } | Op::TailCall { .. }), ..) => {}
            (Some(&Op::Branch(condition)), Some((then, taken)), Some((otherwise, untaken))) => {
                let swaps = should_invert((then, taken), (otherwise, untaken), next);
                let (condition, then, otherwise) = if swaps {
                    (condition.negated(), otherwise, then)
                } else {
                    (condition, then, otherwise)
                };
                self.out.emit(Inst::Branch {
                    condition,
                    target: self.label(then),
                });
                self.jump(otherwise, next, has_frame)?;
            }
            (_, Some((target, _)), _) => self.jump(target, next, has_frame)?,
            (
                Some(
                    Op::Call { .. }
                    | Op::Real(Inst::Form {
                        form: Form::Brk, ..
                    }),
                ),
                None,
                _,
            ) => {}
            (_, None, _) => self.out.emit(Inst::plain(Form::Brk, &[])),
        }
        Ok(())
    }

    fn jump(
        &mut self,
        target: Piece,
        next: Option<Piece>,
        has_frame: bool,
    ) -> Result<(), Diagnostic> {
        if Some(target) == next {
            return Ok(());
        }
        let summary = self.summaries.of(&self.machine.body, target);
        let is_worth_copying = match self.last_operation(target) {
            Some(Op::Dispatch {
                is_computed_goto, ..
            }) => *is_computed_goto && summary.length <= MAX_DISPATCH_LENGTH,
            Some(Op::Return { .. }) => {
                summary.length + usize::from(has_frame) * self.frame.weight() <= MAX_RETURN_LENGTH
            }
            _ => false,
        };
        if is_worth_copying
            && !summary.has_asm
            && self.options.optimize
            && !is_for_size(&self.func.settings)
        {
            return self.steps(target, has_frame);
        }
        self.out.emit(Inst::Jump(self.label(target)));
        Ok(())
    }

    fn steps(&mut self, piece: Piece, has_frame: bool) -> Result<(), Diagnostic> {
        let Function { body, operations } = self.machine;
        for &step in &self.allocation.steps[self.summaries.of(body, piece).steps.range()] {
            let index = match step {
                AllocatedStep::Inst(index) => index as usize,
                AllocatedStep::Transfer { to, from, ty } => {
                    self.transfer(to, from, ty);
                    continue;
                }
            };
            let source = body.insts[index].source;
            if self.options.wants_positions() && !matches!(operations[index], Some(Op::Define(_))) {
                self.locate(source);
            }
            if let Some(op) = &operations[index] {
                let error =
                    |message| Diagnostic::error(Stage::Semantic, self.func.loc(source), message);
                self.operation(op, has_frame).map_err(error)?;
            }
        }
        Ok(())
    }

    fn locate(&mut self, source: InstId) {
        if self.func[source].is_phi() {
            return;
        }
        self.out.push(Item::Position(self.func.loc(source)));
        if !self.options.optimize && Some(source) > self.marked {
            self.marked = Some(source);
            self.out.push(Item::Mark(Mark::Inst(source)));
        }
    }

    /// An error is the message for the user.
    #[inline]
    fn operation(&mut self, op: &Op, has_frame: bool) -> Result<(), String> {
        match *op {
            Op::Real(mut inst) => {
                if let Inst::Memory { mem, .. } = &mut inst
                    && let Mem {
                        base: Base::Slot(slot),
                        offset: Offset::Imm(offset),
                    } = *mem
                {
                    *mem = self.frame.memory(slot).plus(offset);
                }
                self.out.emit(inst);
            }
            Op::Call {
                callee,
                has_landing_pad: true,
                ..
            } => self.out.call_catching(callee),
            Op::Call { callee, .. } => self.out.call(callee),
            Op::StripSignature(address) => {
                self.out.emit(Inst::copy(Type::I64, LR, address));
                self.out.emit(Inst::plain(Form::Xpaclri, &[]));
                self.out.emit(Inst::copy(Type::I64, address, LR));
            }
            Op::ThreadAddress { model, dst, global } => self.out.thread_address(model, dst, global),
            Op::Atomic(ref atomic) => self.out.atomic(atomic),
            Op::Alloca { dst, size, align } => self.frame.alloca(self.out, dst, size, align),
            Op::Asm(ref op) => {
                let ir::Inst::Asm(asm) = &self.func[op.source] else {
                    unreachable!("it was selected for an asm")
                };
                self.out.asm(asm, op)?;
            }
            Op::Dispatch { address, .. } => self.out.emit(Inst::plain(Form::Br, &[address])),
            Op::Return { .. } => self.leave(Exit::Return, has_frame),
            Op::TailCall { callee, .. } => self.leave(Exit::TailCall(callee), has_frame),
            Op::Branch(_) | Op::Define(_) | Op::Undefined(_) => {}
        }
        Ok(())
    }

    fn leave(&mut self, exit: Exit, has_frame: bool) {
        if has_frame {
            self.frame.epilogue(self.out, exit)
        } else {
            self.out.exit(exit)
        }
    }

    fn transfer(&mut self, to: Location, from: Location, ty: Type) {
        let (body, frame) = (&self.machine.body, self.frame);
        let spill = |index: u32| frame.memory(Slot::new(body.slots.len() + index as usize));
        let constant = |reg: Reg| {
            body.regs[reg]
                .constant
                .expect("only constants are made again")
        };
        match (to, from) {
            (Location::Reg(dst), Location::Reg(src)) => self.out.emit(Inst::copy(ty, dst, src)),
            (Location::Reg(dst), Location::Slot(slot)) => {
                self.out.emit(Inst::load(ty, dst, spill(slot)))
            }
            (Location::Reg(dst), Location::Constant(reg)) => self.make(dst, constant(reg), ty),
            (Location::Slot(slot), Location::Reg(src)) => {
                self.out.emit(Inst::store(ty, src, spill(slot)))
            }
            (Location::Slot(slot), Location::Constant(reg)) => match constant(reg) {
                Constant::Operand(Operand::Int(0)) => {
                    self.out.emit(Inst::store(ty, ZR, spill(slot)))
                }
                Constant::Operand(Operand::Int(value)) => {
                    self.out.move_immediate(ty, IP1, value);
                    self.out.emit(Inst::store(ty, IP1, spill(slot)));
                }
                _ => {}
            },
            _ => unreachable!("no instruction moves {from:?} to {to:?}"),
        }
    }

    fn make(&mut self, dst: Reg, constant: Constant, ty: Type) {
        match constant {
            Constant::Table(label) => self.out.emit(Inst::Adr { dst, label }),
            Constant::Argument(offset) => {
                self.out.emit(Inst::load(
                    ty,
                    dst,
                    self.frame.memory(ARGUMENTS).plus(offset.into()),
                ));
            }
            Constant::Operand(Operand::Global(global, offset)) => {
                self.out.address_of(dst, Symbol::Global(global), offset)
            }
            Constant::Operand(Operand::Slot(slot, offset)) => {
                let (base, start) = self.frame.place(slot);
                self.out
                    .add_immediate(dst, base, i64::from(start) + i64::from(offset));
            }
            Constant::Operand(operand) => match operand.bits() {
                Some(bits) if ty.is_int() => self.out.move_immediate(ty, dst, bits as i64),
                Some(bits) => self.out.move_float(ty, dst, bits),
                None => {}
            },
        }
    }
}
