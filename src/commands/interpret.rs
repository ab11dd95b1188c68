//! `limpide run --interpret` and `--trace`: compile as far as the IR, and run that.

use super::run::RunArguments;
use crate::system::Process;
use crate::system::threads::with_deep_stack;
use crate::{cc, files};
use limpide_compiler::Compilation;
use limpide_compiler::failure::{self, Failure, Result};
use limpide_compiler::options::{CompilerOptions, SourceFile};
use limpide_explain::slot_variables;
use limpide_interp::{Environment, Fault, Limits, RunObserver, Site, Trace};
use limpide_ir::Module;
use limpide_source::{Loc, Sources};
use std::ffi::{OsStr, OsString};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

/// How many calls a fault lists.
const SHOWN_CALLS: usize = 10;

struct TranslatedSource<'a> {
    compilation: Compilation<'a>,
    module: Module,
}

pub fn main(arguments: &RunArguments, options: &CompilerOptions) -> Result<ExitCode> {
    if let Some(path) = options.linker_files().next() {
        return Err(needs_linker(path));
    }
    let link = &options.link;
    if link.counts_arcs || link.calls_profiler || !link.sanitizers.is_empty() {
        let failure = Failure::misuse("the interpreter has no library for sanitizers or counters");
        return Err(
            failure.help("it stops at undefined behaviour by itself, and --trace shows each line")
        );
    }
    let mut options = options.clone();
    // A trace reads C's variables as a debugger does.
    options.lower.debug_info |= arguments.trace;
    let options = &options;
    let units: Vec<TranslatedSource> = with_deep_stack(|| {
        options
            .sources()
            .map(|source| translate(source, options))
            .collect::<Result<_>>()
    })?;
    let locate = |site: &Site| place(&units[site.module].compilation.sources, site.at);
    let mut trace = Trace::new(&locate);
    for (index, unit) in units.iter().enumerate() {
        for (function, variable) in slot_variables(&unit.compilation) {
            trace.describe(index, function, variable);
        }
    }

    let mut by_line = io::stdout();
    let mut by_block = BufWriter::new(io::stdout());
    let output: &mut dyn Write = if by_line.is_terminal() {
        &mut by_line
    } else {
        &mut by_block
    };
    let environment = Environment {
        arguments: &argument_vector(cc::program_name(options), &arguments.arguments),
        input: &mut io::stdin().lock(),
        output,
        errors: &mut io::stderr(),
        limits: Limits::default(),
        observer: arguments
            .trace
            .then_some(&mut trace as &mut dyn RunObserver),
    };
    let modules: Vec<_> = units.iter().map(|unit| &unit.module).collect();
    let outcome = failure::guard("in the interpreter", || {
        Ok(limpide_interp::run(&modules, environment))
    })?;
    match outcome {
        Ok(status) => Ok(ExitCode::from(status as u8)),
        Err(fault) => {
            files::say(report(&fault, locate));
            Err(Failure::REPORTED)
        }
    }
}

/// As `file:line:column`.
pub(super) fn place(sources: &Sources, at: Loc) -> Option<String> {
    let position = sources.position(at)?;
    let file = sources.name(position.file);
    Some(format!("{file}:{}:{}", position.line, position.column))
}

/// The program's `argv`.
pub(super) fn argument_vector(name: &OsStr, arguments: &[OsString]) -> Vec<Vec<u8>> {
    let mut vector = vec![name.as_encoded_bytes().to_vec()];
    for argument in arguments {
        vector.push(argument.as_encoded_bytes().to_vec());
    }
    vector
}

fn needs_linker(path: &Path) -> Failure {
    Failure::misuse(format_args!("'{}' cannot be interpreted", path.display()))
        .help("the interpreter takes C, Mini and three-address code")
}

fn translate<'a>(
    source: &'a SourceFile,
    options: &'a CompilerOptions,
) -> Result<TranslatedSource<'a>> {
    let mut compilation = Compilation::new(source, options, &Process);
    let module = failure::guard(format_args!("in '{}'", source.name().display()), || {
        if source.language.is_assembly() {
            return Err(needs_linker(source.name()));
        }
        compilation.runner = limpide_ir::vendor::Runner::Interpreter;
        let mut module = compilation.translate()?;
        let report = compilation.optimize(&mut module, None)?;
        compilation.reject_postponed_intrinsics(&module)?;
        if report.runs > 0 {
            // A pass may have renumbered the slots.
            compilation.slot_places.clear();
        }
        Ok(module)
    });
    files::say(compilation.messages());
    Ok(TranslatedSource {
        compilation,
        module: module?,
    })
}

fn report(fault: &Fault, locate: impl Fn(&Site) -> Option<String>) -> String {
    let mut calls = fault
        .stack
        .iter()
        .filter_map(|site| Some((locate(site)?, &site.function)))
        .peekable();
    let place = calls.peek().map_or("limpide", |(place, _)| place);
    let mut text = format!("{place}: run-time error: {}\n", fault.message);
    for (place, function) in calls.take(SHOWN_CALLS) {
        text += &format!("  in {function}, at {place}\n");
    }
    if fault.stack.len() > SHOWN_CALLS {
        text += &format!("  ... {} calls in all\n", fault.stack.len());
    }
    text
}
