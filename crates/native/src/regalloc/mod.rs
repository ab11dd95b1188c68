//! Register allocation by graph colouring, after Chaitin and Briggs, for any processor.
//!
//! 1. `liveness` finds what is live at the ends of blocks, and `ranges` where each value is live within them.
//! 2. `coalesce` merges the two sides of each copy that do not interfere, hottest first, into *webs*.
//! 3. `graph` builds the webs' interference graph, in size linear in the function.
//! 4. `colour` simplifies it and selects a register for as many webs as it can.
//! 5. `place` walks the code once and keeps each web in its colour. It adds what the colouring cannot say: spills and
//!    reloads, saves around calls, and another use of the registers that a loop does not need. So one round is enough.
//! 6. `slots` lets webs share stack slots, and `tidy` drops the transfers that change nothing.
//!
//! The function is not changed. The result is a list of [`Step`]s for each block and edge, which `check` verifies
//! without trusting any of the above.

mod check;
mod coalesce;
mod colour;
mod graph;
mod liveness;
mod place;
mod ranges;
mod slots;
#[cfg(test)]
mod tests;
mod tidy;
mod trace;
mod webs;

pub use trace::{Event, SpillCause};

use crate::machine::{BlockId, Body, EdgeId, FrameSlot};
use crate::options::Options;
use crate::reg::{Reg, RegSet};
use index_vec::IndexVec;
use limpide_ir::Type;
use limpide_source::Span;
use trace::Trace;

/// The registers of a processor that a function may use.
#[derive(Clone, Copy, Debug)]
pub struct Palette {
    pub all: RegSet,
    /// Those that may be colours: normally all.
    pub colours: RegSet,
    pub callee_saved: RegSet,
}

impl Palette {
    /// With a `limit`, only that many registers of each class are colours.
    pub fn new(all: RegSet, callee_saved: RegSet, limit: Option<usize>) -> Palette {
        let mut colours = RegSet::EMPTY;
        for reg in all.iter() {
            if limit.is_none_or(|limit| {
                colours.intersection(RegSet::of_class(reg.class())).len() < limit
            }) {
                colours.insert(reg);
            }
        }
        Palette {
            all,
            colours,
            callee_saved: callee_saved.intersection(all),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Reg(Reg),
    /// An index into [`Allocation::slots`].
    Slot(u32),
    /// The constant that this virtual register stands for. It is never a destination.
    Constant(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The function's instruction with this index. For a copy or a constant it only marks the spot.
    Inst(u32),
    /// Never from a slot to a slot. Only an undefined value, or an integer that fits 32 bits, goes straight to a slot.
    Transfer { to: Place, from: Place, ty: Type },
}

#[derive(Default)]
pub struct Allocation {
    pub steps: Vec<Step>,
    pub blocks: IndexVec<BlockId, Span>,
    pub edges: IndexVec<EdgeId, Span>,
    /// Where each of [`Body::operands`] is, unless it belongs to a copy or a constant. An instruction has at most one
    /// in a slot.
    pub places: Vec<Place>,
    /// The spill slots, the most used first.
    pub slots: Vec<FrameSlot>,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Allocator {
    liveness: liveness::Liveness,
    ranges: ranges::Ranges,
    webs: webs::Webs,
    coalescer: coalesce::Coalescer,
    graph: graph::Graph,
    colourer: colour::Colourer,
    placer: place::Placer,
    slots: slots::SlotSharer,
    tidier: tidy::Tidier,
}

impl Allocator {
    /// Allocates, and verifies the result in a debug build or on request. Gives the events if a report is wanted.
    pub fn run(
        &mut self,
        body: &Body,
        palette: Palette,
        options: &Options,
        out: &mut Allocation,
    ) -> Vec<Event> {
        let mut trace = if options.report {
            Trace::recording()
        } else {
            Trace::default()
        };
        self.allocate(body, palette, &mut trace, out);
        if (options.verify || cfg!(debug_assertions))
            && let Err(fault) = self.check(body, palette, out)
        {
            panic!("wrong register allocation: {fault}");
        }
        trace.into_events()
    }

    fn allocate(&mut self, body: &Body, palette: Palette, trace: &mut Trace, out: &mut Allocation) {
        let Allocator {
            liveness,
            ranges,
            webs,
            coalescer,
            graph,
            colourer,
            placer,
            slots,
            tidier,
        } = self;
        liveness.compute(body);
        webs.reset(body, liveness);
        ranges.compute(body, liveness, webs);
        coalescer.run(body, ranges, webs, trace);
        webs.rename(body);
        graph.build(body, liveness, palette, webs, trace);
        colourer.run(body, graph, palette, webs, trace);
        trace.record_graph(body, graph, webs);
        placer.run(body, liveness, palette, webs, trace, out);
        slots.share(body, webs, out);
        tidier.run(body, palette, out);
    }

    /// Verifies the latest allocation.
    fn check(&self, body: &Body, palette: Palette, allocation: &Allocation) -> Result<(), String> {
        check::check(body, palette, allocation, |block, reg| {
            self.liveness.may_be_live_in(block, reg)
        })
    }
}
