//! A list for each key, all in one array: the *compressed sparse row* form of a graph.
//!
//! ```text
//! 0: [a, b]   1: []   2: [c]          items   a b c
//!                                     starts  0 2 2 3
//! ```

use index_vec::Idx;
use std::marker::PhantomData;
use std::ops::Index;

/// Built at once by a counting sort, and read as `groups[key]`.
#[derive(Clone, Debug)]
pub struct Groups<K, T> {
    /// Group `k` is `items[starts[k]..starts[k + 1]]`.
    starts: Vec<u32>,
    items: Vec<T>,
    key: PhantomData<K>,
}

impl<K, T> Default for Groups<K, T> {
    fn default() -> Self {
        Groups {
            starts: Vec::new(),
            items: Vec::new(),
            key: PhantomData,
        }
    }
}

impl<K: Idx, T: Copy> Groups<K, T> {
    /// Sorts `pairs` into `key_count` groups. Each group keeps the order of its items.
    pub fn fill(&mut self, key_count: usize, pairs: impl Iterator<Item = (K, T)> + Clone) {
        // Group `k` is counted in `starts[k + 2]`. Summing then leaves its start in `starts[k + 1]`,
        // and placing its items advances that to its end, which is where it belongs.
        self.starts.clear();
        self.starts.resize(key_count + 2, 0);
        self.items.clear();
        let starts = self.starts.as_mut_slice();
        let Some((_, any_item)) = pairs.clone().next() else {
            return;
        };
        for (key, _) in pairs.clone() {
            starts[key.index() + 2] += 1;
        }
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        // This only makes room. The loop puts each item in its place.
        self.items.resize(total as usize, any_item);
        let items = self.items.as_mut_slice();
        for (key, item) in pairs {
            let next = &mut starts[key.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
    }
}

impl<K: Idx, T> Index<K> for Groups<K, T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: K) -> &[T] {
        let start = self.starts[key.index()] as usize;
        let end = self.starts[key.index() + 1] as usize;
        &self.items[start..end]
    }
}
