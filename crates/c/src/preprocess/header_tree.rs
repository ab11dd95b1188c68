//! `-H`: each header as it is entered, after one dot for each level of nesting.

use super::Preprocessor;
use super::search::HeaderId;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct HeaderTree {
    lines: String,
    /// How often each header has been entered.
    entries: FxHashMap<HeaderId, u32>,
    /// What the command line includes is left out of the lines.
    is_in_prelude: bool,
}

impl Preprocessor {
    /// Notes a header that an `#include` at `from` is about to enter.
    pub(super) fn list_header(&mut self, id: HeaderId, from: limpide_source::Loc) {
        let Some(tree) = &mut self.header_tree else {
            return;
        };
        *tree.entries.entry(id).or_default() += 1;
        let depth = self.includers.len() + 1;
        if depth == 1 {
            tree.is_in_prelude = from == self.main_start;
        }
        if !tree.is_in_prelude {
            let name = self.sources.name(self.headers[id].file);
            tree.lines += &format!("{} {name}\n", ".".repeat(depth));
        }
    }

    /// What `-H` prints when the unit has been read. Without the flag, nothing.
    pub fn take_header_tree(&mut self) -> String {
        let Some(tree) = self.header_tree.take() else {
            return String::new();
        };
        let mut unguarded = Vec::new();
        for (id, count) in tree.entries {
            let header = &self.headers[id];
            // A header that is read twice is meant to be, and a built-in one is not the user's to change.
            let may_repeat = |identity| !self.included_once.contains(&identity);
            if count == 1 && header.guard.is_none() && header.identity.is_some_and(may_repeat) {
                unguarded.push(self.sources.name(header.file));
            }
        }
        if unguarded.is_empty() {
            return tree.lines;
        }
        unguarded.sort_unstable();
        let names = unguarded.join("\n");
        format!(
            "{}Multiple include guards may be useful for:\n{names}\n",
            tree.lines
        )
    }
}
