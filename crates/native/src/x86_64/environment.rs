//! What a function must do, or do without, where the machine is not as the System V ABI describes it.

use super::FORCED_ALIGN;
use crate::machine::frame::STACK_ALIGN;
use limpide_ir::{
    Attributes, CodeModel, Function, Inst, Intrinsic, Module, PassMode, Settings, Thunk,
};
use limpide_source::{Diagnostic, Stage};

/// Gets the function ready for its settings, or says which of them it cannot keep to.
pub fn fit(module: &Module, func: &mut Function) -> Result<(), Diagnostic> {
    let machine = func.settings.machine;
    if !machine.x87 || !machine.x87_results {
        check_x87(func)?;
    }
    // The frame is realigned for any slot that needs more than the stack is thought to have.
    if machine.has_misaligned_callers() || realigns_stack(module, func) {
        for slot in &mut func.slots {
            if slot.align == STACK_ALIGN {
                slot.align = FORCED_ALIGN;
            }
        }
    }
    Ok(())
}

/// Whether the function aligns its stack to 16 bytes whatever its slots are, since its callers may not have. Its
/// callees and its spilled vectors would rely on that.
pub fn realigns_stack(module: &Module, func: &Function) -> bool {
    let settings = &func.settings;
    let needs_alignment = || {
        u32::from(settings.machine.outgoing_align) >= STACK_ALIGN
            || func.vars.iter().any(|var| var.ty.bytes() >= STACK_ALIGN)
    };
    module.globals[func.global].has(Attributes::REALIGNS_STACK)
        || (settings.machine.has_misaligned_callers() && needs_alignment())
}

/// Whether a variadic callee is told how many vector registers hold arguments.
#[inline]
pub fn counts_vectors(settings: &Settings) -> bool {
    !(settings.general_registers_only && settings.machine.skips_vector_count)
}

/// Whether a global is named by its address as a 32-bit number, unless it is just accessed.
#[inline]
pub fn has_absolute_addresses(module: &Module) -> bool {
    module.settings.code_model == CodeModel::Kernel
}

/// Whether the target of an indirect call or jump must be in `r11`, if it is in no other register.
#[inline]
pub fn branches_by_register(settings: &Settings) -> bool {
    let protections = &settings.protections;
    protections.branches_by_register || protections.indirect_branch != Thunk::Keep
}

fn check_x87(func: &Function) -> Result<(), Diagnostic> {
    let has_x87 = func.settings.machine.x87;
    let refusal = |at| {
        let message = match has_x87 {
            true => {
                "returning a 'long double' needs the registers that '-mno-fp-ret-in-387' rules out"
            }
            false => "'long double' needs the registers that '-mno-80387' rules out",
        };
        Err(Diagnostic::error(Stage::Semantic, at, message))
    };
    let is_on_x87 = |pass| matches!(pass, PassMode::X87Result { .. });
    if func.params.iter().any(|param| is_on_x87(param.pass)) {
        return refusal(func.at);
    }
    for id in func.all_insts() {
        let is_ruled_out = match &func[id] {
            Inst::Call(call) => call.args.iter().any(|arg| is_on_x87(arg.pass)),
            Inst::Intrinsic(call) => !has_x87 && matches!(call.op, Intrinsic::X87(_)),
            _ => false,
        };
        if is_ruled_out {
            return refusal(func.loc(id));
        }
    }
    Ok(())
}
