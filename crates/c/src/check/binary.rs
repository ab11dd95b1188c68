//! Binary and conditional operators (C17 6.5.5 to 6.5.17).
//!
//! Each function finds the type in which its operator is computed, and makes the conversions to it explicit:
//!
//! ```text
//!     char c; double d; int *p;
//!
//!     c + 1      Binary(Add, Convert(c), 1)           int       integer promotion
//!     c < d      Binary(Lt, Convert(c), d)            int       compared as doubles
//!     p + c      PointerAdd(p, Convert(c))            int *     the count is a ptrdiff_t
//! ```
//!
//! A wrong operand is reported once, and gives a node of the error type, which every operator accepts in silence.

use super::Checker;
use super::lint::WrittenOperation;
use crate::constant;
use crate::tree::*;
use crate::types::{Qualifiers, Type, TypeKind};
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, at: Loc) -> ExprId {
        let left = self.value(left);
        let right = self.value(right);
        let operation = WrittenOperation {
            op,
            left,
            right,
            at,
        };
        self.lint_binary(operation);
        if let Some(common) = self.arithmetic_type(op, left, right) {
            return self.arithmetic_node(operation, common);
        }
        let has_pointer =
            self.types().is_pointer(self.ty(left)) || self.types().is_pointer(self.ty(right));
        let result = if !has_pointer {
            self.vector_binary(op, left, right, at)
        } else if op.is_comparison() {
            self.compare_pointers(op, left, right, at)
        } else {
            self.move_pointer(op, left, right, at)
        };
        result.unwrap_or_else(|| self.invalid_operands(op.spelling(), left, right, at))
    }

    /// An operation on two numbers, which are both converted to the type `common`.
    #[inline]
    fn arithmetic_node(&mut self, operation: WrittenOperation, common: Type) -> ExprId {
        let WrittenOperation {
            op,
            left,
            right,
            at,
        } = operation;
        self.lint_arithmetic(operation, common);
        if self.has_excess_precision(common) {
            return self.with_excess_precision(operation, common);
        }
        let left = self.convert(left, common);
        let right = self.convert(right, common);
        let ty = if op.is_comparison() {
            Type::INT
        } else {
            common
        };
        let result = self.node(ExprKind::Binary(op, left, right), ty, at);
        self.lint_overflow(result);
        result
    }

    #[cold]
    fn with_excess_precision(&mut self, operation: WrittenOperation, common: Type) -> ExprId {
        let WrittenOperation { op, at, .. } = operation;
        let precise = self.evaluation_type(common);
        let left = self.convert(operation.left, precise);
        let right = self.convert(operation.right, precise);
        if op.is_comparison() {
            return self.node(ExprKind::Binary(op, left, right), Type::INT, at);
        }
        let result = self.node(ExprKind::Binary(op, left, right), precise, at);
        self.convert(result, common)
    }

    /// The type of an operand, for a message.
    fn show_type_of(&self, operand: ExprId) -> String {
        self.show(self.ty(operand).unqualified())
    }

    #[cold]
    pub(super) fn invalid_operands(
        &mut self,
        operator: &str,
        left: ExprId,
        right: ExprId,
        at: Loc,
    ) -> ExprId {
        if self.is_wrong(left) || self.is_wrong(right) {
            return self.wrong(at);
        }
        let left = self.show_type_of(left);
        let right = self.show_type_of(right);
        self.reject(
            at,
            format!("invalid operands to '{operator}': {left} and {right}"),
        )
    }

    /// The type in which `op` is computed, if the operands are numbers that it takes: C's "usual arithmetic conversions".
    #[inline(always)]
    pub(super) fn arithmetic_type(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<Type> {
        use BinaryOp::*;
        let types = self.types();
        let a = self.ty(left);
        let b = self.ty(right);
        let are_integers = types.is_integer(a) && types.is_integer(b);
        let allowed = are_integers
            || match op {
                Add | Sub | Mul | Div | Eq | Ne => types.is_arithmetic(a) && types.is_arithmetic(b),
                Lt | Le | Gt | Ge => types.is_real(a) && types.is_real(b),
                Rem | Shl | Shr | BitAnd | BitOr | BitXor => false,
            };
        if !allowed {
            return None;
        }
        let promoted = self.promoted_type(left);
        // The count of a shift has no say in its type.
        if matches!(op, Shl | Shr) {
            return Some(promoted);
        }
        let other = self.promoted_type(right);
        if promoted == other {
            return Some(promoted);
        }
        Some(self.unit.types.common(promoted, other))
    }

    /// Checks that a pointer's target has a size to step by.
    #[inline]
    pub(super) fn check_stride(&mut self, pointer: Type, at: Loc) {
        let types = self.types();
        let Some(pointee) = types.pointee(pointer) else {
            return;
        };
        if types.is_complete(pointee) {
            return;
        }
        // GNU C steps over `void` and over functions by one byte.
        if !types.is_void(pointee) && !types.is_function(pointee) {
            self.error(
                at,
                format!(
                    "arithmetic on a pointer to the incomplete type {}",
                    self.show(pointee)
                ),
            );
        } else if self.extensions == 0 && self.warns(Warning::PointerArith) {
            self.warn(
                Warning::PointerArith,
                at,
                format!("ISO C does not allow arithmetic on {}", self.show(pointer)),
            );
        }
    }

    /// `p + n`, `n + p`, `p - n` or `p - q`.
    #[inline(never)]
    fn move_pointer(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Loc,
    ) -> Option<ExprId> {
        let types = self.types();
        let swapped = op == BinaryOp::Add && types.is_integer(self.ty(left));
        let (pointer, other) = if swapped {
            (right, left)
        } else {
            (left, right)
        };
        let ty = self.ty(pointer).unqualified();
        let pointee = types.pointee(ty)?;
        if op == BinaryOp::Sub
            && let Some(second) = types.pointee(self.ty(other))
        {
            if !types.compatible_unqualified(pointee, second) {
                return None;
            }
            self.check_stride(ty, at);
            return Some(self.node(ExprKind::PointerDiff(pointer, other), Type::PTRDIFF, at));
        }
        if !types.is_integer(self.ty(other)) {
            return None;
        }
        let kind = match op {
            BinaryOp::Add => ExprKind::PointerAdd(pointer, self.convert(other, Type::PTRDIFF)),
            BinaryOp::Sub => ExprKind::PointerSub(pointer, self.convert(other, Type::PTRDIFF)),
            _ => return None,
        };
        self.check_stride(ty, at);
        Some(self.node(kind, ty, at))
    }

    #[inline(never)]
    fn compare_pointers(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Loc,
    ) -> Option<ExprId> {
        let types = self.types();
        let a = self.ty(left);
        let b = self.ty(right);
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let pointer_first = types.pointee(a).is_some() || !types.is_pointer(b);
        let (common, other) = if pointer_first { (a, right) } else { (b, left) };
        if let Some((a, b)) = types.pointee(a).zip(types.pointee(b)) {
            let is_generic = is_equality && (types.is_void(a) || types.is_void(b));
            if !is_equality && types.is_function(a) && types.is_function(b) {
                self.extension(at, "an ordered comparison of pointers to functions");
            } else if is_generic && types.is_function(a) != types.is_function(b) {
                let object = if types.is_function(a) { right } else { left };
                self.note_mixed_pointers(object, at);
            } else if !types.compatible_unqualified(a, b)
                && !is_generic
                && !self.is_null_pointer_constant(right)
            {
                let a = self.show_type_of(left);
                let b = self.show_type_of(right);
                self.tolerate(
                    at,
                    format!("comparison of the distinct pointer types {a} and {b} without a cast"),
                );
            }
        } else if self.is_null_pointer_constant(other) {
            if is_equality {
                self.warn_of_null_character(other, at);
            } else if self.warns(Warning::Extra) && !self.is_pedantic() {
                self.warn(
                    Warning::Extra,
                    at,
                    "a pointer is ordered against the integer zero",
                );
            } else {
                self.extension(at, "an ordered comparison of a pointer with zero");
            }
        } else if types.is_integer(self.ty(other)) && types.pointee(common).is_some() {
            self.tolerate(at, "comparison between a pointer and an integer");
        } else {
            return None;
        }
        let kind = ExprKind::Binary(op, self.convert(left, common), self.convert(right, common));
        Some(self.node(kind, Type::INT, at))
    }

    /// The vector type in which `op` is computed, if one operand is a vector and the other suits it.
    pub(super) fn vector_type(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<Type> {
        use BinaryOp::*;
        let types = self.types();
        let a = self.ty(left);
        let b = self.ty(right);
        let (vector, other) = if types.is_vector(a) { (a, b) } else { (b, a) };
        let TypeKind::Vector(element, lanes) = types.kind(vector) else {
            return None;
        };
        let suits = match types.kind(other) {
            TypeKind::Vector(other, other_lanes) => {
                other_lanes == lanes
                    && types.size_of(other) == types.size_of(element)
                    && types.is_float(other) == types.is_float(element)
            }
            _ => types.is_integer(other) || (types.is_float(other) && types.is_float(element)),
        };
        let needs_integers = matches!(op, Rem | Shl | Shr | BitAnd | BitOr | BitXor);
        if !suits || (needs_integers && !types.is_integer(element)) {
            return None;
        }
        // A signed and an unsigned vector are compared as unsigned.
        let other_is_unsigned = types.is_vector(other)
            && types
                .element(other)
                .is_some_and(|lane| !types.is_signed(lane));
        if op.is_comparison() && types.is_signed(element) && other_is_unsigned {
            return Some(other.unqualified());
        }
        Some(vector.unqualified())
    }

    /// Makes a vector of type `vector` from a scalar or from a vector of the same shape.
    pub(super) fn spread(&mut self, value: ExprId, vector: Type) -> ExprId {
        let is_scalar = !self.types().is_vector(self.ty(value));
        match self.types().element(vector) {
            Some(element) if is_scalar => {
                let lane = self.convert(value, element);
                self.node(ExprKind::Splat(lane), vector, self.at(value))
            }
            _ => self.convert(value, vector),
        }
    }

    #[inline(never)]
    fn vector_binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Loc,
    ) -> Option<ExprId> {
        let common = self.vector_type(op, left, right)?;
        let result = match self.types().kind(common) {
            TypeKind::Vector(element, lanes) if op.is_comparison() => {
                let mask = self
                    .types()
                    .integer_of_size(self.types().size_of(element), true)?;
                self.unit.types.vector_of(mask, lanes)
            }
            _ => common,
        };
        let kind = ExprKind::Binary(op, self.spread(left, common), self.spread(right, common));
        Some(self.node(kind, result, at))
    }

    /// `left && right`, or `left || right`.
    pub fn logical(&mut self, op: LogicalOp, left: ExprId, right: ExprId, at: Loc) -> ExprId {
        const RULE: &str = "an operand of '&&' or '||' must be a scalar";
        let left = self.test(left, RULE);
        let right = self.test(right, RULE);
        if self.is_wrong(left) || self.is_wrong(right) {
            return self.wrong(at);
        }
        self.lint_logical(op, [left, right], at);
        let kind = match op {
            LogicalOp::And => ExprKind::And(left, right),
            LogicalOp::Or => ExprKind::Or(left, right),
        };
        self.node(kind, Type::INT, at)
    }

    pub fn comma(&mut self, left: ExprId, right: ExprId, at: Loc) -> ExprId {
        let left = self.value(left);
        let right = self.value(right);
        let precise = self.unrounded(right);
        let ty = self.ty(precise).unqualified();
        let both = self.node(ExprKind::Comma(left, precise), ty, at);
        if precise == right {
            return both;
        }
        self.convert(both, self.ty(right))
    }

    /// `condition ? then : otherwise`; GNU C may omit `then`.
    pub fn conditional(
        &mut self,
        condition: ExprId,
        then: Option<ExprId>,
        otherwise: ExprId,
        at: Loc,
    ) -> ExprId {
        let written = self.ty(condition);
        let mut condition = self.scalar(condition, "the condition of '?:' must be a scalar");
        if then.is_none() && self.has_excess_precision(written) {
            // It is the value too, whose type counts.
            condition = self.convert(condition, written);
        }
        match then {
            Some(_) => self.lint_truth(condition),
            None => self.lint_omitted_arm(condition, at),
        }
        let (condition, then) = match then {
            Some(then) => (condition, self.value(then)),
            None if constant::truth(&self.unit, condition).is_some() => {
                (condition, self.unit.exprs.push(self.unit[condition]))
            }
            // The condition is also the value, but must be evaluated once.
            None => self.save(condition),
        };
        let otherwise = self.value(otherwise);
        if self.is_wrong(condition) || self.is_wrong(then) || self.is_wrong(otherwise) {
            return self.wrong(at);
        }
        let Some(ty) = self.conditional_type(then, otherwise, at) else {
            let a = self.show_type_of(then);
            let b = self.show_type_of(otherwise);
            return self.reject(
                at,
                format!("the arms of '?:' have the incompatible types {a} and {b}"),
            );
        };
        self.lint_arms([then, otherwise], ty, at);
        let precise = self.evaluation_type(ty);
        let kind = ExprKind::Conditional(
            condition,
            self.convert(then, precise),
            self.convert(otherwise, precise),
        );
        let choice = self.node(kind, precise.unqualified(), at);
        self.convert(choice, ty)
    }

    fn conditional_type(&mut self, then: ExprId, otherwise: ExprId, at: Loc) -> Option<Type> {
        use TypeKind::*;
        if let Some(common) = self.arithmetic_type(BinaryOp::Add, then, otherwise) {
            return Some(common);
        }
        let types = self.types();
        let a = self.ty(then);
        let b = self.ty(otherwise);
        match (types.kind(a), types.kind(b)) {
            (Void, Void) => Some(Type::VOID),
            (Void, _) | (_, Void) => {
                self.extension(at, "'?:' with only one 'void' arm");
                Some(Type::VOID)
            }
            (Pointer(_), _) if self.is_null_pointer_constant(otherwise) => Some(a),
            (_, Pointer(_)) if self.is_null_pointer_constant(then) => Some(b),
            (Pointer(a), Pointer(b)) => Some(self.common_pointer(a, b, at)),
            (Pointer(_), _) | (_, Pointer(_)) if types.is_integer(a) || types.is_integer(b) => {
                let pointer = if types.is_integer(a) { b } else { a };
                self.warn(
                    Warning::IntConversion,
                    at,
                    "the arms of '?:' are a pointer and an integer",
                );
                Some(pointer)
            }
            (Vector(..), Vector(..)) => self.vector_type(BinaryOp::Add, then, otherwise),
            _ => types.compatible_unqualified(a, b).then_some(a),
        }
    }

    /// The type of a choice between pointers to `a` and to `b`.
    fn common_pointer(&mut self, a: Type, b: Type, at: Loc) -> Type {
        let is_mixed = |a, b| self.types().is_void(a) && self.types().is_function(b);
        if is_mixed(a, b) || is_mixed(b, a) {
            self.extension(at, "a choice between a pointer to a function and 'void *'");
        }
        let types = &mut self.unit.types;
        let qualifiers = (a.qualifiers() | b.qualifiers()) - Qualifiers::ATOMIC;
        let pointee = if types.is_void(a) || types.is_void(b) {
            Type::VOID
        } else if types.compatible_unqualified(a, b) {
            types.composite(a, b)
        } else {
            let message = format!(
                "the arms of '?:' point to the different types {} and {}",
                self.show(a),
                self.show(b)
            );
            self.warn(Warning::IncompatiblePointerTypes, at, message);
            Type::VOID
        };
        self.unit.types.pointer_to(pointee.with(qualifiers))
    }
}
