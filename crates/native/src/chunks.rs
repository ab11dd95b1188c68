//! The moves that copy or fill a small block of memory in line.

use limpide_ir::{Settings, Type};

/// The least size from which a block goes through vector registers: `usual`, if the function may use any.
pub fn vectors_from(settings: &Settings, usual: u64) -> u64 {
    if settings.general_registers_only {
        u64::MAX
    } else {
        usual
    }
}

/// Covers `size` bytes with moves, each as a type and an offset.
///
/// A small object was most likely just written member by member, and a load that spans several recent stores waits
/// for them all, so vectors are kept for the larger ones.
pub fn chunks(size: u64, vectors_from: u64) -> impl Iterator<Item = (Type, i32)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let widest = Type::int_of_size(1 << (size - done).min(8).checked_ilog2()?)?;
        let ty = if size >= vectors_from && size - done >= 16 {
            Type::V128
        } else {
            widest
        };
        done += u64::from(ty.bytes());
        Some((ty, (done - u64::from(ty.bytes())) as i32))
    })
}
