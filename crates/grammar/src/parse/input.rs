//! The input as terminals. A terminal that has no token rule is matched by its own spelling, so a list of terminals
//! and a text with token rules go through the same scanner.

use crate::regular::{Pattern, Scanner, Token, TokenRule};
use crate::typography::plain;
use crate::{Grammar, Sym};
use limpide_source::{Diagnostic, Loc, Note};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    /// None for a token that the grammar does not know.
    pub terminal: Option<Sym>,
    pub text: &'a str,
    pub at: Loc,
}

pub struct ParserInput<'a> {
    /// The last is `$`.
    pub lexemes: Vec<Lexeme<'a>>,
    /// The rule behind the first token that the grammar does not know. No parser gets past that one.
    pub stray_rule: Option<Note>,
}

impl<'a> ParserInput<'a> {
    /// Of equally long matches, a spelling wins over the rules. White space that no rule claims is skipped.
    pub fn scan(
        grammar: &Grammar,
        rules: &[TokenRule],
        text: &'a str,
        start: Loc,
    ) -> Result<Self, Vec<Diagnostic>> {
        let spellings = |terminal: Sym| {
            grammar.symbols[terminal]
                .spellings
                .iter()
                .map(move |it| (&**it, terminal))
        };
        let by_name: FxHashMap<_, _> = grammar.terminals().flat_map(spellings).collect();
        // On paper, an input often ends with `$`, and the empty one is `ε`.
        let marks = ["$", "ε"]
            .into_iter()
            .filter(|mark| rules.is_empty() && by_name.keys().all(|it| !it.contains(mark)));
        let text = marks.fold(text, |text, mark| {
            text.trim_end().strip_suffix(mark).unwrap_or(text)
        });
        let mut all = Vec::new();
        let mut literals = Vec::new();
        // A flex file is the whole scanner.
        if rules.iter().all(|rule| rule.flex.is_none()) {
            let named: FxHashSet<Sym> = rules
                .iter()
                .filter_map(|rule| by_name.get(&*rule.name).copied())
                .collect();
            let unnamed = grammar.terminals().filter(|it| !named.contains(it));
            literals.extend(
                unnamed
                    .flat_map(spellings)
                    .map(|(text, terminal)| (text.to_owned(), terminal)),
            );
        }
        if rules.is_empty() {
            literals.extend(printed_spellings(&by_name, text));
        }
        for (text, _) in &literals {
            all.push(TokenRule::new("", Pattern::literal(text), Loc::NONE));
        }
        // A rule that the grammar does not know, and that others are made of, is only a definition.
        let parts: FxHashSet<&String> = rules.iter().flat_map(|rule| &rule.uses).collect();
        let is_token = |rule: &&TokenRule| {
            rule.is_skipped || by_name.contains_key(&*rule.name) || !parts.contains(&rule.name)
        };
        all.extend(rules.iter().filter(is_token).cloned());
        let space = Pattern::parse(r"\s", Loc::NONE).expect("the pattern is well formed");
        all.push(TokenRule::new("skip", space, Loc::NONE));

        let scanner = Scanner::new(all).map_err(|error| vec![*error])?;
        let terminal_of = |token: &Token| match literals.get(token.rule) {
            Some(&(_, terminal)) => Some(terminal),
            None => {
                let name = scanner.rules[token.rule].token_name(token.text);
                let unquoted = name.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
                by_name
                    .get(&*name)
                    .or_else(|| by_name.get(unquoted?))
                    .copied()
            }
        };
        let (tokens, errors) = scanner.scan(text, start);
        if !errors.is_empty() {
            let advice =
                "write terminals of the grammar, or give token rules with %token or --tokens";
            return Err(errors
                .into_iter()
                .map(|it| {
                    if rules.is_empty() {
                        it.help(advice)
                    } else {
                        it
                    }
                })
                .collect());
        }
        let end = tokens
            .last()
            .map_or(start, |last| last.at.plus(last.text.len()));
        let lexemes = tokens.iter().map(|it| Lexeme {
            terminal: terminal_of(it),
            text: it.text,
            at: it.at,
        });
        let stray_rule = tokens
            .iter()
            .find(|it| terminal_of(it).is_none())
            .map(|token| {
                let rule = &scanner.rules[token.rule];
                let name = rule.token_name(token.text);
                Note {
                    at: rule.at,
                    message: format!("it is the token {name}, which is no terminal of the grammar"),
                }
            });
        Ok(ParserInput {
            stray_rule,
            lexemes: lexemes
                .chain([Lexeme {
                    terminal: Some(Sym::END),
                    text: "",
                    at: end,
                }])
                .collect(),
        })
    }

    /// `$` from the end on.
    pub fn lexeme(&self, position: usize) -> Lexeme<'a> {
        self.lexemes[position.min(self.lexemes.len() - 1)]
    }

    pub(super) fn holds(&self, position: usize, terminal: Sym) -> bool {
        self.lexeme(position).terminal == Some(terminal)
    }
}

/// The characters of an input that are a book's way to print a terminal, as `∗` is for `*`.
fn printed_spellings(by_name: &FxHashMap<&str, Sym>, text: &str) -> Vec<(String, Sym)> {
    let unusual: BTreeSet<char> = text.chars().filter(|it| !it.is_ascii()).collect();
    let spelled = |character: char| {
        let printed = character.to_string();
        let terminal = *by_name.get(&*plain(&printed))?;
        Some((printed, terminal))
    };
    unusual.into_iter().filter_map(spelled).collect()
}
