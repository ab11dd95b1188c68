//! Merges the two sides of copies and of moves on edges, hottest first, wherever their live ranges do not overlap.
//!
//! The shorter list of ranges is looked up in, and then added to, the longer. The work has a budget; copies that are
//! left when it runs out still bias the colouring.

use super::ranges::{Ranges, cover, insert, overlaps};
use super::trace::{Event, Trace};
use super::webs::Webs;
use crate::machine::{Body, Kind};
use crate::reg::Reg;
use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_source::Span;
use std::cmp::Reverse;

/// Ranges that may be looked up for each instruction of the function.
const BUDGET_PER_INST: usize = 200;
/// Shifting this many ranges along in a list counts as one look-up.
const SHIFTS_PER_LOOKUP: usize = 64;
const UNMERGED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Candidate {
    dst: Reg,
    src: Reg,
    frequency: f32,
}

#[derive(Default)]
pub(super) struct Coalescer {
    candidates: Vec<Candidate>,
    /// Each web's entry in `lists`, once it has more than one member.
    list_of: IndexVec<Reg, u32>,
    lists: Vec<Vec<Span>>,
    lists_in_use: usize,
    added: Vec<Span>,
}

impl Coalescer {
    pub fn run(&mut self, body: &Body, ranges: &Ranges, webs: &mut Webs, trace: &mut Trace) {
        // After `longjmp`, a slot must still hold the value that it held at `setjmp`.
        if body.calls_setjmp {
            return;
        }
        self.collect_candidates(body, webs);
        refill(&mut self.list_of, body.regs.len(), UNMERGED);
        self.lists_in_use = 0;
        let mut budget = BUDGET_PER_INST * (body.insts.len() + body.moves.len());
        for index in 0..self.candidates.len() {
            let Candidate {
                dst,
                src,
                frequency,
            } = self.candidates[index];
            let (mut kept, mut merged) = (webs.find(src), webs.find(dst));
            if kept == merged {
                continue;
            }
            if self.ranges_of(ranges, kept).len() < self.ranges_of(ranges, merged).len() {
                std::mem::swap(&mut kept, &mut merged);
            }
            let (long, short) = (self.ranges_of(ranges, kept), self.ranges_of(ranges, merged));
            let shifts = long.len() * short.len().min(SHIFTS_PER_LOOKUP);
            let Some(rest) = budget.checked_sub(short.len() + shifts / SHIFTS_PER_LOOKUP) else {
                break;
            };
            budget = rest;
            if short.iter().any(|&range| overlaps(long, range)) {
                trace.record(|| Event::KeepCopy {
                    dst,
                    src,
                    frequency,
                });
                continue;
            }
            trace.record(|| Event::Coalesce {
                kept,
                merged,
                frequency,
            });
            self.merge(ranges, kept, merged);
            let gone = webs.all[merged];
            webs.all[merged].parent = kept;
            let web = &mut webs.all[kept];
            web.ty = web.ty.max(gone.ty);
            cover(&mut web.hull, gone.hull);
        }
    }

    /// A constant stays alone, so that it can be made again instead of being spilled.
    fn collect_candidates(&mut self, body: &Body, webs: &Webs) {
        self.candidates.clear();
        let may_merge =
            |reg: Reg| reg.is_virtual() && !webs.all[reg].is_constant && !webs.all[reg].is_resident;
        let mut add = |dst, src, frequency| {
            if may_merge(dst) && may_merge(src) {
                self.candidates.push(Candidate {
                    dst,
                    src,
                    frequency,
                });
            }
        };
        // A move on an edge comes before an equally hot copy, since it may cost a jump as well.
        for (id, edge) in body.edges.iter_enumerated() {
            body.moves_on(id)
                .iter()
                .for_each(|step| add(step.dst, step.src, 1.25 * edge.frequency));
        }
        for block in &body.blocks {
            for inst in body.insts[block.insts.range()]
                .iter()
                .filter(|inst| inst.kind == Kind::Copy)
            {
                let operands = &body.operands[inst.operands.range()];
                add(operands[0].reg, operands[1].reg, block.frequency);
            }
        }
        self.candidates
            .sort_by_key(|candidate| Reverse(candidate.frequency.to_bits()));
    }

    fn ranges_of<'a>(&'a self, ranges: &'a Ranges, web: Reg) -> &'a [Span] {
        self.lists
            .get(self.list_of[web] as usize)
            .map_or(&ranges.of[web], Vec::as_slice)
    }

    fn merge(&mut self, ranges: &Ranges, kept: Reg, merged: Reg) {
        let mut added = std::mem::take(&mut self.added);
        added.clear();
        added.extend_from_slice(self.ranges_of(ranges, merged));
        if self.list_of[kept] == UNMERGED {
            self.list_of[kept] = self.lists_in_use as u32;
            self.lists_in_use += 1;
            if self.lists.len() < self.lists_in_use {
                self.lists.push(Vec::new());
            }
            ranges.of[kept].clone_into(&mut self.lists[self.lists_in_use - 1]);
        }
        let list = &mut self.lists[self.list_of[kept] as usize];
        if added.len() < SHIFTS_PER_LOOKUP {
            added.iter().for_each(|&range| insert(list, range));
        } else {
            // Two sorted runs, which the sort merges in linear time.
            list.extend_from_slice(&added);
            list.sort_by_key(|range| range.start);
            list.dedup_by(|next, range| {
                let touches = range.end == next.start;
                range.end = if touches { next.end } else { range.end };
                touches
            });
        }
        self.added = added;
    }
}
