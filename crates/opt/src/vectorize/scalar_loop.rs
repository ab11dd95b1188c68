//! All that is known of a loop that can be vectorized, and the order in which it is found out.

use super::body::LoopBody;
use super::carried::CarriedValues;
use super::cost::{self, Machine, ScalarCost};
use super::dependence::Dependences;
use super::groups::AccessGroups;
use super::motion::{Motion, Stream, UnknownStrides, Walk};
use super::ranges::LoopRanges;
use super::widths::{LaneChooser, LaneWidths};
use super::{Refusal, Vectorizer, flatten, predicates, prepare, reroll, rounding, split};
use crate::loops::detour::LoopBorder;
use crate::loops::leftover::takes_leftovers;
use limpide_analysis::Loop;
use limpide_analysis::induction::Induction;
use limpide_ir::{Function, Inst, Operand};

/// Each round of [`predicates::relax`] is followed by a new look at the whole body.
const MAX_RELAXATIONS: usize = 8;

pub struct ScalarLoop {
    pub border: LoopBorder,
    pub body: LoopBody,
    pub motion: Motion,
    pub ranges: LoopRanges,
    pub carried: CarriedValues,
    pub groups: AccessGroups,
    pub dependences: Dependences,
    pub widths: LaneWidths,
    /// The values of which the last is needed after the loop.
    pub outputs: Vec<Operand>,
    /// The groups need no shuffles: see [`reroll`].
    pub is_rerolled: bool,
    pub cost: ScalarCost,
}

impl ScalarLoop {
    pub fn new(
        func: &mut Function,
        around: &Vectorizer,
        id: Loop,
        border: LoopBorder,
        unknown_strides: UnknownStrides,
    ) -> Result<ScalarLoop, Refusal> {
        let Vectorizer { cfg, loops, .. } = *around;
        let (definitions, uses) = around.definitions(func);
        let induction =
            Induction::new(func, definitions, cfg, loops, id).expect("it has a preheader");
        if func.settings.weigh_vectors && takes_leftovers(func, definitions, &induction) {
            return Err("it only does the few iterations that the loop before it has left");
        }
        let mut body = flatten::flatten(func, around.module, loops.blocks(id), &border, uses);
        rounding::fuse(func, &mut body)?;
        let find_motion = |func: &Function, body: &LoopBody| {
            Motion::new(func, body, definitions, &induction, unknown_strides)
        };
        let mut motion = find_motion(func, &body)?;
        let work = cost::scalar_work(&body, &motion);

        if split::into_fields(func, &mut body, &motion) {
            motion = find_motion(func, &body)?;
        }
        let mut ranges = LoopRanges::new(func, &body, definitions);
        let mut changed = prepare::rewrite(func, &mut body, &ranges);
        if changed {
            motion = find_motion(func, &body)?;
        }
        for _ in 0..MAX_RELAXATIONS {
            let has_predicates = motion.streams.iter().any(|it| it.predicate.is_some());
            if !has_predicates {
                break;
            }
            let aliases = around.aliases(func);
            if !predicates::relax(func, &mut body, &motion, aliases) {
                break;
            }
            motion = find_motion(func, &body)?;
            changed = true;
        }
        if changed {
            ranges = LoopRanges::new(func, &body, definitions);
        }

        let mut outputs: Vec<Operand> = body.live_out.iter().map(|&var| var.into()).collect();
        outputs.extend(
            motion
                .streams
                .iter()
                .filter(|it| it.is_fixed())
                .filter_map(|it| it.stored),
        );
        let carried = CarriedValues::new(func, &body, &motion, &outputs, &mut ranges)?;
        check_work(func, &body, &motion, &carried)?;
        let groups = AccessGroups::new(&motion);
        let dependences = Dependences::new(&motion, &groups, around.aliases(func))?;

        let machine = around.machine;
        let chooser = LaneChooser {
            func,
            body: &body,
            motion: &motion,
            carried: &carried,
            ranges: &ranges,
            has_idiom: &|idiom| machine.has_idiom(idiom),
            demands: Default::default(),
        };
        let widths = chooser.choose(&outputs);
        let has_only_stores = !outputs.iter().any(|&it| motion.varies(it))
            && !body.phis.iter().any(|phi| motion.varies(phi.var));
        let has_scattered = groups.scatter(&motion);
        Ok(ScalarLoop {
            is_rerolled: has_only_stores && reroll::treats_fields_alike(&body, &motion, &groups),
            cost: ScalarCost {
                work,
                // Going lane by lane is mere unrolling, so the arithmetic must pay by itself.
                overhead: if has_scattered {
                    0
                } else {
                    cost::LOOP_OVERHEAD
                },
                latency: cost::latency(&body, &carried.in_order),
            },
            border,
            body,
            motion,
            ranges,
            carried,
            groups,
            dependences,
            widths,
            outputs,
        })
    }

    pub fn initial_values(&self) -> Vec<Operand> {
        self.body.phis.iter().map(|phi| phi.initial).collect()
    }

    /// Whether lane 0 stands for the last of the iterations that run together. That spares a loop that mostly walks
    /// backwards the reversal of its vectors.
    pub fn runs_backwards(&self) -> bool {
        let balance: i64 = self
            .groups
            .all
            .iter()
            .map(|group| group.step.signum())
            .sum();
        balance < 0 && self.carried.recurrences.is_empty()
    }

    /// The likeliest reason why vectors would gain nothing.
    pub fn obstacle(&self, func: &Function, machine: Machine) -> Refusal {
        if let Some(reason) = self.carried.obstacle(func, &self.body) {
            return reason;
        }
        for (number, stream) in self.motion.streams.iter().enumerate() {
            let is_grouped = self.groups.of(number).is_some();
            if stream.predicate.is_some() && !(is_grouped && machine.has_masked(stream)) {
                return if stream.is_store() {
                    "it stores under a condition, and this processor cannot store only some lanes"
                } else {
                    "it loads under a condition, and this processor cannot load only some lanes"
                };
            }
            if !is_grouped && !stream.is_fixed() {
                return "its elements lie apart, and to move them one by one costs more than vectors gain";
            }
        }
        if self
            .body
            .statements
            .iter()
            .any(|it| cost::is_division(&it.inst))
        {
            return "it divides integers, which vectors cannot do";
        }
        "the vector code would be no faster"
    }
}

/// Refuses early what could not gain, before the costly analysis of memory.
fn check_work(
    func: &Function,
    body: &LoopBody,
    motion: &Motion,
    carried: &CarriedValues,
) -> Result<(), Refusal> {
    let moving = || motion.streams.iter().filter(|stream| !stream.is_fixed());
    if moving().any(|it| it.is_store() && it.step() == Some(0)) {
        return Err("it stores to the same place in some iterations");
    }
    if moving().any(Stream::is_store)
        || !carried.reductions.is_empty()
        || !carried.searches.is_empty()
    {
        return Ok(());
    }
    let Some(obstacle) = carried.obstacle(func, body) else {
        return Err("it neither fills an array nor accumulates");
    };
    let is_vector_work = |inst: &Inst| {
        let is_load = matches!(inst, Inst::Load { .. });
        !is_load
            && inst
                .result()
                .is_some_and(|var| motion.varies(var) && !carried.in_order.holds(var))
    };
    let has_work = body.statements.iter().any(|it| is_vector_work(&it.inst));
    let has_rows = moving().any(|it| matches!(it.walk, Walk::Affine(_)));
    if has_work && has_rows {
        Ok(())
    } else {
        Err(obstacle)
    }
}
