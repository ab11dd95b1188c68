//! The moves that copy or fill a small block of memory in line.

use limpide_ir::{Settings, Type};

/// The least size from which a block goes through vector registers: `usual`, if the function may
/// use any.
pub fn vectors_from(settings: &Settings, usual: u64) -> u64 {
    if settings.general_registers_only {
        u64::MAX
    } else {
        usual
    }
}

/// Covers `size` bytes with moves, each as a type and an offset.
///
/// A small object was most likely just written member by member, and a load that spans several
/// recent stores waits for them all, so vectors are kept for the larger ones.
pub fn chunks(size: u64, vectors_from: u64) -> impl Iterator<Item = (Type, i32)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let left = size - done;
        let ty = match left {
            0 => return None,
            16.. if size >= vectors_from => Type::V128,
            8.. => Type::I64,
            4.. => Type::I32,
            2.. => Type::I16,
            1 => Type::I8,
        };
        let offset = done as i32;
        done += u64::from(ty.bytes());
        Some((ty, offset))
    })
}
