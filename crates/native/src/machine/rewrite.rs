//! Applies an allocation: gives each operation its physical registers, and turns the allocator's transfers into
//! instructions.
//!
//! ```text
//! selected             allocated                        rewritten
//!                      transfer slot 0 to x1            ldr x1, [slot 0]
//! add v2, v0, v1       v0 and v2 in x0, v1 in x1        add x0, x0, x1
//! ```
//!
//! The result is a run of operations for each block and each edge, which still name slots by number. Linear.

use super::cpu::{OpClass, Rewriting};
use super::layout::CodePiece;
use super::{Constant, MachineBody, MachineFunction, Operation};
use crate::buffer::Buffer;
use crate::reg::{Reg, RegSet};
use crate::regalloc::{AllocatedStep, Allocation, Location};
use limpide_ir::{Function, InstId, Module, Operand, Type};
use limpide_source::Span;

/// An operation over physical registers.
pub struct AllocatedOp<Op> {
    pub op: Op,
    /// The IR instruction that it comes from. A transfer counts with the instruction before it, if there is one.
    pub source: Option<InstId>,
    /// The index of the allocated step that it comes from.
    pub step: u32,
}

/// A move that the allocator has added. Slots are numbered as in [`super::slots::SlotOffsets`].
#[derive(Clone, Copy)]
pub enum Transfer {
    Copy {
        dst: Reg,
        src: Reg,
    },
    Spill {
        slot: u32,
        src: Reg,
    },
    Reload {
        dst: Reg,
        slot: u32,
    },
    Rematerialize {
        dst: Reg,
        constant: Constant,
    },
    /// The value fits 32 bits.
    StoreInteger {
        slot: u32,
        value: i64,
    },
}

#[derive(Clone, Copy)]
struct PieceCode {
    ops: Span,
    uses_stack: bool,
    needs_frame: bool,
}

pub struct AllocatedCode<Op> {
    pub ops: Vec<AllocatedOp<Op>>,
    /// By [`CodePiece::index`].
    pieces: Vec<PieceCode>,
    /// The registers that the code names.
    pub used: RegSet,
    pub has_calls: bool,
}

impl<Op> Default for AllocatedCode<Op> {
    fn default() -> Self {
        AllocatedCode {
            ops: Vec::new(),
            pieces: Vec::new(),
            used: RegSet::EMPTY,
            has_calls: false,
        }
    }
}

impl<Op> AllocatedCode<Op> {
    #[inline]
    pub fn ops_of(&self, body: &MachineBody, piece: CodePiece) -> &[AllocatedOp<Op>] {
        &self.ops[self.pieces[piece.index(body)].ops.range()]
    }

    pub fn ops_of_mut(&mut self, body: &MachineBody, piece: CodePiece) -> &mut [AllocatedOp<Op>] {
        &mut self.ops[self.pieces[piece.index(body)].ops.range()]
    }

    /// Visits every operation that names a slot, and some others.
    pub fn for_each_stack_user(&mut self, mut visit: impl FnMut(&mut Op)) {
        for piece in self.pieces.iter().filter(|piece| piece.uses_stack) {
            for allocated in &mut self.ops[piece.ops.range()] {
                visit(&mut allocated.op);
            }
        }
    }

    /// Whether a piece makes a call, or uses the stack or a callee-saved register.
    pub fn needs_frame(&self, body: &MachineBody, piece: CodePiece) -> bool {
        self.pieces[piece.index(body)].needs_frame
    }
}

/// Takes the operations out of `machine`, and fills `code`.
pub fn rewrite<C: Rewriting>(
    func: &Function,
    module: &Module,
    machine: &mut MachineFunction<C::Op>,
    allocation: &Allocation,
    buffer: &mut Buffer,
    code: &mut AllocatedCode<C::Op>,
) {
    code.ops.clear();
    code.pieces.clear();
    code.used = RegSet::EMPTY;
    code.has_calls = false;
    let mut rewriter = CodeRewriter::<C> {
        func,
        module,
        buffer,
        body: &machine.body,
        operations: &mut machine.operations,
        allocation,
        code,
        source: None,
        step: 0,
        used: RegSet::EMPTY,
        uses_stack: false,
        makes_call: false,
    };
    for &steps in allocation.blocks.iter().chain(&allocation.edges) {
        rewriter.rewrite_piece(steps);
    }
}

