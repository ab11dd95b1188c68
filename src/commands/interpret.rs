//! `limpide run --interpret` and `--trace`: compile as far as the IR, and run that.

use crate::failure::{self, Failure, Result};
use crate::files;
use crate::options::{Input, Language, Options, Source};
use crate::pipeline::{Compilation, with_deep_stack};
use limpide_interp::{Environment, Fault, Limits, Observer, Site, SlotVariable, Trace};
use limpide_ir::{GlobalId, Module};
use limpide_mini::SlotPlace;
use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

/// How many calls a fault lists.
const SHOWN_CALLS: usize = 10;

pub fn main(options: &Options, arguments: &[OsString], traces: bool) -> Result<ExitCode> {
    if let Some(Input::File(path)) = options
        .inputs
        .iter()
        .find(|input| matches!(input, Input::File(_)))
    {
        return Err(needs_linker(path));
    }
    let units = with_deep_stack(|| {
        options
            .sources()
            .map(|source| translate(source, options))
            .collect::<Result<Vec<_>>>()
    })?;
    let locate = |site: &Site| {
        let sources = &units[site.module].0.sources;
        sources
            .position(site.at)
            .map(|it| format!("{}:{}:{}", sources.name(it.file), it.line, it.column))
    };
    let mut trace = Trace::new(&locate);
    for (index, (compilation, _)) in units.iter().enumerate() {
        slot_variables(compilation)
            .for_each(|(function, variable)| trace.describe(index, function, variable));
    }

    let name = options
        .sources()
        .next()
        .map_or("a.out".as_ref(), Source::stem);
    let words = [name]
        .into_iter()
        .chain(arguments.iter().map(OsString::as_os_str));
    let (mut by_line, mut by_block) = (io::stdout(), BufWriter::new(io::stdout()));
    let output: &mut dyn Write = if by_line.is_terminal() {
        &mut by_line
    } else {
        &mut by_block
    };
    let environment = Environment {
        arguments: &words
            .map(|word| word.as_encoded_bytes().to_vec())
            .collect::<Vec<_>>(),
        input: &mut io::stdin().lock(),
        output,
        errors: &mut io::stderr(),
        limits: Limits::default(),
        observer: traces.then_some(&mut trace as &mut dyn Observer),
    };
    let modules: Vec<_> = units.iter().map(|(_, module)| module).collect();
    match failure::guard("in the interpreter", || {
        Ok(limpide_interp::run(&modules, environment))
    })? {
        Ok(status) => Ok(ExitCode::from(status as u8)),
        Err(fault) => {
            files::say(report(&fault, locate));
            Err(Failure::REPORTED)
        }
    }
}

pub(super) fn slot_variables(
    compilation: &Compilation,
) -> impl Iterator<Item = (GlobalId, SlotVariable)> {
    compilation.slot_places.iter().cloned().map(
        |SlotPlace {
             function,
             name,
             slot,
             offset,
             ty,
             length,
         }| {
            (
                function,
                SlotVariable {
                    name,
                    slot,
                    offset: offset.into(),
                    ty,
                    length: length.map(u64::from),
                },
            )
        },
    )
}

fn needs_linker(path: &std::path::Path) -> Failure {
    Failure::misuse(format_args!("'{}' cannot be interpreted", path.display()))
        .help("the interpreter takes C, Mini and three-address code")
}

fn translate<'a>(source: &'a Source, options: &'a Options) -> Result<(Compilation<'a>, Module)> {
    let mut compilation = Compilation::new(source, options);
    let module = failure::guard(format_args!("in '{}'", source.name().display()), || {
        let mut module = match source.language {
            Language::Assembly | Language::AssemblyWithMacros => {
                return Err(needs_linker(source.name()));
            }
            _ => compilation.translate()?,
        };
        if compilation.optimize(&mut module, None)?.runs > 0 {
            compilation.slot_places.clear();
        }
        Ok(module)
    });
    files::say(compilation.messages());
    Ok((compilation, module?))
}

fn report(fault: &Fault, locate: impl Fn(&Site) -> Option<String>) -> String {
    let mut calls = fault
        .stack
        .iter()
        .filter_map(|site| Some((locate(site)?, &site.function)))
        .peekable();
    let place = calls.peek().map_or("limpide", |(place, _)| place);
    let mut text = format!("{place}: run-time error: {}\n", fault.message);
    text.extend(
        calls
            .take(SHOWN_CALLS)
            .map(|(place, function)| format!("  in {function}, at {place}\n")),
    );
    if fault.stack.len() > SHOWN_CALLS {
        text += &format!("  ... {} calls in all\n", fault.stack.len());
    }
    text
}
