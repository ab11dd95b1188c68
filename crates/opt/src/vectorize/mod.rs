//! The loop vectorizer: several iterations of a counted innermost loop at once.
//!
//! ```text
//! for (i = 0; i < n; i++)          for (i = 0; i + 4 <= n; i += 4)
//!     a[i] = b[i] + 1;        →        a[i..i+4] = b[i..i+4] + {1, 1, 1, 1};
//!                                  for (; i < n; i++)
//!                                      a[i] = b[i] + 1;
//! ```
//!
//! The original loop stays. It does the iterations that remain, or all of them if a *guard* finds at run time that the
//! vector loop would be wrong.
//!
//! | Step | Does |
//! |---|---|
//! | [`shape`] | Refuses the loops that have calls, several exits and the like |
//! | [`flatten`] | Copies the [`body`] as one list, with predicates for branches |
//! | [`rounding`], [`split`], [`prepare`], [`predicates`] | Rewrite that list to suit vectors |
//! | [`motion`] | Sorts the values into invariants, linear values and the rest, and finds the streams of memory |
//! | [`carried`] | Explains what one iteration hands to the next: reductions, searches and recurrences |
//! | [`groups`], [`reroll`] | Find the streams that share vectors of memory |
//! | [`dependence`] | Finds how many iterations may run together, and what must not overlap |
//! | [`ranges`], [`idioms`], [`widths`] | Pick the narrowest lanes that give the same results |
//! | [`draft`] | Writes a vector loop aside |
//! | [`cost`], [`plan`] | Weigh drafts, and choose among them |
//! | [`guards`], [`splice`] | Put the chosen ones in |
//!
//! [`scalar_loop`] runs the analyses. The theory is that of Allen and Kennedy, "Automatic translation of FORTRAN programs
//! to vector form" (1987), for one loop whose statements stay in order. Needs SSA and rotated loops. Linear in the
//! function, as loops over a size limit are left alone.

mod body;
mod carried;
mod cost;
mod dependence;
mod draft;
mod flatten;
mod groups;
mod guards;
mod idioms;
mod linear;
mod motion;
mod plan;
mod predicates;
mod prepare;
mod ranges;
mod remark;
mod reroll;
mod rounding;
mod scalar_loop;
mod shape;
mod splice;
mod split;
mod widths;

use crate::loops::add_preheaders;
use crate::{Context, Level, duplicate};
use cost::Machine;
use index_vec::IndexVec;
use limpide_analysis::{Aliases, Cfg, Definitions, Loop, Loops};
use limpide_ir::{Function, Module, Operand, Var};
use motion::{Stream, UnknownStrides, Walk};
use plan::VectorPlan;
use scalar_loop::ScalarLoop;
use std::cell::OnceCell;

/// Why a loop stays as it is.
type Refusal = &'static str;

/// Decides about the loops of a function, which must not change meanwhile.
///
/// Most loops are refused at a glance, so the analyses wait until one needs them.
pub struct Vectorizer<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    loops: &'a Loops,
    machine: Machine,
    definitions: OnceCell<(Definitions, IndexVec<Var, u32>)>,
    aliases: OnceCell<Aliases<'a>>,
}

struct LoopDecision {
    scalar: ScalarLoop,
    plan: VectorPlan,
}

