//! The checker: one walk that resolves names through nested scopes and gives each expression its type.
//!
//! Each name has a stack of its visible declarations, so a lookup takes constant time at any depth.

mod rules;
mod scopes;
mod walk;

use crate::MiniOptions;
use crate::ast::{ExprId, FunctionId, MAIN, StmtKind, Tree, Type, VariableId};
use crate::symbols::{
    Ending, FunctionFacts, Meaning, Role, ScopeId, SymbolEntry, Symbols, VariableFacts,
};
use index_vec::{IndexVec, index_vec};
use limpide_ir::Fragment;
use limpide_source::{Diagnostic, Loc, Severity, Stage, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether a `break` or a `continue` has been seen in a loop.
#[derive(Clone, Copy, Default)]
struct Exits {
    breaks: bool,
    continues: bool,
}

struct Checker<'t> {
    tree: &'t Tree,
    is_fragment: bool,
    symbols: Symbols,
    errors: Vec<Diagnostic>,
    /// For each name, its declarations in the open scopes, innermost last.
    visible: FxHashMap<Symbol, Vec<(ScopeId, SymbolEntry)>>,
    /// Undeclared names that have had their error.
    reported: FxHashSet<Symbol>,
    scope: Option<ScopeId>,
    function: FunctionId,
    loops: Vec<Exits>,
    /// What a fragment's `return` gives.
    returned: Option<Type>,
    /// The variables that are given a value, in order, with repeats.
    assigned: Vec<VariableId>,
    array_elements: u64,
}

pub fn check(tree: &Tree, options: &MiniOptions) -> Result<Symbols, Vec<Diagnostic>> {
    let facts = |&declaration| VariableFacts {
        declaration,
        role: Role::Local,
        owner: MAIN,
        captured: false,
        referenced: false,
    };
    let symbols = Symbols {
        scopes: IndexVec::new(),
        variables: tree.variables.iter().map(facts).collect(),
        functions: index_vec![FunctionFacts::default(); tree.functions.len()],
        types: index_vec![Type::Error; tree.exprs.len()],
        meanings: index_vec![None; tree.exprs.len()],
        ending: Ending::Status,
    };
    let mut checker = Checker {
        tree,
        is_fragment: options.fragment,
        symbols,
        errors: Vec::new(),
        visible: FxHashMap::default(),
        reported: FxHashSet::default(),
        scope: None,
        function: MAIN,
        loops: Vec::new(),
        returned: None,
        assigned: Vec::new(),
        array_elements: 0,
    };
    let main = &tree.functions[MAIN];
    checker.scoped(main.at, |checker| checker.sequence(&main.body));
    if options.fragment {
        checker.symbols.ending = checker.fragment_ending(options.live_out.as_deref());
    }
    checker.errors.sort_by_key(|error| error.at);
    if checker.errors.is_empty() {
        Ok(checker.symbols)
    } else {
        Err(checker.errors)
    }
}

/// A program in C's habit, which defines `main` and has no statement to call it, would silently do nothing.
pub(crate) fn idle_main(tree: &Tree) -> Option<Diagnostic> {
    let mut main = None;
    for &stmt in &tree.functions[MAIN].body {
        match tree.stmts[stmt].kind {
            StmtKind::Define(id) if tree.functions[id].name == tree.functions[MAIN].name => {
                main = Some(id)
            }
            StmtKind::Define(_) | StmtKind::Declare(_, None) => {}
            _ => return None,
        }
    }
    let warning = Diagnostic::new(
        Severity::Warning,
        Stage::Semantic,
        tree.functions[main?].at,
        "'main' is never called",
    );
    Some(warning.help("the top-level statements are the main program: add 'main();' at the end"))
}

fn error(at: Loc, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Stage::Semantic, at, message)
}

impl Checker<'_> {
    /// An error that underlines a whole expression.
    fn error_at(&self, id: ExprId, message: impl Into<String>) -> Diagnostic {
        error(self.tree.exprs[id].start, message).until(self.tree.exprs[id].end)
    }

    fn fail(&mut self, error: Diagnostic) -> Type {
        self.errors.push(error);
        Type::Error
    }

    fn fragment_ending(&mut self, live_out: Option<&[String]>) -> Ending {
        let main = &self.tree.functions[MAIN];
        let last = main
            .body
            .last()
            .and_then(|&last| match self.tree.stmts[last].kind {
                StmtKind::Evaluate(expr) if matches!(self.symbols.types[expr], Type::Scalar(_)) => {
                    Some(expr)
                }
                _ => None,
            });
        if let Some(ty) = self.returned {
            if let Some(last) = last {
                self.require(last, ty, "the fragment's value");
            }
            self.errors.extend(live_out.map(|_| {
                error(
                    main.at,
                    "--live-out applies to a fragment that returns no value",
                )
            }));
            return Ending::Value(ty, last);
        }
        let top_level =
            self.symbols.scopes[0]
                .entries
                .iter()
                .filter_map(|entry| match entry.meaning {
                    Meaning::Variable(id)
                        if matches!(self.symbols.variables[id].declaration.ty, Type::Scalar(_)) =>
                    {
                        Some((self.tree.names.text(entry.name), id))
                    }
                    _ => None,
                });
        match (live_out, last) {
            (None, Some(last)) => Ending::Value(self.symbols.types[last], Some(last)),
            (None, None) => {
                let mut left = FxHashSet::default();
                let mut temporaries = FxHashSet::default();
                for (name, id) in top_level {
                    if Fragment::is_temporary(&name) {
                        temporaries.insert(id);
                    } else {
                        left.insert(id);
                    }
                }
                let assigned = self.assigned.iter();
                let mut outputs: Vec<_> = assigned.filter_map(|id| left.take(id)).collect();
                // The last assignment would otherwise be for nothing.
                let ends_by_assigning = main.body.last().is_some_and(|&last| {
                    let kind = &self.tree.stmts[last].kind;
                    matches!(kind, StmtKind::Assign(..) | StmtKind::Declare(_, Some(_)))
                });
                if outputs.is_empty() && ends_by_assigning {
                    outputs.extend(self.assigned.last().filter(|id| temporaries.contains(id)));
                }
                Ending::Outputs(outputs)
            }
            (Some(names), _) => {
                let known: FxHashMap<_, _> = top_level.collect();
                for name in names
                    .iter()
                    .filter(|name| !known.contains_key(name.as_str()))
                {
                    self.errors.push(error(
                        main.at,
                        format!("--live-out names '{name}', which is no scalar of the fragment"),
                    ));
                }
                Ending::Outputs(
                    names
                        .iter()
                        .filter_map(|name| known.get(name.as_str()).copied())
                        .collect(),
                )
            }
        }
    }
}
