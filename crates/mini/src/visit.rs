//! The visitor that the checker, the lowering and the outline share: one method for each kind of node.
//!
//! A method visits the children it wants, in the order it wants. The parser bounds the depth of the recursion.

use crate::ast::{
    BinaryOp, ExprId, ExprKind, FunctionId, Jump, Literal, Loop, Scalar, StmtId, StmtKind, Tree,
    UnaryOp, VariableId,
};
use limpide_source::Symbol;

pub trait Visitor<'t> {
    /// What visiting an expression gives.
    type Value;
    /// What visiting a statement gives.
    type Effect;

    fn tree(&self) -> &'t Tree;

    fn literal(&mut self, id: ExprId, literal: Literal) -> Self::Value;
    fn name(&mut self, id: ExprId, name: Symbol) -> Self::Value;
    fn index(&mut self, id: ExprId, array: ExprId, index: ExprId) -> Self::Value;
    fn call(&mut self, id: ExprId, callee: Symbol, args: &'t [ExprId]) -> Self::Value;
    fn convert(&mut self, id: ExprId, to: Scalar, operand: ExprId) -> Self::Value;
    fn unary(&mut self, id: ExprId, op: UnaryOp, operand: ExprId) -> Self::Value;
    fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Self::Value;

    fn declare(&mut self, id: StmtId, variable: VariableId, value: Option<ExprId>) -> Self::Effect;
    fn define(&mut self, id: StmtId, function: FunctionId) -> Self::Effect;
    fn assign(&mut self, id: StmtId, target: ExprId, value: ExprId) -> Self::Effect;
    fn evaluate(&mut self, id: StmtId, expr: ExprId) -> Self::Effect;
    fn block(&mut self, id: StmtId, body: &'t [StmtId]) -> Self::Effect;
    fn choose(
        &mut self,
        id: StmtId,
        test: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    ) -> Self::Effect;
    fn repeat(&mut self, id: StmtId, parts: &'t Loop) -> Self::Effect;
    fn jump(&mut self, id: StmtId, jump: Jump) -> Self::Effect;
    fn leave(&mut self, id: StmtId, value: Option<ExprId>) -> Self::Effect;

    fn visit_expr(&mut self, id: ExprId) -> Self::Value {
        match self.tree().exprs[id].kind {
            ExprKind::Literal(literal) => self.literal(id, literal),
            ExprKind::Name(name) => self.name(id, name),
            ExprKind::Index(array, index) => self.index(id, array, index),
            ExprKind::Call(callee, ref args) => self.call(id, callee, args),
            ExprKind::Convert(to, operand) => self.convert(id, to, operand),
            ExprKind::Unary(op, operand) => self.unary(id, op, operand),
            ExprKind::Binary(op, left, right) => self.binary(id, op, left, right),
        }
    }

    fn visit_stmt(&mut self, id: StmtId) -> Self::Effect {
        match self.tree().stmts[id].kind {
            StmtKind::Declare(variable, value) => self.declare(id, variable, value),
            StmtKind::Define(function) => self.define(id, function),
            StmtKind::Assign(target, value) => self.assign(id, target, value),
            StmtKind::Evaluate(expr) => self.evaluate(id, expr),
            StmtKind::Block(ref body) => self.block(id, body),
            StmtKind::If(test, then, otherwise) => self.choose(id, test, then, otherwise),
            StmtKind::Loop(ref parts) => self.repeat(id, parts),
            StmtKind::Jump(jump) => self.jump(id, jump),
            StmtKind::Return(value) => self.leave(id, value),
        }
    }
}
