//! Cuts a command line into words: a file, or a flag with its value.

use super::long_names::{self, ShortName};
use super::table::{self, Flag, FlagAction};
use super::{CompilerOptions, settings, tolerated};
use crate::failure::{Failure, Result};
use limpide_ir::Settings;
use limpide_source::path_from_bytes;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

#[derive(Clone)]
pub enum CommandWord {
    File(OsString),
    /// A program given on the command line.
    Text(OsString),
    /// A response file, whose words the caller has read.
    Response(PathBuf),
    /// A flag of the table, and its value, which is empty if it takes none.
    Flag(&'static Flag, OsString),
    /// A switch of the table, written as `-fno-name`.
    Negated(&'static Flag),
    /// A setting of functions, or a flag that is not in the table.
    Other(String),
}

/// How an argument spells a flag.
enum FlagSpelling<'a> {
    Negated,
    /// The rest of the argument is the value.
    Joined(&'a [u8]),
    /// The next argument is the value.
    Separate,
}

pub fn split(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Vec<CommandWord>> {
    let mut arguments = arguments.into_iter().map(Into::into);
    let mut words = Vec::new();
    while let Some(argument) = arguments.next() {
        words.push(CommandWord::read(argument, &mut arguments)?);
    }
    Ok(words)
}

/// The arguments of all flags but those that name a goal, an output or a language.
pub(super) fn flags_for_compiling(words: &[CommandWord]) -> Vec<OsString> {
    const LEFT_OUT: [&str; 7] = [table::DRY_RUN, table::SPECS, "-o", "-x", "-c", "-l", "-Wl,"];
    let is_kept = |word: &&CommandWord| LEFT_OUT.iter().all(|name| word.value_of(name).is_none());
    words
        .iter()
        .filter(is_kept)
        .flat_map(CommandWord::arguments)
        .collect()
}

impl CommandWord {
    /// The word that starts at `argument`. A flag may take its value from `rest`.
    pub fn read(
        argument: OsString,
        rest: &mut impl Iterator<Item = OsString>,
    ) -> Result<CommandWord> {
        let text = argument.as_encoded_bytes();
        if text.len() < 2 || text[0] != b'-' {
            return Ok(CommandWord::File(argument));
        }
        // The longest name wins: `-Wl,-s` is no warning.
        let alike = table::flags().filter(|flag| flag.name.as_bytes()[1] == text[1]);
        let matches = alike.filter_map(|flag| Some((flag, spelling(text, flag)?)));
        let lacks_value = || Failure::new(format_args!("'{}' needs a value", argument.display()));
        let Some((flag, spelling)) = matches.max_by_key(|(flag, _)| flag.name.len()) else {
            if text[1] == b'-'
                && let Some(short) = long_names::shorten(text)
            {
                let word = CommandWord::read_short(short, rest)?;
                return word.ok_or_else(lacks_value);
            }
            if let Some(feature) = text.strip_prefix(b"--")
                && let Some(word) = CommandWord::read_feature(feature)
            {
                return Ok(word);
            }
            return Ok(CommandWord::Other(argument.to_string_lossy().into_owned()));
        };
        let value = match spelling {
            FlagSpelling::Negated => return Ok(CommandWord::Negated(flag)),
            // `-Ttext ADDRESS` is `-Ttext=ADDRESS`, and names no script.
            FlagSpelling::Joined(place @ (b"text" | b"data" | b"bss")) if flag.name == "-T" => {
                let mut value = OsString::from(path_from_bytes(place));
                value.push("=");
                value.push(rest.next().ok_or_else(lacks_value)?);
                value
            }
            FlagSpelling::Joined(value) => path_from_bytes(value).into(),
            FlagSpelling::Separate => rest.next().ok_or_else(lacks_value)?,
        };
        Ok(CommandWord::Flag(flag, value))
    }

    /// gcc takes `--NAME` for `-fNAME`, if there is such a flag.
    fn read_feature(name: &[u8]) -> Option<CommandWord> {
        let mut argument = OsString::from("-f");
        argument.push(path_from_bytes(name));
        match CommandWord::read(argument, &mut std::iter::empty()).ok()? {
            CommandWord::Other(flag) if !tolerated::is_known(&flag) => None,
            word => Some(word),
        }
    }

    /// `None` if the value is missing.
    fn read_short(
        short: ShortName,
        rest: &mut impl Iterator<Item = OsString>,
    ) -> Result<Option<CommandWord>> {
        let joined = short.rest.map(|value| path_from_bytes(value).into());
        let Some(value) = joined.or_else(|| rest.next()) else {
            return Ok(None);
        };
        // Joined to its flag, a value might spell another, as `ndef` would after `-u`.
        if let Some(flag) = table::flags().find(|flag| flag.name == short.name && flag.takes_next())
        {
            return Ok(Some(CommandWord::Flag(flag, value)));
        }
        let mut argument = OsString::from(short.name);
        argument.push(value);
        CommandWord::read(argument, rest).map(Some)
    }

    /// The arguments that spell the word, if it is a flag.
    pub fn arguments(&self) -> Vec<OsString> {
        match self {
            CommandWord::Other(flag) => vec![flag.into()],
            CommandWord::Negated(flag) => vec![flag.negation().into()],
            CommandWord::Flag(flag, value) if flag.takes_next() => {
                vec![flag.name.into(), value.clone()]
            }
            CommandWord::Flag(flag, value) => {
                let mut joined = OsString::from(flag.name);
                joined.push(value);
                vec![joined]
            }
            CommandWord::File(_) | CommandWord::Text(_) | CommandWord::Response(_) => Vec::new(),
        }
    }

    pub fn value_of(&self, name: &str) -> Option<&OsStr> {
        match self {
            CommandWord::Flag(flag, value) if flag.name == name => Some(value),
            _ => None,
        }
    }

    /// The word after a space, if it is a flag about the code. Paths and threads stay out, so that builds repeat.
    pub fn for_the_record(&self) -> Option<String> {
        const RECORDED: &str = "-O* -g* -f* -m* -std=* --param*";
        const LEFT_OUT: &str = "-ffile-prefix-map=* -fmacro-prefix-map=* -fdebug-prefix-map=* -fprofile-prefix-map=* -fdiagnostics-* \
            -fthreads=* -fuse-ld=* -ftime-report -fverify -fverbose-asm";
        let text = match self {
            CommandWord::Other(flag) => flag.clone(),
            CommandWord::Negated(flag) => flag.negation(),
            CommandWord::Flag(flag, value) => match flag.action {
                FlagAction::Value(..) => format!("{}={}", flag.name, value.display()),
                _ => format!("{}{}", flag.name, value.display()),
            },
            CommandWord::File(_) | CommandWord::Text(_) | CommandWord::Response(_) => return None,
        };
        let is_recorded =
            Settings::is_listed(&text, RECORDED) && !Settings::is_listed(&text, LEFT_OUT);
        is_recorded.then(|| format!(" {text}"))
    }

    pub(super) fn apply(self, options: &mut CompilerOptions) -> Result {
        match self {
            CommandWord::File(path) => options.add_file(path.into())?,
            CommandWord::Text(text) => options.add_text(text),
            CommandWord::Response(path) => options.other_inputs.push(path),
            CommandWord::Other(flag) => {
                let is_about_warnings = options.warnings.apply(&flag);
                if !is_about_warnings {
                    settings::apply(options, &flag)?;
                }
            }
            CommandWord::Negated(flag) => match flag.action {
                FlagAction::Switch(set) => set(options, false),
                _ => unreachable!("only a switch is negated"),
            },
            CommandWord::Flag(flag, value) => match flag.action {
                FlagAction::Setting(_) | FlagAction::SettingSwitch => {
                    unreachable!("a setting is read as another word")
                }
                FlagAction::Plain(set) => set(options),
                FlagAction::Switch(set) => set(options, true),
                FlagAction::Path(_, set) => set(options, value.into()),
                FlagAction::Joined(_, set) | FlagAction::Value(_, set) => {
                    let not_text =
                        || Failure::new(format_args!("the value of '{}' is not UTF-8", flag.name));
                    set(options, value.to_str().ok_or_else(not_text)?)?;
                }
            },
        }
        Ok(())
    }
}

/// How `argument` spells `flag`, if it does.
#[inline]
fn spelling<'a>(argument: &'a [u8], flag: &Flag) -> Option<FlagSpelling<'a>> {
    let name = flag.name.as_bytes();
    let Some(rest) = argument.strip_prefix(name) else {
        let is_negated = matches!(flag.action, FlagAction::Switch(_)) && negates(argument, name);
        return is_negated.then_some(FlagSpelling::Negated);
    };
    match flag.action {
        FlagAction::Setting(_) | FlagAction::SettingSwitch => None,
        FlagAction::Plain(_) | FlagAction::Switch(_) if !rest.is_empty() => None,
        FlagAction::Plain(_) | FlagAction::Switch(_) | FlagAction::Joined(..) => {
            Some(FlagSpelling::Joined(rest))
        }
        FlagAction::Path(..) | FlagAction::Value(..) => {
            if rest.is_empty() {
                Some(FlagSpelling::Separate)
            } else if flag.joins_by_equals() {
                rest.strip_prefix(b"=").map(FlagSpelling::Joined)
            } else {
                Some(FlagSpelling::Joined(rest))
            }
        }
    }
}

/// As `-fno-common` negates `-fcommon`.
fn negates(argument: &[u8], name: &[u8]) -> bool {
    let (kind, feature) = name.split_at(2);
    let negated = argument
        .strip_prefix(kind)
        .and_then(|rest| rest.strip_prefix(b"no-"));
    negated == Some(feature)
}
