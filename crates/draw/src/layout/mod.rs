//! Where nodes and edges go. The algorithms see only sizes, and lay out from the top; a drawing that runs from the
//! left is the same one mirrored in the diagonal.

mod layers;
mod ring;
mod tree;

use crate::graph::Arrangement;

/// Between neighbours in a layer, and between layers.
const GAP: f32 = 18.0;
const LAYER_GAP: f32 = 36.0;
/// How far an edge from a node to itself reaches out.
const LOOP_REACH: f32 = 26.0;

/// A position, or a size.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub fn new(x: f32, y: f32) -> Point {
        Point { x, y }
    }

    fn mirror(&mut self) {
        *self = Point::new(self.y, self.x);
    }

    fn towards(self, other: Point, share: f32) -> Point {
        Point::new(
            self.x + (other.x - self.x) * share,
            self.y + (other.y - self.y) * share,
        )
    }
}

#[derive(Clone, Copy)]
pub struct Outline {
    pub size: Point,
    pub is_oval: bool,
}

impl Outline {
    /// Where the line from the centre to `target` crosses the outline.
    fn exit(self, centre: Point, target: Point) -> Point {
        let x = (target.x - centre.x).abs() / self.size.x;
        let y = (target.y - centre.y).abs() / self.size.y;
        let reach = if self.is_oval { x.hypot(y) } else { x.max(y) };
        centre.towards(target, 0.5 / reach.max(0.5))
    }
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// The size of the label: zero without one.
    pub label: Point,
}

#[derive(Clone, Default)]
pub struct Route {
    /// A start, then three points for each cubic Bézier curve. Empty if the edge is left out.
    pub curve: Vec<Point>,
    /// The centre of the label.
    pub label: Point,
}

impl Route {
    fn straight(start: Point, end: Point) -> Route {
        let curve = vec![start, start.towards(end, 0.3), start.towards(end, 0.7), end];
        Route {
            curve,
            label: start.towards(end, 0.5),
        }
    }

    /// From a node to itself, on its right.
    fn around(outline: Outline, centre: Point, label: Point) -> Route {
        let far = centre.x + outline.size.x / 2.0 + LOOP_REACH;
        let [above, below] = [-18.0, 18.0].map(|rise| Point::new(far, centre.y + rise));
        let curve = vec![
            outline.exit(centre, above),
            above,
            below,
            outline.exit(centre, below),
        ];
        Route {
            curve,
            label: Point::new(far + label.x / 2.0, centre.y),
        }
    }
}

/// Nothing has a negative coordinate.
pub struct GraphLayout {
    pub centres: Vec<Point>,
    pub routes: Vec<Route>,
    pub size: Point,
}

pub fn lay_out(
    arrangement: Arrangement,
    mut outlines: Vec<Outline>,
    mut links: Vec<Link>,
) -> GraphLayout {
    if arrangement == Arrangement::Ring {
        return ring::lay_out(&outlines, &links);
    }
    let mirrors = arrangement == Arrangement::Right;
    if mirrors {
        for outline in outlines.iter_mut() {
            outline.size.mirror();
        }
        for link in links.iter_mut() {
            link.label.mirror();
        }
    }
    let mut layout =
        tree::lay_out(&outlines, &links).unwrap_or_else(|| layers::lay_out(&outlines, &links));
    if mirrors {
        let routes = layout
            .routes
            .iter_mut()
            .flat_map(|route| route.curve.iter_mut().chain([&mut route.label]));
        for point in routes.chain(&mut layout.centres) {
            point.mirror();
        }
        layout.size.mirror();
    }
    layout
}

/// The middle of each layer, given their heights, and the total height.
fn stack(heights: &[f32], gap: f32) -> (Vec<f32>, f32) {
    let mut bottom = -gap;
    let place = |height: &f32| {
        bottom += gap + height;
        bottom - height / 2.0
    };
    (heights.iter().map(place).collect(), bottom.max(0.0))
}
