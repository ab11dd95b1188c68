//! `#define` and `#undef`: reading a definition into pieces, and checking it.

use super::macros::{BodyPiece, MacroBody, MacroDefinition, MacroId, PieceRole};
use super::{InputKind, Preprocessor, Standard};
use crate::lex::{Lexer, Rules};
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{Diagnostic, Loc, Span, Stage, Symbol, Warning};

const MAX_PARAMETERS: usize = 4096;

type Result<T> = std::result::Result<T, (Loc, String)>;

fn fail<T>(at: Loc, message: impl Into<String>) -> Result<T> {
    Err((at, message.into()))
}

impl Preprocessor {
    /// Reads the name that a directive is about.
    #[inline]
    pub(super) fn macro_name(&mut self, directive: &str) -> Option<Token> {
        let name = self.lexer.next_new_name(&mut self.names);
        match name.kind {
            TokenKind::Identifier => return Some(name),
            TokenKind::End => self.error(name.at, format!("no macro name given in #{directive}")),
            _ => self.error(name.at, "macro names must be identifiers"),
        }
        None
    }

    fn changeable_name(&mut self, directive: &str) -> Option<Token> {
        let name = self.macro_name(directive)?;
        if name.text == self.words.defined {
            self.error(name.at, "'defined' cannot be used as a macro name");
            return None;
        }
        Some(name)
    }

    pub(super) fn define(&mut self) {
        let Some(name) = self.changeable_name("define") else {
            return;
        };
        let rest = self.lexer.here();
        let is_in_header = self.file.header.is_some();
        let is_unchecked = self.file.is_system || self.is_traditional;
        let body = if is_unchecked || is_in_header && self.lexer.skip_valid_definition() {
            MacroBody::Unread(rest)
        } else {
            let Some(index) = self.read_definition(name.at) else {
                return;
            };
            MacroBody::Read(index)
        };
        let id = self.macros.add(name.at, body);
        if let Some(previous) = self.macros.bind(name.text, Some(id))
            && !self.file.is_system
        {
            self.warn_if_unused(name.text, previous);
            self.check_redefinition(name, previous, id);
        }
        self.record_macro(name.text, name.at, Some(id));
        if self.printer.is_some() {
            self.print_definition(name, Some(id));
        }
    }

    pub(super) fn undefine(&mut self) {
        let Some(name) = self.changeable_name("undef") else {
            return;
        };
        if let Some(previous) = self.macros.find(name.text) {
            self.warn_if_unused(name.text, previous);
        }
        if let Some(previous) = self.macros.bind(name.text, None)
            && matches!(self.macros[previous].body, MacroBody::Builtin(_))
        {
            self.warn(
                Warning::BuiltinMacroRedefined,
                name.at,
                format!("undefining '{}'", self.names.text(name.text)),
            );
        }
        self.expect_end("undef");
        self.record_macro(name.text, name.at, None);
        self.print_definition(name, None);
    }

    fn check_redefinition(&mut self, name: Token, previous: MacroId, id: MacroId) {
        let warning = match (self.definition(previous), self.definition(id)) {
            (Some(old), Some(new)) if self.are_same(old, new) => return,
            (Some(_), _) => Warning::MacroRedefined,
            (None, _) => Warning::BuiltinMacroRedefined,
        };
        let message = format!("'{}' redefined", self.names.text(name.text));
        let mut diagnostic = Diagnostic::warning(warning, Stage::Preprocessor, name.at, message);
        if warning == Warning::MacroRedefined {
            diagnostic =
                diagnostic.note(self.macros[previous].at, "the previous definition is here");
        }
        self.report(diagnostic);
    }

    fn are_same(&self, old: MacroDefinition, new: MacroDefinition) -> bool {
        let head = |it: MacroDefinition| {
            (
                it.is_function,
                it.is_variadic,
                &self.macros.parameters[it.parameters.range()],
            )
        };
        let pieces = |it: MacroDefinition| {
            let pieces = self.macros.pieces[it.pieces.range()].iter();
            pieces.map(|piece| {
                (
                    piece.role,
                    Token {
                        at: Loc::NONE,
                        ..piece.token
                    },
                )
            })
        };
        head(old) == head(new) && pieces(old).eq(pieces(new))
    }

    /// A macro's definition, read now if it has not been; `None` for a built-in macro or a faulty one.
    #[inline]
    pub(super) fn definition(&mut self, id: MacroId) -> Option<MacroDefinition> {
        let index = match self.macros[id].body {
            MacroBody::Read(index) => index,
            MacroBody::Unread(rest) => self.read_late(id, rest)?,
            MacroBody::Builtin(_) => return None,
        };
        Some(self.macros.definitions[index as usize])
    }

