//! Tail merging: of several short blocks that do the same and then go to the same place, one is enough.
//!
//! Blocks are compared by a copy of their code in which their own variables are numbered from the top. Needs SSA;
//! the cost is that of sorting the blocks.

use crate::{Context, duplicate, edit};
use index_vec::IndexVec;
use limpide_ir::{Block, Function, Inst, Operand, Type, Var};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

const MAX_SIZE: u32 = 24;
/// Searching the phis of a more crowded join for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 256;

/// A block's instructions, the types of their results, and what it passes to phis.
#[derive(Default, PartialEq, Eq, Hash)]
struct Outline {
    code: Vec<Inst>,
    types: SmallVec<[Type; 8]>,
    passed: SmallVec<[Operand; 2]>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.layout.len() < 3 || !func.settings.merge_tails {
        return false;
    }
    let (cfg, dominators) = (cx.cfg(func), cx.dominators(func));
    let mut survivors: IndexVec<Block, Block> = func.blocks.indices().collect();
    // What a block computes can be read after it only where it dominates.
    let is_candidate = |&&block: &&Block| {
        cfg.successors(block).len() <= 1
            && dominators.subtree(block).len() == 1
            && cfg
                .successors(block)
                .iter()
                .all(|&next| cfg.predecessors(next).len() <= MAX_PREDECESSORS)
            && func
                .first(block)
                .is_some_and(|id| !func[id].is_phi() && !matches!(func[id], Inst::Jump(_)))
            && duplicate::size_within(func, block, MAX_SIZE).is_some()
            && !edit::follows_asm(func, &cfg, block)
    };
    // An outline is costly, so only blocks with the same fingerprint get one.
    let mut candidates: Vec<(u64, Block)> = cfg.reverse_postorder()[1..]
        .iter()
        .filter(is_candidate)
        .map(|&block| (fingerprint(func, block), block))
        .collect();
    candidates.sort_unstable();
    let mut changed = false;
    for alike in candidates
        .chunk_by(|one, other| one.0 == other.0)
        .filter(|alike| alike.len() > 1)
    {
        let mut seen = FxHashMap::default();
        for &(_, block) in alike {
            survivors[block] = *seen.entry(outline(func, block)).or_insert(block);
            if survivors[block] != block {
                cx.rule("same-tail", func.loc(func.terminator(block)));
                changed = true;
            }
        }
    }
    if changed {
        edit::take_shortcuts(func, cx, &survivors);
    }
    changed
}

fn fingerprint(func: &Function, block: Block) -> u64 {
    let mut hasher = FxHasher::default();
    for inst in func.insts(block).map(|id| &func[id]) {
        std::mem::discriminant(inst).hash(&mut hasher);
        inst.for_each_operand(|operand| {
            operand
                .as_var()
                .map_or(*operand, |_| Operand::Undefined)
                .hash(&mut hasher)
        });
        inst.for_each_successor(|next| next.hash(&mut hasher));
    }
    hasher.finish()
}

fn outline(func: &Function, block: Block) -> Outline {
    let (mut outline, mut own) = (Outline::default(), SmallVec::<[Var; 8]>::new());
    let renumbered =
        |own: &[Var], value: Operand| match own.iter().position(|&var| value == var.into()) {
            Some(position) => Var::new(func.vars.len() + position).into(),
            None => value,
        };
    for id in func.insts(block) {
        let mut inst = func[id].clone();
        inst.for_each_operand_mut(|operand| *operand = renumbered(&own, *operand));
        inst.for_each_result_mut(|var| {
            outline.types.push(func.type_of(*var));
            own.push(std::mem::replace(var, Var::new(0)));
        });
        inst.for_each_successor(|next| {
            for id in func.phis(*next) {
                let Inst::Phi { inputs, .. } = &func[id] else {
                    continue;
                };
                outline
                    .passed
                    .push(renumbered(&own, edit::input_from(inputs, block)));
            }
        });
        outline.code.push(inst);
    }
    outline
}
