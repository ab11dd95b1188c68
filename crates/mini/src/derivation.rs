//! The derivation tree: every token under the grammar rules that read it. The parser builds it only on request.

use index_vec::{IndexVec, define_index_type};

define_index_type! { pub struct NodeId = u32; }

#[derive(Clone, Debug)]
pub enum Node {
    /// An index into the tokens that were parsed.
    Token(usize),
    /// A nonterminal of the grammar in the manual, and what it derives.
    Rule(&'static str, Vec<NodeId>),
}

#[derive(Clone, Debug, Default)]
pub struct Derivation {
    /// Each comes after its children.
    pub nodes: IndexVec<NodeId, Node>,
    /// The nodes that have no parent yet.
    loose: Vec<NodeId>,
}

impl Derivation {
    pub fn root(&self) -> NodeId {
        self.nodes.last_idx()
    }

    pub(crate) fn mark(&self) -> usize {
        self.loose.len()
    }

    pub(crate) fn shift(&mut self, token: usize) {
        self.loose.push(self.nodes.push(Node::Token(token)));
    }

    /// Puts all that was read since `mark` under one rule. Doing so again with the same mark is left recursion.
    pub(crate) fn reduce(&mut self, mark: usize, rule: &'static str) {
        let children = self.loose.split_off(mark);
        self.loose.push(self.nodes.push(Node::Rule(rule, children)));
    }
}
