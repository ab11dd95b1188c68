//! Structured control flow from any graph.
//!
//! WebAssembly can branch only to the end of an enclosing `block` or to the start of an enclosing `loop`. So each
//! strongly connected component becomes a loop; with the edges into its entries cut, its inside is taken apart the
//! same way; and the components of each level are put in topological order, so that all other edges lead forwards.
//! A loop with several entries (an irreducible one) starts with a dispatch on a selector, which its incoming edges
//! set. No code is duplicated.
//!
//! The cost is the size of the graph times the depth of its loops. So the depth is bounded: in a loop at the limit,
//! the dispatch serves for all the cycles inside.

use index_vec::{IndexVec, define_index_type, index_vec};
use limpide_analysis::{Cfg, Groups};
use limpide_ir::{Block, Function, Inst};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MAX_LOOP_DEPTH: usize = 40;

/// An index into [`Structure::items`].
pub type Position = usize;

define_index_type! {
    /// Numbers a list in [`Groups`]: an item's scopes, or a component's blocks.
    struct Key = u32;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StructureItem {
    Code(Block),
    LoopStart,
    /// Branches to the entry that the selector numbers.
    Dispatch(Vec<Block>),
    LoopEnd {
        start: Position,
    },
}

/// How control passes along an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeRoute {
    pub label: BranchLabel,
    /// What the selector must hold, if the way leads through a dispatch.
    pub selector: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchLabel {
    /// The `block` that ends just before this item.
    Before(Position),
    /// The `loop` that starts here.
    Repeat(Position),
}

/// How a block opens a loop.
#[derive(Clone, Copy)]
struct LoopEntry {
    start: Position,
    selector: Option<u32>,
}

pub struct Structure {
    pub items: Vec<StructureItem>,
    opened: Groups<Key, Position>,
    positions: IndexVec<Block, Position>,
    entries: IndexVec<Block, Option<LoopEntry>>,
}

enum PendingRegion {
    Component(Vec<Block>),
    Single(Block),
    EndLoop(Position),
}

impl Structure {
    pub fn new(func: &Function, cfg: &Cfg) -> Structure {
        let mut structure = Structure {
            items: Vec::with_capacity(func.layout.len()),
            opened: Groups::default(),
            positions: index_vec![0; func.blocks.len()],
            entries: index_vec![None; func.blocks.len()],
        };
        structure.order(func, cfg);
        structure.open_blocks(func, cfg);
        structure
    }

    /// The reachable blocks, in the order of their code.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        self.items.iter().filter_map(|item| {
            if let StructureItem::Code(block) = *item {
                Some(block)
            } else {
                None
            }
        })
    }

    /// The ends of the `block`s that open just before an item, outermost first.
    pub fn opened_before(&self, position: Position) -> &[Position] {
        &self.opened[Key::new(position)]
    }

    pub fn position(&self, block: Block) -> Position {
        self.positions[block]
    }

    pub fn route(&self, from: Block, to: Block) -> EdgeRoute {
        let source = self.positions[from];
        let target = self.positions[to];
        match self.entries[to] {
            Some(LoopEntry { start, selector }) if source < start => EdgeRoute {
                label: BranchLabel::Before(start),
                selector,
            },
            Some(LoopEntry { start, selector }) if source >= target => EdgeRoute {
                label: BranchLabel::Repeat(start),
                selector,
            },
            _ => EdgeRoute {
                label: BranchLabel::Before(target),
                selector: None,
            },
        }
    }

    /// Whether running off the end of `from` arrives where the edge leads.
    pub fn falls_through(&self, from: Block, to: Block) -> bool {
        let next = (self.positions[from] + 1..self.items.len())
            .find(|&next| !matches!(self.items[next], StructureItem::LoopEnd { .. }));
        next.is_some_and(|next| self.route(from, to).label == BranchLabel::Before(next))
    }

    fn order(&mut self, func: &Function, cfg: &Cfg) {
        let mut splitter = ComponentFinder::new(func, cfg);
        let reachable: Vec<_> = func
            .layout
            .iter()
            .copied()
            .filter(|&block| cfg.is_reachable(block))
            .collect();
        let mut tasks = Vec::new();
        let mut depth = 0;
        splitter.enter(&reachable);
        splitter.split(&reachable, &mut tasks);
        while let Some(task) = tasks.pop() {
            match task {
                PendingRegion::Single(block) => {
                    self.positions[block] = self.items.len();
                    self.items.push(StructureItem::Code(block));
                }
                PendingRegion::EndLoop(start) => {
                    self.items.push(StructureItem::LoopEnd { start });
                    depth -= 1;
                }
                PendingRegion::Component(blocks) => {
                    let start = self.items.len();
                    self.items.push(StructureItem::LoopStart);
                    splitter.enter(&blocks);
                    depth += 1;
                    let mut entries = splitter.cut_entries(&blocks);
                    if depth == MAX_LOOP_DEPTH {
                        entries.extend(splitter.cut_cycles(&blocks));
                    }
                    for (index, &entry) in (0..).zip(&entries) {
                        self.entries[entry] = Some(LoopEntry {
                            start,
                            selector: (entries.len() > 1).then_some(index),
                        });
                    }
                    if entries.len() > 1 {
                        self.items.push(StructureItem::Dispatch(entries));
                    }
                    tasks.push(PendingRegion::EndLoop(start));
                    splitter.split(&blocks, &mut tasks);
                }
            }
        }
    }

    /// Opens each `block` as late as the first branch to its end, and proper nesting, allow.
    fn open_blocks(&mut self, func: &Function, cfg: &Cfg) {
        let mut first_branch: Vec<Option<Position>> = vec![None; self.items.len()];
        for (source, item) in self.items.iter().enumerate() {
            let mut branch_to = |label| {
                if let BranchLabel::Before(target) = label {
                    first_branch[target].get_or_insert(source);
                }
            };
            match item {
                StructureItem::Dispatch(entries) => {
                    for &to in entries {
                        branch_to(BranchLabel::Before(self.positions[to]));
                    }
                }
                &StructureItem::Code(from) => match func[func.terminator(from)] {
                    Inst::Jump(to) if self.falls_through(from, to) => {}
                    Inst::Branch {
                        then, otherwise, ..
                    } if self.falls_through(from, otherwise) => {
                        branch_to(self.route(from, then).label)
                    }
                    Inst::Branch {
                        then, otherwise, ..
                    } if self.falls_through(from, then) => {
                        branch_to(self.route(from, otherwise).label)
                    }
                    _ => {
                        for &to in cfg.successors(from) {
                            branch_to(self.route(from, to).label);
                        }
                    }
                },
                StructureItem::LoopStart | StructureItem::LoopEnd { .. } => {}
            }
        }
        let mut outermost: Vec<(Position, Position)> = Vec::new();
        let mut enclose = |mut start: Position, end: Position| {
            while let Some((inner_start, _)) = outermost.pop_if(|inner| inner.1 > start) {
                start = start.min(inner_start);
            }
            outermost.push((start, end));
            start
        };
        let mut scopes = Vec::new();
        for (position, item) in self.items.iter().enumerate() {
            if let StructureItem::LoopEnd { start } = *item {
                enclose(start, position + 1);
            } else if let Some(source) = first_branch[position] {
                scopes.push((Key::new(enclose(source, position)), position));
            }
        }
        self.opened
            .fill(self.items.len(), scopes.iter().rev().copied());
    }
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    layout_index: u32,
    /// The last region that held the block.
    region: u32,
    /// Edges into the block are ignored.
    is_cut: bool,
    /// Tarjan's numbers; 0 while the block is unvisited.
    number: u32,
    lowest: u32,
    component: Option<u32>,
}

