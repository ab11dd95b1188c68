//! The rules of SSA form. Code that cannot be reached need not respect dominance.

use super::{Fault, Predecessors};
use crate::{Block, Function, Inst, Operand, Var};
use index_vec::{IndexVec, index_vec};

const UNREACHED: usize = usize::MAX;

/// The dominator tree as nested intervals, by the iteration of Cooper, Harvey and Kennedy.
struct Dominance {
    /// Each block's place in postorder, which indexes the other tables.
    number: IndexVec<Block, usize>,
    start: Vec<usize>,
    size: Vec<usize>,
}

impl Dominance {
    fn new(func: &Function, predecessors: &Predecessors) -> Dominance {
        let mut number = index_vec![UNREACHED; func.blocks.len()];
        let mut entered: IndexVec<Block, bool> = index_vec![false; func.blocks.len()];
        let mut postorder = Vec::new();
        let mut pending = vec![(func.entry(), false)];
        while let Some((block, leaving)) = pending.pop() {
            if leaving {
                number[block] = postorder.len();
                postorder.push(block);
            } else if !std::mem::replace(&mut entered[block], true) {
                pending.push((block, true));
                func[func.terminator(block)]
                    .for_each_successor(|&target| pending.push((target, false)));
            }
        }

        let root = postorder.len() - 1;
        let mut parent = vec![UNREACHED; postorder.len()];
        parent[root] = root;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for node in (0..root).rev() {
                let sources = predecessors[postorder[node]]
                    .iter()
                    .map(|&from| number[from]);
                let known = sources.filter(|&from| from != UNREACHED && parent[from] != UNREACHED);
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        (a, b) = (parent[a.min(b)], a.max(b));
                    }
                    a
                });
                let common = common.expect("a predecessor comes earlier in reverse postorder");
                changed |= std::mem::replace(&mut parent[node], common) != common;
            }
        }

        let mut size = vec![1; postorder.len()];
        for node in 0..root {
            size[parent[node]] += size[node];
        }
        let mut start = vec![0; postorder.len()];
        let mut taken = vec![1; postorder.len()];
        for node in (0..root).rev() {
            start[node] = start[parent[node]] + taken[parent[node]];
            taken[parent[node]] += size[node];
        }
        Dominance {
            number,
            start,
            size,
        }
    }

    fn dominates(&self, above: Block, below: Block) -> bool {
        let above = self.number[above];
        let below = self.number[below];
        below == UNREACHED
            || above != UNREACHED
                && self.start[below].wrapping_sub(self.start[above]) < self.size[above]
    }
}

pub(super) fn check(func: &Function, predecessors: &Predecessors) -> Result<(), Fault> {
    // The block of each definition, and its place there; parameters have place 0.
    let mut definitions: IndexVec<Var, Option<(Block, usize)>> = index_vec![None; func.vars.len()];
    for param in &func.params {
        definitions[param.var] = Some((func.entry(), 0));
    }
    let places = || {
        func.layout
            .iter()
            .flat_map(|&block| func.insts(block).zip(1..).map(move |it| (block, it)))
    };
    for (block, (id, place)) in places() {
        let mut again = false;
        func[id]
            .for_each_result(|&var| again |= definitions[var].replace((block, place)).is_some());
        if again {
            return Err((Some(id), "a variable is assigned twice in SSA form".into()));
        }
    }

    let dominance = Dominance::new(func, predecessors);
    let reaches = |var: Var, block: Block, place: usize| {
        dominance.number[block] == UNREACHED
            || definitions[var].is_some_and(|(home, at)| {
                if home == block {
                    at < place
                } else {
                    dominance.dominates(home, block)
                }
            })
    };
    for (block, (id, place)) in places() {
        let mut dominated = true;
        if let Inst::Phi { inputs, .. } = &func[id] {
            let mut sources: Vec<Block> = inputs.iter().map(|input| input.0).collect();
            sources.sort_unstable();
            if sources != predecessors[block] {
                return Err((
                    Some(id),
                    "a phi must have one input for each predecessor".into(),
                ));
            }
            dominated = inputs.iter().all(|&(from, value)| match value {
                Operand::Var(var) => reaches(var, from, usize::MAX),
                _ => true,
            });
        } else {
            func[id].for_each_use(|var| dominated &= reaches(var, block, place));
        }
        if !dominated {
            return Err((Some(id), "a use is not dominated by its definition".into()));
        }
    }
    Ok(())
}
