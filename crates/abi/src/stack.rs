//! How much stack a call takes at most, for a language that reports an overflow before it happens.

use crate::Platform;
use limpide_ir::Target;

/// What calls may take of the usual 8 MiB. The rest is left to the C library and the environment.
pub const STACK_BUDGET: u64 = 7 << 20;

/// A bound on the frame of a function, in bytes of [`STACK_BUDGET`].
pub fn frame_cost(target: Target, variables: u64, slot_bytes: u64) -> u64 {
    let weight = Platform::of(target).variable_weight;
    weight * (32 + 8 * variables) + slot_bytes
}
