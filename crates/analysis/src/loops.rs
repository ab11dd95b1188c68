//! The nest of natural loops.
//!
//! An edge to a block that dominates its source is a *back edge*. Its target is a *header* and its source a *latch*.
//! The loop of a header is what reaches its latches without passing it. A cycle with several entries is not a loop.
//!
//! ```text
//! L0 ──▶ L1 ──▶ L2 ──▶ L3 ──▶ L4      loop 0: header L2, latch L2, blocks L2
//!        ▲      ↺      │              loop 1: header L1, latch L3, blocks L1 L2 L3
//!        └─────────────┘
//! ```
//!
//! Inner loops are found first, and then stepped over with the help of union-find, as in Tarjan, "Testing flow graph
//! reducibility" (1974). So the cost is near-linear.

use crate::{Cfg, Dominators, refill};
use index_vec::{IndexVec, define_index_type};
use limpide_ir::Block;

define_index_type! {
    /// A natural loop. An inner loop has a lower number than those around it.
    pub struct Loop = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

#[derive(Clone, Copy, Debug)]
struct LoopData {
    header: Block,
    parent: Option<Loop>,
    /// While searching, a shortcut towards the outermost loop found around this one.
    outer: Loop,
    depth: u32,
    /// The loop is `blocks[start..start + size]`.
    start: u32,
    size: u32,
    is_innermost: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: IndexVec<Loop, LoopData>,
    innermost: IndexVec<Block, Option<Loop>>,
    blocks: Vec<Block>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops = Loops::default();
        loops.compute(cfg, dominators);
        loops
    }

    pub fn compute(&mut self, cfg: &Cfg, dominators: &Dominators) {
        self.loops.clear();
        refill(&mut self.innermost, cfg.block_bound(), None);
        // The worklist borrows the memory of `blocks`, which is filled only afterwards.
        let mut pending = std::mem::take(&mut self.blocks);
        pending.clear();
        for &header in cfg.reverse_postorder().iter().rev() {
            if !cfg.closes_cycle(header) {
                continue;
            }
            for &source in cfg.predecessors(header) {
                if dominators.dominates(header, source) {
                    pending.push(source);
                }
            }
            if !pending.is_empty() {
                self.collect(header, cfg, &mut pending);
            }
        }
        self.blocks = pending;
        if !self.loops.is_empty() {
            self.place_blocks(cfg);
        }
    }

    /// Makes a loop of `header` and of all that reaches the `pending` blocks without passing it.
    fn collect(&mut self, header: Block, cfg: &Cfg, pending: &mut Vec<Block>) {
        let id = self.loops.next_idx();
        self.loops.push(LoopData {
            header,
            parent: None,
            outer: id,
            depth: 1,
            start: 0,
            size: 1,
            is_innermost: true,
        });
        self.innermost[header] = Some(id);
        while let Some(block) = pending.pop() {
            // The search goes on from the block, or from the header of the inner loop that holds it.
            let entry = match self.innermost[block] {
                None => {
                    self.innermost[block] = Some(id);
                    self.loops[id].size += 1;
                    block
                }
                Some(innermost) => {
                    let inner = self.outermost_so_far(innermost);
                    if inner == id {
                        continue;
                    }
                    self.nest(inner, id);
                    self.loops[inner].header
                }
            };
            for &source in cfg.predecessors(entry) {
                if cfg.is_reachable(source) {
                    pending.push(source);
                }
            }
        }
    }

    fn nest(&mut self, inner: Loop, outer: Loop) {
        self.loops[inner].parent = Some(outer);
        self.loops[inner].outer = outer;
        self.loops[outer].is_innermost = false;
        self.loops[outer].size += self.loops[inner].size;
    }

    /// The "find" of union-find, with path halving.
    fn outermost_so_far(&mut self, mut id: Loop) -> Loop {
        while self.loops[id].outer != id {
            self.loops[id].outer = self.loops[self.loops[id].outer].outer;
            id = self.loops[id].outer;
        }
        id
    }

    /// Gives each loop a range inside its parent's. Sizes restart from zero and grow back as blocks are placed.
    fn place_blocks(&mut self, cfg: &Cfg) {
        let order = cfg.reverse_postorder();
        self.blocks.resize(order.len(), order[0]);
        let mut top_level_end = 0;
        for &block in order {
            let Some(id) = self.innermost[block] else {
                continue;
            };
            // A header comes before the rest of its loop, and reserves room for all of it.
            if self.loops[id].header == block {
                let size = std::mem::take(&mut self.loops[id].size);
                if let Some(parent) = self.loops[id].parent {
                    self.loops[id].start = self.loops[parent].start + self.loops[parent].size;
                    self.loops[id].depth = self.loops[parent].depth + 1;
                    self.loops[parent].size += size;
                } else {
                    self.loops[id].start = top_level_end;
                    top_level_end += size;
                }
            }
            let data = &mut self.loops[id];
            self.blocks[(data.start + data.size) as usize] = block;
            data.size += 1;
        }
    }

    /// Every loop, inner ones before those around them.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        (0..self.loops.len()).map(Loop::new)
    }

    pub fn count(&self) -> usize {
        self.loops.len()
    }

    /// The innermost loop that holds a block.
    #[inline]
    pub fn of(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loop whose header is `block`.
    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.of(block).filter(|&id| self.header(id) == block)
    }

    #[inline]
    pub fn header(&self, id: Loop) -> Block {
        self.loops[id].header
    }

    #[inline]
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent
    }

    pub fn is_innermost(&self, id: Loop) -> bool {
        self.loops[id].is_innermost
    }

    /// How many loops hold a block.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.of(block).map_or(0, |id| self.loops[id].depth)
    }

    /// The header, then the other blocks, inner loops' included. A block follows its predecessors unless the edge
    /// closes a cycle.
    #[inline]
    pub fn blocks(&self, id: Loop) -> &[Block] {
        &self.blocks[self.loops[id].start as usize..][..self.loops[id].size as usize]
    }

    /// The blocks that lie in no inner loop, in the same order.
    pub fn own_blocks(&self, id: Loop) -> impl Iterator<Item = Block> + '_ {
        let blocks = self.blocks(id).iter().copied();
        blocks.filter(move |&block| self.of(block) == Some(id))
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn encloses(&self, outer: Loop, inner: Loop) -> bool {
        let outer = &self.loops[outer];
        // A loop that starts earlier wraps round to a large position.
        let position = self.loops[inner].start.wrapping_sub(outer.start);
        position < outer.size
    }

    /// A block made since the analysis is in no loop.
    #[inline]
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        matches!(self.innermost.get(block), Some(&Some(inner)) if self.encloses(id, inner))
    }

    /// The sources of the back edges.
    pub fn latches<'a>(&'a self, id: Loop, cfg: &'a Cfg) -> impl Iterator<Item = Block> + 'a {
        cfg.predecessors(self.header(id))
            .iter()
            .copied()
            .filter(move |&source| self.contains(id, source))
    }

    /// The header's predecessors outside the loop.
    pub fn entries<'a>(&'a self, id: Loop, cfg: &'a Cfg) -> impl Iterator<Item = Block> + 'a {
        cfg.predecessors(self.header(id))
            .iter()
            .copied()
            .filter(move |&source| !self.contains(id, source))
    }

    /// The loop's latch, unless it has several.
    pub fn only_latch(&self, id: Loop, cfg: &Cfg) -> Option<Block> {
        only(self.latches(id, cfg))
    }

    /// The block from which the loop is entered, unless there are several.
    pub fn only_entry(&self, id: Loop, cfg: &Cfg) -> Option<Block> {
        only(self.entries(id, cfg))
    }

    /// The only block from which the loop is entered, if it leads nowhere else.
    pub fn preheader(&self, id: Loop, cfg: &Cfg) -> Option<Block> {
        self.only_entry(id, cfg)
            .filter(|&entry| cfg.successors(entry).len() == 1)
    }

    /// The edges that leave the loop, as `(inside, outside)`.
    pub fn exits<'a>(
        &'a self,
        id: Loop,
        cfg: &'a Cfg,
    ) -> impl Iterator<Item = (Block, Block)> + 'a {
        let edges = self
            .blocks(id)
            .iter()
            .flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(id, to))
    }
}

fn only(mut blocks: impl Iterator<Item = Block>) -> Option<Block> {
    let first = blocks.next()?;
    match blocks.next() {
        None => Some(first),
        Some(_) => None,
    }
}
