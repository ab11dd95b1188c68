//! Decides what is in registers at the start of a block.
//!
//! Where paths meet, a web may arrive in a register on one edge and in its slot on another. Any
//! choice is right, since `edges` makes up the difference. The best puts that code on the edges
//! that run least. Only the forward edges can be consulted: the walk has yet to reach the others.

use super::lookahead::NextEvent;
use super::loops::LoopSummary;
use super::{Occupant, PlacementWalk};
use crate::machine::BlockId;
use crate::reg::Reg;

/// With nothing else to go by, a web starts in its colour if it arrives in a register this often.
const MAJORITY: f32 = 0.6;
/// A web that a loop does not use stays in its register only if the loop's calls would evict it
/// less often than this, for each time that the loop is entered.
const MAX_EVICTIONS_PER_ENTRY: f32 = 0.5;

/// How one web arrives at the block.
#[derive(Clone, Copy, Default)]
pub(super) struct IncomingState {
    /// The frequency of the forward edges that have it in a register.
    frequency_in_register: f32,
    /// Its register on the first of those, and how many edges have it in that one.
    reg: Option<Reg>,
    agreeing_edges: u32,
    /// It is dirty on some of them.
    is_dirty: bool,
    /// The moves on some edge define it.
    is_phi: bool,
}

/// The edges that come from earlier blocks.
#[derive(Clone, Copy, Default)]
struct ForwardEdges {
    count: u32,
    frequency: f32,
}

