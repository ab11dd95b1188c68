//! Block layout, after Pettis and Hansen, "Profile guided code positioning" (1990).
//!
//! ```text
//!     if p != 0 goto L2                 if p == 0 goto L1
//! L1: abort()                 →     L2: x = load p
//! L2: x = load p                        return x
//!     return x                      L1: abort()
//! ```
//!
//! Each block starts as a chain of its own. Edges are taken in the order of their frequency, and an
//! edge from the end of one chain to the start of another joins the two, so that the likely way falls
//! through. The chains then follow the order of the program, with each loop kept together, and cold
//! ones go last. Takes either form; changes no edge; the cost is that of sorting the edges.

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
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let frequencies = cx.frequencies(func);
    let mut chains = BlockChains::new(func);
    for edge in edges_by_weight(&cfg, &loops, &frequencies) {
        chains.try_to_join(edge.source, edge.target);
    }

    let order = program_order(&cfg, &loops);
    // Measured loops may be long, so a block is weighed against an iteration and not against a call.
    let yardstick = |block| match loops.of(block) {
        Some(id) if func.profile.is_some() => frequencies.of(loops.header(id)).max(1.0),
        _ => 1.0,
    };
    let is_cold = |block| {
        frequencies.is_cold(block) || frequencies.of(block) < COLD_FREQUENCY * yardstick(block)
    };
    let mut heads = func.layout.clone();
    heads.retain(|&block| !chains.has_previous[block]);
    // The entry's chain comes first, and the cold ones last, since `false` sorts before `true`.
    heads.sort_by_cached_key(|&head| {
        let earliest = chains.starting_at(head).map(|block| order[block]).min();
        (
            head != func.entry(),
            chains.starting_at(head).all(is_cold),
            earliest,
        )
    });
    let layout: Vec<Block> = heads
        .into_iter()
        .flat_map(|head| chains.starting_at(head))
        .collect();
    let changed = layout != func.layout;
    func.layout = layout;
    changed
}

/// Sequences of blocks in which each falls through to the next.
struct BlockChains {
    next: IndexVec<Block, Option<Block>>,
    has_previous: IndexVec<Block, bool>,
    /// For the first and the last block of a chain, its other end.
    other_end: IndexVec<Block, Block>,
}

impl BlockChains {
    fn new(func: &Function) -> BlockChains {
        BlockChains {
            next: index_vec![None; func.blocks.len()],
            has_previous: index_vec![false; func.blocks.len()],
            other_end: func.blocks.indices().collect(),
        }
    }

    /// Joins two chains, if `source` ends one and `target` starts another.
    fn try_to_join(&mut self, source: Block, target: Block) {
        let are_ends = self.next[source].is_none() && !self.has_previous[target];
        if !are_ends || self.other_end[source] == target {
            return;
        }
        let head = self.other_end[source];
        let tail = self.other_end[target];
        self.next[source] = Some(target);
        self.has_previous[target] = true;
        self.other_end[head] = tail;
        self.other_end[tail] = head;
    }

    fn starting_at(&self, head: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(head), |&block| self.next[block])
    }
}

struct WeightedEdge {
    source: Block,
    target: Block,
    /// What it would save if the edge fell through.
    weight: f32,
}

/// The edges that may fall through, best first.
fn edges_by_weight(cfg: &Cfg, loops: &Loops, frequencies: &Frequencies) -> Vec<WeightedEdge> {
    let mut edges = Vec::with_capacity(cfg.edge_count());
    for &source in cfg.reverse_postorder() {
        let is_jump = cfg.successors(source).len() == 1;
        for (target, frequency) in frequencies.edges(cfg, source) {
            let turns_cold = frequencies.is_cold(target) && !frequencies.is_cold(source);
            if turns_cold || is_back_edge_to_keep(cfg, loops, source, target) {
                continue;
            }
            let weight = if is_jump {
                frequency * JUMP_WEIGHT
            } else {
                frequency
            };
            edges.push(WeightedEdge {
                source,
                target,
                weight,
            });
        }
    }
    edges.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    edges
}

/// A back edge should not fall through, with one exception. If the latch only jumps, and the header
/// holds the loop's test, then placing the header after the latch saves a jump in each iteration.
fn is_back_edge_to_keep(cfg: &Cfg, loops: &Loops, source: Block, target: Block) -> bool {
    let Some(id) = loops.headed_by(target) else {
        return false;
    };
    let only_jumps = cfg.successors(source).len() == 1;
    let header_tests = match *cfg.successors(target) {
        [one, other] => loops.contains(id, one) != loops.contains(id, other),
        _ => false,
    };
    loops.contains(id, source) && !(only_jumps && header_tests)
}

/// Numbers the blocks in reverse postorder, except that the blocks of a loop stay together.
fn program_order(cfg: &Cfg, loops: &Loops) -> IndexVec<Block, u32> {
    let mut order = index_vec![u32::MAX; cfg.block_bound()];
    let mut position = 0;
    for block in cfg.reverse_postorder() {
        let group = match loops.of(*block) {
            None => std::slice::from_ref(block),
            // The header of an outermost loop brings the whole loop along.
            Some(id) if loops.parent(id).is_none() && loops.header(id) == *block => {
                loops.blocks(id)
            }
            Some(_) => continue,
        };
        for &member in group {
            order[member] = position;
            position += 1;
        }
    }
    order
}
