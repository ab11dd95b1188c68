//! The final order of the code, once the edges have got transfers of their own.
//!
//! The optimizer's order of blocks is kept. Empty blocks are skipped, and the pieces that it knew nothing of are
//! fitted in where they add the fewest jumps. Linear.

use super::{BlockId, Body, EdgeId, Pin};
use index_vec::IndexVec;
use limpide_analysis::refill;

/// A stretch of code: a block's, or that on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Block(BlockId),
    Edge(EdgeId),
}

/// Whether a branch should be turned round: to fall into `next`, or else to take the likelier way by one jump. Each way
/// comes with its frequency.
pub fn should_invert(then: (Piece, f32), otherwise: (Piece, f32), next: Option<Piece>) -> bool {
    Some(then.0) == next || Some(otherwise.0) != next && otherwise.1 > then.1
}

#[derive(Default)]
pub struct Layout {
    pub order: Vec<Piece>,
    /// Where the code for each edge and each block really starts.
    edge_targets: IndexVec<EdgeId, Piece>,
    block_targets: IndexVec<BlockId, Option<Piece>>,
    /// The edge whose code goes just before each block.
    lead_ins: IndexVec<BlockId, Option<EdgeId>>,
    /// With the number of the piece that each names, sorted by that.
    pins: Vec<(usize, Pin)>,
    is_placed: Vec<bool>,
    fixed: Vec<BlockId>,
    deferred: Vec<Piece>,
    path: Vec<BlockId>,
}

impl Layout {
    /// `has_code` tells whether a piece has any instruction, apart from a jump along its only edge.
    pub fn compute(&mut self, body: &Body, has_code: impl Fn(Piece) -> bool) {
        self.skip_empty_pieces(body, has_code);
        self.pins.clear();
        self.pins.extend(
            body.pins
                .iter()
                .map(|&(edge, pin)| (Layout::index(body, self.edge_targets[edge]), pin)),
        );
        self.pins.sort_by_key(|pin| pin.0);
        self.fixed.clear();
        self.fixed.extend(
            body.layout
                .iter()
                .filter(|&&block| self.block_targets[block] == Some(Piece::Block(block))),
        );
        self.choose_lead_ins(body);
        self.is_placed.clear();
        self.is_placed
            .resize(body.blocks.len() + body.edges.len(), false);
        self.order.clear();
        for index in 0..self.fixed.len() {
            let block = self.fixed[index];
            if let Some(edge) = self.lead_ins[block] {
                self.place(body, Piece::Edge(edge));
            }
            let next = self
                .fixed
                .get(index + 1)
                .map(|&next| self.lead_ins[next].map_or(Piece::Block(next), Piece::Edge));
            if !self.place_chain(body, Piece::Block(block), next) {
                while let Some(piece) = self.deferred.pop() {
                    self.place_chain(body, piece, None);
                }
            }
        }
    }

    /// Where to jump to take an edge.
    #[inline]
    pub fn target(&self, edge: EdgeId) -> Piece {
        self.edge_targets[edge]
    }

    /// Where to jump to reach a block.
    #[inline]
    pub fn start_of(&self, block: BlockId) -> Piece {
        self.block_targets[block].unwrap_or(Piece::Block(block))
    }

