//! Keeps the optimizer from tidying away a fault before the checks are added.
//!
//! ```text
//! { int x = 1; p = &x; }
//! return *p;                  As a variable, x would make this `return 1`.
//! ```
//!
//! An access to a local that is plainly outside its bounds or its scope is made volatile, so it stays in memory. Linear.

use super::touches;
use crate::{Context, scopes};
use limpide_ir::{AddressParts, Function, Inst, Operand};

pub fn keep_faults(func: &mut Function, cx: &mut Context) {
    let sanitizing = func.settings.sanitizing;
    if !sanitizing.has_part(AddressParts::STACK) {
        return;
    }
    let minds_scopes = sanitizing.has_part(AddressParts::USE_AFTER_SCOPE);
    let mut faults = Vec::new();
    scopes::for_each_inst(func, &cx.cfg(func), |id, scope| {
        touches::for_each(&func[id], |touch| {
            let Operand::Slot(slot, _) = touch.address.base else {
                return;
            };
            let slot = &func.slots[slot];
            let is_dead = scope.is_some_and(|scope| !func.scopes.contains(slot.scope, scope));
            if !touch.lies_within(slot.size) || (is_dead && minds_scopes) {
                faults.push(id);
            }
        });
    });
    for id in faults {
        match &mut func[id] {
            Inst::Load { access, .. } | Inst::Store { access, .. } => access.volatile = true,
            Inst::CopyMemory { volatile, .. } | Inst::FillMemory { volatile, .. } => {
                *volatile = true
            }
            // The others keep their slot in memory anyway.
            _ => {}
        }
    }
}
