//! The lexer: longest match, and on after an error, so that one run reports them all.

use crate::ast::Scalar;
use crate::token::{FIXED, Token, TokenKind};
use limpide_source::{Diagnostic, Loc, Stage};

const MAX_ERRORS: usize = 50;

/// The tokens of a text whose first byte is at `start`. The last is [`TokenKind::End`].
pub fn lex(text: &[u8], start: Loc) -> Result<Vec<Token<'_>>, Vec<Diagnostic>> {
    let mut tokens = Vec::<Token>::new();
    let mut errors = Vec::new();
    let mut offset = 0;
    while offset < text.len() && errors.len() < MAX_ERRORS {
        let rest = &text[offset..];
        let at = start.plus(offset);
        let (length, outcome) = next(rest, at);
        match outcome {
            Ok(kind) => tokens.extend(kind.map(|kind| Token {
                kind,
                text: &rest[..length],
                at,
            })),
            Err(error) => errors.push(*error),
        }
        offset += length;
    }
    tokens.push(Token {
        kind: TokenKind::End,
        text: &[],
        at: tokens.last().map_or(start, Token::end),
    });
    if errors.is_empty() {
        Ok(tokens)
    } else {
        Err(errors)
    }
}

/// How many bytes were read, and the token that they make unless they are space or a comment.
type Scanned = (usize, Result<Option<TokenKind>, Box<Diagnostic>>);

fn error(at: Loc, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Stage::Lexical, at, message)
}

fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)]
        .utf8_chunks()
        .next()?
        .valid()
        .chars()
        .next()
}

/// Some editors save `é` as `e` and an accent.
fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

fn word_length(text: &[u8]) -> usize {
    let mut length = 0;
    while let Some(c) =
        first_char(&text[length..]).filter(|&c| c.is_alphanumeric() || c == '_' || is_accent(c))
    {
        length += c.len_utf8();
    }
    length
}

/// A word as it would be typed without the accents that Mini's French names have.
pub(crate) fn unaccented(word: &str) -> String {
    let plain = |c| {
        if c == 'é' {
            'e'
        } else if c == 'î' {
            'i'
        } else {
            c
        }
    };
    word.chars().filter(|&c| !is_accent(c)).map(plain).collect()
}

fn word_kind(word: &[u8]) -> TokenKind {
    match &*unaccented(&String::from_utf8_lossy(word)) {
        "int" | "entier" => TokenKind::Type(Scalar::Int),
        "real" | "reel" => TokenKind::Type(Scalar::Real),
        "bool" | "booleen" => TokenKind::Type(Scalar::Bool),
        "string" | "chaine" => TokenKind::Type(Scalar::String),
        "true" | "vrai" => TokenKind::Bool(true),
        "false" | "faux" => TokenKind::Bool(false),
        _ => FIXED
            .iter()
            .find(|entry| entry.0.as_bytes() == word)
            .map_or(TokenKind::Name, |entry| entry.1),
    }
}

fn next(text: &[u8], at: Loc) -> Scanned {
    let Some(first) = first_char(text) else {
        return (
            1,
            Err(error(at, format!("the byte {:#x} is not UTF-8", text[0]))
                .help("save the file as UTF-8")
                .into()),
        );
    };
    if first.is_whitespace() {
        (first.len_utf8(), Ok(None))
    } else if text.starts_with(b"//") {
        (line_length(text), Ok(None))
    } else if text.starts_with(b"/*") {
        match text[2..].windows(2).position(|pair| pair == b"*/") {
            Some(inside) => (inside + 4, Ok(None)),
            None => (
                text.len(),
                Err(error(at, "the comment is never closed")
                    .help("end it with '*/'")
                    .into()),
            ),
        }
    } else if first.is_ascii_digit() || matches!(text, [b'.', b'0'..=b'9', ..]) {
        number(text, at)
    } else if first == '"' {
        string(text, at)
    } else if first.is_alphabetic() || first == '_' {
        let length = word_length(text);
        (length, Ok(Some(word_kind(&text[..length]))))
    } else if let Some(&(sign, kind)) = FIXED
        .iter()
        .find(|entry| text.starts_with(entry.0.as_bytes()))
    {
        (sign.len(), Ok(Some(kind)))
    } else if text.starts_with(b":=") {
        (
            2,
            Err(error(at, "Mini has no ':='")
                .until(at.plus(2))
                .fix("write =", at, at.plus(2), "=")
                .into()),
        )
    } else {
        (first.len_utf8(), Err(illegal(first, at).into()))
    }
}

