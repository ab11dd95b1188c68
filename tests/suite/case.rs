//! A source file that carries its expectations in comments of the form `// key: value`.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Case {
    pub path: PathBuf,
    text: String,
}

pub struct Directive<'a> {
    pub line: usize,
    pub key: &'a str,
    pub value: &'a str,
}

impl Case {
    /// The sources under a folder of the project, in order, except those in folders named `support`.
    pub fn all_in(folder: &str) -> Vec<Case> {
        let pattern = format!("{}/{folder}/**/*", glob::Pattern::escape(env!("CARGO_MANIFEST_DIR")));
        let is_case = |path: &PathBuf| {
            path.extension().is_some_and(|extension| ["c", "mini", "tac"].iter().any(|known| extension == *known))
                && !path.parent().is_some_and(|parent| parent.ends_with("support"))
        };
        let read = |path: PathBuf| Case { text: String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned(), path };
        glob::glob(&pattern).unwrap().map(Result::unwrap).filter(is_case).map(read).collect()
    }

    /// As in `run/loops.c`.
    pub fn name(&self) -> String {
        self.path.strip_prefix(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")).unwrap().display().to_string()
    }

    pub fn file_name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap()
    }

    /// A line may hold several. A dialect without `//` writes each as `/* key: value */`.
    pub fn directives(&self) -> impl Iterator<Item = Directive<'_>> {
        self.text.lines().zip(1..).flat_map(|(text, line)| {
            let block_comments = text.split("/* ").skip(1).filter_map(|rest| Some(rest.split_once(" */")?.0));
            text.split("// ").skip(1).chain(block_comments).filter_map(move |comment| {
                let (key, value) = comment.split_once(": ").or_else(|| Some((comment.strip_suffix(':')?, "")))?;
                Some(Directive { line, key, value: value.trim_end() })
            })
        })
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.directives().filter(move |directive| directive.key == key).map(|directive| directive.value)
    }

    /// The values of `key`, split as a shell would.
    pub fn words(&self, key: &str) -> Vec<String> {
        self.values(key).flat_map(|value| shlex::split(value).expect("quotes are closed")).collect()
    }

    /// The values of `key`, a line each.
    pub fn lines(&self, key: &str) -> String {
        self.values(key).flat_map(|value| [value, "\n"]).collect()
    }
}
