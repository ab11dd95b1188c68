//! What a drawing shows, apart from where things go.

/// Pale colours that black text is legible on, for [`Node::colour`].
const PALETTE: [&str; 16] = [
    "#a6cee3", "#b2df8a", "#fdbf6f", "#cab2d6", "#fb9a99", "#ffff99", "#8dd3c7", "#fccde5",
    "#d9b38c", "#80b1d3", "#ccebc5", "#e5c8ff", "#ffd92f", "#b3de69", "#f4a582", "#d9d9d9",
];

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Arrangement {
    /// In layers from the top. A tree keeps the order of its edges, and centres each parent over its children.
    #[default]
    Down,
    /// In layers from the left, as automata are drawn.
    Right,
    /// Around a circle, with edges that have no direction.
    Ring,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Shape {
    /// The first line is a heading if others follow; those are aligned to the left.
    #[default]
    Box,
    Oval,
    /// An accepting state.
    DoubleOval,
    /// Text without an outline.
    Plain,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Stroke {
    #[default]
    Solid,
    Dashed,
    Dotted,
}

#[derive(Clone, Default, Debug)]
pub struct Node {
    pub lines: Vec<String>,
    pub shape: Shape,
    pub stroke: Stroke,
    /// Nodes with equal numbers get the same fill.
    pub colour: Option<usize>,
    /// In SVG, the node's `data-id` and further classes, by which a page finds it.
    pub id: String,
    pub class: String,
}

impl Node {
    pub fn new(shape: Shape, label: impl Into<String>) -> Node {
        Node {
            lines: vec![label.into()],
            shape,
            ..Node::default()
        }
    }

    pub(crate) fn fill(&self) -> Option<&'static str> {
        self.colour.map(|colour| PALETTE[colour % PALETTE.len()])
    }

    pub(crate) fn has_heading(&self) -> bool {
        self.shape == Shape::Box && self.lines.len() > 1
    }
}

#[derive(Clone, Default, Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub stroke: Stroke,
    pub class: String,
}

/// Nodes are known by their index. Put the entry or the root first: it goes at the top.
#[derive(Clone, Default, Debug)]
pub struct Graph {
    pub title: String,
    pub arrangement: Arrangement,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

impl Graph {
    pub fn new(title: impl Into<String>, arrangement: Arrangement) -> Graph {
        Graph {
            title: title.into(),
            arrangement,
            ..Graph::default()
        }
    }

    pub fn node(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Returns the edge, for a label or a stroke to be set.
    pub fn edge(&mut self, from: usize, to: usize) -> &mut Edge {
        self.edges.push_mut(Edge {
            from,
            to,
            ..Edge::default()
        })
    }
}
