//! The compiler's options, and the flags that set them, in gcc's syntax.
//!
//! [`words`] cuts the arguments into flags and files, by the [`table`]; each flag then edits an [`CompilerOptions`].
//! No file and no variable of the environment is read here: a caller that has those adds what they say.

mod companions;
mod debugging;
mod idle;
mod instrumentation;
mod long_names;
mod narrow;
mod other_languages;
mod pass_commands;
mod preprocessing;
mod refused;
mod settings;
mod source;
pub mod table;
mod tolerated;
mod tools;
mod values;
pub mod words;

pub use companions::CompanionOptions;
pub use instrumentation::Instrumentation;
pub use pass_commands::PassCommand;
pub use source::{Language, SourceFile, SourceOrigin};
pub use tools::{
    DependencyOptions, LinkOptions, LinkSpecs, ListedHeaders, RuleTarget, SpecEdit, ToolOptions,
};

use crate::failure::{Failure, Result};
use limpide_c::preprocess::{PrintOptions, Standard};
use limpide_ir::{Linking, Settings, Target};
use limpide_opt::{Level, Pass};
use limpide_source::{Format, WarningOptions};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use words::CommandWord;

/// How far to take the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// `-M`.
    Dependencies,
    /// `-E`.
    Preprocessed,
    /// `-fsyntax-only`.
    Checked,
    /// `-S`.
    Assembly,
    /// `-c`.
    Object,
    Linked,
}

impl Goal {
    pub fn only_preprocesses(self) -> bool {
        matches!(self, Goal::Dependencies | Goal::Preprocessed)
    }

    pub fn needs_objects(self) -> bool {
        matches!(self, Goal::Object | Goal::Linked)
    }

    /// Of several goals, the one with the fewest steps wins.
    fn steps(self) -> u8 {
        match self {
            Goal::Dependencies => 1,
            Goal::Preprocessed => 2,
            Goal::Checked => 3,
            Goal::Assembly => 4,
            Goal::Object => 5,
            Goal::Linked => 6,
        }
    }
}

#[derive(Clone, Debug)]
pub enum CommandInput {
    Source(SourceFile),
    /// An object, a library or a linker script.
    File(PathBuf),
    /// `-l` and the other flags that go to the linker, whose order among the files matters.
    LinkerFlag(OsString),
}

/// A question about the compiler itself, answered instead of compiling.
#[derive(Clone, Debug)]
pub enum Query {
    Help,
    Passes,
    Version,
    /// The version of gcc that limpide stands in for.
    GccVersion,
    Machine,
    Multiarch,
    MultiDirectory,
    MultiLib,
    MultiOsDirectory,
    SearchFolders,
    Sysroot,
    File(String),
    Program(String),
}

#[derive(Clone, Debug)]
pub struct CompilerOptions {
    pub goal: Goal,
    pub query: Option<Query>,
    pub inputs: Vec<CommandInput>,
    /// Response files and linker scripts, which no output may replace.
    other_inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    /// `-x`, while it is in force.
    language: Option<Language>,
    pub companions: CompanionOptions,
    /// With `-###`, the flags that would compile a source as this command does.
    pub dry_run: Option<Vec<OsString>>,
    idle_flags: Vec<idle::IdleFlag>,
    narrow: Option<narrow::NarrowChoice>,

    pub c: limpide_c::Options,
    /// The time of `__DATE__` and `__TIME__` in place of the host's, in seconds since 1970.
    pub fixed_time: Option<u64>,
    /// Those of a function that its source does not change.
    pub settings: Settings,
    /// The reference build of `limpide check`: no attribute or pragma raises a function's level.
    pub ignores_own_levels: bool,
    /// Whether GNU C's products are fused with sums where no flag says. `limpide check` compares exact results.
    pub contracts: bool,
    pub fragment: limpide_ir::text::TacOptions,
    /// The values of a fragment's inputs.
    pub fragment_inputs: Vec<limpide_mini::program::GivenInput>,
    /// `-Wp,` and `-Xpreprocessor`, until the other flags have been applied.
    preprocessor_flags: Vec<OsString>,
    /// `-iprefix`, while it is in force.
    include_prefix: Option<PathBuf>,
    /// `-fwide-exec-charset=`, which can only confirm the usual one.
    wide_charset: Option<String>,
    /// `-fpreprocessed`.
    pub is_preprocessed: bool,
    /// `-fdirectives-only`.
    pub leaves_macros: bool,
    pub print: PrintOptions,
    /// `-fno-working-directory`: `-E -g` does not record where it ran.
    pub hides_directory: bool,
    pub dependencies: DependencyOptions,
    pub warnings: WarningOptions,
    pub json_diagnostics: bool,
    /// `None` leaves the choice to the caller.
    pub colour: Option<bool>,
    /// `-ftime-report`.
    pub reports_time: bool,

