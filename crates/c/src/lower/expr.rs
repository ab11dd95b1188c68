//! Expressions, for their values or only for their effects. Operands are evaluated from left to right, except that
//! an assignment evaluates its value before its target.

use super::Lowering;
use super::assign::Want;

use super::place::Lvalue;
use super::sanitize::Usage;
use super::value::{Rvalue, ValueClass};
use crate::tree::{BinaryOp, ExprId, ExprKind, LogicalOp, StepOp, UnaryOp};
use crate::types::Type;
use limpide_ir::{self as ir, Hint, Operand};

impl Lowering<'_> {
    #[inline(always)]
    pub(super) fn scalar(&mut self, expr: ExprId) -> Operand {
        self.value(expr).scalar()
    }

    /// Half of all nodes are constants and variables, which are answered without a call.
    #[inline(always)]
    pub(super) fn value(&mut self, expr: ExprId) -> Rvalue {
        let node = &self.unit[expr];
        match node.kind {
            ExprKind::Int(value) => {
                Rvalue::Scalar(Operand::int(self.repr(node.ty).register, value))
            }
            ExprKind::Local(local)
                if let super::local::LocalStorage::Var(var) = self.storage[local] =>
            {
                Rvalue::Scalar(var.into())
            }
            _ => self.compute(expr),
        }
    }

    fn compute(&mut self, expr: ExprId) -> Rvalue {
        use ExprKind::*;
        let unit = self.unit;
        let node = &unit[expr];
        match node.kind {
            Error => unreachable!("a unit with errors is not lowered"),
            Int(value) => self.integer(value.into(), node.ty),
            WideInt(bits) => self.integer(unit[bits] as i128, node.ty),
            HugeInt(bytes) => {
                let constant = self
                    .symbols
                    .constant(&unit[bytes], self.types.align_of(node.ty));
                Rvalue::Memory(Operand::Global(constant, 0).into())
            }
            Float(bits) => self.float(unit[bits], node.ty),
            Enumerator(enumerator) => self.integer(unit[enumerator].value, node.ty),
            LabelAddress(label) => Rvalue::Scalar(Operand::Global(self.symbols.label(label), 0)),
            SizeOfVla(ty) => Rvalue::Scalar(self.size_of(ty)),
            String(_) | Local(_) | Global(_) | Deref(_) | Index(..) | Member(..) | Lane(..)
            | Real(_) | Imaginary(_) | CompoundLiteral(..) => {
                if self.is_sanitized() {
                    return self.sanitized_load(expr);
                }
                let place = self.place(expr);
                let place = self.in_storage_order(place, expr);
                self.code.at = node.at;
                self.load(place, node.ty)
            }
            AddressOf(object) | Decay(object) if self.marks_sizes() => {
                Rvalue::Scalar(self.marked_address(expr, object))
            }
            AddressOf(object) | Decay(object) => {
                let address = self.place_for(object, Usage::Address).object().address;
                self.code.at = node.at;
                Rvalue::Scalar(self.pointer_to(address))
            }
            Convert(operand) | Cast(operand) if self.repr(node.ty).class == ValueClass::Void => {
                self.effect(operand);
                Rvalue::Void
            }
            Convert(_) | Cast(_) | Binary(..) | PointerAdd(..) | PointerSub(..) => self.chain(expr),
            Splat(lane) => {
                let lane = self.value(lane);
                self.splat(lane, node.ty)
            }
            Unary(UnaryOp::Not, _) => Rvalue::Scalar(self.truth(expr)),
            Unary(op, operand) => {
                let operand = self.value(operand);
                self.code.at = node.at;
                match op {
                    UnaryOp::Negate => self.negated_as_written(node.ty, operand),
                    _ => self.unary(op, node.ty, operand),
                }
            }
            PointerDiff(left, right) => Rvalue::Scalar(self.pointer_difference(expr, left, right)),
            And(left, right) => Rvalue::Scalar(self.short_circuit(left, right, LogicalOp::And)),
            Or(left, right) => Rvalue::Scalar(self.short_circuit(left, right, LogicalOp::Or)),
            Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, node.ty)
            }
            Comma(left, right) => {
                self.effect(left);
                self.value(right)
            }
            Assign(target, value) => self.assign(expr, target, value),
            CompoundAssign(op, target, value) => {
                self.compound_assign(expr, op, target, value, Want::New)
            }
            Step(op @ (StepOp::PreIncrement | StepOp::PreDecrement), target) => {
                self.step(expr, op, target, Want::New)
            }
            Step(op, target) => self.step(expr, op, target, Want::Old),
            Call(callee, arguments) => self.call(expr, callee, &unit[arguments], None),
            Builtin(builtin, arguments) => self.builtin(expr, builtin, &unit[arguments]),
            Statements(block, value) => self.statement_expression(block, value, node.ty),
        }
    }

    /// Evaluates an expression whose value is dropped.
    pub(super) fn effect(&mut self, expr: ExprId) {
        let unit = self.unit;
        let outer = self.waiting.len();
        let mut next = expr;
        loop {
            match unit[next].kind {
                ExprKind::Comma(left, right) => {
                    self.waiting.push(right);
                    next = left;
                }
                ExprKind::Convert(operand) | ExprKind::Cast(operand)
                    if !self.must_convert(next) =>
                {
                    next = operand
                }
                _ => {
                    self.single_effect(next);
                    match self.next_waiting(outer) {
                        Some(right) if self.code.is_reachable() => next = right,
                        _ => return self.waiting.truncate(outer),
                    }
                }
            }
        }
    }

    /// Whether a conversion is needed for the exceptions that it may raise, although its value is dropped.
    #[inline]
    fn must_convert(&self, conversion: ExprId) -> bool {
        self.code.float_mode().environment
            && self.repr(self.type_of(conversion)).class != ValueClass::Void
    }

    /// Pops what waits, but not the first `outer`, which belong to enclosing expressions.
    #[inline]
    pub(super) fn next_waiting(&mut self, outer: usize) -> Option<ExprId> {
        if self.waiting.len() > outer {
            self.waiting.pop()
        } else {
            None
        }
    }

    fn single_effect(&mut self, expr: ExprId) {
        match self.unit[expr].kind {
            ExprKind::Assign(target, value) => self.assign_only(expr, target, value),
            ExprKind::CompoundAssign(op, target, value) => {
                _ = self.compound_assign(expr, op, target, value, Want::Nothing)
            }
            ExprKind::Step(op, target) => _ = self.step(expr, op, target, Want::Nothing),
            ExprKind::And(left, right) => self.either(left, Some(right), None, Self::effect),
            ExprKind::Or(left, right) => self.either(left, None, Some(right), Self::effect),
            ExprKind::Conditional(test, then, otherwise) => {
                self.either(test, Some(then), Some(otherwise), Self::effect)
            }
            ExprKind::Deref(_)
            | ExprKind::Index(..)
            | ExprKind::Member(..)
            | ExprKind::Global(_)
                if !self.type_of(expr).is_volatile() =>
            {
                self.place(expr);
            }
            _ => _ = self.value(expr),
        }
    }

    /// Runs `evaluate` on the arm that `condition` chooses.
    pub(super) fn either(
        &mut self,
        condition: ExprId,
        then: Option<ExprId>,
        otherwise: Option<ExprId>,
        mut evaluate: impl FnMut(&mut Self, ExprId),
    ) {
        let done = self.code.new_block();
        let then_block = if then.is_some() {
            self.code.new_block()
        } else {
            done
        };
        let else_block = if otherwise.is_some() {
            self.code.new_block()
        } else {
            done
        };
        self.branch(condition, then_block, else_block, Hint::None);
        for (arm, block) in [(then, then_block), (otherwise, else_block)] {
            let Some(arm) = arm else { continue };
            if self.code.resume(block) {
                evaluate(self, arm);
                self.code.jump(done);
            }
        }
        self.code.resume(done);
    }

    /// The value of `condition ? then : otherwise`.
    fn conditional(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        ty: Type,
    ) -> Rvalue {
        if self.repr(ty).class == ValueClass::Void {
            self.either(condition, Some(then), Some(otherwise), Self::effect);
            return Rvalue::Void;
        }
        if self.types.is_vla(ty) {
            // Room for the result takes code, which must come before the branch.
            let result = self.merge_place(ty);
            self.either(condition, Some(then), Some(otherwise), |this, arm| {
                this.initialize(result, arm, true)
            });
            return self.load(result, ty.unqualified());
        }
        let [then, otherwise] = self.branch_to_arms(condition, then, otherwise);
        // A constant condition leaves one arm.
        for (skipped, taken) in [(then, otherwise), (otherwise, then)] {
            if !self.code.is_entered(skipped.block) {
                self.code.resume(taken.block);
                return self.value(taken.expr);
            }
        }
        let result = self.merge_place(ty);
        let done = self.code.new_block();
        for arm in [then, otherwise] {
            self.code.resume(arm.block);
            self.initialize(result, arm.expr, true);
            self.code.jump(done);
        }
        self.code.resume(done);
        self.load(result, ty.unqualified())
    }

    /// A place for a value that several paths compute.
    pub(super) fn merge_place(&mut self, ty: Type) -> Lvalue {
        match self.repr(ty) {
            repr if repr.is_scalar() => Lvalue::Var(self.code.func.new_temp(repr.register)),
            _ => Lvalue::Memory(super::place::MemoryPlace::untyped(self.temporary(ty))),
        }
    }

    /// Operators such as those of `a + b - c + d`, which nest to the left without limit. So this follows the left operands
    /// down with a stack, where recursion might overflow, and applies the operators on the way back up.
    fn chain(&mut self, expr: ExprId) -> Rvalue {
        use ExprKind::*;
        let unit = self.unit;
        let outer = self.waiting.len();
        let mut innermost = expr;
        while let Convert(left)
        | Cast(left)
        | Binary(_, left, _)
        | PointerAdd(left, _)
        | PointerSub(left, _) = unit[innermost].kind
        {
            self.waiting.push(innermost);
            innermost = left;
        }
        let mut value = self.value(innermost);
        let mut ty = unit[innermost].ty;
        while let Some(operator) = self.next_waiting(outer) {
            let node = &unit[operator];
            value = match node.kind {
                Binary(op, left, right) if self.repr(node.ty).class == ValueClass::Complex => {
                    let are_real = [
                        self.is_real_made_complex(left),
                        self.is_real_made_complex(right),
                    ];
                    let right = self.value(right);
                    self.code.at = node.at;
                    self.complex_binary(op, ty, [value.address(), right.address()], are_real)
                }
                Binary(op, _, right) if self.is_sanitized() && !op.is_comparison() => {
                    let right = self.as_written(right);
                    self.code.at = node.at;
                    self.sanitized_binary(op, ty, value, right)
                }
                Binary(op, _, right) => {
                    let right = self.value(right);
                    self.code.at = node.at;
                    if op.is_comparison() {
                        self.comparison(op, ty, value, right, node.ty)
                    } else {
                        self.binary(op, ty, value, right)
                    }
                }
                PointerAdd(_, count) | PointerSub(_, count) => {
                    let count = self.scalar(count);
                    self.code.at = node.at;
                    let op = if matches!(node.kind, PointerAdd(..)) {
                        BinaryOp::Add
                    } else {
                        BinaryOp::Sub
                    };
                    Rvalue::Scalar(self.advanced(op, ty, value.scalar(), count))
                }
                Convert(_) | Cast(_) => {
                    self.code.at = node.at;
                    if self.is_sanitized() {
                        self.check_conversion(value, ty, node.ty);
                    }
                    self.convert(value, ty, node.ty)
                }
                _ => unreachable!("no other operator waits here"),
            };
            ty = node.ty;
        }
        value
    }

    /// A pointer of type `ty`, moved by `count` elements.
    pub(super) fn advanced(
        &mut self,
        op: BinaryOp,
        ty: Type,
        pointer: Operand,
        count: Operand,
    ) -> Operand {
        let bytes = self.scaled(count, self.pointee_type(ty));
        let ty = self.pointer;
        let moved = match (op, bytes) {
            (BinaryOp::Add, _) => self.code.address(ty, pointer, bytes),
            (_, Operand::Int(bytes)) => {
                self.code
                    .address(ty, pointer, Operand::int(ty, bytes.wrapping_neg()))
            }
            _ => self.code.compute(ty, |dst| {
                ir::Inst::address(dst, ir::BinaryOp::Sub, ty, pointer, bytes)
            }),
        };
        if self.is_sanitized() {
            self.check_advance(op, pointer, bytes, moved);
        }
        moved
    }

    #[inline]
    pub(super) fn pointee_type(&self, pointer: Type) -> Type {
        self.types.pointee(pointer).unwrap_or(Type::VOID)
    }

    fn pointer_difference(&mut self, expr: ExprId, left: ExprId, right: ExprId) -> Operand {
        let element = self.pointee_type(self.type_of(left));
        let mut left = self.scalar(left);
        let right = self.scalar(right);
        self.code.at = self.unit[expr].at;
        if let Operand::Int(_) = right {
            // `p - (char *)0` is an old way to write a cast.
            left = self.address_as_integer(left);
        }
        let bytes = self
            .code
            .binary(ir::BinaryOp::Sub, self.pointer, left, right);
        match self.size_of(element) {
            Operand::Int(0) => bytes,
            Operand::Int(size) if size.count_ones() == 1 => self.code.binary_with(
                ir::BinaryOp::SShr,
                self.pointer,
                bytes,
                size.trailing_zeros().into(),
            ),
            size => self
                .code
                .binary(ir::BinaryOp::SDiv, self.pointer, bytes, size),
        }
    }
}
