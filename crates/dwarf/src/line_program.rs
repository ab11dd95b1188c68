//! Encodes the line table, as a program for the state machine of the DWARF standard's section 6.2.
//!
//! The machine's registers are an address, a file, a line and so on. Most rows cost one *special opcode*, which adds
//! a little to both the address and the line, and appends a row.

use crate::files::MAIN_FILE;
use crate::lines::LineRow;
use crate::section::{FieldValue, LinkableBytes};
use crate::{CodeForm, DebugUnit, DescribedCode};
use gimli::{DwLne, DwLns};
use limpide_ir::debug::code::CodeRange;
use rustc_hash::FxHashMap;

/// A special opcode adds from this much to the line, up to `LINE_BASE + LINE_RANGE - 1`.
const LINE_BASE: i64 = -5;
const LINE_RANGE: i64 = 14;
/// How many operands each standard opcode has.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: i64 = OPERAND_COUNTS.len() as i64 + 1;

struct LineProgram {
    out: LinkableBytes,
}

/// `rows` has a list for each of the unit's functions.
pub fn encode(unit: &DebugUnit, paths: &[String], rows: &[Vec<LineRow>]) -> LinkableBytes {
    let mut program = LineProgram {
        out: LinkableBytes::default(),
    };
    program.header(unit, paths);
    for (code, rows) in unit.functions.iter().zip(rows) {
        let mut rows = &rows[..];
        for part in code.parts() {
            let (own, later) = rows.split_at(rows.partition_point(|row| row.offset <= part.end));
            if !own.is_empty() {
                program.sequence(unit, code, part, own);
            }
            rows = later;
        }
    }
    program.out.finish_section();
    program.out
}

/// Paths, with each directory written once.
struct SplitPaths<'a> {
    /// The working directory has the number 0, and these follow it.
    directories: Vec<&'a str>,
    files: Vec<FileInDirectory<'a>>,
}

struct FileInDirectory<'a> {
    name: &'a str,
    directory: usize,
}

fn split(paths: &[String]) -> SplitPaths<'_> {
    let mut directories = Vec::new();
    let mut numbers = FxHashMap::default();
    let mut files = Vec::new();
    for path in paths {
        files.push(match path.rsplit_once('/') {
            Some((directory, name)) if !directory.is_empty() && !name.is_empty() => {
                let directory = *numbers.entry(directory).or_insert_with(|| {
                    directories.push(directory);
                    directories.len()
                });
                FileInDirectory { name, directory }
            }
            _ => FileInDirectory {
                name: path,
                directory: 0,
            },
        });
    }
    SplitPaths { directories, files }
}

impl LineProgram {
    fn header(&mut self, unit: &DebugUnit, paths: &[String]) {
        let version = unit.options.version;
        self.out.fixed(0, 4); // the length
        self.out.fixed(version.into(), 2);
        if version >= 5 {
            self.out.byte(unit.address_size);
            self.out.byte(0); // addresses have no segments
        }
        let header_length = self.out.start_length();
        self.out.byte(1); // addresses advance in bytes
        if version >= 4 {
            self.out.byte(1); // an instruction is one operation
        }
        self.out.byte(1); // at first, rows are statements
        for number in [LINE_BASE, LINE_RANGE, FIRST_SPECIAL] {
            self.out.byte(number as u8);
        }
        self.out.bytes.extend(OPERAND_COUNTS);
        if version >= 5 {
            let directory = unit.options.recorded_directory();
            self.counted_paths(&directory, &split(paths));
        } else {
            self.terminated_paths(&split(paths));
        }
        self.out.finish_length(header_length);
    }

