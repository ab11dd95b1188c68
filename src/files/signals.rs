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
    let ignored = ignored_signals();
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ] {
        let is_ignored = ignored & (1 << (signal - 1)) != 0;
        if is_ignored {
            continue;
        }
        flag::register_usize(signal, state.pending.clone(), signal as usize)
            .and_then(|_| flag::register_conditional_default(signal, state.immediate.clone()))
            .expect("these signals can be handled");
    }
    state
});

/// The mask of signals that the parent chose to ignore, as `nohup` does. They must stay ignored.
fn ignored_signals() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .unwrap_or(0)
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
