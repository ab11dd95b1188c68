//! Gets a function's `asm` statements ready for either path of translation.
//!
//! A value for which no register is left goes through a slot, if its constraint allows memory:
//!
//! ```text
//!                                              store slot, x
//! asm "..." ("+rm": x -> y)           →        asm "..." ("+rm": *slot)
//!                                              y = load slot
//! ```
//!
//! Keeps SSA form. Linear.

use super::{AsmDialect, Placement, plan, trivial};
use crate::reg::RegSet;
use limpide_ir::{Access, AsmPlace, Function, Inst, InstId, Module, Operand};

/// Tells whether the function needs the system's assembler. `reserved` gives the registers that its frame takes.
pub fn prepare(
    func: &mut Function,
    module: &Module,
    dialect: &AsmDialect,
    reserved: impl Fn(&Function) -> RegSet,
) -> bool {
    let mut needs_assembler = false;
    let mut frame_registers = None;
    for id in (0..func.inst_bound()).map(InstId::new) {
        if let Inst::Asm(asm) = &func[id]
            && func.block_of(id).is_some()
        {
            needs_assembler |= trivial(&asm.template).is_none();
            let reserved = *frame_registers.get_or_insert_with(|| reserved(func));
            // A faulty statement is reported when it is translated.
            let plan = plan(asm, module, &func.settings, dialect, reserved).unwrap_or_default();
            for (index, &placement) in plan.operands.iter().enumerate() {
                if placement == Placement::Spilled {
                    spill(func, id, index);
                }
            }
        }
    }
    needs_assembler
}

fn spill(func: &mut Function, id: InstId, index: usize) {
    let Inst::Asm(mut asm) = func[id].clone() else {
        unreachable!("only asm has operands to spill")
    };
    let operand = &mut asm.operands[index];
    let access = Access::plain(operand.ty);
    let bytes = operand.ty.bytes();
    let slot = match operand.place {
        AsmPlace::Stored { to, .. } => to,
        _ => Operand::Slot(func.new_slot(bytes.into(), bytes, None), 0),
    };
    let address = slot.into();
    if let Some(value) = operand.place.input() {
        let store = Inst::Store {
            address,
            value,
            access,
        };
        func.insert_before(id, store);
    }
    if let AsmPlace::Output(dst) | AsmPlace::InOut(_, dst) = operand.place {
        let load = Inst::Load {
            dst,
            address,
            access,
        };
        func.insert_after(id, load);
    }
    operand.place = AsmPlace::Memory(slot);
    func[id] = Inst::Asm(asm);
}
