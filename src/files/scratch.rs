//! Temporary folders that never outlive the process.

use super::TEMPORARY_PREFIX;
use super::signals::Deferral;
use limpide_compiler::failure::{Failure, Result};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, io};
use tempfile::{Builder, TempDir};

/// The folder of each [`ScratchFolder`] that exists.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that ends without dropping its values.
pub fn remove_scratch_folders() {
    let Ok(folders) = FOLDERS.try_lock() else {
        return;
    };
    for folder in folders.iter() {
        let _ = fs::remove_dir_all(folder);
    }
}

/// A temporary folder. While it exists, a signal that would end the process waits for its removal.
pub struct ScratchFolder {
    // Fields drop in order: the folder goes before a waiting signal takes effect.
    folder: TempDir,
    _deferral: Deferral,
}

impl ScratchFolder {
    pub fn new() -> Result<ScratchFolder> {
        let parent = env::temp_dir();
        ScratchFolder::within(&parent).map_err(|error| {
            Failure::io("create a temporary folder in", &parent, &error)
                .help("TMPDIR chooses another place")
        })
    }

    pub(super) fn within(parent: &Path) -> io::Result<ScratchFolder> {
        let deferral = Deferral::begin();
        let folder = Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(parent)?;
        folders().push(folder.path().to_owned());
        Ok(ScratchFolder {
            folder,
            _deferral: deferral,
        })
    }

    pub(super) fn entries(&self) -> io::Result<fs::ReadDir> {
        fs::read_dir(self.folder.path())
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

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        folders().retain(|folder| folder != self.folder.path());
    }
}
