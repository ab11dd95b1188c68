//! The source files that a unit names, and places in them.

use crate::DebugUnit;
use limpide_source::{FileId, Loc, PositionFinder};
use rustc_hash::FxHashMap;

/// The number of the unit's own source. Version 5 also calls it 0, which earlier ones cannot.
pub const MAIN_FILE: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePlace {
    /// Counts the unit's paths from 1.
    pub file: u32,
    pub line: u32,
    /// In bytes from 1, or 0 if columns are left out.
    pub column: u32,
}

pub struct FileTable<'a> {
    unit: &'a DebugUnit<'a>,
    finder: PositionFinder<'a>,
    pub paths: Vec<String>,
    by_file: FxHashMap<FileId, u32>,
    /// Two files may be recorded under one path.
    by_path: FxHashMap<String, u32>,
}

impl<'a> FileTable<'a> {
    pub fn new(unit: &'a DebugUnit<'a>) -> FileTable<'a> {
        let mut table = FileTable {
            unit,
            finder: PositionFinder::new(unit.sources),
            paths: Vec::new(),
            by_file: FxHashMap::default(),
            by_path: FxHashMap::default(),
        };
        table.add_path(unit.source_name);
        table
    }

    /// For a token that comes from a macro, this is the place of the macro's call.
    pub fn place(&mut self, at: Loc) -> Option<SourcePlace> {
        let position = self.finder.find(at)?;
        let has_columns = self.unit.options.has_columns;
        Some(SourcePlace {
            file: self.number(position.file),
            line: position.line,
            column: if has_columns { position.byte_column } else { 0 },
        })
    }

    fn number(&mut self, file: FileId) -> u32 {
        if let Some(&number) = self.by_file.get(&file) {
            return number;
        }
        let number = self.add_path(self.unit.sources.name(file));
        self.by_file.insert(file, number);
        number
    }

    fn add_path(&mut self, path: &str) -> u32 {
        let path = self.unit.options.recorded_path(path);
        *self.by_path.entry(path).or_insert_with_key(|path| {
            self.paths.push(path.clone());
            self.paths.len() as u32
        })
    }
}
