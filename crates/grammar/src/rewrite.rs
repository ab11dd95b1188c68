//! Rewrites that keep the language: removing left recursion, and left factoring. Useless rules are dropped.

use crate::defects::left_corners;
use crate::digraph::{components, cycles, postorder};
use crate::grammar::primed;
use crate::limits::{Budget, Limit, REWRITE_WORK};
use crate::typography::plain;
use crate::{Grammar, Rule, RuleId, Sym, Symbol};
use index_vec::IndexVec;
use limpide_source::Loc;
use rustc_hash::FxHashSet;

/// Paull's algorithm, within each knot of left recursion, so that the other rules stay as they are.
///
/// It can fail on a cycle or on recursion behind a nullable symbol. Only then are ε-rules and unit rules removed first.
pub fn remove_left_recursion(grammar: &Grammar) -> Result<Grammar, Limit> {
    let result = substitute_corners(grammar)?;
    if cycles(&left_corners(&result)).is_empty() {
        return Ok(result);
    }
    substitute_corners(&without_unit_rules(&without_empty_rules(grammar)?)?)
}

/// Gives the alternatives that start alike one rule for their longest common prefix, and a new symbol for the rest.
pub fn left_factor(grammar: &Grammar) -> Result<Grammar, Limit> {
    let mut draft = GrammarDraft::new(grammar);
    let mut next = grammar.terminal_count;
    while next < draft.symbols.len() {
        let symbol = Sym::new(next);
        let mut factored = Vec::new();
        let mut rest = distinct(std::mem::take(&mut draft.alternatives[symbol]));
        while let Some(model) = rest.first().cloned() {
            draft.budget.spend(model.len() + rest.len() / 64)?;
            let group: Vec<_> = rest
                .extract_if(.., |it| it.first() == model.first())
                .collect();
            if group.len() == 1 {
                factored.push(model);
                continue;
            }
            let shared = (0..model.len())
                .take_while(|&at| group.iter().all(|it| it.get(at) == model.get(at)))
                .count();
            let tail = draft.fresh(symbol)?;
            draft.set(tail, group.iter().map(|it| it[shared..].to_vec()).collect())?;
            factored.push([&model[..shared], &[tail]].concat());
        }
        draft.alternatives[symbol] = factored;
        next += 1;
    }
    Ok(draft.finish())
}

fn substitute_corners(grammar: &Grammar) -> Result<Grammar, Limit> {
    let mut draft = GrammarDraft::new(grammar);
    for mut knot in components(&left_corners(grammar)) {
        knot.sort_unstable();
        for (index, symbol) in knot.iter().copied().map(Sym::new).enumerate() {
            for earlier in knot[..index].iter().copied().map(Sym::new) {
                draft.substitute(symbol, earlier)?;
            }
            draft.remove_direct_recursion(symbol)?;
        }
    }
    Ok(draft.finish())
}

fn without_empty_rules(grammar: &Grammar) -> Result<Grammar, Limit> {
    let mut draft = GrammarDraft::new(grammar);
    for symbol in grammar.nonterminals() {
        let mut all = Vec::new();
        for &rule in grammar.rules_of(symbol) {
            let mut variants = vec![Vec::new()];
            for &next in &grammar.rules[rule].right {
                let without = if grammar.is_nullable(next) {
                    variants.clone()
                } else {
                    Vec::new()
                };
                draft
                    .budget
                    .spend(variants.len() + without.iter().map(Vec::len).sum::<usize>())?;
                for variant in variants.iter_mut() {
                    variant.push(next);
                }
                variants.extend(without);
            }
            all.extend(variants.into_iter().filter(|variant| !variant.is_empty()));
        }
        draft.set(symbol, all)?;
    }
    if grammar.is_nullable(grammar.start()) {
        let start = draft.fresh(grammar.start())?;
        draft.set(start, vec![vec![grammar.start()], Vec::new()])?;
        draft.set(grammar.rules[RuleId::START].left, vec![vec![start]])?;
    }
    Ok(draft.finish())
}

fn without_unit_rules(grammar: &Grammar) -> Result<Grammar, Limit> {
    let is_unit = |right: &[Sym]| matches!(right, &[only] if !grammar.is_terminal(only));
    let mut draft = GrammarDraft::new(grammar);
    let mut units = vec![Vec::new(); grammar.symbols.len()];
    for (_, rule) in grammar
        .useful_rules()
        .filter(|(_, rule)| is_unit(&rule.right))
    {
        units[rule.left.index()].push(rule.right[0].index());
    }
    for symbol in grammar
        .nonterminals()
        .filter(|symbol| !units[symbol.index()].is_empty())
    {
        let reached = postorder(&units, [symbol.index()]);
        draft.budget.spend(reached.len())?;
        let rules = reached
            .into_iter()
            .rev()
            .flat_map(|it| grammar.rules_of(Sym::new(it)));
        draft.set(
            symbol,
            rules
                .map(|&rule| grammar.rules[rule].right.clone())
                .filter(|it| !is_unit(it))
                .collect(),
        )?;
    }
    Ok(draft.finish())
}

