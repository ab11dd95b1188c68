//! Gives each edge the moves that turn the end of its source into the start of its target.
//!
//! This is the *resolution* of Traub, Holloway and Smith, "Quality and Speed in Linear-scan
//! Register Allocation" (1998). What is left of the target's phis joins the same parallel move.
//!
//! ```text
//! end of the source     start of the target     on the edge
//! a in rax              a in rcx                rcx = rax
//! b in its slot         b in rdx                rdx = slot
//! c in rsi, dirty       c in its slot           slot = rsi
//! ```

use super::stores::StoreTime;
use super::{Occupant, PlacementWalk, WebAt};
use crate::machine::layout::CodePiece;
use crate::machine::{BlockId, EdgeId};
use crate::reg::{Reg, RegSet};
use crate::regalloc::Location;
use crate::regalloc::webs::cost_at;
use limpide_source::Span;

impl PlacementWalk<'_> {
    pub(super) fn resolve_edges_into(&mut self, block: BlockId) {
        let Some(entry) = self.placer.boundaries[block].entry else {
            return;
        };
        self.block = block;
        let mut has_marked_live_webs = false;
        for &edge in &self.body.incoming[block] {
            if self.ends_agree(edge, entry) {
                continue;
            }
            if !has_marked_live_webs {
                self.mark_live_webs(block);
                has_marked_live_webs = true;
            }
            let start = self.out.steps.len();
            self.resolve(edge, entry);
            self.out.edges[edge] = Span::new(start, self.out.steps.len());
        }
    }

    /// A quick test for the most common edge, which needs no code since nothing changes on it.
    fn ends_agree(&self, edge: EdgeId, entry: Span) -> bool {
        let exit = self.placer.boundaries[self.body.edges[edge].from].exit;
        let occupants = &self.placer.occupants;
        self.webs.moves_on(edge).is_empty()
            && !self.has_prologue(edge)
            && occupants[exit.range()] == occupants[entry.range()]
    }

    fn has_prologue(&self, edge: EdgeId) -> bool {
        self.body.blocks[self.body.edges[edge].from].is_frameless && !self.is_frameless()
    }

    /// `entry` is what the edge's target expects in registers.
    fn resolve(&mut self, edge: EdgeId, entry: Span) {
        let data = self.body.edges[edge];
        self.piece = CodePiece::Edge(edge);
        self.cost = cost_at(data.frequency);
        for index in self.placer.boundaries[data.from].exit.range() {
            self.occupy(self.placer.occupants[index]);
        }
        let phis = self.webs.moves_on(edge);
        for phi in phis {
            self.placer.states[phi.dst].defined_on = Some(edge);
        }

        let mut expected_full = RegSet::EMPTY;
        let mut may_stay_dirty = RegSet::EMPTY;
        for index in entry.range() {
            let Occupant { reg, web, is_dirty } = self.placer.occupants[index];
            expected_full.insert(reg);
            if self.is_defined_on(edge, web) {
                continue;
            }
            if is_dirty && let Some(current) = self.register_of(web) {
                may_stay_dirty.insert(current);
            }
            let src = self.locate(web);
            self.placer.parallel.add(WebAt::register(web, reg), src);
        }
        if self.has_prologue(edge) {
            self.store_live_webs(edge, self.dirty, StoreTime::Definition);
        }
        self.store_live_webs(
            edge,
            self.dirty.without(may_stay_dirty),
            StoreTime::Eviction,
        );
        self.add_phi_moves(edge, entry);
        self.emit_parallel_move(expected_full);

        if !phis.is_empty() {
            for index in entry.range() {
                let Occupant { reg, web, .. } = self.placer.occupants[index];
                if self.is_defined_on(edge, web) {
                    self.propose_store(web, reg, StoreTime::Definition);
                }
            }
        }
        self.release_all();
    }

    fn is_defined_on(&self, edge: EdgeId, web: Reg) -> bool {
        self.placer.states[web].defined_on == Some(edge)
    }

    fn is_live_after(&self, edge: EdgeId, web: Reg) -> bool {
        self.placer.states[web].live_into == Some(self.body.edges[edge].to)
    }

    /// Brings up to date the slots of the webs in these registers, if their values are still
    /// needed.
    fn store_live_webs(&mut self, edge: EdgeId, dirty: RegSet, time: StoreTime) {
        for reg in dirty.iter() {
            let web = self.holder(reg);
            if self.is_live_after(edge, web) && !self.is_defined_on(edge, web) {
                self.propose_store(web, reg, time);
            }
        }
    }

    fn add_phi_moves(&mut self, edge: EdgeId, entry: Span) {
        for phi in self.webs.moves_on(edge) {
            let web = phi.dst;
            if !self.is_live_after(edge, web) && !self.webs.all[web].lives_in_memory {
                continue;
            }
            let expected = &self.placer.occupants[entry.range()];
            let location = match expected.iter().find(|occupant| occupant.web == web) {
                Some(occupant) => Location::Reg(occupant.reg),
                None => self.spill_location(web),
            };
            let src = self.locate(phi.src);
            self.placer.parallel.add(WebAt { web, location }, src);
        }
    }
}
