//! `limpide show`: print one stage of the compilation.

use crate::failure::{self, Failure, Result};
use crate::files;
use crate::options::{Input, Options, Source};
use crate::pipeline::{Compilation, Inspection, obstacle, with_deep_stack};
use clap::ValueEnum;
use limpide_views::{Format, Request, Stage};
use std::process::ExitCode;

/// Where nothing is linked, the headers may declare what WASI only emulates.
pub(super) const WASI: &[&str] = &[
    "--target=wasm32-wasi",
    "-D_WASI_EMULATED_SIGNAL",
    "-D_WASI_EMULATED_MMAN",
    "-D_WASI_EMULATED_PROCESS_CLOCKS",
    "-D_WASI_EMULATED_GETPID",
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  limpide show tac -e 'x = (2 + 3) * (y - 4)'
  limpide show liveness --steps loop.tac
  limpide show cfg --format svg --function main prog.c > main.svg
  limpide show remarks -O2 prog.c
  limpide show regalloc -O2 --registers 4 --steps prog.c")]
pub struct Arguments {
    #[arg(value_name = "STAGE")]
    stage: Stage,
    /// Only this function. Without it, all that are not from system headers
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// dot and svg are for trees and graphs, term for trees
    #[arg(long, default_value = "text")]
    format: Format,
    /// Replay the algorithm: dataflow, SSA construction or colouring
    #[arg(long)]
    steps: bool,
    /// Colour with only K registers of each class
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..))]
    registers: Option<u16>,
    /// What a node of the control-flow graph is
    #[arg(long, value_name = "UNIT", default_value = "block")]
    per: Unit,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Unit {
    Block,
    Statement,
}

impl Arguments {
    /// Stack code exists on one target only, so asking for it chooses that.
    pub fn default_flags(&self) -> &'static [&'static str] {
        if self.stage == Stage::Stack {
            WASI
        } else {
            &[]
        }
    }

    fn check(&self) -> Result {
        let format = format!("--format {}", format!("{:?}", self.format).to_lowercase());
        let has_format = |stage: Stage| stage.has_format(self.format);
        let has_registers =
            |stage: Stage| stage == Stage::Remarks || stage > Stage::Ir && stage != Stage::Stack;
        type AppliesTo<'a> = &'a dyn Fn(Stage) -> bool;
        let options: [(&str, bool, AppliesTo); 4] = [
            (&format, true, &has_format),
            ("--steps", self.steps, &Stage::has_steps),
            (
                "--per statement",
                self.per == Unit::Statement,
                &Stage::follows_edges,
            ),
            ("--registers", self.registers.is_some(), &has_registers),
        ];
        let Some((option, _, applies)) = options
            .iter()
            .find(|(_, is_given, applies)| *is_given && !applies(self.stage))
        else {
            return Ok(());
        };
        let others: Vec<_> = Stage::all()
            .filter(|&stage| applies(stage))
            .map(|stage| stage.to_string())
            .collect();
        Err(
            Failure::misuse(format_args!("{option} does not apply to `{}`", self.stage))
                .help(format_args!("it applies to {}", others.join(", "))),
        )
    }
}

pub fn main(arguments: &Arguments, mut options: Options) -> Result<ExitCode> {
    arguments.check()?;
    options.native.registers = arguments.registers.map(usize::from);
    let (stage, source) = (arguments.stage, only_source("show", &options)?);
    if let Some(reason) = obstacle(stage, source, &options) {
        return Err(Failure::misuse(format_args!(
            "`{stage}` does not apply to '{}'",
            source.name().display()
        ))
        .help(reason));
    }
    if let Some(output) = &options.output {
        options.check_output(output)?;
    }

    let per_statement = arguments.per == Unit::Statement;
    let request = Request {
        function: arguments.function.clone(),
        steps: arguments.steps,
        per_statement,
    };
    let (mut compilation, mut inspection) = (
        Compilation::new(source, &options),
        Inspection::new(source, vec![stage], request),
    );
    let inspect = || {
        failure::guard(
            format_args!("while showing '{}'", source.name().display()),
            || compilation.inspect(&mut inspection),
        )
    };
    let outcome = with_deep_stack(inspect);
    files::say(compilation.messages());
    outcome?;
    if let Some(output) = &options.output {
        files::check_distinct(
            output,
            compilation
                .headers
                .iter()
                .map(|header| header.path.as_path()),
        )?;
    }
    let text: String = inspection
        .documents
        .iter()
        .map(|document| document.render(arguments.format))
        .collect();
    super::deliver(&text, &options).map(|()| ExitCode::SUCCESS)
}

pub(super) fn only_source<'a>(command: &str, options: &'a Options) -> Result<&'a Source> {
    let mut sources = options.sources();
    match (sources.next(), sources.next()) {
        (Some(only), None)
            if !options
                .inputs
                .iter()
                .any(|input| matches!(input, Input::File(_))) =>
        {
            Ok(only)
        }
        _ => Err(
            Failure::misuse(format_args!("`limpide {command}` takes one source"))
                .help("name one .c, .mini or .tac file, or give -e TEXT"),
        ),
    }
}
