//! Live ranges over the emitted order, found by walking back from each read to the assignments that reach it.
//!
//! An instruction reads at an even time and assigns at the odd time after it. A phi reads at the end of a
//! predecessor and assigns at the top of its own block. The cost is the total size of the ranges, so it has a
//! budget. A variable whose walk cannot be paid for counts as live throughout the function.

use crate::trees::Trees;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Groups};
use limpide_ir::{Block, Function, Inst, Operand, Var};

/// The first and last time, inclusive, at which a local must hold the value.
pub type LiveRange = (u32, u32);

pub const EVERYWHERE: LiveRange = (0, u32::MAX);

/// How many edges a variable's walk may cross for each of its own mentions. Beyond that it draws on a common budget.
const ALLOWANCE_PER_MENTION: usize = 16;
const BUDGET_PER_INST: usize = 32;
const LEAST_BUDGET: usize = 1 << 16;

#[derive(Clone, Copy)]
struct VariableMention {
    block: Block,
    time: u32,
}

impl VariableMention {
    fn assigns(self) -> bool {
        self.time % 2 == 1
    }
}

/// What is known of one block, about the variable that each field names.
#[derive(Clone, Copy, Default)]
struct BlockVisit {
    last_assignment: Option<(Var, u32)>,
    live_in: Option<Var>,
    live_out: Option<Var>,
}

/// Each variable's ranges, sorted and disjoint. A variable that needs no local has none.
pub fn compute(
    func: &Function,
    cfg: &Cfg,
    blocks: &[Block],
    trees: &Trees,
) -> Groups<Var, LiveRange> {
    let (mentions, spans) = number(func, cfg, blocks, trees);
    let mut visits = index_vec![BlockVisit::default(); func.blocks.len()];
    let mut all = Vec::new();
    let mut ranges = Vec::new();
    let mut pending = Vec::new();
    let mut budget = LEAST_BUDGET + BUDGET_PER_INST * func.inst_bound();
    for var in func.vars.indices() {
        // Within a block, mentions are in order of time.
        for &mention in &mentions[var] {
            let VariableMention { block, time } = mention;
            if mention.assigns() {
                visits[block].last_assignment = Some((var, time));
            }
            ranges.push((
                start_of_stay(var, block, &spans, &mut visits, &mut pending),
                time,
            ));
        }
        let allowance = ALLOWANCE_PER_MENTION * mentions[var].len();
        let mut edges = 0;
        while let Some(block) = pending.pop() {
            edges += cfg.predecessors(block).len();
            if edges > allowance + budget {
                pending.clear();
                ranges = vec![EVERYWHERE];
                break;
            }
            for &from in cfg
                .predecessors(block)
                .iter()
                .filter(|&&from| cfg.is_reachable(from))
            {
                if visits[from].live_out.replace(var) != Some(var) {
                    ranges.push((
                        start_of_stay(var, from, &spans, &mut visits, &mut pending),
                        spans[from].1,
                    ));
                }
            }
        }
        budget = budget.saturating_sub(edges.saturating_sub(allowance));
        ranges.sort_unstable();
        ranges.dedup_by(|next: &mut LiveRange, kept: &mut LiveRange| {
            let touches = next.0 <= kept.1 + 1;
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        all.extend(ranges.drain(..).map(|range| (var, range)));
    }
    let mut groups = Groups::default();
    groups.fill(func.vars.len(), all.iter().copied());
    groups
}

/// The latest assignment seen in `block`, or else its top, where `var` is then live.
fn start_of_stay(
    var: Var,
    block: Block,
    spans: &IndexVec<Block, LiveRange>,
    visits: &mut IndexVec<Block, BlockVisit>,
    pending: &mut Vec<Block>,
) -> u32 {
    match visits[block].last_assignment {
        Some((assigned, time)) if assigned == var => time,
        _ => {
            if visits[block].live_in.replace(var) != Some(var) {
                pending.push(block);
            }
            spans[block].0
        }
    }
}

fn number(
    func: &Function,
    cfg: &Cfg,
    blocks: &[Block],
    trees: &Trees,
) -> (Groups<Var, VariableMention>, IndexVec<Block, LiveRange>) {
    let mut spans = index_vec![(0, 0); func.blocks.len()];
    let mut mentions: Vec<_> = func
        .params
        .iter()
        .map(|param| {
            (
                param.var,
                VariableMention {
                    block: func.entry(),
                    time: 1,
                },
            )
        })
        .collect();
    let mut time = 0;
    for &block in blocks {
        let top = time;
        for inst in func
            .insts(block)
            .map(|id| &func[id])
            .filter(|inst| !trees.is_deferred(inst))
        {
            if !inst.is_phi() {
                time += 2;
                trees.for_each_leaf(func, inst, &mut |var| {
                    mentions.push((var, VariableMention { block, time }))
                });
            }
            inst.for_each_result(|&var| {
                if trees.is_read(var) {
                    mentions.push((
                        var,
                        VariableMention {
                            block,
                            time: time + 1,
                        },
                    ));
                }
            });
        }
        time += 2;
        spans[block] = (top, time - 1);
    }
    for id in blocks.iter().flat_map(|&block| func.phis(block)) {
        let Inst::Phi { inputs, .. } = &func[id] else {
            continue;
        };
        for &(block, value) in inputs.iter().filter(|input| cfg.is_reachable(input.0)) {
            if let Operand::Var(var) = value {
                mentions.push((
                    var,
                    VariableMention {
                        block,
                        time: spans[block].1 - 1,
                    },
                ));
            }
        }
    }
    let mut groups = Groups::default();
    groups.fill(func.vars.len(), mentions.iter().copied());
    (groups, spans)
}
