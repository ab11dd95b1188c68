//! Settings as gcc's flags spell them, for the command line and for the strings of attributes and pragmas.

use super::{
    AsmSyntax, CodeModel, Contraction, GuardKind, GuardRegister, LocalFill, PatchableEntry,
    Settings, SignReturn, SignedOverflow, StackProtector, Thunk, TlsDialect, ZeroRegisters,
};
use crate::Target;

/// The words for the values of one setting.
pub type Spellings<T> = &'static [(&'static str, T)];

pub const STACK_PROTECTORS: Spellings<StackProtector> = &[
    ("-fno-stack-protector", StackProtector::None),
    ("-fstack-protector-explicit", StackProtector::Explicit),
    ("-fstack-protector", StackProtector::Buffers),
    ("-fstack-protector-strong", StackProtector::Strong),
    ("-fstack-protector-all", StackProtector::All),
];

pub const SIGN_RETURNS: Spellings<SignReturn> = &[
    ("none", SignReturn::Never),
    ("non-leaf", SignReturn::WhenSaved),
    ("all", SignReturn::Always),
];

pub const ZERO_REGISTERS: Spellings<ZeroRegisters> = &[
    ("skip", ZeroRegisters::Skip),
    ("used-gpr-arg", ZeroRegisters::UsedGeneralArguments),
    ("used-gpr", ZeroRegisters::UsedGeneral),
    ("used-arg", ZeroRegisters::UsedArguments),
    ("used", ZeroRegisters::Used),
    ("all-gpr-arg", ZeroRegisters::AllGeneralArguments),
    ("all-gpr", ZeroRegisters::AllGeneral),
    ("all-arg", ZeroRegisters::AllArguments),
    ("all", ZeroRegisters::All),
];

pub const THUNKS: Spellings<Thunk> = &[
    ("keep", Thunk::Keep),
    ("thunk", Thunk::Shared),
    ("thunk-inline", Thunk::Inline),
    ("thunk-extern", Thunk::External),
];

pub const CODE_MODELS: Spellings<CodeModel> = &[
    ("tiny", CodeModel::Tiny),
    ("small", CodeModel::Small),
    ("kernel", CodeModel::Kernel),
    ("medium", CodeModel::Medium),
    ("large", CodeModel::Large),
];

pub const ASM_SYNTAXES: Spellings<AsmSyntax> =
    &[("att", AsmSyntax::Standard), ("intel", AsmSyntax::Intel)];

/// The first three are x86-64's words, and the last two AArch64's. `default` is for three-address code.
pub const TLS_DIALECTS: Spellings<Option<TlsDialect>> = &[
    ("default", None),
    ("gnu", Some(TlsDialect::Traditional)),
    ("gnu2", Some(TlsDialect::Descriptors)),
    ("trad", Some(TlsDialect::Traditional)),
    ("desc", Some(TlsDialect::Descriptors)),
];

/// `default` is for three-address code, here and in the next list.
pub const GUARD_KINDS: Spellings<GuardKind> = &[
    ("default", GuardKind::Usual),
    ("global", GuardKind::Global),
    ("tls", GuardKind::PerThread),
];

pub const GUARD_REGISTERS: Spellings<GuardRegister> = &[
    ("default", GuardRegister::Usual),
    ("fs", GuardRegister::Fs),
    ("gs", GuardRegister::Gs),
    ("sp_el0", GuardRegister::SpEl0),
    ("tpidr_el0", GuardRegister::TpidrEl0),
    ("tpidrro_el0", GuardRegister::TpidrroEl0),
    ("tpidr_el1", GuardRegister::TpidrEl1),
    ("tpidr_el2", GuardRegister::TpidrEl2),
    ("tpidr_el3", GuardRegister::TpidrEl3),
];

/// Reuse is a permission, so `named_vars` need not be told from `none`.
pub const STACK_REUSES: Spellings<bool> = &[("all", true), ("none", false), ("named_vars", false)];

pub const LOCAL_FILLS: Spellings<LocalFill> = &[
    ("uninitialized", LocalFill::Uninitialized),
    ("zero", LocalFill::Zero),
    ("pattern", LocalFill::Pattern),
];

