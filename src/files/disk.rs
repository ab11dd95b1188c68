//! The real file system, as the compiler sees it.

use limpide_source::{FileContents, FileIdentity, FileStatus, FileSystem, ReadLimit};
use rustix::io::Errno;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

#[derive(Debug)]
pub struct Disk;

impl FileSystem for Disk {
    fn read(&self, path: &Path, limit: ReadLimit) -> io::Result<FileContents> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(Errno::ISDIR.into());
        }
        // Trusting the size saves the read that would find the end. Devices and pipes have no size.
        let bytes = match limit.apply(metadata.len())? {
            0 => read_stream(file, limit)?,
            length => read_known_length(file, length)?,
        };
        Ok(FileContents {
            bytes,
            identity: identity(&metadata),
        })
    }

    fn status(&self, path: &Path) -> Option<FileStatus> {
        let metadata = path.metadata().ok()?;
        if metadata.is_dir() {
            Some(FileStatus::Folder)
        } else {
            Some(FileStatus::File(identity(&metadata)))
        }
    }
}

pub fn identity(metadata: &Metadata) -> FileIdentity {
    FileIdentity {
        device: metadata.dev(),
        number: metadata.ino(),
    }
}

/// Reads `length` bytes, or fewer if the file ends sooner than its size said.
fn read_known_length(mut file: File, length: usize) -> io::Result<Vec<u8>> {
    // One more byte leaves room for a last line end.
    let mut bytes = vec![0; length + 1];
    let mut filled = 0;
    while filled < length {
        match file.read(&mut bytes[filled..length]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}

pub fn read_stream(stream: impl Read, limit: ReadLimit) -> io::Result<Vec<u8>> {
    // One byte past what is allowed shows that the stream is too long.
    let most = limit.wanted.min(limit.allowed + 1);
    let mut bytes = Vec::new();
    stream.take(most).read_to_end(&mut bytes)?;
    limit.apply(bytes.len() as u64)?;
    Ok(bytes)
}
