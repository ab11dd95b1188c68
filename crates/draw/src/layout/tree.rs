//! Tidy drawings of forests, after Reingold and Tilford: subtrees are pushed together until their contours touch, and
//! a parent is centred over its children. Merging two contours costs the height of the lower one, so this is linear.

use super::{GAP, GraphLayout, LAYER_GAP, Link, Outline, Point, Route, stack};

/// The left and right ends of a subtree's layers, deepest first, each to be moved by `shift`.
#[derive(Default)]
struct Contour {
    spans: Vec<(f32, f32)>,
    shift: f32,
}

impl Contour {
    /// Puts `next` to the right of this, and returns how far it moved.
    fn append(&mut self, mut next: Contour) -> f32 {
        let shared = self.spans.iter().rev().zip(next.spans.iter().rev());
        let needs = shared.map(|(left, right)| left.1 + self.shift + GAP - right.0 - next.shift);
        let distance = needs.reduce(f32::max).unwrap_or(0.0);
        next.shift += distance;
        if next.spans.len() > self.spans.len() {
            std::mem::swap(self, &mut next);
        }
        let change = next.shift - self.shift;
        for (kept, other) in self.spans.iter_mut().rev().zip(next.spans.iter().rev()) {
            *kept = (kept.0.min(other.0 + change), kept.1.max(other.1 + change));
        }
        distance
    }
}

/// `None` unless the graph is a forest with unlabelled edges.
pub fn lay_out(outlines: &[Outline], links: &[Link]) -> Option<GraphLayout> {
    // One more node, of no size, is the parent of the roots.
    let top = outlines.len();
    let mut parents = vec![top; top];
    let mut children = vec![Vec::new(); top + 1];
    for link in links {
        if link.label != Point::default()
            || std::mem::replace(&mut parents[link.to], link.from) != top
        {
            return None;
        }
        children[link.from].push(link.to);
    }
    children[top] = (0..top).filter(|&node| parents[node] == top).collect();
    let mut order = children[top].clone();
    let mut depths = vec![0; top + 1];
    let mut heights = vec![0.0_f32; top + 1];
    for index in 0..top {
        let node = *order.get(index)?;
        depths[node] = depths[parents[node]] + 1;
        heights[depths[node]] = heights[depths[node]].max(outlines[node].size.y);
        order.extend(&children[node]);
    }

    let mut xs = vec![0.0; top + 1];
    let mut contours: Vec<_> = (0..=top).map(|_| Contour::default()).collect();
    for &node in order.iter().rev().chain([&top]) {
        let mut contour = Contour::default();
        let mut last = 0.0;
        for &child in &children[node] {
            last = contour.append(std::mem::take(&mut contours[child]));
            xs[child] = last;
        }
        for &child in children[node].iter() {
            xs[child] -= last / 2.0;
        }
        contour.shift -= last / 2.0;
        let half = outlines
            .get(node)
            .map_or(0.0, |outline| outline.size.x / 2.0);
        contour
            .spans
            .push((-half - contour.shift, half - contour.shift));
        contours[node] = contour;
    }
    let Contour { spans, shift } = &contours[top];
    let (left, right) = spans
        .iter()
        .fold(spans[0], |all, span| (all.0.min(span.0), all.1.max(span.1)));
    xs[top] = -left - shift;
    for &node in order.iter() {
        xs[node] += xs[parents[node]];
    }

    let (ys, height) = stack(
        &heights[1..=order.last().map_or(0, |&node| depths[node])],
        LAYER_GAP,
    );
    let centres: Vec<_> = (0..top)
        .map(|node| Point::new(xs[node], ys[depths[node] - 1]))
        .collect();
    let port = |node: usize, side: f32| {
        Point::new(
            xs[node],
            centres[node].y + side * outlines[node].size.y / 2.0,
        )
    };
    let routes = links
        .iter()
        .map(|link| Route::straight(port(link.from, 1.0), port(link.to, -1.0)))
        .collect();
    Some(GraphLayout {
        centres,
        routes,
        size: Point::new(right - left, height),
    })
}
