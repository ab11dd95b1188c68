//! Settings as gcc's flags spell them. The command line, `optimize` strings and three-address code share this table.

use super::{Level, LocalFill, Settings, SignReturn, SignedOverflow, StackProtector, Thunk, ZeroRegisters};

/// One setting: how to read a flag into it, and the flag that gives its value.
struct Spelling {
    apply: fn(&mut Settings, &str) -> Option<()>,
    flag: fn(&Settings) -> String,
}

/// A setting with one flag for each of its values, all after one prefix.
macro_rules! choice {
    ($($field:ident).+, $prefix:literal, $($word:literal => $value:expr),+) => {
        Spelling {
            apply: |settings, flag| {
                settings.$($field).+ = match flag.strip_prefix($prefix)? {
                    $($word => $value,)+
                    _ => return None,
                };
                Some(())
            },
            flag: |settings| {
                let words = [$(($word, $value)),+];
                let (word, _) = words.into_iter().find(|row| row.1 == settings.$($field).+).expect("every value has a word");
                format!("{}{word}", $prefix)
            },
        }
    };
}

/// A setting that is a number after a prefix.
macro_rules! number {
    ($($field:ident).+, $prefix:literal) => {
        Spelling {
            apply: |settings, flag| {
                settings.$($field).+ = flag.strip_prefix($prefix)?.parse().ok()?;
                Some(())
            },
            flag: |settings| format!("{}{}", $prefix, settings.$($field).+),
        }
    };
}

#[rustfmt::skip]
const SPELLINGS: &[Spelling] = &[
    choice!(level, "-O", "0" => Level::O0, "1" => Level::O1, "2" => Level::O2, "3" => Level::O3, "s" => Level::Os),
    choice!(general_registers_only, "-m", "general-regs-only" => true, "no-general-regs-only" => false),
    choice!(float.trapping, "-f", "trapping-math" => true, "no-trapping-math" => false),
    choice!(float.rounding, "-f", "rounding-math" => true, "no-rounding-math" => false),
    choice!(float.environment, "-f", "fenv-access" => true, "no-fenv-access" => false),
    choice!(float.fast, "-f", "fast-math" => true, "no-fast-math" => false),
    choice!(float.errno, "-f", "math-errno" => true, "no-math-errno" => false),
    choice!(signed_overflow, "-f", "strict-overflow" => SignedOverflow::Undefined, "wrapv" => SignedOverflow::Wraps,
        "trapv" => SignedOverflow::Traps),
    choice!(strict_aliasing, "-f", "strict-aliasing" => true, "no-strict-aliasing" => false),
    choice!(builtins, "-f", "builtin" => true, "no-builtin" => false),
    choice!(null_is_no_object, "-f", "delete-null-pointer-checks" => true, "no-delete-null-pointer-checks" => false),
    choice!(inline, "-f", "inline" => true, "no-inline" => false),
    choice!(vectorize, "-f", "tree-vectorize" => true, "no-tree-vectorize" => false),
    choice!(sibling_calls, "-f", "optimize-sibling-calls" => true, "no-optimize-sibling-calls" => false),
    choice!(jump_tables, "-f", "jump-tables" => true, "no-jump-tables" => false),
    choice!(exceptions, "-f", "exceptions" => true, "no-exceptions" => false),
    choice!(unwind_tables, "-f", "asynchronous-unwind-tables" => true, "no-asynchronous-unwind-tables" => false),
    choice!(keep_frame_pointer, "-f", "no-omit-frame-pointer" => true, "omit-frame-pointer" => false),
    number!(function_align, "-falign-functions="),
    Spelling {
        apply: |settings, flag| {
            let value = flag.strip_prefix("-fpatchable-function-entry=")?;
            let (count, before) = value.split_once(',').unwrap_or((value, "0"));
            let entry = super::PatchableEntry { count: count.parse().ok()?, before: before.parse().ok()? };
            (entry.before <= entry.count).then(|| settings.patchable_entry = entry)
        },
        flag: |settings| {
            let entry = settings.patchable_entry;
            format!("-fpatchable-function-entry={},{}", entry.count, entry.before)
        },
    },
    choice!(saves_all_registers, "-m", "no-caller-saved-registers" => true, "caller-saved-registers" => false),
    choice!(protections.stack_protector, "-f", "no-stack-protector" => StackProtector::None,
        "stack-protector-explicit" => StackProtector::Explicit, "stack-protector" => StackProtector::Buffers,
        "stack-protector-strong" => StackProtector::Strong, "stack-protector-all" => StackProtector::All),
    number!(protections.smallest_buffer, "--param=ssp-buffer-size="),
    choice!(protections.probe_stack, "-f", "stack-clash-protection" => true, "no-stack-clash-protection" => false),
    choice!(protections.track_branches, "-m", "track-branches" => true, "no-track-branches" => false),
    choice!(protections.shadow_stack, "-m", "shadow-stack" => true, "no-shadow-stack" => false),
    choice!(protections.sign_return, "-msign-return-address=", "none" => SignReturn::Never,
        "non-leaf" => SignReturn::WhenSaved, "all" => SignReturn::Always),
    choice!(protections.zero_registers, "-fzero-call-used-regs=", "skip" => ZeroRegisters::Skip,
        "used-gpr-arg" => ZeroRegisters::UsedGeneralArguments, "used-gpr" => ZeroRegisters::UsedGeneral,
        "used-arg" => ZeroRegisters::UsedArguments, "used" => ZeroRegisters::Used,
        "all-gpr-arg" => ZeroRegisters::AllGeneralArguments, "all-gpr" => ZeroRegisters::AllGeneral,
        "all-arg" => ZeroRegisters::AllArguments, "all" => ZeroRegisters::All),
    choice!(protections.indirect_branch, "-mindirect-branch=", "keep" => Thunk::Keep, "thunk" => Thunk::Shared,
        "thunk-inline" => Thunk::Inline, "thunk-extern" => Thunk::External),
    choice!(protections.function_return, "-mfunction-return=", "keep" => Thunk::Keep, "thunk" => Thunk::Shared,
        "thunk-inline" => Thunk::Inline, "thunk-extern" => Thunk::External),
    choice!(protections.local_fill, "-ftrivial-auto-var-init=", "uninitialized" => LocalFill::Uninitialized,
        "zero" => LocalFill::Zero, "pattern" => LocalFill::Pattern),
];

impl Settings {
    /// Follows a flag, and tells whether it is one of the settings.
    pub fn apply(&mut self, flag: &str) -> bool {
        SPELLINGS.iter().any(|spelling| (spelling.apply)(self, flag).is_some())
    }

    /// The flags that give these settings, starting from any of `bases`.
    pub fn flags_from(&self, bases: &[Settings]) -> Vec<String> {
        let mut flags = Vec::new();
        if bases.iter().all(|base| base == self) {
            return flags;
        }
        for spelling in SPELLINGS {
            let flag = (spelling.flag)(self);
            if bases.iter().any(|base| (spelling.flag)(base) != flag) {
                flags.push(flag);
            }
        }
        flags
    }
}
