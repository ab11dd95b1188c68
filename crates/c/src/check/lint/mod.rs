//! Warnings about code that is valid but probably wrong, with one subject a file.
//!
//! Those about declarations and statements are called where these end, and keep their notes in [`DeclarationsSeen`].
//! For an expression, the checker calls a `lint_` function as it builds a node, while the operands are still as they
//! were written. The functions here only choose among the subjects, after one test of whether any optional warning is
//! on at all. Each warning stays quiet where GCC's does, and also where the code is plainly right.
//!
//! A check looks at no more than [`shape::MAX_NODES`] nodes of an operand, and is quiet if that does not settle its
//! question. So the time is linear however long an expression is.

mod address;
mod aliasing;
mod arithmetic;
mod attributes;
mod branches;
mod calls;
mod casts;
mod comparison;
mod contract;
mod conversion;
mod enums;
mod evident;
mod fallthrough;
mod format;
mod interface;
mod packed;
mod parameters;
mod precedence;
mod range;
mod sequence;
mod shadow;
mod shape;
mod sizes;
mod skipped;
mod state;
mod switches;
mod truth;
mod unused;
mod unused_names;

pub(super) use evident::folded_truth;
pub(super) use skipped::JumpStart;
pub(super) use state::DeclarationsSeen;

pub(crate) use contract::ParameterDemands;

use super::report::warning;
use super::{Attributes, Checker};
use crate::tree::*;
use crate::types::Type;
use limpide_source::{Loc, Sources, Warning};
use rustc_hash::FxHashMap;

/// What the warnings must know of the source, and the tree does not say.
#[derive(Default)]
pub(crate) struct LintNotes {
    /// The function being defined is in a system header.
    in_system_function: bool,
    /// Something has been declared `packed`.
    pub has_packed: bool,
    /// The expressions of this function that stand in parentheses, in ascending order.
    parenthesized: Vec<ExprId>,
    /// Likewise those that are a `sizeof`.
    measurements: Vec<sizes::Measurement>,
    /// How many assignments and increments there have been since the last full expression.
    stores: u32,
    /// Of the lists of parameters that have any.
    demands: FxHashMap<List<Type>, ParameterDemands>,
    /// The attributes of locals and members that point to functions, by their positions.
    pointer_attributes: FxHashMap<Loc, Attributes>,
    promised: contract::PromisedParameters,
}

/// Those of the notes that are about one function, while another is defined inside it.
pub(super) struct SuspendedLints {
    in_system_function: bool,
    parenthesized: Vec<ExprId>,
    measurements: Vec<sizes::Measurement>,
    stores: u32,
    promised: contract::PromisedParameters,
}

/// An operator and its operands, which are not yet converted.
#[derive(Clone, Copy)]
pub(super) struct WrittenOperation {
    pub op: BinaryOp,
    pub left: ExprId,
    pub right: ExprId,
    pub at: Loc,
}

impl WrittenOperation {
    fn is_equality(self) -> bool {
        matches!(self.op, BinaryOp::Eq | BinaryOp::Ne)
    }

    /// A comparison or a commutative operation as it is written, and the same with its operands exchanged.
    fn both_ways(self) -> [WrittenOperation; 2] {
        let op = match self.op {
            BinaryOp::Lt => BinaryOp::Gt,
            BinaryOp::Le => BinaryOp::Ge,
            BinaryOp::Gt => BinaryOp::Lt,
            BinaryOp::Ge => BinaryOp::Le,
            symmetric => symmetric,
        };
        let mirrored = WrittenOperation {
            op,
            left: self.right,
            right: self.left,
            at: self.at,
        };
        [self, mirrored]
    }
}