/// Finds and orders the strongly connected components of one region after another.
struct ComponentFinder<'a> {
    cfg: &'a Cfg,
    nodes: IndexVec<Block, BlockState>,
    region: u32,
}

impl<'a> ComponentFinder<'a> {
    fn new(func: &Function, cfg: &'a Cfg) -> Self {
        let mut nodes = index_vec![BlockState::default(); func.blocks.len()];
        for (index, &block) in (0..).zip(&func.layout) {
            nodes[block].layout_index = index;
        }
        ComponentFinder {
            cfg,
            nodes,
            region: 0,
        }
    }

    fn enter(&mut self, blocks: &[Block]) {
        self.region += 1;
        for &block in blocks {
            self.nodes[block] = BlockState {
                region: self.region,
                number: 0,
                component: None,
                ..self.nodes[block]
            };
        }
    }

    fn cut_entries(&mut self, blocks: &[Block]) -> Vec<Block> {
        let is_outside =
            |&from: &Block| self.cfg.is_reachable(from) && self.nodes[from].region != self.region;
        let entries: Vec<_> = blocks
            .iter()
            .copied()
            .filter(|&block| self.cfg.predecessors(block).iter().any(is_outside))
            .collect();
        for &entry in entries.iter() {
            self.nodes[entry].is_cut = true;
        }
        entries
    }

