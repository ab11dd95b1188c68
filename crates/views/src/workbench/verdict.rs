//! The verdict: the classes that a grammar belongs to, its defects, and its conflicts.

use super::sheet::facts;
use super::{Block, Classification, Conflicts, Method, SetTable, Sheet, Workbench};
use crate::document::counted;
use limpide_draw::text::{BAD, GOOD, NOTABLE};
use limpide_draw::{Cell, Table};
use limpide_grammar::limits::Limit;
use limpide_grammar::{Defects, Sym, lr};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// The longest look-ahead that is tried without being asked for.
pub(super) const DEFAULT_K: usize = 3;

#[derive(Serialize)]
pub struct Verdict {
    pub start: String,
    pub rules: usize,
    pub terminals: Vec<String>,
    #[serde(flatten)]
    pub sets: SetTable,
    pub unproductive: Vec<String>,
    pub unreachable: Vec<String>,
    pub cycles: Vec<Vec<String>>,
    pub left_recursion: Vec<Vec<String>>,
    /// A sentence with two trees, if one was found.
    pub ambiguous: Option<String>,
    #[serde(flatten, serialize_with = "by_key")]
    pub methods: Vec<(Method, Finding)>,
    pub conflicts: Vec<Conflicts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attributes: Option<Classification>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Finding {
    /// In JSON, whether there are none.
    Ll(#[serde(serialize_with = "is_zero")] usize),
    Lr {
        /// The rules alone give no conflict: one that precedence settles is still a conflict of the grammar.
        in_class: bool,
        states: usize,
        shift_reduce: usize,
        reduce_reduce: usize,
        resolved: usize,
    },
    NotComputed {
        not_computed: String,
    },
}

fn by_key<S: Serializer>(methods: &[(Method, Finding)], serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    methods
        .iter()
        .try_for_each(|(method, finding)| map.serialize_entry(&method.key(), finding))?;
    map.end()
}

fn is_zero<S: Serializer>(conflicts: &usize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*conflicts == 0)
}

impl From<Limit> for Finding {
    fn from(limit: Limit) -> Finding {
        Finding::NotComputed {
            not_computed: limit.to_string(),
        }
    }
}

impl From<lr::Counts> for Finding {
    fn from(
        lr::Counts {
            states,
            shift_reduce,
            reduce_reduce,
            resolved,
        }: lr::Counts,
    ) -> Finding {
        Finding::Lr {
            in_class: shift_reduce + reduce_reduce + resolved == 0,
            states,
            shift_reduce,
            reduce_reduce,
            resolved,
        }
    }
}

impl Verdict {
    /// Of `only` one method, or of all; then the conflicts explained are those of the default table and of LL(1),
    /// in that order, and `most` of each.
    pub fn new(bench: &Workbench, only: Option<Method>, most: usize) -> Verdict {
        let grammar = bench.grammar;
        let defects = Defects::new(bench.grammar);
        let chains =
            |all: Vec<Vec<Sym>>| all.into_iter().map(|chain| grammar.names(chain)).collect();
        let mut this = Verdict {
            start: grammar.name(grammar.start()).into(),
            rules: grammar.rules.len() - 1,
            terminals: grammar.names(grammar.terminals().skip(1)),
            sets: SetTable::new(bench, false),
            unproductive: grammar.names(defects.unproductive),
            unreachable: grammar.names(defects.unreachable),
            cycles: chains(defects.cycles),
            left_recursion: chains(defects.left_recursion),
            ambiguous: bench
                .ambiguities()
                .first()
                .map(|it| grammar.phrase(&it.sentence)),
            methods: Vec::new(),
            conflicts: Vec::new(),
            attributes: bench
                .definition
                .attributes
                .as_ref()
                .map(|attributes| Classification::new(grammar, attributes)),
        };
        match only {
            Some(Method::Ll(k)) => this.try_ll(bench, k, most),
            Some(Method::Lr(method)) => this.try_lr(bench, &[method], Method::Lr(method), most),
            Some(Method::Backtrack | Method::Earley) => {}
            None => {
                this.try_ll(bench, 1, most);
                for k in 2..=DEFAULT_K {
                    // No look-ahead cures left recursion.
                    if this.left_recursion.is_empty()
                        && matches!(this.methods.last(), Some((_, Finding::Ll(1..))))
                    {
                        this.try_ll(bench, k, 0);
                    }
                }
                this.try_lr(bench, &lr::Method::ALL, bench.default_table(), most);
                // The conflicts of the stronger method say more about the grammar.
                this.conflicts.reverse();
            }
        }
        this.conflicts.retain(|conflicts| conflicts.cells > 0);
        // More conflicts may be explained than were searched at first.
        let mut explained = this.conflicts.iter().flat_map(|it| &it.explained);
        let proof = explained.find_map(|conflict| conflict.ambiguity.as_ref());
        this.ambiguous = this.ambiguous.or(proof.map(|it| it.sentence.clone()));
        this
    }

