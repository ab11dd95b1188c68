//! The one way in which the compiler reads files.
//!
//! The `limpide` program implements [`FileSystem`] with the disk. [`MemoryFiles`] serves where there is none.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

pub trait FileSystem: Debug + Send + Sync {
    /// Reads the file at `path`, as far as `limit` says.
    ///
    /// The error is [`ErrorKind::NotFound`] if there is nothing at `path`, and [`ErrorKind::IsADirectory`] for a folder.
    fn read(&self, path: &Path, limit: ReadLimit) -> io::Result<FileContents>;

    /// What lies at `path`, if anything does.
    fn status(&self, path: &Path) -> Option<FileStatus>;
}

/// How much of a file to read. There is always a bound, since a device or a pipe need never end.
#[derive(Clone, Copy, Debug)]
pub struct ReadLimit {
    /// What follows this many bytes is left unread.
    pub wanted: u64,
    /// It is an error if the wanted part is longer than this.
    pub allowed: u64,
}

impl ReadLimit {
    /// The whole of a file that has at most `allowed` bytes.
    pub fn whole(allowed: u64) -> ReadLimit {
        ReadLimit {
            wanted: u64::MAX,
            allowed,
        }
    }

    /// How many bytes to take from a file that has `size`.
    pub fn apply(self, size: u64) -> io::Result<usize> {
        let length = size.min(self.wanted);
        if length > self.allowed {
            let message = format!("it is larger than the limit of {} bytes", self.allowed);
            return Err(io::Error::other(message));
        }
        usize::try_from(length).map_err(io::Error::other)
    }
}

#[derive(Clone)]
pub struct FileContents {
    pub bytes: Vec<u8>,
    pub identity: FileIdentity,
}

/// What all the paths of one file share. `#pragma once` goes by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileIdentity {
    pub device: u64,
    pub number: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileStatus {
    Folder,
    File(FileIdentity),
    /// The system will not say, as when a folder on the way may not be searched.
    Unreachable,
}

/// The path that some bytes of a source or a flag spell. On Unix a path may hold any bytes. Elsewhere it is text,
/// and bytes that are not UTF-8 stand for the replacement character.
pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes);
    #[cfg(not(unix))]
    let name = str::from_utf8(bytes).unwrap_or("\u{fffd}");
    Path::new(name)
}

/// A path after `-ffile-prefix-map` and its like. Of the pairs of an old and a new prefix, the last that applies wins.
pub fn with_mapped_prefix(path: &str, prefix_map: &[(String, String)]) -> String {
    for (old, new) in prefix_map.iter().rev() {
        if let Some(rest) = path.strip_prefix(old) {
            return format!("{new}{rest}");
        }
    }
    path.to_owned()
}

/// Files that are held in memory. A folder exists if a file lies in it, and the working folder is the root.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    by_path: BTreeMap<PathBuf, MemoryFile>,
}

#[derive(Clone, Debug)]
struct MemoryFile {
    bytes: Vec<u8>,
    identity: FileIdentity,
}

impl MemoryFiles {
    /// Adds a file, or replaces its contents.
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        let identity = FileIdentity {
            device: 0,
            number: self.by_path.len() as u64,
        };
        let empty = MemoryFile {
            bytes: Vec::new(),
            identity,
        };
        let file = self
            .by_path
            .entry(normalize(path.as_ref()))
            .or_insert(empty);
        file.bytes = bytes.into();
    }

    fn is_folder(&self, normalized: &Path) -> bool {
        // Paths are ordered by their components, so a folder's files come right after its own name.
        let next = self.by_path.range(normalized.to_owned()..).next();
        next.is_some_and(|(path, _)| path != normalized && path.starts_with(normalized))
    }
}

impl FileSystem for MemoryFiles {
    fn read(&self, path: &Path, limit: ReadLimit) -> io::Result<FileContents> {
        let path = normalize(path);
        let Some(file) = self.by_path.get(&path) else {
            if self.is_folder(&path) {
                return Err(io::Error::new(ErrorKind::IsADirectory, "Is a directory"));
            }
            return Err(io::Error::new(
                ErrorKind::NotFound,
                "No such file or directory",
            ));
        };
        let length = limit.apply(file.bytes.len() as u64)?;
        Ok(FileContents {
            bytes: file.bytes[..length].to_vec(),
            identity: file.identity,
        })
    }

    fn status(&self, path: &Path) -> Option<FileStatus> {
        let path = normalize(path);
        match self.by_path.get(&path) {
            Some(file) => Some(FileStatus::File(file.identity)),
            None if self.is_folder(&path) => Some(FileStatus::Folder),
            None => None,
        }
    }
}

/// `path` from the root on, without `.` and `..`.
fn normalize(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => normalized.push(name),
            Component::ParentDir => {
                normalized.pop();
            }
            Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
        }
    }
    normalized
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_has_folders_and_several_paths_to_a_file() {
        let mut files = MemoryFiles::default();
        files.insert("sys.h", "");
        files.insert("sys/types.h", "12345");
        let status = |path: &str| files.status(path.as_ref());
        assert_eq!(status("sys"), Some(FileStatus::Folder));
        assert_eq!(status("sy"), None);
        assert_eq!(status("/sys/../sys/./types.h"), status("sys/types.h"));
        assert_ne!(status("sys.h"), status("sys/types.h"));

        let read =
            |wanted, allowed| files.read("sys/types.h".as_ref(), ReadLimit { wanted, allowed });
        assert_eq!(read(2, 4).unwrap().bytes, b"12");
        assert!(read(9, 4).is_err());
    }
}
