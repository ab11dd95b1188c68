//! Layered drawings of any directed graph, after Sugiyama.
//!
//! Edges that close a cycle are turned round, nodes take every other layer, and an edge has a bend in each layer that
//! it crosses, one of which holds its label. A fixed number of sweeps then orders and spaces the layers. The cost is
//! near-linear in nodes and bends, and bends have a budget: the longest edges are left out past it.

use super::{GAP, GraphLayout, LAYER_GAP, LOOP_REACH, Link, Outline, Point, Route, stack};

const MOST_BENDS: usize = 60_000;
const SWEEPS: usize = 8;

/// A node or a bend.
#[derive(Default)]
struct LayerItem {
    layer: usize,
    /// The room that it needs on each side of `x`.
    left: f32,
    right: f32,
    x: f32,
    /// Its neighbours in the layer above, and in the layer below.
    neighbours: [Vec<usize>; 2],
}

pub fn lay_out(outlines: &[Outline], links: &[Link]) -> GraphLayout {
    let (layer_of, order) = assign_layers(outlines.len(), links);
    let mut heights = vec![0.0_f32; layer_of.iter().max().map_or(0, |last| last + 1)];
    let mut items = Vec::new();
    let mut add = |items: &mut Vec<LayerItem>, layer: usize, size: Point| {
        heights[layer] = heights[layer].max(size.y);
        items.push(LayerItem {
            layer,
            left: size.x / 2.0,
            right: size.x / 2.0,
            ..LayerItem::default()
        });
        items.len() - 1
    };
    for (outline, &layer) in outlines.iter().zip(&layer_of) {
        add(&mut items, layer, outline.size);
    }

    // Each edge becomes the items that it passes, from the top.
    let span = |link: &Link| layer_of[link.from].abs_diff(layer_of[link.to]);
    let longest = longest_affordable(links.iter().map(span).collect());
    let mut chains = vec![Vec::new(); links.len()];
    for (link, chain) in links
        .iter()
        .zip(&mut chains)
        .filter(|(link, _)| span(link) <= longest)
    {
        if link.from == link.to {
            items[link.from].right += LOOP_REACH + link.label.x;
            continue;
        }
        let mut ends = [link.from, link.to];
        ends.sort_by_key(|&end| layer_of[end]);
        chain.push(ends[0]);
        for step in 1..span(link) {
            let size = if step == labelled_step(span(link)) {
                link.label
            } else {
                Point::default()
            };
            chain.push(add(&mut items, layer_of[ends[0]] + step, size));
        }
        chain.push(ends[1]);
        for pair in chain.windows(2) {
            items[pair[0]].neighbours[1].push(pair[1]);
            items[pair[1]].neighbours[0].push(pair[0]);
        }
    }

    let mut layers = depth_first_layers(&items, order, heights.len());
    reduce_crossings(&mut items, &mut layers);
    let width = straighten(&mut items, &layers, outlines.len());
    let (ys, height) = stack(&heights, LAYER_GAP * 0.7);
    let centres: Vec<_> = items
        .iter()
        .map(|item| Point::new(item.x, ys[item.layer]))
        .collect();
    let drawing = LayeredDrawing {
        outlines,
        items: &items,
        centres: &centres,
        heights: &heights,
    };
    let routes = links
        .iter()
        .zip(&chains)
        .map(|(link, chain)| drawing.route(link, chain))
        .collect();
    GraphLayout {
        centres: centres[..outlines.len()].to_vec(),
        routes,
        size: Point::new(width, height),
    }
}

/// The bend that holds the label: near the middle, in a layer without nodes.
fn labelled_step(span: usize) -> usize {
    (span / 2 - 1) | 1
}

fn longest_affordable(mut spans: Vec<usize>) -> usize {
    spans.sort_unstable();
    let mut total = 0;
    let too_long = spans.into_iter().find(|span| {
        total += span;
        total > MOST_BENDS
    });
    too_long.map_or(usize::MAX, |span| span.max(3) - 1)
}

