//! Character constants and string literals.

use super::Checker;
use crate::preprocess::{Charset, Standard};
use crate::token::Token;
use crate::tree::{Bytes, Expr, ExprId, ExprKind, List};
use crate::types::{ArrayLength, IntKind, Qualifiers, Type};
use limpide_abi::{DataModel, WideChar};
use limpide_source::{Diagnostic, Loc, Stage, Symbol, Warning};

#[derive(Clone, Copy, PartialEq, Eq)]
enum LiteralEncoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl LiteralEncoding {
    /// The encoding of a literal, and where its text starts.
    fn of(spelling: &[u8]) -> (LiteralEncoding, usize) {
        match spelling {
            [b'u', b'8', ..] => (LiteralEncoding::Utf8, 3),
            [b'u', ..] => (LiteralEncoding::Utf16, 2),
            [b'U', ..] => (LiteralEncoding::Utf32, 2),
            [b'L', ..] => (LiteralEncoding::Wide, 2),
            _ => (LiteralEncoding::Plain, 1),
        }
    }

    fn width(self, model: &DataModel) -> usize {
        match self {
            LiteralEncoding::Plain | LiteralEncoding::Utf8 => 1,
            LiteralEncoding::Utf16 => 2,
            LiteralEncoding::Wide if model.wchar == WideChar::UnsignedShort => 2,
            LiteralEncoding::Utf32 | LiteralEncoding::Wide => 4,
        }
    }
}

/// `wchar_t`.
pub(super) fn wide_character_type(model: &DataModel) -> Type {
    match model.wchar {
        WideChar::Int => Type::INT,
        WideChar::Unsigned => Type::UNSIGNED,
        WideChar::UnsignedShort => Type::int(IntKind::UShort),
    }
}

/// Appends the little-endian code units of a literal to `out`.
struct Decoder<'a> {
    out: &'a mut Vec<u8>,
    width: usize,
    /// That of units of one byte.
    charset: Charset,
    /// `\u0041` is valid, as it is from C23 on.
    names_basic_characters: bool,
    is_pedantic: bool,
    problems: Vec<Diagnostic>,
}

