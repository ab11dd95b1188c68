//! EBNF in the styles of ISO, Wirth and the W3C. Each option, repetition and group becomes a non-terminal of its own.
//! Repetitions recurse on the right, which suits LL and LR alike.

use super::builder::{GrammarBuilder, Name, Production};
use super::words::{Lexer, angled};
use super::{ARROWS, bnf, is_empty_word};
use crate::Outcome;
use crate::cursor::TextCursor;
use crate::typography::{BARS, Quotation, STARS, closing_quotes, is_prime, plain};
use limpide_source::Diagnostic;
use rustc_hash::FxHashSet;

type Alternatives = Vec<Vec<Name>>;

const CLASS_ADVICE: &str = "list the alternatives, or name a token: '%token DIGIT [0-9]'";

struct EbnfReader<'a> {
    cursor: TextCursor<'a>,
    /// Every word of the file, which no new name may equal.
    words: FxHashSet<&'a str>,
    /// The left sides, as a keyboard types them. They tell where a name with a prime or with spaces ends.
    lefts: FxHashSet<String>,
    /// The rule being read, and how many names it has given out.
    left: Name,
    count: usize,
    helpers: Vec<Production>,
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// What stands before the `=` or arrow of each line. ISO's names have spaces, but its rules have terminators.
fn left_sides(text: &str) -> FxHashSet<String> {
    let mut lefts = FxHashSet::default();
    let mut follows_terminator = true;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let after = line.trim_start_matches(|it| is_name_part(it) || is_prime(it) || it == ' ');
        let left = line[..line.len() - after.len()].trim_end();
        let is_head =
            after.starts_with(['=', ':']) || ARROWS.iter().any(|arrow| after.starts_with(arrow));
        if is_head
            && left.starts_with(char::is_alphabetic)
            && (follows_terminator || !left.contains(' '))
        {
            lefts.insert(plain(left));
        }
        follows_terminator = line.ends_with([';', '.']) || line.ends_with("*)");
    }
    lefts
}

/// Refuses the W3C's `[a-z]` and ISO's `3 * x`, which would read as an option and as a repetition.
fn refuse_class_or_count(mut cursor: TextCursor) -> Outcome<()> {
    let start = cursor;
    if cursor.eat("[") {
        let is_negated = cursor.eat("^") || cursor.eat("#x");
        let word = cursor
            .take_while(|it| is_name_part(it) || it == '-')
            .as_bytes();
        // `[if-part]` is an option, and `[a-zA-Z_]` a class.
        let is_class = matches!(word, [low, b'-', high, more @ ..]
            if low < high && (more.contains(&b'-') || !more.iter().any(u8::is_ascii_alphabetic)));
        if is_negated || is_class {
            return Err(start.advise(
                "a class of characters is not supported in a rule",
                CLASS_ADVICE,
            ));
        }
    } else if !cursor.take_while(|it| it.is_ascii_digit()).is_empty() && cursor.eat(" *") {
        return Err(counted_repetition(start));
    }
    Ok(())
}

/// Refuses the `{3}` or `{1,3}` that touches a term, which would read as a repetition of digits.
fn refuse_braced_count(mut cursor: TextCursor) -> Outcome<()> {
    let start = cursor;
    let is_count = cursor.eat("{")
        && !cursor
            .take_while(|it| it.is_ascii_digit() || it == ',')
            .is_empty()
        && cursor.eat("}");
    if is_count {
        Err(counted_repetition(start))
    } else {
        Ok(())
    }
}

fn counted_repetition(at: TextCursor) -> Box<Diagnostic> {
    at.advise(
        "a counted repetition is not supported",
        "write the symbol that many times",
    )
}

pub(super) fn read(cursor: TextCursor, builder: &mut GrammarBuilder) -> Outcome<()> {
    let words = cursor.rest.split(|it| !is_name_part(it)).collect();
    let mut reader = EbnfReader {
        cursor,
        words,
        lefts: left_sides(cursor.rest),
        left: Name::new("", cursor.at),
        count: 0,
        helpers: Vec::new(),
    };
    let mut directives = Lexer::new(cursor);
    loop {
        reader.skip_space()?;
        directives.cursor = reader.cursor;
        if bnf::directive(&mut directives, builder)? {
            reader.cursor = directives.cursor;
        } else if reader.cursor.rest.is_empty() {
            return Ok(());
        } else {
            let start = reader.cursor;
            reader.left = reader
                .head()?
                .ok_or_else(|| start.expected("a rule, as in 'list = item { \",\" item } ;'"))?;
            let alternatives = reader.alternatives(0)?;
            builder.productions.extend(
                alternatives
                    .into_iter()
                    .map(|it| Production::new(&reader.left, it, start.at)),
            );
            builder.productions.append(&mut reader.helpers);
            let _ = reader.cursor.eat(";") || reader.cursor.eat(".");
        }
    }
}

impl<'a> EbnfReader<'a> {
    fn skip_space(&mut self) -> Outcome<()> {
        loop {
            self.cursor.skip_space()?;
            if self.cursor.peek() == Some('#') && !self.cursor.rest.starts_with("#x") {
                self.cursor.take_line();
            } else if !self.cursor.skip_between("(*", "*)")? {
                return Ok(());
            }
        }
    }

    fn name(&mut self) -> Option<Name> {
        let start = self.cursor;
        if let Some(length) = angled(start.rest) {
            self.cursor.take(length);
        } else if !self.cursor.eat("%empty") {
            while !self.cursor.take_while(is_name_part).is_empty()
                && self
                    .cursor
                    .rest
                    .strip_prefix('-')
                    .is_some_and(|it| it.starts_with(is_name_part))
            {
                self.cursor.take(1);
            }
        }
        if self.cursor.at == start.at {
            return None;
        }
        self.extend_to_left_side(start);
        let text = self.cursor.since(start);
        let is_angled = angled(text).is_some();
        Some(Name::new(
            if is_angled {
                text.to_owned()
            } else {
                text.replace(' ', "_")
            },
            start.at,
        ))
    }

