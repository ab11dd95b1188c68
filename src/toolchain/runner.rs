//! Starting a program that was just built: directly, under qemu, or in a WebAssembly runtime.

use super::{SystemPart, TargetSystem, Toolchain};
use limpide_compiler::failure::{Failure, Result};
use rustix::io::{FdFlags, fcntl_setfd};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

/// Takes the module's path, then the program's arguments from its name on.
const NODE_LAUNCHER: &str = r#"
const { WASI } = require("node:wasi");
const [path, ...args] = process.argv.slice(1);
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens: { ".": "." }, returnOnExit: true });
const code = new WebAssembly.Module(require("node:fs").readFileSync(path));
try {
    process.exitCode = wasi.start(new WebAssembly.Instance(code, wasi.getImportObject()));
} catch (trap) {
    console.error(`${args[0]}: ${trap.message}`);
    process.exitCode = 134;
}
"#;

/// A linked program that is held open. Its file can be deleted at once, so that nothing is left however it ends.
pub struct Executable {
    file: File,
    name: OsString,
}

impl Executable {
    pub fn open(path: &Path, name: &OsStr) -> Result<Executable> {
        let file = File::open(path).map_err(|error| Failure::io("read", path, &error))?;
        Ok(Executable {
            file,
            name: name.to_owned(),
        })
    }
}

impl Toolchain<'_> {
    /// The command that starts `program`, which must outlive it. Arguments added to it go to the program.
    pub fn launcher(&self, program: &Executable) -> Result<Command> {
        let path = format!("/proc/self/fd/{}", program.file.as_raw_fd());
        if !self.is_cross() {
            let mut command = Command::new(path);
            command.arg0(&program.name);
            return Ok(command);
        }
        // An emulator opens the path itself, so it must inherit the descriptor.
        fcntl_setfd(&program.file, FdFlags::empty())
            .map_err(|error| Failure::io("open", path.as_ref(), &error.into()))?;
        let command = match self.system() {
            TargetSystem::Wasi => self.wasi_runtime(&path, &program.name)?,
            TargetSystem::Linux(_) => self.emulator(&path, &program.name)?,
        };
        self.announce(&command);
        Ok(command)
    }

    fn emulator(&self, path: &str, name: &OsStr) -> Result<Command> {
        let qemu = format!("qemu-{}", self.processor());
        let found = self
            .find_program(&qemu)
            .or_else(|| self.find_program(&format!("{qemu}-static")));
        let mut command =
            Command::new(found.ok_or_else(|| self.missing(SystemPart::Emulator, &qemu))?);
        command
            .arg("-L")
            .arg(self.root())
            .arg("-0")
            .arg(name)
            .arg(path);
        Ok(command)
    }

    fn wasi_runtime(&self, path: &str, name: &OsStr) -> Result<Command> {
        if let Some(node) = self
            .find_program("node")
            .or_else(|| self.find_program("nodejs"))
        {
            let mut command = Command::new(node);
            // Node 20 aborts in a fast WASI call once a module has grown its memory.
            command.args([
                "--no-warnings",
                "--no-turbo-fast-api-calls",
                "--experimental-wasi-unstable-preview1",
            ]);
            command.args(["-e", NODE_LAUNCHER, "--", path]).arg(name);
            return Ok(command);
        }
        let Some(wasmtime) = self.find_program("wasmtime") else {
            return Err(self.missing(SystemPart::Emulator, "node or wasmtime"));
        };
        let mut command = Command::new(wasmtime);
        command.args(["run", "--dir=.", path]);
        Ok(command)
    }
}
