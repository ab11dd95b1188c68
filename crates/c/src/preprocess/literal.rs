//! The values of constants and literals in directives.

use super::Charset;
use crate::lex::unicode;
use limpide_abi::{DataModel, WideChar};

/// An `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy, Debug, Default)]
pub struct DirectiveNumber {
    pub bits: u64,
    pub is_unsigned: bool,
}

impl From<bool> for DirectiveNumber {
    fn from(truth: bool) -> DirectiveNumber {
        DirectiveNumber {
            bits: u64::from(truth),
            is_unsigned: false,
        }
    }
}

pub fn integer(spelling: &[u8]) -> Result<DirectiveNumber, &'static str> {
    if let &[digit @ b'0'..=b'9'] = spelling {
        return Ok(DirectiveNumber {
            bits: u64::from(digit - b'0'),
            is_unsigned: false,
        });
    }
    let (radix, digits) = match spelling {
        [b'0', b'x' | b'X', digits @ ..] if digits.first().is_some_and(u8::is_ascii_hexdigit) => {
            (16, digits)
        }
        [b'0', b'b' | b'B', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => {
            (2, digits)
        }
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let length = digits
        .iter()
        .take_while(|&&byte| byte == b'\'' || char::from(byte).is_digit(radix))
        .count();
    let (digits, suffix) = digits.split_at(length);
    let (size, is_unsigned) = match suffix {
        [b'u' | b'U', size @ ..] | [size @ .., b'u' | b'U'] => (size, true),
        _ => (suffix, false),
    };
    match size {
        b"" | b"l" | b"L" | b"ll" | b"LL" | b"wb" | b"WB" => {}
        [b'.' | b'e' | b'E' | b'p' | b'P', ..] => {
            return Err("floating constant in a preprocessor expression");
        }
        [b'0'..=b'9', ..] => return Err("invalid digit in an integer constant"),
        _ => return Err("invalid suffix on an integer constant"),
    }
    let mut values = digits
        .iter()
        .filter_map(|&digit| char::from(digit).to_digit(radix));
    let bits = values.try_fold(0u64, |bits, digit| {
        bits.checked_mul(radix.into())?.checked_add(digit.into())
    });
    let bits = bits.ok_or("integer constant is too large")?;
    Ok(DirectiveNumber {
        bits,
        is_unsigned: is_unsigned || bits > i64::MAX as u64,
    })
}

/// `plain` is the character set of a constant without a prefix.
pub fn character(
    spelling: &[u8],
    model: &DataModel,
    plain: Charset,
) -> Result<DirectiveNumber, &'static str> {
    let (prefix, quoted) = spelling.split_at(memchr::memchr(b'\'', spelling).unwrap_or(0));
    let kind = match prefix {
        b"" => UnitKind::Bytes(plain),
        b"u8" => UnitKind::Bytes(Charset::Utf8),
        _ => UnitKind::CodePoints,
    };
    let units = units(&quoted[1..quoted.len() - 1], kind);
    let units = units.ok_or("the execution character set lacks this character")?;
    let &last = units.last().ok_or("empty character constant")?;
    let (value, is_unsigned) = match prefix {
        b"" if units.len() > 1 => (
            units
                .iter()
                .fold(0, |value, &unit| value << 8 | i32::from(unit as u8))
                .into(),
            false,
        ),
        b"" if model.char_is_signed => (i64::from(last as i8), false),
        b"" | b"u8" => (i64::from(last as u8), true),
        b"u" => (i64::from(last as u16), true),
        b"L" if model.wchar == WideChar::UnsignedShort => (i64::from(last as u16), true),
        b"L" if model.wchar == WideChar::Int => (i64::from(last as i32), false),
        _ => (i64::from(last), true),
    };
    Ok(DirectiveNumber {
        bits: value as u64,
        is_unsigned,
    })
}

#[derive(Clone, Copy)]
pub enum UnitKind {
    Bytes(Charset),
    CodePoints,
}

/// What the inside of a literal stands for, unless it has a character that the set lacks.
pub fn units(mut text: &[u8], kind: UnitKind) -> Option<Vec<u32>> {
    let mut units = Vec::new();
    while let Some(&first) = text.first() {
        let length = match (unicode::decode(text), text) {
            (Some((character, length @ 2..)), _) => {
                match kind {
                    UnitKind::CodePoints => units.push(character.into()),
                    UnitKind::Bytes(Charset::Utf8) => {
                        units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from))
                    }
                    UnitKind::Bytes(charset) => units.push(charset.byte(character)?.into()),
                }
                length
            }
            (_, [b'\\', rest @ ..]) if !rest.is_empty() => {
                let (unit, length) = escape(rest);
                units.push(unit);
                1 + length
            }
            _ => {
                units.push(first.into());
                1
            }
        };
        text = &text[length..];
    }
    Some(units)
}

/// The value and the length of what follows a backslash.
fn escape(text: &[u8]) -> (u32, usize) {
    let number = |digits: &[u8], radix: u32, prefix: usize| {
        let digits = digits
            .iter()
            .map_while(|&digit| char::from(digit).to_digit(radix));
        digits.fold((0u32, prefix), |(value, length), digit| {
            (value.wrapping_mul(radix) | digit, length + 1)
        })
    };
    match text[0] {
        b'x' => number(&text[1..], 16, 1),
        b'0'..=b'7' => number(&text[..text.len().min(3)], 8, 0),
        letter => {
            let control = memchr::memchr(letter, b"abtnvfreE")
                .map(|index| b"\x07\x08\t\n\x0b\x0c\r\x1b\x1b"[index]);
            (control.unwrap_or(letter).into(), 1)
        }
    }
}
