//! Running the linker, and explaining the usual ways in which it fails.

use super::link_line::joined;
use super::{Toolchain, bytecode, dependency_file, program};
use crate::files::{self, ScratchFolder};
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::CompilerOptions;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Past this many bytes, the arguments go through a response file.
const MAX_COMMAND_LINE: usize = 100_000;

const MATH_FUNCTIONS: &str = "acos asin atan atan2 cbrt ceil cos cosh erf exp exp2 expm1 floor fma fmax fmin fmod \
    hypot lgamma llround log log10 log1p log2 lrint lround nearbyint pow remainder rint round sin sinh sqrt tan tanh \
    tgamma trunc";

#[derive(Clone)]
pub enum LinkInput {
    /// A unit that was just compiled, with the stem of its source's name.
    Object { stem: OsString, bytes: Vec<u8> },
    /// A file, a library or a flag.
    Argument(OsString),
}

impl LinkInput {
    fn has_stored_unit(&self) -> bool {
        matches!(self, LinkInput::Object { bytes, .. } if limpide_lto::attached(bytes).is_some())
    }

    fn argument(&self) -> Option<&OsString> {
        match self {
            LinkInput::Object { .. } => None,
            LinkInput::Argument(argument) => Some(argument),
        }
    }
}

/// What becomes of a linked file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LinkPurpose {
    Kept,
    /// It is run at once and thrown away, so any linker will do.
    Running,
}

/// A link that is ready to run.
pub(super) struct LinkJob<'a> {
    pub options: &'a CompilerOptions,
    linker: PathBuf,
    /// All but the output.
    pub arguments: Vec<OsString>,
    /// Those that `-l` searches.
    pub folders: Vec<PathBuf>,
    pub scratch: ScratchFolder,
}

impl Toolchain<'_> {
    pub fn link(
        &self,
        inputs: &[LinkInput],
        options: &CompilerOptions,
        output: &Path,
        purpose: LinkPurpose,
    ) -> Result {
        let linker = self.find_linker()?;
        let system = self.system_arguments(&options.link)?;
        let folders = system.folders;
        let named: Vec<&OsString> = inputs.iter().filter_map(LinkInput::argument).collect();
        let has_stored_units = self.scan_for_bytecode(&named, &folders, &options.link)?;

        let scratch = ScratchFolder::new()?;
        let mut arguments = system.before;
        for (index, input) in inputs.iter().enumerate() {
            match input {
                LinkInput::Argument(argument) => arguments.push(argument.clone()),
                LinkInput::Object { stem, bytes } => {
                    let name = Path::new(stem).with_added_extension(format!("{index}.o"));
                    arguments.push(scratch.write(name, bytes)?.into());
                }
            }
        }
        arguments.extend(system.after);
        let job = LinkJob {
            options,
            linker,
            arguments,
            folders,
            scratch,
        };
        let may_merge = options.lto != Some(false) && !options.link.relocatable;
        let has_units = has_stored_units || inputs.iter().any(LinkInput::has_stored_unit);
        let is_linked = if may_merge && has_units {
            self.link_whole_program(&job, output)
        } else if purpose == LinkPurpose::Running
            && let Some(quick) = self.quick_linker(&job.linker, options)
        {
            self.links_in_silence(&quick, &job, output)?
        } else {
            false
        };
        if !is_linked {
            files::produce(output, |draft| self.run_linker(&job, &job.arguments, draft))?;
        }
        dependency_file::mend(&job, output)
    }

    /// What would link these files and flags, for `-###`.
    pub fn link_command(
        &self,
        inputs: &[OsString],
        options: &CompilerOptions,
        output: &Path,
    ) -> Result<Command> {
        let system = self.system_arguments(&options.link)?;
        let mut command = Command::new(self.find_linker()?);
        command.arg("-o").arg(output);
        command.args(system.before).args(inputs).args(system.after);
        Ok(command)
    }

    /// Errors and warnings are left to the usual linker, so that they read the same as in any other link.
    fn links_in_silence(&self, linker: &Path, job: &LinkJob, output: &Path) -> Result<bool> {
        let mut command = self.command_of(linker, job, &job.arguments, output)?;
        let outcome = program::run_quietly(&mut command);
        Ok(outcome.is_ok_and(|outcome| outcome.succeeded && outcome.messages.is_empty()))
    }

    pub(super) fn linker_command(
        &self,
        job: &LinkJob,
        arguments: &[OsString],
        output: &Path,
    ) -> Result<Command> {
        self.command_of(&job.linker, job, arguments, output)
    }

    fn command_of(
        &self,
        linker: &Path,
        job: &LinkJob,
        arguments: &[OsString],
        output: &Path,
    ) -> Result<Command> {
        let mut command = Command::new(linker);
        command.arg("-o").arg(output).args(arguments);
        self.announce(&command);
        let length: usize = arguments.iter().map(|argument| argument.len() + 1).sum();
        if length > MAX_COMMAND_LINE {
            let words = program::quoted(command.get_args());
            let listing = job.scratch.write("arguments", &words)?;
            command = Command::new(linker);
            command.arg(joined("@", &listing));
        }
        Ok(command)
    }

    pub(super) fn run_linker(
        &self,
        job: &LinkJob,
        arguments: &[OsString],
        output: &Path,
    ) -> Result {
        let mut command = self.linker_command(job, arguments, output)?;
        let outcome = program::run(command.stdin(Stdio::inherit()))?;
        // A linker script or a response file may name more inputs.
        if outcome.messages.contains(bytecode::LINKER_COMPLAINT) {
            return Err(
                Failure::new("an input holds only gcc's bytecode for -flto").help(bytecode::ADVICE)
            );
        }
        if !outcome.succeeded {
            return Err(explain(&outcome.messages));
        }
        Ok(())
    }
}

/// The failure of a link, with advice where the linker's `messages` show a usual cause.
fn explain(messages: &str) -> Failure {
    let failure = Failure::new("the link failed");
    if messages.contains("multiple definition of `main'")
        || messages.contains("duplicate symbol: main\n")
    {
        return failure
            .help("several inputs are each a whole program, with a 'main': build one at a time");
    }
    for line in messages.lines().filter(|line| line.contains("undefined")) {
        // Linkers differ in their quotes, but all end the line with the name.
        let name = line
            .split([' ', '`', '\''])
            .rfind(|word| !word.is_empty())
            .unwrap_or_default();
        if name == "main" {
            return failure.help("no input defines 'main'; to compile without linking, add -c");
        }
        for (prefix, sanitizer) in [("__asan_", "address"), ("__ubsan_", "undefined")] {
            if name.starts_with(prefix) {
                return failure.help(format_args!(
                    "an input was compiled with -fsanitize={sanitizer}: link with that flag too"
                ));
            }
        }
        if is_math_function(name) {
            return failure.help(format_args!(
                "'{name}' is in the math library: add -lm after the inputs"
            ));
        }
    }
    failure
}

fn is_math_function(name: &str) -> bool {
    MATH_FUNCTIONS
        .split(' ')
        .any(|stem| matches!(name.strip_prefix(stem), Some("" | "f" | "l")))
}
