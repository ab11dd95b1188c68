//! Merging nested joins, so that jump threading sees each way in.
//!
//! ```text
//! L3: t1 = phi(L1: 0, L2: 1)
//!     goto L5                     →
//! L5: t2 = phi(L3: t1, L4: x)         L5: t2 = phi(L1: 0, L2: 1, L4: x)
//! ```
//!
//! A block that holds only phis, which only the next block's phis read, hands its predecessors to
//! that block. Needs SSA; linear, since the last join is served first.

use crate::Context;
use crate::edit::{self, phi_inputs, phi_result};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::use_counts;
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};
use smallvec::SmallVec;

/// Every phi of the target gets an input for each new predecessor.
const MAX_PHIS: usize = 8;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !func.layout.iter().any(|&block| only_merges(func, block)) {
        return false;
    }
    let cfg = cx.cfg(func);
    let uses = use_counts(func);
    let mut shortcuts: IndexVec<Block, Block> = func.blocks.indices().collect();
    // Marks the predecessors, old and new, of the target at hand.
    let mut leads_to: IndexVec<Block, Option<Block>> = index_vec![None; func.blocks.len()];
    let mut changed = false;
    for &target in cfg.reverse_postorder().iter().rev() {
        let phis: SmallVec<[InstId; MAX_PHIS]> = func.phis(target).take(MAX_PHIS + 1).collect();
        let is_absorbed = shortcuts[target] != target;
        if phis.is_empty() || phis.len() > MAX_PHIS || is_absorbed || cfg.closes_cycle(target) {
            continue;
        }
        for &source in cfg.predecessors(target) {
            leads_to[source] = Some(target);
        }
        sort_inputs(func, target);
        // The inputs grow as blocks are absorbed, and the new ones are looked at too.
        for position in 0.. {
            let Some(&(block, _)) = phi_inputs(func, phis[0]).get(position) else {
                break;
            };
            if !only_merges(func, block) {
                continue;
            }
            let mut passed: SmallVec<[Operand; MAX_PHIS]> = SmallVec::new();
            for &phi in &phis {
                let (_, value) = phi_inputs(func, phi)[position];
                passed.push(value);
            }
            let sources = cfg.predecessors(block);
            let may_absorb = are_only_passed(func, block, &passed, &uses)
                && !cfg.closes_cycle(block)
                && sources
                    .iter()
                    .all(|&source| leads_to[source] != Some(target));
            if may_absorb {
                for &source in sources {
                    leads_to[source] = Some(target);
                }
                absorb(func, block, &phis, &passed);
                shortcuts[block] = target;
                changed = true;
            }
        }
    }
    if changed {
        edit::take_shortcuts(func, cx, &shortcuts);
    }
    changed
}

/// Whether the block holds some phis, a jump, and nothing else.
fn only_merges(func: &Function, block: Block) -> bool {
    edit::has_phis(func, block) && matches!(func[edit::after_phis(func, block)], Inst::Jump(_))
}

/// Whether `passed` accounts for every use of the block's phis.
fn are_only_passed(
    func: &Function,
    block: Block,
    passed: &[Operand],
    uses: &IndexVec<Var, u32>,
) -> bool {
    func.phis(block).all(|phi| {
        let var = phi_result(func, phi);
        let times_passed = passed.iter().filter(|&&value| value == var.into()).count();
        times_passed == uses[var] as usize
    })
}

/// With sorted inputs, one position names the same predecessor in every phi of a block.
fn sort_inputs(func: &mut Function, block: Block) {
    edit::for_each_phi(func, block, |_, inputs| inputs.sort_unstable());
}

/// Adds to each of `phis` the inputs that stand behind the value which `block` passes to it.
fn absorb(func: &mut Function, block: Block, phis: &[InstId], passed: &[Operand]) {
    sort_inputs(func, block);
    for (&phi, &value) in phis.iter().zip(passed) {
        let inner = func
            .phis(block)
            .find(|&inner| value == phi_result(func, inner).into());
        let new_inputs = match inner {
            Some(inner) => phi_inputs(func, inner).to_vec(),
            // The value comes from further up, so it is the same for every predecessor.
            None => {
                let any_phi = func.first(block).expect("the block has a phi");
                let inputs = phi_inputs(func, any_phi);
                inputs.iter().map(|&(source, _)| (source, value)).collect()
            }
        };
        edit::phi_inputs_mut(func, phi).extend(new_inputs);
    }
}