fn line_length(text: &[u8]) -> usize {
    text.iter()
        .position(|&byte| byte == b'\n')
        .unwrap_or(text.len())
}

fn illegal(c: char, at: Loc) -> Diagnostic {
    let error = error(at, format!("illegal character {c:?}"));
    let end = at.plus(c.len_utf8());
    let meant = match c {
        '&' => "&&",
        '|' => "||",
        '\'' | '‘' | '’' | '“' | '”' | '«' | '»' => "\"",
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "!=",
        '×' => "*",
        '−' | '–' => "-",
        '#' => "//",
        _ => return error.until(end),
    };
    error
        .until(end)
        .fix(format!("write {meant}"), at, end, meant)
}

fn number(text: &[u8], at: Loc) -> Scanned {
    let digits = |from: usize| {
        from + text[from..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    };
    let whole = digits(0);
    let mut length = if text.get(whole) == Some(&b'.') {
        digits(whole + 1)
    } else {
        whole
    };
    match text[length..] {
        [b'e' | b'E', b'0'..=b'9', ..] => length = digits(length + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => length = digits(length + 2),
        _ => {}
    }
    let stray = if text.get(length) == Some(&b'.') {
        digits(length + 1) - length
    } else {
        word_length(&text[length..])
    };
    if stray == 0 {
        return (
            length,
            Ok(Some(if length == whole {
                TokenKind::Int
            } else {
                TokenKind::Real
            })),
        );
    }
    let error = error(
        at,
        format!(
            "malformed number '{}'",
            String::from_utf8_lossy(&text[..length + stray])
        ),
    );
    let advice = "a name cannot start with a digit, and a product needs its '*'";
    (
        length + stray,
        Err(if text[length] == b'.' {
            error
        } else {
            error.help(advice)
        }
        .into()),
    )
}

fn escaped(byte: u8) -> Option<u8> {
    match byte {
        b'n' => Some(b'\n'),
        b't' => Some(b'\t'),
        b'"' | b'\'' | b'\\' => Some(byte),
        _ => None,
    }
}

fn string(text: &[u8], at: Loc) -> Scanned {
    let mut length = 1;
    let mut outcome = Ok(Some(TokenKind::String));
    loop {
        match text[length..] {
            [b'"', ..] => return (length + 1, outcome),
            [] | [b'\n', ..] => {
                let error = error(at, "the string is not closed on its line");
                let end = at.plus(length);
                return (
                    length,
                    Err(error.fix("end it with '\"'", end, end, "\"").into()),
                );
            }
            [b'\\', next, ..] if escaped(next).is_some() => length += 1,
            [b'\\', ..] => {
                outcome = Err(error(at.plus(length), "unknown escape")
                    .help(r#"a string may hold \n, \t, \" and \\"#)
                    .into())
            }
            [0, ..] => {
                outcome = Err(error(at.plus(length), "a string cannot hold a zero byte").into())
            }
            _ => {}
        }
        length += 1;
    }
}

/// The bytes that a string token stands for.
pub(crate) fn string_value(token: &[u8]) -> Vec<u8> {
    let mut bytes = token[1..token.len() - 1].iter().copied();
    std::iter::from_fn(|| {
        bytes.next().and_then(|byte| {
            if byte == b'\\' {
                escaped(bytes.next()?)
            } else {
                Some(byte)
            }
        })
    })
    .collect()
}
