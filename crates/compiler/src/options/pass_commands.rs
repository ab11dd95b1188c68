//! `-fpasses=` and `--pass-command`, which together say what runs, and in which order.

use super::{CompilerOptions, Query};
use crate::failure::{Failure, Result};
use limpide_opt::{Pass, UnknownPass, parse_passes};

/// A pass that is another program.
#[derive(Clone, Debug)]
pub struct PassCommand {
    /// For the shell.
    pub line: String,
    /// The compiler's passes that run after the previous command, and before this one.
    pub passes_before: Vec<Pass>,
}

impl PassCommand {
    /// What stands for it in `-fpasses=`.
    pub const NAME: &str = "command";
}

pub(super) fn add_command(options: &mut CompilerOptions, line: &str) -> Result {
    options.pass_commands.push(PassCommand {
        line: line.into(),
        passes_before: Vec::new(),
    });
    Ok(())
}

/// The word `command` cuts the list into parts.
pub(super) fn choose_passes(options: &mut CompilerOptions, list: &str) -> Result {
    if list == "help" {
        options.query = Some(Query::Passes);
        return Ok(());
    }
    let items: Vec<&str> = list.split(',').collect();
    let mut parts = Vec::new();
    for part in items.split(|item| item.trim() == PassCommand::NAME) {
        parts.push(parse_passes(&part.join(",")).map_err(|UnknownPass(name)| {
            Failure::new(format_args!("unknown pass '{name}'"))
                .help("-fpasses=help lists the passes")
        })?);
    }
    options.chosen_passes = Some(parts);
    Ok(())
}

/// Gives each command its place. Those that the list does not place run first.
pub(super) fn complete(options: &mut CompilerOptions) -> Result {
    let has_commands = !options.pass_commands.is_empty();
    options.opt.are_chosen = options.chosen_passes.is_some();
    options.lower.fold_constants = !options.opt.are_chosen && !has_commands;
    if has_commands && options.native.debug {
        return Err(Failure::new("-g does not go with --pass-command")
            .help("three-address code as text holds no debugging information"));
    }
    let Some(mut parts) = options.chosen_passes.take() else {
        options.opt.passes = limpide_opt::passes_of(options.settings.level);
        return Ok(());
    };
    options.opt.passes = parts.pop().expect("a list has a last part");
    if !parts.is_empty() && parts.len() != options.pass_commands.len() {
        let message = format!(
            "-fpasses= names 'command' {} time(s), but --pass-command is given {} time(s)",
            parts.len(),
            options.pass_commands.len()
        );
        return Err(Failure::new(message));
    }
    for (command, passes) in options.pass_commands.iter_mut().zip(parts) {
        command.passes_before = passes;
    }
    Ok(())
}
