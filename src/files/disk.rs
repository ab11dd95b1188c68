//! The real file system, as the compiler sees it.

use limpide_source::{FileContents, FileIdentity, FileStatus, FileSystem, ReadLimit};
use rustix::buffer::spare_capacity;
use rustix::io::Errno;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Debug)]
pub struct Disk;

/// What was read from pipes. A pipe gives its text only once, but `-save-temps`, `show` and `check` read a source again.
static PIPES: Mutex<Vec<(PathBuf, FileContents)>> = Mutex::new(Vec::new());

impl FileSystem for Disk {
    fn read(&self, path: &Path, limit: ReadLimit) -> io::Result<FileContents> {
        if let Some(mut contents) = read_before(path) {
            let length = limit.apply(contents.bytes.len() as u64)?;
            contents.bytes.truncate(length);
            return Ok(contents);
        }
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
        let contents = FileContents {
            bytes,
            identity: identity(&metadata),
        };
        if metadata.file_type().is_fifo() {
            let mut pipes = PIPES.lock().expect("nothing panics under this lock");
            pipes.push((path.to_owned(), contents.clone()));
        }
        Ok(contents)
    }

    fn status(&self, path: &Path) -> Option<FileStatus> {
        let metadata = match path.metadata().map_err(|error| error.kind()) {
            Ok(metadata) => metadata,
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => return None,
            Err(_) => return Some(FileStatus::Unreachable),
        };
        if metadata.is_dir() {
            Some(FileStatus::Folder)
        } else {
            Some(FileStatus::File(identity(&metadata)))
        }
    }
}

fn read_before(path: &Path) -> Option<FileContents> {
    let pipes = PIPES.lock().expect("nothing panics under this lock");
    let (_, contents) = pipes.iter().find(|(pipe, _)| pipe == path)?;
    Some(contents.clone())
}

pub fn identity(metadata: &Metadata) -> FileIdentity {
    FileIdentity {
        device: metadata.dev(),
        number: metadata.ino(),
    }
}

/// Reads `length` bytes, or fewer if the file ends sooner than its size said.
fn read_known_length(file: File, length: usize) -> io::Result<Vec<u8>> {
    // One more byte leaves room for a last line end. Reading into spare capacity saves clearing it first.
    let mut bytes = Vec::with_capacity(length + 1);
    while bytes.len() < length {
        match rustix::io::read(&file, spare_capacity(&mut bytes)) {
            Ok(0) => break,
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    bytes.truncate(length);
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
