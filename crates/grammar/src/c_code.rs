//! The C in Bison and flex files: where it ends, and its words.

use crate::Outcome;
use crate::cursor::TextCursor;

/// Stands for a byte that is not UTF-8, as old files have in their comments. It is an error wherever it matters.
pub const FOREIGN_BYTE: char = '\u{1a}';

/// Refuses a text that matters and has a [`FOREIGN_BYTE`].
pub(crate) fn require_utf8(mut text: TextCursor) -> Outcome<()> {
    text.take_while(|it| it != FOREIGN_BYTE);
    match text.peek() {
        Some(_) => Err(text.advise("the text is not UTF-8", "save the file as UTF-8")),
        None => Ok(()),
    }
}

/// Takes a name, a number, a string, a character constant, or else one character. Comments must be skipped already.
pub(crate) fn take_word<'a>(cursor: &mut TextCursor<'a>) -> &'a str {
    let start = *cursor;
    let is_quoted = matches!(cursor.peek(), Some('\'' | '"')) && cursor.take_quoted().is_ok();
    if !is_quoted {
        *cursor = start;
        if cursor
            .take_while(|it| it.is_alphanumeric() || it == '_')
            .is_empty()
        {
            cursor.take_char();
        }
    }
    cursor.since(start)
}

/// Skips `{ ... }`.
pub(crate) fn skip_braces(cursor: &mut TextCursor) -> Outcome<()> {
    let start = *cursor;
    let mut depth = 0;
    loop {
        cursor.skip_space()?;
        match take_word(cursor) {
            "" => return Err(start.error("this '{' is never closed")),
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Ok(());
        }
    }
}

/// Skips `%{ ... %}`, if it is next. A `%}` in a string or a comment does not end it.
pub(crate) fn skip_prologue(cursor: &mut TextCursor) -> Outcome<bool> {
    let start = *cursor;
    if !cursor.eat("%{") {
        return Ok(false);
    }
    loop {
        cursor.skip_space()?;
        if cursor.eat("%}") {
            return Ok(true);
        }
        if take_word(cursor).is_empty() {
            return Err(start.error("this '%{' is never closed"));
        }
    }
}
