//! The `-m` options by which a kernel, or other code that runs on the bare machine, says what it is like there.

use crate::settings::flags::{
    GUARD_KINDS, GUARD_REGISTERS, Spellings, SwitchField, guard_offset, split_negation, value_of,
};
use crate::{Settings, ShortName};

#[rustfmt::skip]
const SWITCHES: Spellings<SwitchField> = &[
    ("red-zone", |it| &mut it.machine.red_zone),
    ("skip-rax-setup", |it| &mut it.machine.skips_vector_count),
    ("mmx", |it| &mut it.machine.mmx),
    ("80387", |it| &mut it.machine.x87),
    ("hard-float", |it| &mut it.machine.x87),
    ("fp-ret-in-387", |it| &mut it.machine.x87_results),
    ("fentry", |it| &mut it.machine.profiler.is_first),
    ("record-mcount", |it| &mut it.machine.profiler.is_recorded),
    ("nop-mcount", |it| &mut it.machine.profiler.is_nop),
    ("indirect-branch-register", |it| &mut it.protections.branches_by_register),
    ("indirect-branch-cs-prefix", |it| &mut it.protections.pads_thunk_calls),
];

/// Follows what comes after `-m`, if it is one of these options.
pub(super) fn apply_option(settings: &mut Settings, option: &str) -> Option<()> {
    if let Some((name, value)) = option.split_once('=') {
        return apply_value(settings, name, value);
    }
    let (name, on) = split_negation(option);
    match name {
        "soft-float" => settings.machine.x87 = !on,
        "stackrealign" => settings.machine.incoming_align = on.then_some(8),
        _ => *value_of(SWITCHES, name)?(settings) = on,
    }
    Some(())
}

/// The value `default` is for three-address code, which must be able to say each setting.
fn apply_value(settings: &mut Settings, name: &str, value: &str) -> Option<()> {
    let guard = &mut settings.stack_guard;
    let machine = &mut settings.machine;
    match (name, value) {
        ("preferred-stack-boundary", _) => machine.outgoing_align = stack_boundary(value)?,
        ("incoming-stack-boundary", "default") => machine.incoming_align = None,
        ("incoming-stack-boundary", _) => machine.incoming_align = Some(stack_boundary(value)?),
        ("stack-protector-guard", _) => guard.kind = value_of(GUARD_KINDS, value)?,
        ("stack-protector-guard-reg", "default" | "fs" | "gs" | "%fs" | "%gs") => {
            guard.register = value_of(GUARD_REGISTERS, value.trim_start_matches('%'))?
        }
        ("stack-protector-guard-offset", "default") => guard.offset = None,
        ("stack-protector-guard-offset", _) => guard.offset = Some(guard_offset(value)?),
        ("stack-protector-guard-symbol", "default") => guard.symbol = None,
        ("stack-protector-guard-symbol", _) => guard.symbol = Some(ShortName::new(value)?),
        ("harden-sls", "none" | "return" | "indirect-jmp" | "all") => {
            settings.protections.traps_after_return = matches!(value, "return" | "all");
            settings.protections.traps_after_jump = matches!(value, "indirect-jmp" | "all");
        }
        _ => return None,
    }
    Some(())
}

/// The flag gives the logarithm.
fn stack_boundary(value: &str) -> Option<u16> {
    let log2: u8 = value.parse().ok()?;
    (3..=12).contains(&log2).then(|| 1 << log2)
}
