//! Searches: the least or greatest value with its index, or the last iteration in which a test holds.
//!
//! ```text
//! for (...)                              for (...) {
//!     if (a[i] > most)                       better = a[i..i+4] > most;
//!         most = a[i], where = i;    →       most = better ? a[i..i+4] : most;
//!                                            when = better ? {i, i+1, i+2, i+3} : when;
//!                                        }
//! ```
//!
//! Each lane remembers its best *key*, and in which iteration it found that. After the loop, the lanes with the best key
//! of all are told apart by the iteration, so the same one wins as in the scalar loop. That makes even a maximum of floats
//! exact, with zeros of either sign. What was noted beside the key, its *companions*, must follow from the iteration.

use super::{CarryingLoop, Chain};
use crate::loops::detour::HeaderPhi;
use crate::vectorize::idioms::{extreme_kept_by, min_or_max};
use limpide_ir::{Cond, Inst, LaneOp, Operand, Select, Test};

pub struct CarriedSearch {
    /// The companions take new values where this holds. With a key, the new key is on the left.
    pub test: Test,
    pub key: Option<SearchKey>,
    pub companions: Vec<Companion>,
    pub winner: Winner,
    pub chain: Chain,
}

#[derive(Clone, Copy)]
pub struct SearchKey {
    pub phi: HeaderPhi,
    /// A minimum or a maximum.
    pub op: LaneOp,
}

#[derive(Clone, Copy)]
pub struct Companion {
    pub phi: HeaderPhi,
    /// A linear value.
    pub noted: Operand,
}

/// Which of several iterations with the best key counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Winner {
    First,
    Last,
}

impl CarriedSearch {
    pub fn phis(&self) -> impl Iterator<Item = HeaderPhi> {
        let companions = self.companions.iter().map(|it| it.phi);
        companions.chain(self.key.map(|key| key.phi))
    }
}

/// `phi = test ? new : phi`
struct SearchUpdate<'a> {
    phi: HeaderPhi,
    test: Test,
    new: Operand,
    select: &'a Select,
}

fn as_update<'a>(cx: &CarryingLoop<'a>, phi: HeaderPhi) -> Option<SearchUpdate<'a>> {
    let statement = cx.body.statement_of(phi.next)?;
    let Inst::Select(select) = &statement.inst else {
        return None;
    };
    let (test, new) = match [select.then, select.otherwise] {
        _ if statement.predicate.is_some() => return None,
        [new, kept] if kept == phi.var.into() => (select.test, new),
        [kept, new] if kept == phi.var.into() => (select.test.negated()?, new),
        _ => return None,
    };
    Some(SearchUpdate {
        phi,
        test,
        new,
        select,
    })
}

/// One search among the phis that are `left`.
pub(super) fn find(cx: &CarryingLoop, left: &[HeaderPhi]) -> Option<CarriedSearch> {
    let updates: Vec<SearchUpdate> = left.iter().filter_map(|&phi| as_update(cx, phi)).collect();
    updates
        .iter()
        .find_map(|update| search_by(cx, update.test, &updates))
}

fn search_by(cx: &CarryingLoop, mut test: Test, updates: &[SearchUpdate]) -> Option<CarriedSearch> {
    let mut key = None;
    for update in updates {
        for oriented in [test, test.swapped()] {
            if oriented.left == update.new && oriented.right == update.phi.var.into() {
                let op = extreme_kept_by(strict_for_floats(oriented.cond))?;
                // Among equal integers it does not matter which is kept, so their select may have another test.
                let agrees = is_same(update.test, test)
                    || (test.ty.is_int() && min_or_max(update.select) == Some(op));
                key = Some(SearchKey {
                    phi: update.phi,
                    op,
                })
                .filter(|_| agrees);
                test = oriented;
            }
        }
    }
    let is_companion = |update: &&SearchUpdate| {
        is_same(update.test, test)
            && !cx.motion.varies(update.new)
            && key.is_none_or(|key| key.phi.var != update.phi.var)
    };
    let companion = |update: &SearchUpdate| Companion {
        phi: update.phi,
        noted: update.new,
    };
    let is_strict = matches!(
        test.cond.plain(),
        Cond::SLt | Cond::SGt | Cond::ULt | Cond::UGt | Cond::FLt | Cond::FGt
    );
    let mut search = CarriedSearch {
        test,
        key,
        companions: updates.iter().filter(is_companion).map(companion).collect(),
        winner: if key.is_some() && is_strict {
            Winner::First
        } else {
            Winner::Last
        },
        chain: Chain::default(),
    };

    // A key alone is a reduction, if its order does not matter.
    let needs_order = key.is_some() && test.ty.is_float() && !cx.func.settings.float.fast;
    let phis: Vec<HeaderPhi> = search.phis().collect();
    search.chain = Chain::of(cx.body, &phis);
    let has_only_updates = search.chain.vars.len() == 2 * phis.len();
    let is_independent =
        !search.chain.holds(test.left) && (key.is_some() || !search.chain.holds(test.right));
    let is_needed = needs_order || !search.companions.is_empty();
    (is_needed && has_only_updates && is_independent && cx.is_private(&search.chain, &phis))
        .then_some(search)
}

fn is_same(one: Test, other: Test) -> bool {
    one == other || one == other.swapped()
}

/// `>=` looks for the same float as `>`. Only a minimum or maximum by itself must mind which zero it keeps.
fn strict_for_floats(cond: Cond) -> Cond {
    match cond.plain() {
        Cond::FLe => Cond::FLt,
        Cond::FGe => Cond::FGt,
        _ => cond,
    }
}
