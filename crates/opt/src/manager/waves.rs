//! Ordering functions so that callees come before their callers. Linear in the references between functions.
//!
//! A cycle of calls has to be cut somewhere, and it is best cut at a call that would not be inlined anyway. So a first
//! search orders everything, and a second one pulls the likely candidates ahead of their callers.

use crate::inline::Callees;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Groups;
use limpide_ir::{Definition, GlobalId, Module, Operand};

/// A function waits for a callee that it will not inline only if that is this close to the leaves, where functions
/// turn out pure. Waiting for all would make many narrow waves.
const NEAR_LEAVES: usize = 6;

/// For each of the module's functions, the number of its wave.
pub fn numbers(module: &Module, callees: &Callees) -> Vec<usize> {
    let mut likely: IndexVec<GlobalId, bool> = index_vec![false; module.globals.len()];
    let mut references = Vec::new();
    for func in &module.functions {
        likely[func.global] = callees.is_likely_inlined(func, module);
        for id in func.all_insts() {
            func[id].for_each_operand(|&operand| {
                if let Operand::Global(callee, _) = operand
                    && matches!(module.globals[callee].definition, Definition::Code)
                {
                    references.push((func.global, callee));
                }
            });
        }
    }
    let mut graph = Groups::default();
    graph.fill(module.globals.len(), references.iter().copied());
    let functions: Vec<GlobalId> = module.functions.iter().map(|func| func.global).collect();
    let order = postorder(module, &graph, &functions, |_| true);
    let mut waves: IndexVec<GlobalId, Option<usize>> = index_vec![None; module.globals.len()];
    let mut is_awaited: IndexVec<GlobalId, bool> = index_vec![false; module.globals.len()];
    let mut last = 0;
    for caller in postorder(module, &graph, &order, |callee| likely[callee]) {
        let mut own = 0;
        for &callee in &graph[caller] {
            if let Some(wave) = waves[callee].filter(|&wave| likely[callee] || wave < NEAR_LEAVES) {
                (own, is_awaited[callee]) = (own.max(wave + 1), true);
            }
        }
        (waves[caller], last) = (Some(own), last.max(own));
    }
    // The functions that nobody waits for include the largest, and together they keep every thread busy.
    functions
        .into_iter()
        .map(|id| waves[id].filter(|_| is_awaited[id]).unwrap_or(last))
        .collect()
}

/// The roots, each after the nodes that it leads to through nodes that pass `follows`, cycles aside.
fn postorder(
    module: &Module,
    graph: &Groups<GlobalId, GlobalId>,
    roots: &[GlobalId],
    follows: impl Fn(GlobalId) -> bool,
) -> Vec<GlobalId> {
    let mut seen: IndexVec<GlobalId, bool> = index_vec![false; module.globals.len()];
    let (mut order, mut stack) = (Vec::with_capacity(roots.len()), Vec::new());
    for &root in roots {
        if !std::mem::replace(&mut seen[root], true) {
            stack.push((root, graph[root].iter()));
        }
        while let Some((node, rest)) = stack.last_mut() {
            if let Some(&next) = rest.find(|&&next| !seen[next] && follows(next)) {
                seen[next] = true;
                stack.push((next, graph[next].iter()));
            } else {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order
}
