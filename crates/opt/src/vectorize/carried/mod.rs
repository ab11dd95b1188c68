//! The values that one iteration hands to the next, other than the linear ones. Each must be of a kind that vectors can
//! keep up with.
//!
//! | Kind | Example | In vectors |
//! |---|---|---|
//! | [`Reduction`] | `s += a[i]` | A partial result in each lane |
//! | [`CarriedSearch`] | `if (a[i] > m) m = a[i], k = i` | The best so far in each lane, and when it was found |
//! | Recurrence | `b[i] = a[i] - old; old = a[i]` | The vector of the new values, shifted by a lane |
//! | In order | `s += a[i] * b[i]`, of floats | It stays scalar, and takes its operands out of the lanes |

mod reduction;
mod search;

pub use reduction::{Reduction, SumTerm};
pub use search::{CarriedSearch, SearchKey, Winner};

use super::Refusal;
use super::body::LoopBody;
use super::motion::Motion;
use super::ranges::LoopRanges;
use super::rounding;
use crate::loops::detour::HeaderPhi;
use limpide_ir::{Function, Inst, Operand, Var};

const CARRIED: Refusal = "an iteration needs a value from the one before";
const FLOAT_ORDER: Refusal =
    "it would reorder floating-point operations, which only -ffast-math allows";

#[derive(Default)]
pub struct CarriedValues {
    pub reductions: Vec<Reduction>,
    pub searches: Vec<CarriedSearch>,
    pub recurrences: Vec<HeaderPhi>,
    /// The phis that stay scalar, and then all that depends on them.
    pub in_order: Chain,
}

/// Some phis, and the variables that depend on them within an iteration, in order.
#[derive(Clone, Default)]
pub struct Chain {
    pub vars: Vec<Var>,
}

impl Chain {
    fn of(body: &LoopBody, phis: &[HeaderPhi]) -> Chain {
        let mut chain = Chain {
            vars: phis.iter().map(|phi| phi.var).collect(),
        };
        for statement in &body.statements {
            let mut depends = false;
            statement.for_each_input(|input| depends |= chain.holds(input));
            if depends {
                chain.vars.extend(statement.inst.result());
            }
        }
        chain
    }

    pub fn holds(&self, value: impl Into<Operand>) -> bool {
        value
            .into()
            .as_var()
            .is_some_and(|var| self.vars.contains(&var))
    }
}

/// A loop, as far as the search for carried values needs it.
struct CarryingLoop<'a> {
    func: &'a Function,
    body: &'a LoopBody,
    motion: &'a Motion,
    /// The values of which the last is needed after the loop.
    outputs: &'a [Operand],
}

impl CarryingLoop<'_> {
    /// Whether anything needs a chain's value in every iteration, other than the chain and its own `phis`.
    fn escapes(&self, chain: &Chain, phis: &[HeaderPhi]) -> bool {
        let is_accessed = self.motion.streams.iter().any(|stream| {
            chain.holds(stream.address.base)
                || stream.predicate.is_some_and(|it| chain.holds(it))
                || (!stream.is_fixed() && stream.stored.is_some_and(|it| chain.holds(it)))
        });
        let is_own = |phi: &HeaderPhi| phis.iter().any(|own| own.var == phi.var);
        is_accessed
            || self
                .body
                .phis
                .iter()
                .any(|phi| !is_own(phi) && chain.holds(phi.next))
    }

    /// Whether only the final values of the `phis` are needed, which partial results can give.
    fn is_private(&self, chain: &Chain, phis: &[HeaderPhi]) -> bool {
        let is_final = |value| phis.iter().any(|phi| phi.next == value);
        let is_seen_midway = self
            .outputs
            .iter()
            .any(|&it| chain.holds(it) && !is_final(it));
        !is_seen_midway && !self.escapes(chain, phis)
    }
}

impl CarriedValues {
    pub fn new(
        func: &Function,
        body: &LoopBody,
        motion: &Motion,
        outputs: &[Operand],
        ranges: &mut LoopRanges,
    ) -> Result<CarriedValues, Refusal> {
        let cx = CarryingLoop {
            func,
            body,
            motion,
            outputs,
        };
        let mut carried = CarriedValues::default();
        let mut left: Vec<HeaderPhi> = body.phis.clone();
        left.retain(|phi| motion.varies(phi.var));
        while let Some(search) = search::find(&cx, &left) {
            left.retain(|phi| !search.phis().any(|own| own.var == phi.var));
            carried.searches.push(search);
        }
        let mut in_order = Vec::new();
        for phi in left {
            let chain = Chain::of(body, &[phi]);
            if !chain.holds(phi.next) {
                carried.recurrences.push(phi);
            } else if let Some(reduction) = reduction::recognize(&cx, phi, chain, ranges) {
                carried.reductions.push(reduction);
            } else {
                in_order.push(phi);
            }
        }
        carried.in_order = Chain::of(body, &in_order);

        let needs_vectors = |&var: &Var| {
            body.statement_of(var.into())
                .is_some_and(|it| it.predicate.is_some() || rounding::of(&it.inst).is_some())
        };
        if carried.are_entangled(body) || cx.escapes(&carried.in_order, &in_order) {
            return Err(CARRIED);
        }
        if carried.in_order.vars.iter().any(needs_vectors) {
            return Err(carried.obstacle(func, body).unwrap_or(CARRIED));
        }
        Ok(carried)
    }

    /// Whether two carried values meet, or recurrences feed each other in a circle.
    fn are_entangled(&self, body: &LoopBody) -> bool {
        let mut vars = self.in_order.vars.clone();
        vars.extend(self.reductions.iter().flat_map(|it| &it.chain.vars));
        vars.extend(self.searches.iter().flat_map(|it| &it.chain.vars));
        vars.sort_unstable();
        if vars.windows(2).any(|pair| pair[0] == pair[1]) {
            return true;
        }
        let mut waiting = self.recurrences.clone();
        while !waiting.is_empty() {
            let unknown = Chain::of(body, &waiting);
            let count = waiting.len();
            waiting.retain(|phi| unknown.holds(phi.next));
            if waiting.len() == count {
                return true;
            }
        }
        false
    }

    /// What to blame if the loop gains nothing from vectors.
    pub fn obstacle(&self, func: &Function, body: &LoopBody) -> Option<Refusal> {
        let &phi = self.in_order.vars.first()?;
        let is_sum = |&var: &Var| match body.inst_of(var.into()) {
            Some(Inst::Binary { left, right, .. }) => {
                self.in_order.holds(*left) != self.in_order.holds(*right)
            }
            _ => true,
        };
        let would_reorder = func.type_of(phi).is_float() && !func.settings.float.fast;
        Some(if would_reorder && self.in_order.vars.iter().all(is_sum) {
            FLOAT_ORDER
        } else {
            CARRIED
        })
    }

    pub fn reduction_of(&self, value: impl Into<Operand> + Copy) -> Option<&Reduction> {
        self.reductions.iter().find(|it| it.chain.holds(value))
    }
}
