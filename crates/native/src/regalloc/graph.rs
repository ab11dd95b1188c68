//! The interference graph of the webs, as adjacency lists built in one backward sweep.
//!
//! A web interferes with what is live where it is assigned. Calls and physical registers are not nodes, but costs and
//! masks on the webs. Wherever more than a few times as many webs are live as there are registers, the cheapest are
//! spilled at once, so each assignment adds a bounded number of edges.

use super::Palette;
use super::liveness::Liveness;
use super::trace::{Event, SpillCause, Trace};
use super::webs::{Mention, Webs, cost_at};
use crate::machine::{BlockId, Body, Kind, Role};
use crate::reg::{Reg, RegClass, RegSet};
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};

/// How many webs may be live at once for each register.
const MAX_PRESSURE: usize = 3;
const ABSENT: u32 = u32::MAX;

/// A copy that costs nothing if both sides get the same register.
#[derive(Clone, Copy)]
pub(super) struct Affinity {
    /// A web or a physical register.
    pub other: Reg,
    pub gain: f32,
}

#[derive(Clone, Copy)]
struct Marks {
    /// Its index in the list of live webs.
    position: u32,
    /// The call that it was last seen to be live across, as a count of the calls met so far.
    crosses: u32,
    /// That count when it was last seen to be needed.
    needed: u32,
    /// The last web found to be its neighbour, which tells a repeated edge.
    neighbour: Option<Reg>,
}

#[derive(Default)]
pub(super) struct Graph {
    /// May include webs that have been spilled.
    pub neighbours: Groups<Reg, Reg>,
    pub affinities: Groups<Reg, Affinity>,
    /// The webs that are live in the sweep, by class.
    live: [Vec<Reg>; 2],
    marks: IndexVec<Reg, Marks>,
    edges: Vec<(Reg, Reg)>,
    by_higher: Groups<Reg, Reg>,
    copies: Vec<(Reg, Affinity)>,
    calls: u32,
    limits: [usize; 2],
}

impl Graph {
    pub fn build(
        &mut self,
        body: &Body,
        liveness: &Liveness,
        palette: Palette,
        webs: &mut Webs,
        trace: &mut Trace,
    ) {
        refill(
            &mut self.marks,
            body.regs.len(),
            Marks {
                position: ABSENT,
                crosses: 0,
                needed: 0,
                neighbour: None,
            },
        );
        self.edges.clear();
        self.copies.clear();
        self.calls = 0;
        self.limits = [RegClass::Int, RegClass::Float]
            .map(|class| MAX_PRESSURE * palette.all.intersection(RegSet::of_class(class)).len());
        for block in body.blocks.indices() {
            self.calls += 1;
            for &reg in &liveness.live_out[block] {
                self.revive(webs.of(reg), webs, trace);
            }
            self.sweep(body, block, webs, trace);
            self.enter(body, block, webs);
            for reg in self.live.iter_mut().flat_map(|live| live.drain(..)) {
                self.marks[reg].position = ABSENT;
            }
        }
        self.make_lists(webs);
    }

    fn sweep(&mut self, body: &Body, block: BlockId, webs: &mut Webs, trace: &mut Trace) {
        let cost = cost_at(body.blocks[block].frequency);
        // The physical registers that are live, and those among them that the next call reads.
        let (mut physical, mut arguments) = (RegSet::EMPTY, RegSet::EMPTY);
        for inst in body.insts[body.blocks[block].insts.range()].iter().rev() {
            let mut copied = None;
            if inst.kind == Kind::Copy {
                let [dst, src] =
                    [0, 1].map(|index| webs.mentions[inst.operands.start as usize + index]);
                if dst.reg == src.reg {
                    if dst.is_last {
                        self.revive(src.reg, webs, trace);
                    }
                    continue;
                }
                self.add_affinity(dst.reg, src.reg, cost);
                copied = Some(src.reg);
            }
            for index in inst.operands.range() {
                let Mention { reg, role, .. } = webs.mentions[index];
                if role != Role::Use && reg.is_virtual() {
                    self.revive(reg, webs, trace);
                } else if role != Role::Use {
                    physical.insert(reg);
                }
            }
            for index in inst.operands.range() {
                match webs.mentions[index] {
                    Mention {
                        role: Role::Use, ..
                    } => {}
                    Mention { reg, role, .. } if reg.is_virtual() => {
                        webs.all[reg].conflicts = webs.all[reg].conflicts.union(physical);
                        if role == Role::Def {
                            self.assign(reg, webs);
                        }
                    }
                    Mention { reg, .. } if inst.kind != Kind::Call => {
                        self.clobber(reg, copied, arguments.contains(reg), webs);
                    }
                    _ => {}
                }
            }
            for mention in &webs.mentions[inst.operands.range()] {
                if mention.role == Role::Def && !mention.reg.is_virtual() {
                    physical.remove(mention.reg);
                    arguments.remove(mention.reg);
                }
            }
            if inst.kind == Kind::Call {
                self.cross_call(cost, webs);
            }
            for index in inst.operands.range() {
                match webs.mentions[index] {
                    Mention {
                        role: Role::Def, ..
                    } => {}
                    Mention { reg, .. } if reg.is_virtual() => self.revive(reg, webs, trace),
                    Mention { reg, .. } => physical.insert(reg),
                }
            }
            if inst.kind == Kind::Call {
                arguments = physical;
            }
        }
    }

