//! Where the patterns of flex differ: they end at a space, and have anchors, trailing context, flags and C's escapes.

use super::FlexRule;
use crate::Outcome;
use crate::regular::pattern::{PatternKind, PatternParser};
use crate::regular::{CharSet, Pattern};

impl PatternParser<'_, '_> {
    /// rule → ["^"] choice ["/" choice] ["$"]
    pub(super) fn flex_rule(&mut self, rule: &mut FlexRule) -> Outcome<Pattern> {
        rule.needs_line_start = self.cursor.eat("^");
        let start = self.cursor;
        let pattern = self.choice(0)?;
        if self.cursor.at == start.at {
            let advice = "put a sign in quotes; a comment among the rules must be indented";
            return Err(start.expected("a pattern").help(advice).into());
        }
        let mut context = Vec::new();
        if self.cursor.eat("/") {
            context.push(self.choice(0)?);
        }
        if self.cursor.eat("$") {
            context.push(Pattern::literal("\n"));
        }
        if !context.is_empty() {
            rule.trailing_context = Some(Pattern::of(PatternKind::Sequence(context)));
        }
        match self.cursor.peek() {
            None | Some(' ' | '\t' | '\n') => Ok(pattern),
            Some(_) => Err(self.stray()),
        }
    }

    pub fn is_at_flex_end(&self) -> bool {
        let rest = self.cursor.rest;
        let is_space = |text: &str| text.starts_with([' ', '\t', '\n']);
        // Only the `$` that ends a rule is an anchor.
        is_space(rest) || rest.starts_with('/') || rest.strip_prefix('$').is_some_and(is_space)
    }

    /// After the `(?` of `(?i-s:`.
    pub fn flex_flags(&mut self) -> Outcome<()> {
        let mut is_on = true;
        loop {
            let at = self.offset();
            match self.cursor.take_char() {
                Some(':') => return Ok(()),
                Some('-') => is_on = false,
                Some('i') => self.notation.ignores_case = is_on,
                Some('s') => self.notation.dot_matches_all = is_on,
                Some('x') => self.notation.has_layout = is_on,
                _ => {
                    return Err(self.fail(
                        at,
                        "unknown flag",
                        "there are i, s and x, as in (?i:if)",
                    ));
                }
            }
        }
    }

    /// After the backslash.
    pub fn flex_escape(&mut self) -> Outcome<CharSet> {
        let at = self.offset() - 1;
        let is_coded = self.cursor.rest.starts_with(|it: char| it.is_ascii());
        match self.cursor.take_escape() {
            Some(byte) if is_coded && !byte.is_ascii() => {
                let advice = r"the scanner reads characters: write the character, or [\x80-\xff] for any beyond ASCII";
                Err(self.fail(at, "a single byte beyond ASCII is not supported", advice))
            }
            Some(character) => Ok(CharSet::single(character)),
            None => Err(self.fail(
                at,
                "this backslash escapes nothing",
                r"write \\ for the character",
            )),
        }
    }

    /// Takes the range `\x80-\xff`, which is how flex is told of every character beyond ASCII.
    pub fn high_bytes(&mut self) -> Option<CharSet> {
        let mut after = self.cursor;
        let low = after.eat("\\").then(|| after.take_escape())??;
        let high = after.eat("-\\").then(|| after.take_escape())??;
        if low > '\u{80}' || high != '\u{ff}' {
            return None;
        }
        self.cursor = after;
        Some(CharSet::of(&[(low, char::MAX)]))
    }
}