    #[cold]
    fn read_late(&mut self, id: MacroId, rest: Loc) -> Option<u32> {
        let (text, position) = self.sources.locate(rest)?;
        let lexer = Lexer::within_directive(
            text.clone(),
            position,
            rest,
            Rules {
                line_comments: true,
                ..self.rules
            },
        );
        let suspended = std::mem::replace(&mut self.lexer, lexer);
        let index = self.read_definition(self.macros[id].at);
        self.lexer = suspended;
        self.macros[id].body = MacroBody::Read(index?);
        index
    }

    /// Reads what follows the name of a macro, which is at `name`.
    fn read_definition(&mut self, name: Loc) -> Option<u32> {
        match self.parse_definition(name) {
            Ok(definition) => {
                self.macros.definitions.push(definition);
                Some(self.macros.definitions.len() as u32 - 1)
            }
            Err((at, message)) => {
                self.error(at, message);
                None
            }
        }
    }

    fn parse_definition(&mut self, name: Loc) -> Result<MacroDefinition> {
        let mut definition = MacroDefinition::default();
        let mut token = self.lexer.next(&mut self.names);
        if token.kind == TokenKind::LeftParen && !token.flags.contains(TokenFlags::SPACE) {
            let first = self.macros.parameters.len();
            definition.is_function = true;
            definition.is_variadic = self.parse_parameters(first)?;
            definition.parameters = Span::new(first, self.macros.parameters.len());
            token = self.lexer.next(&mut self.names);
        } else if token.kind != TokenKind::End && !token.flags.contains(TokenFlags::SPACE) {
            self.warn(
                Warning::Constraint,
                token.at,
                "missing white space after the macro name",
            );
        }
        token.flags.remove(TokenFlags::SPACE);
        let first = self.macros.pieces.len();
        self.parse_pieces(token, &definition)?;
        definition.pieces = Span::new(first, self.macros.pieces.len());
        definition.length = self.lexer.here().0 - name.0 + 1;
        let pieces = &mut self.macros.pieces[first..];
        definition.has_operators = pieces
            .iter()
            .any(|piece| !matches!(piece.role, PieceRole::Plain | PieceRole::Expanded(_)));
        if definition.has_operators {
            mark_pasted_parameters(pieces)?;
        }
        for piece in pieces {
            piece.token.at.0 -= name.0;
        }
        Ok(definition)
    }

    /// Reads up to the `)`, adding to the parameters from index `first` on. Returns whether the macro is variadic.
    fn parse_parameters(&mut self, first: usize) -> Result<bool> {
        loop {
            let mut token = self.lexer.next(&mut self.names);
            let known = &self.macros.parameters[first..];
            match token.kind {
                TokenKind::RightParen if known.is_empty() => return Ok(false),
                _ if known.len() == MAX_PARAMETERS => {
                    return fail(
                        token.at,
                        format!("a macro cannot have more than {MAX_PARAMETERS} parameters"),
                    );
                }
                TokenKind::Ellipsis => self.macros.parameters.push(self.words.va_args),
                TokenKind::Identifier if known.contains(&token.text) => {
                    return fail(
                        token.at,
                        format!(
                            "duplicate macro parameter '{}'",
                            self.names.text(token.text)
                        ),
                    );
                }
                TokenKind::Identifier => {
                    self.macros.parameters.push(token.text);
                    token = self.lexer.next(&mut self.names);
                }
                _ => return fail(token.at, "expected a parameter name"),
            }
            let is_variadic = token.kind == TokenKind::Ellipsis;
            if is_variadic {
                let is_named = self.macros.parameters.last() != Some(&self.words.va_args);
                if is_named {
                    self.extension_named(
                        Warning::VariadicMacros,
                        None,
                        token.at,
                        "a name before a macro's '...'",
                    );
                } else {
                    self.extension_named(
                        Warning::VariadicMacros,
                        Some(Standard::C99),
                        token.at,
                        "variadic macros",
                    );
                }
                token = self.lexer.next(&mut self.names);
            }
            match token.kind {
                TokenKind::RightParen => return Ok(is_variadic),
                _ if is_variadic => return fail(token.at, "expected ')' after '...'"),
                TokenKind::Comma => {}
                _ => return fail(token.at, "expected ',' or ')' in the macro's parameters"),
            }
        }
    }

    /// Adds pieces as far as they are plain tokens and parameters, and returns the token after them.
    #[inline(never)]
    fn parse_simple_pieces(&mut self, definition: &MacroDefinition) -> Token {
        let parameters = &self.macros.parameters[definition.parameters.range()];
        let variadic_words = [self.words.va_args, self.words.va_opt];
        let pieces = &mut self.macros.pieces;
        self.lexer.read_while(
            &mut self.names,
            #[inline(always)]
            |token| {
                let role = match token.kind {
                    TokenKind::Hash | TokenKind::HashHash => return false,
                    TokenKind::Identifier if variadic_words.contains(&token.text) => return false,
                    TokenKind::Identifier => {
                        parameter_role(parameters, token.text).unwrap_or(PieceRole::Plain)
                    }
                    _ => PieceRole::Plain,
                };
                pieces.push(BodyPiece { token, role });
                true
            },
        )
    }

