//! Merging nested joins. A block that holds only phis, which only the next block's phis read, hands its predecessors
//! to that block. Jump threading then sees each way in. Needs SSA; linear, since the last join is served first.

use crate::{Context, edit};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::use_counts;
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};
use smallvec::SmallVec;

/// Every phi of the target gets an input for each new predecessor.
const MAX_PHIS: usize = 8;

fn inputs_of(func: &Function, id: InstId) -> &[(Block, Operand)] {
    if let Inst::Phi { inputs, .. } = &func[id] {
        inputs
    } else {
        &[]
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let is_bare = |func: &Function, block| {
        func.phis(block).next().is_some()
            && matches!(func[edit::after_phis(func, block)], Inst::Jump(_))
    };
    if !func.layout.iter().any(|&block| is_bare(func, block)) {
        return false;
    }
    let uses = use_counts(func);
    let mut shortcuts: IndexVec<Block, Block> = func.blocks.indices().collect();
    let mut leads_to: IndexVec<Block, Option<Block>> = index_vec![None; func.blocks.len()];
    let mut changed = false;
    for &target in cfg.reverse_postorder().iter().rev() {
        let phis: SmallVec<[InstId; MAX_PHIS]> = func.phis(target).take(MAX_PHIS + 1).collect();
        if !(1..=MAX_PHIS).contains(&phis.len())
            || shortcuts[target] != target
            || cfg.closes_cycle(target)
        {
            continue;
        }
        cfg.predecessors(target)
            .iter()
            .for_each(|&source| leads_to[source] = Some(target));
        // With sorted inputs, one position names the same predecessor in every phi of a block.
        edit::for_each_phi(func, target, |_, inputs| inputs.sort_unstable());
        let mut position = 0;
        while let Some(&(block, _)) = inputs_of(func, phis[0]).get(position) {
            let passed: SmallVec<[Operand; MAX_PHIS]> = phis
                .iter()
                .map(|&id| inputs_of(func, id)[position].1)
                .collect();
            let is_only_passed = |var: Var| {
                passed.iter().filter(|&&value| value == var.into()).count() == uses[var] as usize
            };
            let sources = cfg.predecessors(block);
            if is_bare(func, block)
                && func
                    .phis(block)
                    .filter_map(|id| func[id].result())
                    .all(is_only_passed)
                && !cfg.closes_cycle(block)
                && sources
                    .iter()
                    .all(|&source| leads_to[source] != Some(target))
            {
                sources
                    .iter()
                    .for_each(|&source| leads_to[source] = Some(target));
                absorb(func, block, &phis, &passed);
                (shortcuts[block], changed) = (target, true);
            }
            position += 1;
        }
    }
    if changed {
        edit::take_shortcuts(func, cx, &shortcuts);
    }
    changed
}

/// Adds to each of `phis` the inputs that stand behind the value which `block` passes to it.
fn absorb(func: &mut Function, block: Block, phis: &[InstId], passed: &[Operand]) {
    edit::for_each_phi(func, block, |_, inputs| inputs.sort_unstable());
    for (&phi, &value) in phis.iter().zip(passed) {
        let own = func
            .phis(block)
            .find(|&id| func[id].result().map(Operand::Var) == Some(value));
        let mut more = inputs_of(
            func,
            own.or(func.first(block)).expect("the block has a phi"),
        )
        .to_vec();
        if own.is_none() {
            more.iter_mut().for_each(|input| input.1 = value);
        }
        if let Inst::Phi { inputs, .. } = &mut func[phi] {
            inputs.append(&mut more);
        }
    }
}
