//! The questions that passes ask about memory, each answered by a walk over memory SSA.
//!
//! | Question | Asked by |
//! |---|---|
//! | What last wrote this location? Is it intact since then? | `gvn` |
//! | May this loop change it? | `hoist` |
//! | What last loaded or stored it in this block? | `carry-loads` |
//! | May it be read before it is overwritten? | `dead-stores` |
//!
//! A location is a base and an offset. It means something only below the assignment of its base: above that, or in
//! another iteration of a loop that holds it, the base has another value. So no question reaches that far.

use super::walker::{OutOfBudget, WalkBudget};
use super::{AccessId, MemoryAccess, MemorySsa, Version, between};
use crate::{Footprint, MemoryLocation};
use limpide_ir::{Block, Function, Inst, InstId, Type};

/// The last write that matters to a location, between two versions of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastWrite {
    /// There is none on any path.
    None,
    /// It is this write, on every path.
    Certain(Version),
    /// The paths differ, or it lies too far back to tell.
    Unknown,
}

/// The last thing that some accesses do to a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastAccess {
    None,
    /// This instruction loads or stores exactly that location, so its value is what the location holds.
    Exact(InstId),
    /// Its value may have changed.
    Clobber,
}

/// The first thing that some accesses do to a location.
enum FirstAccess {
    None,
    MayRead,
    Overwrites,
}

