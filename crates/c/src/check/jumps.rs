//! Labels, `goto`, `switch`, `break` and `continue`.
//!
//! A jump may not enter the scope of a *guard*: a name of variably modified type, a variable with a `cleanup`, or a
//! statement expression. Guards are numbered as they are declared, so those declared in the scope of one form a
//! range, and each jump is checked in constant time.

use super::lint::JumpStart;
use super::nested::EnclosingFunction;
use super::report::error;
use super::{Checker, function::FunctionBody};
use crate::tree::*;
use crate::types::{Integer, Type};
use limpide_source::{Loc, Symbol, Warning};
use rustc_hash::FxHashMap;

struct JumpBarrier {
    /// `None` for a statement expression.
    name: Option<Symbol>,
    at: Loc,
    /// The latest local, up to this guard, that needs code when its scope is left.
    local: Option<LocalId>,
    parent: Option<u32>,
    /// The number of the first guard after its scope.
    end: u32,
}

/// A label of the function at this depth among those that enclose the current one.
struct OuterLabel {
    depth: usize,
    label: LabelId,
}

struct OpenSwitch {
    value: ExprId,
    /// The value before its promotion.
    written: ExprId,
    at: Loc,
    start: JumpStart,
    guard: Option<u32>,
    cases: Vec<Case>,
    default: Option<(LabelId, Loc)>,
}

#[derive(Default)]
pub(super) struct JumpChecks {
    labels: FxHashMap<Symbol, LabelId>,
    /// All that have a name, whether or not it is still visible.
    named: Vec<LabelId>,
    /// What the visible `__label__` declarations hide.
    hidden: Vec<(Symbol, Option<LabelId>)>,
    guards: Vec<JumpBarrier>,
    /// The labels that lie in the scope of a guard.
    guarded: FxHashMap<LabelId, u32>,
    gotos: Vec<(LabelId, Option<u32>, Loc)>,
    switches: Vec<OpenSwitch>,
    has_defined_label: bool,
}

impl FunctionBody {
    /// Whether later code might return to an earlier point, other than by the next iteration of a loop.
    #[inline]
    pub(super) fn may_come_back(&self) -> bool {
        self.jumps.has_defined_label || self.flags.contains(FunctionFlags::CALLS_SETJMP)
    }
    /// Ends the scopes of the guards from `inner` out to, but without, `outer`.
    #[inline]
    pub(super) fn close_guards(&mut self, mut inner: Option<u32>, outer: Option<u32>) {
        let count = self.jumps.guards.len() as u32;
        while let Some(guard) = inner
            .filter(|_| inner != outer)
            .and_then(|index| self.jumps.guards.get_mut(index as usize))
        {
            guard.end = count;
            inner = guard.parent;
        }
    }
}

