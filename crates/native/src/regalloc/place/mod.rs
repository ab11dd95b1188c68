//! Places every operand, in one forward walk that knows what each register holds.
//!
//! A web is kept in its colour. It leaves it when a call changes that register or an instruction cannot do without,
//! and comes back when next needed. A web without a colour lives in its slot, but borrows a free register for as long
//! as nothing else wants it. At the start of a block the walk decides what is in registers there, and afterwards each
//! edge is given the transfers that make it so. The code is therefore right whatever the colours are.
//!
//! A web's slot may be written after each assignment, or only when the web leaves its register. Both sets of stores
//! are drafted, and the cheaper is kept. Linear, since all looking ahead has a fixed horizon.

mod edges;
mod entry;
mod insts;
mod loops;
mod parallel;

use super::liveness::Liveness;
use super::trace::Trace;
use super::webs::{Webs, cost_at};
use super::{Allocation, Palette, Place, Step};
use crate::machine::{BlockId, Body, Constant, EdgeId};
use crate::reg::{Reg, RegSet};
use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_ir::Operand;
use limpide_source::Span;

const NO_STEP: u32 = u32::MAX;

/// Under which choice a drafted step is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kept {
    Always,
    IfStoredWhenAssigned,
    IfStoredWhenDisplaced,
    Never,
}

#[derive(Clone, Copy, Default)]
struct Value {
    location: Option<Reg>,
    /// May differ from the graph's within a loop.
    colour: Option<Reg>,
    /// What each set of drafted stores costs.
    assignment_stores: f32,
    displacement_stores: f32,
    /// The latest block whose start was considered, if it is live there.
    live_at: Option<BlockId>,
    /// The latest edge that was resolved, if that assigns it.
    assigned_on: Option<EdgeId>,
    vote: entry::Vote,
    usage: loops::Usage,
}

/// A web in a register at the start or end of a block.
#[derive(Clone, Copy)]
struct Held {
    reg: Reg,
    web: Reg,
    /// The slot may be out of date.
    is_dirty: bool,
}

#[derive(Clone, Copy, Default)]
struct Ends {
    /// Runs of `held`. A block that just carries on from its predecessor has no entry of its own.
    entry: Option<Span>,
    exit: Span,
}

#[derive(Default)]
pub(super) struct Placer {
    values: IndexVec<Reg, Value>,
    ends: IndexVec<BlockId, Ends>,
    held: Vec<Held>,
    /// One for each step.
    kept: Vec<Kept>,
    loops: loops::Scratch,
    parallel: parallel::Scratch,
}

struct Walk<'a> {
    body: &'a Body,
    liveness: &'a Liveness,
    webs: &'a Webs,
    palette: Palette,
    trace: &'a mut Trace,
    out: &'a mut Allocation,
    placer: &'a mut Placer,
    /// The colours, without the callee-saved registers that no web has.
    in_service: RegSet,

    block: BlockId,
    /// Those in service that this block may use.
    usable: RegSet,
    /// What one more instruction costs here.
    cost: f32,
    /// The first instruction that has not been placed, or begun.
    next: usize,
    holders: [Option<Reg>; Reg::PHYSICAL],
    occupied: RegSet,
    dirty: RegSet,
    /// Physical registers that the code itself has set and will read.
    reserved: RegSet,
    /// Registers that the current instruction reads or writes.
    in_use: RegSet,
    /// The store that was drafted when each register's web was assigned, if that was in this block.
    drafted: [u32; Reg::PHYSICAL],
}

impl Placer {
    pub fn run(
        &mut self,
        body: &Body,
        liveness: &Liveness,
        palette: Palette,
        webs: &Webs,
        trace: &mut Trace,
        out: &mut Allocation,
    ) {
        self.values.clear();
        self.values.extend(webs.all.iter().map(|web| Value {
            colour: web.colour,
            ..Value::default()
        }));
        refill(&mut self.ends, body.blocks.len(), Ends::default());
        self.held.clear();
        self.kept.clear();
        self.loops.reset();
        out.steps.clear();
        out.blocks.clear();
        refill(&mut out.edges, body.edges.len(), Span::default());
        out.places.clear();
        out.places
            .resize(body.operands.len(), Place::Reg(Reg::int(0)));
        let mut in_service = palette.colours.without(palette.callee_saved);
        webs.all
            .iter()
            .filter_map(|web| web.colour)
            .for_each(|colour| in_service.insert(colour));
        let mut walk = Walk {
            body,
            liveness,
            webs,
            palette,
            trace,
            out,
            placer: self,
            in_service,
            block: Body::ENTRY,
            usable: in_service,
            cost: 0.0,
            next: 0,
            holders: [None; Reg::PHYSICAL],
            occupied: RegSet::EMPTY,
            dirty: RegSet::EMPTY,
            reserved: RegSet::EMPTY,
            in_use: RegSet::EMPTY,
            drafted: [NO_STEP; Reg::PHYSICAL],
        };
        body.blocks
            .indices()
            .for_each(|block| walk.place_block(block));
        body.blocks
            .indices()
            .for_each(|block| walk.resolve_edges_into(block));
        self.choose_stores(body, out);
    }