    /// The names by which indirect jumps know a piece.
    pub fn pins(&self, body: &Body, piece: Piece) -> impl Iterator<Item = Pin> + '_ {
        let index = Layout::index(body, piece);
        let from_here = &self.pins[self.pins.partition_point(|pin| pin.0 < index)..];
        from_here
            .iter()
            .take_while(move |pin| pin.0 == index)
            .map(|pin| pin.1)
    }

    /// Numbers the pieces, for side tables.
    #[inline]
    pub fn index(body: &Body, piece: Piece) -> usize {
        match piece {
            Piece::Block(block) => block.index(),
            Piece::Edge(edge) => body.blocks.len() + edge.index(),
        }
    }

    /// The pieces that may run next, each with how often it does.
    pub fn successors<'a>(
        &'a self,
        body: &'a Body,
        piece: Piece,
    ) -> impl Iterator<Item = (Piece, f32)> + 'a {
        let edges = match piece {
            Piece::Block(block) => body.blocks[block].edges.range(),
            Piece::Edge(edge) => edge.index()..edge.index() + 1,
        };
        edges.map(EdgeId::new).map(move |id| {
            let edge = &body.edges[id];
            (
                if piece == Piece::Edge(id) {
                    self.start_of(edge.to)
                } else {
                    self.target(id)
                },
                edge.frequency,
            )
        })
    }

    fn skip_empty_pieces(&mut self, body: &Body, has_code: impl Fn(Piece) -> bool) {
        refill(&mut self.block_targets, body.blocks.len(), None);
        for mut block in body.blocks.indices() {
            // A block counts as its own target while it is on the path, which ends the walk round an empty loop.
            let target = loop {
                if let Some(target) = self.block_targets[block] {
                    break target;
                }
                self.block_targets[block] = Some(Piece::Block(block));
                self.path.push(block);
                let mut edges = body.outgoing(block);
                match edges.next() {
                    Some(edge)
                        if edges.len() == 0
                            && block != Body::ENTRY
                            && !has_code(Piece::Block(block)) =>
                    {
                        if has_code(Piece::Edge(edge)) {
                            break Piece::Edge(edge);
                        }
                        block = body.edges[edge].to;
                    }
                    _ => break Piece::Block(block),
                }
            };
            self.path
                .drain(..)
                .for_each(|block| self.block_targets[block] = Some(target));
        }
        self.edge_targets.clear();
        for (id, edge) in body.edges.iter_enumerated() {
            self.edge_targets.push(if has_code(Piece::Edge(id)) {
                Piece::Edge(id)
            } else {
                self.start_of(edge.to)
            });
        }
    }

    /// The code of an edge out of a branch falls into its target if that is the likeliest way to get there.
    fn choose_lead_ins(&mut self, body: &Body) {
        refill(&mut self.lead_ins, body.blocks.len(), None);
        for (id, edge) in body.edges.iter_enumerated() {
            let is_fixed = body.blocks[edge.to].source.is_some()
                && self.start_of(edge.to) == Piece::Block(edge.to);
            let is_likeliest = edge.frequency > 0.5 * body.blocks[edge.to].frequency
                || body.incoming[edge.to].len() == 1;
            if is_fixed
                && is_likeliest
                && self.target(id) == Piece::Edge(id)
                && body.outgoing(edge.from).len() > 1
            {
                self.lead_ins[edge.to] = Some(id);
            }
        }
    }

    fn is_floating(&self, body: &Body, piece: Piece) -> bool {
        !self.is_placed[Layout::index(body, piece)]
            && match piece {
                Piece::Block(block) => body.blocks[block].source.is_none(),
                Piece::Edge(edge) => self.lead_ins[body.edges[edge].to] != Some(edge),
            }
    }

    fn place(&mut self, body: &Body, piece: Piece) -> bool {
        let is_new = !std::mem::replace(&mut self.is_placed[Layout::index(body, piece)], true);
        if is_new {
            self.order.push(piece);
            let mut deferred = std::mem::take(&mut self.deferred);
            deferred.extend(
                self.successors(body, piece)
                    .map(|next| next.0)
                    .filter(|&next| self.is_floating(body, next)),
            );
            self.deferred = deferred;
        }
        is_new
    }

    /// Places a piece and the floating ones that it can fall into. Tells whether the last falls into `next`.
    fn place_chain(&mut self, body: &Body, mut piece: Piece, next: Option<Piece>) -> bool {
        let leads_to_next = |layout: &Self, piece| {
            layout
                .successors(body, piece)
                .any(|(to, _)| Some(to) == next)
        };
        while self.place(body, piece) {
            if leads_to_next(self, piece) {
                return true;
            }
            let floating = self
                .successors(body, piece)
                .filter(|&(to, _)| self.is_floating(body, to));
            match floating
                .max_by_key(|&(to, frequency)| (leads_to_next(self, to), frequency.to_bits()))
            {
                Some((to, _)) => piece = to,
                None => break,
            }
        }
        false
    }
}
