//! The cost model: how many iterations to run at a time, and whether that pays. Costs are counted in instructions.

use crate::vectorize::Refusal;
use crate::vectorize::scalar_loop::ScalarLoop;
use limpide_ir::{Conversion, Function, Inst};

/// What stepping and branching cost in each iteration.
const LOOP_OVERHEAD: u32 = 2;
/// A small body is unrolled up to this cost, so that the overhead weighs less.
const MAX_UNROLLED_COST: u32 = 20;

/// The instructions that do a scalar iteration's work. Addressing and extension mostly come free.
pub fn scalar_cost(func: &Function, scalar: &ScalarLoop) -> u32 {
    let cost = |inst: &Inst| match inst {
        _ if inst.result().is_some_and(|var| !scalar.varies(var)) => 0,
        Inst::Copy { .. }
        | Inst::Convert {
            op: Conversion::Truncate,
            ..
        } => 0,
        Inst::Select(_) | Inst::Compare { .. } => 2,
        _ => 1,
    };
    scalar.body.iter().map(|&id| cost(&func[id])).sum()
}

/// How many iterations to run at a time, the *vectorization factor*. One vector holds `least`, and the dependences
/// allow `most`.
pub fn choose_lanes(
    least: usize,
    most: usize,
    trip_count: Option<i64>,
    scalar_cost: u32,
) -> Result<usize, Refusal> {
    if least > most {
        return Err("an iteration uses memory that a recent one has used");
    }
    for unrolling in [4, 2] {
        let lanes = unrolling as usize * least;
        // More lanes leave more iterations to the scalar loop.
        let has_short_remainder = match trip_count {
            Some(count) => (count as usize).is_multiple_of(lanes) || count as usize >= 32 * lanes,
            None => lanes <= 8 && unrolling == 2,
        };
        if lanes <= most && unrolling * scalar_cost <= MAX_UNROLLED_COST && has_short_remainder {
            return Ok(lanes);
        }
    }
    Ok(least)
}

/// The guards and the remainder cost something too, so the gain must be clear: a quarter at least.
pub fn is_profitable(vector_cost: u32, scalar_cost: u32, lanes: usize) -> bool {
    let vector_iteration = vector_cost + LOOP_OVERHEAD;
    let scalar_iterations = (scalar_cost + LOOP_OVERHEAD) * lanes as u32;
    4 * vector_iteration <= 3 * scalar_iterations
}
