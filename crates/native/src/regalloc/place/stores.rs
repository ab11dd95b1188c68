//! Decides when each web is written to its slot.
//!
//! That can be done after each definition, or at each eviction from a dirty register. Which is
//! cheaper is known only at the end. So the walk notes both sets of stores as *tentative*, and then
//! one set for each web goes into the code.
//!
//! ```text
//!     a = ...         a = ...; store a        a = ...
//!     if x            if x                    if x
//!       call f          call f                  store a; call f
//!     if y            if y                    if y
//!       call g          call g                  store a; call g
//! ```
//!
//! A store before the prologue would defeat shrink-wrapping. So what is defined there counts as
//! defined on the edges that have the prologue.

use super::{PlacementWalk, Placer, WebAt};
use crate::machine::MachineBody;
use crate::machine::layout::CodePiece;
use crate::reg::Reg;
use crate::regalloc::{AllocatedStep, Allocation, Location};
use limpide_ir::Type;
use limpide_source::Span;

/// Stores at definitions win a tie, even one that rounding has blurred.
const TIE_MARGIN: f32 = 1.001;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StoreTime {
    Definition,
    Eviction,
}

/// What each of a web's two sets of stores costs.
#[derive(Clone, Copy, Default)]
pub(super) struct StoreCosts {
    at_definitions: f32,
    at_evictions: f32,
}

impl StoreCosts {
    fn cheaper(self) -> StoreTime {
        let needs_storing = self.at_evictions > 0.0;
        if needs_storing && self.at_definitions <= TIE_MARGIN * self.at_evictions {
            StoreTime::Definition
        } else {
            StoreTime::Eviction
        }
    }
}

#[derive(Clone, Copy)]
struct TentativeStore {
    web: Reg,
    from: Reg,
    ty: Type,
    /// It has none if it has turned out to be needless.
    time: Option<StoreTime>,
    piece: CodePiece,
    /// It goes before the step with this index.
    step: u32,
}

#[derive(Default)]
pub(super) struct TentativeStores {
    all: Vec<TentativeStore>,
    /// The steps with the chosen stores among them.
    merged: Vec<AllocatedStep>,
}

impl TentativeStores {
    pub fn clear(&mut self) {
        self.all.clear();
    }
}

impl PlacementWalk<'_> {
    pub(super) fn emit_store(&mut self, web: Reg, from: Reg) {
        let location = self.spill_location(web);
        self.emit_move(WebAt { web, location }, WebAt::register(web, from));
    }

    /// Notes a store of a web to its slot, and adds the cost to the set that it belongs to.
    #[inline]
    pub(super) fn propose_store(&mut self, web: Reg, from: Reg, time: StoreTime) {
        if self.is_frameless() {
            // There are no stores at definitions here that could stand in for one at an eviction.
            if time == StoreTime::Eviction {
                self.emit_store(web, from);
            }
            return;
        }
        let costs = &mut self.placer.states[web].store_costs;
        match time {
            StoreTime::Definition => costs.at_definitions += self.cost,
            StoreTime::Eviction => costs.at_evictions += self.cost,
        }
        self.placer.stores.all.push(TentativeStore {
            web,
            from,
            ty: self.webs.all[web].ty,
            time: Some(time),
            piece: self.piece,
            step: self.out.steps.len() as u32,
        });
    }

    /// Proposes the store of a result that has just been written to `reg`.
    #[inline]
    pub(super) fn propose_store_of_result(&mut self, web: Reg, reg: Reg) {
        if self.is_frameless() {
            return;
        }
        self.freshly_defined.insert(reg);
        self.definition_store[reg.index()] = self.placer.stores.all.len() as u32;
        self.propose_store(web, reg, StoreTime::Definition);
    }

    /// The value in `reg` is dead. If it never left the register, it need not be stored.
    #[inline]
    pub(super) fn withdraw_store_of_result(&mut self, reg: Reg) {
        if self.freshly_defined.contains(reg) {
            let store = &mut self.placer.stores.all[self.definition_store[reg.index()] as usize];
            store.time = None;
            self.placer.states[store.web].store_costs.at_definitions -= self.cost;
        }
    }
}

impl Placer {
    pub(super) fn insert_chosen_stores(&mut self, body: &MachineBody, out: &mut Allocation) {
        let TentativeStores { all, merged } = &mut self.stores;
        all.retain(|store| {
            store
                .time
                .is_some_and(|time| time == self.states[store.web].store_costs.cheaper())
        });
        if all.is_empty() {
            return;
        }
        merged.clear();
        let mut copied = 0;
        for store in &*all {
            merged.extend_from_slice(&out.steps[copied..store.step as usize]);
            copied = store.step as usize;
            merged.push(AllocatedStep::Transfer {
                to: Location::Slot(store.web.index() as u32),
                from: Location::Reg(store.from),
                ty: store.ty,
            });
        }
        merged.extend_from_slice(&out.steps[copied..]);
        std::mem::swap(merged, &mut out.steps);

        // The runs are visited in the order in which they were made.
        let mut inserted = 0;
        let mut stretch = |run: &mut Span, piece| {
            run.start += inserted;
            while all
                .get(inserted as usize)
                .is_some_and(|store| store.piece == piece)
            {
                inserted += 1;
            }
            run.end += inserted;
        };
        for (block, run) in out.blocks.iter_mut_enumerated() {
            stretch(run, CodePiece::Block(block));
        }
        for block in body.blocks.indices() {
            for &edge in &body.incoming[block] {
                stretch(&mut out.edges[edge], CodePiece::Edge(edge));
            }
        }
    }
}
