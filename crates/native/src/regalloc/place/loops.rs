//! Live-range splitting around loops.
//!
//! The colouring gives a web one colour for the whole function. But a web that is *live through* a
//! loop without being used there wastes its register. It can wait in its slot, while the register
//! serves a web that the loop does use: one that has no colour, or one that the loop's calls would
//! keep evicting.
//!
//! ```text
//!     a = ...   in rbx                a = ...     in rbx
//! L1: use b     in its slot     →     store a; rbx = b
//!     if ... goto L1              L1: use b       in rbx
//!     use a                           if ... goto L1
//!                                     rbx = a; use a
//! ```
//!
//! This file only changes colours on entering a loop, and changes them back on leaving it. The
//! moves on the loop's edges follow from that. Each loop is scanned once, down to a fixed depth.

use super::PlacementWalk;
use crate::machine::{BlockId, InstKind, OperandRole};
use crate::reg::{Reg, RegSet};
use crate::regalloc::events::AllocationEvent;
use crate::regalloc::ranges::{insert, overlaps};
use crate::regalloc::webs::REMATERIALIZATION_COST;
use limpide_source::Span;
use std::cmp::Reverse;

const MAX_DEPTH: usize = 8;
const MAX_CANDIDATES: usize = 1000;
/// A change of colour must gain this many times the cost of entering the loop.
const MIN_GAIN_PER_ENTRY: f32 = 5.0;
/// A caller-saved register will not do if reloads would take more than this share of the gain.
const MAX_RELOAD_SHARE: f32 = 0.5;

/// What a loop does with a web.
#[derive(Clone, Copy, Default)]
pub(super) struct LoopUsage {
    /// The loop that this was noted for.
    header: Option<BlockId>,
    /// What its accesses would cost in memory.
    pub cost: f32,
    pub is_defined: bool,
}

#[derive(Clone, Copy)]
pub(super) struct LoopSummary {
    header: BlockId,
    /// The frequency of its blocks that make calls.
    pub call_frequency: f32,
    /// The physical registers that it names, and the colours of the webs that it names.
    needed: RegSet,
}

impl LoopSummary {
    /// What was last noted of a web, if that was for this loop.
    pub fn usage(self, noted: LoopUsage) -> LoopUsage {
        if noted.header == Some(self.header) {
            noted
        } else {
            LoopUsage::default()
        }
    }
}

/// A loop around the current block.
struct OpenLoop {
    /// The first block after it.
    end: BlockId,
    /// Its first entry in [`LoopSplitter::changes`].
    first_change: usize,
}

struct ColourChange {
    web: Reg,
    previous: Option<Reg>,
}

#[derive(Default)]
pub(super) struct LoopSplitter {
    open: Vec<OpenLoop>,
    changes: Vec<ColourChange>,
    /// The webs that the latest loop names.
    used_webs: Vec<Reg>,
    /// For each register, the live intervals of the webs that have been given it in that loop.
    taken: Vec<Vec<Span>>,
}

impl LoopSplitter {
    pub fn reset(&mut self) {
        self.open.clear();
        self.changes.clear();
    }
}

