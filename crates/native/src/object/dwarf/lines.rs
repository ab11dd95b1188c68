//! The line table: which source line each address comes from.

use super::{ENCODING, address_in};
use crate::code::{FunctionCode, Mark};
use crate::object::Unit;
use crate::options::Options;
use gimli::LineEncoding;
use gimli::write::{AttributeValue, LineProgram, LineString};
use limpide_source::FileId;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Row {
    pub offset: u32,
    /// An index into [`Files::paths`].
    pub file: usize,
    pub line: u32,
    pub column: u32,
    /// Where a breakpoint on the function should stop.
    pub ends_prologue: bool,
}

/// The table under construction, and the files that it names.
pub struct Files {
    pub paths: Vec<String>,
    ids: Vec<gimli::write::FileId>,
    indices: FxHashMap<FileId, usize>,
    program: LineProgram,
}

impl Default for Files {
    fn default() -> Files {
        Files {
            paths: Vec::new(),
            ids: Vec::new(),
            indices: FxHashMap::default(),
            program: LineProgram::none(),
        }
    }
}

/// The format has no way to write an empty path, or a zero byte.
fn recorded(options: &Options, path: &str) -> String {
    let path = options.recorded_path(path).replace('\0', "");
    if path.is_empty() { ".".into() } else { path }
}

impl Files {
    pub(super) fn new(options: &Options) -> Files {
        let [directory, name] = [&options.directory, &options.source_name]
            .map(|path| LineString::String(recorded(options, path).into()));
        Files {
            program: LineProgram::new(
                ENCODING,
                LineEncoding::default(),
                directory,
                None,
                name,
                None,
            ),
            ..Files::default()
        }
    }

    fn index(&mut self, unit: &Unit, file: FileId) -> usize {
        *self.indices.entry(file).or_insert_with(|| {
            let path = recorded(unit.options, unit.sources.name(file));
            let id = self.program.add_file(
                LineString::String(path.clone().into()),
                self.program.default_directory(),
                None,
            );
            self.ids
                .iter()
                .position(|&known| known == id)
                .unwrap_or_else(|| {
                    self.ids.push(id);
                    self.paths.push(path);
                    self.ids.len() - 1
                })
        })
    }

    /// How an entry names the file.
    pub(super) fn attribute(&mut self, unit: &Unit, file: FileId) -> AttributeValue {
        let index = self.index(unit, file);
        // For a unit of version 5 gimli would count from 0, but the table is of version 4.
        if unit.options.dwarf5 {
            return AttributeValue::Udata(index as u64 + 1);
        }
        AttributeValue::FileIndex(Some(self.ids[index]))
    }

    /// One row for each stretch of a function's code that comes from one line.
    pub fn rows(&mut self, unit: &Unit, code: &FunctionCode) -> Vec<Row> {
        let (mut rows, mut entry) = (Vec::<Row>::new(), None);
        for &(offset, mark) in &code.marks {
            let Mark::Position(at) = mark else { continue };
            let Some(position) = unit
                .sources
                .position(at)
                .filter(|_| offset < code.pool_start)
            else {
                continue;
            };
            let (file, line) = (self.index(unit, position.file), position.line);
            // A landing pad may come before the first position.
            let offset = if entry.is_none() { 0 } else { offset };
            let mut ends_prologue = *entry.get_or_insert(at) != at && rows.len() == 1;
            if let Some(empty) = rows.pop_if(|row| row.offset == offset) {
                ends_prologue |= empty.ends_prologue;
            }
            if ends_prologue
                || rows
                    .last()
                    .is_none_or(|row| (row.file, row.line) != (file, line))
            {
                rows.push(Row {
                    offset,
                    file,
                    line,
                    column: position.column,
                    ends_prologue,
                });
            }
        }
        rows
    }

    pub(super) fn add_sequence(&mut self, code: &FunctionCode, rows: &[Row]) {
        if rows.is_empty() {
            return;
        }
        self.program
            .begin_sequence(Some(address_in(code.global, 0)));
        for row in rows {
            let next = self.program.row();
            (next.address_offset, next.file, next.prologue_end) =
                (row.offset.into(), self.ids[row.file], row.ends_prologue);
            (next.line, next.column) = (row.line.into(), row.column.into());
            self.program.generate_row();
        }
        self.program.end_sequence(code.pool_start.into());
    }

    pub(super) fn take_program(&mut self, options: &Options) -> LineProgram {
        // Gimli drops a table that has no rows, unless it sees entries name its files.
        if options.dwarf5 && self.program.is_empty() {
            self.program.begin_sequence(None);
            self.program.end_sequence(0);
        }
        std::mem::replace(&mut self.program, LineProgram::none())
    }
}