    pub lower: limpide_c::lower::Options,
    pub opt: limpide_opt::OptimizerOptions,
    /// `-fpasses=`, which replaces the level's list in `opt`. It is in parts, between which commands run.
    chosen_passes: Option<Vec<Vec<Pass>>>,
    /// They run before the passes of `opt`.
    pub pass_commands: Vec<PassCommand>,
    /// `-flto` or `-fno-lto`. Without either, a unit is not stored, but a link merges those that are.
    pub lto: Option<bool>,
    pub instrumentation: Instrumentation,
    pub native: limpide_native::NativeOptions,
    /// `-gz`: how debugging information is compressed.
    compression: Option<&'static str>,
    /// `-gsplit-dwarf`.
    pub splits_debug_info: bool,

    pub tools: ToolOptions,
    pub link: LinkOptions,
    pub threads: Option<usize>,
    /// The process ends after this one compilation, so its memory need not be freed.
    pub exits_soon: bool,
}

impl CompilerOptions {
    /// The options of a `cc` command line, without the program's name.
    pub fn parse(
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<CompilerOptions> {
        CompilerOptions::from_words(words::split(arguments)?)
    }

    pub fn from_words(words: Vec<CommandWord>) -> Result<CompilerOptions> {
        // The target comes first wherever it is written, since the other defaults depend on it.
        let named = words
            .iter()
            .rev()
            .find_map(|word| word.value_of(table::TARGET));
        let target = match named {
            Some(name) => values::target(&name.to_string_lossy())?,
            None => Target::HOST,
        };
        let mut options = CompilerOptions::new(target);
        options.native.flags = words
            .iter()
            .filter_map(CommandWord::for_the_record)
            .collect();
        if words
            .iter()
            .any(|word| word.value_of(table::DRY_RUN).is_some())
        {
            options.dry_run = Some(words::flags_for_compiling(&words));
        }
        for word in settings::in_order_of_effect(words) {
            word.apply(&mut options)?;
        }
        values::apply_preprocessor_flags(&mut options)?;
        preprocessing::check(&options)?;
        options.complete()?;
        Ok(options)
    }

    fn new(target: Target) -> CompilerOptions {
        CompilerOptions {
            goal: Goal::Linked,
            query: None,
            inputs: Vec::new(),
            other_inputs: Vec::new(),
            output: None,
            language: None,
            companions: CompanionOptions::default(),
            dry_run: None,
            idle_flags: Vec::new(),
            narrow: None,
            c: limpide_c::Options::new(target),
            fixed_time: None,
            settings: Settings::default_for(target),
            ignores_own_levels: false,
            contracts: true,
            fragment: limpide_ir::text::TacOptions::default(),
            fragment_inputs: Vec::new(),
            preprocessor_flags: Vec::new(),
            include_prefix: None,
            wide_charset: None,
            is_preprocessed: false,
            leaves_macros: false,
            print: PrintOptions::default(),
            hides_directory: false,
            dependencies: DependencyOptions::default(),
            warnings: WarningOptions::default(),
            json_diagnostics: false,
            colour: None,
            reports_time: false,
            lower: limpide_c::lower::Options::default(),
            opt: limpide_opt::OptimizerOptions::new(Level::O0),
            chosen_passes: None,
            pass_commands: Vec::new(),
            lto: None,
            instrumentation: Instrumentation::default(),
            native: limpide_native::NativeOptions::default(),
            compression: None,
            splits_debug_info: false,
            tools: ToolOptions::default(),
            link: LinkOptions::default(),
            threads: None,
            exits_soon: false,
        }
    }

    /// Adds what follows from the flags together.
    fn complete(&mut self) -> Result {
        pass_commands::complete(self)?;
        instrumentation::complete(self)?;
        narrow::complete(self)?;
        self.c.placement.keeps_constants &= self.settings.level == Level::O0;
        // A name is the library's in all of a merged program or in none, but each function keeps its settings.
        if self.lto == Some(true) && !self.c.ordinary_names.is_empty() {
            self.settings.builtins = false;
        }
        if self.splits_debug_info && !self.target().is_native() {
            let triple = self.target().triple();
            return Err(Failure::new(format_args!(
                "'-gsplit-dwarf' is not supported on {triple}"
            )));
        }
        self.lower.optimize = self.settings.level != Level::O0 || self.has_passes();
        self.lower.limits_left_shifts = self.c.preprocessor.dialect.standard >= Standard::C99;
        self.c.settings = self.settings;
        self.fragment.settings = self.settings;
        self.settings.check(self.target()).map_err(Failure::new)?;
        let is_for_kernel = self.settings.code_model == limpide_ir::CodeModel::Kernel;
        if is_for_kernel && self.linking() != Linking::FixedExecutable {
            let failure = Failure::new("'-mcmodel=kernel' cannot make position-independent code");
            return Err(failure.help("add -fno-PIE"));
        }
        if self.goal == Goal::Dependencies {
            self.warnings.apply("-w");
        }
        self.native.verify = self.opt.verify;
        self.link.flushes_subnormals = self.settings.allows_unsafe_math();
        self.link.sanitizers = self.settings.sanitizing.reporting();
        self.complete_assembler_flags()?;
        self.lower.debug_info = self.native.debug;
        self.c.preprocessor.records_macros =
            self.native.dwarf.detail == limpide_dwarf::Detail::Macros;
        Ok(())
    }

    /// Only the assembler can follow its flags, so with one that matters, compiled code goes through it too.
    fn complete_assembler_flags(&mut self) -> Result {
        let target = self.target();
        if target.is_native()
            && let Some(format) = self.compression
        {
            let flag = format!("--compress-debug-sections={format}");
            if self.native.debug {
                self.tools.assembler_flags.push(flag.clone().into());
            }
            self.link.debug_compression = Some(flag);
        }
        let significant = self
            .tools
            .assembler_flags
            .iter()
            .find(|&flag| flag != "--noexecstack");
        if !target.is_native()
            && let Some(flag) = significant
        {
            let message = format!(
                "{} has no assembler to take '{}'",
                target.triple(),
                flag.display()
            );
            return Err(Failure::new(message));
        }
        self.native.assembly = self.goal == Goal::Assembly || significant.is_some();
        Ok(())
    }

    /// The options that take a source to an earlier goal, for `-save-temps`.
    pub fn for_intermediate(&self, source: &SourceFile, goal: Goal) -> CompilerOptions {
        let mut options = self.clone();
        // The code may name a companion, such as the file of its counts.
        let name = self.companion_path(source, "");
        options.companions = CompanionOptions {
            prefix: Some(PathBuf::new()),
            base: Some(name),
            ..CompanionOptions::default()
        };
        options.inputs = vec![CommandInput::Source(source.clone())];
        options.stop_at(goal);
        options.native.assembly = true;
        options.print = PrintOptions::default();
        options.exits_soon = false;
        options
    }

    /// Whether the command line asks for any pass.
    pub fn has_passes(&self) -> bool {
        !self.opt.passes.is_empty() || !self.pass_commands.is_empty()
    }

    pub fn target(&self) -> Target {
        self.c.target
    }

    pub fn linking(&self) -> Linking {
        let macros = &self.c.preprocessor;
        if macros.pic == 0 {
            Linking::FixedExecutable
        } else if macros.pie == 0 || self.link.shared {
            // Unlike gcc's, `-shared` without `-fPIC` gives code that links.
            Linking::SharedLibrary
        } else {
            Linking::PositionIndependentExecutable
        }
    }

    pub fn diagnostic_format(&self) -> Format {
        if self.json_diagnostics {
            Format::Json
        } else if self.colour == Some(true) {
            Format::Colour
        } else {
            Format::Plain
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &SourceFile> {
        self.inputs.iter().filter_map(|input| match input {
            CommandInput::Source(source) => Some(source),
            _ => None,
        })
    }

    /// The objects, libraries and linker scripts among the inputs.
    pub fn linker_files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().filter_map(|input| match input {
            CommandInput::File(path) => Some(path.as_path()),
            _ => None,
        })
    }

    /// Every file that the command line names as an input.
    pub fn input_paths(&self) -> impl Iterator<Item = &Path> {
        let named = self.inputs.iter().filter_map(|input| match input {
            CommandInput::Source(source) => source.file(),
            CommandInput::File(path) => Some(path.as_path()),
            CommandInput::LinkerFlag(_) => None,
        });
        let preprocessor = &self.c.preprocessor;
        let others = preprocessor
            .forced_includes
            .iter()
            .chain(&preprocessor.macro_files)
            .chain(&self.other_inputs);
        named.chain(others.map(PathBuf::as_path))
    }

    fn add_file(&mut self, path: PathBuf) -> Result {
        if path == Path::new("-") {
            self.add_source(SourceOrigin::Stdin, self.language.unwrap_or(Language::C));
        } else if let Some(chosen) = self.language {
            self.add_source(SourceOrigin::File(path), chosen);
        } else if let Some(language) = Language::of(&path)? {
            self.add_source(SourceOrigin::File(path), language);
        } else {
            self.inputs.push(CommandInput::File(path));
        }
        Ok(())
    }

    fn add_text(&mut self, text: OsString) {
        self.add_source(
            SourceOrigin::Text(text),
            self.language.unwrap_or(Language::Mini),
        );
    }

    fn add_source(&mut self, origin: SourceOrigin, language: Language) {
        self.inputs
            .push(CommandInput::Source(SourceFile { origin, language }));
    }

    fn stop_at(&mut self, goal: Goal) {
        if goal.steps() < self.goal.steps() {
            self.goal = goal;
        }
    }

    fn pass_to_linker(&mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) {
        self.inputs.extend(
            flags
                .into_iter()
                .map(|flag| CommandInput::LinkerFlag(flag.into())),
        );
    }
}

/// The refusal of a value that is not among `choices`.
fn not_one_of(what: &str, value: &str, choices: &str) -> Failure {
    Failure::new(format_args!("unsupported {what} '{value}'"))
        .help(format_args!("the choices are {choices}"))
}
