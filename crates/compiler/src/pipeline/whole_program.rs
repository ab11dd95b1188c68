//! The two ends of `-flto`: storing a unit in the middle of its passes, and compiling the units that a link has merged.

use super::{Compilation, Product, is_large};
use crate::Host;
use crate::failure::{self, Failure, Result};
use crate::options::{CompilerOptions, Language, SourceFile, SourceOrigin};
use limpide_c::types::{RecordId, Types};
use limpide_ir::{Level, Module, Target};
use limpide_lto::{BackEndChoices, LinkerView, MergedProgram, SharedChoices, UnitHeader};
use limpide_native::code::Runtime;
use limpide_source::{Names, Symbol};

/// What gcc calls such a unit too, so the tools that collect sources know not to look for it.
const MERGED_NAME: &str = "<artificial>";

/// Whether a back end may call a function of this name where the code has no call.
pub fn is_called_implicitly(name: &[u8], target: Target) -> bool {
    let profiler = target.profiler().map(|profiler| profiler.name);
    let routines = Runtime::ALL.into_iter().map(Runtime::name);
    routines.chain(profiler).any(|it| it.as_bytes() == name) || name.starts_with(b"__asan_")
}

/// Makes one object of stored units. Whatever could be said of them was said when they were compiled.
pub fn compile_merged(
    units: Vec<Vec<u8>>,
    view: &dyn LinkerView,
    of_link: &CompilerOptions,
    host: &dyn Host,
) -> Result<Product> {
    let program = failure::guard("while merging units", || {
        limpide_lto::merge(units, view).map_err(|obstacle| Failure::new(obstacle.0))
    })?;
    let options = options_for(&program, of_link)?;
    let source = SourceFile {
        origin: SourceOrigin::File(MERGED_NAME.into()),
        language: Language::C,
    };
    let mut compilation = Compilation::new(&source, &options, host);
    compilation.sources = program.sources;
    let mut module = compilation.verified(program.module)?;
    let _threads = is_large(&module).then(|| host.start_threads(options.threads));
    compilation.optimize(&mut module, None)?;
    compilation.generate(module)
}

/// The passes are those of the highest level. Each function takes part in those of its own.
fn options_for(program: &MergedProgram, of_link: &CompilerOptions) -> Result<CompilerOptions> {
    let target = program.shared.target.triple();
    let mut options = CompilerOptions::parse(["--target", target, "-O2", "-w", "-c"])?;
    options.threads = of_link.threads;
    options.opt.verify = of_link.opt.verify;
    options.instrumentation.calls_profiler = program.shared.calls_profiler;

    let choices = program.back_end.clone();
    let native = &mut options.native;
    native.verify = of_link.opt.verify;
    native.initial_exec_tls = program.shared.initial_exec_tls;
    native.debug = choices.debug;
    native.dwarf = choices.dwarf;
    native.function_sections = choices.function_sections;
    native.data_sections = choices.data_sections;
    native.omits_ident = choices.omits_ident;
    native.flags = choices.flags;
    native.flags_in_section = choices.flags_in_section;
    Ok(options)
}

impl Compilation<'_> {
    /// Whether the unit's object is to carry its three-address code.
    pub(super) fn should_store(&self, module: &Module) -> bool {
        let options = self.options;
        let has_usual_passes = !options.opt.are_chosen
            && options.opt.budget.is_none()
            && options.pass_commands.is_empty();
        // The link's own flags see to these two. Any other is meant for this unit's assembly alone.
        let is_repeatable = |flag: &std::ffi::OsString| {
            flag == "--noexecstack" || flag.as_encoded_bytes().starts_with(b"--compress-debug")
        };
        options.lto == Some(true)
            && options.goal.needs_objects()
            && options.target().is_native()
            && !matches!(options.settings.level, Level::O0 | Level::Og)
            && has_usual_passes
            && options.tools.assembler_flags.iter().all(is_repeatable)
            && limpide_lto::can_store(module)
    }

    /// Like [`Self::optimize`], but stores the module when its functions are small and clean, and not yet shaped for
    /// the machine.
    pub(super) fn optimize_and_store(&mut self, module: &mut Module, types: &Types) -> Result {
        let mut early = self.optimizer_options();
        let mut late = early.clone();
        let first_prune = early.passes.iter().position(|pass| pass.name == "prune");
        late.passes = early
            .passes
            .split_off(first_prune.expect("each level prunes") + 1);

        limpide_opt::run_listed(module, &early, None).map_err(super::passes::internal_failure)?;
        self.stopwatch.lap("optimize");
        let keys = |record, names: &Names| record_key(record, types, names);
        let stored = limpide_lto::store(module, &self.sources, &keys, self.unit_header());
        self.stored_unit = Some(stored);
        self.stopwatch.lap("store for the link");
        self.optimize_with(module, late, None)?;
        Ok(())
    }

    fn unit_header(&self) -> UnitHeader {
        let options = self.options;
        let native = self.object_options();
        let mut dwarf = native.dwarf;
        // An object without debugging information must not depend on where it was made.
        if !native.debug {
            dwarf.directory.clear();
        }
        UnitHeader {
            shared: SharedChoices {
                target: options.target(),
                sanitizing: options.settings.sanitizing,
                interprocedural: options.settings.interprocedural,
                calls_profiler: options.instrumentation.calls_profiler,
                initial_exec_tls: native.initial_exec_tls,
                stack_guard: options.settings.stack_guard,
                code_model: options.settings.code_model,
                large_data_threshold: options.settings.large_data_threshold,
                tls_dialect: options.settings.tls_dialect,
            },
            back_end: BackEndChoices {
                debug: native.debug,
                dwarf,
                function_sections: native.function_sections,
                data_sections: native.data_sections,
                omits_ident: native.omits_ident,
                flags: native.flags,
                flags_in_section: native.flags_in_section,
            },
        }
    }
}

/// A struct's tag and size, and the name and place of each member. Lowering numbers structs from 1.
fn record_key(number: u16, types: &Types, names: &Names) -> Vec<u8> {
    let record = &types.records[RecordId::new(usize::from(number) - 1)];
    let text = |name: Option<Symbol>| name.map(|name| names.text(name)).unwrap_or_default();
    let mut key = format!("{} {}", text(record.tag), record.size);
    for id in record.field_ids() {
        let field = &types.fields[id];
        key += &format!(";{} {}", text(field.name), field.offset);
        if let Some(bits) = field.bits {
            key += &format!(" {} {}", bits.shift, bits.width);
        }
    }
    key.into_bytes()
}
