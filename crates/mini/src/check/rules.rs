//! The type rules of operators and calls, and the advice that goes with each.

use super::{Checker, error};
use crate::ast::{BinaryOp, ExprId, ExprKind, FunctionId, Type};
use crate::symbols::Meaning;
use crate::visit::Visitor;
use limpide_source::Diagnostic;

fn conversion_advice(error: Diagnostic, found: Type, wanted: Type) -> Diagnostic {
    match (found, wanted) {
        (Type::INT, Type::REAL) => error.help("nothing is converted implicitly: write real(...)"),
        (Type::REAL, Type::INT) => error.help("nothing is converted implicitly: write int(...)"),
        (Type::INT, Type::BOOL) => error.help("compare the number, as in 'n != 0'"),
        (Type::BOOL, Type::INT | Type::REAL) => {
            error.help("a bool is not a number: choose a value with 'if'")
        }
        _ => error,
    }
}

impl<'t> Checker<'t> {
    /// Checks an expression and records its type.
    pub(super) fn typed(&mut self, id: ExprId) -> Type {
        self.symbols.types[id] = self.visit_expr(id);
        self.symbols.types[id]
    }

    /// Checks an expression that must be one value.
    pub(super) fn scalar(&mut self, id: ExprId) -> Type {
        match self.typed(id) {
            Type::Void => self.fail(self.error_at(id, "this call gives no value")),
            Type::Array(..) => self.fail(
                self.error_at(id, "a whole array is not a value")
                    .help("use its elements, as in 'a[i]'"),
            ),
            ty => ty,
        }
    }

    /// The expression, already checked, must have a type. `what` names its use.
    pub(super) fn require(&mut self, id: ExprId, wanted: Type, what: &str) {
        let found = self.symbols.types[id];
        if found != wanted && found != Type::Error && wanted != Type::Error {
            let error = self.error_at(id, format!("{what} must be {wanted}, but this is {found}"));
            let error = self.with_declaration(conversion_advice(error, found, wanted), id);
            self.errors.push(error);
        }
    }

    pub(super) fn expect(&mut self, id: ExprId, wanted: Type, what: &str) {
        self.typed(id);
        self.require(id, wanted, what);
    }

    /// Shows which declaration a name refers to, since an inner one may hide the one that was meant.
    fn with_declaration(&self, error: Diagnostic, id: ExprId) -> Diagnostic {
        let Some(Meaning::Variable(variable)) = self.symbols.meanings[id] else {
            return error;
        };
        let declared = self.symbols.variables[variable].declaration;
        if declared.at == self.tree.exprs[id].at {
            return error;
        }
        error.note(
            declared.at,
            format!(
                "'{}' is declared {} here",
                self.tree.names.text(declared.name),
                declared.ty
            ),
        )
    }

    pub(super) fn operator(
        &mut self,
        id: ExprId,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Type {
        let types = [self.scalar(left), self.scalar(right)];
        let allowed: &[Type] = match op {
            BinaryOp::Mod => &[Type::INT],
            BinaryOp::Eq | BinaryOp::Ne => &[Type::INT, Type::REAL, Type::STRING, Type::BOOL],
            _ if op.is_arithmetic() => &[Type::INT, Type::REAL],
            _ if op.is_logical() => &[Type::BOOL],
            _ => &[Type::INT, Type::REAL, Type::STRING],
        };
        if types.contains(&Type::Error) {
            return Type::Error;
        }
        if types[0] == types[1] && allowed.contains(&types[0]) {
            return if op.is_arithmetic() {
                types[0]
            } else {
                Type::BOOL
            };
        }
        let error = error(
            self.tree.exprs[id].at,
            format!(
                "'{}' does not apply to {} and {}",
                op.sign(),
                types[0],
                types[1]
            ),
        );
        let error = match types.into_iter().find(|ty| !allowed.contains(ty)) {
            Some(wrong) => conversion_advice(error, wrong, allowed[0]),
            None if types.contains(&Type::INT) && types.contains(&Type::REAL) => {
                conversion_advice(error, Type::INT, Type::REAL)
            }
            None => error,
        };
        self.fail(self.with_declaration(self.with_declaration(error, left), right))
    }

    pub(super) fn arguments(&mut self, id: ExprId, callee: FunctionId, args: &[ExprId]) {
        let function = &self.tree.functions[callee];
        let name = self.tree.names.text(function.name);
        let count = function.params.len();
        for &arg in args.iter() {
            self.typed(arg);
        }
        if args.len() != count {
            let message = format!(
                "'{name}' takes {count} argument{}, not {}",
                if count == 1 { "" } else { "s" },
                args.len()
            );
            return self.errors.push(
                self.error_at(id, message)
                    .note(function.at, "it is declared here"),
            );
        }
        for (&arg, &param) in args.iter().zip(&function.params) {
            let param = self.tree.variables[param];
            let what = format!(
                "the argument '{}' of '{name}'",
                self.tree.names.text(param.name)
            );
            self.require(arg, param.ty, &what);
            match (&self.tree.exprs[arg].kind, self.symbols.meanings[arg]) {
                _ if !param.by_ref => {}
                (_, Some(Meaning::Variable(variable))) => {
                    self.symbols.variables[variable].referenced = true;
                    self.assigned.push(variable);
                }
                (ExprKind::Name(_) | ExprKind::Index(..), _) => {}
                _ => {
                    let error = self.error_at(
                        arg,
                        format!("{what} is passed by reference, so it must be a variable"),
                    );
                    self.errors
                        .push(error.help("put the value in a variable first"));
                }
            }
        }
    }
}