impl Checker<'_> {
    /// Whether any warning that is off by default may be given here.
    #[inline]
    pub(super) fn lints(&self) -> bool {
        self.pp.diagnostics.has_optional_warnings() && !self.lints.in_system_function
    }

    /// As [`Self::lints`], for the warnings about what happens when the code runs.
    #[inline]
    pub(super) fn lints_values(&self) -> bool {
        self.lints() && self.unevaluated == 0
    }

    /// `at` is the name of the function whose body starts.
    pub(super) fn begin_lints(&mut self, at: Loc) {
        let diagnostics = &self.pp.diagnostics;
        self.lints.in_system_function =
            diagnostics.has_optional_warnings() && diagnostics.is_muted(&self.pp.sources, at);
        self.lints.promised.first_statement = self.unit.stmts.len();
    }

    pub(super) fn finish_lints(&mut self) {
        self.warn_of_promised_comparisons();
        self.lints.in_system_function = false;
        self.lints.parenthesized.clear();
        self.lints.measurements.clear();
    }

    pub(super) fn suspend_lints(&mut self) -> SuspendedLints {
        SuspendedLints {
            in_system_function: self.lints.in_system_function,
            parenthesized: std::mem::take(&mut self.lints.parenthesized),
            measurements: std::mem::take(&mut self.lints.measurements),
            stores: std::mem::take(&mut self.lints.stores),
            promised: std::mem::take(&mut self.lints.promised),
        }
    }

    pub(super) fn resume_lints(&mut self, suspended: SuspendedLints) {
        self.lints.in_system_function = suspended.in_system_function;
        self.lints.parenthesized = suspended.parenthesized;
        self.lints.measurements = suspended.measurements;
        self.lints.stores = suspended.stores;
        self.lints.promised = suspended.promised;
    }

    /// Any binary operator but `&&`, `||` and the assignments.
    #[inline]
    pub(super) fn lint_binary(&mut self, operation: WrittenOperation) {
        if !self.lints() {
            return;
        }
        self.warn_of_precedence(operation);
        if operation.op == BinaryOp::Div {
            self.warn_of_size_division(operation);
        }
        if operation.op.is_comparison() && self.unevaluated == 0 {
            self.warn_of_mixed_enums(operation);
            self.warn_of_tautology(operation);
            self.warn_of_compared_address(operation);
        }
    }

    /// Two numbers that are about to be converted to `common`.
    #[inline]
    pub(super) fn lint_arithmetic(&mut self, operation: WrittenOperation, common: Type) {
        use BinaryOp::*;
        if self.unevaluated > 0 {
            return;
        }
        match operation.op {
            Shl | Shr => return self.warn_of_shift(operation, common),
            Div | Rem => self.warn_of_zero_divisor(operation),
            _ => {}
        }
        if !self.lints() {
            return;
        }
        if operation.op.is_comparison() {
            self.warn_of_compared_numbers(operation, common);
        } else if !self.is_masking(operation) {
            self.warn_of_operand_conversions(
                [operation.left, operation.right],
                common,
                operation.at,
            );
        }
        self.warn_of_double_promotion([operation.left, operation.right], common, operation.at);
    }

    /// The arms of `?:`, which are about to be converted to `common`.
    #[inline]
    pub(super) fn lint_arms(&mut self, arms: [ExprId; 2], common: Type, at: Loc) {
        if !self.lints_values() {
            return;
        }
        self.warn_of_equal_arms(arms, at);
        self.warn_of_arm_signs(arms, common, at);
        self.warn_of_operand_conversions(arms, common, at);
        self.warn_of_double_promotion(arms, common, at);
    }

    /// An assignment, an increment or a decrement of `target`.
    #[inline]
    pub(super) fn lint_store(&mut self, target: ExprId) {
        if self.lints() {
            self.lints.stores = self.lints.stores.saturating_add(1);
            self.note_assigned_parameter(target);
        }
    }

    /// Whether the token at `at` is part of a macro's definition, or of an argument of the call just read. A test that
    /// is idle in one use of a macro may be needed in another.
    fn is_in_macro(&self, at: Loc) -> bool {
        Sources::is_from_macro(at) || self.pp.is_in_recent_call(at)
    }

    /// GCC gives some warnings only for the code that it emits, which that of an `inline` function may never be.
    fn is_in_inline_function(&self) -> bool {
        self.body
            .global
            .is_some_and(|function| self.unit[function].flags.contains(GlobalFlags::INLINE))
    }

    /// Where to report an operand. A fault in the use of `NULL` or `INT_MAX` is not one of the header that defines it.
    fn place_of_use(&self, operand: ExprId) -> Loc {
        let sources = &self.pp.sources;
        let at = self.at(operand);
        if sources.is_system(at) {
            sources.expansion_point(at)
        } else {
            at
        }
    }

    #[cold]
    fn warn_with_help(&mut self, kind: Warning, at: Loc, message: impl Into<String>, help: &str) {
        self.report(warning(kind, at, message).help(help));
    }
}
