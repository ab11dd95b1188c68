//! The abstract values of expressions.

use super::join::RESULT;
use super::subjects::TestSubject;
use super::{Analyser, Intent};
use crate::domain::*;
use limpide_c::tree::*;
use limpide_c::types::Type;
use limpide_source::Loc;
use std::mem::replace;

impl Analyser<'_> {
    /// Any value of a type.
    pub fn any_value(&self, ty: Type, precision: Precision) -> AbstractValue {
        match self.program.integer(ty) {
            Some(integer) => AbstractValue::Int(Interval::of(integer).with(precision)),
            None => AbstractValue::Unknown,
        }
    }

    /// Evaluates an expression for its effects.
    pub(super) fn discard(&mut self, expr: ExprId) {
        let first_read = self.subjects.read.len();
        match self.unit[expr].kind {
            // `(void)x` does not use the value.
            ExprKind::Convert(inner) | ExprKind::Cast(inner) if self.state.is_reached => {
                self.discard(inner)
            }
            ExprKind::Local(_) => {}
            ExprKind::Deref(_) | ExprKind::Index(..) | ExprKind::Member(..) => {
                _ = self.place(expr, Intent::Address)
            }
            ExprKind::Call(..) => {
                self.findings.ignored_call = Some(expr);
                self.evaluate(expr);
            }
            _ => _ = self.evaluate(expr),
        }
        self.subjects.read.truncate(first_read);
    }

    /// Evaluates an expression whose value goes where the analysis does not follow.
    pub(super) fn consume(&mut self, expr: ExprId) {
        let value = self.evaluate(expr);
        self.escape(&value);
    }

    /// Evaluates an expression whose value is only copied. If that may be unset, the copy may never be used.
    pub(super) fn evaluate_copy(&mut self, expr: ExprId) -> AbstractValue {
        let source = self.program.without_conversions(expr);
        if let ExprKind::Local(local) = self.unit[source].kind
            && let Some(&hazard @ AbstractValue::Maybe(Hazard::Unset(_), witness)) =
                self.state.find(local)
        {
            self.subjects.read.push(TestSubject::Hidden);
            return if self.paths.admits(self.state.path, witness) {
                hazard
            } else {
                AbstractValue::Unknown
            };
        }
        self.evaluate(expr)
    }

    pub(super) fn evaluate(&mut self, expr: ExprId) -> AbstractValue {
        if !self.spend(1) {
            return AbstractValue::Unknown;
        }
        let Expr { kind, ty, at } = self.unit[expr];
        match kind {
            ExprKind::Int(0) if self.unit.types.is_pointer(ty) => AbstractValue::Null(at),
            ExprKind::Int(_) if self.unit.types.is_pointer(ty) => AbstractValue::Unknown,
            ExprKind::Int(value) => AbstractValue::constant(self.unit.types.wrap(value, ty)),
            ExprKind::Local(local) if self.program.is_variable(local) => {
                self.read_variable(local, at)
            }
            _ => {
                self.depth += 1;
                let value = self.evaluate_operator(expr);
                self.depth -= 1;
                value
            }
        }
    }

    #[inline(never)]
    fn evaluate_operator(&mut self, expr: ExprId) -> AbstractValue {
        use ExprKind::*;
        let unit = self.unit;
        let Expr { kind, ty, at } = unit[expr];
        match kind {
            Error | Int(_) | WideInt(_) | HugeInt(_) | Float(_) | LabelAddress(_) => {
                AbstractValue::Unknown
            }
            Enumerator(id) if self.program.integer(ty).is_some() => {
                AbstractValue::constant(unit[id].value)
            }
            Enumerator(_) | SizeOfVla(_) => self.hidden_value(ty),
            String(_) | Local(_) | Global(_) | Deref(_) | Index(..) | Member(..)
            | CompoundLiteral(..) => self.load(expr),
            Lane(..) | Real(_) | Imaginary(_) => {
                self.give_up_on(expr);
                self.hidden_value(ty)
            }
            AddressOf(lvalue) | Decay(lvalue) => {
                match self.address(expr, lvalue, Intent::Address) {
                    // That is `offsetof`.
                    AbstractValue::Null(_) | AbstractValue::Maybe(Hazard::Null(_), _) => {
                        AbstractValue::Unknown
                    }
                    address if address.null_since().is_some() => AbstractValue::Unknown,
                    address => address,
                }
            }
            Convert(operand) | Cast(operand) | Splat(operand) => {
                let value = self.evaluate(operand);
                self.convert(value, ty, at)
            }
            Unary(UnaryOp::Not, _) | And(..) | Or(..) => self.truth_value(expr),
            Binary(op, ..) if op.is_comparison() && unit.types.is_integer(ty) => {
                self.truth_value(expr)
            }
            Unary(op, operand) => {
                // `-x` is `0 - x`, and `~x` is `-1 - x`.
                let minuend = AbstractValue::constant(if op == UnaryOp::Negate { 0 } else { -1 });
                let value = self.evaluate(operand);
                self.arithmetic(BinaryOp::Sub, minuend, value, ty)
            }
            Binary(op, left, right) => {
                let left = self.evaluate(left);
                let right = self.evaluate(right);
                // Intervals do not show that such a result cannot have some values, as `x | 1` cannot be 0.
                let has_gaps = matches!(op, BinaryOp::BitOr | BinaryOp::Mul | BinaryOp::Shl);
                if has_gaps && left.integer().and(right.integer()).is_none() {
                    self.subjects.read.push(TestSubject::Hidden);
                }
                self.check_loop_overflow(op, [&left, &right], ty, at);
                self.arithmetic(op, left, right, ty)
            }
            PointerAdd(pointer, count) | PointerSub(pointer, count) => {
                let pointer = self.evaluate(pointer);
                let count = self.evaluate(count);
                let op = if matches!(kind, PointerAdd(..)) {
                    BinaryOp::Add
                } else {
                    BinaryOp::Sub
                };
                self.arithmetic(op, pointer, count, ty)
            }
            PointerDiff(left, right) => {
                for operand in [left, right] {
                    let pointer = self.evaluate(operand);
                    self.check_pointer_use(&pointer, at);
                }
                self.hidden_value(ty)
            }
            Conditional(condition, then, otherwise) => self.conditional(condition, then, otherwise),
            Comma(first, last) => {
                self.discard(first);
                self.evaluate(last)
            }
            Assign(target, value) => self.assignment(target, value, at),
            CompoundAssign(op, target, amount) => {
                let value = self.evaluate(amount);
                self.update(target, op, value, unit[amount].ty)[1]
            }
            Step(step, target) => {
                let grows = matches!(step, StepOp::PreIncrement | StepOp::PostIncrement);
                let op = if grows { BinaryOp::Add } else { BinaryOp::Sub };
                let [old, new] = self.update(target, op, AbstractValue::constant(1), ty);
                if matches!(step, StepOp::PreIncrement | StepOp::PreDecrement) {
                    new
                } else {
                    old
                }
            }
            Call(callee, arguments) => self.call(expr, callee, &unit[arguments]),
            Builtin(builtin, arguments) => self.builtin(expr, builtin, &unit[arguments]),
            Statements(block, value) => {
                let StmtKind::Block(list, scope) = unit[block].kind else {
                    unreachable!("a statement expression holds a block");
                };
                self.block(list, scope, value)
            }
        }
    }

    /// A value of which the program may know more than the analysis does.
    pub(super) fn hidden_value(&mut self, ty: Type) -> AbstractValue {
        self.subjects.read.push(TestSubject::Hidden);
        self.any_value(ty, Precision::Loose)
    }

    #[inline(always)]
    fn read_variable(&mut self, local: LocalId, at: Loc) -> AbstractValue {
        if let Some(&known @ (AbstractValue::Int(_) | AbstractValue::Pointer(_))) =
            self.state.find(local)
        {
            if known.integer().is_none() {
                self.subjects.read.push(TestSubject::Local(local));
            }
            return known;
        }
        self.read_other_variable(local, at)
    }

    #[inline(never)]
    fn read_other_variable(&mut self, local: LocalId, at: Loc) -> AbstractValue {
        let mut value = self.state.get(local);
        if matches!(
            value,
            AbstractValue::Unset(_)
                | AbstractValue::Maybe(Hazard::Unset(_), _)
                | AbstractValue::Clobbered(_)
        ) {
            self.check_variable_read(local, value, at);
            self.subjects.read.push(TestSubject::Hidden);
            return self.any_value(self.unit[local].ty, Precision::Loose);
        }
        if matches!(value, AbstractValue::Unknown) {
            let ty = self.unit[local].ty;
            value = self.any_value(ty, Precision::Loose);
            if self.unit.types.is_pointer(ty) {
                // From here on, the copies of this pointer are known to be equal.
                value = self.unknown_pointer();
                self.state.set(local, value);
            }
        }
        self.subjects.read.push(TestSubject::Local(local));
        value
    }

    fn convert(&mut self, value: AbstractValue, to: Type, at: Loc) -> AbstractValue {
        let types = &self.unit.types;
        match (value, self.program.integer(to)) {
            (AbstractValue::Int(range), Some(_)) if types.is_bool(to) => {
                let can_be_false = range.low <= 0 && 0 <= range.high;
                AbstractValue::Int(Interval::new(
                    (!can_be_false).into(),
                    (range.constant() != Some(0)).into(),
                ))
            }
            (AbstractValue::Int(range), Some(integer)) => {
                AbstractValue::Int(range.convert(integer))
            }
            (AbstractValue::Int(range), None)
                if types.is_pointer(to) && range.constant() == Some(0) =>
            {
                AbstractValue::Null(at)
            }
            (AbstractValue::Int(_), None) => AbstractValue::Unknown,
            _ if types.is_pointer(to) => value,
            _ => {
                self.escape(&value);
                self.any_value(to, Precision::Loose)
            }
        }
    }

    /// An operation whose result has type `ty`. If that is a pointer, `right` counts elements.
    fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: AbstractValue,
        right: AbstractValue,
        ty: Type,
    ) -> AbstractValue {
        if let Some(integer) = self.program.integer(ty) {
            let result = left
                .range()
                .zip(right.range())
                .and_then(|(left, right)| left.apply(op, right));
            return AbstractValue::Int(
                result.map_or(Interval::of(integer), |range| range.convert(integer)),
            );
        }
        let count = right
            .range()
            .and_then(|count| Interval::exactly(0).apply(op, count));
        match (left, count, self.program.stride(ty)) {
            (AbstractValue::Pointer(pointer), Some(count), Some(stride))
                if left.null_since().is_none() =>
            {
                AbstractValue::Pointer(pointer.advance(count, stride))
            }
            (AbstractValue::Maybe(Hazard::Stack(_), _), ..) => left,
            _ => {
                self.escape(&left);
                AbstractValue::Unknown
            }
        }
    }

    /// The value, 0 or 1, of a test.
    #[inline(never)]
    fn truth_value(&mut self, expr: ExprId) -> AbstractValue {
        let entrance = self.entrance();
        let when_false = self.test(expr);
        let range = Interval::new(
            (!when_false.is_reached).into(),
            self.state.is_reached.into(),
        );
        self.meet(when_false);
        self.rejoin(entrance);
        self.subjects.read.push(TestSubject::Hidden);
        if self.state.is_reached {
            AbstractValue::Int(range)
        } else {
            AbstractValue::Unknown
        }
    }

    #[inline(never)]
    fn conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> AbstractValue {
        let entrance = self.entrance();
        let when_false = self.test(condition);
        let value = self.evaluate(then);
        self.assign_variable(RESULT, value);
        let after_then = replace(&mut self.state, when_false);
        let value = self.evaluate(otherwise);
        self.assign_variable(RESULT, value);
        self.meet(after_then);
        self.rejoin(entrance);
        self.subjects.read.push(TestSubject::Hidden);
        self.take_result(self.unit[then].ty)
    }

    /// The value that a join has carried in [`RESULT`].
    pub(super) fn take_result(&mut self, ty: Type) -> AbstractValue {
        match self.state.remove(RESULT) {
            AbstractValue::Unknown | AbstractValue::Maybe(Hazard::Unset(_), _) => {
                self.any_value(ty, Precision::Loose)
            }
            value => value,
        }
    }

    /// Evaluates the value that `target` is about to get, and notes that the two go together from now on.
    pub(super) fn assigned_value(&mut self, target: TestSubject, expr: ExprId) -> AbstractValue {
        let first_read = self.subjects.read.len();
        let is_first = matches!(target, TestSubject::Local(local) if matches!(self.state.get(local), AbstractValue::Unset(_)));
        let mut value = match target {
            TestSubject::Local(local) if self.program.is_variable(local) => {
                self.evaluate_copy(expr)
            }
            _ => self.evaluate(expr),
        };
        let has_sources = self.subjects.read.len() > first_read;
        let is_input = !has_sources
            && matches!(
                self.unit[self.program.without_conversions(expr)].kind,
                ExprKind::Call(..)
            );
        if !is_input || !is_first {
            self.subjects.involve(target);
        }
        if has_sources && let AbstractValue::Int(range) = &mut value {
            range.precision = range.precision.derived();
        }
        self.entangle(first_read);
        value
    }

    fn assignment(&mut self, target: ExprId, expr: ExprId, at: Loc) -> AbstractValue {
        let subject = TestSubject::of(self.unit, target);
        let mut value = self.assigned_value(subject, expr);
        match self.unit[target].kind {
            ExprKind::Local(local) if self.program.is_variable(local) => {
                if matches!(value, AbstractValue::Null(_)) {
                    value = AbstractValue::Null(at);
                }
                self.assign_variable(local, value);
            }
            _ => {
                let address = self.accessed_place(target);
                value = self.store(target, address, value, at);
            }
        }
        self.subjects.read.push(subject);
        match value {
            AbstractValue::Maybe(Hazard::Unset(_), _) => AbstractValue::Unknown,
            _ => value,
        }
    }

    /// `target op= amount`, computed in type `ty`. Returns the old and the new value.
    #[inline(never)]
    fn update(
        &mut self,
        target: ExprId,
        op: BinaryOp,
        amount: AbstractValue,
        ty: Type,
    ) -> [AbstractValue; 2] {
        let Expr {
            kind,
            ty: target_type,
            at,
        } = self.unit[target];
        let compute = |analyser: &mut Self, old: AbstractValue| {
            let ty = if analyser.unit.types.is_pointer(target_type) {
                target_type
            } else {
                ty
            };
            let operand = analyser.convert(old, ty, at);
            let result = analyser.arithmetic(op, operand, amount, ty);
            match analyser.convert(result, target_type, at) {
                _ if analyser.unit.types.is_bool(target_type) => {
                    analyser.any_value(target_type, Precision::Loose)
                }
                converted => converted,
            }
        };
        self.subjects.involve(TestSubject::of(self.unit, target));
        if let ExprKind::Local(local) = kind
            && self.program.is_variable(local)
        {
            let old = self.read_variable(local, at);
            let new = compute(self, old);
            self.assign_variable(local, new);
            return [old, new];
        }
        let address = self.accessed_place(target);
        // `bits |= mask` is a usual way to start on a set of flags, so it does not count as a read.
        let old = match op {
            BinaryOp::BitAnd | BinaryOp::BitOr => self.hidden_value(target_type),
            _ => self.load_from(target, address),
        };
        let new = compute(self, old);
        [old, self.store(target, address, new, at)]
    }

    #[inline(never)]
    fn builtin(&mut self, expr: ExprId, builtin: Builtin, arguments: &[ExprId]) -> AbstractValue {
        let Expr { kind, ty, at } = self.unit[expr];
        match builtin {
            Builtin::Expect | Builtin::Folded => return self.evaluate(arguments[0]),
            // Code that is only for constants is left out, as at `-O0`.
            Builtin::ConstantP => return AbstractValue::constant(0),
            Builtin::ObjectSize | Builtin::DynamicObjectSize | Builtin::Prefetch => {
                return self.hidden_value(ty);
            }
            Builtin::Alloca => {
                let size = self.evaluate(arguments[0]);
                return self.allocate_on_stack(size, at);
            }
            _ => {}
        }
        for &argument in arguments {
            self.consume(argument);
        }
        self.forget_shared_memory();
        if crate::callees::ends_the_path(kind) && self.state.is_reached {
            self.end_program();
        }
        if builtin == Builtin::SetJump && self.state.is_reached {
            self.arrive_from_anywhere();
        }
        self.hidden_value(ty)
    }
}
