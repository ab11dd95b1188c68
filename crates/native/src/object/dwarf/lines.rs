//! The line table: which source line each address comes from.

use super::{Addresses, ENCODING};
use crate::code::{FunctionCode, Mark};
use crate::object::CompiledUnit;
use crate::object::fragment::{Anchor, CodePayload};
use crate::options::NativeOptions;
use gimli::LineEncoding;
use gimli::write::{AttributeValue, LineProgram, LineString};
use limpide_source::FileId;
use rustc_hash::FxHashMap;

/// The code from `offset` on comes from this line.
#[derive(Clone, Copy)]
pub struct LineRow {
    pub offset: u32,
    /// An index into [`LineTable::paths`].
    pub file: usize,
    pub line: u32,
    pub column: u32,
    /// Where a breakpoint on the function should stop.
    pub ends_prologue: bool,
}

/// The table under construction, and the files that it names.
pub struct LineTable {
    pub paths: Vec<String>,
    /// How gimli knows each of the paths.
    ids: Vec<gimli::write::FileId>,
    indices: FxHashMap<FileId, usize>,
    program: LineProgram,
}

/// The format has no way to write an empty path, or a zero byte.
fn recorded(options: &NativeOptions, path: &str) -> String {
    let path = options.recorded_path(path).replace('\0', "");
    if path.is_empty() { ".".into() } else { path }
}

impl LineTable {
    pub fn new(options: &NativeOptions) -> LineTable {
        let directory = LineString::String(recorded(options, &options.directory).into());
        let name = LineString::String(recorded(options, &options.source_name).into());
        LineTable {
            paths: Vec::new(),
            ids: Vec::new(),
            indices: FxHashMap::default(),
            program: LineProgram::new(
                ENCODING,
                LineEncoding::default(),
                directory,
                None,
                name,
                None,
            ),
        }
    }

    fn index(&mut self, unit: &CompiledUnit, file: FileId) -> usize {
        if let Some(&index) = self.indices.get(&file) {
            return index;
        }
        let path = recorded(unit.options, unit.sources.name(file));
        let directory = self.program.default_directory();
        let id = self
            .program
            .add_file(LineString::String(path.clone().into()), directory, None);
        // Two files may be recorded under one path.
        let index = match self.ids.iter().position(|&known| known == id) {
            Some(index) => index,
            None => {
                self.ids.push(id);
                self.paths.push(path);
                self.ids.len() - 1
            }
        };
        self.indices.insert(file, index);
        index
    }

    /// How an entry names the file.
    pub(super) fn attribute(&mut self, unit: &CompiledUnit, file: FileId) -> AttributeValue {
        let index = self.index(unit, file);
        // For a unit of version 5 gimli would count from 0, but the table is of version 4.
        if unit.options.dwarf5 {
            return AttributeValue::Udata(index as u64 + 1);
        }
        AttributeValue::FileIndex(Some(self.ids[index]))
    }

    /// One row for each stretch of a function's code that comes from one line.
    pub fn rows(&mut self, unit: &CompiledUnit, code: &FunctionCode) -> Vec<LineRow> {
        let mut rows: Vec<LineRow> = Vec::new();
        // The first position is that of the function itself, to which its prologue belongs.
        let mut entry = None;
        for &(offset, mark) in &code.marks {
            if let Mark::Position(at) = mark
                && offset < code.end()
                && let Some(position) = unit.sources.position(at)
            {
                let mut row = LineRow {
                    offset,
                    file: self.index(unit, position.file),
                    line: position.line,
                    column: position.byte_column,
                    ends_prologue: rows.len() == 1 && entry != Some(at),
                };
                if entry.is_none() {
                    entry = Some(at);
                    // A landing pad may come before the first position.
                    row.offset = 0;
                }
                add_row(&mut rows, row);
            }
        }
        rows
    }

    pub(super) fn add_sequence(&mut self, function: &CodePayload, addresses: &mut Addresses) {
        if function.lines.is_empty() {
            return;
        }
        let start = addresses.of(Anchor::Code(function.code.global, 0));
        self.program.begin_sequence(Some(start));
        for row in &function.lines {
            let next = self.program.row();
            next.address_offset = row.offset.into();
            next.file = self.ids[row.file];
            next.line = row.line.into();
            next.column = row.column.into();
            next.prologue_end = row.ends_prologue;
            self.program.generate_row();
        }
        self.program.end_sequence(function.code.end().into());
    }

    pub(super) fn take_program(&mut self, options: &NativeOptions) -> LineProgram {
        // Gimli drops a table that has no rows, unless it sees entries name its files.
        if options.dwarf5 && self.program.is_empty() {
            self.program.begin_sequence(None);
            self.program.end_sequence(0);
        }
        std::mem::replace(&mut self.program, LineProgram::none())
    }
}

/// A row replaces one that covers no code, and is left out if it tells nothing new.
fn add_row(rows: &mut Vec<LineRow>, mut row: LineRow) {
    if let Some(empty) = rows.pop_if(|last| last.offset == row.offset) {
        row.ends_prologue |= empty.ends_prologue;
    }
    let is_same_line = rows
        .last()
        .is_some_and(|last| last.file == row.file && last.line == row.line);
    if row.ends_prologue || !is_same_line {
        rows.push(row);
    }
}
