//! `limpide show`: print one stage of the compilation.

use crate::files;
use crate::system::Process;
use crate::system::threads::with_deep_stack;
use clap::ValueEnum;
use limpide_compiler::failure::{self, Failure, Result};
use limpide_compiler::options::{CompilerOptions, SourceFile};
use limpide_compiler::{Compilation, Inspection, obstacle};
use limpide_views::{Format, Request, Stage};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  limpide show tac -e 'x = (2 + 3) * (y - 4)'
  limpide show liveness --steps loop.tac
  limpide show cfg --format svg --function main prog.c > main.svg
  limpide show regalloc --as-written --registers 3 --steps loop.tac
  limpide show remarks -O2 prog.c
  limpide show regalloc -O2 --registers 4 --steps prog.c")]
pub struct ShowArguments {
    #[arg(value_name = "STAGE")]
    stage: Stage,
    /// Only this function. Without it, all that are not from system headers
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// dot and svg are for trees and graphs, term for trees
    #[arg(long, default_value = "text")]
    format: Format,
    /// Replay the algorithm: dominators, dataflow, SSA construction or colouring
    #[arg(long)]
    steps: bool,
    /// Work on the program's own variables and labels, as a textbook's exercise does
    #[arg(long)]
    as_written: bool,
    /// Colour with only K registers of each class
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..))]
    registers: Option<u16>,
    /// What a node of the control-flow graph is
    #[arg(long, value_name = "UNIT", default_value = "block")]
    per: GraphNodeUnit,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum GraphNodeUnit {
    Block,
    Statement,
}

impl ShowArguments {
    /// Stack code exists on one target only, so asking for it chooses that.
    pub fn default_flags(&self) -> &'static [&'static str] {
        if self.stage == Stage::Stack {
            limpide_explain::WASI_FLAGS
        } else {
            &[]
        }
    }

    /// Refuses an option that the stage has no use for.
    fn check(&self) -> Result {
        let format = format!("--format {:?}", self.format).to_lowercase();
        self.require(&format, |stage| stage.has_format(self.format))?;
        if self.steps {
            self.require("--steps", Stage::has_steps)?;
        }
        if self.as_written {
            self.require("--as-written", Stage::has_form_as_written)?;
        }
        if self.per == GraphNodeUnit::Statement {
            self.require("--per statement", Stage::follows_edges)?;
        }
        if self.registers.is_some() {
            self.require("--registers", depends_on_registers)?;
        }
        Ok(())
    }

    fn require(&self, option: &str, applies: impl Fn(Stage) -> bool) -> Result {
        if applies(self.stage) {
            return Ok(());
        }
        let others: Vec<_> = Stage::all()
            .filter(|&stage| applies(stage))
            .map(|stage| stage.to_string())
            .collect();
        let failure = Failure::misuse(format_args!("{option} does not apply to `{}`", self.stage));
        Err(failure.help(format_args!("it applies to {}", others.join(", "))))
    }
}

fn depends_on_registers(stage: Stage) -> bool {
    stage.needs_registers()
        || matches!(
            stage,
            Stage::Remarks | Stage::Frames | Stage::Memory | Stage::Asm
        )
}

pub fn main(arguments: &ShowArguments, mut options: CompilerOptions) -> Result<ExitCode> {
    arguments.check()?;
    options.native.registers = arguments.registers.map(usize::from);
    let stage = arguments.stage;
    let source = only_source("show", &options)?;
    let request = Request {
        function: arguments.function.clone(),
        steps: arguments.steps,
        per_statement: arguments.per == GraphNodeUnit::Statement,
        as_written: arguments.as_written,
        physical_lines: false,
    };
    if let Some(reason) = obstacle(stage, source, &options, &request) {
        return Err(Failure::misuse(format_args!(
            "`{stage}` does not apply to '{}'",
            source.name().display()
        ))
        .help(reason));
    }
    if let Some(output) = &options.output {
        files::check_not_an_input(output, &options)?;
    }

    let mut compilation = Compilation::new(source, &options, &Process);
    let mut inspection = Inspection::new(source, vec![stage], request);
    let place = format!("while showing '{}'", source.name().display());
    let outcome =
        with_deep_stack(|| failure::guard(place, || compilation.inspect(&mut inspection)));
    files::say(compilation.messages());
    outcome?;
    if let Some(output) = &options.output {
        files::check_not_a_header(output, &compilation.headers)?;
    }
    let text: String = inspection
        .documents
        .iter()
        .map(|document| document.render(arguments.format))
        .collect();
    super::deliver(&text, &options)?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn only_source<'a>(
    command: &str,
    options: &'a CompilerOptions,
) -> Result<&'a SourceFile> {
    let sources: Vec<_> = options.sources().collect();
    let has_linker_files = options.linker_files().next().is_some();
    if sources.len() != 1 || has_linker_files {
        let failure = Failure::misuse(format_args!("`limpide {command}` takes one source"));
        return Err(failure.help("name one .c, .mini or .tac file, or give -e TEXT"));
    }
    Ok(sources[0])
}
