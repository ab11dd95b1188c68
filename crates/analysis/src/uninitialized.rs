//! Reads of named variables that nothing has assigned, for the compiler's warnings.
//!
//! "Some path has no assignment" would report every variable that is set and used under the same condition. So a read
//! is reported only if no path to it assigns, or if there is a branch before which no path assigns and after which
//! every path reads first. Two bit-set problems decide that. Needs code that is not in SSA form; a function past the
//! budget is not examined.

use crate::Cfg;
use crate::dataflow::{Direction, Meet, Problem};
use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};

/// The most bits, blocks times variables, of a problem.
const BUDGET: usize = 1 << 24;
const MAX_PASSES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct UninitializedRead {
    pub var: Var,
    pub read: InstId,
    /// The branch that decides, if only some paths lack the assignment.
    pub branch: Option<InstId>,
}

/// At most one read for each variable.
pub fn uninitialized_reads(func: &Function) -> Vec<UninitializedRead> {
    let mut facts: IndexVec<Var, Option<usize>> =
        func.vars.iter().map(|var| var.name.map(|_| 0)).collect();
    func.params.iter().for_each(|param| facts[param.var] = None);
    let width = facts
        .iter_mut()
        .flatten()
        .enumerate()
        .map(|(index, fact)| *fact = index)
        .count();
    if width == 0 || width * func.blocks.len() > BUDGET {
        return Vec::new();
    }
    let cfg = Cfg::new(func);
    let mut assigned = Problem::new(func, Direction::Forward, Meet::Union, width);
    let mut read_first = Problem::new(func, Direction::Backward, Meet::Intersection, width);
    // The first read of each variable in each block, unless an assignment comes before it.
    let mut exposed = Vec::new();
    for &block in cfg.reverse_postorder() {
        for id in func.insts(block) {
            func[id].for_each_use(|var| {
                // `int x = x;` is how programmers silence this warning.
                let is_idiom = matches!(func[id], Inst::Copy { dst, .. } if dst == var);
                if let Some(fact) = facts[var]
                    .filter(|&fact| !is_idiom && !read_first.killed.row(block).contains(fact))
                {
                    read_first.generated.insert(block, fact);
                    read_first.killed.insert(block, fact);
                    exposed.push((
                        block,
                        fact,
                        UninitializedRead {
                            var,
                            read: id,
                            branch: None,
                        },
                    ));
                }
            });
            // A narrow variable may start as the extension of nothing, which keeps it in range but gives it no value.
            let is_unset = matches!(
                func[id],
                Inst::Convert {
                    value: Operand::Undefined,
                    ..
                }
            );
            func[id].for_each_result(|&var| {
                // After a read in the same block, as in `sum += i`, it cannot be what gives the first value.
                let is_first =
                    |&fact: &usize| !is_unset && !read_first.generated.row(block).contains(fact);
                if let Some(fact) = facts[var].filter(is_first) {
                    assigned.generated.insert(block, fact);
                    read_first.killed.insert(block, fact);
                }
            });
        }
    }
    let Some(assigned) = assigned.solve_within(func, &cfg, MAX_PASSES) else {
        return Vec::new();
    };
    let Some(will_read) = read_first.solve_within(func, &cfg, MAX_PASSES) else {
        return Vec::new();
    };
    let (mut found, mut reported) = (Vec::new(), FixedBitSet::with_capacity(width));
    for &(block, fact, read) in &exposed {
        if !assigned.ins.row(block).contains(fact) && !reported.put(fact) {
            found.push(read);
        }
    }
    for &block in cfg.reverse_postorder() {
        let branch = func.terminator(block);
        let Inst::Branch {
            then, otherwise, ..
        } = func[branch]
        else {
            continue;
        };
        for target in [then, otherwise] {
            let unassigned = will_read
                .ins
                .row(target)
                .ones()
                .filter(|&fact| !assigned.outs.row(block).contains(fact));
            for fact in unassigned.filter(|&fact| !reported.put(fact)) {
                let reader = first_block_from(&cfg, target, |block| {
                    read_first.generated.row(block).contains(fact)
                });
                let read = exposed
                    .iter()
                    .find(|entry| Some(entry.0) == reader && entry.1 == fact);
                found.extend(read.map(|entry| UninitializedRead {
                    branch: Some(branch),
                    ..entry.2
                }));
            }
        }
    }
    found.sort_by_key(|read| read.read);
    found
}

fn first_block_from(cfg: &Cfg, start: Block, is_wanted: impl Fn(Block) -> bool) -> Option<Block> {
    let (mut pending, mut seen) = (vec![start], FixedBitSet::with_capacity(cfg.block_bound()));
    while let Some(block) = pending.pop() {
        if is_wanted(block) {
            return Some(block);
        }
        pending.extend(
            cfg.successors(block)
                .iter()
                .filter(|next| !seen.put(next.index())),
        );
    }
    None
}
