//! Register allocation by graph colouring, for any processor.
//!
//! Instruction selection uses as many *virtual registers* as it likes. The allocator finds each of
//! them a physical register, or failing that *spills* it to a slot in the stack frame.
//!
//! # The scheme
//!
//! 1. **Live ranges** (`liveness`, `ranges`). A virtual register is *live* wherever its value may
//!    still be read, and those points are its *live range*. Two registers *interfere* if their
//!    live ranges overlap: they cannot share a physical register.
//! 2. **Coalescing** (`coalesce`). If the two sides of a copy do not interfere, they are merged and
//!    the copy disappears. A set of merged virtual registers is a *web* (`webs`). From here on it
//!    is webs that get registers.
//! 3. **The interference graph** (`graph`) has a node for each web, and an edge between any two
//!    that interfere. With the physical registers as *colours*, an allocation is a colouring of the
//!    graph in which neighbours differ.
//! 4. **Simplify and select** (`colour`) look for such a colouring. Where there are too few
//!    colours, the web with the least *spill cost* goes without. Where there is a choice, *register
//!    hints* pick the colour that saves most copies.
//! 5. **Placement** (`place`) walks the code, puts each operand in its web's colour, and adds the
//!    *spill code*: stores and reloads. It does *live-range splitting* as it goes, so a web may
//!    leave its register for a call or for a loop. On each edge of the control-flow graph, a
//!    *parallel move* brings the values to where the next block expects them.
//! 6. **Cleaning up.** Spilled webs share stack slots (`slots`), and moves that change nothing are
//!    dropped (`redundant_moves`).
//! 7. **The checker** (`check`) runs the result on symbols, to prove that each instruction finds
//!    the values that it names. It trusts none of the steps above.
//!
//! # An example
//!
//! ```text
//! long power(long x, long n) { long p = 1; do p *= x; while (--n); return p; }
//!
//!     selected                      coalesced                 coloured with rax and rcx
//!
//!     x = rdi                       x = rdi                   slot = rdi
//!     n = rsi                       n = rsi                   rcx = rsi
//!     p = 1; n.1 = n                p = 1                     rax = 1
//! L1: p.1 = p; p.1 *= x         L1: p *= x                L1: rax *= slot
//!     n.2 = n.1; n.2 -= 1           n -= 1                    rcx -= 1
//!     if n.2 goto L1                if n goto L1              if rcx goto L1
//!       with p = p.1, n.1 = n.2
//!     rax = p.1                     rax = p
//! ```
//!
//! Coalescing leaves three webs: {p, p.1}, {n, n.1, n.2} and {x}. All are live throughout the loop,
//! so the graph is a triangle, which two colours cannot colour. The loop reads and writes `p` and
//! `n` but only reads `x`, so `x` has the least spill cost and goes to a slot. The last copy hints
//! that `p` should have `rax`, and then that copy costs nothing.
//!
//! `limpide show regalloc --steps --registers 2 -O1 FILE` prints these decisions for any function.
//! With `--as-written`, `textbook` runs steps 1, 3 and 4 on the program's own variables.
//!
//! # Sources
//!
//! The graph, coalescing and spill costs follow Chaitin, "Register Allocation & Spilling via Graph
//! Coloring" (1982). Optimistic and biased colouring follow Briggs, Cooper and Torczon,
//! "Improvements to Graph Coloring Register Allocation" (1994).
//!
//! They add spill code and then start again, since that code needs registers too. Here there is
//! no second round. Placement finds those registers itself, and so is right whatever the colours
//! are: a poor colouring only makes slow code.
//!
//! # Contract
//!
//! The function is not changed. The result is an [`Allocation`]: a location for each operand, and
//! the moves to add in each block and on each edge. Every step is near-linear or has a budget.

mod adjacency;
mod check;
mod coalesce;
mod colour;
mod conservative;
mod events;
mod graph;
mod liveness;
mod place;
mod ranges;
mod redundant_moves;
mod slots;
#[cfg(test)]
mod tests;
mod textbook;
mod webs;

pub use events::{AllocationEvent, CoalescingTest, SpillCause};
pub use textbook::{TextbookColouring, TextbookProblem};

use crate::machine::{BlockId, EdgeId, FrameSlot, MachineBody};
use crate::options::NativeOptions;
use crate::reg::{Reg, RegBank, RegClass, RegSet};
use events::EventLog;
use index_vec::IndexVec;
use limpide_ir::Type;
use limpide_source::Span;

/// The registers of a processor that a function may use.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    pub all: RegSet,
    /// Those that may be colours: normally all.
    pub colours: RegSet,
    /// Those that a call preserves. A function that uses one must save and restore it.
    pub callee_saved: RegSet,
    /// Those of them of which it preserves only the lowest [`HALF_SAVED_BYTES`].
    pub half_saved: RegSet,
    pub masks: RegSet,
}

pub(crate) const HALF_SAVED_BYTES: u32 = 8;

impl RegisterFile {
    /// With a `limit`, only that many registers of each class are colours.
    pub fn new(all: RegSet, callee_saved: RegSet, limit: Option<usize>) -> RegisterFile {
        let mut colours = RegSet::EMPTY;
        for reg in all.iter() {
            let of_same_class = colours.intersection(RegSet::of_class(reg.class()));
            if limit.is_none_or(|limit| of_same_class.len() < limit) {
                colours.insert(reg);
            }
        }
        RegisterFile {
            all,
            colours,
            callee_saved: callee_saved.intersection(all),
            half_saved: RegSet::EMPTY,
            masks: RegSet::EMPTY,
        }
    }

