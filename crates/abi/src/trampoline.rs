//! The code through which a pointer calls a nested function.

/// Machine code that the address of a function and then a static link follow in memory, one word each. It loads the
/// link into the register for that, and jumps to the function.
pub struct Trampoline {
    /// In words of 64 bits.
    pub code: &'static [u64],
    /// The processor runs newly written code only after a call of `__clear_cache`.
    pub needs_cache_flush: bool,
}

impl Trampoline {
    pub const ALIGN: u32 = 8;

    pub fn size(&self) -> u64 {
        8 * (self.code.len() as u64 + 2)
    }
}
