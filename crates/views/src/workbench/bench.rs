//! A grammar with its sets, and its automata once they are needed.

use limpide_grammar::conflict::{self, Ambiguity};
use limpide_grammar::limits::Limit;
use limpide_grammar::lr::{self, Automaton};
use limpide_grammar::read::{GrammarFile, TableType};
use limpide_grammar::{Grammar, Sets, ll};
use std::cell::OnceCell;
use std::fmt;
use std::str::FromStr;

/// How many conflicts of the LALR table are searched for a proof that the grammar is ambiguous.
const MOST_SEARCHES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Ll(usize),
    Lr(lr::Method),
    Backtrack,
    Earley,
}

impl Method {
    pub const LALR: Method = Method::Lr(lr::Method::Lalr);

    /// The name on the command line and in JSON.
    pub fn key(self) -> String {
        match self {
            Method::Ll(k) => format!("ll{k}"),
            Method::Lr(method) => method.key().into(),
            Method::Backtrack => "backtrack".into(),
            Method::Earley => "earley".into(),
        }
    }
}

impl FromStr for Method {
    type Err = &'static str;

    /// Takes `lalr`, and `LALR(1)` too.
    fn from_str(text: &str) -> Result<Method, Self::Err> {
        let key = text.to_ascii_lowercase().replace(['(', ')'], "");
        let ll = key
            .strip_prefix("ll")
            .and_then(|k| k.parse().ok())
            .filter(|k| (1..100).contains(k));
        let lr = lr::Method::ALL.into_iter().find(|it| {
            it.key() == key
                || it
                    .to_string()
                    .replace(['(', ')'], "")
                    .eq_ignore_ascii_case(&key)
        });
        let method = ll
            .map(Method::Ll)
            .or(lr.map(Method::Lr))
            .or((key == "backtrack").then_some(Method::Backtrack))
            .or((key == "earley").then_some(Method::Earley));
        method.ok_or(
            "the methods are ll1, ll2 and so on up to ll99, lr0, slr, lalr, lr1, backtrack and earley",
        )
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Method::Ll(k) => write!(out, "LL({k})"),
            Method::Lr(method) => method.fmt(out),
            Method::Backtrack => out.write_str("backtracking descent"),
            Method::Earley => out.write_str("Earley"),
        }
    }
}

pub struct Workbench<'a> {
    pub definition: &'a GrammarFile,
    pub grammar: &'a Grammar,
    pub sets: Sets,
    lr0: OnceCell<Result<Automaton, Limit>>,
    lr1: OnceCell<Result<Automaton, Limit>>,
    ambiguities: OnceCell<Vec<Ambiguity>>,
}

impl<'a> Workbench<'a> {
    pub fn new(definition: &'a GrammarFile) -> Self {
        let grammar = &definition.grammar;
        Workbench {
            definition,
            grammar,
            sets: Sets::new(grammar),
            lr0: OnceCell::new(),
            lr1: OnceCell::new(),
            ambiguities: OnceCell::new(),
        }
    }

    pub fn ll(&self, k: usize) -> Result<ll::Table, Limit> {
        ll::Table::new(self.grammar, &self.sets, k)
    }

    pub fn lr(&self, method: lr::Method) -> Result<lr::Table<'_>, Limit> {
        let automaton = match method {
            lr::Method::Lr1 => self
                .lr1
                .get_or_init(|| Automaton::lr1(self.grammar, &self.sets)),
            _ => self.lr0.get_or_init(|| Automaton::lr0(self.grammar)),
        };
        lr::Table::new(
            self.grammar,
            &self.sets,
            automaton.as_ref().map_err(|limit| *limit)?,
            method,
        )
    }

    /// The weakest of the `methods` whose table has no conflict.
    pub fn first_clean(&self, mut methods: impl Iterator<Item = lr::Method>) -> Option<lr::Method> {
        methods.find(|&method| {
            self.lr(method)
                .is_ok_and(|table| table.counts.conflicts() == 0)
        })
    }

    /// LALR(1), unless the file asks for a stronger table and that can be built.
    pub fn default_table(&self) -> Method {
        let wants_lr1 = self.definition.table_type != TableType::Lalr;
        if wants_lr1 && self.lr(lr::Method::Lr1).is_ok() {
            Method::Lr(lr::Method::Lr1)
        } else {
            Method::LALR
        }
    }

    /// LALR(1) or else LR(1), if its table has no conflict.
    pub(super) fn clean_lr_parser(&self) -> Option<Method> {
        self.first_clean([lr::Method::Lalr, lr::Method::Lr1].into_iter())
            .map(Method::Lr)
    }

    /// The default table, unless only canonical LR(1) is free of conflicts.
    pub fn default_parser(&self) -> Method {
        match self.default_table() {
            Method::LALR => self.clean_lr_parser().unwrap_or(Method::LALR),
            asked_for => asked_for,
        }
    }

    /// Those behind the first few conflicts of the rules alone: precedence hides an ambiguity, but does not remove it.
    pub fn ambiguities(&self) -> &[Ambiguity] {
        self.ambiguities.get_or_init(|| {
            let bare = self.grammar.without_precedence();
            let Ok(automaton) = self.lr0.get_or_init(|| Automaton::lr0(self.grammar)) else {
                return Vec::new();
            };
            let Ok(table) = lr::Table::new(&bare, &self.sets, automaton, lr::Method::Lalr) else {
                return Vec::new();
            };
            let searched = conflict::of_lr(&bare, &table, None, MOST_SEARCHES);
            searched.into_iter().filter_map(|it| it.ambiguity).collect()
        })
    }
}
