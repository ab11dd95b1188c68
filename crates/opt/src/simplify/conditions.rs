//! What the branches above the current block say about values: narrower ranges, and how two values compare.
//!
//! ```text
//!     if a < b goto L
//!     ...
//! L:  t = a == b         →     L:  t = 0
//! ```
//!
//! A fact holds in the blocks that its edge dominates. So the facts form a stack, which follows the walk down the
//! dominator tree and back up. Those about the same left operand are chained together.

use crate::rewrite::{Fired, Rewrite, Rewriter};
use limpide_analysis::{Range, Relation};
use limpide_ir::{Block, Cond, Function, Inst, Operand, Switch, SwitchCase, Test};

/// How many facts about one value are looked at, latest first.
const MAX_FACTS: usize = 32;

/// A test that holds, with its operands in the order that [`ordered`] gives them.
struct BranchFact {
    /// In the dominator tree, that of the block where it starts to hold.
    depth: u32,
    left: Operand,
    right: Operand,
    relation: Relation,
    /// The fact before it in its chain.
    earlier: Option<u32>,
    /// The operands' ranges without it.
    old_left: Range,
    old_right: Range,
}

pub struct Conditions {
    facts: Vec<BranchFact>,
    /// The latest fact of each chain.
    latest: Vec<Option<u32>>,
}

/// The same test with its operands in a fixed order.
#[inline]
fn ordered(test: Test) -> Test {
    let is_in_order = match (test.left, test.right) {
        (Operand::Var(left), Operand::Var(right)) => left <= right,
        (Operand::Var(_), _) => true,
        (left, right) => left <= right,
    };
    if is_in_order { test } else { test.swapped() }
}

/// Each variable has a chain of its own, and the constants share one.
#[inline]
fn chain_of(left: Operand) -> usize {
    left.as_var().map_or(0, |var| var.index() + 1)
}

/// The test that holds on an edge.
#[inline]
fn test_on_edge(func: &Function, source: Block, target: Block) -> Option<Test> {
    match func[func.terminator(source)] {
        Inst::Branch {
            then, otherwise, ..
        } if then == otherwise => None,
        Inst::Branch { test, then, .. } if then == target => Some(test),
        Inst::Branch { test, .. } => test.negated(),
        _ => None,
    }
}

#[inline]
fn set_range(value: Operand, range: Range, rules: &mut Rewriter) {
    if let Operand::Var(var) = value {
        rules.ranges[var] = range;
    }
}

impl Conditions {
    pub fn new(func: &Function) -> Conditions {
        Conditions {
            facts: Vec::with_capacity(func.layout.len().min(MAX_FACTS)),
            latest: vec![None; func.vars.len() + 1],
        }
    }

    /// Forgets the facts of the blocks at this depth in the dominator tree, and below.
    #[inline]
    pub fn leave(&mut self, depth: u32, rules: &mut Rewriter) {
        while let Some(fact) = self.facts.last()
            && fact.depth >= depth
        {
            self.latest[chain_of(fact.left)] = fact.earlier;
            set_range(fact.right, fact.old_right, rules);
            set_range(fact.left, fact.old_left, rules);
            self.facts.pop();
        }
    }

    /// Learns from the only edge into a block, which lies at `depth`.
    #[inline]
    pub fn enter(&mut self, source: Block, block: Block, depth: u32, rules: &mut Rewriter) {
        let Some(test) = test_on_edge(rules.func, source, block).map(ordered) else {
            return;
        };
        let Some(relation) = Relation::of(test.cond) else {
            return;
        };
        let Test {
            cond,
            ty,
            left,
            right,
        } = test;
        let chain = chain_of(left);
        if chain >= self.latest.len() {
            self.latest.resize(chain + 1, None);
        }
        let old_left = rules.range(left, ty);
        let old_right = rules.range(right, ty);
        let earlier = self.latest[chain].replace(self.facts.len() as u32);
        self.facts.push(BranchFact {
            depth,
            left,
            right,
            relation,
            earlier,
            old_left,
            old_right,
        });
        set_range(left, old_left.given(cond, old_right, ty), rules);
        if let Operand::Var(var) = right {
            let new_left = rules.range(left, ty);
            rules.ranges[var] = rules.ranges[var].given(cond.swapped(), new_left, ty);
        }
    }

    /// Whether a test holds, if the branches above say.
    #[inline]
    fn outcome(&self, test: Test) -> Option<bool> {
        let test = ordered(test);
        let latest = (*self.latest.get(chain_of(test.left))?)?;
        let fact_at = |index: u32| &self.facts[index as usize];
        let chain = std::iter::successors(Some(fact_at(latest)), |it| it.earlier.map(fact_at));
        let mut known = Relation::ANY;
        for fact in chain.take(MAX_FACTS) {
            if fact.right == test.right && fact.left == test.left {
                known = known.and(fact.relation);
            }
        }
        known.decides(test.cond)
    }

    /// Drops the cases of a switch that its value's range, or an earlier branch, rules out.
    pub fn prune(&self, switch: &Switch, range: Range) -> Fired {
        let is_possible = |case: &SwitchCase| {
            let is_this_case = Test {
                cond: Cond::Eq,
                ty: switch.ty,
                left: switch.value,
                right: Operand::int(switch.ty, case.low),
            };
            let is_in_range = case.low <= range.max && range.min <= case.high;
            is_in_range && (case.low < case.high || self.outcome(is_this_case) != Some(false))
        };
        // A profile has a chance for each case.
        if switch.cases.iter().all(is_possible) || !switch.chances.is_empty() {
            return None;
        }
        let mut pruned = switch.clone();
        pruned.cases.retain(is_possible);
        let inst = match pruned.cases.is_empty() {
            true => Inst::Jump(pruned.default),
            false => Inst::Switch(Box::new(pruned)),
        };
        Some(("impossible-case", Rewrite::Become(inst)))
    }

    /// Folds an instruction whose test an earlier branch has answered.
    #[inline]
    pub fn decide(&self, inst: &Inst) -> Fired {
        let rewrite = match *inst {
            Inst::Compare { test, .. } => {
                let holds = self.outcome(test)?;
                Rewrite::Use(Operand::Int(holds.into()))
            }
            Inst::Select(ref select) => {
                let holds = self.outcome(select.test)?;
                Rewrite::Use(if holds { select.then } else { select.otherwise })
            }
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => {
                let holds = self.outcome(test)?;
                Rewrite::Become(Inst::Jump(if holds { then } else { otherwise }))
            }
            _ => return None,
        };
        Some(("implied-by-branch", rewrite))
    }
}
