//! The tree of a function's lexical scopes and inlined calls, and the addresses that each covers.

use super::code::{CodeRange, DebugCode, InstanceCode, ScopeCode};
use super::{Instance, Records, ScopeRef};
use index_vec::{IndexVec, define_index_type};
use limpide_source::{Loc, Span};

define_index_type! {
    /// Numbers the scopes of all instances together. A scope's number is greater than its parent's.
    pub struct ScopeNumber = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

#[derive(Clone, Copy)]
struct ScopeNode {
    scope: ScopeRef,
    /// The root is its own.
    parent: ScopeNumber,
}

pub struct ScopeTree<'a> {
    records: &'a Records,
    /// The number of each instance's body.
    bodies: IndexVec<Instance, ScopeNumber>,
    nodes: IndexVec<ScopeNumber, ScopeNode>,
}

impl<'a> ScopeTree<'a> {
    pub const ROOT: ScopeNumber = ScopeNumber::from_raw_unchecked(0);

    pub fn new(records: &'a Records) -> Self {
        let mut tree = ScopeTree {
            records,
            bodies: IndexVec::new(),
            nodes: IndexVec::new(),
        };
        for (instance, data) in records.instances.iter_enumerated() {
            tree.bodies.push(tree.nodes.next_idx());
            for index in 0..data.scope_parents.len() as u32 {
                let scope = ScopeRef { instance, index };
                let parent = records.parent(scope);
                let parent = parent.map_or(Self::ROOT, |parent| tree.number(parent));
                tree.nodes.push(ScopeNode { scope, parent });
            }
        }
        tree
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn number(&self, scope: ScopeRef) -> ScopeNumber {
        self.bodies[scope.instance] + scope.index as usize
    }

    pub fn scope(&self, number: ScopeNumber) -> ScopeRef {
        self.nodes[number].scope
    }

    /// Lets each scope's entry take in those of the scopes within it.
    pub fn gather<T: Copy>(&self, table: &mut IndexVec<ScopeNumber, T>, join: impl Fn(T, T) -> T) {
        for (number, node) in self.nodes.iter_enumerated().rev() {
            table[node.parent] = join(table[node.parent], table[number]);
        }
    }
}

/// A place where control may enter a scope. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScopeEntry {
    /// Earlier in the flow of control, and more fit to stop at, is less.
    pub rank: u64,
    pub offset: u32,
}

#[derive(Clone, Copy)]
struct ScopeRange {
    scope: ScopeNumber,
    range: CodeRange,
}

/// Is told the innermost scope of each stretch of code, in order.
pub struct ScopeRanges<'a> {
    tree: &'a ScopeTree<'a>,
    current: ScopeNumber,
    /// For the current scope and those around it, where their latest ranges began.
    starts: IndexVec<ScopeNumber, u32>,
    entries: IndexVec<ScopeNumber, ScopeEntry>,
    ranges: Vec<ScopeRange>,
}

impl<'a> ScopeRanges<'a> {
    pub fn new(tree: &'a ScopeTree<'a>) -> Self {
        let never = ScopeEntry {
            rank: u64::MAX,
            offset: 0,
        };
        ScopeRanges {
            tree,
            current: ScopeTree::ROOT,
            starts: index_vec::index_vec![0; tree.count()],
            entries: index_vec::index_vec![never; tree.count()],
            ranges: Vec::new(),
        }
    }

    /// The code from this entry on lies in `scope`. There must be some.
    pub fn enter(&mut self, scope: ScopeNumber, entry: ScopeEntry) {
        self.entries[scope] = self.entries[scope].min(entry);
        self.move_to(scope, entry.offset);
    }

    /// Climbs from both scopes to their common ancestor, ending the ranges on one side and starting them on the other.
    fn move_to(&mut self, scope: ScopeNumber, offset: u32) {
        let mut left = std::mem::replace(&mut self.current, scope);
        let mut entered = scope;
        while left != entered {
            if left > entered {
                self.end_range(left, offset);
                left = self.tree.nodes[left].parent;
            } else {
                self.starts[entered] = offset;
                entered = self.tree.nodes[entered].parent;
            }
        }
    }

    fn end_range(&mut self, scope: ScopeNumber, end: u32) {
        let start = self.starts[scope];
        let range = CodeRange { start, end };
        self.ranges.push(ScopeRange { scope, range });
    }

    /// Fills in the instances, scopes and ranges of a function whose code stops at `end`.
    pub fn finish(mut self, end: u32, out: &mut DebugCode) {
        self.move_to(ScopeTree::ROOT, end);
        self.end_range(ScopeTree::ROOT, end);
        self.tree.gather(&mut self.entries, ScopeEntry::min);
        self.entries[ScopeTree::ROOT].offset = 0;

        self.ranges.sort_by_key(|it| it.scope);
        for of_scope in self.ranges.chunk_by(|one, next| one.scope == next.scope) {
            let number = of_scope[0].scope;
            let first = out.ranges.len();
            out.ranges.extend(of_scope.iter().map(|it| it.range));
            out.scopes.push(ScopeCode {
                scope: self.tree.scope(number),
                ranges: Span::new(first, out.ranges.len()),
                entry: self.entries[number].offset,
            });
        }
        for instance in &self.tree.records.instances {
            out.instances.push(InstanceCode {
                function: instance.function,
                called_at: instance.call.map_or(Loc::NONE, |call| call.at),
                called_in: instance.call.and_then(|call| call.scope),
            });
        }
    }
}
