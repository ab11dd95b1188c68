//! Running out of memory or of stack ends the program with one line and status 1, like any other failure.
//!
//! Rust would abort, and has no stable hook for either case. So this file wraps the allocator and handles a signal,
//! which safe code cannot do. The wrapper adds one test to an allocation.

use crate::files;
use rustix::process::{Resource, getrlimit};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// The system's allocator, except that it never returns null.
pub struct Allocator;

// SAFETY: each method hands its arguments to `System`, whose contract is the same, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        out_of_memory();
    }
    block
}

#[cold]
fn out_of_memory() -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    thread_local!(static ENDS_HERE: Cell<bool> = const { Cell::new(false) });
    // Removing files may need memory too, and so come back here.
    if !ENDS_HERE.replace(true) {
        while IS_ENDING.swap(true, SeqCst) {
            // Another thread is saying it.
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        say("limpide: error: out of memory\n");
        files::remove_scratch_folders();
    }
    exit()
}

/// Needs no memory and takes no lock.
fn say(line: &str) {
    // SAFETY: the pointer and the length are those of one string.
    unsafe { libc::write(libc::STDERR_FILENO, line.as_ptr().cast(), line.len()) };
}

/// Leaves at once: other threads may hold locks, and output that is still buffered is incomplete.
fn exit() -> ! {
    signal_hook::low_level::exit(1)
}

/// The most memory that the process may map, if it has a limit.
pub fn limit() -> Option<u64> {
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

/// The addresses that the main stack would grow into.
static STACK_BOTTOM: AtomicUsize = AtomicUsize::new(0);
static STACK_TOP: AtomicUsize = AtomicUsize::new(0);

/// Makes it an ordinary error if a limit keeps the calling thread's stack from growing by `size` bytes.
pub fn watch_stack(size: usize) {
    let marker = 0u8;
    let top = (&raw const marker).addr();
    STACK_TOP.store(top, SeqCst);
    STACK_BOTTOM.store(top.saturating_sub(size), SeqCst);
    // SAFETY: all zeros are a valid `sigaction`, and the handler has the signature that SA_SIGINFO asks for. It runs
    // on the signal stack that Rust gives each thread, and calls only what a handler may.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
        libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut());
    }
}

/// A fault elsewhere happens again on return, and then ends the process in the usual way.
extern "C" fn on_fault(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid description, which for SIGSEGV holds an address.
    let address = unsafe { (*info).si_addr() }.addr();
    if (STACK_BOTTOM.load(SeqCst)..STACK_TOP.load(SeqCst)).contains(&address) {
        say("limpide: error: out of memory for the stack\n");
        exit();
    }
}
