//! What must happen when control leaves a scope: cleanups run, and variable-length arrays go. Each is a *guard*.
//!
//! The first few jumps that leave a few guards get their own copy of the code. The others share one chain, from the
//! innermost guard outwards, and say in a variable where they are going:
//!
//!     way = 1; goto C2            C2: release(&b)
//!     ...                             switch way: 1 → L1, default → C1
//!     way = 2; goto C2            C1: release(&a)
//!                                     goto L2
//!
//! An exception that unwinds a call runs a second chain, which only leads out of the function. So the code is linear in
//! the guards plus the jumps.

use super::Lowering;
use super::value::Rvalue;
use crate::tree::{ExprId, LocalId};
use crate::types::Type;
use limpide_ir::Type::I32;
use limpide_ir::{self as ir, Attributes, Block, Hint, Inst, Operand, SwitchCase, Test, Var};
use rustc_hash::FxHashMap;

/// A jump gets its own copy of at most this many guards, and a guard is copied at most this often.
const MOST_COPIED: usize = 4;

/// Where `break` and its like go, and how many guards stay in force there.
#[derive(Clone, Copy)]
pub(super) struct JumpTarget {
    pub block: Block,
    pub guards: usize,
}

#[derive(Clone, Copy)]
enum GuardAction {
    Cleanup(ExprId),
    /// What `alloca` has given since the mark must outlast the scope, so then the stack stays as it is.
    RestoreStack {
        mark: Operand,
        allocas: u32,
    },
}

struct ScopeGuard {
    local: LocalId,
    action: GuardAction,
    /// The indices of the outermost and of the innermost cleanup, among this guard and those around it.
    cleanups: Option<(usize, usize)>,
    copies: usize,
    /// Its link in the shared chain, if some jump needs it.
    link: Option<ChainLink>,
    /// Where the jumps go for which this is the last guard.
    targets: Vec<Block>,
    /// Its link in the chain for exceptions.
    unwinding: Option<Block>,
}

#[derive(Clone, Copy)]
struct ChainLink {
    block: Block,
    /// Holds the number of the block that the jump is going to.
    way: Var,
    /// The fewest guards that any jump through here keeps.
    fewest_kept: usize,
}

#[derive(Default)]
pub(super) struct Guards {
    stack: Vec<ScopeGuard>,
    /// The index of each local's latest guard.
    by_local: FxHashMap<LocalId, usize>,
    /// The calls to `alloca` so far, and how many of them are for temporaries.
    pub allocas: u32,
    pub variable_temporaries: u32,
    way: Option<Var>,
    /// Holds the exception while the cleanups run.
    exception: Option<Var>,
}

impl Guards {
    pub fn restart(&mut self) {
        self.way = None;
        self.exception = None;
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.stack.len()
    }

    /// How many guards there are up to that of `local`, if it has one.
    pub fn count_through(&self, local: LocalId) -> Option<usize> {
        let index = *self.by_local.get(&local)?;
        (self.stack.get(index)?.local == local).then_some(index + 1)
    }

    #[inline]
    fn cleanups(&self) -> Option<(usize, usize)> {
        self.stack.last()?.cleanups
    }

    fn push(&mut self, local: LocalId, action: GuardAction) {
        let index = self.stack.len();
        let mut cleanups = self.cleanups();
        if let GuardAction::Cleanup(_) = action {
            let outermost = cleanups.map_or(index, |(outermost, _)| outermost);
            cleanups = Some((outermost, index));
        }
        self.by_local.insert(local, index);
        self.stack.push(ScopeGuard {
            local,
            action,
            cleanups,
            copies: 0,
            link: None,
            targets: Vec::new(),
            unwinding: None,
        });
    }

    /// Whether a jump that keeps so many guards may have its own copy of the others.
    pub fn may_copy(&self, kept: usize) -> bool {
        let left = &self.stack[kept..];
        left.len() <= MOST_COPIED && left.iter().all(|guard| guard.copies < MOST_COPIED)
    }
}

