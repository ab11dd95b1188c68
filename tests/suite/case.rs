//! A source file that carries its expectations in comments of the form `// key: value`.

use libtest_mimic::Trial;
use std::fs;
use std::path::{Path, PathBuf};

pub struct Case {
    pub path: PathBuf,
    pub text: String,
}

pub struct Directive<'a> {
    pub line: usize,
    pub key: &'a str,
    pub value: &'a str,
}

impl Case {
    /// The sources under a folder of the project, in order, except those in folders named `support`.
    pub fn all_in(folder: &str) -> Vec<Case> {
        let pattern = format!(
            "{}/{folder}/**/*",
            glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"))
        );
        let is_case = |path: &PathBuf| {
            path.extension().is_some_and(|extension| {
                ["c", "mini", "tac"].iter().any(|known| extension == *known)
            }) && !path
                .parent()
                .is_some_and(|parent| parent.ends_with("support"))
        };
        let read = |path: PathBuf| Case {
            text: String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned(),
            path,
        };
        glob::glob(&pattern)
            .unwrap()
            .map(Result::unwrap)
            .filter(is_case)
            .map(read)
            .collect()
    }

    /// As in `run/loops.c`.
    pub fn name(&self) -> String {
        self.path
            .strip_prefix(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"))
            .unwrap()
            .display()
            .to_string()
    }

    pub fn file_name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap()
    }

    /// Every comment of the form `key: value`, which some prose has too.
    pub fn directives(&self) -> impl Iterator<Item = Directive<'_>> {
        self.text.lines().zip(1..).flat_map(|(text, line)| {
            comments(text).filter_map(move |comment| {
                let (key, value) = comment
                    .split_once(": ")
                    .or_else(|| Some((comment.strip_suffix(':')?, "")))?;
                Some(Directive {
                    line,
                    key,
                    value: value.trim_end(),
                })
            })
        })
    }

    /// Fails at the first comment that looks like a directive but has none of the `keys`, in which `N` is a number.
    pub fn check_spelling(&self, keys: &[&str]) -> Result<(), String> {
        let mut is_in_sentence = false;
        for (text, line) in self.text.lines().zip(1..) {
            let unspaced = text
                .split("//")
                .skip(1)
                .filter(|rest| !rest.starts_with(' '));
            let mut misspelt = unspaced.filter(|comment| has_key(comment, keys));
            let mut unknown =
                comments(text).filter(|comment| is_misspelt(comment, keys, is_in_sentence));
            if let Some(comment) = misspelt.next().or_else(|| unknown.next()) {
                let advice = format!(
                    "prose starts with a capital, and the keys are {}",
                    keys.join(", ")
                );
                return Err(format!(
                    "{}:{line}: '{comment}' is no directive; {advice}",
                    self.name()
                ));
            }
            let whole_line = text.trim().strip_prefix("// ");
            is_in_sentence = whole_line
                .is_some_and(|comment| !has_key(comment, keys) && !comment.ends_with('.'));
        }
        Ok(())
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.directives()
            .filter(move |directive| directive.key == key)
            .map(|directive| directive.value)
    }

    /// The values of `key`, split as a shell would.
    pub fn words(&self, key: &str) -> Vec<String> {
        self.values(key)
            .flat_map(|value| shlex::split(value).expect("quotes are closed"))
            .collect()
    }

    /// The values of `key`, a line each.
    pub fn lines(&self, key: &str) -> String {
        self.values(key).flat_map(|value| [value, "\n"]).collect()
    }
}

/// A line may hold several. A dialect without `//` writes each as `/* key: value */`.
fn comments(line: &str) -> impl Iterator<Item = &str> {
    let block_comments = line
        .split("/* ")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once(" */")?.0));
    line.split("// ").skip(1).chain(block_comments)
}

/// What stands before the colon, with `N` for a number or a position: `error N` for `error 3:7: text`.
fn key_of(comment: &str) -> Option<String> {
    let key = comment
        .split_once(": ")
        .map(|(key, _)| key)
        .or_else(|| comment.strip_suffix(':'))?;
    let is_number = |word: &str| word.split(':').all(|part| part.parse::<u32>().is_ok());
    let words: Vec<_> = key
        .split(' ')
        .map(|word| if is_number(word) { "N" } else { word })
        .collect();
    Some(words.join(" "))
}

fn has_key(comment: &str, keys: &[&str]) -> bool {
    key_of(comment).is_some_and(|key| keys.contains(&key.as_str()))
}

/// The rest of a sentence may start in lower case, so there only a near miss counts.
fn is_misspelt(comment: &str, keys: &[&str], is_in_sentence: bool) -> bool {
    if has_key(comment, keys) {
        return false;
    }
    let lacks_space = keys
        .iter()
        .any(|key| comment.starts_with(&format!("{key}:")));
    let lacks_colon = !is_in_sentence
        && keys
            .iter()
            .any(|key| comment.starts_with(&format!("{key} ")));
    let Some(key) = key_of(comment) else {
        return lacks_space || lacks_colon;
    };
    let is_near_miss = keys
        .iter()
        .any(|known| strsim::osa_distance(&key.to_lowercase(), &known.to_lowercase()) <= 1);
    let is_word = |word: &str| {
        word == "N"
            || word
                .chars()
                .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-'))
    };
    let looks_like_key = key.split(' ').count() <= 2 && key.split(' ').all(is_word);
    lacks_space || lacks_colon || is_near_miss || (looks_like_key && !is_in_sentence)
}

pub fn trials() -> Vec<Trial> {
    vec![Trial::test("directives::spelling", || {
        let is_accepted = |text: &str| {
            let case = Case {
                path: Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sample.c"),
                text: text.into(),
            };
            case.check_spelling(&["prints", "ir has", "error N"])
                .is_ok()
        };
        let prose = [
            "// Note: it wraps.",
            "// It keeps one\n// value: the last.",
            "puts(\"http://a: b\");",
        ];
        for text in prose.into_iter().chain([
            "// prints: 5",
            "// prints:",
            "f(); // error 3:7: x",
            "/* ir has: x */",
        ]) {
            assert!(is_accepted(text), "{text}");
        }
        let typos = [
            "// print: 5",
            "// Prints: 5",
            "//prints: 5",
            "// prints:5",
            "// ir has x",
            "// ir contains: x",
        ];
        for text in typos.into_iter().chain([
            "// output: 5",
            "// It wraps\n// pritns: 5",
            "/* eror 3: x */",
        ]) {
            assert!(!is_accepted(text), "{text}");
        }
        Ok(())
    })]
}
