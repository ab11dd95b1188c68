//! Partial redundancy elimination (PRE) of loads.
//!
//! ```text
//!     if c goto L1                 if c goto L1
//!     store p, a                   store p, a
//!     goto L2            →         goto L2
//! L1: f()                      L1: f()
//!                                  t = load p
//! L2: x = load p               L2: x = phi(a, t)
//! ```
//!
//! A value is *available* at a point if every path to it has loaded or stored the value, and nothing has changed the
//! location since. Here `x` is available on one way into `L2` but not on the other, so its load is *partially*
//! redundant. A new load on the other way makes it fully redundant, and a phi replaces it. No path loads more often
//! than before. (Value numbering, `gvn`, removes a load only if one load or store that dominates it gives the value.)
//!
//! A loop's header is a join too. If each iteration loads `p->count` and stores it, the value is available on the back
//! edge. The new load goes before the loop, and the value is carried from one iteration to the next in a register.
//!
//! For each load at a join, or shortly after one, the pass
//!
//! 1. finds out on which ways in the value is available, in [`availability`];
//! 2. checks that new loads on the others are safe and pay, in [`LoadPlanner::plan`];
//! 3. assigns the value to one new variable on every way, in [`apply`], and lets [`ssa::repair`] place the phis.
//!
//! New loads go only on the edges into the load's own block. So a load after the join must be fully redundant.
//!
//! The idea is that of Morel and Renvoise, "Global Optimization by Suppression of Partial Redundancies" (1979), but
//! applied to one load at a time. Needs SSA; may split edges; the search from each load has a budget.

mod availability;

