//! Builds the interference graph: a node for each web, and an edge between two webs that cannot
//! share a register.
//!
//! As in Chaitin (1982), each block is swept backwards with the set of live webs. Where a web is
//! defined, it leaves the set and gets an edge to every web that is still in it.
//!
//! ```text
//!                live after    edges added
//! a = load p     a, p          a-p
//! b = load p+8   a, b          b-a             p --- a --- b
//! c = a * b      a, c          c-a                   |
//! return a + c                                       c
//! ```
//!
//! Physical registers are not nodes. The sweep records what they mean for each web instead:
//!
//! - A physical register that the code itself uses while the web is live is [`Web::forbidden`].
//! - A call forbids nothing, since a web can be stored before it and reloaded afterwards. It adds
//!   to [`Web::reload_cost`].
//! - A copy that coalescing has left is an [`Affinity`], from which the colouring makes its hints.
//!
//! With n webs live at once there would be n² edges. So wherever the *register pressure*, the
//! number of live webs, passes a few times the number of registers, a cheap web is spilled at once.
//! A definition then adds a bounded number of edges, and the graph is linear in the function.

use super::RegisterFile;
use super::adjacency::AdjacencyLists;
use super::events::{AllocationEvent, EventLog, SpillCause};
use super::liveness::VirtualLiveness;
use super::webs::{Web, WebOperand, Webs, cost_at};
use crate::machine::{BlockId, InstData, InstKind, MachineBody, OperandRole};
use crate::reg::{Reg, RegBank, RegSet};
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};

/// How many webs may be live at once for each register.
const MAX_PRESSURE: usize = 3;

/// A copy, seen from one side. It costs nothing if both sides get the same register.
#[derive(Clone, Copy)]
pub(super) struct Affinity {
    /// The other side: a web or a physical register.
    pub partner: Reg,
    /// What the copy costs otherwise.
    pub gain: f32,
}

#[derive(Default)]
pub(super) struct InterferenceGraph {
    /// They may include webs that have been spilled.
    pub neighbours: AdjacencyLists,
    pub affinities: Groups<Reg, Affinity>,

    /// Chaitin's exception: a copy does not make its two sides interfere, as they hold one value. The compiler does
    /// without it, since placement keeps one web in a register.
    pub exempts_copies: bool,

    // The rest serves only to build those two.
    live: LiveWebs,
    /// The most webs of each bank that may be live at once.
    max_live: [usize; RegBank::ALL.len()],
    /// Calls and the ends of blocks cut the code into *stretches*, which the sweep numbers as it
    /// meets them. This is the current one.
    stretch: u32,
    /// The one at the end of the current block, which needs every web that is live in it.
    last_stretch: u32,
    marks: IndexVec<Reg, SweepMarks>,
    found_affinities: Vec<(Reg, Affinity)>,
}

#[derive(Clone, Copy, Default)]
struct SweepMarks {
    /// The latest stretch that names the web.
    needed_in: u32,
    /// The latest stretch that ends in a call which the web is live across.
    crosses_call_ending: u32,
}

/// The physical registers that are live at a point of the sweep.
#[derive(Default)]
struct LivePhysical {
    all: RegSet,
    /// Those that the next call reads.
    arguments: RegSet,
}

impl InterferenceGraph {
    pub fn build(
        &mut self,
        body: &MachineBody,
        liveness: &VirtualLiveness,
        registers: RegisterFile,
        webs: &mut Webs,
        log: &mut EventLog,
    ) {
        refill(&mut self.marks, body.regs.len(), SweepMarks::default());
        self.live.reset(body.regs.len());
        self.neighbours.clear();
        self.found_affinities.clear();
        self.stretch = 0;
        self.max_live = RegBank::ALL.map(|bank| MAX_PRESSURE * registers.of_bank(bank).len());
        for block in body.blocks.indices().rev() {
            self.stretch += 1;
            self.last_stretch = self.stretch;
            for &reg in &liveness.ending[block] {
                self.make_live(webs.of(reg), webs, log);
            }
            let cost = cost_at(body.blocks[block].frequency);
            let mut physical = LivePhysical::default();
            for inst in body.insts[body.blocks[block].insts.range()].iter().rev() {
                self.sweep_inst(inst, cost, &mut physical, webs, log);
            }
            self.sweep_incoming_moves(body, block, webs);
            // The other webs stay live, into the end of the block before.
            for &reg in &liveness.starting[block] {
                self.make_dead(webs.of(reg), webs);
            }
        }
        self.neighbours.finish(body.regs.len());
        self.affinities
            .fill(body.regs.len(), self.found_affinities.iter().copied());
        if !registers.half_saved.is_empty() {
            forbid_half_saved(registers, webs);
        }
    }