impl Checker<'_> {
    pub fn add_guard(&mut self, local: Option<LocalId>, name: Option<Symbol>, at: Loc) {
        let guard = JumpBarrier {
            name,
            at,
            local: local.or(self.guarded_local()),
            parent: self.guard(),
            end: u32::MAX,
        };
        self.set_guard(Some(self.body.jumps.guards.len() as u32));
        self.body.jumps.guards.push(guard);
    }

    fn guarded_local(&self) -> Option<LocalId> {
        self.body.jumps.guards.get(self.guard()? as usize)?.local
    }

    fn check_jump(&mut self, from: Option<u32>, to: Option<u32>, at: Loc) {
        let Some(index) = to else { return };
        let guard = &self.body.jumps.guards[index as usize];
        let starts_inside = from.is_some_and(|from| (index..guard.end).contains(&from));
        if starts_inside {
            return;
        }
        let declared = guard.at;
        let Some(name) = guard.name else {
            return self.conflict(
                at,
                "jump into a statement expression",
                declared,
                "it starts here",
            );
        };
        let message = format!("jump into the scope of {}", self.quote(name));
        let note = "a jump cannot pass a declaration with a variable-length array or a 'cleanup'";
        self.conflict(at, message, declared, note);
    }

    fn new_label(&mut self, name: Option<Symbol>, at: Loc) -> LabelId {
        let label = self.unit.labels.push(Label {
            name,
            at,
            defined: false,
            used: false,
            address_taken: false,
            is_shared: false,
            guard: None,
        });
        if name.is_some() {
            self.body.jumps.named.push(label);
        }
        label
    }

    fn named_label(&mut self, name: Symbol, at: Loc) -> LabelId {
        self.body
            .jumps
            .labels
            .get(&name)
            .copied()
            .unwrap_or_else(|| {
                let label = self.new_label(Some(name), at);
                self.body.jumps.labels.insert(name, label);
                label
            })
    }

    /// `__label__ name`
    pub fn declare_local_label(&mut self, name: Symbol, at: Loc) {
        let label = self.new_label(Some(name), at);
        let jumps = &mut self.body.jumps;
        jumps.hidden.push((name, jumps.labels.insert(name, label)));
    }

    pub fn local_label_count(&self) -> usize {
        self.body.jumps.hidden.len()
    }

    /// Ends the scopes of all local labels but the first `count`.
    #[inline]
    pub fn close_local_labels(&mut self, count: usize) {
        let jumps = &mut self.body.jumps;
        while jumps.hidden.len() > count {
            match jumps.hidden.pop() {
                Some((name, Some(outer))) => jumps.labels.insert(name, outer),
                Some((name, None)) => jumps.labels.remove(&name),
                None => None,
            };
        }
    }

    fn place(&mut self, label: LabelId, at: Loc) {
        self.unit.labels[label] = Label {
            at,
            defined: true,
            guard: self.guarded_local(),
            ..self.unit[label]
        };
        self.emit(StmtKind::Label(label), at);
    }

    pub fn define_label(&mut self, name: Symbol, maybe_unused: bool, at: Loc) {
        if let Some(OuterLabel { label, .. }) = self.outer_label(name) {
            let message = format!(
                "the label {} belongs to an enclosing function",
                self.quote(name)
            );
            self.conflict(at, message, self.unit[label].at, "it is declared here");
        }
        let label = self.named_label(name, at);
        if self.unit[label].defined {
            return self.conflict(
                at,
                format!("duplicate label {}", self.quote(name)),
                self.unit[label].at,
                "the other is here",
            );
        }
        self.unit.labels[label].used |= maybe_unused;
        self.body.jumps.has_defined_label = true;
        if let Some(guard) = self.guard() {
            self.body.jumps.guarded.insert(label, guard);
        }
        self.place(label, at);
        if self.warns(Warning::JumpMissesInit) {
            self.check_jumps_to(label);
        }
    }

    /// The `__label__` of an enclosing function that `name` means here, unless this function has such a label itself.
    #[inline]
    fn outer_label(&self, name: Symbol) -> Option<OuterLabel> {
        if self.nested.enclosing.is_empty() || self.body.jumps.labels.contains_key(&name) {
            return None;
        }
        let declares = |function: &EnclosingFunction| {
            let mut declared = function.body.jumps.hidden.iter();
            declared.any(|&(other, _)| other == name)
        };
        let depth = self.nested.enclosing.iter().rposition(declares)?;
        let label = self.nested.enclosing[depth].body.jumps.labels[&name];
        Some(OuterLabel { depth, label })
    }

    /// The target of a `goto`, which may leave a nested function.
    pub fn goto_target(&mut self, name: Symbol, at: Loc) -> LabelId {
        let Some(OuterLabel { depth, label }) = self.outer_label(name) else {
            return self.jump_target(name, at);
        };
        // The jump counts as one from the place where the nested function is defined.
        let owner = &mut self.nested.enclosing[depth];
        owner.body.jumps.gotos.push((label, owner.guard, at));
        owner.body.flags |= FunctionFlags::CALLS_SETJMP;
        let owner = owner.global;
        self.unit.labels[label].used = true;
        if !std::mem::replace(&mut self.unit.labels[label].is_shared, true) {
            let nesting = self.unit.nestings.entry(owner).or_default();
            nesting.shared_labels.push(label);
        }
        let user = self.body.global.expect("a 'goto' is in a function");
        self.reach_frame(user, owner);
        label
    }

    /// The target of a jump within the function.
    pub fn jump_target(&mut self, name: Symbol, at: Loc) -> LabelId {
        let label = self.named_label(name, at);
        self.unit.labels[label].used = true;
        self.body.jumps.gotos.push((label, self.guard(), at));
        if self.warns(Warning::JumpMissesInit) {
            self.check_goto(label, at);
        }
        label
    }

    pub fn label_address(&mut self, name: Symbol, at: Loc) -> ExprId {
        if self.body.global.is_none() {
            return self.reject(
                at,
                "the address of a label can only be taken inside a function",
            );
        }
        self.extension(at, "the address of a label");
        let label = if let Some(OuterLabel { depth, label }) = self.outer_label(name) {
            self.nested.enclosing[depth].body.flags |= FunctionFlags::TAKES_LABEL_ADDRESS;
            label
        } else {
            self.body.flags |= FunctionFlags::TAKES_LABEL_ADDRESS;
            self.named_label(name, at)
        };
        self.unit.labels[label] = Label {
            used: true,
            address_taken: true,
            ..self.unit[label]
        };
        let ty = self.unit.types.pointer_to(Type::VOID);
        self.node(ExprKind::LabelAddress(label), ty, at)
    }

    pub fn computed_goto(&mut self, target: ExprId, at: Loc) -> StmtKind {
        self.extension(at, "'goto *'");
        let target = self.value(target);
        if !self.types().is_pointer(self.ty(target)) {
            self.reject_operand(target, at, "the operand of 'goto *' must be a pointer");
        }
        StmtKind::ComputedGoto(target)
    }

    pub(super) fn resolve_jumps(&mut self, intact: bool) {
        for (label, from, at) in std::mem::take(&mut self.body.jumps.gotos) {
            self.check_jump(from, self.body.jumps.guarded.get(&label).copied(), at);
        }
        let labels = std::mem::take(&mut self.body.jumps.named);
        for &id in labels.iter().filter(|_| intact) {
            let Label {
                name: Some(name),
                at,
                defined,
                used,
                ..
            } = self.unit[id]
            else {
                unreachable!("only labels with names are listed")
            };
            if used && !defined {
                let defined = labels.iter().map(|&label| &self.unit[label]);
                let defined = defined.filter(|label| label.defined);
                let names = defined.filter_map(|label| Some(self.pp.names.bytes(label.name?)));
                let meant = if self.may_search_for_names() {
                    super::suggest::closest(self.pp.names.bytes(name), names)
                } else {
                    None
                };
                let diagnostic =
                    error(at, format!("the label {} is not defined", self.quote(name)));
                self.report(self.did_you_mean(diagnostic, name, meant));
            } else if !used && self.warns(Warning::UnusedLabel) {
                self.warn(
                    Warning::UnusedLabel,
                    at,
                    format!("unused label {}", self.quote(name)),
                );
            }
        }
    }

    pub fn begin_switch(&mut self, expr: ExprId, at: Loc) {
        let written = self.value(expr);
        let mut value = written;
        if !self.types().is_integer(self.ty(written)) {
            value = self.reject_operand(
                value,
                self.at(value),
                "the value of a 'switch' must be an integer",
            );
        }
        let value = self.promote(value);
        self.body.jumps.switches.push(OpenSwitch {
            value,
            written,
            at,
            start: self.jump_start(at),
            guard: self.guard(),
            cases: Vec::new(),
            default: None,
        });
    }

    pub fn in_switch(&self) -> bool {
        !self.body.jumps.switches.is_empty()
    }

    /// `case low ... high:`, or with no bounds `default:`. `run` is the label of the `case` just before, if any.
    pub fn case(
        &mut self,
        bounds: Option<(ExprId, Option<ExprId>)>,
        run: Option<LabelId>,
        at: Loc,
    ) -> Option<LabelId> {
        let Some(&OpenSwitch {
            value,
            start,
            guard,
            default,
            ..
        }) = self.body.jumps.switches.last()
        else {
            self.error(
                at,
                format!(
                    "'{}' is not inside a 'switch'",
                    if bounds.is_some() { "case" } else { "default" }
                ),
            );
            return None;
        };
        let label = run.unwrap_or_else(|| {
            let label = self.new_label(None, at);
            self.unit.labels[label].used = true;
            self.check_jump(guard, self.guard(), at);
            self.check_landing(start.shown_at(at));
            self.place(label, at);
            label
        });
        let case = bounds.and_then(|(low, high)| self.case_range(low, high, self.ty(value)));
        if let (None, Some((_, first))) = (bounds, default) {
            self.conflict(
                at,
                "a 'switch' can only have one 'default'",
                first,
                "the first is here",
            );
        }
        let switch = self.body.jumps.switches.last_mut()?;
        switch.cases.extend(case.map(|(low, high)| Case {
            low,
            high,
            label,
            at,
        }));
        switch.default = default.or(bounds.is_none().then_some((label, at)));
        Some(label)
    }

    fn case_range(&mut self, low: ExprId, high: Option<ExprId>, ty: Type) -> Option<(i128, i128)> {
        if self.types().is_huge(ty) {
            return self.huge_case_range(low, high, ty);
        }
        let mut bound = |mut expr| {
            if self.types().is_huge(self.ty(expr)) {
                expr = self.convert(expr, ty);
            }
            let value = self.integer_constant_value(expr, "the value of a 'case'")?;
            let range = self.types().integer(ty)?;
            let other_sign = Integer {
                signed: !range.signed,
                ..range
            };
            if range.wrap(value) != value && other_sign.wrap(value) != value {
                let message = format!(
                    "the value {value} of this 'case' does not fit {}",
                    self.show(ty)
                );
                self.warn(Warning::Overflow, self.at(expr), message);
            }
            Some(range.wrap(value))
        };
        let first = bound(low)?;
        let last = high.map_or(Some(first), bound)?;
        if self.case_order(first, ty) > self.case_order(last, ty) {
            self.tolerate(self.at(low), "the range of this 'case' is empty");
            return None;
        }
        Some((first, last))
    }

    /// A key that sorts as the values of `ty` do, `unsigned __int128` included.
    fn case_order(&self, value: i128, ty: Type) -> i128 {
        if self.types().is_signed(ty) {
            value
        } else {
            value ^ i128::MIN
        }
    }

    pub fn finish_switch(&mut self, body: StmtId) -> StmtKind {
        let Some(OpenSwitch {
            mut value,
            written,
            at,
            mut cases,
            default,
            ..
        }) = self.body.jumps.switches.pop()
        else {
            return StmtKind::Empty;
        };
        if self.types().is_huge(self.ty(value)) {
            value = self.number_huge_cases(value, &mut cases);
        }
        let ty = self.ty(value);
        cases.sort_by_key(|case| self.case_order(case.low, ty));
        for pair in cases.windows(2) {
            if self.case_order(pair[1].low, ty) <= self.case_order(pair[0].high, ty) {
                self.conflict(
                    pair[1].at,
                    format!("duplicate 'case' value {}", pair[1].low),
                    pair[0].at,
                    "it is also here",
                );
            }
        }
        let id = self.unit.switches.push(Switch {
            value,
            body,
            cases,
            default: default.map(|(label, _)| label),
        });
        self.check_switch(id, written, at);
        StmtKind::Switch(id)
    }
}
