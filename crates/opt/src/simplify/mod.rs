//! Simplification and global value numbering (GVN): one walk down the dominator tree, one instruction at a time.
//!
//! ```text
//!     t1 = a + b                   t1 = a + b
//!     if t1 < 10 goto L            if t1 < 10 goto L
//!     return 0           →         return 0
//! L:  t2 = b + a               L:  return 1
//!     t3 = t2 < 20
//!     return t3
//! ```
//!
//! An instruction's operands have all been visited before it, so one walk carries constants, copies and ranges to
//! their uses, applies the [rules](crate::rewrite) until none fits, and skips what a folded branch cuts off. The
//! `gvn` pass is the same walk with two more tables: the [expressions](numbering) already computed, and the
//! [contents of memory](forwarding). Each finding is at once an input to the others.
//!
//! The numbering is the dominator-based one of Briggs, Cooper and Simpson, "Value Numbering" (1997). Needs SSA; may
//! remove edges and blocks; linear, with a budget for every search.

mod conditions;
mod edges;
mod forwarding;
mod numbering;
mod phis;

use crate::rewrite::{Fired, Rewrite, Rewriter};
use crate::{Context, edit};
use conditions::Conditions;
use edges::{BlockStatus, RemainingEdges, WaysIn};
use forwarding::Forwarder;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{MemorySsa, Range};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};
use numbering::ValueTable;

/// Rewrites allowed for each instruction of the input, so that even rules that undid each other would stop.
const FUEL: usize = 16;
/// The steps through memory that [`run_patiently`] may take in all, beyond the usual ones.
const PATIENCE: u32 = 1 << 24;

/// The `simplify` pass.
pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    walk(func, cx, SimplifyMode::Rules)
}

/// The `gvn` pass.
pub fn run_with_numbering(func: &mut Function, cx: &mut Context) -> bool {
    walk(func, cx, SimplifyMode::Gvn)
}

/// `gvn` for a function that cannot be compiled as it is, and so is worth long searches for what a load reads.
pub fn run_patiently(func: &mut Function, cx: &mut Context) -> bool {
    walk(func, cx, SimplifyMode::PatientGvn)
}

/// The `lower` pass.
pub fn run_with_lowering(func: &mut Function, cx: &mut Context) -> bool {
    walk(func, cx, SimplifyMode::GvnAndLowering)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SimplifyMode {
    Rules,
    Gvn,
    PatientGvn,
    /// Also applies the rules that suit the machine, but would hide things from other passes.
    GvnAndLowering,
}

/// What became of an instruction that was visited.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Visited {
    Done,
    /// It is to be visited again, after any instructions that the rule has put before it.
    Rewritten,
}

struct GvnTables<'a> {
    values: ValueTable,
    forwarder: Forwarder<'a>,
}

struct Simplifier<'a, 'cx> {
    /// It holds the function.
    rules: Rewriter<'a>,
    cx: &'a mut Context<'cx>,
    edges: RemainingEdges<'a>,
    /// What the result of each removed instruction stands for.
    replacements: IndexVec<Var, Option<Operand>>,
    conditions: Conditions,
    gvn: Option<GvnTables<'a>>,
    mode: SimplifyMode,
    fuel: usize,
    changed: bool,
}

