//! Labels, and the jumps to them.

use super::Lowering;
use super::guard::JumpTarget;
use crate::tree::{ExprId, Function, FunctionFlags, LabelId};
use limpide_ir::{Block, IndirectJump, Inst, Var};

#[derive(Clone, Copy, Default)]
pub(super) struct LabelState {
    block: Option<Block>,
    pub is_placed: bool,
}

impl LabelState {
    pub fn is_targeted(self) -> bool {
        self.block.is_some()
    }
}

#[derive(Default)]
pub(super) struct JumpTargets {
    pub on_break: Option<JumpTarget>,
    pub on_continue: Option<JumpTarget>,
    /// The one block that all computed gotos pass through, and the variable that holds their address.
    dispatch: Option<(Block, Var)>,
}

impl Lowering<'_> {
    /// The block that a jump from here to `label` goes to.
    pub(super) fn label_block(&mut self, label: LabelId) -> Block {
        let block = *self.labels[label].block.get_or_insert_with(|| {
            let block = self.code.new_block();
            self.code.func.blocks[block].name = self.unit[label].name;
            block
        });
        self.fills.note_jump(block);
        block
    }

    pub(super) fn place_label(&mut self, id: LabelId) {
        let label = &self.unit[id];
        self.labels[id].is_placed = true;
        if label.name.is_none() {
            // Only its `switch` jumps to a `case`, and that has been lowered.
            if let Some(block) = self.labels[id].block {
                self.fills.note_label(block);
                self.code.resume(block);
            }
        } else if label.used || label.address_taken {
            let block = self.label_block(id);
            self.fills.note_label(block);
            if label.is_entered_from_afar() {
                self.fills.note_computed_jump(block);
            }
            self.code.start(block);
        }
        self.describe_label(id);
    }

    pub(super) fn goto(&mut self, label: LabelId) {
        if self.unit[label].is_shared
            && let Some(owner) = self.outer_owner_of(label)
        {
            return self.nonlocal_goto(owner, label);
        }
        let kept = self.unit[label]
            .guard
            .and_then(|local| self.guards.count_through(local));
        let guards = kept.unwrap_or(self.expansions.outer_guards());
        let block = self.label_block(label);
        self.leave_to(JumpTarget { block, guards });
    }

    pub(super) fn computed_goto(&mut self, address: ExprId) {
        let address = self.scalar(address);
        let (block, var) = self
            .jumps
            .dispatch
            .unwrap_or_else(|| (self.code.new_block(), self.code.func.new_temp(self.pointer)));
        self.jumps.dispatch = Some((block, var));
        self.code.assign(var, address);
        self.code.jump(block);
    }

    /// Refuses a jump to a label that was left out, which can only be inside an expression that is never evaluated.
    pub(super) fn finish_labels(&mut self, function: &Function) {
        for label in function.labels.range().map(LabelId::new) {
            if self.labels[label].is_targeted() && !self.labels[label].is_placed {
                self.error(
                    self.unit[label].at,
                    "a jump into a statement expression is not allowed",
                );
            }
        }
    }

    /// Writes the dispatch block. Each label gets a block of its own on the way, so that its edge can hold code.
    pub(super) fn finish_computed_gotos(&mut self, function: &Function) {
        let Some((dispatch, address)) = self.jumps.dispatch.take() else {
            return;
        };
        self.code.start(dispatch);
        let mut labels = Vec::new();
        if function.flags.contains(FunctionFlags::TAKES_LABEL_ADDRESS) {
            let is_target =
                |&label: &LabelId| self.unit[label].address_taken && self.labels[label].is_placed;
            labels.extend(function.labels.range().map(LabelId::new).filter(is_target));
        }
        let targets: Vec<_> = labels
            .iter()
            .map(|&label| (self.symbols.label(label), self.code.new_block()))
            .collect();
        self.code.push(match targets.is_empty() {
            true => Inst::Unreachable,
            false => Inst::IndirectJump(Box::new(IndirectJump {
                address: address.into(),
                targets: targets.clone(),
                chances: Vec::new(),
            })),
        });
        for (label, (_, landing)) in labels.into_iter().zip(targets) {
            let block = self.label_block(label);
            self.code.at = self.unit[label].at;
            self.code.start(landing);
            self.code.jump(block);
        }
    }
}
