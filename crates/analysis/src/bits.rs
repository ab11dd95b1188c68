//! One bit set for each block, all in one array.

use limpide_ir::Block;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitMatrix {
    words: Vec<u64>,
    words_per_row: usize,
}

/// A borrowed set of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitRow<'a> {
    words: &'a [u64],
}

impl BitMatrix {
    /// `rows` empty sets of the numbers below `width`.
    pub fn new(rows: usize, width: usize) -> BitMatrix {
        let words_per_row = width.div_ceil(64);
        BitMatrix {
            words: vec![0; rows * words_per_row],
            words_per_row,
        }
    }

    #[inline]
    pub fn row(&self, block: Block) -> BitRow<'_> {
        let start = block.index() * self.words_per_row;
        BitRow {
            words: &self.words[start..][..self.words_per_row],
        }
    }

    #[inline]
    pub(crate) fn words_mut(&mut self, block: Block) -> &mut [u64] {
        &mut self.words[block.index() * self.words_per_row..][..self.words_per_row]
    }

    #[inline]
    pub fn insert(&mut self, block: Block, bit: usize) {
        self.words_mut(block)[bit / 64] |= 1 << (bit % 64);
    }

    #[inline]
    pub fn remove(&mut self, block: Block, bit: usize) {
        self.words_mut(block)[bit / 64] &= !(1 << (bit % 64));
    }
}

impl<'a> BitRow<'a> {
    #[inline]
    pub fn contains(self, bit: usize) -> bool {
        (self.words[bit / 64] >> (bit % 64)) & 1 != 0
    }

    /// The members, in increasing order.
    pub fn ones(self) -> impl Iterator<Item = usize> + 'a {
        let words = self.words.iter().enumerate();
        words.flat_map(|(index, &word)| ones_of(word).map(move |bit| index * 64 + bit))
    }

    /// The set as words, least significant bit first.
    pub fn words(self) -> &'a [u64] {
        self.words
    }
}

/// The positions of the bits that are set, lowest first.
fn ones_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let lowest = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(lowest)
    })
}
