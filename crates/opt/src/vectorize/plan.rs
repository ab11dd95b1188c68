//! How many iterations to run at a time, and whether that pays.
//!
//! The iterations that one vector of each value stands for are the *vectorization factor*. The body is drafted for up to
//! two factors, which gives its cost. It may then be *interleaved*: repeated, with accumulators of its own for each copy.
//! That leaves more iterations over, which a second, smaller vector loop may take:
//!
//! ```text
//! 45 iterations  =  1 × (4 copies × 8 lanes)  +  3 × (4 lanes)  +  1 in the scalar loop
//! ```
//!
//! Every such plan is scored by its time, for the known trip count or for some short and long ones, and by its size.

use super::Refusal;
use super::cost::{
    self, DIVISION_COST, ISSUE_WIDTH, LACKING, LOOP_OVERHEAD, Machine, SLOW_LATENCY,
};
use super::dependence::RECENT;
use super::draft::{LoopDraft, StageEntry, VectorStage};
use super::linear::LinearValues;
use super::scalar_loop::ScalarLoop;
use crate::Level;
use crate::loops::emit::LoopEmitter;
use limpide_ir::{Function, Operand, Type, VectorWidth};

/// What stands in for a trip count that is not known.
const TYPICAL_COUNTS: [u64; 5] = [7, 21, 46, 123, 1003];
/// Longer loops are weighed as if they were this long.
const LONG_COUNT: u64 = 1 << 12;
/// What it takes to work out a trip count, to enter and leave one vector loop, and to check one pair of arrays.
const COUNTING_COST: u64 = 4;
const STAGE_COST: u64 = 6;
const GUARD_COST: u64 = 4;
/// A load that needs parts of two recent stores waits until they have reached the cache.
const FORWARDING_STALL: u32 = 12 * ISSUE_WIDTH;
/// How many vectors back a store counts as recent.
const RECENT_VECTORS: usize = 4;

pub struct VectorPlan {
    pub main: VectorStage,
    pub remainder: Option<VectorStage>,
    /// The trip count, if it is known, less any iteration that must be left to the scalar loop.
    pub known_count: Option<u64>,
    /// With fewer iterations, the scalar loop is faster.
    pub least_count: u64,
    /// What the known count costs.
    pub time: u64,
}

/// A stage, with what it costs.
#[derive(Clone, Copy)]
struct Estimate {
    stage: VectorStage,
    /// One copy of the body.
    body: u32,
    /// The code before and after the loop.
    setup: u32,
}

struct Planner<'a> {
    scalar: &'a ScalarLoop,
    known_count: Option<u64>,
    /// What an instruction more must save, over the trip counts that are weighed.
    size_weight: u64,
    /// What a copy of the body takes at least, because its accumulators wait for themselves.
    accumulator_latency: u32,
    /// `-fno-vect-cost-model` asks for vectors even where they are slower.
    must_gain: bool,
}

impl VectorPlan {
    pub fn new(
        func: &mut Function,
        scalar: &ScalarLoop,
        machine: Machine,
    ) -> Result<VectorPlan, Refusal> {
        let waits = scalar
            .carried
            .reductions
            .iter()
            .any(|it| it.lane.is_float())
            || !scalar.carried.searches.is_empty();
        let planner = Planner {
            scalar,
            known_count: known_count(func, scalar, machine),
            must_gain: func.settings.weigh_vectors,
            size_weight: size_weight(func.settings.level, scalar),
            accumulator_latency: if waits { SLOW_LATENCY * ISSUE_WIDTH } else { 0 },
        };
        let estimates = planner.estimates(func, machine)?;
        let mut best: Option<(u64, Estimate, Option<Estimate>)> = None;
        for &single in &estimates {
            for copies in [1, 2, 4] {
                let mut main = single;
                main.stage.copies = copies;
                let is_smaller = |it: &Estimate| {
                    it.stage.lanes <= main.stage.lanes && it.stage.lanes < main.stage.iterations()
                };
                let remainders = estimates.iter().copied().filter(is_smaller).map(Some);
                for remainder in [None].into_iter().chain(remainders) {
                    let score = planner.score(main, remainder);
                    if best.is_none_or(|(least, ..)| score < least) {
                        best = Some((score, main, remainder));
                    }
                }
            }
        }
        let usable = best.filter(|&(score, ..)| score < u64::MAX);
        let chosen = usable.and_then(|(_, main, remainder)| planner.accept(main, remainder));
        chosen.ok_or_else(|| scalar.obstacle(func, machine))
    }
}

