//! Nodes around a circle, joined by chords: dense graphs without direction have no layers to speak of.

use super::{GAP, GraphLayout, Link, Outline, Point, Route};
use std::f32::consts::TAU;

pub fn lay_out(outlines: &[Outline], links: &[Link]) -> GraphLayout {
    let widest = outlines
        .iter()
        .map(|it| it.size.x.max(it.size.y))
        .fold(0.0, f32::max);
    let arc = |outline: &Outline| outline.size.x.max(outline.size.y) + GAP;
    let circumference: f32 = outlines.iter().map(arc).sum();
    let radius = if outlines.len() > 1 {
        (circumference / TAU).max(widest + GAP)
    } else {
        0.0
    };
    let middle = radius + widest / 2.0;
    let mut travelled = 0.0;
    let place = |outline| {
        travelled += arc(outline);
        let (sine, cosine) = ((travelled - arc(outline) / 2.0) / circumference * TAU).sin_cos();
        Point::new(middle + radius * sine, middle - radius * cosine)
    };
    let centres: Vec<_> = outlines.iter().map(place).collect();
    let exit = |from: usize, to: usize| outlines[from].exit(centres[from], centres[to]);
    let routes = links
        .iter()
        .map(|link| Route::straight(exit(link.from, link.to), exit(link.to, link.from)))
        .collect();
    GraphLayout {
        centres,
        routes,
        size: Point::new(2.0 * middle, 2.0 * middle),
    }
}
