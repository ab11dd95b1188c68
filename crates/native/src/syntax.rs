//! The parts of the GNU assembler's syntax that every target shares: names, strings and bytes.

use crate::code::{Label, Symbol};
use limpide_ir::{GlobalId, Module};
use std::fmt::{self, Display, Write as _};
use std::io::Write as _;

/// A label of a function.
pub struct LabelName(pub GlobalId, pub Label);

impl Display for LabelName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, ".L{}_{}", self.0.index(), self.1.index())
    }
}

/// A symbol, plus an offset if that is not zero.
pub struct SymbolName<'a>(pub &'a Module, pub Symbol, pub i64);

impl<'a> SymbolName<'a> {
    pub fn of(module: &'a Module, global: GlobalId) -> SymbolName<'a> {
        SymbolName(module, Symbol::Global(global), 0)
    }
}

impl Display for SymbolName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let SymbolName(module, symbol, offset) = *self;
        match symbol {
            Symbol::Global(global) => Name(&module.name_of(global)).fmt(out)?,
            Symbol::Runtime(runtime) => out.write_str(runtime.name())?,
        }
        if offset != 0 {
            write!(out, "{offset:+}")
        } else {
            Ok(())
        }
    }
}

/// The name of a symbol or a section, in quotes unless it is plainly one word.
pub struct Name<'a>(pub &'a str);

impl Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let is_word =
            |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.') || !c.is_ascii();
        if self.0.starts_with(|c: char| !c.is_ascii_digit()) && self.0.chars().all(is_word) {
            return out.write_str(self.0);
        }
        write!(
            out,
            "\"{}\"",
            self.0
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('\n', "\\n")
        )
    }
}

/// Any bytes, as a string.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_char('"')?;
        for &byte in self.0 {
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
                let digits = [
                    b'0' + byte / 100,
                    b'0' + byte / 10 % 10,
                    b'0' + byte % 10,
                    b',',
                ];
                self.extend_from_slice(&digits[usize::from(byte < 100) + usize::from(byte < 10)..]);
            }
            self.pop();
            self.push(b'\n');
        }
    }
}
