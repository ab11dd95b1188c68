//! The one DFA that runs all the token rules: the longest match wins, and then the earliest rule.
//!
//! A flex file may have several, one for each start condition, and for the start of a line if a rule has `^`.

use super::flex::{ConditionChange, INITIAL};
use super::pattern::PatternKind;
use super::{Dfa, Nfa, Pattern, Subsets, TokenRule};
use crate::limits::DFA_STATES;
use crate::{Outcome, error, warning};
use limpide_source::{Diagnostic, Loc, Stage};
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_ERRORS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub rule: usize,
    pub text: &'a str,
    pub at: Loc,
}

/// One run of an automaton, from its start until it is stuck.
pub struct Attempt<'a, 'b> {
    pub automaton: &'b ScannerAutomaton,
    /// All the text that was left, and its position.
    pub rest: &'a str,
    pub at: Loc,
    /// None if no rule matched.
    pub token: Option<Token<'a>>,
}

/// The automaton of the rules that are active in a start condition. Its patterns have the numbers of their rules.
pub struct ScannerAutomaton {
    pub condition: String,
    pub nfa: Nfa,
    pub subsets: Subsets,
}

/// The automata of `r` and of `s` in a rule `r/s`, which find where the token ends.
struct TrailingContext {
    head: Dfa,
    tail: Dfa,
}

pub struct Scanner {
    pub rules: Vec<TokenRule>,
    /// The first is the one that scanning starts with.
    pub automata: Vec<ScannerAutomaton>,
    /// For each start condition, the automaton within a line and that at its start.
    by_condition: FxHashMap<String, [usize; 2]>,
    trailing: FxHashMap<usize, TrailingContext>,
}

impl TokenRule {
    fn is_active(&self, condition: &str) -> bool {
        match &self.flex {
            Some(flex) => flex.conditions.iter().any(|it| it == condition),
            None => condition == INITIAL,
        }
    }

    fn needs_line_start(&self) -> bool {
        self.flex.as_ref().is_some_and(|it| it.needs_line_start)
    }

    fn trailing_context(&self) -> Option<&Pattern> {
        self.flex.as_ref()?.trailing_context.as_ref()
    }

    fn changes(&self) -> &[ConditionChange] {
        self.flex.as_ref().map_or(&[], |it| &it.changes)
    }
}

impl Scanner {
    pub fn new(rules: Vec<TokenRule>) -> Outcome<Scanner> {
        let mut conditions = vec![INITIAL.to_owned()];
        for rule in &rules {
            conditions.extend(rule.flex.iter().flat_map(|it| it.conditions.clone()));
            for change in rule.changes() {
                if let ConditionChange::Begin(name) | ConditionChange::Push(name) = change {
                    conditions.push(name.clone());
                }
            }
        }
        let mut scanner = Scanner {
            rules,
            automata: Vec::new(),
            by_condition: FxHashMap::default(),
            trailing: FxHashMap::default(),
        };
        for condition in conditions {
            if !scanner.by_condition.contains_key(&condition) {
                scanner.add_condition(condition)?;
            }
        }
        let dfa_of = |pattern| -> Outcome<Dfa> { Ok(Subsets::new(&Nfa::new(&[pattern])?)?.dfa) };
        for (number, rule) in scanner.rules.iter().enumerate() {
            if let Some(tail) = rule.trailing_context() {
                let context = TrailingContext {
                    head: dfa_of(&rule.pattern)?,
                    tail: dfa_of(tail)?,
                };
                scanner.trailing.insert(number, context);
            }
        }
        Ok(scanner)
    }

    fn add_condition(&mut self, condition: String) -> Outcome<()> {
        let mut active: Vec<usize> = (0..self.rules.len()).collect();
        active.retain(|&rule| self.rules[rule].is_active(&condition));
        let at_line_start = self.add_automaton(&condition, &active)?;
        let mut within_line = at_line_start;
        if active
            .iter()
            .any(|&rule| self.rules[rule].needs_line_start())
        {
            active.retain(|&rule| !self.rules[rule].needs_line_start());
            within_line = self.add_automaton(&condition, &active)?;
        }
        self.by_condition
            .insert(condition, [within_line, at_line_start]);
        Ok(())
    }

    fn add_automaton(&mut self, condition: &str, active: &[usize]) -> Outcome<usize> {
        let mut patterns = Vec::new();
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for &number in active {
            let rule = &self.rules[number];
            by_name.entry(&rule.name).or_default().push(number);
            patterns.push(match rule.trailing_context() {
                Some(tail) => Pattern::of(PatternKind::Sequence(vec![
                    rule.pattern.clone(),
                    tail.clone(),
                ])),
                None => rule.pattern.clone(),
            });
        }
        let numbered: Vec<_> = active.iter().copied().zip(&patterns).collect();
        let mut nfa = Nfa::numbered(&numbered)?;
        for &user in active {
            let names = self.rules[user].uses.iter();
            for &used in names.filter_map(|name| by_name.get(&**name)).flatten() {
                nfa.users.entry(used).or_default().push(user);
            }
        }
        self.automata.push(ScannerAutomaton {
            condition: condition.to_owned(),
            subsets: Subsets::new(&nfa)?,
            nfa,
        });
        DFA_STATES.check(
            self.automata
                .iter()
                .map(|it| it.subsets.members.len())
                .sum(),
        )?;
        Ok(self.automata.len() - 1)
    }

