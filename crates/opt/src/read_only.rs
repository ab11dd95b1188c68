//! Finding the unit's own variables that are never written, so that loads from them fold. Linear.

use crate::{Notes, prune};
use fixedbitset::FixedBitSet;
use limpide_ir::{Attributes, Definition, GlobalKind, Inst, Module, Operand};

pub fn run(module: &mut Module, _: &mut Notes) {
    let mut may_change = FixedBitSet::with_capacity(module.globals.len());
    prune::for_each_exposed(module, |id| may_change.insert(id.index()));
    for inst in module.functions.iter().flat_map(|func| func.all_insts().map(move |id| &func[id])) {
        if !matches!(inst, Inst::Load { access, .. } if !access.volatile) {
            inst.for_each_operand(|&operand| {
                if let Operand::Global(id, _) = operand {
                    may_change.insert(id.index());
                }
            });
        }
    }
    // A large array of zeros would move from the bss into the file.
    const MAX_ZEROS: u64 = 4096;
    for (id, global) in module.globals.iter_mut_enumerated() {
        let is_small =
            matches!(&global.definition, Definition::Data(data) if data.size <= data.bytes.len() as u64 + MAX_ZEROS);
        if is_small && global.kind == GlobalKind::Data && global.section.is_none() && !may_change.contains(id.index()) {
            global.attributes |= Attributes::READ_ONLY;
        }
    }
}
