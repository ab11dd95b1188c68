//! What every walk through memory has: a worklist that gives each place once, and a budget.

use index_vec::{Idx, IndexVec};

/// How many accesses and edges one question may look at. This is what keeps the passes over memory linear.
pub(super) const MAX_STEPS: u32 = 128;

/// The steps that are left for one question. Without any, the answer is the cautious one.
pub struct WalkBudget {
    steps: u32,
}

impl Default for WalkBudget {
    fn default() -> WalkBudget {
        WalkBudget { steps: MAX_STEPS }
    }
}

pub(super) struct OutOfBudget;

impl WalkBudget {
    /// The usual steps, and then `reserve` more.
    pub(super) fn with_reserve(reserve: u32) -> WalkBudget {
        let steps = MAX_STEPS.saturating_add(reserve);
        WalkBudget { steps }
    }

    pub(super) fn left(&self) -> u32 {
        self.steps
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), OutOfBudget> {
        if steps > self.steps as usize {
            self.steps = 0;
            return Err(OutOfBudget);
        }
        self.steps -= steps as u32;
        Ok(())
    }
}

/// A worklist of versions or of blocks. The walks are numbered, so that a new one need not clear the marks of the last.
pub(super) struct Walker<I: Idx> {
    walk: u32,
    /// The last walk that met each place.
    met_in: IndexVec<I, u32>,
    pending: Vec<I>,
}

impl<I: Idx> Default for Walker<I> {
    fn default() -> Self {
        Walker {
            walk: 0,
            met_in: IndexVec::new(),
            pending: Vec::new(),
        }
    }
}

impl<I: Idx> Walker<I> {
    /// Begins a walk over the places below `bound`.
    #[inline]
    pub fn restart(&mut self, bound: usize) {
        self.walk += 1;
        self.pending.clear();
        if self.met_in.len() < bound {
            self.met_in.resize(2 * bound, 0);
        }
    }

    /// Keeps the walk from going to a place.
    #[inline]
    pub fn exclude(&mut self, place: I) {
        self.met_in[place] = self.walk;
    }

    /// Adds a place, unless the walk has met it before.
    #[inline]
    pub fn push(&mut self, place: I) {
        if self.met_in[place] != self.walk {
            self.met_in[place] = self.walk;
            self.pending.push(place);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<I> {
        self.pending.pop()
    }
}
