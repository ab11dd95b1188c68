//! The page of a program. It is compiled once as asked, once without passes, and once for each other target.

use super::{Arguments, Explanation};
use crate::commands::{interpret, show};
use crate::failure::{self, Failure, Result};
use crate::files;
use crate::options::words::{self, Word};
use crate::options::{Options, Source};
use crate::pipeline::{Compilation, Inspection, obstacle};
use limpide_ir::Target;
use limpide_views::page::{Page, Recording};
use limpide_views::{Document, Lens, Request, Stage};
use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal};

struct Inspector<'a> {
    source: &'a Source,
    request: Request,
}

struct Inspected<'a> {
    compilation: Compilation<'a>,
    documents: Vec<Document>,
    outcome: Result,
}

pub fn explain(
    arguments: &Arguments,
    source: &Source,
    options: &Options,
    words: &[Word],
) -> Result<Explanation> {
    if let Some(reason) = obstacle(Stage::Tac, source, options) {
        return Err(Failure::misuse(format_args!(
            "'{}' has no stages to explain",
            source.name().display()
        ))
        .help(reason));
    }
    let has_passes = !options.opt.passes.is_empty();
    let mut page = Page::new(format!(
        "{}, -{:?}",
        options.target().triple(),
        options.settings.level
    ));
    page.add_file(&source.name().to_string_lossy(), source.read()?);

    let request = Request {
        function: arguments.function.clone(),
        steps: true,
        per_statement: false,
    };
    let inspector = Inspector { source, request };
    let stages = Stage::all()
        .filter(|&stage| obstacle(stage, source, options).is_none())
        .collect();
    let Inspected {
        compilation,
        mut documents,
        outcome,
    } = inspector.inspect(options, stages);
    files::say(compilation.messages());
    let outcome = match outcome {
        Err(failure) if failure.status == Failure::MISUSE => return Err(failure),
        outcome => outcome,
    };
    page.set_diagnostics(&compilation.diagnostics, &compilation.sources);
    let own_headers = compilation
        .headers
        .iter()
        .filter(|header| !header.system && header.path != source.name());
    let headers: Vec<_> = own_headers.map(|header| header.path.clone()).collect();
    for header in &headers {
        page.add_file(&header.to_string_lossy(), files::read(header)?);
    }

    if documents.is_empty() && obstacle(Stage::Tokens, source, options).is_none() {
        // Tokens that are asked for alone need no parse.
        documents = Inspector {
            source,
            request: Request::default(),
        }
        .inspect(options, vec![Stage::Tokens])
        .documents;
    }
    for stage in Stage::all().filter(|&stage| obstacle(stage, source, options).is_none()) {
        if documents.iter().all(|document| document.stage != stage) {
            page.excuse(&stage.to_string(), &stopped(&compilation, &outcome));
        }
    }
    for document in documents {
        let suffix = if has_passes && document.stage.analyzes_code() {
            ".optimized"
        } else {
            ""
        };
        page.add_document(&format!("{}{suffix}", document.stage), &document);
    }
    if outcome.is_ok() {
        let mut plain = options.clone();
        plain.opt.passes.clear();
        if has_passes {
            let analyses = inspector.inspect(
                &plain,
                Stage::all().filter(|stage| stage.analyzes_code()).collect(),
            );
            analyses.outcome?;
            analyses
                .documents
                .iter()
                .for_each(|document| page.add_document(&document.stage.to_string(), document));
        }
        for target in Target::ALL
            .into_iter()
            .filter(|&target| target != options.target())
        {
            inspector.add_target(&mut page, target, words);
        }
        match arguments.trace {
            true => inspector.add_run(&mut page, &plain, &arguments.arguments),
            false => page.excuse(
                "run",
                "No run was recorded. Write the page again with --trace to get one.",
            ),
        }
    }
    Ok(Explanation {
        page,
        headers,
        outcome,
    })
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
    fn inspect<'o>(&self, options: &'o Options, stages: Vec<Stage>) -> Inspected<'o>
    where
        'a: 'o,
    {
        let mut compilation = Compilation::new(self.source, options);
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

    /// A target may lack its headers, or refuse a flag. The page then says so in its place.
    fn add_target(&self, page: &mut Page, target: Target, words: &[Word]) {
        let (part, is_wasm) = (format!("asm.{}", target.triple()), target == Target::Wasm32);
        let flags = match is_wasm {
            true => show::WASI.iter().map(OsString::from).collect(),
            false => vec![format!("--target={}", target.triple()).into()],
        };
        let options = match words::split(flags)
            .and_then(|flags| Options::from_words([words, &flags].concat()))
        {
            Ok(options) => options,
            Err(failure) => return page.excuse(&part, &failure.to_string()),
        };
        let stages = is_wasm
            .then_some(Stage::Stack)
            .into_iter()
            .chain([Stage::Asm])
            .collect();
        let it = self.inspect(&options, stages);
        if it.outcome.is_err() {
            return page.excuse(&part, &stopped(&it.compilation, &it.outcome));
        }
        for document in &it.documents {
            page.add_document(
                if document.stage == Stage::Stack {
                    "stack"
                } else {
                    &part
                },
                document,
            );
        }
    }

    /// A terminal on standard input counts as empty input.
    fn add_run(&self, page: &mut Page, options: &Options, arguments: &[OsString]) {
        let mut compilation = Compilation::new(self.source, options);
        let recording = failure::guard("in the interpreter", || {
            let module = compilation.translate()?;
            let file = self.source.name().to_string_lossy();
            let lens = Lens {
                sources: &compilation.sources,
                file: &file,
                request: &self.request,
            };
            let words = [self.source.stem()]
                .into_iter()
                .chain(arguments.iter().map(OsString::as_os_str));
            let words: Vec<_> = words.map(|word| word.as_encoded_bytes().to_vec()).collect();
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
