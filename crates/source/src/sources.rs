//! The map from a [`Loc`] to a file, a line and a column.
//!
//! Each inclusion of a file takes a range of the lower half of the address space. Each macro expansion takes a range
//! of the upper half, as long as the macro's definition, so that a token of the expansion is found in the definition
//! by its offset. Recording costs one push; lookups are binary searches, and line tables are built on first use.
//!
//! ```text
//! 0      1                                       2^31
//! | NONE | main.c | a.h | b.h | a.h again | ...  | MAX(x, y) | NULL | NULL again | ...
//! ```

mod finder;

pub use finder::{LinePosition, PositionFinder};

use crate::{Loc, Text};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::ops::Range;
use std::sync::OnceLock;

index_vec::define_index_type! {
    /// A file that was read, or a name given by `#line`.
    pub struct FileId = u32;
}

/// Counting newlines a block at a time is many times quicker than listing them.
const BLOCK: usize = 2048;
const FIRST_EXPANSION: u32 = 1 << 31;
/// Past this many, expansions are no longer recorded, which bounds their memory.
const MAX_EXPANSIONS: usize = 1 << 22;

/// A place as the user should read it, after `#line`. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    /// Counts characters, as an editor does.
    pub column: u32,
    pub byte_column: u32,
}

/// One step of a macro back-trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MacroFrame {
    /// The macro's name in its definition.
    pub name: Loc,
    /// The token in the definition.
    pub spelling: Loc,
}

struct LoadedFile {
    name: Box<str>,
    text: Text,
    /// The line in which each block of the text starts.
    blocks: OnceLock<Vec<LineStart>>,
    /// How many bytes before each block continue a character of UTF-8. Empty if the text is ASCII.
    continuations: OnceLock<Vec<u32>>,
}

#[derive(Clone, Copy)]
struct LineStart {
    number: u32,
    offset: u32,
}

struct Inclusion {
    start: Loc,
    file: FileId,
    from: Loc,
    system: bool,
    marks: Vec<LineMark>,
}

/// The effect of a `#line` on the text from `at` on.
struct LineMark {
    at: Loc,
    file: FileId,
    line: u32,
    system: bool,
}

struct MacroExpansion {
    start: Loc,
    definition: Loc,
    call: Loc,
}

/// All the text of a unit. Lookups take `&self` and may run on several threads.
#[derive(Default)]
pub struct Sources {
    files: IndexVec<FileId, LoadedFile>,
    presumed_files: FxHashMap<Box<str>, FileId>,
    inclusions: Vec<Inclusion>,
    expansions: Vec<MacroExpansion>,
    included_bytes: u32,
    expanded_bytes: u32,
    /// See [`Sources::list_position`].
    listed: Vec<LinePosition>,
}

impl Sources {
    /// The most text that a unit can hold, all inclusions counted.
    pub const MAX_BYTES: usize = FIRST_EXPANSION as usize - 1;

    /// Adds and includes a main file: byte `i` of `text` is at `start.plus(i)`. `None` past [`Self::MAX_BYTES`].
    pub fn add(&mut self, name: &str, text: Text) -> Option<Loc> {
        let file = self.add_file(name, text);
        self.include(file, Loc::NONE, false)
    }

    pub fn add_file(&mut self, name: &str, text: Text) -> FileId {
        self.files.push(LoadedFile {
            name: name.into(),
            text,
            blocks: OnceLock::new(),
            continuations: OnceLock::new(),
        })
    }

    /// Gives positions to one inclusion of a file and returns the first. `None` past [`Self::MAX_BYTES`].
    pub fn include(&mut self, file: FileId, from: Loc, system: bool) -> Option<Loc> {
        let start = Loc(self.included_bytes + 1);
        // One more position stands for the end of the file.
        let total = self.included_bytes as usize + self.files[file].text.len() + 1;
        if total > Self::MAX_BYTES {
            return None;
        }
        self.included_bytes = total as u32;
        self.inclusions.push(Inclusion {
            start,
            file,
            from,
            system,
            marks: Vec::new(),
        });
        Some(start)
    }

    /// Records an expansion of the macro whose definition spans `length` bytes from its name at `definition`.
    /// The token at `definition.plus(i)` is at `result.plus(i)`. `None` once there is no room: use `call` instead.
    #[inline]
    pub fn expand(&mut self, definition: Loc, length: u32, call: Loc) -> Option<Loc> {
        if length >= FIRST_EXPANSION - self.expanded_bytes
            || self.expansions.len() == MAX_EXPANSIONS
        {
            return None;
        }
        let start = Loc(FIRST_EXPANSION + self.expanded_bytes);
        self.expanded_bytes += length;
        self.expansions.push(MacroExpansion {
            start,
            definition,
            call,
        });
        Some(start)
    }

