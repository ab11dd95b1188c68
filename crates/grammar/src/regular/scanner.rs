//! Token rules, and the one DFA that runs them all: the longest match wins, and then the earliest rule.

use super::pattern::PatternKind;
use super::{Dfa, Nfa, Pattern, Subsets};
use crate::{Outcome, error, warning};
use limpide_source::{Diagnostic, Loc, Stage};
use rustc_hash::FxHashSet;

#[derive(Clone, Debug)]
pub struct TokenRule {
    pub name: String,
    pub pattern: Pattern,
    pub is_skipped: bool,
    pub at: Loc,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub rule: usize,
    pub text: &'a str,
    pub at: Loc,
}

/// One rule a line. Lines that are empty or start with `#` or `//` say nothing.
pub fn read_token_rules(text: &str, start: Loc) -> Outcome<Vec<TokenRule>> {
    let mut rules = Vec::new();
    let mut at = start;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        if !content.is_empty() && !content.starts_with('#') && !content.starts_with("//") {
            rules.push(read_token_rule(
                content,
                at.plus(line.len() - content.len()),
            )?);
        }
        at = at.plus(line.len());
    }
    if rules.is_empty() {
        return Err(error(Stage::Syntax, start, "there is no token rule")
            .help("write one as 'NUM [0-9]+'")
            .into());
    }
    Ok(rules)
}

