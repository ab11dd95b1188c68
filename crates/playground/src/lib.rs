//! The compiler as a WebAssembly module, for the playground's worker.
//!
//! The two sides share one buffer. The worker asks for room, writes a [`Job`] there as JSON, calls [`work`], and
//! reads the reply from the same buffer. Nothing is kept from one job to the next.

mod host;
mod job;

use job::Job;
use std::panic;
use std::sync::{Mutex, MutexGuard};

static BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());

fn buffer() -> MutexGuard<'static, Vec<u8>> {
    BUFFER.lock().expect("nothing panics under this lock")
}

// SAFETY: these four are the module's only exports, so their names can clash with nothing.

#[unsafe(no_mangle)]
pub extern "C" fn resize_buffer(length: usize) {
    *buffer() = vec![0; length];
}

#[unsafe(no_mangle)]
pub extern "C" fn buffer_start() -> *mut u8 {
    buffer().as_mut_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn buffer_length() -> usize {
    buffer().len()
}

/// WebAssembly cannot unwind, so a panic traps. Its message is then in the buffer, which any other trap leaves empty.
#[unsafe(no_mangle)]
pub extern "C" fn work() {
    panic::set_hook(Box::new(|info| *buffer() = info.to_string().into()));
    let json = std::mem::take(&mut *buffer());
    let job: Job = serde_json::from_slice(&json).expect("the worker sends a job");
    let reply = job.reply();
    *buffer() = reply.into();
}
