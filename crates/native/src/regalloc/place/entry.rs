//! Decides what is in registers at the start of a block, by a vote of the edges that have been reached.

use super::insts::Next;
use super::loops::LoopSummary;
use super::{Held, Walk};
use crate::reg::Reg;

/// What the incoming edges have done with one web.
#[derive(Clone, Copy, Default)]
pub(super) struct Vote {
    /// The frequency of those that have it in a register.
    in_register: f32,
    /// How many have it in `reg`.
    agreeing: u32,
    reg: Option<Reg>,
    is_dirty: bool,
    /// Some edge assigns it.
    is_merged: bool,
}

/// The edges that come from earlier blocks.
#[derive(Clone, Copy, Default)]
struct Electorate {
    count: u32,
    frequency: f32,
}

impl Walk<'_> {
    pub(super) fn enter_block(&mut self) {
        let (body, block) = (self.body, self.block);
        self.leave_loops();
        for &reg in &self.liveness.live_in[block] {
            let value = &mut self.placer.values[self.webs.of(reg)];
            (value.live_at, value.vote) = (Some(block), Vote::default());
        }
        if let [edge] = body.incoming[block]
            && self.webs.moves_on(edge).is_empty()
            && body.blocks[body.edges[edge].from].is_frameless == self.is_frameless()
        {
            for index in self.placer.ends[body.edges[edge].from].exit.range() {
                let Held { reg, web, is_dirty } = self.placer.held[index];
                if self.placer.values[web].live_at == Some(block) {
                    self.hold(reg, web, is_dirty);
                }
            }
            return;
        }
        let electorate = self.count_votes();
        let summary = self.enter_loop(electorate.frequency);
        let live_in = self.liveness.live_in[block]
            .iter()
            .map(|&reg| self.webs.of(reg));
        for web in live_in.clone() {
            if let Some(colour) = self
                .colour(web)
                .filter(|&colour| !self.occupied.contains(colour))
                && let Some(is_dirty) = self.starts_in_colour(web, colour, electorate, summary)
            {
                self.hold(colour, web, is_dirty);
            }
        }
        for web in live_in {
            if self.location(web).is_none() && self.colour(web).is_none() {
                self.start_as_guest(web, electorate, summary.is_some());
            }
        }
        self.placer.ends[block].entry = Some(self.snapshot());
    }

    fn count_votes(&mut self) -> Electorate {
        let mut electorate = Electorate::default();
        for &id in &self.body.incoming[self.block] {
            let edge = self.body.edges[id];
            for step in self.webs.moves_on(id) {
                self.placer.values[step.dst].vote.is_merged = true;
            }
            if edge.from >= self.block {
                continue;
            }
            electorate.count += 1;
            electorate.frequency += edge.frequency;
            for held in &self.placer.held[self.placer.ends[edge.from].exit.range()] {
                let vote = &mut self.placer.values[held.web].vote;
                vote.in_register += edge.frequency;
                vote.is_dirty |= held.is_dirty;
                vote.agreeing += u32::from(*vote.reg.get_or_insert(held.reg) == held.reg);
            }
        }
        electorate
    }

    /// Whether a web starts the block in its colour, and if so whether its slot may be out of date.
    fn starts_in_colour(
        &self,
        web: Reg,
        colour: Reg,
        electorate: Electorate,
        summary: Option<LoopSummary>,
    ) -> Option<bool> {
        let value = &self.placer.values[web];
        let vote = value.vote;
        let survives_calls = self.palette.callee_saved.contains(colour);
        if vote.is_merged {
            return Some(true);
        }
        if let Some(summary) = summary {
            let usage = summary.usage(value.usage);
            let calls = if survives_calls { 0.0 } else { summary.calls };
            let is_often_displaced = calls > electorate.frequency;
            let stays = if usage.cost > 0.0 {
                usage.cost >= calls.min(self.body.blocks[self.block].frequency)
            } else {
                vote.reg.is_some() && calls < 0.5 * electorate.frequency
            };
            return stays.then_some(usage.is_assigned || vote.is_dirty && !is_often_displaced);
        }
        let stays = vote.agreeing == electorate.count
            || vote.reg.is_some()
                && match self.next_for(web) {
                    Next::Read => true,
                    Next::Call if !survives_calls => false,
                    _ => vote.in_register > 0.6 * electorate.frequency,
                };
        // A cycle that is no loop may bring it back changed.
        let may_change = self.body.incoming[self.block].len() as u32 > electorate.count
            && !self.webs.all[web].is_constant;
        stays.then_some(vote.is_dirty || may_change)
    }

    /// A web that has no colour here stays in a register that all the edges agree on. One that is only waiting for
    /// the prologue to free its colour takes any.
    fn start_as_guest(&mut self, web: Reg, electorate: Electorate, is_header: bool) {
        let value = &self.placer.values[web];
        let (vote, free) = (value.vote, self.free_registers(web));
        let usual = vote.reg.filter(|&reg| free.contains(reg));
        if self.is_frameless() && value.colour.is_some() {
            if let Some(reg) = usual.or_else(|| self.needed_last(free).iter().last()) {
                self.hold(reg, web, !self.webs.all[web].is_constant);
            }
        } else if let Some(reg) =
            usual.filter(|_| vote.agreeing == electorate.count && !is_header && !vote.is_merged)
        {
            self.hold(reg, web, vote.is_dirty);
        }
    }
}