/// Layers by longest path. Also returns the nodes in reverse postorder, in which only turned edges go backwards.
fn assign_layers(count: usize, links: &[Link]) -> (Vec<usize>, Vec<usize>) {
    let mut successors = vec![Vec::new(); count];
    for link in links.iter() {
        successors[link.from].push(link.to);
    }
    let mut seen = vec![false; count];
    let mut order = Vec::new();
    let mut path = vec![(None, (0..count).collect::<Vec<_>>().into_iter())];
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&next| !std::mem::replace(&mut seen[next], true)) {
            Some(next) => path.push((
                Some(next),
                std::mem::take(&mut successors[next]).into_iter(),
            )),
            None => {
                order.extend(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    let mut position = vec![0; count];
    for (index, &node) in order.iter().enumerate() {
        position[node] = index;
    }
    let mut below = vec![Vec::new(); count];
    for link in links.iter().filter(|link| link.from != link.to) {
        let from = position[link.from];
        let to = position[link.to];
        below[order[from.min(to)]].push(order[from.max(to)]);
    }
    let mut layers = vec![0; count];
    for &node in &order {
        for &next in below[node].iter() {
            layers[next] = layers[next].max(layers[node] + 2);
        }
    }
    // A node that nothing leads to sinks to just above the nearest one that it leads to.
    for node in 0..count {
        if layers[node] == 0 {
            layers[node] = below[node]
                .iter()
                .map(|&next| layers[next] - 2)
                .min()
                .unwrap_or(0);
        }
    }
    (layers, order)
}

/// The order of a depth-first walk, in which a tree has no crossing.
fn depth_first_layers(
    items: &[LayerItem],
    mut pending: Vec<usize>,
    count: usize,
) -> Vec<Vec<usize>> {
    pending.retain(|&node| items[node].neighbours[0].is_empty());
    pending.sort_by_key(|&node| std::cmp::Reverse(node));
    let mut layers = vec![Vec::new(); count];
    let mut seen = vec![false; items.len()];
    while let Some(item) = pending.pop() {
        if !std::mem::replace(&mut seen[item], true) {
            layers[items[item].layer].push(item);
            pending.extend(items[item].neighbours[1].iter().rev());
        }
    }
    layers
}

/// The mean position of an item's neighbours on some sides, or its own if it has none.
fn pull(items: &[LayerItem], item: usize, sides: std::ops::Range<usize>) -> f32 {
    let neighbours = items[item].neighbours[sides].iter().flatten();
    let (sum, count) = neighbours.fold((0.0, 0.0), |(sum, count), &it| {
        (sum + items[it].x, count + 1.0)
    });
    if count > 0.0 {
        sum / count
    } else {
        items[item].x
    }
}

/// The layers in the order of each sweep, with the side that the sweep comes from. The last goes down.
fn sweeps(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..=SWEEPS).flat_map(move |sweep| {
        (0..count).map(move |step| {
            if sweep % 2 == 0 {
                (step, 0)
            } else {
                (count - 1 - step, 1)
            }
        })
    })
}

/// Sorts each layer by the mean position of its neighbours in the one before.
fn reduce_crossings(items: &mut [LayerItem], layers: &mut [Vec<usize>]) {
    let number = |items: &mut [LayerItem], layer: &[usize]| {
        for (index, &item) in layer.iter().enumerate() {
            items[item].x = (index as f32 + 0.5) / layer.len() as f32;
        }
    };
    for layer in layers.iter() {
        number(items, layer);
    }
    for (index, side) in sweeps(layers.len()) {
        for &item in layers[index].iter() {
            items[item].x = pull(items, item, side..side + 1);
        }
        layers[index].sort_by(|&one, &other| items[one].x.total_cmp(&items[other].x));
        number(items, &layers[index]);
    }
}

/// Moves each item as near to its neighbours as its layer has room for, and returns the width of the whole.
fn straighten(items: &mut [LayerItem], layers: &[Vec<usize>], nodes: usize) -> f32 {
    let one_sided = sweeps(layers.len()).map(|(index, side)| (index, side..side + 1));
    for (index, sides) in one_sided.chain(sweeps(layers.len()).map(|(index, _)| (index, 0..2))) {
        // Least squares under an order: items that would overlap join in a run, which sits at the
        // mean of their preferred positions.
        let mut runs = Vec::<(f32, f32, usize)>::new();
        let mut offsets = Vec::new();
        let mut end = 0.0;
        for &item in &layers[index] {
            let offset = end + items[item].left;
            let weight = if item < nodes { 1.0 } else { 2.0 };
            end = offset + items[item].right + GAP;
            offsets.push(offset);
            let mut run = (
                (pull(items, item, sides.clone()) - offset) * weight,
                weight,
                1,
            );
            while let Some(last) = runs.pop_if(|last| last.0 / last.1 > run.0 / run.1) {
                run = (run.0 + last.0, run.1 + last.1, run.2 + last.2);
            }
            runs.push(run);
        }
        let starts = runs
            .into_iter()
            .flat_map(|(sum, weight, length)| std::iter::repeat_n(sum / weight, length));
        for ((&item, offset), start) in layers[index].iter().zip(offsets).zip(starts) {
            items[item].x = start + offset;
        }
    }
    let left = items
        .iter()
        .map(|item| item.x - item.left)
        .fold(f32::MAX, f32::min);
    for item in items.iter_mut() {
        item.x -= left;
    }
    items
        .iter()
        .map(|item| item.x + item.right)
        .fold(0.0, f32::max)
}

struct LayeredDrawing<'a> {
    outlines: &'a [Outline],
    items: &'a [LayerItem],
    centres: &'a [Point],
    heights: &'a [f32],
}