    /// The moves on a block's incoming edges assign their destinations at its start.
    fn enter(&mut self, body: &Body, block: BlockId, webs: &Webs) {
        for &edge in &body.incoming[block] {
            for step in webs.moves_on(edge) {
                self.assign(step.dst, webs);
                if !webs.all[step.src].is_constant {
                    self.add_affinity(step.dst, step.src, cost_at(body.edges[edge].frequency));
                }
            }
        }
    }

    /// Notes that a web is needed at this point of the sweep.
    #[inline]
    fn revive(&mut self, reg: Reg, webs: &mut Webs, trace: &mut Trace) {
        self.marks[reg].needed = self.calls;
        if self.marks[reg].position != ABSENT || webs.all[reg].is_spilled {
            return;
        }
        let class = RegClass::of(webs.all[reg].ty) as usize;
        self.marks[reg].position = self.live[class].len() as u32;
        self.live[class].push(reg);
        if self.live[class].len() > self.limits[class] {
            let worth = |&reg: &Reg| {
                let web = &webs.all[reg];
                (web.spill_cost()
                    / (web.hull.end.saturating_sub(web.hull.start) as f32 + 1.0).sqrt())
                .to_bits()
            };
            let web = self.live[class]
                .iter()
                .copied()
                .min_by_key(worth)
                .unwrap_or(reg);
            self.forget(web, class);
            webs.all[web].is_spilled = true;
            trace.record(|| Event::Spill {
                web,
                cause: SpillCause::Crowded,
            });
        }
    }

    #[inline]
    fn forget(&mut self, reg: Reg, class: usize) {
        let position = std::mem::replace(&mut self.marks[reg].position, ABSENT);
        self.live[class].swap_remove(position as usize);
        if let Some(&moved) = self.live[class].get(position as usize) {
            self.marks[moved].position = position;
        }
    }

    #[inline]
    fn assign(&mut self, reg: Reg, webs: &Webs) {
        if self.marks[reg].position != ABSENT {
            let class = RegClass::of(webs.all[reg].ty) as usize;
            self.forget(reg, class);
            self.edges.extend(
                self.live[class]
                    .iter()
                    .map(|&other| (reg.max(other), reg.min(other))),
            );
        }
    }

    /// A physical register is set. What is copied to it may be in it already. So may what lives across the call
    /// whose argument it is, since that has to leave a caller-saved register anyway.
    fn clobber(&mut self, physical: Reg, copied: Option<Reg>, is_argument: bool, webs: &mut Webs) {
        for &reg in &self.live[physical.class() as usize] {
            if Some(reg) != copied && !(is_argument && self.marks[reg].crosses == self.calls) {
                webs.all[reg].conflicts.insert(physical);
            }
        }
    }

    /// Of several calls in a row, only the last before a web is needed makes it reload.
    fn cross_call(&mut self, cost: f32, webs: &mut Webs) {
        for &reg in self.live.iter().flatten() {
            if self.marks[reg].needed == self.calls {
                webs.all[reg].reloads += cost;
            }
            self.marks[reg].crosses = self.calls + 1;
        }
        self.calls += 1;
    }

    fn add_affinity(&mut self, one: Reg, other: Reg, gain: f32) {
        for (web, other) in [(one, other), (other, one)] {
            if web.is_virtual() {
                self.copies.push((web, Affinity { other, gain }));
            }
        }
    }

    fn make_lists(&mut self, webs: &Webs) {
        let Graph {
            edges,
            by_higher,
            marks,
            ..
        } = self;
        by_higher.fill(webs.all.len(), edges.iter().copied());
        edges.clear();
        for higher in webs
            .all
            .indices()
            .skip(Reg::PHYSICAL)
            .filter(|&web| !webs.all[web].is_spilled)
        {
            for &lower in &by_higher[higher] {
                if marks[lower].neighbour.replace(higher) != Some(higher) {
                    edges.extend([(higher, lower), (lower, higher)]);
                }
            }
        }
        self.neighbours.fill(webs.all.len(), edges.iter().copied());
        self.affinities
            .fill(webs.all.len(), self.copies.iter().copied());
    }
}
