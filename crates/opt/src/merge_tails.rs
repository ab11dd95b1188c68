//! Tail merging, or cross-jumping: of several short blocks that do the same and then go to the same
//! place, one is enough.
//!
//! ```text
//!     if a goto L1                      if a goto L1
//!     if b goto L2                      if b goto L1
//!     ...                         →     ...
//! L1: t1 = fail(); return t1        L1: t1 = fail(); return t1
//! L2: t2 = fail(); return t2
//! ```
//!
//! Blocks are compared by a copy of their code in which their own variables are numbered from the
//! top. Where protections make a return long, all returns become one too. Needs SSA;
//! the cost is that of sorting the blocks.

use crate::{Context, debug, duplicate, edit};
use index_vec::IndexVec;
use limpide_analysis::{Cfg, Dominators};
use limpide_ir::{Block, Function, Inst, Operand, SlotContents, StackProtector, Thunk, Type, Var};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

const MAX_SIZE: u32 = 24;
/// Searching the phis of a more crowded join for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 256;

/// A block's instructions, the types of their results, and what it passes to phis.
#[derive(Default, PartialEq, Eq, Hash)]
struct CanonicalBlock {
    code: Vec<Inst>,
    types: SmallVec<[Type; 8]>,
    passed: SmallVec<[Operand; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TailCandidate {
    fingerprint: u64,
    block: Block,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.layout.len() < 3 || !func.settings.merge_tails {
        return false;
    }
    let has_merged = merge_equal_blocks(func, cx);
    let has_shared = has_long_exit(func, cx) && share_returns(func, cx);
    has_merged || has_shared
}

/// Whether a return takes so much room that a jump to another is better: each has a copy of the canary's check, or is
/// a jump to a thunk anyway.
fn has_long_exit(func: &Function, cx: &Context) -> bool {
    let protections = &cx.settings.protections;
    let may_have_canary = match protections.stack_protector {
        StackProtector::None | StackProtector::Explicit => false,
        StackProtector::Buffers | StackProtector::Strong => {
            let mut slots = func.slots.iter();
            slots.any(|slot| slot.contents >= SlotContents::Addressed)
        }
        StackProtector::All => true,
    };
    may_have_canary || protections.function_return != Thunk::Keep
}

/// Makes every return a jump to one new block, which has a phi for each result.
fn share_returns(func: &mut Function, cx: &mut Context) -> bool {
    let has_all_results = |&block: &Block| matches!(&func[func.terminator(block)], Inst::Return(values) if values.len() == func.results.len());
    let sources: Vec<Block> = func
        .layout
        .iter()
        .copied()
        .filter(has_all_results)
        .collect();
    let [_, .., last] = sources[..] else {
        return false;
    };
    if sources.len() > MAX_PREDECESSORS {
        return false;
    }
    let position = func.position(func.terminator(last));
    let exit = edit::add_block(func);
    let mut inputs = vec![Vec::new(); func.results.len()];
    for source in sources {
        let id = func.terminator(source);
        let Inst::Return(values) = std::mem::replace(&mut func[id], Inst::Jump(exit)) else {
            unreachable!("only returns were collected");
        };
        for (inputs, value) in inputs.iter_mut().zip(values) {
            inputs.push((source, value));
        }
    }
    let mut results = SmallVec::new();
    for (index, inputs) in inputs.into_iter().enumerate() {
        let dst = func.new_temp(func.results[index]);
        func.append(exit, Inst::Phi { dst, inputs }, position);
        results.push(dst.into());
    }
    let shared = func.append(exit, Inst::Return(results), position);
    cx.rule("one-return", func.loc(shared));
    cx.flow_changed();
    true
}

fn merge_equal_blocks(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let dominators = cx.dominators(func);
    let mut candidates = Vec::new();
    for &block in &cfg.reverse_postorder()[1..] {
        if may_merge(func, &cfg, &dominators, block) {
            let fingerprint = fingerprint(func, block);
            candidates.push(TailCandidate { fingerprint, block });
        }
    }
    candidates.sort_unstable();

    let mut survivors: IndexVec<Block, Block> = func.blocks.indices().collect();
    let mut changed = false;
    for alike in candidates.chunk_by(|one, other| one.fingerprint == other.fingerprint) {
        // A canonical copy is costly, so only blocks that share a fingerprint get one.
        if alike.len() == 1 {
            continue;
        }
        let mut groups: FxHashMap<CanonicalBlock, Vec<Block>> = FxHashMap::default();
        for &TailCandidate { block, .. } in alike {
            groups
                .entry(canonical(func, block))
                .or_default()
                .push(block);
        }
        for equal in groups.values().filter(|equal| equal.len() > 1) {
            for &block in &equal[1..] {
                survivors[block] = equal[0];
                cx.rule("same-tail", func.loc(func.terminator(block)));
            }
            debug::share_code(func, equal);
            changed = true;
        }
    }
    if changed {
        edit::take_shortcuts(func, cx, &survivors);
    }
    changed
}

fn may_merge(func: &Function, cfg: &Cfg, dominators: &Dominators, block: Block) -> bool {
    match *cfg.successors(block) {
        [] => {}
        [next] if cfg.predecessors(next).len() <= MAX_PREDECESSORS => {}
        _ => return false,
    }
    let first = func.first(block).expect("a block ends with a terminator");
    // If the block dominates no other, then only the next block's phis can read its results.
    dominators.subtree(block).len() == 1
        && !matches!(func[first], Inst::Phi { .. } | Inst::Jump(_))
        && duplicate::size_within(func, block, MAX_SIZE).is_some()
        && !edit::follows_asm(func, cfg, block)
}

/// A hash of the block's code that ignores which variables it names.
fn fingerprint(func: &Function, block: Block) -> u64 {
    let mut hasher = FxHasher::default();
    for inst in func.insts(block).map(|id| &func[id]) {
        std::mem::discriminant(inst).hash(&mut hasher);
        inst.for_each_operand(|operand| match operand {
            Operand::Var(_) => Operand::Undefined.hash(&mut hasher),
            constant => constant.hash(&mut hasher),
        });
        inst.for_each_successor(|next| next.hash(&mut hasher));
    }
    hasher.finish()
}

fn canonical(func: &Function, block: Block) -> CanonicalBlock {
    // The block's own results get numbers past those of the function's variables.
    let renumbered = |own_results: &[Var], value: Operand| match own_results
        .iter()
        .position(|&var| value == var.into())
    {
        Some(position) => Var::new(func.vars.len() + position).into(),
        None => value,
    };
    let mut canonical = CanonicalBlock::default();
    let mut own_results: SmallVec<[Var; 8]> = SmallVec::new();
    for id in func.insts(block) {
        let mut inst = func[id].clone();
        inst.for_each_operand_mut(|operand| *operand = renumbered(&own_results, *operand));
        inst.for_each_result_mut(|var| {
            canonical.types.push(func.type_of(*var));
            own_results.push(*var);
            *var = Var::new(0);
        });
        inst.for_each_successor(|&next| {
            for phi in func.phis(next) {
                let input = edit::input_from(edit::phi_inputs(func, phi), block);
                canonical.passed.push(renumbered(&own_results, input));
            }
        });
        canonical.code.push(inst);
    }
    canonical
}
