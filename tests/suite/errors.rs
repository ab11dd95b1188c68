//! Compiles each file of `tests/errors`, which must give the diagnostics that its comments name, and no others.

use crate::case::{Case, Directive};
use crate::support::{self, LIMPIDE};
use libtest_mimic::Trial;

const SEVERITIES: [&str; 2] = ["error", "warning"];
const KEYS: [&str; 8] = [
    "error",
    "error N",
    "error anywhere",
    "warning",
    "warning N",
    "warning anywhere",
    "says",
    "flags",
];

struct Expected<'a> {
    severity: &'a str,
    /// How the diagnostic's line starts, or nothing if it may be anywhere.
    place: String,
    text: &'a str,
}

impl<'a> Expected<'a> {
    /// Reads `error`, for the comment's own line; `error LINE`; `error LINE:COLUMN`; or `error anywhere`.
    fn of(directive: Directive<'a>, file: &str) -> Option<Expected<'a>> {
        let (severity, place) = match directive.key.split_once(' ') {
            None => (directive.key, format!("{file}:{}:", directive.line)),
            Some((severity, "anywhere")) => (severity, String::new()),
            Some((severity, place)) if place.starts_with(|c: char| c.is_ascii_digit()) => {
                (severity, format!("{file}:{place}:"))
            }
            Some(_) => return None,
        };
        SEVERITIES.contains(&severity).then_some(Expected {
            severity,
            place,
            text: directive.value,
        })
    }

    fn matches(&self, line: &str) -> bool {
        let message = line
            .split_once(&format!("{}: ", self.severity))
            .map(|(_, message)| message);
        line.starts_with(&self.place) && message.is_some_and(|message| message.contains(self.text))
    }
}

pub fn trials() -> Vec<Trial> {
    Case::all_in("tests/errors")
        .into_iter()
        .map(|case| Trial::test(case.name(), move || Ok(check(&case)?)))
        .collect()
}

fn check(case: &Case) -> Result<(), String> {
    case.check_spelling(&KEYS)?;
    let scratch = tempfile::tempdir().unwrap();
    let object = scratch.path().join("case.o");
    let mut arguments = case.words("flags");
    arguments.extend(["-c", case.file_name(), "-o", object.to_str().unwrap()].map(str::to_owned));
    let outcome = support::run(case.folder(), LIMPIDE, &arguments, "");

    let expected: Vec<_> = case
        .directives()
        .filter_map(|directive| Expected::of(directive, case.file_name()))
        .collect();
    if expected.is_empty() {
        return Err(format!(
            "{} names no error or warning; a program without any belongs in tests/run",
            case.name()
        ));
    }
    let mut reported: Vec<_> = outcome
        .stderr
        .lines()
        .filter(|line| is_headline(line))
        .collect();
    for diagnostic in &expected {
        let Expected {
            severity,
            place,
            text,
        } = diagnostic;
        let found = reported
            .iter()
            .position(|line| diagnostic.matches(line))
            .map(|index| reported.remove(index));
        outcome.expect(
            found.is_some(),
            format_args!("{place} {severity}: ...{text}..."),
        )?;
    }
    outcome.expect(reported.is_empty(), format_args!("none of {reported:#?}"))?;
    case.values("says")
        .try_for_each(|text| outcome.expect_message(text))?;
    let fails = expected
        .iter()
        .any(|diagnostic| diagnostic.severity == "error");
    outcome.expect_status(i32::from(fails))?;
    outcome.expect(object.exists() != fails, "an object file only on success")
}

/// Whether the line starts a diagnostic, rather than quoting the source or adding a note.
fn is_headline(line: &str) -> bool {
    let mut fields = line
        .split(": ")
        .take(2)
        .take_while(|field| !field.contains(" |"));
    fields.any(|field| SEVERITIES.contains(&field))
}