    /// Makes the line that starts at `at` line number `line`, of the file `name` if one is given.
    pub fn mark_line(&mut self, at: Loc, line: u32, name: Option<&str>, system: bool) {
        let Some(current) = self.position(at) else {
            return;
        };
        let file = name.map_or(current.file, |name| self.presumed_file(name));
        let index = self.inclusion_index(at);
        self.inclusions[index].marks.push(LineMark {
            at,
            file,
            line,
            system,
        });
    }

    /// Makes the next [`Loc`], from 1 on, stand for a position. This is for code whose text is no longer at hand, and
    /// excludes including any.
    pub fn list_position(&mut self, position: LinePosition) {
        assert!(self.inclusions.is_empty(), "the addresses belong to text");
        self.listed.push(position);
    }

    fn listed_position(&self, at: Loc) -> Option<LinePosition> {
        self.listed.get((at.0 as usize).checked_sub(1)?).copied()
    }

    /// A file that is known only by its name.
    pub fn presumed_file(&mut self, name: &str) -> FileId {
        if let Some(&file) = self.presumed_files.get(name) {
            return file;
        }
        let file = self.add_file(name, Text::new(&b"\n"[..]));
        self.presumed_files.insert(name.into(), file);
        file
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file].name
    }

    pub fn text(&self, file: FileId) -> &Text {
        &self.files[file].text
    }

    /// Whether the token at `at` was written in a macro's definition.
    #[inline]
    pub fn is_from_macro(at: Loc) -> bool {
        at.0 >= FIRST_EXPANSION
    }

    /// The outermost macro call that produced `at`, or `at` itself.
    pub fn expansion_point(&self, mut at: Loc) -> Loc {
        while let Some(expansion) = self.expansion(at) {
            at = expansion.call;
        }
        at
    }

    /// The name in the innermost macro call that produced `at`, if one did.
    #[inline]
    pub fn macro_call(&self, at: Loc) -> Option<Loc> {
        Some(self.expansion(at)?.call)
    }

    /// Where the characters of the token at `at` are written.
    pub fn spelling(&self, at: Loc) -> Loc {
        self.expansion(at).map_or(at, |expansion| {
            Loc(expansion.definition.0 + (at.0 - expansion.start.0))
        })
    }

    /// The macros that `at` came through, innermost first.
    pub fn macro_trace(&self, mut at: Loc) -> impl Iterator<Item = MacroFrame> {
        std::iter::from_fn(move || {
            let expansion = self.expansion(at)?;
            let frame = MacroFrame {
                name: expansion.definition,
                spelling: self.spelling(at),
            };
            at = expansion.call;
            Some(frame)
        })
    }

    /// The `#include` lines that led to `at`, innermost first.
    pub fn include_trace(&self, at: Loc) -> impl Iterator<Item = Loc> {
        let includer = |at: &Loc| Some(self.inclusion(*at)?.from).filter(|&from| from != Loc::NONE);
        std::iter::successors(includer(&self.expansion_point(at)), includer)
    }

    /// The position of the expansion point of `at`; `None` for [`Loc::NONE`].
    pub fn position(&self, at: Loc) -> Option<Position> {
        if let Some(listed) = self.listed_position(at) {
            return Some(Position {
                file: listed.file,
                line: listed.line,
                column: listed.byte_column,
                byte_column: listed.byte_column,
            });
        }
        let at = self.expansion_point(at);
        let inclusion = self.inclusion(at)?;
        let file = &self.files[inclusion.file];
        let offset = at.0 - inclusion.start.0;
        let start = file.line_at(offset);
        let line = start.number;
        let byte_column = offset - start.offset + 1;
        let column = byte_column
            - (file.continuations_before(offset) - file.continuations_before(start.offset));
        let Some(mark) = inclusion.mark(at) else {
            return Some(Position {
                file: inclusion.file,
                line,
                column,
                byte_column,
            });
        };
        let marked_line = file.line_at(mark.at.0 - inclusion.start.0).number;
        Some(Position {
            file: mark.file,
            line: mark.line.wrapping_add(line - marked_line),
            column,
            byte_column,
        })
    }

    /// Like [`Self::position`], but in the file that was read, whatever `#line` says.
    pub fn physical_position(&self, at: Loc) -> Option<Position> {
        let at = self.expansion_point(at);
        let inclusion = self.inclusion(at)?;
        let start = self.files[inclusion.file].line_at(at.0 - inclusion.start.0);
        Some(Position {
            file: inclusion.file,
            line: start.number,
            ..self.position(at)?
        })
    }

    /// The text in which `at` is spelled, and its offset there.
    pub fn locate(&self, at: Loc) -> Option<(&Text, usize)> {
        let at = self.spelling(at);
        let inclusion = self.inclusion(at)?;
        Some((
            self.text(inclusion.file),
            (at.0 - inclusion.start.0) as usize,
        ))
    }

    /// The line around the spelling of `at`, without its end, and the offset of `at` in it.
    pub fn line(&self, at: Loc) -> Option<(&[u8], usize)> {
        self.line_within(at, usize::MAX)
    }

    /// Like [`Self::line`], but reads at most `reach` bytes on each side, however long the line is.
    pub fn line_within(&self, at: Loc, reach: usize) -> Option<(&[u8], usize)> {
        let (text, offset) = self.locate(at)?;
        let offset = offset.min(text.len() - 1);
        let first = offset.saturating_sub(reach);
        let last = offset.saturating_add(reach).min(text.len());
        let start =
            memchr::memrchr(b'\n', &text[first..offset]).map_or(first, |end| first + end + 1);
        let end = memchr::memchr(b'\n', &text[offset..last]).map_or(last, |end| offset + end);
        Some((&text[start..end], offset - start))
    }

    /// Whether `at` is spelled in a system header. For where it was expanded, pass its [`Self::expansion_point`].
    pub fn is_system(&self, at: Loc) -> bool {
        let at = self.spelling(at);
        self.inclusion(at).is_some_and(|inclusion| {
            inclusion
                .mark(at)
                .map_or(inclusion.system, |mark| mark.system)
        })
    }

    /// Whether `at` is expanded in the main file, and no `#line` has given it to another.
    pub fn is_in_main_file(&self, at: Loc) -> bool {
        let at = self.expansion_point(at);
        let Some(main) = self
            .inclusions
            .first()
            .filter(|_| self.inclusion_index(at) == 0)
        else {
            return false;
        };
        main.mark(at)
            .is_none_or(|mark| self.name(mark.file) == self.name(main.file))
    }

    /// Which of two positions the compiler reads first.
    pub fn reading_order(&self, left: Loc, right: Loc) -> Ordering {
        let path = |at: Loc| {
            let mut path = vec![self.expansion_point(at)];
            path.extend(self.include_trace(at));
            path.into_iter().rev()
        };
        path(left).cmp(path(right)).then(left.cmp(&right))
    }

    fn expansion(&self, at: Loc) -> Option<&MacroExpansion> {
        if !Self::is_from_macro(at) {
            return None;
        }
        let passed = self
            .expansions
            .partition_point(|expansion| expansion.start <= at);
        self.expansions[..passed].last()
    }

    /// For [`Loc::NONE`], an index past every inclusion.
    fn inclusion_index(&self, at: Loc) -> usize {
        self.inclusions
            .partition_point(|inclusion| inclusion.start <= at)
            .wrapping_sub(1)
    }

    fn inclusion(&self, at: Loc) -> Option<&Inclusion> {
        self.inclusions.get(self.inclusion_index(at))
    }
}

