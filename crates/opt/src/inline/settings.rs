//! Inlined code is compiled with its caller's settings. So a call may be inlined only if those keep
//! every promise that the callee's settings make.

use limpide_ir::{Contraction, FloatMode, Function, Inst, Sanitizers, Settings};

/// Why the callee must stay a function of its own. `default` is what the command line says.
pub fn obstacle(caller: &Settings, body: &Function, default: &Settings) -> Option<&'static str> {
    let callee = &body.settings;
    if caller == callee {
        return None;
    }
    // A callee that asked for nothing special can do with whatever its caller asked for.
    let options = other_options(callee, default);
    let options_agree = options == *default || options == other_options(caller, default);
    let contractions_agree = [caller.contraction, default.contraction]
        .contains(&callee.contraction)
        || !has_floats(body);
    let is_less_protected = caller.protections.stack_protector < callee.protections.stack_protector
        || (callee.protections.probe_stack && !caller.protections.probe_stack);

    if !caller.features.includes(callee.features) {
        Some("it is for a processor with more features")
    } else if callee.machine.fixed_registers & !caller.machine.fixed_registers != 0 {
        Some("it keeps registers fixed that the caller uses")
    } else if caller.general_registers_only && has_floats(body) {
        Some("it needs registers that the caller may not use")
    } else if stricter(caller.float, callee.float) != caller.float {
        Some("its floating-point mode is stricter")
    } else if !contractions_agree {
        Some("only one of the two may fuse products and sums")
    } else if is_less_protected {
        Some("it is better protected")
    } else if checks_addresses(caller) != checks_addresses(callee) {
        Some("only one of the two is checked by the address sanitizer")
    } else if !options_agree || (caller.null_is_no_object && !callee.null_is_no_object) {
        Some("it is compiled with other options")
    } else {
        None
    }
}

/// What a caller takes on from a callee that is inlined whatever its settings are.
pub fn inherit(caller: &mut Settings, body: &Function, default: &Settings) {
    let callee = &body.settings;
    caller.float = stricter(caller.float, callee.float);
    if callee.contraction == Contraction::Off
        && caller.contraction != Contraction::Off
        && has_floats(body)
    {
        caller.contraction = Contraction::Off;
    }
    // A caller that refuses the default canary may be one that sets it up.
    let protector = callee.protections.stack_protector;
    if protector != default.protections.stack_protector {
        caller.protections.stack_protector = caller.protections.stack_protector.max(protector);
    }
}

/// The settings that must simply be equal. The others are reset to the default here: they are
/// compared separately, are already applied to the code, or concern only the function's entry.
fn other_options(settings: &Settings, default: &Settings) -> Settings {
    Settings {
        level: default.level,
        features: default.features,
        float: default.float,
        contraction: default.contraction,
        signed_overflow: default.signed_overflow,
        strict_aliasing: default.strict_aliasing,
        reorder_functions: default.reorder_functions,
        partition_blocks: default.partition_blocks,
        reuses_stack: default.reuses_stack,
        function_align: default.function_align,
        patchable_entry: default.patchable_entry,
        saves_all_registers: default.saves_all_registers,
        microsoft_bit_fields: default.microsoft_bit_fields,
        sanitizing: default.sanitizing,
        requests: default.requests,
        ..*settings
    }
}

/// Vectors count too.
fn has_floats(body: &Function) -> bool {
    body.vars.iter().any(|var| !var.ty.is_int())
}

/// These checks are added after inlining. Those of the other sanitizers are in the code already.
fn checks_addresses(settings: &Settings) -> bool {
    settings.sanitizing.has(Sanitizers::ADDRESS)
}

fn stricter(caller: FloatMode, callee: FloatMode) -> FloatMode {
    FloatMode {
        trapping: caller.trapping || callee.trapping,
        rounding: caller.rounding || callee.rounding,
        environment: caller.environment || callee.environment,
        signaling: caller.signaling || callee.signaling,
        fast: caller.fast && callee.fast,
        ..caller
    }
}

/// On its own, a function saves the registers that its assembly changes. Inlined where one is fixed, it would not.
pub fn endangers_fixed_register(caller: &Settings, body: &Function) -> bool {
    let is_fixed_only_in_caller =
        caller.machine.fixed_registers & !body.settings.machine.fixed_registers != 0;
    is_fixed_only_in_caller && body.all_insts().any(|id| matches!(body[id], Inst::Asm(_)))
}