impl PlacementWalk<'_> {
    pub(super) fn enter_block(&mut self) {
        let block = self.block;
        let webs = self.webs;
        let live_in = self.liveness.live_in[block].iter().map(|&reg| webs.of(reg));
        self.leave_loops();
        if let Some(predecessor) = self.continued_block() {
            self.continue_from(predecessor);
            return;
        }

        self.release_all();
        for web in live_in.clone() {
            let state = &mut self.placer.states[web];
            state.live_into = Some(block);
            state.incoming = IncomingState::default();
        }
        let forward = self.survey_incoming_edges();
        let headed_loop = self.enter_loop(forward.frequency);
        for web in live_in.clone() {
            if let Some(colour) = self.colour(web)
                && !self.occupied.contains(colour)
            {
                if self.placer.states[web].incoming.is_phi {
                    self.occupy(Occupant::dirty(colour, web));
                } else if let Some(summary) = headed_loop {
                    self.start_loop_with(web, colour, forward, summary);
                } else {
                    self.start_join_with(web, colour, forward);
                }
            }
        }
        // The webs without a colour get what is left.
        for web in live_in {
            if self.register_of(web).is_some() || self.colour(web).is_some() {
                continue;
            }
            let is_rematerialized =
                self.webs.all[web].is_constant && self.placer.states[web].colour.is_none();
            if self.is_frameless() && !is_rematerialized {
                self.borrow_until_prologue(web);
            } else if headed_loop.is_none() {
                self.keep_borrowed_register(web, forward);
            }
        }
        self.placer.boundaries[block].entry = Some(self.record_occupants());
    }

    /// The block's only predecessor, if nothing need change on the way from there.
    fn continued_block(&self) -> Option<BlockId> {
        let [edge] = self.body.incoming[self.block] else {
            return None;
        };
        let predecessor = self.body.edges[edge].from;
        let has_same_frame = self.body.blocks[predecessor].is_frameless == self.is_frameless();
        (has_same_frame && self.webs.moves_on(edge).is_empty()).then_some(predecessor)
    }

    pub(super) fn mark_live_webs(&mut self, block: BlockId) {
        for &reg in &self.liveness.live_in[block] {
            self.placer.states[self.webs.of(reg)].live_into = Some(block);
        }
    }

    fn continue_from(&mut self, predecessor: BlockId) {
        let has_phis = !self.liveness.starting[self.block].is_empty();
        if predecessor + 1 == self.block && !has_phis && !self.liveness.has_any_in_memory {
            // The registers are still as that block left them.
            for &reg in &self.liveness.ending[predecessor] {
                if let Some(dead) = self.register_of(self.webs.of(reg)) {
                    self.release(dead);
                }
            }
            return;
        }
        self.release_all();
        self.mark_live_webs(self.block);
        for index in self.placer.boundaries[predecessor].exit.range() {
            let occupant = self.placer.occupants[index];
            if self.placer.states[occupant.web].live_into == Some(self.block) {
                self.occupy(occupant);
            }
        }
    }

    /// Fills in each web's [`IncomingState`].
    fn survey_incoming_edges(&mut self) -> ForwardEdges {
        let mut forward = ForwardEdges::default();
        for &id in &self.body.incoming[self.block] {
            for copy in self.webs.moves_on(id) {
                self.placer.states[copy.dst].incoming.is_phi = true;
            }
            let edge = self.body.edges[id];
            if edge.from >= self.block {
                continue;
            }
            forward.count += 1;
            forward.frequency += edge.frequency;
            let exit = self.placer.boundaries[edge.from].exit;
            for occupant in &self.placer.occupants[exit.range()] {
                let incoming = &mut self.placer.states[occupant.web].incoming;
                incoming.frequency_in_register += edge.frequency;
                incoming.is_dirty |= occupant.is_dirty;
                let first_reg = *incoming.reg.get_or_insert(occupant.reg);
                if occupant.reg == first_reg {
                    incoming.agreeing_edges += 1;
                }
            }
        }
        forward
    }

    /// A web starts a loop in its colour unless the loop's calls would evict it more often than the
    /// loop uses it.
    fn start_loop_with(
        &mut self,
        web: Reg,
        colour: Reg,
        forward: ForwardEdges,
        summary: LoopSummary,
    ) {
        let state = &self.placer.states[web];
        let usage = summary.usage(state.loop_usage);
        let evictions = if self.registers.callee_saved.contains(colour) {
            0.0
        } else {
            summary.call_frequency
        };
        let is_worthwhile = if usage.cost > 0.0 {
            let iterations = self.body.blocks[self.block].frequency;
            usage.cost >= evictions.min(iterations)
        } else {
            state.incoming.reg.is_some() && evictions < MAX_EVICTIONS_PER_ENTRY * forward.frequency
        };
        if is_worthwhile {
            // Starting clean puts the store before the loop, instead of at each eviction in it.
            let is_stored_first = evictions > forward.frequency;
            let is_dirty = usage.is_defined || (state.incoming.is_dirty && !is_stored_first);
            self.occupy(Occupant {
                reg: colour,
                web,
                is_dirty,
            });
        }
    }

    /// Elsewhere it starts in its colour if all the edges agree on a register, or else if that
    /// looks likely to save a reload.
    fn start_join_with(&mut self, web: Reg, colour: Reg, forward: ForwardEdges) {
        let incoming = self.placer.states[web].incoming;
        let is_worthwhile = if incoming.agreeing_edges == forward.count {
            true
        } else if incoming.reg.is_none() {
            false
        } else {
            match self.next_event_for(web) {
                NextEvent::Use => true,
                NextEvent::Call if !self.registers.callee_saved.contains(colour) => false,
                _ => incoming.frequency_in_register > MAJORITY * forward.frequency,
            }
        };
        if is_worthwhile {
            // A cycle that is no natural loop may bring the web back changed.
            let has_back_edge = self.body.incoming[self.block].len() as u32 > forward.count;
            let may_change = has_back_edge && !self.webs.all[web].is_constant;
            let is_dirty = incoming.is_dirty || may_change;
            self.occupy(Occupant {
                reg: colour,
                web,
                is_dirty,
            });
        }
    }

    /// A web that has no colour, or a callee-saved one, waits for the prologue in any free register.
    fn borrow_until_prologue(&mut self, web: Reg) {
        let free = self.free_registers(web);
        let choice = match self.placer.states[web].incoming.reg {
            Some(reg) if free.contains(reg) => Some(reg),
            _ => self.needed_last(free).iter().last(),
        };
        if let Some(reg) = choice {
            let is_dirty = !self.webs.all[web].is_constant;
            self.occupy(Occupant { reg, web, is_dirty });
        }
    }

    /// A web stays in a register that it has borrowed, if all the edges agree on it.
    fn keep_borrowed_register(&mut self, web: Reg, forward: ForwardEdges) {
        let incoming = self.placer.states[web].incoming;
        if let Some(reg) = incoming.reg
            && incoming.agreeing_edges == forward.count
            && !incoming.is_phi
            && self.free_registers(web).contains(reg)
        {
            let is_dirty = incoming.is_dirty;
            self.occupy(Occupant { reg, web, is_dirty });
        }
    }
}
