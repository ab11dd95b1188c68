//! Placement: gives every operand a location and adds the spill code, in one forward walk that
//! knows what each register holds.
//!
//! A web is kept in its colour. It is *evicted* to its slot when a call changes that register or an
//! instruction cannot do without it, and reloaded when it is next needed. This splits its live
//! range. A web without a colour lives in its slot, but may *borrow* a free register for as long as
//! nothing else wants it.
//!
//! ```text
//! a = load p            rcx = load p          a's colour is rcx, which is caller-saved
//! call f                slot = rcx            evicted
//! call g          →     call f
//! store q, a            call g
//!                       rcx = slot            reloaded only now
//!                       store q, rcx
//! ```
//!
//! The walk decides what is in registers at the start of each block (`entry`, `loops`), and then
//! places its instructions (`operands`), evicting where it must (`eviction`). Afterwards each edge
//! gets the moves that make the end of one block agree with the start of the next (`edges`,
//! `parallel`). So the code is right whatever the colours are, and a long block with too few registers
//! can set them aside (`crowded`).
//!
//! A register is *dirty* if its web's slot may be out of date. When to write the slot is decided
//! last (`stores`).
//!
//! The time is linear, since looking ahead (`lookahead`) has a fixed horizon.

mod crowded;
mod edges;
mod entry;
mod eviction;
mod lookahead;
mod loops;
mod operands;
mod parallel;
mod stores;

use super::events::EventLog;
use super::liveness::VirtualLiveness;
use super::webs::{Webs, cost_at, narrower};
use super::{AllocatedStep, Allocation, Location, RegisterFile};
use crate::machine::layout::CodePiece;
use crate::machine::{BlockId, Constant, EdgeId, MachineBody};
use crate::reg::{Reg, RegSet};
use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_ir::Operand;
use limpide_source::Span;

/// What the walk knows of one web.
#[derive(Clone, Copy, Default)]
struct WebState {
    /// The register that it is in now.
    register: Option<Reg>,
    /// Within a loop, this may differ from its colour in the graph.
    colour: Option<Reg>,
    store_costs: stores::StoreCosts,
    /// Of the blocks whose starts have been looked at, the latest that it is live into.
    live_into: Option<BlockId>,
    /// Of the edges that have been resolved, the latest that defines it.
    defined_on: Option<EdgeId>,
    incoming: entry::IncomingState,
    loop_usage: loops::LoopUsage,
    /// Known only in a crowded block.
    next_use: crowded::NextUse,
}

/// A web in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Occupant {
    reg: Reg,
    web: Reg,
    is_dirty: bool,
}

impl Occupant {
    /// The web's slot is up to date.
    #[inline]
    fn clean(reg: Reg, web: Reg) -> Occupant {
        Occupant {
            reg,
            web,
            is_dirty: false,
        }
    }

    #[inline]
    fn dirty(reg: Reg, web: Reg) -> Occupant {
        Occupant {
            reg,
            web,
            is_dirty: true,
        }
    }
}

/// One side of a move.
#[derive(Clone, Copy)]
struct WebAt {
    /// Gives the width.
    web: Reg,
    location: Location,
}

impl WebAt {
    #[inline]
    fn register(web: Reg, reg: Reg) -> WebAt {
        let location = Location::Reg(reg);
        WebAt { web, location }
    }
}

/// What is in registers at the two ends of a block, as runs of [`Placer::occupants`].
#[derive(Clone, Copy, Default)]
struct BlockBoundaries {
    /// A block that just carries on from its one predecessor has none of its own.
    entry: Option<Span>,
    exit: Span,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub(super) struct Placer {
    states: IndexVec<Reg, WebState>,
    boundaries: IndexVec<BlockId, BlockBoundaries>,
    occupants: Vec<Occupant>,
    stores: stores::TentativeStores,
    /// For each operand in a crowded block, the next use of its web.
    next_uses: Vec<crowded::NextUse>,
    loops: loops::LoopSplitter,
    parallel: parallel::ParallelMove,
}

struct PlacementWalk<'a> {
    body: &'a MachineBody,
    liveness: &'a VirtualLiveness,
    webs: &'a Webs,
    registers: RegisterFile,
    log: &'a mut EventLog,
    out: &'a mut Allocation,
    placer: &'a mut Placer,
    /// The colours, without the callee-saved registers that no web has.
    usable_in_function: RegSet,