    /// What may have been misread, and each rule that can never win and is no part of another.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut is_useful = vec![false; self.rules.len()];
        let mut losses = vec![None; self.rules.len()];
        for ScannerAutomaton { nfa, subsets, .. } in &self.automata {
            for &used in nfa.users.keys() {
                is_useful[used] = true;
            }
            // A token is never empty, so the start state does not count.
            for state in 1..subsets.members.len() {
                if let Some(winner) = subsets.dfa.accepts[state] {
                    is_useful[winner] = true;
                    for loser in subsets.matches(nfa, state) {
                        losses[loser].get_or_insert((&subsets.dfa, state, winner));
                    }
                }
            }
        }
        let mut warnings = Vec::new();
        for (number, rule) in self.rules.iter().enumerate() {
            warnings.extend(rule.warning.clone());
            if is_useful[number] {
                continue;
            }
            let warning = warning(rule.at, format!("the rule {} can never win", rule.name));
            let Some((dfa, state, winner)) = losses[number] else {
                warnings.push(warning.help("it matches no character"));
                continue;
            };
            let winner = &self.rules[winner];
            let example = format!("{:?} goes to {}", dfa.word_to(state), winner.name);
            let advice = format!(
                "of two equally long matches the earlier rule wins: move it above {}",
                winner.name
            );
            warnings.push(warning.note(winner.at, example).help(advice));
        }
        warnings
    }

    /// The tokens that are not skipped, and an error for each stretch of text that no rule matches.
    pub fn scan<'a>(&self, text: &'a str, start: Loc) -> (Vec<Token<'a>>, Vec<Diagnostic>) {
        self.scan_observed(text, start, &mut |_| {})
    }

    pub fn scan_observed<'a>(
        &self,
        text: &'a str,
        start: Loc,
        observer: &mut dyn FnMut(Attempt<'a, '_>),
    ) -> (Vec<Token<'a>>, Vec<Diagnostic>) {
        let mut tokens = Vec::new();
        let mut errors = Vec::<Diagnostic>::new();
        let mut hopeless = vec![FxHashSet::default(); self.automata.len()];
        // The current start condition is on top.
        let mut conditions = vec![INITIAL];
        let mut offset = 0;
        while let Some(first) = text[offset..].chars().next() {
            let at = start.plus(offset);
            let is_line_start = offset == 0 || text[..offset].ends_with('\n');
            let number =
                self.by_condition[conditions[conditions.len() - 1]][usize::from(is_line_start)];
            let automaton = &self.automata[number];
            let found = longest_match(&automaton.subsets.dfa, text, offset, &mut hopeless[number]);
            // Any file ends with a line end, whether the rules know of it or not.
            if found.is_none() && &text[offset..] == "\n" {
                break;
            }
            let token = found.map(|(rule, end)| Token {
                rule,
                text: self.without_context(rule, &text[offset..end]),
                at,
            });
            observer(Attempt {
                automaton,
                rest: &text[offset..],
                at,
                token,
            });
            let Some(token) = token else {
                offset += first.len_utf8();
                if !add_error(&mut errors, first, at) {
                    break;
                }
                continue;
            };
            if let Err(obstacle) = self.act(token, &mut conditions) {
                errors.push(obstacle.note(at, "the rule matched here"));
                break;
            }
            if !self.rules[token.rule].is_skipped {
                tokens.push(token);
            }
            offset += token.text.len();
        }
        (tokens, errors)
    }

    /// Of a text that `r/s` matches, the longest start that `r` can take.
    fn without_context<'a>(&self, rule: usize, text: &'a str) -> &'a str {
        let Some(TrailingContext { head, tail }) = self.trailing.get(&rule) else {
            return text;
        };
        let offsets = text.char_indices().map(|it| it.0).chain([text.len()]);
        let ends: Vec<(usize, usize)> = offsets.zip(head.trace(text)).collect();
        let mut longest_first = ends.into_iter().rev();
        let split = longest_first
            .find(|&(end, state)| head.accepts[state].is_some() && tail.matches(&text[end..]));
        &text[..split.expect("the rule matched").0]
    }

    /// Does what the action of a flex rule does to the scanner.
    fn act<'a>(&'a self, token: Token, conditions: &mut Vec<&'a str>) -> Outcome<()> {
        let rule = &self.rules[token.rule];
        if let Some(obstacle) = rule.flex.as_ref().and_then(|it| it.obstacle.clone()) {
            return Err(obstacle.into());
        }
        let stop = |cause| {
            Err(error(
                Stage::Semantic,
                rule.at,
                format!("scanning cannot go on: {cause}"),
            ))
        };
        if token.text.is_empty() {
            return stop("this rule takes nothing but its trailing context");
        }
        for change in rule.changes() {
            match change {
                ConditionChange::Begin(name) => {
                    *conditions.last_mut().expect("there is a current one") = name
                }
                ConditionChange::Push(name) => conditions.push(name),
                ConditionChange::Pop if conditions.len() == 1 => {
                    return stop("this rule pops a start condition that was never pushed");
                }
                ConditionChange::Pop => _ = conditions.pop(),
            }
        }
        Ok(())
    }
}

/// Reports a character that no rule matches, with those just before it. False once there are too many errors.
fn add_error(errors: &mut Vec<Diagnostic>, character: char, at: Loc) -> bool {
    let end = at.plus(character.len_utf8());
    if let Some(last) = errors.last_mut().filter(|last| last.end == Some(at)) {
        last.end = Some(end);
        return true;
    }
    if errors.len() == MOST_ERRORS {
        errors.push(*error(
            Stage::Lexical,
            at,
            format!("scanning stops here, after {MOST_ERRORS} lexical errors"),
        ));
        return false;
    }
    let mut unmatched = error(
        Stage::Lexical,
        at,
        format!("no token matches the text at {character:?}"),
    )
    .until(end);
    if character.is_whitespace() {
        unmatched = unmatched
            .help(r"to drop white space, add the rule 'skip \s+', or in flex '[ \t\n]+ ;'");
    }
    errors.push(unmatched);
    true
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