    fn bank_of(self, reg: Reg) -> RegBank {
        match reg.class() {
            RegClass::Int if self.masks.contains(reg) => RegBank::Mask,
            RegClass::Int => RegBank::General,
            RegClass::Float => RegBank::Vector,
        }
    }

    #[inline]
    fn of_bank(self, bank: RegBank) -> RegSet {
        let of_bank = match bank {
            RegBank::General => RegSet::of_class(RegClass::Int).without(self.masks),
            RegBank::Vector => RegSet::of_class(RegClass::Float),
            RegBank::Mask => self.masks,
        };
        self.all.intersection(of_bank)
    }

    /// Those in which a value of this type survives a call.
    #[inline]
    fn preserving(self, ty: Type) -> RegSet {
        if ty.bytes() > HALF_SAVED_BYTES {
            self.callee_saved.without(self.half_saved)
        } else {
            self.callee_saved
        }
    }

    /// Those that a call may change.
    #[inline]
    fn caller_saved(self) -> RegSet {
        self.all.without(self.callee_saved)
    }
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Reg(Reg),
    /// An index into [`Allocation::slots`].
    Slot(u32),
    /// Nowhere: this virtual register stands for a constant, which is made again
    /// (*rematerialized*) when it is needed. It is never a destination. One that is in the pool
    /// can be a memory operand.
    Constant(Reg),
}

/// One item of the allocated code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocatedStep {
    /// The function's instruction with this index. For a copy or a constant it only marks the spot.
    Inst(u32),
    /// A move, a spill or a reload. It never goes from a slot to a slot. Of constants, only an
    /// undefined value or an integer that fits 32 bits goes straight to a slot.
    Transfer {
        to: Location,
        from: Location,
        ty: Type,
    },
}

#[derive(Default)]
pub struct Allocation {
    pub steps: Vec<AllocatedStep>,
    /// The run of `steps` that each block and each edge has.
    pub blocks: IndexVec<BlockId, Span>,
    pub edges: IndexVec<EdgeId, Span>,
    /// Where each of [`MachineBody::operands`] is, unless it belongs to a copy or a constant. An
    /// instruction has at most one in memory.
    pub places: Vec<Location>,
    /// The spill slots, the most used first.
    pub slots: Vec<FrameSlot>,
}

impl Allocation {
    /// Whether a run of steps puts anything in a slot.
    pub fn stores_any(&self, steps: Span) -> bool {
        let is_store = |step| {
            matches!(
                step,
                &AllocatedStep::Transfer {
                    to: Location::Slot(_),
                    ..
                }
            )
        };
        self.steps[steps.range()].iter().any(is_store)
    }

    /// Whether some value is given one of these registers.
    pub fn assigns_any(&self, registers: RegSet) -> bool {
        let is_one = |place| matches!(place, Location::Reg(reg) if registers.contains(reg));
        let moves_to_one = |step| matches!(step, &AllocatedStep::Transfer { to, .. } if is_one(to));
        self.places.iter().copied().any(is_one) || self.steps.iter().any(moves_to_one)
    }
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct RegisterAllocator {
    liveness: liveness::VirtualLiveness,
    ranges: ranges::LiveRanges,
    webs: webs::Webs,
    coalescer: coalesce::Coalescer,
    graph: graph::InterferenceGraph,
    colourer: colour::Colourer,
    placer: place::Placer,
    slots: slots::SlotSharer,
    redundant_moves: redundant_moves::RedundantMoves,
}

impl RegisterAllocator {
    /// Allocates, and verifies the result in a debug build or on request. Gives the events if a
    /// report is wanted.
    pub fn run(
        &mut self,
        body: &MachineBody,
        registers: RegisterFile,
        options: &NativeOptions,
        out: &mut Allocation,
    ) -> Vec<AllocationEvent> {
        let mut log = if options.report {
            EventLog::recording()
        } else {
            EventLog::default()
        };
        self.allocate(body, registers, &mut log, out);
        if (options.verify || cfg!(debug_assertions))
            && let Err(fault) = self.check(body, registers, out)
        {
            panic!("wrong register allocation: {fault}");
        }
        log.into_events()
    }

    fn allocate(
        &mut self,
        body: &MachineBody,
        registers: RegisterFile,
        log: &mut EventLog,
        out: &mut Allocation,
    ) {
        let RegisterAllocator {
            liveness,
            ranges,
            webs,
            coalescer,
            graph,
            colourer,
            placer,
            slots,
            redundant_moves,
        } = self;
        liveness.compute(body);
        webs.reset(body, liveness, registers);
        ranges.compute(body, liveness, webs);

        coalescer.run(body, ranges, webs, log);
        webs.rename_and_weigh(body);

        graph.build(body, liveness, registers, webs, log);
        colourer.run(body, graph, registers, webs, log);
        log.record_graph(body, graph, webs, colourer.measure);

        placer.run(body, liveness, registers, webs, log, out);
        slots.share(body, webs, out);
        redundant_moves.remove(body, registers, out);
    }

    /// Verifies the latest allocation.
    fn check(
        &self,
        body: &MachineBody,
        registers: RegisterFile,
        allocation: &Allocation,
    ) -> Result<(), String> {
        check::check(body, registers, allocation, |block, reg| {
            self.liveness.may_be_live_in(block, reg)
        })
    }
}
