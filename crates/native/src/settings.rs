//! What a function's [`Settings`] mean for its machine code, on every processor.

use limpide_ir::{Level, Settings};

#[inline]
pub fn is_for_size(settings: &Settings) -> bool {
    settings.level == Level::Os
}

/// While a loop probes the stack, only a frame pointer lets an unwinder find the caller.
#[inline]
pub fn keeps_frame_pointer(settings: &Settings) -> bool {
    settings.keep_frame_pointer || settings.protections.probe_stack
}

/// A larger `alloca` is cut down to this when the stack is probed. No stack has that much, so the probes still meet the
/// guard; and as a signed number, the new stack pointer is sure to be less than the old one.
pub const MAX_PROBED_BYTES: i64 = 1 << 62;
