//! Finite automata as tables and drawings, and the steps that build them.

use super::{Block, Sheet};
use crate::document::{braced, counted};
use limpide_draw::{Arrangement, Graph, Node, Shape, Table};
use limpide_grammar::limits::{Limit, TABLE_CELLS};
use limpide_grammar::regular::{CharSet, Dfa, Nfa, Scanner, Subsets};
use serde::Serialize;
use std::collections::BTreeMap;

/// How many steps or rounds are kept.
const MOST_STEPS: usize = 2000;
const MOST_ROUNDS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Thompson's construction
    Nfa,
    /// The subset construction
    Dfa,
    /// The minimal DFA
    Min,
}

#[derive(Serialize)]
pub struct ShownAutomaton {
    pub kind: Phase,
    /// Without the dead state.
    pub states: usize,
    /// State 0 is the start.
    pub rows: Vec<TransitionRow>,
    /// What the transitions are on: sets of characters, and `ε`.
    pub columns: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<ConstructionStep>,
    #[serde(skip)]
    edges: Vec<(usize, usize, String)>,
}

#[derive(Serialize)]
pub struct TransitionRow {
    pub accepting: bool,
    /// The token rule that wins here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    /// The states of the automaton before this one that it stands for.
    pub members: Vec<usize>,
    /// For each column.
    pub targets: Vec<Vec<usize>>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum ConstructionStep {
    Fragment {
        construction: &'static str,
        pattern: String,
        entry: usize,
        exit: usize,
    },
    Move {
        from: usize,
        on: String,
        moved: Vec<usize>,
        closure: Vec<usize>,
        to: usize,
        is_new: bool,
    },
    Partition {
        round: usize,
        groups: Vec<Vec<usize>>,
    },
}

impl ShownAutomaton {
    /// `names` are those of the token rules, or empty for the one `pattern`.
    pub fn new(
        nfa: &Nfa,
        pattern: &str,
        names: &[&str],
        kind: Phase,
        with_steps: bool,
    ) -> Result<ShownAutomaton, Limit> {
        let mut this = match kind {
            Phase::Nfa => ShownAutomaton::thompson(nfa, pattern, names)?,
            Phase::Dfa => ShownAutomaton::subsets(nfa, names)?,
            Phase::Min => ShownAutomaton::minimal(nfa, names)?,
        };
        this.steps.truncate(if with_steps { MOST_STEPS } else { 0 });
        Ok(this)
    }

    /// The automaton that a scanner starts with.
    pub fn of_scanner(scanner: &Scanner, kind: Phase) -> Result<ShownAutomaton, Limit> {
        let names: Vec<&str> = scanner
            .rules
            .iter()
            .map(|rule| rule.name.as_str())
            .collect();
        ShownAutomaton::new(&scanner.automata[0].nfa, "", &names, kind, false)
    }

    fn thompson(nfa: &Nfa, pattern: &str, names: &[&str]) -> Result<ShownAutomaton, Limit> {
        TABLE_CELLS.check(nfa.states.len() * nfa.sets.len())?;
        let columns: Vec<_> = nfa
            .sets
            .iter()
            .map(CharSet::to_string)
            .chain(["ε".into()])
            .collect();
        let mut rows = Vec::new();
        let mut edges = Vec::new();
        for (from, state) in nfa.states.iter().enumerate() {
            let row = rows.push_mut(TransitionRow::new(
                state.accepts,
                names,
                Vec::new(),
                vec![Vec::new(); columns.len()],
            ));
            for (column, to) in state
                .on_set
                .into_iter()
                .chain(state.on_empty.iter().map(|&to| (nfa.sets.len(), to)))
            {
                row.targets[column].push(to);
                edges.push((from, to, columns[column].clone()));
            }
        }
        let steps = nfa.fragments.iter().take(MOST_STEPS).map(|it| {
            let pattern = pattern.get(it.span.clone()).unwrap_or_default().into();
            ConstructionStep::Fragment {
                construction: it.construction,
                pattern,
                entry: it.entry,
                exit: it.exit,
            }
        });
        Ok(ShownAutomaton {
            kind: Phase::Nfa,
            states: rows.len(),
            rows,
            columns,
            steps: steps.collect(),
            edges,
        })
    }

