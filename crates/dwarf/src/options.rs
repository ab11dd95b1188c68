//! What the `-g` flags ask for, and what each version of DWARF allows.

use gimli::{DwAt, DwOp};
use limpide_source::with_mapped_prefix;
use serde::{Deserialize, Serialize};

/// How much is described.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Detail {
    /// `-g1`: enough for a backtrace, with its inlined frames.
    Lines,
    /// `-g`: types and variables too.
    #[default]
    Variables,
    /// `-g3`: macros too.
    Macros,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DwarfOptions {
    /// From 2 to 5.
    pub version: u16,
    /// Use nothing of a later version, and none of GNU's extensions. Otherwise they are used, since a reader passes
    /// over what it does not know.
    pub is_strict: bool,
    pub detail: Detail,
    pub has_columns: bool,
    /// Record the flags after the compiler's name.
    pub records_flags: bool,
    /// The working directory.
    pub directory: String,
    /// Prefixes of paths, and what to write in their place. The last that matches wins.
    pub prefix_map: Vec<(String, String)>,
    /// `-gsplit-dwarf`: the file that most of the description is to be moved to. Code that a link merges has none.
    #[serde(skip)]
    pub split_file: Option<String>,
}

impl Default for DwarfOptions {
    fn default() -> DwarfOptions {
        DwarfOptions {
            version: 5,
            is_strict: false,
            detail: Detail::default(),
            has_columns: true,
            records_flags: false,
            directory: String::new(),
            prefix_map: Vec::new(),
            split_file: None,
        }
    }
}

/// Stands for the version of something that is in none.
const EXTENSION: u16 = u16::MAX;

impl DwarfOptions {
    /// A path as the object file should record it. The format has no way to write an empty one, or a zero byte.
    pub fn recorded_path(&self, path: &str) -> String {
        let path = with_mapped_prefix(path, &self.prefix_map).replace('\0', "");
        if path.is_empty() { ".".into() } else { path }
    }

    pub fn recorded_directory(&self) -> String {
        self.recorded_path(&self.directory)
    }

    #[inline]
    pub(crate) fn is_split(&self) -> bool {
        self.split_file.is_some()
    }

    /// Whether something that came with this version may be used.
    #[inline]
    pub(crate) fn allows(&self, version: u16) -> bool {
        !self.is_strict || version <= self.version
    }

    /// Each version numbered its new attributes after those of the last.
    #[inline]
    pub(crate) fn allows_attribute(&self, attribute: DwAt) -> bool {
        self.allows(match attribute.0 {
            ..=0x4d => 2,
            0x4e..=0x68 => 3,
            0x69..=0x6e => 4,
            0x6f..=0x8c => 5,
            _ => EXTENSION,
        })
    }

    /// And so it did with operations.
    #[inline]
    pub(crate) fn allows_operation(&self, operation: DwOp) -> bool {
        self.allows(match operation.0 {
            ..=0x96 => 2,
            0x97..=0x9d => 3,
            0x9e..=0x9f => 4,
            0xa0..=0xa9 => 5,
            _ => EXTENSION,
        })
    }

    /// Version 5 took over several of GNU's extensions, under new numbers.
    #[inline]
    pub(crate) fn standard_or_gnu<T>(&self, standard: T, gnu: T) -> T {
        if self.version >= 5 { standard } else { gnu }
    }
}
