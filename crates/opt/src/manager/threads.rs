//! Sharing the functions of one wave between threads.

use super::worker::{Job, PassGroup, Worker};
use crate::Notes;
use rayon::prelude::*;
use std::sync::Mutex;

/// Below this many instructions, waking the other threads costs more than it saves.
const MIN_SHARED_INSTRUCTIONS: usize = 1000;

pub fn is_worth_sharing(wave: &[Job]) -> bool {
    let size: usize = wave.iter().map(|job| job.func.inst_bound()).sum();
    wave.len() > 1 && size >= MIN_SHARED_INSTRUCTIONS
}

/// Each worker takes jobs from one queue until it is empty.
pub fn share(workers: &mut [Worker], wave: &mut [Job], group: &PassGroup) {
    // The largest go first, so that no thread is left with a long job at the end.
    let mut queue: Vec<&mut Job> = wave.iter_mut().collect();
    queue.sort_by_key(|job| job.func.inst_bound());
    let queue = Mutex::new(queue);
    let next_job = || queue.lock().expect("no thread panics with the lock").pop();
    workers.par_iter_mut().with_max_len(1).for_each(|worker| {
        while let Some(job) = next_job() {
            let unobserved = Notes {
                observer: None,
                pass: "",
            };
            worker.run_on_function(job, group, unobserved);
        }
    });
}