    fn choose_stores(&self, body: &Body, out: &mut Allocation) {
        let Allocation {
            steps,
            blocks,
            edges,
            ..
        } = out;
        let mut end = 0;
        let mut filter = |span: &mut Span| {
            let start = end;
            for index in span.range() {
                let stores_when_assigned = || {
                    let Step::Transfer {
                        to: Place::Slot(web),
                        ..
                    } = steps[index]
                    else {
                        return false;
                    };
                    let value = &self.values.raw[web as usize];
                    value.displacement_stores > 0.0
                        && value.assignment_stores <= 1.001 * value.displacement_stores
                };
                let is_kept = match self.kept[index] {
                    Kept::Always => true,
                    Kept::IfStoredWhenAssigned => stores_when_assigned(),
                    Kept::IfStoredWhenDisplaced => !stores_when_assigned(),
                    Kept::Never => false,
                };
                steps[end] = steps[index];
                end += usize::from(is_kept);
            }
            *span = Span::new(start, end);
        };
        blocks.iter_mut().for_each(&mut filter);
        body.blocks
            .indices()
            .flat_map(|block| &body.incoming[block])
            .for_each(|&edge| filter(&mut edges[edge]));
        steps.truncate(end);
    }
}

impl Walk<'_> {
    fn place_block(&mut self, block: BlockId) {
        let data = &self.body.blocks[block];
        (self.block, self.cost, self.next) =
            (block, cost_at(data.frequency), data.insts.start as usize);
        self.usable = self.in_service.without(if data.is_frameless {
            self.palette.callee_saved
        } else {
            RegSet::EMPTY
        });
        self.in_use = RegSet::EMPTY;
        self.enter_block();
        let start = self.out.steps.len();
        data.insts.range().for_each(|index| self.place_inst(index));
        self.out.blocks.push(Span::new(start, self.out.steps.len()));
        self.placer.ends[block].exit = self.snapshot();
        self.occupied.iter().for_each(|reg| self.release(reg));
    }

    fn snapshot(&mut self) -> Span {
        let start = self.placer.held.len();
        for reg in self.occupied.iter() {
            let web = self.holders[reg.index()].expect("an occupied register has a holder");
            self.placer.held.push(Held {
                reg,
                web,
                is_dirty: self.dirty.contains(reg),
            });
        }
        Span::new(start, self.placer.held.len())
    }

    #[inline]
    fn location(&self, web: Reg) -> Option<Reg> {
        self.placer.values[web].location
    }

    #[inline]
    fn colour(&self, web: Reg) -> Option<Reg> {
        self.placer.values[web]
            .colour
            .filter(|&colour| self.usable.contains(colour))
    }

    /// Where a web is when it is in no register.
    #[inline]
    fn home(&self, web: Reg) -> Place {
        if self.webs.all[web].is_constant {
            Place::Constant(web)
        } else {
            Place::Slot(web.index() as u32)
        }
    }

    #[inline]
    fn place_of(&self, web: Reg) -> Place {
        self.location(web)
            .map_or_else(|| self.home(web), Place::Reg)
    }

    /// Whether one instruction can put this in a slot.
    fn is_storable(&self, from: Place) -> bool {
        match from {
            Place::Reg(_) => true,
            Place::Slot(_) => false,
            Place::Constant(reg) => match self.body.regs[reg].constant {
                Some(Constant::Operand(Operand::Int(value))) => i32::try_from(value).is_ok(),
                constant => constant == Some(Constant::Operand(Operand::Undefined)),
            },
        }
    }

    #[inline]
    fn hold(&mut self, reg: Reg, web: Reg, is_dirty: bool) {
        self.holders[reg.index()] = Some(web);
        self.placer.values[web].location = Some(reg);
        self.drafted[reg.index()] = NO_STEP;
        self.occupied.insert(reg);
        if is_dirty {
            self.dirty.insert(reg);
        }
    }

    #[inline]
    fn release(&mut self, reg: Reg) {
        if let Some(web) = self.holders[reg.index()].take() {
            self.placer.values[web].location = None;
        }
        self.occupied.remove(reg);
        self.dirty.remove(reg);
    }

    #[inline]
    fn push(&mut self, step: Step, kept: Kept) {
        self.out.steps.push(step);
        self.placer.kept.push(kept);
    }

    /// Moves the value of `src` into `to`, where `dst` will be.
    fn transfer(&mut self, (to, dst): (Place, Reg), (from, src): (Place, Reg)) {
        let (dst_type, src_type) = (self.webs.all[dst].ty, self.webs.all[src].ty);
        let ty = match (to, from) {
            (Place::Slot(_), _) => dst_type,
            (_, Place::Reg(_)) => dst_type.min(src_type),
            _ => src_type,
        };
        if to != from {
            self.push(Step::Transfer { to, from, ty }, Kept::Always);
        }
    }

    #[inline]
    fn draft_store(&mut self, web: Reg, from: Reg, kept: Kept) {
        let value = &mut self.placer.values[web];
        match kept {
            Kept::IfStoredWhenAssigned => value.assignment_stores += self.cost,
            Kept::IfStoredWhenDisplaced => value.displacement_stores += self.cost,
            Kept::Always | Kept::Never => {}
        }
        self.push(
            Step::Transfer {
                to: self.home(web),
                from: Place::Reg(from),
                ty: self.webs.all[web].ty,
            },
            kept,
        );
    }
}