pub struct CodeRewriter<'a, C: Rewriting> {
    pub func: &'a Function,
    pub module: &'a Module,
    pub buffer: &'a mut Buffer,
    body: &'a MachineBody,
    operations: &'a mut [Option<C::Op>],
    allocation: &'a Allocation,
    code: &'a mut AllocatedCode<C::Op>,
    // The rest is about the current piece.
    source: Option<InstId>,
    step: u32,
    used: RegSet,
    uses_stack: bool,
    makes_call: bool,
}

impl<C: Rewriting> CodeRewriter<'_, C> {
    #[inline]
    pub fn push(&mut self, mut op: C::Op) {
        self.uses_stack = self.uses_stack || C::uses_stack(&mut op);
        self.code.ops.push(AllocatedOp {
            op,
            source: self.source,
            step: self.step,
        });
    }

    pub fn note_call(&mut self) {
        self.makes_call = true;
        self.code.has_calls = true;
    }

    fn rewrite_piece(&mut self, steps: Span) {
        let start = self.code.ops.len();
        self.source = None;
        self.used = RegSet::EMPTY;
        self.uses_stack = false;
        self.makes_call = false;
        for (&step, index) in self.allocation.steps[steps.range()]
            .iter()
            .zip(steps.start..)
        {
            self.step = index;
            match step {
                AllocatedStep::Inst(index) => self.rewrite_instruction(index as usize),
                AllocatedStep::Transfer { to, from, ty } => self.rewrite_transfer(to, from, ty),
            }
        }
        if self.code.ops.len() > start {
            C::peephole(&mut self.code.ops, start);
        }

        let uses_callee_saved = !self.used.intersection(C::CALLEE_SAVED).is_empty();
        self.code.used = self.code.used.union(self.used);
        self.code.pieces.push(PieceCode {
            ops: Span::new(start, self.code.ops.len()),
            uses_stack: self.uses_stack,
            needs_frame: self.uses_stack || self.makes_call || uses_callee_saved,
        });
    }

    fn rewrite_instruction(&mut self, index: usize) {
        let inst = self.body.insts[index];
        self.source = Some(inst.source);
        // A copy or a constant has no operation. If it needs code, the allocator has added a transfer.
        let Some(mut op) = self.operations[index].take() else {
            return;
        };
        let mut places = self.allocation.places[inst.operands.range()].iter();
        let mut spilled = None;
        let mut pooled = None;
        op.visit_registers(|reg, _, _| match places.next() {
            Some(&Location::Reg(physical)) => {
                *reg = physical;
                self.used.insert(physical);
            }
            Some(&Location::Slot(spill)) => spilled = Some(self.slot_of(spill)),
            Some(&Location::Constant(constant)) => pooled = self.body.regs[constant].pooled(),
            None => unreachable!("every operand has a place"),
        });
        if let Some(label) = pooled {
            C::fold_constant(&mut op, label);
        }
        if op.is_call() {
            self.note_call();
        }
        if !matches!(C::classify(&op), OpClass::Marker) {
            C::add_operation(self, op, spilled);
        }
    }

    fn rewrite_transfer(&mut self, to: Location, from: Location, ty: Type) {
        if let Location::Reg(dst) = to {
            self.used.insert(dst);
        }
        let transfer = match (to, from) {
            (Location::Reg(dst), Location::Reg(src)) => Transfer::Copy { dst, src },
            (Location::Slot(spill), Location::Reg(src)) => Transfer::Spill {
                slot: self.slot_of(spill),
                src,
            },
            (Location::Reg(dst), Location::Slot(spill)) => Transfer::Reload {
                dst,
                slot: self.slot_of(spill),
            },
            (_, Location::Constant(reg)) => {
                let constant = self.body.regs[reg]
                    .constant
                    .expect("only constants are rematerialized");
                match (to, constant) {
                    // Whatever is there already will do.
                    (_, Constant::Operand(Operand::Undefined)) => return,
                    (Location::Reg(dst), _) => Transfer::Rematerialize { dst, constant },
                    (Location::Slot(spill), Constant::Operand(Operand::Int(value))) => {
                        Transfer::StoreInteger {
                            slot: self.slot_of(spill),
                            value,
                        }
                    }
                    _ => unreachable!("no instruction puts {constant:?} in {to:?}"),
                }
            }
            _ => unreachable!("no instruction moves {from:?} to {to:?}"),
        };
        C::add_transfer(self, transfer, ty);
    }

    /// The spill slots are numbered after the function's own.
    fn slot_of(&self, spill: u32) -> u32 {
        self.body.slots.len() as u32 + spill
    }
}
