//! Places `vzeroupper`.
//!
//! Once an instruction has written more than sixteen bytes of one of the first sixteen vector registers, SSE code is
//! slow until their upper halves are cleared. Any other function may be SSE code. So a call or a return clears them if
//! they may be *dirty* there, unless it passes a wide vector itself.
//!
//! ```text
//!         test %edi, %edi;  je .L1
//!         vaddps %ymm1, %ymm0, %ymm0          dirty from here on
//!         vzeroupper
//!         call f                              clean again
//! .L1:    ret                                 clean on both paths
//! ```
//!
//! No wide value is lost, since a call changes every vector register anyway. This is a forward dataflow problem of one
//! bit, so each piece of code is visited at most twice.

use super::op::Op;
use crate::machine::MachineBody;
use crate::machine::layout::CodePiece;
use crate::machine::rewrite::{AllocatedCode, AllocatedOp};
use crate::x86_64::inst::Inst;
use crate::x86_64::regs::XMM_REGS;
use crate::x86_64::row::RowInst;
use crate::x86_64::sequences::is_wide;
use limpide_ir::x86::{OperandClass, RowFlags};
use limpide_ir::{self as ir, Function};

/// What a call or a return does about the upper halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpperHalves {
    /// Nothing, as they are clean.
    Ignored,
    Cleared,
    /// They hold arguments or results.
    Passed,
}

impl UpperHalves {
    /// What selection starts with.
    pub fn passed_if(has_wide_values: bool) -> UpperHalves {
        match has_wide_values {
            true => UpperHalves::Passed,
            false => UpperHalves::Ignored,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum UpperState {
    Clean,
    Dirty,
}

impl UpperState {
    fn dirty_if(is_dirty: bool) -> UpperState {
        match is_dirty {
            true => UpperState::Dirty,
            false => UpperState::Clean,
        }
    }
}

pub fn place_clearings(func: &Function, body: &MachineBody, code: &mut AllocatedCode<Op>) {
    let has_wide_parameter = func
        .params
        .iter()
        .any(|param| is_wide(func.type_of(param.var)));
    // The dirtiest state in which each piece has been entered.
    let mut entered = vec![None; body.piece_count()];
    let mut pending = vec![(
        CodePiece::Block(MachineBody::ENTRY),
        UpperState::dirty_if(has_wide_parameter),
    )];
    while let Some((piece, mut state)) = pending.pop() {
        if entered[piece.index(body)] >= Some(state) {
            continue;
        }
        entered[piece.index(body)] = Some(state);
        for op in code.ops_of_mut(body, piece) {
            state = pass(func, op, state);
        }
        match piece {
            CodePiece::Block(block) => pending.extend(
                body.outgoing(block)
                    .map(|edge| (CodePiece::Edge(edge), state)),
            ),
            CodePiece::Edge(edge) => pending.push((CodePiece::Block(body.edges[edge].to), state)),
        }
    }
}

/// Marks an operation that must clear the upper halves, and gives the state after it.
fn pass(func: &Function, allocated: &mut AllocatedOp<Op>, before: UpperState) -> UpperState {
    match &mut allocated.op {
        Op::Real(Inst::Row(inst)) if inst.instruction.row().has(RowFlags::CLEARS_VECTORS) => {
            UpperState::Clean
        }
        Op::Real(Inst::Row(inst)) => before.max(UpperState::dirty_if(writes_upper_half(inst))),
        Op::MoveIf { ty, .. } => before.max(UpperState::dirty_if(is_wide(*ty))),
        Op::Asm(op) if let ir::Inst::Asm(asm) = &func[op.source] => before.max(
            UpperState::dirty_if(asm.operands.iter().any(|operand| is_wide(operand.ty))),
        ),
        Op::Call { upper_halves, .. }
        | Op::TailCall { upper_halves, .. }
        | Op::Return { upper_halves, .. } => {
            if before == UpperState::Dirty && *upper_halves == UpperHalves::Ignored {
                *upper_halves = UpperHalves::Cleared;
            }
            // A callee clears them too, unless it returns something in them.
            UpperState::dirty_if(match allocated.source.map(|source| &func[source]) {
                Some(ir::Inst::Call(call)) => {
                    call.results.iter().any(|&var| is_wide(func.type_of(var)))
                }
                _ => false,
            })
        }
        _ => before,
    }
}

fn writes_upper_half(inst: &RowInst) -> bool {
    let instruction = inst.instruction;
    let is_wide_vector = |form| is_wide(instruction.type_of(form));
    let form = instruction
        .row()
        .destination()
        .filter(|form| form.class == OperandClass::Vector);
    form.is_some_and(is_wide_vector) && inst.destination().is_some_and(|reg| XMM_REGS.contains(reg))
}