impl LoopDecision {
    /// Whether a profile shows that the vector code would mostly be passed over.
    fn is_too_short(&self, func: &Function) -> bool {
        let trips = self.scalar.border.measured_trip_count(func);
        trips.is_some_and(|trips| trips < self.plan.least_count as f64)
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if machine_of(cx).is_none() || !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let vectorizer = Vectorizer::new(cx, &cfg, &loops).expect("the function may use vectors");
    let mut decisions = Vec::new();
    for id in loops.all().filter(|&id| loops.is_innermost(id)) {
        let latch = loops.latches(id, &cfg).next().expect("a loop has a latch");
        let at = func.loc(func.terminator(latch));
        match vectorizer.decide(func, id) {
            Ok(_) if cx.frequencies(func).is_cold(latch) => {
                cx.missed(at, || {
                    "loop not vectorized: it is expected to run rarely".into()
                });
            }
            Ok(decision) if decision.is_too_short(func) => {
                cx.missed(at, || {
                    "loop not vectorized: in training it had too few iterations".into()
                });
            }
            Ok(decision) => {
                cx.done(at, || remark::summary(&decision.scalar, &decision.plan));
                decisions.push(decision);
            }
            Err(reason) => cx.missed(at, || format!("loop not vectorized: {reason}")),
        }
    }
    if decisions.is_empty() {
        return false;
    }
    for LoopDecision { scalar, plan } in &decisions {
        let id = loops
            .headed_by(scalar.border.header)
            .expect("it is a header");
        splice::splice(func, scalar, loops.blocks(id), plan, vectorizer.machine);
    }
    duplicate::repair(func, cx);
    true
}

fn machine_of(cx: &Context) -> Option<Machine> {
    if cx.prefers_size() || !cx.settings.vectorize {
        return None;
    }
    let target = cx.module.target;
    Some(Machine {
        target,
        features: cx.settings.features,
        widest: target.preferred_vector(&cx.settings)?,
    })
}

impl<'a> Vectorizer<'a> {
    /// There is none for a function whose loops are not to be vectorized. Each loop must have a preheader.
    pub fn new<'cx: 'a>(
        cx: &Context<'cx>,
        cfg: &'a Cfg,
        loops: &'a Loops,
    ) -> Option<Vectorizer<'a>> {
        Some(Vectorizer {
            module: cx.module,
            cfg,
            loops,
            machine: machine_of(cx)?,
            definitions: OnceCell::new(),
            aliases: OnceCell::new(),
        })
    }

    fn definitions(&self, func: &Function) -> &(Definitions, IndexVec<Var, u32>) {
        self.definitions
            .get_or_init(|| Definitions::with_use_counts(func))
    }

    fn aliases(&self, func: &Function) -> &Aliases<'a> {
        self.aliases
            .get_or_init(|| Aliases::new(func, self.module, self.cfg))
    }

    fn decide(&self, func: &mut Function, id: Loop) -> Result<LoopDecision, Refusal> {
        let border = shape::check(func, self.cfg, self.loops, id)?;
        let scalar = ScalarLoop::new(func, self, id, border, UnknownStrides::Any)?;
        let reason = match VectorPlan::new(func, &scalar, self.machine) {
            Ok(plan) => return Ok(LoopDecision { scalar, plan }),
            Err(reason) => reason,
        };
        // In a nest, an unknown stride is mostly the length of a row, so only `-O3` bets on its being one element.
        let is_strided = |stream: &Stream| matches!(stream.walk, Walk::Strided);
        let is_likely = self.loops.parent(id).is_none() || func.settings.level == Level::O3;
        if !is_likely || !scalar.motion.streams.iter().any(is_strided) {
            return Err(reason);
        }
        let scalar =
            ScalarLoop::new(func, self, id, border, UnknownStrides::OneElement).or(Err(reason))?;
        let plan = VectorPlan::new(func, &scalar, self.machine).or(Err(reason))?;
        Ok(LoopDecision { scalar, plan })
    }

    /// Whether a short loop with a known trip count is better vectorized than written out.
    pub fn beats_unrolling(&self, func: &mut Function, id: Loop) -> bool {
        let Ok(LoopDecision { scalar, plan }) = self.decide(func, id) else {
            return false;
        };
        // Once unrolled, such an access has a constant place in a local array, which may then become variables.
        let frees_array = scalar
            .motion
            .streams
            .iter()
            .any(|stream| match &stream.walk {
                Walk::Affine(form) => {
                    let is_fixed = |value| {
                        matches!(value, Operand::Slot(..)) || !scalar.motion.is_from_outside(value)
                    };
                    matches!(form.base, Some(Operand::Slot(..)))
                        && form.terms.iter().all(|term| is_fixed(term.value))
                }
                Walk::Strided | Walk::Indexed => false,
            });
        let is_sure = scalar.motion.assumed_strides.is_empty();
        let unrolled_time = plan
            .known_count
            .map(|count| count * u64::from(scalar.cost.work));
        is_sure && !frees_array && unrolled_time.is_some_and(|time| 4 * plan.time <= 3 * time)
    }
}
