//! The tokens of three-address code. Signs that books typeset (`←`, `≤`, `×`) become their ASCII forms here.

use super::spelling::is_name_part;
use limpide_source::{Diagnostic, Loc, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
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
pub(super) struct Token<'a> {
    pub kind: Kind,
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
    let ends = |c: char| {
        let in_exponent =
            matches!((previous, c), ('e' | 'E', '+' | '-')) && !text.starts_with("0x");
        previous = c;
        !is_name_part(c) && !in_exponent
    };
    text.find(ends).unwrap_or(text.len())
}

fn string_length(text: &str) -> Option<usize> {
    let mut escaped = false;
    let end = text[1..].find(|c| {
        let closes = c == '\n' || c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    })?;
    text[1 + end..].starts_with('"').then_some(end + 2)
}

/// What the reader puts in the place of a byte that is not UTF-8.
const STRAY: char = '\x1a';

/// The list ends with [`Kind::End`]. With `start` at [`Loc::NONE`], no token has a position.
pub(super) fn tokens(source: &str, start: Loc) -> Result<Vec<Token<'_>>, Diagnostic> {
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
            tokens.push(Token { kind, text, at });
            str::len(text)
        };
        let length = match first {
            '\n' | ';' => push(Kind::Separator, &rest[..1]),
            _ if first.is_whitespace() => first.len_utf8(),
            '0'..='9' => push(Kind::Number, &rest[..number_length(rest)]),
            _ if first != '.' && is_name_part(first) => push(
                Kind::Word,
                &rest[..rest.find(|c| !is_name_part(c)).unwrap_or(rest.len())],
            ),
            '"' => {
                let length = string_length(rest)
                    .ok_or_else(|| error("the string is not closed on its line".into()))?;
                if rest[..length].contains(STRAY) {
                    return Err(not_utf8());
                }
                push(Kind::String, &rest[1..length - 1]) + 2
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
                    push(Kind::Sign, sign);
                    written.len()
                } else if let Some(sign) =
                    LONG_SIGNS.into_iter().find(|sign| rest.starts_with(sign))
                {
                    push(Kind::Sign, sign)
                } else if SHORT_SIGNS.contains(first) {
                    push(Kind::Sign, &rest[..1])
                } else {
                    return Err(error(format!("illegal character {first:?}")));
                }
            }
        };
        rest = &rest[length..];
    }
    let at = tokens.last().map_or(start, |last| last.at);
    tokens.push(Token {
        kind: Kind::End,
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
        out.push(match (byte == b'\\').then(|| bytes.next()) {
            None => byte,
            Some(Some(b'0')) => 0,
            Some(Some(b'n')) => b'\n',
            Some(Some(b't')) => b'\t',
            Some(Some(b'r')) => b'\r',
            Some(Some(same @ (b'"' | b'\\' | b'\''))) => same,
            Some(Some(b'x')) => {
                u8::from_str_radix(str::from_utf8(&[bytes.next()?, bytes.next()?]).ok()?, 16)
                    .ok()?
            }
            Some(_) => return None,
        });
    }
    Some(out)
}
