//! The automaton of LR items.

use super::sets::sorted_names;
use super::{Block, Sheet, Workbench};
use crate::document::{braced, counted};
use limpide_draw::text::{BAD, FAINT, PLAIN};
use limpide_draw::{Arrangement, Cell, Graph, Node, Shape, Table};
use limpide_grammar::lr::{self, Method};
use serde::Serialize;

#[derive(Serialize)]
pub struct ItemAutomaton {
    pub method: String,
    pub states: Vec<ShownState>,
}

#[derive(Serialize)]
pub struct ShownState {
    pub items: Vec<ShownItem>,
    /// On each symbol, to which state.
    pub transitions: Vec<(String, usize)>,
    /// The look-aheads on which it has a conflict.
    pub conflicts: Vec<String>,
}

#[derive(Serialize)]
pub struct ShownItem {
    pub text: String,
    pub is_kernel: bool,
    /// Of every item in LR(1); of those that reduce in SLR and LALR.
    pub lookahead: Option<Vec<String>>,
}

impl ItemAutomaton {
    pub fn new(Workbench { grammar, sets, .. }: &Workbench, table: &lr::Table) -> ItemAutomaton {
        let mut states = Vec::new();
        for (state, closure) in table
            .automaton
            .states
            .iter()
            .zip(table.automaton.closures(grammar, sets))
        {
            let items = closure.iter().enumerate().map(|(index, (item, own))| {
                let lookahead = match table.method {
                    Method::Lr1 => Some(own),
                    Method::Slr | Method::Lalr if item.next(grammar).is_none() => {
                        table.lookahead(states.len(), item.rule)
                    }
                    _ => None,
                };
                let text = grammar.item_text(item.rule, item.dot());
                let is_kernel = index < state.kernel.len();
                ShownItem {
                    text,
                    is_kernel,
                    lookahead: lookahead.map(|set| sorted_names(grammar, set)),
                }
            });
            let mut transitions: Vec<_> = state
                .transitions()
                .map(|(on, to)| (grammar.name(on).into(), to))
                .collect();
            transitions.sort_by_key(|transition| transition.1);
            states.push(ShownState {
                items: items.collect(),
                transitions,
                conflicts: Vec::new(),
            });
        }
        for (state, terminal) in table.conflicts() {
            states[state].conflicts.push(grammar.name(terminal).into())
        }
        ItemAutomaton {
            method: table.method.to_string(),
            states,
        }
    }

    fn title(&self) -> String {
        format!(
            "{} automaton, {}",
            self.method,
            counted(self.states.len(), "state")
        )
    }
}

impl ShownState {
    fn conflict_note(&self) -> Option<String> {
        (!self.conflicts.is_empty()).then(|| format!("conflict on {}", braced(&self.conflicts)))
    }
}

impl Sheet for ItemAutomaton {
    fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Heading(self.title())];
        for (number, state) in self.states.iter().enumerate() {
            let mut table = Table::new([format!("state {number}")]);
            for item in &state.items {
                let text = Cell::styled(if item.is_kernel { PLAIN } else { FAINT }, &item.text);
                table.row(
                    [text]
                        .into_iter()
                        .chain(item.lookahead.as_ref().map(|set| braced(set).into())),
                );
            }
            for (on, to) in &state.transitions {
                table.row([format!("on {on}"), format!("go to {to}")]);
            }
            table.rows.extend(
                state
                    .conflict_note()
                    .map(|note| vec![Cell::styled(BAD, note)]),
            );
            blocks.push(Block::Table(table));
        }
        blocks
    }

    fn graphs(&self) -> Vec<Graph> {
        const RED: usize = 4;
        let mut graph = Graph::new(self.title(), Arrangement::Right);
        for (number, state) in self.states.iter().enumerate() {
            let mut node = Node::new(Shape::Box, format!("state {number}"));
            let line = |item: &ShownItem| {
                item.lookahead
                    .iter()
                    .fold(item.text.clone(), |it, set| it + "  " + &braced(set))
            };
            node.lines
                .extend(state.items.iter().map(line).chain(state.conflict_note()));
            graph.node(Node {
                id: number.to_string(),
                colour: state.conflict_note().map(|_| RED),
                ..node
            });
            for (on, to) in &state.transitions {
                graph.edge(number, *to).label = on.clone();
            }
        }
        vec![graph]
    }
}
