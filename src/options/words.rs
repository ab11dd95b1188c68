//! Cuts a command line into words: a file, or a flag with its value.

use super::table::{self, Action, Flag};
use super::{Options, settings};
use crate::failure::{Failure, Result};
use crate::files;
use limpide_ir::Settings;
use limpide_source::Text;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

/// How deep response files may name other response files.
const MAX_RESPONSE_DEPTH: usize = 32;

#[derive(Clone)]
pub enum Word {
    File(OsString),
    /// A program given on the command line.
    Text(OsString),
    /// A response file, whose words have been read.
    Response(PathBuf),
    /// A flag of the table, and its value. A switch that is turned off has the value [`NEGATED`].
    Flag(&'static Flag, OsString),
    /// A setting of functions, or a flag that is not in the table.
    Other(String),
}

const NEGATED: &str = "no";

/// Replaces each `@FILE` by the arguments in that file, and also returns a [`Word::Response`] for it.
pub fn expand_response_files(arguments: Vec<OsString>) -> Result<(Vec<OsString>, Vec<Word>)> {
    fn expand(
        arguments: Vec<OsString>,
        depth: usize,
        out: &mut Vec<OsString>,
        read: &mut Vec<Word>,
    ) -> Result {
        for argument in arguments {
            let Some(path) = argument
                .as_bytes()
                .strip_prefix(b"@")
                .map(OsStr::from_bytes)
            else {
                out.push(argument);
                continue;
            };
            // `@rpath/x` and the like are ordinary values.
            if !std::fs::exists(path).unwrap_or(false) {
                out.push(argument);
                continue;
            }
            let refusal = |reason| {
                Failure::new(format_args!(
                    "the response file '{}' {reason}",
                    path.display()
                ))
            };
            if depth == MAX_RESPONSE_DEPTH {
                return Err(refusal(format!(
                    "is nested more than {MAX_RESPONSE_DEPTH} deep"
                )));
            }
            let text = Text::new(files::read(path.as_ref())?);
            let words = shlex::bytes::split(&text)
                .ok_or_else(|| refusal("has a quote that is not closed".into()))?;
            read.push(Word::Response(path.into()));
            expand(
                words.into_iter().map(OsString::from_vec).collect(),
                depth + 1,
                out,
                read,
            )?;
        }
        Ok(())
    }
    let (mut expanded, mut read) = (Vec::with_capacity(arguments.len()), Vec::new());
    expand(arguments, 0, &mut expanded, &mut read)?;
    Ok((expanded, read))
}

pub fn split(arguments: Vec<OsString>) -> Result<Vec<Word>> {
    let mut arguments = arguments.into_iter();
    let mut words = Vec::with_capacity(arguments.len());
    while let Some(argument) = arguments.next() {
        words.push(Word::read(argument, &mut arguments)?);
    }
    Ok(words)
}

impl Word {
    /// The word that starts at `argument`. A flag may take its value from `rest`.
    pub fn read(argument: OsString, rest: &mut impl Iterator<Item = OsString>) -> Result<Word> {
        let text = argument.as_bytes();
        if text.len() < 2 || text[0] != b'-' {
            return Ok(Word::File(argument));
        }
        let matches = table::flags().filter_map(|flag| Some((flag, value_in(text, flag)?)));
        let Some((flag, value)) = matches.max_by_key(|(flag, _)| flag.name.len()) else {
            return Ok(Word::Other(argument.to_string_lossy().into_owned()));
        };
        let mut next = || {
            rest.next()
                .ok_or_else(|| Failure::new(format_args!("'{}' needs a value", argument.display())))
        };
        let value = match value {
            // `-Ttext ADDRESS` is `-Ttext=ADDRESS`, and names no script.
            Some(place @ (b"text" | b"data" | b"bss")) if flag.name == "-T" => {
                [OsStr::from_bytes(place), next()?.as_os_str()].join(OsStr::new("="))
            }
            Some(value) => OsStr::from_bytes(value).to_owned(),
            None => next()?,
        };
        Ok(Word::Flag(flag, value))
    }

