//! What `show remarks` says of a loop that was vectorized.

use super::plan::VectorPlan;
use super::scalar_loop::ScalarLoop;
use std::fmt::Write;

pub fn summary(scalar: &ScalarLoop, plan: &VectorPlan) -> String {
    let main = plan.main;
    let mut text = format!(
        "loop vectorized: {} iterations at a time",
        main.iterations()
    );
    if main.copies > 1 {
        write!(text, ", as {} vectors of {} lanes", main.copies, main.lanes)
            .expect("it is a string");
    }
    if let Some(remainder) = plan.remainder {
        write!(text, ", then {} at a time", remainder.lanes).expect("it is a string");
    }
    if !scalar.motion.assumed_strides.is_empty() {
        text += ", if its stride turns out to be one element";
    }
    if !scalar.dependences.unknown.is_empty() {
        text += ", if a check finds that its arrays do not overlap";
    }
    for method in methods(scalar) {
        text += "; ";
        text += method;
    }
    text
}

/// What it took, beyond plain loads, arithmetic and stores.
fn methods(scalar: &ScalarLoop) -> impl Iterator<Item = &'static str> {
    let groups = &scalar.groups.all;
    let carried = &scalar.carried;

    let is_against_the_lanes = |step: i64| (step < 0) != scalar.runs_backwards();
    let candidates = [
        (
            scalar.body.successors.len() > 1,
            "both arms of its branches run, and masks choose between them",
        ),
        (
            groups.iter().any(|it| is_against_the_lanes(it.step)),
            "an array that it walks the other way is reversed in the vectors",
        ),
        (
            !scalar.is_rerolled && groups.iter().any(|it| it.factor > 1),
            "interleaved elements are sorted by shuffles",
        ),
        (
            scalar.groups.scatter(&scalar.motion),
            "scattered elements are moved one by one",
        ),
        (
            !carried.reductions.is_empty(),
            "each lane accumulates a partial result",
        ),
        (
            !carried.searches.is_empty(),
            "each lane remembers its best element, and when it found it",
        ),
        (
            !carried.recurrences.is_empty(),
            "the previous iteration's value comes from the neighbouring lane",
        ),
        (
            !carried.in_order.vars.is_empty(),
            "what must keep its order is still done one iteration at a time",
        ),
    ];
    candidates
        .into_iter()
        .filter_map(|(applies, text)| applies.then_some(text))
}
