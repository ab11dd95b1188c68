//! Splits live ranges around loops.
//!
//! A web that passes through a loop unused waits in its slot if its register can serve a web that the loop does use:
//! one that has no colour, or one that the loop's calls would keep displacing. The colours change back after the
//! loop, and the transfers on its edges follow from that. Each loop is scanned once, down to a fixed depth.

use super::Walk;
use crate::machine::{BlockId, Kind, Role};
use crate::reg::{Reg, RegSet};
use crate::regalloc::ranges::{insert, overlaps};
use crate::regalloc::trace::Event;
use limpide_source::Span;
use std::cmp::Reverse;

const MAX_DEPTH: usize = 8;
const MAX_HOPEFULS: usize = 1000;
/// A change of colour must gain this many times the cost of entering the loop.
const LEAST_GAIN: f32 = 5.0;

/// What a loop does with a web.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    header: Option<BlockId>,
    /// What its accesses would cost in memory.
    pub cost: f32,
    pub is_assigned: bool,
}

#[derive(Clone, Copy)]
pub(super) struct LoopSummary {
    header: BlockId,
    /// The frequency of its blocks that make calls.
    pub calls: f32,
    /// The colours of what it mentions, and the physical registers.
    touched: RegSet,
}

impl LoopSummary {
    /// What was last noted of a web, if that was for this loop.
    pub fn usage(self, noted: Usage) -> Usage {
        if noted.header == Some(self.header) {
            noted
        } else {
            Usage::default()
        }
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    /// The end of each loop around the current block, with the length of `changes` at its start.
    open: Vec<(BlockId, usize)>,
    /// Webs with the colours that they had before.
    changes: Vec<(Reg, Option<Reg>)>,
    /// The webs that the latest loop names.
    mentioned: Vec<Reg>,
    /// For each register, the lives of the webs that have been given it in that loop.
    taken: Vec<Vec<Span>>,
}

impl Scratch {
    pub fn reset(&mut self) {
        self.open.clear();
        self.changes.clear();
    }
}

impl Walk<'_> {
    pub(super) fn leave_loops(&mut self) {
        let Scratch { open, changes, .. } = &mut self.placer.loops;
        while let Some((_, start)) = open.pop_if(|(end, _)| *end <= self.block) {
            changes
                .drain(start..)
                .rev()
                .for_each(|(web, colour)| self.placer.values[web].colour = colour);
        }
    }

    /// Does nothing unless the current block heads a loop, which is entered `entries` times.
    pub(super) fn enter_loop(&mut self, entries: f32) -> Option<LoopSummary> {
        let end = self.body.blocks[self.block]
            .loop_end
            .filter(|_| self.placer.loops.open.len() < MAX_DEPTH)?;
        self.placer
            .loops
            .open
            .push((end, self.placer.loops.changes.len()));
        let summary = self.scan(end);
        if !self.is_frameless() {
            self.recolour(summary, entries);
        }
        Some(summary)
    }

    fn scan(&mut self, end: BlockId) -> LoopSummary {
        let (body, header) = (self.body, self.block);
        let mut summary = LoopSummary {
            header,
            calls: 0.0,
            touched: RegSet::EMPTY,
        };
        let (values, mentioned) = (&mut self.placer.values, &mut self.placer.loops.mentioned);
        mentioned.clear();
        let mut note = |summary: &mut LoopSummary, web: Reg, role: Role, frequency: f32| {
            let value = &mut values[web];
            if let Some(reg) = if web.is_virtual() {
                value.colour
            } else {
                Some(web)
            } {
                summary.touched.insert(reg);
            }
            if web.is_virtual() && value.usage.header != Some(header) {
                mentioned.push(web);
            }
            let usage = summary.usage(value.usage);
            let cost = usage.cost
                + if role == Role::Update {
                    2.0 * frequency
                } else {
                    frequency
                };
            value.usage = Usage {
                header: Some(header),
                cost,
                is_assigned: usage.is_assigned || role != Role::Use,
            };
        };
        for block in (header.index()..end.index()).map(BlockId::new) {
            let data = &body.blocks[block];
            let mut has_call = false;
            for inst in &body.insts[data.insts.range()] {
                has_call |= inst.kind == Kind::Call;
                let mentions = &self.webs.mentions[inst.operands.range()];
                if inst.kind != Kind::Copy || mentions[0].reg != mentions[1].reg {
                    mentions.iter().for_each(|mention| {
                        note(&mut summary, mention.reg, mention.role, data.frequency)
                    });
                }
            }
            summary.calls += if has_call { data.frequency } else { 0.0 };
            for edge in body
                .outgoing(block)
                .filter(|&edge| (header..end).contains(&body.edges[edge].to))
            {
                for step in self.webs.moves_on(edge) {
                    note(
                        &mut summary,
                        step.dst,
                        Role::Def,
                        body.edges[edge].frequency,
                    );
                    note(
                        &mut summary,
                        step.src,
                        Role::Use,
                        body.edges[edge].frequency,
                    );
                }
            }
        }
        summary
    }

