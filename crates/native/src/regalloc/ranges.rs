//! Live ranges: the points at which each virtual register is live, as a sorted list of spans.
//!
//! An instruction has two points. It reads at the first and writes at the second, so a result does
//! not interfere with an operand that dies there. The start of a block has two points more, for its
//! phis. A span includes its first point and excludes its last.
//!
//! ```text
//! points
//!  2, 3    a = load p       a: 3..7
//!  4, 5    b = a + 1        b: 5..7     overlaps a
//!  6, 7    c = a * b        c: 7..9     overlaps neither
//!  8, 9    return c
//! ```
//!
//! One backward sweep finds them, as in Wimmer and Franz, "Linear Scan Register Allocation on SSA
//! Form" (2010). It also marks the operands at which values die.

use super::liveness::VirtualLiveness;
use super::webs::{WebOperand, Webs};
use crate::machine::{BlockId, MachineBody, OperandRole};
use crate::reg::{Reg, RegSet};
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};
use limpide_source::Span;

pub(super) const POINTS_PER_INST: u32 = 2;
const DEAD: u32 = 0;

#[derive(Default)]
pub(super) struct LiveRanges {
    /// Disjoint and in rising order.
    pub of: Groups<Reg, Span>,
    /// The spans in the order in which the sweep finds them, which is falling.
    found: Vec<(Reg, Span)>,
    /// For a register that is live in the sweep, the end of its current span. Otherwise `DEAD`.
    ends: IndexVec<Reg, u32>,
    /// Each register's latest entry in `found`, or an index past them all.
    latest: IndexVec<Reg, u32>,
}

fn block_start(body: &MachineBody, block: BlockId) -> u32 {
    POINTS_PER_INST * (body.blocks[block].insts.start + block.raw())
}

fn block_end(body: &MachineBody, block: BlockId) -> u32 {
    POINTS_PER_INST * (body.blocks[block].insts.end + block.raw() + 1)
}

fn write_point(block: BlockId, inst: usize) -> u32 {
    POINTS_PER_INST * (inst as u32 + block.raw() + 1) + 1
}

impl LiveRanges {
    pub fn compute(&mut self, body: &MachineBody, liveness: &VirtualLiveness, webs: &mut Webs) {
        refill(&mut self.ends, body.regs.len(), DEAD);
        refill(&mut self.latest, body.regs.len(), u32::MAX);
        self.found.clear();
        for block in body.blocks.indices().rev() {
            self.sweep_block(body, liveness, webs, block);
        }
        self.of
            .fill(body.regs.len(), self.found.iter().rev().copied());
        for &(reg, range) in &self.found {
            cover(&mut webs.all[reg].interval, range);
        }
        // An edge writes its destinations while everything that leaves its source is still live.
        for (edge, data) in body.edges.iter_enumerated() {
            let end = block_end(body, data.from);
            let last_point = Span {
                start: end - 1,
                end,
            };
            for copy in body.moves_on(edge) {
                cover(&mut webs.all[copy.dst].interval, last_point);
            }
        }
    }

    fn sweep_block(
        &mut self,
        body: &MachineBody,
        liveness: &VirtualLiveness,
        webs: &mut Webs,
        block: BlockId,
    ) {
        let end = block_end(body, block);
        for &reg in &liveness.ending[block] {
            self.ends[reg] = end;
        }
        let mut live_physical = RegSet::EMPTY;
        for inst in body.blocks[block].insts.range().rev() {
            let point = write_point(block, inst);
            let operands = &mut webs.operands[body.insts[inst].operands.range()];
            for result in operands.iter_mut().filter(|it| it.role != OperandRole::Use) {
                if !result.reg.is_virtual() {
                    sweep_physical(result, &mut live_physical);
                } else if !webs.all[result.reg].lives_in_memory {
                    result.dies = self.ends[result.reg] == DEAD;
                    // Even a result that is never read is live where it is written.
                    self.ends[result.reg] = self.ends[result.reg].max(point + 1);
                    if result.role == OperandRole::Def {
                        self.close(result.reg, point);
                    }
                }
            }
            for used in operands.iter_mut().filter(|it| it.role == OperandRole::Use) {
                if !used.reg.is_virtual() {
                    sweep_physical(used, &mut live_physical);
                } else if self.ends[used.reg] == DEAD && !webs.all[used.reg].lives_in_memory {
                    used.dies = true;
                    self.ends[used.reg] = point;
                }
            }
        }
        debug_assert!(
            live_physical.is_empty(),
            "a physical register is live into a block"
        );
        let start = block_start(body, block);
        for &reg in &liveness.starting[block] {
            self.close(reg, start);
        }
        self.add_unused_phis(body, block);
    }

    /// A phi that nothing reads is still written, so it interferes with what is live there.
    fn add_unused_phis(&mut self, body: &MachineBody, block: BlockId) {
        let Some(&edge) = body.incoming[block].first() else {
            return;
        };
        let start = block_start(body, block);
        for phi in body.moves_on(edge) {
            let latest = self.found.get(self.latest[phi.dst] as usize);
            let is_live = latest.is_some_and(|(_, range)| range.start == start);
            if !is_live {
                self.ends[phi.dst] = start + 1;
                self.close(phi.dst, start);
            }
        }
    }

    /// The sweep has reached the start of the register's current span.
    #[inline]
    fn close(&mut self, reg: Reg, start: u32) {
        let end = self.ends[reg];
        self.ends[reg] = DEAD;
        match self.found.get_mut(self.latest[reg] as usize) {
            Some((_, next)) if next.start == end => next.start = start,
            _ => {
                self.latest[reg] = self.found.len() as u32;
                self.found.push((reg, Span { start, end }));
            }
        }
    }
}

/// A physical register gets no range, but placement must know where it dies.
#[inline]
fn sweep_physical(operand: &mut WebOperand, live: &mut RegSet) {
    operand.dies = !live.contains(operand.reg);
    match operand.role {
        OperandRole::Def => live.remove(operand.reg),
        OperandRole::Use | OperandRole::Update => live.insert(operand.reg),
    }
}

/// Stretches `interval` over `range`.
#[inline]
pub(super) fn cover(interval: &mut Span, range: Span) {
    interval.start = interval.start.min(range.start);
    interval.end = interval.end.max(range.end);
}

/// Whether a range overlaps any in a sorted list.
pub(super) fn overlaps(list: &[Span], range: Span) -> bool {
    let first_not_before = list.partition_point(|other| other.end <= range.start);
    list.get(first_not_before)
        .is_some_and(|other| other.start < range.end)
}

/// Adds a range that overlaps none in the list, joining it to those that it touches.
pub(super) fn insert(list: &mut Vec<Span>, range: Span) {
    let at = list.partition_point(|other| other.start < range.start);
    let touches_previous = at > 0 && list[at - 1].end == range.start;
    let touches_next = list.get(at).is_some_and(|next| next.start == range.end);
    match (touches_previous, touches_next) {
        (true, true) => {
            let next = list.remove(at);
            list[at - 1].end = next.end;
        }
        (true, false) => list[at - 1].end = range.end,
        (false, true) => list[at].start = range.start,
        (false, false) => list.insert(at, range),
    }
}
