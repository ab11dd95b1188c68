//! The loop vectorizer: several iterations of a counted, one-block loop at once.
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
//! ```text
//! guards ──fail──────────────┐     enough iterations, no overlap, no index wraps
//!   │                        ▼
//! vector loop ──some left──▶ the original loop
//!   └──none left──▶ exit ◀───┘
//! ```
//!
//! | Step | Does |
//! |---|---|
//! | [`shape`] | Refuses the loops that have branches, calls and the like |
//! | [`scalar_loop`], [`reduction`] | Sort the values into invariants, induction variables, reductions and the rest |
//! | [`dependence`] | Finds how many iterations may run together, and what must not overlap |
//! | [`widths`] | Picks the narrowest lanes that give the same results |
//! | [`draft`] | Writes the new code aside, and weighs its cost |
//! | [`splice`] | Puts it in |
//!
//! The theory is that of Allen and Kennedy, "Automatic translation of FORTRAN programs to vector form" (1987), for one
//! loop whose statements stay in order. Needs SSA, and loops that are rotated and if-converted. Linear in the function,
//! as loops over a size limit are left alone.

mod dependence;
mod draft;
mod reduction;
mod scalar_loop;
mod shape;
mod splice;
mod widths;

use crate::Context;
use draft::LoopDraft;
use index_vec::IndexVec;
use limpide_analysis::{Aliases, Cfg, Definitions, Loop, Loops};
use limpide_ir::{Function, Module, Var};
use scalar_loop::ScalarLoop;
use widths::LaneWidths;

/// Why a loop stays as it is.
type Refusal = &'static str;

/// What is known of the code around the loops.
struct Surroundings<'a> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    definitions: Definitions,
    uses: IndexVec<Var, u32>,
}

/// Most loops are refused at a glance, so the analyses wait until one needs them. They then hold for all loops, because
/// no code changes until every draft is written.
struct Vectorizer<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    loops: &'a Loops,
    around: Option<Surroundings<'a>>,
    aliases: Option<Aliases<'a>>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let has_vectors = cx.module.target.has_vectors() && !cx.settings.general_registers_only;
    if !has_vectors || cx.prefers_size() || !cx.settings.vectorize {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let mut vectorizer = Vectorizer {
        module: cx.module,
        cfg: &cfg,
        loops: &loops,
        around: None,
        aliases: None,
    };
    let mut drafts = Vec::new();
    for id in loops.all().filter(|&id| loops.is_innermost(id)) {
        let latch = loops.latches(id, &cfg).next().expect("a loop has a latch");
        let at = func.loc(func.terminator(latch));
        match vectorizer.draft(func, id) {
            Ok(draft) => {
                cx.done(at, || draft.summary());
                drafts.push(draft);
            }
            Err(reason) => cx.missed(at, || format!("loop not vectorized: {reason}")),
        }
    }
    if drafts.is_empty() {
        return false;
    }
    splice::all(func, drafts);
    cx.flow_changed();
    true
}

impl Vectorizer<'_> {
    fn draft(&mut self, func: &mut Function, id: Loop) -> Result<LoopDraft, Refusal> {
        shape::check(func, self.loops.blocks(id))?;
        let around = self.around.get_or_insert_with(|| {
            let (definitions, uses) = Definitions::with_use_counts(func);
            Surroundings {
                cfg: self.cfg,
                loops: self.loops,
                definitions,
                uses,
            }
        });
        let scalar = ScalarLoop::new(func, id, around)?;
        let aliases = self
            .aliases
            .get_or_insert_with(|| Aliases::new(func, self.module, self.cfg));
        let dependences = dependence::analyse(&scalar, aliases)?;
        let widths = LaneWidths::new(func, &scalar, &around.definitions);
        LoopDraft::new(func, &scalar, &dependences, &widths, self.module.target)
    }
}
