//! The parts of the GNU assembler's syntax that every target shares: names, strings, alignments and bytes.

use crate::code::{CodeSymbol, Label};
use crate::relax::Alignment;
use limpide_ir::{AsmSyntax, GlobalId, Module};
use std::fmt::{self, Display, Write as _};
use std::io::Write as _;

/// The lines around the user's assembly under `-masm=intel`. Their comments tell them from any that the user wrote.
pub const BEGIN_INTEL: &str = "\t.intel_syntax noprefix # inline assembly\n";
pub const END_INTEL: &str = "\t.att_syntax prefix # end of inline assembly\n";

/// Assembly of the user's, as it stands among the compiler's own.
pub fn embedded(text: Vec<u8>, syntax: AsmSyntax) -> Vec<u8> {
    match syntax {
        AsmSyntax::Standard => text,
        AsmSyntax::Intel => [BEGIN_INTEL.as_bytes(), &text, END_INTEL.as_bytes()].concat(),
    }
}

/// A label of a function.
pub struct LabelName(pub GlobalId, pub Label);

impl Display for LabelName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let LabelName(function, label) = self;
        write!(out, ".L{}_{}", function.index(), label.index())
    }
}

/// A symbol, plus an offset if that is not zero.
pub struct SymbolName<'a>(pub &'a Module, pub CodeSymbol, pub i64);

impl<'a> SymbolName<'a> {
    pub fn of(module: &'a Module, global: GlobalId) -> SymbolName<'a> {
        SymbolName(module, CodeSymbol::Global(global), 0)
    }
}

impl Display for SymbolName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let SymbolName(module, symbol, offset) = *self;
        match symbol {
            CodeSymbol::Global(global) => AssemblerName(&module.name_of(global)).fmt(out)?,
            CodeSymbol::Runtime(runtime) => out.write_str(runtime.name_in(module))?,
            CodeSymbol::Label(function, label) => LabelName(function, label).fmt(out)?,
        }
        if offset != 0 {
            write!(out, "{offset:+}")
        } else {
            Ok(())
        }
    }
}

/// The name of a symbol or a section, in quotes unless it is plainly one word.
pub struct AssemblerName<'a>(pub &'a str);

impl Display for AssemblerName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let AssemblerName(name) = *self;
        let is_in_word =
            |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.') || !c.is_ascii();
        if name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_in_word) {
            return out.write_str(name);
        }
        let escaped = name
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('\n', "\\n");
        write!(out, "\"{escaped}\"")
    }
}

/// Any bytes, as a string.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Quoted(bytes) = *self;
        out.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => write!(out, "\\{}", char::from(byte))?,
                b'\n' => out.write_str("\\n")?,
                b' '..=b'~' => out.write_char(char::from(byte))?,
                _ => write!(out, "\\{byte:03o}")?,
            }
        }
        out.write_char('"')
    }
}

impl Display for Alignment {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, ".p2align {},,{}", self.log2, self.max_skip)
    }
}

/// Assembly text is kept as bytes, because inline assembly need not be UTF-8.
pub trait WriteText {
    fn text(&mut self, text: impl Display);
    fn line(&mut self, text: impl Display);
    fn byte_directives(&mut self, bytes: &[u8]);
}

impl WriteText for Vec<u8> {
    fn text(&mut self, text: impl Display) {
        write!(self, "{text}").expect("a vector takes any bytes");
    }

    fn line(&mut self, text: impl Display) {
        self.text(text);
        self.push(b'\n');
    }

    fn byte_directives(&mut self, bytes: &[u8]) {
        for row in bytes.chunks(32) {
            self.extend_from_slice(b"\t.byte ");
            for &byte in row {
                // `write!` would take most of the time of listing a large unit.
                let digits = [
                    b'0' + byte / 100,
                    b'0' + byte / 10 % 10,
                    b'0' + byte % 10,
                    b',',
                ];
                let leading_zeros = usize::from(byte < 100) + usize::from(byte < 10);
                self.extend_from_slice(&digits[leading_zeros..]);
            }
            self.pop();
            self.push(b'\n');
        }
    }
}
