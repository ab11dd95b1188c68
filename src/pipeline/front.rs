//! The front ends: from text to three-address code.

use super::provenance::{self, Provenance};
use super::{Compilation, discard};
use crate::failure::{self, Failure, Result};
use crate::options::{Goal, Language, Origin};
use crate::toolchain::Part;
use limpide_analysis::{UninitializedRead, uninitialized_reads};
use limpide_c::preprocess::InputKind;
use limpide_c::tree::Unit;
use limpide_ir::{Function, Module, text, verify_module};
use limpide_source::{Diagnostic, Loc, Names, Sources, Stage, Text, Warning};
use std::borrow::Cow;
use std::mem::take;

impl<'a> Compilation<'a> {
    /// The text that `-E` prints.
    pub(super) fn preprocess(&mut self) -> Result<Vec<u8>> {
        let text = self.source.read()?;
        if !self.source.language.has_preprocessor() {
            return Ok(text);
        }
        let mut preprocessor = limpide_c::preprocessor(
            self.source.name(),
            text,
            &self.c_options(),
            take(&mut self.diagnostics),
        );
        let mut printed = failure::guard("in the preprocessor", || {
            Ok(preprocessor.print(self.options.print))
        })?;
        self.sources = take(&mut preprocessor.sources);
        self.diagnostics = take(&mut preprocessor.diagnostics);
        self.headers = take(&mut preprocessor.dependencies);
        discard(preprocessor, self.options);
        if self.options.native.debug
            && !self.options.hides_directory
            && self.source.language == Language::C
        {
            provenance::record_directory(&mut printed, &self.options.native.directory);
        }
        self.clock.lap("preprocess");
        self.check_c().map(|()| printed)
    }

    /// Preprocesses, parses and checks C.
    pub fn parse_c(&mut self) -> Result<(Unit, Names)> {
        self.diagnostics.report_missing_checks();
        let (text, options, diagnostics) = (
            self.source.read()?,
            self.c_options(),
            take(&mut self.diagnostics),
        );
        if self.source.language == Language::PreprocessedC {
            self.provenance = Provenance::read(&text);
        }
        let mut parsed = failure::guard("in the C parser", || {
            Ok(limpide_c::parse(
                self.source.name(),
                text,
                &options,
                diagnostics,
            ))
        })?;
        (self.sources, self.diagnostics, self.headers) =
            (parsed.sources, parsed.diagnostics, parsed.dependencies);
        self.clock.lap("preprocess and parse");
        self.follow_levels(
            parsed
                .unit
                .functions
                .iter_mut()
                .map(|function| &mut function.settings),
        );
        self.check_c().map(|()| (parsed.unit, parsed.names))
    }

    pub fn lower_c(&mut self, unit: &Unit, names: Names) -> Result<Module> {
        self.lower_c_with(unit, names, self.lower_options())
    }

    pub(super) fn lower_c_with(
        &mut self,
        unit: &Unit,
        names: Names,
        options: limpide_c::lower::Options,
    ) -> Result<Module> {
        let module = self.new_module(names);
        let lowered = failure::guard("in lowering", || {
            Ok(limpide_c::lower::lower(unit, module, options))
        })?;
        let module = lowered.map_err(|errors| self.reject(errors))?;
        self.clock.lap("lower");
        module
            .functions
            .iter()
            .for_each(|func| self.warn_of_uninitialized(&module, func));
        self.check_c()?;
        self.verified(module)
    }

    /// The warnings about C that need dataflow, and so come after lowering.
    pub(super) fn warn_of_uninitialized(&mut self, module: &Module, func: &Function) {
        let warnings = [Warning::Uninitialized, Warning::MaybeUninitialized];
        if !warnings
            .into_iter()
            .any(|warning| self.diagnostics.is_enabled(warning))
        {
            return;
        }
        for UninitializedRead { var, read, branch } in uninitialized_reads(func) {
            let name = func.vars[var]
                .name
                .map(|name| module.names.text(name))
                .unwrap_or_default();
            let (warning, verb) = if branch.is_some() {
                (warnings[1], "may be")
            } else {
                (warnings[0], "is")
            };
            let message = format!("'{name}' {verb} used before it is given a value");
            let mut diagnostic =
                Diagnostic::warning(warning, Stage::Semantic, func.loc(read), message);
            if let Some(branch) = branch {
                diagnostic = diagnostic.note(
                    func.loc(branch),
                    "one outcome of this test leads there without a value",
                );
            }
            self.diagnostics.report(
                &self.sources,
                diagnostic.help("initialize it in its declaration"),
            );
        }
    }

