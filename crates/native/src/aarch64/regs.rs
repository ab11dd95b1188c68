//! The AArch64 registers and the procedure call standard.

use crate::convention::Convention;
use crate::reg::{Reg, RegSet};

pub const fn x(number: u8) -> Reg {
    Reg::int(number)
}

pub const fn v(number: u8) -> Reg {
    Reg::float(number)
}

/// Never allocated. A far offset or a wide number is made in the first, so a value that must outlast that goes in the
/// second. The linker may change both in any call.
pub const IP0: Reg = x(16);
pub const IP1: Reg = x(17);
pub const FP: Reg = x(29);
pub const LR: Reg = x(30);
/// Register 31 is the stack pointer or zero, depending on where an instruction names it.
pub const SP: Reg = x(31);
pub const ZR: Reg = x(31);

/// `v0` to `v15`, which are all that some instructions can name.
pub const LOWER_VECTORS: RegSet = RegSet(0xffff << 32);
/// `v8` to `v15`, of which a call preserves only the lower halves.
pub const HALF_SAVED: RegSet = RegSet(0xff00 << 32);
pub const CALLEE_SAVED: RegSet = RegSet(0x3ff8_0000).union(HALF_SAVED);
pub const ALLOCATABLE: RegSet = RegSet(u64::MAX).without(RegSet::of(&[IP0, IP1, LR, SP]));
pub const CALLER_SAVED: RegSet = ALLOCATABLE.without(CALLEE_SAVED);

const ARGUMENTS: [&[Reg]; 2] = [
    &[x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7)],
    &[v(0), v(1), v(2), v(3), v(4), v(5), v(6), v(7)],
];

pub static AAPCS64: Convention = Convention {
    arguments: ARGUMENTS,
    results: ARGUMENTS,
    result_pointer: Some(x(8)),
    static_link: x(18),
    exception: x(9),
    caller_saved: CALLER_SAVED,
    is_positional: false,
    shadow_bytes: 0,
};
