//! The loop vectorizer: several iterations of a counted, one-block loop at once.
//!
//! ```text
//! guards ──fail──────────────┐     enough iterations, no overlap, no index wraps
//!   │                        ▼
//! vector loop ──some left──▶ the original loop
//!   └──none left──▶ exit ◀───┘
//! ```
//!
//! [`survey`] sorts the loop's values into linear ones, reductions and the rest; [`dependence`] finds what must not
//! overlap; [`widths`] picks the narrowest lanes that give the same results; [`draft`] writes the new code aside;
//! and if that is cheaper than the scalar code, [`splice`] puts it in. Needs SSA, and loops that are rotated and
//! if-converted. Linear in the function, as loops over a size limit are left alone.

mod dependence;
mod draft;
mod reduction;
mod splice;
mod survey;
mod widths;

use crate::Context;
use draft::Draft;
use limpide_analysis::{Aliases, Definitions, use_counts};
use limpide_ir::Function;
use survey::{Surroundings, Survey};

/// Why a loop stays as it is.
type Refusal = &'static str;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let has_vectors = cx.module.target.has_vectors() && !cx.settings.general_registers_only;
    if !has_vectors || cx.prefers_size() || !cx.settings.vectorize {
        return false;
    }
    let (cfg, loops) = (cx.cfg(func), cx.loops(func));
    let (module, mut facts, mut aliases) = (cx.module, None, None);
    let mut drafts = Vec::new();
    for id in loops.all().filter(|&id| loops.is_innermost(id)) {
        let block = loops.header(id);
        let at = func.loc(func.terminator(loops.latches(id, &cfg).next().unwrap_or(block)));
        let drafted = survey::check_shape(func, loops.blocks(id)).and_then(|()| {
            let (definitions, uses) =
                facts.get_or_insert_with(|| (Definitions::new(func), use_counts(func)));
            let around = Surroundings {
                definitions,
                uses,
                fast_math: func.settings.float.fast,
            };
            let survey = Survey::new(func, block, &around)?;
            let overlaps = dependence::analyse(
                &survey,
                aliases.get_or_insert_with(|| Aliases::new(func, module, &cfg)),
            )?;
            let widths = widths::choose(func, &survey, &around);
            Draft::new(func, &survey, &overlaps, &widths, cx.module.target)
        });
        match drafted {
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