/// In gcc 12, `on` fuses nothing. `default` is for three-address code, which must be able to say each setting.
pub const CONTRACTIONS: Spellings<Contraction> = &[
    ("off", Contraction::Off),
    ("on", Contraction::Off),
    ("fast", Contraction::Fast),
    ("default", Contraction::ByLanguage),
];

/// Finds a setting that `-fNAME` turns on and `-fno-NAME` turns off.
pub type SwitchField = fn(&mut Settings) -> &mut bool;

pub const SWITCHES: Spellings<SwitchField> = &[
    ("rounding-math", |it| &mut it.float.rounding),
    ("signaling-nans", |it| &mut it.float.signaling),
    ("strict-aliasing", |it| &mut it.strict_aliasing),
    ("builtin", |it| &mut it.builtins),
    ("delete-null-pointer-checks", |it| &mut it.null_is_no_object),
    ("inline", |it| &mut it.inline),
    ("vect-cost-model", |it| &mut it.weigh_vectors),
    ("tree-loop-vectorize", |it| &mut it.vectorize),
    ("tree-slp-vectorize", |it| &mut it.vectorize_blocks),
    ("optimize-sibling-calls", |it| &mut it.sibling_calls),
    ("jump-tables", |it| &mut it.jump_tables),
    ("store-merging", |it| &mut it.merge_accesses),
    ("plt", |it| &mut it.plt),
    ("conserve-stack", |it| &mut it.conserves_stack),
    ("align-loops", |it| &mut it.machine.aligns_loops),
    ("align-jumps", |it| &mut it.machine.aligns_jumps),
    ("shrink-wrap", |it| &mut it.shrink_wrap),
    ("reorder-functions", |it| &mut it.reorder_functions),
    ("reorder-blocks-and-partition", |it| {
        &mut it.partition_blocks
    }),
    ("stack-clash-protection", |it| {
        &mut it.protections.probe_stack
    }),
];

/// The greatest value of `-falign-functions=`.
const MAX_FUNCTION_ALIGN: u32 = 1 << 16;

pub fn value_of<T: Copy>(spellings: Spellings<T>, word: &str) -> Option<T> {
    let &(_, value) = spellings.iter().find(|&&(known, _)| known == word)?;
    Some(value)
}

/// `NAME` and true, or for `no-NAME`, `NAME` and false.
pub fn split_negation(option: &str) -> (&str, bool) {
    match option.strip_prefix("no-") {
        Some(name) => (name, false),
        None => (option, true),
    }
}

impl Settings {
    /// The settings of a command line without flags.
    pub fn default_for(target: Target) -> Settings {
        let mut settings = Settings::default();
        if target.description().wants_unwind_tables {
            settings.apply_unwind_switch("unwind-tables", true);
        }
        settings.fit_to(target);
        settings
    }

    /// Turns off what has no meaning on the target.
    fn fit_to(&mut self, target: Target) {
        self.float.trapping &= target.description().has_float_exceptions;
        self.exceptions &= target.unwinds();
    }

    /// Follows one of gcc's flags, and tells whether it is a setting for this target, with a valid value.
    pub fn apply_flag(&mut self, flag: &str, target: Target) -> bool {
        let mut changed = *self;
        if changed.try_flag(flag, target).is_none() {
            return false;
        }
        *self = changed;
        self.fit_to(target);
        true
    }

    /// Gives `None` for a flag that it does not take, and may then have followed a part of it.
    fn try_flag(&mut self, flag: &str, target: Target) -> Option<()> {
        if let Some(level) = flag.strip_prefix("-O") {
            return self.apply_level(level);
        }
        if let Some(protector) = value_of(STACK_PROTECTORS, flag) {
            self.protections.stack_protector = protector;
            return Some(());
        }
        if let Some(size) = flag.strip_prefix("--param=ssp-buffer-size=") {
            self.protections.smallest_buffer = size.parse().ok()?;
            return Some(());
        }
        if let Some(parameter) = flag.strip_prefix("--param=") {
            let (name, value) = parameter.split_once('=')?;
            return self.sanitizing.apply_parameter(name, value);
        }
        if let Some(option) = flag.strip_prefix("-m") {
            return (target.description().apply_option)(self, option);
        }
        let option = flag.strip_prefix("-f")?;
        if split_negation(option).0.starts_with("sanitize") {
            return self.sanitizing.apply(option);
        }
        if let Some(register) = option.strip_prefix("fixed-") {
            self.fix_register(target.register_named(register)?, target);
            return Some(());
        }
        match option.split_once('=') {
            Some((name, value)) => self.apply_value(name, value, target),
            None => self.apply_switch(option, target),
        }
    }

