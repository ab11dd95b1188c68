//! `-gsplit-dwarf`: moving an object's `.dwo` sections to a file of their own.
//!
//! That has to wait for the finished object, since those sections may hold distances that only the assembler knows.

use super::{SystemPart, Toolchain, program};
use crate::files::{self, ScratchFolder};
use limpide_compiler::failure::{Failure, Result};
use std::process::Command;

impl Toolchain<'_> {
    /// Takes the sections out of `object`, and gives the contents of the `.dwo` file.
    pub fn take_split_debug_info(&self, object: &mut Vec<u8>) -> Result<Vec<u8>> {
        let tool = self.find_tool("objcopy");
        let tool =
            tool.ok_or_else(|| self.missing(SystemPart::Assembler, &self.tool_name("objcopy")))?;
        let scratch = ScratchFolder::new()?;
        let whole = scratch.write("whole.o", object)?;
        let copy = |flag: &str| {
            let part = scratch.path("part.o");
            let mut command = Command::new(&tool);
            command.arg(flag).arg(&whole).arg(&part);
            self.announce(&command);
            if !program::run(&mut command)?.succeeded {
                return Err(Failure::REPORTED);
            }
            files::read(&part)
        };
        *object = copy("--strip-dwo")?;
        copy("--extract-dwo")
    }
}