fn walk(func: &mut Function, cx: &mut Context, mode: SimplifyMode) -> bool {
    let cfg = cx.cfg(func);
    let dominators = cx.dominators(func);
    let gvn = match mode {
        SimplifyMode::Rules => None,
        SimplifyMode::Gvn | SimplifyMode::PatientGvn | SimplifyMode::GvnAndLowering => {
            let mut memory = MemorySsa::of_loops(func, cx.module, &cfg, &dominators);
            if mode == SimplifyMode::PatientGvn {
                memory.reserve = PATIENCE;
            }
            Some(GvnTables {
                values: ValueTable::new(func),
                forwarder: Forwarder::new(func, memory, &dominators),
            })
        }
    };
    let mut simplifier = Simplifier {
        edges: RemainingEdges::new(&cfg, &dominators),
        replacements: index_vec![None; func.vars.len()],
        conditions: Conditions::new(func),
        gvn,
        mode,
        fuel: FUEL * func.inst_bound(),
        changed: false,
        rules: Rewriter::new(func, cx.module),
        cx,
    };
    for &block in dominators.preorder() {
        simplifier.visit_block(block);
    }
    for &block in dominators.preorder() {
        if cfg.closes_cycle(block) || !dominators.is_reducible() {
            simplifier.finish_phis(block);
        }
    }
    let changed = simplifier.changed;
    if simplifier.edges.has_folded {
        cx.flow_changed();
        edit::remove_never_run(func, cx);
    }
    changed
}

impl Simplifier<'_, '_> {
    fn visit_block(&mut self, block: Block) {
        let ways_in = self.edges.ways_in(block);
        if ways_in == WaysIn::None {
            self.edges.status[block] = BlockStatus::Unreachable;
            return;
        }
        let dominators = self.edges.dominators;
        let depth = dominators.depth(block);
        self.conditions.leave(depth, &mut self.rules);
        if let WaysIn::Only(source) = ways_in
            && dominators.parent(block) == Some(source)
        {
            self.conditions.enter(source, block, depth, &mut self.rules);
        }
        if let Some(gvn) = &mut self.gvn {
            let sources = self.edges.sources(block);
            gvn.forwarder.memory.start_block(block, sources);
        }
        let mut status = BlockStatus::Reachable;
        let mut next = self.rules.func.first(block);
        while let Some(id) = next {
            let previous = self.rules.func.previous(id);
            next = self.rules.func.next(id);
            if self.visit(id, block) == Visited::Rewritten {
                // A jump is never rewritten, so this one was a branch or a switch.
                if let Inst::Jump(target) = self.rules.func[id] {
                    status = BlockStatus::Folded(target);
                }
                next = match previous {
                    Some(previous) => self.rules.func.next(previous),
                    None => self.rules.func.first(block),
                };
            }
        }
        if let Some(gvn) = &mut self.gvn {
            gvn.forwarder.memory.finish_block(block);
        }
        self.edges.status[block] = status;
        self.edges.has_folded |= status != BlockStatus::Reachable;
    }

    #[inline(always)]
    fn visit(&mut self, id: InstId, block: Block) -> Visited {
        match self.rules.func[id] {
            Inst::Jump(_) => return Visited::Done,
            Inst::Phi { .. } => {
                self.visit_phi(id, block);
                return Visited::Done;
            }
            _ => self.update_operands(id),
        }
        if let Inst::Copy { dst, value } = self.rules.func[id] {
            self.replace(id, dst, value);
            return Visited::Done;
        }
        if self.fuel > 0
            && let Some((rule, rewrite)) = self.find_rewrite(id, block)
        {
            self.fuel -= 1;
            self.cx.rule(rule, self.rules.func.loc(id));
            self.apply(id, rewrite);
            return Visited::Rewritten;
        }
        if let Some(gvn) = &mut self.gvn {
            gvn.forwarder.record(id, block, &self.rules);
        }
        Visited::Done
    }

    /// Copy and constant propagation: each operand becomes what it is known to stand for here.
    #[inline]
    fn update_operands(&mut self, id: InstId) {
        let ranges = &self.rules.ranges;
        self.rules.func[id].for_each_operand_mut(|operand| {
            resolve(&self.replacements, operand);
            if let Operand::Var(var) = *operand
                && let Some(constant) = ranges[var].constant()
            {
                *operand = Operand::Int(constant);
                self.changed = true;
            }
        });
    }

