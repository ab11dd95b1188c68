//! Gives the operations the registers that were allocated, and sums up what each block and edge then needs.

use super::inst::{Base, Inst, Mem};
use super::op::Op;
use super::regs::{CALLEE_SAVED, LR};
use crate::machine::layout::{Layout, Piece};
use crate::machine::{Body, Constant, Function, Operation};
use crate::reg::RegSet;
use crate::regalloc::{AllocatedStep, Allocation, Location};
use limpide_ir::Operand;
use limpide_source::Span;

#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub steps: Span,
    /// How many of the steps have code.
    pub length: usize,
    pub needs_frame: bool,
    pub has_asm: bool,
}

#[derive(Default)]
pub struct Summaries {
    /// By [`Layout::index`].
    pieces: Vec<Summary>,
    /// The registers that the code names, and `LR` if it makes a call.
    pub used: RegSet,
}

impl Summaries {
    #[inline]
    pub fn of(&self, body: &Body, piece: Piece) -> Summary {
        self.pieces[Layout::index(body, piece)]
    }
}

pub fn rewrite(machine: &mut Function<Op>, allocation: &Allocation, out: &mut Summaries) {
    out.pieces.clear();
    out.used = RegSet::EMPTY;
    for &steps in allocation.blocks.iter().chain(&allocation.edges) {
        let (mut summary, mut used) = (
            Summary {
                steps,
                ..Summary::default()
            },
            RegSet::EMPTY,
        );
        for &step in &allocation.steps[steps.range()] {
            match step {
                AllocatedStep::Inst(index) => {
                    let Some(op) = &mut machine.operations[index as usize] else {
                        continue;
                    };
                    let places =
                        &allocation.places[machine.body.insts[index as usize].operands.range()];
                    place_operands(op, places, &mut summary, &mut used);
                }
                AllocatedStep::Transfer { to, from, .. } => {
                    note_transfer(&machine.body, to, from, &mut summary, &mut used)
                }
            }
        }
        summary.needs_frame |= used.contains(LR) || !used.intersection(CALLEE_SAVED).is_empty();
        out.used = out.used.union(used);
        out.pieces.push(summary);
    }
}

#[inline]
fn place_operands(op: &mut Op, places: &[Location], summary: &mut Summary, used: &mut RegSet) {
    let mut places = places.iter();
    op.visit_registers(|reg, _, _| {
        let Some(&Location::Reg(physical)) = places.next() else {
            unreachable!("every operand has a register")
        };
        *reg = physical;
        used.insert(physical);
    });
    if op.is_call() {
        used.insert(LR);
    }
    summary.length += usize::from(!matches!(op, Op::Define(_) | Op::Undefined(_)));
    summary.needs_frame |= matches!(
        op,
        Op::Real(Inst::Memory {
            mem: Mem {
                base: Base::Slot(_),
                ..
            },
            ..
        })
    );
    summary.has_asm |= matches!(op, Op::Asm(_));
}

#[inline]
fn note_transfer(
    body: &Body,
    to: Location,
    from: Location,
    summary: &mut Summary,
    used: &mut RegSet,
) {
    summary.length += 1;
    for place in [to, from] {
        match place {
            Location::Reg(reg) => used.insert(reg),
            Location::Slot(_) => summary.needs_frame = true,
            Location::Constant(reg) => {
                let constant = body.regs[reg].constant;
                summary.needs_frame |= matches!(
                    constant,
                    Some(Constant::Argument(_) | Constant::Operand(Operand::Slot(..)))
                );
            }
        }
    }
}
