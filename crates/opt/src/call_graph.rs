//! Which functions refer to which.

use index_vec::{IndexVec, index_vec};
use limpide_analysis::Groups;
use limpide_ir::GlobalId;

/// An edge of the graph.
#[derive(Clone, Copy)]
pub struct Reference {
    pub caller: GlobalId,
    pub callee: GlobalId,
}

pub struct CallGraph {
    global_count: usize,
    callees: Groups<GlobalId, GlobalId>,
}

impl CallGraph {
    pub fn new(global_count: usize, references: &[Reference]) -> CallGraph {
        let mut callees = Groups::default();
        let pairs = references.iter().map(|edge| (edge.caller, edge.callee));
        callees.fill(global_count, pairs);
        CallGraph {
            global_count,
            callees,
        }
    }

    pub fn callees(&self, caller: GlobalId) -> &[GlobalId] {
        &self.callees[caller]
    }

    /// A depth-first search from the roots, which enters only the callees that pass `follows`. Each
    /// function comes after those that it leads to, unless they are on a cycle with it.
    pub fn postorder(
        &self,
        roots: &[GlobalId],
        follows: impl Fn(GlobalId) -> bool,
    ) -> Vec<GlobalId> {
        let mut seen: IndexVec<GlobalId, bool> = index_vec![false; self.global_count];
        let mut order = Vec::with_capacity(roots.len());
        let mut stack = Vec::new();
        for &root in roots {
            if seen[root] {
                continue;
            }
            seen[root] = true;
            stack.push((root, self.callees(root).iter()));
            while let Some((caller, remaining)) = stack.last_mut() {
                if let Some(&callee) = remaining.find(|&&callee| !seen[callee] && follows(callee)) {
                    seen[callee] = true;
                    stack.push((callee, self.callees(callee).iter()));
                } else {
                    order.push(*caller);
                    stack.pop();
                }
            }
        }
        order
    }
}

/// For each global, whether a chain of these calls leads from it back to it.
///
/// This is Kosaraju's algorithm for strongly connected components. Searching the reversed graph, in
/// the reverse postorder of the graph itself, finds one whole component at a time.
pub fn recursive_functions(global_count: usize, calls: &[Reference]) -> IndexVec<GlobalId, bool> {
    let roots: Vec<GlobalId> = calls.iter().map(|call| call.caller).collect();
    let order = CallGraph::new(global_count, calls).postorder(&roots, |_| true);
    let mut callers: Groups<GlobalId, GlobalId> = Groups::default();
    callers.fill(
        global_count,
        calls.iter().map(|call| (call.callee, call.caller)),
    );

    // A component is named by the member that its search started from.
    let mut components: IndexVec<GlobalId, Option<GlobalId>> = index_vec![None; global_count];
    let mut worklist = Vec::new();
    for &start in order.iter().rev() {
        worklist.push(start);
        while let Some(function) = worklist.pop() {
            if components[function].is_none() {
                components[function] = Some(start);
                worklist.extend_from_slice(&callers[function]);
            }
        }
    }
    let mut is_recursive = index_vec![false; global_count];
    for call in calls {
        if components[call.caller] == components[call.callee] {
            is_recursive[call.caller] = true;
        }
    }
    is_recursive
}
