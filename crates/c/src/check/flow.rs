//! Whether control can reach the end of a function, for the warning about a missing `return`.
//!
//! One walk over the statements. It follows constant conditions and calls that do not return, and takes every label
//! that is jumped to as reachable.

use super::Checker;
use crate::constant;
use crate::tree::*;
use limpide_source::{Loc, Warning};

impl Checker<'_> {
    pub(super) fn warn_of_missing_return(&mut self, function: GlobalId, body: StmtId, end: Loc) {
        let Some(signature) = self
            .body
            .signature
            .filter(|_| self.warns(Warning::ReturnType))
        else {
            return;
        };
        let types = self.types();
        let name = self.unit[function].name;
        let is_main =
            self.pp.names.bytes(name) == b"main" && self.since(crate::preprocess::Standard::C99);
        let is_exempt =
            types.is_void(signature.result) || types.is_error(signature.result) || is_main;
        if !is_exempt
            && !self.pp.diagnostics.has_errors()
            && Reachability::new(&self.unit).passes(body, true)
        {
            let message = format!(
                "{} can reach its end without returning a value",
                self.quote(name)
            );
            self.warn(Warning::ReturnType, end, message);
        }
    }
}

struct Reachability<'a> {
    unit: &'a Unit,
    /// A reachable `break` leaves the innermost loop or `switch`.
    breaks: bool,
    continues: bool,
    /// Which `case` labels of the innermost `switch` can be jumped to.
    entries: EntryPoints,
}

#[derive(Clone, Copy, PartialEq)]
enum EntryPoints {
    All,
    Only(Option<LabelId>),
}

impl<'a> Reachability<'a> {
    fn new(unit: &'a Unit) -> Self {
        Reachability {
            unit,
            breaks: false,
            continues: false,
            entries: EntryPoints::All,
        }
    }

    /// Whether the end of `statement` is reachable, given whether its start is.
    fn passes(&mut self, statement: StmtId, entered: bool) -> bool {
        use StmtKind::*;
        let unit = self.unit;
        match unit[statement].kind {
            Expr(value) | DeclareValue(_, value) => {
                entered && self.returns(value, crate::MAX_NESTING)
            }
            Block(statements, _) => unit[statements]
                .iter()
                .fold(entered, |entered, &next| self.passes(next, entered)),
            If(..) => self.passes_if(statement, entered),
            While(condition, body) => self.passes_loop(Some(condition), body, entered, true),
            For {
                condition, body, ..
            } => self.passes_loop(condition, body, entered, true),
            DoWhile(body, condition) => self.passes_loop(Some(condition), body, entered, false),
            Switch(switch) => self.passes_switch(&unit[switch], entered),
            Label(label) if unit[label].name.is_some() => entered || unit[label].used,
            Label(label) => {
                entered
                    || self.entries == EntryPoints::All
                    || self.entries == EntryPoints::Only(Some(label))
            }
            Break => {
                self.breaks |= entered;
                false
            }
            Continue => {
                self.continues |= entered;
                false
            }
            Goto(_) | ComputedGoto(_) | Return(_) => false,
            Empty | Declare(_) | DeclareList(..) | DeclareStatic(_) | Cleanup(..) | Asm(_) => {
                entered
            }
        }
    }

    fn passes_if(&mut self, mut statement: StmtId, mut entered: bool) -> bool {
        let mut passes = false;
        while let StmtKind::If(condition, then, otherwise) = self.unit[statement].kind {
            let truth = constant::truth(self.unit, condition);
            passes |= self.passes(then, entered && truth != Some(false));
            entered &= truth != Some(true);
            let Some(otherwise) = otherwise else {
                return passes || entered;
            };
            statement = otherwise;
        }
        passes | self.passes(statement, entered)
    }

    fn passes_loop(
        &mut self,
        condition: Option<ExprId>,
        body: StmtId,
        entered: bool,
        tests_first: bool,
    ) -> bool {
        let truth = condition.map_or(Some(true), |condition| {
            constant::truth(self.unit, condition)
        });
        let mut inner = Reachability {
            entries: self.entries,
            ..Reachability::new(self.unit)
        };
        let repeats = inner.passes(body, entered && !(tests_first && truth == Some(false)))
            || inner.continues;
        inner.breaks || (repeats || entered && tests_first) && truth != Some(true)
    }

    fn passes_switch(&mut self, switch: &Switch, entered: bool) -> bool {
        let target = |value| {
            switch
                .cases
                .iter()
                .find(|case| (case.low..=case.high).contains(&value))
                .map(|case| case.label)
        };
        let entries = match constant::integer(self.unit, switch.value) {
            _ if !entered => EntryPoints::Only(None),
            Some(value) => EntryPoints::Only(target(value).or(switch.default)),
            None => EntryPoints::All,
        };
        let skips =
            entered && switch.default.is_none() && !matches!(entries, EntryPoints::Only(Some(_)));
        let mut inner = Reachability {
            entries,
            ..Reachability::new(self.unit)
        };
        let passes = inner.passes(switch.body, false) || inner.breaks;
        self.continues |= inner.continues;
        passes || skips
    }

    /// Whether evaluating `expr` can come to an end. Past `depth` it is taken to.
    fn returns(&mut self, expr: ExprId, depth: u32) -> bool {
        use ExprKind::*;
        let unit = self.unit;
        let Some(depth) = depth.checked_sub(1) else {
            return true;
        };
        match unit[expr].kind {
            Call(callee, _) => {
                !matches!(unit[callee].kind, Global(id) if unit[id].flags.contains(GlobalFlags::NO_RETURN))
            }
            Builtin(builtin, _) => !matches!(
                builtin,
                crate::tree::Builtin::Unreachable | crate::tree::Builtin::Trap
            ),
            Convert(inner) | Cast(inner) | Assign(_, inner) => self.returns(inner, depth),
            Comma(first, second) => self.returns(first, depth) && self.returns(second, depth),
            And(first, second) if constant::truth(unit, first) == Some(true) => {
                self.returns(second, depth)
            }
            Or(first, second) if constant::truth(unit, first) == Some(false) => {
                self.returns(second, depth)
            }
            Conditional(condition, then, otherwise) => match constant::truth(unit, condition) {
                Some(truth) => self.returns(if truth { then } else { otherwise }, depth),
                None => self.returns(then, depth) || self.returns(otherwise, depth),
            },
            Statements(block, value) => {
                self.passes(block, true) && value.is_none_or(|value| self.returns(value, depth))
            }
            _ => true,
        }
    }
}
