//! From one source file to an object: [`Compilation::run`] is the whole compiler.
//!
//! Each stage is a method, so that a view can call the same ones, stop where it likes and look in between.

pub(crate) mod back;
mod commands;
mod declarations;
mod flow_checks;
mod front;
mod instrument;
mod line_markers;
mod passes;
mod profile;
mod stack_usage;
mod stopwatch;
#[cfg(feature = "threads")]
mod threads;
pub(crate) mod whole_program;

use crate::Host;
use crate::failure::{Failure, Result};
use crate::options::{CompilerOptions, Goal, Language, SourceFile};
use limpide_c::preprocess::Dependency;
use limpide_ir::vendor::Runner;
use limpide_ir::{Function, Level, Module};
use limpide_opt::VariableNames;
use limpide_source::{Diagnostic, Diagnostics, Sources};
use line_markers::OriginalNames;
use stopwatch::Stopwatch;

/// Below this many instructions, a unit is compiled sooner than threads would pay for themselves.
const LARGE_UNIT: usize = 8_000;

/// What a source became.
#[derive(Debug)]
pub enum Product {
    /// Text or an object file, as the goal asks. It is empty if the goal was only to check.
    Finished(Vec<u8>),
    /// The goal is an object, but only an assembler can make it from this text: the user wrote some of that, or gave
    /// flags for the assembler.
    ForAssembler(Vec<u8>),
}

/// A file that tells a tool about one source.
pub struct Companion {
    pub path: std::path::PathBuf,
    pub bytes: Vec<u8>,
}

/// One source on its way through the compiler.
pub struct Compilation<'a> {
    pub source: &'a SourceFile,
    pub options: &'a CompilerOptions,
    host: &'a dyn Host,
    /// Filled by the front end.
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// Which of Mini's variables lie in which slots, until a pass renumbers those.
    pub slot_places: Vec<limpide_mini::SlotPlace>,
    pub headers: Vec<Dependency>,
    /// What `-H` prints.
    header_tree: String,
    /// For a debugger, with `-g3`.
    macros: Vec<limpide_ir::debug::MacroEvent>,
    pub companions: Vec<Companion>,
    /// With `-flto`, what [`limpide_lto::attach`] is to add to the finished object.
    pub stored_unit: Option<Vec<u8>>,
    pub stopwatch: Stopwatch,
    /// Whoever means to interpret the code says so before it is made.
    pub runner: Runner,
    /// A level that some function asks for, if its list of passes is longer than the command line's.
    raised_level: Option<Level>,
    original_names: OriginalNames,
    /// A view may need more of the names than the compiler does.
    pub(crate) variable_names: VariableNames,
    /// The code is to be made a program once the pass commands have seen it.
    awaits_completion: bool,
}

impl<'a> Compilation<'a> {
    pub fn new(source: &'a SourceFile, options: &'a CompilerOptions, host: &'a dyn Host) -> Self {
        let clock = if options.reports_time {
            host.clock()
        } else {
            None
        };
        Compilation {
            source,
            options,
            host,
            sources: Sources::default(),
            diagnostics: Diagnostics::new(options.warnings.clone()),
            slot_places: Vec::new(),
            headers: Vec::new(),
            header_tree: String::new(),
            macros: Vec::new(),
            companions: Vec::new(),
            stored_unit: None,
            stopwatch: Stopwatch::new(clock),
            runner: Runner::Processor,
            raised_level: None,
            original_names: OriginalNames::default(),
            variable_names: VariableNames::Unneeded,
            awaits_completion: false,
        }
    }

    pub fn run(&mut self) -> Result<Product> {
        let goal = self.options.goal;
        let language = self.source.language;
        if language.is_assembly() && goal.needs_objects() {
            return Ok(Product::ForAssembler(self.preprocess()?));
        }
        if language.is_assembly() || goal.only_preprocesses() {
            return Ok(Product::Finished(self.preprocess()?));
        }

        // The types of a unit that is to be stored.
        let mut types = None;
        let mut module = if language.is_small() {
            let module = self.translate_small_language()?;
            if goal == Goal::Checked {
                return Ok(Product::Finished(Vec::new()));
            }
            self.complete(module)?
        } else {
            let (unit, names) = self.parse_c()?;
            if goal == Goal::Checked || language == Language::Header {
                return Ok(Product::Finished(Vec::new()));
            }
            let needs_whole_unit = self.options.instrumentation.needs_whole_unit()
                || self
                    .options
                    .settings
                    .sanitizing
                    .has(limpide_ir::Sanitizers::ADDRESS);
            if !self.lower_options().optimize
                && self.options.target().is_native()
                && !needs_whole_unit
            {
                return self.generate_while_lowering(unit, names);
            }
            let module = self.lower_c(&unit, names)?;
            types = self.should_store(&module).then_some(unit.types);
            module
        };

        let _threads = is_large(&module).then(|| self.host.start_threads(self.options.threads));
        if let Some(types) = types {
            self.optimize_and_store(&mut module, &types)?;
        } else {
            self.optimize(&mut module, None)?;
        }
        self.generate(module)
    }

    /// What to print on standard error: the diagnostics, and the time report if one was asked for.
    pub fn messages(&self) -> String {
        let diagnostics = self
            .diagnostics
            .render(&self.sources, self.options.diagnostic_format());
        self.header_tree.clone() + &diagnostics + &self.stopwatch.report(self.source.name())
    }

    pub(crate) fn read_source(&self) -> Result<Vec<u8>> {
        self.source.read(self.host)
    }

    /// Records errors, and returns the failure that they amount to.
    pub(crate) fn reject(&mut self, errors: impl IntoIterator<Item = Diagnostic>) -> Failure {
        for error in errors {
            self.diagnostics.report(&self.sources, error);
        }
        Failure::REPORTED
    }

    /// Drops a large value, unless the end of the process is about to do it faster.
    fn discard<T>(&self, value: T) {
        if self.options.exits_soon {
            std::mem::forget(value);
        }
    }
}

fn is_large(module: &Module) -> bool {
    let size: usize = module.functions.iter().map(Function::inst_bound).sum();
    module.functions.len() > 1 && size >= LARGE_UNIT
}
