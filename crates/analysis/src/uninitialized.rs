//! Reads of named variables that nothing has assigned, for the compiler's warnings.
//!
//! ```text
//! int x; return x;                          reported: no path assigns x
//! int x; if (c) x = 1; return x;            reported: the branch that skips `x = 1` is sure to read x
//! int x; if (c) x = 1; if (c) use(x);       not reported
//! ```
//!
//! "Some path has no assignment" would report the third line too. So a read is reported only if no
//! path to it assigns, or if there is a branch before which no path assigns and after which every
//! path reads first. Two bit-set problems decide that. Needs code that is not in SSA form; a function
//! past the budget is not examined.

use crate::Cfg;
use crate::dataflow::{Direction, Meet, Problem};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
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

/// The first read of a variable in a block, with no assignment before it there.
struct ExposedRead {
    block: Block,
    bit: usize,
    read: UninitializedRead,
}

/// What each block does to the variables.
struct BlockSummaries {
    /// Forwards: some path has assigned the variable.
    assigned: Problem,
    /// Backwards: every path reads the variable before it assigns it.
    read_first: Problem,
    exposed: Vec<ExposedRead>,
}

/// At most one read for each variable.
pub fn uninitialized_reads(func: &Function) -> Vec<UninitializedRead> {
    let bits = number_named_locals(func);
    let width = bits.iter().flatten().count();
    if width == 0 || width * func.blocks.len() > BUDGET {
        return Vec::new();
    }
    let cfg = Cfg::new(func);
    let summaries = summarize(func, &cfg, &bits, width);
    let Some(assigned) = summaries.assigned.solve_within(func, &cfg, MAX_PASSES) else {
        return Vec::new();
    };
    let Some(will_read) = summaries.read_first.solve_within(func, &cfg, MAX_PASSES) else {
        return Vec::new();
    };

    let mut found = Vec::new();
    let mut reported = FixedBitSet::with_capacity(width);
    for &ExposedRead { block, bit, read } in &summaries.exposed {
        if !assigned.ins.row(block).contains(bit) && !reported.contains(bit) {
            reported.insert(bit);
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
            for bit in will_read.ins.row(target).ones() {
                if assigned.outs.row(block).contains(bit) || reported.contains(bit) {
                    continue;
                }
                reported.insert(bit);
                if let Some(mut read) = summaries.first_read_from(&cfg, target, bit) {
                    read.branch = Some(branch);
                    found.push(read);
                }
            }
        }
    }
    found.sort_by_key(|read| read.read);
    found
}

/// Gives a bit to each variable that has a name and is no parameter.
fn number_named_locals(func: &Function) -> IndexVec<Var, Option<usize>> {
    let mut is_param = FixedBitSet::with_capacity(func.vars.len());
    for param in &func.params {
        is_param.insert(param.var.index());
    }
    let mut bits = index_vec![None; func.vars.len()];
    let mut count = 0;
    for (var, data) in func.vars.iter_enumerated() {
        if data.name.is_some() && !is_param.contains(var.index()) {
            bits[var] = Some(count);
            count += 1;
        }
    }
    bits
}

fn summarize(
    func: &Function,
    cfg: &Cfg,
    bits: &IndexVec<Var, Option<usize>>,
    width: usize,
) -> BlockSummaries {
    let mut assigned = Problem::new(func, Direction::Forward, Meet::Union, width);
    let mut read_first = Problem::new(func, Direction::Backward, Meet::Intersection, width);
    let mut exposed = Vec::new();
    for &block in cfg.reverse_postorder() {
        for id in func.insts(block) {
            func[id].for_each_use(|var| {
                let Some(bit) = bits[var] else { return };
                // `int x = x;` is how programmers silence this warning.
                let is_idiom = matches!(func[id], Inst::Copy { dst, .. } if dst == var);
                let is_first_mention = !read_first.killed.row(block).contains(bit);
                if is_first_mention && !is_idiom {
                    read_first.generated.insert(block, bit);
                    read_first.killed.insert(block, bit);
                    let read = UninitializedRead {
                        var,
                        read: id,
                        branch: None,
                    };
                    exposed.push(ExposedRead { block, bit, read });
                }
            });
            if gives_no_value(func, id) {
                continue;
            }
            func[id].for_each_result(|&var| {
                let Some(bit) = bits[var] else { return };
                // After a read in the same block, as in `sum += i`, it cannot give the first value.
                if !read_first.generated.row(block).contains(bit) {
                    assigned.generated.insert(block, bit);
                    read_first.killed.insert(block, bit);
                }
            });
        }
    }
    BlockSummaries {
        assigned,
        read_first,
        exposed,
    }
}

/// Whether an instruction is the compiler's own way to start a variable that the source leaves unset.
fn gives_no_value(func: &Function, id: InstId) -> bool {
    match func[id] {
        // A narrow variable may start as the extension of nothing, which only keeps it in range.
        Inst::Convert { value, .. } => value == Operand::Undefined,
        // `-ftrivial-auto-var-init` fills a variable by a copy that has no place in the source.
        Inst::Copy { .. } => func.loc(id) == limpide_source::Loc::NONE,
        _ => false,
    }
}

impl BlockSummaries {
    /// Searches forwards from a block for a read of a variable.
    fn first_read_from(&self, cfg: &Cfg, start: Block, bit: usize) -> Option<UninitializedRead> {
        let mut worklist = vec![start];
        let mut seen = FixedBitSet::with_capacity(cfg.block_bound());
        while let Some(block) = worklist.pop() {
            if self.read_first.generated.row(block).contains(bit) {
                let mut reads = self.exposed.iter();
                let exposed = reads.find(|read| read.block == block && read.bit == bit)?;
                return Some(exposed.read);
            }
            for &next in cfg.successors(block) {
                if !seen.contains(next.index()) {
                    seen.insert(next.index());
                    worklist.push(next);
                }
            }
        }
        None
    }
}