    fn subsets(nfa: &Nfa, names: &[&str]) -> Result<ShownAutomaton, Limit> {
        let mut moves = Vec::new();
        let mut newest = 0;
        let Subsets { dfa, members } = Subsets::observed(nfa, |from, class, moved, to| {
            if moves.len() < MOST_STEPS {
                moves.push((from, class, moved.to_vec(), to));
            }
        })?;
        let steps = moves.into_iter().map(|(from, class, moved, to)| {
            let on = dfa.alphabet.classes[class].to_string();
            let is_new = to > newest;
            newest = newest.max(to);
            ConstructionStep::Move {
                from,
                on,
                moved,
                closure: members[to].clone(),
                to,
                is_new,
            }
        });
        let steps = steps.collect();
        ShownAutomaton::deterministic(Phase::Dfa, &dfa, members, names, steps)
    }

    fn minimal(nfa: &Nfa, names: &[&str]) -> Result<ShownAutomaton, Limit> {
        let mut steps = Vec::new();
        let (dfa, members) = Subsets::new(nfa)?.dfa.minimal(&mut |numbers| {
            if steps.len() < MOST_ROUNDS {
                let mut groups = vec![Vec::new(); numbers.iter().max().map_or(0, |most| most + 1)];
                for (state, &group) in numbers.iter().enumerate() {
                    groups[group].push(state);
                }
                // A round that only splits off the dead state shows nothing new.
                if !matches!(steps.last(), Some(ConstructionStep::Partition { groups: last, .. }) if *last == groups) {
                    steps.push(ConstructionStep::Partition { round: steps.len(), groups });
                }
            }
        })?;
        ShownAutomaton::deterministic(Phase::Min, &dfa, members, names, steps)
    }

    fn deterministic(
        kind: Phase,
        dfa: &Dfa,
        members: Vec<Vec<usize>>,
        names: &[&str],
        steps: Vec<ConstructionStep>,
    ) -> Result<ShownAutomaton, Limit> {
        TABLE_CELLS.check(members.len() * dfa.alphabet.classes.len())?;
        let classes = &dfa.alphabet.classes;
        let mut rows = Vec::new();
        let mut edges = Vec::new();
        for (from, members) in members.into_iter().enumerate() {
            let targets = (0..classes.len())
                .map(|class| Vec::from_iter(dfa.target(from, class)))
                .collect();
            let row = rows.push_mut(TransitionRow::new(
                dfa.accepts[from],
                names,
                members,
                targets,
            ));
            let mut bundles: BTreeMap<usize, Vec<&CharSet>> = BTreeMap::new();
            for (targets, class) in row.targets.iter().zip(classes) {
                for &to in targets.iter() {
                    bundles.entry(to).or_default().push(class);
                }
            }
            edges.extend(
                bundles
                    .into_iter()
                    .map(|(to, sets)| (from, to, CharSet::union(sets).to_string())),
            );
        }
        let columns = classes.iter().map(CharSet::to_string).collect();
        Ok(ShownAutomaton {
            kind,
            states: rows.len(),
            rows,
            columns,
            steps,
            edges,
        })
    }

    fn title(&self) -> String {
        format!(
            "{}, {}",
            ["NFA", "DFA", "Minimal DFA"][self.kind as usize],
            counted(self.states, "state")
        )
    }

