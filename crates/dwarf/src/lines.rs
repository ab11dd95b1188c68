//! The rows of the line table: which place in the source each address comes from.

use crate::files::FileTable;
use crate::{DescribedCode, DwarfOptions};

/// The code from `offset` on comes from this place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRow {
    pub offset: u32,
    /// Counts the unit's paths from 1.
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// A debugger may stop here.
    pub is_statement: bool,
    /// A breakpoint on the function stops here.
    pub ends_prologue: bool,
}

pub fn rows(options: &DwarfOptions, code: &DescribedCode, files: &mut FileTable) -> Vec<LineRow> {
    let mut rows: Vec<LineRow> = Vec::with_capacity(code.debug.lines.len());
    for line in &code.debug.lines {
        if line.offset < code.size
            && let Some(place) = files.place(line.at)
        {
            let row = LineRow {
                offset: if rows.is_empty() { 0 } else { line.offset },
                file: place.file,
                line: place.line,
                column: place.column,
                is_statement: line.is_statement,
                ends_prologue: line.ends_prologue && options.allows(3),
            };
            // In optimized code, one statement may follow its own copy, and a debugger must be able to stop at both.
            let is_stop = row.is_statement && !code.debug.instances.is_empty();
            if is_stop || rows.last().is_none_or(|last| row.adds_to(last)) {
                rows.push(row);
            }
        }
    }
    if let Some(gap) = &code.gap {
        repeat_row_at(gap.end, &mut rows);
    }
    rows
}

/// A cold part needs a row at its start, even if the line is that of the hot part's end.
fn repeat_row_at(offset: u32, rows: &mut Vec<LineRow>) {
    let index = rows.partition_point(|row| row.offset <= offset);
    if let Some(&last) = rows[..index].last().filter(|last| last.offset < offset) {
        let row = LineRow {
            offset,
            is_statement: false,
            ends_prologue: false,
            ..last
        };
        rows.insert(index, row);
    }
}

impl LineRow {
    /// All the code of a macro's call has one place, so many rows tell nothing new.
    fn adds_to(&self, last: &LineRow) -> bool {
        let has_moved = (self.file, self.line, self.column) != (last.file, last.line, last.column);
        has_moved || self.ends_prologue || (self.is_statement && !last.is_statement)
    }
}
