//! Block placement: the final order of the code, once allocation has put transfers on edges.
//!
//! The optimizer has ordered the IR's blocks, and that order is kept: they are *fixed*. The code on edges and the
//! blocks that selection added are *floating*, and are fitted in where they add the fewest jumps. A block whose copies
//! have all been coalesced away is skipped.
//!
//! ```text
//! A: if c goto B else goto C               A: if !c goto C
//! B: goto D                         →         x0 = x1
//! on the edge from B to D: x0 = x1         D: ...
//! ```
//!
//! If the function is [split](super::partition), its cold pieces then move to the end. Linear.

use super::partition::Partition;
use super::{BlockId, EdgeId, MachineBody, Pin};
use crate::parts::PartKind;
use index_vec::IndexVec;
use limpide_analysis::refill;

/// A stretch of code: a block's, or that on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CodePiece {
    Block(BlockId),
    Edge(EdgeId),
}

impl CodePiece {
    /// The block itself, or the one that the edge leaves.
    #[inline]
    pub fn block(self, body: &MachineBody) -> BlockId {
        match self {
            CodePiece::Block(block) => block,
            CodePiece::Edge(edge) => body.edges[edge].from,
        }
    }

    /// Numbers the pieces, for side tables: first the blocks, and then the edges.
    #[inline]
    pub fn index(self, body: &MachineBody) -> usize {
        match self {
            CodePiece::Block(block) => block.index(),
            CodePiece::Edge(edge) => body.blocks.len() + edge.index(),
        }
    }
}

/// A piece that may run after another, and how often it does.
#[derive(Clone, Copy)]
pub struct NextPiece {
    pub piece: CodePiece,
    pub frequency: f32,
}

#[derive(Clone, Copy)]
struct PlacedPin {
    /// The index of the piece that it names.
    piece: usize,
    pin: Pin,
}

#[derive(Default)]
pub struct CodeLayout {
    pub order: Vec<CodePiece>,
    partition: Option<Partition>,
    /// Where the code for each edge and each block really starts, once empty pieces are skipped.
    edge_targets: IndexVec<EdgeId, CodePiece>,
    block_targets: IndexVec<BlockId, Option<CodePiece>>,
    /// The edge whose code goes just before each block.
    lead_ins: IndexVec<BlockId, Option<EdgeId>>,
    /// Sorted by piece.
    pins: Vec<PlacedPin>,
    /// By [`CodePiece::index`].
    is_placed: Vec<bool>,
    /// The fixed blocks that are not skipped, in order.
    fixed: Vec<BlockId>,
    /// Floating pieces that placed ones go to. They wait for a gap that nothing falls through.
    deferred: Vec<CodePiece>,
    /// The blocks that one search for a target has passed.
    path: Vec<BlockId>,
}

impl CodeLayout {
    /// `has_code` tells whether a piece has any instruction, apart from a jump along its only edge.
    pub fn compute(
        &mut self,
        body: &MachineBody,
        partition: Option<Partition>,
        has_code: impl Fn(CodePiece) -> bool,
    ) {
        let must_keep = |piece| {
            partition
                .as_ref()
                .is_some_and(|it| it.must_keep(body, piece))
        };
        self.skip_empty_pieces(body, |piece| has_code(piece) || must_keep(piece));
        self.move_pins(body);
        self.choose_lead_ins(body);
        self.fixed.clear();
        for &block in &body.layout {
            if self.start_of(block) == CodePiece::Block(block) {
                self.fixed.push(block);
            }
        }

        self.is_placed.clear();
        self.is_placed.resize(body.piece_count(), false);
        self.order.clear();
        for index in 0..self.fixed.len() {
            let block = self.fixed[index];
            if let Some(edge) = self.lead_ins[block] {
                self.place(body, CodePiece::Edge(edge));
            }
            let next = self
                .fixed
                .get(index + 1)
                .map(|&next| match self.lead_ins[next] {
                    Some(edge) => CodePiece::Edge(edge),
                    None => CodePiece::Block(next),
                });
            let falls_into_next = self.place_chain(body, CodePiece::Block(block), next);
            if !falls_into_next {
                while let Some(piece) = self.deferred.pop() {
                    self.place_chain(body, piece, None);
                }
            }
        }
        if let Some(partition) = &partition {
            self.order
                .sort_by_key(|&piece| partition.part_of(body, piece));
        }
        self.partition = partition;
    }

    #[inline]
    pub fn part_of(&self, body: &MachineBody, piece: CodePiece) -> PartKind {
        match &self.partition {
            Some(partition) => partition.part_of(body, piece),
            None => PartKind::Hot,
        }
    }

    /// Where to jump to take an edge.
    #[inline]
    pub fn target(&self, edge: EdgeId) -> CodePiece {
        self.edge_targets[edge]
    }

    /// Where to jump to reach a block.
    #[inline]
    fn start_of(&self, block: BlockId) -> CodePiece {
        self.block_targets[block].expect("empty pieces have been skipped")
    }

