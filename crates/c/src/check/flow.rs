//! Whether control can reach the end of a function, for the warning about a missing `return`.
//!
//! A walk over the statements, which follows constant conditions and calls that do not return. A label is reachable once
//! a reachable `goto` to it has been met, so a jump back may need another walk; their number is bounded.

use super::Checker;
use super::lint::folded_truth;
use crate::constant;
use crate::preprocess::Standard;
use crate::tree::*;
use limpide_source::{Loc, Warning};
use rustc_hash::FxHashSet;

const MAX_WALKS: u32 = 4;

impl Checker<'_> {
    pub(super) fn warn_of_missing_return(&mut self, function: GlobalId, body: StmtId, end: Loc) {
        let Global {
            name,
            flags,
            linkage,
            ..
        } = self.unit[function];
        let never_returns = flags.contains(GlobalFlags::NO_RETURN);
        let kind = if never_returns {
            Warning::InvalidNoreturn
        } else {
            Warning::ReturnType
        };
        let Some(signature) = self.body.signature.filter(|_| self.warns(kind)) else {
            return;
        };
        let types = self.types();
        let is_main = self.pp.names.bytes(name) == b"main" && self.since(Standard::C99);
        let is_exempt =
            types.is_void(signature.result) || types.is_error(signature.result) || is_main;
        if is_exempt && !never_returns || self.has_hard_errors || self.pp.in_system_header() {
            return;
        }
        if !self.reaches_end(body) {
            return;
        }
        let is_emitted = linkage == Linkage::External && !flags.contains(GlobalFlags::INLINE_ONLY);
        if is_emitted || !self.body.has_return && !never_returns {
            self.report_open_end(function, end);
        } else {
            self.seen.missing_returns.push((function, end));
        }
    }

    fn reaches_end(&self, body: StmtId) -> bool {
        if let StmtKind::Block(statements, _) = self.unit[body].kind
            && let Some(&last) = self.unit[statements].last()
            && let StmtKind::Return(_) = self.unit[last].kind
        {
            return false;
        }
        let mut walk = Reachability::new(self);
        for _ in 0..MAX_WALKS {
            let known_targets = walk.targets.len();
            if walk.passes(body, true) {
                return true;
            }
            if walk.targets.len() == known_targets {
                break;
            }
        }
        false
    }

    /// Whether evaluating `expr` can come to an end.
    pub(super) fn can_finish(&self, expr: ExprId) -> bool {
        Reachability::new(self).returns(expr, crate::MAX_NESTING)
    }

    /// As in GCC, the end of a function that nothing uses is never reached.
    pub(super) fn report_missing_returns(&mut self) {
        for (function, end) in std::mem::take(&mut self.seen.missing_returns) {
            if self.unit[function].flags.contains(GlobalFlags::USED)
                || self.unit[function].is_root()
            {
                self.report_open_end(function, end);
            }
        }
    }

    fn report_open_end(&mut self, function: GlobalId, end: Loc) {
        let name = self.quote(self.unit[function].name);
        if self.unit[function].flags.contains(GlobalFlags::NO_RETURN) {
            self.warn(
                Warning::InvalidNoreturn,
                end,
                format!("{name} is declared 'noreturn', but can reach its end"),
            );
        } else {
            self.warn(
                Warning::ReturnType,
                end,
                format!("{name} can reach its end without returning a value"),
            );
        }
    }

    /// Whether a function, or a pointer to one, is declared not to return.
    fn never_returns(&self, mut callee: ExprId) -> bool {
        let unit = &self.unit;
        while let ExprKind::Deref(inner) | ExprKind::Decay(inner) = unit[callee].kind {
            callee = inner;
        }
        let is_declared_so = match unit[callee].kind {
            ExprKind::Global(id) => unit[id].flags.contains(GlobalFlags::NO_RETURN),
            ExprKind::Local(id) => self.seen.no_return_pointers.contains(&unit[id].at),
            ExprKind::Member(_, id) => self.seen.no_return_pointers.contains(&unit[id].at),
            _ => false,
        };
        let ty = unit[callee].ty;
        let mut types = [Some(ty), self.types().pointee(ty)].into_iter().flatten();
        is_declared_so || types.any(|ty| self.seen.no_return_types.contains(&ty.unqualified()))
    }
}

