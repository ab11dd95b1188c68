//! What an instruction does, given what the module knows of its callee.

use limpide_ir::{Attributes, Call, Effects, FloatMode, Inst, Module, PassMode};

/// The attributes of the function that is called; none for an indirect call.
#[inline]
pub fn callee_attributes(call: &Call, module: &Module) -> Attributes {
    call.direct_callee().map_or(Attributes::empty(), |callee| {
        module.globals[callee].attributes
    })
}

/// Like [`Inst::effects`], less what a callee's attributes rule out.
#[inline]
pub fn effects_of(inst: &Inst, module: &Module, mode: FloatMode) -> Effects {
    match inst {
        Inst::Call(call) => effects_of_call(call, module, mode),
        _ => inst.effects(mode),
    }
}

fn effects_of_call(call: &Call, module: &Module, mode: FloatMode) -> Effects {
    let attributes = callee_attributes(call, module);
    let promises = Attributes::PURE | Attributes::CONST | Attributes::WRITES_NOTHING;
    // Aggregates travel through memory, whatever the source promises.
    let passes_aggregate = || call.args.iter().any(|arg| arg.pass != PassMode::Scalar);
    if !attributes.intersects(promises) || passes_aggregate() {
        return Effects::UNKNOWN;
    }
    // Even a `const` function may divide, or compute with floats.
    let computes = Effects::MAY_TRAP | Effects::of_floats(Effects::RAISES | Effects::ROUNDS, mode);
    let returns_once = !attributes.intersects(Attributes::NO_RETURN | Attributes::RETURNS_TWICE);
    if attributes.contains(Attributes::WRITES_NOTHING)
        && !attributes.intersects(Attributes::PURE | Attributes::CONST)
    {
        computes | Effects::READS | Effects::MAY_NOT_RETURN | Effects::OBSERVABLE
    } else if !returns_once || call.exception.is_some() {
        Effects::UNKNOWN
    } else if attributes.contains(Attributes::CONST) {
        computes
    } else {
        computes | Effects::READS
    }
}

/// Whether an instruction may read memory.
#[inline]
pub(crate) fn may_read(inst: &Inst, module: &Module) -> bool {
    match inst {
        Inst::Load { .. } | Inst::CopyMemory { .. } => true,
        Inst::Call(_) | Inst::Intrinsic(_) | Inst::Asm(_) => {
            effects_of(inst, module, FloatMode::DEFAULT).contains(Effects::READS)
        }
        _ => false,
    }
}

/// Whether an instruction may change memory, or end the life of an object.
#[inline]
pub(crate) fn may_write(inst: &Inst, module: &Module) -> bool {
    match inst {
        Inst::Store { .. } | Inst::CopyMemory { .. } | Inst::FillMemory { .. } => true,
        Inst::Call(_) | Inst::Intrinsic(_) | Inst::Asm(_) => {
            effects_of(inst, module, FloatMode::DEFAULT)
                .intersects(Effects::WRITES | Effects::FREES)
        }
        _ => false,
    }
}
