//! Turns an allocation into x86-64 code over physical registers: a run of lines for each block and each edge.

use super::op::{ARGUMENTS_SLOT, Op};
use super::peephole;
use crate::machine::layout::{Layout, Piece};
use crate::machine::{Body, Constant, Function, Operation};
use crate::reg::{Reg, RegClass, RegSet};
use crate::regalloc::{AllocatedStep, Allocation, Location};
use crate::x86_64::assembler::Assembler;
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Base, Mem, RegMem, Size};
use crate::x86_64::regs::{CALLEE_SAVED, RSP};
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::sse::SseOp;
use limpide_ir::Settings;
use limpide_ir::{self as ir, Module, Operand, Type};
use limpide_source::{Loc, Span};

#[derive(Clone)]
pub struct Line {
    pub op: Op,
    pub at: Loc,
}

#[derive(Default)]
pub struct Code {
    pub lines: Vec<Line>,
    /// By [`Layout::index`], each with whether it needs the frame.
    pieces: Vec<(Span, bool)>,
    pub used: RegSet,
    pub has_calls: bool,
}

impl Code {
    #[inline]
    pub fn lines(&self, body: &Body, piece: Piece) -> &[Line] {
        &self.lines[self.pieces[Layout::index(body, piece)].0.range()]
    }

    pub fn needs_frame(&self, body: &Body, piece: Piece) -> bool {
        self.pieces[Layout::index(body, piece)].1
    }
}

struct Rewriter<'a, 'b> {
    func: &'a ir::Function,
    module: &'a Module,
    body: &'a Body,
    operations: &'a mut [Option<Op>],
    allocation: &'a Allocation,
    assembler: &'a mut Assembler<'b>,
    code: &'a mut Code,
    at: Loc,
    /// Of the current piece.
    used: RegSet,
    needs_frame: bool,
}

/// Takes the operations out of `machine`.
pub fn rewrite(
    func: &ir::Function,
    module: &Module,
    machine: &mut Function<Op>,
    allocation: &Allocation,
    assembler: &mut Assembler,
    code: &mut Code,
) {
    code.lines.clear();
    code.pieces.clear();
    (code.used, code.has_calls) = (RegSet::EMPTY, false);
    let Function { body, operations } = machine;
    let (at, used) = (Loc::NONE, RegSet::EMPTY);
    let mut rewriter = Rewriter {
        func,
        module,
        body,
        operations,
        allocation,
        assembler,
        code,
        at,
        used,
        needs_frame: false,
    };
    for &steps in allocation.blocks.iter().chain(&allocation.edges) {
        rewriter.piece(steps);
    }
}

impl Rewriter<'_, '_> {
    fn piece(&mut self, steps: Span) {
        let start = self.code.lines.len();
        (self.at, self.used, self.needs_frame) = (Loc::NONE, RegSet::EMPTY, false);
        for &step in &self.allocation.steps[steps.range()] {
            match step {
                AllocatedStep::Inst(index) => self.instruction(index as usize),
                AllocatedStep::Transfer { to, from, ty } => self.transfer(to, from, ty),
            }
        }
        peephole::run(&mut self.code.lines, start);
        self.code.used = self.code.used.union(self.used);
        let needs_frame = self.needs_frame || !self.used.intersection(CALLEE_SAVED).is_empty();
        self.code
            .pieces
            .push((Span::new(start, self.code.lines.len()), needs_frame));
    }

    fn spill_slot(&self, index: u32) -> Mem {
        Mem::new(Base::Slot(self.body.slots.len() as u32 + index), 0)
    }

    fn instruction(&mut self, index: usize) {
        let inst = self.body.insts[index];
        self.at = self.func.loc(inst.source);
        let Some(mut op) = self.operations[index].take() else {
            return;
        };
        let mut places = self.allocation.places[inst.operands.range()].iter();
        let mut folded = None;
        op.visit_registers(|reg, _, _| match places.next() {
            Some(&Location::Reg(physical)) => {
                *reg = physical;
                self.used.insert(physical);
            }
            Some(&Location::Slot(slot)) => folded = Some(slot),
            _ => unreachable!("every operand has a register or a slot"),
        });
        if let Some(slot) = folded {
            op.fold(self.spill_slot(slot));
        }
        if op.is_call() || matches!(op, Op::CheckCanary) {
            (self.needs_frame, self.code.has_calls) = (true, true);
        }
        match op {
            Op::Define(_) | Op::Undefined(_) => {}
            Op::Real(Inst::Sse {
                op: sse, dst, src, ..
            }) if merges_into_destination(sse) && src != RegMem::Reg(dst) => {
                self.sse(SseOp::Xorps, dst, dst);
                self.push(op);
            }
            _ => self.push(op),
        }
    }

