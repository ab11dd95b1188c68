//! `-Wl,--dependency-file`: the linker's rule for `make`, which names limpide's temporary files until it is mended.
//!
//! ```text
//! .limpide-1/app: /tmp/.limpide-2/main.0.o libx.a            app: libx.a
//!
//! /tmp/.limpide-2/main.0.o:                           →      libx.a:
//!
//! libx.a:
//! ```

use super::link::LinkJob;
use crate::files;
use limpide_compiler::failure::Result;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The last such flag wins.
pub fn named_by(arguments: &[OsString]) -> Option<&Path> {
    let mut found = None;
    for (index, argument) in arguments.iter().enumerate() {
        if let Some(path) = argument.as_bytes().strip_prefix(b"--dependency-file=") {
            found = Some(OsStr::from_bytes(path));
        } else if argument == "--dependency-file" {
            found = arguments.get(index + 1).map(OsString::as_os_str);
        }
    }
    found.map(Path::new)
}

pub fn mend(job: &LinkJob, output: &Path) -> Result {
    let Some(path) = named_by(&job.arguments).filter(|path| path.is_file()) else {
        return Ok(());
    };
    // Linkers lay out the first rule differently, but each gives every input an empty rule of its own too.
    let written = files::read(path)?;
    let lines = written.split(|&byte| byte == b'\n');
    let mut inputs: Vec<&[u8]> = lines.filter_map(|line| line.strip_suffix(b":")).collect();
    let scratch = job.scratch.path("");
    inputs.retain(|input| !input.starts_with(scratch.as_os_str().as_bytes()));

    // The name is written as GNU ld would have, without escapes.
    let mut rules = [output.as_os_str().as_bytes(), b":"].concat();
    for input in &inputs {
        rules.extend([b" \\\n  ", *input].concat());
    }
    rules.push(b'\n');
    for input in &inputs {
        rules.extend([b"\n", *input, b":\n"].concat());
    }
    files::write(path, &rules)
}
