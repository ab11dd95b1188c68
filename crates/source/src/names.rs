//! Interned byte strings.

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::borrow::Cow;
use std::hash::BuildHasher;

index_vec::define_index_type! {
    /// An interned string. Symbols are dense, so facts about names live in vectors.
    pub struct Symbol = u32;
}

/// The table behind [`Symbol`]s.
#[derive(Clone, Default)]
pub struct Names {
    text: Vec<u8>,
    ranges: Vec<(u32, u32)>,
    table: HashTable<Symbol>,
}

impl Names {
    pub fn intern(&mut self, name: impl AsRef<[u8]>) -> Symbol {
        let name = name.as_ref();
        let Names { text, ranges, table } = self;
        let bytes = |symbol: &Symbol| {
            let (start, end) = ranges[symbol.index()];
            &text[start as usize..end as usize]
        };
        let hash = FxBuildHasher.hash_one(name);
        if let Some(&known) = table.find(hash, |symbol| bytes(symbol) == name) {
            return known;
        }
        let symbol = Symbol::new(ranges.len());
        table.insert_unique(hash, symbol, |symbol| FxBuildHasher.hash_one(bytes(symbol)));
        ranges.push((text.len() as u32, (text.len() + name.len()) as u32));
        text.extend_from_slice(name);
        symbol
    }

    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        let (start, end) = self.ranges[symbol.index()];
        &self.text[start as usize..end as usize]
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }

    /// How many symbols exist.
    pub fn count(&self) -> usize {
        self.ranges.len()
    }
}
