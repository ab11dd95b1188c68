//! The syntax tree as labels and children, which is all that a drawing or a term needs.

use crate::ast::{
    BinaryOp, ExprId, FunctionId, Jump, Literal, Loop, MAIN, Scalar, StmtId, Tree, Type, UnaryOp,
    VariableId,
};
use crate::symbols::Symbols;
use crate::visit::Visitor;
use limpide_ir::text::quoted;
use limpide_source::{Loc, Symbol};
use std::fmt;

#[derive(Clone, Debug)]
pub struct TreeOutline {
    pub label: String,
    pub at: Loc,
    /// Of an expression or a declared name, once the tree has been checked.
    pub ty: Option<Type>,
    pub children: Vec<TreeOutline>,
}

impl TreeOutline {
    /// The whole program, or its statement if it has only one.
    pub fn new(tree: &Tree, symbols: Option<&Symbols>) -> TreeOutline {
        let mut builder = OutlineBuilder { tree, symbols };
        let main = &tree.functions[MAIN];
        match main.body[..] {
            [only] => builder.visit_stmt(only),
            _ => node("Program", main.at, builder.all(&main.body)),
        }
    }
}

/// One line: `Add(Int(2), Mul(Int(3), Int(4)))`.
impl fmt::Display for TreeOutline {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.label)?;
        for (index, child) in self.children.iter().enumerate() {
            write!(out, "{}{child}", if index == 0 { "(" } else { ", " })?;
        }
        out.write_str(if self.children.is_empty() { "" } else { ")" })
    }
}

fn node(label: impl Into<String>, at: Loc, children: Vec<TreeOutline>) -> TreeOutline {
    TreeOutline {
        label: label.into(),
        at,
        ty: None,
        children,
    }
}

struct OutlineBuilder<'t> {
    tree: &'t Tree,
    symbols: Option<&'t Symbols>,
}

impl OutlineBuilder<'_> {
    fn expr(&mut self, id: ExprId, label: impl Into<String>, operands: &[ExprId]) -> TreeOutline {
        let children = operands
            .iter()
            .map(|&operand| self.visit_expr(operand))
            .collect();
        TreeOutline {
            ty: self.symbols.map(|it| it.types[id]),
            ..node(label, self.tree.exprs[id].at, children)
        }
    }

    fn stmt(
        &self,
        id: StmtId,
        label: impl Into<String>,
        children: Vec<TreeOutline>,
    ) -> TreeOutline {
        node(label, self.tree.stmts[id].at, children)
    }

    fn all(&mut self, body: &[StmtId]) -> Vec<TreeOutline> {
        body.iter().map(|&stmt| self.visit_stmt(stmt)).collect()
    }

    fn variable(&self, id: VariableId) -> TreeOutline {
        let variable = self.tree.variables[id];
        let passing = if variable.by_ref { "ref " } else { "" };
        node(
            format!(
                "{passing}{} {}",
                variable.ty,
                self.tree.names.text(variable.name)
            ),
            variable.at,
            Vec::new(),
        )
    }
}

impl<'t> Visitor<'t> for OutlineBuilder<'t> {
    type Value = TreeOutline;
    type Effect = TreeOutline;

    fn tree(&self) -> &'t Tree {
        self.tree
    }

    fn literal(&mut self, id: ExprId, literal: Literal) -> TreeOutline {
        let label = match literal {
            Literal::String(text) => format!("String({})", quoted(self.tree.names.bytes(text))),
            _ => format!("{literal:?}"),
        };
        self.expr(id, label, &[])
    }

    fn name(&mut self, id: ExprId, name: Symbol) -> TreeOutline {
        self.expr(id, self.tree.names.text(name), &[])
    }

    fn index(&mut self, id: ExprId, array: ExprId, index: ExprId) -> TreeOutline {
        self.expr(id, "Index", &[array, index])
    }

    fn call(&mut self, id: ExprId, callee: Symbol, args: &'t [ExprId]) -> TreeOutline {
        let mut call = self.expr(id, "Call", args);
        call.children
            .insert(0, node(self.tree.names.text(callee), call.at, Vec::new()));
        call
    }

    fn convert(&mut self, id: ExprId, to: Scalar, operand: ExprId) -> TreeOutline {
        self.expr(id, format!("To{to:?}"), &[operand])
    }

    fn unary(&mut self, id: ExprId, op: UnaryOp, operand: ExprId) -> TreeOutline {
        self.expr(id, format!("{op:?}"), &[operand])
    }

    fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> TreeOutline {
        self.expr(id, format!("{op:?}"), &[left, right])
    }

    fn declare(&mut self, id: StmtId, variable: VariableId, value: Option<ExprId>) -> TreeOutline {
        let children = [self.variable(variable)]
            .into_iter()
            .chain(value.map(|value| self.visit_expr(value)));
        self.stmt(id, "Declare", children.collect())
    }

    fn define(&mut self, id: StmtId, function: FunctionId) -> TreeOutline {
        let function = &self.tree.functions[function];
        let head = format!(
            "{} {}",
            function.result,
            self.tree.names.text(function.name)
        );
        let mut children = vec![node(head, function.at, Vec::new())];
        children.extend(function.params.iter().map(|&param| self.variable(param)));
        children.push(self.block(id, &function.body));
        self.stmt(id, "Function", children)
    }

    fn assign(&mut self, id: StmtId, target: ExprId, value: ExprId) -> TreeOutline {
        let children = vec![self.visit_expr(target), self.visit_expr(value)];
        self.stmt(id, "Assign", children)
    }

    fn evaluate(&mut self, _: StmtId, expr: ExprId) -> TreeOutline {
        self.visit_expr(expr)
    }

    fn block(&mut self, id: StmtId, body: &'t [StmtId]) -> TreeOutline {
        let children = self.all(body);
        self.stmt(id, "Block", children)
    }

    fn choose(
        &mut self,
        id: StmtId,
        test: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    ) -> TreeOutline {
        let mut children = vec![self.visit_expr(test), self.visit_stmt(then)];
        children.extend(self.all(otherwise.as_slice()));
        self.stmt(id, "If", children)
    }

    fn repeat(&mut self, id: StmtId, parts: &'t Loop) -> TreeOutline {
        let mut children = self.all(&parts.start);
        children.extend(parts.test.map(|test| self.visit_expr(test)));
        children.extend(self.all(parts.step.as_slice()));
        children.push(self.visit_stmt(parts.body));
        self.stmt(id, format!("{:?}", parts.kind), children)
    }

    fn jump(&mut self, id: StmtId, jump: Jump) -> TreeOutline {
        self.stmt(id, format!("{jump:?}"), Vec::new())
    }

    fn leave(&mut self, id: StmtId, value: Option<ExprId>) -> TreeOutline {
        let children = Vec::from_iter(value.map(|value| self.visit_expr(value)));
        self.stmt(id, "Return", children)
    }
}
