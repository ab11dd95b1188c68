//! Reads what a linker prints for `--trace`: the files that it loads, in order.
//!
//! | Linker | A member of an archive |
//! |---|---|
//! | GNU ld | `(libx.a)x.o`, or for a thin archive only the member's path |
//! | gold, lld | `libx.a(x.o)` |
//! | mold | `trace: libx.a(x.o)`, whether or not it is loaded |

use super::elf::ObjectInterface;
use crate::toolchain::bytecode;
use crate::toolchain::link::LinkJob;
use limpide_compiler::failure::{Failure, Result};
use limpide_lto::{SharedChoices, UnitHeader};
use object::ReadCache;
use object::read::archive::ArchiveFile;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

/// Where an object's bytes are.
#[derive(Clone)]
pub struct ObjectBytes {
    /// It is canonical.
    pub file: PathBuf,
    pub offset: u64,
    pub size: u64,
}

impl ObjectBytes {
    pub fn whole(path: &Path) -> Result<ObjectBytes> {
        let file = canonical(path)?;
        let status = file.metadata().map_err(unreadable(path))?;
        Ok(ObjectBytes {
            file,
            offset: 0,
            size: status.len(),
        })
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.size as usize];
        File::open(&self.file)
            .and_then(|file| file.read_exact_at(&mut bytes, self.offset))
            .map_err(unreadable(&self.file))?;
        Ok(bytes)
    }
}

/// An object, as a trace names it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectName {
    /// The canonical path of the file that the linker was given: the object, or its archive.
    pub input: PathBuf,
    /// Its name in that archive.
    pub member: Option<PathBuf>,
}

impl ObjectName {
    pub fn of_file(path: &Path) -> Result<ObjectName> {
        Ok(ObjectName {
            input: canonical(path)?,
            member: None,
        })
    }
}

/// How much a trace tells of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    Loaded,
    /// It is loaded, but may have changed places with another member of the same name.
    LoadedInSomeOrder,
    Perhaps,
    /// It has no line of its own, but that of another member with its name may mean it.
    Unlisted,
}

pub struct TracedObject {
    pub name: ObjectName,
    pub bytes: ObjectBytes,
    pub evidence: Evidence,
}

impl TracedObject {
    pub fn is_certain(&self) -> bool {
        matches!(
            self.evidence,
            Evidence::Loaded | Evidence::LoadedInSomeOrder
        )
    }

    pub fn interface(&self, bytes: &[u8]) -> Result<ObjectInterface> {
        let path = self.name.input.display();
        ObjectInterface::read(bytes)
            .map_err(|error| Failure::new(format_args!("cannot read '{path}': {error}")))
    }
}

pub struct LoadedObject {
    pub traced: TracedObject,
    pub interface: ObjectInterface,
    /// The argument that names its input, unless a script does.
    pub argument: Option<usize>,
    /// Its place among the arguments: that one, or else the place of the object before it.
    pub place: usize,
    /// If it has a stored unit.
    pub choices: Option<SharedChoices>,
    pub stored_size: usize,
}

pub struct Trace {
    pub objects: Vec<LoadedObject>,
    pub scripts: Vec<PathBuf>,
}

impl Trace {
    pub fn of(listing: Listing) -> Result<Trace> {
        let mut objects = Vec::new();
        let mut place = 0;
        for traced in listing.objects {
            let bytes = traced.bytes.read()?;
            let interface = traced.interface(&bytes)?;
            // An archive may be named again, for the members that later objects need.
            let naming = listing
                .arguments
                .get(&traced.name.input)
                .map_or(&[][..], Vec::as_slice);
            let later = naming.iter().find(|&&index| index >= place);
            let argument = later.or(naming.last()).copied();
            place = argument.unwrap_or(place);
            let stored = limpide_lto::attached(&bytes);
            objects.push(LoadedObject {
                traced,
                interface,
                argument,
                place,
                choices: stored.and_then(UnitHeader::of).map(|header| header.shared),
                stored_size: stored.map_or(0, <[u8]>::len),
            });
        }
        Ok(Trace {
            objects,
            scripts: listing.scripts,
        })
    }
}

