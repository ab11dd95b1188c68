//! Settings in three-address code: gcc's flags, and a few more for what gcc has no flag for.

use super::flags::{
    ASM_SYNTAXES, CODE_MODELS, CONTRACTIONS, GUARD_KINDS, GUARD_REGISTERS, LOCAL_FILLS,
    SIGN_RETURNS, STACK_PROTECTORS, STACK_REUSES, SWITCHES, Spellings, SwitchField, THUNKS,
    TLS_DIALECTS, ZERO_REGISTERS, split_negation, value_of,
};
use super::{Features, Settings, SignedOverflow};
use crate::Target;

/// Those that the command line does not take.
#[rustfmt::skip]
const OWN_SWITCHES: Spellings<SwitchField> = &[
    ("fenv-access", |it| &mut it.float.environment),
    ("inline-unhinted", |it| &mut it.inline_unhinted),
    ("interprocedural", |it| &mut it.interprocedural),
    ("remove-dead-stores", |it| &mut it.remove_dead_stores),
    ("merge-tails", |it| &mut it.merge_tails),
    ("clear-upper-halves", |it| &mut it.clears_upper_halves),
    ("general-regs-only", |it| &mut it.general_registers_only),
    ("save-all-registers", |it| &mut it.saves_all_registers),
    ("naked", |it| &mut it.is_naked),
    ("ms-bitfields", |it| &mut it.microsoft_bit_fields),
    ("b-key", |it| &mut it.protections.signs_with_b_key),
    ("track-branches", |it| &mut it.protections.track_branches),
    ("shadow-stack", |it| &mut it.protections.shadow_stack),
    ("branch-by-register", |it| &mut it.protections.branches_by_register),
    ("pad-thunk-calls", |it| &mut it.protections.pads_thunk_calls),
    ("trap-after-return", |it| &mut it.protections.traps_after_return),
    ("trap-after-jump", |it| &mut it.protections.traps_after_jump),
    ("red-zone", |it| &mut it.machine.red_zone),
    ("skip-vector-count", |it| &mut it.machine.skips_vector_count),
    ("x87", |it| &mut it.machine.x87),
    ("x87-results", |it| &mut it.machine.x87_results),
    ("mmx", |it| &mut it.machine.mmx),
    ("call-profiler", |it| &mut it.machine.profiler.is_made),
    ("call-profiler-first", |it| &mut it.machine.profiler.is_first),
    ("record-profiler-call", |it| &mut it.machine.profiler.is_recorded),
    ("nop-profiler-call", |it| &mut it.machine.profiler.is_nop),
];

const OVERFLOWS: Spellings<SignedOverflow> = &[
    ("-fno-wrapv -fno-trapv", SignedOverflow::Undefined),
    ("-fwrapv", SignedOverflow::Wraps),
    ("-ftrapv", SignedOverflow::Traps),
];

pub(crate) fn word_for<T: PartialEq>(spellings: Spellings<T>, value: T) -> &'static str {
    let row = spellings.iter().find(|(_, known)| *known == value);
    let &(word, _) = row.expect("every value has a word");
    word
}

pub(super) fn switch(name: &str, on: bool) -> String {
    if on {
        format!("-f{name}")
    } else {
        format!("-fno-{name}")
    }
}

impl Settings {
    /// Follows a flag in a function's header, and tells whether it is one of the settings.
    pub fn apply(&mut self, flag: &str) -> bool {
        if let Some(features) = flag
            .strip_prefix("-mfeatures=")
            .and_then(Features::from_list)
        {
            self.features = features;
            return true;
        }
        if let Some(mask) = flag.strip_prefix("-mfixed-registers=")
            && let Ok(mask) = mask.parse()
        {
            self.machine.fixed_registers = mask;
            return true;
        }
        let (name, on) = split_negation(flag.strip_prefix("-f").unwrap_or_default());
        if let Some(field) = value_of(OWN_SWITCHES, name) {
            *field(self) = on;
            return true;
        }
        // A header may hold the flags of any target. `Settings::check` refuses those that do not fit.
        for target in Target::ALL {
            if self.apply_flag(flag, target) {
                return true;
            }
        }
        false
    }

