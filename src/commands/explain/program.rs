//! The page of a program. It is compiled once as asked, once without passes, once as written, and once for each other target.

use super::host::NotingHost;
use super::input::KeptInput;
use super::{ExplainArguments, Explanation};
use crate::commands::{interpret, show};
use crate::{command_line, files};
use limpide_compiler::failure::{self, Failure, Result};
use limpide_compiler::options::words::{self, CommandWord};
use limpide_compiler::options::{CompilerOptions, SourceFile};
use limpide_compiler::{Compilation, Inspection, obstacle};
use limpide_ir::Target;
use limpide_views::page::{MOST_REGISTERS_AS_WRITTEN, Page, Recording};
use limpide_views::{Document, Lens, Request, Stage};
use std::io::BufReader;
use std::path::PathBuf;

#[derive(Clone)]
struct Inspector<'a> {
    source: &'a SourceFile,
    host: &'a NotingHost,
    request: Request,
}

struct Inspected<'a> {
    compilation: Compilation<'a>,
    documents: Vec<Document>,
    outcome: Result,
}

pub fn explain(
    arguments: &ExplainArguments,
    source: &SourceFile,
    options: &CompilerOptions,
    words: &[CommandWord],
    input: &KeptInput,
) -> Result<Explanation> {
    if let Some(reason) = obstacle(Stage::Tac, source, options, &Request::default()) {
        return Err(Failure::misuse(format_args!(
            "'{}' has no stages to explain",
            source.name().display()
        ))
        .help(reason));
    }
    let mut page = Page::new(format!(
        "{}, -{:?}",
        options.target().triple(),
        options.settings.level
    ));
    if arguments.as_written {
        page.open_as_written();
    }
    let host = NotingHost::default();
    let file = source.name().to_string_lossy();
    page.add_file(&file, source.read(&host)?);

    let request = Request {
        function: arguments.function.clone(),
        steps: true,
        physical_lines: true,
        ..Request::default()
    };
    let inspector = Inspector {
        source,
        host: &host,
        request,
    };
    let stages: Vec<_> = Stage::all()
        .filter(|&stage| obstacle(stage, source, options, &Request::default()).is_none())
        .collect();
    let Inspected {
        compilation,
        documents,
        outcome,
    } = inspector.inspect_as_far_as_possible(options, &stages);
    files::say(compilation.messages());
    let outcome = match outcome {
        Err(failure) if failure.status == Failure::MISUSE => return Err(failure),
        outcome => outcome,
    };
    page.set_diagnostics(
        inspector.lens(&compilation, &file),
        &compilation.diagnostics,
    );
    let headers = add_own_headers(&mut page, &compilation)?;

    for stage in stages {
        if documents.iter().all(|document| document.stage != stage) {
            page.excuse(&stage.to_string(), &stopped(&compilation, &outcome));
        }
    }
    for document in documents {
        let mut part = document.stage.to_string();
        if document.stage.analyzes_code() && options.has_passes() {
            part += ".optimized";
        }
        page.add_document(&part, &document);
    }
    if outcome.is_ok() {
        inspector.add_other_compilations(&mut page, options, words)?;
        if arguments.trace {
            inspector.add_run(&mut page, options, arguments, input);
        } else {
            page.excuse(
                "run",
                "No run was recorded. Write the page again with --trace to get one.",
            );
        }
    }
    Ok(Explanation {
        page,
        headers,
        missing: host.missing_paths(),
        outcome,
    })
}

/// Adds the text of the headers that are not the system's, and returns their paths.
fn add_own_headers(page: &mut Page, compilation: &Compilation) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for header in &compilation.headers {
        if !header.system && header.path != compilation.source.name() {
            page.add_file(&header.path.to_string_lossy(), files::read(&header.path)?);
            paths.push(header.path.clone());
        }
    }
    Ok(paths)
}

fn without_passes(options: &CompilerOptions) -> CompilerOptions {
    let mut plain = options.clone();
    plain.opt.passes.clear();
    plain.pass_commands.clear();
    plain
}

/// The options of the command line, had it named `target` last.
fn options_for(target: Target, words: &[CommandWord]) -> Result<CompilerOptions> {
    let added = if target.is_native() {
        words::split(["--target", target.triple()])?
    } else {
        words::split(show::WASI)?
    };
    command_line::from_words([words, &added].concat())
}

/// Why a compilation did not reach a stage.
fn stopped(compilation: &Compilation, outcome: &Result) -> String {
    let diagnostics = compilation
        .diagnostics
        .render(&compilation.sources, limpide_source::Format::Plain);
    let failure = outcome
        .as_ref()
        .err()
        .map_or(String::new(), Failure::to_string);
    format!("The compilation stopped before this stage.\n\n{diagnostics}{failure}")
}

