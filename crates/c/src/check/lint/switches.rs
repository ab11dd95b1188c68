//! Warnings about a `switch`: cases that are missing, cases that cannot match, and code that no case leads to.

use crate::check::Checker;
use crate::check::report::warning;
use crate::constant;
use crate::tree::*;
use crate::types::{EnumId, Type, TypeKind};
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    /// `written` is the value before its promotion, and `at` is the keyword.
    pub fn check_switch(&mut self, id: SwitchId, written: ExprId, at: Loc) {
        if self.has_hard_errors || self.pp.in_system_header() {
            return;
        }
        if self.unit[id].default.is_none() && self.warns(Warning::SwitchDefault) {
            self.warn(Warning::SwitchDefault, at, "the 'switch' has no 'default'");
        }
        if let TypeKind::Enum(enumeration) = self.types().kind(self.ty(written))
            && (self.warns(Warning::Switch) || self.warns(Warning::SwitchEnum))
        {
            self.warn_of_missing_cases(id, enumeration, at);
            self.warn_of_foreign_cases(id, enumeration, self.ty(written));
        }
        self.warn_of_cases_out_of_range(id, written);
        self.warn_of_boolean_switch(id, written, at);
        if let SwitchStart::Code(code) = self.start_of(self.unit[id].body) {
            self.warn(
                Warning::SwitchUnreachable,
                code,
                "this comes before the first case, so it never runs",
            );
        }
        if self.warns(Warning::ImplicitFallthrough) {
            self.warn_of_fallthrough(id);
        }
    }

    /// What both `-Wswitch` and `-Wswitch-enum` find goes by the first name.
    fn enum_warning(&self) -> Warning {
        if self.warns(Warning::Switch) {
            Warning::Switch
        } else {
            Warning::SwitchEnum
        }
    }

    fn warn_of_missing_cases(&mut self, id: SwitchId, enumeration: EnumId, at: Loc) {
        const MOST_NAMED: usize = 4;
        let Switch {
            value,
            ref cases,
            default,
            ..
        } = self.unit[id];
        let kind = if default.is_some() {
            Warning::SwitchEnum
        } else {
            self.enum_warning()
        };
        if !self.warns(kind) {
            return;
        }
        let only = constant::integer(&self.unit, value);
        let is_handled = |value| {
            let case = cases.get(cases.partition_point(|case| case.high < value));
            case.is_some_and(|case| case.low <= value) || only.is_some_and(|only| only != value)
        };
        let enumerators = self.types().enums[enumeration].enumerators.iter();
        let missing = enumerators
            .map(|&id| self.unit[id])
            .filter(|item| !is_handled(item.value));
        let mut names: Vec<String> = missing
            .take(MOST_NAMED + 1)
            .map(|item| self.quote(item.name))
            .collect();
        if let Some(last) = names.get_mut(MOST_NAMED) {
            *last = "and more".to_owned();
        }
        if !names.is_empty() {
            self.warn(
                kind,
                at,
                format!("the 'switch' does not handle {}", names.join(", ")),
            );
        }
    }

    fn warn_of_foreign_cases(&mut self, id: SwitchId, enumeration: EnumId, ty: Type) {
        let enumerators = &self.types().enums[enumeration].enumerators;
        let mut values: Vec<i128> = enumerators.iter().map(|&id| self.unit[id].value).collect();
        values.sort_unstable();
        for index in 0..self.unit[id].cases.len() {
            let Case { low, high, at, .. } = self.unit[id].cases[index];
            if let Some(value) = [low, high]
                .into_iter()
                .find(|value| values.binary_search(value).is_err())
            {
                let message = format!("no enumerator of {} has the value {value}", self.show(ty));
                self.warn(self.enum_warning(), at, message);
            }
        }
    }

    fn warn_of_cases_out_of_range(&mut self, id: SwitchId, written: ExprId) {
        let ty = self.ty(written);
        let Some(range) = self.types().integer(ty).filter(|range| range.bits < 32) else {
            return;
        };
        for index in 0..self.unit[id].cases.len() {
            let Case { low, high, at, .. } = self.unit[id].cases[index];
            if let Some(value) = [low, high]
                .into_iter()
                .find(|&value| range.wrap(value) != value)
            {
                let message = format!(
                    "a value of type {} is never {value}",
                    self.show(ty.unqualified())
                );
                self.warn(Warning::SwitchOutsideRange, at, message);
            }
        }
    }

    /// A `switch` over a truth value is only suspect if it expects a third value.
    fn warn_of_boolean_switch(&mut self, id: SwitchId, written: ExprId, at: Loc) {
        let is_cast = matches!(self.unit[written].kind, ExprKind::Cast(_));
        let is_boolean = self.is_boolean(written) && !is_cast;
        let Switch { cases, default, .. } = &self.unit[id];
        let (Some(first), Some(last)) = (cases.first(), cases.last()) else {
            return;
        };
        let has_both = first.low == 0 && last.high == 1;
        if is_boolean && (first.low < 0 || last.high > 1 || has_both && default.is_some()) {
            let diagnostic = warning(
                Warning::SwitchBool,
                at,
                "the value of this 'switch' can only be 0 or 1",
            );
            self.report(diagnostic.help("use 'if', or cast the value to 'int'"));
        }
    }

    fn start_of(&self, statement: StmtId) -> SwitchStart {
        use StmtKind::*;
        let Stmt { kind, at } = self.unit[statement];
        match kind {
            Block(statements, _) => {
                let mut starts = self.unit[statements]
                    .iter()
                    .map(|&inner| self.start_of(inner));
                starts
                    .find(|&start| start != SwitchStart::Nothing)
                    .unwrap_or(SwitchStart::Nothing)
            }
            Expr(value) if !self.does_something(value) => SwitchStart::Nothing,
            Empty | Declare(_) | DeclareStatic(_) | Cleanup(..) => SwitchStart::Nothing,
            // A case may enter a loop, as in Duff's device.
            Label(_) | While(..) | DoWhile(..) | For { .. } | Break | Continue => {
                SwitchStart::Harmless
            }
            _ => SwitchStart::Code(at),
        }
    }
}

/// What the body of a `switch` starts with.
#[derive(Clone, Copy, PartialEq)]
enum SwitchStart {
    Nothing,
    Harmless,
    Code(Loc),
}