    /// Keeps the allocator from a register. The stack pointer needs no keeping.
    fn fix_register(&mut self, number: u8, target: Target) {
        if !target.is_stack_pointer(number) {
            self.machine.fixed_registers |= 1 << number;
        }
    }

    /// `-fNAME` or `-fno-NAME`.
    fn apply_switch(&mut self, option: &str, target: Target) -> Option<()> {
        let (name, on) = split_negation(option);
        if let Some(field) = value_of(SWITCHES, name) {
            *field(self) = on;
            return Some(());
        }
        match name {
            "wrapv" => self.choose_overflow(SignedOverflow::Wraps, on),
            "strict-overflow" => self.choose_overflow(SignedOverflow::Wraps, !on),
            "trapv" => self.choose_overflow(SignedOverflow::Traps, on),
            "omit-frame-pointer" => self.keep_frame_pointer = !on,
            "tree-vectorize" => {
                self.vectorize = on;
                self.vectorize_blocks = on;
            }
            "align-functions" => self.function_align = if on { 16 } else { 1 },
            "cf-protection" if on => self.apply_value(name, "full", target)?,
            // One setting stands for several of gcc's, so denying any of them denies it.
            "inline-functions" | "inline-small-functions" | "inline-functions-called-once" => {
                self.inline_unhinted &= on;
            }
            "ipa-cp"
            | "ipa-sra"
            | "ipa-pure-const"
            | "ipa-modref"
            | "ipa-reference"
            | "ipa-reference-addressable" => {
                self.interprocedural &= on;
            }
            "dse" | "tree-dse" => self.remove_dead_stores &= on,
            "crossjumping" | "tree-tail-merge" => self.merge_tails &= on,
            "tree-switch-conversion" => self.jump_tables &= on,
            _ if name.starts_with("builtin-") && !on => self.builtins = false,
            _ => {
                return self
                    .apply_math_switch(name, on)
                    .or_else(|| self.apply_unwind_switch(name, on));
            }
        }
        Some(())
    }

    fn choose_overflow(&mut self, behaviour: SignedOverflow, on: bool) {
        if on {
            self.signed_overflow = behaviour;
        } else if self.signed_overflow == behaviour {
            self.signed_overflow = SignedOverflow::Undefined;
        }
    }

    /// `-fNAME=VALUE`.
    fn apply_value(&mut self, name: &str, value: &str, target: Target) -> Option<()> {
        let protections = &mut self.protections;
        match name {
            "align-functions" => self.function_align = function_alignment(value)?,
            // The back end has its own idea of how much to align, so only 1 says something else.
            "align-loops" => self.machine.aligns_loops = function_alignment(value)? > 1,
            "align-jumps" => self.machine.aligns_jumps = function_alignment(value)? > 1,
            "patchable-function-entry" => self.patchable_entry = patchable_entry(value)?,
            "stack-reuse" => self.reuses_stack = value_of(STACK_REUSES, value)?,
            "fp-contract" => self.contraction = value_of(CONTRACTIONS, value)?,
            "zero-call-used-regs" => protections.zero_registers = value_of(ZERO_REGISTERS, value)?,
            "trivial-auto-var-init" => protections.local_fill = value_of(LOCAL_FILLS, value)?,
            "cf-protection"
                if target.description().abilities.shadow_stack
                    && matches!(value, "full" | "branch" | "return" | "none") =>
            {
                protections.track_branches = matches!(value, "full" | "branch");
                protections.shadow_stack = matches!(value, "full" | "return");
            }
            "cf-protection" if value == "none" => {}
            "vect-cost-model"
                if matches!(value, "unlimited" | "dynamic" | "cheap" | "very-cheap") =>
            {
                self.weigh_vectors = value != "unlimited"
            }
            _ => return None,
        }
        Some(())
    }

