//! Reading files, and writing output that appears whole or not at all.

mod disk;
mod scratch;
mod signals;

pub use disk::Disk;
pub use scratch::{ScratchFolder, remove_scratch_folders};

use limpide_c::preprocess::Dependency;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::{CompilerOptions, SourceOrigin};
use limpide_source::{ReadLimit, Sources};
use signals::Deferral;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use tempfile::Builder;

const TEMPORARY_PREFIX: &str = ".limpide-";

/// Reading stops at the most text that a unit can hold.
const MOST_BYTES: u64 = Sources::MAX_BYTES as u64;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    limpide_explain::read_file(&Disk, path)
}

pub fn read_standard_input() -> io::Result<Vec<u8>> {
    read_source_stream(io::stdin())
}

pub fn read_source_stream(stream: impl io::Read) -> io::Result<Vec<u8>> {
    disk::read_stream(stream, ReadLimit::whole(MOST_BYTES))
}

/// Replaces the file at `path` in one step. The path `-` is standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result {
    if path == "-" {
        return print(bytes);
    }
    let written = if is_stream(path) {
        fs::write(path, bytes)
    } else {
        replace(path, bytes)
    };
    written.map_err(|error| Failure::io("write", path, &error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let _deferral = Deferral::begin();
    let mut draft = Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder_of(path))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.persist(path).map_err(|refusal| refusal.error)?;
    Ok(())
}

/// Lets another program write a file of the same name in a temporary folder, and moves that to `path` on success.
pub fn produce(path: &Path, writer: impl FnOnce(&Path) -> Result) -> Result {
    let name = match path.file_name() {
        Some(name) if path != "-" && !is_stream(path) => name,
        _ => return produce_by_copying(path, writer),
    };
    let unwritable = |error| Failure::io("write", path, &error);
    let scratch = ScratchFolder::within(folder_of(path)).map_err(unwritable)?;
    writer(&scratch.path(name))?;
    // A linker that was only asked for its version writes nothing, and `-Map=%.map` writes beside its output.
    for entry in scratch.entries().map_err(unwritable)? {
        let entry = entry.map_err(unwritable)?;
        fs::rename(entry.path(), path.with_file_name(entry.file_name())).map_err(unwritable)?;
    }
    Ok(())
}

/// Even a device gets a copy, since a linker that fails deletes a link to one.
fn produce_by_copying(path: &Path, writer: impl FnOnce(&Path) -> Result) -> Result {
    let scratch = ScratchFolder::new()?;
    let draft = scratch.path("a.out");
    writer(&draft)?;
    if draft.exists() {
        write(path, &read(&draft)?)?;
    }
    Ok(())
}

/// Writes to standard output. A reader that has left is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::io("write", "<stdout>".as_ref(), &error))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error, which has nowhere to report a failure of its own.
pub fn say(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}

/// Refuses an output that the command line names as an input, or that standard input comes from.
pub fn check_not_an_input(output: &Path, options: &CompilerOptions) -> Result {
    let mut inputs: Vec<&Path> = options.input_paths().collect();
    if options
        .sources()
        .any(|source| source.origin == SourceOrigin::Stdin)
    {
        inputs.push(Path::new("/dev/stdin"));
    }
    check_distinct(output, inputs)
}

pub fn check_not_a_header(output: &Path, headers: &[Dependency]) -> Result {
    check_distinct(output, headers.iter().map(|header| &header.path))
}

/// Refuses an output that is one of the inputs, under whatever name.
pub fn check_distinct(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result {
    if output == "-" {
        return Ok(());
    }
    let identity = |path: &Path| match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Some(disk::identity(&metadata)),
        _ => None,
    };
    let Some(existing) = identity(output) else {
        return Ok(());
    };
    for input in inputs {
        let input = input.as_ref();
        if identity(input) == Some(existing) {
            let message = format!("the output would overwrite the input '{}'", input.display());
            return Err(Failure::new(message).help("name another output"));
        }
    }
    Ok(())
}

/// Whether `path` is a device, a pipe or a name for an open descriptor, which must be written and not replaced.
fn is_stream(path: &Path) -> bool {
    let names_descriptor =
        (path.starts_with("/dev") || path.starts_with("/proc")) && path.is_symlink();
    names_descriptor || fs::metadata(path).is_ok_and(|file| !file.is_file())
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if parent != "" => parent,
        _ => Path::new("."),
    }
}