    /// The block that is being placed, or the target of the edge that is being resolved.
    block: BlockId,
    /// The block or the edge that steps are being made for.
    piece: CodePiece,
    /// Those that this block may use.
    usable: RegSet,
    /// It has too few vector registers.
    is_block_crowded: bool,
    /// What one more instruction costs here.
    cost: f32,
    /// The instruction after the one that is being placed.
    next_inst: usize,
    /// The web in each register.
    holders: [Option<Reg>; Reg::PHYSICAL],
    occupied: RegSet,
    dirty: RegSet,
    /// Physical registers that the code itself has set and will read.
    reserved: RegSet,
    /// Registers that the current instruction reads or writes.
    in_use: RegSet,
    /// The registers whose webs have stayed there since they were defined in this block.
    freshly_defined: RegSet,
    /// For each of those, the index of the tentative store that follows the definition.
    definition_store: [u32; Reg::PHYSICAL],
}

impl Placer {
    pub fn run(
        &mut self,
        body: &MachineBody,
        liveness: &VirtualLiveness,
        registers: RegisterFile,
        webs: &Webs,
        log: &mut EventLog,
        out: &mut Allocation,
    ) {
        self.reset(body, webs, out);
        let mut usable = registers.colours.without(registers.callee_saved);
        for colour in webs.virtuals().filter_map(|(_, web)| web.colour) {
            usable.insert(colour);
        }
        let mut walk = PlacementWalk {
            body,
            liveness,
            webs,
            registers,
            log,
            out,
            placer: self,
            usable_in_function: usable,
            block: MachineBody::ENTRY,
            piece: CodePiece::Block(MachineBody::ENTRY),
            usable,
            is_block_crowded: false,
            cost: 0.0,
            next_inst: 0,
            holders: [None; Reg::PHYSICAL],
            occupied: RegSet::EMPTY,
            dirty: RegSet::EMPTY,
            reserved: RegSet::EMPTY,
            in_use: RegSet::EMPTY,
            freshly_defined: RegSet::EMPTY,
            definition_store: [0; Reg::PHYSICAL],
        };
        for block in body.blocks.indices() {
            walk.place_block(block);
        }
        walk.release_all();
        for block in body.blocks.indices() {
            walk.resolve_edges_into(block);
        }
        self.insert_chosen_stores(body, out);
    }

    fn reset(&mut self, body: &MachineBody, webs: &Webs, out: &mut Allocation) {
        // Of a physical register's entry, only the next use is ever written, and that before it is read.
        self.states.raw.resize(Reg::PHYSICAL, WebState::default());
        self.states.extend(webs.virtuals().map(|(_, web)| WebState {
            colour: web.colour,
            ..WebState::default()
        }));
        refill(
            &mut self.boundaries,
            body.blocks.len(),
            BlockBoundaries::default(),
        );
        self.occupants.clear();
        self.stores.clear();
        self.loops.reset();
        out.steps.clear();
        out.blocks.clear();
        refill(&mut out.edges, body.edges.len(), Span::default());
        out.places.clear();
        let unplaced = Location::Reg(Reg::int(0));
        out.places.resize(body.operands.len(), unplaced);
    }
}

