//! Chooses the variables that stay in memory, where SSA form would be larger than the function by far.
//!
//! ```text
//! v1 = 0; ... v1000 = 0                  error:
//! v1 = f(); if v1 == 1 goto error          v1.3 = phi(v1.2, v1.2, ..., v1.2)
//! v2 = f(); if v2 == 1 goto error    →     v2.3 = phi(0,    v2.2, ..., v2.2)
//! ...                                      ...
//! ```
//!
//! Here a thousand phis have a thousand inputs each, and every `0` is an instruction on an edge. So before renaming,
//! each variable is given a price: the edges that the search for its values would cross, and the moves that its phis
//! would need. A variable pays for some of that with its own mentions, and for the rest from a budget in proportion to
//! the function. If the budget does not last, the hottest variables share a part of it, and the others stay in memory.
//! A search is given up when it cannot be paid for, so the choice is linear too.

use super::renaming::Renaming;
use crate::Context;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators, Frequencies, Groups, Loop, Loops};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};

/// With no more variables times edges than this, a function is not examined.
const SMALL: usize = 1 << 15;
/// Prices count edges. A move costs this many, since it takes room in the program as well.
const MOVE: usize = 16;
const ALLOWANCE_PER_MENTION: usize = 8;
const BUDGET_PER_INST: usize = 16;
/// One part in this many of a budget that did not last buys about as many variables as there are registers.
const RATION: usize = 4;

/// What a block does with a variable.
#[derive(Clone, Copy)]
enum VarMention {
    /// Reads it before any assignment.
    Reads(Block),
    /// Passes it to a phi.
    Passes(Block),
    Assigns(Block, ValueSource),
}

/// Where a variable's value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueSource {
    Undefined,
    /// The last assignment in this block, which can put its result where a phi wants it.
    Computed(Block),
    /// The last assignment in this block, a copy. It will vanish, and return as a move on every edge to a phi.
    Copied(Block),
    Phi(Block),
}

/// What is known of a block about the variable being priced, if `search` is the current one.
#[derive(Clone, Copy, Default)]
struct PricedBlock {
    search: u32,
    is_live_in: bool,
    on_entry: Option<ValueSource>,
    assigned: Option<ValueSource>,
}

struct Pricer<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    renaming: &'a Renaming,
    mentions: &'a Groups<Var, VarMention>,
    /// Numbers the variables as they are priced, so that the tables need not be cleared for each.
    search: u32,
    visits: IndexVec<Block, PricedBlock>,
    /// The last search whose variable is assigned in each loop.
    assigning_loops: IndexVec<Loop, u32>,
    /// The live range: the blocks where the variable is live on entry.
    region: Vec<Block>,
}

/// Hottest first. For nearly every function there are none.
pub(super) fn unaffordable_variables(
    func: &Function,
    renaming: &Renaming,
    cx: &mut Context,
) -> Vec<Var> {
    let cfg = cx.cfg(func);
    if func.vars.len() * cfg.edge_count() <= SMALL
        || renaming.variables().count() * cfg.edge_count() <= SMALL
    {
        return Vec::new();
    }
    // A textbook's imaginary memory has no slots.
    if cx.module.textbook_memory {
        return Vec::new();
    }
    let dominators = cx.dominators(func);
    let loops = cx.loops(func);
    let mentions = collect_mentions(func, renaming);
    let mut pricer = Pricer {
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
        renaming,
        mentions: &mentions,
        search: 0,
        visits: index_vec![PricedBlock::default(); func.blocks.len()],
        assigning_loops: index_vec![0; loops.count()],
        region: Vec::new(),
    };
    let size = func.all_insts().filter(|&id| !func[id].is_phi()).count();
    let whole_budget = SMALL + BUDGET_PER_INST * size;
    let mut budget = whole_budget;
    let mut can_afford_all = true;
    for variable in renaming.variables() {
        can_afford_all = pricer.buy(variable, &mut budget);
        if !can_afford_all {
            break;
        }
    }
    if can_afford_all {
        return Vec::new();
    }

    let frequencies = cx.frequencies(func);
    let mut variables: Vec<Var> = renaming.variables().collect();
    // Floats that are not negative are ordered like their bits.
    variables.sort_by_cached_key(|&variable| {
        std::cmp::Reverse(heat(&mentions[variable], &frequencies).to_bits())
    });
    let mut ration = whole_budget / RATION;
    let mut unaffordable = Vec::new();
    for variable in variables {
        let is_bought = pricer.buy(variable, &mut ration);
        if !is_bought {
            unaffordable.push(variable);
        }
    }
    unaffordable
}

