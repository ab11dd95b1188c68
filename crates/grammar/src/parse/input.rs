//! The input as terminals. A terminal that has no token rule is matched by its own spelling, so a list of terminals
//! and a text with token rules go through the same scanner.

use crate::regular::{Pattern, Scanner, TokenRule};
use crate::{Grammar, Sym};
use limpide_source::{Diagnostic, Loc};
use rustc_hash::FxHashMap;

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
        let named: Vec<_> = rules
            .iter()
            .map(|rule| by_name.get(&*rule.name).copied())
            .collect();
        let unnamed = |pattern, is_skipped| TokenRule {
            name: String::new(),
            pattern,
            is_skipped,
            at: Loc::NONE,
        };
        let literals = grammar
            .terminals()
            .filter(|it| !named.contains(&Some(*it)))
            .flat_map(spellings);
        let (mut all, mut terminals): (Vec<_>, Vec<_>) = literals
            .map(|(text, terminal)| (unnamed(Pattern::literal(text), false), Some(terminal)))
            .unzip();
        all.extend_from_slice(rules);
        terminals.extend(named);
        all.push(unnamed(
            Pattern::parse(r"\s", Loc::NONE).expect("the pattern is well formed"),
            true,
        ));

        let (tokens, errors) = Scanner::new(all)
            .map_err(|error| vec![*error])?
            .scan(text, start);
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
            terminal: terminals[it.rule],
            text: it.text,
            at: it.at,
        });
        Ok(ParserInput {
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