    /// Shift/reduce and reduce/reduce, if the method was computed.
    pub fn conflict_counts(&self, method: Method) -> Option<[usize; 2]> {
        match self.methods.iter().find(|it| it.0 == method)?.1 {
            Finding::Lr {
                shift_reduce,
                reduce_reduce,
                ..
            } => Some([shift_reduce, reduce_reduce]),
            _ => None,
        }
    }

    /// That the grammar is ambiguous, and that precedence gives a parser all the same.
    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(sentence) = &self.ambiguous {
            remarks.push(format!(
                "The grammar is ambiguous, so it is in no LL or LR class: {sentence} has two trees."
            ));
        }
        let mut settled = Vec::new();
        for (method, finding) in &self.methods {
            if let Finding::Lr {
                shift_reduce: 0,
                reduce_reduce: 0,
                resolved: 1..,
                ..
            } = finding
            {
                settled.push(method.to_string());
            }
        }
        if !settled.is_empty() {
            remarks.push(format!(
                "With its precedences, no conflict is left in the table of {}.",
                settled.join(", ")
            ));
        }
        remarks
    }

    fn try_ll(&mut self, bench: &Workbench, k: usize, most: usize) {
        let table = bench.ll(k);
        self.conflicts.extend(
            table
                .iter()
                .filter(|_| most > 0)
                .map(|table| Conflicts::of_ll(bench, table, most)),
        );
        self.methods.push((
            Method::Ll(k),
            table.map_or_else(Finding::from, |it| Finding::Ll(it.conflicts().count())),
        ));
    }

    fn try_lr(
        &mut self,
        bench: &Workbench,
        methods: &[lr::Method],
        explained: Method,
        most: usize,
    ) {
        for &method in methods {
            let table = bench.lr(method);
            let worth_explaining = table
                .iter()
                .filter(|_| Method::Lr(method) == explained && most > 0);
            self.conflicts
                .extend(worth_explaining.map(|table| Conflicts::of_lr(bench, table, most)));
            self.methods.push((
                Method::Lr(method),
                table.map_or_else(Finding::from, |table| table.counts.into()),
            ));
        }
    }
}

impl Finding {
    fn cells(&self) -> [Cell; 3] {
        let answer = |conflicts: usize| {
            if conflicts == 0 {
                Cell::styled(GOOD, "yes")
            } else {
                Cell::styled(BAD, "no")
            }
        };
        match *self {
            Finding::Ll(0) => [answer(0), "".into(), "".into()],
            Finding::Ll(conflicts) => [
                answer(conflicts),
                "".into(),
                counted(conflicts, "cell").into(),
            ],
            Finding::NotComputed { ref not_computed } => [
                Cell::styled(NOTABLE, "not computed"),
                "".into(),
                not_computed.into(),
            ],
            Finding::Lr {
                in_class: _,
                states,
                shift_reduce,
                reduce_reduce,
                resolved,
            } => {
                let counts = [
                    (shift_reduce, "shift/reduce"),
                    (reduce_reduce, "reduce/reduce"),
                    (resolved, "settled by precedence"),
                ];
                let parts: Vec<_> = counts
                    .iter()
                    .filter(|it| it.0 > 0)
                    .map(|(count, what)| format!("{count} {what}"))
                    .collect();
                [
                    answer(shift_reduce + reduce_reduce + resolved),
                    states.into(),
                    parts.join(", ").into(),
                ]
            }
        }
    }
}

impl Sheet for Verdict {
    fn blocks(&self) -> Vec<Block> {
        const MOST_LISTED: usize = 10;
        let sizes = [
            (self.rules, "rule"),
            (self.sets.nonterminals.len(), "non-terminal"),
            (self.terminals.len(), "terminal"),
        ];
        let sizes = sizes.map(|(count, noun)| counted(count, noun)).join(", ");
        let mut table = Table::new(["method", "in the class", "states", "conflicts"]).numeric([2]);
        for (method, finding) in &self.methods {
            table.row([Cell::from(method)].into_iter().chain(finding.cells()));
        }
        let chains = |all: &[Vec<String>]| {
            let chain = |it: &Vec<String>| {
                if it.len() == 1 {
                    it[0].clone()
                } else {
                    format!("{} -> {}", it.join(" -> "), it[0])
                }
            };
            let rest =
                (all.len() > MOST_LISTED).then(|| format!("and {} more", all.len() - MOST_LISTED));
            all.iter()
                .take(MOST_LISTED)
                .map(chain)
                .chain(rest)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut defects = vec![
            (
                "useless, deriving no sentence",
                self.unproductive.join(", "),
            ),
            ("useless, unreachable", self.unreachable.join(", ")),
            ("deriving itself (a cycle)", chains(&self.cycles)),
            ("left-recursive", chains(&self.left_recursion)),
        ];
        defects.retain(|defect| !defect.1.is_empty());
        let mut blocks = vec![
            Block::Text(format!("{sizes}; the start is {}.", self.start)),
            Block::Table(table),
        ];
        blocks.extend(self.remarks().into_iter().map(Block::Text));
        if !defects.is_empty() {
            blocks.push(facts(defects));
        }
        blocks.extend(self.attributes.iter().flat_map(Sheet::blocks));
        blocks.extend(self.conflicts.iter().flat_map(Sheet::blocks));
        blocks
    }
}