    /// Cuts the other blocks that an edge leads back to, after which the region has no cycle.
    fn cut_cycles(&mut self, blocks: &[Block]) -> Vec<Block> {
        let mut heads = Vec::new();
        for &block in blocks {
            let leads_back = |&from: &Block| {
                self.cfg.is_reachable(from) && self.cfg.rank(from) >= self.cfg.rank(block)
            };
            if !self.nodes[block].is_cut && self.cfg.predecessors(block).iter().any(leads_back) {
                self.nodes[block].is_cut = true;
                heads.push(block);
            }
        }
        heads
    }

    fn is_followed(&self, to: Block) -> bool {
        self.nodes[to].region == self.region && !self.nodes[to].is_cut
    }

    /// Pushes the region's components so that they pop in topological order, and otherwise in the layout's.
    fn split(&mut self, blocks: &[Block], tasks: &mut Vec<PendingRegion>) {
        let count = self.find_components(blocks);
        let component = |block: Block| {
            self.nodes[block]
                .component
                .expect("every block was visited") as usize
        };
        let mut members = Groups::<Key, Block>::default();
        members.fill(
            count,
            blocks
                .iter()
                .map(|&block| (Key::new(component(block)), block)),
        );
        let followed = |from: Block| {
            self.cfg
                .successors(from)
                .iter()
                .copied()
                .filter(|&to| self.is_followed(to))
        };
        let leaving = |from: Block| {
            followed(from)
                .map(component)
                .filter(move |&to| to != component(from))
        };
        let mut waits = vec![0u32; count];
        for to in blocks.iter().flat_map(|&block| leaving(block)) {
            waits[to] += 1;
        }
        let ranked = |id: usize| Reverse((self.nodes[members[Key::new(id)][0]].layout_index, id));
        let mut ready: BinaryHeap<_> = (0..count)
            .filter(|&id| waits[id] == 0)
            .map(ranked)
            .collect();
        let first = tasks.len();
        while let Some(Reverse((_, id))) = ready.pop() {
            tasks.push(match members[Key::new(id)] {
                [block] if !followed(block).any(|to| to == block) => PendingRegion::Single(block),
                ref blocks => PendingRegion::Component(blocks.to_vec()),
            });
            for to in members[Key::new(id)]
                .iter()
                .flat_map(|&block| leaving(block))
            {
                waits[to] -= 1;
                if waits[to] == 0 {
                    ready.push(ranked(to));
                }
            }
        }
        tasks[first..].reverse();
    }

    /// Tarjan's algorithm, without recursion. Returns how many components there are.
    fn find_components(&mut self, blocks: &[Block]) -> usize {
        let mut visited = 0;
        let mut count = 0;
        let mut path = Vec::new();
        let mut unassigned = Vec::new();
        for &root in blocks {
            if self.nodes[root].number == 0 {
                path.push((root, 0));
            }
            while let Some((block, edge)) = path.pop() {
                if self.nodes[block].number == 0 {
                    visited += 1;
                    self.nodes[block].number = visited;
                    self.nodes[block].lowest = visited;
                    unassigned.push(block);
                }
                match self.cfg.successors(block).get(edge) {
                    Some(&to) if self.is_followed(to) && self.nodes[to].number == 0 => {
                        path.extend([(block, edge), (to, 0)])
                    }
                    Some(&to) => {
                        if self.is_followed(to) && self.nodes[to].component.is_none() {
                            self.nodes[block].lowest =
                                self.nodes[block].lowest.min(self.nodes[to].lowest);
                        }
                        path.push((block, edge + 1));
                    }
                    None if self.nodes[block].lowest == self.nodes[block].number => {
                        while let Some(member) =
                            unassigned.pop_if(|_| self.nodes[block].component.is_none())
                        {
                            self.nodes[member].component = Some(count);
                        }
                        count += 1;
                    }
                    None => {}
                }
            }
        }
        count as usize
    }
}
