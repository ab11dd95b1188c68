//! Holds back Ctrl-C and its like while temporary files exist.
//!
//! A compilation keeps its results in memory, so that is only while an output is written or a tool runs. The tool
//! gets the same signal from the terminal and dies; ordinary error handling then removes the files, and the signal
//! takes effect. At any other time it takes effect at once.

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::{flag, low_level};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

#[derive(Default)]
struct SignalState {
    deferrals: Mutex<usize>,
    /// Whether a signal takes effect at once.
    immediate: Arc<AtomicBool>,
    /// The signal that came meanwhile, or 0.
    pending: Arc<AtomicUsize>,
}

static STATE: LazyLock<SignalState> = LazyLock::new(|| {
    let state = SignalState::default();
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ] {
        if is_ignored(signal) {
            continue;
        }
        flag::register_usize(signal, state.pending.clone(), signal as usize)
            .and_then(|_| flag::register_conditional_default(signal, state.immediate.clone()))
            .expect("these signals can be handled");
    }
    state
});

/// Whether the parent chose to ignore the signal, as `nohup` does. It must stay ignored.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros make a valid `sigaction`, and without a new action the call only fills in the current one.
    // The safe way, reading `/proc/self/status`, adds about 30 µs to each run.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}

/// Signals wait until the last of these is dropped.
pub struct Deferral(());

impl Deferral {
    pub fn begin() -> Deferral {
        let mut deferrals = STATE
            .deferrals
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *deferrals += 1;
        STATE.immediate.store(false, SeqCst);
        Deferral(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = STATE
            .deferrals
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *deferrals -= 1;
        if *deferrals == 0 {
            STATE.immediate.store(true, SeqCst);
            let signal = STATE.pending.load(SeqCst);
            if signal != 0 {
                low_level::emulate_default_handler(signal as i32)
                    .expect("these signals have a default action");
            }
        }
    }
}
