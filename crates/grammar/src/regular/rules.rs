//! Token rules, a line each: a name and a pattern. A pattern may use another by its name, as `{digit}`.

use super::Pattern;
use super::definitions::{PatternText, RegularDefinitions};
use super::doubts::doubt;
use super::flex::{self, FlexRule};
use super::notation::{Excerpt, PatternNotation, bare_words, literal_choices, repeats_word_before};
use crate::c_code::require_utf8;
use crate::cursor::TextCursor;
use crate::{Outcome, error, warning};
use limpide_source::{Diagnostic, Loc, Stage};

#[derive(Clone, Debug)]
pub struct TokenRule {
    pub name: String,
    pub pattern: Pattern,
    pub is_skipped: bool,
    pub at: Loc,
    /// The rules that its pattern names. Where it matches the same text as one of them, it wins.
    pub uses: Vec<String>,
    /// What may have been misread.
    pub warning: Option<Diagnostic>,
    pub(crate) flex: Option<FlexRule>,
}

impl TokenRule {
    pub(crate) fn new(name: &str, pattern: Pattern, at: Loc) -> TokenRule {
        TokenRule {
            name: name.to_owned(),
            pattern,
            is_skipped: name.trim_start_matches('%').eq_ignore_ascii_case("skip"),
            at,
            uses: Vec::new(),
            warning: None,
            flex: None,
        }
    }

    /// The name of a token that the rule matched. A flex rule may return the character itself.
    pub fn token_name(&self, text: &str) -> String {
        let is_own_name = self
            .flex
            .as_ref()
            .is_some_and(|it| it.returns_its_character);
        match text.chars().next() {
            Some(first) if is_own_name => format!("{first:?}"),
            _ => self.name.clone(),
        }
    }
}

/// A flex file, if it has a line `%%`. Otherwise one rule a line; those that start with `#` or `//` say nothing.
pub fn read_token_rules(text: &str, start: Loc) -> Outcome<Vec<TokenRule>> {
    let mut cursor = TextCursor {
        rest: text,
        at: start,
    };
    let rules = if text.lines().any(flex::is_separator) {
        flex::read(cursor)?
    } else {
        require_utf8(cursor)?;
        let mut lines = Vec::new();
        while !cursor.rest.is_empty() {
            cursor.take_while(char::is_whitespace);
            let at = cursor.at;
            let line = cursor.take_line();
            if !line.is_empty() && !line.starts_with('#') && !line.starts_with("//") {
                lines.push(TextCursor { rest: line, at });
            }
        }
        read_rule_lines(&lines)?
    };
    if rules.is_empty() {
        return Err(error(Stage::Syntax, start, "there is no token rule")
            .help("write one as 'NUM [0-9]+'")
            .into());
    }
    Ok(rules)
}

struct RuleLine<'a> {
    name: &'a str,
    at: Loc,
    text: PatternText<'a>,
}

impl<'a> RuleLine<'a> {
    /// `NAME PATTERN`, with `=`, `:` or an arrow between them if the writer likes.
    fn read(line: TextCursor<'a>) -> Outcome<RuleLine<'a>> {
        let content = match line.rest.trim_end() {
            // The space that a last backslash escapes is part of the pattern.
            it if it.chars().rev().take_while(|&it| it == '\\').count() % 2 == 1 => {
                line.rest.get(..=it.len()).unwrap_or(it)
            }
            it => it,
        };
        let split = |text| {
            str::split_once(text, char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
        };
        let Some((name, mut pattern)) = split(content) else {
            let advice = "a rule is a name, a space and a pattern: 'NUM [0-9]+'; a flex file has a line with %%";
            return Err(line.advise(format!("the rule '{content}' has no pattern"), advice));
        };
        if let Some(("=" | ":" | ":=" | "::=" | "->" | "-->" | "→" | "⟶", rest)) = split(pattern)
        {
            pattern = rest;
        }
        Ok(RuleLine {
            name: name
                .strip_suffix(':')
                .filter(|it| !it.is_empty())
                .unwrap_or(name),
            at: line.at,
            text: PatternText {
                cursor: TextCursor {
                    rest: pattern,
                    at: line.at.plus(content.len() - pattern.len()),
                },
                notation: PatternNotation::of_token_rule(pattern),
            },
        })
    }

    /// The words of the pattern that are names of earlier rules.
    fn bare_names(&self, definitions: &RegularDefinitions) -> Vec<Excerpt<'a>> {
        let TextCursor { rest, at } = self.text.cursor;
        if literal_choices(rest).is_some() {
            return Vec::new();
        }
        let mut words = bare_words(rest, self.text.notation);
        words.retain(|word| definitions.is_named_before(word.text, at));
        words
    }

    /// `digit+` would otherwise be "digi" and some t's, which nobody means.
    fn repeats_a_bare_name(&self, definitions: &RegularDefinitions) -> bool {
        self.bare_names(definitions).iter().any(|name| {
            let rest = &self.text.cursor.rest[name.offset + name.text.len()..];
            name.text.chars().count() > 1 && repeats_word_before(rest)
        })
    }

    fn doubt(&self, definitions: &RegularDefinitions) -> Option<Diagnostic> {
        let PatternText { cursor, notation } = self.text;
        match self.bare_names(definitions).first() {
            Some(&Excerpt { offset, text }) if !notation.has_bare_names => {
                let message =
                    format!("{text} is read as its letters, and not as the rule of that name");
                let advice =
                    format!("write {{{text}}} for the rule, or \"{text}\" for the letters");
                Some(warning(cursor.at.plus(offset), message).help(advice))
            }
            _ => doubt(cursor, notation),
        }
    }
}

fn definitions_of<'a>(lines: &[RuleLine<'a>]) -> RegularDefinitions<'a> {
    let mut definitions = RegularDefinitions::default();
    for line in lines {
        definitions.define(line.name, line.text);
    }
    definitions
}

/// Each line holds one rule.
pub(crate) fn read_rule_lines(lines: &[TextCursor]) -> Outcome<Vec<TokenRule>> {
    let mut lines = lines
        .iter()
        .map(|&line| RuleLine::read(line))
        .collect::<Outcome<Vec<_>>>()?;
    // Books write `id -> letter ( letter | digit )*`. One such rule shows that the whole file is written so.
    let names = definitions_of(&lines);
    if lines.iter().any(|line| line.repeats_a_bare_name(&names)) {
        for line in &mut lines {
            if !line.bare_names(&names).is_empty() {
                line.text.notation.has_bare_names = true;
                line.text.notation.has_layout = true;
            }
        }
    }
    let mut definitions = definitions_of(&lines);
    let mut rules = Vec::new();
    for line in &lines {
        let parsed = definitions.parse(line.text, 0)?;
        rules.push(TokenRule {
            uses: parsed.uses.into_iter().map(str::to_owned).collect(),
            warning: line.doubt(&definitions),
            ..TokenRule::new(line.name, parsed.pattern, line.at)
        });
    }
    Ok(rules)
}
