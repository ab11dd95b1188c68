//! The `-fsanitize` flags: which checks a function gets, and what follows when one fails.

use super::flags::{Spellings, split_negation, value_of};
use crate::Target;
use bitflags::bitflags;
use serde::{Deserialize, Serialize};

bitflags! {
    /// A set of the checks that `-fsanitize=` names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Sanitizers: u32 {
        const ADDRESS = 1;
        /// It adds no code, only a library.
        const LEAK = 1 << 1;
        const SHIFT_BASE = 1 << 2;
        const SHIFT_EXPONENT = 1 << 3;
        const INTEGER_DIVIDE_BY_ZERO = 1 << 4;
        const UNREACHABLE = 1 << 5;
        const VLA_BOUND = 1 << 6;
        const NULL = 1 << 7;
        const SIGNED_INTEGER_OVERFLOW = 1 << 8;
        const BOUNDS = 1 << 9;
        const ALIGNMENT = 1 << 10;
        const OBJECT_SIZE = 1 << 11;
        const NONNULL_ATTRIBUTE = 1 << 12;
        const RETURNS_NONNULL_ATTRIBUTE = 1 << 13;
        const BOOL = 1 << 14;
        const POINTER_OVERFLOW = 1 << 15;
        const BUILTIN = 1 << 16;
        /// This and the next two find nothing in C.
        const RETURN = 1 << 17;
        const ENUM = 1 << 18;
        const VPTR = 1 << 19;
        const FLOAT_DIVIDE_BY_ZERO = 1 << 20;
        const FLOAT_CAST_OVERFLOW = 1 << 21;
        /// Extends `BOUNDS`, which every set that has it has too, to an array that ends a struct.
        const BOUNDS_STRICT = 1 << 22;
    }
}

impl Sanitizers {
    /// Every check of a rule of the language. They share one run-time library.
    pub const LANGUAGE_CHECKS: Sanitizers =
        Sanitizers::all().difference(Sanitizers::ADDRESS.union(Sanitizers::LEAK));
    /// What `-fsanitize=undefined` turns on.
    pub const UNDEFINED: Sanitizers = Sanitizers::LANGUAGE_CHECKS
        .difference(Sanitizers::FLOAT_DIVIDE_BY_ZERO)
        .difference(Sanitizers::FLOAT_CAST_OVERFLOW)
        .difference(Sanitizers::BOUNDS_STRICT);
    /// Those after which the program has somewhere to go on.
    const RECOVERABLE: Sanitizers = Sanitizers::all()
        .difference(Sanitizers::LEAK)
        .difference(Sanitizers::UNREACHABLE)
        .difference(Sanitizers::RETURN);

    /// What a word of a flag's list stands for. `all` is only a word where the list does not turn checks on.
    pub fn named(name: &str) -> Option<Sanitizers> {
        value_of(NAMES, name)
    }

    /// Whether it is one of gcc's that limpide lacks.
    pub fn is_lacking(name: &str) -> bool {
        LACKING.contains(&name)
    }

    fn change(&mut self, named: Sanitizers, on: bool) {
        self.set(named, on);
        if !self.contains(Sanitizers::BOUNDS) {
            self.remove(Sanitizers::BOUNDS_STRICT);
        }
    }

    /// The fewest names that make up the set, with commas between them.
    fn to_list(self) -> String {
        let mut names = Vec::new();
        let mut unnamed = self;
        for &(name, named) in NAMES {
            if name != "all" && self.contains(named) && unnamed.intersects(named) {
                names.push(name);
                unnamed -= named;
            }
        }
        names.join(",")
    }
}

/// A group stands before its members.
#[rustfmt::skip]
const NAMES: Spellings<Sanitizers> = &[
    ("all", Sanitizers::all()),
    ("address", Sanitizers::ADDRESS),
    ("leak", Sanitizers::LEAK),
    ("undefined", Sanitizers::UNDEFINED),
    ("shift", Sanitizers::SHIFT_BASE.union(Sanitizers::SHIFT_EXPONENT)),
    ("shift-base", Sanitizers::SHIFT_BASE),
    ("shift-exponent", Sanitizers::SHIFT_EXPONENT),
    ("integer-divide-by-zero", Sanitizers::INTEGER_DIVIDE_BY_ZERO),
    ("unreachable", Sanitizers::UNREACHABLE),
    ("vla-bound", Sanitizers::VLA_BOUND),
    ("null", Sanitizers::NULL),
    ("signed-integer-overflow", Sanitizers::SIGNED_INTEGER_OVERFLOW),
    ("bounds-strict", Sanitizers::BOUNDS.union(Sanitizers::BOUNDS_STRICT)),
    ("bounds", Sanitizers::BOUNDS),
    ("alignment", Sanitizers::ALIGNMENT),
    ("object-size", Sanitizers::OBJECT_SIZE),
    ("nonnull-attribute", Sanitizers::NONNULL_ATTRIBUTE),
    ("returns-nonnull-attribute", Sanitizers::RETURNS_NONNULL_ATTRIBUTE),
    ("bool", Sanitizers::BOOL),
    ("pointer-overflow", Sanitizers::POINTER_OVERFLOW),
    ("builtin", Sanitizers::BUILTIN),
    ("return", Sanitizers::RETURN),
    ("enum", Sanitizers::ENUM),
    ("vptr", Sanitizers::VPTR),
    ("float-divide-by-zero", Sanitizers::FLOAT_DIVIDE_BY_ZERO),
    ("float-cast-overflow", Sanitizers::FLOAT_CAST_OVERFLOW),
];

