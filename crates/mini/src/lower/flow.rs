//! Conditions as jumps, and calls.

use super::Lowering;
use crate::ast::{
    self, BinaryOp, ExprId, ExprKind, FunctionId, Literal, StmtId, StmtKind, UnaryOp,
};
use crate::visit::Visitor;
use limpide_ir::text::Spelled;
use limpide_ir::{Arg, Block, CallFlags, Cond, Hint, Operand, Test, Type};

impl Lowering<'_> {
    pub(super) fn sequence(&mut self, body: &[StmtId]) {
        for &stmt in body {
            if !matches!(self.tree.stmts[stmt].kind, StmtKind::Define(_)) {
                self.builder.at = self.tree.stmts[stmt].at;
            }
            self.visit_stmt(stmt);
        }
    }

    /// Evaluates a condition only as far as it must, and goes to `yes` or `no`.
    pub(super) fn branch(&mut self, id: ExprId, yes: Block, no: Block) {
        let test = match self.tree.exprs[id].kind {
            ExprKind::Literal(Literal::Bool(value)) => {
                return self.builder.jump(if value { yes } else { no });
            }
            ExprKind::Unary(UnaryOp::Not, operand) => return self.branch(operand, no, yes),
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                let rest = self.builder.new_block();
                if op == BinaryOp::And {
                    self.branch(left, rest, no)
                } else {
                    self.branch(left, yes, rest)
                }
                self.builder.start(rest);
                return self.branch(right, yes, no);
            }
            ExprKind::Binary(op, left, right) => self.comparison(id, op, left, right),
            _ => Test::nonzero(Type::I32, self.visit_expr(id)),
        };
        self.builder.branch(test, yes, no, Hint::None);
    }

    /// The 1 or 0 of a condition that jumps.
    pub(super) fn truth(&mut self, id: ExprId) -> Operand {
        let [yes, no, after] = [(); 3].map(|()| self.builder.new_block());
        let result = self.builder.func.new_temp(Type::I32);
        self.branch(id, yes, no);
        for (block, value) in [(yes, 1), (no, 0)] {
            self.builder.start(block);
            self.builder.copy(result, Operand::Int(value));
            self.builder.jump(after);
        }
        self.builder.start(after);
        result.into()
    }

    pub(super) fn comparison(
        &mut self,
        id: ExprId,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Test {
        let source_type = self.symbols.types[left];
        let mut ty = self.machine_type(self.symbols.types[left]);
        let mut left = self.visit_expr(left);
        let mut right = self.visit_expr(right);
        self.builder.at = self.tree.exprs[id].at;
        if source_type == ast::Type::STRING {
            let order = self.call_runtime(
                "compare",
                &[Arg::scalar(ty, left), Arg::scalar(ty, right)],
                Some(Type::I32),
            );
            left = order;
            right = Operand::Int(0);
            ty = Type::I32;
        }
        let cond = Cond::all_spelled(op.sign()).find(|cond| cond.is_float() == ty.is_float());
        Test {
            cond: cond.expect("the IR writes comparisons as Mini does"),
            ty,
            left,
            right,
        }
    }

    pub(super) fn call_function(
        &mut self,
        id: ExprId,
        callee: FunctionId,
        args: &[ExprId],
    ) -> Operand {
        let function = &self.tree.functions[callee];
        let facts = &self.symbols.functions[callee];
        let link = facts.parent.filter(|_| facts.has_static_link());
        let mut passed =
            Vec::from_iter(link.map(|parent| Arg::scalar(self.pointer(), self.frame_of(parent))));
        for (&arg, &param) in args.iter().zip(&function.params) {
            passed.push(if self.tree.variables[param].by_ref {
                Arg::scalar(self.pointer(), self.address_of(arg))
            } else {
                self.argument(arg)
            });
        }
        self.builder.at = self.tree.exprs[id].at;
        let result =
            (function.result != ast::Type::Void).then(|| self.machine_type(function.result));
        self.builder.call(
            Operand::Global(self.functions[callee], 0),
            &passed,
            result,
            CallFlags::empty(),
        )
    }

    fn argument(&mut self, id: ExprId) -> Arg {
        Arg::scalar(
            self.machine_type(self.symbols.types[id]),
            self.visit_expr(id),
        )
    }

    /// All values are computed before any is printed. Each printer takes the character to end with.
    pub(super) fn print(&mut self, id: ExprId, args: &[ExprId]) {
        let mut values: Vec<_> = args
            .iter()
            .map(|&arg| (self.symbols.types[arg], self.argument(arg)))
            .collect();
        if values.is_empty() {
            values.push((
                ast::Type::STRING,
                Arg::scalar(self.pointer(), self.string(b"")),
            ));
        }
        self.builder.at = self.tree.exprs[id].at;
        for (index, &(ty, value)) in values.iter().enumerate() {
            let printer = match ty {
                ast::Type::INT => "print_int",
                ast::Type::REAL => "print_real",
                ast::Type::BOOL => "print_bool",
                _ => "print_string",
            };
            let end = if index + 1 == values.len() {
                b'\n'
            } else {
                b' '
            };
            self.call_runtime(
                printer,
                &[value, Arg::scalar(Type::I32, Operand::Int(end.into()))],
                None,
            );
        }
    }
}