/// How often a variable is mentioned when the function runs.
fn heat(mentions: &[VarMention], frequencies: &Frequencies) -> f32 {
    let mut total = 0.0;
    for &(VarMention::Reads(block) | VarMention::Passes(block) | VarMention::Assigns(block, _)) in
        mentions
    {
        total += frequencies.of(block);
    }
    total
}

/// For each variable that needs renaming. Within a block they are in order.
fn collect_mentions(func: &Function, renaming: &Renaming) -> Groups<Var, VarMention> {
    let mut pairs = Vec::new();
    let mut mentioned_in: IndexVec<Var, Option<Block>> = index_vec![None; func.vars.len()];
    for param in &func.params {
        pairs.push((
            param.var,
            VarMention::Assigns(func.entry(), ValueSource::Computed(func.entry())),
        ));
    }
    for &block in &func.layout {
        for id in func.insts(block) {
            if let Inst::Phi { inputs, .. } = &func[id] {
                for &(source, value) in inputs {
                    if let Some(var) = value.as_var().filter(|&var| renaming.needs_renaming[var]) {
                        pairs.push((var, VarMention::Passes(source)));
                    }
                }
            } else {
                func[id].for_each_use(|var| {
                    if renaming.needs_renaming[var] && mentioned_in[var] != Some(block) {
                        mentioned_in[var] = Some(block);
                        pairs.push((var, VarMention::Reads(block)));
                    }
                });
            }
            func[id].for_each_result(|&var| {
                if renaming.needs_renaming[var] {
                    mentioned_in[var] = Some(block);
                    pairs.push((var, VarMention::Assigns(block, source_of(func, id, block))));
                }
            });
        }
    }
    let mut mentions = Groups::default();
    mentions.fill(func.vars.len(), pairs.iter().copied());
    mentions
}

fn source_of(func: &Function, assignment: InstId, block: Block) -> ValueSource {
    let previous_result = || {
        func.previous(assignment)
            .and_then(|previous| func[previous].result())
    };
    match func[assignment] {
        Inst::Copy {
            value: Operand::Undefined,
            ..
        } => ValueSource::Undefined,
        // As in `t = a + b; v = t`.
        Inst::Copy {
            value: Operand::Var(temporary),
            ..
        } if func.vars[temporary].name.is_none() && previous_result() == Some(temporary) => {
            ValueSource::Computed(block)
        }
        Inst::Copy { .. } => ValueSource::Copied(block),
        _ => ValueSource::Computed(block),
    }
}

