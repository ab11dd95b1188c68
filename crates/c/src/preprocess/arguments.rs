//! The arguments of a macro call: reading them, and matching them with the parameters.
//!
//! ```text
//!     F(a, g(b, c), )    →    a    g ( b , c )    (empty)
//! ```

use super::expand::{Expander, MacroCall, starts_directive};
use super::macros::{MacroId, Macros};
use super::{Preprocessor, Standard};
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{Diagnostic, Span, Stage, Warning};

/// An argument's tokens in [`Expander::held`].
#[derive(Clone, Copy)]
pub struct MacroArgument {
    pub written: Span,
    /// `None` while it names a macro and has not been expanded.
    pub expanded: Option<Span>,
}

impl MacroArgument {
    /// Neighbouring arguments as one, with the commas between them.
    fn joined(arguments: &[MacroArgument]) -> MacroArgument {
        let written = match (arguments.first(), arguments.last()) {
            (Some(first), Some(last)) => Span {
                start: first.written.start,
                end: last.written.end,
            },
            _ => Span::default(),
        };
        let names_macro = arguments.iter().any(|argument| argument.expanded.is_none());
        MacroArgument {
            written,
            expanded: if names_macro { None } else { Some(written) },
        }
    }
}

/// Splits the tokens of a call at each comma outside inner parentheses.
struct ArgumentSplitter {
    /// Where in [`Expander::held`] the current argument starts.
    start: usize,
    depth: u32,
    /// An argument that names no macro is its own expansion.
    names_macro: bool,
}

impl ArgumentSplitter {
    /// Whether the token lies inside the call. If so, the caller must hold it at `index`.
    #[inline(always)]
    fn accepts(
        &mut self,
        token: &mut Token,
        index: usize,
        arguments: &mut Vec<MacroArgument>,
        macros: &Macros,
    ) -> bool {
        match token.kind {
            TokenKind::Identifier => self.names_macro |= macros.callable(token).is_some(),
            TokenKind::LeftParen => self.depth += 1,
            TokenKind::RightParen if self.depth > 0 => self.depth -= 1,
            TokenKind::RightParen | TokenKind::End => return false,
            // The comma is held too, in case it lies among the variable arguments.
            TokenKind::Comma if self.depth == 0 => self.end_argument(index, arguments),
            _ => {}
        }
        true
    }

    #[inline(always)]
    fn end_argument(&mut self, end: usize, arguments: &mut Vec<MacroArgument>) {
        let written = Span::new(self.start, end);
        arguments.push(MacroArgument {
            written,
            expanded: (!self.names_macro).then_some(written),
        });
        self.start = end + 1;
        self.names_macro = false;
    }

    /// Holds the token if it lies inside the call, and tells whether it does.
    #[inline(always)]
    fn take(&mut self, mut token: Token, expander: &mut Expander, macros: &Macros) -> bool {
        // Within a call, the end of a line is only a space.
        token.flags.remove(TokenFlags::LINE_START);
        let is_inside = self.accepts(
            &mut token,
            expander.held.len(),
            &mut expander.arguments,
            macros,
        );
        if is_inside {
            expander.held.push(token);
        }
        is_inside
    }

    /// Holds the pending tokens up to the end of the call, or up to a marker.
    #[inline(always)]
    fn take_pending(&mut self, expander: &mut Expander, macros: &Macros) {
        let mut index = expander.held.len();
        for token in expander.pending.iter_mut().rev() {
            if !self.accepts(token, index, &mut expander.arguments, macros) {
                break;
            }
            index += 1;
        }
        expander.hold_pending(index - expander.held.len());
    }
}

impl Preprocessor {
    /// Reads from `(` to `)`. Returns whether the `)` came.
    #[inline(never)]
    pub(super) fn collect_arguments(&mut self, name: &Token) -> bool {
        let _open_parenthesis = self.unexpanded();
        let first = self.expander.held.len();
        let mut splitter = ArgumentSplitter {
            start: first,
            depth: 0,
            names_macro: false,
        };
        let last = loop {
            splitter.take_pending(&mut self.expander, &self.macros);
            let token = match self.take_pending() {
                Some(token) => token,
                None => self.split_from_file(&mut splitter),
            };
            if !splitter.take(token, &mut self.expander, &self.macros) {
                break token;
            }
        };
        self.expander.work += self.expander.held.len() - first;
        if last.kind == TokenKind::End {
            let text = self.names.text(name.text);
            self.error(name.at, format!("unterminated call of macro '{text}'"));
            return false;
        }
        splitter.end_argument(self.expander.held.len(), &mut self.expander.arguments);
        self.expander.note_call(last.at);
        true
    }

    /// Feeds the splitter up to the end of the call or past a directive, and returns the next token.
    #[inline(never)]
    fn split_from_file(&mut self, splitter: &mut ArgumentSplitter) -> Token {
        let token = self.lexer.read_while(
            &mut self.names,
            #[inline(always)]
            |token| {
                !starts_directive(token) && splitter.take(token, &mut self.expander, &self.macros)
            },
        );
        if starts_directive(token) {
            return self.unexpanded_after_directives(token);
        }
        token
    }

    /// Makes the arguments one for each parameter, joining the variable ones. Returns whether their number is right.
    #[inline]
    pub(super) fn fit_arguments(&mut self, name: Token, id: MacroId, call: &mut MacroCall) -> bool {
        let arguments = &mut self.expander.arguments;
        let wanted = call.definition.parameters.len();
        let given = arguments.len() - call.first_argument;
        // `f()` has one empty argument, or none.
        let is_empty = given == 1 && arguments[call.first_argument].written.is_empty();
        if call.definition.is_variadic && given + 1 >= wanted {
            let first_variable = call.first_argument + wanted - 1;
            let variable = &arguments[first_variable..];
            call.omits_variadic = variable.is_empty() || (is_empty && !self.dialect.strict);
            let joined = MacroArgument::joined(variable);
            arguments.truncate(first_variable);
            arguments.push(joined);
            if given < wanted
                && self.diagnostics.is_enabled(Warning::Pedantic)
                && !self.sources.is_system(self.macros[id].at)
            {
                self.extension(
                    Some(Standard::C23),
                    name.at,
                    "a call without an argument for a macro's '...'",
                );
            }
            return true;
        }
        if given == wanted || (is_empty && wanted == 0) {
            return true;
        }
        self.report_argument_count(name, id, call, given);
        false
    }

    #[cold]
    fn report_argument_count(&mut self, name: Token, id: MacroId, call: &MacroCall, given: usize) {
        let is_variadic = call.definition.is_variadic;
        let least = call.definition.parameters.len() - usize::from(is_variadic);
        let bound = if is_variadic { "at least " } else { "" };
        let plural = if least == 1 { "" } else { "s" };
        let text = self.names.text(name.text);
        let message =
            format!("macro '{text}' takes {bound}{least} argument{plural}, but is given {given}");
        let error = Diagnostic::error(Stage::Preprocessor, name.at, message);
        self.report(error.note(self.macros[id].at, "the macro is defined here"));
    }
}
