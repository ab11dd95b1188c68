use crate::layout::{Link, Outline, Point, lay_out};
use crate::{Arrangement, Graph, Node, Shape, Table, dot, svg};

#[test]
fn nodes_never_overlap_or_leave_the_drawing() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..300 {
        let count = random.usize(1..25);
        let size = |_| Point::new(random.u8(20..150).into(), random.u8(20..80).into());
        let outlines: Vec<_> = (0..count)
            .map(size)
            .map(|size| Outline {
                size,
                is_oval: false,
            })
            .collect();
        let mut pairs: Vec<_> = (1..count)
            .map(|node| (random.usize(..node), node))
            .collect();
        pairs.extend(
            (0..round % 3 * count / 2).map(|_| (random.usize(..count), random.usize(..count))),
        );
        let links = pairs
            .iter()
            .map(|&(from, to)| Link {
                from,
                to,
                label: Point::default(),
            })
            .collect();
        let layout = lay_out(
            [Arrangement::Down, Arrangement::Right][round % 2],
            outlines.clone(),
            links,
        );
        assert!(
            layout
                .routes
                .iter()
                .all(|route| route.curve.len() >= 4 && route.curve.len() % 3 == 1)
        );
        for (index, (at, Outline { size, .. })) in layout.centres.iter().zip(&outlines).enumerate()
        {
            assert!(
                at.x - size.x / 2.0 > -0.1 && at.x + size.x / 2.0 < layout.size.x + 0.1,
                "round {round}"
            );
            assert!(
                at.y - size.y / 2.0 > -0.1 && at.y + size.y / 2.0 < layout.size.y + 0.1,
                "round {round}"
            );
            for (other, outline) in layout.centres[..index].iter().zip(&outlines) {
                let beside = (at.x - other.x).abs() * 2.0 >= size.x + outline.size.x;
                assert!(
                    beside || (at.y - other.y).abs() * 2.0 >= size.y + outline.size.y,
                    "round {round}"
                );
            }
        }
    }
}

#[test]
fn labels_stay_text() {
    let label = "</text><b a=\"\\\">&amp; \x1b é";
    let mut graph = Graph::new(label, Arrangement::Right);
    let node = graph.node(Node {
        id: label.into(),
        class: label.into(),
        ..Node::new(Shape::DoubleOval, label)
    });
    graph.edge(node, node).label = label.into();
    let picture = svg(std::slice::from_ref(&graph));
    let document = roxmltree::Document::parse(&picture).unwrap();
    let texts: Vec<_> = document
        .descendants()
        .filter(|it| it.has_tag_name("text"))
        .map(|it| it.text())
        .collect();
    assert_eq!(texts, [Some("</text><b a=\"\\\">&amp; \\u{1b} é"); 3]);
    assert!(
        dot(&[graph]).contains(r#"n0 -> n0 [label="</text><b a=\"\\\">&amp;amp; \\u{1b} é"];"#)
    );
}

#[test]
fn a_huge_graph_is_cut_with_a_note() {
    let mut graph = Graph::default();
    for node in 0..6000 {
        graph.node(Node::new(Shape::Box, "n"));
        graph.edge(node / 2, node);
    }
    assert!(svg(&[graph, Graph::default()]).contains("5000 of 6000 nodes"));
}

#[test]
fn columns_align_by_what_is_seen() {
    let mut table = Table::new(["name", "size", "note"]).indent(2).numeric([1]);
    table.row(["変数名", "8", ""]);
    table.row(["é", "12345", "x"]);
    let text = anstream::adapter::strip_str(&table.to_string()).to_string();
    assert_eq!(
        text,
        "  name     size  note\n  変数名      8\n  é       12345  x\n"
    );
}
