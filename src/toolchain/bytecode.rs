//! Finding inputs that hold only another compiler's bytecode for link-time optimization.
//!
//! Without that compiler's plugin, the linker takes such an object for an empty one, and the link may well succeed.

use super::{TargetSystem, Toolchain};
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::LinkOptions;
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, Sym};
use object::{LittleEndian, ReadCache, ReadRef, elf};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// What GNU ld says of such an object, even where it goes on.
pub const LINKER_COMPLAINT: &str = "plugin needed to handle lto object";
pub const ADVICE: &str = "compile it with limpide, without -flto, or with -ffat-lto-objects";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Producer {
    Gcc,
    Llvm,
}

impl Toolchain<'_> {
    /// Refuses the first object or archive member among `inputs` whose code the linker cannot read.
    pub(super) fn refuse_bytecode(
        &self,
        inputs: &[&OsString],
        folders: &[PathBuf],
        options: &LinkOptions,
    ) -> Result {
        if inputs
            .iter()
            .any(|word| word.as_bytes().starts_with(b"-plugin") || *word == "--plugin")
        {
            return Ok(());
        }
        let is_lld = matches!(self.system(), TargetSystem::Wasi)
            || self
                .options
                .linker
                .as_deref()
                .is_some_and(|name| name.contains("lld"));
        let is_unreadable = |producer| producer == Producer::Gcc || !is_lld;
        for path in files_named(inputs, folders, options) {
            if let Some((name, producer)) = first_bytecode(&path, is_unreadable) {
                let compiler = match producer {
                    Producer::Gcc => "gcc",
                    Producer::Llvm => "LLVM",
                };
                let message =
                    format!("'{name}' holds no machine code, only {compiler}'s bytecode for -flto");
                return Err(Failure::new(message).help(ADVICE));
            }
        }
        Ok(())
    }
}

/// The kinds of library that `-l` takes, in the order of preference.
const DYNAMIC: &[&str] = &[".so", ".a"];
const STATIC: &[&str] = &[".a"];

/// The files that the linker's arguments name, by a path or by `-l`.
fn files_named(inputs: &[&OsString], folders: &[PathBuf], options: &LinkOptions) -> Vec<PathBuf> {
    let mut extensions = if options.statically || options.static_pie {
        STATIC
    } else {
        DYNAMIC
    };
    let mut folders = folders.to_vec();
    let added = inputs
        .iter()
        .filter_map(|word| word.as_bytes().strip_prefix(b"-L"));
    folders.extend(added.map(|folder| PathBuf::from(OsStr::from_bytes(folder))));
    let mut files = Vec::new();
    for word in inputs {
        match word.as_bytes() {
            b"-Bstatic" | b"-static" => extensions = STATIC,
            b"-Bdynamic" => extensions = DYNAMIC,
            [b'-', b'l', name @ ..] => {
                if let Some(path) = library(name, &folders, extensions) {
                    files.push(path);
                }
            }
            [b'-', ..] => {}
            _ => files.push(PathBuf::from(word)),
        }
    }
    files.sort();
    files.dedup();
    files
}

/// The file that `-lNAME` stands for.
fn library(name: &[u8], folders: &[PathBuf], extensions: &[&str]) -> Option<PathBuf> {
    let file_names: Vec<Vec<u8>> = match name.strip_prefix(b":") {
        Some(exact) => vec![exact.to_vec()],
        None => extensions
            .iter()
            .map(|extension| [b"lib", name, extension.as_bytes()].concat())
            .collect(),
    };
    for folder in folders {
        for file_name in &file_names {
            let path = folder.join(OsStr::from_bytes(file_name));
            if path.exists() {
                return Some(path);
            }
        }
    }
    None
}

/// A file that cannot be read or understood is left to the linker to complain of.
fn first_bytecode(
    path: &Path,
    is_unreadable: impl Fn(Producer) -> bool,
) -> Option<(String, Producer)> {
    let file = open(path)?;
    let contents = ReadCache::new(&file);
    let Ok(archive) = ArchiveFile::parse(&contents) else {
        let producer = producer_of(&contents).filter(|&producer| is_unreadable(producer))?;
        return Some((path.display().to_string(), producer));
    };
    for member in archive.members() {
        let member = member.ok()?;
        let name = Path::new(OsStr::from_bytes(member.name()));
        let producer = if member.is_thin() {
            open(&path.parent()?.join(name)).and_then(|file| producer_of(&ReadCache::new(file)))
        } else {
            // A cache of its own, so that only one member's symbols are in memory at a time.
            let (offset, size) = member.file_range();
            producer_of(ReadCache::new(&file).range(offset, size))
        };
        if let Some(producer) = producer.filter(|&producer| is_unreadable(producer)) {
            return Some((format!("{}({})", path.display(), name.display()), producer));
        }
    }
    None
}

/// Opens only an ordinary file: what is read from a pipe is lost to the linker.
fn open(path: &Path) -> Option<File> {
    if path.is_file() {
        File::open(path).ok()
    } else {
        None
    }
}

fn producer_of<'a>(contents: impl ReadRef<'a>) -> Option<Producer> {
    if contents.read_bytes_at(0, 4).ok()? == b"BC\xC0\xDE" {
        return Some(Producer::Llvm);
    }
    let header = elf::FileHeader64::<LittleEndian>::parse(contents).ok()?;
    if header.e_type(LittleEndian) != elf::ET_REL {
        return None;
    }
    let sections = header.sections(LittleEndian, contents).ok()?;
    let symbols = sections
        .symbols(LittleEndian, contents, elf::SHT_SYMTAB)
        .ok()?;
    // gcc marks such an object with a common symbol.
    let mut commons = symbols
        .iter()
        .filter(|symbol| symbol.is_common(LittleEndian));
    let is_marked =
        commons.any(|symbol| symbols.symbol_name(LittleEndian, symbol) == Ok(b"__gnu_lto_slim"));
    is_marked.then_some(Producer::Gcc)
}
