//! Letting a counter or a moving pointer be updated in place.
//!
//! If `next = p + 4` feeds a phi, and `p` is still read after it, the two need different registers and a copy. So the
//! addition waits as long as it can in its block, and what comes after it is expressed from `next`. The rules of
//! `simplify` would undo this, so it runs last. Needs SSA; keeps the CFG; linear.

use crate::Context;
use crate::edit::Cursor;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{BinaryOp, Block, Cond, Effects, Function, Inst, InstId, Operand, Test, Var};

/// How many instructions an addition may wait for.
const MAX_DELAY: usize = 32;

/// `next` is another variable plus `step`, from some point in `block` on.
#[derive(Clone, Copy)]
struct Successor {
    next: Var,
    step: i64,
    block: Block,
}

fn as_increment(inst: &Inst) -> Option<(Var, Var, i64)> {
    match *inst {
        Inst::Binary {
            dst,
            op: BinaryOp::Add,
            left: Operand::Var(old),
            right: Operand::Int(step),
            ..
        } => Some((dst, old, step)),
        _ => None,
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let mut feeds_phi = FixedBitSet::with_capacity(func.vars.len());
    let mut is_phi = feeds_phi.clone();
    for id in func.layout.iter().flat_map(|&block| func.phis(block)) {
        func[id].for_each_use(|var| feeds_phi.insert(var.index()));
        func[id].for_each_result(|var| is_phi.insert(var.index()));
    }
    if is_phi.is_clear() {
        return false;
    }
    let is_update = |inst: &Inst| {
        as_increment(inst).filter(|(next, old, _)| feeds_phi[next.index()] && is_phi[old.index()])
    };
    let dominators = cx.dominators(func);
    let mut successors: IndexVec<Var, Option<Successor>> = index_vec![None; func.vars.len()];
    let mut changed = false;
    for &block in dominators.preorder() {
        let updates: Vec<InstId> = func
            .insts(block)
            .filter(|&id| is_update(&func[id]).is_some())
            .collect();
        updates
            .into_iter()
            .for_each(|id| changed |= delay(func, id));
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            let known = |value: Operand| {
                successors[value.as_var()?].filter(|it| dominators.dominates(it.block, block))
            };
            if rebase(&mut func[id], known).is_some() {
                cx.rule("read-the-new-value", func.loc(id));
                changed = true;
            } else if let Some((next, old, step)) = is_update(&func[id]) {
                successors[old] = Some(Successor { next, step, block });
            }
        }
    }
    changed
}

/// Moves an addition past the last reader of the old value that comes before any reader of the new one.
fn delay(func: &mut Function, id: InstId) -> bool {
    let Some((new, old, _)) = as_increment(&func[id]) else {
        return false;
    };
    let reads = |id: InstId, wanted: Var| {
        let mut found = false;
        func[id].for_each_use(|var| found |= var == wanted);
        found
    };
    // An address that was computed from the old value earlier is still read from it, as part of the access.
    let later = std::iter::successors(func.next(id), |&id| func.next(id)).take(MAX_DELAY);
    let last = later
        .take_while(|&id| !func[id].is_terminator() && !reads(id, new))
        .filter(|&id| {
            reads(id, old)
                || func[id]
                    .effects(func.settings.float)
                    .intersects(Effects::READS | Effects::LASTING)
        })
        .last();
    last.and_then(|last| func.next(last))
        .map(|place| func.move_before(id, place))
        .is_some()
}

fn rebase(inst: &mut Inst, known: impl Fn(Operand) -> Option<Successor>) -> Option<()> {
    match inst {
        Inst::Load { address, .. } | Inst::Store { address, .. } => {
            let Successor { next, step, .. } = known(address.base)?;
            *address = address.displaced(step.checked_neg()?)?;
            address.base = next.into();
        }
        Inst::Binary {
            op: BinaryOp::Add,
            ty,
            left,
            right: Operand::Int(constant),
            no_overflow,
            ..
        } => {
            let Successor { next, step, .. } = known(*left)?;
            (*left, *constant, *no_overflow) =
                (next.into(), ty.signed(constant.wrapping_sub(step)), false);
        }
        Inst::Branch {
            test:
                Test {
                    cond: Cond::Eq | Cond::Ne,
                    ty,
                    left,
                    right: Operand::Int(constant),
                },
            ..
        } => {
            let Successor { next, step, .. } = known(*left)?;
            (*left, *constant) = (next.into(), ty.signed(constant.wrapping_add(step)));
        }
        _ => return None,
    }
    Some(())
}
