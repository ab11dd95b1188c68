//! Letting a counter or a moving pointer be updated in place.
//!
//! If `next = p + 4` feeds a phi, and `p` is still read after it, their live ranges overlap: the two need different
//! registers, and a copy. So the increment waits as long as it can in its block, and what still comes after it is
//! expressed from `next`.
//!
//! ```text
//! L1: p = phi(L0: a, L2: next)        L1: p = phi(L0: a, L2: next)
//!     next = p + 4                        x = load p
//!     x = load p                 →        next = p + 4
//!     if x == 0 goto L3                   if x == 0 goto L3
//! L2: store p, 0                      L2: store next - 4, 0
//! ```
//!
//! This holds for any increment from one phi to another, such as that of an interpreter's program counter, and not only
//! for induction variables. The rules of `simplify` would undo it, so it runs last. Needs SSA; keeps the CFG; linear.

use crate::edit::Cursor;
use crate::{Context, debug};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::induction::Increment;
use limpide_ir::{BinaryOp, Block, Cond, Effects, Function, Inst, InstId, Operand, Var};

/// How many instructions an increment may wait for.
const MAX_DELAY: usize = 32;

/// `new` is a phi's variable plus `step`, from some point in `block` on.
#[derive(Clone, Copy)]
struct NewValue {
    new: Var,
    step: i64,
    block: Block,
}

/// The variables that phis assign, and those that they read.
struct PhiVariables {
    results: FixedBitSet,
    inputs: FixedBitSet,
}

impl PhiVariables {
    fn new(func: &Function) -> PhiVariables {
        let mut results = FixedBitSet::with_capacity(func.vars.len());
        let mut inputs = results.clone();
        for &block in &func.layout {
            for id in func.phis(block) {
                func[id].for_each_result(|var| results.insert(var.index()));
                func[id].for_each_use(|var| inputs.insert(var.index()));
            }
        }
        PhiVariables { results, inputs }
    }

    /// The instruction as an increment, if it reads a phi and feeds one.
    #[inline]
    fn update(&self, inst: &Inst) -> Option<Increment> {
        let increment = Increment::of(inst)?;
        let is_update = self.results[increment.old.index()] && self.inputs[increment.new.index()];
        is_update.then_some(increment)
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let phis = PhiVariables::new(func);
    if phis.results.is_clear() {
        return false;
    }
    let dominators = cx.dominators(func);
    let mut new_values: IndexVec<Var, Option<NewValue>> = index_vec![None; func.vars.len()];
    let mut changed = false;
    for &block in dominators.preorder() {
        let updates: Vec<InstId> = func
            .insts(block)
            .filter(|&id| phis.update(&func[id]).is_some())
            .collect();
        for id in updates {
            if let Some(last) = last_to_wait_for(func, id) {
                let following = func.next(last).expect("the terminator comes later");
                debug::move_away(func, id, following);
                changed = true;
            }
        }

        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            let available = |old: Operand| {
                new_values[old.as_var()?].filter(|value| dominators.dominates(value.block, block))
            };
            if read_new_value(&mut func[id], available) {
                cx.rule("read-the-new-value", func.loc(id));
                changed = true;
            } else if let Some(Increment { new, old, step, .. }) = phis.update(&func[id]) {
                new_values[old] = Some(NewValue { new, step, block });
            }
        }
    }
    changed
}

/// The last reader of an increment's old value that comes before any reader of the new one.
fn last_to_wait_for(func: &Function, id: InstId) -> Option<InstId> {
    let increment = Increment::of(&func[id]).expect("an update is an increment");
    let mut last = None;
    let later = std::iter::successors(func.next(id), |&id| func.next(id));
    for id in later.take(MAX_DELAY) {
        let inst = &func[id];
        if inst.is_terminator() || reads(inst, increment.new) {
            break;
        }
        // An address that was computed from the old value earlier is still read from it, as part of the access.
        let effects = inst.effects(func.settings.float);
        if effects.intersects(Effects::READS | Effects::LASTING) || reads(inst, increment.old) {
            last = Some(id);
        }
    }
    last
}

fn reads(inst: &Inst, wanted: Var) -> bool {
    let mut found = false;
    inst.for_each_use(|var| found |= var == wanted);
    found
}

/// Makes an instruction read the new value in place of the old, if it has a constant that can make up for the step.
/// Tells whether it did.
fn read_new_value(inst: &mut Inst, available: impl Fn(Operand) -> Option<NewValue>) -> bool {
    match inst {
        Inst::Load { address, .. } | Inst::Store { address, .. }
            if let Some(value) = available(address.base)
                && let Some(step_back) = value.step.checked_neg()
                && let Some(displaced) = address.displaced(step_back) =>
        {
            address.base = value.new.into();
            address.offset = displaced.offset;
        }
        Inst::Binary {
            op: BinaryOp::Add,
            ty,
            left,
            right: Operand::Int(constant),
            no_overflow,
            ..
        } if let Some(value) = available(*left) => {
            *left = value.new.into();
            *constant = ty.signed(constant.wrapping_sub(value.step));
            *no_overflow = false;
        }
        Inst::Branch { test, .. }
            if matches!(test.cond, Cond::Eq | Cond::Ne)
                && let Operand::Int(constant) = test.right
                && let Some(value) = available(test.left) =>
        {
            test.left = value.new.into();
            test.right = Operand::int(test.ty, constant.wrapping_add(value.step));
        }
        _ => return false,
    }
    true
}