impl Decoder<'_> {
    fn unit(&mut self, unit: u32) {
        self.out
            .extend_from_slice(&unit.to_le_bytes()[..self.width]);
    }

    fn character(&mut self, character: char, at: Loc) {
        match self.width {
            1 if self.charset != Charset::Utf8 => match self.charset.byte(character) {
                Some(byte) => self.out.push(byte),
                None => _ = self.fail(at, &format!("{} lacks '{character}'", self.charset.name())),
            },
            1 => self
                .out
                .extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => {
                for &mut unit in character.encode_utf16(&mut [0; 2]) {
                    self.unit(unit.into());
                }
            }
            _ => self.unit(character.into()),
        }
    }

    /// UTF-8 keeps its bytes. For any other encoding, a byte that is not UTF-8 is taken as Latin-1.
    fn plain(&mut self, text: &[u8], at: Loc) {
        if self.width == 1 && self.charset == Charset::Utf8 {
            return self.out.extend_from_slice(text);
        }
        for chunk in text.utf8_chunks() {
            let characters = chunk
                .valid()
                .chars()
                .chain(chunk.invalid().iter().map(|&byte| char::from(byte)));
            for character in characters {
                self.character(character, at);
            }
        }
    }

    fn text(&mut self, mut text: &[u8], at: Loc) {
        while let Some(backslash) = text.iter().position(|&byte| byte == b'\\') {
            self.plain(&text[..backslash], at);
            text = &text[backslash + 1..];
            text = &text[self.escape(text, at)..];
        }
        self.plain(text, at);
    }

    /// Decodes what follows a backslash, and returns its length.
    fn escape(&mut self, text: &[u8], at: Loc) -> usize {
        let number = |digits: &[u8], radix: u32, most: usize| {
            let digits = digits
                .iter()
                .take(most)
                .map_while(|&digit| char::from(digit).to_digit(radix));
            digits.fold((0u64, 0), |(value, count), digit| {
                (
                    value.saturating_mul(radix.into()) | u64::from(digit),
                    count + 1,
                )
            })
        };
        let Some(&letter) = text.first() else {
            return 0;
        };
        let (value, length) = match letter {
            b'0'..=b'7' => number(text, 8, 3),
            b'x' => match number(&text[1..], 16, usize::MAX) {
                (_, 0) => return self.fail(at, "'\\x' must be followed by hexadecimal digits"),
                (value, digits) => (value, digits + 1),
            },
            b'u' | b'U' => {
                let wanted = if letter == b'u' { 4 } else { 8 };
                let (value, digits) = number(&text[1..], 16, wanted);
                let is_nameable =
                    self.names_basic_characters || value >= 0xa0 || b"$@`".contains(&(value as u8));
                let Some(character) =
                    char::from_u32(value as u32).filter(|_| digits == wanted && is_nameable)
                else {
                    return self.fail(at, "invalid universal character name");
                };
                self.character(character, at);
                return digits + 1;
            }
            b'a' => (7, 1),
            b'b' => (8, 1),
            b't' => (9, 1),
            b'n' => (10, 1),
            b'v' => (11, 1),
            b'f' => (12, 1),
            b'r' => (13, 1),
            b'\\' | b'\'' | b'"' | b'?' => (letter.into(), 1),
            b'e' | b'E' | b'(' | b'{' | b'[' | b'%' => {
                if self.is_pedantic {
                    let message = format!(
                        "ISO C does not have the escape sequence '\\{}'",
                        char::from(letter)
                    );
                    self.problems.push(Diagnostic::warning(
                        Warning::Pedantic,
                        Stage::Lexical,
                        at,
                        message,
                    ));
                }
                let is_escape = letter.is_ascii_alphabetic();
                (if is_escape { 27 } else { letter.into() }, 1)
            }
            _ => {
                let message = format!("unknown escape sequence '\\{}'", letter.escape_ascii());
                self.problems.push(Diagnostic::warning(
                    Warning::UnknownEscapeSequence,
                    Stage::Lexical,
                    at,
                    message,
                ));
                return 0;
            }
        };
        if value >> (8 * self.width) != 0 {
            let message = "the escape sequence is out of range for its character type";
            self.problems.push(Diagnostic::warning(
                Warning::Constraint,
                Stage::Lexical,
                at,
                message,
            ));
        }
        self.unit(value as u32);
        length
    }

    fn fail(&mut self, at: Loc, message: &str) -> usize {
        self.problems
            .push(Diagnostic::error(Stage::Lexical, at, message));
        1
    }
}

