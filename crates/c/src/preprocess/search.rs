//! Finding and reading headers. Each path is tried at most once a unit, and each file is read once.

use super::{SearchPaths, embedded};
use crate::lex;
use index_vec::IndexVec;
use limpide_source::{FileId, Sources, Symbol, Text};
use rustc_hash::FxHashMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Built-in headers are named `<limpide/NAME>`: angle brackets mark a name that is no file.
pub const BUILT_IN_FOLDER: &str = "<limpide/";

/// The size of the largest file that `#include` and `#embed` read.
pub const MAX_FILE_BYTES: u64 = 1 << 28;

index_vec::define_index_type! {
    pub struct HeaderId = u32;
}

/// The operand of `#include`.
pub struct HeaderName {
    pub text: Vec<u8>,
    /// `<name>` rather than `"name"`.
    pub is_angled: bool,
}

impl HeaderName {
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.text))
    }
}

/// A file's device and inode, which all its paths share.
pub type Identity = (u64, u64);

pub struct Header {
    pub file: FileId,
    /// `None` for an embedded header.
    pub path: Option<PathBuf>,
    pub identity: Option<Identity>,
    /// The macro whose being defined makes the file empty.
    pub guard: Option<Symbol>,
    pub is_listed: bool,
}

/// A place to look in.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// `None` for the embedded headers.
    pub folder: Option<&'a Path>,
    pub is_system: bool,
    /// Where in the search path `#include_next` goes on from a header found here.
    pub next: Option<usize>,
}

/// The folders that `#include` searches.
pub struct SearchPath {
    /// Each with whether it holds system headers.
    folders: Vec<(Option<PathBuf>, bool)>,
    first_angled: usize,
}

impl SearchPath {
    pub fn new(paths: &SearchPaths) -> SearchPath {
        let mut system: Vec<Option<&PathBuf>> = paths.system.iter().map(Some).collect();
        if !paths.no_standard {
            system.push(None);
            system.extend(paths.standard.iter().map(Some));
        }
        system.extend(paths.after.iter().map(Some));
        let mut folders: Vec<_> = paths
            .quote
            .iter()
            .map(|folder| (Some(folder.clone()), false))
            .collect();
        let first_angled = folders.len();
        // As in GCC, `-I` cannot move a system folder, and a folder named twice keeps its first place.
        let user = paths
            .user
            .iter()
            .map(Some)
            .filter(|folder| !system.contains(folder));
        for (folder, is_system) in user
            .map(|folder| (folder, false))
            .chain(system.iter().map(|&folder| (folder, true)))
        {
            if !folders[first_angled..]
                .iter()
                .any(|known| known.0.as_ref() == folder)
            {
                folders.push((folder.cloned(), is_system));
            }
        }
        SearchPath {
            folders,
            first_angled,
        }
    }

    /// The places to look for `name`, in order. `beside` is the includer's; `from` is set for `#include_next`.
    pub fn places<'a>(
        &'a self,
        name: &HeaderName,
        beside: Place<'a>,
        from: Option<usize>,
    ) -> impl Iterator<Item = Place<'a>> + use<'a> {
        let (first, start) = match from {
            _ if name.path().is_absolute() => (
                Some(Place {
                    folder: Some(Path::new("")),
                    is_system: false,
                    next: None,
                }),
                self.folders.len(),
            ),
            Some(from) => (None, from),
            None if name.is_angled => (None, self.first_angled),
            None => (Some(beside), 0),
        };
        let listed = self.folders.iter().enumerate().skip(start);
        first
            .into_iter()
            .chain(listed.map(|(index, (folder, is_system))| Place {
                folder: folder.as_deref(),
                is_system: *is_system,
                next: Some(index + 1),
            }))
    }
}

/// The headers read so far.
#[derive(Default)]
pub struct Headers {
    list: IndexVec<HeaderId, Header>,
    by_path: FxHashMap<OsString, Option<HeaderId>>,
    /// Whether each subfolder in which a header was missed exists. Most misses are in one that does not.
    subfolders: FxHashMap<OsString, bool>,
    path: PathBuf,
    trigraphs: bool,
}

impl Headers {
    pub fn new(trigraphs: bool) -> Headers {
        Headers {
            trigraphs,
            ..Headers::default()
        }
    }

    /// The header called `name` in `folder`, if there is one.
    pub fn open(
        &mut self,
        folder: Option<&Path>,
        name: &Path,
        sources: &mut Sources,
    ) -> io::Result<Option<HeaderId>> {
        self.path.clear();
        self.path.push(folder.unwrap_or(Path::new(BUILT_IN_FOLDER)));
        self.path.push(name);
        if folder.is_none() {
            self.path.as_mut_os_string().push(">");
        }
        if let Some(&known) = self.by_path.get(self.path.as_os_str()) {
            return Ok(known);
        }
        let subfolder = self
            .path
            .parent()
            .filter(|&parent| folder.is_some_and(|folder| folder.as_os_str() != parent));
        if subfolder
            .is_some_and(|subfolder| self.subfolders.get(subfolder.as_os_str()) == Some(&false))
        {
            return Ok(None);
        }
        let found = match folder {
            Some(_) => read(&self.path, MAX_FILE_BYTES + 1)?
                .map(|(bytes, identity)| (Text::new(bytes), Some(identity))),
            None => {
                embedded::header(name.as_os_str().as_bytes()).map(|text| (Text::new(text), None))
            }
        };
        if let Some(subfolder) =
            subfolder.filter(|parent| found.is_none() && !parent.as_os_str().is_empty())
        {
            self.subfolders
                .entry(subfolder.into())
                .or_insert_with(|| subfolder.is_dir());
        }
        let id = found.map(|(text, identity)| {
            let text = if self.trigraphs {
                lex::replace_trigraphs(text)
            } else {
                text
            };
            let file = sources.add_file(&self.path.to_string_lossy(), text);
            let path = folder.map(|_| self.path.clone());
            self.list.push(Header {
                file,
                path,
                identity,
                guard: None,
                is_listed: false,
            })
        });
        self.by_path.insert(self.path.clone().into(), id);
        Ok(id)
    }
}

/// The first `limit` bytes of the file at `path`; `None` if there is no such file.
pub fn read(path: &Path, limit: u64) -> io::Result<Option<(Vec<u8>, Identity)>> {
    let file = match File::open(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        file => file?,
    };
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Ok(None);
    }
    let too_large = || {
        io::Error::other(format!(
            "it is larger than the limit of {MAX_FILE_BYTES} bytes"
        ))
    };
    let size = metadata.len().min(limit);
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // Trusting the size saves the read that would find the end; devices and pipes have none.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if size > 0 {
        bytes.resize(size as usize, 0);
        (&file).read_exact(&mut bytes)?;
    } else if file
        .take(limit.min(MAX_FILE_BYTES + 1))
        .read_to_end(&mut bytes)? as u64
        > MAX_FILE_BYTES
    {
        return Err(too_large());
    }
    Ok(Some((bytes, (metadata.dev(), metadata.ino()))))
}

impl std::ops::Index<HeaderId> for Headers {
    type Output = Header;

    fn index(&self, id: HeaderId) -> &Header {
        &self.list[id]
    }
}

impl std::ops::IndexMut<HeaderId> for Headers {
    fn index_mut(&mut self, id: HeaderId) -> &mut Header {
        &mut self.list[id]
    }
}