    /// Takes the live sets from just after an instruction to just before it.
    #[inline]
    fn sweep_inst(
        &mut self,
        inst: &InstData,
        cost: f32,
        physical: &mut LivePhysical,
        webs: &mut Webs,
        log: &mut EventLog,
    ) {
        let mut copy_source = None;
        if inst.kind == InstKind::Copy {
            let dst = webs.operands[inst.operands.start as usize];
            let src = webs.operands[inst.operands.start as usize + 1];
            if dst.reg == src.reg {
                // The copy was coalesced. If its result is unused, the web's range ends here.
                if dst.dies {
                    self.make_live(src.reg, webs, log);
                }
                return;
            }
            self.add_affinity(dst.reg, src.reg, cost);
            copy_source = Some(src.reg);
        }
        self.sweep_results(inst, copy_source, physical, webs, log);
        if inst.kind == InstKind::Call {
            self.cross_call(cost, webs);
        }
        for index in inst.operands.range() {
            let WebOperand { reg, role, .. } = webs.operands[index];
            if role == OperandRole::Def {
                continue;
            }
            if reg.is_virtual() {
                self.make_live(reg, webs, log);
            } else {
                physical.all.insert(reg);
            }
        }
        if inst.kind == InstKind::Call {
            physical.arguments = physical.all;
        }
    }

    /// What an instruction writes interferes with all that is live after it.
    #[inline]
    fn sweep_results(
        &mut self,
        inst: &InstData,
        copy_source: Option<Reg>,
        physical: &mut LivePhysical,
        webs: &mut Webs,
        log: &mut EventLog,
    ) {
        // Even a result that is never read takes a register, and one apart from the other results.
        let mut results = 0..0;
        let mut defined = RegSet::EMPTY;
        for index in inst.operands.range() {
            let WebOperand { reg, role, .. } = webs.operands[index];
            if role == OperandRole::Use {
                continue;
            }
            if results.is_empty() {
                results.start = index;
            }
            results.end = index + 1;
            if reg.is_virtual() {
                self.make_live(reg, webs, log);
            } else {
                physical.all.insert(reg);
                if role == OperandRole::Def {
                    defined.insert(reg);
                }
            }
        }
        for index in results {
            let WebOperand { reg, role, .. } = webs.operands[index];
            if role == OperandRole::Use {
                continue;
            }
            if reg.is_virtual() {
                let web = &mut webs.all[reg];
                web.forbidden = web.forbidden.union(physical.all);
                if role == OperandRole::Def {
                    match copy_source.filter(|_| self.exempts_copies) {
                        Some(source) => self.define_by_copy(reg, source, webs),
                        None => self.define(reg, webs),
                    }
                }
            } else if inst.kind != InstKind::Call {
                self.forbid_to_live_webs(reg, copy_source, physical, webs);
            }
        }
        physical.all = physical.all.without(defined);
        physical.arguments = physical.arguments.without(defined);
    }

    /// The moves on a block's incoming edges, which were its phis, define webs at its start.
    fn sweep_incoming_moves(&mut self, body: &MachineBody, block: BlockId, webs: &Webs) {
        for &edge in &body.incoming[block] {
            for copy in webs.moves_on(edge) {
                self.define(copy.dst, webs);
                if !webs.all[copy.src].is_constant {
                    self.add_affinity(copy.dst, copy.src, cost_at(body.edges[edge].frequency));
                }
            }
        }
    }

    /// Notes that a web is needed at this point of the sweep.
    #[inline]
    fn make_live(&mut self, web: Reg, webs: &mut Webs, log: &mut EventLog) {
        self.marks[web].needed_in = self.stretch;
        if self.live.contains(web) || webs.all[web].is_spilled {
            return;
        }
        let bank = webs.all[web].bank;
        self.live.insert(web, bank);
        if self.live.of_bank(bank).len() > self.max_live[bank as usize] {
            self.relieve_pressure(bank, webs, log);
        }
    }

    /// Spills the live web that costs least for the length of its live interval.
    #[cold]
    fn relieve_pressure(&mut self, bank: RegBank, webs: &mut Webs, log: &mut EventLog) {
        fn cost_for_length(web: &Web) -> f32 {
            let length = web.interval.end.saturating_sub(web.interval.start);
            web.spill_cost() / (length as f32 + 1.0).sqrt()
        }
        let live = self.live.of_bank(bank).iter().copied();
        let web = live
            .min_by_key(|&web| cost_for_length(&webs.all[web]).to_bits())
            .expect("too many webs are live");
        self.live.remove(web, bank);
        webs.all[web].is_spilled = true;
        let cause = SpillCause::Crowded;
        log.record(|| AllocationEvent::Spill { web, cause });
    }

