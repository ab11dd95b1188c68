//! `limpide grammar`: analyse a grammar, rewrite it, compare it with another, or parse an input with it.

use super::{Session, print};
use limpide_compiler::failure::{Failure, Result};
use limpide_grammar::attribute::{self, Strategy};
use limpide_grammar::parse::ParserInput;
use limpide_grammar::read::TableType;
use limpide_grammar::{lr, rewrite};
use limpide_source::{Diagnostic, Stage};
use limpide_views::workbench::{
    Conflicts, DerivationOrder, Evaluating, Format, GrammarComparison, GrammarListing,
    ItemAutomaton, Method, ParseTable, ParserRun, SetTable, Verdict, Workbench,
};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  limpide grammar expr.bnf
  limpide grammar expr.bnf --method slr --show table --format markdown
  limpide grammar expr.bnf --parse 'id + id * id'
  limpide grammar expr.bnf --method earley --parse 'id + id' --derivation leftmost
  limpide grammar answer.bnf --equals expr.bnf
  limpide grammar expr.bnf --rewrite left-recursion
  limpide grammar parser.y --show conflicts")]
#[command(group = clap::ArgGroup::new("subject").args(["parse", "input", "rewrite", "equals"]))]
#[command(group = clap::ArgGroup::new("sentence").args(["parse", "input"]))]
pub struct GrammarArguments {
    /// Plain BNF, EBNF (.ebnf) or a Bison file (.y)
    file: PathBuf,
    /// ll1, ll2 and so on, lr0, slr, lalr, lr1, or for parsing, backtrack and earley
    #[arg(long)]
    method: Option<Method>,
    /// The start symbol, in place of the file's own
    #[arg(long, value_name = "SYMBOL")]
    start: Option<String>,
    /// Print this in place of the verdict
    #[arg(long, conflicts_with = "rewrite")]
    show: Option<GrammarView>,
    /// Print the rounds that find the sets too
    #[arg(long, requires = "show")]
    steps: bool,
    /// How many conflicts of a method to explain [default: 10, or 100 with --show conflicts]
    #[arg(long, value_name = "N")]
    explain: Option<usize>,
    /// Parse this text, and evaluate its attributes
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    parse: Option<String>,
    /// Parse this file, or - for standard input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// With an input: print this derivation of each tree too
    #[arg(
        long,
        value_name = "ORDER",
        requires = "sentence",
        conflicts_with = "show"
    )]
    derivation: Option<DerivationOrder>,
    /// Token rules or a flex file for the input, as for `limpide scan`
    #[arg(long, value_name = "RULES")]
    tokens: Option<PathBuf>,
    /// Print an equivalent grammar; several are applied in turn
    #[arg(long, value_delimiter = ',')]
    rewrite: Vec<GrammarRewrite>,
    /// Compare the languages; the status is 1 if a sentence tells them apart
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "show", "explain", "tokens"])]
    equals: Option<PathBuf>,
    /// With --equals: the longest sentences to compare
    #[arg(long, value_name = "N", requires = "equals", default_value_t = 20, value_parser = clap::value_parser!(u16).range(..=200))]
    length: u16,
    /// In what order to evaluate attributes
    #[arg(long, default_value = "dependency")]
    evaluator: EvaluatorChoice,
    /// What to do when the attributes of the tree depend on themselves
    #[arg(long, default_value = "refuse")]
    cycles: Cycles,
    /// The bound on the passes towards a fixed point
    #[arg(long, value_name = "N", default_value_t = 1000)]
    rounds: usize,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum GrammarView {
    /// Nullable, FIRST and FOLLOW
    Sets,
    Table,
    /// The states and their items
    Automaton,
    Conflicts,
    /// The grammar as plain BNF
    Rules,
    /// With an input: the dependency graph of its attributes
    Dependencies,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum GrammarRewrite {
    LeftRecursion,
    LeftFactor,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum EvaluatorChoice {
    /// By the dependency graph of the tree
    Dependency,
    /// Pass after pass, until nothing changes
    FixedPoint,
    /// By an order computed from the rules
    Static,
    /// As actions of the LL or LR parser
    Parser,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Cycles {
    Refuse,
    Iterate,
}

pub fn main(arguments: GrammarArguments) -> Result {
    let mut session = super::new_session();
    let definition = session.load_grammar_from(&arguments.file, arguments.start.as_deref())?;
    let bench = Workbench::new(&definition);
    if arguments.parse.is_some() || arguments.input.is_some() {
        arguments.parse(&mut session, &bench)
    } else if let Some(other) = &arguments.equals {
        arguments.compare(&mut session, &bench, other)
    } else if arguments.rewrite.is_empty() {
        arguments.analyse(&session, &bench)
    } else {
        let mut grammar = definition.grammar.clone();
        for step in &arguments.rewrite {
            let rewritten = match step {
                GrammarRewrite::LeftRecursion => rewrite::remove_left_recursion(&grammar),
                GrammarRewrite::LeftFactor => rewrite::left_factor(&grammar),
            };
            grammar = session.check(rewritten)?;
        }
        print(&GrammarListing::new(&grammar), arguments.format)
    }
}

impl GrammarArguments {
    fn is_drawing(&self) -> bool {
        matches!(self.format, Format::Dot | Format::Svg)
    }

    fn compare(&self, session: &mut Session, bench: &Workbench, other: &Path) -> Result {
        let theirs = session.load_grammar(other)?;
        let grammars = [bench.grammar, &theirs.grammar];
        let names = [&*self.file.to_string_lossy(), &*other.to_string_lossy()];
        let comparison =
            session.check(GrammarComparison::new(grammars, names, self.length.into()))?;
        print(&comparison, self.format)?;
        if comparison.agree {
            Ok(())
        } else {
            Err(Failure::REPORTED)
        }
    }

    fn analyse(&self, session: &Session, bench: &Workbench) -> Result {
        let format = self.format;
        let most = self
            .explain
            .unwrap_or(if self.show.is_some() { 100 } else { 10 });
        let view = match self.show {
            None if self.is_drawing() => Some(GrammarView::Automaton),
            chosen => chosen,
        };
        let ll = |k| session.check(bench.ll(k));
        let lr = |method| session.check(bench.lr(method));
        match (view, self.method.unwrap_or_else(|| bench.default_table())) {
            (Some(GrammarView::Dependencies), _) | (_, Method::Backtrack | Method::Earley) => {
                Err(Failure::misuse("this needs an input")
                    .help("give one with --parse TEXT or --input FILE"))
            }
            (None, _) => {
                let verdict = Verdict::new(bench, self.method, most);
                print(&verdict, format)?;
                check_expectation(session, bench, &verdict)
            }
            (Some(GrammarView::Sets), _) => print(&SetTable::new(bench, self.steps), format),
            (Some(GrammarView::Rules), _) => print(&GrammarListing::new(bench.grammar), format),
            (Some(GrammarView::Table), Method::Ll(k)) => {
                print(&ParseTable::of_ll(bench, &ll(k)?), format)
            }
            (Some(GrammarView::Table), Method::Lr(method)) => {
                print(&ParseTable::of_lr(bench, &lr(method)?), format)
            }
            (Some(GrammarView::Conflicts), Method::Ll(k)) => {
                print(&Conflicts::of_ll(bench, &ll(k)?, most), format)
            }
            (Some(GrammarView::Conflicts), Method::Lr(method)) => {
                print(&Conflicts::of_lr(bench, &lr(method)?, most), format)
            }
            (Some(GrammarView::Automaton), Method::Lr(method)) => {
                print(&ItemAutomaton::new(bench, &lr(method)?), format)
            }
            (Some(GrammarView::Automaton), Method::Ll(_)) => {
                Err(Failure::misuse("an LL parser has no automaton").help("try --show table"))
            }
        }
    }

    fn parse(&self, session: &mut Session, bench: &Workbench) -> Result {
        let method = self.method.unwrap_or_else(|| bench.default_parser());
        self.check_parsing_options(bench, method)?;
        let rules = session.token_rules(bench.definition, self.tokens.as_deref())?;
        let (text, start) = match &self.input {
            Some(path) => session.read(path)?,
            None => session.add("<input>", self.parse.clone().unwrap_or_default())?,
        };
        let input = ParserInput::scan(bench.grammar, &rules, &text, start)
            .map_err(|errors| session.fail(errors))?;
        let mut run = session.check(ParserRun::new(bench, method, &input, self.evaluating()))?;
        if let Some(order) = self.derivation {
            run.add_derivations(order);
        }
        match &run.attributes {
            Some(values) if self.show.is_some() => print(values, self.format)?,
            _ if !run.accepted && self.is_drawing() => {}
            _ => print(&run, self.format)?,
        }
        session.fail_on(run.error)
    }

    fn check_parsing_options(&self, bench: &Workbench, method: Method) -> Result {
        let complaint = match self.show {
            Some(GrammarView::Dependencies) if bench.definition.attributes.is_none() => {
                "the grammar has no attribute rules"
            }
            Some(view) if view != GrammarView::Dependencies => {
                "with an input, --show takes only 'dependencies'"
            }
            _ if method == Method::Backtrack && self.evaluator == EvaluatorChoice::Parser => {
                "a backtracking parser runs no actions"
            }
            _ if method == Method::Earley && self.evaluator == EvaluatorChoice::Parser => {
                "Earley's parser runs no actions"
            }
            _ if self.derivation.is_some() && self.is_drawing() => {
                "a derivation is a table, and cannot be drawn"
            }
            _ if self.cycles == Cycles::Iterate
                && matches!(
                    self.evaluator,
                    EvaluatorChoice::Static | EvaluatorChoice::Parser
                ) =>
            {
                "only the evaluators 'dependency' and 'fixed-point' can iterate a cycle"
            }
            _ => return Ok(()),
        };
        Err(Failure::misuse(complaint))
    }

    fn evaluating(&self) -> Evaluating {
        let evaluator = match self.evaluator {
            EvaluatorChoice::Dependency => attribute::Evaluator::Dependency,
            EvaluatorChoice::FixedPoint => attribute::Evaluator::FixedPoint,
            EvaluatorChoice::Static => attribute::Evaluator::Static,
            EvaluatorChoice::Parser => return Evaluating::WhileParsing,
        };
        Evaluating::OnTheTree(Strategy {
            evaluator,
            iterates_cycles: self.cycles == Cycles::Iterate,
            most_rounds: self.rounds,
        })
    }
}

/// `%expect` is a promise about the table that the file asks for. As in Bison, to break it is an error.
fn check_expectation(session: &Session, bench: &Workbench, verdict: &Verdict) -> Result {
    let Some(expected) = bench.definition.expected_conflicts else {
        return Ok(());
    };
    let table_type = bench.definition.table_type;
    let method = match table_type {
        TableType::Lalr => Method::LALR,
        TableType::Ielr | TableType::Canonical => Method::Lr(lr::Method::Lr1),
    };
    let Some(found) = verdict.conflict_counts(method) else {
        return Ok(());
    };
    let wanted = [expected.shift_reduce, expected.reduce_reduce];
    let is_kept = match table_type {
        // IELR(1) has the conflicts of canonical LR(1), but perhaps in fewer states.
        TableType::Ielr => {
            (0..2).all(|kind| (found[kind].min(1)..=found[kind]).contains(&wanted[kind]))
        }
        TableType::Lalr | TableType::Canonical => found == wanted,
    };
    if is_kept {
        return Ok(());
    }
    let describe = |[shifts, reduces]: [usize; 2]| {
        format!("{shifts} shift/reduce and {reduces} reduce/reduce")
    };
    let message = format!(
        "expected {} conflicts, found {}",
        describe(wanted),
        describe(found)
    );
    Err(session.fail([Diagnostic::error(Stage::Semantic, expected.at, message)]))
}
