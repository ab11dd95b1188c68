//! A context-free grammar, augmented with `S' -> S`.
//!
//! The terminals are numbered first, from `$`; then come `S'` and the other non-terminals. A rule that no sentence
//! uses stays in [`Grammar::rules`] but not in [`Grammar::rules_of`], so the tables leave it out, as Bison's do.

use crate::shortest::Shortest;
use crate::typography::is_prime;
use index_vec::IndexVec;
use limpide_source::Loc;

index_vec::define_index_type! {
    /// A terminal or a non-terminal.
    pub struct Sym = u32;
}

index_vec::define_index_type! {
    /// The number of a rule. The user's count from 1.
    pub struct RuleId = u32;
}

impl Sym {
    pub const END: Sym = Sym::from_raw_unchecked(0);
}

impl RuleId {
    /// `S' -> S`.
    pub const START: RuleId = RuleId::from_raw_unchecked(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Associativity {
    Left,
    Right,
    /// Two operators of this level side by side are a syntax error.
    Forbidden,
    /// `%precedence`: a tie stays a conflict.
    Unspecified,
}

#[derive(Clone, Copy, Debug)]
pub struct Precedence {
    /// The higher binds tighter.
    pub level: usize,
    pub associativity: Associativity,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub name: String,
    /// The ways to write a terminal in the input.
    pub spellings: Vec<String>,
    pub precedence: Option<Precedence>,
    pub at: Loc,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub left: Sym,
    pub right: Vec<Sym>,
    pub precedence: Option<Precedence>,
    pub at: Loc,
}

#[derive(Clone)]
pub struct Grammar {
    pub symbols: IndexVec<Sym, Symbol>,
    pub rules: IndexVec<RuleId, Rule>,
    pub terminal_count: usize,
    pub(crate) shortest: Shortest,
    useful: IndexVec<Sym, Vec<RuleId>>,
}

impl Grammar {
    pub(crate) fn new(
        symbols: IndexVec<Sym, Symbol>,
        terminal_count: usize,
        rules: IndexVec<RuleId, Rule>,
    ) -> Self {
        let shortest = Shortest::new(symbols.len(), terminal_count, &rules);
        let mut productive = index_vec::index_vec![Vec::new(); symbols.len()];
        for (id, rule) in rules
            .iter_enumerated()
            .filter(|(_, rule)| shortest.is_productive(&rule.right))
        {
            productive[rule.left].push(id);
        }
        let mut useful: IndexVec<Sym, Vec<RuleId>> =
            index_vec::index_vec![Vec::new(); symbols.len()];
        let mut pending = vec![rules[RuleId::START].left];
        while let Some(symbol) = pending.pop() {
            let reached: Vec<RuleId> = std::mem::take(&mut productive[symbol]);
            pending.extend(reached.iter().flat_map(|&rule| &rules[rule].right));
            useful[symbol].extend(reached);
        }
        Grammar {
            symbols,
            rules,
            terminal_count,
            shortest,
            useful,
        }
    }

    /// The user's start symbol.
    pub fn start(&self) -> Sym {
        self.rules[RuleId::START].right[0]
    }

    pub fn has_precedence(&self) -> bool {
        self.rules.iter().any(|rule| rule.precedence.is_some())
    }

    /// The rules alone, whose tables keep every conflict.
    pub fn without_precedence(&self) -> Grammar {
        let mut bare = self.clone();
        for rule in &mut bare.rules {
            rule.precedence = None;
        }
        bare
    }

    pub fn is_terminal(&self, symbol: Sym) -> bool {
        symbol.index() < self.terminal_count
    }

    pub fn is_nullable(&self, symbol: Sym) -> bool {
        self.shortest.length(symbol) == 0
    }

    /// With `$`.
    pub fn terminals(&self) -> impl Iterator<Item = Sym> + Clone + use<> {
        (0..self.terminal_count).map(Sym::new)
    }

    /// Without `S'`.
    pub fn nonterminals(&self) -> impl Iterator<Item = Sym> + Clone + use<> {
        (self.terminal_count + 1..self.symbols.len()).map(Sym::new)
    }

    /// The rules of a symbol that some sentence uses.
    pub fn rules_of(&self, symbol: Sym) -> &[RuleId] {
        &self.useful[symbol]
    }

    pub fn useful_rules(&self) -> impl Iterator<Item = (RuleId, &Rule)> {
        self.rules
            .iter_enumerated()
            .filter(|(id, rule)| self.useful[rule.left].binary_search(id).is_ok())
    }

    /// The symbols that can come first in a sequence: its nullable ones, and the next.
    pub fn corners<'a>(&self, symbols: &'a [Sym]) -> &'a [Sym] {
        &symbols[..symbols
            .iter()
            .position(|&it| !self.is_nullable(it))
            .map_or(symbols.len(), |index| index + 1)]
    }

    pub fn name(&self, symbol: Sym) -> &str {
        &self.symbols[symbol].name
    }

    pub fn names(&self, symbols: impl IntoIterator<Item = Sym>) -> Vec<String> {
        symbols
            .into_iter()
            .map(|symbol| self.name(symbol).to_owned())
            .collect()
    }

    /// `E + T`, or `ε`.
    pub fn phrase(&self, symbols: &[Sym]) -> String {
        if symbols.is_empty() {
            "ε".into()
        } else {
            self.names(symbols.iter().copied()).join(" ")
        }
    }

    /// `E -> E + T`.
    pub fn rule_text(&self, rule: RuleId) -> String {
        format!(
            "{} -> {}",
            self.name(self.rules[rule].left),
            self.phrase(&self.rules[rule].right)
        )
    }

    /// `E -> E • + T`.
    pub fn item_text(&self, rule: RuleId, dot: usize) -> String {
        let mut words = self.names(self.rules[rule].right.iter().copied());
        words.insert(dot, "•".into());
        format!(
            "{} -> {}",
            self.name(self.rules[rule].left),
            words.join(" ")
        )
    }
}

/// `A'`, `A''`, `A'''`, `A'4` and so on: the first that is not taken. Classic BNF's `<a>` gives `<a'>`.
pub(crate) fn primed(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let is_angled = name.starts_with(['<', '⟨']);
    let stem = name
        .strip_suffix(['>', '⟩'])
        .filter(|_| is_angled)
        .unwrap_or(name);
    let close = &name[stem.len()..];
    let stem = stem.split(is_prime).next().unwrap_or(stem);
    let marks = (1..).map(|count| {
        if count <= 3 {
            "'".repeat(count)
        } else {
            format!("'{count}")
        }
    });
    marks
        .map(|mark| format!("{stem}{mark}{close}"))
        .find(|it| !is_taken(it))
        .expect("the names never run out")
}
