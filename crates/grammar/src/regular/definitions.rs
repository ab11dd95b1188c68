//! Regular definitions: the patterns that `{name}` stands for. Each is parsed when it is first used.

use super::Pattern;
use super::notation::{Dialect, PatternNotation, literal_choices};
use super::pattern::{PatternKind, PatternParser};
use crate::cursor::TextCursor;
use crate::{Outcome, error};
use limpide_source::{Loc, Stage};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct PatternText<'a> {
    pub cursor: TextCursor<'a>,
    pub notation: PatternNotation,
}

#[derive(Clone)]
pub(super) struct DefinitionExpansion {
    pub pattern: Arc<Pattern>,
    pub height: usize,
}

pub(super) struct ParsedPattern<'a> {
    pub pattern: Pattern,
    /// The definitions that it names.
    pub uses: Vec<&'a str>,
    deepest: usize,
}

#[derive(Default)]
pub(super) struct RegularDefinitions<'a> {
    /// Several rules may have one name, which then stands for any of them.
    texts: FxHashMap<&'a str, Vec<PatternText<'a>>>,
    /// By the notation at the place of use, since the flags of flex reach into a definition.
    expansions: FxHashMap<(&'a str, PatternNotation), DefinitionExpansion>,
    /// Those that are being parsed.
    open: Vec<&'a str>,
}

impl<'a> RegularDefinitions<'a> {
    pub fn define(&mut self, name: &'a str, text: PatternText<'a>) {
        self.texts.entry(name).or_default().push(text);
    }

    pub fn has(&self, name: &str) -> bool {
        self.texts.contains_key(name)
    }

    /// Whether a word of the pattern at `at` is the name of an earlier one, and no keyword as in `if -> if`.
    pub fn is_named_before(&self, word: &str, at: Loc) -> bool {
        self.texts.get(word).is_some_and(|texts| {
            let first = texts[0].cursor;
            first.at < at && first.rest.trim_matches(['"', '\'']) != word
        })
    }

    pub fn parse(&mut self, text: PatternText<'a>, depth: usize) -> Outcome<ParsedPattern<'a>> {
        if text.notation.dialect == Dialect::TokenRule
            && let Some(choices) = literal_choices(text.cursor.rest)
        {
            let pattern = match choices[..] {
                [only] => Pattern::literal(only),
                _ => Pattern::of(PatternKind::Choice(
                    choices.into_iter().map(Pattern::literal).collect(),
                )),
            };
            return Ok(ParsedPattern {
                pattern,
                uses: Vec::new(),
                deepest: depth,
            });
        }
        let mut parser = PatternParser::new(text.cursor, text.notation, self);
        Ok(ParsedPattern {
            pattern: parser.whole(depth)?,
            uses: parser.uses,
            deepest: parser.deepest.max(depth),
        })
    }

    /// For a use at `at`, in a pattern of this notation and at this depth.
    pub fn expand(
        &mut self,
        name: &'a str,
        at: Loc,
        notation: PatternNotation,
        depth: usize,
    ) -> Outcome<DefinitionExpansion> {
        if let Some(known) = self.expansions.get(&(name, notation)) {
            return Ok(known.clone());
        }
        let Some(texts) = self.texts.get(name).cloned() else {
            let advice = match notation.dialect {
                Dialect::Alone => {
                    "only token rules can name one another; write \\{ for the character"
                }
                _ => "define it on a line of its own, or write \\{ for the character",
            };
            return Err(
                error(Stage::Semantic, at, format!("no pattern is named {name}"))
                    .help(advice)
                    .into(),
            );
        };
        if self.open.contains(&name) {
            let advice =
                "a regular definition cannot be recursive: repeat with * or +, or write a grammar";
            return Err(
                error(Stage::Semantic, at, format!("{name} is defined by itself"))
                    .help(advice)
                    .into(),
            );
        }
        self.open.push(name);
        let mut choices = Vec::new();
        let mut deepest = depth;
        for mut text in texts {
            if notation.dialect == Dialect::Flex {
                text.notation = notation;
            }
            let parsed = self.parse(text, depth)?;
            deepest = deepest.max(parsed.deepest);
            choices.push(parsed.pattern);
        }
        self.open.pop();
        let pattern = match choices.len() {
            1 => choices.remove(0),
            _ => Pattern::of(PatternKind::Choice(choices)),
        };
        let expansion = DefinitionExpansion {
            pattern: Arc::new(pattern),
            height: 1 + deepest - depth,
        };
        self.expansions.insert((name, notation), expansion.clone());
        Ok(expansion)
    }
}
