//! The parts of a pattern that stand for one character: classes and escapes.

use super::CharSet;
use super::pattern::PatternParser;
use crate::Outcome;
use crate::typography::DASHES;

/// POSIX's `[:name:]`, in ASCII.
fn named_class(name: &str) -> Option<CharSet> {
    let ranges: &[(char, char)] = match name {
        "alnum" => &[('0', '9'), ('A', 'Z'), ('a', 'z')],
        "alpha" => &[('A', 'Z'), ('a', 'z')],
        "blank" => &[('\t', '\t'), (' ', ' ')],
        "cntrl" => &[('\0', '\x1f'), ('\x7f', '\x7f')],
        "digit" => &[('0', '9')],
        "graph" => &[('!', '~')],
        "lower" => &[('a', 'z')],
        "print" => &[(' ', '~')],
        "punct" => &[('!', '/'), (':', '@'), ('[', '`'), ('{', '~')],
        "space" => &[('\t', '\r'), (' ', ' ')],
        "upper" => &[('A', 'Z')],
        "xdigit" => &[('0', '9'), ('A', 'F'), ('a', 'f')],
        _ => return None,
    };
    Some(CharSet::of(ranges))
}

impl PatternParser<'_, '_> {
    pub fn in_either_case(&self, set: CharSet) -> CharSet {
        if self.notation.ignores_case {
            set.in_either_case()
        } else {
            set
        }
    }

    /// After `[`. In flex, classes may be joined by `{-}` and `{+}`.
    pub fn classes(&mut self, from: usize) -> Outcome<CharSet> {
        let mut set = self.class(from)?;
        while self.is_flex() {
            if self.cursor.eat("{+}[") {
                set = CharSet::union([&set, &self.class(from)?]);
            } else if self.cursor.eat("{-}[") {
                set = CharSet::union([&set.complement(), &self.class(from)?]).complement();
            } else {
                break;
            }
        }
        Ok(set)
    }

    fn class(&mut self, from: usize) -> Outcome<CharSet> {
        let is_negated = self.cursor.eat("^");
        let mut sets = Vec::new();
        while sets.is_empty() || !self.cursor.eat("]") {
            sets.push(self.range(from)?);
        }
        let set = self.in_either_case(CharSet::union(&sets));
        Ok(if is_negated { set.complement() } else { set })
    }

    /// range → member ["-" member]
    fn range(&mut self, class: usize) -> Outcome<CharSet> {
        let at = self.offset();
        if self.is_flex()
            && let Some(set) = self.high_bytes()
        {
            return Ok(set);
        }
        let first = self.member(class)?;
        let mut ahead = self.cursor.rest.chars();
        let is_range = match (ahead.next(), ahead.next()) {
            (Some('-'), last) => last != Some(']'),
            // A printed dash makes a range only in the likes of `a–z`.
            (Some(dash), Some(last)) if DASHES.contains(&dash) && !self.is_flex() => first
                .only()
                .is_some_and(|first| crate::typography::is_range(first, last)),
            _ => false,
        };
        if !is_range {
            return Ok(first);
        }
        self.cursor.take_char();
        let ends = first.only().zip(self.member(class)?.only());
        let advice = "a range goes upwards, as a-z does; write \\- for the character";
        match ends {
            Some((low, high)) if low <= high => Ok(CharSet::of(&[(low, high)])),
            _ => Err(self.fail(at, "malformed range", advice)),
        }
    }

    fn member(&mut self, class: usize) -> Outcome<CharSet> {
        let at = self.offset();
        if let Some(rest) = self.cursor.rest.strip_prefix("[:")
            && let name = rest.split([':', ']', '\n']).next().unwrap_or_default()
            && rest[name.len()..].starts_with(":]")
        {
            self.cursor.take(name.len() + 4);
            let set = match name.strip_prefix('^') {
                Some(name) => named_class(name).map(|set| set.complement()),
                None => named_class(name),
            };
            let known = "there are alnum, alpha, blank, cntrl, digit, graph, lower, print, punct, space, upper and xdigit";
            return set.ok_or_else(|| self.fail(at, "unknown class", known));
        }
        let next = self.cursor.take_char();
        match next.filter(|&it| it != '\n' || !self.is_flex()) {
            None => Err(self.fail(
                class,
                "this '[' is never closed",
                "write \\[ for the character",
            )),
            Some('\\') => self.escape(),
            Some(other) => Ok(CharSet::single(other)),
        }
    }

    /// After the backslash.
    pub fn escape(&mut self) -> Outcome<CharSet> {
        if self.is_flex() {
            return self.flex_escape();
        }
        let at = self.offset() - 1;
        let shorthand = |letter: char| match letter.to_ascii_lowercase() {
            'd' => CharSet::of(&[('0', '9')]),
            'w' => CharSet::of(&[('0', '9'), ('A', 'Z'), ('a', 'z'), ('_', '_')]),
            _ => CharSet::of(&[('\t', '\r'), (' ', ' ')]),
        };
        let coded = |digits: &str| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
        let set = match self.cursor.take_char() {
            Some(letter @ ('d' | 'w' | 's')) => Some(shorthand(letter)),
            Some(letter @ ('D' | 'W' | 'S')) => Some(shorthand(letter).complement()),
            Some('n') => Some(CharSet::single('\n')),
            Some('r') => Some(CharSet::single('\r')),
            Some('t') => Some(CharSet::single('\t')),
            Some('f') => Some(CharSet::single('\x0c')),
            Some('v') => Some(CharSet::single('\x0b')),
            Some('x') if self.cursor.rest.get(..2).is_some() => {
                coded(self.cursor.take(2)).map(CharSet::single)
            }
            Some('u') => self.braced().and_then(coded).map(CharSet::single),
            Some('p') => match self.braced() {
                Some("Alphabetic") => Some(CharSet::matching(char::is_alphabetic)),
                Some("Number") => Some(CharSet::matching(char::is_numeric)),
                Some("White_Space") => Some(CharSet::matching(char::is_whitespace)),
                _ => None,
            },
            other => other
                .filter(|it| !it.is_ascii_alphanumeric())
                .map(CharSet::single),
        };
        let known = r"there are \n \r \t \f \v \d \w \s \D \W \S \x41 \u{e9} \p{Alphabetic} \p{Number} and \p{White_Space}";
        set.ok_or_else(|| self.fail(at, "unknown escape", known))
    }
}