#[derive(PartialEq, Eq)]
enum InputKind {
    Object,
    SharedLibrary,
    Archive,
    ThinArchive,
    Script,
}

fn kind_of(path: &Path) -> Option<InputKind> {
    if !path.is_file() {
        return None;
    }
    let mut start = Vec::new();
    File::open(path)
        .ok()?
        .take(18)
        .read_to_end(&mut start)
        .ok()?;
    Some(match start[..] {
        [0x7f, b'E', b'L', b'F', .., 3, 0] => InputKind::SharedLibrary,
        // The second is LLVM's bytecode, which lld loads. Its symbols cannot be read, so nothing is merged.
        [0x7f, b'E', b'L', b'F', ..] | [b'B', b'C', 0xC0, 0xDE, ..] => InputKind::Object,
        _ if start.starts_with(b"!<arch>") => InputKind::Archive,
        _ if start.starts_with(b"!<thin>") => InputKind::ThinArchive,
        _ => InputKind::Script,
    })
}

pub fn is_object(path: &Path) -> bool {
    kind_of(path) == Some(InputKind::Object)
}

pub fn is_script(path: &Path) -> bool {
    kind_of(path) == Some(InputKind::Script)
}

/// The members of an archive by name, which several may share.
type Members = FxHashMap<PathBuf, Vec<ObjectBytes>>;

/// The files in a trace. Of these, only the archives have been read.
#[derive(Default)]
pub struct Listing {
    pub objects: Vec<TracedObject>,
    pub libraries: Vec<PathBuf>,
    scripts: Vec<PathBuf>,
    /// For each file, the arguments that name it.
    arguments: FxHashMap<PathBuf, Vec<usize>>,
    archives: FxHashMap<PathBuf, Members>,
    /// The thin archive that each file is a member of.
    thin_archives: FxHashMap<PathBuf, PathBuf>,
    /// Where in `objects` the members are that have each name.
    namesakes: BTreeMap<ObjectName, Vec<usize>>,
}

impl Listing {
    fn new(job: &LinkJob) -> Listing {
        let mut listing = Listing::default();
        for (index, file) in files_of_arguments(job).into_iter().enumerate() {
            if let Some(file) = file {
                listing.arguments.entry(file).or_default().push(index);
            }
        }
        listing
    }

    pub fn read(printed: &[u8], job: &LinkJob) -> Result<Listing> {
        let mut listing = Listing::new(job);
        for line in String::from_utf8_lossy(printed).lines() {
            listing.add_line(line)?;
        }
        listing.allow_for_namesakes();
        Ok(listing)
    }

    /// What a trace would list if no library were searched.
    pub fn of_named_objects(job: &LinkJob) -> Result<Listing> {
        let mut listing = Listing::new(job);
        for path in job.arguments.iter().map(Path::new) {
            if is_object(path) {
                listing.add_file(path)?;
            }
        }
        Ok(listing)
    }

    pub fn sorted_names(self) -> Vec<ObjectName> {
        let objects = self.objects.into_iter();
        let listed = objects.filter(|object| object.evidence != Evidence::Unlisted);
        let mut names: Vec<ObjectName> = listed.map(|object| object.name).collect();
        names.sort();
        names
    }

