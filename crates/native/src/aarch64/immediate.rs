//! Which numbers fit in an instruction, and the bits that stand for them.

use limpide_ir::Type;

/// Twelve bits, perhaps shifted left by twelve, for an addition or a comparison.
#[inline]
pub fn arithmetic(value: u64) -> Option<u32> {
    if value < 0x1000 {
        Some(value as u32)
    } else if value & !0xff_f000 == 0 {
        Some(1 << 12 | (value >> 12) as u32)
    } else {
        None
    }
}

/// A run of ones, rotated within an element of 2 to 64 bits that is repeated, for a bitwise operation. So
/// `0x00ff00ff` is eight ones in an element of 16 bits.
pub fn logical(value: u64, ty: Type) -> Option<u32> {
    let value = if ty == Type::I64 {
        value
    } else {
        (value & 0xffff_ffff) * 0x1_0000_0001
    };
    if value == 0 || value == u64::MAX {
        return None;
    }
    // Rotated so that a run starts at bit 0, the element is that run and the zeros at the top.
    let rotation = (value & value.wrapping_add(1)).trailing_zeros() % 64;
    let aligned = value.rotate_right(rotation);
    let ones = aligned.trailing_ones();
    let size = ones + aligned.leading_zeros();
    let repeats = value.rotate_right(size) == value;
    if !repeats {
        return None;
    }
    // The manual calls the three fields N, immr and imms.
    let is_64_bits = size / 64;
    let right_rotation = rotation.wrapping_neg() & (size - 1);
    let size_and_ones = ((size * 2).wrapping_neg() | (ones - 1)) & 0x3f;
    Some(is_64_bits << 12 | right_rotation << 6 | size_and_ones)
}

/// The float that eight bits stand for: a sign, an exponent from -3 to 4, and four bits of fraction.
pub fn float_value(code: u8) -> f64 {
    let exponent = i32::from(code >> 4 & 7 ^ 4) - 3;
    let magnitude = f64::from(16 + (code & 15)) / 16.0 * 2f64.powi(exponent);
    if code < 0x80 { magnitude } else { -magnitude }
}

pub fn float(bits: u64, ty: Type) -> Option<u8> {
    let value = if ty == Type::F32 {
        f32::from_bits(bits as u32).into()
    } else {
        f64::from_bits(bits)
    };
    let code = (value.to_bits() >> 56 & 0x80 | value.to_bits() >> 48 & 0x7f) as u8;
    (float_value(code) == value).then_some(code)
}

/// Whether a load or store of this type can add the offset, counted in units of its size.
#[inline]
pub fn is_scaled_offset(offset: i64, ty: Type) -> bool {
    let size = i64::from(ty.bytes());
    offset & (size - 1) == 0 && (0..4096 * size).contains(&offset)
}

#[inline]
pub fn is_byte_offset(offset: i64) -> bool {
    (-256..256).contains(&offset)
}

#[inline]
pub fn is_pair_offset(offset: i64, ty: Type) -> bool {
    let size = i64::from(ty.bytes());
    offset & (size - 1) == 0 && (-64 * size..64 * size).contains(&offset)
}
