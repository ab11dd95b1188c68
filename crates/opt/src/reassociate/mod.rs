//! Reassociation: the terms of a sum, a product or a bitwise chain are put in a better order.
//!
//! ```text
//! L: t1 = s + a                L: t1 = a + b          `hoist` can now take this out of the loop,
//!    t2 = t1 + x         →        t2 = t1 + x
//!    s = t2 + b                   s = t2 + s          and the next iteration waits for one addition, not three.
//! ```
//!
//! A *tree* is an operation with those of the same kind in its block whose results only it uses. Its other operands are
//! its *terms*. For each tree with three terms or more, the pass
//!
//! 1. cancels equal terms and folds constants, in [`tree`];
//! 2. takes two terms for one, if their result is computed already;
//! 3. sorts the terms by their [rank](ranks): those that change least often come first, and then those that are ready
//!    soonest;
//! 4. builds a chain in that order, if that runs fewer operations or ends sooner. Otherwise the source's order stays.
//!
//! The new operations wrap, since a sum in another order may overflow where the source's did not. A sum that is an
//! address is a term and no part of a tree, so it keeps its base. Floats are reordered only under `-ffast-math`.
//!
//! Ranks are from Briggs and Cooper, "Effective Partial Redundancy Elimination" (1994). Needs SSA; keeps the CFG; linear.

mod ranks;
mod tree;

use crate::{Context, edit};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Definitions, Dominators};
use limpide_ir::{BinaryOp, Block, Function, Inst, InstId, Operand, Var};
use ranks::{Rank, Ranks};
use rustc_hash::FxHashMap;
use tree::{Tree, family_of};

/// In a larger tree, no pair of terms is looked up.
const MAX_PAIRED_TERMS: usize = 6;

/// An operation on two variables, the lesser first.
#[derive(PartialEq, Eq, Hash)]
struct TermPair(BinaryOp, Var, Var);

impl TermPair {
    fn new(op: BinaryOp, one: Operand, other: Operand) -> Option<TermPair> {
        let one = one.as_var()?;
        let other = other.as_var()?;
        Some(TermPair(op, one.min(other), one.max(other)))
    }
}

struct Reassociator<'a> {
    func: &'a mut Function,
    dominators: &'a Dominators,
    definitions: Definitions,
    uses: IndexVec<Var, u32>,
    /// Whether the variable's only use is by an operation of its own kind, in its own block.
    is_inner: IndexVec<Var, bool>,
    ranks: Ranks<'a>,
    /// Where each operation on two shared variables was last seen.
    pairs: FxHashMap<TermPair, InstId>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let (definitions, uses) = Definitions::with_use_counts(func);
    let Some(is_inner) = find_inner_results(func, &definitions, &uses) else {
        return false;
    };
    let dominators = cx.dominators(func);
    let loops = cx.loops(func);
    let mut pass = Reassociator {
        ranks: Ranks::new(func, &loops),
        func,
        dominators: &dominators,
        definitions,
        uses,
        is_inner,
        pairs: FxHashMap::default(),
    };
    let mut changed = false;
    for &block in dominators.preorder() {
        let mut cursor = edit::Cursor::new(pass.func, block);
        while let Some(id) = cursor.next(pass.func) {
            pass.ranks.record(pass.func, id, block, &pass.definitions);
            if let Some(gain) = pass.visit(id, block) {
                cx.done(pass.func.loc(id), || {
                    format!("reordered the terms of an expression: {gain}")
                });
                changed = true;
            }
        }
    }
    changed
}

/// `None` if there is none, so that no tree has three terms.
fn find_inner_results(
    func: &Function,
    definitions: &Definitions,
    uses: &IndexVec<Var, u32>,
) -> Option<IndexVec<Var, bool>> {
    let mut is_inner = None;
    for &block in &func.layout {
        for id in func.insts(block) {
            let Some(family) = family_of(func, &func[id]) else {
                continue;
            };
            func[id].for_each_use(|var| {
                if uses[var] == 1
                    && let Some(inner) = definitions.of(var.into())
                    && family_of(func, &func[inner]) == Some(family)
                    && func.block_of(inner) == Some(block)
                {
                    is_inner.get_or_insert_with(|| index_vec![false; func.vars.len()])[var] = true;
                }
            });
        }
    }
    is_inner
}

