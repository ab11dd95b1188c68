//! In plain BNF nearly any word is a terminal, so a mistake or another notation reads as some grammar all the same.
//! These checks name what was more likely meant. Each speaks once, and quotes around a terminal silence it.

use super::builder::{GrammarBuilder, Name, Production, without_index};
use super::conventions::FOREIGN_EPSILONS;
use super::endings::END_MARKS;
use crate::typography::{DOUBLE_QUOTES, SINGLE_QUOTES, is_prime, plain};
use crate::{Outcome, error, warning};
use limpide_source::{Diagnostic, Stage};
use rustc_hash::FxHashSet;

const EBNF_ADVICE: &str = "the name of an EBNF file ends with .ebnf; in plain BNF, put spaces between terminals, or quotes around one";
const SPACE_ADVICE: &str =
    "put spaces between symbols and around '|'; if it is one terminal, put it in quotes";
const EMPTY_WORDS: [&str; 15] = [
    "eps",
    "lambda",
    "Epsilon",
    "EPSILON",
    "empty",
    "<empty>",
    "<epsilon>",
    "(empty)",
    "\\epsilon",
    "\\varepsilon",
    "\\lambda",
    "∅",
    "Ø",
    "€",
    "\u{f065}",
];

struct Suspicion<'a> {
    productions: &'a [Production],
    lefts: FxHashSet<&'a str>,
    has_attributes: bool,
}

/// Returns the warnings for a file of plain BNF. What can only be EBNF is an error.
pub(super) fn of_bnf(builder: &GrammarBuilder) -> Outcome<Vec<Diagnostic>> {
    let suspicion = Suspicion::new(builder);
    suspicion.refuse_ebnf()?;
    let doubts = [
        suspicion
            .foreign_notation()
            .or_else(|| suspicion.missing_spaces()),
        suspicion.ebnf_signs(),
        suspicion.missing_rule(),
        suspicion.ellipsis(),
        suspicion.token_list(builder),
    ];
    Ok(doubts.into_iter().flatten().collect())
}

pub(super) fn of_ebnf(builder: &GrammarBuilder) -> Vec<Diagnostic> {
    let suspicion = Suspicion::new(builder);
    let doubts = [
        suspicion.foreign_notation(),
        suspicion.missing_rule(),
        suspicion.token_list(builder),
    ];
    doubts.into_iter().flatten().collect()
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || is_prime(character)
}

fn is_sign(name: &Name, signs: &[&str]) -> bool {
    !name.is_quoted && signs.contains(&name.text.as_str())
}

/// What a word such as `X*` or `Y)+` repeats, if it has that shape.
pub(super) fn repeated_part(text: &str) -> Option<&str> {
    let stem = text.strip_suffix(['*', '∗', '+', '⁺', '?'])?;
    stem.ends_with(|it| is_name_part(it) || ")]}\"".contains(it))
        .then_some(stem)
}

impl<'a> Suspicion<'a> {
    fn new(builder: &'a GrammarBuilder) -> Self {
        let productions = &builder.productions[..];
        Suspicion {
            productions,
            lefts: productions.iter().map(|it| it.left.text.as_str()).collect(),
            has_attributes: builder.has_attributes(),
        }
    }

    fn is_nonterminal(&self, name: &Name) -> bool {
        let is_label = self.has_attributes && self.lefts.contains(&*without_index(&name.text));
        !name.is_quoted && (self.lefts.contains(&*name.text) || is_label)
    }

