//! Inline assembly that defines a symbol must stay in one place, since a copy would define the symbol again.

use crate::call_graph::{CallGraph, Reference};
use limpide_ir::{Attributes, GlobalId, Inst, Module};
use rustc_hash::FxHashSet;

/// The functions whose assembly may define a symbol, or that may get such assembly by inlining.
pub fn definers_of_symbols(module: &Module) -> FxHashSet<GlobalId> {
    let mut pending = Vec::new();
    let mut reversed_calls = Vec::new();
    for func in &module.functions {
        for id in func.all_insts() {
            match &func[id] {
                Inst::Asm(asm) if asm.defines_symbol() => pending.push(func.global),
                Inst::Call(call) if let Some(callee) = call.direct_callee() => {
                    reversed_calls.push(Reference {
                        caller: callee,
                        callee: func.global,
                    })
                }
                _ => {}
            }
        }
    }
    let callers = CallGraph::new(module.globals.len(), &reversed_calls);
    let mut found = FxHashSet::default();
    while let Some(function) = pending.pop() {
        if found.insert(function) && !module.globals[function].has(Attributes::NEVER_INLINE) {
            pending.extend(callers.callees(function));
        }
    }
    found
}
