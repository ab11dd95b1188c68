//! Coalescing: merges the two sides of a copy into one web, so that the copy disappears.
//!
//! That is allowed if their live ranges do not overlap.
//!
//! ```text
//! a = load p               a = load p
//! b = a                                     a ends where b starts: merged
//! c = b             →      c = a            b is read again below: the copy stays
//! c += 1                   c += 1
//! return b * c             return a * c
//! ```
//!
//! Most copies come from phis, and from instructions that overwrite an operand. One merge may rule
//! out another, so the copies that run most often go first.
//!
//! This is Chaitin's (1982) *aggressive* coalescing: it does not ask whether the merged web will be
//! harder to colour. Unlike his, it compares live ranges and needs no graph, so the graph is built
//! only once, afterwards.
//!
//! A merge looks up each range of the web that has fewer among those of the other. The work has a
//! budget. Copies that are left, for that or any reason, still give the colouring its hints.

use super::events::{AllocationEvent, CoalescingTest, EventLog};
use super::ranges::{LiveRanges, insert, overlaps};
use super::webs::Webs;
use crate::machine::{InstKind, MachineBody};
use crate::reg::Reg;
use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_source::Span;
use std::cmp::Reverse;

/// How many ranges may be looked up for each instruction of the function.
const BUDGET_PER_INST: usize = 200;
/// Shifting this many ranges along in a list counts as one look-up.
const SHIFTS_PER_LOOKUP: usize = 64;
/// A move on an edge counts for more than a copy in a block, since it may need a jump as well.
const EDGE_WEIGHT: f32 = 1.25;

/// A copy that might be coalesced.
#[derive(Clone, Copy)]
struct CopyCandidate {
    dst: Reg,
    src: Reg,
    frequency: f32,
}

#[derive(Default)]
pub(super) struct Coalescer {
    candidates: Vec<CopyCandidate>,
    web_ranges: WebRanges,
}

impl Coalescer {
    pub fn run(
        &mut self,
        body: &MachineBody,
        ranges: &LiveRanges,
        webs: &mut Webs,
        log: &mut EventLog,
    ) {
        // After `longjmp`, a slot must still hold the value that it held at `setjmp`.
        if body.calls_setjmp {
            return;
        }
        self.collect_candidates(body, webs);
        let web_ranges = &mut self.web_ranges;
        web_ranges.reset(body.regs.len());
        let mut budget = BUDGET_PER_INST * (body.insts.len() + body.moves.len());
        for copy in &self.candidates {
            let mut kept = webs.find(copy.src);
            let mut merged = webs.find(copy.dst);
            if kept == merged {
                continue;
            }
            if web_ranges.of(ranges, kept).len() < web_ranges.of(ranges, merged).len() {
                std::mem::swap(&mut kept, &mut merged);
            }
            let longer = web_ranges.of(ranges, kept);
            let shorter = web_ranges.of(ranges, merged);

            let work = work_to_merge(longer, shorter);
            if work > budget {
                break;
            }
            budget -= work;

            let interfere = shorter.iter().any(|&range| overlaps(longer, range));
            if interfere {
                log.record(|| AllocationEvent::KeepCopy {
                    dst: copy.dst,
                    src: copy.src,
                });
            } else {
                log.record(|| AllocationEvent::Coalesce {
                    kept,
                    merged,
                    test: CoalescingTest::Aggressive,
                });
                web_ranges.merge(ranges, kept, merged);
                webs.union(kept, merged);
            }
        }
    }

    /// Lists the copies, the most frequent first.
    fn collect_candidates(&mut self, body: &MachineBody, webs: &Webs) {
        // A constant stays alone, so that it can be rematerialized instead of spilled. A web that
        // lives in memory has no ranges to compare.
        let may_merge = |reg: Reg| {
            reg.is_virtual() && !webs.all[reg].is_constant && !webs.all[reg].lives_in_memory
        };
        self.candidates.clear();
        let mut consider = |dst, src, frequency| {
            if may_merge(dst) && may_merge(src) {
                self.candidates.push(CopyCandidate {
                    dst,
                    src,
                    frequency,
                });
            }
        };
        for (edge, data) in body.edges.iter_enumerated() {
            for copy in body.moves_on(edge) {
                consider(copy.dst, copy.src, EDGE_WEIGHT * data.frequency);
            }
        }
        for block in &body.blocks {
            for inst in &body.insts[block.insts.range()] {
                if inst.kind == InstKind::Copy {
                    let [dst, src] = &body.operands[inst.operands.range()] else {
                        unreachable!("a copy has two operands");
                    };
                    consider(dst.reg, src.reg, block.frequency);
                }
            }
        }
        // Floats that are not negative are ordered like their bits.
        self.candidates
            .sort_by_key(|copy| Reverse(copy.frequency.to_bits()));
    }
}

/// What it takes to compare two lists of ranges and then to merge them, counted in look-ups.
fn work_to_merge(longer: &[Span], shorter: &[Span]) -> usize {
    let shifts = longer.len() * shorter.len().min(SHIFTS_PER_LOOKUP);
    shorter.len() + shifts / SHIFTS_PER_LOOKUP
}

/// The live range of each web, as a sorted list. A web of one register just has that register's.
#[derive(Default)]
struct WebRanges {
    /// For a web of several registers, its index in `lists`.
    list_of: IndexVec<Reg, Option<u32>>,
    /// Those past `lists_in_use` are left from earlier functions, and kept for their memory.
    lists: Vec<Vec<Span>>,
    lists_in_use: usize,
    /// A copy of the ranges that are being added to a list.
    added: Vec<Span>,
}

impl WebRanges {
    fn reset(&mut self, web_count: usize) {
        refill(&mut self.list_of, web_count, None);
        self.lists_in_use = 0;
    }

    #[inline]
    fn of<'a>(&'a self, ranges: &'a LiveRanges, web: Reg) -> &'a [Span] {
        match self.list_of[web] {
            Some(index) => &self.lists[index as usize],
            None => &ranges.of[web],
        }
    }

    /// Adds the ranges of `merged` to those of `kept`.
    fn merge(&mut self, ranges: &LiveRanges, kept: Reg, merged: Reg) {
        let mut added = std::mem::take(&mut self.added);
        self.of(ranges, merged).clone_into(&mut added);
        let list = self.own_list(ranges, kept);
        if added.len() < SHIFTS_PER_LOOKUP {
            for &range in &added {
                insert(list, range);
            }
        } else {
            // These are two sorted runs, which the sort merges in linear time.
            list.extend_from_slice(&added);
            list.sort_by_key(|range| range.start);
            join_touching(list);
        }
        self.added = added;
    }

    /// The web's list, which is made if it has none yet.
    fn own_list(&mut self, ranges: &LiveRanges, web: Reg) -> &mut Vec<Span> {
        if let Some(index) = self.list_of[web] {
            return &mut self.lists[index as usize];
        }
        let index = self.lists_in_use;
        self.lists_in_use += 1;
        if index == self.lists.len() {
            self.lists.push(Vec::new());
        }
        self.list_of[web] = Some(index as u32);
        ranges.of[web].clone_into(&mut self.lists[index]);
        &mut self.lists[index]
    }
}

/// Makes one range of each run in which a range starts where the previous one ends.
fn join_touching(list: &mut Vec<Span>) {
    list.dedup_by(|range, previous| {
        let touches = previous.end == range.start;
        if touches {
            previous.end = range.end;
        }
        touches
    });
}