/// `NAME PATTERN`, with `=`, `:` or an arrow between them if the writer likes. The name `skip` drops what it matches.
pub fn read_token_rule(line: &str, at: Loc) -> Outcome<TokenRule> {
    let line = match line.trim_end() {
        // The space that a last backslash escapes is part of the pattern.
        it if it.chars().rev().take_while(|&it| it == '\\').count() % 2 == 1 => {
            line.get(..=it.len()).unwrap_or(it)
        }
        it => it,
    };
    let split = |text| {
        str::split_once(text, char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
    };
    let Some((name, mut text)) = split(line) else {
        let advice = "a rule is a name, a space and a pattern: 'NUM [0-9]+'";
        return Err(error(
            Stage::Syntax,
            at,
            format!("the rule '{line}' has no pattern"),
        )
        .help(advice)
        .into());
    };
    if let Some(("=" | ":" | ":=" | "::=" | "->" | "→", rest)) = split(text) {
        text = rest;
    }
    let name = name
        .strip_suffix(':')
        .filter(|it| !it.is_empty())
        .unwrap_or(name);
    let pattern = match ['"', '\'']
        .into_iter()
        .find_map(|quote| literals(text, quote))
    {
        Some(mut options) if options.len() == 1 => options.remove(0),
        Some(options) => Pattern {
            kind: PatternKind::Choice(options),
            span: 0..text.len(),
        },
        None => Pattern::parse(text, at.plus(line.len() - text.len()))?,
    };
    let is_skipped = name.trim_start_matches('%').eq_ignore_ascii_case("skip");
    Ok(TokenRule {
        name: name.into(),
        pattern,
        is_skipped,
        at,
    })
}

/// The texts of `"<="`, or of `"<" | "<="`, if that is all of the pattern.
fn literals(text: &str, quote: char) -> Option<Vec<Pattern>> {
    let inside = text
        .strip_prefix(quote)?
        .strip_suffix(quote)
        .filter(|it| !it.contains('\\'))?;
    let parts: Vec<&str> = inside.split(quote).collect();
    let is_list = parts.len() % 2 == 1
        && parts
            .iter()
            .skip(1)
            .step_by(2)
            .all(|between| between.trim() == "|");
    is_list.then(|| parts.into_iter().step_by(2).map(Pattern::literal).collect())
}

pub struct Scanner {
    pub rules: Vec<TokenRule>,
    pub nfa: Nfa,
    pub subsets: Subsets,
}

impl Scanner {
    pub fn new(rules: Vec<TokenRule>) -> Outcome<Scanner> {
        let nfa = Nfa::new(&rules.iter().map(|rule| &rule.pattern).collect::<Vec<_>>())?;
        Ok(Scanner {
            subsets: Subsets::new(&nfa)?,
            nfa,
            rules,
        })
    }

    /// A warning for each rule that can never win. A token is never empty, so the start state does not count.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut wins = vec![false; self.rules.len()];
        let mut losses = vec![None; self.rules.len()];
        for state in 1..self.subsets.members.len() {
            if let [winner, ref losers @ ..] = self.subsets.matches(&self.nfa, state)[..] {
                wins[winner] = true;
                for &loser in losers.iter() {
                    losses[loser] = losses[loser].or(Some((state, winner)));
                }
            }
        }
        let explain = |rule: usize| {
            let warning = warning(
                self.rules[rule].at,
                format!("the rule {} can never win", self.rules[rule].name),
            );
            let Some((state, winner)) = losses[rule] else {
                return warning.help("it matches no character");
            };
            let word = self.subsets.dfa.word_to(state);
            let winner = &self.rules[winner];
            let advice = format!(
                "of two equally long matches the earlier rule wins: move it above {}",
                winner.name
            );
            warning
                .note(winner.at, format!("{word:?} goes to {}", winner.name))
                .help(advice)
        };
        (0..self.rules.len())
            .filter(|&rule| !wins[rule])
            .map(explain)
            .collect()
    }

    /// The tokens that are not skipped, and an error for each stretch of text that no rule matches.
    pub fn scan<'a>(&self, text: &'a str, start: Loc) -> (Vec<Token<'a>>, Vec<Diagnostic>) {
        const MOST_ERRORS: usize = 20;
        let mut tokens = Vec::new();
        let mut errors = Vec::<Diagnostic>::new();
        let mut hopeless = FxHashSet::default();
        let mut offset = 0;
        while let Some(first) = text[offset..]
            .chars()
            .next()
            .filter(|_| errors.len() < MOST_ERRORS)
        {
            let at = start.plus(offset);
            if let Some((rule, end)) = longest_match(&self.subsets.dfa, text, offset, &mut hopeless)
            {
                if !self.rules[rule].is_skipped {
                    tokens.push(Token {
                        rule,
                        text: &text[offset..end],
                        at,
                    });
                }
                offset = end;
                continue;
            }
            offset += first.len_utf8();
            match errors.last_mut() {
                Some(last) if last.end == Some(at) => last.end = Some(start.plus(offset)),
                // Any file ends with a line end, whether the rules know of it or not.
                _ if first == '\n' && offset == text.len() => {}
                _ => {
                    let error = error(
                        Stage::Lexical,
                        at,
                        format!("no token matches the text at {first:?}"),
                    );
                    let advice = first
                        .is_whitespace()
                        .then_some(r"to drop white space, add the rule 'skip \s+'");
                    errors.push(
                        advice
                            .into_iter()
                            .fold(error.until(start.plus(offset)), Diagnostic::help),
                    );
                }
            }
        }
        (tokens, errors)
    }
}

/// The rule and the end of the token at `from`. `hopeless` remembers the states and offsets from which no token can
/// be completed, so that no stretch is read ahead twice and scanning stays linear (Reps).
fn longest_match(
    dfa: &Dfa,
    text: &str,
    from: usize,
    hopeless: &mut FxHashSet<[usize; 2]>,
) -> Option<(usize, usize)> {
    let mut state = 0;
    let mut end = from;
    let mut best = None;
    let mut beyond = Vec::new();
    for character in text[from..].chars() {
        end += character.len_utf8();
        let Some(next) = dfa
            .step(state, character)
            .filter(|&next| !hopeless.contains(&[next, end]))
        else {
            break;
        };
        state = next;
        if let Some(rule) = dfa.accepts[state] {
            best = Some((rule, end));
            beyond.clear();
        } else {
            beyond.push([state, end]);
        }
    }
    hopeless.extend(beyond);
    best
}
