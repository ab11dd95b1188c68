//! The compiler's command line, in gcc's syntax.
//!
//! [`words`] cuts the arguments into flags and files, by the [`table`]; each flag then edits an [`Options`].

mod settings;
mod source;
pub mod table;
mod tolerated;
mod values;
pub mod words;

pub use source::{Language, Origin, Source};

use crate::failure::{Failure, Result};
use crate::files;
use crate::toolchain::{LinkOptions, Toolchain};
use limpide_c::preprocess::PrintOptions;
use limpide_ir::{Linking, Settings, Target};
use limpide_opt::{Level, Pass};
use limpide_source::{Format, WarningOptions};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use words::Word;

/// How far to take the inputs. Of several, the earliest stage wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

#[derive(Clone, Debug)]
pub enum Input {
    Source(Source),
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

/// What to write for `make` about the headers that a unit read.
#[derive(Clone, Debug, Default)]
pub struct DependencyOptions {
    pub wanted: bool,
    pub without_system: bool,
    pub phony_headers: bool,
    pub file: Option<PathBuf>,
    /// Already quoted for `make`.
    pub targets: Vec<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub goal: Goal,
    pub query: Option<Query>,
    pub inputs: Vec<Input>,
    /// Response files and linker scripts, which no output may replace.
    other_inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    /// `-x`, while it is in force.
    language: Option<Language>,

    pub c: limpide_c::Options,
    /// Those of a function that its source does not change.
    pub settings: Settings,
    /// The reference build of `limpide check`: no attribute or pragma raises a function's level.
    pub ignores_own_levels: bool,
    pub fragment: limpide_ir::text::Options,
    /// The values of a fragment's inputs.
    pub fragment_inputs: Vec<(String, i32)>,
    /// `-Wp,` and `-Xpreprocessor`, until the other flags have been applied.
    preprocessor_flags: Vec<OsString>,
    pub print: PrintOptions,
    /// `-fno-working-directory`: `-E -g` does not record where it ran.
    pub hides_directory: bool,
    pub dependencies: DependencyOptions,
    pub warnings: WarningOptions,
    pub json_diagnostics: bool,
    /// Without a choice, there is colour on a terminal.
    colour: Option<bool>,

    pub lower: limpide_c::lower::Options,
    pub opt: limpide_opt::Options,
    /// `-fpasses=`, which replaces the level's list in `opt`.
    chosen_passes: Option<Vec<Pass>>,
    pub native: limpide_native::Options,
    /// `-gz`: how debugging information is compressed.
    compression: Option<&'static str>,

    pub toolchain: Toolchain,
    pub link: LinkOptions,
    pub threads: Option<usize>,
    /// The process ends after this one compilation, so its memory need not be freed.
    pub exits_soon: bool,
}

impl Options {
    /// The options of a `cc` command line, without the program's name.
    pub fn parse(arguments: Vec<OsString>) -> Result<Options> {
        let (arguments, mut words) = words::expand_response_files(arguments)?;
        words.extend(words::split(arguments)?);
        Options::from_words(words)
    }

    pub fn from_words(words: Vec<Word>) -> Result<Options> {
        // The target comes first wherever it is written, since the other defaults depend on it.
        let named = words
            .iter()
            .rev()
            .find_map(|word| word.value_of(table::TARGET));
        let mut options = Options::new(named.map_or(Ok(Target::HOST), |name| {
            values::target(&name.to_string_lossy())
        })?);
        options.native.flags = words.iter().filter_map(Word::for_the_record).collect();
        for word in settings::in_order_of_effect(words) {
            word.apply(&mut options)?;
        }
        values::apply_preprocessor_flags(&mut options)?;
        options.check_preprocessor_flags()?;
        options.complete()?;
        Ok(options)
    }

