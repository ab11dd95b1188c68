//! `symbols`: nested scopes, and what each name in them means.

use crate::lens::place;
use crate::{At, Printout, View};
use limpide_draw::text::{FAINT, HEADING, NOTABLE, paint};
use limpide_draw::{Cell, Graph, Node, Table};
use serde::Serialize;

/// Deeper scopes are indented no further.
const DEEPEST_INDENT: usize = 30;

#[derive(Serialize)]
pub struct Scopes {
    /// Each comes after its parent.
    scopes: Vec<Scope>,
}

#[derive(Serialize)]
pub(super) struct Scope {
    /// Such as `file`, `function main` or `block`.
    pub title: String,
    pub at: Option<At>,
    pub parent: Option<usize>,
    pub symbols: Vec<Symbol>,
}

#[derive(Serialize)]
pub(super) struct Symbol {
    pub name: String,
    pub kind: &'static str,
    #[serde(rename = "type")]
    pub ty: String,
    pub storage: String,
    pub at: Option<At>,
    /// The declaration that this one hides.
    pub shadows: Option<At>,
}

impl Scopes {
    /// Keeps the scopes that declare something, and puts each under the nearest one that is kept.
    pub(super) fn new(all: Vec<Scope>) -> Scopes {
        let mut scopes = Vec::new();
        let mut nearest = Vec::new();
        for scope in all {
            let parent = scope.parent.and_then(|parent| nearest[parent]);
            nearest.push(if scope.symbols.is_empty() && scope.title == "block" {
                parent
            } else {
                Some(scopes.len())
            });
            if nearest.last() != Some(&parent) {
                scopes.push(Scope { parent, ..scope });
            }
        }
        Scopes { scopes }
    }
}

impl Scope {
    /// It is shown only if it gains a symbol or another title.
    pub fn block(at: Option<At>, parent: Option<usize>) -> Scope {
        Scope {
            title: "block".into(),
            at,
            parent,
            symbols: Vec::new(),
        }
    }

    fn caption(&self) -> String {
        self.at
            .as_ref()
            .filter(|_| self.parent.is_some())
            .map_or(self.title.clone(), |at| format!("{} at {at}", self.title))
    }
}

impl View for Scopes {
    fn printout(&self) -> Printout {
        let mut printout = Printout::default();
        let mut depths = Vec::new();
        for scope in &self.scopes {
            depths.push(scope.parent.map_or(0, |parent| depths[parent] + 1));
            let indent = 2 * DEEPEST_INDENT.min(depths[depths.len() - 1]);
            let mut table =
                Table::new(["name", "kind", "type", "storage", "at", ""]).indent(indent + 2);
            for Symbol {
                name,
                kind,
                ty,
                storage,
                at,
                shadows,
            } in &scope.symbols
            {
                let hidden = shadows
                    .as_ref()
                    .map_or(String::new(), |at| format!("shadows {name} at {at}"));
                let facts = [name, *kind, ty, storage].map(Cell::from);
                table.row(facts.into_iter().chain([
                    Cell::styled(FAINT, place(at)),
                    Cell::styled(NOTABLE, hidden),
                ]));
            }
            let caption = " ".repeat(indent) + &paint(HEADING, &scope.caption());
            printout = printout.caption(caption).bare_table(table);
        }
        printout
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut graph = Graph::default();
        for (index, scope) in self.scopes.iter().enumerate() {
            let symbols = scope
                .symbols
                .iter()
                .map(|it| format!("{} : {}", it.name, it.ty));
            let lines = [scope.caption()].into_iter().chain(symbols).collect();
            graph.node(Node {
                lines,
                id: index.to_string(),
                ..Node::default()
            });
            if let Some(parent) = scope.parent {
                graph.edge(parent, index);
            }
        }
        vec![graph]
    }
}