use crate::{Context, edit, ssa};
use availability::{Availability, WantedValue};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{AccessId, Cfg, Definitions, Frequencies, MemorySsa, may_cross};
use limpide_ir::{Access, Address, Block, Conversion, Effects, Function, Inst, InstId};
use limpide_ir::{Operand, Type, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The loads of a join with more predecessors stay.
const MAX_PREDECESSORS: usize = 7;
/// How many blocks, from a join on, have their loads looked at.
const BLOCKS_NEAR_JOIN: u8 = 3;
/// How many of a block's first accesses are looked at. A value for a later one would hold a register for long.
const MAX_ACCESSES: usize = 24;
/// How many new loads may replace one.
const MAX_NEW_LOADS: usize = 2;
/// The new loads together may run at most this share as often as the old one.
const MAX_SHARE: f32 = 0.55;
/// No load goes on an edge out of a wider switch: to find the edge's frequency would take too long.
const MAX_SUCCESSORS: usize = 16;

/// How one load is replaced.
struct LoadPlan {
    load: InstId,
    block: Block,
    dst: Var,
    address: Address,
    access: Access,
    /// The loads and stores that already have the value.
    providers: SmallVec<[InstId; 4]>,
    /// The predecessors of `block` at whose end it is not available, and which get a new load.
    lacking: SmallVec<[Block; 2]>,
}

struct LoadPlanner<'a, 'cx> {
    func: &'a Function,
    cx: &'a Context<'cx>,
    cfg: &'a Cfg,
    frequencies: &'a Frequencies,
    memory: MemorySsa<'a>,
    definitions: Definitions,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    // A tree has fewer edges than nodes.
    let has_join = cfg.edge_count() >= func.layout.len();
    // After a `longjmp`, control comes back by an edge that the CFG does not show.
    if !has_join || func.calls_setjmp {
        return false;
    }
    let dominators = cx.dominators(func);
    let frequencies = cx.frequencies(func);
    let planner = LoadPlanner {
        func,
        cx,
        cfg: &cfg,
        frequencies: &frequencies,
        memory: MemorySsa::new(func, cx.module, &cfg, &dominators),
        definitions: Definitions::new(func),
    };
    let plans = planner.plan_all();
    if plans.is_empty() {
        return false;
    }
    apply(func, cx, &plans);
    true
}

impl LoadPlanner<'_, '_> {
    fn plan_all(&self) -> Vec<LoadPlan> {
        let mut plans = Vec::new();
        // It counts down along the blocks that follow a join. Those where it is zero are too far from one.
        let mut nearness: IndexVec<Block, u8> = index_vec![0; self.func.blocks.len()];
        for &block in self.cfg.reverse_postorder() {
            nearness[block] = match *self.cfg.predecessors(block) {
                [] => 0,
                [only] => nearness[only].saturating_sub(1),
                ref several if several.len() <= MAX_PREDECESSORS => BLOCKS_NEAR_JOIN,
                _ => 0,
            };
            if nearness[block] == 0 || self.frequencies.is_cold(block) {
                continue;
            }
            for access in self.memory.accesses(block).take(MAX_ACCESSES) {
                if let Some(plan) = self.plan(block, access) {
                    plans.push(plan);
                }
            }
        }
        plans
    }

    /// Decides whether an access is a load that can be replaced, and how.
    fn plan(&self, block: Block, id: AccessId) -> Option<LoadPlan> {
        let load = self.memory.inst(id);
        let Inst::Load {
            dst,
            address,
            access,
        } = self.func[load]
        else {
            return None;
        };
        if access.volatile {
            return None;
        }
        let wanted = WantedValue {
            location: self.memory.aliases.of_access(address, access),
            ty: access.ty,
            base_block: self.definitions.block(self.func, address.base),
        };
        let availability =
            Availability::above(self.func, self.cfg, &self.memory, &wanted, block, id)?;
        let mut lacking = SmallVec::new();
        for &predecessor in self.cfg.predecessors(block) {
            if !availability.at_end_of(predecessor) {
                lacking.push(predecessor);
            }
        }
        let is_fully_redundant = lacking.is_empty();
        let may_replace = is_fully_redundant
            || self.new_loads_pay(&lacking, block) && self.may_load_early(load, block, &lacking);
        may_replace.then(|| LoadPlan {
            load,
            block,
            dst,
            address,
            access,
            providers: availability.providers(),
            lacking,
        })
    }

    /// Whether the loads on the edges from `lacking` to `block` are few, and run much less often than the block.
    fn new_loads_pay(&self, lacking: &[Block], block: Block) -> bool {
        if lacking.len() > MAX_NEW_LOADS {
            return false;
        }
        let mut new_frequency = 0.0;
        for &predecessor in lacking {
            if self.cfg.successors(predecessor).len() > MAX_SUCCESSORS {
                return false;
            }
            for (target, frequency) in self.frequencies.edges(self.cfg, predecessor) {
                if target == block {
                    new_frequency += frequency;
                }
            }
        }
        new_frequency <= MAX_SHARE * self.frequencies.of(block)
    }

    /// Whether the load may run on the edges from `lacking`, and so before all that precedes it in its block.
    ///
    /// In the literature's words, it must be *anticipated* there: sure to run anyway. If a call before it never
    /// returns, its address need not be valid.
    fn may_load_early(&self, load: InstId, block: Block, lacking: &[Block]) -> bool {
        let func = self.func;
        // The edges of a computed goto are shared by all the gotos of the function.
        let is_computed_goto =
            |&source: &Block| matches!(func[func.terminator(source)], Inst::IndirectJump(_));
        if lacking.iter().any(is_computed_goto) {
            return false;
        }
        let mut overtaken = Effects::empty();
        for id in func.insts(block).take_while(|&id| id != load) {
            overtaken |= self.cx.effects(&func[id]);
        }
        // The search has shown that the writes among them go elsewhere.
        may_cross(self.cx.effects(&func[load]), overtaken - Effects::WRITES)
    }
}

/// Gives each load a *carrier*: a variable that is assigned the value on every way to the load, which then reads it.
fn apply(func: &mut Function, cx: &mut Context, plans: &[LoadPlan]) {
    let cfg = cx.cfg(func);
    let mut split_edges = FxHashMap::default();
    let mut carriers = Vec::new();
    for plan in plans {
        let carrier = func.new_temp(func.type_of(plan.dst));
        for &provider in &plan.providers {
            let value = match func[provider] {
                Inst::Load { dst, .. } => dst.into(),
                Inst::Store { value, .. } => value,
                _ => unreachable!("only loads and stores provide a value"),
            };
            func.insert_after(provider, as_loaded(func, carrier, value, plan.access));
        }
        for &source in &plan.lacking {
            // If the predecessor also leads elsewhere, the edge is *critical*, and the load needs a block on it.
            let home = if cfg.successors(source).len() == 1 {
                source
            } else {
                *split_edges
                    .entry((source, plan.block))
                    .or_insert_with(|| edit::split_edge(func, source, plan.block))
            };
            let new_load = Inst::Load {
                dst: carrier,
                address: plan.address,
                access: plan.access,
            };
            func.insert_before(func.terminator(home), new_load);
        }
        carriers.push(carrier);
    }
    // The old loads go last, since one may be the provider of another.
    for (plan, carrier) in plans.iter().zip(carriers) {
        cx.done(func.loc(plan.load), || {
            "kept a value in a register instead of loading it again".into()
        });
        func[plan.load] = Inst::Copy {
            dst: plan.dst,
            value: carrier.into(),
        };
    }
    if !split_edges.is_empty() {
        cx.flow_changed();
    }
    edit::remove_unreachable(func, cx);
    ssa::repair(func, cx, &[]);
}

/// Gives `dst` what a load would find where `value` was stored: a store may cut a value, and a load extend it.
fn as_loaded(func: &Function, dst: Var, value: Operand, access: Access) -> Inst {
    let to = func.type_of(dst);
    let convert = |op, from| Inst::Convert {
        dst,
        op,
        from,
        to,
        value,
    };
    let is_narrow = access.ty.bytes() < to.bytes();
    match value {
        _ if is_narrow && access.signed => convert(Conversion::SignExtend, access.ty),
        _ if is_narrow => convert(Conversion::ZeroExtend, access.ty),
        Operand::Var(var) if func.type_of(var) != to => convert(Conversion::Truncate, Type::I64),
        Operand::Int(number) => Inst::Copy {
            dst,
            value: Operand::int(to, number),
        },
        _ => Inst::Copy { dst, value },
    }
}