impl MemorySsa<'_> {
    /// The last write that may have changed a location, after the version `since` and up to the version `now`.
    /// The place of `since` must dominate that of `now`.
    #[inline]
    pub fn last_write(
        &mut self,
        location: &MemoryLocation,
        since: Version,
        now: Version,
    ) -> LastWrite {
        if location.is_read_only {
            return LastWrite::None;
        }
        self.find_write(since, now, |write| write.may_touch(location))
            .unwrap_or(LastWrite::Unknown)
    }

    /// Whether a location has neither changed nor died between two versions, so that it can still be accessed.
    pub fn is_intact(
        &mut self,
        func: &Function,
        location: &MemoryLocation,
        since: Version,
        now: Version,
    ) -> bool {
        let harms = |write: &Footprint| write.may_touch(location) || write.may_free(location, func);
        location.is_read_only || matches!(self.find_write(since, now, harms), Ok(LastWrite::None))
    }

    /// Whether a load in a loop may find something else than it would at the end of the loop's preheader.
    pub fn loop_may_change(
        &mut self,
        func: &Function,
        preheader: Block,
        header: Block,
        location: &MemoryLocation,
    ) -> bool {
        let harms = |write: &Footprint| match write {
            // The slot may be dead at the preheader. Allocated memory that is read later was alive then.
            Footprint::SlotsOutside(_) => write.may_free(location, func),
            _ => write.may_change(location),
        };
        // Every write of the loop lies on some way to the phi of its header.
        let found = self.find_write(self.on_exit(preheader), self.on_entry(header), harms);
        !matches!(found, Ok(LastWrite::None))
    }

    /// Goes back from `now` to `since`, through the versions that dominate it, up to the first write that matters.
    #[inline]
    fn find_write(
        &mut self,
        since: Version,
        now: Version,
        matters: impl Fn(&Footprint) -> bool,
    ) -> Result<LastWrite, OutOfBudget> {
        let mut budget = WalkBudget::with_reserve(self.reserve);
        let found = self.find_write_within(since, now, matters, &mut budget);
        self.reserve = self.reserve.min(budget.left());
        found
    }

    #[inline]
    fn find_write_within(
        &mut self,
        since: Version,
        now: Version,
        matters: impl Fn(&Footprint) -> bool,
        budget: &mut WalkBudget,
    ) -> Result<LastWrite, OutOfBudget> {
        let mut version = now;
        while version != since {
            budget.spend(1)?;
            match self.accesses[version] {
                MemoryAccess::Write {
                    ref footprint,
                    previous,
                    ..
                } => {
                    if matters(footprint) {
                        return Ok(LastWrite::Certain(version));
                    }
                    version = previous;
                }
                MemoryAccess::Phi { dominating, .. } => {
                    if self.any_write_between(dominating, version, &matters, budget)? {
                        return Ok(LastWrite::Unknown);
                    }
                    version = dominating;
                }
                MemoryAccess::Initial => return Ok(LastWrite::Unknown),
                MemoryAccess::Read(_) => unreachable!("a read makes no version"),
            }
        }
        Ok(LastWrite::None)
    }

    /// Whether a write that matters lies on any of the ways to a phi from the version that dominates it.
    fn any_write_between(
        &mut self,
        dominating: Version,
        phi: Version,
        matters: &impl Fn(&Footprint) -> bool,
        budget: &mut WalkBudget,
    ) -> Result<bool, OutOfBudget> {
        let walker = &mut self.backwards;
        walker.restart(self.accesses.len());
        walker.exclude(dominating);
        walker.push(phi);
        while let Some(version) = walker.pop() {
            match &self.accesses[version] {
                MemoryAccess::Write {
                    footprint,
                    previous,
                    ..
                } => {
                    budget.spend(1)?;
                    if matters(footprint) {
                        return Ok(true);
                    }
                    walker.push(*previous);
                }
                MemoryAccess::Phi { sources, .. } => {
                    budget.spend(sources.len())?;
                    for &source in &self.phi_sources[sources.clone()] {
                        walker.push(self.blocks[source].on_exit);
                    }
                }
                MemoryAccess::Initial => {}
                MemoryAccess::Read(_) => unreachable!("a read makes no version"),
            }
        }
        Ok(false)
    }

    /// What some accesses of one block last do to a location that holds a `ty`.
    ///
    /// A call that may write counts as a clobber even if it cannot reach the location: to keep a value in a register
    /// across it costs as much as to load it again.
    pub fn last_access(
        &self,
        func: &Function,
        accesses: impl DoubleEndedIterator<Item = AccessId>,
        location: &MemoryLocation,
        ty: Type,
        budget: &mut WalkBudget,
    ) -> LastAccess {
        for id in accesses.rev() {
            if budget.spend(1).is_err() {
                return LastAccess::Clobber;
            }
            let inst = self.inst(id);
            if let Inst::Load {
                address, access, ..
            }
            | Inst::Store {
                address, access, ..
            } = func[inst]
                && access.ty == ty
                && !access.volatile
                && location.starts_at(address)
            {
                return LastAccess::Exact(inst);
            }
            if let MemoryAccess::Write { footprint, .. } = &self.accesses[id]
                && (matches!(footprint, Footprint::Shared) || footprint.may_change(location))
            {
                return LastAccess::Clobber;
            }
        }
        LastAccess::None
    }

    /// Whether, on some path from a write, its location may be read before it is overwritten or dies.
    pub fn may_be_read(
        &mut self,
        func: &Function,
        write: AccessId,
        location: &MemoryLocation,
    ) -> bool {
        self.find_reader(func, write, location).unwrap_or(true)
    }

    fn find_reader(
        &mut self,
        func: &Function,
        write: AccessId,
        location: &MemoryLocation,
    ) -> Result<bool, OutOfBudget> {
        let mut budget = WalkBudget::default();
        let home = func.block_of(self.inst(write));
        let mut block = home.expect("the write is still in its block");
        let mut first = write + 1;
        self.forwards.restart(self.blocks.len());
        loop {
            let accesses = between(first, self.blocks[block].end);
            match self.first_access(func, accesses, location, &mut budget)? {
                FirstAccess::MayRead => return Ok(true),
                FirstAccess::Overwrites => {}
                FirstAccess::None => {
                    let successors = self.cfg.successors(block);
                    // Only a slot dies with the function. The caller may read the rest.
                    if successors.is_empty() && location.slot().is_none() {
                        return Ok(true);
                    }
                    budget.spend(successors.len())?;
                    for &next in successors {
                        // Round a cycle, the same base may hold another address.
                        if self.cfg.rank(next) <= self.cfg.rank(block) {
                            return Ok(true);
                        }
                        self.forwards.push(next);
                    }
                }
            }
            let Some(next) = self.forwards.pop() else {
                return Ok(false);
            };
            block = next;
            first = self.blocks[block].first;
        }
    }

    fn first_access(
        &self,
        func: &Function,
        accesses: impl Iterator<Item = AccessId>,
        location: &MemoryLocation,
        budget: &mut WalkBudget,
    ) -> Result<FirstAccess, OutOfBudget> {
        for access in accesses {
            budget.spend(1)?;
            let may_read = match self.aliases.read_by(&func[self.inst(access)]) {
                // A callee that never returns leaves the memory behind a `restrict` pointer to others.
                Footprint::Shared => location.is_shared || location.slot().is_none(),
                footprint => footprint.may_touch(location),
            };
            if may_read {
                return Ok(FirstAccess::MayRead);
            }
            if let Some(written) = self.plain_write(func, access)
                && written.contains(location)
            {
                return Ok(FirstAccess::Overwrites);
            }
        }
        Ok(FirstAccess::None)
    }
}
