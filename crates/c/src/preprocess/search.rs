//! Finding and reading headers. Each path is tried at most once a unit, and each file is read once.

use super::{Charset, Options, SearchPaths, embedded};
use crate::lex;
use index_vec::IndexVec;
use limpide_source::{
    FileContents, FileId, FileIdentity, FileStatus, FileSystem, ReadLimit, Sources, Symbol, Text,
    path_from_bytes,
};
use rustc_hash::FxHashMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Built-in headers are named `<limpide/NAME>`: angle brackets mark a name that is no file.
pub const BUILT_IN_FOLDER: &str = "<limpide/";

/// The size of the largest file that `#include` and `#embed` read.
pub const MAX_FILE_BYTES: u64 = 1 << 28;

/// How many paths a unit tries that includes a few headers of the C library.
const USUAL_PATHS: usize = 300;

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
        path_from_bytes(&self.text)
    }
}

pub struct Header {
    pub file: FileId,
    /// `None` for an embedded header.
    pub path: Option<PathBuf>,
    pub identity: Option<FileIdentity>,
    /// The macro whose being defined makes the file empty.
    pub guard: Option<Symbol>,
    /// Whether it is among the dependencies yet.
    pub is_listed: bool,
    /// Where its text has characters in place of trigraphs.
    pub trigraphs: Vec<usize>,
}

/// A place to look in.
#[derive(Clone, Copy)]
pub struct SearchPlace<'a> {
    /// `None` for the embedded headers.
    pub folder: Option<&'a Path>,
    pub is_system: bool,
    /// Where in the search path `#include_next` goes on from a header found here.
    pub next: Option<usize>,
}

/// The outcome of a search.
#[derive(Clone, Copy)]
pub struct FoundHeader {
    pub header: HeaderId,
    pub is_system: bool,
    pub next_folder: Option<usize>,
}

struct SearchFolder {
    /// `None` for the embedded headers.
    path: Option<PathBuf>,
    is_system: bool,
}

/// The folders that `#include` searches.
pub struct SearchPath {
    folders: Vec<SearchFolder>,
    /// The folders before this one are searched only for names in quotes.
    first_angled: usize,
    pub skips_own_folder: bool,
    pub advice: Option<&'static str>,
}

/// `None` for a folder that stands for the embedded headers.
fn on_disk(folder: &PathBuf) -> Option<&PathBuf> {
    (!embedded::is_their_folder(folder)).then_some(folder)
}

impl SearchPath {
    pub fn new(paths: &SearchPaths) -> SearchPath {
        let mut system: Vec<Option<&PathBuf>> = paths.system.iter().map(on_disk).collect();
        if !paths.no_standard {
            system.push(None);
            system.extend(paths.standard.iter().map(Some));
        }
        system.extend(paths.after.iter().map(on_disk));

        let mut folders = Vec::new();
        for path in &paths.quote {
            folders.push(SearchFolder {
                path: Some(path.clone()),
                is_system: false,
            });
        }
        let first_angled = folders.len();
        // As in GCC, `-I` cannot move a system folder, and a folder named twice keeps its first place.
        let user = paths
            .user
            .iter()
            .map(on_disk)
            .filter(|path| !system.contains(path));
        for path in user.chain(system.iter().copied()) {
            let is_known = folders[first_angled..]
                .iter()
                .any(|known| known.path.as_ref() == path);
            if !is_known {
                folders.push(SearchFolder {
                    path: path.cloned(),
                    is_system: system.contains(&path),
                });
            }
        }
        SearchPath {
            folders,
            first_angled,
            skips_own_folder: paths.skips_own_folder,
            advice: paths.advice,
        }
    }

    /// The places to look for `name`, in order. `beside` is the includer's; `from` is set for `#include_next`.
    pub fn places<'a>(
        &'a self,
        name: &HeaderName,
        beside: SearchPlace<'a>,
        from: Option<usize>,
    ) -> impl Iterator<Item = SearchPlace<'a>> + use<'a> {
        let mut first = None;
        let mut start = 0;
        if name.path().has_root() {
            first = Some(SearchPlace {
                folder: Some(Path::new("")),
                is_system: false,
                next: None,
            });
            start = self.folders.len();
        } else if let Some(from) = from {
            start = from;
        } else if name.is_angled {
            start = self.first_angled;
        } else {
            first = Some(beside);
        }
        let listed = self
            .folders
            .iter()
            .enumerate()
            .skip(start)
            .map(|(index, folder)| SearchPlace {
                folder: folder.path.as_deref(),
                is_system: folder.is_system,
                next: Some(index + 1),
            });
        first.into_iter().chain(listed)
    }
}