    pub(super) fn value_of(&self, name: &str) -> Option<&OsStr> {
        match self {
            Word::Flag(flag, value) if flag.name == name => Some(value),
            _ => None,
        }
    }

    /// The word after a space, if it is a flag about the code. Paths and threads stay out, so that builds repeat.
    pub(super) fn for_the_record(&self) -> Option<String> {
        const RECORDED: &str = "-O* -g* -f* -m* -std=* --param*";
        const LEFT_OUT: &str = "-ffile-prefix-map=* -fmacro-prefix-map=* -fdebug-prefix-map=* -fdiagnostics-* \
            -fthreads=* -fuse-ld=* -ftime-report -fverify -fverbose-asm";
        let text = match self {
            Word::Other(flag) => flag.clone(),
            Word::Flag(flag, value) => match flag.action {
                Action::Switch(_) if value == NEGATED => {
                    format!("{}no-{}", &flag.name[..2], &flag.name[2..])
                }
                Action::Value(..) => format!("{}={}", flag.name, value.display()),
                _ => format!("{}{}", flag.name, value.display()),
            },
            _ => return None,
        };
        let is_recorded =
            Settings::is_listed(&text, RECORDED) && !Settings::is_listed(&text, LEFT_OUT);
        is_recorded.then(|| format!(" {text}"))
    }

    pub(super) fn apply(self, options: &mut Options) -> Result {
        match self {
            Word::File(path) => options.add_file(path.into())?,
            Word::Text(text) => options.add_text(text),
            Word::Response(path) => options.other_inputs.push(path),
            Word::Other(flag) if options.warnings.apply(&flag) => {}
            Word::Other(flag) => settings::apply(options, &flag)?,
            Word::Flag(flag, value) => match flag.action {
                Action::Setting(_) | Action::SettingSwitch => {
                    unreachable!("a setting is read as another word")
                }
                Action::Plain(set) => set(options),
                Action::Switch(set) => set(options, value != NEGATED),
                Action::Path(_, set) => set(options, value.into()),
                Action::Joined(_, set) | Action::Value(_, set) => {
                    let not_text =
                        || Failure::new(format_args!("the value of '{}' is not UTF-8", flag.name));
                    set(options, value.to_str().ok_or_else(not_text)?)?;
                }
            },
        }
        Ok(())
    }
}

/// `None` if `argument` is not this flag, and `Some(None)` if its value is the next argument.
fn value_in<'a>(argument: &'a [u8], flag: &Flag) -> Option<Option<&'a [u8]>> {
    let name = flag.name.as_bytes();
    // gcc takes its `-print` questions with one dash or two.
    let argument = match argument.strip_prefix(b"-") {
        Some(shorter) if name.starts_with(b"-print") && shorter.starts_with(b"-") => shorter,
        _ => argument,
    };
    let Some(rest) = argument.strip_prefix(name) else {
        let (kind, feature) = name.split_at(2);
        let is_negation = matches!(flag.action, Action::Switch(_))
            && argument
                .strip_prefix(kind)
                .and_then(|rest| rest.strip_prefix(b"no-"))
                == Some(feature);
        return is_negation.then_some(Some(NEGATED.as_bytes()));
    };
    match flag.action {
        Action::Setting(_) | Action::SettingSwitch => None,
        Action::Plain(_) | Action::Switch(_) => rest.is_empty().then_some(Some(rest)),
        Action::Joined(..) => Some(Some(rest)),
        Action::Path(..) | Action::Value(..) if rest.is_empty() => Some(None),
        Action::Path(..) | Action::Value(..) if name.starts_with(b"--") => {
            rest.strip_prefix(b"=").map(Some)
        }
        Action::Path(..) | Action::Value(..) => Some(Some(rest)),
    }
}
