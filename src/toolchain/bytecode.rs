//! Finding the inputs that hold code for link-time optimization: limpide's stored units, or another compiler's bytecode.
//!
//! Without that compiler's plugin, the linker takes an object that has only bytecode for an empty one, and the link may
//! well succeed.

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
    /// Its objects always have machine code too.
    Limpide,
}

impl Toolchain<'_> {
    /// Refuses the first object or archive member among `inputs` whose code the linker cannot read. Tells whether any
    /// has a stored unit.
    pub(super) fn scan_for_bytecode(
        &self,
        inputs: &[&OsString],
        folders: &[PathBuf],
        options: &LinkOptions,
    ) -> Result<bool> {
        if inputs
            .iter()
            .any(|word| word.as_bytes().starts_with(b"-plugin") || *word == "--plugin")
        {
            return Ok(false);
        }
        let is_lld = matches!(self.system(), TargetSystem::Wasi)
            || self
                .options
                .linker
                .as_deref()
                .is_some_and(|name| name.contains("lld"));
        let mut paths: Vec<PathBuf> = files_named(inputs, folders, options)
            .into_iter()
            .flatten()
            .collect();
        paths.sort();
        paths.dedup();
        let mut has_stored_units = false;
        for (name, producer) in paths.iter().flat_map(|path| bytecode_in(path)) {
            let compiler = match producer {
                Producer::Limpide => {
                    has_stored_units = true;
                    continue;
                }
                Producer::Llvm if is_lld => continue,
                Producer::Llvm => "LLVM",
                Producer::Gcc => "gcc",
            };
            let message =
                format!("'{name}' holds no machine code, only {compiler}'s bytecode for -flto");
            return Err(Failure::new(message).help(ADVICE));
        }
        Ok(has_stored_units)
    }
}

/// The kinds of library that `-l` takes, in the order of preference.
const DYNAMIC: &[&str] = &[".so", ".a"];
const STATIC: &[&str] = &[".a"];

/// The file that each of the linker's arguments names, by a path or by `-l`.
pub(super) fn files_named(
    inputs: &[&OsString],
    folders: &[PathBuf],
    options: &LinkOptions,
) -> Vec<Option<PathBuf>> {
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
        let mut file = None;
        match word.as_bytes() {
            b"-Bstatic" | b"-static" => extensions = STATIC,
            b"-Bdynamic" => extensions = DYNAMIC,
            [b'-', b'l', name @ ..] => file = library(name, &folders, extensions),
            [b'-', ..] => {}
            _ => file = Some(PathBuf::from(word)),
        }
        files.push(file);
    }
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

/// The objects in a file that have bytecode, by name. What cannot be read is left to the linker to complain of.
fn bytecode_in(path: &Path) -> Vec<(String, Producer)> {
    let mut found = Vec::new();
    let Some(file) = open(path) else {
        return found;
    };
    let contents = ReadCache::new(&file);
    let Ok(archive) = ArchiveFile::parse(&contents) else {
        found.extend(producer_of(&contents).map(|it| (path.display().to_string(), it)));
        return found;
    };
    for member in archive.members().map_while(|member| member.ok()) {
        let name = Path::new(OsStr::from_bytes(member.name()));
        let producer = if member.is_thin() {
            open(&path.with_file_name(name)).and_then(|file| producer_of(&ReadCache::new(file)))
        } else {
            // A cache of its own, so that only one member's symbols are in memory at a time.
            let (offset, size) = member.file_range();
            producer_of(ReadCache::new(&file).range(offset, size))
        };
        if let Some(producer) = producer {
            found.push((format!("{}({})", path.display(), name.display()), producer));
        }
    }
    found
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
    if sections
        .section_by_name(LittleEndian, limpide_lto::SECTION_NAME)
        .is_some()
    {
        return Some(Producer::Limpide);
    }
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
