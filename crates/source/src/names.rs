//! Interned byte strings.
//!
//! The lexer interns every name it meets, so the table is built for that: the first sixteen bytes, which are all of
//! most names, are hashed and compared as one number, with no loop and no second look-up for the text.

use std::borrow::Cow;

index_vec::define_index_type! {
    /// An interned string. Symbols are dense, so facts about names live in vectors.
    pub struct Symbol = u32;
}
crate::serialize_indices!(Symbol);

/// How many bytes of a name are kept in its entry.
const HEAD: usize = 16;
/// A unit that includes a few headers of the C library has about this many names.
const USUAL_NAMES: usize = 1 << 12;

#[derive(Clone, Copy)]
struct NameEntry {
    /// The first bytes, padded with zeros.
    head: [u8; HEAD],
    length: u32,
    /// Where in [`Names::long`] a name longer than its head starts.
    start: u32,
}

/// The table behind [`Symbol`]s.
#[derive(Clone)]
pub struct Names {
    entries: Vec<NameEntry>,
    long: Vec<u8>,
    /// Open addressing, at most half full, a power of two long. A slot is 0, or one more than a symbol's index.
    slots: Vec<u32>,
}

impl Default for Names {
    fn default() -> Names {
        Names {
            entries: Vec::with_capacity(USUAL_NAMES),
            long: Vec::with_capacity(4 * USUAL_NAMES),
            slots: vec![0; 4 * USUAL_NAMES],
        }
    }
}

impl Names {
    pub fn intern(&mut self, name: impl AsRef<[u8]>) -> Symbol {
        self.intern_bytes(name.as_ref())
    }

    fn intern_bytes(&mut self, name: &[u8]) -> Symbol {
        let head = name.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; HEAD];
            padded[..name.len()].copy_from_slice(name);
            padded
        });
        self.find_or_add(u128::from_le_bytes(head), name)
    }

    /// Interns the first `length` bytes of `text`. Faster than [`Self::intern`], since it may read past them.
    #[inline(always)]
    pub fn intern_prefix(&mut self, text: &[u8], length: usize) -> Symbol {
        match text.first_chunk() {
            Some(block) => self.find_or_add(first_bytes(block, length.min(HEAD)), &text[..length]),
            None => self.intern_bytes(&text[..length]),
        }
    }

    /// The name that the first `length` bytes of `block` spell, if it has been interned.
    #[inline(always)]
    pub fn find_short(&self, block: &[u8; HEAD], length: usize) -> Option<Symbol> {
        self.probe(first_bytes(block, length), &block[..length])
            .ok()
    }

    #[inline(always)]
    fn find_or_add(&mut self, head: u128, name: &[u8]) -> Symbol {
        match self.probe(head, name) {
            Ok(symbol) => symbol,
            Err(slot) => self.add(slot, head, name),
        }
    }

    /// The name's symbol, or else the free slot for it.
    #[inline(always)]
    fn probe(&self, head: u128, name: &[u8]) -> Result<Symbol, usize> {
        let mut slot = hash(head, name);
        loop {
            slot &= self.slots.len() - 1;
            // An empty slot wraps to an index past every entry, so the bounds check finds it too.
            let index = self.slots[slot].wrapping_sub(1);
            let entry = self.entries.get(index as usize).ok_or(slot)?;
            if u128::from_le_bytes(entry.head) == head
                && entry.length as usize == name.len()
                && (name.len() <= HEAD || self.text_of(entry) == name)
            {
                return Ok(Symbol::from_raw_unchecked(index));
            }
            slot += 1;
        }
    }

    #[inline(never)]
    fn add(&mut self, slot: usize, head: u128, name: &[u8]) -> Symbol {
        let symbol = Symbol::new(self.entries.len());
        self.entries.push(NameEntry {
            head: head.to_le_bytes(),
            length: name.len() as u32,
            start: self.long.len() as u32,
        });
        if name.len() > HEAD {
            self.long.extend_from_slice(name);
        }
        self.slots[slot] = symbol.raw() + 1;
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![0; self.slots.len() * 4];
        let mask = slots.len() - 1;
        for (entry, number) in self.entries.iter().zip(1..) {
            let mut slot = hash(u128::from_le_bytes(entry.head), self.text_of(entry)) & mask;
            while slots[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            slots[slot] = number;
        }
        self.slots = slots;
    }

    #[inline]
    fn text_of<'a>(&'a self, entry: &'a NameEntry) -> &'a [u8] {
        let length = entry.length as usize;
        entry
            .head
            .get(..length)
            .unwrap_or_else(|| &self.long[entry.start as usize..][..length])
    }

    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        self.text_of(&self.entries[symbol.index()])
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }
}

/// The first `length` bytes of `block` as a number.
#[inline(always)]
fn first_bytes(block: &[u8; HEAD], length: usize) -> u128 {
    static MASKS: [u128; HEAD + 1] = {
        let mut masks = [0; HEAD + 1];
        let mut length = 1;
        while length <= HEAD {
            masks[length] = masks[length - 1] << 8 | 0xFF;
            length += 1;
        }
        masks
    };
    u128::from_le_bytes(*block) & MASKS[length]
}

#[inline(always)]
fn hash(head: u128, name: &[u8]) -> usize {
    // Each step multiplies the two halves of sixteen bytes, and folds the product. The constants are digits of pi.
    let mix = |state: u64, bytes: u128| {
        let low = bytes as u64 ^ state;
        let high = (bytes >> 64) as u64 ^ 0x1319_8A2E_0370_7344;
        let product = u128::from(low) * u128::from(high);
        product as u64 ^ (product >> 64) as u64
    };
    let mut state = mix(0x243F_6A88_85A3_08D3, head);
    let mut rest = name;
    while rest.len() > HEAD
        && let Some((before, &last)) = rest.split_last_chunk()
    {
        state = mix(state, u128::from_le_bytes(last));
        rest = before;
    }
    state as usize
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn symbols_are_equal_exactly_when_their_texts_are() {
        let mut names = Names::default();
        let texts: Vec<String> = (0..9000)
            .map(|n| format!("{}{}", "x".repeat(n % 40), n / 40))
            .collect();
        let symbols: Vec<_> = texts.iter().map(|text| names.intern(text)).collect();
        assert_eq!(names.entries.len(), texts.len());
        for (text, symbol) in texts.iter().zip(symbols) {
            assert_eq!(
                names.intern_prefix(format!("{text} and what follows it").as_bytes(), text.len()),
                symbol
            );
            assert_eq!(names.text(symbol), *text);
        }
        assert_ne!(names.intern("a"), names.intern("a\0"));
    }
}
