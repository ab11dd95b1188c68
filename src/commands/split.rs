//! Separates a subcommand's own arguments from the compiler's, whose syntax clap cannot read.

use crate::failure::{Failure, Result};
use crate::options::words::{self, Word};
use clap::{Arg, Command};
use std::ffi::{OsStr, OsString};

/// Returns the arguments for clap and the compiler's words. The subcommand's own are its options, as many plain
/// arguments as it declares, and everything from `--` on. Its options hide the compiler's of the same name.
pub fn split(
    subcommand: &Command,
    mut arguments: Vec<OsString>,
) -> Result<(Vec<OsString>, Vec<Word>)> {
    let tail = arguments.split_off(
        arguments
            .iter()
            .position(|argument| argument == "--")
            .unwrap_or(arguments.len()),
    );
    let (arguments, mut words) = words::expand_response_files(arguments)?;
    let mut arguments = arguments.into_iter();
    let mut own = Vec::from_iter(arguments.next());
    let mut positionals = leading_positionals(subcommand);
    while let Some(argument) = arguments.next() {
        if argument == "-e" {
            words.push(Word::Text(
                arguments
                    .next()
                    .ok_or_else(|| Failure::new("'-e' needs a program's text"))?,
            ));
        } else if let Some(has_separate_value) = own_option(subcommand, &argument) {
            own.push(argument);
            own.extend(arguments.by_ref().take(usize::from(has_separate_value)));
        } else {
            match Word::read(argument, &mut arguments)? {
                Word::File(argument) if positionals.next().is_some() => own.push(argument),
                word => words.push(word),
            }
        }
    }
    own.extend(tail);
    // `-x` applies to a program on the command line wherever it stands.
    words.sort_by_key(|word| matches!(word, Word::Text(_)));
    Ok((own, words))
}

/// Adds the compiler's arguments to a subcommand's help.
pub fn describe(subcommand: Command) -> Command {
    let name = |argument: &Arg| {
        argument
            .get_value_names()
            .map_or(String::new(), |names| format!(" {}", names[0]))
    };
    let leading: String = leading_positionals(&subcommand).map(name).collect();
    let last = subcommand
        .get_positionals()
        .find(|argument| argument.is_last_set());
    let last = last.map_or(String::new(), |argument| {
        format!(" [--{}...]", name(argument))
    });
    let usage = format!(
        "limpide {}{leading} [OPTIONS] FILE...{last}",
        subcommand.get_name()
    );
    let examples = subcommand
        .get_after_help()
        .map_or(String::new(), |text| format!("\n\n{text}"));
    subcommand.override_usage(usage).after_help(format!(
        "It also takes the compiler's flags, which `limpide --help` lists. In place of a file, -e TEXT gives a\n\
         fragment of Mini, one of three-address code with -x tac, or the text of a whole C file with -x c.{examples}"
    ))
}

fn leading_positionals(subcommand: &Command) -> impl Iterator<Item = &Arg> {
    subcommand
        .get_positionals()
        .filter(|argument| !argument.is_last_set())
}

/// If `argument` is one of the subcommand's options, whether its value is the next argument.
fn own_option(subcommand: &Command, argument: &OsStr) -> Option<bool> {
    let argument = argument.to_string_lossy();
    if argument == "--help" || argument == "-h" {
        return Some(false);
    }
    let name = argument.split('=').next()?;
    let option = subcommand.get_arguments().find(|option| {
        option
            .get_long()
            .is_some_and(|long| name.strip_prefix("--") == Some(long))
            || option
                .get_short()
                .is_some_and(|short| name == format!("-{short}"))
    })?;
    Some(option.get_action().takes_values() && name.len() == argument.len())
}