    fn parse_pieces(&mut self, mut token: Token, definition: &MacroDefinition) -> Result<()> {
        // The parentheses open since `__VA_OPT__`, its own included.
        let mut optional_depth = 0;
        let mut hash: Option<Token> = None;
        loop {
            let mut role = match token.kind {
                TokenKind::Identifier => {
                    self.role_of_name(token, definition, &mut optional_depth)?
                }
                TokenKind::HashHash => PieceRole::Paste,
                TokenKind::LeftParen if optional_depth > 0 => {
                    optional_depth += 1;
                    PieceRole::Plain
                }
                TokenKind::RightParen if optional_depth > 0 => {
                    optional_depth -= 1;
                    if optional_depth == 0 {
                        PieceRole::OptionalEnd
                    } else {
                        PieceRole::Plain
                    }
                }
                _ => PieceRole::Plain,
            };
            if let Some(hash) = hash.take() {
                role = match role {
                    PieceRole::Expanded(index) => PieceRole::Stringized(index),
                    PieceRole::OptionalStart { .. } => {
                        PieceRole::OptionalStart { stringized: true }
                    }
                    _ if self.input == InputKind::Assembly => role,
                    _ => return fail(hash.at, "'#' is not followed by a macro parameter"),
                };
                if matches!(
                    role,
                    PieceRole::Stringized(_) | PieceRole::OptionalStart { .. }
                ) {
                    self.macros.pieces.pop();
                    token.flags = hash.flags & TokenFlags::SPACE;
                }
            }
            match token.kind {
                TokenKind::End if optional_depth > 0 => {
                    return fail(token.at, "unterminated __VA_OPT__");
                }
                TokenKind::End => return Ok(()),
                TokenKind::Hash if definition.is_function => hash = Some(token),
                _ => {}
            }
            self.macros.pieces.push(BodyPiece { token, role });
            token = if optional_depth == 0 && hash.is_none() {
                self.parse_simple_pieces(definition)
            } else {
                self.lexer.next(&mut self.names)
            };
            if matches!(role, PieceRole::OptionalStart { .. }) {
                // As in gcc, only the space before `__VA_OPT__` counts, not that after its parenthesis.
                token.flags.remove(TokenFlags::SPACE);
            }
        }
    }

    fn role_of_name(
        &mut self,
        name: Token,
        definition: &MacroDefinition,
        optional_depth: &mut u32,
    ) -> Result<PieceRole> {
        let parameters = &self.macros.parameters[definition.parameters.range()];
        if let Some(role) = parameter_role(parameters, name.text) {
            return Ok(role);
        }
        if name.text == self.words.va_opt && definition.is_variadic {
            if *optional_depth > 0 {
                return fail(name.at, "__VA_OPT__ cannot appear inside __VA_OPT__");
            }
            if self.lexer.next(&mut self.names).kind != TokenKind::LeftParen {
                return fail(name.at, "__VA_OPT__ must be followed by '('");
            }
            *optional_depth = 1;
            return Ok(PieceRole::OptionalStart { stringized: false });
        }
        if name.text == self.words.va_opt || name.text == self.words.va_args {
            let message = format!(
                "{} can only appear in a macro that takes '...'",
                self.names.text(name.text)
            );
            self.warn(Warning::Constraint, name.at, message);
        }
        Ok(PieceRole::Plain)
    }
}

#[inline]
fn parameter_role(parameters: &[Symbol], name: Symbol) -> Option<PieceRole> {
    let index = parameters.iter().position(|&parameter| parameter == name)?;
    Some(PieceRole::Expanded(index as u16))
}

/// Checks that each `##` has two operands, and keeps those that are parameters from being expanded.
fn mark_pasted_parameters(pieces: &mut [BodyPiece]) -> Result<()> {
    for index in 0..pieces.len() {
        if pieces[index].role != PieceRole::Paste {
            continue;
        }
        let role = |index: usize| pieces.get(index).map(|piece| piece.role);
        if matches!(
            role(index.wrapping_sub(1)),
            None | Some(PieceRole::OptionalStart { .. })
        ) || matches!(role(index + 1), None | Some(PieceRole::OptionalEnd))
        {
            return fail(
                pieces[index].token.at,
                "'##' cannot appear at either end of a macro's replacement",
            );
        }
        for operand in [index - 1, index + 1] {
            if let PieceRole::Expanded(parameter) = pieces[operand].role {
                pieces[operand].role = PieceRole::Verbatim(parameter);
            }
        }
    }
    Ok(())
}
