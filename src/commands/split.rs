//! Separates a subcommand's own arguments from the compiler's, whose syntax clap cannot read.

use crate::command_line::expand_response_files;
use clap::{Arg, Command};
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::words::CommandWord;
use std::ffi::{OsStr, OsString};

pub struct SplitArguments {
    /// For clap, from the subcommand's name on.
    pub own: Vec<OsString>,
    /// For the compiler.
    pub words: Vec<CommandWord>,
}

/// Where an option of a subcommand ends.
#[derive(PartialEq, Eq)]
enum OptionExtent {
    ThisArgument,
    NextArgument,
}

/// The subcommand's own are its options, as many plain arguments as it declares, and everything from `--` on. Its
/// options hide the compiler's of the same name.
pub fn split(subcommand: &Command, mut arguments: Vec<OsString>) -> Result<SplitArguments> {
    let dashes = arguments.iter().position(|argument| argument == "--");
    let tail = arguments.split_off(dashes.unwrap_or(arguments.len()));
    let expanded = expand_response_files(arguments)?;
    let mut words = expanded.files;
    let mut arguments = expanded.arguments.into_iter();
    let name = arguments.next().expect("the subcommand's name comes first");
    let mut own = vec![name];
    let mut texts = Vec::new();
    let mut positionals_left = leading_positionals(subcommand).count();
    while let Some(argument) = arguments.next() {
        if argument == "-e" {
            let text = arguments
                .next()
                .ok_or_else(|| Failure::new("'-e' needs a program's text"))?;
            texts.push(CommandWord::Text(text));
        } else if let Some(extent) = own_option(subcommand, &argument) {
            own.push(argument);
            if extent == OptionExtent::NextArgument
                && let Some(value) = arguments.next()
            {
                own.push(value);
            }
        } else {
            match CommandWord::read(argument, &mut arguments)? {
                CommandWord::File(argument) if positionals_left > 0 => {
                    positionals_left -= 1;
                    own.push(argument);
                }
                word => words.push(word),
            }
        }
    }
    own.extend(tail);
    // They come last, so that `-x` applies to them wherever it stands.
    words.extend(texts);
    Ok(SplitArguments { own, words })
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

/// `None` unless `argument` is one of the subcommand's options.
fn own_option(subcommand: &Command, argument: &OsStr) -> Option<OptionExtent> {
    let argument = argument.to_string_lossy();
    if argument == "--help" || argument == "-h" {
        return Some(OptionExtent::ThisArgument);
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
    if option.get_action().takes_values() && !argument.contains('=') {
        Some(OptionExtent::NextArgument)
    } else {
        Some(OptionExtent::ThisArgument)
    }
}
