//! Stack overflow as a clear error, on any target and at the same depth at every optimization level.
//!
//! A counter holds what is left of a budget. A caller takes the callee's cost from it before the call, when the frame
//! does not exist yet, and gives it back after. Only one function of each cycle of calls, and any that is very large,
//! is counted so; its cost includes the deepest chain of uncounted functions under it.

use super::{call, support};
use index_vec::{IndexVec, index_vec};
use limpide_abi::{STACK_BUDGET, frame_cost};
use limpide_ir::{Arg, Attributes, Function, GlobalId, Inst, Module, Operand, Type};

/// A chain of calls may take this much uncounted.
const UNCOUNTED_BYTES: u64 = 1 << 16;
/// Inlining moves slots into the caller's frame, where they stay through its recursion, so larger ones forbid it.
const INLINED_SLOT_BYTES: u64 = 64;

#[derive(Clone, Default)]
struct Caller {
    callees: Vec<GlobalId>,
    slot_bytes: u64,
    cost: u64,
    entered: bool,
    finished: bool,
    counted: bool,
}

fn direct_callee(inst: &Inst) -> Option<GlobalId> {
    if let Inst::Call(call) = inst {
        call.direct_callee()
    } else {
        None
    }
}

fn node(module: &Module, func: &Function) -> Caller {
    let slot_bytes = func
        .slots
        .iter()
        .map(|slot| slot.size.next_multiple_of(8))
        .sum();
    let callees = func
        .all_insts()
        .filter_map(|id| direct_callee(&func[id]))
        .collect();
    Caller {
        callees,
        slot_bytes,
        cost: frame_cost(module.target, func.vars.len() as u64, slot_bytes),
        ..Caller::default()
    }
}

/// A depth-first walk of the call graph: every cycle has an edge to a function that is not finished.
fn measure(module: &Module) -> IndexVec<GlobalId, Caller> {
    let mut nodes = index_vec![Caller::default(); module.globals.len()];
    let checked = || {
        module
            .functions
            .iter()
            .filter(|func| module.globals[func.global].has(Attributes::STACK_CHECKED))
    };
    for func in checked() {
        nodes[func.global] = node(module, func);
    }
    let mut pending: Vec<_> = checked().map(|func| (func.global, false)).collect();
    while let Some((id, leaving)) = pending.pop() {
        if leaving {
            let uncounted = || {
                nodes[id]
                    .callees
                    .iter()
                    .map(|&callee| &nodes[callee])
                    .filter(|callee| !callee.counted)
            };
            let inlined: u64 = uncounted()
                .map(|it| it.slot_bytes)
                .filter(|&bytes| bytes <= INLINED_SLOT_BYTES)
                .sum();
            let below = uncounted().map(|callee| callee.cost).max().unwrap_or(0);
            let node = &mut nodes[id];
            node.cost += below + inlined;
            node.counted |= node.cost > UNCOUNTED_BYTES;
            node.finished = true;
        } else if std::mem::replace(&mut nodes[id].entered, true) {
            nodes[id].counted |= !nodes[id].finished;
        } else {
            pending.push((id, true));
            pending.extend(nodes[id].callees.iter().map(|&callee| (callee, false)));
        }
    }
    nodes
}

pub(super) fn add_checks(module: &mut Module) {
    let nodes = measure(module);
    for (global, node) in module.globals.iter_mut().zip(&nodes) {
        global.attributes.remove(Attributes::STACK_CHECKED);
        if node.counted || node.slot_bytes > INLINED_SLOT_BYTES {
            global.attributes |= Attributes::NEVER_INLINE;
        }
    }
    if !nodes.iter().any(|node| node.counted) {
        return;
    }
    let enter = support(module, "enter");
    let leave = support(module, "leave");
    let number = |value: u64| Arg::scalar(Type::I32, Operand::Int(value as i64));
    for func in &mut module.functions {
        for id in func.all_insts().collect::<Vec<_>>() {
            let Some(callee) = direct_callee(&func[id]).filter(|&callee| nodes[callee].counted)
            else {
                continue;
            };
            let cost = number(nodes[callee].cost.min(STACK_BUDGET + 1));
            func.insert_before(id, call(enter, &[cost, number(STACK_BUDGET)], &[]));
            func.insert_after(id, call(leave, &[cost], &[]));
        }
    }
}
