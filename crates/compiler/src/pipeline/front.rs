//! The front ends: from text to three-address code.

use super::Compilation;
use super::line_markers::{self, OriginalNames};
use crate::failure::{self, Failure, Result};
use crate::options::{Language, SourceOrigin};
use limpide_c::tree::Unit;
use limpide_ir::text::TacOptions;
use limpide_ir::{Module, text, verify_module};
use limpide_source::{Diagnostic, Loc, Names, Sources, Stage, Text};
use std::mem::take;

impl Compilation<'_> {
    /// C, Mini or three-address code, as far as the code that the passes get.
    pub fn translate(&mut self) -> Result<Module> {
        if self.source.language.is_small() {
            let module = self.translate_small_language()?;
            self.complete(module)
        } else {
            let (unit, names) = self.parse_c()?;
            self.lower_c(&unit, names)
        }
    }

    /// The text that `-E` prints.
    pub(super) fn preprocess(&mut self) -> Result<Vec<u8>> {
        let text = self.read_source()?;
        let has_macros_left =
            self.source.language == Language::PreprocessedC && self.options.leaves_macros;
        if !self.source.language.has_preprocessor() && !has_macros_left {
            return Ok(text);
        }
        let diagnostics = take(&mut self.diagnostics);
        let mut preprocessor =
            limpide_c::preprocessor(self.source.name(), text, &self.c_options(), diagnostics);
        let mut printed = failure::guard("in the preprocessor", || {
            Ok(preprocessor.print(self.options.print_options(self.source)))
        })?;
        self.header_tree = preprocessor.take_header_tree();
        self.sources = take(&mut preprocessor.sources);
        self.diagnostics = take(&mut preprocessor.diagnostics);
        self.headers = take(&mut preprocessor.dependencies);
        self.discard(preprocessor);
        let records_directory = self.options.native.debug && !self.options.hides_directory;
        if records_directory && self.source.language == Language::C {
            line_markers::record_directory(&mut printed, &self.options.native.dwarf.directory);
        }
        self.stopwatch.lap("preprocess");
        self.check_c()?;
        Ok(printed)
    }

    /// Preprocesses, parses and checks C.
    pub(crate) fn parse_c(&mut self) -> Result<(Unit, Names)> {
        self.diagnostics.report_missing_checks();
        let text = self.read_source()?;
        if self.source.language == Language::PreprocessedC || self.options.is_preprocessed {
            self.original_names = OriginalNames::read(&text);
        }
        let options = self.c_options();
        let diagnostics = take(&mut self.diagnostics);
        let mut parsed = failure::guard("in the C parser", || {
            Ok(limpide_c::parse(
                self.source.name(),
                text,
                &options,
                diagnostics,
            ))
        })?;
        self.sources = parsed.sources;
        self.diagnostics = parsed.diagnostics;
        self.headers = parsed.dependencies;
        self.header_tree = parsed.header_tree;
        self.macros = parsed.macros;
        self.stopwatch.lap("preprocess and parse");
        for function in &mut parsed.unit.functions {
            self.follow_level(&mut function.settings);
            if parsed.forbids_contraction {
                function.settings.contraction = limpide_ir::Contraction::Off;
            }
        }
        self.check_c()?;
        self.analyse_flow(&parsed.unit, &parsed.names)?;
        Ok((parsed.unit, parsed.names))
    }

    pub(crate) fn lower_c(&mut self, unit: &Unit, names: Names) -> Result<Module> {
        self.lower_c_with(unit, names, self.lower_options())
    }

    pub(crate) fn lower_c_with(
        &mut self,
        unit: &Unit,
        names: Names,
        options: limpide_c::lower::Options,
    ) -> Result<Module> {
        let module = self.new_module(names);
        let lowered = failure::guard("in lowering", || {
            Ok(limpide_c::lower::lower(
                unit,
                module,
                options,
                self.file_names(),
            ))
        })?;
        let mut module = lowered.map_err(|errors| self.reject(errors))?;
        self.stopwatch.lap("lower");
        self.instrument(&mut module)?;
        self.verified(module)
    }

    pub(super) fn file_names(&self) -> limpide_c::lower::FileNames<'_> {
        limpide_c::lower::FileNames {
            sources: &self.sources,
            prefix_map: &self.options.c.preprocessor.prefix_map,
        }
    }

    /// The options of the C front end, with what depends on the source and on the host.
    pub(crate) fn c_options(&self) -> limpide_c::Options {
        let mut options = self.options.c.clone();
        options.preprocessor.files = self.host.files();
        options.preprocessor.epoch = self.options.fixed_time.unwrap_or_else(|| self.host.now());
        options.preprocessor.input = self.options.input_kind(self.source);
        options
    }

    /// Fails if the C front end found errors, and names the usual cause of a missing standard header.
    pub(super) fn check_c(&self) -> Result {
        if !self.diagnostics.has_errors() {
            return Ok(());
        }
        let is_fatal = self.diagnostics.is_stopped();
        if is_fatal && !self.options.json_diagnostics && self.lacks_c_library() {
            return Err(self.host.missing_library(self.options));
        }
        Err(Failure::REPORTED)
    }

    fn lacks_c_library(&self) -> bool {
        let options = &self.options.c.preprocessor;
        if options.paths.no_standard || options.freestanding {
            return false;
        }
        let files = self.host.files();
        options
            .paths
            .standard
            .iter()
            .all(|folder| files.status(&folder.join("stdio.h")).is_none())
    }

    /// Mini or three-address code, as it was written. It needs [`Self::complete`] before it can run.
    pub(crate) fn translate_small_language(&mut self) -> Result<Module> {
        self.translate_small_language_with(&self.options.fragment)
    }

    pub(crate) fn translate_small_language_with(
        &mut self,
        tac_options: &TacOptions,
    ) -> Result<Module> {
        let text = Text::new(self.read_source()?);
        let start = self.add_main_file(&text)?;
        let mut module = if self.source.language == Language::Mini {
            self.translate_mini(&text, start)?
        } else {
            let options = self.options;
            text::parse(
                &text,
                start,
                options.target(),
                options.linking(),
                tac_options,
            )
            .map_err(|errors| self.reject(errors))?
        };
        for func in &mut module.functions {
            self.follow_level(&mut func.settings);
        }
        self.check_settings(&module)?;
        self.stopwatch.lap("parse");
        self.verified(module)
    }

    fn translate_mini(&mut self, text: &Text, start: Loc) -> Result<Module> {
        let target = self.options.target();
        let linking = self.options.linking();
        let lowered = limpide_mini::compile(
            &self.sources,
            text,
            start,
            target,
            linking,
            &self.mini_options(),
        )
        .map_err(|errors| self.reject(errors))?;
        self.slot_places = lowered.slot_places;
        if let Some(warning) = lowered.warning {
            self.diagnostics.report(&self.sources, warning);
        }
        let mut module = lowered.module;
        module.settings = self.options.settings;
        for func in &mut module.functions {
            func.settings = module.settings;
        }
        Ok(module)
    }

    pub(crate) fn mini_options(&self) -> limpide_mini::MiniOptions {
        limpide_mini::MiniOptions {
            fragment: matches!(self.source.origin, SourceOrigin::Text(_)),
            live_out: self.options.fragment.live_out.clone(),
        }
    }

    /// Three-address code may give a function the settings of another target.
    pub(super) fn check_settings(&mut self, module: &Module) -> Result {
        for func in &module.functions {
            if let Err(message) = func.settings.check(module.target) {
                let at = func
                    .all_insts()
                    .next()
                    .map_or(Loc::NONE, |first| func.loc(first));
                let message = format!("in function '{}', {message}", module.name_of(func.global));
                return Err(self.reject([Diagnostic::error(Stage::Semantic, at, message)]));
            }
        }
        Ok(())
    }

    /// Makes a program of Mini or three-address code. With pass commands, that waits for [`Self::optimize`].
    pub(crate) fn complete(&mut self, mut module: Module) -> Result<Module> {
        self.instrument(&mut module)?;
        if self.options.pass_commands.is_empty() {
            self.add_support(&mut module)?;
        } else {
            self.awaits_completion = true;
        }
        self.verified(module)
    }

    /// Adds a fragment's `main`, the stack checks and the run-time support.
    pub(super) fn add_support(&mut self, module: &mut Module) -> Result {
        let written = module.functions.len();
        limpide_mini::program::complete(module, &self.options.fragment_inputs)
            .map_err(|errors| self.reject(errors))?;
        for func in &mut module.functions[written..] {
            func.settings = module.settings;
        }
        spill_results(module);
        Ok(())
    }

    pub(crate) fn add_main_file(&mut self, text: &Text) -> Result<Loc> {
        self.add_file(&self.source.name().to_string_lossy(), text)
    }

    pub(super) fn add_file(&mut self, name: &str, text: &Text) -> Result<Loc> {
        let too_large = || {
            Failure::new(format_args!(
                "'{name}' is larger than {} bytes",
                Sources::MAX_BYTES
            ))
        };
        self.sources.add(name, text.clone()).ok_or_else(too_large)
    }

    pub(super) fn new_module(&self, names: Names) -> Module {
        let mut module = Module::new(self.options.target(), self.options.linking(), names);
        module.settings = self.options.settings;
        module.contracts = self.options.contracts && !self.options.c.preprocessor.dialect.strict;
        module
    }

    pub(super) fn verified(&mut self, module: Module) -> Result<Module> {
        if self.options.opt.verify {
            verify_module(&module).map_err(|error| Failure::internal("in lowering", error))?;
            self.stopwatch.lap("verify");
        }
        Ok(module)
    }
}

/// Text may give a function more results than the target has registers for.
pub(super) fn spill_results(module: &mut Module) {
    let target = module.target;
    limpide_opt::return_through_memory(module, |types| {
        limpide_native::results_fit_registers(target, types)
    });
}
