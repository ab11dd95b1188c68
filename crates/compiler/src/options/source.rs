//! An input that must be translated, and its language.

use super::not_one_of;
use crate::Host;
use crate::failure::{Failure, Result};
use limpide_source::{ReadLimit, Sources};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Header,
    PreprocessedC,
    Assembly,
    AssemblyWithMacros,
    Mini,
    Tac,
}

const NAMES: [(&str, Language); 7] = [
    ("c", Language::C),
    ("c-header", Language::Header),
    ("cpp-output", Language::PreprocessedC),
    ("assembler", Language::Assembly),
    ("assembler-with-cpp", Language::AssemblyWithMacros),
    ("mini", Language::Mini),
    ("tac", Language::Tac),
];

const OTHER_LANGUAGES: [&str; 14] = [
    "cc", "cp", "cpp", "cxx", "c++", "C", "CPP", "ii", "hh", "hpp", "hxx", "H", "m", "mm",
];

impl Language {
    /// The value of `-x`; `None` for `none`.
    pub(super) fn named(name: &str) -> Result<Option<Language>> {
        let row = NAMES.into_iter().find(|&(known, _)| known == name);
        if row.is_none() && name != "none" {
            let choices = NAMES.map(|(known, _)| known).join(", ") + " and none";
            return Err(not_one_of("language", name, &choices));
        }
        Ok(row.map(|(_, language)| language))
    }

    /// As `-x` spells it.
    pub fn name(self) -> &'static str {
        let row = NAMES.into_iter().find(|&(_, language)| language == self);
        row.expect("each language has a name").0
    }

    /// The language of a file, by its name; `None` if it is for the linker.
    pub(super) fn of(path: &Path) -> Result<Option<Language>> {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        if OTHER_LANGUAGES.contains(&extension) {
            let message = format!(
                "'{}' is C++ or Objective-C, which limpide does not compile",
                path.display()
            );
            return Err(Failure::new(message).help("if it is C, put -x c before it"));
        }
        let language = match extension {
            "c" => Language::C,
            "h" => Language::Header,
            "i" => Language::PreprocessedC,
            "s" => Language::Assembly,
            "S" | "sx" => Language::AssemblyWithMacros,
            // Only gcc's extensions tell capitals apart.
            _ if extension.eq_ignore_ascii_case("mini") => Language::Mini,
            _ if extension.eq_ignore_ascii_case("tac") => Language::Tac,
            _ => return Ok(None),
        };
        Ok(Some(language))
    }

    pub fn has_preprocessor(self) -> bool {
        matches!(
            self,
            Language::C | Language::Header | Language::AssemblyWithMacros
        )
    }

    pub fn is_assembly(self) -> bool {
        matches!(self, Language::Assembly | Language::AssemblyWithMacros)
    }

    /// Whether it is one of the two teaching languages, whose programs get their run-time support from the compiler.
    pub fn is_small(self) -> bool {
        matches!(self, Language::Mini | Language::Tac)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceOrigin {
    File(PathBuf),
    Stdin,
    /// `-e TEXT`.
    Text(OsString),
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub origin: SourceOrigin,
    pub language: Language,
}

impl SourceFile {
    /// What diagnostics call it.
    pub fn name(&self) -> &Path {
        match &self.origin {
            SourceOrigin::File(path) => path,
            SourceOrigin::Stdin => Path::new("<stdin>"),
            SourceOrigin::Text(_) => Path::new("<command line>"),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match &self.origin {
            SourceOrigin::File(path) => Some(path),
            SourceOrigin::Stdin | SourceOrigin::Text(_) => None,
        }
    }

    /// The name of the file without its folder and extension, which outputs are named after.
    pub fn stem(&self) -> &OsStr {
        self.file()
            .and_then(Path::file_stem)
            .unwrap_or(OsStr::new("a"))
    }

    /// A file in the working directory with the source's name and another extension. As in gcc, `-` gives `-.o`.
    pub fn output_name(&self, extension: &str) -> PathBuf {
        let stem = if self.origin == SourceOrigin::Stdin {
            OsStr::new("-")
        } else {
            self.stem()
        };
        Path::new(stem).with_added_extension(extension)
    }

    pub fn read(&self, host: &dyn Host) -> Result<Vec<u8>> {
        let limit = ReadLimit::whole(Sources::MAX_BYTES as u64);
        let text = match &self.origin {
            SourceOrigin::File(path) => host.files().read(path, limit).map(|file| file.bytes),
            SourceOrigin::Stdin => host.standard_input(),
            SourceOrigin::Text(text) => Ok(text.as_encoded_bytes().to_vec()),
        };
        text.map_err(|error| Failure::io("read", self.name(), &error))
    }
}
