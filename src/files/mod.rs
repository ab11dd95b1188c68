//! Output that appears whole or not at all, and temporary files that never outlive the process.

mod disk;
mod signals;

pub use disk::Disk;

use crate::failure::{Failure, Result};
use limpide_source::Sources;
use signals::Deferral;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use tempfile::{Builder, TempDir};

const TEMPORARY_PREFIX: &str = ".limpide-";

/// The folder of each [`Scratch`] that exists.
static SCRATCH_FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// For a process that ends without dropping its values.
pub fn remove_scratch_folders() {
    let Ok(folders) = SCRATCH_FOLDERS.try_lock() else {
        return;
    };
    for folder in folders.iter() {
        let _ = fs::remove_dir_all(folder);
    }
}

/// A temporary folder. While it exists, a signal that would end the process waits for its removal.
pub struct Scratch {
    // Fields drop in order: the folder goes before a waiting signal takes effect.
    folder: TempDir,
    _deferral: Deferral,
}

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let parent = std::env::temp_dir();
        Scratch::within(&parent).map_err(|error| {
            Failure::io("create a temporary folder in", &parent, &error)
                .help("TMPDIR chooses another place")
        })
    }

    fn within(parent: &Path) -> io::Result<Scratch> {
        let deferral = Deferral::begin();
        let folder = Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(parent)?;
        SCRATCH_FOLDERS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(folder.path().to_owned());
        Ok(Scratch {
            folder,
            _deferral: deferral,
        })
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.path(name);
        fs::write(&path, bytes).map_err(|error| Failure::io("write", &path, &error))?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        SCRATCH_FOLDERS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|folder| folder != self.folder.path());
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let open_and_read = || {
        let file = File::open(path)?;
        read_to_end(&file, file.metadata()?.len())
    };
    open_and_read().map_err(|error| Failure::io("read", path, &error))
}

/// Stops at the most text that a unit can hold, since a device or a pipe need never end.
pub fn read_to_end(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    const MOST: u64 = Sources::MAX_BYTES as u64;
    if expected <= MOST {
        // One more byte leaves room for a last line end.
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        if reader.take(MOST + 1).read_to_end(&mut bytes)? as u64 <= MOST {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(format!(
        "it is larger than the limit of {MOST} bytes"
    )))
}

/// Replaces the file at `path` in one step. The path `-` is standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result {
    if path == "-" {
        return print(bytes);
    }
    let replace = || {
        let _deferral = Deferral::begin();
        let permissions = Permissions::from_mode(0o666);
        let mut file = Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .permissions(permissions)
            .tempfile_in(folder_of(path))?;
        file.as_file_mut().write_all(bytes)?;
        file.persist(path)
            .map(drop)
            .map_err(|refusal| refusal.error)
    };
    let written = if is_stream(path) {
        fs::write(path, bytes)
    } else {
        replace()
    };
    written.map_err(|error| Failure::io("write", path, &error))
}

/// Lets another program write a file of the same name in a temporary folder, and moves that to `path` on success.
/// Even a device gets a copy, since a linker that fails deletes a link to one.
pub fn produce(path: &Path, writer: impl FnOnce(&Path) -> Result) -> Result {
    let Some(name) = path.file_name().filter(|_| path != "-" && !is_stream(path)) else {
        let scratch = Scratch::new()?;
        let draft = scratch.path("a.out");
        writer(&draft)?;
        return if draft.exists() {
            write(path, &read(&draft)?)
        } else {
            Ok(())
        };
    };
    let unwritable = |error| Failure::io("write", path, &error);
    let scratch = Scratch::within(folder_of(path)).map_err(unwritable)?;
    let draft = scratch.path(name);
    writer(&draft)?;
    // A linker that was only asked for its version writes nothing, and `-Map=%.map` writes beside its output.
    for entry in fs::read_dir(scratch.folder.path()).map_err(unwritable)? {
        let entry = entry.map_err(unwritable)?;
        fs::rename(entry.path(), path.with_file_name(entry.file_name())).map_err(unwritable)?;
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

/// Refuses an output that is one of the inputs, under whatever name.
pub fn check_distinct<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result {
    let identity = |path: &Path| {
        fs::metadata(path)
            .ok()
            .filter(|file| file.is_file())
            .map(|file| (file.dev(), file.ino()))
    };
    let Some(existing) = identity(output).filter(|_| output != "-") else {
        return Ok(());
    };
    match inputs.find(|input| identity(input) == Some(existing)) {
        Some(input) => Err(Failure::new(format_args!(
            "the output would overwrite the input '{}'",
            input.display()
        ))
        .help("name another output")),
        None => Ok(()),
    }
}

/// Whether `path` is a device, a pipe or a name for an open descriptor, which must be written and not replaced.
fn is_stream(path: &Path) -> bool {
    let names_descriptor =
        (path.starts_with("/dev") || path.starts_with("/proc")) && path.is_symlink();
    names_descriptor || fs::metadata(path).is_ok_and(|file| !file.is_file())
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| *parent != "")
        .unwrap_or(Path::new("."))
}
