//! Graphs as SVG, in a monospaced font so that text can be measured without one.
//!
//! The document has no `id` and its style applies only inside it, so a page can hold many. A page may set the colours
//! `--ink` and `--paper`. What is too large to be read is cut, and the drawing says so.

use crate::graph::{Arrangement, Edge, Graph, Node, Shape, Stroke};
use crate::layout::{Link, Outline, Point, Route, lay_out};
use crate::text::{markup, width};

const CHARACTER: f32 = 7.3;
const LINE: f32 = 16.0;
const MARGIN: f32 = 16.0;
const MOST_NODES: usize = 5_000;
const MOST_NODES_IN_RING: usize = 150;
const MOST_EDGES: usize = 20_000;
const MOST_LINES: usize = 60;
const MOST_CHARACTERS: usize = 100;

const STYLE: &str = ":where(.drawing){font:12px 'DejaVu Sans Mono',Menlo,monospace;background:var(--paper,#fff)}\
.drawing text{fill:var(--ink,#222);white-space:pre}.drawing .coloured text{fill:#222}\
.drawing .heading{font-weight:bold}.drawing .centred{text-anchor:middle}\
.drawing .outline,.drawing .line{stroke:var(--ink,#444)}.drawing .head{fill:var(--ink,#444)}\
.drawing .node:not(.coloured) .outline,.drawing .backing{fill:var(--paper,#fff)}";

/// One document, with the graphs one under the other.
pub fn svg(graphs: &[Graph]) -> String {
    let mut body = String::new();
    let mut extent = Point::new(2.0 * MARGIN, MARGIN);
    for graph in graphs {
        let (picture, size, note) = picture(graph);
        for (caption, class) in [(&graph.title, "heading"), (&note, "note")] {
            if !caption.is_empty() {
                body += &text(caption, Point::new(MARGIN, extent.y + LINE / 2.0), class);
                extent = Point::new(
                    extent.x.max(measure(caption).x + 2.0 * MARGIN),
                    extent.y + 1.5 * LINE,
                );
            }
        }
        body += &format!(
            "<g transform=\"translate({MARGIN} {:.0})\">\n{picture}</g>\n",
            extent.y
        );
        extent = Point::new(
            extent.x.max(size.x + 2.0 * MARGIN),
            extent.y + size.y + MARGIN,
        );
    }
    let Point { x, y } = extent;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"drawing\" width=\"{x:.0}\" height=\"{y:.0}\" \
         viewBox=\"0 0 {x:.0} {y:.0}\" font-family=\"monospace\" font-size=\"12\" xml:space=\"preserve\">\n\
         <style>{STYLE}</style>\n{body}</svg>\n"
    )
}

/// The elements of one graph, their size, and what was left out.
fn picture(graph: &Graph) -> (String, Point, String) {
    let is_ring = graph.arrangement == Arrangement::Ring;
    let most = if is_ring {
        MOST_NODES_IN_RING
    } else {
        MOST_NODES
    };
    let nodes: Vec<_> = graph.nodes.iter().take(most).map(abridged).collect();
    let edges: Vec<_> = graph
        .edges
        .iter()
        .filter(|edge| edge.from.max(edge.to) < most)
        .take(MOST_EDGES)
        .collect();
    let outlines: Vec<_> = nodes.iter().map(outline).collect();
    let links = edges.iter().map(|edge| Link {
        from: edge.from,
        to: edge.to,
        label: measure(&cut(&edge.label)),
    });
    let layout = lay_out(graph.arrangement, outlines.clone(), links.collect());

    let drawn: Vec<_> = edges
        .iter()
        .zip(&layout.routes)
        .filter(|(_, route)| !route.curve.is_empty())
        .collect();
    let mut picture: String = drawn
        .iter()
        .map(|(it, route)| edge(graph, it, route))
        .collect();
    picture.extend(
        nodes
            .iter()
            .zip(&outlines)
            .zip(&layout.centres)
            .map(|((it, outline), &at)| node(it, outline, at)),
    );
    let shown = (nodes.len(), drawn.len());
    let all = (graph.nodes.len(), graph.edges.len());
    let note = (shown != all).then(|| {
        format!(
            "Too large to draw whole: {} of {} nodes, {} of {} edges. DOT has all.",
            shown.0, all.0, shown.1, all.1
        )
    });
    (picture, layout.size, note.unwrap_or_default())
}

fn cut(line: &str) -> String {
    line.char_indices()
        .nth(MOST_CHARACTERS)
        .map_or_else(|| line.into(), |(end, _)| format!("{}…", &line[..end]))
}

fn abridged(node: &Node) -> Node {
    let mut lines: Vec<_> = node.lines.iter().map(|line| cut(line)).collect();
    if lines.len() > MOST_LINES {
        let hidden = MOST_LINES - 3..lines.len() - 2;
        lines.splice(hidden.clone(), [format!("… {} more lines", hidden.len())]);
    }
    Node {
        lines,
        id: node.id.clone(),
        class: node.class.clone(),
        ..*node
    }
}

