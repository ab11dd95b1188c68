//! Text for a terminal. Colours are always written; the stream that prints them drops them off a terminal.

use anstyle::{AnsiColor, Style};
use std::borrow::Cow;
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const LABEL: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();

/// `text` in a style, on one line.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// Spells out control characters, which a terminal would obey and XML forbids. A tab becomes a space.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_special = |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    if !text.contains(is_special) {
        return text.into();
    }
    let mut result = String::new();
    for character in text.chars() {
        match character {
            '\t' => result.push(' '),
            _ if is_special(character) => result.extend(character.escape_default()),
            _ => result.push(character),
        }
    }
    result.into()
}

/// The columns that [`printable`] text takes.
pub fn width(text: &str) -> usize {
    printable(text).width()
}

/// Text as the content of an XML or HTML element, or as a quoted attribute.
pub fn markup(text: &str) -> String {
    let text = printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}
