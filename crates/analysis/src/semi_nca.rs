//! Immediate dominators in any graph, by the semi-NCA algorithm (Georgiadis, 2005), a simpler relative of Lengauer and
//! Tarjan's. It numbers the blocks in the order in which a depth-first search meets them, and then:
//!
//! 1. It finds each block's *semidominator*: the lowest-numbered block with a path to it that passes
//!    only through blocks numbered higher than it.
//! 2. The immediate dominator is then the nearest common ancestor (NCA), in the tree built so far, of
//!    the semidominator and the block's parent in the search.
//!
//! ```text
//!     0          The search goes 0, 1, 2. The semidominator of 2 is 0, by the direct edge.
//!    ↙ ↘         From its parent 1 it climbs to 0, which is its immediate dominator.
//!   1 ⇄ 2
//! ```
//!
//! Near-linear in the edges.

use crate::Cfg;
use index_vec::{IndexVec, index_vec};
use limpide_ir::Block;

/// A block during the computation. The other fields are depth-first numbers.
#[derive(Clone, Copy)]
struct SearchVertex {
    block: Block,
    /// At first its parent in the search. Path compression moves it up.
    ancestor: usize,
    /// The least semidominator on the path to `ancestor`.
    least: usize,
    semidominator: usize,
    /// At first its parent in the search too.
    dominator: usize,
}

struct SemiNca {
    vertices: Vec<SearchVertex>,
    numbers: IndexVec<Block, Option<usize>>,
    path: Vec<usize>,
}

/// The entry and the unreachable blocks get the entry.
pub(crate) fn immediate_dominators(cfg: &Cfg) -> IndexVec<Block, Block> {
    let entry = cfg.reverse_postorder()[0];
    let mut search = SemiNca::number_blocks(cfg, entry);
    search.find_semidominators(cfg);
    let mut vertices = search.vertices;
    let mut parents = index_vec![entry; cfg.block_bound()];
    for number in 1..vertices.len() {
        // Climbs from the parent in the search until it is at or above the semidominator.
        let mut dominator = vertices[number].dominator;
        while dominator > vertices[number].semidominator {
            dominator = vertices[dominator].dominator;
        }
        vertices[number].dominator = dominator;
        parents[vertices[number].block] = vertices[dominator].block;
    }
    parents
}

impl SemiNca {
    fn number_blocks(cfg: &Cfg, entry: Block) -> SemiNca {
        let mut vertices = Vec::new();
        let mut numbers = index_vec![None; cfg.block_bound()];
        // Each block to visit, with the number of the one that leads to it.
        let mut pending = vec![(entry, 0)];
        while let Some((block, parent)) = pending.pop() {
            if numbers[block].is_some() {
                continue;
            }
            let number = vertices.len();
            numbers[block] = Some(number);
            vertices.push(SearchVertex {
                block,
                ancestor: parent,
                least: number,
                semidominator: number,
                dominator: parent,
            });
            pending.extend(cfg.successors(block).iter().map(|&next| (next, number)));
        }
        SemiNca {
            vertices,
            numbers,
            path: Vec::new(),
        }
    }

    /// Goes from the highest number down, since a semidominator is found from those of higher blocks.
    fn find_semidominators(&mut self, cfg: &Cfg) {
        for number in (1..self.vertices.len()).rev() {
            let mut least = self.vertices[number].dominator;
            for &source in cfg.predecessors(self.vertices[number].block) {
                if let Some(start) = self.numbers[source] {
                    least = least.min(self.evaluate(start, number));
                }
            }
            self.vertices[number].semidominator = least;
            self.vertices[number].least = least;
        }
    }

    /// The least semidominator among `start` and its ancestors numbered above `current`. Compresses the path.
    fn evaluate(&mut self, start: usize, current: usize) -> usize {
        if start <= current {
            return start;
        }
        let mut top = start;
        while self.vertices[top].ancestor > current {
            self.path.push(top);
            top = self.vertices[top].ancestor;
        }
        let ancestor = self.vertices[top].ancestor;
        let mut least = self.vertices[top].least;
        while let Some(below) = self.path.pop() {
            let vertex = &mut self.vertices[below];
            least = least.min(vertex.least);
            vertex.ancestor = ancestor;
            vertex.least = least;
        }
        least
    }
}
