//! From rules that name their symbols to a [`Grammar`]: a symbol is a non-terminal if it has a rule.

use super::{Expectation, GrammarFile, TableType, is_empty_word};
use crate::attribute::{Annotation, Attributes, Statement};
use crate::cursor::TextCursor;
use crate::grammar::primed;
use crate::limits::{RULES, TERMINALS};
use crate::regular::read_rule_lines;
use crate::typography::plain;
use crate::{Associativity, Grammar, Outcome, Precedence, Rule, Sym, Symbol, error, warning};
use index_vec::IndexVec;
use limpide_source::{Diagnostic, Loc, Stage};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug)]
pub(super) struct Name {
    pub text: String,
    /// It was in quotes, so it is a terminal whatever it looks like.
    pub is_quoted: bool,
    pub at: Loc,
    pub end: Loc,
}

impl Name {
    pub fn new(text: impl Into<String>, at: Loc) -> Name {
        let text = text.into();
        Name {
            end: at.plus(text.len()),
            text,
            is_quoted: false,
            at,
        }
    }
}

pub(super) struct Production {
    pub left: Name,
    pub right: Vec<Name>,
    /// `%prec`.
    pub precedence: Option<Name>,
    pub statements: Vec<Statement>,
    pub at: Loc,
}

impl Production {
    pub fn new(left: &Name, right: Vec<Name>, at: Loc) -> Production {
        Production {
            left: left.clone(),
            right,
            precedence: None,
            statements: Vec::new(),
            at,
        }
    }
}

/// The name and the pattern of a `%token` line, which may use those of others.
pub(super) struct TokenLine {
    pub text: String,
    pub at: Loc,
}

#[derive(Default)]
pub(super) struct GrammarBuilder {
    pub productions: Vec<Production>,
    /// `%start`.
    pub declared_starts: Vec<Name>,
    /// The start where none is declared, if that is not the left side of the first production.
    pub default_start: Option<Name>,
    /// The `S'` of a grammar that came augmented.
    pub added_start: Option<Name>,
    /// How terminals may be written in the input, besides by their names.
    pub spellings: Vec<(String, String)>,
    pub token_lines: Vec<TokenLine>,
    pub expected_conflicts: Option<Expectation>,
    pub table_type: TableType,
    /// `%no-default-prec`.
    pub needs_explicit_precedence: bool,
    pub warnings: Vec<Diagnostic>,
    pub precedences: Vec<(Name, Precedence)>,
}

/// What `%left` and its like declare.
pub(super) fn associativity(directive: &str) -> Option<Associativity> {
    match directive {
        "%left" => Some(Associativity::Left),
        "%right" => Some(Associativity::Right),
        "%nonassoc" | "%binary" => Some(Associativity::Forbidden),
        "%precedence" => Some(Associativity::Unspecified),
        _ => None,
    }
}

/// `E` for `E1`, `E_1` and `E₁`, and `E'` for `E'1` and `E1'`.
pub(super) fn without_index(name: &str) -> String {
    let (stem, primes) = name.split_at(name.trim_end_matches('\'').len());
    format!(
        "{}{primes}",
        stem.trim_end_matches(char::is_numeric)
            .trim_end_matches('_')
    )
}

impl GrammarBuilder {
    /// Declares a level that binds tighter than those before it.
    pub fn add_level(&mut self, associativity: Associativity, names: Vec<Name>) {
        let precedence = Precedence {
            level: self.precedences.len(),
            associativity,
        };
        self.precedences
            .extend(names.into_iter().map(|name| (name, precedence)));
    }

    pub fn start(&self) -> Option<&Name> {
        let first_left = self.productions.first().map(|it| &it.left);
        self.declared_starts
            .first()
            .or(self.default_start.as_ref())
            .or(first_left)
    }

    /// The start symbol that the user chose, or else the file's own.
    fn choose_start(&mut self, own: Name, chosen: Option<&str>) -> Name {
        let other = self.declared_starts.iter().find(|it| it.text != own.text);
        if let (Some(other), None) = (other, chosen) {
            let message = format!("of several start symbols, only {} is analysed", own.text);
            let advice = format!("for another, use limpide grammar --start {}", other.text);
            self.warnings.push(warning(other.at, message).help(advice));
        }
        let mut lefts = self.productions.iter().map(|it| &it.left);
        let start = match chosen {
            Some(text) => lefts
                .find(|it| plain(&it.text) == plain(text))
                .cloned()
                .unwrap_or(Name::new(text, Loc::NONE)),
            None => own.clone(),
        };
        // `%expect` counts the conflicts of the whole file.
        if other.is_some() || start.text != own.text {
            self.expected_conflicts = None;
        }
        start
    }

