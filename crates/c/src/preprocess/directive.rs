//! Recognizing directives, and the simple ones: `#line`, line markers, `#error` and `#warning`.

use super::conditional::ConditionKind;
use super::include::SearchStart;
use super::literal::UnitKind;
use super::substitute::spell;
use super::{Charset, InputKind, Preprocessor, Standard, literal};
use crate::token::{Token, TokenKind};
use limpide_source::{Names, Symbol, Warning};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Directive {
    Define,
    Undef,
    If(ConditionKind),
    Elif(ConditionKind),
    Else,
    Endif,
    Include,
    IncludeNext,
    Embed,
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
}

const DIRECTIVES: [(&str, Directive); 19] = [
    ("define", Directive::Define),
    ("undef", Directive::Undef),
    ("if", Directive::If(ConditionKind::Expression)),
    ("ifdef", Directive::If(ConditionKind::Defined)),
    ("ifndef", Directive::If(ConditionKind::Undefined)),
    ("elif", Directive::Elif(ConditionKind::Expression)),
    ("elifdef", Directive::Elif(ConditionKind::Defined)),
    ("elifndef", Directive::Elif(ConditionKind::Undefined)),
    ("else", Directive::Else),
    ("endif", Directive::Endif),
    ("include", Directive::Include),
    ("include_next", Directive::IncludeNext),
    ("embed", Directive::Embed),
    ("line", Directive::Line),
    ("error", Directive::Error),
    ("warning", Directive::Warning),
    ("pragma", Directive::Pragma),
    ("ident", Directive::Ident),
    ("sccs", Directive::Ident),
];

/// The names that directives look for.
pub struct DirectiveWords {
    /// By the index of the name.
    directives: Vec<Option<Directive>>,
    pub defined: Symbol,
    pub va_args: Symbol,
    pub va_opt: Symbol,
}

impl DirectiveWords {
    pub fn new(names: &mut Names) -> DirectiveWords {
        let mut directives = Vec::new();
        for (word, directive) in DIRECTIVES {
            let index = names.intern(word).index();
            directives.resize(directives.len().max(index + 1), None);
            directives[index] = Some(directive);
        }
        DirectiveWords {
            directives,
            defined: names.intern("defined"),
            va_args: names.intern("__VA_ARGS__"),
            va_opt: names.intern("__VA_OPT__"),
        }
    }
}

impl Preprocessor {
    #[inline]
    pub(super) fn directive_named(&self, name: Token) -> Option<Directive> {
        if name.kind != TokenKind::Identifier {
            return None;
        }
        *self.words.directives.get(name.text.index())?
    }

    /// Obeys the directive that starts with `hash`, and those that come right after it.
    pub(super) fn directives(&mut self, hash: Token) {
        self.directive(hash);
        while self.expander.pending.is_empty()
            && let Some(hash) = self.lexer.directive_start()
        {
            self.directive(hash);
        }
    }

    /// Obeys the directive that starts with `hash`. It may leave tokens pending, or enter a file.
    pub(super) fn directive(&mut self, hash: Token) {
        self.lexer.in_directive = true;
        let name = self.lexer.next(&mut self.names);
        match self.directive_named(name) {
            Some(directive) if self.only_copies(directive) => return self.pass_on(hash, name),
            // What `-dD` leaves in preprocessed text has been applied already.
            Some(Directive::Define | Directive::Undef) if self.input == InputKind::Preprocessed => {
            }
            Some(Directive::Define) => self.define(),
            Some(Directive::Undef) => self.undefine(),
            Some(Directive::If(test)) => self.open_conditional(hash, name, test),
            Some(branch @ (Directive::Elif(_) | Directive::Else)) => {
                self.end_taken_group(name, branch)
            }
            Some(Directive::Endif) => self.close_conditional(name),
            Some(Directive::Include) => return self.include(name, SearchStart::Usual),
            Some(Directive::IncludeNext) => {
                self.extension(None, name.at, "'#include_next'");
                return self.include(name, SearchStart::AfterCurrentFolder);
            }
            Some(Directive::Embed) => return self.embed(name),
            Some(Directive::Pragma) => return self.pragma_directive(name),
            Some(Directive::Line) => {
                let tokens = self.rest_of_line();
                let tokens = self.expand_all(tokens);
                self.set_line(name, &tokens, false);
            }
            Some(Directive::Error) => {
                let message = self.user_message(name);
                self.error(name.at, message);
            }
            Some(Directive::Warning) => {
                self.extension(Some(Standard::C23), name.at, "'#warning'");
                let message = self.user_message(name);
                self.warn(Warning::Cpp, name.at, message);
            }
            Some(Directive::Ident) if self.input == InputKind::Assembly => {}
            Some(Directive::Ident) => {
                self.extension(None, name.at, "'#ident'");
                return self.ident_directive(name);
            }
            // A comment for the assembler.
            None if self.input == InputKind::Assembly => return self.pass_on(hash, name),
            None if name.kind == TokenKind::End => {}
            None if name.kind == TokenKind::Number => {
                let tokens = [vec![name], self.rest_of_line()].concat();
                self.set_line(name, &tokens, true);
            }
            None => self.error(
                name.at,
                format!("unknown preprocessing directive {}", self.quote(name)),
            ),
        }
        self.end_directive();
    }