    fn step_table(&self) -> Table {
        let mut table = Table::new(match self.kind {
            Phase::Nfa => &["construction", "of", "entry", "exit"][..],
            Phase::Dfa => &["from", "on", "move", "ε-closure", "to"],
            Phase::Min => &["round", "groups"],
        });
        for step in &self.steps {
            table.row(match step {
                ConstructionStep::Fragment {
                    construction,
                    pattern,
                    entry,
                    exit,
                } => {
                    vec![
                        construction.to_string(),
                        pattern.clone(),
                        entry.to_string(),
                        exit.to_string(),
                    ]
                }
                ConstructionStep::Move {
                    from,
                    on,
                    moved,
                    closure,
                    to,
                    is_new,
                } => {
                    let to = format!("{to}{}", if *is_new { " (new)" } else { "" });
                    vec![
                        from.to_string(),
                        on.clone(),
                        braced(moved),
                        braced(closure),
                        to,
                    ]
                }
                ConstructionStep::Partition { round, groups } => {
                    vec![
                        round.to_string(),
                        groups.iter().map(braced).collect::<Vec<_>>().join(" "),
                    ]
                }
            });
        }
        table
    }
}

impl TransitionRow {
    fn new(
        accepts: Option<usize>,
        names: &[&str],
        members: Vec<usize>,
        targets: Vec<Vec<usize>>,
    ) -> TransitionRow {
        let token = accepts
            .and_then(|rule| names.get(rule))
            .map(|name| name.to_string());
        TransitionRow {
            accepting: accepts.is_some(),
            token,
            members,
            targets,
        }
    }
}

impl Sheet for ShownAutomaton {
    fn blocks(&self) -> Vec<Block> {
        let origin = [None, Some("NFA states"), Some("DFA states")][self.kind as usize];
        let columns = self.columns.iter().map(String::as_str);
        let mut table = Table::new(
            ["state"]
                .into_iter()
                .chain(columns)
                .chain(["accepts"])
                .chain(origin),
        );
        for (state, row) in self.rows.iter().enumerate() {
            let cell = |targets: &Vec<usize>| match targets[..] {
                [] => "-".to_owned(),
                [only] => only.to_string(),
                _ => braced(targets),
            };
            let accepts = row
                .token
                .clone()
                .unwrap_or(if row.accepting { "yes" } else { "" }.into());
            let cells = [state.to_string()]
                .into_iter()
                .chain(row.targets.iter().map(cell))
                .chain([accepts]);
            table.row(cells.chain(origin.map(|_| braced(&row.members))));
        }
        let mut blocks = Vec::new();
        if !self.steps.is_empty() {
            let is_cut = self.steps.len()
                == if self.kind == Phase::Min {
                    MOST_ROUNDS
                } else {
                    MOST_STEPS
                };
            let heading = if is_cut {
                format!("The first {} steps", self.steps.len())
            } else {
                "Steps".into()
            };
            blocks.extend([Block::Heading(heading), Block::Table(self.step_table())]);
        }
        blocks.extend([Block::Heading(self.title()), Block::Table(table)]);
        blocks
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut graph = Graph::new(self.title(), Arrangement::Right);
        graph.node(Node::new(Shape::Plain, "start"));
        for (state, row) in self.rows.iter().enumerate() {
            let label = row
                .token
                .as_ref()
                .map_or(state.to_string(), |token| format!("{state} {token}"));
            let shape = if row.accepting {
                Shape::DoubleOval
            } else {
                Shape::Oval
            };
            graph.node(Node {
                id: state.to_string(),
                ..Node::new(shape, label)
            });
        }
        if self.states > 0 {
            graph.edge(0, 1);
        }
        for (from, to, label) in &self.edges {
            graph.edge(from + 1, to + 1).label = label.clone();
        }
        vec![graph]
    }
}

/// All three automata of a pattern.
#[derive(Serialize)]
pub struct Construction {
    pub nfa: ShownAutomaton,
    pub dfa: ShownAutomaton,
    pub min: ShownAutomaton,
}

impl Sheet for Construction {
    fn blocks(&self) -> Vec<Block> {
        [&self.nfa, &self.dfa, &self.min]
            .into_iter()
            .flat_map(Sheet::blocks)
            .collect()
    }

    fn graphs(&self) -> Vec<Graph> {
        [&self.nfa, &self.dfa, &self.min]
            .into_iter()
            .flat_map(Sheet::graphs)
            .collect()
    }
}
