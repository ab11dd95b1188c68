//! Ordering functions so that callees come before their callers.
//!
//! A *wave* is a set of functions that need nothing from each other, so that threads can share them:
//!
//! ```text
//! main → parse → next_char          wave 0:  next_char, emit
//!      → emit                       wave 1:  parse
//!                                   wave 2:  main
//! ```
//!
//! A cycle of calls has to be cut somewhere, and it is best cut at a call that would not be inlined
//! anyway. So a first search orders everything, and a second one pulls the likely candidates ahead
//! of their callers. Linear in the references between functions.

use crate::call_graph::{CallGraph, Reference};
use crate::inline::Callees;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Definition, GlobalId, Module, Operand};

/// A function waits for a callee that it will not inline only if that is in one of these first
/// waves, where functions often turn out pure. Waiting for all would make many narrow waves.
const NEAR_LEAVES: usize = 6;

/// For each of the module's functions, the number of its wave.
pub fn numbers(module: &Module, callees: &Callees) -> Vec<usize> {
    let count = module.globals.len();
    let mut is_likely_inlined: IndexVec<GlobalId, bool> = index_vec![false; count];
    for func in &module.functions {
        is_likely_inlined[func.global] = callees.is_likely_inlined(func, module);
    }
    let graph = CallGraph::new(count, &references(module));
    let functions: Vec<GlobalId> = module.functions.iter().map(|func| func.global).collect();
    let first_order = graph.postorder(&functions, |_| true);
    let order = graph.postorder(&first_order, |callee| is_likely_inlined[callee]);

    let mut waves: IndexVec<GlobalId, Option<usize>> = index_vec![None; count];
    let mut is_awaited: IndexVec<GlobalId, bool> = index_vec![false; count];
    let mut last_wave = 0;
    for caller in order {
        let mut own_wave = 0;
        for &callee in graph.callees(caller) {
            if let Some(wave) = waves[callee]
                && (is_likely_inlined[callee] || wave < NEAR_LEAVES)
            {
                own_wave = own_wave.max(wave + 1);
                is_awaited[callee] = true;
            }
        }
        waves[caller] = Some(own_wave);
        last_wave = last_wave.max(own_wave);
    }
    // The functions that nobody waits for include the largest. Together they keep every thread busy.
    let wave_of = |id: GlobalId| match waves[id] {
        Some(wave) if is_awaited[id] => wave,
        _ => last_wave,
    };
    functions.into_iter().map(wave_of).collect()
}

/// A function whose address is taken counts too, since the call through it may become direct.
fn references(module: &Module) -> Vec<Reference> {
    let mut references = Vec::new();
    for func in &module.functions {
        for id in func.all_insts() {
            func[id].for_each_operand(|&operand| {
                if let Operand::Global(callee, _) = operand
                    && matches!(module.globals[callee].definition, Definition::Code)
                {
                    references.push(Reference {
                        caller: func.global,
                        callee,
                    });
                }
            });
        }
    }
    references
}
