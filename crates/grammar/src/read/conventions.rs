//! What books and slides write in BNF and EBNF that has just one meaning, put as the builder wants it.
//!
//! ```text
//! S′ → S $                      S' is the added start symbol
//! S  → 0 | … | 3 | S ∗ S | λ    S -> 0 | 1 | 2 | 3 | S * S | ε
//! ```

use super::builder::{GrammarBuilder, Name, Production};
use crate::typography::{ELLIPSES, is_range, plain};
use crate::{Outcome, error, warning};
use limpide_source::Stage;
use rustc_hash::{FxHashMap, FxHashSet};

/// What some books write for ε, and others have as a terminal.
pub(super) const FOREIGN_EPSILONS: [&str; 7] = ["λ", "Λ", "∈", "є", "Є", "϶", "''"];

pub(super) fn apply(builder: &mut GrammarBuilder) -> Outcome<()> {
    unify_spellings(builder);
    read_foreign_epsilon(&mut builder.productions);
    fill_ranges(&mut builder.productions);
    adopt_augmentation(builder)
}

/// Names that a keyboard would type alike are one symbol. It keeps the spelling of its rule, or else its first.
fn unify_spellings(builder: &mut GrammarBuilder) {
    let mut lefts = Vec::new();
    let mut others = Vec::new();
    for production in &mut builder.productions {
        lefts.push(&mut production.left);
        others.extend(
            production
                .right
                .iter_mut()
                .chain(&mut production.precedence),
        );
    }
    others.extend(builder.precedences.iter_mut().map(|it| &mut it.0));
    others.extend(&mut builder.declared_starts);
    let mut spellings = FxHashMap::default();
    let mut quoted = FxHashSet::default();
    for name in lefts.into_iter().chain(others) {
        if name.is_quoted {
            quoted.insert(name.text.clone());
        } else {
            let chosen = spellings
                .entry(plain(&name.text))
                .or_insert_with(|| name.text.clone());
            name.text.clone_from(chosen);
        }
    }
    for (typed, printed) in spellings {
        if typed != printed && !quoted.contains(&typed) {
            builder.spellings.push((printed, typed));
        }
    }
}

/// `λ` is ε if it only ever stands alone, and the grammar has no other such sign, as `op -> ∈ | ⊆` has.
fn read_foreign_epsilon(productions: &mut [Production]) {
    let lefts: FxHashSet<String> = productions.iter().map(|it| it.left.text.clone()).collect();
    let mut signs = FxHashSet::default();
    let mut accompanied = FxHashSet::default();
    for production in productions.iter() {
        for name in production
            .right
            .iter()
            .filter(|it| !lefts.contains(&it.text))
        {
            if production.right.len() > 1 || name.is_quoted {
                accompanied.insert(name.text.clone());
            } else if name.text == "''"
                || name.text.chars().count() == 1 && !plain(&name.text).is_ascii()
            {
                signs.insert(name.text.clone());
            }
        }
    }
    let mut signs = signs.into_iter();
    let (Some(sign), None) = (signs.next(), signs.next()) else {
        return;
    };
    if FOREIGN_EPSILONS.contains(&sign.as_str()) && !accompanied.contains(&sign) {
        for production in productions {
            production.right.retain(|name| name.text != sign);
        }
    }
}

impl Production {
    /// Whether the alternative is `...`.
    pub(super) fn is_ellipsis(&self) -> bool {
        let text: String = self.right.iter().map(|name| name.text.as_str()).collect();
        ELLIPSES.contains(&text.as_str()) && !self.right[0].is_quoted
    }

    fn only_character(&self) -> Option<char> {
        match &self.right[..] {
            [only] if self.statements.is_empty() => only.text.parse().ok(),
            _ => None,
        }
    }
}

/// Writes out `0 | 1 | ... | 9`.
fn fill_ranges(productions: &mut Vec<Production>) {
    let mut written = std::mem::take(productions).into_iter().peekable();
    while let Some(production) = written.next() {
        let bound = |neighbour: Option<&Production>| {
            neighbour
                .filter(|it| it.left.text == production.left.text)?
                .only_character()
        };
        match (bound(productions.last()), bound(written.peek())) {
            (Some(first), Some(last)) if production.is_ellipsis() && is_range(first, last) => {
                for character in (first..last).skip(1) {
                    let name = Name {
                        is_quoted: true,
                        ..Name::new(character, production.at)
                    };
                    productions.push(Production::new(&production.left, vec![name], production.at));
                }
            }
            _ => productions.push(production),
        }
    }
}

/// Takes `S' -> S` or `S -> E $` for the rule that would be added, so that the automaton is the book's.
fn adopt_augmentation(builder: &mut GrammarBuilder) -> Outcome<()> {
    let Some(start) = builder.start().cloned() else {
        return Ok(());
    };
    let lefts: FxHashSet<String> = builder
        .productions
        .iter()
        .map(|it| it.left.text.clone())
        .collect();
    let is_symbol = |name: &Name, text: &str| !name.is_quoted && name.text == text;
    let productions = &mut builder.productions;
    let mut own: Vec<usize> = (0..productions.len()).collect();
    own.retain(|&index| productions[index].left.text == start.text);
    let is_used = productions
        .iter()
        .flat_map(|it| &it.right)
        .any(|name| is_symbol(name, &start.text));

    // Appel's `S$` has no space.
    let marks_end = |name: &Name| {
        let stem = name.text.strip_suffix('$').filter(|_| !name.is_quoted);
        stem.is_some_and(|it| it.is_empty() || lefts.contains(it))
    };
    let has_end = !is_used
        && own
            .iter()
            .all(|&index| productions[index].right.last().is_some_and(marks_end));
    for &index in own.iter().filter(|_| has_end) {
        let right = &mut productions[index].right;
        right.last_mut().expect("it ends with $").text.pop();
        right.retain(|name| !name.text.is_empty());
    }
    if let Some(name) = productions
        .iter()
        .flat_map(|it| &it.right)
        .find(|name| is_symbol(name, "$"))
    {
        let advice = "it may only end every rule of a start symbol that no rule uses; for a terminal, write '$' in quotes";
        return Err(error(
            Stage::Syntax,
            name.at,
            "$ is reserved for the end of the input",
        )
        .help(advice)
        .into());
    }

    let [index] = own[..] else {
        return Ok(());
    };
    let is_added = !is_used && (has_end || plain(&start.text).ends_with('\''));
    match &productions[index].right[..] {
        [inner] if is_added && !inner.is_quoted && lefts.contains(&inner.text) => {
            if productions[index].statements.is_empty() {
                builder.default_start = Some(inner.clone());
                builder.declared_starts.retain(|it| it.text != start.text);
                builder.added_start = Some(productions.remove(index).left);
            } else {
                let message =
                    "this rule has attributes, so the grammar is augmented once more above it";
                builder.warnings.push(
                    warning(start.at, message).help("an LR automaton then has one more state"),
                );
            }
        }
        _ => {}
    }
    Ok(())
}
