//! Labels and jumps, and what must happen when a jump leaves a scope: cleanups run, and variable-length arrays go.

use super::Lowering;
use crate::tree::{ExprId, Function, FunctionFlags, LabelId, LocalId};
use limpide_ir::{Block, IndirectJump, Inst, Intrinsic, Operand, Var};

#[derive(Clone, Copy, Default)]
pub(super) struct LabelState {
    block: Option<Block>,
    is_placed: bool,
}

impl LabelState {
    pub fn is_targeted(self) -> bool {
        self.block.is_some()
    }
}

/// Where `break` and its like go, and how many guards stay in force there.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub block: Block,
    pub guards: usize,
}

/// What to do on leaving the scope of a local.
#[derive(Clone, Copy)]
enum Guard {
    Cleanup(ExprId),
    /// What `alloca` has given since the mark must outlast the scope, so then the stack stays as it is.
    RestoreStack {
        mark: Operand,
        allocas: u32,
    },
}

#[derive(Default)]
pub(super) struct Jumps {
    pub on_break: Option<Exit>,
    pub on_continue: Option<Exit>,
    /// The calls to `alloca` so far.
    pub allocas: u32,
    guards: Vec<(LocalId, Guard)>,
    /// The one block that all computed gotos pass through, and the variable that holds their address.
    dispatch: Option<(Block, Var)>,
}

impl Jumps {
    #[inline]
    pub fn guard_count(&self) -> usize {
        self.guards.len()
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn new_exit(&mut self) -> Exit {
        Exit { block: self.code.new_block(), guards: self.jumps.guards.len() }
    }

    pub(super) fn leave_to(&mut self, exit: Exit) {
        self.run_guards(exit.guards, true);
        self.code.jump(exit.block);
    }

    pub(super) fn guard_cleanup(&mut self, local: LocalId, call: ExprId) {
        self.jumps.guards.push((local, Guard::Cleanup(call)));
    }

    pub(super) fn guard_stack(&mut self, local: LocalId, mark: Operand) {
        self.jumps.guards.push((local, Guard::RestoreStack { mark, allocas: self.jumps.allocas }));
    }

    /// Ends a scope, at whose start there were `kept` guards.
    #[inline]
    pub(super) fn close_guards(&mut self, kept: usize) {
        self.run_guards(kept, true);
        self.jumps.guards.truncate(kept);
    }

    /// Returning restores the stack by itself, unless the function is inlined, which takes `always_inline`.
    #[inline]
    pub(super) fn run_all_cleanups(&mut self) {
        let restores_stack = !self.jumps.guards.is_empty()
            && self.symbols.module.globals[self.code.func.global].has(limpide_ir::Attributes::ALWAYS_INLINE);
        self.run_guards(0, restores_stack);
    }

    #[inline]
    fn run_guards(&mut self, kept: usize, restores_stack: bool) {
        for index in (kept..self.jumps.guards.len()).rev() {
            match self.jumps.guards[index].1 {
                _ if !self.code.is_reachable() => return,
                Guard::Cleanup(call) => self.effect(call),
                Guard::RestoreStack { mark, allocas } if restores_stack && allocas == self.jumps.allocas => {
                    self.code.intrinsic(Intrinsic::StackRestore, &[mark], None);
                }
                Guard::RestoreStack { .. } => {}
            }
        }
    }

    pub(super) fn label_block(&mut self, label: LabelId) -> Block {
        *self.labels[label].block.get_or_insert_with(|| {
            let block = self.code.new_block();
            self.code.func.blocks[block].name = self.unit[label].name;
            block
        })
    }

    pub(super) fn place_label(&mut self, id: LabelId) {
        let label = &self.unit[id];
        self.labels[id].is_placed = true;
        match (label.name, self.labels[id].block) {
            (None, Some(block)) => _ = self.code.resume(block),
            (Some(_), _) if label.used || label.address_taken => {
                let block = self.label_block(id);
                self.code.start(block);
            }
            _ => {}
        }
    }

    pub(super) fn goto(&mut self, label: LabelId) {
        let guard = self.unit[label].guard;
        let kept = self.jumps.guards.iter().rposition(|&(local, _)| Some(local) == guard);
        let guards = kept.map_or(self.expansions.outer_guards(), |index| index + 1);
        let block = self.label_block(label);
        self.leave_to(Exit { block, guards });
    }

    pub(super) fn computed_goto(&mut self, address: ExprId) {
        let address = self.scalar(address);
        let (block, var) =
            self.jumps.dispatch.unwrap_or_else(|| (self.code.new_block(), self.code.func.new_temp(self.pointer)));
        self.jumps.dispatch = Some((block, var));
        self.code.assign(var, address);
        self.code.jump(block);
    }

    /// Refuses a jump to a label that was left out, which can only be inside an expression that is never evaluated.
    pub(super) fn finish_labels(&mut self, function: &Function) {
        for label in function.labels.range().map(LabelId::new) {
            if self.labels[label].is_targeted() && !self.labels[label].is_placed {
                self.error(self.unit[label].at, "a jump into a statement expression is not allowed");
            }
        }
    }

    /// Writes the dispatch block. Each label gets a block of its own on the way, so that its edge can hold code.
    pub(super) fn finish_computed_gotos(&mut self, function: &Function) {
        let Some((dispatch, address)) = self.jumps.dispatch.take() else { return };
        self.code.start(dispatch);
        let mut labels = Vec::new();
        if function.flags.contains(FunctionFlags::TAKES_LABEL_ADDRESS) {
            let is_target = |&label: &LabelId| self.unit[label].address_taken && self.labels[label].is_placed;
            labels.extend(function.labels.range().map(LabelId::new).filter(is_target));
        }
        let targets: Vec<_> = labels.iter().map(|&label| (self.symbols.label(label), self.code.new_block())).collect();
        self.code.push(match targets.is_empty() {
            true => Inst::Unreachable,
            false => Inst::IndirectJump(Box::new(IndirectJump { address: address.into(), targets: targets.clone() })),
        });
        for (label, (_, landing)) in labels.into_iter().zip(targets) {
            let block = self.label_block(label);
            self.code.at = self.unit[label].at;
            self.code.start(landing);
            self.code.jump(block);
        }
    }
}