    fn new(target: Target) -> Options {
        Options {
            goal: Goal::Linked,
            query: None,
            inputs: Vec::new(),
            other_inputs: Vec::new(),
            output: None,
            language: None,
            c: limpide_c::Options::new(target),
            settings: Settings::default_for(target),
            ignores_own_levels: false,
            fragment: limpide_ir::text::Options::default(),
            fragment_inputs: Vec::new(),
            preprocessor_flags: Vec::new(),
            print: PrintOptions::default(),
            hides_directory: false,
            dependencies: DependencyOptions::default(),
            warnings: WarningOptions::default(),
            json_diagnostics: false,
            colour: None,
            lower: limpide_c::lower::Options::default(),
            opt: limpide_opt::Options::new(Level::O0),
            chosen_passes: None,
            native: limpide_native::Options::default(),
            compression: None,
            toolchain: Toolchain::new(target),
            link: LinkOptions::default(),
            threads: None,
            exits_soon: false,
        }
    }

    /// Refuses what would otherwise be ignored or misread.
    fn check_preprocessor_flags(&self) -> Result {
        let DependencyOptions {
            wanted,
            phony_headers,
            file,
            targets,
            ..
        } = &self.dependencies;
        if self.c.preprocessor.allow_missing_headers && self.goal != Goal::Dependencies {
            return Err(Failure::new("'-MG' needs -M or -MM"));
        }
        let has_preprocessor = self
            .sources()
            .any(|source| source.language.has_preprocessor());
        if has_preprocessor && !*wanted && (*phony_headers || file.is_some() || !targets.is_empty())
        {
            return Err(Failure::new(
                "-MF, -MT, -MQ and -MP need -M, -MM, -MD or -MMD",
            ));
        }
        if self
            .c
            .preprocessor
            .paths
            .user
            .iter()
            .any(|folder| folder == Path::new("-"))
        {
            return Err(Failure::new("'-I-' is not supported")
                .help("name the folders before it with -iquote"));
        }
        Ok(())
    }

    /// Adds what the environment says, and what follows from the flags together.
    fn complete(&mut self) -> Result {
        let preprocessor = &mut self.c.preprocessor;
        preprocessor.epoch = env::var("SOURCE_DATE_EPOCH")
            .ok()
            .map(|text| values::epoch(&text))
            .transpose()?
            .unwrap_or_else(|| {
                std::time::UNIX_EPOCH
                    .elapsed()
                    .map_or(0, |time| time.as_secs())
            });
        preprocessor.files = std::sync::Arc::new(files::Disk);

        let paths = &mut preprocessor.paths;
        for (variable, folders) in [
            ("CPATH", &mut paths.user),
            ("C_INCLUDE_PATH", &mut paths.system),
        ] {
            let list = env::var_os(variable).filter(|list| !list.is_empty());
            folders.extend(list.iter().flat_map(env::split_paths).map(|folder| {
                if folder == Path::new("") {
                    ".".into()
                } else {
                    folder
                }
            }));
        }
        let sysroot = self.toolchain.sysroot.as_deref().unwrap_or(Path::new("/"));
        let named = [
            &mut paths.quote,
            &mut paths.user,
            &mut paths.system,
            &mut paths.after,
        ];
        for folder in named.into_iter().flatten() {
            if let Ok(inside) = folder
                .strip_prefix("=")
                .or_else(|_| folder.strip_prefix("$SYSROOT"))
            {
                *folder = sysroot.join(inside);
            }
        }
        paths.standard = self.toolchain.include_folders();

        self.lower.fold_constants = self.chosen_passes.is_none();
        self.opt.are_chosen = self.chosen_passes.is_some();
        self.opt.passes = self
            .chosen_passes
            .take()
            .unwrap_or_else(|| limpide_opt::passes_of(self.settings.level));
        self.lower.optimize = self.settings.level != Level::O0 || !self.opt.passes.is_empty();
        self.c.settings = self.settings;
        self.fragment.settings = self.settings;
        self.settings.check(self.target()).map_err(Failure::new)?;
        if self.goal == Goal::Dependencies {
            self.warnings.apply("-w");
        }
        self.native.verify = self.opt.verify;
        self.link.flushes_subnormals = self.settings.allows_unsafe_math();
        self.complete_assembler_flags()?;
        self.lower.debug_info = self.native.debug;
        if self.native.debug {
            self.native.directory = working_directory().to_string_lossy().into_owned();
        }
        Ok(())
    }

