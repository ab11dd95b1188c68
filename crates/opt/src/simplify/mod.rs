//! The walk down the dominator tree that simplifies each instruction in turn.
//!
//! An instruction's operands have all been visited before it, so one walk carries constants, copies and ranges to
//! their uses, applies the [rules](crate::rewrite) until none fits, and skips what a folded branch cuts off. The
//! `gvn` pass is the same walk with two more tables: the expressions already computed, and the contents of memory.
//! Each finding is at once an input to the others. Needs SSA; linear, with bounds on every search.

mod conditions;
mod memory;
mod numbering;
mod phis;

use crate::rewrite::{Rewrite, Rewriter};
use crate::{Context, edit};
use conditions::Conditions;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators, Range};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Var};
use memory::Memory;
use numbering::Expressions;

/// Rewrites allowed for each instruction of the input, so that even rules that undid each other would stop.
const FUEL: usize = 16;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    walk(func, cx, Mode::Simplify)
}

pub fn run_with_numbering(func: &mut Function, cx: &mut Context) -> bool {
    walk(func, cx, Mode::Number)
}

pub fn run_with_lowering(func: &mut Function, cx: &mut Context) -> bool {
    walk(func, cx, Mode::Lower)
}

/// Each does all that the ones before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Simplify,
    Number,
    Lower,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unvisited,
    Unreachable,
    Reachable,
    /// Its branch has become a jump to this block.
    Folded(Block),
}

/// The graph as it was before the walk, and which of its edges remain.
struct Flow<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    status: IndexVec<Block, Status>,
}

impl Flow<'_> {
    fn has_edge(&self, source: Block, target: Block) -> bool {
        match self.status[source] {
            Status::Unvisited | Status::Reachable => true,
            Status::Unreachable => false,
            Status::Folded(only) => only == target,
        }
    }

    fn sources(&self, block: Block) -> impl Iterator<Item = Block> {
        self.cfg
            .predecessors(block)
            .iter()
            .copied()
            .filter(move |&source| self.has_edge(source, block))
    }

    /// The block's predecessor, if exactly one remains and it has been visited.
    fn only_source(&self, block: Block) -> Option<Block> {
        let mut sources = self.sources(block);
        sources
            .next()
            .filter(|&source| sources.next().is_none() && self.status[source] != Status::Unvisited)
    }

    fn is_reachable(&self, block: Block) -> bool {
        self.dominators.parent(block).is_none_or(|parent| {
            self.status[parent] != Status::Unreachable
                && self
                    .sources(block)
                    .any(|source| !self.dominators.dominates(block, source))
        })
    }
}

struct Walk<'a, 'cx> {
    rules: Rewriter<'a>,
    cx: &'a mut Context<'cx>,
    flow: Flow<'a>,
    /// What each removed instruction's result stands for.
    replacements: IndexVec<Var, Option<Operand>>,
    conditions: Conditions,
    tables: Option<(Expressions, Memory<'a>)>,
    mode: Mode,
    fuel: usize,
    changed: bool,
}

fn walk(func: &mut Function, cx: &mut Context, mode: Mode) -> bool {
    let (cfg, dominators) = (cx.cfg(func), cx.dominators(func));
    let mut walk = Walk {
        flow: Flow {
            cfg: &cfg,
            dominators: &dominators,
            status: index_vec![Status::Unvisited; func.blocks.len()],
        },
        replacements: index_vec![None; func.vars.len()],
        conditions: Conditions::default(),
        tables: (mode >= Mode::Number)
            .then(|| (Expressions::new(func), Memory::new(func, cx.module, &cfg))),
        fuel: FUEL * func.inst_bound(),
        mode,
        changed: false,
        rules: Rewriter::new(func, cx.module),
        cx,
    };
    dominators
        .preorder()
        .iter()
        .for_each(|&block| walk.visit_block(block));
    dominators
        .preorder()
        .iter()
        .for_each(|&block| walk.finish_phis(block));
    let (changed, cut_edges) = (
        walk.changed,
        walk.flow
            .status
            .iter()
            .any(|status| matches!(status, Status::Folded(_))),
    );
    if cut_edges {
        cx.flow_changed();
        edit::remove_unreachable(func, cx);
    }
    changed
}

impl Walk<'_, '_> {
    fn visit_block(&mut self, block: Block) {
        if !self.flow.is_reachable(block) {
            self.flow.status[block] = Status::Unreachable;
            return;
        }
        self.conditions.enter(block, &self.flow, &mut self.rules);
        if let Some((_, memory)) = &mut self.tables {
            memory.enter(block, &self.flow, self.rules.func);
        }
        let func = &*self.rules.func;
        let (mut next, had_choice) = (
            func.first(block),
            !matches!(func[func.terminator(block)], Inst::Jump(_)),
        );
        while let Some(id) = next {
            let previous = self.rules.func.previous(id);
            next = self.rules.func.next(id);
            if self.visit(id, block) {
                next = previous.map_or_else(
                    || self.rules.func.first(block),
                    |previous| self.rules.func.next(previous),
                );
            }
        }
        self.flow.status[block] = match self.rules.func[self.rules.func.terminator(block)] {
            Inst::Jump(target) if had_choice => Status::Folded(target),
            _ => Status::Reachable,
        };
    }

