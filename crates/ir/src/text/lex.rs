//! The tokens of three-address code. Signs that books typeset (`←`, `≤`, `×`) become their ASCII forms here.

use super::spelling::is_name_part;
use limpide_source::{Diagnostic, Loc, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    /// The text is what stands between the quotes.
    String,
    Sign,
    /// A line end or a `;`.
    Separator,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TacToken<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub at: Loc,
}

const LONG_SIGNS: [&str; 10] = ["...", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", "->"];
const SHORT_SIGNS: &str = "+-*/%&|^~!<>=?:,()[]{}@";
#[rustfmt::skip]
const SYNONYMS: [(&str, &str); 13] = [
    (":=", "="), ("←", "="), ("<>", "!="), ("≠", "!="), ("≤", "<="), ("≥", ">="), ("×", "*"), ("∗", "*"), ("÷", "/"),
    ("−", "-"), ("–", "-"), ("¬", "!"), ("→", "->"),
];

fn number_length(text: &str) -> usize {
    let mut previous = ' ';
    for (index, c) in text.char_indices() {
        let is_sign_of_exponent =
            matches!((previous, c), ('e' | 'E', '+' | '-')) && !text.starts_with("0x");
        if !is_name_part(c) && !is_sign_of_exponent {
            return index;
        }
        previous = c;
    }
    text.len()
}

/// With both quotes. There is none if the string is not closed on its line.
fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (index, c) in text.char_indices().skip(1) {
        match c {
            '\n' => return None,
            '"' if !is_escaped => return Some(index + 1),
            _ => is_escaped = c == '\\' && !is_escaped,
        }
    }
    None
}

/// What the reader puts in the place of a byte that is not UTF-8.
const STRAY: char = '\x1a';

/// The list ends with [`TokenKind::End`]. With `start` at [`Loc::NONE`], no token has a position.
pub(super) fn tokens(source: &str, start: Loc) -> Result<Vec<TacToken<'_>>, Diagnostic> {
    let place = |rest: &str| {
        if start == Loc::NONE {
            start
        } else {
            start.plus(source.len() - rest.len())
        }
    };
    let mut tokens = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let at = place(rest);
        let error = |message: String| Diagnostic::error(Stage::Lexical, at, message);
        let not_utf8 = || error("the text is not UTF-8".into()).help("save the file as UTF-8");
        let mut push = |kind, text| {
            tokens.push(TacToken { kind, text, at });
            str::len(text)
        };
        let length = match first {
            '\n' | ';' => push(TokenKind::Separator, &rest[..1]),
            _ if first.is_whitespace() => first.len_utf8(),
            '0'..='9' => push(TokenKind::Number, &rest[..number_length(rest)]),
            _ if first != '.' && is_name_part(first) => push(
                TokenKind::Word,
                &rest[..rest.find(|c| !is_name_part(c)).unwrap_or(rest.len())],
            ),
            '"' => {
                let length = string_length(rest)
                    .ok_or_else(|| error("the string is not closed on its line".into()))?;
                if rest[..length].contains(STRAY) {
                    return Err(not_utf8());
                }
                push(TokenKind::String, &rest[1..length - 1]) + 2
            }
            STRAY => return Err(not_utf8()),
            _ if first == '#' || rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            _ if rest.starts_with("/*") => {
                rest[2..]
                    .find("*/")
                    .ok_or_else(|| error("the comment is never closed".into()))?
                    + 4
            }
            _ => {
                if let Some((written, sign)) = SYNONYMS
                    .into_iter()
                    .find(|(written, _)| rest.starts_with(written))
                {
                    push(TokenKind::Sign, sign);
                    written.len()
                } else if let Some(sign) =
                    LONG_SIGNS.into_iter().find(|sign| rest.starts_with(sign))
                {
                    push(TokenKind::Sign, sign)
                } else if SHORT_SIGNS.contains(first) {
                    push(TokenKind::Sign, &rest[..1])
                } else {
                    return Err(error(format!("illegal character {first:?}")));
                }
            }
        };
        rest = &rest[length..];
    }
    let at = tokens.last().map_or(start, |last| last.at);
    tokens.push(TacToken {
        kind: TokenKind::End,
        text: "",
        at,
    });
    Ok(tokens)
}

/// The bytes that a string token stands for.
pub(super) fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut bytes = text.bytes();
    let mut out = Vec::with_capacity(text.len());
    while let Some(byte) = bytes.next() {
        if byte != b'\\' {
            out.push(byte);
            continue;
        }
        let escaped = match bytes.next()? {
            b'0' => 0,
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            same @ (b'"' | b'\\' | b'\'') => same,
            b'x' => {
                let digits = [bytes.next()?, bytes.next()?];
                u8::from_str_radix(str::from_utf8(&digits).ok()?, 16).ok()?
            }
            _ => return None,
        };
        out.push(escaped);
    }
    Some(out)
}
