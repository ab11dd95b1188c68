//! Running builds of one program under the same conditions.

use super::behaviour::{Behaviour, MOST_OUTPUT, RunEnding};
use super::input::SharedInput;
use crate::cc;
use crate::toolchain::{Executable, LinkInput, Toolchain};
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::CompilerOptions;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

/// The longest pause between two looks at a running program.
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

pub struct Runner<'a> {
    options: &'a CompilerOptions,
    arguments: &'a [OsString],
    limit: Duration,
    input: Arc<SharedInput>,
}

impl<'a> Runner<'a> {
    pub fn new(
        options: &'a CompilerOptions,
        arguments: &'a [OsString],
        limit: Duration,
        input: SharedInput,
    ) -> Runner<'a> {
        Runner {
            options,
            arguments,
            limit,
            input: Arc::new(input),
        }
    }

    /// From now on, a run that takes many times as long is taken to hang.
    pub fn expect_to_take(&mut self, usual: Duration) {
        self.limit = Duration::from_secs(5) + usual * 10;
    }

    /// What every run was given.
    pub fn conditions(&self) -> String {
        let words: Vec<_> = self
            .arguments
            .iter()
            .map(|word| format!("'{}'", word.display()))
            .collect();
        let arguments = if words.is_empty() {
            "no arguments".into()
        } else {
            format!("the arguments {}", words.join(" "))
        };
        match self.input.length() {
            0 => format!("with {arguments} and no input"),
            length => format!("with {arguments} and {length} bytes of input"),
        }
    }

    /// Runs the program in the interpreter instead. `options` must optimize nothing.
    pub fn interpret(&self, options: &CompilerOptions) -> Option<String> {
        super::interpreted::find(options, self.arguments, &self.input.recorded())
    }

    pub fn link(&self, objects: &[LinkInput]) -> Result<Executable> {
        cc::link_for_running(objects, self.options)
    }

    pub fn run(&self, program: &Executable) -> Result<Behaviour> {
        self.run_with(program, &[])
    }

    /// Runs another build, with more variables in its environment.
    pub fn build_and_run(
        &self,
        options: &CompilerOptions,
        variables: &[(&str, &str)],
    ) -> Result<Behaviour> {
        let program = cc::link_for_running(&cc::compile_for_link(options)?, options)?;
        self.run_with(&program, variables)
    }

    fn run_with(&self, program: &Executable, variables: &[(&str, &str)]) -> Result<Behaviour> {
        let mut command = Toolchain::of(self.options).launcher(program)?;
        command.envs(variables.iter().copied());
        self.observe(command)
            .map_err(|error| Failure::io("run", "the program".as_ref(), &error))
    }

    fn observe(&self, mut command: Command) -> io::Result<Behaviour> {
        let output = tempfile::tempfile()?;
        let errors = tempfile::tempfile()?;
        command
            .args(self.arguments)
            .stdin(Stdio::piped())
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        let mut child = command.spawn()?;
        let input = self.input.clone();
        let pipe = child.stdin.take().expect("standard input is a pipe");
        let feeder = thread::Builder::new().spawn(move || input.feed(pipe));
        if let Err(error) = feeder {
            stop(&mut child)?;
            return Err(error);
        }
        let ending = self.wait(&mut child, &output, &errors)?;
        Ok(Behaviour {
            output: read_back(output)?,
            errors: read_back(errors)?,
            ending,
        })
    }

    fn wait(&self, child: &mut Child, output: &File, errors: &File) -> io::Result<RunEnding> {
        let start = Instant::now();
        loop {
            let status = child.try_wait()?;
            if output.metadata()?.len() + errors.metadata()?.len() > MOST_OUTPUT {
                stop(child)?;
                return Ok(RunEnding::TooTalkative);
            }
            if let Some(status) = status {
                return Ok(match status.code() {
                    Some(code) => RunEnding::Status(code),
                    None => {
                        RunEnding::Signal(status.signal().expect("only a signal leaves no status"))
                    }
                });
            }
            if start.elapsed() > self.limit {
                stop(child)?;
                return Ok(RunEnding::TooSlow(self.limit));
            }
            thread::sleep(LONGEST_PAUSE.min(start.elapsed() / 8));
        }
    }
}

fn stop(child: &mut Child) -> io::Result<()> {
    child.kill()?;
    child.wait()?;
    Ok(())
}

fn read_back(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(bytes)
}