fn measure(line: &str) -> Point {
    if line.is_empty() {
        Point::default()
    } else {
        Point::new(width(line) as f32 * CHARACTER + 4.0, LINE)
    }
}

fn outline(node: &Node) -> Outline {
    let x = node
        .lines
        .iter()
        .map(|it| measure(it).x)
        .fold(0.0, f32::max);
    let y = node.lines.len() as f32 * LINE;
    let oval = |rim: f32| Point::new((x * 1.2 + rim).max(y * 1.3 + rim), y * 1.3 + rim);
    let size = match node.shape {
        Shape::Box => Point::new(x + 12.0, y + 10.0),
        Shape::Plain => Point::new(x + 4.0, y + 4.0),
        Shape::Oval => oval(12.0),
        Shape::DoubleOval => oval(19.0),
    };
    Outline {
        size,
        is_oval: matches!(node.shape, Shape::Oval | Shape::DoubleOval),
    }
}

fn node(node: &Node, &Outline { size, .. }: &Outline, at: Point) -> String {
    let look = format!(
        "class=\"outline\" fill=\"{}\" stroke=\"#444\"{}",
        node.fill().unwrap_or("#fff"),
        dashes(node.stroke)
    );
    let oval = |inset: f32| {
        let rx = size.x / 2.0 - inset;
        let ry = size.y / 2.0 - inset;
        format!(
            "<ellipse cx=\"{:.1}\" cy=\"{:.1}\" rx=\"{rx:.1}\" ry=\"{ry:.1}\" {look}/>",
            at.x, at.y
        )
    };
    let mut body = match node.shape {
        Shape::Box => rectangle(at, size, &look),
        Shape::Oval => oval(0.0),
        Shape::DoubleOval => oval(0.0) + &oval(3.5),
        Shape::Plain => String::new(),
    };
    for (index, line) in node.lines.iter().enumerate() {
        let y = at.y + (index as f32 - (node.lines.len() - 1) as f32 / 2.0) * LINE;
        body += &match node.has_heading() {
            true => text(
                line,
                Point::new(at.x - size.x / 2.0 + 8.0, y),
                if index == 0 { "heading" } else { "row" },
            ),
            false => text(line, Point::new(at.x, y), "centred"),
        };
    }
    let coloured = if node.colour.is_some() {
        " coloured"
    } else {
        ""
    };
    format!(
        "<g class=\"node{coloured} {}\" data-id=\"{}\">{body}</g>\n",
        markup(&node.class),
        markup(&node.id)
    )
}

fn edge(graph: &Graph, edge: &Edge, Route { curve, label }: &Route) -> String {
    let spell = |point: &Point| format!(" {:.1},{:.1}", point.x, point.y);
    let path: String = curve[1..].iter().map(spell).collect();
    let start = spell(&curve[0]);
    let dashes = dashes(edge.stroke);
    let mut body = format!(
        "<path class=\"line\" d=\"M{start} C{path}\" fill=\"none\" stroke=\"#444\"{dashes}/>"
    );
    if graph.arrangement != Arrangement::Ring {
        let before = curve[curve.len() - 2];
        let tip = curve[curve.len() - 1];
        let heading = (tip.y - before.y).atan2(tip.x - before.x);
        let barb = |turn: f32| {
            Point::new(
                tip.x - 8.0 * (heading + turn).cos(),
                tip.y - 8.0 * (heading + turn).sin(),
            )
        };
        let corners: String = [tip, barb(0.4), barb(-0.4)].iter().map(spell).collect();
        body += &format!("<path class=\"head\" d=\"M{corners}z\"/>");
    }
    if !edge.label.is_empty() {
        let words = cut(&edge.label);
        body += &rectangle(*label, measure(&words), "class=\"backing\" fill=\"#fff\"");
        body += &text(&words, *label, "centred");
    }
    let [class, from, to] = [
        &edge.class,
        &graph.nodes[edge.from].id,
        &graph.nodes[edge.to].id,
    ]
    .map(|it| markup(it));
    format!("<g class=\"edge {class}\" data-from=\"{from}\" data-to=\"{to}\">{body}</g>\n")
}

fn rectangle(centre: Point, size: Point, look: &str) -> String {
    let x = centre.x - size.x / 2.0;
    let y = centre.y - size.y / 2.0;
    format!(
        "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{:.1}\" height=\"{:.1}\" rx=\"4\" {look}/>",
        size.x, size.y
    )
}

/// `at` is halfway up the line.
fn text(line: &str, at: Point, class: &str) -> String {
    format!(
        "<text x=\"{:.1}\" y=\"{:.1}\" class=\"{class}\">{}</text>",
        at.x,
        at.y + 4.0,
        markup(line)
    )
}

fn dashes(stroke: Stroke) -> &'static str {
    match stroke {
        Stroke::Solid => "",
        Stroke::Dashed => " stroke-dasharray=\"6 4\"",
        Stroke::Dotted => " stroke-dasharray=\"2 3\"",
    }
}