    /// Only the assembler can follow its flags, so with one that matters, compiled code goes through it too.
    fn complete_assembler_flags(&mut self) -> Result {
        let is_wasm = self.target() == Target::Wasm32;
        if let Some(format) = self.compression.filter(|_| !is_wasm) {
            let flag = format!("--compress-debug-sections={format}");
            if self.native.debug {
                self.toolchain.assembler_flags.push(flag.clone().into());
            }
            self.link.debug_compression = Some(flag);
        }
        let wanted = self
            .toolchain
            .assembler_flags
            .iter()
            .find(|&flag| flag != "--noexecstack");
        if let Some(flag) = wanted.filter(|_| is_wasm) {
            return Err(Failure::new(format_args!(
                "wasm32-wasi has no assembler to take '{}'",
                flag.display()
            )));
        }
        self.native.assembly = self.goal == Goal::Assembly || wanted.is_some();
        Ok(())
    }

    pub fn target(&self) -> Target {
        self.toolchain.target
    }

    pub fn linking(&self) -> Linking {
        match (self.c.preprocessor.pic, self.c.preprocessor.pie) {
            (0, _) => Linking::FixedExecutable,
            (_, 0) => Linking::SharedLibrary,
            // Unlike gcc's, `-shared` without `-fPIC` gives code that links.
            _ if self.link.shared => Linking::SharedLibrary,
            _ => Linking::PositionIndependentExecutable,
        }
    }

    pub fn diagnostic_format(&self) -> Format {
        let on_terminal =
            || anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
        match self.json_diagnostics {
            true => Format::Json,
            false if self.colour.unwrap_or_else(on_terminal) => Format::Colour,
            false => Format::Plain,
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(source) => Some(source),
            _ => None,
        })
    }

    /// Every file that the command line names as an input.
    pub fn input_paths(&self) -> impl Iterator<Item = &Path> {
        let named = self.inputs.iter().filter_map(|input| match input {
            Input::Source(source) => source.file(),
            Input::File(path) => Some(path.as_path()),
            Input::LinkerFlag(_) => None,
        });
        let preprocessor = &self.c.preprocessor;
        let others = preprocessor
            .forced_includes
            .iter()
            .chain(&preprocessor.macro_files)
            .chain(&self.other_inputs);
        named.chain(others.map(PathBuf::as_path))
    }

    /// Refuses an output that the command line names as an input, or that standard input comes from.
    pub fn check_output(&self, output: &Path) -> Result {
        let stdin = self
            .sources()
            .any(|source| source.origin == Origin::Stdin)
            .then_some(Path::new("/dev/stdin"));
        files::check_distinct(output, self.input_paths().chain(stdin))
    }

    fn add_file(&mut self, path: PathBuf) -> Result {
        let is_stdin = path == Path::new("-");
        let language = match self.language {
            None if is_stdin => Some(Language::C),
            None => Language::of(&path)?,
            chosen => chosen,
        };
        let origin = if is_stdin {
            Origin::Stdin
        } else {
            Origin::File
        };
        self.inputs.push(match language {
            Some(language) => Input::Source(Source {
                path,
                origin,
                language,
            }),
            None => Input::File(path),
        });
        Ok(())
    }

    fn add_text(&mut self, text: OsString) {
        let language = self.language.unwrap_or(Language::Mini);
        self.inputs.push(Input::Source(Source {
            path: "<command line>".into(),
            origin: Origin::Text(text),
            language,
        }));
    }

    fn stop_at(&mut self, goal: Goal) {
        self.goal = self.goal.min(goal);
    }

    fn pass_to_linker(&mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) {
        self.inputs
            .extend(flags.into_iter().map(|flag| Input::LinkerFlag(flag.into())));
    }
}

/// The shell's name for the working directory if it is right, since `-ffile-prefix-map=$PWD=.` must match it.
fn working_directory() -> PathBuf {
    let real = env::current_dir().unwrap_or_default();
    let named = env::var_os("PWD")
        .map(PathBuf::from)
        .filter(|named| named.is_absolute());
    named
        .filter(|named| named.canonicalize().is_ok_and(|resolved| resolved == real))
        .unwrap_or(real)
}

/// The refusal of a value that is not among `choices`.
fn not_one_of(what: &str, value: &str, choices: &str) -> Failure {
    Failure::new(format_args!("unsupported {what} '{value}'"))
        .help(format_args!("the choices are {choices}"))
}
