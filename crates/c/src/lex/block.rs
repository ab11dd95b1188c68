//! Tests on sixteen bytes at once. Names and runs of blanks are short and of unpredictable length, so finding their
//! ends without a branch for each byte is most of the lexer's speed.

pub const WIDTH: usize = 16;

/// Inclusive ranges of ASCII bytes.
pub type ByteSet = &'static [(u8, u8)];

/// The first position from `from` on whose byte is in `set`, which must hold `\n`.
#[inline(always)]
pub fn find(text: &[u8], from: usize, set: ByteSet) -> usize {
    search(text, from, set, true)
}

/// The first position from `from` on whose byte is not in `set`, or the end.
#[inline(always)]
pub fn skip(text: &[u8], from: usize, set: ByteSet) -> usize {
    search(text, from, set, false)
}

/// The index of the first byte of `block` that is not in `set`.
#[inline(always)]
pub fn first_outside(block: &[u8; WIDTH], set: ByteSet) -> Option<usize> {
    let others = !members(block, set);
    (others != 0).then(|| others.trailing_zeros() as usize)
}

#[inline(always)]
fn search(text: &[u8], mut at: usize, set: ByteSet, wanted: bool) -> usize {
    while let Some(block) = text[at..].first_chunk() {
        let found = if wanted {
            members(block, set)
        } else {
            !members(block, set)
        };
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += WIDTH;
    }
    search_tail(text, at, set, wanted)
}

#[cold]
fn search_tail(text: &[u8], at: usize, set: ByteSet, wanted: bool) -> usize {
    at + text[at..]
        .iter()
        .take_while(|&&byte| contains(set, byte) != wanted)
        .count()
}

#[inline(always)]
fn contains(set: ByteSet, byte: u8) -> bool {
    set.iter().any(|&(low, high)| (low..=high).contains(&byte))
}

/// A bit for each byte of `block` that is in `set`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn members(block: &[u8; WIDTH], set: ByteSet) -> u16 {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 has SSE2, and the unaligned load reads exactly the bytes of `block`.
    unsafe {
        let bytes = _mm_loadu_si128(block.as_ptr().cast());
        let mut found = _mm_setzero_si128();
        for &(low, high) in set {
            let within = if low == high {
                _mm_cmpeq_epi8(bytes, _mm_set1_epi8(low as i8))
            } else {
                // Moves the range to the top of the signed bytes, where one comparison tests both ends.
                let moved = _mm_add_epi8(bytes, _mm_set1_epi8(i8::MAX - high as i8));
                _mm_cmpgt_epi8(moved, _mm_set1_epi8(i8::MAX - (high - low + 1) as i8))
            };
            found = _mm_or_si128(found, within);
        }
        _mm_movemask_epi8(found) as u16
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn members(block: &[u8; WIDTH], set: ByteSet) -> u16 {
    block
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 1 | u16::from(contains(set, byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_agree_with_single_bytes() {
        let set = &[(b'0', b'9'), (b'_', b'_'), (b'a', b'z')];
        for byte in 0..=u8::MAX {
            let mut block = [b' '; WIDTH];
            block[5] = byte;
            assert_eq!(
                members(&block, set),
                u16::from(contains(set, byte)) << 5,
                "{byte}"
            );
        }
    }
}
