//! Running out of memory ends the program with one line and status 1, like any other failure.
//!
//! Rust would print a backtrace and abort, so the allocator comes here first.

use crate::files;
use rustix::process::{Resource, getrlimit};
use std::cell::Cell;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

#[cold]
pub fn out_of_memory() -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    thread_local!(static ENDS_HERE: Cell<bool> = const { Cell::new(false) });
    // Removing files may need memory too, and so come back here.
    let is_reentered = ENDS_HERE.replace(true);
    if !is_reentered {
        while IS_ENDING.swap(true, SeqCst) {
            // Another thread is saying it.
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        let _ = std::io::stderr().write_all(b"limpide: error: out of memory\n");
        files::remove_scratch_folders();
    }
    // Other threads may hold locks, and output that is still buffered is incomplete.
    signal_hook::low_level::exit(1)
}

/// The most memory that the process may map, if it has a limit.
pub fn limit() -> Option<u64> {
    [Resource::As, Resource::Data]
        .into_iter()
        .filter_map(|resource| getrlimit(resource).current)
        .min()
}
