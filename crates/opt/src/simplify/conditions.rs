//! What the branches above the current block say about values: narrower ranges, and how two values compare.
//!
//! ```text
//!     if a < b goto L
//!     ...
//! L:  t = a == b         →     L:  t = 0
//! ```
//!
//! A fact holds in the blocks that its edge dominates. So the facts form a stack, which follows the walk down the
//! dominator tree and back up.

use super::edges::RemainingEdges;
use crate::rewrite::{Fired, Rewrite, Rewriter};
use limpide_analysis::{Range, Relation};
use limpide_ir::{Block, Function, Inst, Operand, Test, Var};
use rustc_hash::FxHashMap;

/// The operands of a test, in the order that [`ordered`] gives them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Compared {
    left: Operand,
    right: Operand,
}

impl Compared {
    #[inline]
    fn of(test: Test) -> Compared {
        Compared {
            left: test.left,
            right: test.right,
        }
    }
}

/// What a fact replaced, to be put back when the walk leaves the blocks that it holds in.
enum Undo {
    Range(Var, Range),
    Relation(Compared, Relation),
}

#[derive(Default)]
pub struct Conditions {
    relations: FxHashMap<Compared, Relation>,
    undo: Vec<Undo>,
    /// The length of `undo` on entering each of the current block's dominators.
    scopes: Vec<usize>,
}

/// The same test with its operands in a fixed order.
fn ordered(test: Test) -> Test {
    if test.left <= test.right {
        test
    } else {
        test.swapped()
    }
}

/// The test that holds in a block because its only way in is one side of a branch.
fn test_on_entry(func: &Function, block: Block, edges: &RemainingEdges) -> Option<Test> {
    let mut entries = edges.entries(block);
    let source = entries.next()?;
    if entries.next().is_some() || edges.dominators.parent(block) != Some(source) {
        return None;
    }
    match func[func.terminator(source)] {
        Inst::Branch {
            then, otherwise, ..
        } if then == otherwise => None,
        Inst::Branch { test, then, .. } if then == block => Some(test),
        Inst::Branch { test, .. } => test.negated(),
        _ => None,
    }
}

impl Conditions {
    pub fn enter(&mut self, block: Block, edges: &RemainingEdges, rules: &mut Rewriter) {
        self.leave_scopes(edges.dominators.depth(block) as usize, rules);
        self.scopes.push(self.undo.len());
        if let Some(test) = test_on_entry(rules.func, block, edges) {
            self.assume(ordered(test), rules);
        }
    }

    /// Forgets the facts of the blocks at this depth in the dominator tree, and below.
    fn leave_scopes(&mut self, depth: usize, rules: &mut Rewriter) {
        let Some(&kept) = self.scopes.get(depth) else {
            return;
        };
        self.scopes.truncate(depth);
        for undo in self.undo.drain(kept..).rev() {
            match undo {
                Undo::Range(var, range) => rules.ranges[var] = range,
                Undo::Relation(compared, relation) => {
                    self.relations.insert(compared, relation);
                }
            }
        }
    }

    fn assume(&mut self, test: Test, rules: &mut Rewriter) {
        let Some(relation) = Relation::of(test.cond) else {
            return;
        };
        let compared = Compared::of(test);
        let known = self.relations.entry(compared).or_insert(Relation::ANY);
        self.undo.push(Undo::Relation(compared, *known));
        *known = known.and(relation);
        self.narrow_left(test, rules);
        self.narrow_left(test.swapped(), rules);
    }

    /// Narrows the range of the left operand of a test that holds.
    fn narrow_left(&mut self, test: Test, rules: &mut Rewriter) {
        if let Operand::Var(var) = test.left {
            let old = rules.ranges[var];
            let right = rules.range(test.right, test.ty);
            self.undo.push(Undo::Range(var, old));
            rules.ranges[var] = old.given(test.cond, right, test.ty);
        }
    }

    /// Whether a test holds, if the branches above say.
    #[inline]
    fn outcome(&self, test: Test) -> Option<bool> {
        let test = ordered(test);
        self.relations.get(&Compared::of(test))?.decides(test.cond)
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