    /// A web is not live before its definition, and interferes with the webs that are live there.
    #[inline]
    fn define(&mut self, web: Reg, webs: &Webs) {
        if !self.live.contains(web) {
            return;
        }
        let bank = webs.all[web].bank;
        self.live.remove(web, bank);
        self.neighbours.connect(web, self.live.of_bank(bank));
    }

    #[cold]
    fn define_by_copy(&mut self, web: Reg, source: Reg, webs: &Webs) {
        let is_source_live = self.live.contains(source);
        self.make_dead(source, webs);
        self.define(web, webs);
        if is_source_live {
            self.live.insert(source, webs.all[source].bank);
        }
    }

    #[inline]
    fn make_dead(&mut self, web: Reg, webs: &Webs) {
        if self.live.contains(web) {
            self.live.remove(web, webs.all[web].bank);
        }
    }

    /// The code writes the physical register `written`, so no web that is live may have it.
    fn forbid_to_live_webs(
        &self,
        written: Reg,
        copy_source: Option<Reg>,
        physical: &LivePhysical,
        webs: &mut Webs,
    ) {
        let is_argument = physical.arguments.contains(written);
        for &web in self.live.of_bank(webs.all[written].bank) {
            // Writing a web's own value to its register does no harm.
            let is_copied = Some(web) == copy_source;
            // A web that is live across the call has to leave an argument's register anyway.
            let leaves_anyway = is_argument && self.marks[web].crosses_call_ending == self.stretch;
            if !is_copied && !leaves_anyway {
                webs.all[web].forbidden.insert(written);
            }
        }
    }

    /// Charges the live webs for a call. A web is reloaded only when it is needed, so of several
    /// calls in a row only the last one counts.
    fn cross_call(&mut self, cost: f32, webs: &mut Webs) {
        let after_call = self.stretch;
        self.stretch += 1;
        let is_last = after_call == self.last_stretch;
        for of_bank in &self.live.by_bank {
            for &web in of_bank {
                let marks = &mut self.marks[web];
                if is_last || marks.needed_in == after_call {
                    webs.all[web].reload_cost += cost;
                }
                marks.crosses_call_ending = self.stretch;
            }
        }
    }

    #[inline]
    fn add_affinity(&mut self, dst: Reg, src: Reg, gain: f32) {
        if dst.is_virtual() {
            let affinity = Affinity { partner: src, gain };
            self.found_affinities.push((dst, affinity));
        }
        if src.is_virtual() {
            let affinity = Affinity { partner: dst, gain };
            self.found_affinities.push((src, affinity));
        }
    }
}

/// For a wide web that is live across a call, a register of which the call preserves half has the
/// drawbacks of both kinds: the prologue saves it, and the web is evicted from it all the same.
fn forbid_half_saved(registers: RegisterFile, webs: &mut Webs) {
    for web in &mut webs.all {
        if web.reload_cost > 0.0 {
            let too_narrow = registers.callee_saved.without(registers.preserving(web.ty));
            web.forbidden = web.forbidden.union(too_narrow);
        }
    }
}

/// The webs that are live at a point of the sweep, as a sparse set (Briggs and Torczon, 1993):
/// adding, removing and testing take constant time, and listing takes no longer than the list.
#[derive(Default)]
struct LiveWebs {
    by_bank: [Vec<Reg>; RegBank::ALL.len()],
    /// Each web's index in the list for its bank, or `ABSENT`.
    position: IndexVec<Reg, u32>,
}

impl LiveWebs {
    const ABSENT: u32 = u32::MAX;

    fn reset(&mut self, web_count: usize) {
        refill(&mut self.position, web_count, Self::ABSENT);
    }

    #[inline]
    fn contains(&self, web: Reg) -> bool {
        self.position[web] != Self::ABSENT
    }

    #[inline]
    fn of_bank(&self, bank: RegBank) -> &[Reg] {
        &self.by_bank[bank as usize]
    }

    #[inline]
    fn insert(&mut self, web: Reg, bank: RegBank) {
        let list = &mut self.by_bank[bank as usize];
        self.position[web] = list.len() as u32;
        list.push(web);
    }

    #[inline]
    fn remove(&mut self, web: Reg, bank: RegBank) {
        let list = &mut self.by_bank[bank as usize];
        let position = self.position[web];
        self.position[web] = Self::ABSENT;
        list.swap_remove(position as usize);
        if let Some(&moved) = list.get(position as usize) {
            self.position[moved] = position;
        }
    }
}
