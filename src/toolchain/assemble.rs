//! The system's assembler, for `.s` and `.S` files and for units whose inline assembly needs it.

use super::{SystemPart, TargetSystem, Toolchain, program};
use crate::files::{self, ScratchFolder};
use limpide_compiler::failure::{Failure, Result};
use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::Command;

impl Toolchain<'_> {
    /// The object file for `text`. With `file`, which holds the same text, messages and line tables name that.
    pub fn assemble(
        &self,
        text: &[u8],
        file: Option<&Path>,
        flags: &[OsString],
    ) -> Result<Vec<u8>> {
        self.assemble_with(program::run, text, file, flags)
    }

    /// It still lacks its input and its output.
    pub fn assembler_command(&self, flags: &[OsString]) -> Result<Command> {
        let TargetSystem::Linux(port) = self.system() else {
            return Err(Failure::new(format_args!(
                "assembly is not supported for {}",
                self.target.triple()
            )));
        };
        let assembler = self
            .find_tool("as")
            .ok_or_else(|| self.missing(SystemPart::Assembler, &self.tool_name("as")))?;
        let mut command = Command::new(assembler);
        command
            .args(port.assembler_flags)
            .args(flags)
            .args(&self.options.assembler_flags);
        Ok(command)
    }

    pub(super) fn assemble_with(
        &self,
        run: fn(&mut Command) -> Result<program::ToolOutcome>,
        text: &[u8],
        file: Option<&Path>,
        flags: &[OsString],
    ) -> Result<Vec<u8>> {
        let mut command = self.assembler_command(flags)?;
        let scratch = ScratchFolder::new()?;
        let object = scratch.path("unit.o");
        command.arg("-o").arg(&object);
        if let Some(file) = file {
            command.arg(file);
        } else {
            // As standard input, so that the name of a temporary file gets into neither messages nor the object.
            let copy = scratch.write("unit.s", text)?;
            command.stdin(File::open(&copy).map_err(|error| Failure::io("read", &copy, &error))?);
        }
        self.announce(&command);
        let outcome = run(&mut command)?;
        if !outcome.succeeded {
            return Err(Failure::REPORTED);
        }
        // An assembler that was only asked for its version writes nothing.
        if object.exists() {
            files::read(&object)
        } else {
            Ok(Vec::new())
        }
    }
}
