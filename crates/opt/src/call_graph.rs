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
