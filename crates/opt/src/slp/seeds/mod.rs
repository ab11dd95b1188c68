//! Where vectorization starts, and how each kind of seed ends its graph.
//!
//! | Seed | Its pack | Ends with |
//! |---|---|---|
//! | Stores to neighbouring places | The values that are stored | One store |
//! | A long sum, or the like with `&`, `\|` or `^` | Its terms | The sum of the lanes |
//! | Insertions into every lane of a vector | The values that are inserted | Nothing |
//! | Phis that a loop of one block updates alike | Their next values | One phi |

mod accumulators;
mod insertions;
mod reductions;
mod stores;

use super::graph::Pack;
use super::packs::Packer;
use super::plan::{Demand, Plan};
use super::region::Region;
use super::{FunctionFacts, Refusal};
use crate::Context;
use limpide_ir::{Address, Block, Function, Inst, Intrinsic, Settings, Type, VectorOp};
use limpide_source::Loc;

/// A store is compared with this many before it.
const RECENT_STORES: usize = 4;
/// Two integers gain from a vector only if this many operators are spent on each.
const LEAST_OPERATORS: u32 = 3;

/// A quick test that needs no tables, so that most blocks cost one walk.
pub(super) fn may_have_seeds(func: &Function, block: Block) -> bool {
    let mut recent: [Option<(Address, Type)>; RECENT_STORES] = [None; RECENT_STORES];
    let mut stores = 0;
    let mut neighbours = 0;
    let mut phis = 0;
    let mut loads = 0;
    let mut operators = 0;
    let mut sums = 0;
    for id in func.insts(block) {
        match func[id] {
            Inst::Store {
                address, access, ..
            } if access.ty.is_scalar() => {
                let address = address.normalized();
                let is_beside = |&(other, ty): &(Address, Type)| {
                    ty == access.ty
                        && other.base == address.base
                        && other.offset.abs_diff(address.offset) == ty.bytes()
                };
                if recent.iter().flatten().any(is_beside) {
                    if access.ty.is_float() {
                        return true;
                    }
                    neighbours += 1;
                }
                recent[stores % RECENT_STORES] = Some((address, access.ty));
                stores += 1;
            }
            Inst::Phi { ref inputs, .. } => {
                phis += usize::from(inputs.iter().any(|input| input.0 == block))
            }
            Inst::Load { .. } => loads += 1,
            Inst::Binary {
                op,
                is_address: false,
                ..
            } => {
                // Floats need less work to gain from a vector.
                operators += if op.is_float() { LEAST_OPERATORS } else { 1 };
                sums += usize::from(reductions::may_regroup(op, func));
            }
            Inst::Intrinsic(ref call) => match call.op {
                Intrinsic::Vector(VectorOp::Insert(..), _) => return true,
                Intrinsic::MultiplyAdd(_) => operators += LEAST_OPERATORS,
                _ => {}
            },
            _ => {}
        }
    }
    let has_stores = neighbours >= 3 || neighbours >= 1 && operators >= 2 * LEAST_OPERATORS;
    let has_sum = loads >= reductions::LEAST_TERMS && sums + 1 >= reductions::LEAST_TERMS;
    has_stores || has_sum || phis > 2 && loads >= 2 && operators >= 2 * LEAST_OPERATORS
}

pub(super) struct SeedSearch<'a, 'f, 'cx> {
    pub func: &'a mut Function,
    pub cx: &'a mut Context<'cx>,
    pub facts: &'a mut FunctionFacts<'f>,
    pub region: &'a mut Region,
}

/// A plan, and what it was made for.
struct Attempt {
    plan: Plan,
    demand: Demand,
    lanes: usize,
    lane: Type,
}

impl Attempt {
    fn new(packer: Packer, demand: Demand, seed: &Pack) -> Attempt {
        Attempt {
            plan: Plan::new(packer, &demand),
            demand,
            lanes: seed.scalars.len(),
            lane: seed.lane,
        }
    }

    fn gain(&self) -> i64 {
        i64::from(self.plan.scalar_cost) - i64::from(self.plan.vector_cost)
    }

    /// The counts are rough, so the gain must be clear. It must be more so for a pair of integers, since scalar code
    /// for those runs on more units, and a wide load has to wait for narrow stores that have just written its bytes.
    fn if_profitable(self, settings: &Settings) -> Result<Attempt, Refusal> {
        let least = if self.lanes == 2 && self.lane.is_int() {
            2 * LEAST_OPERATORS
        } else {
            2
        };
        let is_clear =
            self.gain() >= least.into() && 8 * self.gain() >= self.plan.scalar_cost.into();
        if is_clear || !settings.weigh_vectors {
            Ok(self)
        } else {
            Err("the vectors would save too little")
        }
    }
}

impl SeedSearch<'_, '_, '_> {
    /// Tells whether anything in the region was vectorized.
    pub fn run(&mut self) -> bool {
        if self.region.insts().len() < 2 {
            return false;
        }
        self.vectorize_accumulators()
            | self.vectorize_stores()
            | self.vectorize_insertions()
            | self.vectorize_reductions()
    }

    /// The numbers of lanes to try, the greatest first.
    fn lane_counts(&self, available: usize, lane: Type) -> impl Iterator<Item = usize> + use<> {
        let most = available.min(self.facts.widest.lanes(lane));
        (1..=most.checked_ilog2().unwrap_or(0))
            .rev()
            .map(|power| 1 << power)
    }

    fn refusal(&self) -> Refusal {
        match self.facts.spend(0) {
            true => "the target lacks an operation that they need",
            false => "the function has used up its budget",
        }
    }

    /// Removes the scalar code, once the instructions from `first_new` on have been written in its place.
    fn finish(&mut self, attempt: &Attempt, first_new: usize, at: Loc, what: &str) {
        let Attempt {
            plan,
            demand,
            lanes,
            lane,
        } = attempt;
        plan.finish(
            &demand.replaced,
            first_new,
            self.func,
            self.facts,
            self.region,
            self.cx,
        );
        self.cx.done(at, || {
            format!(
                "vectorized {what} in {lanes} lanes of {}: {} instructions become {}",
                lane.name(),
                plan.scalar_cost,
                plan.vector_cost
            )
        });
    }
}
