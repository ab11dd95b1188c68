//! Finding the unit's own variables that are never written, or never pointed to.
//!
//! ```text
//! static int limit = 10;
//! int f(void) { return limit; }     →     `limit` is read-only, so `simplify` makes this `return 10`
//! ```
//!
//! A variable whose address is never taken cannot be reached by any pointer, which helps alias
//! analysis. If it is never written either, loads from it fold. Takes either form; linear.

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
    for func in &module.functions {
        for inst in func.all_insts().map(|id| &func[id]) {
            match *inst {
                Inst::Load { access, .. } if !access.volatile => {}
                Inst::Store { address, value, .. } => {
                    mark(&mut written, address.base);
                    mark(&mut exposed, value);
                }
                _ => inst.for_each_operand(|&operand| mark(&mut exposed, operand)),
            }
        }
    }
    for (id, global) in module.globals.iter_mut_enumerated() {
        let Definition::Data(data) = &global.definition else {
            continue;
        };
        // A variable in a named section may be reached through the section's bounds.
        let is_ordinary = global.kind == GlobalKind::Data && global.section.is_none();
        if !is_ordinary || exposed.contains(id.index()) {
            continue;
        }
        global.attributes |= Attributes::ADDRESS_NOT_TAKEN;
        let has_few_zeros = data.size <= data.bytes.len() as u64 + MAX_ZEROS;
        if has_few_zeros && !written.contains(id.index()) {
            global.attributes |= Attributes::READ_ONLY;
        }
    }
}