impl LayeredDrawing<'_> {
    /// An edge runs straight down through each layer and curves only between them, so it crosses no node.
    fn route(&self, link: &Link, chain: &[usize]) -> Route {
        if link.from == link.to {
            return Route::around(
                self.outlines[link.from],
                self.centres[link.from],
                link.label,
            );
        }
        let &[first, ref bends @ .., last] = chain else {
            return Route::default();
        };
        let rim = |item: usize, side: f32| {
            self.centres[item].y + side * self.heights[self.items[item].layer] / 2.0
        };
        let start = self.port(first, bends[0], 1.0);
        let end = self.port(last, bends[bends.len() - 1], -1.0);
        let mut points = vec![start, Point::new(start.x, rim(first, 1.0))];
        points.extend(
            bends.iter().flat_map(|&bend| {
                [-1.0, 1.0].map(|it| Point::new(self.items[bend].x, rim(bend, it)))
            }),
        );
        points.extend([Point::new(end.x, rim(last, -1.0)), end]);
        points.dedup_by(|next, last| next.y - last.y < 1.0);
        if first != link.from {
            points.reverse();
        }
        let mut curve = vec![points[0]];
        for pair in points.windows(2) {
            let middle = pair[0].y.midpoint(pair[1].y);
            curve.extend([
                Point::new(pair[0].x, middle),
                Point::new(pair[1].x, middle),
                pair[1],
            ]);
        }
        Route {
            curve,
            label: self.centres[chain[labelled_step(chain.len() - 1)]],
        }
    }

    /// Where an edge meets the bottom (`side` 1) or the top (-1) of a node: nearer the corner, the further it goes.
    fn port(&self, node: usize, bend: usize, side: f32) -> Point {
        let Outline { size, is_oval } = self.outlines[node];
        let centre = self.centres[node];
        let distance = self.items[bend].x - centre.x;
        let across = 0.85 * distance / (distance.abs() + size.x / 2.0);
        let down = if is_oval {
            (1.0 - across * across).sqrt()
        } else {
            1.0
        };
        Point::new(
            centre.x + across * size.x / 2.0,
            centre.y + side * down * size.y / 2.0,
        )
    }
}
