//! Lifetimes of slots: a tree of scopes, as the blocks of the source nest.
//!
//! A running function is in one scope at a time, at first the outermost. A slot is alive while that scope is its own
//! or lies inside it, so slots whose scopes are disjoint may share their room.

use index_vec::{IndexVec, define_index_type};
use serde::{Deserialize, Serialize};

define_index_type! {
    /// A node of the tree. It is numbered after its parent.
    pub struct Scope = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
limpide_source::serialize_indices!(Scope);

impl Scope {
    /// The whole function.
    pub const OUTERMOST: Scope = Scope::from_raw_unchecked(0);
}

/// The tree. Most functions have only the outermost scope, which takes no memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scopes {
    /// The parent of scope `n + 1`.
    parents: Vec<Scope>,
}

impl Scopes {
    pub fn add(&mut self, parent: Scope) -> Scope {
        self.parents.push(parent);
        Scope::new(self.parents.len())
    }

    /// How many scopes there are, with the outermost.
    #[inline]
    pub fn count(&self) -> usize {
        self.parents.len() + 1
    }

    /// All but the outermost, each with its parent and after it.
    pub fn inner(&self) -> impl DoubleEndedIterator<Item = (Scope, Scope)> + '_ {
        self.parents
            .iter()
            .enumerate()
            .map(|(index, &parent)| (Scope::new(index + 1), parent))
    }

    #[inline]
    pub fn parent(&self, scope: Scope) -> Option<Scope> {
        Some(self.parents[scope.index().checked_sub(1)?])
    }

    /// Whether `inner` is `outer` or lies inside it. Linear in the depth.
    pub fn contains(&self, outer: Scope, mut inner: Scope) -> bool {
        while inner > outer {
            inner = self.parents[inner.index() - 1];
        }
        inner == outer
    }

    /// The tree of the scopes that are `kept`, and for each old scope the innermost new one that holds it.
    pub fn keeping(&self, kept: impl Fn(Scope) -> bool) -> (Scopes, IndexVec<Scope, Scope>) {
        let mut tree = Scopes::default();
        let mut renamed = IndexVec::from_vec(vec![Scope::OUTERMOST]);
        for (scope, parent) in self.inner() {
            let around = renamed[parent];
            renamed.push(if kept(scope) {
                tree.add(around)
            } else {
                around
            });
        }
        (tree, renamed)
    }

    pub(crate) fn clear(&mut self) {
        self.parents.clear();
    }
}
