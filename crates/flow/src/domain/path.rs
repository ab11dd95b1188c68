//! Paths: the outcomes of the tests that lead to a point, as a tree in which each node adds one outcome.
//!
//! A path gives a warning its notes, and says how far a fault on only *some* paths can be believed:
//!
//! ```text
//! if (c) x = f();      nothing constrains c, so the path that skips the assignment can be taken
//! if (d) use(x);       d is independent of all before it: reported
//! if (c) use(x);       c is not, so this test may rule that path out: not reported
//! ```
//!
//! Nodes are numbered as they are made, so comparing two ids tells which came first.

use index_vec::IndexVec;
use limpide_source::Loc;

index_vec::define_index_type! { pub struct PathId = u32; DISABLE_MAX_INDEX_CHECK = true; }

impl PathId {
    pub const ENTRY: PathId = PathId::from_raw_unchecked(0);
}

/// What is known of whether an outcome can happen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// It can, whatever happened before: nothing has tested or set what it reads.
    Independent,
    /// It can on this path, but it may go with the outcome of an earlier test.
    Feasible,
    /// Something that the analysis does not follow may rule it out.
    Doubtful,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    True,
    False,
    Case,
    NoCase,
    /// Several paths have met, or something unseen has let this one pass. There is nothing to tell the user.
    Untold,
}

#[derive(Clone, Copy)]
struct PathNode {
    parent: PathId,
    at: Loc,
    outcome: Outcome,
    /// The latest outcome on the way here that was not independent.
    dependent: PathId,
    /// The latest that was doubtful.
    doubtful: PathId,
}

/// Which tests may stand between the place where paths met and a fault on one of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tolerance {
    NoTests,
    IndependentTests,
    /// It holds in a loop's first iteration. No test may guard its use, but it lasts through independent ones.
    FirstIteration,
}

/// The evidence for what holds on only some of the paths that have met.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PathWitness {
    /// A path on which it holds.
    pub via: PathId,
    /// The first node that was made after the paths met.
    pub since: PathId,
    pub tolerance: Tolerance,
}

#[derive(Default)]
pub struct PathTree {
    nodes: IndexVec<PathId, PathNode>,
}

impl PathTree {
    /// Leaves only [`PathId::ENTRY`].
    pub fn reset(&mut self) {
        self.nodes.clear();
        self.nodes.push(PathNode {
            parent: PathId::ENTRY,
            at: Loc::NONE,
            outcome: Outcome::Untold,
            dependent: PathId::ENTRY,
            doubtful: PathId::ENTRY,
        });
    }

    /// The id that the next node will get.
    pub fn now(&self) -> PathId {
        self.nodes.next_idx()
    }

    pub fn extend(
        &mut self,
        parent: PathId,
        at: Loc,
        outcome: Outcome,
        freedom: Freedom,
    ) -> PathId {
        let mut node = PathNode {
            parent,
            at,
            outcome,
            ..self.nodes[parent]
        };
        if freedom != Freedom::Independent {
            node.dependent = self.now();
        }
        if freedom == Freedom::Doubtful {
            node.doubtful = self.now();
        }
        self.nodes.push(node)
    }

    /// The last node that two paths share, and the number of steps that it took to find.
    pub fn fork(&self, mut a: PathId, mut b: PathId) -> (PathId, usize) {
        let mut steps = 0;
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.nodes[*later].parent;
            steps += 1;
        }
        (a, steps)
    }

    /// A path that stands for either of two, which part at `fork`.
    pub fn merge(&mut self, a: PathId, b: PathId, fork: PathId) -> PathId {
        if a == b {
            return a;
        }
        self.nodes.push(PathNode {
            parent: fork,
            at: Loc::NONE,
            outcome: Outcome::Untold,
            dependent: self.nodes[a].dependent.max(self.nodes[b].dependent),
            // It can be taken if either of the two can.
            doubtful: self.nodes[a].doubtful.min(self.nodes[b].doubtful),
        })
    }

    /// Whether `path` can be taken, given that its ancestor `fork` is reached.
    pub fn is_feasible(&self, path: PathId, fork: PathId) -> bool {
        self.nodes[path].doubtful <= fork
    }

    /// Whether no test on `path` can have ruled out the witness.
    pub fn admits(&self, path: PathId, witness: PathWitness) -> bool {
        match witness.tolerance {
            Tolerance::NoTests | Tolerance::FirstIteration => path < witness.since,
            Tolerance::IndependentTests => self.nodes[path].dependent < witness.since,
        }
    }

    /// Whether the witness still stands when `path` meets another.
    pub fn preserves(&self, path: PathId, mut witness: PathWitness) -> bool {
        if witness.tolerance == Tolerance::FirstIteration {
            witness.tolerance = Tolerance::IndependentTests;
        }
        self.admits(path, witness)
    }

    /// The tests on a path, the last one first.
    pub fn tests(&self, path: PathId) -> impl Iterator<Item = (Loc, Outcome)> {
        let parent = |&id: &PathId| (id != PathId::ENTRY).then(|| self.nodes[id].parent);
        std::iter::successors(Some(path), parent)
            .map(|id| (self.nodes[id].at, self.nodes[id].outcome))
            .filter(|&(_, outcome)| outcome != Outcome::Untold)
    }
}
