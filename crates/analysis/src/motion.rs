//! The two questions of every pass that moves code: may it run where it did not before, and may it pass other code?
//!
//! ```text
//! if b == 0 goto L      The division may not be *speculated*: above the branch, it would trap.
//! x = a / b
//!
//! wait()                The two may not *cross*: if the call never returns, p need not be valid.
//! y = load p
//! ```

use crate::effects_of;
use limpide_ir::{
    Access, Address, Definition, Effects, Function, Inst, Linkage, Module, Operand, Scope,
};

/// Whether running an instruction on a path that did not run it is harmless. Its `no_overflow` must then be cleared.
pub fn may_speculate(inst: &Inst, func: &Function, module: &Module) -> bool {
    match *inst {
        Inst::Load {
            address, access, ..
        } => !access.volatile && is_always_readable(func, module, address, access),
        // Division traps for 0, and may for -1.
        Inst::Binary { op, right, .. } if op.is_division() => {
            right.as_int().is_some_and(|divisor| divisor > 0)
        }
        _ => {
            // To depend on the direction of rounding harms nobody.
            let effects = effects_of(inst, module, func.settings.float);
            (effects - Effects::ROUNDS).is_empty()
        }
    }
}

/// Whether code with the one set of effects and code with the other may change places. A pass that has shown them to
/// touch different objects takes [`Effects::MEMORY`] out of either.
#[inline]
pub fn may_cross(one: Effects, other: Effects) -> bool {
    !disturbs(one, other) && !disturbs(other, one)
}

/// Whether an effect of the one makes it matter when the other runs.
#[inline]
fn disturbs(one: Effects, other: Effects) -> bool {
    let conflicts = [
        (Effects::WRITES | Effects::FREES, Effects::MEMORY),
        // Whatever overtakes something that never returns has run when it should not have.
        (
            Effects::MAY_NOT_RETURN,
            Effects::MAY_TRAP | Effects::RAISES | Effects::LASTING,
        ),
        (Effects::OBSERVABLE, Effects::OBSERVABLE),
        (
            Effects::FLOAT_ENVIRONMENT,
            Effects::FLOAT_ENVIRONMENT | Effects::RAISES | Effects::ROUNDS,
        ),
    ];
    conflicts
        .into_iter()
        .any(|(cause, victim)| one.intersects(cause) && other.intersects(victim))
}

/// Whether the bytes lie in a variable that exists wherever the function is.
fn is_always_readable(func: &Function, module: &Module, address: Address, access: Access) -> bool {
    let Address { base, offset } = address.normalized();
    let size = match base {
        Operand::Slot(slot, 0) if func.slots[slot].scope == Scope::OUTERMOST => {
            func.slots[slot].size
        }
        Operand::Global(id, 0) if module.globals[id].linkage != Linkage::Weak => {
            match &module.globals[id].definition {
                Definition::Data(data) => data.size,
                _ => return false,
            }
        }
        _ => return false,
    };
    u64::try_from(offset).is_ok_and(|offset| offset + u64::from(access.ty.bytes()) <= size)
}