const LACKING: [&str; 7] = [
    "thread",
    "hwaddress",
    "kernel-address",
    "kernel-hwaddress",
    "pointer-compare",
    "pointer-subtract",
    "shadow-call-stack",
];

bitflags! {
    /// The parts of the address sanitizer, each of which a flag can turn off.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub struct AddressParts: u8 {
        const READS = 1;
        const WRITES = 1 << 1;
        /// A `memcpy` or its like stays a call, for the library to check, unless one access can do it.
        const MEMORY_FUNCTIONS = 1 << 2;
        const GLOBALS = 1 << 3;
        const STACK = 1 << 4;
        const ALLOCAS = 1 << 5;
        const USE_AFTER_RETURN = 1 << 6;
        const USE_AFTER_SCOPE = 1 << 7;
    }
}

/// Each is set by `--param=NAME=0` or `1`.
const PARAMETERS: Spellings<AddressParts> = &[
    ("asan-instrument-reads", AddressParts::READS),
    ("asan-instrument-writes", AddressParts::WRITES),
    ("asan-memintrin", AddressParts::MEMORY_FUNCTIONS),
    ("asan-globals", AddressParts::GLOBALS),
    ("asan-stack", AddressParts::STACK),
    ("asan-instrument-allocas", AddressParts::ALLOCAS),
    ("asan-use-after-return", AddressParts::USE_AFTER_RETURN),
];

/// What a failed check does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultAction {
    /// Reports the fault, and goes on.
    Recover,
    /// Reports the fault, and ends the program.
    Abort,
    /// Ends the program without a word, and so needs no library.
    Trap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sanitizing {
    pub enabled: Sanitizers,
    pub recovering: Sanitizers,
    pub trapping: Sanitizers,
    pub address_parts: AddressParts,
}

impl Default for Sanitizing {
    fn default() -> Sanitizing {
        Sanitizing {
            enabled: Sanitizers::empty(),
            recovering: Sanitizers::LANGUAGE_CHECKS & Sanitizers::RECOVERABLE,
            trapping: Sanitizers::empty(),
            address_parts: AddressParts::all(),
        }
    }
}

impl Sanitizing {
    #[inline]
    pub fn has(self, any_of: Sanitizers) -> bool {
        self.enabled.intersects(any_of)
    }

    /// Whether the address sanitizer is on, and this part of it.
    #[inline]
    pub fn has_part(self, part: AddressParts) -> bool {
        self.has(Sanitizers::ADDRESS) && self.address_parts.intersects(part)
    }

    /// Whether a call that copies or fills so many bytes may become plain accesses. Those are checked only at their ends,
    /// between which a red zone could lie, and not for an overlap.
    #[inline]
    pub fn may_inline_bytes(self, size: u64) -> bool {
        !self.has_part(AddressParts::MEMORY_FUNCTIONS) || matches!(size, 0 | 1 | 2 | 4 | 8 | 16)
    }

    /// Gives `None` if the check is off.
    #[inline]
    pub fn action(self, check: Sanitizers) -> Option<FaultAction> {
        if !self.has(check) {
            None
        } else if self.trapping.intersects(check) {
            Some(FaultAction::Trap)
        } else if self.recovering.intersects(check) {
            Some(FaultAction::Recover)
        } else {
            Some(FaultAction::Abort)
        }
    }

    /// The enabled checks that call a run-time library.
    pub fn reporting(self) -> Sanitizers {
        self.enabled - self.trapping - Sanitizers::BOUNDS_STRICT
    }

    /// Whether `--param=name=...` is one of these settings.
    pub fn has_parameter(name: &str) -> bool {
        value_of(PARAMETERS, name).is_some()
    }

    /// Follows `--param=name=value`.
    pub(super) fn apply_parameter(&mut self, name: &str, value: &str) -> Option<()> {
        let on = value_of(&[("0", false), ("1", true)], value)?;
        self.address_parts.set(value_of(PARAMETERS, name)?, on);
        Some(())
    }

