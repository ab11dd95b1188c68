//! Trees of labels, stored flat in preorder so that no depth needs recursion.

use crate::lens::place;
use crate::{At, Printout, View};
use limpide_draw::text::{FAINT, LABEL, paint, printable};
use limpide_draw::{Graph, Node, Shape};
use serde::Serialize;

/// Deeper nodes are indented no further, and say their depth instead.
const DEEPEST_INDENT: usize = 60;

#[derive(Default, Serialize)]
pub struct Tree {
    /// The first is the root.
    pub nodes: Vec<TreeNode>,
}

#[derive(Default, Serialize)]
pub struct TreeNode {
    pub label: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<String>,
    pub at: Option<At>,
    pub children: Vec<usize>,
    #[serde(skip)]
    pub parent: Option<usize>,
}

impl TreeNode {
    pub fn new(label: impl Into<String>, at: Option<At>) -> TreeNode {
        TreeNode {
            label: label.into(),
            at,
            ..TreeNode::default()
        }
    }
}

impl Tree {
    /// Unfolds trees from their roots: `expand` gives an item's node and its children.
    pub fn grow<T>(roots: Vec<T>, mut expand: impl FnMut(T) -> (TreeNode, Vec<T>)) -> Tree {
        let mut nodes: Vec<TreeNode> = Vec::new();
        let mut pending: Vec<_> = roots.into_iter().rev().map(|root| (None, root)).collect();
        while let Some((parent, item)) = pending.pop() {
            let index = nodes.len();
            let (node, children) = expand(item);
            nodes.push(TreeNode { parent, ..node });
            if let Some(parent) = parent {
                nodes[parent].children.push(index);
            }
            pending.extend(children.into_iter().rev().map(|child| (Some(index), child)));
        }
        Tree { nodes }
    }

    fn is_last_child(&self, index: usize) -> bool {
        self.nodes[index]
            .parent
            .is_some_and(|parent| self.nodes[parent].children.last() == Some(&index))
    }

    /// For each node, the lines that join it to its parent.
    pub fn branches(&self) -> impl Iterator<Item = String> {
        let mut path: Vec<usize> = Vec::new();
        self.nodes.iter().enumerate().map(move |(index, node)| {
            while path.pop_if(|last| Some(*last) != node.parent).is_some() {}
            path.push(index);
            let steps = path[1..].iter().take(DEEPEST_INDENT).map(|&step| {
                match (step == index, self.is_last_child(step)) {
                    (true, true) => "└─ ",
                    (true, false) => "├─ ",
                    (false, true) => "   ",
                    (false, false) => "│  ",
                }
            });
            let depth =
                (path.len() > DEEPEST_INDENT + 1).then(|| format!("(depth {}) ", path.len() - 1));
            steps.chain(depth.as_deref()).collect()
        })
    }
}

impl View for Tree {
    fn printout(&self) -> Printout {
        let line = |(branch, node): (String, &TreeNode)| {
            let ty = node
                .ty
                .as_ref()
                .map_or(String::new(), |ty| paint(LABEL, &format!(" : {ty}")));
            let at = node.at.as_ref().map_or(String::new(), |_| {
                paint(FAINT, &format!("  {}", place(&node.at)))
            });
            format!(
                "{}{}{ty}{at}\n",
                paint(FAINT, &branch),
                printable(&node.label)
            )
        };
        Printout::default().listing(self.branches().zip(&self.nodes).map(line).collect())
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut graph = Graph::default();
        for (index, node) in self.nodes.iter().enumerate() {
            let label = node
                .ty
                .as_ref()
                .map_or_else(|| node.label.clone(), |ty| format!("{} : {ty}", node.label));
            let colour = node.children.is_empty().then_some(10);
            graph.node(Node {
                id: index.to_string(),
                colour,
                ..Node::new(Shape::Box, label)
            });
            for &child in &node.children {
                graph.edge(index, child);
            }
        }
        vec![graph]
    }

    fn term(&self) -> String {
        let mut text = String::new();
        for (index, node) in self.nodes.iter().enumerate() {
            text += &printable(&node.label);
            if !node.children.is_empty() {
                text += "(";
                continue;
            }
            let ancestors = std::iter::successors(Some(index), |&it| self.nodes[it].parent);
            text.extend(
                ancestors
                    .take_while(|&it| self.is_last_child(it))
                    .map(|_| ')'),
            );
            text += if index + 1 < self.nodes.len() {
                ", "
            } else {
                ""
            };
        }
        text
    }
}