impl Lowering<'_> {
    pub(super) fn guard_cleanup(&mut self, local: LocalId, call: ExprId) {
        self.guards.push(local, GuardAction::Cleanup(call));
    }

    pub(super) fn guard_stack(&mut self, local: LocalId, mark: Operand) {
        self.guards.push(
            local,
            GuardAction::RestoreStack {
                mark,
                allocas: self.guards.allocas,
            },
        );
    }

    #[inline]
    pub(super) fn new_exit(&mut self) -> JumpTarget {
        JumpTarget {
            block: self.code.new_block(),
            guards: self.guards.count(),
        }
    }

    /// Returning restores the stack by itself, unless the function is inlined, which takes `always_inline`.
    pub(super) fn guards_kept_by_return(&self) -> usize {
        if self.symbols.module.globals[self.code.func.global].has(Attributes::ALWAYS_INLINE) {
            return 0;
        }
        self.guards
            .cleanups()
            .map_or(self.guards.count(), |(outermost, _)| outermost)
    }

    #[inline]
    pub(super) fn leave_to(&mut self, exit: JumpTarget) {
        if exit.guards < self.guards.count() && self.code.is_reachable() {
            if !self.guards.may_copy(exit.guards) {
                return self.enter_chain(exit);
            }
            self.copy_guards(exit.guards);
        }
        self.code.jump(exit.block);
    }

    /// Runs all guards but the first `kept` here, and leaves them in force.
    pub(super) fn copy_guards(&mut self, kept: usize) {
        let mut done = Vec::new();
        while self.guards.count() > kept {
            // A guard does not guard its own code.
            let mut guard = self
                .guards
                .stack
                .pop()
                .expect("there are more than are kept");
            self.run_guard_on_way(guard.action, kept);
            guard.copies += 1;
            done.push(guard);
        }
        self.guards.stack.extend(done.into_iter().rev());
    }

    /// Runs a guard that has just been taken off the stack, on the way to where at most `kept` remain. Of a run of
    /// arrays only the first need restore the stack, so that the marks of the others are not all alive at once.
    fn run_guard_on_way(&mut self, action: GuardAction, kept: usize) {
        let next = self.guards.stack[kept..].last().map(|guard| guard.action);
        let restores_next = matches!(next, Some(GuardAction::RestoreStack { allocas, .. }) if allocas == self.guards.allocas);
        if !restores_next || matches!(action, GuardAction::Cleanup(_)) {
            self.run_guard(action);
        }
    }

    fn run_guard(&mut self, action: GuardAction) {
        if !self.code.is_reachable() {
            return;
        }
        match action {
            GuardAction::Cleanup(call) => {
                // The call may be expanded in place, with guards and a chain of its own.
                let way = self.guards.way.take();
                self.effect(call);
                self.guards.way = way;
            }
            GuardAction::RestoreStack { mark, allocas } if allocas == self.guards.allocas => {
                self.shrink_stack(mark);
            }
            GuardAction::RestoreStack { .. } => {}
        }
    }

    fn enter_chain(&mut self, exit: JumpTarget) {
        let link = self.innermost_link(exit.guards);
        self.guards.stack[exit.guards].targets.push(exit.block);
        self.code
            .copy(link.way, Operand::Int(exit.block.index() as i64));
        self.code.jump(link.block);
    }

    /// The link of the innermost guard, for a jump that keeps so many.
    fn innermost_link(&mut self, kept: usize) -> ChainLink {
        let way = *self
            .guards
            .way
            .get_or_insert_with(|| self.code.func.new_temp(I32));
        let guard = self
            .guards
            .stack
            .last_mut()
            .expect("the jump leaves a guard");
        let link = guard.link.get_or_insert_with(|| ChainLink {
            block: self.code.new_block(),
            way,
            fewest_kept: kept,
        });
        link.fewest_kept = link.fewest_kept.min(kept);
        *link
    }

    /// Ends a scope, at whose start there were `kept` guards.
    #[inline]
    pub(super) fn close_guards(&mut self, kept: usize) {
        if self.guards.count() > kept {
            self.close_some_guards(kept);
        }
    }

    fn close_some_guards(&mut self, kept: usize) {
        let done = self.code.new_block();
        while self.guards.count() > kept {
            if self.guards.stack[self.guards.count() - 1].link.is_some() && self.code.is_reachable()
            {
                // From here on, falling out of the scope is one more jump through the chain.
                self.enter_chain(JumpTarget {
                    block: done,
                    guards: kept,
                });
            }
            let guard = self
                .guards
                .stack
                .pop()
                .expect("there are more than are kept");
            if let Some(link) = guard.link {
                self.code.resume(link.block);
                // Some jump stops right after this guard if it has targets.
                let most_kept = self.guards.count() - usize::from(guard.targets.is_empty());
                self.run_guard_on_way(guard.action, most_kept);
                self.leave_link(link, guard.targets);
            } else {
                self.run_guard_on_way(guard.action, kept);
            }
            if let Some(block) = guard.unwinding {
                self.write_unwinding(block, guard.action);
            }
        }
        self.code.resume(done);
    }

    /// Ends the link of a guard that has just been closed: to one of its `targets`, or on to the next link.
    fn leave_link(&mut self, link: ChainLink, mut targets: Vec<Block>) {
        if !self.code.is_reachable() {
            return;
        }
        targets.sort_unstable();
        targets.dedup();
        let default = if link.fewest_kept < self.guards.count() {
            self.innermost_link(link.fewest_kept).block
        } else {
            targets
                .pop()
                .expect("a jump that goes no further ends here")
        };
        if targets.is_empty() {
            return self.code.jump(default);
        }
        let mut cases = Vec::new();
        for target in targets {
            let number = target.index() as i64;
            cases.push(SwitchCase {
                low: number,
                high: number,
                target,
            });
            self.code.note_edge(target);
        }
        self.code.note_edge(default);
        self.code.push(Inst::Switch(Box::new(ir::Switch {
            ty: I32,
            value: link.way.into(),
            cases,
            default,
            chances: Vec::new(),
        })));
    }

    /// Whether a call here must stop an exception, so that cleanups run.
    #[inline]
    pub(super) fn stops_exceptions(&self) -> bool {
        self.guards.cleanups().is_some()
            && self.code.func.settings.exceptions
            && self.target.unwinds()
    }

    /// Follows a call that sets `caught` if it is unwound.
    pub(super) fn branch_on_exception(&mut self, caught: Var) {
        let landing = self.code.new_block();
        let returned = self.code.new_block();
        self.code.branch(
            Test::nonzero(self.pointer, caught.into()),
            landing,
            returned,
            Hint::Unlikely,
        );
        self.code.resume(landing);
        let exception = *self
            .guards
            .exception
            .get_or_insert_with(|| self.code.func.new_temp(self.pointer));
        self.code.copy(exception, caught.into());
        self.continue_unwinding();
        self.code.resume(returned);
    }

    /// Writes a cleanup's link in the chain for exceptions, out of the way of the ordinary path.
    fn write_unwinding(&mut self, block: Block, cleanup: GuardAction) {
        let after = self.code.new_block();
        self.code.jump(after);
        self.code.resume(block);
        self.run_guard(cleanup);
        if self.code.is_reachable() {
            self.continue_unwinding();
        }
        self.code.resume(after);
    }

    /// Hands the exception to the innermost cleanup, or else back to the unwinder.
    fn continue_unwinding(&mut self) {
        if let Some((_, innermost)) = self.guards.cleanups() {
            let block = *self.guards.stack[innermost]
                .unwinding
                .get_or_insert_with(|| self.code.new_block());
            return self.code.jump(block);
        }
        let exception = self.guards.exception.expect("an exception has been caught");
        let resume = self.symbols.runtime("_Unwind_Resume");
        self.symbols.module.globals[resume].attributes |= Attributes::NO_RETURN;
        self.call_runtime(
            "_Unwind_Resume",
            &[(Rvalue::Scalar(exception.into()), Type::SIZE)],
            Type::VOID,
        );
        self.code.push(Inst::Unreachable);
    }
}
