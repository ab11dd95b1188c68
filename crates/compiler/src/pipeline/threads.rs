//! Sharing work between the threads of the host's pool.

use rayon::prelude::*;
use std::sync::Mutex;

/// Maps `items` on the pool and keeps their order. The largest start first, so that no thread ends with a long job
/// alone, and each thread has one scratch value.
pub fn map_largest_first<T: Send, S: Default, R: Send>(
    items: Vec<T>,
    size: impl Fn(&T) -> usize,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let mut queue: Vec<_> = items.into_iter().enumerate().collect();
    queue.sort_by_key(|(_, item)| size(item));
    let queue = Mutex::new(queue);
    let take_largest = || queue.lock().expect("no thread panics with the lock").pop();
    let work_until_empty = |_| {
        let mut scratch = S::default();
        let mut results = Vec::new();
        while let Some((index, item)) = take_largest() {
            results.push((index, work(&mut scratch, item)));
        }
        results
    };
    let workers = (0..rayon::current_num_threads())
        .into_par_iter()
        .with_max_len(1);
    let mut results: Vec<_> = workers.flat_map_iter(work_until_empty).collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
