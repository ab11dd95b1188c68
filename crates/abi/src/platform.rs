//! The remaining conventions that a front end must know of a target.

use limpide_ir::Target;

/// Room enough for the `jmp_buf` of any target's C library.
pub const JUMP_BUFFER_SIZE: u64 = 320;

/// The alignment that other units may assume of an array variable, beyond that of its elements.
pub fn array_alignment(target: Target, size: u64) -> u32 {
    if target == Target::X86_64 && size >= 16 {
        16
    } else {
        1
    }
}

/// Whether no later access, even an ordinary one, can be seen before the store of a sequential update.
pub fn atomic_updates_are_barriers(target: Target) -> bool {
    target != Target::AArch64
}

/// Whether an object file states the type of each function that it refers to.
pub fn declares_signatures(target: Target) -> bool {
    target == Target::Wasm32
}

/// Whether a letter in the constraint of an inline assembly operand stands for memory.
pub fn is_memory_constraint(target: Target, letter: u8) -> bool {
    matches!(letter, b'm' | b'o' | b'V' | b'<' | b'>')
        || (target == Target::AArch64 && letter == b'Q')
}

/// The alignment that other compilers give a local array or record whose address is taken, and that assembly relies
/// on. The x86-64 psABI promises it for arrays.
pub fn local_alignment(target: Target, size: u64) -> u32 {
    match target {
        Target::X86_64 | Target::Wasm32 if size >= 16 => 16,
        Target::AArch64 if size >= 8 => 8,
        _ => 1,
    }
}

/// Whether exceptions and cancellations can unwind the stack.
pub fn unwinds(target: Target) -> bool {
    target != Target::Wasm32
}
