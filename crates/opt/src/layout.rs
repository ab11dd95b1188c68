//! Block layout, after Pettis and Hansen (1990).
//!
//! Edges are taken in the order of their frequency, and each that can joins two chains of blocks, so that the likely
//! way falls through. Chains then follow the order of the program with each loop kept together, and cold ones go last.
//! Takes either form; changes no edge; the cost is that of sorting the edges.

use crate::Context;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Frequencies, Loops};
use limpide_ir::{Block, Function};

/// Falling through saves a whole instruction where there is only a jump, and only its being taken where there is a
/// branch.
const JUMP_WEIGHT: f32 = 2.5;
/// A chain whose hottest block runs less often than this, for each call, counts as cold.
const COLD_FREQUENCY: f32 = 0.002;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.layout.len() <= 2 {
        return false;
    }
    let (cfg, loops, frequencies) = (cx.cfg(func), cx.loops(func), cx.frequencies(func));
    let mut next: IndexVec<Block, Option<Block>> = index_vec![None; func.blocks.len()];
    let mut has_previous = index_vec![false; func.blocks.len()];
    // For the first and the last block of a chain, its other end.
    let mut other_end: IndexVec<Block, Block> = func.blocks.indices().collect();
    for (source, target) in edges_by_weight(&cfg, &loops, &frequencies) {
        if next[source].is_none() && !has_previous[target] && other_end[source] != target {
            let (head, tail) = (other_end[source], other_end[target]);
            (
                next[source],
                has_previous[target],
                other_end[head],
                other_end[tail],
            ) = (Some(target), true, tail, head);
        }
    }
    let chain = |head: Block| std::iter::successors(Some(head), |&block| next[block]);
    let order = program_order(&cfg, &loops);
    let mut heads: Vec<Block> = func
        .layout
        .iter()
        .copied()
        .filter(|&block| !has_previous[block])
        .collect();
    heads.sort_by_cached_key(|&head| {
        let is_cold = chain(head)
            .all(|block| frequencies.is_cold(block) || frequencies.of(block) < COLD_FREQUENCY);
        (
            head != func.entry(),
            is_cold,
            chain(head).map(|block| order[block]).min(),
        )
    });
    let layout: Vec<Block> = heads.into_iter().flat_map(chain).collect();
    std::mem::replace(&mut func.layout, layout) != func.layout
}

/// The edges that may fall through, best first.
fn edges_by_weight(
    cfg: &Cfg,
    loops: &Loops,
    frequencies: &Frequencies,
) -> impl Iterator<Item = (Block, Block)> + use<> {
    let mut edges = Vec::with_capacity(cfg.edge_count());
    for &source in cfg.reverse_postorder() {
        let is_jump = cfg.successors(source).len() == 1;
        for (target, frequency) in frequencies.edges(cfg, source) {
            // A latch goes before its header only if that is the loop's test, which then closes the loop.
            let closes_badly = loops.headed_by(target).is_some_and(|id| {
                let is_test =
                    matches!(*cfg.successors(target), [a, b] if loops.contains(id, a) != loops.contains(id, b));
                loops.contains(id, source) && !(is_jump && is_test)
            });
            if !closes_badly && (frequencies.is_cold(source) || !frequencies.is_cold(target)) {
                edges.push((
                    if is_jump {
                        frequency * JUMP_WEIGHT
                    } else {
                        frequency
                    },
                    source,
                    target,
                ));
            }
        }
    }
    edges.sort_by(|one, other| other.0.total_cmp(&one.0));
    edges
        .into_iter()
        .map(|(_, source, target)| (source, target))
}

/// Numbers the blocks in reverse postorder, but with no stranger among those of a loop.
fn program_order(cfg: &Cfg, loops: &Loops) -> IndexVec<Block, u32> {
    let mut order = index_vec![u32::MAX; cfg.block_bound()];
    let blocks = cfg
        .reverse_postorder()
        .iter()
        .flat_map(|block| match loops.of(*block) {
            None => std::slice::from_ref(block),
            Some(id) if loops.parent(id).is_none() && loops.header(id) == *block => {
                loops.blocks(id)
            }
            Some(_) => &[],
        });
    (0..)
        .zip(blocks)
        .for_each(|(position, &block)| order[block] = position);
    order
}