    pub fn finish(mut self, file: Loc, chosen_start: Option<&str>) -> Outcome<GrammarFile> {
        let lines = self.token_lines.iter().map(|line| TextCursor {
            rest: &line.text,
            at: line.at,
        });
        let token_rules = read_rule_lines(&lines.collect::<Vec<_>>())?;
        self.warnings
            .extend(token_rules.iter().filter_map(|rule| rule.warning.clone()));
        let Some(own_start) = self
            .start()
            .filter(|_| !self.productions.is_empty())
            .cloned()
        else {
            return Err(error(Stage::Syntax, file, "the grammar has no rule")
                .help("write one as 'S -> a S | ε'")
                .into());
        };
        RULES
            .check(self.productions.len())
            .map_err(|limit| limit.at(file))?;
        let start = self.choose_start(own_start, chosen_start);
        let grammar = self.grammar(&start)?;
        if grammar.rules_of(grammar.start()).is_empty() {
            let message = format!("the start symbol {} derives no sentence", start.text);
            let advice = "every recursion needs an alternative that ends it";
            return Err(error(Stage::Semantic, start.at, message)
                .help(advice)
                .into());
        }
        let declared: FxHashSet<_> = self
            .precedences
            .iter()
            .map(|it| it.0.text.as_str())
            .collect();
        let marks = self
            .productions
            .iter()
            .filter_map(|it| it.precedence.as_ref());
        self.warnings.extend(
            marks
                .filter(|it| !declared.contains(&*it.text))
                .map(|name| {
                    warning(
                        name.at,
                        format!("{} has no precedence to give the rule", name.text),
                    )
                    .help("declare it with %left, %right, %nonassoc or %precedence")
                }),
        );
        let has_attributes = self.has_attributes();
        let annotate = |it: Production| Annotation {
            labels: [it.left]
                .into_iter()
                .chain(it.right)
                .map(|name| plain(&name.text))
                .collect(),
            statements: it.statements,
        };
        let annotations = self.productions.into_iter().map(annotate);
        let attributes = has_attributes
            .then(|| Attributes::new(&grammar, annotations.collect()))
            .transpose()?;
        let GrammarBuilder {
            expected_conflicts,
            table_type,
            warnings,
            ..
        } = self;
        Ok(GrammarFile {
            grammar,
            token_rules,
            attributes,
            expected_conflicts,
            table_type,
            warnings,
        })
    }

    pub fn has_attributes(&self) -> bool {
        self.productions
            .iter()
            .any(|production| !production.statements.is_empty())
    }

    fn grammar(&self, start: &Name) -> Outcome<Grammar> {
        let lefts: FxHashSet<_> = self
            .productions
            .iter()
            .map(|it| it.left.text.as_str())
            .collect();
        if !lefts.contains(start.text.as_str()) {
            return Err(error(
                Stage::Semantic,
                start.at,
                format!("the start symbol {} has no rule", start.text),
            ));
        }
        let has_labels = self.has_attributes();
        let is_mark = |text: &str| text == "$" || !text.is_ascii() && is_empty_word(text);
        let key = |name: &Name| match name.text.as_str() {
            text if name.is_quoted && (lefts.contains(text) || is_mark(text)) => {
                format!("'{text}'")
            }
            text if has_labels
                && !name.is_quoted
                && !lefts.contains(text)
                && lefts.contains(&*without_index(text)) =>
            {
                without_index(text)
            }
            text => text.to_owned(),
        };
        let mut table = SymbolNumbers::default();
        table.add("$".into(), Loc::NONE);
        for name in self
            .productions
            .iter()
            .flat_map(|it| &it.right)
            .filter(|it| !lefts.contains(&*key(it)))
        {
            let symbol = table.add(key(name), name.at);
            table.spell(symbol, &name.text);
            TERMINALS
                .check(symbol.index())
                .map_err(|limit| limit.at(name.at))?;
        }
        for (name, spelling) in &self.spellings {
            if let Some(&symbol) = table.numbers.get(name) {
                table.spell(symbol, spelling);
            }
        }
        let terminal_count = table.list.len();
        let taken: FxHashSet<String> = lefts
            .iter()
            .copied()
            .chain(table.numbers.keys().map(String::as_str))
            .map(plain)
            .collect();
        let top = match &self.added_start {
            Some(name) => name.text.clone(),
            None => primed(&start.text, |it| taken.contains(&plain(it))),
        };
        let top = table.add(top, start.at);
        for it in &self.productions {
            table.add(it.left.text.clone(), it.left.at);
        }

        let mut levels = FxHashMap::default();
        for (name, precedence) in &self.precedences {
            if levels.insert(key(name), *precedence).is_some() {
                return Err(error(
                    Stage::Semantic,
                    name.at,
                    format!("{} has a precedence already", name.text),
                ));
            }
        }
        let SymbolNumbers { mut list, numbers } = table;
        for symbol in list.iter_mut() {
            symbol.precedence = levels.get(&symbol.name).copied();
        }
        let mut rules = IndexVec::new();
        rules.push(Rule {
            left: top,
            right: vec![numbers[&start.text]],
            precedence: None,
            at: start.at,
        });
        for production in &self.productions {
            let right: Vec<Sym> = production
                .right
                .iter()
                .map(|name| numbers[&key(name)])
                .collect();
            let last = right
                .iter()
                .rfind(|it| it.index() < terminal_count && !self.needs_explicit_precedence);
            let precedence = match &production.precedence {
                Some(name) => levels.get(&key(name)).copied(),
                None => last.and_then(|&terminal| list[terminal].precedence),
            };
            rules.push(Rule {
                left: numbers[&production.left.text],
                right,
                precedence,
                at: production.at,
            });
        }
        Ok(Grammar::new(list, terminal_count, rules))
    }
}

#[derive(Default)]
struct SymbolNumbers {
    list: IndexVec<Sym, Symbol>,
    numbers: FxHashMap<String, Sym>,
}

impl SymbolNumbers {
    fn add(&mut self, name: String, at: Loc) -> Sym {
        let symbol = |name: &String| Symbol {
            name: name.clone(),
            at,
            ..Symbol::default()
        };
        *self
            .numbers
            .entry(name)
            .or_insert_with_key(|name| self.list.push(symbol(name)))
    }

    fn spell(&mut self, symbol: Sym, spelling: &str) {
        let spellings = &mut self.list[symbol].spellings;
        if symbol != Sym::END && !spellings.iter().any(|it| it == spelling) {
            spellings.push(spelling.into());
        }
    }
}
