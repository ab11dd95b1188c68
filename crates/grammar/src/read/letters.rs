//! Grammars without spaces, as books on formal languages write them: each non-terminal is one capital.
//!
//! ```text
//! S → aSb|ab|ε            S -> a S b | a b | ε
//! F → (E)|id              F -> ( E ) | id
//! ```
//!
//! A file is read so only if some word joins a non-terminal to other symbols, and every word can be taken apart with
//! no doubt. Otherwise the words stay whole, and get a warning.

use super::builder::Production;
use super::words::{Word, classify};
use crate::typography::{is_prime, plain};
use rustc_hash::FxHashSet;

/// Terminals of several letters that such grammars have.
const WHOLE_WORDS: [&str; 7] = ["id", "num", "int", "if", "then", "else", "do"];

struct LetterReader {
    lefts: FxHashSet<String>,
    /// The small letters that stand without a neighbour somewhere.
    lone_letters: FxHashSet<char>,
}

pub(super) fn take_words_apart(productions: &mut Vec<Production>) {
    let lefts: FxHashSet<String> = productions.iter().map(|it| plain(&it.left.text)).collect();
    let is_capital = |name: &String| {
        name.trim_end_matches('\'')
            .parse()
            .is_ok_and(|it: char| it.is_ascii_uppercase())
    };
    if !lefts.iter().all(is_capital)
        || productions
            .iter()
            .any(|it| !it.statements.is_empty() || it.precedence.is_some())
    {
        return;
    }
    let words = || {
        productions
            .iter()
            .flat_map(|it| &it.right)
            .filter(|name| !name.is_quoted)
    };
    let runs = words().flat_map(|name| name.text.split(|it: char| !it.is_ascii_lowercase()));
    let reader = LetterReader {
        lefts,
        lone_letters: runs.filter_map(|run| run.parse().ok()).collect(),
    };
    let joins_a_nonterminal = |production: &Production| {
        let mut unquoted = production.right.iter().filter(|name| !name.is_quoted);
        unquoted.any(|name| {
            // `E*` means something else, and so does the `E1` of `E1 + T`.
            let is_index = |it: char| it.is_numeric() && production.right.len() > 1;
            let stem = name
                .text
                .trim_end_matches(|it| is_index(it) || is_prime(it) || "_*∗+?".contains(it));
            stem.chars().count() > 1 && name.text.contains(|it: char| it.is_ascii_uppercase())
        })
    };
    if productions.iter().any(joins_a_nonterminal)
        && let Some(apart) = reader.productions(productions)
    {
        *productions = apart;
    }
}

impl LetterReader {
    fn productions(&self, written: &[Production]) -> Option<Vec<Production>> {
        let mut productions = Vec::new();
        for production in written {
            let mut current = Production::new(&production.left, Vec::new(), production.at);
            for name in &production.right {
                if name.is_quoted {
                    current.right.push(name.clone());
                    continue;
                }
                let mut offset = 0;
                while offset < name.text.len() {
                    let length = self.symbol_length(&name.text, offset)?;
                    let at = name.at.plus(offset);
                    match classify(&name.text[offset..offset + length], at) {
                        Word::Symbol(symbol) => current.right.push(symbol),
                        Word::Empty => {}
                        Word::Bar => {
                            let next = Production::new(&production.left, Vec::new(), at);
                            productions.push(std::mem::replace(&mut current, next));
                        }
                        _ => return None,
                    }
                    offset += length;
                }
            }
            productions.push(current);
        }
        Some(productions)
    }

    /// Of the symbol that starts at an offset in a word. None if that is in doubt.
    fn symbol_length(&self, word: &str, offset: usize) -> Option<usize> {
        let (before, rest) = word.split_at(offset);
        let first = rest.chars().next()?;
        let length_of =
            |test: &dyn Fn(char) -> bool| rest.find(|it| !test(it)).unwrap_or(rest.len());
        if first.is_ascii_uppercase() {
            let length = rest.len() - rest[1..].trim_start_matches(is_prime).len();
            let is_repeated = matches!(&*plain(&rest[length..]), "*" | "+" | "?");
            return (self.lefts.contains(&plain(&rest[..length])) && !is_repeated)
                .then_some(length);
        }
        if first.is_ascii_lowercase() {
            let run = &rest[..length_of(&|it| it.is_ascii_lowercase())];
            let is_letter =
                |it| matches!(it, 'a'..='d' | 'x'..='z') || self.lone_letters.contains(&it);
            let touches_capital = before.ends_with(char::is_uppercase)
                || rest[run.len()..].starts_with(char::is_uppercase);
            return if WHOLE_WORDS.contains(&run) {
                Some(run.len())
            } else if run.chars().all(is_letter) {
                Some(1)
            } else {
                (!touches_capital).then_some(run.len())
            };
        }
        if rest.starts_with(")*") || rest == ")+" || "_'\"".contains(first) {
            // `(E)*F` multiplies, but `(ab)*` is EBNF.
            return rest
                .strip_prefix(")*")
                .filter(|it| it.starts_with(char::is_alphabetic))
                .map(|_| 1);
        }
        // Signs such as `<=` and `||` stay together.
        let is_operator = |it: char| it.is_ascii_punctuation() && !"()[]{}|".contains(it);
        let length = if rest.starts_with("||") {
            2
        } else {
            length_of(&is_operator)
        };
        Some(length.max(first.len_utf8()))
    }
}