    /// Goes on over primes and words, as far as they make the name of a rule: `E'`, `natural number`.
    fn extend_to_left_side(&mut self, start: TextCursor<'a>) {
        const MOST_PIECES: usize = 8;
        let mut ahead = self.cursor;
        for _ in 0..MOST_PIECES {
            if ahead.peek().is_some_and(is_prime) {
                ahead.take_char();
            } else if !ahead.eat(" ") || ahead.take_while(is_name_part).is_empty() {
                return;
            }
            if self.lefts.contains(&plain(ahead.since(start))) {
                self.cursor = ahead;
            }
        }
    }

    /// Reads `name =`, or nothing.
    fn head(&mut self) -> Outcome<Option<Name>> {
        let start = self.cursor;
        let name = self.name();
        self.skip_space()?;
        if name.is_some()
            && ARROWS
                .iter()
                .chain(&[":=", "=", ":"])
                .any(|sign| self.cursor.eat(sign))
        {
            return Ok(name);
        }
        self.cursor = start;
        Ok(None)
    }

    /// alternatives → {term [","]} {"|" {term [","]}}
    fn alternatives(&mut self, depth: usize) -> Outcome<Alternatives> {
        self.cursor.within_depth(depth)?;
        let mut all = Vec::new();
        let mut current = Vec::new();
        loop {
            self.skip_space()?;
            let start = self.cursor;
            if start.rest.starts_with("..") || start.peek() == Some('…') {
                return Err(start.advise("a range is not supported", CLASS_ADVICE));
            }
            let is_directive = start.peek() == Some('%') && !start.rest.starts_with("%empty");
            if matches!(start.peek(), None | Some(';' | '.' | ')' | ']' | '}'))
                || is_directive
                || self.head()?.is_some()
            {
                self.cursor = start;
                all.push(current);
                return Ok(all);
            } else if start.rest.starts_with(BARS) {
                self.cursor.take_char();
                all.push(std::mem::take(&mut current));
            } else if !self.cursor.eat(",") {
                current.extend(self.term(depth)?);
            }
        }
    }

    /// term → (name | quoted | "(" alternatives ")" | "[" alternatives "]" | "{" alternatives "}") {"?" | "*" | "+"}
    fn term(&mut self, depth: usize) -> Outcome<Vec<Name>> {
        let start = self.cursor;
        refuse_class_or_count(start)?;
        let mut term = match start.peek() {
            Some(open @ ('(' | '[' | '{')) => {
                self.cursor.take(1);
                let inside = self.alternatives(depth + 1)?;
                let close = [")", "]", "}"]["([{".find(open).unwrap_or(0)];
                if !self.cursor.eat(close) {
                    return Err(self
                        .cursor
                        .expected(&format!("'{close}'"))
                        .note(start.at, "it opens here")
                        .into());
                }
                if open == '(' {
                    inside
                } else {
                    self.optional(inside, open == '{')
                }
            }
            Some(quote) if closing_quotes(quote).is_some() => {
                let quotation = Quotation::at_start(start.rest)
                    .ok_or_else(|| start.error("this quote is not closed on its line"))?;
                self.cursor.take(quotation.length);
                let name = Name {
                    is_quoted: true,
                    ..Name::new(quotation.inside, start.at)
                };
                vec![Vec::from_iter((!name.text.is_empty()).then_some(name))]
            }
            _ => {
                let advice = "put a terminal in quotes; for a class of characters, write '%token NAME PATTERN'";
                let name = self
                    .name()
                    .ok_or_else(|| start.expected("a symbol").help(advice))?;
                vec![Vec::from_iter((!is_empty_word(&name.text)).then_some(name))]
            }
        };
        refuse_braced_count(self.cursor)?;
        loop {
            self.skip_space()?;
            match self.cursor.peek() {
                Some('?') => term = self.optional(term, false),
                Some(star) if STARS.contains(&star) => term = self.optional(term, true),
                Some('+') => {
                    let once = self.sequence(term);
                    term = self.optional(vec![once.clone()], true);
                    term[0].splice(..0, once);
                    term = vec![vec![self.define(term, false)]];
                }
                _ => return Ok(self.sequence(term)),
            }
            self.cursor.take_char();
        }
    }

    fn sequence(&mut self, mut alternatives: Alternatives) -> Vec<Name> {
        if alternatives.len() == 1 {
            alternatives.remove(0)
        } else {
            vec![self.define(alternatives, false)]
        }
    }

    fn optional(&mut self, alternatives: Alternatives, repeats: bool) -> Alternatives {
        let name = self.define(alternatives, repeats);
        self.helpers
            .push(Production::new(&name, Vec::new(), name.at));
        vec![vec![name]]
    }

    /// A new non-terminal. If it `repeats`, each of its alternatives ends with itself.
    fn define(&mut self, alternatives: Alternatives, repeats: bool) -> Name {
        let stem = self
            .left
            .text
            .trim_matches(['<', '>', '⟨', '⟩'])
            .replace(is_prime, "")
            .replace([' ', '-'], "_");
        let text = loop {
            self.count += 1;
            let text = format!("{stem}_{}", self.count);
            if !self.words.contains(&*text) {
                break text;
            }
        };
        let name = Name::new(text, self.left.at);
        for mut right in alternatives {
            if repeats {
                right.push(name.clone());
            }
            self.helpers.push(Production::new(&name, right, name.at));
        }
        name
    }
}
