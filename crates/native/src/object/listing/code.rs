//! Lists a function: its body, with the labels and directives that belong among its instructions.
//!
//! When only inline assembly calls for text, the functions without any have already been encoded. They are listed as
//! bytes, with their relocations.

use super::ListingWriter;
use crate::code::{CodeRelocation, CodeSymbol, FunctionCode, Mark};
use crate::object::fragment::{Anchor, CodePayload, Handlers};
use crate::object::unwind;
use crate::syntax::{AssemblerName, SymbolName, WriteText};
use limpide_dwarf::LineRow;
use limpide_source::{FileId, Loc};

/// Something to write at an offset in a function.
enum Insertion {
    Mark(Mark),
    Line(LineRow),
    Anchor,
    Relocation(CodeRelocation),
}

/// The source line that was last quoted, so that it is not quoted again at once.
type QuotedLine = Option<(FileId, u32)>;

impl ListingWriter<'_> {
    pub(super) fn cold_part(&mut self, name: &str, part: &CodePayload) {
        let name = AssemblerName(name);
        self.text
            .line(format_args!("\t.type {name}, @function\n{name}:"));
        self.function(part);
        self.text.line(format_args!("\t.size {name}, .-{name}"));
    }

    pub(super) fn function(&mut self, function: &CodePayload) {
        let code = function.code;
        let has_rules = unwind::is_described(self.unit, code);
        if has_rules {
            self.text.line("\t.cfi_startproc");
            if code.settings.protections.signs_with_b_key {
                self.text.line("\t.cfi_b_key_frame");
            }
        }
        if let Some(handlers) = function.handlers {
            self.handlers(handlers);
        }
        let mut copied = function.part.start as usize;
        let mut quoted_line = None;
        for (offset, insertion) in self.insertions(function) {
            self.instructions(code, &code.body[copied..offset as usize]);
            copied = offset as usize;
            match insertion {
                Insertion::Mark(Mark::Unwind(rule)) if has_rules => {
                    unwind::directive(&mut self.text, self.unit.machine, rule)
                }
                Insertion::Mark(Mark::Global(label)) => {
                    self.place(Anchor::Symbol(CodeSymbol::Global(label)))
                }
                Insertion::Mark(Mark::Position(at)) if self.unit.options.source_comments => {
                    self.quote_source(at, &mut quoted_line)
                }
                Insertion::Mark(_) => {}
                Insertion::Line(row) => self.line_directive(row),
                Insertion::Anchor => self.place(Anchor::Code(code.global, offset)),
                Insertion::Relocation(relocation) => self.relocation(relocation),
            }
        }
        self.instructions(code, &code.body[copied..function.part.end as usize]);
        if has_rules {
            self.text.line("\t.cfi_endproc");
        }
    }

    /// Sorted by offset.
    fn insertions(&self, function: &CodePayload) -> Vec<(u32, Insertion)> {
        let code = function.code;
        let mut insertions = Vec::new();
        for &(offset, mark) in &code.marks {
            insertions.push((offset, Insertion::Mark(mark)));
        }
        for &row in &function.lines {
            insertions.push((row.offset, Insertion::Line(row)));
        }
        for &(_, offset) in self
            .anchored_offsets
            .range((code.global, 0)..=(code.global, u32::MAX))
        {
            insertions.push((offset, Insertion::Anchor));
        }
        if !code.is_text {
            for &relocation in &code.relocations {
                insertions.push((relocation.offset, Insertion::Relocation(relocation)));
            }
        }
        insertions.retain(|&(offset, _)| function.part.holds(offset));
        insertions.sort_by_key(|&(offset, _)| offset);
        insertions
    }

    fn instructions(&mut self, code: &FunctionCode, part: &[u8]) {
        if code.is_text {
            self.text.extend_from_slice(part)
        } else {
            self.opaque_bytes(part)
        }
    }

    fn handlers(&mut self, handlers: Handlers) {
        let personality = self.name(Anchor::Fragment(handlers.personality_pointer));
        let call_sites = self.name(Anchor::Fragment(handlers.call_sites));
        self.text.line(format_args!(
            "\t.cfi_personality {:#x}, {personality}",
            unwind::INDIRECT.0
        ));
        self.text.line(format_args!(
            "\t.cfi_lsda {:#x}, {call_sites}",
            unwind::RELATIVE.0
        ));
    }

    fn line_directive(&mut self, row: LineRow) {
        self.text.text(format_args!(
            "\t.loc {} {} {}",
            row.file, row.line, row.column
        ));
        if row.ends_prologue {
            self.text.text(" prologue_end");
        }
        if row.is_statement != self.rows_are_statements {
            self.rows_are_statements = row.is_statement;
            self.text
                .text(format_args!(" is_stmt {}", u8::from(row.is_statement)));
        }
        self.text.push(b'\n');
    }

    fn relocation(&mut self, relocation: CodeRelocation) {
        let kind = (self.unit.machine.relocation_name)(relocation.kind);
        let target = SymbolName(self.unit.module, relocation.symbol, relocation.addend);
        self.text.line(format_args!("\t.reloc ., {kind}, {target}"));
    }

    fn quote_source(&mut self, at: Loc, last: &mut QuotedLine) {
        let sources = self.unit.sources;
        let Some(position) = sources.position(at) else {
            return;
        };
        if *last == Some((position.file, position.line)) {
            return;
        }
        *last = Some((position.file, position.line));
        if let Some((line, _)) = sources.line(sources.expansion_point(at)) {
            let line = String::from_utf8_lossy(line.trim_ascii()).replace(char::is_control, " ");
            let comment = self.unit.machine.comment;
            self.text
                .line(format_args!("\t{comment} line {}: {line}", position.line));
        }
    }
}