impl PlacementWalk<'_> {
    fn place_block(&mut self, block: BlockId) {
        let data = &self.body.blocks[block];
        self.block = block;
        self.piece = CodePiece::Block(block);
        self.cost = cost_at(data.frequency);
        self.next_inst = data.insts.start as usize;
        self.usable = self.usable_in_function;
        if data.is_frameless {
            self.usable = self.usable.without(self.registers.callee_saved);
        }
        self.in_use = RegSet::EMPTY;
        self.enter_block();
        self.survey_crowding();

        let start = self.out.steps.len();
        for index in data.insts.range() {
            self.place_inst(index);
        }
        self.out.blocks.push(Span::new(start, self.out.steps.len()));
        self.placer.boundaries[block].exit = self.record_occupants();
        self.freshly_defined = RegSet::EMPTY;
    }

    /// Whether shrink-wrapping may put the prologue after this block. Using a slot or a
    /// callee-saved register here would prevent that.
    fn is_frameless(&self) -> bool {
        self.body.blocks[self.block].is_frameless
    }

    fn record_occupants(&mut self) -> Span {
        let start = self.placer.occupants.len();
        for reg in self.occupied.iter() {
            let web = self.holder(reg);
            let is_dirty = self.dirty.contains(reg);
            self.placer.occupants.push(Occupant { reg, web, is_dirty });
        }
        Span::new(start, self.placer.occupants.len())
    }

    #[inline]
    fn holder(&self, reg: Reg) -> Reg {
        self.holders[reg.index()].expect("an occupied register has a holder")
    }

    /// The register that a web is in now.
    #[inline]
    fn register_of(&self, web: Reg) -> Option<Reg> {
        self.placer.states[web].register
    }

    /// A web's colour, if this block may use it.
    #[inline]
    fn colour(&self, web: Reg) -> Option<Reg> {
        let colour = self.placer.states[web].colour;
        colour.filter(|&colour| self.usable.contains(colour))
    }

    /// Where a web is when it is in no register. For now, each web has a slot of its own.
    #[inline]
    fn spill_location(&self, web: Reg) -> Location {
        if self.webs.all[web].is_constant {
            Location::Constant(web)
        } else {
            Location::Slot(web.index() as u32)
        }
    }

    /// Where a web is now.
    #[inline]
    fn locate(&self, web: Reg) -> WebAt {
        let location = match self.register_of(web) {
            Some(reg) => Location::Reg(reg),
            None => self.spill_location(web),
        };
        WebAt { web, location }
    }

    /// Whether one instruction can put this in a slot.
    fn is_storable(&self, from: Location) -> bool {
        match from {
            Location::Reg(_) => true,
            Location::Slot(_) => false,
            Location::Constant(reg) => match self.body.regs[reg].constant {
                Some(Constant::Operand(Operand::Int(value))) => i32::try_from(value).is_ok(),
                Some(Constant::Operand(Operand::Undefined)) => true,
                _ => false,
            },
        }
    }

    /// Notes that a web is now in a register that was empty.
    #[inline]
    fn occupy(&mut self, Occupant { reg, web, is_dirty }: Occupant) {
        self.holders[reg.index()] = Some(web);
        self.placer.states[web].register = Some(reg);
        self.occupied.insert(reg);
        if is_dirty {
            self.dirty.insert(reg);
        }
    }

    /// Notes that a register is now empty.
    #[inline]
    fn release(&mut self, reg: Reg) {
        if let Some(web) = self.holders[reg.index()].take() {
            self.placer.states[web].register = None;
        }
        self.occupied.remove(reg);
        self.dirty.remove(reg);
        self.freshly_defined.remove(reg);
    }

    fn release_all(&mut self) {
        for reg in self.occupied.iter() {
            let web = self.holder(reg);
            self.holders[reg.index()] = None;
            self.placer.states[web].register = None;
        }
        self.occupied = RegSet::EMPTY;
        self.dirty = RegSet::EMPTY;
    }

    fn emit_move(&mut self, dst: WebAt, src: WebAt) {
        let to = dst.location;
        let from = src.location;
        if to == from {
            return;
        }
        let dst_type = self.webs.all[dst.web].ty;
        let src_type = self.webs.all[src.web].ty;
        // A slot is always accessed whole.
        let ty = match (to, from) {
            (Location::Slot(_), _) => dst_type,
            (_, Location::Reg(_)) => narrower(dst_type, src_type),
            _ => src_type,
        };
        self.out
            .steps
            .push(AllocatedStep::Transfer { to, from, ty });
    }
}
