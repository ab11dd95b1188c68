//! Opening scopes, declaring names and looking them up.

use super::{Checker, error};
use crate::ast::{ExprId, MAIN, StmtId, StmtKind, Type, Variable, VariableId};
use crate::lex::unaccented;
use crate::symbols::{Meaning, Role, Scope, ScopeId, SymbolEntry, VariableFacts};
use crate::visit::Visitor;
use limpide_source::{Loc, Symbol};

/// For all the arrays of a program together.
const MAX_ARRAY_ELEMENTS: u64 = 100_000_000;
/// Suggestions search all visible names, so only the first errors get one.
const MAX_SUGGESTIONS: usize = 50;

/// Whether one slip of the fingers turns one word into the other.
fn is_near(a: &[u8], b: &[u8]) -> bool {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let differ_by = |skip_a: usize, skip_b: usize| {
        a.get(same + skip_a..)
            .is_some_and(|rest| Some(rest) == b.get(same + skip_b..))
    };
    let swapped = differ_by(2, 2) && (a[same], a[same + 1]) == (b[same + 1], b[same]);
    a.eq_ignore_ascii_case(b)
        || a.len() > 2 && (differ_by(1, 1) || differ_by(1, 0) || differ_by(0, 1) || swapped)
}

impl<'t> Checker<'t> {
    pub(super) fn scoped<T>(&mut self, at: Loc, check: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.symbols.scopes.push(Scope {
            parent: self.scope,
            function: self.function,
            at,
            entries: Vec::new(),
        });
        self.scope = Some(scope);
        let outcome = check(self);
        for entry in &self.symbols.scopes[scope].entries {
            self.visible.get_mut(&entry.name).and_then(Vec::pop);
        }
        self.scope = self.symbols.scopes[scope].parent;
        outcome
    }

    /// Checks the items of a scope, whose functions are visible throughout. Tells whether their end can be reached.
    pub(super) fn sequence(&mut self, body: &[StmtId]) -> bool {
        for &stmt in body {
            if let StmtKind::Define(id) = self.tree.stmts[stmt].kind {
                self.enter(
                    self.tree.functions[id].name,
                    self.tree.functions[id].at,
                    Meaning::Function(id),
                );
            }
        }
        body.iter()
            .fold(true, |reached, &stmt| self.visit_stmt(stmt) & reached)
    }

    fn enter(&mut self, name: Symbol, at: Loc, meaning: Meaning) {
        self.enter_in(self.scope.expect("a scope is open"), name, at, meaning);
    }

    fn enter_in(&mut self, scope: ScopeId, name: Symbol, at: Loc, meaning: Meaning) {
        let stack = self.visible.entry(name).or_default();
        let shadows = stack.last().map(|(scope, entry)| (*scope, entry.at));
        if let Some((_, other)) = shadows.filter(|hidden| hidden.0 == scope) {
            let error = error(
                at.max(other),
                format!(
                    "'{}' is declared twice in this scope",
                    self.tree.names.text(name)
                ),
            );
            self.errors.push(
                error
                    .note(at.min(other), "first declared here")
                    .help("give one of them another name"),
            );
        }
        let entry = SymbolEntry {
            name,
            at,
            meaning,
            shadows,
        };
        stack.push((scope, entry));
        self.symbols.scopes[scope].entries.push(entry);
    }

    pub(super) fn enter_variable(&mut self, id: VariableId, role: Role) {
        let facts = &mut self.symbols.variables[id];
        facts.role = role;
        facts.owner = self.function;
        let Variable {
            name,
            at,
            ty,
            by_ref,
        } = facts.declaration;
        self.symbols.functions[self.function].variables.push(id);
        self.enter(name, at, Meaning::Variable(id));
        match ty {
            Type::Array(..) if by_ref => {}
            Type::Array(..) if role == Role::Parameter => {
                self.errors.push(
                    error(at, "an array is passed by reference")
                        .help("write 'ref' before its type"),
                );
            }
            Type::Array(_, length) => {
                self.array_elements += u64::from(length);
                if self.array_elements > MAX_ARRAY_ELEMENTS {
                    self.errors.push(error(
                        at,
                        format!("the arrays pass the limit of {MAX_ARRAY_ELEMENTS} elements"),
                    ));
                    self.array_elements = 0;
                }
            }
            _ => {}
        }
    }

    pub(super) fn lookup(&self, name: Symbol) -> Option<Meaning> {
        let declared = self
            .visible
            .get(&name)
            .and_then(|stack| stack.last())
            .map(|(_, entry)| entry.meaning);
        declared.or_else(|| match &*unaccented(&self.tree.names.text(name)) {
            "read" | "lire" => Some(Meaning::Read),
            "print" | "ecrire" => Some(Meaning::Print),
            _ => None,
        })
    }

    /// Outside its functions, a fragment declares a name by using it.
    pub(super) fn declare_by_use(&mut self, id: ExprId, name: Symbol, ty: Type, role: Role) {
        if !self.is_fragment || self.function != MAIN || self.lookup(name).is_some() {
            return;
        }
        let declaration = Variable {
            name,
            at: self.tree.exprs[id].at,
            ty,
            by_ref: false,
        };
        let facts = VariableFacts {
            declaration,
            role,
            owner: MAIN,
            captured: false,
            referenced: false,
        };
        let variable = self.symbols.variables.push(facts);
        self.symbols.functions[MAIN].variables.push(variable);
        self.enter_in(
            ScopeId::new(0),
            name,
            declaration.at,
            Meaning::Variable(variable),
        );
    }

    /// What the name in an expression means. An undeclared one is reported once.
    pub(super) fn resolve(&mut self, id: ExprId, name: Symbol) -> Option<Meaning> {
        self.symbols.meanings[id] = self.lookup(name);
        if self.symbols.meanings[id].is_none() && self.reported.insert(name) {
            let names = &self.tree.names;
            let at = self.tree.exprs[id].at;
            let mut error = error(at, format!("'{}' is not declared", names.text(name)));
            if self.reported.len() <= MAX_SUGGESTIONS {
                let visible = self
                    .visible
                    .iter()
                    .filter(|it| !it.1.is_empty())
                    .map(|it| names.text(*it.0));
                let predefined = ["print", "read", "écrire", "lire"].map(Into::into);
                let near = visible
                    .chain(predefined)
                    .filter(|other| is_near(names.bytes(name), other.as_bytes()))
                    .min();
                let elsewhere = self
                    .tree
                    .variables
                    .iter()
                    .find(|variable| variable.name == name);
                error = match (elsewhere, near) {
                    (Some(other), _) if other.at > at => {
                        error.note(other.at, "it is declared here, after its use")
                    }
                    (Some(other), _) => {
                        error.note(other.at, "this declaration is not in scope here")
                    }
                    (_, Some(near)) => error.fix(
                        format!("did you mean '{near}'?"),
                        at,
                        at.plus(names.bytes(name).len()),
                        near,
                    ),
                    _ => error.help("declare it, with its type, before it is used"),
                };
            }
            self.errors.push(error);
        }
        self.symbols.meanings[id]
    }
}
