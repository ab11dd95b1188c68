//! How a pattern is written. Quotes, spaces and words have two uses in token rules, and the pattern shows which:
//!
//! ```text
//! STRING  "[^"]*"            quotes are characters: a pattern stands between them
//! HEX     "0x"[0-9a-f]+      quotes mark text, as in Lex
//! ELSEIF  else if            a space is a character
//! RELOP   < | <= | >         spaces are layout
//! ```

use crate::typography::{BARS, DOUBLE_QUOTES, Quotation, STARS, closing_quotes};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Dialect {
    /// One pattern, with no others to name.
    #[default]
    Alone,
    TokenRule,
    Flex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PatternNotation {
    pub dialect: Dialect,
    /// `"a*"` is those two characters.
    pub has_quoted_text: bool,
    /// Spaces mean nothing.
    pub has_layout: bool,
    /// `digit` is `{digit}`.
    pub has_bare_names: bool,
    pub ignores_case: bool,
    pub dot_matches_all: bool,
}

impl PatternNotation {
    pub fn of_token_rule(text: &str) -> PatternNotation {
        let quoted = quoted_parts(text, &DOUBLE_QUOTES).unwrap_or_default();
        let has_quoted_text =
            !quoted.is_empty() && !quoted.iter().any(|it| looks_like_pattern(it.text));
        let words: Vec<&str> = text.split(' ').collect();
        let has_phrase = words
            .windows(2)
            .any(|it| it[0].ends_with(is_name_part) && it[1].starts_with(is_name_part));
        PatternNotation {
            dialect: Dialect::TokenRule,
            has_quoted_text,
            has_layout: has_quoted_text || has_spaced_bars(text) && !has_phrase,
            ..PatternNotation::default()
        }
    }
}

pub(super) fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A piece of a pattern's text, and its offset.
pub(super) struct Excerpt<'a> {
    pub offset: usize,
    pub text: &'a str,
}

/// The texts of `"<="`, or of `"<" | "<="`, if that is all of the pattern.
pub(super) fn literal_choices(mut text: &str) -> Option<Vec<&str>> {
    let mut choices = Vec::new();
    loop {
        let quotation = Quotation::at_start(text).filter(|it| !it.inside.contains('\\'))?;
        choices.push(quotation.inside);
        let rest = text[quotation.length..].trim_start();
        if rest.is_empty() {
            return Some(choices);
        }
        let next = rest.strip_prefix(BARS)?.trim_start();
        // In `"."|'.'`, the quotes are what tells the choices apart.
        if next.chars().next() != text.chars().next() {
            return None;
        }
        text = next;
    }
}

/// The length of the escape, class or other character that the text starts with.
fn unit_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    match characters.next() {
        Some((_, '\\')) => _ = characters.next(),
        Some((_, '[')) => {
            let first_member = 1 + usize::from(text.starts_with("[^"));
            while let Some((offset, member)) = characters.next() {
                match member {
                    '\\' => _ = characters.next(),
                    ']' if offset > first_member => break,
                    _ => {}
                }
            }
        }
        _ => {}
    }
    characters.offset()
}

/// The length of the quotation that the text starts with, if it is closed. A backslash escapes a quote.
fn quotation_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices();
    let closers = closing_quotes(characters.next()?.1)?;
    loop {
        match characters.next()?.1 {
            '\\' => _ = characters.next(),
            close if closers.contains(&close) => return Some(characters.offset()),
            _ => {}
        }
    }
}

/// What stands between these quotes, if they mark text. None if they do not pair up.
pub(super) fn quoted_parts<'a>(text: &'a str, quotes: &[char]) -> Option<Vec<Excerpt<'a>>> {
    let mut parts = Vec::new();
    let mut offset = 0;
    while offset < text.len() {
        let rest = &text[offset..];
        if rest.starts_with(quotes) {
            let length = quotation_length(rest)?;
            let mut inside = rest[..length].chars();
            inside.next();
            inside.next_back();
            parts.push(Excerpt {
                offset,
                text: inside.as_str(),
            });
            offset += length;
        } else {
            offset += unit_length(rest);
        }
    }
    Some(parts)
}

/// Whether a text between quotes is more likely a pattern than meant as it stands.
pub(super) fn looks_like_pattern(text: &str) -> bool {
    const MARKS: [&str; 15] = [
        "[^", ".*", ".+", ")*", ")+", ")?", r"\\.", r"\\?", r"\d", r"\w", r"\s", r"\D", r"\W",
        r"\S", r"\p",
    ];
    let encloses = |open, close| {
        let after = text.split_once(open).map(|it| it.1);
        after
            .and_then(|it| it.find(close))
            .is_some_and(|length| length > 0)
    };
    let repeats_a_letter = text
        .trim_end_matches(['*', '+', '?'])
        .ends_with(is_name_part)
        && text.ends_with(['*', '+'])
        && !text.ends_with("++");
    text.is_empty()
        || MARKS.iter().any(|mark| text.contains(mark))
        || encloses('[', ']')
        || encloses('{', '}')
        || encloses(')', '(')
        || text.len() > 2 && encloses('(', '|')
        || repeats_a_letter
}

/// The text with a NUL for each byte of its escapes, classes and quoted parts, so that only its structure is left.
pub(super) fn skeleton(text: &str, notation: PatternNotation) -> String {
    let mut skeleton = String::new();
    while skeleton.len() < text.len() {
        let rest = &text[skeleton.len()..];
        let is_quoted = notation.has_quoted_text && rest.starts_with(DOUBLE_QUOTES);
        let quotation = is_quoted.then(|| quotation_length(rest)).flatten();
        let length = quotation.unwrap_or_else(|| unit_length(rest));
        if is_quoted || rest.starts_with(['\\', '[']) {
            skeleton.extend(std::iter::repeat_n('\0', length));
        } else {
            skeleton.push_str(&rest[..length]);
        }
    }
    skeleton
}

/// As in `a | b`, and unlike `\t| |\n`.
pub(super) fn has_spaced_bars(text: &str) -> bool {
    let skeleton = skeleton(text, PatternNotation::default());
    let options: Vec<&str> = skeleton.split(BARS).collect();
    let is_blank = |option: &str| option.trim_matches([' ', '(', ')', '*', '+']).is_empty();
    let is_spaced = |pair: &[&str]| pair[0].ends_with(' ') && pair[1].starts_with(' ');
    options.len() > 1 && options.windows(2).all(is_spaced) && !options.into_iter().any(is_blank)
}

/// The words of a pattern that are not in braces.
pub(super) fn bare_words(text: &str, notation: PatternNotation) -> Vec<Excerpt<'_>> {
    let skeleton = skeleton(text, notation);
    let mut words = Vec::new();
    let mut offset = 0;
    for piece in skeleton.split_inclusive(|it| !is_name_part(it)) {
        let word = piece.trim_end_matches(|it| !is_name_part(it));
        if !word.is_empty() && !piece.ends_with('}') {
            words.push(Excerpt {
                offset,
                text: &text[offset..offset + word.len()],
            });
        }
        offset += piece.len();
    }
    words
}

/// Whether the text after a word repeats it, as in `digit+` and `(letter | digit)*`.
pub(super) fn repeats_word_before(rest: &str) -> bool {
    let is_repetition = |it: &str| {
        it.trim_start()
            .starts_with(|it| STARS.contains(&it) || "+⁺".contains(it))
    };
    let past_choices =
        rest.trim_start_matches(|it| is_name_part(it) || it == ' ' || BARS.contains(&it));
    is_repetition(rest) || past_choices.strip_prefix(')').is_some_and(is_repetition)
}