    fn unquoted_terminals(&self) -> impl Iterator<Item = &'a Name> {
        let names = self.productions.iter().flat_map(|it| &it.right);
        names.filter(|name| !name.is_quoted && !self.is_nonterminal(name))
    }

    /// `(X Y)*`, `X*` for a non-terminal, and `"x"+`.
    fn refuse_ebnf(&self) -> Outcome<()> {
        for name in self.unquoted_terminals() {
            if let Some(stem) = repeated_part(&name.text)
                && (self.lefts.contains(stem) || stem.ends_with([')', '"']))
            {
                let message = format!("{} is EBNF, but this file is read as plain BNF", name.text);
                return Err(error(Stage::Syntax, name.at, message)
                    .until(name.end)
                    .help(EBNF_ADVICE)
                    .into());
            }
        }
        Ok(())
    }

    /// Brackets and repetitions that could be terminals, but stand as EBNF's would.
    fn ebnf_signs(&self) -> Option<Diagnostic> {
        let names = self.productions.iter().flat_map(|it| &it.right);
        let quotes_its_signs = names.clone().any(|name| name.is_quoted && name.text != "|")
            && self
                .unquoted_terminals()
                .all(|it| it.text.contains(is_name_part) || "()[]{}*+?".contains(&it.text));
        let quotes_parentheses = names.clone().any(|name| name.is_quoted && name.text == "(");
        let suspect = self
            .productions
            .iter()
            .enumerate()
            .find_map(|(index, production)| {
                let next = self
                    .productions
                    .get(index + 1)
                    .filter(|it| it.left.text == production.left.text);
                let right = &production.right;
                let is_ebnf = |place: usize| {
                    let name = &right[place];
                    let before = place.checked_sub(1).map(|it| &right[it]);
                    let after = right.get(place + 1);
                    let touches_before = before.is_some_and(|it| it.end == name.at);
                    let touches_after = after.is_some_and(|it| it.at == name.end);
                    if is_sign(name, &["{", "["]) {
                        let starts_list = after
                            .is_some_and(|it| is_sign(it, &[",", "+", "*", ";"]))
                            && right
                                .get(place + 2)
                                .is_some_and(|it| !is_sign(it, &["}", "]"]));
                        quotes_its_signs || starts_list || touches_after && !touches_before
                    } else if is_sign(name, &["*", "+", "?"]) {
                        touches_before && !touches_after
                            || quotes_parentheses && before.is_some_and(|it| is_sign(it, &[")"]))
                    } else {
                        // An ISO comma, as in `"a", "b"`.
                        is_sign(name, &[","])
                            && touches_before
                            && before.is_some_and(|it| it.is_quoted)
                    }
                };
                let split_group = next.and_then(|next| group_split_by_bar(production, next));
                (0..right.len())
                    .find(|&place| is_ebnf(place))
                    .map(|place| &right[place])
                    .or(split_group)
            });
        let suspect = suspect.or_else(|| {
            self.unquoted_terminals()
                .find(|it| repeated_part(&it.text).is_some())
        })?;
        let message = format!("{} is read as a terminal, and not as EBNF", suspect.text);
        Some(warning(suspect.at, message).help(EBNF_ADVICE))
    }

    /// A terminal such as `aSb`, `a|b`, `E+T` or `item;`, which is most likely several symbols.
    fn missing_spaces(&self) -> Option<Diagnostic> {
        let has_letter_names = self
            .lefts
            .iter()
            .all(|it| it.trim_end_matches(is_prime).chars().count() == 1);
        let is_left = |letter: char| self.lefts.contains(&*letter.encode_utf8(&mut [0; 4]));
        let is_run = |text: &str| {
            let capitals = || text.chars().filter(|it| it.is_uppercase());
            let is_indexed = self
                .lefts
                .contains(without_index(text).trim_end_matches(is_prime));
            has_letter_names
                && capitals().next().is_some()
                && capitals().all(is_left)
                && !is_indexed
        };
        let is_joined = |text: &str| {
            let has_word = text.contains(is_name_part);
            let has_bar = text.trim_matches('|').contains('|') && !text.contains("||");
            let [opened, closed] =
                [['(', '[', '{'], [')', ']', '}']].map(|it| text.matches(it).count());
            let has_loose_bracket = opened != closed || text.starts_with(['(', '[', '{']);
            let mut words = text.split(|it| !is_name_part(it) && it != '-');
            let is_angled = text.starts_with(['<', '⟨']) && text.ends_with(['>', '⟩']);
            has_bar
                || has_word
                    && (has_loose_bracket || text.contains(['|', '→']) || text.contains("->"))
                || has_word
                    && (text.ends_with(END_MARKS)
                        || text.trim_end_matches('+').contains(['+', '*', '=', ',']))
                || text.starts_with([')', ']']) && text.ends_with(['=', ';', ','])
                || text.chars().count() > 2
                    && (text.starts_with(SINGLE_QUOTES) || text.starts_with(DOUBLE_QUOTES))
                || !is_angled && words.any(|word| word != text && self.lefts.contains(word))
        };
        let mut terminals = self
            .unquoted_terminals()
            .filter(|it| repeated_part(&it.text).is_none());
        let name = terminals.find(|it| is_run(&it.text) || is_joined(&plain(&it.text)))?;
        let advice = if name.text.contains(['[', '{']) {
            EBNF_ADVICE
        } else if name.text.ends_with(END_MARKS) {
            "a rule ends with its line; put a space before a mark that is a terminal, or quotes around the whole"
        } else {
            SPACE_ADVICE
        };
        Some(warning(name.at, format!("{} is read as one terminal", name.text)).help(advice))
    }

    /// A terminal that other notations give a meaning: `eps` for the empty alternative, or Yacc's `$1`.
    fn foreign_notation(&self) -> Option<Diagnostic> {
        // In `E -> λ x . E` it is meant.
        let longer = self.productions.iter().filter(|it| it.right.len() > 1);
        let accompanied: FxHashSet<&str> = longer
            .flat_map(|it| &it.right)
            .map(|it| it.text.as_str())
            .collect();
        self.unquoted_terminals().find_map(|name| {
            let text = name.text.as_str();
            let may_be_empty = EMPTY_WORDS.contains(&text) || FOREIGN_EPSILONS.contains(&text);
            let advice = if may_be_empty && !accompanied.contains(text) {
                "write the empty alternative as ε; if it is a terminal, put it in quotes"
            } else if text.contains("$1") {
                "write an equation as { E.val = T.val }; the name of a Bison file ends with .y"
            } else {
                return None;
            };
            Some(warning(name.at, format!("{text} is read as a terminal")).help(advice))
        })
    }

    /// A terminal that looks like a non-terminal: `E'` or `E1` beside `E`, or `<expr>` beside `expr`.
    fn missing_rule(&self) -> Option<Diagnostic> {
        self.unquoted_terminals().find_map(|name| {
            let unindexed = without_index(&name.text);
            let unprimed = name.text.trim_end_matches(is_prime);
            let unangled = name.text.trim_start_matches('<').trim_end_matches('>');
            let likely = [&*unindexed, unprimed, unangled]
                .into_iter()
                .find(|it| self.lefts.contains(it))?;
            let message = format!("{} has no rule, so it is read as a terminal", name.text);
            let advice =
                format!("give it a rule, or write {likely}; if it is a terminal, put it in quotes");
            Some(warning(name.at, message).help(advice))
        })
    }

    /// `...` between alternatives that are no range.
    fn ellipsis(&self) -> Option<Diagnostic> {
        let mut pairs = self.productions.windows(2);
        let pair = pairs.find(|it| it[0].left.text == it[1].left.text && it[1].is_ellipsis())?;
        let advice =
            "list the alternatives that it stands for; if it is a terminal, put it in quotes";
        Some(warning(pair[1].at, "the ellipsis is read as a terminal").help(advice))
    }

    /// Bison's `%token NUM ID`, which here would give NUM the pattern `ID`.
    fn token_list(&self, builder: &GrammarBuilder) -> Option<Diagnostic> {
        let terminals: FxHashSet<&str> = self
            .unquoted_terminals()
            .map(|it| it.text.as_str())
            .collect();
        let line = builder.token_lines.iter().find(|line| {
            let words: Vec<&str> = line.text.split_whitespace().collect();
            words.len() > 1
                && words[0] != words[1]
                && words.iter().all(|word| terminals.contains(word))
        })?;
        let advice = "terminals need no declaration here; the name of a Bison file ends with .y";
        Some(
            warning(
                line.at,
                "this is read as one name and its pattern, and not as a list of terminals",
            )
            .help(advice),
        )
    }
}

/// The `(` of `a ( b | c ) d`, whose `|` has made two alternatives.
fn group_split_by_bar<'a>(first: &'a Production, second: &Production) -> Option<&'a Name> {
    let count = |production: &Production, sign| {
        production
            .right
            .iter()
            .filter(|it| is_sign(it, &[sign]))
            .count()
    };
    [["(", ")"], ["[", "]"], ["{", "}"]]
        .into_iter()
        .find_map(|[open, close]| {
            let is_split = count(first, open) > count(first, close)
                && count(second, close) > count(second, open);
            let opening = first.right.iter().rfind(|it| is_sign(it, &[open]));
            opening.filter(|_| is_split && first.right.len() > 1 && second.right.len() > 1)
        })
}
