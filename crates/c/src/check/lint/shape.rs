//! Questions about the form of an expression, each answered from a bounded number of its nodes.

use crate::check::Checker;
use crate::constant;
use crate::tree::*;
use crate::types::{Integer, Type};
use smallvec::{SmallVec, smallvec};

/// The most nodes that one question looks at.
pub(super) const MAX_NODES: u32 = 200;

/// How many more nodes a walk may visit.
pub(super) struct NodeBudget(u32);

impl NodeBudget {
    pub fn new() -> NodeBudget {
        NodeBudget(MAX_NODES)
    }

    /// Pays for one node, or returns `None` if it cannot.
    pub fn spend(&mut self) -> Option<()> {
        self.0 = self.0.checked_sub(1)?;
        Some(())
    }
}

impl Checker<'_> {
    /// The direct operands of an expression. Statements and initializers inside it are not among them.
    pub(super) fn operands(&self, expr: ExprId) -> SmallVec<[ExprId; 4]> {
        use ExprKind::*;
        match self.unit[expr].kind {
            Error | Int(_) | WideInt(_) | HugeInt(_) | Float(_) | Enumerator(_)
            | LabelAddress(_) | SizeOfVla(_) | String(_) | Local(_) | Global(_)
            | CompoundLiteral(..) | Statements(..) => SmallVec::new(),
            Deref(only)
            | Member(only, _)
            | Real(only)
            | Imaginary(only)
            | AddressOf(only)
            | Decay(only)
            | Convert(only)
            | Cast(only)
            | Splat(only)
            | Unary(_, only)
            | Step(_, only) => smallvec![only],
            Index(left, right)
            | Lane(left, right)
            | Binary(_, left, right)
            | PointerAdd(left, right)
            | PointerSub(left, right)
            | PointerDiff(left, right)
            | And(left, right)
            | Or(left, right)
            | Comma(left, right)
            | Assign(left, right)
            | CompoundAssign(_, left, right) => smallvec![left, right],
            Conditional(condition, then, otherwise) => smallvec![condition, then, otherwise],
            Call(callee, arguments) => {
                let mut operands = smallvec![callee];
                operands.extend_from_slice(&self.unit[arguments]);
                operands
            }
            Builtin(_, arguments) => self.unit[arguments].into(),
        }
    }

    /// Whether some node of `expr` passes `test`. In one that is too large to search, some may.
    pub(super) fn may_contain(&self, expr: ExprId, test: impl Fn(Expr) -> bool) -> bool {
        let mut budget = NodeBudget::new();
        let mut pending: SmallVec<[ExprId; 16]> = smallvec![expr];
        while let Some(next) = pending.pop() {
            if budget.spend().is_none() || test(self.unit[next]) {
                return true;
            }
            pending.extend(self.operands(next));
        }
        false
    }

    /// The value of a small integer constant expression.
    #[inline]
    pub(super) fn known_integer(&self, expr: ExprId) -> Option<i128> {
        use ExprKind::*;
        // Most expressions start with a variable, which settles it.
        let mut first = expr;
        let mut budget = NodeBudget::new();
        while let Binary(_, inner, _) | Unary(_, inner) | Convert(inner) | Cast(inner) =
            self.unit[first].kind
        {
            budget.spend()?;
            first = inner;
        }
        match self.unit[first].kind {
            Local(_) | Global(_) | Member(..) | Index(..) | Deref(_) | Call(..) => None,
            Int(_) if first == expr => constant::integer(&self.unit, expr),
            _ => self.searched_integer(expr),
        }
    }

    #[inline(never)]
    fn searched_integer(&self, expr: ExprId) -> Option<i128> {
        use ExprKind::*;
        let varies = |node: Expr| matches!(node.kind, Local(_) | Global(_) | Call(..));
        if self.may_contain(expr, varies) {
            return None;
        }
        constant::integer(&self.unit, expr)
    }

    pub(super) fn may_have_effects(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        self.may_contain(expr, |node| match node.kind {
            Builtin(crate::tree::Builtin::Folded, _) => false,
            Assign(..) | CompoundAssign(..) | Step(..) | Builtin(..) | Statements(..)
            | CompoundLiteral(..) | Error => true,
            Call(callee, _) => !self.only_computes(callee),
            _ => node.ty.is_volatile() || node.ty.is_atomic(),
        })
    }

    /// Whether a callee is declared `const` or `pure`.
    fn only_computes(&self, callee: ExprId) -> bool {
        let ExprKind::Global(function) = self.unit[callee].kind else {
            return false;
        };
        let flags = self.unit[function].flags;
        flags.intersects(GlobalFlags::CONST | GlobalFlags::PURE)
            && !flags.contains(GlobalFlags::NO_RETURN)
    }

    /// Whether two expressions surely have the same value: they are written alike, and have no effects.
    pub fn same_expression(&self, a: ExprId, b: ExprId) -> bool {
        self.same_shape(a, b, &mut NodeBudget::new()) && !self.may_have_effects(a)
    }

    /// Whether two expressions are written alike.
    pub(super) fn same_shape(&self, a: ExprId, b: ExprId, budget: &mut NodeBudget) -> bool {
        use ExprKind::*;
        let is_same_operator = match (self.unit[a].kind, self.unit[b].kind) {
            (Int(a), Int(b)) => a == b,
            (WideInt(a), WideInt(b)) | (Float(a), Float(b)) => self.unit[a] == self.unit[b],
            (Enumerator(a), Enumerator(b)) => a == b,
            (LabelAddress(a), LabelAddress(b)) => a == b,
            (String(a), String(b)) => self.unit[a] == self.unit[b],
            (Local(a), Local(b)) => a == b,
            (Global(a), Global(b)) => a == b,
            (Member(_, a), Member(_, b)) => a == b,
            (Unary(a, _), Unary(b, _)) => a == b,
            (Step(a, _), Step(b, _)) => a == b,
            (Builtin(a, _), Builtin(b, _)) => a == b,
            (Binary(a, ..), Binary(b, ..)) => a == b,
            (CompoundAssign(a, ..), CompoundAssign(b, ..)) => a == b,
            (Error | SizeOfVla(_) | CompoundLiteral(..) | Statements(..), _) => false,
            (a, b) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        };
        if !is_same_operator
            || budget.spend().is_none()
            || !self.types().compatible_unqualified(self.ty(a), self.ty(b))
        {
            return false;
        }
        let a = self.operands(a);
        let b = self.operands(b);
        a.len() == b.len()
            && a.iter()
                .zip(&b)
                .all(|(&a, &b)| self.same_shape(a, b, budget))
    }

    /// An expression as it was written, before implicit conversions.
    pub(super) fn unconverted(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) = self.unit[expr].kind {
            expr = inner;
        }
        expr
    }

    /// The pointer that casts and conversions between pointer types start from.
    pub(super) fn uncast_pointer(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) | ExprKind::Cast(inner) = self.unit[expr].kind
            && self.types().is_pointer(self.ty(inner))
            && self.types().is_pointer(self.ty(expr))
        {
            expr = inner;
        }
        expr
    }

    /// The integer that casts and conversions start from, as long as they widen it or leave its range alone.
    pub(super) fn unwidened(&self, expr: ExprId) -> ExprId {
        self.before_conversions(expr, |from, to| from.bits < to.bits || from == to)
    }

    /// The integer that casts and conversions start from, as long as they drop none of its bits.
    pub(super) fn untruncated(&self, expr: ExprId) -> ExprId {
        self.before_conversions(expr, |from, to| from.bits <= to.bits)
    }

    fn before_conversions(
        &self,
        mut expr: ExprId,
        is_passed: fn(Integer, Integer) -> bool,
    ) -> ExprId {
        let types = self.types();
        while let ExprKind::Convert(inner) | ExprKind::Cast(inner) = self.unit[expr].kind
            && let Some(from) = types.integer(self.ty(inner))
            && let Some(to) = types.integer(self.ty(expr))
            && is_passed(from, to)
        {
            expr = inner;
        }
        expr
    }

    /// Whether an expression is a comparison, or one of `!`, `&&` and `||`.
    pub(super) fn is_logical(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        match self.unit[expr].kind {
            Binary(op, ..) => op.is_comparison() && self.ty(expr) == Type::INT,
            And(..) | Or(..) | Unary(UnaryOp::Not, _) => true,
            _ => false,
        }
    }

    /// Whether the form or the type of an expression says that it is 0 or 1.
    pub(super) fn is_boolean(&self, expr: ExprId) -> bool {
        let expr = self.unconverted(expr);
        self.is_logical(expr) || self.types().is_bool(self.ty(expr))
    }

    /// Whether a value of a pointer type is the constant null.
    pub(super) fn is_null(&self, pointer: ExprId) -> bool {
        self.types().is_pointer(self.ty(pointer)) && self.known_integer(pointer) == Some(0)
    }

    /// The name of the function that a callee is, if the library defines it.
    pub(super) fn library_name(&self, callee: ExprId) -> Option<&[u8]> {
        let ExprKind::Global(function) = self.unit[callee].kind else {
            return None;
        };
        let global = &self.unit[function];
        let is_hosted = self.has_library() && !self.unit.ordinary_names.contains(&global.name);
        let is_library = global.flags.contains(GlobalFlags::BUILTIN)
            || is_hosted && global.linkage == Linkage::External;
        (is_library && self.types().is_function(global.ty))
            .then(|| self.pp.names.bytes(global.name))
    }
}