    #[inline]
    fn push(&mut self, mut op: Op) {
        op.visit_memory(|mem| {
            self.needs_frame |= matches!(mem.base, Base::Slot(_) | Base::Reg(RSP))
        });
        self.code.lines.push(Line { op, at: self.at });
    }

    fn transfer(&mut self, to: Location, from: Location, ty: Type) {
        let constant = |reg: Reg| {
            self.body.regs[reg]
                .constant
                .expect("only constants are made again")
        };
        if let Location::Reg(reg) = to {
            self.used.insert(reg);
        }
        match (to, from) {
            (Location::Reg(dst), Location::Reg(src)) => {
                self.emit(sequences::load(ty, dst, src.into()))
            }
            (Location::Reg(dst), Location::Slot(slot)) => {
                self.emit(sequences::load(ty, dst, self.spill_slot(slot).into()))
            }
            (Location::Reg(dst), Location::Constant(reg)) => self.make(dst, constant(reg), ty),
            (Location::Slot(slot), Location::Reg(src)) => {
                self.emit(sequences::store(ty, self.spill_slot(slot), src))
            }
            (Location::Slot(slot), Location::Constant(reg)) => {
                if let Constant::Operand(Operand::Int(value)) = constant(reg) {
                    self.emit(Inst::Store {
                        size: Size::of(ty),
                        dst: self.spill_slot(slot),
                        src: (value as i32).into(),
                    });
                }
            }
            _ => unreachable!("no instruction moves {from:?} to {to:?}"),
        }
    }

    /// Leaves the flags alone.
    fn make(&mut self, dst: Reg, constant: Constant, ty: Type) {
        let operand = match constant {
            Constant::Operand(operand) => operand,
            Constant::Table(label) => {
                return self.emit(Inst::Lea {
                    size: Size::S64,
                    dst,
                    src: Mem::new(Base::Label(label), 0),
                });
            }
            Constant::Argument(offset) => {
                return self.emit(sequences::load(
                    ty,
                    dst,
                    Mem::new(Base::Slot(ARGUMENTS_SLOT), offset as i32).into(),
                ));
            }
        };
        match operand {
            Operand::Global(global, offset) => {
                sequences::global_address(self, self.module, dst, global, offset)
            }
            Operand::Slot(slot, offset) => {
                sequences::object_address(self, dst, Mem::new(Base::Slot(slot.raw()), 0), offset)
            }
            Operand::Int(value) if ty.is_int() => self.emit(Inst::MovImm { dst, value }),
            _ => match operand.bits() {
                None => {}
                Some(0) => self.sse(SseOp::Xorps, dst, dst),
                Some(bits) => {
                    let src = self.constant(&u128::from(bits).to_le_bytes()[..ty.bytes() as usize]);
                    self.emit(sequences::load(ty, dst, src.into()));
                }
            },
        }
    }
}

/// Whether the instruction keeps the other lanes of its destination, and so would wait for whatever last wrote it.
fn merges_into_destination(op: SseOp) -> bool {
    use SseOp::*;
    matches!(
        op,
        Cvtsi2ssl | Cvtsi2ssq | Cvtsi2sdl | Cvtsi2sdq | Cvtss2sd | Cvtsd2ss | Sqrtss | Sqrtsd
    )
}

impl Emit for Rewriter<'_, '_> {
    #[inline]
    fn emit(&mut self, inst: Inst) {
        self.push(Op::Real(inst));
    }

    fn constant(&mut self, bytes: &[u8]) -> Mem {
        Mem::new(Base::Label(self.assembler.constant(bytes)), 0)
    }

    fn temp(&mut self, _: RegClass) -> Reg {
        unreachable!("constants are made without a second register")
    }

    fn settings(&self) -> &Settings {
        &self.func.settings
    }

    fn scratch(&mut self) -> Mem {
        unreachable!("constants are made without memory")
    }
}