    /// Version 5 says what each item of a list holds, and then how many there are.
    fn counted_paths(&mut self, working_directory: &str, paths: &SplitPaths) {
        let path = [gimli::DW_LNCT_path.0, gimli::DW_FORM_string.0];
        let directory = [gimli::DW_LNCT_directory_index.0, gimli::DW_FORM_udata.0];

        self.item_format(&[path]);
        self.out.unsigned(paths.directories.len() as u64 + 1);
        self.out.string(working_directory.as_bytes());
        for directory in &paths.directories {
            self.out.string(directory.as_bytes());
        }

        self.item_format(&[path, directory]);
        self.out.unsigned(paths.files.len() as u64 + 1);
        let main_file = &paths.files[0];
        for file in [main_file].into_iter().chain(&paths.files) {
            self.out.string(file.name.as_bytes());
            self.out.unsigned(file.directory as u64);
        }
    }

    fn item_format(&mut self, contents_and_forms: &[[u16; 2]]) {
        self.out.byte(contents_and_forms.len() as u8);
        for &number in contents_and_forms.as_flattened() {
            self.out.unsigned(number.into());
        }
    }

    fn terminated_paths(&mut self, paths: &SplitPaths) {
        for directory in &paths.directories {
            self.out.string(directory.as_bytes());
        }
        self.out.byte(0);
        for file in &paths.files {
            self.out.string(file.name.as_bytes());
            self.out.unsigned(file.directory as u64);
            self.out.byte(0); // no time
            self.out.byte(0); // no size
        }
        self.out.byte(0);
    }

    /// Each part of a function is a sequence of its own, since the linker may move or drop it.
    fn sequence(
        &mut self,
        unit: &DebugUnit,
        code: &DescribedCode,
        part: CodeRange,
        rows: &[LineRow],
    ) {
        self.extended(gimli::DW_LNE_set_address, unit.address_size);
        self.out
            .field(unit.address_size, FieldValue::code(code.global, part.start));
        let mut last = LineRow {
            offset: part.start,
            file: MAIN_FILE,
            line: 1,
            column: 0,
            is_statement: true,
            ends_prologue: false,
        };
        for row in rows {
            self.row(code, &last, row);
            last = *row;
        }
        self.advance(code, last.offset, part.end);
        self.extended(gimli::DW_LNE_end_sequence, 0);
    }

    fn row(&mut self, code: &DescribedCode, last: &LineRow, row: &LineRow) {
        if row.file != last.file {
            self.standard(gimli::DW_LNS_set_file, row.file);
        }
        if row.column != last.column {
            self.standard(gimli::DW_LNS_set_column, row.column);
        }
        if row.is_statement != last.is_statement {
            self.out.byte(gimli::DW_LNS_negate_stmt.0);
        }
        if row.ends_prologue {
            self.out.byte(gimli::DW_LNS_set_prologue_end.0);
        }

        let mut lines = i64::from(row.line) - i64::from(last.line);
        if !(LINE_BASE..LINE_BASE + LINE_RANGE).contains(&lines) {
            self.out.byte(gimli::DW_LNS_advance_line.0);
            self.out.signed(lines);
            lines = 0;
        }
        let without_bytes = FIRST_SPECIAL + lines - LINE_BASE;
        let bytes = row.offset - last.offset;
        match u8::try_from(without_bytes + i64::from(bytes) * LINE_RANGE) {
            Ok(special) if code.form != CodeForm::Text => self.out.byte(special),
            _ => {
                self.advance(code, last.offset, row.offset);
                self.out.byte(without_bytes as u8);
            }
        }
    }

    fn advance(&mut self, code: &DescribedCode, from: u32, to: u32) {
        self.out.byte(gimli::DW_LNS_advance_pc.0);
        if code.form == CodeForm::Text {
            self.out
                .field(0, FieldValue::distance(code.global, from, to));
        } else {
            self.out.unsigned((to - from).into());
        }
    }

    fn standard(&mut self, opcode: DwLns, operand: u32) {
        self.out.byte(opcode.0);
        self.out.unsigned(operand.into());
    }

    fn extended(&mut self, opcode: DwLne, operand_size: u8) {
        self.out.bytes.extend([0, 1 + operand_size, opcode.0]);
    }
}
