//! The page of a program. It is compiled once as asked, once without passes, and once for each other target.

use super::{ExplainArguments, Explanation};
use crate::commands::{interpret, show};
use crate::system::Process;
use crate::{command_line, files};
use limpide_compiler::failure::{self, Failure, Result};
use limpide_compiler::options::words::{self, CommandWord};
use limpide_compiler::options::{CompilerOptions, SourceFile};
use limpide_compiler::{Compilation, Inspection, obstacle};
use limpide_ir::Target;
use limpide_views::page::{Page, Recording};
use limpide_views::{Document, Lens, Request, Stage};
use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

struct Inspector<'a> {
    source: &'a SourceFile,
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
    page.add_file(&source.name().to_string_lossy(), source.read(&Process)?);

    let request = Request {
        function: arguments.function.clone(),
        steps: true,
        ..Request::default()
    };
    let inspector = Inspector { source, request };
    let stages: Vec<_> = Stage::all()
        .filter(|&stage| obstacle(stage, source, options, &Request::default()).is_none())
        .collect();
    let Inspected {
        compilation,
        mut documents,
        outcome,
    } = inspector.inspect(options, stages.clone());
    files::say(compilation.messages());
    let outcome = match outcome {
        Err(failure) if failure.status == Failure::MISUSE => return Err(failure),
        outcome => outcome,
    };
    page.set_diagnostics(&compilation.diagnostics, &compilation.sources);
    let headers = add_own_headers(&mut page, &compilation)?;

    if documents.is_empty() && stages.contains(&Stage::Tokens) {
        // Tokens that are asked for alone need no parse.
        let whole_file = Inspector {
            source,
            request: Request::default(),
        };
        documents = whole_file.inspect(options, vec![Stage::Tokens]).documents;
    }
    for stage in stages {
        if documents.iter().all(|document| document.stage != stage) {
            page.excuse(&stage.to_string(), &stopped(&compilation, &outcome));
        }
    }
    for document in documents {
        let mut part = document.stage.to_string();
        if document.stage.analyzes_code() && !options.opt.passes.is_empty() {
            part += ".optimized";
        }
        page.add_document(&part, &document);
    }
    if outcome.is_ok() {
        inspector.add_other_compilations(&mut page, arguments, options, words)?;
    }
    Ok(Explanation {
        page,
        headers,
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
        let mut compilation = Compilation::new(self.source, options, &Process);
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

    /// The analyses of the code without passes, the other targets' assembly, and a run.
    fn add_other_compilations(
        &self,
        page: &mut Page,
        arguments: &ExplainArguments,
        options: &CompilerOptions,
        words: &[CommandWord],
    ) -> Result {
        let mut plain = options.clone();
        plain.opt.passes.clear();
        if !options.opt.passes.is_empty() {
            let stages = Stage::all().filter(|stage| stage.analyzes_code()).collect();
            let analyses = self.inspect(&plain, stages);
            analyses.outcome?;
            for document in &analyses.documents {
                page.add_document(&document.stage.to_string(), document);
            }
        }
        for target in Target::ALL {
            if target != options.target() {
                self.add_target(page, target, words);
            }
        }
        if arguments.trace {
            self.add_run(page, &plain, &arguments.arguments);
        } else {
            page.excuse(
                "run",
                "No run was recorded. Write the page again with --trace to get one.",
            );
        }
        Ok(())
    }

    /// A target may lack its headers, or refuse a flag. The page then says so in its place.
    fn add_target(&self, page: &mut Page, target: Target, words: &[CommandWord]) {
        let part = format!("asm.{}", target.triple());
        let options = match options_for(target, words) {
            Ok(options) => options,
            Err(failure) => return page.excuse(&part, &failure.to_string()),
        };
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

    /// A terminal on standard input counts as empty input.
    fn add_run(&self, page: &mut Page, options: &CompilerOptions, arguments: &[OsString]) {
        let mut compilation = Compilation::new(self.source, options, &Process);
        let recording = failure::guard("in the interpreter", || {
            compilation.runner = limpide_ir::vendor::Runner::Interpreter;
            let module = compilation.translate()?;
            let file = self.source.name().to_string_lossy();
            let lens = Lens {
                sources: &compilation.sources,
                file: &file,
                request: &self.request,
            };
            let words = interpret::argument_vector(self.source.stem(), arguments);
            let input: &mut dyn BufRead = if io::stdin().is_terminal() {
                &mut io::empty()
            } else {
                &mut io::stdin().lock()
            };
            Ok(Recording::new(
                lens,
                &module,
                interpret::slot_variables(&compilation),
                &words,
                input,
            ))
        });
        match recording {
            Ok(recording) => page.add("run", &recording),
            Err(failure) => page.excuse("run", &stopped(&compilation, &Err(failure))),
        }
    }
}
