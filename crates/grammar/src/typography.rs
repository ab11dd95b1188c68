//! What a book, a slide or a word processor prints in place of what a keyboard types.

pub(crate) const EPSILONS: [char; 11] = ['ε', 'ϵ', 'ɛ', 'Ɛ', 'ℇ', '𝛆', '𝛜', '𝜀', '𝜖', '𝜺', '𝝐'];
pub(crate) const BARS: [char; 5] = ['|', '∣', '│', '｜', '¦'];
pub(crate) const STARS: [char; 4] = ['*', '∗', '⁎', '＊'];
pub(crate) const DASHES: [char; 6] = ['-', '−', '–', '—', '‐', '‑'];
pub(crate) const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];
pub(crate) const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];
pub(crate) const ELLIPSES: [&str; 5] = ["...", "…", "⋯", "···", "· · ·"];
const PRIMES: [char; 7] = ['\'', '’', '‘', '′', 'ʹ', 'ʼ', '´'];
const INVISIBLE: [char; 5] = ['\u{ad}', '\u{200b}', '\u{200e}', '\u{2060}', '\u{feff}'];

pub(crate) fn is_prime(character: char) -> bool {
    PRIMES.contains(&character) || matches!(character, '″' | '‴')
}

pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || INVISIBLE.contains(&character)
}

/// As a keyboard types it: `E'` for `E’` and `E′`, `*` for `∗`, `E` for `𝐸`.
pub(crate) fn plain(text: &str) -> String {
    let mut typed = String::new();
    for character in text.chars() {
        match character {
            '″' => typed.push_str("''"),
            '‴' => typed.push_str("'''"),
            'ﬁ' => typed.push_str("fi"),
            'ﬂ' => typed.push_str("fl"),
            // Thirteen mathematical alphabets, each of 26 capitals and 26 small letters.
            '𝐀'..='𝚣' => {
                let index = (character as usize - '𝐀' as usize) % 52;
                typed.extend(('A'..='Z').chain('a'..='z').nth(index));
            }
            _ if INVISIBLE.contains(&character) => {}
            _ => {
                let families: [&[char]; 4] = [&PRIMES, &STARS, &DASHES, &BARS];
                let family = families.into_iter().find(|it| it.contains(&character));
                typed.push(family.map_or(character, |it| it[0]));
            }
        }
    }
    typed
}

/// The marks that can close the quotation that this one opens.
pub(crate) fn closing_quotes(open: char) -> Option<&'static [char]> {
    match open {
        '\'' => Some(&SINGLE_QUOTES[..1]),
        '"' => Some(&DOUBLE_QUOTES[..1]),
        _ if SINGLE_QUOTES.contains(&open) => Some(&SINGLE_QUOTES),
        _ if DOUBLE_QUOTES.contains(&open) => Some(&DOUBLE_QUOTES),
        _ => None,
    }
}

/// A text in quotes that close on its line. It knows no escapes.
pub(crate) struct Quotation<'a> {
    pub inside: &'a str,
    /// With the quotes.
    pub length: usize,
}

impl<'a> Quotation<'a> {
    /// The one that the text starts with.
    pub fn at_start(text: &'a str) -> Option<Quotation<'a>> {
        let open = text.chars().next()?;
        let closers = closing_quotes(open)?;
        let rest = &text[open.len_utf8()..];
        let mut characters = rest.char_indices().take_while(|it| it.1 != '\n');
        let (end, close) = characters.find(|it| closers.contains(&it.1))?;
        Some(Quotation {
            inside: &rest[..end],
            length: open.len_utf8() + end + close.len_utf8(),
        })
    }
}

/// Whether `first | … | last` is a list of characters: both are digits, capitals or small letters.
pub(crate) fn is_range(first: char, last: char) -> bool {
    let kinds = ['0'..='9', 'A'..='Z', 'a'..='z'];
    first < last
        && kinds
            .iter()
            .any(|it| it.contains(&first) && it.contains(&last))
}
