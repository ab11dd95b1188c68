//! Telling the loops that only finish the work of another, as after one that was unrolled or vectorized by hand.
//!
//! ```text
//! for (i = 0; i + 4 <= n; i += 4) ...
//! for (; i < n; i++) ...                  at most three iterations, which no more code is worth
//! ```

use crate::edit;
use limpide_analysis::Definitions;
use limpide_analysis::induction::{Increment, Induction};
use limpide_ir::{Function, Inst, Operand};

/// After a loop of longer steps, enough may be left over to be worth it.
const MAX_RATIO: u64 = 16;
/// Searching a more crowded join for each loop would be quadratic.
const MAX_INPUTS: usize = 4;

/// Whether a counter starts where one of a longer step has stopped.
pub fn takes_leftovers(func: &Function, definitions: &Definitions, induction: &Induction) -> bool {
    induction.counters.iter().any(|counter| {
        // The earlier loop may have been skipped, so the start is merged.
        let start = unconverted(func, definitions, counter.start);
        let Some(Inst::Phi { inputs, .. }) = definitions.inst(func, start) else {
            return false;
        };
        let home = definitions.block(func, start);
        let step = counter.step.unsigned_abs();
        let is_coarser = |other: i64| (2 * step..=MAX_RATIO * step).contains(&other.unsigned_abs());
        let mut ends = inputs.iter().take(MAX_INPUTS).filter_map(|&(_, value)| {
            let (phi, step) = counter_of(func, definitions, unconverted(func, definitions, value))?;
            // A counter of the loop around this one has not stopped.
            (definitions.block(func, phi) != home).then_some(step)
        });
        step < 1 << 32 && ends.any(is_coarser)
    })
}

fn unconverted(func: &Function, definitions: &Definitions, value: Operand) -> Operand {
    match definitions.inst(func, value) {
        Some(&Inst::Convert { value, .. }) => value,
        _ => value,
    }
}

/// The phi and the step of the counter whose present or next value this is.
fn counter_of(
    func: &Function,
    definitions: &Definitions,
    value: Operand,
) -> Option<(Operand, i64)> {
    let increment_of = |value| Increment::of(definitions.inst(func, value)?);
    let phi = increment_of(value).map_or(value, |increment| increment.old.into());
    let id = definitions.of(phi).filter(|&id| func[id].is_phi())?;
    let inputs = edit::phi_inputs(func, id).iter().take(MAX_INPUTS);
    let mut increments = inputs.filter_map(|&(_, input)| increment_of(input));
    let own = increments.find(|increment| phi == increment.old.into())?;
    Some((phi, own.step))
}
