//! Gives each edge the transfers that turn the end of its source into the start of its target.

use super::parallel::Transfer;
use super::{Held, Kept, Walk};
use crate::machine::{BlockId, EdgeId};
use crate::reg::{Reg, RegSet};
use crate::regalloc::Place;
use crate::regalloc::webs::cost_at;
use limpide_source::Span;

impl Walk<'_> {
    pub(super) fn resolve_edges_into(&mut self, block: BlockId) {
        let Some(entry) = self.placer.ends[block].entry else {
            return;
        };
        for &reg in &self.liveness.live_in[block] {
            self.placer.values[self.webs.of(reg)].live_at = Some(block);
        }
        for &edge in &self.body.incoming[block] {
            let start = self.out.steps.len();
            self.resolve(edge, entry);
            self.out.edges[edge] = Span::new(start, self.out.steps.len());
        }
    }

    fn resolve(&mut self, id: EdgeId, entry: Span) {
        let edge = self.body.edges[id];
        self.cost = cost_at(edge.frequency);
        for index in self.placer.ends[edge.from].exit.range() {
            let Held { reg, web, is_dirty } = self.placer.held[index];
            self.hold(reg, web, is_dirty);
        }
        let moves = self.webs.moves_on(id);
        moves
            .iter()
            .for_each(|step| self.placer.values[step.dst].assigned_on = Some(id));
        let is_assigned = |walk: &Self, web: Reg| walk.placer.values[web].assigned_on == Some(id);

        // The registers whose webs may arrive with their slots out of date, and those that the target expects full.
        let (mut may_stay_dirty, mut filled) = (RegSet::EMPTY, RegSet::EMPTY);
        for index in entry.range() {
            let Held { reg, web, is_dirty } = self.placer.held[index];
            filled.insert(reg);
            if !is_assigned(self, web) {
                self.location(web)
                    .filter(|_| is_dirty)
                    .into_iter()
                    .for_each(|from| may_stay_dirty.insert(from));
                self.placer.parallel.add(Transfer {
                    to: Place::Reg(reg),
                    dst: web,
                    from: self.place_of(web),
                    src: web,
                });
            }
        }
        for reg in self.dirty.without(may_stay_dirty).iter() {
            let web = self.holders[reg.index()].expect("a dirty register has a holder");
            if self.placer.values[web].live_at == Some(edge.to) && !is_assigned(self, web) {
                self.draft_store(web, reg, Kept::IfStoredWhenDisplaced);
            }
        }
        for step in moves {
            if self.placer.values[step.dst].live_at == Some(edge.to)
                || self.webs.all[step.dst].is_resident
            {
                let held = self.placer.held[entry.range()]
                    .iter()
                    .find(|held| held.web == step.dst);
                let to = held.map_or(self.home(step.dst), |held| Place::Reg(held.reg));
                self.placer.parallel.add(Transfer {
                    to,
                    dst: step.dst,
                    from: self.place_of(step.src),
                    src: step.src,
                });
            }
        }
        self.transfer_all_at_once(filled);
        for index in entry.range().filter(|_| !moves.is_empty()) {
            let Held { reg, web, .. } = self.placer.held[index];
            if is_assigned(self, web) {
                self.draft_store(web, reg, Kept::IfStoredWhenAssigned);
            }
        }
        self.occupied.iter().for_each(|reg| self.release(reg));
    }
}