    /// Mini or three-address code, as it was written. It needs [`Self::complete`] before it can run.
    pub fn translate_small_language(&mut self) -> Result<Module> {
        let text = Text::new(self.source.read()?);
        let start = self.add_main_file(&text)?;
        let (target, linking) = (self.options.target(), self.options.linking());
        let parsed = if self.source.language == Language::Mini {
            let options = self.mini_options();
            limpide_mini::compile(&self.sources, &text, start, target, linking, &options).map(
                |lowered| {
                    self.slot_places = lowered.slot_places;
                    lowered
                        .warning
                        .into_iter()
                        .for_each(|warning| self.diagnostics.report(&self.sources, warning));
                    let mut module = lowered.module;
                    module.settings = self.options.settings;
                    for func in &mut module.functions {
                        func.settings = module.settings;
                    }
                    module
                },
            )
        } else {
            text::parse(&text, start, target, linking, &self.options.fragment)
        };
        let mut module = parsed.map_err(|errors| self.reject(errors))?;
        self.follow_levels(module.functions.iter_mut().map(|func| &mut func.settings));
        self.check_settings(&module)?;
        self.clock.lap("parse");
        self.verified(module)
    }

    /// Three-address code may give a function the settings of another target.
    fn check_settings(&mut self, module: &Module) -> Result {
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

    pub(super) fn add_main_file(&mut self, text: &Text) -> Result<Loc> {
        let name = self.source.name().to_string_lossy();
        let too_large = || {
            Failure::new(format_args!(
                "'{name}' is larger than {} bytes",
                Sources::MAX_BYTES
            ))
        };
        self.sources.add(&name, text.clone()).ok_or_else(too_large)
    }

    pub(super) fn mini_options(&self) -> limpide_mini::Options {
        let fragment = matches!(self.source.origin, Origin::Text(_));
        limpide_mini::Options {
            fragment,
            live_out: self.options.fragment.live_out.clone(),
        }
    }

    /// C, Mini or three-address code, as far as the code that the passes get.
    pub fn translate(&mut self) -> Result<Module> {
        match self.source.language {
            Language::Mini | Language::Tac => self
                .translate_small_language()
                .and_then(|it| self.complete(it)),
            _ => self
                .parse_c()
                .and_then(|(unit, names)| self.lower_c(&unit, names)),
        }
    }

    /// Adds a fragment's `main`, the stack checks and the run-time support.
    pub fn complete(&mut self, mut module: Module) -> Result<Module> {
        let written = module.functions.len();
        limpide_mini::program::complete(&mut module, &self.options.fragment_inputs)
            .map_err(|it| self.reject(it))?;
        for func in &mut module.functions[written..] {
            func.settings = module.settings;
        }
        self.verified(module)
    }

    /// A `.s` or `.S` file.
    pub(super) fn assemble_source(&mut self) -> Result<Vec<u8>> {
        let text = self.preprocess()?;
        if self.options.goal < Goal::Object {
            return Ok(text);
        }
        let mut flags = Vec::new();
        for folder in &self.options.c.preprocessor.paths.user {
            flags.extend(["-I".into(), folder.into()]);
        }
        if self.options.native.debug {
            flags.push("--gdwarf-4".into());
            for (old, new) in &self.options.native.prefix_map {
                flags.extend(["--debug-prefix-map".into(), format!("{old}={new}").into()]);
            }
        }
        let file = self
            .source
            .file()
            .filter(|_| self.source.language == Language::Assembly);
        self.options.toolchain.assemble(&text, file, &flags)
    }

    pub(super) fn new_module(&self, names: Names) -> Module {
        Module {
            settings: self.options.settings,
            ..Module::new(self.options.target(), self.options.linking(), names)
        }
    }

    pub(super) fn c_options(&self) -> Cow<'a, limpide_c::Options> {
        let mut options = Cow::Borrowed(&self.options.c);
        match self.source.language {
            Language::PreprocessedC => {
                options.to_mut().preprocessor.input = InputKind::Preprocessed
            }
            Language::AssemblyWithMacros => {
                options.to_mut().preprocessor.input = InputKind::Assembly
            }
            _ => {}
        }
        options
    }

    /// Fails if the C front end found errors, and names the usual cause of a missing standard header.
    pub(super) fn check_c(&self) -> Result {
        if !self.diagnostics.has_errors() {
            return Ok(());
        }
        let settings = &self.options.c.preprocessor;
        let wants_library =
            !settings.paths.no_standard && !settings.freestanding && !self.options.json_diagnostics;
        let has_library = || {
            settings
                .paths
                .standard
                .iter()
                .any(|folder| folder.join("stdio.h").exists())
        };
        let is_fatal = self.diagnostics.is_stopped();
        Err(if is_fatal && wants_library && !has_library() {
            self.options.toolchain.missing(Part::Library, "stdio.h")
        } else {
            Failure::REPORTED
        })
    }

    fn verified(&mut self, module: Module) -> Result<Module> {
        if self.options.opt.verify {
            verify_module(&module).map_err(|error| Failure::internal("in lowering", error))?;
            self.clock.lap("verify");
        }
        Ok(module)
    }
}