struct Reachability<'a> {
    checker: &'a Checker<'a>,
    unit: &'a Unit,
    /// A reachable `break` leaves the innermost loop or `switch`.
    breaks: bool,
    continues: bool,
    /// Which `case` labels of the innermost `switch` can be jumped to.
    entries: EntryPoints,
    /// The labels of the reachable `goto`s so far.
    targets: FxHashSet<LabelId>,
}

#[derive(Clone, Copy, PartialEq)]
enum EntryPoints {
    All,
    Only(Option<LabelId>),
}

impl<'a> Reachability<'a> {
    fn new(checker: &'a Checker<'a>) -> Self {
        Reachability {
            checker,
            unit: &checker.unit,
            breaks: false,
            continues: false,
            entries: EntryPoints::All,
            targets: FxHashSet::default(),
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
            Label(label) if unit[label].name.is_some() => {
                entered || unit[label].is_entered_from_afar() || self.targets.contains(&label)
            }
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
            Goto(label) => {
                self.targets.extend(entered.then_some(label));
                false
            }
            Asm(asm) => {
                self.targets.extend(&unit[asm].labels);
                entered
            }
            ComputedGoto(_) | Return(_) => false,
            Empty | Declare(_) | DeclareList(..) | DeclareStatic(_) | Cleanup(..) => entered,
        }
    }

    fn passes_if(&mut self, mut statement: StmtId, mut entered: bool) -> bool {
        let mut passes = false;
        while let StmtKind::If(condition, then, otherwise) = self.unit[statement].kind {
            let truth = folded_truth(self.unit, condition);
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
        let truth = condition.map_or(Some(true), |condition| folded_truth(self.unit, condition));
        let outer_breaks = std::mem::take(&mut self.breaks);
        let outer_continues = std::mem::take(&mut self.continues);
        let ends_body = self.passes(body, entered && !(tests_first && truth == Some(false)));
        let breaks = std::mem::replace(&mut self.breaks, outer_breaks);
        let continues = std::mem::replace(&mut self.continues, outer_continues);
        let reaches_test = ends_body || continues || entered && tests_first;
        breaks || reaches_test && truth != Some(true)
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
        let skips = entered
            && switch.default.is_none()
            && !matches!(entries, EntryPoints::Only(Some(_)))
            && !self.checker.covers_every_value(switch);
        let outer_breaks = std::mem::take(&mut self.breaks);
        let outer_entries = std::mem::replace(&mut self.entries, entries);
        let ends_body = self.passes(switch.body, false);
        self.entries = outer_entries;
        let breaks = std::mem::replace(&mut self.breaks, outer_breaks);
        ends_body || breaks || skips
    }

    /// Whether evaluating `expr` can come to an end. Past `depth` it is taken to.
    fn returns(&mut self, expr: ExprId, depth: u32) -> bool {
        use ExprKind::*;
        let unit = self.unit;
        let Some(depth) = depth.checked_sub(1) else {
            return true;
        };
        match unit[expr].kind {
            Call(callee, _) => !self.checker.never_returns(callee),
            Builtin(builtin, _) => !matches!(
                builtin,
                crate::tree::Builtin::Unreachable | crate::tree::Builtin::Trap
            ),
            Convert(inner) | Cast(inner) | Assign(_, inner) => self.returns(inner, depth),
            Comma(first, second) => self.returns(first, depth) && self.returns(second, depth),
            And(first, second) if folded_truth(unit, first) == Some(true) => {
                self.returns(second, depth)
            }
            Or(first, second) if folded_truth(unit, first) == Some(false) => {
                self.returns(second, depth)
            }
            Conditional(condition, then, otherwise) => match folded_truth(unit, condition) {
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
