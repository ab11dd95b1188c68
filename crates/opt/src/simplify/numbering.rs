//! Value numbering: a table of the pure computations seen so far, in which each is looked up by its operands.

use crate::rewrite::{Fired, Rewrite, Rewriter};
use hashbrown::HashTable;
use limpide_analysis::{Dominators, Range, base_of, effects_of};
use limpide_ir::{Block, Function, Inst, InstId, Var};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Holds the latest instruction for each computation. The walk never returns to a block that it has left, so one that
/// does not dominate the current block is of no further use.
pub struct Expressions(HashTable<(u64, InstId)>);

impl Expressions {
    pub fn new(func: &Function) -> Expressions {
        Expressions(HashTable::with_capacity(func.vars.len() / 2))
    }

    /// Reuses an earlier instruction that computes the same, or else enters this one.
    #[inline]
    pub fn number(
        &mut self,
        id: InstId,
        block: Block,
        rules: &mut Rewriter,
        dominators: &Dominators,
    ) -> Fired {
        let func = &mut *rules.func;
        if !effects_of(&func[id], rules.module, func.settings.float).are_repeatable() {
            return None;
        }
        let dominates = |earlier| {
            func.block_of(earlier)
                .is_some_and(|home| dominators.dominates(home, block))
        };
        let earlier = self.find_or_insert(id, func, hash(&func[id])?, dominates)?;
        let (value, may_wrap) = (
            func[earlier].result()?,
            matches!(
                func[id],
                Inst::Binary {
                    no_overflow: false,
                    ..
                }
            ),
        );
        if let Inst::Binary {
            no_overflow: no_overflow @ true,
            ty,
            ..
        } = &mut func[earlier]
            && may_wrap
        {
            (*no_overflow, rules.ranges[value]) = (false, Range::full(*ty));
        }
        Some(("same-value", Rewrite::Use(value.into())))
    }

    /// An earlier phi of the same block with the same inputs.
    pub fn number_phi(&mut self, id: InstId, func: &Function) -> Option<Var> {
        let Inst::Phi { inputs, .. } = &func[id] else {
            return None;
        };
        let is_neighbour = |earlier| func.block_of(earlier) == func.block_of(id);
        func[self.find_or_insert(id, func, FxBuildHasher.hash_one(inputs), is_neighbour)?].result()
    }

    #[inline]
    fn find_or_insert(
        &mut self,
        id: InstId,
        func: &Function,
        hash: u64,
        usable: impl Fn(InstId) -> bool,
    ) -> Option<InstId> {
        match self.0.find_mut(hash, |&(other, earlier)| {
            other == hash && are_same(func, &func[earlier], &func[id])
        }) {
            Some(&mut (_, earlier)) if earlier != id && usable(earlier) => return Some(earlier),
            Some(entry) => entry.1 = id,
            None => drop(self.0.insert_unique(hash, (hash, id), |entry| entry.0)),
        }
        None
    }
}

#[inline]
fn hash(inst: &Inst) -> Option<u64> {
    Some(match inst {
        &Inst::Binary {
            op, left, right, ..
        } if op.is_commutative() && right < left => FxBuildHasher.hash_one((op, right, left)),
        Inst::Binary {
            op, left, right, ..
        } => FxBuildHasher.hash_one((op, left, right)),
        Inst::Unary { op, value, .. } => FxBuildHasher.hash_one((op, value)),
        Inst::Convert {
            op, from, value, ..
        } => FxBuildHasher.hash_one((op, from, value)),
        Inst::Compare { test, .. } => FxBuildHasher.hash_one(test),
        Inst::Select(select) => FxBuildHasher.hash_one((select.test, select.then)),
        Inst::Call(call) if call.results.len() == 1 => {
            FxBuildHasher.hash_one((call.callee, &call.args))
        }
        Inst::Intrinsic(call) if call.dst.is_some() => {
            FxBuildHasher.hash_one((call.op, &call.args))
        }
        _ => return None,
    })
}

fn are_same(func: &Function, one: &Inst, other: &Inst) -> bool {
    use Inst::*;
    let same_inputs = match (one, other) {
        (
            Binary {
                op,
                left: a,
                right: b,
                ..
            },
            Binary {
                op: other_op,
                left: x,
                right: y,
                ..
            },
        ) => {
            // Two sums of the same terms are equal numbers, but may be addresses in different objects.
            let same_terms = (a, b) == (x, y) || op.is_commutative() && (a, b) == (y, x);
            op == other_op && same_terms && base_of(one) == base_of(other)
        }
        (
            Unary { op, value: a, .. },
            Unary {
                op: other,
                value: x,
                ..
            },
        ) => (op, a) == (other, x),
        (
            Convert {
                op,
                from: a,
                value: b,
                ..
            },
            Convert {
                op: other,
                from: x,
                value: y,
                ..
            },
        ) => (op, a, b) == (other, x, y),
        (Compare { test: a, .. }, Compare { test: x, .. }) => a == x,
        (Select(a), Select(x)) => (a.test, a.then, a.otherwise) == (x.test, x.then, x.otherwise),
        (Call(a), Call(x)) => a.callee == x.callee && a.args == x.args,
        (Intrinsic(a), Intrinsic(x)) => a.op == x.op && a.args == x.args,
        (Phi { inputs: a, .. }, Phi { inputs: x, .. }) => a == x,
        _ => false,
    };
    same_inputs
        && one.result().map(|var| func.type_of(var)) == other.result().map(|var| func.type_of(var))
}
