//! How large anything may grow. The limits count work, not time, so that every machine gives the same answer.

use limpide_source::{Diagnostic, Loc, Stage};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub most: usize,
    pub what: &'static str,
}

const fn limit(most: usize, what: &'static str) -> Limit {
    Limit { most, what }
}

pub const NESTING: Limit = limit(200, "levels of nesting");
pub const NFA_STATES: Limit = limit(100_000, "NFA states");
pub const DFA_STATES: Limit = limit(50_000, "DFA states");
pub const DFA_WORK: Limit = limit(50_000_000, "steps to build a DFA");
pub const TABLE_CELLS: Limit = limit(2_000_000, "cells in the table of an automaton");
pub const RULES: Limit = limit(50_000, "rules");
pub const TERMINALS: Limit = limit(5_000, "terminals");
pub const LR0_STATES: Limit = limit(100_000, "LR(0) states");
pub const LR1_STATES: Limit = limit(20_000, "LR(1) states");
pub const LR_WORK: Limit = limit(30_000_000, "steps to build an LR table");
pub const LL_WORK: Limit = limit(2_000_000, "look-ahead strings");
pub const AMBIGUITY_SEARCH: Limit = limit(40_000, "configurations");
pub const EXAMPLE_LENGTH: Limit = limit(200, "symbols in an example");
pub const REWRITE_WORK: Limit = limit(2_000_000, "symbols in rewritten rules");
pub const PARSE_STEPS: Limit = limit(2_000_000, "parsing steps");
pub const EARLEY_WORK: Limit = limit(2_000_000, "steps of Earley's parser");
pub const COMPARISON_WORK: Limit = limit(3_000_000, "steps to compare grammars");
pub const CIRCULARITY_WORK: Limit = limit(5_000_000, "steps of the circularity test");
pub const VALUE_DEPTH: Limit = limit(1_000, "levels in a value");
pub const VALUE_SIZE: Limit = limit(1_000_000, "elements in a value");
pub const EVALUATION_WORK: Limit = limit(30_000_000, "steps of evaluation");

impl Limit {
    pub fn check(self, count: usize) -> Result<(), Limit> {
        if count <= self.most {
            Ok(())
        } else {
            Err(self)
        }
    }

    pub(crate) fn budget(self) -> Budget {
        Budget {
            limit: self,
            spent: 0,
        }
    }

    pub(crate) fn at(self, at: Loc) -> Box<Diagnostic> {
        crate::error(Stage::Semantic, at, format!("not computed: {self}"))
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "past the limit of {} {}", self.most, self.what)
    }
}

impl From<Limit> for Box<Diagnostic> {
    fn from(limit: Limit) -> Self {
        limit.at(Loc::NONE)
    }
}

pub(crate) struct Budget {
    limit: Limit,
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, amount: usize) -> Result<(), Limit> {
        self.spent = self.spent.saturating_add(amount);
        self.limit.check(self.spent)
    }
}
