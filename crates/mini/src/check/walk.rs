//! The checker's visit. An expression gives its type, and a statement whether control can reach its end.

use super::{Checker, Exits, error};
use crate::ast::{
    BinaryOp, ExprId, ExprKind, FunctionId, Jump, Literal, Loop, LoopKind, MAIN, Scalar, StmtId,
    Tree, Type, UnaryOp, VariableId,
};
use crate::symbols::{Meaning, Role};
use crate::visit::Visitor;
use limpide_source::Symbol;

impl<'t> Visitor<'t> for Checker<'t> {
    type Value = Type;
    type Effect = bool;

    fn tree(&self) -> &'t Tree {
        self.tree
    }

    fn literal(&mut self, _: ExprId, literal: Literal) -> Type {
        match literal {
            Literal::Int(_) => Type::INT,
            Literal::Real(_) => Type::REAL,
            Literal::Bool(_) => Type::BOOL,
            Literal::String(_) => Type::STRING,
        }
    }

    fn name(&mut self, id: ExprId, name: Symbol) -> Type {
        self.declare_by_use(id, name, Type::INT, Role::Input);
        match self.resolve(id, name) {
            None => Type::Error,
            Some(Meaning::Variable(variable)) => {
                let facts = &mut self.symbols.variables[variable];
                facts.captured |= facts.owner != self.function;
                facts.declaration.ty
            }
            Some(_) => {
                let name = self.tree.names.text(name);
                self.fail(
                    self.error_at(id, format!("'{name}' is a function"))
                        .help(format!("to call it, write '{name}(...)'")),
                )
            }
        }
    }

    fn index(&mut self, _: ExprId, array: ExprId, index: ExprId) -> Type {
        let ty = self.typed(array);
        self.expect(index, Type::INT, "an index");
        match ty {
            Type::Array(element, _) => Type::Scalar(element),
            Type::Error => ty,
            _ => self.fail(
                self.error_at(
                    array,
                    format!("only an array can be indexed, and this is {ty}"),
                )
                .help("declare an array as in 'int a[10];'"),
            ),
        }
    }

    fn call(&mut self, id: ExprId, callee: Symbol, args: &'t [ExprId]) -> Type {
        let name = self.tree.names.text(callee);
        match self.resolve(id, callee) {
            Some(Meaning::Function(function)) => {
                self.arguments(id, function, args);
                self.tree.functions[function].result
            }
            Some(Meaning::Print) => {
                for &arg in args.iter() {
                    self.scalar(arg);
                }
                Type::Void
            }
            Some(Meaning::Read) if args.is_empty() => Type::INT,
            Some(Meaning::Read) => self.fail(
                self.error_at(id, format!("'{name}' takes no arguments"))
                    .help(format!("write 'x = {name}();'")),
            ),
            Some(Meaning::Variable(variable)) => {
                let error = self.error_at(id, format!("'{name}' is a variable, not a function"));
                self.fail(error.note(
                    self.symbols.variables[variable].declaration.at,
                    "it is declared here",
                ))
            }
            None => {
                for &arg in args.iter() {
                    self.typed(arg);
                }
                Type::Error
            }
        }
    }

    fn convert(&mut self, id: ExprId, to: Scalar, operand: ExprId) -> Type {
        match (self.scalar(operand), Type::Scalar(to)) {
            (Type::INT | Type::REAL | Type::Error, to @ (Type::INT | Type::REAL)) => to,
            (from, to) => self.fail(
                self.error_at(id, format!("{from} cannot be converted to {to}"))
                    .help("only int and real convert to each other"),
            ),
        }
    }

    fn unary(&mut self, id: ExprId, op: UnaryOp, operand: ExprId) -> Type {
        if op == UnaryOp::Not {
            self.expect(operand, Type::BOOL, "the operand of '!'");
            return Type::BOOL;
        }
        match self.scalar(operand) {
            ty @ (Type::INT | Type::REAL | Type::Error) => ty,
            ty => self.fail(self.error_at(id, format!("'-' does not apply to {ty}"))),
        }
    }

    fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Type {
        self.operator(id, op, left, right)
    }

    /// The name is not visible in its own initial value.
    fn declare(&mut self, _: StmtId, variable: VariableId, value: Option<ExprId>) -> bool {
        let declared = self.tree.variables[variable];
        match (value, declared.ty) {
            (None, _) => {}
            (Some(value), Type::Array(..)) => {
                self.errors.push(
                    self.error_at(value, "an array has no initial value")
                        .help("its elements start at zero"),
                );
            }
            (Some(value), ty) => {
                self.expect(
                    value,
                    ty,
                    &format!("the value of '{}'", self.tree.names.text(declared.name)),
                );
                self.assigned.push(variable);
            }
        }
        self.enter_variable(variable, Role::Local);
        true
    }

    fn define(&mut self, _: StmtId, id: FunctionId) -> bool {
        let function = &self.tree.functions[id];
        let parent = std::mem::replace(&mut self.function, id);
        self.symbols.functions[parent].has_nested = true;
        self.symbols.functions[id].parent = Some(parent);
        self.symbols.functions[id].level = self.symbols.functions[parent].level + 1;
        let outer_loops = std::mem::take(&mut self.loops);
        let reaches_end = self.scoped(function.at, |checker| {
            for &param in &function.params {
                checker.enter_variable(param, Role::Parameter);
            }
            checker.sequence(&function.body)
        });
        if reaches_end && function.result != Type::Void {
            let message = format!(
                "'{}' can reach its end without returning a value",
                self.tree.names.text(function.name)
            );
            self.errors.push(
                error(function.end, message).help("add a 'return', or declare the function void"),
            );
        }
        self.function = parent;
        self.loops = outer_loops;
        true
    }

    fn assign(&mut self, _: StmtId, target: ExprId, value: ExprId) -> bool {
        let found = self.scalar(value);
        let mut what = "the element's value".to_string();
        if let ExprKind::Name(name) = self.tree.exprs[target].kind {
            self.declare_by_use(target, name, found, Role::Implicit);
            what = format!("the value of '{}'", self.tree.names.text(name));
        }
        let wanted = self.scalar(target);
        if found != Type::Error {
            self.require(value, wanted, &what);
        }
        if let Some(Meaning::Variable(variable)) = self.symbols.meanings[target] {
            self.assigned.push(variable);
        }
        true
    }

    fn evaluate(&mut self, _: StmtId, expr: ExprId) -> bool {
        if matches!(self.tree.exprs[expr].kind, ExprKind::Call(..)) {
            self.typed(expr)
        } else {
            self.scalar(expr)
        };
        true
    }

    fn block(&mut self, id: StmtId, body: &'t [StmtId]) -> bool {
        self.scoped(self.tree.stmts[id].at, |checker| checker.sequence(body))
    }

    fn choose(&mut self, _: StmtId, test: ExprId, then: StmtId, otherwise: Option<StmtId>) -> bool {
        self.expect(test, Type::BOOL, "a condition");
        self.visit_stmt(then) | otherwise.is_none_or(|otherwise| self.visit_stmt(otherwise))
    }

    fn repeat(&mut self, id: StmtId, parts: &'t Loop) -> bool {
        let check = |checker: &mut Self| {
            let test = |checker: &mut Self| {
                if let Some(test) = parts.test {
                    checker.expect(test, Type::BOOL, "a condition");
                }
            };
            let tests_first = parts.kind != LoopKind::DoWhile;
            checker.sequence(&parts.start);
            if tests_first {
                test(checker);
            }
            checker.loops.push(Exits::default());
            let body_ends = checker.visit_stmt(parts.body);
            let exits = checker.loops.pop().unwrap_or_default();
            checker.sequence(parts.step.as_slice());
            if !tests_first {
                test(checker);
            }
            let is_true = |test: ExprId| {
                matches!(
                    checker.tree.exprs[test].kind,
                    ExprKind::Literal(Literal::Bool(true))
                )
            };
            exits.breaks
                || !parts.test.is_none_or(is_true) && (tests_first || body_ends || exits.continues)
        };
        if parts.kind == LoopKind::For {
            self.scoped(self.tree.stmts[id].at, check)
        } else {
            check(self)
        }
    }

    fn jump(&mut self, id: StmtId, jump: Jump) -> bool {
        match (self.loops.last_mut(), jump) {
            (Some(exits), Jump::Break) => exits.breaks = true,
            (Some(exits), Jump::Continue) => exits.continues = true,
            (None, _) => self.errors.push(error(
                self.tree.stmts[id].at,
                format!("'{jump:?}' stands outside any loop").to_lowercase(),
            )),
        }
        false
    }

    fn leave(&mut self, id: StmtId, value: Option<ExprId>) -> bool {
        let function = &self.tree.functions[self.function];
        let name = self.tree.names.text(function.name);
        match (value, function.result) {
            (None, result) if result == Type::Void || self.function == MAIN => {}
            (None, result) => self.errors.push(error(
                self.tree.stmts[id].at,
                format!("'{name}' must return a value of type {result}"),
            )),
            (Some(value), Type::Void) => self
                .errors
                .push(self.error_at(value, format!("'{name}' is void, so it returns no value"))),
            (Some(value), _) if self.function == MAIN && self.is_fragment => {
                let found = self.scalar(value);
                let wanted = *self.returned.get_or_insert(found);
                self.require(value, wanted, "the fragment's value");
            }
            (Some(value), result) => self.expect(value, result, &format!("the result of '{name}'")),
        }
        false
    }
}
