//! `#pragma GCC optimize` and `#pragma GCC target`, with their stack and the macros that follow them.

use super::Preprocessor;
use super::macros::MacroBody;
use crate::token::{Token, TokenKind};
use limpide_ir::Settings;
use limpide_source::{Text, Warning};

/// What the pragmas in force have made of the command line's settings.
#[derive(Clone, Copy)]
pub(crate) struct ChosenOptions {
    pub settings: Settings,
    pub has_target: bool,
}

pub(super) struct OptionStack {
    command_line: Settings,
    chosen: Option<ChosenOptions>,
    pushed: Vec<Option<ChosenOptions>>,
    /// The macros that depend on the settings are predefined.
    has_macros: bool,
}

impl OptionStack {
    pub fn new(command_line: Settings, has_macros: bool) -> OptionStack {
        OptionStack {
            command_line,
            chosen: None,
            pushed: Vec::new(),
            has_macros,
        }
    }
}

impl Preprocessor {
    /// `None` while no pragma is in force.
    #[inline]
    pub(crate) fn chosen_options(&self) -> Option<&ChosenOptions> {
        self.option_stack.chosen.as_ref()
    }

    pub(crate) fn settings(&self) -> &Settings {
        self.chosen_options()
            .map_or(&self.option_stack.command_line, |chosen| &chosen.settings)
    }

    /// Obeys a pragma if it is one of these, and tells whether it is.
    pub(super) fn options_pragma(&mut self, tokens: &[Token]) -> bool {
        let [space, name, arguments @ ..] = tokens else {
            return false;
        };
        if space.spelling(&self.names) != b"GCC" {
            return false;
        }
        let chosen = match name.spelling(&self.names) {
            b"optimize" | b"target" => self.with_options(*name, arguments),
            b"push_options" => {
                self.option_stack.pushed.push(self.option_stack.chosen);
                return true;
            }
            b"pop_options" => self.option_stack.pushed.pop().unwrap_or_else(|| {
                self.warn(
                    Warning::Pragmas,
                    name.at,
                    "'#pragma GCC pop_options' has no 'push_options' before it",
                );
                self.option_stack.chosen
            }),
            b"reset_options" => None,
            _ => return false,
        };
        let before = *self.settings();
        self.option_stack.chosen = chosen;
        if self.option_stack.has_macros && before != *self.settings() {
            self.redefine_macros(&before);
        }
        true
    }

    /// The options in force, with those of the pragma `name` after them.
    fn with_options(&mut self, name: Token, arguments: &[Token]) -> Option<ChosenOptions> {
        let is_target = name.spelling(&self.names) == b"target";
        let had_target = self
            .chosen_options()
            .is_some_and(|chosen| chosen.has_target);
        let mut settings = *self.settings();
        let mut faults = Vec::new();
        match self.option_list(arguments) {
            Some(list) => {
                let apply = if is_target {
                    Settings::apply_target
                } else {
                    Settings::apply_optimize
                };
                for option in list.split(',') {
                    let mut trial = settings;
                    match apply(&mut trial, option, self.target) {
                        Ok(()) => settings = trial,
                        Err(message) => faults.push(message),
                    }
                }
            }
            None => faults.push(format!(
                "expected a list of strings after {}",
                self.quote(name)
            )),
        }
        // The text of `-E` may be meant for another compiler.
        if self.printer.is_none() {
            for message in faults {
                self.error(name.at, message);
            }
        }
        Some(ChosenOptions {
            settings,
            has_target: is_target || had_target,
        })
    }

    /// The strings and numbers of a pragma, with commas between them. What follows a `)` is ignored.
    fn option_list(&self, arguments: &[Token]) -> Option<String> {
        let arguments = match arguments {
            [open, rest @ ..] if open.kind == TokenKind::LeftParen => {
                &rest[..rest
                    .iter()
                    .position(|token| token.kind == TokenKind::RightParen)?]
            }
            _ => arguments,
        };
        let mut list = String::new();
        for &token in arguments {
            match token.kind {
                TokenKind::String => list += &self.plain_string(token)?,
                TokenKind::Number => list += &self.names.text(token.text),
                TokenKind::Comma | TokenKind::Semicolon => list.push(','),
                _ => return None,
            }
        }
        Some(list)
    }

    fn redefine_macros(&mut self, before: &Settings) {
        let old = before.macros(self.target);
        let new = self.settings().macros(self.target);
        for (name, _) in old.iter().filter(|row| !new.contains(row)) {
            self.macros.bind(self.names.intern(name.as_bytes()), None);
        }
        let added: Vec<_> = new.iter().filter(|row| !old.contains(row)).collect();
        if added.is_empty() {
            return;
        }
        let text: String = added
            .iter()
            .map(|(name, value)| format!("{name} {value}\n"))
            .collect();
        let file = self
            .sources
            .add_file("<built-in>", Text::new(text.into_bytes()));
        let Some(mut at) = self.sources.include(file, limpide_source::Loc::NONE, true) else {
            return self.refuse_size(self.lexer.here());
        };
        for (name, value) in added {
            let id = self.macros.add(at, MacroBody::Unread(at.plus(name.len())));
            self.macros
                .bind(self.names.intern(name.as_bytes()), Some(id));
            at = at.plus(name.len() + value.len() + " \n".len());
        }
    }
}