/// Code that may never run must earn its size several times over.
fn size_weight(level: Level, scalar: &ScalarLoop) -> u64 {
    let weight = if level == Level::O3 { 2 } else { 8 };
    if scalar.motion.assumed_strides.is_empty() {
        weight
    } else {
        3 * weight
    }
}

/// Runs `write`, and then forgets the variables and slots that it has made.
fn tentatively<T>(func: &mut Function, write: impl FnOnce(&mut Function) -> T) -> T {
    let var_count = func.vars.len();
    let slot_count = func.slots.len();
    let result = write(func);
    func.vars.truncate(var_count);
    func.slots.truncate(slot_count);
    result
}

fn known_count(func: &mut Function, scalar: &ScalarLoop, machine: Machine) -> Option<u64> {
    tentatively(func, |func| {
        let at = func.at.into();
        let mut out = LoopEmitter::new(func, machine.target.pointer(), at);
        let mut values = LinearValues::new(&mut out, scalar, &scalar.initial_values());
        Some(values.usable_count(&mut out).as_int()? as u64)
    })
}

impl Planner<'_> {
    /// One for the greatest factor that the target can do, and perhaps one for a smaller.
    fn estimates(&self, func: &mut Function, machine: Machine) -> Result<Vec<Estimate>, Refusal> {
        let scalar = self.scalar;
        let moving = || {
            scalar
                .motion
                .streams
                .iter()
                .filter(|it| !it.is_fixed())
                .map(|it| it.access.ty)
        };
        let narrowest = moving().map(Type::bytes).min().unwrap_or(4);
        // A vector of floats must be full, since what else it held might raise an exception.
        let has_floats = scalar.widths.all_lanes().any(|lane| lane == Type::F32);
        let least = if narrowest == 8 && !has_floats { 2 } else { 4 };
        if least > scalar.dependences.max_lanes {
            return Err(RECENT);
        }
        let most = self.known_count.map_or(usize::MAX, |count| count as usize);
        if least.max(3) > most {
            return Err("it has too few iterations");
        }
        if self.must_gain
            && 4 * cost::least_by_lanes(scalar, machine) > 3 * scalar.cost.per_iteration()
        {
            return Err(scalar.obstacle(func, machine));
        }

        // Drafts take time. So the greatest factor goes first, and smaller ones follow only where they may serve.
        let element = if scalar.groups.scatter(&scalar.motion) {
            4
        } else {
            narrowest.min(4)
        };
        let fills_vector = (machine.widest.bytes() / element as usize).max(least);
        let greatest = 1
            << fills_vector
                .min(most)
                .min(scalar.dependences.max_lanes)
                .ilog2();
        let factors = [greatest, greatest / 4, greatest / 2];
        let mut estimates: Vec<Estimate> = Vec::new();
        for lanes in factors.into_iter().filter(|&lanes| lanes >= least) {
            if let Some(first) = estimates.first() {
                let is_hopeless = self.must_gain
                    && first.body > first.stage.lanes as u32 * scalar.cost.per_iteration();
                let leaves_too_few = self
                    .known_count
                    .is_some_and(|count| count as usize % first.stage.lanes < lanes);
                if is_hopeless || leaves_too_few || estimates.len() > 1 {
                    continue;
                }
            }
            let mut widths =
                std::iter::successors(Some(machine.widest), |it: &VectorWidth| it.half());
            estimates.extend(widths.find_map(|widest| {
                let stage = VectorStage {
                    lanes,
                    widest,
                    copies: 1,
                };
                self.estimate(func, machine, stage)
            }));
        }
        if estimates.is_empty() {
            return Err("this processor has no vector form of one of its operations");
        }
        Ok(estimates)
    }

    fn estimate(
        &self,
        func: &mut Function,
        machine: Machine,
        stage: VectorStage,
    ) -> Option<Estimate> {
        let draft = tentatively(func, |func| {
            let entry = StageEntry {
                initial: self.scalar.initial_values(),
                count: Operand::from(func.new_temp(Type::I64)),
            };
            LoopDraft::new(func, self.scalar, machine, stage, &entry)
        })?;
        let mut body = machine.cost_of_code(&draft.body);
        let setup = machine.cost_of_code(&draft.before) + machine.cost_of_code(&draft.after);
        let straddles =
            |&lag: &usize| lag < RECENT_VECTORS * stage.lanes && !lag.is_multiple_of(stage.lanes);
        if self.scalar.dependences.forwarded.iter().any(straddles) {
            body += FORWARDING_STALL;
        }
        (body < LACKING && setup < LACKING).then_some(Estimate { stage, body, setup })
    }

    fn scalar_time(&self, count: u64) -> u64 {
        count * u64::from(self.scalar.cost.per_iteration())
    }

    fn iteration_time(&self, estimate: Estimate) -> u64 {
        let stage = estimate.stage;
        let work = estimate.body * stage.copies as u32 + LOOP_OVERHEAD;
        let waiting = self.scalar.cost.latency * stage.iterations() as u32;
        work.max(waiting).max(self.accumulator_latency).into()
    }

    /// What a plan takes for a trip count that passes its first test.
    fn time(&self, main: Estimate, remainder: Option<Estimate>, count: u64) -> u64 {
        let is_known = self.known_count.is_some();
        let motion = &self.scalar.motion;
        let guards = self.scalar.dependences.unknown.len()
            + motion.assumed_strides.len()
            + motion.may_wrap.len();
        let mut time = GUARD_COST * guards as u64 + if is_known { 0 } else { COUNTING_COST };
        if motion.step(motion.test.repeats.left).is_none() {
            time += u64::from(DIVISION_COST);
        }
        let mut left = count;
        for estimate in [main].into_iter().chain(remainder) {
            let iterations = estimate.stage.iterations() as u64;
            if left >= iterations {
                // With constants, much of the code before the loop folds.
                let setup = u64::from(estimate.setup);
                time += if is_known {
                    setup / 2
                } else {
                    setup / 2 + STAGE_COST
                };
                time += left / iterations * self.iteration_time(estimate);
                left %= iterations;
            }
        }
        time + self.scalar_time(left + u64::from(self.scalar.groups.need_spare_iteration()))
    }

    /// The lower the better.
    fn score(&self, main: Estimate, remainder: Option<Estimate>) -> u64 {
        let size =
            |it: Estimate| u64::from(it.body * it.stage.copies as u32 + it.setup / 2) + STAGE_COST;
        let size = size(main) + remainder.map_or(0, size);
        let Some(count) = self.known_count else {
            let time = |&count: &u64| {
                let otherwise = if self.must_gain {
                    self.scalar_time(count)
                } else {
                    u64::MAX
                };
                self.time(main, remainder, count).min(otherwise)
            };
            return TYPICAL_COUNTS.iter().map(time).sum::<u64>() + self.size_weight * size;
        };
        let left = count % main.stage.iterations() as u64;
        let is_all_used = left < count && remainder.is_none_or(|it| it.stage.lanes as u64 <= left);
        if !is_all_used {
            return u64::MAX;
        }
        // It is taken to run as many iterations in all as a loop whose count is not known.
        let count = weighed(count);
        let runs = (TYPICAL_COUNTS.iter().sum::<u64>() / count).max(1);
        runs * self.time(main, remainder, count) + self.size_weight * size
    }

    /// Costs are rough, so the gain must be clear: a quarter at least.
    fn accept(&self, main: Estimate, remainder: Option<Estimate>) -> Option<VectorPlan> {
        let count = weighed(self.known_count.unwrap_or(LONG_COUNT));
        let time = self.time(main, remainder, count);
        if self.must_gain && 4 * time > 3 * self.scalar_time(count) {
            return None;
        }
        let smallest = remainder.unwrap_or(main).stage.iterations();
        let mut multiples = (smallest as u64..=count).step_by(smallest);
        let gains = |&count: &u64| {
            !self.must_gain || self.time(main, remainder, count) < self.scalar_time(count)
        };
        Some(VectorPlan {
            main: main.stage,
            remainder: remainder.map(|it| it.stage),
            known_count: self.known_count,
            least_count: multiples.find(gains).unwrap_or(count),
            time,
        })
    }
}

/// A count that is not too long, and leaves the same remainders.
fn weighed(count: u64) -> u64 {
    if count > LONG_COUNT {
        LONG_COUNT + count % LONG_COUNT
    } else {
        count
    }
}