    /// Refuses what the target cannot do.
    pub fn check(&self, target: Target) -> Result<(), String> {
        let protections = &self.protections;
        let can = &target.description().abilities;
        let guards_stack = !matches!(
            protections.stack_protector,
            StackProtector::None | StackProtector::Explicit
        );
        let signs_return = protections.sign_return != SignReturn::Never;
        let has_call_thunks = protections.indirect_branch != Thunk::Keep;
        let has_return_thunks = protections.function_return != Thunk::Keep;
        let is_patchable = self.patchable_entry.count != 0;
        #[rustfmt::skip]
        let limits = [
            ("-fstack-protector", guards_stack, can.stack_protector),
            ("-fstack-clash-protection", protections.probe_stack, can.probe_stack),
            ("-fcf-protection", protections.track_branches, can.track_branches),
            ("-fcf-protection", protections.shadow_stack, can.shadow_stack),
            ("-mbranch-protection", signs_return, can.sign_return),
            ("-mindirect-branch", has_call_thunks, can.thunks),
            ("-mfunction-return", has_return_thunks, can.thunks),
            ("-fpatchable-function-entry", is_patchable, can.patchable_entry),
            ("-mgeneral-regs-only", self.general_registers_only, can.general_registers_only),
            ("naked", self.is_naked, can.naked_functions),
            ("-masm=intel", self.asm_syntax == AsmSyntax::Intel, can.intel_syntax),
            ("no_caller_saved_registers", self.saves_all_registers, can.saves_all_registers),
        ];
        for (name, is_asked, is_possible) in limits {
            if is_asked && !is_possible {
                return Err(format!("'{name}' is not supported on {}", target.triple()));
            }
        }
        let are_thunks_external = [protections.indirect_branch, protections.function_return]
            .iter()
            .all(|thunk| matches!(thunk, Thunk::Keep | Thunk::External));
        // A thunk returns to where no call came from, which is what a shadow stack stops.
        if !are_thunks_external && protections.shadow_stack {
            return Err("'-mindirect-branch' and '-mfunction-return' are not compatible with '-fcf-protection'".into());
        }
        let jumps_to_thunks = [protections.indirect_branch, protections.function_return]
            .iter()
            .any(|thunk| matches!(thunk, Thunk::Shared | Thunk::External));
        if jumps_to_thunks && self.code_model == CodeModel::Large {
            return Err(
                "with '-mcmodel=large' a thunk may be out of reach, so only 'thunk-inline' will do"
                    .into(),
            );
        }
        target.check_fixed_registers(self)?;
        (target.description().check_settings)(self)?;
        self.sanitizing.check(target)
    }
}

/// Reads `N[:M[:N2[:M2]]]`. The numbers after the first allow less alignment where it is dear, and need not be used.
fn function_alignment(value: &str) -> Option<u32> {
    let numbers: Vec<u32> = value
        .split(':')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    if numbers.len() > 4 || numbers.iter().any(|&number| number > MAX_FUNCTION_ALIGN) {
        return None;
    }
    Some(if numbers[0] == 0 {
        16
    } else {
        numbers[0].next_power_of_two()
    })
}

/// Reads the value of `-mstack-protector-guard-offset=`.
pub fn guard_offset(value: &str) -> Option<i32> {
    match value.strip_prefix("0x") {
        Some(digits) => i32::from_str_radix(digits, 16).ok(),
        None => value.parse().ok(),
    }
}

/// Reads `N[,M]`.
fn patchable_entry(value: &str) -> Option<PatchableEntry> {
    let (count, before) = value.split_once(',').unwrap_or((value, "0"));
    let entry = PatchableEntry {
        count: count.parse().ok()?,
        before: before.parse().ok()?,
    };
    (entry.before <= entry.count).then_some(entry)
}