    /// Whether `-E -fpreprocessed` prints the directive as it stands. That is the usual way to strip comments.
    #[inline]
    fn only_copies(&self, directive: Directive) -> bool {
        if self.input != InputKind::Preprocessed {
            return false;
        }
        let Some(printer) = &self.printer else {
            return false;
        };
        match directive {
            Directive::Define | Directive::Undef => printer.options.definitions,
            Directive::Pragma | Directive::Ident => false,
            _ => true,
        }
    }

    /// Makes ordinary text of a line that started as a directive.
    #[cold]
    fn pass_on(&mut self, hash: Token, name: Token) {
        self.lexer.in_directive = false;
        // Pending tokens are printed where their origin is, which would still be the last macro call.
        self.expander.renew_budget(hash.at);
        if name.kind != TokenKind::End {
            self.expander.pending.push(name);
        }
        self.expander.pending.push(hash);
    }

    /// Drops what is left of the directive.
    #[inline]
    pub(super) fn end_directive(&mut self) {
        self.drop_pending();
        self.lexer.skip_line();
        self.lexer.in_directive = false;
    }

    #[inline]
    pub(super) fn drop_pending(&mut self) {
        while self.top_pending().is_some() {
            self.expander.pending.pop();
        }
    }

    #[inline]
    pub(super) fn expect_end(&mut self, directive: &str) {
        if self.lexer.peek().is_some() {
            let warning = if matches!(directive, "else" | "endif") {
                Warning::EndifLabels
            } else {
                Warning::Constraint
            };
            self.warn(
                warning,
                self.lexer.here(),
                format!("extra tokens at the end of #{directive}"),
            );
        }
    }

    /// The remaining tokens of the directive, unexpanded.
    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.unexpanded())
            .take_while(|token| token.kind != TokenKind::End)
            .collect()
    }

    fn user_message(&mut self, name: Token) -> String {
        let mut message = vec![b'#'];
        spell(
            &[vec![name], self.rest_of_line()].concat(),
            &self.names,
            &mut message,
        );
        String::from_utf8_lossy(&message).into_owned()
    }

    /// Obeys `NUMBER "FILE"`, which in a line marker may be followed by flags.
    fn set_line(&mut self, directive: Token, tokens: &[Token], is_marker: bool) {
        let number = tokens
            .first()
            .filter(|token| token.kind == TokenKind::Number);
        let Some(line) =
            number.and_then(|number| self.names.text(number.text).replace('\'', "").parse().ok())
        else {
            return self.error(
                tokens.first().unwrap_or(&directive).at,
                "expected a line number in decimal digits",
            );
        };
        if !is_marker && !(1..=i32::MAX as u32).contains(&line) {
            self.extension(None, directive.at, "a line number outside 1 to 2147483647");
        }
        self.has_line_directives = true;
        let name = match tokens.get(1) {
            Some(&name) => match self.plain_string(name) {
                Some(name) => Some(name),
                None => {
                    return self.error(
                        name.at,
                        format!("{} is not a valid file name", self.quote(name)),
                    );
                }
            },
            None => None,
        };
        let flags = tokens.get(2..).unwrap_or_default();
        if is_marker && name.is_some() {
            self.file.is_system = flags.iter().any(|flag| flag.spelling(&self.names) == b"3");
        } else if let Some(extra) = flags.first() {
            self.warn(
                Warning::Constraint,
                extra.at,
                "extra tokens at the end of #line",
            );
        }
        self.sources.mark_line(
            self.lexer.next_line(),
            line,
            name.as_deref(),
            self.file.is_system,
        );
        self.print_file_change(self.lexer.next_line(), "");
    }

    /// The value of a string literal that has no prefix.
    pub(super) fn plain_string(&self, token: Token) -> Option<String> {
        let [b'"', inside @ .., b'"'] = token.spelling(&self.names) else {
            return None;
        };
        let bytes: Vec<u8> = literal::units(inside, UnitKind::Bytes(Charset::Utf8))?
            .into_iter()
            .map(|unit| unit as u8)
            .collect();
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
