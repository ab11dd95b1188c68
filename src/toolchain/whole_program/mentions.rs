//! The symbols and files that the linker's flags and scripts name.
//!
//! Nothing is parsed: every word counts as a name. To take too many costs only some optimization.

use crate::files;
use limpide_compiler::failure::{Failure, Result};
use limpide_lto::words_in;
use rustc_hash::FxHashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The linker knows these without being told.
const ENTRY_POINTS: &[u8] = b"_start start _init _fini";

/// Each is followed by a script, as the next argument or joined to it.
const SCRIPT_FLAGS: [&str; 6] = ["--script", "-script", "--default-script", "-dT", "-T", "@"];
/// These look like `-T`, but give addresses.
const ADDRESS_FLAGS: [&str; 5] = ["-Ttext", "-Tdata", "-Tbss", "-Trodata-", "-Tldata-"];
/// Each is followed by a file that is not a script, and that may name every symbol.
const OUTPUT_FLAGS: [&str; 4] = ["-Map", "--Map", "--dependency-file", "--version-script"];

#[derive(Default)]
pub struct Mentions {
    pub names: FxHashSet<Vec<u8>>,
    /// Those whose uses the linker may lead elsewhere, as `--wrap=f`, `--defsym=f=g` and a script's `f = g` do.
    pub redirected: FxHashSet<Vec<u8>>,
    /// A script can place the sections of particular objects.
    file_patterns: Vec<glob::Pattern>,
}

impl Mentions {
    /// `scripts` are those that the linker is known to have read.
    pub fn find(
        arguments: &[OsString],
        scripts: &[PathBuf],
        folders: &[PathBuf],
    ) -> Result<Mentions> {
        let words: Vec<String> = arguments
            .iter()
            .map(|argument| argument.to_string_lossy().into_owned())
            .collect();
        let mut mentions = Mentions::default();
        mentions.add_names(ENTRY_POINTS);
        mentions.add_flags(&words);

        let mut pending = [scripts, &scripts_among(&words)].concat();
        let mut seen = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if seen.insert(name.clone()) {
                let text = files::read(&find_script(&name, folders)?)?;
                pending.extend(mentions.add_script(&String::from_utf8_lossy(&text)));
            }
        }
        Ok(mentions)
    }

    /// Whether a script picks out an object or an archive of this name.
    pub fn has_file(&self, path: &Path) -> bool {
        let name = Path::new(path.file_name().unwrap_or_default());
        let mut patterns = self.file_patterns.iter();
        patterns.any(|pattern| pattern.matches_path(path) || pattern.matches_path(name))
    }

    fn add_names(&mut self, text: &[u8]) {
        self.names.extend(words_in(text).map(<[u8]>::to_vec));
    }

    fn add_flags(&mut self, words: &[String]) {
        let mut previous = "";
        for word in words {
            // What precedes a value is the flag's name, as in `--wrap=f` and `--wrap f`.
            let is_flag = word.starts_with('-');
            let (flag, value) = match word.split_once('=') {
                Some(parts) if is_flag => parts,
                _ if is_flag => (word.as_str(), ""),
                _ => (previous, word.as_str()),
            };
            match flag.trim_start_matches('-') {
                "wrap" => self.add_text(format!("wrap {value}").as_bytes()),
                "defsym" => self.add_text(value.as_bytes()),
                _ => {
                    self.names.insert(value.into());
                }
            }
            // As in `-estart` and `-uhook`.
            if let Some(name) = word.strip_prefix("-e").or(word.strip_prefix("-u")) {
                self.add_names(name.as_bytes());
            }
            previous = word;
        }
    }

    fn add_text(&mut self, text: &[u8]) {
        self.add_names(text);
        let words: Vec<&[u8]> = words_in(text).collect();
        for pair in words.windows(2).filter(|pair| pair[0] == b"wrap") {
            self.redirected.insert(pair[1].to_vec());
            self.names.insert([b"__wrap_", pair[1]].concat());
        }
        let before_assignments = text.split(|&byte| byte == b'=').rev().skip(1);
        for before in before_assignments {
            self.redirected
                .extend(words_in(before).last().map(<[u8]>::to_vec));
        }
    }

    /// Returns the scripts that it includes.
    fn add_script(&mut self, text: &str) -> Vec<PathBuf> {
        self.add_text(text.as_bytes());
        let is_separator = |it: char| it.is_whitespace() || "(){};:,\"".contains(it);
        let words: Vec<&str> = text
            .split(is_separator)
            .filter(|it| !it.is_empty())
            .collect();
        for word in &words {
            let stem = word.trim_end_matches('*');
            if [".o", ".obj", ".a"].iter().any(|end| stem.ends_with(end)) {
                self.file_patterns.extend(glob::Pattern::new(word));
            }
        }
        let includes = words.windows(2).filter(|pair| pair[0] == "INCLUDE");
        includes.map(|pair| PathBuf::from(pair[1])).collect()
    }
}

/// The scripts and response files that flags name, and the inputs that are text.
fn scripts_among(words: &[String]) -> Vec<PathBuf> {
    let mut scripts = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if OUTPUT_FLAGS.contains(&word.as_str()) {
            words.next();
        } else if SCRIPT_FLAGS.contains(&word.as_str()) {
            scripts.extend(words.next().map(PathBuf::from));
        } else if ADDRESS_FLAGS.iter().any(|flag| word.starts_with(flag)) && !word.ends_with(".ld")
        {
            continue;
        } else if let Some(rest) = SCRIPT_FLAGS.iter().find_map(|flag| word.strip_prefix(flag)) {
            scripts.push(rest.trim_start_matches('=').into());
        } else if super::trace::is_script(word.as_ref()) {
            scripts.push(word.into());
        }
    }
    scripts
}

fn find_script(name: &Path, folders: &[PathBuf]) -> Result<PathBuf> {
    let in_folders = folders.iter().map(|folder| folder.join(name));
    let mut candidates = std::iter::once(name.to_owned()).chain(in_folders);
    candidates
        .find(|path| path.is_file())
        .ok_or_else(|| Failure::new(format_args!("cannot find the script '{}'", name.display())))
}
