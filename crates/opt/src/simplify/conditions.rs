//! What the branches above the current block say about values: narrower ranges, and how two values compare.

use super::Flow;
use crate::rewrite::{Fired, Rewrite, Rewriter};
use limpide_analysis::{Range, Relation};
use limpide_ir::{Block, Inst, Operand, Test, Var};
use rustc_hash::FxHashMap;

type Pair = (Operand, Operand);

/// What a fact replaced, to be put back when the walk leaves the block that it holds in.
enum Undo {
    Range(Var, Range),
    Relation(Pair, Relation),
}

#[derive(Default)]
pub struct Conditions {
    relations: FxHashMap<Pair, Relation>,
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

impl Conditions {
    pub fn enter(&mut self, block: Block, flow: &Flow, rules: &mut Rewriter) {
        let depth = flow.dominators.depth(block) as usize;
        let kept = self.scopes.drain(depth..).next().unwrap_or(self.undo.len());
        for undo in self.undo.drain(kept..).rev() {
            match undo {
                Undo::Range(var, range) => rules.ranges[var] = range,
                Undo::Relation(pair, relation) => drop(self.relations.insert(pair, relation)),
            }
        }
        self.scopes.push(kept);
        // A back edge cannot be the first way into a block.
        let mut entries = flow
            .sources(block)
            .filter(|&source| !flow.dominators.dominates(block, source));
        if let (Some(source), None) = (entries.next(), entries.next())
            && flow.dominators.parent(block) == Some(source)
            && let Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } = rules.func[rules.func.terminator(source)]
            && then != otherwise
            && let Some(test) = if block == then {
                Some(test)
            } else {
                test.negated()
            }
        {
            self.assume(ordered(test), rules);
        }
    }

    fn assume(&mut self, test: Test, rules: &mut Rewriter) {
        let Some(relation) = Relation::of(test.cond) else {
            return;
        };
        let known = self
            .relations
            .entry((test.left, test.right))
            .or_insert(Relation::ANY);
        self.undo
            .push(Undo::Relation((test.left, test.right), *known));
        *known = known.and(relation);
        for Test {
            cond,
            ty,
            left,
            right,
        } in [test, test.swapped()]
        {
            if let Operand::Var(var) = left {
                self.undo.push(Undo::Range(var, rules.ranges[var]));
                rules.ranges[var] = rules.ranges[var].given(cond, rules.range(right, ty), ty);
            }
        }
    }

    /// Folds an instruction whose test an earlier branch has answered.
    #[inline]
    pub fn decide(&self, inst: &Inst) -> Fired {
        let pick = |test: Test| {
            let test = ordered(test);
            self.relations
                .get(&(test.left, test.right))?
                .decides(test.cond)
        };
        let rewrite = match *inst {
            Inst::Compare { test, .. } => Rewrite::Use(Operand::Int(pick(test)?.into())),
            Inst::Select(ref select) => Rewrite::Use(if pick(select.test)? {
                select.then
            } else {
                select.otherwise
            }),
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => Rewrite::Become(Inst::Jump(if pick(test)? { then } else { otherwise })),
            _ => return None,
        };
        Some(("implied-by-branch", rewrite))
    }
}
