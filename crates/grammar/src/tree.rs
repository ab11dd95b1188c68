//! Derivation trees, in an arena. They may be as deep as the input is long, so nothing recurses on them.

use crate::{Grammar, RuleId, Sym};
use index_vec::IndexVec;
use smallvec::SmallVec;

index_vec::define_index_type! {
    pub struct NodeId = u32;
}

#[derive(Clone, Debug)]
pub struct Node {
    pub symbol: Sym,
    /// None for a terminal, and for a non-terminal that is not expanded.
    pub rule: Option<RuleId>,
    pub children: SmallVec<[NodeId; 4]>,
    /// The index in the input of the first token that the node covers, or of the next if it covers none.
    pub token: usize,
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub nodes: IndexVec<NodeId, Node>,
    pub root: NodeId,
}

/// A moment of a walk from left to right: it has been through `position` children of `node`.
#[derive(Clone, Copy)]
pub struct Visit {
    pub node: NodeId,
    pub position: usize,
    pub depth: usize,
}

impl Tree {
    /// The root is the first node made, until it is set.
    pub(crate) fn new() -> Tree {
        Tree {
            nodes: IndexVec::new(),
            root: NodeId::new(0),
        }
    }

    pub(crate) fn leaf(&mut self, symbol: Sym, token: usize) -> NodeId {
        self.nodes.push(Node {
            symbol,
            rule: None,
            children: SmallVec::new(),
            token,
        })
    }

    /// Gives a leaf the children of a rule.
    pub(crate) fn expand(&mut self, grammar: &Grammar, node: NodeId, rule: RuleId) {
        let children = grammar.rules[rule]
            .right
            .iter()
            .map(|&symbol| self.leaf(symbol, 0))
            .collect();
        self.nodes[node].rule = Some(rule);
        self.nodes[node].children = children;
    }

    /// Replaces the nodes on top of a stack by a new root above them.
    pub(crate) fn reduce(
        &mut self,
        grammar: &Grammar,
        stack: &mut Vec<NodeId>,
        rule: RuleId,
        next_token: usize,
    ) {
        let children: SmallVec<_> = stack
            .drain(stack.len() - grammar.rules[rule].right.len()..)
            .collect();
        let token = children
            .first()
            .map_or(next_token, |&child: &NodeId| self.nodes[child].token);
        self.root = self.nodes.push(Node {
            symbol: grammar.rules[rule].left,
            rule: Some(rule),
            children,
            token,
        });
        stack.push(self.root);
    }

    /// Visits each node before each of its children, and after the last.
    pub fn walk(&self) -> impl Iterator<Item = Visit> {
        let mut pending = vec![Visit {
            node: self.root,
            position: 0,
            depth: 0,
        }];
        std::iter::from_fn(move || {
            let visit = pending.pop()?;
            if let Some(&child) = self.nodes[visit.node].children.get(visit.position) {
                pending.push(Visit {
                    position: visit.position + 1,
                    ..visit
                });
                pending.push(Visit {
                    node: child,
                    position: 0,
                    depth: visit.depth + 1,
                });
            }
            Some(visit)
        })
    }

    /// The symbols of the leaves.
    pub fn frontier(&self) -> Vec<Sym> {
        self.walk()
            .map(|it| &self.nodes[it.node])
            .filter(|node| node.rule.is_none())
            .map(|node| node.symbol)
            .collect()
    }

    /// `E[ E[ E + E ] * E ]`.
    pub fn bracketed(&self, grammar: &Grammar) -> String {
        let mut words = Vec::new();
        for Visit { node, position, .. } in self.walk() {
            let node = &self.nodes[node];
            if position == 0 {
                words.push(format!(
                    "{}{}",
                    grammar.name(node.symbol),
                    if node.rule.is_some() { "[" } else { "" }
                ));
            }
            if node.rule.is_some() && position == node.children.len() {
                words.push(if position == 0 { "ε ]" } else { "]" }.into());
            }
        }
        words.join(" ")
    }
}
