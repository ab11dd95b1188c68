//! Where each variable is defined and how it is used, which tells what a pattern may absorb. One forward walk.
//!
//! Two counters divide a block. The *epoch* advances after whatever may change memory, and a load may be folded into a
//! use in the same epoch. The *stretch* advances after a call or a move of the stack pointer, and a value that is only
//! used in its own stretch is *local*: keeping its operands alive in its stead costs little.

use super::survey::PhiInput;
use index_vec::IndexVec;
use limpide_analysis::{Groups, refill};
use limpide_ir::{
    AsmPlace, Block, Function, Inst, InstId, Intrinsic, Operand, PassMode, Slot, Var, VectorOp,
};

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
    /// That of the definition.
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
pub struct UseFacts {
    slots: IndexVec<Slot, SlotUse>,
    pub vars: IndexVec<Var, VarFacts>,
    pub insts: IndexVec<InstId, InstFacts>,
}

impl UseFacts {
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
        let mut position = 0;
        let mut epoch = 0;
        let mut stretch = 0;
        for &block in order {
            for id in func.insts(block) {
                let inst = &func[id];
                position += 1;
                self.insts[id] = InstFacts { position, epoch };
                for_each_use(inst, |operand, kind| {
                    self.note_use(operand, kind, position, stretch)
                });
                if inst.is_terminator() || inst.effects(func.settings.float).are_lasting() {
                    epoch += 1;
                }
                if ends_stretch(inst) {
                    stretch += 1;
                }
                inst.for_each_result(|&var| {
                    self.vars[var].definition = Some(id);
                    self.vars[var].stretch = stretch;
                });
            }
            position += 1;
            stretch += 1;
            // A phi reads its input on the edge, which belongs to no stretch.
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

/// Visits the operands of any instruction but a phi.
#[inline]
fn for_each_use(inst: &Inst, mut visit: impl FnMut(Operand, UseKind)) {
    match inst {
        Inst::Phi { .. } => {}
        Inst::Load { address, .. } => visit(address.base, UseKind::LoadAddress),
        Inst::Store { address, value, .. } => {
            visit(address.base, UseKind::StoreAddress);
            visit(*value, UseKind::Value);
        }
        Inst::Call(call) => {
            visit(call.callee, UseKind::Value);
            for arg in &call.args {
                let kind = match arg.pass {
                    PassMode::ByValue { .. } => UseKind::ByValue,
                    _ => UseKind::Value,
                };
                visit(arg.value, kind);
            }
        }
        Inst::Intrinsic(call) if matches!(call.op, Intrinsic::Check(_)) => {
            visit(call.args[0], UseKind::LoadAddress)
        }
        Inst::Asm(asm) => {
            for operand in &asm.operands {
                match operand.place {
                    AsmPlace::Memory(address) => visit(address, UseKind::LoadAddress),
                    place if let Some(value) = place.input() => visit(value, UseKind::Value),
                    _ => {}
                }
                if let AsmPlace::Stored { to, .. } = operand.place {
                    visit(to, UseKind::Value);
                }
            }
        }
        // A shuffle of one vector names it twice, but reads it once.
        Inst::Intrinsic(call)
            if matches!(call.op, Intrinsic::Vector(VectorOp::Shuffle(_), _))
                && call.args[0] == call.args[1] =>
        {
            visit(call.args[0], UseKind::Value)
        }
        _ => inst.for_each_operand(|&operand| visit(operand, UseKind::Value)),
    }
}

fn ends_stretch(inst: &Inst) -> bool {
    match inst {
        Inst::Call(_) => true,
        Inst::Intrinsic(call) => {
            matches!(call.op, Intrinsic::Alloca { .. } | Intrinsic::StackRestore)
        }
        _ => false,
    }
}
