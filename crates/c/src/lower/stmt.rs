//! Statements. Each makes the blocks that it needs, and hands them to `branch` as the targets of its condition:
//!
//! ```text
//!     for (; c; step) body        head:  branch on c to run or done
//!                                 run:   body            `continue` goes to next, `break` to done
//!                                 next:  step; goto head
//!                                 done:
//! ```
//!
//! Where control cannot be, statements are only searched for labels at which it comes back.

use super::Lowering;
use super::guard::JumpTarget;
use super::lifetime::RegionKind;
use super::value::Rvalue;
use crate::tree::{BinaryOp, ExprId, ExprKind, ScopeId, StmtId, StmtKind, Switch};
use crate::types::Type;
use limpide_ir::{self as ir, Block, Hint, Inst, Operand, SwitchCase};
use limpide_source::Loc;

/// Whose the `case` labels are that a search meets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CaseLabels {
    /// A jump to them comes from outside the statement that is searched.
    OfOuterSwitch,
    OfInnerSwitch,
}

impl Lowering<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let unit = self.unit;
        let stmt = &unit[id];
        self.code.at = stmt.at;
        if self.frame.marks_statements && self.starts_with_an_action(stmt.kind) {
            self.describe_statement(stmt.at);
        }
        if self.options.outlines {
            self.outline_statement(stmt);
        }
        match stmt.kind {
            StmtKind::Empty => {}
            StmtKind::Block(statements, scope) => self.block(&unit[statements], scope),
            StmtKind::If(..) => self.if_statement(id),
            StmtKind::Label(label) => {
                self.place_label(label);
                self.outline(stmt.at);
            }
            StmtKind::Cleanup(local, call) => self.guard_cleanup(local, call),
            StmtKind::DeclareStatic(global) => self.describe_static(global),
            _ if !self.code.is_reachable()
                && !self.is_entered_by_label(id, CaseLabels::OfOuterSwitch) => {}
            StmtKind::While(condition, body) => self.for_statement(Some(condition), None, body),
            StmtKind::For {
                condition,
                step,
                body,
            } => self.for_statement(condition, step, body),
            StmtKind::DoWhile(body, condition) => self.do_statement(body, condition),
            StmtKind::Switch(switch) => self.switch_statement(&unit[switch]),
            StmtKind::Goto(label) => self.goto(label),
            StmtKind::Break => {
                self.leave_to(self.jumps.on_break.expect("`break` is in a loop or switch"))
            }
            StmtKind::Continue => {
                self.leave_to(self.jumps.on_continue.expect("`continue` is in a loop"))
            }
            kind => self.full_expression(RegionKind::Statement, |this| this.simple_statement(kind)),
        }
        if let StmtKind::Declare(local)
        | StmtKind::DeclareValue(local, _)
        | StmtKind::DeclareList(local, _) = stmt.kind
        {
            if self.describer.is_some() {
                self.describe_local(local);
            }
            if self.fills_locals() {
                self.note_fill(local);
            }
        }
    }

    /// Whether a debugger should stop at a statement. For an `if` or a loop, it stops at the condition instead.
    fn starts_with_an_action(&self, kind: StmtKind) -> bool {
        match kind {
            StmtKind::Declare(local) => self.types.is_vla(self.unit[local].ty),
            StmtKind::Expr(_)
            | StmtKind::DeclareValue(..)
            | StmtKind::DeclareList(..)
            | StmtKind::Switch(_)
            | StmtKind::Goto(_)
            | StmtKind::ComputedGoto(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Return(_)
            | StmtKind::Asm(_) => true,
            _ => false,
        }
    }

    /// A statement that evaluates expressions, and holds no other statement.
    #[inline(always)]
    fn simple_statement(&mut self, kind: StmtKind) {
        let unit = self.unit;
        match kind {
            StmtKind::Expr(expr) => self.freeing_temporaries(|this| this.effect(expr)),
            StmtKind::Declare(local) => {
                if self.types.is_vla(unit[local].ty) {
                    self.allocate_array(local);
                } else {
                    self.declare_unset(local);
                }
                if self.fills_locals() {
                    self.fill_local(local);
                }
            }
            StmtKind::DeclareValue(local, value) => {
                self.freeing_temporaries(|this| this.initialize_local(local, value))
            }
            StmtKind::DeclareList(local, steps) => {
                self.freeing_temporaries(|this| this.initialize_list(local, &unit[steps]))
            }
            StmtKind::ComputedGoto(address) => self.computed_goto(address),
            StmtKind::Return(value) => {
                self.freeing_temporaries(|this| this.return_statement(value))
            }
            StmtKind::Asm(asm) => self.asm_statement(&unit[asm], self.code.at),
            _ => unreachable!("{kind:?} is no simple statement"),
        }
    }

    /// The temporaries that `evaluate` makes end with it.
    #[inline(always)]
    fn full_expression(&mut self, kind: RegionKind, evaluate: impl FnOnce(&mut Self)) {
        let live_temporaries = self.temporaries.live;
        if kind == RegionKind::Header {
            self.outline(Loc::NONE);
        }
        self.lifetimes.open(kind, &self.code.func);
        evaluate(self);
        self.lifetimes.close(&self.code.func);
        self.temporaries.live = live_temporaries;
    }

    /// The condition of an `if` or a loop.
    fn branch_on_header(&mut self, condition: ExprId, then: Block, otherwise: Block) {
        self.full_expression(RegionKind::Header, |this| {
            if this.frame.has_variable_records {
                return this.branch_freeing_temporaries(condition, [then, otherwise]);
            }
            this.branch(condition, then, otherwise, Hint::None)
        });
    }

    fn block(&mut self, statements: &[StmtId], scope: ScopeId) {
        let region = RegionKind::Block(scope);
        if self.lifetimes.innermost() == region {
            return self.scoped(statements, |_| ());
        }
        self.lifetimes.open(region, &self.code.func);
        self.scoped(statements, |_| ());
        self.lifetimes.close(&self.code.func);
    }

    /// Lowers a block's statements, then runs `last` while their scope is still open.
    #[inline]
    fn scoped<T>(&mut self, statements: &[StmtId], last: impl FnOnce(&mut Self) -> T) -> T {
        let guards = self.guards.count();
        let fills = self.fills.innermost();
        self.open_described_scope();
        for &statement in statements {
            self.statement(statement);
        }
        let result = last(self);
        self.close_guards(guards);
        self.fills.close(fills);
        self.close_described_scope();
        result
    }

    pub(super) fn statement_expression(
        &mut self,
        block: StmtId,
        value: Option<ExprId>,
        ty: Type,
    ) -> Rvalue {
        let unit = self.unit;
        let StmtKind::Block(statements, scope) = unit[block].kind else {
            unreachable!("it holds a block")
        };
        if self.frame.landing.is_some()
            && self.is_entered_by_label(block, CaseLabels::OfInnerSwitch)
        {
            self.renew_landing();
        }
        let guards = self.guards.count();
        self.lifetimes
            .open(RegionKind::Block(scope), &self.code.func);
        let result = self.scoped(&unit[statements], |this| match value {
            Some(value) if !this.types.is_void(ty) => {
                this.describe_statement(unit[value].at);
                let value = this.value(value);
                // The value must outlive the block's locals, and whatever their cleanups do.
                let is_at_risk = match value {
                    Rvalue::Scalar(Operand::Var(var)) => this.code.func.vars[var].name.is_some(),
                    Rvalue::Memory(_) => {
                        this.guards.count() > guards || this.lifetimes.innermost_has_slots()
                    }
                    _ => false,
                };
                if is_at_risk {
                    this.detached(value, ty)
                } else {
                    value
                }
            }
            Some(value) if this.code.is_reachable() => {
                this.describe_statement(unit[value].at);
                this.effect(value);
                Rvalue::Void
            }
            _ => Rvalue::Void,
        });
        self.lifetimes.close(&self.code.func);
        result
    }

    /// Whether a jump from outside may land in a statement.
    fn is_entered_by_label(&self, mut id: StmtId, cases: CaseLabels) -> bool {
        let unit = self.unit;
        loop {
            id = match unit[id].kind {
                StmtKind::Label(label) if unit[label].name.is_none() => {
                    return cases == CaseLabels::OfOuterSwitch && self.labels[label].is_targeted();
                }
                StmtKind::Label(label) => return unit[label].used || unit[label].address_taken,
                StmtKind::Block(statements, _) => {
                    return unit[statements]
                        .iter()
                        .any(|&statement| self.is_entered_by_label(statement, cases));
                }
                StmtKind::Switch(switch) => {
                    return self.is_entered_by_label(unit[switch].body, CaseLabels::OfInnerSwitch);
                }
                StmtKind::If(_, then, Some(_)) if self.is_entered_by_label(then, cases) => {
                    return true;
                }
                StmtKind::If(_, _, Some(inner))
                | StmtKind::If(_, inner, None)
                | StmtKind::While(_, inner)
                | StmtKind::DoWhile(inner, _)
                | StmtKind::For { body: inner, .. } => inner,
                _ => return false,
            };
        }
    }

    /// A whole chain of `else if`, without recursion.
    fn if_statement(&mut self, first: StmtId) {
        let done = self.code.new_block();
        let mut next = Some(first);
        while let Some(id) = next {
            let StmtKind::If(condition, then, otherwise) = self.unit[id].kind else {
                self.statement(id);
                break;
            };
            let then_block = self.code.new_block();
            let else_block = if otherwise.is_some() {
                self.code.new_block()
            } else {
                done
            };
            if self.code.is_reachable() {
                self.describe_statement(self.unit[id].at);
                self.branch_on_header(condition, then_block, else_block);
            }
            self.code.resume(then_block);
            self.statement(then);
            if otherwise.is_some() {
                self.code.jump(done);
                self.code.resume(else_block);
            }
            next = otherwise;
        }
        self.code.resume(done);
    }

    fn loop_body(&mut self, body: StmtId, on_break: JumpTarget, on_continue: JumpTarget) {
        let outer_break = self.jumps.on_break.replace(on_break);
        let outer_continue = self.jumps.on_continue.replace(on_continue);
        self.statement(body);
        self.jumps.on_break = outer_break;
        self.jumps.on_continue = outer_continue;
    }

    fn for_statement(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId) {
        let head = self.new_exit();
        let done = self.new_exit();
        self.code.start(head.block);
        if let Some(condition) = condition {
            let run = self.code.new_block();
            self.describe_statement(self.unit[condition].at);
            self.branch_on_header(condition, run, done.block);
            self.code.resume(run);
        }
        let next = if step.is_some() {
            self.new_exit()
        } else {
            head
        };
        self.loop_body(body, done, next);
        if let Some(step) = step
            && self.code.resume(next.block)
        {
            self.describe_statement(self.unit[step].at);
            self.full_expression(RegionKind::Header, |this| {
                this.freeing_temporaries(|this| this.effect(step))
            });
        }
        self.code.jump(head.block);
        self.code.resume(done.block);
    }

    fn do_statement(&mut self, body: StmtId, condition: ExprId) {
        let head = self.code.new_block();
        let next = self.new_exit();
        let done = self.new_exit();
        // Macros wrap their statements in `do { } while (0)`, which needs no blocks.
        let repeats = !matches!(self.unit[condition].kind, ExprKind::Int(0));
        if repeats {
            self.code.start(head);
        }
        self.loop_body(body, done, next);
        if self.code.resume(next.block) && repeats {
            self.describe_statement(self.unit[condition].at);
            self.branch_on_header(condition, head, done.block);
        }
        self.code.resume(done.block);
    }

    fn switch_statement(&mut self, switch: &Switch) {
        let done = self.new_exit();
        if self.code.is_reachable() {
            self.full_expression(RegionKind::Header, |this| this.dispatch(switch, done.block));
        }
        let outer = self.jumps.on_break.replace(done);
        self.statement(switch.body);
        self.jumps.on_break = outer;
        self.code.resume(done.block);
    }

    /// Jumps to the case that the switch's value chooses, or else to `done`.
    fn dispatch(&mut self, switch: &Switch, done: Block) {
        let at = self.code.at;
        let ty = self.type_of(switch.value);
        let value = self.freeing_temporaries(|this| this.value(switch.value));
        let repr = self.repr(ty);
        self.code.at = at;
        if let Rvalue::Scalar(Operand::Int(known)) = value {
            let known = if repr.signed {
                known.into()
            } else {
                repr.register.unsigned(known).into()
            };
            let case = switch
                .cases
                .iter()
                .find(|case| (case.low..=case.high).contains(&known));
            let target = match case {
                Some(case) => self.label_block(case.label),
                None => self.default_block(switch, done),
            };
            return self.code.jump(target);
        }
        let default = self.default_block(switch, done);
        let Rvalue::Scalar(value) = value else {
            return self.dispatch_wide(switch, value, default);
        };

        let ty = repr.register;
        let mut cases = Vec::with_capacity(switch.cases.len());
        for case in &switch.cases {
            let mut low = ty.signed(case.low as i64);
            let high = ty.signed(case.high as i64);
            let target = self.label_block(case.label);
            if low > high {
                // An unsigned range that runs on into what the IR reads as negative.
                let highest = super::code::low_bits(ty.bits() - 1);
                cases.push(SwitchCase {
                    low,
                    high: highest,
                    target,
                });
                low = !highest;
            }
            cases.push(SwitchCase { low, high, target });
            self.code.note_edge(target);
        }
        cases.sort_by_key(|case| case.low);
        self.code.note_edge(default);
        self.code.push(Inst::Switch(Box::new(ir::Switch {
            ty,
            value,
            cases,
            default,
            chances: Vec::new(),
        })));
    }

    fn default_block(&mut self, switch: &Switch, done: Block) -> Block {
        match switch.default {
            Some(label) => self.label_block(label),
            None => done,
        }
    }

    /// The IR's switch has no 128-bit form, so the cases are tested one by one.
    fn dispatch_wide(&mut self, switch: &Switch, value: Rvalue, default: Block) {
        let ty = self.type_of(switch.value);
        for case in &switch.cases {
            let low = self.integer(case.low, ty);
            let high = self.integer(case.high, ty);
            let above = self.compare(BinaryOp::Ge, ty, value, low);
            let below = self.compare(BinaryOp::Le, ty, value, high);
            let matches = self.code.joined(ir::BinaryOp::And, above, below);
            let target = self.label_block(case.label);
            let next = self.code.new_block();
            self.code.branch(matches, target, next, Hint::None);
            self.code.resume(next);
        }
        self.code.jump(default);
    }
}