impl PlacementWalk<'_> {
    /// Undoes the changes of colour for each loop that has ended.
    pub(super) fn leave_loops(&mut self) {
        let LoopSplitter { open, changes, .. } = &mut self.placer.loops;
        while let Some(ended) = open.pop_if(|open| open.end <= self.block) {
            for change in changes.drain(ended.first_change..).rev() {
                self.placer.states[change.web].colour = change.previous;
            }
        }
    }

    /// Does nothing unless the current block heads a loop, which is entered `entries` times.
    pub(super) fn enter_loop(&mut self, entries: f32) -> Option<LoopSummary> {
        let end = self.body.blocks[self.block].loop_end?;
        let loops = &mut self.placer.loops;
        if loops.open.len() >= MAX_DEPTH {
            return None;
        }
        let first_change = loops.changes.len();
        loops.open.push(OpenLoop { end, first_change });
        let summary = self.scan_loop(end);
        if !self.is_frameless() {
            let mut candidates = std::mem::take(&mut self.placer.loops.used_webs);
            self.keep_best_candidates(&mut candidates, summary, entries);
            self.recolour(&candidates, summary);
            self.placer.loops.used_webs = candidates;
        }
        Some(summary)
    }

    /// Notes how the loop from the current block up to `end` uses each web.
    fn scan_loop(&mut self, end: BlockId) -> LoopSummary {
        let body = self.body;
        let header = self.block;
        let mut summary = LoopSummary {
            header,
            call_frequency: 0.0,
            needed: RegSet::EMPTY,
        };
        self.placer.loops.used_webs.clear();
        for block in (header.index()..end.index()).map(BlockId::new) {
            let data = &body.blocks[block];
            let mut has_call = false;
            for inst in &body.insts[data.insts.range()] {
                has_call |= inst.kind == InstKind::Call;
                let operands = &self.webs.operands[inst.operands.range()];
                let is_coalesced =
                    inst.kind == InstKind::Copy && operands[0].reg == operands[1].reg;
                if !is_coalesced {
                    for operand in operands {
                        self.note_usage(&mut summary, operand.reg, operand.role, data.frequency);
                    }
                }
            }
            if has_call {
                summary.call_frequency += data.frequency;
            }
            for id in body.outgoing(block) {
                let edge = &body.edges[id];
                if (header..end).contains(&edge.to) {
                    for copy in self.webs.moves_on(id) {
                        self.note_usage(&mut summary, copy.dst, OperandRole::Def, edge.frequency);
                        self.note_usage(&mut summary, copy.src, OperandRole::Use, edge.frequency);
                    }
                }
            }
        }
        summary
    }

    #[inline]
    fn note_usage(
        &mut self,
        summary: &mut LoopSummary,
        web: Reg,
        role: OperandRole,
        frequency: f32,
    ) {
        if !web.is_virtual() {
            summary.needed.insert(web);
            return;
        }
        let state = &mut self.placer.states[web];
        if let Some(colour) = state.colour {
            summary.needed.insert(colour);
        }
        let usage = &mut state.loop_usage;
        if usage.header != Some(summary.header) {
            *usage = LoopUsage {
                header: Some(summary.header),
                ..LoopUsage::default()
            };
            self.placer.loops.used_webs.push(web);
        }
        usage.cost += match role {
            OperandRole::Use | OperandRole::Def => frequency,
            OperandRole::Update => 2.0 * frequency,
        };
        usage.is_defined |= role != OperandRole::Use;
    }

    /// Leaves the webs that are worth a new colour, the most deserving first.
    fn keep_best_candidates(&self, candidates: &mut Vec<Reg>, summary: LoopSummary, entries: f32) {
        if self.usable.without(summary.needed).is_empty() {
            candidates.clear();
            return;
        }
        let min_gain = MIN_GAIN_PER_ENTRY * entries;
        candidates.retain(|&web| {
            // A web that starts within the loop needs no load before it.
            let is_live_in = self.placer.states[web].live_into == Some(self.block);
            let threshold = if is_live_in { min_gain } else { 0.0 };
            self.gain(web, summary) > threshold
        });
        let total_gain: f32 = candidates.iter().map(|&web| self.gain(web, summary)).sum();
        if total_gain > min_gain {
            candidates.sort_by_key(|&web| Reverse(self.gain(web, summary).to_bits()));
            candidates.truncate(MAX_CANDIDATES);
        } else {
            candidates.clear();
        }
    }

    /// Shares out the registers that the loop does not need.
    fn recolour(&mut self, candidates: &[Reg], summary: LoopSummary) {
        if candidates.is_empty() {
            return;
        }
        let spare = self.usable.without(summary.needed);
        let mut live_through = self.live_through_by_colour(summary);
        self.placer.loops.taken.resize_with(Reg::PHYSICAL, Vec::new);
        for intervals in &mut self.placer.loops.taken {
            intervals.clear();
        }
        for &web in candidates {
            let interval = self.webs.all[web].interval;
            let choices = spare.intersection(self.colours_worth_having(web, summary));
            let taken = &mut self.placer.loops.taken;
            // A register that no web has to give up is best.
            let best = choices
                .iter()
                .filter(|colour| !overlaps(&taken[colour.index()], interval))
                .min_by_key(|colour| live_through[colour.index()].is_some());
            let Some(colour) = best else {
                continue;
            };
            insert(&mut taken[colour.index()], interval);
            if let Some(owner) = live_through[colour.index()].take() {
                self.change_colour(owner, None);
            }
            self.change_colour(web, Some(colour));
        }
    }

    /// For each register, the web of that colour that is live through the loop but not used in it.
    fn live_through_by_colour(&self, summary: LoopSummary) -> [Option<Reg>; Reg::PHYSICAL] {
        let mut live_through = [None; Reg::PHYSICAL];
        for &reg in &self.liveness.live_in[self.block] {
            let web = self.webs.of(reg);
            let state = &self.placer.states[web];
            if let Some(colour) = state.colour
                && summary.usage(state.loop_usage).cost == 0.0
            {
                live_through[colour.index()] = Some(web);
            }
        }
        live_through
    }

    /// What reloading a web after the loop's calls would cost, at most.
    fn reload_cost(&self, web: Reg, summary: LoopSummary) -> f32 {
        self.webs.all[web].reload_cost.min(summary.call_frequency)
    }

    /// What the best register would save a web in the loop.
    fn gain(&self, web: Reg, summary: LoopSummary) -> f32 {
        let state = &self.placer.states[web];
        let data = &self.webs.all[web];
        let cost = summary.usage(state.loop_usage).cost;
        match state.colour {
            Some(colour) if self.registers.callee_saved.contains(colour) => 0.0,
            Some(_) => cost.min(self.reload_cost(web, summary)),
            None if data.lives_in_memory => 0.0,
            // A constant that the loop itself defines is made in every iteration anyway.
            None if data.is_constant && state.loop_usage.is_defined => 0.0,
            None if data.is_constant => REMATERIALIZATION_COST * cost,
            None => cost,
        }
    }

    fn colours_worth_having(&self, web: Reg, summary: LoopSummary) -> RegSet {
        let class = self.webs.all[web].class_registers();
        if self.reload_cost(web, summary) > MAX_RELOAD_SHARE * self.gain(web, summary) {
            class.intersection(self.registers.preserving(self.webs.all[web].ty))
        } else {
            class
        }
    }

    fn change_colour(&mut self, web: Reg, colour: Option<Reg>) {
        let previous = self.placer.states[web].colour;
        self.placer.states[web].colour = colour;
        self.placer
            .loops
            .changes
            .push(ColourChange { web, previous });
        let header = self.block;
        self.log.record(|| AllocationEvent::Split {
            web,
            header,
            colour,
        });
    }
}