    /// The first way to simplify an instruction. The tables come last, so that they hold only simplified code.
    #[inline]
    fn find_rewrite(&mut self, id: InstId, block: Block) -> Fired {
        if let Some(fired) = self.rules.rewrite(id) {
            return Some(fired);
        }
        match self.rules.func[id] {
            Inst::Load { .. } | Inst::Store { .. } => return self.rewrite_access(id, block),
            ref inst @ Inst::Branch { .. } => return self.conditions.decide(inst),
            Inst::Switch(ref switch) => {
                let range = self.rules.range(switch.value, switch.ty);
                let fired = self.conditions.prune(switch, range);
                // The walk goes on as if the edges were still there, which is safe. They are cleared away at its end.
                self.edges.has_folded |= fired.is_some();
                return fired;
            }
            ref inst => {
                if let Some(fired) = self.conditions.decide(inst) {
                    return Some(fired);
                }
            }
        }
        if self.mode == SimplifyMode::GvnAndLowering
            && let Some(fired) = self.rules.lower(id, self.cx.prefers_size())
        {
            return Some(fired);
        }
        if let Some(fired) = self.learn_range(id) {
            return Some(fired);
        }
        let gvn = self.gvn.as_mut()?;
        let dominators = self.edges.dominators;
        gvn.values.number(id, block, &mut self.rules, dominators)
    }

    #[inline]
    fn rewrite_access(&mut self, id: InstId, block: Block) -> Fired {
        if let Inst::Load { dst, access, .. } = self.rules.func[id] {
            let ty = self.rules.func.type_of(dst);
            if ty.is_int() {
                self.rules.ranges[dst] = Range::extended(access.ty, access.signed, ty);
            }
        }
        let gvn = self.gvn.as_mut()?;
        gvn.forwarder.forward(id, block, &mut self.rules)
    }

    /// Notes the range of an integer result. If that is one number, it replaces the instruction.
    #[inline]
    fn learn_range(&mut self, id: InstId) -> Fired {
        let inst = &self.rules.func[id];
        let dst = inst.result()?;
        let ty = self.rules.func.type_of(dst);
        if !ty.is_int() {
            return None;
        }
        let range = Range::of_inst(inst, ty, |operand, ty| self.rules.range(operand, ty));
        self.rules.ranges[dst] = range;
        let constant = range.constant()?;
        if !self.cx.effects(inst).are_repeatable() {
            return None;
        }
        Some(("known-bits", Rewrite::Use(Operand::Int(constant))))
    }

    #[inline(never)]
    fn apply(&mut self, id: InstId, rewrite: Rewrite) {
        let new = self.rules.materialize(id, rewrite);
        let Rewriter { func, uses, .. } = &mut self.rules;
        func[id].for_each_use(|var| uses[var] = uses[var].saturating_sub(1));
        self.changed = true;
        let Some(inst) = new else {
            // The rules delete only the stores that change nothing.
            func.remove_redundant(id);
            return;
        };
        inst.for_each_use(|var| uses[var] += 1);
        // The CFG lists successors in the branch's order, so even to exchange them changes it.
        if let Inst::Branch { then: old, .. } = func[id]
            && let Inst::Branch { then: new, .. } = inst
            && old != new
        {
            self.cx.flow_changed();
        }
        func[id] = inst;
    }

    /// Removes an instruction, whose result from now on stands for `value`.
    fn replace(&mut self, id: InstId, dst: Var, value: Operand) {
        let Rewriter { func, uses, .. } = &mut self.rules;
        if let Operand::Var(var) = value {
            uses[var] = (uses[var] + uses[dst]).saturating_sub(1);
            func.vars[var].name = func.vars[var].name.or(func.vars[dst].name);
        }
        if dst >= self.replacements.len() {
            self.replacements.resize(func.vars.len(), None);
        }
        self.replacements[dst] = Some(value);
        if func[id].is_phi() {
            func.explain(Inst::Copy { dst, value });
        }
        func.remove(id);
        self.changed = true;
    }
}

/// Follows replacements to their end.
#[inline]
fn resolve(replacements: &IndexVec<Var, Option<Operand>>, value: &mut Operand) {
    while let Operand::Var(var) = *value
        && let Some(&Some(next)) = replacements.get(var)
    {
        *value = next;
    }
}