    /// Tells whether the instruction was rewritten. It is then visited again, after any that the rule put before it.
    #[inline]
    fn visit(&mut self, id: InstId, block: Block) -> bool {
        if self.rules.func[id].is_phi() {
            self.visit_phi(id, block);
            return false;
        }
        let (replacements, ranges) = (&self.replacements, &self.rules.ranges);
        self.rules.func[id].for_each_operand_mut(|operand| {
            *operand = resolve(replacements, *operand);
            if let Some(constant) = operand.as_var().and_then(|var| ranges[var].constant()) {
                (*operand, self.changed) = (Operand::Int(constant), true);
            }
        });
        if let Inst::Copy { dst, value } = self.rules.func[id] {
            self.replace(id, dst, value);
            return false;
        }
        if self.fuel > 0
            && let Some((rule, rewrite)) = self.find_rewrite(id, block)
        {
            self.fuel -= 1;
            self.cx.rule(rule, self.rules.func.loc(id));
            self.apply(id, rewrite);
            return true;
        }
        if let Some((_, memory)) = &mut self.tables {
            memory.record(self.rules.func, id);
        }
        false
    }

    #[inline]
    fn find_rewrite(&mut self, id: InstId, block: Block) -> Option<(&'static str, Rewrite)> {
        let fired = self
            .rules
            .rewrite(id)
            .or_else(|| self.conditions.decide(&self.rules.func[id]));
        let fired = fired.or_else(|| {
            if self.mode == Mode::Lower {
                self.rules.lower(id, self.cx.prefers_size())
            } else {
                None
            }
        });
        fired.or_else(|| self.learn_range(id)).or_else(|| {
            let (expressions, memory) = self.tables.as_mut()?;
            expressions
                .number(id, block, &mut self.rules, self.flow.dominators)
                .or_else(|| memory.forward(id, &mut self.rules))
        })
    }

    #[inline]
    fn learn_range(&mut self, id: InstId) -> Option<(&'static str, Rewrite)> {
        let inst = &self.rules.func[id];
        let dst = inst.result()?;
        let ty = Some(self.rules.func.type_of(dst)).filter(|ty| ty.is_int())?;
        let range = Range::of_inst(inst, ty, |operand, ty| self.rules.range(operand, ty));
        self.rules.ranges[dst] = range;
        let constant = range
            .constant()
            .filter(|_| self.cx.effects(inst).are_repeatable())?;
        Some(("known-bits", Rewrite::Use(Operand::Int(constant))))
    }

    fn apply(&mut self, id: InstId, rewrite: Rewrite) {
        let new = self.rules.materialize(id, rewrite);
        let Rewriter { func, uses, .. } = &mut self.rules;
        func[id].for_each_use(|var| uses[var] = uses[var].saturating_sub(1));
        match new {
            Some(inst) => {
                inst.for_each_use(|var| uses[var] += 1);
                if let (Inst::Branch { then: old, .. }, Inst::Branch { then: new, .. }) =
                    (&func[id], &inst)
                    && old != new
                {
                    self.cx.flow_changed();
                }
                func[id] = inst;
            }
            None => func.remove(id),
        }
        self.changed = true;
    }

    /// Removes an instruction, whose result from now on stands for `value`.
    fn replace(&mut self, id: InstId, dst: Var, value: Operand) {
        let Rewriter { func, uses, .. } = &mut self.rules;
        if let Operand::Var(heir) = value {
            uses[heir] = (uses[heir] + uses[dst]).saturating_sub(1);
            func.vars[heir].name = func.vars[heir].name.or(func.vars[dst].name);
        }
        self.replacements.resize(func.vars.len(), None);
        self.replacements[dst] = Some(value);
        func.remove(id);
        self.changed = true;
    }
}

#[inline]
fn resolve(replacements: &IndexVec<Var, Option<Operand>>, mut value: Operand) -> Operand {
    while let Some(&Some(next)) = value.as_var().and_then(|var| replacements.get(var)) {
        value = next;
    }
    value
}
