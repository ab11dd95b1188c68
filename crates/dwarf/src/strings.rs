//! The table of strings, which the linker merges across units.

use crate::section::LinkableBytes;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct StringTable<'a> {
    pub contents: LinkableBytes,
    offsets: FxHashMap<&'a [u8], u32>,
}

impl<'a> StringTable<'a> {
    /// Gives the offset of the string in the table.
    pub fn add(&mut self, text: &'a [u8]) -> u32 {
        *self.offsets.entry(text).or_insert_with(|| {
            let offset = self.contents.offset();
            self.contents.string(text);
            offset
        })
    }
}

/// Whether a string with its zero is longer than an offset in the table would be.
pub fn is_worth_sharing(text: &[u8]) -> bool {
    text.len() >= 4
}
