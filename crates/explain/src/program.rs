//! The page of a program. It is compiled once as asked, once without passes, once as written, and once for each other target.

use crate::{ExplainHost, ExplainedProgram, Explanation, PageChoices, read_file, run};
use limpide_compiler::failure::{self, Failure, Result};
use limpide_compiler::options::words::{self, CommandWord};
use limpide_compiler::options::{CompilerOptions, SourceFile};
use limpide_compiler::{Compilation, Inspection, obstacle};
use limpide_ir::Target;
use limpide_views::page::{MOST_REGISTERS_AS_WRITTEN, Page, PageScope};
use limpide_views::{Document, Lens, Request, Stage};
use std::path::PathBuf;

/// Where nothing is linked, the headers may declare what WASI only emulates.
pub const WASI_FLAGS: &[&str] = &[
    "--target=wasm32-wasi",
    "-D_WASI_EMULATED_SIGNAL",
    "-D_WASI_EMULATED_MMAN",
    "-D_WASI_EMULATED_PROCESS_CLOCKS",
    "-D_WASI_EMULATED_GETPID",
];

/// Every view needs the functions and what was inlined. Going on to assembly finds the last errors.
const OUTLINE: [Stage; 3] = [Stage::Tac, Stage::Remarks, Stage::Asm];

#[derive(Clone)]
struct Inspector<'a> {
    source: &'a SourceFile,
    host: &'a dyn ExplainHost,
    request: Request,
}

struct Inspected<'a> {
    compilation: Compilation<'a>,
    documents: Vec<Document>,
    outcome: Result,
}

pub fn explain(
    program: ExplainedProgram,
    choices: &PageChoices,
    host: &dyn ExplainHost,
) -> Result<Explanation> {
    let ExplainedProgram {
        source,
        options,
        words,
    } = program;
    if let Some(reason) = obstacle(Stage::Tac, source, options, &Request::default()) {
        return Err(Failure::misuse(format_args!(
            "'{}' has no stages to explain",
            source.name().display()
        ))
        .help(reason));
    }
    let subtitle = format!(
        "{}, -{:?}",
        options.target().triple(),
        options.settings.level
    );
    let mut page = Page::new(subtitle, choices.scope.clone());
    if choices.opens_as_written {
        page.open_as_written();
    }
    let file = source.name().to_string_lossy();
    page.add_file(&file, source.read(host)?);

    let request = Request {
        function: choices.function.clone(),
        steps: true,
        physical_lines: true,
        ..Request::default()
    };
    let inspector = Inspector {
        source,
        host,
        request,
    };
    let stages: Vec<_> = Stage::all()
        .filter(|&stage| obstacle(stage, source, options, &Request::default()).is_none())
        .collect();
    let Inspected {
        compilation,
        documents,
        outcome,
    } = inspector.inspect_wanted(&mut page, options, &stages);
    host.speaker()(compilation.messages());
    let outcome = match outcome {
        Err(failure) if failure.status == Failure::MISUSE => return Err(failure),
        outcome => outcome,
    };
    page.set_diagnostics(
        inspector.lens(&compilation, &file),
        &compilation.diagnostics,
    );
    let headers = add_own_headers(&mut page, &compilation, host)?;

    for document in &documents {
        page.add_document(&part_of(document.stage, options), document);
    }
    if outcome.is_ok() {
        inspector.add_other_compilations(&mut page, options, words)?;
        run::add_runs(&mut page, program, choices, host, &inspector.request);
    } else {
        for stage in stages {
            if documents.iter().all(|document| document.stage != stage) {
                page.excuse(&stage.to_string(), &stopped(&compilation, &outcome));
            }
        }
    }
    Ok(Explanation {
        page,
        headers,
        is_broken: outcome.is_err(),
        outcome,
    })
}

/// The part that holds a stage of the compilation with these options.
fn part_of(stage: Stage, options: &CompilerOptions) -> String {
    if stage.analyzes_code() && options.has_passes() {
        format!("{stage}.optimized")
    } else {
        stage.to_string()
    }
}

/// Adds the text of the headers that are not the system's, and returns their paths.
fn add_own_headers(
    page: &mut Page,
    compilation: &Compilation,
    host: &dyn ExplainHost,
) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for header in &compilation.headers {
        if !header.system && header.path != compilation.source.name() {
            page.add_file(
                &header.path.to_string_lossy(),
                read_file(&*host.files(), &header.path)?,
            );
            paths.push(header.path.clone());
        }
    }
    Ok(paths)
}

pub fn without_passes(options: &CompilerOptions) -> CompilerOptions {
    let mut plain = options.clone();
    plain.opt.passes.clear();
    plain.pass_commands.clear();
    plain
}

/// The options of the command line, had it named `target` last.
fn options_for(
    target: Target,
    words: &[CommandWord],
    host: &dyn ExplainHost,
) -> Result<CompilerOptions> {
    let added = if target.is_native() {
        words::split(["--target", target.triple()])?
    } else {
        words::split(WASI_FLAGS)?
    };
    host.options_of([words, &added].concat())
}

/// Why a compilation did not reach a stage.
pub fn stopped(compilation: &Compilation, outcome: &Result) -> String {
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
        let is_idle = stages.is_empty();
        let mut inspection = Inspection::new(self.source, stages, self.request.clone());
        let outcome = failure::guard(
            format_args!("while explaining '{}'", self.source.name().display()),
            || {
                if is_idle {
                    Ok(())
                } else {
                    compilation.inspect(&mut inspection)
                }
            },
        );
        Inspected {
            compilation,
            documents: inspection.documents,
            outcome,
        }
    }

    /// Of the stages that apply, those that the page wants now. After an error, all that there are.
    fn inspect_wanted<'o>(
        &self,
        page: &mut Page,
        options: &'o CompilerOptions,
        stages: &[Stage],
    ) -> Inspected<'o>
    where
        'a: 'o,
    {
        if *page.scope() != PageScope::Whole {
            let mut wanted = stages.to_vec();
            wanted.retain(|&stage| page.wants(&part_of(stage, options)));
            if *page.scope() == PageScope::Outline {
                wanted.extend(OUTLINE);
            }
            let inspected = self.inspect(options, wanted);
            if inspected.outcome.is_ok() {
                return inspected;
            }
            page.postpone_nothing();
        }
        self.inspect_as_far_as_possible(options, stages)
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
            let is_wanted = |stage: &Stage| stage.analyzes_code() && page.wants(&stage.to_string());
            let stages = Stage::all().filter(is_wanted).collect();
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
        let mut stages: Vec<_> = Stage::all().filter(|it| it.has_form_as_written()).collect();
        for &stage in &stages {
            // WebAssembly has no colouring but this one.
            if let Some(reason) = obstacle(stage, self.source, options, &self.request) {
                page.excuse(&stage.to_string(), reason);
            }
        }
        stages.retain(|stage| page.wants(&format!("{stage}.as-written")));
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
        let stack = (!target.is_native()).then(|| Stage::Stack.to_string());
        if !page.wants_any(stack.into_iter().chain([part.clone()])) {
            return;
        }
        let mut options = match options_for(target, words, self.host) {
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
}
