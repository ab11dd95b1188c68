//! What the unit's own variables are never used for.
//!
//! If one is never written, loads from it fold. If its address is never taken, no pointer can reach it. Linear.

use crate::{Notes, prune};
use fixedbitset::FixedBitSet;
use limpide_ir::{Attributes, Definition, GlobalKind, Inst, Module, Operand};

/// A read-only array with more zeros than this would move from the bss into the file.
const MAX_ZEROS: u64 = 4096;

pub fn run(module: &mut Module, _: &mut Notes) {
    if !module.settings.interprocedural {
        return;
    }
    let mut exposed = FixedBitSet::with_capacity(module.globals.len());
    let mut written = exposed.clone();
    let mark = |set: &mut FixedBitSet, operand: Operand| {
        if let Operand::Global(id, _) = operand {
            set.insert(id.index());
        }
    };
    prune::for_each_exposed(module, |id| exposed.insert(id.index()));
    for inst in module
        .functions
        .iter()
        .flat_map(|func| func.all_insts().map(move |id| &func[id]))
    {
        match *inst {
            Inst::Load { access, .. } if !access.volatile => {}
            Inst::Store { address, value, .. } => {
                mark(&mut written, address.base);
                mark(&mut exposed, value);
            }
            _ => inst.for_each_operand(|&operand| mark(&mut exposed, operand)),
        }
    }
    for (id, global) in module.globals.iter_mut_enumerated() {
        let Definition::Data(data) = &global.definition else {
            continue;
        };
        if global.kind == GlobalKind::Data
            && global.section.is_none()
            && !exposed.contains(id.index())
        {
            global.attributes |= Attributes::ADDRESS_NOT_TAKEN;
            if !written.contains(id.index()) && data.size <= data.bytes.len() as u64 + MAX_ZEROS {
                global.attributes |= Attributes::READ_ONLY;
            }
        }
    }
}
