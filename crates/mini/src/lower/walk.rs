//! The lowering's visit. An expression gives the operand that holds its value.

use super::Lowering;
use crate::ast::{
    self, BinaryOp, ExprId, ExprKind, FunctionId, Jump, Literal, Loop, LoopKind, Scalar, StmtId,
    Tree, UnaryOp, VariableId,
};
use crate::frames::contents;
use crate::symbols::Meaning;
use crate::visit::Visitor;
use limpide_ir::text::Spelled;
use limpide_ir::{self as ir, Cond, Conversion, Inst, Operand, Test, Type};
use limpide_source::Symbol;

impl Lowering<'_> {
    fn type_of(&self, id: ExprId) -> Type {
        self.machine_type(self.symbols.types[id])
    }

    /// Evaluates an operand, and goes back to the position of its operator.
    fn operand_of(&mut self, id: ExprId, operand: ExprId) -> Operand {
        let value = self.visit_expr(operand);
        self.builder.at = self.tree.exprs[id].at;
        value
    }

    fn load(&mut self, id: ExprId) -> Operand {
        let place = self.place(id);
        self.read(place, self.type_of(id))
    }
}

impl<'t> Visitor<'t> for Lowering<'t> {
    type Value = Operand;
    type Effect = ();

    fn tree(&self) -> &'t Tree {
        self.tree
    }

    fn literal(&mut self, _: ExprId, literal: Literal) -> Operand {
        match literal {
            Literal::Int(value) => Operand::Int(value.into()),
            Literal::Real(value) => Operand::F64(value.to_bits()),
            Literal::Bool(value) => Operand::Int(value.into()),
            Literal::String(text) => self.string(self.tree.names.bytes(text)),
        }
    }

    fn name(&mut self, id: ExprId, _: Symbol) -> Operand {
        self.load(id)
    }

    fn index(&mut self, id: ExprId, _: ExprId, _: ExprId) -> Operand {
        self.load(id)
    }

    fn call(&mut self, id: ExprId, _: Symbol, args: &'t [ExprId]) -> Operand {
        match self.symbols.meanings[id] {
            Some(Meaning::Function(callee)) => self.call_function(id, callee, args),
            Some(Meaning::Read) => {
                self.builder.at = self.tree.exprs[id].at;
                let position = self.position();
                self.call_runtime("read", &[position], Some(Type::I32))
            }
            _ => {
                self.print(id, args);
                Operand::Undefined
            }
        }
    }

    fn convert(&mut self, id: ExprId, to: Scalar, operand: ExprId) -> Operand {
        let value = self.operand_of(id, operand);
        match (self.symbols.types[operand], to) {
            (ast::Type::INT, Scalar::Real) => {
                self.builder
                    .convert(Conversion::SignedToFloat, Type::I32, Type::F64, value)
            }
            (ast::Type::REAL, Scalar::Int) => self.truncate(value),
            _ => value,
        }
    }

    fn unary(&mut self, id: ExprId, op: UnaryOp, operand: ExprId) -> Operand {
        let value = self.operand_of(id, operand);
        let ty = self.type_of(id);
        match (op, &self.tree.exprs[operand].kind) {
            (UnaryOp::Not, _) => self.builder.compare(Test {
                cond: Cond::Eq,
                ty,
                left: value,
                right: Operand::Int(0),
            }),
            (_, &ExprKind::Literal(Literal::Int(number))) => {
                Operand::Int(number.wrapping_neg().into())
            }
            _ => self.builder.unary(
                if ty.is_float() {
                    ir::UnaryOp::FNeg
                } else {
                    ir::UnaryOp::Neg
                },
                ty,
                value,
            ),
        }
    }

    fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Operand {
        if op.is_logical() {
            return self.truth(id);
        }
        if !op.is_arithmetic() {
            let test = self.comparison(id, op, left, right);
            return self.builder.compare(test);
        }
        let left = self.visit_expr(left);
        let right = self.operand_of(id, right);
        let ty = self.type_of(id);
        let op = ir::BinaryOp::all_spelled(op.sign()).find(|op| op.is_float() == ty.is_float());
        let op = op.expect("the IR writes arithmetic as Mini does");
        if op.is_division() {
            self.divide(op, left, right)
        } else {
            self.builder.binary(op, ty, left, right)
        }
    }

    fn declare(&mut self, id: StmtId, variable: VariableId, value: Option<ExprId>) {
        let (ty, length) = contents(self.tree.variables[variable], self.module.target);
        let value = value.map_or(Operand::from_bits(ty, 0), |value| self.visit_expr(value));
        self.builder.at = self.tree.stmts[id].at;
        let place = self.variable_place(variable);
        let Some(length) = length else {
            return self.write(place, ty, value);
        };
        let to = self.start_of(place);
        self.builder.push(Inst::FillMemory {
            to,
            byte: 0,
            size: (ty.bytes() * length).into(),
            volatile: false,
        });
    }

    /// Each function is lowered by itself.
    fn define(&mut self, _: StmtId, _: FunctionId) {}

    fn assign(&mut self, id: StmtId, target: ExprId, value: ExprId) {
        let place = self.place(target);
        let value = self.visit_expr(value);
        self.builder.at = self.tree.stmts[id].at;
        self.write(place, self.type_of(target), value);
    }

    fn evaluate(&mut self, _: StmtId, expr: ExprId) {
        self.visit_expr(expr);
    }

    fn block(&mut self, _: StmtId, body: &'t [StmtId]) {
        self.sequence(body);
    }

    fn choose(&mut self, _: StmtId, test: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let [yes, no] = [(); 2].map(|()| self.builder.new_block());
        self.branch(test, yes, no);
        self.builder.start(yes);
        self.sequence(&[then]);
        let after = (otherwise.is_some() && self.builder.current().is_some())
            .then(|| self.builder.new_block());
        if let Some(after) = after {
            self.builder.jump(after);
        }
        self.builder.start(no);
        self.sequence(otherwise.as_slice());
        if let Some(after) = after {
            self.builder.start(after);
        }
    }

    fn repeat(&mut self, _: StmtId, parts: &'t Loop) {
        let [test, body, after] = [(); 3].map(|()| self.builder.new_block());
        let step = parts.step.map(|step| (step, self.builder.new_block()));
        let decide = |lowering: &mut Self| {
            lowering.builder.start(test);
            match parts.test {
                Some(condition) => lowering.branch(condition, body, after),
                None => lowering.builder.jump(body),
            }
        };
        self.sequence(&parts.start);
        if parts.kind != LoopKind::DoWhile {
            decide(self);
        }
        self.builder.start(body);
        self.loops.push((after, step.map_or(test, |step| step.1)));
        self.sequence(&[parts.body]);
        self.loops.pop();
        if let Some((step, block)) = step {
            self.builder.start(block);
            self.sequence(&[step]);
        }
        if parts.kind == LoopKind::DoWhile {
            decide(self)
        } else {
            self.builder.jump(test)
        }
        self.builder.start(after);
    }

    fn jump(&mut self, _: StmtId, jump: Jump) {
        let &(after, next) = self.loops.last().expect("the checker has found the loop");
        self.builder
            .jump(if jump == Jump::Break { after } else { next });
    }

    fn leave(&mut self, id: StmtId, value: Option<ExprId>) {
        let Some(value) = value.map(|value| self.visit_expr(value)) else {
            return self.return_nothing();
        };
        self.builder.at = self.tree.stmts[id].at;
        self.builder.ret(&[value]);
    }
}
