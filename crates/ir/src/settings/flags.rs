//! Settings as gcc's flags spell them, for the command line and for the strings of attributes and pragmas.

use super::catalog::ARM_ASSEMBLY_EXTENSIONS;
use super::{
    Features, LocalFill, PatchableEntry, Settings, SignReturn, SignedOverflow, StackProtector,
    Thunk, ZeroRegisters,
};
use crate::Target;

/// The words for the values of one setting.
pub type Words<T> = &'static [(&'static str, T)];

pub const STACK_PROTECTORS: Words<StackProtector> = &[
    ("-fno-stack-protector", StackProtector::None),
    ("-fstack-protector-explicit", StackProtector::Explicit),
    ("-fstack-protector", StackProtector::Buffers),
    ("-fstack-protector-strong", StackProtector::Strong),
    ("-fstack-protector-all", StackProtector::All),
];

pub const SIGN_RETURNS: Words<SignReturn> = &[
    ("none", SignReturn::Never),
    ("non-leaf", SignReturn::WhenSaved),
    ("all", SignReturn::Always),
];

pub const ZERO_REGISTERS: Words<ZeroRegisters> = &[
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

pub const THUNKS: Words<Thunk> = &[
    ("keep", Thunk::Keep),
    ("thunk", Thunk::Shared),
    ("thunk-inline", Thunk::Inline),
    ("thunk-extern", Thunk::External),
];

pub const LOCAL_FILLS: Words<LocalFill> = &[
    ("uninitialized", LocalFill::Uninitialized),
    ("zero", LocalFill::Zero),
    ("pattern", LocalFill::Pattern),
];

/// A setting that `-fNAME` turns on and `-fno-NAME` turns off.
pub type Switch = (&'static str, fn(&mut Settings) -> &mut bool);

pub const SWITCHES: &[Switch] = &[
    ("rounding-math", |it| &mut it.float.rounding),
    ("strict-aliasing", |it| &mut it.strict_aliasing),
    ("builtin", |it| &mut it.builtins),
    ("delete-null-pointer-checks", |it| &mut it.null_is_no_object),
    ("inline", |it| &mut it.inline),
    ("tree-vectorize", |it| &mut it.vectorize),
    ("optimize-sibling-calls", |it| &mut it.sibling_calls),
    ("jump-tables", |it| &mut it.jump_tables),
    ("store-merging", |it| &mut it.merge_accesses),
    ("plt", |it| &mut it.plt),
    ("shrink-wrap", |it| &mut it.shrink_wrap),
    ("stack-clash-protection", |it| {
        &mut it.protections.probe_stack
    }),
];

/// The greatest value of `-falign-functions=`.
const MAX_FUNCTION_ALIGN: u32 = 1 << 16;

fn value_of<T: Copy>(words: Words<T>, word: &str) -> Option<T> {
    words.iter().find(|row| row.0 == word).map(|row| row.1)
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
        // On AArch64, as in gcc, both flags for unwind tables must be denied.
        if target == Target::AArch64 {
            settings.apply_unwind_switch("unwind-tables", true);
        }
        settings.fit_to(target);
        settings
    }

    /// WebAssembly has no floating-point exceptions, and nothing there unwinds the stack.
    fn fit_to(&mut self, target: Target) {
        if target == Target::Wasm32 {
            self.float.trapping = false;
            self.exceptions = false;
        }
    }

    /// Follows one of gcc's flags, and tells whether it is a setting for this target, with a valid value.
    pub fn apply_flag(&mut self, flag: &str, target: Target) -> bool {
        let mut changed = *self;
        let outcome = if let Some(level) = flag.strip_prefix("-O") {
            changed.apply_level(level)
        } else if let Some(protector) = value_of(STACK_PROTECTORS, flag) {
            changed.protections.stack_protector = protector;
            Some(())
        } else if let Some(size) = flag.strip_prefix("--param=ssp-buffer-size=") {
            size.parse()
                .ok()
                .map(|size| changed.protections.smallest_buffer = size)
        } else if let Some(option) = flag.strip_prefix("-f") {
            match option.split_once('=') {
                Some((name, value)) => changed.apply_value(name, value, target),
                None => changed.apply_switch(option, target),
            }
        } else if let Some(option) = flag.strip_prefix("-m") {
            match target {
                Target::X86_64 => changed.apply_x86_option(option),
                Target::AArch64 => changed.apply_arm_option(option),
                Target::Wasm32 => None,
            }
        } else {
            None
        };
        if outcome.is_some() {
            *self = changed;
            self.fit_to(target);
        }
        outcome.is_some()
    }

    /// `-fNAME` or `-fno-NAME`.
    fn apply_switch(&mut self, option: &str, target: Target) -> Option<()> {
        let (name, on) = split_negation(option);
        if let Some((_, field)) = SWITCHES.iter().find(|row| row.0 == name) {
            *field(self) = on;
            return Some(());
        }
        match name {
            "wrapv" => self.choose_overflow(SignedOverflow::Wraps, on),
            "strict-overflow" => self.choose_overflow(SignedOverflow::Wraps, !on),
            "trapv" => self.choose_overflow(SignedOverflow::Traps, on),
            "omit-frame-pointer" => self.keep_frame_pointer = !on,
            "tree-loop-vectorize" => self.vectorize = on,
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
            "patchable-function-entry" => self.patchable_entry = patchable_entry(value)?,
            "zero-call-used-regs" => protections.zero_registers = value_of(ZERO_REGISTERS, value)?,
            "trivial-auto-var-init" => protections.local_fill = value_of(LOCAL_FILLS, value)?,
            "cf-protection"
                if target == Target::X86_64
                    && matches!(value, "full" | "branch" | "return" | "none") =>
            {
                protections.track_branches = matches!(value, "full" | "branch");
                protections.shadow_stack = matches!(value, "full" | "return");
            }
            "cf-protection" if value == "none" => {}
            _ => return None,
        }
        Some(())
    }

    fn apply_x86_option(&mut self, option: &str) -> Option<()> {
        match option.split_once('=') {
            Some(("arch", name)) => self.features = Features::of_processor(name, Target::X86_64)?,
            Some(("indirect-branch", kind)) => {
                self.protections.indirect_branch = value_of(THUNKS, kind)?
            }
            Some(("function-return", kind)) => {
                self.protections.function_return = value_of(THUNKS, kind)?
            }
            // Floats are computed in SSE2's registers or not at all.
            None if matches!(option, "general-regs-only" | "no-sse" | "no-sse2") => {
                self.general_registers_only = true
            }
            None if matches!(option, "sse" | "sse2") => self.general_registers_only = false,
            None if self.features.apply(option, Target::X86_64) => {
                self.general_registers_only &= !Features::needs_vector_registers(option);
            }
            _ => return None,
        }
        Some(())
    }

    fn apply_arm_option(&mut self, option: &str) -> Option<()> {
        match option.split_once('=') {
            Some(("arch", value)) => {
                let (name, extensions) = value.split_at(value.find('+').unwrap_or(value.len()));
                self.features = Features::of_processor(name, Target::AArch64)?;
                self.apply_arm_extensions(extensions)?;
            }
            Some(("branch-protection", kinds)) => self.apply_branch_protection(kinds)?,
            Some(("sign-return-address", scope)) => {
                self.protections.sign_return = value_of(SIGN_RETURNS, scope)?
            }
            None if option == "general-regs-only" => self.general_registers_only = true,
            // There gcc keeps a frame pointer by default, so this flag alone asks for one in every function.
            None if option == "no-omit-leaf-frame-pointer" => self.keep_frame_pointer = true,
            _ => return None,
        }
        Some(())
    }

    /// A list such as `+crc+nolse`.
    pub(super) fn apply_arm_extensions(&mut self, list: &str) -> Option<()> {
        for extension in list.split('+').skip(1) {
            let name = extension.strip_prefix("no").unwrap_or(extension);
            match extension {
                "nofp" | "nosimd" => self.general_registers_only = true,
                "fp" | "simd" => {}
                "nothing" => self.features = Features::default(),
                "lse" => _ = self.features.apply("lse", Target::AArch64),
                "nolse" => _ = self.features.apply("no-lse", Target::AArch64),
                _ if ARM_ASSEMBLY_EXTENSIONS
                    .split(' ')
                    .any(|known| known == name) => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn apply_branch_protection(&mut self, kinds: &str) -> Option<()> {
        let protections = &mut self.protections;
        protections.track_branches = false;
        protections.sign_return = SignReturn::Never;
        let kinds = match kinds {
            "none" => return Some(()),
            "standard" => "pac-ret+bti",
            _ => kinds,
        };
        for kind in kinds.split('+') {
            match kind {
                "bti" => protections.track_branches = true,
                "pac-ret" => protections.sign_return = SignReturn::WhenSaved,
                "leaf" if protections.sign_return != SignReturn::Never => {
                    protections.sign_return = SignReturn::Always
                }
                _ => return None,
            }
        }
        Some(())
    }

    /// Refuses what the target cannot do.
    pub fn check(&self, target: Target) -> Result<(), String> {
        let protections = &self.protections;
        let x86: &[Target] = &[Target::X86_64];
        let native: &[Target] = &[Target::X86_64, Target::AArch64];
        let limits = [
            (
                protections.stack_protector > StackProtector::Explicit,
                "-fstack-protector",
                native,
            ),
            (protections.probe_stack, "-fstack-clash-protection", native),
            (protections.track_branches, "-fcf-protection", native),
            (protections.shadow_stack, "-fcf-protection", x86),
            (
                protections.sign_return != SignReturn::Never,
                "-mbranch-protection",
                &[Target::AArch64],
            ),
            (
                protections.indirect_branch != Thunk::Keep,
                "-mindirect-branch",
                x86,
            ),
            (
                protections.function_return != Thunk::Keep,
                "-mfunction-return",
                x86,
            ),
            (
                self.patchable_entry.count != 0,
                "-fpatchable-function-entry",
                native,
            ),
            (self.general_registers_only, "-mgeneral-regs-only", native),
            (self.saves_all_registers, "no_caller_saved_registers", x86),
        ];
        for (is_asked, name, targets) in limits {
            if is_asked && !targets.contains(&target) {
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
        Ok(())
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

/// Reads `N[,M]`.
fn patchable_entry(value: &str) -> Option<PatchableEntry> {
    let (count, before) = value.split_once(',').unwrap_or((value, "0"));
    let entry = PatchableEntry {
        count: count.parse().ok()?,
        before: before.parse().ok()?,
    };
    (entry.before <= entry.count).then_some(entry)
}
