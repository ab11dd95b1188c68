//! An input that must be translated, and its language.

use super::not_one_of;
use crate::failure::{Failure, Result};
use crate::files;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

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

/// Each language, with its name after `-x` and its file extension.
const LANGUAGES: [(Language, &str, &str); 8] = [
    (Language::C, "c", "c"),
    (Language::Header, "c-header", "h"),
    (Language::PreprocessedC, "cpp-output", "i"),
    (Language::Assembly, "assembler", "s"),
    (Language::AssemblyWithMacros, "assembler-with-cpp", "S"),
    (Language::AssemblyWithMacros, "assembler-with-cpp", "sx"),
    (Language::Mini, "mini", "mini"),
    (Language::Tac, "tac", "tac"),
];

impl Language {
    /// The value of `-x`; `None` for `none`.
    pub(super) fn named(name: &str) -> Result<Option<Language>> {
        match LANGUAGES.iter().find(|row| row.1 == name) {
            None if name != "none" => Err(not_one_of(
                "language",
                name,
                "c, c-header, cpp-output, assembler, assembler-with-cpp, mini, tac and none",
            )),
            row => Ok(row.map(|row| row.0)),
        }
    }

    /// The language of a file, by its name; `None` if it is for the linker.
    pub(super) fn of(path: &Path) -> Result<Option<Language>> {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        if [
            "cc", "cp", "cpp", "cxx", "c++", "C", "CPP", "ii", "hh", "hpp", "hxx", "H", "m", "mm",
        ]
        .contains(&extension)
        {
            return Err(Failure::new(format_args!(
                "'{}' is C++ or Objective-C, which limpide does not compile",
                path.display()
            ))
            .help("if it is C, put -x c before it"));
        }
        // Only gcc's extensions tell capitals apart.
        let is_own = |language| matches!(language, Language::Mini | Language::Tac);
        let row = LANGUAGES.iter().find(|row| {
            row.2 == extension || is_own(row.0) && row.2.eq_ignore_ascii_case(extension)
        });
        Ok(row.map(|row| row.0))
    }

    pub fn has_preprocessor(self) -> bool {
        matches!(
            self,
            Language::C | Language::Header | Language::AssemblyWithMacros
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    File,
    Stdin,
    /// `-e TEXT`.
    Text(OsString),
}

#[derive(Clone, Debug)]
pub struct Source {
    pub(super) path: PathBuf,
    pub origin: Origin,
    pub language: Language,
}

impl Source {
    /// What diagnostics call it.
    pub fn name(&self) -> &Path {
        if self.origin == Origin::Stdin {
            Path::new("<stdin>")
        } else {
            &self.path
        }
    }

    pub fn file(&self) -> Option<&Path> {
        (self.origin == Origin::File).then_some(&self.path)
    }

    /// The name of the file without its folder and extension, which outputs are named after.
    pub fn stem(&self) -> &OsStr {
        self.file()
            .and_then(Path::file_stem)
            .unwrap_or(OsStr::new("a"))
    }

    /// A file in the working directory with the source's name and another extension. As in gcc, `-` gives `-.o`.
    pub fn output_name(&self, extension: &str) -> PathBuf {
        let stem = if self.origin == Origin::Stdin {
            OsStr::new("-")
        } else {
            self.stem()
        };
        Path::new(stem).with_added_extension(extension)
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        match &self.origin {
            Origin::File => files::read(&self.path),
            Origin::Text(text) => Ok(text.as_encoded_bytes().to_vec()),
            Origin::Stdin => {
                // `show` and `check` read a source more than once.
                static READ: OnceLock<Vec<u8>> = OnceLock::new();
                if let Some(text) = READ.get() {
                    return Ok(text.clone());
                }
                let text = files::read_to_end(std::io::stdin(), 0)
                    .map_err(|error| Failure::io("read", self.name(), &error))?;
                Ok(READ.get_or_init(|| text).clone())
            }
        }
    }
}
