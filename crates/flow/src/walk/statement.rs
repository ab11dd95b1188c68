//! Statements, other than loops.

use super::effects::SyntacticEffects;
use super::join::RESULT;
use super::loops::LoopParts;
use super::subjects::TestSubject;
use super::{Analyser, JumpLanding};
use crate::domain::*;
use limpide_c::tree::*;
use limpide_source::Loc;
use rustc_hash::FxHashMap;
use std::mem::{replace, take};

impl Analyser<'_> {
    pub(super) fn statement(&mut self, stmt: StmtId) {
        let Stmt { kind, at } = self.unit[stmt];
        // Code that is not reached may still hold a label that is.
        if !self.spend(1) && (self.budget == 0 || !self.has_labels()) {
            return;
        }
        self.depth += 1;
        let first_read = self.subjects.read.len();
        match kind {
            StmtKind::Block(list, scope) => _ = self.block(list, scope, None),
            StmtKind::If(condition, then, otherwise) => {
                self.if_statement(condition, then, otherwise)
            }
            StmtKind::While(condition, body) => self.test_first_loop(LoopParts {
                condition: Some(condition),
                step: None,
                body,
            }),
            StmtKind::For {
                condition,
                step,
                body,
            } => self.test_first_loop(LoopParts {
                condition,
                step,
                body,
            }),
            StmtKind::DoWhile(body, condition) => self.do_loop(body, condition),
            StmtKind::Switch(id) => self.switch(&self.unit[id], at),
            StmtKind::Label(label) => self.label(label),
            _ if self.state.is_reached => self.simple_statement(kind, at),
            StmtKind::Declare(local) | StmtKind::DeclareValue(local, _) => {
                self.declare_for_jumps(local)
            }
            _ => {}
        }
        self.subjects.read.truncate(first_read);
        self.depth -= 1;
    }

    fn has_labels(&self) -> bool {
        self.inlined.is_empty() && !self.function.labels.is_empty()
    }

    fn simple_statement(&mut self, kind: StmtKind, at: Loc) {
        let unit = self.unit;
        match kind {
            StmtKind::Empty | StmtKind::DeclareStatic(_) => {}
            StmtKind::Expr(expr) => self.discard(expr),
            StmtKind::Declare(local) => {
                self.declare_for_jumps(local);
                self.declare(local);
                self.leave_unset(local);
            }
            StmtKind::DeclareValue(local, value) => {
                self.declare_for_jumps(local);
                self.declare_with_value(local, value);
            }
            StmtKind::DeclareList(local, list) => self.declare_with_list(local, list),
            // The call is not followed, and the analysis stops following what it is given.
            StmtKind::Cleanup(local, _) => self.expose(local),
            StmtKind::Goto(label) if !self.function.labels.range().contains(&label.index()) => {
                self.end_program()
            }
            StmtKind::Goto(label) => {
                let state = self.depart();
                self.jump(label, state);
            }
            StmtKind::ComputedGoto(target) => {
                self.consume(target);
                self.depart();
            }
            StmtKind::Break => self.jump_out(|analyser| &mut analyser.breaks),
            StmtKind::Continue => self.jump_out(|analyser| &mut analyser.continues),
            StmtKind::Return(value) => self.return_statement(value, at),
            StmtKind::Asm(id) => self.asm(&unit[id]),
            _ => unreachable!("not a simple statement"),
        }
    }

    /// Walks a block, and evaluates `value` inside it.
    pub(super) fn block(
        &mut self,
        list: List<StmtId>,
        scope: ScopeId,
        value: Option<ExprId>,
    ) -> AbstractValue {
        let outer = replace(&mut self.scope, scope);
        let first = self.declared.len();
        for &stmt in &self.unit[list] {
            self.statement(stmt);
        }
        let result = value.map_or(AbstractValue::Unknown, |value| self.evaluate(value));
        self.scope = outer;
        if scope != outer {
            self.end_lifetimes(first, self.unit[scope].end);
        }
        result
    }

    fn if_statement(&mut self, condition: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let entrance = self.entrance();
        let mut when_false = self.test(condition);
        if self.function.flags.contains(FunctionFlags::CALLS_SETJMP) {
            self.note_second_return(condition, [Some(then), otherwise], &mut when_false);
        }
        self.statement(then);
        let after_then = replace(&mut self.state, when_false);
        if let Some(otherwise) = otherwise {
            self.statement(otherwise);
        }
        self.meet(after_then);
        self.rejoin(entrance);
    }

    #[inline(never)]
    fn switch(&mut self, switch: &Switch, at: Loc) {
        let entrance = self.entrance();
        if self.state.is_reached {
            self.dispatch(switch, at);
        }
        let unmatched = take(&mut self.state);
        self.breaks.push(JumpLanding {
            state: unmatched,
            jumps: 0,
        });
        self.statement(switch.body);
        self.land(|analyser| &mut analyser.breaks);
        self.rejoin(entrance);
    }

    /// Sends a state to each label of a `switch`, and leaves the current one as that in which none matches.
    fn dispatch(&mut self, switch: &Switch, at: Loc) {
        let first_read = self.subjects.read.len();
        let value = self.evaluate(switch.value);
        let all = value
            .range()
            .unwrap_or(Interval::new(i128::MIN / 4, i128::MAX / 4));
        let variable = self.tested_variable(switch.value);
        let is_involved = self.subjects.any_involved(first_read);
        let freedom = if is_involved {
            Freedom::Doubtful
        } else {
            Freedom::Independent
        };
        self.entangle(first_read);

        let mut matched = 0;
        let mut ranges = FxHashMap::<LabelId, Interval>::default();
        for case in &switch.cases {
            let range = Interval::new(case.low.max(all.low), case.high.min(all.high));
            if range.low <= range.high {
                matched += range.high - range.low + 1;
                let hull = ranges.entry(case.label).or_insert(range);
                *hull = hull.hull(range);
            }
        }
        let can_miss = matched <= all.high - all.low;
        let entry = take(&mut self.state);
        for case in &switch.cases {
            let Some(range) = ranges.remove(&case.label) else {
                continue;
            };
            if can_miss && switch.default == Some(case.label) {
                continue;
            }
            self.state = entry.clone();
            if all.constant().is_none() {
                self.state.path = self
                    .paths
                    .extend(entry.path, case.at, Outcome::Case, freedom);
            }
            if let Some(variable) = variable {
                self.narrow(variable, AbstractValue::Int(range));
            }
            let state = take(&mut self.state);
            self.jump(case.label, state);
        }
        if !can_miss {
            return;
        }
        self.state = entry;
        if all.constant().is_none() {
            // An enumeration is trusted to have one of the values that the program expects.
            let is_trusted = self.names_every_enumerator(switch);
            let freedom = if is_trusted {
                Freedom::Doubtful
            } else {
                freedom
            };
            self.state.path = self
                .paths
                .extend(self.state.path, at, Outcome::NoCase, freedom);
        }
        if let Some(default) = switch.default {
            let state = take(&mut self.state);
            self.jump(default, state);
        }
    }

    fn names_every_enumerator(&self, switch: &Switch) -> bool {
        let ty = self.unit[self.program.without_conversions(switch.value)].ty;
        match self.unit.types.kind(ty) {
            limpide_c::types::TypeKind::Enum(id) => {
                switch.cases.len() >= self.unit.types.enums[id].enumerators.len()
            }
            _ => false,
        }
    }

    fn jump(&mut self, label: LabelId, state: AbstractState) {
        let earlier = self.pending.remove(&label).unwrap_or_default();
        let joined = self.join(earlier, state);
        self.pending.insert(label, joined);
    }

    /// `break` or `continue`.
    #[inline(never)]
    fn jump_out(&mut self, targets: fn(&mut Self) -> &mut Vec<JumpLanding>) {
        let state = self.depart();
        // In a statement expression in a loop's own clauses there may be no target yet.
        let Some(earlier) = targets(self).pop() else {
            return;
        };
        let state = self.join(earlier.state, state);
        targets(self).push(JumpLanding {
            state,
            jumps: earlier.jumps + 1,
        });
    }

    /// Arrives at the innermost target of `break` or `continue`.
    pub(super) fn land(&mut self, targets: fn(&mut Self) -> &mut Vec<JumpLanding>) {
        let target = targets(self)
            .pop()
            .expect("the statement has pushed its target");
        self.departures -= target.jumps;
        self.meet(target.state);
    }

    pub(super) fn find_loop_labels(&mut self) {
        self.loop_labels.clear();
        let labels = self.function.labels.range();
        if labels.is_empty() {
            return;
        }
        let mut is_passed = vec![false; labels.len()];
        for stmt in self.program.stmts_of(self.function) {
            let targets = match &stmt.kind {
                StmtKind::Label(label) => {
                    is_passed[label.index() - labels.start] = true;
                    continue;
                }
                StmtKind::Goto(label) if labels.contains(&label.index()) => {
                    std::slice::from_ref(label)
                }
                &StmtKind::Asm(id) => &self.unit[id].labels,
                _ => continue,
            };
            let is_behind = |label: &&LabelId| is_passed[label.index() - labels.start];
            self.loop_labels.extend(targets.iter().filter(is_behind));
        }
        self.loop_labels.sort();
    }

    #[inline(never)]
    fn label(&mut self, label: LabelId) {
        let arriving = self.pending.remove(&label).unwrap_or_default();
        self.meet(arriving);
        if self.unit[label].name.is_some() {
            self.departures += 1;
        }
        let is_entered_from_afar = self.unit[label].is_entered_from_afar();
        if is_entered_from_afar || self.loop_labels.binary_search(&label).is_ok() {
            self.arrive_from_anywhere();
        }
    }

    /// Makes the state one that also covers jumps from code that has not been walked yet.
    pub(super) fn arrive_from_anywhere(&mut self) {
        let whole = || SyntacticEffects::of_statement(self.program, self.function.body);
        let effects = self.function_effects.get_or_insert_with(whole);
        let mut variables = take(&mut self.state.variables);
        variables.retain(|&(local, value)| {
            value == AbstractValue::Unset(local) && effects.change_of(local).is_none()
        });
        self.state = AbstractState {
            variables,
            ..AbstractState::blank(self.state.path)
        };
        self.subjects.involve_all();
        self.doubt_path();
    }

    /// A jump that passes a declaration arrives without a value for the variable.
    fn declare_for_jumps(&mut self, local: LocalId) {
        const FEW: usize = 4;
        if self.pending.is_empty()
            || self.pending.len() > FEW
            || !self.inlined.is_empty()
            || !self.program.is_variable(local)
        {
            return;
        }
        let scope = self.unit[self.unit[local].scope];
        let sources = self.program.sources;
        for (&label, state) in &mut self.pending {
            if sources
                .reading_order(self.unit[label].at, scope.end)
                .is_lt()
            {
                state.set(local, AbstractValue::Unset(local));
            }
        }
    }

    fn return_statement(&mut self, expr: Option<ExprId>, at: Loc) {
        let first_read = self.subjects.read.len();
        let value = expr.map_or(AbstractValue::Unknown, |expr| self.evaluate(expr));
        if !self.state.is_reached {
            return;
        }
        if self.inlined.is_empty() {
            if let Some(expr) = expr {
                self.check_returned_address(&value, expr);
                self.check_pointer_use(&value, at);
            }
            self.leave_function();
            self.depart();
            return;
        }
        self.entangle(first_read);
        self.assign_variable(RESULT, value);
        let state = self.depart();
        let innermost = self.inlined.len() - 1;
        let earlier = take(&mut self.inlined[innermost].returned);
        self.inlined[innermost].returned = self.join(earlier, state);
        self.inlined[innermost].returns += 1;
    }

    #[inline(never)]
    fn asm(&mut self, asm: &Asm) {
        for operand in asm.inputs.iter().chain(&asm.outputs) {
            self.give_up_on(operand.value);
        }
        for operand in &asm.outputs {
            self.subjects
                .involve(TestSubject::of(self.unit, operand.value));
            if let ExprKind::Local(local) = self.unit[operand.value].kind {
                self.state.remove(local);
            }
        }
        self.forget_shared_memory();
        if !asm.labels.is_empty() {
            self.doubt_path();
        }
        for &label in &asm.labels {
            self.jump(label, self.state.clone());
        }
    }
}
