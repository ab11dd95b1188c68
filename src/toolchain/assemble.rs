//! The system's assembler, for `.s` and `.S` files and for units whose inline assembly needs it.

use super::{Part, Toolchain, program};
use crate::failure::{Failure, Result};
use crate::files::{self, Scratch};
use limpide_ir::Target;
use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::Command;

impl Toolchain {
    /// The object file for `text`. With `file`, which holds the same text, messages and line tables name that.
    pub fn assemble(
        &self,
        text: &[u8],
        file: Option<&Path>,
        flags: &[OsString],
    ) -> Result<Vec<u8>> {
        if self.target == Target::Wasm32 {
            return Err(Failure::new("assembly is not supported for wasm32-wasi"));
        }
        let assembler = self
            .find_tool("as")
            .ok_or_else(|| self.missing(Part::Assembler, &self.tool_name("as")))?;
        let scratch = Scratch::new()?;
        let object = scratch.path("unit.o");
        let mut command = Command::new(assembler);
        if self.target == Target::AArch64 {
            // As on x86-64, assembly may use any extension: `-march=` or a `target` attribute may have allowed it.
            command.arg("-march=all");
        }
        command
            .args(flags)
            .args(&self.assembler_flags)
            .arg("-o")
            .arg(&object)
            .args(file);
        if file.is_none() {
            // As standard input, so that the name of a temporary file gets into neither messages nor the object.
            let copy = scratch.write("unit.s", text)?;
            command.stdin(File::open(&copy).map_err(|error| Failure::io("read", &copy, &error))?);
        }
        self.announce(&command);
        if !program::run(&mut command)?.succeeded {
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