impl Inclusion {
    fn mark(&self, at: Loc) -> Option<&LineMark> {
        self.marks[..self.marks.partition_point(|mark| mark.at <= at)].last()
    }
}

impl LoadedFile {
    /// The line that holds the byte at `offset`.
    fn line_at(&self, offset: u32) -> LineStart {
        let blocks = self.blocks.get_or_init(|| self.first_lines_of_blocks());
        let end = self.text.len().min(offset as usize);
        let block = end / BLOCK;
        self.line_after(blocks[block], block * BLOCK..end)
    }

    fn continuations_before(&self, offset: u32) -> u32 {
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 == 0x80).count() as u32;
        let totals = self.continuations.get_or_init(|| {
            if self.text.is_ascii() {
                return Vec::new();
            }
            let mut totals = vec![0];
            for (index, block) in self.text.chunks(BLOCK).enumerate() {
                totals.push(totals[index] + count(block));
            }
            totals
        });
        let end = self.text.len().min(offset as usize);
        let block = end / BLOCK;
        match totals.get(block) {
            Some(total) => total + count(&self.text[block * BLOCK..end]),
            None => 0,
        }
    }

    fn first_lines_of_blocks(&self) -> Vec<LineStart> {
        let mut line = LineStart {
            number: 1,
            offset: 0,
        };
        let mut lines = vec![line];
        for block in 0..self.text.len() / BLOCK {
            line = self.line_after(line, block * BLOCK..(block + 1) * BLOCK);
            lines.push(line);
        }
        lines
    }

    /// The line at the end of `range`, from the one at its start.
    #[inline]
    fn line_after(&self, first: LineStart, range: Range<usize>) -> LineStart {
        let bytes = &self.text[range.clone()];
        let Some(last_end) = memchr::memrchr(b'\n', bytes) else {
            return first;
        };
        LineStart {
            number: first.number + memchr::memchr_iter(b'\n', bytes).count() as u32,
            offset: (range.start + last_end + 1) as u32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_only_within_reach() {
        let mut sources = Sources::default();
        let at = sources
            .add("file", Text::new(&b"first\n0123456789\nlast"[..]))
            .unwrap()
            .plus(11);
        assert_eq!(sources.line_within(at, 2), Some((&b"3456"[..], 2)));
        assert_eq!(sources.line(at), Some((&b"0123456789"[..], 5)));
    }
}
