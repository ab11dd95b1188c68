//! The tokens that a scanner finds, and its way to each.

use super::{Block, Sheet};
use crate::document::counted;
use limpide_draw::Table;
use limpide_grammar::regular::{Attempt, Scanner};
use limpide_source::{Diagnostic, Loc, Sources};
use serde::Serialize;

/// How many steps are kept, and how many moves of each.
const MOST_STEPS: usize = 2000;
const MOST_MOVES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScanDetail {
    Tokens,
    Steps,
}

#[derive(Serialize)]
pub struct ScannedTokens {
    pub tokens: Vec<ScannedToken>,
    #[serde(skip)]
    pub errors: Vec<Diagnostic>,
    /// There may be more than `steps` holds.
    pub step_count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<ScanStep>,
}

#[derive(Serialize)]
pub struct ScannedToken {
    pub line: u32,
    pub column: u32,
    pub name: String,
    pub text: String,
}

/// One run of the DFA, from state 0 until it is stuck.
#[derive(Serialize)]
pub struct ScanStep {
    pub line: u32,
    pub column: u32,
    /// The start condition, if the rules have more than one automaton.
    pub condition: Option<String>,
    pub moves: Vec<ScanMove>,
    /// There are more moves than are kept.
    pub is_cut: bool,
    /// All that match the longest text, in their order.
    pub rules: Vec<String>,
    /// None if no rule matches; the text is then one character.
    pub token: Option<String>,
    pub text: String,
    pub is_skipped: bool,
}

#[derive(Serialize)]
pub struct ScanMove {
    pub character: char,
    pub state: usize,
    /// The rule that wins if no longer text matches.
    pub accepts: Option<String>,
}

fn line_and_column(sources: &Sources, at: Loc) -> (u32, u32) {
    sources
        .position(at)
        .map_or((0, 0), |at| (at.line, at.column))
}

impl ScannedTokens {
    pub fn new(
        sources: &Sources,
        scanner: &Scanner,
        text: &str,
        start: Loc,
        detail: ScanDetail,
    ) -> ScannedTokens {
        let mut steps = Vec::new();
        let mut step_count = 0;
        let (found, errors) = scanner.scan_observed(text, start, &mut |attempt| {
            step_count += 1;
            if detail == ScanDetail::Steps && steps.len() < MOST_STEPS {
                steps.push(ScanStep::new(sources, scanner, &attempt));
            }
        });
        let mut tokens = Vec::new();
        for token in found {
            let (line, column) = line_and_column(sources, token.at);
            let name = scanner.rules[token.rule].token_name(token.text);
            tokens.push(ScannedToken {
                line,
                column,
                name,
                text: token.text.into(),
            });
        }
        ScannedTokens {
            tokens,
            errors,
            step_count,
            steps,
        }
    }

    fn step_table(&self) -> Table {
        let mut table = Table::new(["at", "reads", "states", "rules", "action"]);
        for step in &self.steps {
            let mut at = format!("{}:{}", step.line, step.column);
            if let Some(condition) = &step.condition {
                at += &format!(" <{condition}>");
            }
            let read: String = step.moves.iter().map(|it| it.character).collect();
            let mut states = "0".to_owned();
            for ScanMove { state, accepts, .. } in &step.moves {
                states += &if accepts.is_some() {
                    format!(" ({state})")
                } else {
                    format!(" {state}")
                };
            }
            let more = if step.is_cut { " …" } else { "" };
            table.row([
                at,
                format!("{read:?}{more}"),
                states + more,
                step.rules.join(", "),
                step.action(),
            ]);
        }
        table
    }
}

impl ScanStep {
    fn new(sources: &Sources, scanner: &Scanner, attempt: &Attempt) -> ScanStep {
        let automaton = attempt.automaton;
        let dfa = &automaton.subsets.dfa;
        let name = |rule: usize| scanner.rules[rule].name.clone();
        let token_length = attempt.token.map_or(0, |token| token.text.chars().count());
        let mut moves = Vec::new();
        let mut is_cut = false;
        let mut state = 0;
        let mut last_accepting = None;
        for (index, character) in attempt.rest.chars().enumerate() {
            let Some(next) = dfa.step(state, character) else {
                break;
            };
            state = next;
            is_cut = index >= MOST_MOVES;
            if is_cut && index >= token_length {
                break;
            }
            if dfa.accepts[state].is_some() {
                last_accepting = Some(state);
            }
            if !is_cut {
                moves.push(ScanMove {
                    character,
                    state,
                    accepts: dfa.accepts[state].map(name),
                });
            }
        }
        let matches = last_accepting.map(|state| automaton.subsets.matches(&automaton.nfa, state));
        let (line, column) = line_and_column(sources, attempt.at);
        ScanStep {
            line,
            column,
            condition: (scanner.automata.len() > 1).then(|| automaton.condition.clone()),
            moves,
            is_cut,
            rules: matches.into_iter().flatten().map(name).collect(),
            token: attempt
                .token
                .map(|it| scanner.rules[it.rule].token_name(it.text)),
            text: attempt.rest.chars().take(token_length.max(1)).collect(),
            is_skipped: attempt
                .token
                .is_some_and(|it| scanner.rules[it.rule].is_skipped),
        }
    }

    fn action(&self) -> String {
        let text = &self.text;
        let mut action = match &self.token {
            None => return format!("error: drop {text:?}"),
            Some(_) if self.is_skipped => "skip".to_owned(),
            Some(token) => format!("{token}({text})"),
        };
        let beyond: String = self
            .moves
            .iter()
            .skip(text.chars().count())
            .map(|it| it.character)
            .collect();
        if !beyond.is_empty() {
            action += &format!(
                ", give back {beyond:?}{}",
                if self.is_cut { " …" } else { "" }
            );
        }
        action
    }
}

impl Sheet for ScannedTokens {
    fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        if !self.steps.is_empty() {
            blocks.push(Block::Heading(
                "Steps; a state in parentheses accepts".into(),
            ));
            blocks.push(Block::Table(self.step_table()));
            if self.step_count > self.steps.len() {
                let rest = counted(self.step_count - self.steps.len(), "more step");
                blocks.push(Block::Text(format!("… and {rest}")));
            }
            blocks.push(Block::Heading(counted(self.tokens.len(), "token")));
        }
        let mut table = Table::default();
        for ScannedToken {
            line,
            column,
            name,
            text,
        } in &self.tokens
        {
            table.row([format!("{line}:{column}"), format!("{name}({text})")]);
        }
        blocks.push(Block::Table(table));
        blocks
    }
}
