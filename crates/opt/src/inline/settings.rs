//! Inlined code is compiled with its caller's settings, so those must keep what the callee's promise.

use limpide_ir::{FloatMode, Function, Settings};

/// Why the callee must stay a function of its own. `default` is what the command line says.
pub fn obstacle(caller: &Settings, body: &Function, default: &Settings) -> Option<&'static str> {
    let callee = &body.settings;
    if caller == callee {
        return None;
    }
    // A callee that asked for nothing special can do with whatever its caller asked for.
    let wishes = wishes_of(callee, default);
    let is_content = wishes == *default || wishes == wishes_of(caller, default);
    let is_less_protected = caller.protections.stack_protector < callee.protections.stack_protector
        || callee.protections.probe_stack && !caller.protections.probe_stack;

    if !caller.features.includes(callee.features) {
        Some("it is for a processor with more features")
    } else if caller.general_registers_only && body.vars.iter().any(|var| !var.ty.is_int()) {
        Some("it needs registers that the caller may not use")
    } else if stricter(caller.float, callee.float) != caller.float {
        Some("its floating-point mode is stricter")
    } else if is_less_protected {
        Some("it is better protected")
    } else if !is_content || caller.null_is_no_object && !callee.null_is_no_object {
        Some("it is compiled with other options")
    } else {
        None
    }
}

/// What a caller takes on from a callee that is inlined whatever its settings are.
pub fn inherit(caller: &mut Settings, callee: &Settings, default: &Settings) {
    caller.float = stricter(caller.float, callee.float);
    // A caller that refuses the default canary may be one that sets it up.
    let protector = callee.protections.stack_protector;
    if protector != default.protections.stack_protector {
        caller.protections.stack_protector = caller.protections.stack_protector.max(protector);
    }
}

/// The settings, less those that are compared separately, are already in the code, or concern only its entry.
fn wishes_of(settings: &Settings, default: &Settings) -> Settings {
    Settings {
        level: default.level,
        features: default.features,
        float: default.float,
        signed_overflow: default.signed_overflow,
        strict_aliasing: default.strict_aliasing,
        function_align: default.function_align,
        patchable_entry: default.patchable_entry,
        saves_all_registers: default.saves_all_registers,
        requests: default.requests,
        ..*settings
    }
}

fn stricter(caller: FloatMode, callee: FloatMode) -> FloatMode {
    FloatMode {
        trapping: caller.trapping || callee.trapping,
        rounding: caller.rounding || callee.rounding,
        environment: caller.environment || callee.environment,
        fast: caller.fast && callee.fast,
        ..caller
    }
}