impl Pricer<'_> {
    /// Tells whether the variable can be paid for. What was spent on finding out is gone either way.
    fn buy(&mut self, variable: Var, budget: &mut usize) -> bool {
        let allowance = ALLOWANCE_PER_MENTION * self.mentions[variable].len();
        let limit = allowance + *budget;
        self.search += 1;
        let mut price = self.find_region(variable, limit);
        if price <= limit {
            self.region
                .sort_unstable_by_key(|&block| self.cfg.rank(block));
            price += self.mark_assigning_loops(variable);
            price += MOVE * self.count_added_moves(variable);
        }
        *budget = budget.saturating_sub(price.saturating_sub(allowance));
        price <= limit
    }

    /// What the current search knows of a block.
    fn visit(&mut self, block: Block) -> &mut PricedBlock {
        let visit = &mut self.visits[block];
        if visit.search != self.search {
            *visit = PricedBlock {
                search: self.search,
                ..PricedBlock::default()
            };
        }
        visit
    }

    fn start_of_search(&self, variable: Var, block: Block) -> Block {
        self.renaming
            .start_of_search(variable, block, self.cfg, self.dominators)
    }

    /// Walks back from the reads to the assignments, as renaming would. Returns how many edges that crosses, and
    /// stops once they are more than `limit`.
    fn find_region(&mut self, variable: Var, limit: usize) -> usize {
        let mentions = &self.mentions[variable];
        self.region.clear();
        for &mention in mentions {
            if let VarMention::Assigns(block, source) = mention {
                self.visit(block).assigned = Some(source);
            }
        }
        for &mention in mentions {
            match mention {
                VarMention::Reads(block) => {
                    self.need_on_entry(self.start_of_search(variable, block))
                }
                VarMention::Passes(block) => self.need_on_exit(variable, block),
                VarMention::Assigns(..) => {}
            }
        }
        let mut edges = 0;
        let mut next = 0;
        while let Some(&block) = self.region.get(next) {
            next += 1;
            let predecessors = self.cfg.predecessors(block);
            edges += predecessors.len();
            if edges > limit {
                break;
            }
            for &predecessor in predecessors {
                self.need_on_exit(variable, predecessor);
            }
        }
        edges
    }

    fn need_on_entry(&mut self, block: Block) {
        let visit = self.visit(block);
        if !visit.is_live_in {
            visit.is_live_in = true;
            self.region.push(block);
        }
    }

    fn need_on_exit(&mut self, variable: Var, block: Block) {
        let block = self.start_of_search(variable, block);
        if self.visit(block).assigned.is_none() {
            self.need_on_entry(block);
        }
    }

    /// Marks the loops that hold an assignment, unless they start above the region. Returns how many there are.
    fn mark_assigning_loops(&mut self, variable: Var) -> usize {
        let Some(&top) = self.region.first() else {
            return 0;
        };
        let mut count = 0;
        for &mention in &self.mentions[variable] {
            let VarMention::Assigns(block, _) = mention else {
                continue;
            };
            let mut around = self.loops.of(block);
            while let Some(id) = around
                && self.assigning_loops[id] != self.search
                && self.cfg.rank(self.loops.header(id)) >= self.cfg.rank(top)
            {
                self.assigning_loops[id] = self.search;
                count += 1;
                around = self.loops.parent(id);
            }
        }
        count
    }

    /// How many more moves the phis would need than the variable has copies now.
    fn count_added_moves(&mut self, variable: Var) -> usize {
        for index in 0..self.region.len() {
            let block = self.region[index];
            self.visit(block).on_entry = Some(self.merge(variable, block));
        }
        let mut moves: usize = 0;
        for index in 0..self.region.len() {
            let block = self.region[index];
            if self.visit(block).on_entry == Some(ValueSource::Phi(block)) {
                for &predecessor in self.cfg.predecessors(block) {
                    if let ValueSource::Copied(_) = self.on_exit(variable, predecessor) {
                        moves += 1;
                    }
                }
            }
        }
        let is_copy = |mention: &&VarMention| {
            matches!(mention, VarMention::Assigns(_, ValueSource::Copied(_)))
        };
        moves.saturating_sub(self.mentions[variable].iter().filter(is_copy).count())
    }

    /// The value on entering a block, once that of every earlier block is known.
    fn merge(&mut self, variable: Var, block: Block) -> ValueSource {
        if self
            .loops
            .headed_by(block)
            .is_some_and(|id| self.assigning_loops[id] == self.search)
        {
            return ValueSource::Phi(block);
        }
        let mut agreed = None;
        for &predecessor in self.cfg.predecessors(block) {
            if self.cfg.rank(predecessor) < self.cfg.rank(block) {
                let source = self.on_exit(variable, predecessor);
                if agreed.is_some_and(|other| other != source) {
                    return ValueSource::Phi(block);
                }
                agreed = Some(source);
            } else if !self.dominators.dominates(block, predecessor) {
                // A cycle that is no loop may bring anything back.
                return ValueSource::Phi(block);
            }
        }
        agreed.unwrap_or(ValueSource::Undefined)
    }

    /// The value on leaving a block.
    fn on_exit(&mut self, variable: Var, block: Block) -> ValueSource {
        let visit = self.visit(self.start_of_search(variable, block));
        visit
            .assigned
            .or(visit.on_entry)
            .expect("the region holds every block that passes the value on")
    }
}