impl Reassociator<'_> {
    /// If the instruction is the root of a tree that can be improved, does that and tells what is gained.
    fn visit(&mut self, id: InstId, block: Block) -> Option<&'static str> {
        let family = family_of(self.func, &self.func[id])?;
        let Inst::Binary {
            dst,
            op,
            left,
            right,
            ..
        } = self.func[id]
        else {
            unreachable!("only binary operations have a family");
        };
        if op == family && self.is_shared(left) && self.is_shared(right) {
            self.pairs.insert(TermPair::new(op, left, right)?, id);
        }
        let is_inner = |value: Operand| value.as_var().is_some_and(|var| self.is_inner_result(var));
        if is_inner(dst.into()) || !(is_inner(left) || is_inner(right)) {
            return None;
        }
        let inner_node = |value| self.definitions.of(value).filter(|_| is_inner(value));
        let mut tree = Tree::collect(self.func, id, family, inner_node);
        if tree.terms.iter().any(|term| self.is_carry(term.value)) {
            return None;
        }
        let term_count = tree.terms.len();
        tree.combine_terms();
        let reused = self.reuse_pair(&mut tree, block);
        tree.terms.sort_by_key(|term| self.ranks.of(term.value));

        let gain = if reused.is_some() {
            "a part of it is computed already"
        } else if tree.terms.len() < term_count {
            "some cancel, or are constants"
        } else if self.groups_invariants(&tree, block) {
            "a part of it no longer changes in the loop"
        } else if self.ranks.of_chain(&tree, block) < self.ranks.of(dst.into()).ready {
            "it waits for fewer operations in a row"
        } else {
            return None;
        };
        if let Some(var) = reused {
            self.is_inner[var] = false;
        }
        self.rebuild(&tree, block);
        Some(gain)
    }

    /// Whether the value is the 1 or 0 of a comparison. A processor adds a carry for nothing, but only in its place.
    fn is_carry(&self, value: Operand) -> bool {
        let definition = |value| self.definitions.inst(self.func, value);
        let narrow = match definition(value) {
            Some(&Inst::Convert { value, .. }) => value,
            _ => value,
        };
        matches!(definition(narrow), Some(Inst::Compare { .. }))
    }

    fn is_inner_result(&self, var: Var) -> bool {
        self.is_inner.get(var) == Some(&true)
    }

    /// Whether the value is a variable that several instructions read, as both terms of a common pair must be.
    fn is_shared(&self, value: Operand) -> bool {
        let uses = value.as_var().and_then(|var| self.uses.get(var));
        uses.is_some_and(|&uses| uses > 1)
    }

    /// Replaces two terms by the result of an earlier operation on just those two, and returns that.
    fn reuse_pair(&self, tree: &mut Tree, block: Block) -> Option<Var> {
        if tree.terms.len() > MAX_PAIRED_TERMS {
            return None;
        }
        for (second, &later) in tree.terms.iter().enumerate() {
            for (first, &earlier) in tree.terms[..second].iter().enumerate() {
                if earlier.is_subtracted == later.is_subtracted
                    && let Some(pair) = TermPair::new(tree.op, earlier.value, later.value)
                    && let Some(&found) = self.pairs.get(&pair)
                    && let Some(home) = self.func.block_of(found)
                    && self.dominators.dominates(home, block)
                    && !tree.nodes.contains(&found)
                {
                    let result = self.func[found].result()?;
                    tree.terms[first].value = result.into();
                    tree.terms.remove(second);
                    return Some(result);
                }
            }
        }
        None
    }

    /// Whether the chain has more operations that a loop does not change than the tree has.
    fn groups_invariants(&self, tree: &Tree, block: Block) -> bool {
        let is_invariant = |value: Operand| self.ranks.is_invariant(value, block);
        let results = tree.nodes.iter().filter_map(|&id| self.func[id].result());
        let before = results.filter(|&var| is_invariant(var.into())).count();
        let leading = tree.terms.iter().take_while(|term| {
            self.ranks.of(term.value) != Rank::CONSTANT && is_invariant(term.value)
        });
        leading.count() > before + 1
    }

    /// Replaces a tree by the chain of its terms. Each new operation takes the place of the first old one at which its
    /// operands are there, so that no term waits in a register longer than it must.
    fn rebuild(&mut self, tree: &Tree, block: Block) {
        let mut nodes = tree.nodes.clone();
        nodes.sort_by_key(|&id| self.ranks.position(id));
        let root = *nodes.last().expect("a tree has a root");
        let dst = self.func[root].result().expect("an operation has a result");
        let mut place = 0;
        let mut chain = tree.terms[0];
        let mut last_link = None;
        for (index, &term) in tree.terms.iter().enumerate() {
            if let Some(definition) = self.definitions.of(term.value) {
                while self.ranks.position(nodes[place]) <= self.ranks.position(definition) {
                    place += 1;
                }
            }
            if index == 0 {
                continue;
            }
            let is_negated = chain.is_subtracted && term.is_subtracted;
            if index + 1 == tree.terms.len() && !is_negated {
                last_link = Some(tree.join(dst, chain, term).0);
                break;
            }
            let temporary = self.func.new_temp(tree.ty);
            let (inst, result) = tree.join(temporary, chain, term);
            let id = self.func.insert_before(nodes[place], inst);
            self.ranks.update(self.func, id, block);
            chain = result;
        }
        self.func[root] = last_link.unwrap_or_else(|| tree.finish(dst, chain));
        self.ranks.update(self.func, root, block);
        for &id in &nodes[..nodes.len() - 1] {
            self.func.remove(id);
        }
    }
}