impl Checker<'_> {
    fn character_type(&self, encoding: LiteralEncoding) -> Type {
        match encoding {
            LiteralEncoding::Utf8 if self.since(Standard::C23) => Type::int(IntKind::UChar),
            LiteralEncoding::Plain | LiteralEncoding::Utf8 => Type::CHAR,
            LiteralEncoding::Utf16 => Type::int(IntKind::UShort),
            LiteralEncoding::Utf32 => Type::UNSIGNED,
            LiteralEncoding::Wide => wide_character_type(&self.types().model),
        }
    }

    /// Appends the code units of the literals to the string pool.
    fn decode(&mut self, tokens: &[Token], encoding: LiteralEncoding) -> Bytes {
        let start = self.unit.bytes.len();
        let names_basic_characters = self.since(Standard::C23);
        let is_pedantic = self.is_pedantic();
        let width = encoding.width(&self.types().model);
        let charset = match encoding {
            LiteralEncoding::Plain => self.options.preprocessor.execution_charset,
            _ => Charset::Utf8,
        };
        let mut decoder = Decoder {
            out: &mut self.unit.bytes,
            width,
            charset,
            names_basic_characters,
            is_pedantic,
            problems: Vec::new(),
        };
        for token in tokens {
            let spelling = self.pp.names.bytes(token.text);
            decoder.text(
                &spelling[LiteralEncoding::of(spelling).1..spelling.len() - 1],
                token.at,
            );
        }
        for problem in decoder.problems {
            self.report(problem);
        }
        List::between(start, self.unit.bytes.len())
    }

    pub fn character(&mut self, token: Token) -> ExprId {
        let (encoding, _) = LiteralEncoding::of(self.pp.names.bytes(token.text));
        let bytes = self.decode(&[token], encoding);
        let element = self.character_type(encoding);
        let at = token.at;
        let width = encoding.width(&self.types().model);
        let units = self.unit[bytes].chunks(width);
        let units = units.map(|unit| {
            unit.iter()
                .rev()
                .fold(0, |value, &byte| value << 8 | i64::from(byte))
        });
        let (count, value) = units.fold((0, 0), |(count, value), unit| {
            (count + 1, value << (8 * width) | unit)
        });
        self.unit.bytes.truncate(bytes.range().start);
        let ty = if encoding == LiteralEncoding::Plain {
            Type::INT
        } else {
            element
        };
        match (count, encoding) {
            (0, _) => self.report(Diagnostic::error(
                Stage::Lexical,
                at,
                "empty character constant",
            )),
            (1, _) => {}
            (_, LiteralEncoding::Plain | LiteralEncoding::Wide) => {
                let warning = super::report::warning(
                    Warning::Multichar,
                    at,
                    "multi-character character constant",
                );
                self.report(warning.help("a string is written in double quotes"));
            }
            _ => self.error(at, "the character constant does not fit one code unit"),
        }
        let value = self
            .types()
            .wrap(value, if count == 1 { element } else { ty });
        self.int(value, ty, at)
    }

    /// The concatenation of one or more adjacent literals.
    pub fn string(&mut self, tokens: &[Token]) -> ExprId {
        let mut encoding = LiteralEncoding::Plain;
        for token in tokens {
            match LiteralEncoding::of(self.pp.names.bytes(token.text)).0 {
                LiteralEncoding::Plain => {}
                prefix if encoding == LiteralEncoding::Plain || encoding == prefix => {
                    encoding = prefix
                }
                _ => self.error(
                    token.at,
                    "string literals with different prefixes cannot be joined",
                ),
            }
        }
        let start = self.decode(tokens, encoding).range().start;
        let at = tokens[0].at;
        let mut element = self.character_type(encoding);
        if self.pp.diagnostics.makes_literals_const() {
            element = element.with(Qualifiers::CONST);
        }
        if self.warns(Warning::OverlengthStrings) {
            let width = encoding.width(&self.types().model);
            self.warn_of_long_string((self.unit.bytes.len() - start) / width, at);
        }
        self.terminate(start, element, at)
    }

    fn warn_of_long_string(&mut self, length: usize, at: Loc) {
        let limit = if self.since(Standard::C99) { 4095 } else { 509 };
        if length > limit && self.extensions == 0 {
            let message =
                format!("the string has {length} characters, and ISO C only promises {limit}");
            self.warn(Warning::OverlengthStrings, at, message);
        }
    }

    /// Makes a literal of what the pool holds from `start` on.
    fn terminate(&mut self, start: usize, element: Type, at: Loc) -> ExprId {
        let width = self.types().size_of(element) as usize;
        self.unit.bytes.extend_from_slice(&[0; 4][..width]);
        let bytes = List::between(start, self.unit.bytes.len());
        let ty = self
            .unit
            .types
            .array_of(element, ArrayLength::Fixed((bytes.len() / width) as u64));
        self.node(ExprKind::String(bytes), ty, at)
    }

    pub(super) fn constant_string(&mut self, text: &[u8], at: Loc) -> ExprId {
        let start = List::append(&mut self.unit.bytes, text.iter().copied())
            .range()
            .start;
        self.terminate(start, Type::CHAR.with(Qualifiers::CONST), at)
    }

    /// `__func__`, which is one object in each function.
    pub fn function_name(&mut self, at: Loc) -> ExprId {
        if let Some(Expr { kind, ty, .. }) = self.body.name {
            return self.node(kind, ty, at);
        }
        let name = self.body.global.map_or(Vec::new(), |global| {
            self.pp.names.bytes(self.unit[global].name).to_vec()
        });
        let string = self.constant_string(&name, at);
        self.body.name = Some(self.unit[string]);
        string
    }

    /// The characters, without the terminator, of an expression that is a narrow string literal or its address.
    pub fn literal_text(&self, mut expr: ExprId) -> Option<Bytes> {
        while let ExprKind::Convert(inner) | ExprKind::Decay(inner) = self.unit[expr].kind {
            expr = inner;
        }
        match self.unit[expr].kind {
            ExprKind::String(bytes) if self.types().align_of(self.ty(expr)) == 1 => {
                Some(bytes.prefix(bytes.len() - 1))
            }
            _ => None,
        }
    }

    pub fn literal_symbol(&mut self, expr: ExprId) -> Option<Symbol> {
        self.literal_text(expr)
            .map(|text| self.pp.names.intern(&self.unit[text]))
    }
}