    fn add_line(&mut self, line: &str) -> Result {
        let from_mold = line.strip_prefix("trace: ");
        let line = from_mold.unwrap_or(line);
        let path = Path::new(line);
        match kind_of(path) {
            Some(InputKind::Object) => self.add_file(path)?,
            Some(InputKind::Script) => self.scripts.push(path.into()),
            Some(InputKind::ThinArchive) => drop(self.members(&canonical(path)?)?),
            Some(InputKind::Archive) => {}
            Some(InputKind::SharedLibrary) => {
                if !self.libraries.iter().any(|known| known == path) {
                    self.libraries.push(path.into());
                }
            }
            None => {
                let (archive, member) = split_member(line).ok_or_else(|| not_understood(line))?;
                let evidence = from_mold.map_or(Evidence::Loaded, |_| Evidence::Perhaps);
                self.add_member(archive.as_ref(), member.as_ref(), evidence)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path) -> Result {
        let bytes = ObjectBytes::whole(path)?;
        let is_named = self.arguments.contains_key(&bytes.file);
        let archive = self.thin_archives.get(&bytes.file).filter(|_| !is_named);
        let name = ObjectName {
            input: archive.unwrap_or(&bytes.file).clone(),
            member: archive.map(|_| path.into()),
        };
        self.objects.push(TracedObject {
            name,
            bytes,
            evidence: Evidence::Loaded,
        });
        Ok(())
    }

    fn add_member(&mut self, archive: &Path, member: &Path, evidence: Evidence) -> Result {
        let name = ObjectName {
            input: canonical(archive)?,
            member: Some(member.into()),
        };
        let earlier = self.namesakes.get(&name).map_or(0, Vec::len);
        let bytes = match self.members(&name.input)?.get(member) {
            Some(namesakes) => namesakes[earlier % namesakes.len()].clone(),
            // Some linkers give the member of a thin archive by its path from here.
            None => ObjectBytes::whole(member)?,
        };
        let listed = self.namesakes.entry(name.clone()).or_default();
        listed.push(self.objects.len());
        self.objects.push(TracedObject {
            name,
            bytes,
            evidence,
        });
        Ok(())
    }

    /// A line may mean any of the members that have its name.
    fn allow_for_namesakes(&mut self) {
        for (name, listed) in &self.namesakes {
            let members = &self.archives[&name.input];
            let all = name.member.as_ref().and_then(|member| members.get(member));
            let Some(all) = all.filter(|all| all.len() > 1) else {
                continue;
            };
            for &index in listed {
                let object = &mut self.objects[index];
                object.evidence = if object.is_certain() && listed.len() == all.len() {
                    Evidence::LoadedInSomeOrder
                } else {
                    Evidence::Perhaps
                };
            }
            for bytes in all.iter().skip(listed.len()) {
                self.objects.push(TracedObject {
                    name: name.clone(),
                    bytes: bytes.clone(),
                    evidence: Evidence::Unlisted,
                });
            }
        }
    }

    fn members(&mut self, archive: &Path) -> Result<&Members> {
        if !self.archives.contains_key(archive) {
            let members = self.list_members(archive)?;
            self.archives.insert(archive.into(), members);
        }
        Ok(&self.archives[archive])
    }

    fn list_members(&mut self, path: &Path) -> Result<Members> {
        let damaged = |_| not_understood(&path.to_string_lossy());
        let contents = ReadCache::new(File::open(path).map_err(unreadable(path))?);
        let mut members = Members::default();
        for member in ArchiveFile::parse(&contents).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            let name = limpide_source::path_from_bytes(member.name()).to_path_buf();
            let bytes = if member.is_thin() {
                let bytes = ObjectBytes::whole(&path.with_file_name(&name))?;
                self.thin_archives.insert(bytes.file.clone(), path.into());
                bytes
            } else {
                let (offset, size) = member.file_range();
                let file = path.into();
                ObjectBytes { file, offset, size }
            };
            members.entry(name).or_default().push(bytes);
        }
        Ok(members)
    }
}

/// The canonical path of the file that each argument names.
pub fn files_of_arguments(job: &LinkJob) -> Vec<Option<PathBuf>> {
    let arguments: Vec<&OsString> = job.arguments.iter().collect();
    let files = bytecode::files_named(&arguments, &job.folders, &job.options.link);
    let resolve = |file: Option<PathBuf>| file?.canonicalize().ok();
    files.into_iter().map(resolve).collect()
}

/// The archive and the member in `(libx.a)x.o` or `libx.a(x.o)`.
fn split_member(line: &str) -> Option<(&str, &str)> {
    match line.strip_suffix(')') {
        Some(rest) => rest.rsplit_once('('),
        None => line.strip_prefix('(')?.rsplit_once(')'),
    }
}

fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(unreadable(path))
}

fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> Failure {
    move |error| Failure::io("read", path, &error)
}

fn not_understood(text: &str) -> Failure {
    Failure::new(format_args!(
        "the linker printed '{text}', which is no input"
    ))
}