    /// Follows `-f` with `option` after it.
    pub(super) fn apply(&mut self, option: &str) -> Option<()> {
        let (option, on) = split_negation(option);
        let trappable = Sanitizers::LANGUAGE_CHECKS;
        match option.split_once('=') {
            Some(("sanitize", list)) => self.enabled.change(checks_to_switch(list, on)?, on),
            Some(("sanitize-recover", list)) => {
                let named = checks_among(Sanitizers::RECOVERABLE, list, on)?;
                self.recovering.change(named, on);
            }
            Some(("sanitize-trap", list)) => {
                self.trapping.change(checks_among(trappable, list, on)?, on)
            }
            Some(_) => return None,
            None => match option {
                "sanitize-recover" => self.recovering.change(Sanitizing::default().recovering, on),
                "sanitize-trap" | "sanitize-undefined-trap-on-error" => {
                    self.trapping.change(trappable, on)
                }
                "sanitize-address-use-after-scope" => {
                    self.address_parts.set(AddressParts::USE_AFTER_SCOPE, on)
                }
                _ => return None,
            },
        }
        Some(())
    }

    /// Refuses what the target has no run-time library for.
    pub(super) fn check(self, target: Target) -> Result<(), String> {
        let reporting = self.reporting();
        if reporting.is_empty() || target.shadow_offset().is_some() {
            return Ok(());
        }
        let untrappable = reporting - Sanitizers::LANGUAGE_CHECKS;
        let triple = target.triple();
        Err(if untrappable.is_empty() {
            let list = reporting.to_list();
            format!("'-fsanitize={list}' needs -fsanitize-trap on {triple}")
        } else {
            let list = untrappable.to_list();
            format!("'-fsanitize={list}' is not supported on {triple}")
        })
    }

    /// For each of these settings, the flags that give its value.
    pub(super) fn spelled(self) -> Vec<String> {
        let mut flags = Vec::new();
        for (name, set) in [
            ("sanitize", self.enabled),
            ("sanitize-recover", self.recovering),
            ("sanitize-trap", self.trapping),
        ] {
            let mut spelling = format!("-fno-{name}=all");
            if !set.is_empty() {
                spelling += &format!(" -f{name}={}", set.to_list());
            }
            flags.push(spelling);
        }
        for &(name, part) in PARAMETERS {
            let value = u8::from(self.address_parts.contains(part));
            flags.push(format!("--param={name}={value}"));
        }
        flags.push(super::text::switch(
            "sanitize-address-use-after-scope",
            self.address_parts.contains(AddressParts::USE_AFTER_SCOPE),
        ));
        flags
    }
}

/// The checks that `-fsanitize=list` turns on, or its negation off. A check that limpide lacks is off already.
fn checks_to_switch(list: &str, on: bool) -> Option<Sanitizers> {
    let mut checks = Sanitizers::empty();
    for name in list.split(',').filter(|name| !name.is_empty()) {
        match Sanitizers::named(name) {
            Some(_) if on && name == "all" => return None,
            Some(named) => checks |= named,
            None if on => return None,
            None => {}
        }
    }
    (!list.is_empty()).then_some(checks)
}

/// The checks of a list that may be given a behaviour, which only the `possible` ones can have.
fn checks_among(possible: Sanitizers, list: &str, on: bool) -> Option<Sanitizers> {
    let mut checks = Sanitizers::empty();
    for name in list.split(',').filter(|name| !name.is_empty()) {
        match Sanitizers::named(name) {
            Some(named) if named.intersects(possible) => checks |= named & possible,
            _ if on => return None,
            _ => {}
        }
    }
    Some(checks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    fn after(flags: &str) -> Settings {
        let mut settings = Settings::default();
        for flag in flags.split(' ') {
            assert!(settings.apply(flag), "{flag}");
        }
        settings
    }

    #[test]
    fn later_flags_refine_earlier_ones() {
        let flags = "-fsanitize=undefined,address -fno-sanitize=shift-base,thread \
            -fno-sanitize-recover=null -fsanitize-trap=bool";
        let sanitizing = after(flags).sanitizing;
        for (check, action) in [
            (Sanitizers::SHIFT_BASE, None),
            (Sanitizers::FLOAT_CAST_OVERFLOW, None),
            (Sanitizers::SHIFT_EXPONENT, Some(FaultAction::Recover)),
            (Sanitizers::NULL, Some(FaultAction::Abort)),
            (Sanitizers::UNREACHABLE, Some(FaultAction::Abort)),
            (Sanitizers::ADDRESS, Some(FaultAction::Abort)),
            (Sanitizers::BOOL, Some(FaultAction::Trap)),
        ] {
            assert_eq!(sanitizing.action(check), action, "{check:?}");
        }
    }

    #[test]
    fn the_printed_flags_give_the_same_settings() {
        for flags in [
            "-fsanitize=address,bounds-strict,shift -fsanitize-recover=all --param=asan-stack=0",
            "-fsanitize=undefined -fno-sanitize=null -fsanitize-trap -fno-sanitize-recover=bounds",
            "-fsanitize=leak -fno-sanitize-address-use-after-scope",
        ] {
            let settings = after(flags);
            let printed = settings.flags_from(&[Settings::default()]);
            assert_eq!(after(&printed.join(" ")), settings, "{printed:?}");
        }
    }
}
