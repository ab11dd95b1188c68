//! What an instruction does, given what the module knows of its callee.

use limpide_ir::{Attributes, Call, Effect, Inst, Module, Pass};

/// The attributes of the function that is called; none for an indirect call.
#[inline]
pub fn callee_attributes(call: &Call, module: &Module) -> Attributes {
    call.direct_callee().map_or(Attributes::empty(), |callee| module.globals[callee].attributes)
}

/// Like [`Inst::effect`], but a call to a pure function only reads.
#[inline]
pub fn effect_of(inst: &Inst, module: &Module) -> Effect {
    let Inst::Call(call) = inst else { return inst.effect() };
    let attributes = callee_attributes(call, module);
    // Aggregates travel through memory, whatever the source promises.
    if !attributes.intersects(Attributes::PURE | Attributes::CONST)
        || attributes.intersects(Attributes::NO_RETURN | Attributes::RETURNS_TWICE)
        || call.args.iter().any(|arg| arg.pass != Pass::Scalar)
    {
        Effect::Writes
    } else if attributes.contains(Attributes::CONST) {
        Effect::None
    } else {
        Effect::Reads
    }
}
