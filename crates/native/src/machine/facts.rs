//! Where each variable is defined and how it is used, which tells what a pattern may absorb. One forward walk.

use super::survey::PhiInput;
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};
use limpide_ir::{Block, Function, Inst, InstId, Intrinsic, Operand, PassMode, Slot, Var};

#[derive(Clone, Copy, Debug)]
pub struct VarFacts {
    /// A parameter has none.
    pub definition: Option<InstId>,
    pub uses: u32,
    /// The position of the last use. That of a phi's input is at the end of the predecessor.
    pub last_use: u32,
    /// Every use is in the defining block, with no call in between.
    pub is_local: bool,
    /// Every use is as the address of a load or store.
    pub is_only_address: bool,
    /// The result of a phi that takes it as an input.
    pub feeds: Option<Var>,
    stretch: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct InstFacts {
    /// Counts instructions in the order of the blocks.
    pub position: u32,
    /// Two instructions with the same epoch are in one block and see the same memory.
    pub epoch: u32,
}

/// What has been done with a slot so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SlotUse {
    None,
    /// Only written, and only in this stretch.
    Written(u32),
    /// Then passed by value to the call that ends the stretch.
    Passed,
    Other,
}

#[derive(Default)]
pub struct Facts {
    slots: IndexVec<Slot, SlotUse>,
    pub vars: IndexVec<Var, VarFacts>,
    pub insts: IndexVec<InstId, InstFacts>,
}

impl Facts {
    pub(super) fn compute(
        &mut self,
        func: &Function,
        order: &[Block],
        phi_inputs: &Groups<Block, PhiInput>,
    ) {
        let unused = VarFacts {
            definition: None,
            uses: 0,
            last_use: 0,
            is_local: true,
            is_only_address: true,
            feeds: None,
            stretch: 0,
        };
        refill(&mut self.vars, func.vars.len(), unused);
        refill(&mut self.slots, func.slots.len(), SlotUse::None);
        refill(&mut self.insts, func.inst_bound(), InstFacts::default());
        let (mut position, mut epoch, mut stretch) = (0, 0, 0);
        for &block in order {
            for id in func.insts(block) {
                let inst = &func[id];
                position += 1;
                self.insts[id] = InstFacts { position, epoch };
                let mut note_use = |operand: Operand, kind: UseKind| {
                    self.note_use(operand, kind, position, stretch)
                };
                match inst {
                    Inst::Phi { .. } => {}
                    Inst::Load { address, .. } => note_use(address.base, UseKind::LoadAddress),
                    Inst::Store { address, value, .. } => {
                        note_use(address.base, UseKind::StoreAddress);
                        note_use(*value, UseKind::Value);
                    }
                    Inst::Call(call) => {
                        note_use(call.callee, UseKind::Value);
                        for arg in &call.args {
                            let is_copied = matches!(arg.pass, PassMode::ByValue { .. });
                            note_use(
                                arg.value,
                                if is_copied {
                                    UseKind::ByValue
                                } else {
                                    UseKind::Value
                                },
                            );
                        }
                    }
                    _ => inst.for_each_operand(|&operand| note_use(operand, UseKind::Value)),
                }
                epoch += u32::from(
                    inst.is_terminator() || inst.effects(func.settings.float).are_lasting(),
                );
                stretch += u32::from(ends_stretch(inst));
                inst.for_each_result(|&var| {
                    (self.vars[var].definition, self.vars[var].stretch) = (Some(id), stretch)
                });
            }
            position += 1;
            stretch += 1;
            for input in &phi_inputs[block] {
                self.note_use(input.value, UseKind::Value, position, u32::MAX);
                if let Operand::Var(var) = input.value {
                    self.vars[var].feeds = Some(input.dst);
                }
            }
        }
    }

    #[inline]
    fn note_use(&mut self, operand: Operand, kind: UseKind, position: u32, stretch: u32) {
        match operand {
            Operand::Var(var) => {
                let facts = &mut self.vars[var];
                facts.uses += 1;
                facts.last_use = position;
                facts.is_local &= facts.stretch == stretch;
                facts.is_only_address &=
                    matches!(kind, UseKind::LoadAddress | UseKind::StoreAddress);
            }
            Operand::Slot(slot, _) => {
                let is_being_filled = self.slots[slot] == SlotUse::Written(stretch);
                self.slots[slot] = match kind {
                    UseKind::StoreAddress
                        if is_being_filled || self.slots[slot] == SlotUse::None =>
                    {
                        SlotUse::Written(stretch)
                    }
                    UseKind::ByValue if is_being_filled => SlotUse::Passed,
                    _ => SlotUse::Other,
                };
            }
            _ => {}
        }
    }

    pub fn is_used(&self, slot: Slot) -> bool {
        self.slots[slot] != SlotUse::None
    }

    /// Whether a slot is only filled by stores and then at once passed by value, so that it can be built in place.
    pub fn is_only_argument(&self, slot: Slot) -> bool {
        self.slots[slot] == SlotUse::Passed
    }
}

#[derive(Clone, Copy)]
enum UseKind {
    Value,
    LoadAddress,
    StoreAddress,
    ByValue,
}

/// A *stretch* is a part of a block in which nothing is called and the stack pointer stays where it is.
fn ends_stretch(inst: &Inst) -> bool {
    match inst {
        Inst::Call(_) => true,
        Inst::Intrinsic(call) => {
            matches!(call.op, Intrinsic::Alloca { .. } | Intrinsic::StackRestore)
        }
        _ => false,
    }
}