/// The headers read so far.
pub struct Headers {
    files: Arc<dyn FileSystem>,
    list: IndexVec<HeaderId, Header>,
    /// Where each `#include <name>` led. Most names are included many times over.
    pub by_angled_name: FxHashMap<Vec<u8>, FoundHeader>,
    /// Each path that was tried, and what it held.
    by_path: FxHashMap<OsString, Option<HeaderId>>,
    /// Whether each subfolder that a header's name starts with exists. Most misses are in one that does not.
    subfolders: FxHashMap<OsString, bool>,
    /// The path that is being tried. Its memory serves for the next.
    path: PathBuf,
    trigraphs: bool,
    charset: Charset,
    platform: &'static limpide_abi::Platform,
}

impl Headers {
    pub fn new(options: &Options) -> Headers {
        Headers {
            files: options.files.clone(),
            list: IndexVec::with_capacity(USUAL_PATHS / 2),
            by_angled_name: FxHashMap::with_capacity_and_hasher(
                USUAL_PATHS / 3,
                Default::default(),
            ),
            by_path: FxHashMap::with_capacity_and_hasher(USUAL_PATHS, Default::default()),
            subfolders: FxHashMap::default(),
            path: PathBuf::new(),
            trigraphs: options.has_trigraphs(),
            charset: options.source_charset(),
            platform: limpide_abi::Platform::of(options.target),
        }
    }

    /// The header called `name` in `folder`, if there is one. Without a folder, the embedded header of that name.
    pub fn open(
        &mut self,
        folder: Option<&Path>,
        name: &Path,
        sources: &mut Sources,
    ) -> io::Result<Option<HeaderId>> {
        if folder.is_some_and(|folder| self.lacks_subfolder(folder, name)) {
            return Ok(None);
        }
        self.path.clear();
        self.path.push(folder.unwrap_or(Path::new(BUILT_IN_FOLDER)));
        self.path.push(name);
        if folder.is_none() {
            self.path.as_mut_os_string().push(">");
        }
        if let Some(&known) = self.by_path.get(self.path.as_os_str()) {
            return Ok(known);
        }
        let id = match folder {
            Some(_) => match self.read(&self.path, u64::MAX)? {
                Some(file) => {
                    let bytes = self.charset.decode(file.bytes).map_err(io::Error::other)?;
                    Some(self.add(Text::new(bytes), Some(file.identity), sources))
                }
                None => None,
            },
            None => {
                let name = name.as_os_str().as_encoded_bytes();
                let text = embedded::header(name).filter(|_| !self.platform.lacks_header(name));
                text.map(|text| self.add(Text::new(text), None, sources))
            }
        };
        self.by_path.insert(self.path.clone().into(), id);
        Ok(id)
    }

    /// Whether `name` starts with a subfolder, as `bits/types.h` does, that is not in `folder`.
    fn lacks_subfolder(&mut self, folder: &Path, name: &Path) -> bool {
        let name = name.as_os_str().as_encoded_bytes();
        let Some(slash @ 1..) = name.iter().position(|&byte| byte == b'/') else {
            return false;
        };
        self.path.clear();
        self.path.push(folder);
        self.path.push(path_from_bytes(&name[..slash]));
        if let Some(exists) = self.subfolders.get(self.path.as_os_str()) {
            return !exists;
        }
        // If the system will not say, trying the header reports why.
        let status = self.files.status(&self.path);
        let exists = matches!(status, Some(FileStatus::Folder | FileStatus::Unreachable));
        self.subfolders.insert(self.path.clone().into(), exists);
        !exists
    }

    /// Records the header at the path that is being tried. An embedded one has no identity.
    fn add(
        &mut self,
        mut text: Text,
        identity: Option<FileIdentity>,
        sources: &mut Sources,
    ) -> HeaderId {
        let mut trigraphs = Vec::new();
        if self.trigraphs {
            text = lex::replace_trigraphs(text, &mut trigraphs);
        }
        // The strict conversion is the quicker one.
        let name = self
            .path
            .to_str()
            .map_or_else(|| self.path.to_string_lossy(), Into::into);
        self.list.push(Header {
            file: sources.add_file(&name, text),
            path: identity.is_some().then(|| self.path.clone()),
            identity,
            guard: None,
            is_listed: false,
            trigraphs,
        })
    }

    /// The first `wanted` bytes of the file at `path`; `None` if there is no such file.
    pub fn read(&self, path: &Path, wanted: u64) -> io::Result<Option<FileContents>> {
        let limit = ReadLimit {
            wanted,
            allowed: MAX_FILE_BYTES,
        };
        match self.files.read(path, limit) {
            Ok(contents) => Ok(Some(contents)),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {
                    Ok(None)
                }
                _ => Err(error),
            },
        }
    }

    pub fn identity_of(&self, path: &Path) -> Option<FileIdentity> {
        match self.files.status(path)? {
            FileStatus::File(identity) => Some(identity),
            FileStatus::Folder | FileStatus::Unreachable => None,
        }
    }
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
