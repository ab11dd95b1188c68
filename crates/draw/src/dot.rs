//! Graphs in Graphviz's language. Nothing is left out, however large they are.

use crate::graph::{Arrangement, Edge, Graph, Node, Shape, Stroke};
use crate::text::printable;

/// One document, with a cluster for each graph if there are several.
pub fn dot(graphs: &[Graph]) -> String {
    let mut text = String::from("digraph {\n  labelloc=t; fontname=monospace;\n");
    text += "  node [fontname=monospace]; edge [fontname=monospace];\n";
    match graphs.first().map(|graph| graph.arrangement) {
        Some(Arrangement::Right) => text += "  rankdir=LR;\n",
        Some(Arrangement::Ring) => text += "  layout=circo; edge [dir=none];\n",
        _ => text += "  ordering=out;\n",
    }
    let mut first = 0;
    for (index, graph) in graphs.iter().enumerate() {
        let mut body = format!("  label=\"{}\";\n", quoted(&graph.title));
        body.extend(
            graph
                .nodes
                .iter()
                .zip(first..)
                .map(|(it, number)| node(it, number)),
        );
        body.extend(graph.edges.iter().map(|it| edge(it, first)));
        text += &if graphs.len() > 1 {
            format!("  subgraph cluster_{index} {{\n{body}  }}\n")
        } else {
            body
        };
        first += graph.nodes.len();
    }
    text + "}\n"
}

fn node(node: &Node, number: usize) -> String {
    let lines = node.lines.iter().map(|line| quoted(line));
    let label = match node.has_heading() {
        true => lines.map(|line| line + "\\l").collect(),
        false => lines.collect::<Vec<_>>().join("\\n"),
    };
    let shape = match node.shape {
        Shape::Box => "box",
        Shape::Oval => "ellipse",
        Shape::DoubleOval => "ellipse, peripheries=2",
        Shape::Plain => "plaintext",
    };
    let style = match (node.fill(), node.stroke) {
        (Some(fill), it) => format!(", style=\"filled,{}\", fillcolor=\"{fill}\"", stroke(it)),
        (None, Stroke::Solid) => String::new(),
        (None, it) => format!(", style={}", stroke(it)),
    };
    format!("  n{number} [label=\"{label}\", shape={shape}{style}];\n")
}

fn edge(edge: &Edge, first: usize) -> String {
    let label = (!edge.label.is_empty()).then(|| format!(" [label=\"{}\"]", quoted(&edge.label)));
    let style = (edge.stroke != Stroke::Solid).then(|| format!(" [style={}]", stroke(edge.stroke)));
    let attributes: String = label.into_iter().chain(style).collect();
    format!(
        "  n{} -> n{}{attributes};\n",
        first + edge.from,
        first + edge.to
    )
}

fn stroke(stroke: Stroke) -> &'static str {
    match stroke {
        Stroke::Solid => "solid",
        Stroke::Dashed => "dashed",
        Stroke::Dotted => "dotted",
    }
}

/// Graphviz reads entities such as `&lt;` in labels, so the ampersand needs one too.
fn quoted(text: &str) -> String {
    printable(text)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