    fn recolour(&mut self, summary: LoopSummary, entries: f32) {
        let mut hopefuls = std::mem::take(&mut self.placer.loops.mentioned);
        // The web that each register would be taken from.
        let mut idlers = [None; Reg::PHYSICAL];
        for web in self.liveness.live_in[self.block]
            .iter()
            .map(|&reg| self.webs.of(reg))
        {
            let value = &self.placer.values[web];
            if let Some(colour) = value
                .colour
                .filter(|_| summary.usage(value.usage).cost == 0.0)
            {
                idlers[colour.index()] = Some(web);
            }
        }
        let spare = self.usable.without(summary.touched);
        let least_gain = LEAST_GAIN * entries;
        let is_live_in =
            |walk: &Self, web: Reg| walk.placer.values[web].live_at == Some(walk.block);
        hopefuls.retain(|&web| {
            self.gain(web, summary)
                > if is_live_in(self, web) {
                    least_gain
                } else {
                    0.0
                }
        });
        if !spare.is_empty()
            && hopefuls
                .iter()
                .map(|&web| self.gain(web, summary))
                .sum::<f32>()
                > least_gain
        {
            hopefuls.sort_by_key(|&web| Reverse(self.gain(web, summary).to_bits()));
            hopefuls.truncate(MAX_HOPEFULS);
            self.placer.loops.taken.resize_with(Reg::PHYSICAL, Vec::new);
            self.placer.loops.taken.iter_mut().for_each(Vec::clear);
            for &web in &hopefuls {
                let (data, choices) = (
                    &self.webs.all[web],
                    spare.intersection(self.colours_worth_having(web, summary)),
                );
                let taken = &mut self.placer.loops.taken;
                let choices = choices
                    .iter()
                    .filter(|colour| !overlaps(&taken[colour.index()], data.hull));
                let Some(colour) = choices.min_by_key(|colour| idlers[colour.index()].is_some())
                else {
                    continue;
                };
                insert(&mut taken[colour.index()], data.hull);
                if let Some(idler) = idlers[colour.index()].take() {
                    self.change_colour(idler, None);
                }
                self.change_colour(web, Some(colour));
            }
        }
        self.placer.loops.mentioned = hopefuls;
    }

    /// What reloading a web after the loop's calls would cost, at most.
    fn reloads(&self, web: Reg, summary: LoopSummary) -> f32 {
        self.webs.all[web].reloads.min(summary.calls)
    }

    /// What the best register would save a web in the loop.
    fn gain(&self, web: Reg, summary: LoopSummary) -> f32 {
        let (value, data) = (&self.placer.values[web], &self.webs.all[web]);
        let cost = summary.usage(value.usage).cost;
        match value.colour {
            Some(colour) if self.palette.callee_saved.contains(colour) => 0.0,
            Some(_) => cost.min(self.reloads(web, summary)),
            None if data.is_resident || data.is_constant && value.usage.is_assigned => 0.0,
            None if data.is_constant => 0.5 * cost,
            None => cost,
        }
    }

    fn colours_worth_having(&self, web: Reg, summary: LoopSummary) -> RegSet {
        let class = self.webs.all[web].class();
        let must_survive_calls = self.reloads(web, summary) > 0.5 * self.gain(web, summary);
        if must_survive_calls {
            class.intersection(self.palette.callee_saved)
        } else {
            class
        }
    }

    fn change_colour(&mut self, web: Reg, colour: Option<Reg>) {
        let before = std::mem::replace(&mut self.placer.values[web].colour, colour);
        self.placer.loops.changes.push((web, before));
        self.trace.record(|| Event::Split {
            web,
            header: self.block,
            colour,
        });
    }
}