impl<'a> Inspector<'a> {
    fn inspect<'o>(&self, options: &'o CompilerOptions, stages: Vec<Stage>) -> Inspected<'o>
    where
        'a: 'o,
    {
        let mut compilation = Compilation::new(self.source, options, self.host);
        let mut inspection = Inspection::new(self.source, stages, self.request.clone());
        let outcome = failure::guard(
            format_args!("while explaining '{}'", self.source.name().display()),
            || compilation.inspect(&mut inspection),
        );
        Inspected {
            compilation,
            documents: inspection.documents,
            outcome,
        }
    }

    /// Tokens and the later stages come from separate readings of the source, of which only one may succeed.
    fn inspect_as_far_as_possible<'o>(
        &self,
        options: &'o CompilerOptions,
        stages: &[Stage],
    ) -> Inspected<'o>
    where
        'a: 'o,
    {
        let mut inspected = self.inspect(options, stages.to_vec());
        if !inspected.documents.is_empty() || !stages.contains(&Stage::Tokens) {
            return inspected;
        }
        let mut whole_file = self.clone();
        whole_file.request.function = None;
        // Tokens that are asked for alone need no parse.
        inspected.documents = whole_file.inspect(options, vec![Stage::Tokens]).documents;
        if inspected.documents.is_empty() {
            // The parser goes on after an error of the preprocessor, and may find more.
            return whole_file.inspect(options, vec![Stage::Ast]);
        }
        inspected
    }

    fn lens<'l>(&'l self, compilation: &'l Compilation, file: &'l str) -> Lens<'l> {
        Lens {
            sources: &compilation.sources,
            file,
            request: &self.request,
        }
    }

    /// The analyses of the code without passes and as written, and the other targets' assembly.
    fn add_other_compilations(
        &self,
        page: &mut Page,
        options: &CompilerOptions,
        words: &[CommandWord],
    ) -> Result {
        if options.has_passes() {
            let plain = without_passes(options);
            let stages = Stage::all().filter(|stage| stage.analyzes_code()).collect();
            let analyses = self.inspect(&plain, stages);
            analyses.outcome?;
            for document in &analyses.documents {
                page.add_document(&document.stage.to_string(), document);
            }
        }
        self.add_as_written(page, options)?;
        for target in Target::ALL {
            if target != options.target() {
                self.add_target(page, target, words, options.native.registers);
            }
        }
        Ok(())
    }

    fn add_as_written(&self, page: &mut Page, options: &CompilerOptions) -> Result {
        let stages: Vec<_> = Stage::all().filter(|it| it.has_form_as_written()).collect();
        for &stage in &stages {
            // WebAssembly has no colouring but this one.
            if let Some(reason) = obstacle(stage, self.source, options, &self.request) {
                page.excuse(&stage.to_string(), reason);
            }
        }
        let mut options = without_passes(options);
        let registers = options.native.registers;
        options.native.registers = registers.map(|it| it.min(MOST_REGISTERS_AS_WRITTEN));
        let mut inspector = self.clone();
        inspector.request.as_written = true;
        let inspected = inspector.inspect(&options, stages);
        for document in &inspected.documents {
            page.add_document(&format!("{}.as-written", document.stage), document);
        }
        inspected.outcome
    }

    /// A target may lack its headers, or refuse a flag. The page then says so in its place.
    fn add_target(
        &self,
        page: &mut Page,
        target: Target,
        words: &[CommandWord],
        registers: Option<usize>,
    ) {
        let part = format!("asm.{}", target.triple());
        let mut options = match options_for(target, words) {
            Ok(options) => options,
            Err(failure) => return page.excuse(&part, &failure.to_string()),
        };
        options.native.registers = registers;
        let stages = if target.is_native() {
            vec![Stage::Asm]
        } else {
            vec![Stage::Stack, Stage::Asm]
        };
        let inspected = self.inspect(&options, stages);
        if inspected.outcome.is_err() {
            return page.excuse(&part, &stopped(&inspected.compilation, &inspected.outcome));
        }
        for document in &inspected.documents {
            let part = if document.stage == Stage::Stack {
                "stack"
            } else {
                &part
            };
            page.add_document(part, document);
        }
    }

    fn add_run(
        &self,
        page: &mut Page,
        options: &CompilerOptions,
        arguments: &ExplainArguments,
        input: &KeptInput,
    ) {
        let mut options = without_passes(options);
        options.lower.optimize = false;
        // The interpreter reads C's variables as a debugger does.
        options.lower.debug_info = true;
        let mut compilation = Compilation::new(self.source, &options, self.host);
        let recording = failure::guard("in the interpreter", || {
            compilation.runner = limpide_ir::vendor::Runner::Interpreter;
            let module = compilation.translate()?;
            let file = self.source.name().to_string_lossy();
            Ok(Recording::new(
                self.lens(&compilation, &file),
                &module,
                interpret::slot_variables(&compilation),
                &interpret::argument_vector(self.source.stem(), &arguments.arguments),
                &mut BufReader::new(input.replay()),
            ))
        });
        match recording {
            Ok(recording) => page.add("run", &recording),
            Err(failure) => page.excuse("run", &stopped(&compilation, &Err(failure))),
        }
    }
}
