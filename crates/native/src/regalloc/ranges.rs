//! Live ranges as runs of program points, from one backward sweep, which also marks each value's last uses.
//!
//! An instruction has two points, one at which it reads and the next at which it writes, and the start of a block has
//! two more. A range includes its first point and excludes its last.

use super::liveness::Liveness;
use super::webs::Webs;
use crate::machine::{BlockId, Body, Role};
use crate::reg::{Reg, RegSet};
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};
use limpide_source::Span;

const DEAD: u32 = 0;

#[derive(Default)]
pub(super) struct Ranges {
    /// Disjoint and in rising order.
    pub of: Groups<Reg, Span>,
    found: Vec<(Reg, Span)>,
    /// For a register that is live in the sweep, the end of its current range.
    ends: IndexVec<Reg, u32>,
    /// Each register's latest entry in `found`.
    latest: IndexVec<Reg, u32>,
}

fn block_start(body: &Body, block: BlockId) -> u32 {
    2 * (body.blocks[block].insts.start + block.raw())
}

fn block_end(body: &Body, block: BlockId) -> u32 {
    2 * (body.blocks[block].insts.end + block.raw() + 1)
}

impl Ranges {
    pub fn compute(&mut self, body: &Body, liveness: &Liveness, webs: &mut Webs) {
        refill(&mut self.ends, body.regs.len(), DEAD);
        refill(&mut self.latest, body.regs.len(), u32::MAX);
        self.found.clear();
        for block in body.blocks.indices().rev() {
            self.sweep(body, liveness, webs, block);
        }
        self.of
            .fill(body.regs.len(), self.found.iter().rev().copied());
        for &(reg, range) in &self.found {
            cover(&mut webs.all[reg].hull, range);
        }
        // An edge writes its destinations while everything that leaves its source is still live.
        for (id, edge) in body.edges.iter_enumerated() {
            let end = block_end(body, edge.from);
            for step in body.moves_on(id) {
                cover(
                    &mut webs.all[step.dst].hull,
                    Span {
                        start: end - 1,
                        end,
                    },
                );
            }
        }
    }

    fn sweep(&mut self, body: &Body, liveness: &Liveness, webs: &mut Webs, block: BlockId) {
        for &reg in &liveness.live_out[block] {
            self.ends[reg] = block_end(body, block);
        }
        let mut physical = RegSet::EMPTY;
        for index in body.blocks[block].insts.range().rev() {
            let write_point = 2 * (index as u32 + block.raw() + 1) + 1;
            let mentions = &mut webs.mentions[body.insts[index].operands.range()];
            for mention in mentions
                .iter_mut()
                .filter(|mention| mention.role != Role::Use)
            {
                let reg = mention.reg;
                if !reg.is_virtual() {
                    mention.is_last = !physical.contains(reg);
                    if mention.role == Role::Def {
                        physical.remove(reg)
                    } else {
                        physical.insert(reg)
                    }
                } else if !webs.all[reg].is_resident {
                    mention.is_last = self.ends[reg] == DEAD;
                    self.ends[reg] = self.ends[reg].max(write_point + 1);
                    if mention.role == Role::Def {
                        self.close(reg, write_point);
                    }
                }
            }
            for mention in mentions
                .iter_mut()
                .filter(|mention| mention.role == Role::Use)
            {
                let reg = mention.reg;
                if !reg.is_virtual() {
                    mention.is_last = !physical.contains(reg);
                    physical.insert(reg);
                } else if self.ends[reg] == DEAD && !webs.all[reg].is_resident {
                    mention.is_last = true;
                    self.ends[reg] = write_point;
                }
            }
        }
        debug_assert_eq!(
            physical,
            RegSet::EMPTY,
            "a physical register is live into a block"
        );
        let start = block_start(body, block);
        for &reg in &liveness.live_in[block] {
            self.close(reg, start);
        }
        // A phi that nothing reads is still written, so nothing that is live here may be merged with it.
        for step in body.incoming[block]
            .first()
            .map_or(&[][..], |&edge| body.moves_on(edge))
        {
            let is_live = self
                .found
                .get(self.latest[step.dst] as usize)
                .is_some_and(|found| found.1.start == start);
            if !is_live {
                self.ends[step.dst] = start + 1;
                self.close(step.dst, start);
            }
        }
    }

    fn close(&mut self, reg: Reg, start: u32) {
        let end = std::mem::replace(&mut self.ends[reg], DEAD);
        match self.found.get_mut(self.latest[reg] as usize) {
            Some((_, next)) if next.start == end => next.start = start,
            _ => {
                self.latest[reg] = self.found.len() as u32;
                self.found.push((reg, Span { start, end }));
            }
        }
    }
}

/// Stretches `hull` over `range`.
#[inline]
pub(super) fn cover(hull: &mut Span, range: Span) {
    *hull = Span {
        start: hull.start.min(range.start),
        end: hull.end.max(range.end),
    };
}

/// Whether a range overlaps any in a sorted list.
pub(super) fn overlaps(list: &[Span], range: Span) -> bool {
    list.get(list.partition_point(|other| other.end <= range.start))
        .is_some_and(|other| other.start < range.end)
}

/// Adds a range that overlaps none in the list, joining it to those that it touches.
pub(super) fn insert(list: &mut Vec<Span>, range: Span) {
    let at = list.partition_point(|other| other.start < range.start);
    let touches_previous = at > 0 && list[at - 1].end == range.start;
    let touches_next = list.get(at).is_some_and(|next| next.start == range.end);
    match (touches_previous, touches_next) {
        (true, true) => list[at - 1].end = list.remove(at).end,
        (true, false) => list[at - 1].end = range.end,
        (false, true) => list[at].start = range.start,
        (false, false) => list.insert(at, range),
    }
}
