//! The phis that a student places and the compiler does not.
//!
//! The compiler places a phi only where something reads it, which gives *pruned* SSA. The method of Cytron and others
//! (1991) places one throughout the iterated dominance frontier of a variable's assignments, which gives *minimal* SSA.
//! The difference is the phis of variables that are dead.

use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators, Liveness};
use limpide_ir::{Block, Function, Var};
use rustc_hash::FxHashSet;

/// A function with more variables times blocks is no exercise, and may have as many dead phis.
const MOST_PAIRS: usize = 1 << 16;

/// Each variable of the source, with a block that would get a dead phi for it. `func` is not in SSA form yet.
pub(super) fn find(func: &Function) -> Vec<(Var, Block)> {
    if func.vars.len() * func.layout.len() > MOST_PAIRS {
        return Vec::new();
    }
    let cfg = Cfg::new(func);
    let frontiers = Dominators::new(&cfg).frontiers(&cfg);
    let liveness = Liveness::new(func, &cfg);
    let mut assigned_in: IndexVec<Var, Vec<Block>> = index_vec![Vec::new(); func.vars.len()];
    for &block in &func.layout {
        for id in func.insts(block) {
            func[id].for_each_result(|&var| assigned_in[var].push(block));
        }
    }
    let mut dead = Vec::new();
    for (var, mut pending) in assigned_in.into_iter_enumerated() {
        let mut joins = FxHashSet::default();
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if joins.insert(join) {
                    pending.push(join);
                }
            }
        }
        for &block in &func.layout {
            let is_dead = joins.contains(&block) && !liveness.is_live_in(block, var);
            if is_dead && func.vars[var].name.is_some() {
                dead.push((var, block));
            }
        }
    }
    dead.sort_by_cached_key(|&(_, block)| func.layout.iter().position(|&other| other == block));
    dead
}
