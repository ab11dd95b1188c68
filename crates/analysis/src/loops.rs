//! The nest of natural loops.
//!
//! An edge to a block that dominates its source is a back edge, and the loop of a header is what reaches its back
//! edges without passing it. Inner loops are found first and then stepped over, so the cost is near-linear. A cycle
//! with several entries is not a loop.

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
        let mut pending = std::mem::take(&mut self.blocks);
        pending.clear();
        for &header in cfg.reverse_postorder().iter().rev() {
            pending.extend(
                cfg.predecessors(header)
                    .iter()
                    .filter(|&&source| dominators.dominates(header, source)),
            );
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
            let (entry, size) =
                match self.innermost[block].map(|inner| self.outermost_so_far(inner)) {
                    Some(inner) if inner == id => continue,
                    Some(inner) => {
                        (self.loops[inner].parent, self.loops[inner].outer) = (Some(id), id);
                        self.loops[id].is_innermost = false;
                        (self.loops[inner].header, self.loops[inner].size)
                    }
                    None => {
                        self.innermost[block] = Some(id);
                        (block, 1)
                    }
                };
            self.loops[id].size += size;
            pending.extend(
                cfg.predecessors(entry)
                    .iter()
                    .filter(|&&source| cfg.is_reachable(source)),
            );
        }
    }

    fn outermost_so_far(&mut self, mut id: Loop) -> Loop {
        while self.loops[id].outer != id {
            self.loops[id].outer = self.loops[self.loops[id].outer].outer;
            id = self.loops[id].outer;
        }
        id
    }

    /// Gives each loop a range inside its parent's. Sizes restart from zero and grow back as blocks are placed.
    fn place_blocks(&mut self, cfg: &Cfg) {
        self.blocks
            .resize(cfg.reverse_postorder().len(), cfg.reverse_postorder()[0]);
        let mut top_level_end = 0;
        for &block in cfg.reverse_postorder() {
            let Some(id) = self.innermost[block] else {
                continue;
            };
            let data = self.loops[id];
            if data.header == block {
                let (start, depth) = match data.parent {
                    Some(parent) => {
                        let parent = &mut self.loops[parent];
                        parent.size += data.size;
                        (parent.start + parent.size - data.size, parent.depth + 1)
                    }
                    None => {
                        top_level_end += data.size;
                        (top_level_end - data.size, 1)
                    }
                };
                self.loops[id] = LoopData {
                    start,
                    depth,
                    size: 0,
                    ..data
                };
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

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn encloses(&self, outer: Loop, inner: Loop) -> bool {
        self.loops[inner]
            .start
            .wrapping_sub(self.loops[outer].start)
            < self.loops[outer].size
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

    /// The only block from which the loop is entered, if it leads nowhere else.
    pub fn preheader(&self, id: Loop, cfg: &Cfg) -> Option<Block> {
        let mut entries = self.entries(id, cfg);
        entries
            .next()
            .filter(|&entry| entries.next().is_none() && cfg.successors(entry).len() == 1)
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
