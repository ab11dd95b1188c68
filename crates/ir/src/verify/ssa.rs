//! The rules of SSA form. Code that cannot be reached need not respect dominance.

use super::{BrokenRule, Predecessors};
use crate::{Block, Function, Inst, InstId, Operand, Var};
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
        loop {
            let mut changed = false;
            for node in (0..root).rev() {
                let sources = predecessors[postorder[node]]
                    .iter()
                    .map(|&from| number[from]);
                let known = sources.filter(|&from| from != UNREACHED && parent[from] != UNREACHED);
                let common = known.reduce(|one, other| common_ancestor(&parent, one, other));
                let common = common.expect("a predecessor comes earlier in reverse postorder");
                changed |= parent[node] != common;
                parent[node] = common;
            }
            if !changed {
                break;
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

/// A parent has a higher number than its children, so the lower of the two climbs.
fn common_ancestor(parent: &[usize], mut one: usize, mut other: usize) -> usize {
    while one != other {
        if one < other {
            one = parent[one];
        } else {
            other = parent[other];
        }
    }
    one
}

/// Between two instructions of a block. Parameters are assigned at position 0 of the entry.
#[derive(Clone, Copy)]
struct ProgramPoint {
    block: Block,
    position: usize,
}

fn points(func: &Function) -> impl Iterator<Item = (InstId, ProgramPoint)> {
    func.layout.iter().flat_map(move |&block| {
        let points = (1..).map(move |position| ProgramPoint { block, position });
        func.insts(block).zip(points)
    })
}

fn definitions(func: &Function) -> Result<IndexVec<Var, Option<ProgramPoint>>, BrokenRule> {
    let mut definitions = index_vec![None; func.vars.len()];
    for param in &func.params {
        definitions[param.var] = Some(ProgramPoint {
            block: func.entry(),
            position: 0,
        });
    }
    for (id, point) in points(func) {
        let mut is_repeated = false;
        func[id].for_each_result(|&var| {
            is_repeated |= definitions[var].is_some();
            definitions[var] = Some(point);
        });
        if is_repeated {
            return Err(BrokenRule::at(
                id,
                "a variable is assigned twice in SSA form",
            ));
        }
    }
    Ok(definitions)
}

pub(super) fn check(func: &Function, predecessors: &Predecessors) -> Result<(), BrokenRule> {
    let definitions = definitions(func)?;
    let dominance = Dominance::new(func, predecessors);
    let is_available = |var: Var, point: ProgramPoint| match definitions[var] {
        _ if dominance.number[point.block] == UNREACHED => true,
        None => false,
        Some(definition) if definition.block == point.block => definition.position < point.position,
        Some(definition) => dominance.dominates(definition.block, point.block),
    };
    for (id, point) in points(func) {
        let mut is_dominated = true;
        if let Inst::Phi { inputs, .. } = &func[id] {
            let mut sources: Vec<Block> = inputs.iter().map(|&(source, _)| source).collect();
            sources.sort_unstable();
            if sources != predecessors[point.block] {
                return Err(BrokenRule::at(
                    id,
                    "a phi must have one input for each predecessor",
                ));
            }
            // A phi reads each input at the end of the predecessor that it comes from.
            for &(source, value) in inputs {
                if let Operand::Var(var) = value {
                    is_dominated &= is_available(
                        var,
                        ProgramPoint {
                            block: source,
                            position: usize::MAX,
                        },
                    );
                }
            }
        } else {
            func[id].for_each_use(|var| is_dominated &= is_available(var, point));
        }
        if !is_dominated {
            return Err(BrokenRule::at(
                id,
                "a use is not dominated by its definition",
            ));
        }
    }
    Ok(())
}