fn distinct(mut alternatives: Vec<Vec<Sym>>) -> Vec<Vec<Sym>> {
    let mut seen = FxHashSet::default();
    alternatives.retain(|alternative| seen.insert(alternative.clone()));
    alternatives
}

/// A grammar that is being changed.
struct GrammarDraft {
    symbols: IndexVec<Sym, Symbol>,
    terminal_count: usize,
    alternatives: IndexVec<Sym, Vec<Vec<Sym>>>,
    /// The symbol that each was made from, after whose rules its own are listed.
    origins: IndexVec<Sym, Sym>,
    names: FxHashSet<String>,
    budget: Budget,
}

impl GrammarDraft {
    fn new(grammar: &Grammar) -> GrammarDraft {
        let rights = |symbol| {
            grammar
                .rules_of(symbol)
                .iter()
                .map(|&rule| grammar.rules[rule].right.clone())
                .collect()
        };
        GrammarDraft {
            symbols: grammar.symbols.clone(),
            terminal_count: grammar.terminal_count,
            alternatives: grammar.symbols.indices().map(rights).collect(),
            origins: grammar.symbols.indices().collect(),
            // The added start symbol is never printed, so its name is free.
            names: grammar
                .names(grammar.terminals().chain(grammar.nonterminals()))
                .iter()
                .map(|name| plain(name))
                .collect(),
            budget: REWRITE_WORK.budget(),
        }
    }

    fn fresh(&mut self, origin: Sym) -> Result<Sym, Limit> {
        let tries = std::cell::Cell::new(0);
        let name = primed(&self.symbols[origin].name, |name| {
            tries.update(|count| count + 1);
            self.names.contains(&plain(name))
        });
        self.budget.spend(tries.get())?;
        self.names.insert(plain(&name));
        self.origins.push(self.origins[origin]);
        self.alternatives.push(Vec::new());
        Ok(self.symbols.push(Symbol {
            name,
            ..Symbol::default()
        }))
    }

    fn set(&mut self, symbol: Sym, alternatives: Vec<Vec<Sym>>) -> Result<(), Limit> {
        self.budget.spend(alternatives.iter().map(Vec::len).sum())?;
        self.alternatives[symbol] = distinct(alternatives);
        Ok(())
    }

    /// Expands `corner` wherever it starts a rule of `symbol`.
    fn substitute(&mut self, symbol: Sym, corner: Sym) -> Result<(), Limit> {
        let mut result = Vec::new();
        for alternative in std::mem::take(&mut self.alternatives[symbol]) {
            self.budget.spend(1)?;
            if alternative.first() != Some(&corner) {
                result.push(alternative);
                continue;
            }
            for head in &self.alternatives[corner] {
                self.budget.spend(head.len() + alternative.len())?;
                result.push([head, &alternative[1..]].concat());
            }
        }
        self.alternatives[symbol] = result;
        Ok(())
    }

    /// `A -> A α | β` becomes `A -> β A'` and `A' -> α A' | ε`.
    fn remove_direct_recursion(&mut self, symbol: Sym) -> Result<(), Limit> {
        let alternatives = std::mem::take(&mut self.alternatives[symbol])
            .into_iter()
            .filter(|it| it[..] != [symbol]);
        let (recursive, others): (Vec<_>, Vec<_>) =
            alternatives.partition(|it| it.first() == Some(&symbol));
        if recursive.is_empty() {
            return self.set(symbol, others);
        }
        let tail = self.fresh(symbol)?;
        self.set(
            symbol,
            others
                .iter()
                .map(|it| [&it[..], &[tail]].concat())
                .collect(),
        )?;
        self.set(
            tail,
            recursive
                .iter()
                .map(|it| [&it[1..], &[tail]].concat())
                .chain([Vec::new()])
                .collect(),
        )
    }

    fn finish(self) -> Grammar {
        let mut order: Vec<_> = self.symbols.indices().collect();
        order.sort_by_key(|&symbol| self.origins[symbol]);
        let mut rules = IndexVec::new();
        for left in order {
            let rule = |right: &Vec<Sym>| Rule {
                left,
                right: right.clone(),
                precedence: None,
                at: Loc::NONE,
            };
            rules.extend(self.alternatives[left].iter().map(rule));
        }
        Grammar::new(self.symbols, self.terminal_count, rules)
    }
}
