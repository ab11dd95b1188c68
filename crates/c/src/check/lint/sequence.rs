//! An object that is changed, and read or changed again, in no defined order (C17 6.5p2): `-Wsequence-point`.
//!
//! One walk over a full expression lists the accesses of each operand. Where C leaves the order of two operands open,
//! a store in one list must not meet the same lvalue in the other:
//!
//! ```text
//!     a[i] = i++      target: read i      value: read i, store i      the store meets the target's read
//!     i++ && i++      the first store is complete at the `&&`, and leaves the list
//! ```
//!
//! Lvalues are the same if they are written alike.

use super::shape::NodeBudget;
use crate::check::Checker;
use crate::tree::*;
use limpide_source::Warning;

#[derive(Clone, Copy, PartialEq, Eq)]
enum AccessKind {
    Read,
    Store,
    /// A store in an argument, which is complete before the call has a value.
    ArgumentStore,
}

#[derive(Clone, Copy)]
struct LvalueAccess {
    lvalue: ExprId,
    kind: AccessKind,
}

struct SequenceWalk<'a> {
    checker: &'a Checker<'a>,
    budget: NodeBudget,
    accesses: Vec<LvalueAccess>,
    /// The first lvalue that is stored to in no defined order.
    clash: Option<ExprId>,
}

impl Checker<'_> {
    /// An expression that is not part of another.
    #[inline]
    pub fn lint_full_expression(&mut self, expr: ExprId) {
        if self.lints.stores > 0 {
            self.warn_of_unsequenced_store(expr);
        }
    }

    fn warn_of_unsequenced_store(&mut self, expr: ExprId) {
        use ExprKind::*;
        let stores = std::mem::take(&mut self.lints.stores);
        let is_store = matches!(
            self.unit[expr].kind,
            Assign(..) | CompoundAssign(..) | Step(..)
        );
        if stores == 1 && is_store || !self.warns(Warning::SequencePoint) {
            return;
        }
        let mut walk = SequenceWalk {
            checker: self,
            budget: NodeBudget::new(),
            accesses: Vec::new(),
            clash: None,
        };
        walk.value(expr);
        let Some(lvalue) = walk.clash else {
            return;
        };
        let name = match self.unit[lvalue].kind {
            Local(local) => self.unit[local].name,
            Global(global) => Some(self.unit[global].name),
            Member(_, field) => self.unit[field].name,
            _ => None,
        };
        let name = name.map_or("this object".to_owned(), |name| self.quote(name));
        self.warn_with_help(
            Warning::SequencePoint,
            self.at(lvalue),
            format!("{name} is changed and used again with no sequence point between, which is undefined"),
            "change it in a statement of its own",
        );
    }
}

impl SequenceWalk<'_> {
    /// Lists the accesses that computing `expr` makes.
    fn value(&mut self, expr: ExprId) {
        use ExprKind::*;
        if self.budget.spend().is_none() {
            return;
        }
        let start = self.accesses.len();
        match self.checker.unit[expr].kind {
            Local(_) | Global(_) | Deref(_) | Index(..) | Member(..) => {
                self.place(expr);
                self.add(expr, AccessKind::Read);
            }
            AddressOf(object) | Decay(object) => self.place(object),
            And(first, second) | Or(first, second) | Comma(first, second) => {
                self.completed(first);
                self.value(second);
            }
            Conditional(condition, then, otherwise) => {
                self.completed(condition);
                // A macro may repeat its argument in an arm that is only for constants, which have no effects.
                if !self.asks_if_constant(condition) {
                    self.value(then);
                }
                self.value(otherwise);
            }
            Assign(target, value) | CompoundAssign(_, target, value) => {
                self.place(target);
                self.unsequenced(start, value);
                self.store(start, target);
            }
            Step(_, target) => {
                self.place(target);
                self.store(start, target);
            }
            // These do not evaluate their operands.
            Builtin(
                crate::tree::Builtin::ConstantP
                | crate::tree::Builtin::ObjectSize
                | crate::tree::Builtin::DynamicObjectSize,
                _,
            ) => {}
            Call(..) | Builtin(..) => {
                self.operands(expr);
                for access in &mut self.accesses[start..] {
                    if access.kind == AccessKind::Store {
                        access.kind = AccessKind::ArgumentStore;
                    }
                }
            }
            _ => self.operands(expr),
        }
    }

    fn asks_if_constant(&self, mut condition: ExprId) -> bool {
        while let ExprKind::Cast(inner) = self.checker.unit[condition].kind {
            condition = inner;
        }
        let is_question = matches!(
            self.checker.unit[condition].kind,
            ExprKind::Builtin(Builtin::ConstantP, _)
        );
        is_question || crate::constant::integer(&self.checker.unit, condition) == Some(0)
    }

    /// Lists the accesses that finding an lvalue makes.
    fn place(&mut self, lvalue: ExprId) {
        let whole = self.checker.whole(lvalue);
        if self.checker.is_lvalue(whole) {
            self.operands(whole);
        } else {
            self.value(whole);
        }
    }

    fn operands(&mut self, expr: ExprId) {
        let start = self.accesses.len();
        for operand in self.checker.operands(expr) {
            self.unsequenced(start, operand);
        }
    }

    /// An operand that a sequence point follows.
    fn completed(&mut self, operand: ExprId) {
        let start = self.accesses.len();
        self.value(operand);
        self.accesses.truncate(start);
    }

    /// An operand that is computed in any order with the accesses from `start` on.
    fn unsequenced(&mut self, start: usize, operand: ExprId) {
        let middle = self.accesses.len();
        self.value(operand);
        let (earlier, later) = self.accesses[start..].split_at(middle - start);
        for second in later {
            for first in earlier {
                let has_store = first.kind != AccessKind::Read || second.kind != AccessKind::Read;
                if has_store && self.is_same(first.lvalue, second.lvalue) {
                    self.clash.get_or_insert(second.lvalue);
                }
            }
        }
    }

    /// A store comes after the values of its operands, but not after their stores.
    fn store(&mut self, start: usize, target: ExprId) {
        let clashes = |access: &LvalueAccess| {
            access.kind == AccessKind::Store && self.is_same(access.lvalue, target)
        };
        if self.accesses[start..].iter().any(clashes) {
            self.clash.get_or_insert(target);
        }
        self.add(target, AccessKind::Store);
    }

    fn add(&mut self, lvalue: ExprId, kind: AccessKind) {
        self.accesses.push(LvalueAccess { lvalue, kind });
    }

    fn is_same(&self, a: ExprId, b: ExprId) -> bool {
        self.checker.same_expression(a, b)
    }
}
