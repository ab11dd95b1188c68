//! How many threads the compiler may use, and how much stack each has.
//!
//! No thread starts until [`start_pool`] is called. Under `make -j`, each thread after the first takes one of make's job
//! slots, so that the build as a whole keeps to its limit.

use super::memory;
use jobserver::{Acquired, Client, FromEnvErrorKind};
use limpide_compiler::STACK_SIZE;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The addresses that a thread takes: its stack, and what glibc maps to find room for its heap. Only the pages
/// that are touched cost anything.
const THREAD_SPACE: u64 = STACK_SIZE as u64 + (128 << 20);

static HAS_POOL: AtomicBool = AtomicBool::new(false);

/// Job slots, which return to `make` when this is dropped.
#[derive(Default)]
pub struct JobSlots {
    acquired: Vec<Acquired>,
}

/// Makes this thread the first of rayon's pool, with as many others as are free, unless there is a pool already.
pub fn start_pool(limit: Option<usize>) -> JobSlots {
    let mut slots = JobSlots::default();
    if rayon::current_thread_index().is_some() {
        return slots;
    }
    let mut wanted =
        limit.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    if let Some(bytes) = memory::limit() {
        // Threads may take a quarter of it: the rest is for the work.
        wanted = wanted.min(1 + (bytes / 4 / THREAD_SPACE) as usize);
    }
    // SAFETY: this borrows the descriptors that MAKEFLAGS names, which the call checks to be open pipes. The process
    // has one running thread here, and holds no pipe of its own that they could be confused with.
    let count = match unsafe { Client::from_env_ext(true) }.client {
        Ok(make) => {
            while 1 + slots.acquired.len() < wanted
                && let Ok(Some(slot)) = make.try_acquire()
            {
                slots.acquired.push(slot);
            }
            1 + slots.acquired.len()
        }
        Err(error)
            if matches!(
                error.kind(),
                FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver
            ) =>
        {
            wanted
        }
        // A parallel make that does not share its slots is using the cores already.
        Err(_) => 1,
    };
    // Where threads cannot be started, this one does all the work.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .stack_size(STACK_SIZE)
        .use_current_thread();
    let has_started = pool.build_global().is_ok();
    if has_started {
        HAS_POOL.store(true, Relaxed);
    }
    slots
}

pub fn are_several() -> bool {
    HAS_POOL.load(Relaxed)
        && rayon::current_thread_index().is_some()
        && rayon::current_num_threads() > 1
}

/// Runs `work` with room for deep recursion. Linux grows the main stack up to the current limit, so raising that is
/// enough and costs no thread. It is lowered again for the programs that this process starts.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let usual = getrlimit(Resource::Stack);
    if usual.maximum.is_some_and(|bytes| bytes < STACK_SIZE as u64) || memory::limit().is_some() {
        return on_own_stack(work);
    }
    let raised = usual.current.map(|current| current.max(STACK_SIZE as u64));
    let _ = setrlimit(
        Resource::Stack,
        Rlimit {
            current: raised,
            ..usual
        },
    );
    let result = work();
    let _ = setrlimit(Resource::Stack, usual);
    result
}

/// Where a limit could stop the main stack as it grows, a thread's is safer: it is mapped whole, or not at all.
fn on_own_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, work);
        let outcome = thread.unwrap_or_else(|_| memory::out_of_memory()).join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