    /// The names by which indirect jumps know a piece.
    pub fn pins(&self, body: &MachineBody, piece: CodePiece) -> impl Iterator<Item = Pin> + '_ {
        let index = piece.index(body);
        let first = self.pins.partition_point(|placed| placed.piece < index);
        self.pins[first..]
            .iter()
            .take_while(move |placed| placed.piece == index)
            .map(|placed| placed.pin)
    }

    /// The pieces that may run next, in the order of the edges.
    pub fn successors<'a>(
        &'a self,
        body: &'a MachineBody,
        piece: CodePiece,
    ) -> impl Iterator<Item = NextPiece> + 'a {
        let edges = match piece {
            CodePiece::Block(block) => body.blocks[block].edges.range(),
            CodePiece::Edge(edge) => edge.index()..edge.index() + 1,
        };
        edges.map(EdgeId::new).map(move |id| {
            let edge = &body.edges[id];
            let next = match piece {
                CodePiece::Block(_) => self.target(id),
                CodePiece::Edge(_) => self.start_of(edge.to),
            };
            NextPiece {
                piece: next,
                frequency: edge.frequency,
            }
        })
    }

    fn skip_empty_pieces(&mut self, body: &MachineBody, has_code: impl Fn(CodePiece) -> bool) {
        refill(&mut self.block_targets, body.blocks.len(), None);
        for block in body.blocks.indices() {
            let target = self.first_code_from(body, block, &has_code);
            for passed in self.path.drain(..) {
                self.block_targets[passed] = Some(target);
            }
        }
        self.edge_targets.clear();
        for (id, edge) in body.edges.iter_enumerated() {
            let own_code = CodePiece::Edge(id);
            let target = if has_code(own_code) {
                own_code
            } else {
                self.start_of(edge.to)
            };
            self.edge_targets.push(target);
        }
    }

    /// Follows empty blocks and edges to the first piece that has code, and notes the blocks on the way in `path`.
    fn first_code_from(
        &mut self,
        body: &MachineBody,
        mut block: BlockId,
        has_code: impl Fn(CodePiece) -> bool,
    ) -> CodePiece {
        loop {
            if let Some(known) = self.block_targets[block] {
                return known;
            }
            // A block counts as its own target while it is on the path, which ends the walk round an empty loop.
            let piece = CodePiece::Block(block);
            self.block_targets[block] = Some(piece);
            self.path.push(block);

            let edges = body.blocks[block].edges.range();
            if edges.len() != 1 || block == MachineBody::ENTRY || has_code(piece) {
                return piece;
            }
            let edge = EdgeId::new(edges.start);
            if has_code(CodePiece::Edge(edge)) {
                return CodePiece::Edge(edge);
            }
            block = body.edges[edge].to;
        }
    }

    /// Moves each pin from its edge to where the code of that edge starts.
    fn move_pins(&mut self, body: &MachineBody) {
        self.pins.clear();
        for &(edge, pin) in &body.pins {
            let piece = self.target(edge).index(body);
            self.pins.push(PlacedPin { piece, pin });
        }
        self.pins.sort_by_key(|placed| placed.piece);
    }

    /// The code of an edge out of a branch falls into its target if that is the likeliest way to get there.
    fn choose_lead_ins(&mut self, body: &MachineBody) {
        refill(&mut self.lead_ins, body.blocks.len(), None);
        for (id, edge) in body.edges.iter_enumerated() {
            let to = &body.blocks[edge.to];
            let has_code = self.target(id) == CodePiece::Edge(id);
            let leaves_branch = body.outgoing(edge.from).len() > 1;
            let enters_fixed =
                to.source.is_some() && self.start_of(edge.to) == CodePiece::Block(edge.to);
            let is_likeliest =
                edge.frequency > 0.5 * to.frequency || body.incoming[edge.to].len() == 1;
            if has_code && leaves_branch && enters_fixed && is_likeliest {
                self.lead_ins[edge.to] = Some(id);
            }
        }
    }

    /// Whether a piece has no place yet, and none is kept for it.
    fn is_floating(&self, body: &MachineBody, piece: CodePiece) -> bool {
        if self.is_placed[piece.index(body)] {
            return false;
        }
        match piece {
            CodePiece::Block(block) => body.blocks[block].source.is_none(),
            CodePiece::Edge(edge) => self.lead_ins[body.edges[edge].to] != Some(edge),
        }
    }

    /// Appends a piece to the order, unless it is there already.
    fn place(&mut self, body: &MachineBody, piece: CodePiece) {
        if self.is_placed[piece.index(body)] {
            return;
        }
        self.is_placed[piece.index(body)] = true;
        self.order.push(piece);
        let mut deferred = std::mem::take(&mut self.deferred);
        for successor in self.successors(body, piece) {
            if self.is_floating(body, successor.piece) {
                deferred.push(successor.piece);
            }
        }
        self.deferred = deferred;
    }

    /// Places a piece and the floating ones that it can fall into. Tells whether the last falls into `next`.
    fn place_chain(
        &mut self,
        body: &MachineBody,
        mut piece: CodePiece,
        next: Option<CodePiece>,
    ) -> bool {
        while !self.is_placed[piece.index(body)] {
            self.place(body, piece);
            let leads_to_next = |piece| {
                self.successors(body, piece)
                    .any(|to| Some(to.piece) == next)
            };
            if leads_to_next(piece) {
                return true;
            }
            // Best is one that falls into `next` itself, and then the most frequent.
            let floating = self
                .successors(body, piece)
                .filter(|to| self.is_floating(body, to.piece));
            match floating.max_by_key(|to| (leads_to_next(to.piece), to.frequency.to_bits())) {
                Some(best) => piece = best.piece,
                None => break,
            }
        }
        false
    }
}
