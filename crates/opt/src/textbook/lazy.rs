//! Partial redundancy elimination (PRE) by lazy code motion.
//!
//! ```text
//!     if p goto L                   if p goto M
//!     a = b + c                     t = b + c; a = t; goto L
//!                       →       M:  t = b + c
//! L:  d = b + c                 L:  d = t
//! ```
//!
//! The second `b + c` is redundant on one path only. A new computation on the other makes it redundant on both. The
//! same removes common subexpressions, and takes an invariant out of a loop that is sure to compute it.
//!
//! [`LazyCodeMotion`] finds the places, and `show lcm` steps through that. This file gives each expression a temporary
//! and edits the code. Expressions are compared as they are written, so in `(a + b) * c` a run moves only the sum.
//! Needs code without phis; may split edges; linear, apart from solving the four problems.

use super::{can_solve, subexpressions};
use crate::{Context, edit};
use limpide_analysis::lazy::{LazyCodeMotion, MotionGraph, NodeOrigin};
use limpide_ir::{AliasTag, Block, Function, Inst, InstId, Var};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let graph = MotionGraph::new(func, cx.module);
    let width = graph.expressions.first.len();
    if !can_solve(&graph.func, cx, width * LazyCodeMotion::TABLE_COUNT) {
        return subexpressions::local(func, cx);
    }
    let motion = LazyCodeMotion::new(&graph, cx.module, |_, _| {});
    let mut temporaries = vec![None; width];

    for &exposed in &graph.uses {
        let block = graph.block_of(exposed);
        if !motion.replaced.row(block).contains(exposed.bit) {
            continue;
        }
        let id = exposed.inst;
        let dst = func[id].result().expect("an expression has one result");
        let temporary = &mut temporaries[exposed.bit];
        let saved = *temporary.get_or_insert_with(|| func.new_temp(func.type_of(dst)));
        if motion.inserted.row(block).contains(exposed.bit) {
            // Nothing before it in the block needs the value, so it stays where the source has it.
            subexpressions::save_result(func, id, saved);
        } else {
            let value = saved.into();
            func[id] = Inst::Copy { dst, value };
            cx.done(func.loc(id), || {
                "reused a value that every path here now computes earlier".into()
            });
        }
    }

    for &block in &graph.func.layout {
        let mut place = None;
        for bit in motion.inserted.row(block).ones() {
            if motion.replaced.row(block).contains(bit) {
                continue;
            }
            let saved = temporaries[bit].expect("a value that is used has a temporary");
            let next = *place.get_or_insert_with(|| place_on_edge(func, cx, &graph, block));
            let model = &graph.func[graph.expressions.first[bit]];
            func.insert_before(next, without_promises(model, saved));
            cx.rule("compute-on-edge", func.loc(next));
        }
    }
    temporaries.iter().any(Option::is_some)
}

/// Where code goes for a block of the graph that does not use it. Only an empty block before a join is latest so.
fn place_on_edge(
    func: &mut Function,
    cx: &mut Context,
    graph: &MotionGraph,
    block: Block,
) -> InstId {
    match graph.origins[block] {
        NodeOrigin::Start => func.terminator(block),
        NodeOrigin::Rest(_) => unreachable!("a part that computes something lies on no edge"),
        NodeOrigin::Edge { source, target } => {
            let end = func.terminator(source);
            if func[end] == Inst::Jump(target) {
                return end;
            }
            cx.flow_changed();
            let middle = edit::split_edge(func, source, target);
            func.terminator(middle)
        }
    }
}

/// A new computation serves all the old ones, and runs earlier, so it can promise nothing that one of them did.
fn without_promises(model: &Inst, dst: Var) -> Inst {
    let mut inst = model.clone();
    inst.for_each_result_mut(|result| *result = dst);
    edit::forget_no_overflow(&mut inst);
    if let Inst::Load { access, .. } = &mut inst {
        access.alias = AliasTag::ANY;
    }
    inst
}
