//! A `switch` on a `_BitInt` of more than 128 bits becomes one on the number of its case, found by binary search:
//!
//! ```text
//!     switch (x) {                switch (t = x, t < 7 ? (t < 5 ? -1 : t <= 5 ? 0 : -1) : t <= 9 ? 1 : -1) {
//!     case 7 ... 9:        →      case 1:
//!     case 5:                     case 0:
//! ```
//!
//! Until the `switch` ends, the bounds of each [`Case`] are the [`HugeId`]s of their values.

use super::Checker;
use crate::constant::{self, HugeId};
use crate::tree::{BinaryOp, Case, ExprId, ExprKind};
use crate::types::Type;
use num_bigint::BigInt;
use std::ops::Range;

impl Checker<'_> {
    /// The bounds of a case, in a `switch` of the huge type `ty`.
    #[cold]
    pub(super) fn huge_case_range(
        &mut self,
        low: ExprId,
        high: Option<ExprId>,
        ty: Type,
    ) -> Option<(i128, i128)> {
        let width = self.types().huge(ty)?;
        let mut bound = |expr| {
            let is_integer = self.types().is_integer(self.ty(expr));
            let value = match constant::any_integer(&self.unit, expr) {
                Some(value) if is_integer => value,
                _ => BigInt::from(self.integer_constant_value(expr, "the value of a 'case'")?),
            };
            Some(constant::wrap(value, width))
        };
        let first = bound(low)?;
        let last = high.map_or(Some(first.clone()), bound)?;
        if first > last {
            self.tolerate(self.at(low), "the range of this 'case' is empty");
            return None;
        }
        let id = |value| self.unit.huge_values.intern(value).0.into();
        Some((id(first), id(last)))
    }

    /// Gives the cases their numbers, and returns the expression that finds that of `value`.
    #[cold]
    pub(super) fn number_huge_cases(&mut self, value: ExprId, cases: &mut [Case]) -> ExprId {
        cases.sort_by_cached_key(|case| self.huge_bound(case.low));
        for pair in cases.windows(2) {
            let start = self.huge_bound(pair[1].low);
            if start <= self.huge_bound(pair[0].high) {
                let message = format!("duplicate 'case' value {start}");
                self.conflict(pair[1].at, message, pair[0].at, "it is also here");
            }
        }
        let (saving, saved) = self.save(value);
        let search = self.search_cases(saved, cases, 0..cases.len());
        for (number, case) in (0..).zip(cases) {
            case.low = number;
            case.high = number;
        }
        self.comma(saving, search, self.at(value))
    }

    fn huge_bound(&self, id: i128) -> BigInt {
        self.unit.huge_values.get(HugeId(id as u32))
    }

    fn search_cases(&mut self, saved: ExprId, cases: &[Case], among: Range<usize>) -> ExprId {
        let at = self.at(saved);
        if among.is_empty() {
            return self.int(-1, Type::INT, at);
        }
        let middle = among.start.midpoint(among.end);
        let mut compared = |op, bound| {
            let value = self.unit.exprs.push(self.unit[saved]);
            let bound = self.any_int(&self.huge_bound(bound), self.ty(saved), at);
            self.node(ExprKind::Binary(op, value, bound), Type::INT, at)
        };
        let is_before = compared(BinaryOp::Lt, cases[middle].low);
        let is_within = compared(BinaryOp::Le, cases[middle].high);
        let before = self.search_cases(saved, cases, among.start..middle);
        let within = self.int(middle as i128, Type::INT, at);
        let after = self.search_cases(saved, cases, middle + 1..among.end);
        let rest = self.node(
            ExprKind::Conditional(is_within, within, after),
            Type::INT,
            at,
        );
        self.node(
            ExprKind::Conditional(is_before, before, rest),
            Type::INT,
            at,
        )
    }
}
