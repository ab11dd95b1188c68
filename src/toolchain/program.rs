//! Finding the system's tools and running them.

use super::layout::{matching, version_in};
use super::{SystemPart, TargetSystem, Toolchain};
use crate::files;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::{CommandInput, CompilerOptions, Language};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Those that link a small program sooner than GNU ld does, the quickest first. lld takes longer to start.
const QUICK_LINKERS: [&str; 2] = ["ld.gold", "ld.mold"];
const C_LIBRARY_PARTS: [&str; 4] = ["-lm", "-lpthread", "-ldl", "-lrt"];

/// How a tool that ran to its end fared.
pub(super) struct ToolOutcome {
    pub succeeded: bool,
    /// Its standard output, if it ran quietly.
    pub printed: Vec<u8>,
    /// Its standard error.
    pub messages: String,
}

impl Toolchain<'_> {
    /// The folders that tools are sought in.
    pub fn program_folders(&self) -> Vec<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        self.options
            .prefixes
            .iter()
            .cloned()
            .chain(std::env::split_paths(&path))
            .collect()
    }

    pub(super) fn find_program(&self, name: &str) -> Option<PathBuf> {
        self.program_folders()
            .iter()
            .map(|folder| folder.join(name))
            .find(|path| is_executable(path))
    }

    /// One of the target's binutils, which in a cross toolchain carry the triple as a prefix.
    pub fn find_tool(&self, name: &str) -> Option<PathBuf> {
        let chosen = self
            .options
            .prefixes
            .iter()
            .map(|folder| folder.join(name))
            .find(|path| is_executable(path));
        chosen.or_else(|| self.find_program(&self.tool_name(name)))
    }

    pub(super) fn tool_name(&self, name: &str) -> String {
        if self.is_cross() {
            format!("{}-{name}", self.target.triple())
        } else {
            name.to_owned()
        }
    }

    /// A tool that serves every target, and may be installed with a version after its name.
    fn find_universal_tool(&self, name: &str) -> Option<PathBuf> {
        self.find_program(name).or_else(|| {
            let pattern = format!("{}-[0-9]*", glob::Pattern::escape(name));
            let versions = self
                .program_folders()
                .into_iter()
                .flat_map(|folder| matching(&folder, &pattern));
            versions.max_by_key(|path| path.file_name().map(|name| version_in(name.as_ref())))
        })
    }

    pub fn find_linker(&self) -> Result<PathBuf> {
        let chosen = self.options.linker.as_deref();
        if let Some(path) = chosen
            && path.contains('/')
        {
            return Ok(path.into());
        }
        if let TargetSystem::Wasi = self.system() {
            return self
                .find_universal_tool("wasm-ld")
                .ok_or_else(|| self.missing(SystemPart::Linker, "wasm-ld"));
        }
        let Some(flavour) = chosen else {
            return self
                .find_tool("ld")
                .ok_or_else(|| self.missing(SystemPart::Linker, &self.tool_name("ld")));
        };
        let name = format!("ld.{flavour}");
        let found = self
            .find_tool(&name)
            .or_else(|| self.find_universal_tool(&name));
        found.ok_or_else(|| {
            Failure::new(format_args!("cannot find the linker '{name}'")).help(format_args!(
                "install {flavour}, or leave out -fuse-ld={flavour}"
            ))
        })
    }

    /// A quicker linker than `usual`, if one is installed and the link asks for nothing in which linkers differ.
    /// Gold passes over faults of shared libraries and of assembly code that GNU ld reports.
    pub(super) fn quick_linker(&self, usual: &Path, options: &CompilerOptions) -> Option<PathBuf> {
        let is_plain = options.inputs.iter().all(|input| match input {
            CommandInput::Source(source) => !matches!(
                source.language,
                Language::Assembly | Language::AssemblyWithMacros
            ),
            CommandInput::File(_) => false,
            CommandInput::LinkerFlag(flag) => C_LIBRARY_PARTS.iter().any(|part| flag == *part),
        });
        let is_static = options.link.statically || options.link.static_pie;
        let is_plain = is_plain && options.link.specs == Default::default();
        if self.options.linker.is_some() || self.is_cross() || !is_plain || is_static {
            return None;
        }
        // A linker in another folder may belong to another toolchain.
        let mut candidates = QUICK_LINKERS.iter().map(|name| usual.with_file_name(name));
        candidates.find(|path| is_executable(path))
    }

    /// Prints the command if `-v` asks for it. CMake reads the linker's to learn the library folders.
    pub(super) fn announce(&self, command: &Command) {
        if self.options.verbose {
            announce(command);
        }
    }
}

/// Prints a command as a shell would read it.
pub fn announce(command: &Command) {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    files::say([b" ", &quoted(words)[..], b"\n"].concat());
}

/// Runs a tool. One that cannot start or is killed is a failure; one that reports errors is left to the caller.
pub(super) fn run(command: &mut Command) -> Result<ToolOutcome> {
    let output = wait_for(command.stdout(Stdio::inherit()))?;
    files::say(&output.stderr);
    judge(command, output)
}

/// Like [`run`], but the user sees nothing of what the tool prints.
pub(super) fn run_quietly(command: &mut Command) -> Result<ToolOutcome> {
    let output = wait_for(command)?;
    judge(command, output)
}

fn wait_for(command: &mut Command) -> Result<Output> {
    let output = command.output();
    output.map_err(|error| Failure::io("run", command.get_program().as_ref(), &error))
}

fn judge(command: &Command, output: Output) -> Result<ToolOutcome> {
    if let Some(signal) = output.status.signal() {
        return Err(Failure::new(format_args!(
            "'{}' was killed by signal {signal}",
            command.get_program().display()
        )));
    }
    Ok(ToolOutcome {
        succeeded: output.status.success(),
        printed: output.stdout,
        messages: String::from_utf8_lossy(&output.stderr).into_owned(),
    })
}

/// The words as a shell, or a tool's response file, reads them.
pub(super) fn quoted<'a>(words: impl Iterator<Item = &'a OsStr>) -> Vec<u8> {
    shlex::bytes::Quoter::new()
        .allow_nul(true)
        .join(words.map(OsStr::as_bytes))
        .expect("only a zero byte is refused")
}

fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