    /// The flags that give these settings, starting from any of `bases`.
    pub fn flags_from(&self, bases: &[Settings]) -> Vec<String> {
        let mut flags = Vec::new();
        if bases.iter().all(|base| base == self) {
            return flags;
        }
        let wanted = self.spelled();
        let mut bases = bases.to_vec();
        let mut reached: Vec<Vec<String>> = bases.iter().map(Settings::spelled).collect();
        // A flag may change another setting too, as `-ffast-math` and its parts do. The second round mends that.
        for _round in 0..2 {
            for (index, spelling) in wanted.iter().enumerate() {
                if reached.iter().all(|base| base[index] == *spelling) {
                    continue;
                }
                for flag in spelling.split(' ') {
                    for base in &mut bases {
                        base.apply(flag);
                    }
                    flags.push(flag.to_owned());
                }
                reached = bases.iter().map(Settings::spelled).collect();
            }
        }
        flags
    }

    fn spelled_machine_rules(&self) -> [String; 7] {
        let machine = &self.machine;
        let guard = &self.stack_guard;
        let or_default = |value: Option<String>| value.unwrap_or_else(|| "default".to_owned());
        let outgoing = machine.outgoing_align.ilog2();
        let incoming = or_default(machine.incoming_align.map(|it| it.ilog2().to_string()));
        let kind = word_for(GUARD_KINDS, guard.kind);
        let register = word_for(GUARD_REGISTERS, guard.register);
        let offset = or_default(guard.offset.map(|it| it.to_string()));
        let symbol = or_default(guard.symbol.map(|it| it.as_str().to_owned()));
        [
            format!("-mfixed-registers={}", machine.fixed_registers),
            format!("-mpreferred-stack-boundary={outgoing}"),
            format!("-mincoming-stack-boundary={incoming}"),
            format!("-mstack-protector-guard={kind}"),
            format!("-mstack-protector-guard-reg={register}"),
            format!("-mstack-protector-guard-offset={offset}"),
            format!("-mstack-protector-guard-symbol={symbol}"),
        ]
    }

    /// For each setting, the flags that give its value.
    fn spelled(&self) -> Vec<String> {
        let protections = &self.protections;
        let entry = self.patchable_entry;
        let unwind_tables = match self.unwind_tables {
            true => "-funwind-tables",
            false => "-fno-asynchronous-unwind-tables -fno-unwind-tables",
        };
        let mut flags = vec![
            format!("-{:?}", self.level),
            format!("-mfeatures={}", self.features.to_list()),
            match self.preferred_width {
                Some(width) => format!("-mprefer-vector-width={}", 8 * width.bytes()),
                None => "-mprefer-vector-width=default".to_owned(),
            },
            switch("fast-math", self.float.fast),
            switch("trapping-math", self.float.trapping),
            switch("math-errno", self.float.errno),
            format!("-ffp-contract={}", word_for(CONTRACTIONS, self.contraction)),
            word_for(OVERFLOWS, self.signed_overflow).to_owned(),
            format!(
                "-fstack-reuse={}",
                word_for(STACK_REUSES, self.reuses_stack)
            ),
            switch("exceptions", self.exceptions),
            unwind_tables.to_owned(),
            switch("omit-frame-pointer", !self.keep_frame_pointer),
            format!("-falign-functions={}", self.function_align),
            format!(
                "-fpatchable-function-entry={},{}",
                entry.count, entry.before
            ),
            format!("-mcmodel={}", word_for(CODE_MODELS, self.code_model)),
            format!("-masm={}", word_for(ASM_SYNTAXES, self.asm_syntax)),
            format!("-mtls-dialect={}", word_for(TLS_DIALECTS, self.tls_dialect)),
            format!("-mlarge-data-threshold={}", self.large_data_threshold),
            word_for(STACK_PROTECTORS, protections.stack_protector).to_owned(),
            format!("--param=ssp-buffer-size={}", protections.smallest_buffer),
            format!(
                "-msign-return-address={}",
                word_for(SIGN_RETURNS, protections.sign_return)
            ),
            format!(
                "-fzero-call-used-regs={}",
                word_for(ZERO_REGISTERS, protections.zero_registers)
            ),
            format!(
                "-mindirect-branch={}",
                word_for(THUNKS, protections.indirect_branch)
            ),
            format!(
                "-mfunction-return={}",
                word_for(THUNKS, protections.function_return)
            ),
            format!(
                "-ftrivial-auto-var-init={}",
                word_for(LOCAL_FILLS, protections.local_fill)
            ),
        ];
        flags.extend(self.spelled_machine_rules());
        flags.extend(self.sanitizing.spelled());
        let mut copy = *self;
        for (name, field) in SWITCHES.iter().chain(OWN_SWITCHES) {
            flags.push(switch(name, *field(&mut copy)));
        }
        flags
    }
}
