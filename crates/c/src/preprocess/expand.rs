//! Macro expansion (C17 6.10.3): finding calls, collecting their arguments and rescanning.
//!
//! A call is replaced by the macro's body, which is then scanned again for calls. A macro never expands inside its own
//! expansion. Tokens still to be rescanned wait on one stack; under each expansion lies a *marker*, and the macro is
//! *active* until its marker is popped. A name that is read while its macro is active is *painted*, and never expands.
//!
//! ```text
//!     #define N      (M + 1)
//!     #define M      N * 2
//!
//!     output            stack, top first           active
//!                       N
//!                       ( M + 1 ) <N>              N
//!     (                 N * 2 <M> + 1 ) <N>        N, M
//!     ( N               * 2 <M> + 1 ) <N>          N, M      this N is painted
//!     ( N * 2 + 1 )
//! ```
//!
//! An argument is expanded by itself before it takes the place of its parameter, unless `#` or `##` applies to it:
//! see `substitute.rs`.
//!
//! Prosser's algorithm for the standard gives each token a *hide set* of macros; this does that work with one bit for a
//! macro and one for a token. Each token is copied a constant number of times for each macro call that it passes
//! through, and budgets bound what one call in the source may cost.

use super::macros::{BodyPiece, MacroBody, MacroDefinition, MacroId, PieceRole};
use super::{Preprocessor, Standard};
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{Diagnostic, Loc, Span, Stage, Warning};
use std::num::NonZeroU32;
use std::ops::Range;

/// How deep macro calls may nest in each other's arguments.
const MAX_NESTING: u32 = 1000;
/// How many tokens one macro call in the source may produce, or hold at a time.
const MAX_TOKENS: usize = 1 << 23;
/// How many tokens and bytes it may copy on the way.
const MAX_WORK: usize = 1 << 27;

const BLANKS: TokenFlags = TokenFlags::SPACE.union(TokenFlags::LINE_START);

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

/// A macro call whose arguments have been collected.
#[derive(Clone, Copy)]
pub struct MacroCall {
    pub definition: MacroDefinition,
    /// The index of its first argument in [`Expander::arguments`].
    pub first_argument: usize,
    /// Whether the variable arguments were left out, comma and all.
    pub omits_variadic: bool,
    at: Loc,
    /// Where the expansion's positions start, unless there was no room to record it.
    base: Option<Loc>,
}

impl MacroCall {
    /// A piece's token, placed in this expansion.
    #[inline]
    pub fn place(&self, piece: &BodyPiece) -> Token {
        let at = match self.base {
            Some(base) => base.plus(piece.token.at.0 as usize),
            None => self.at,
        };
        Token { at, ..piece.token }
    }
}

/// The stacks of the expansions in progress, reused for the whole unit.
#[derive(Default)]
pub struct Expander {
    /// An `End` here is a marker: its position holds the id of the macro that it ends, or 0 to end an argument.
    pub pending: Vec<Token>,
    /// The tokens of the arguments of the calls in progress.
    pub held: Vec<Token>,
    pub arguments: Vec<MacroArgument>,
    /// The replacement being built.
    pub output: Vec<Token>,
    pub spelling: Vec<u8>,
    /// How many arguments are being expanded.
    pub nesting: u32,
    pub is_in_arguments: bool,
    /// The macro call in the source that all this comes from, and what it has cost.
    pub origin: Loc,
    pub work: usize,
    pub produced: usize,
    /// The text of the last two calls in the source that had arguments, the later one first.
    recent_calls: [Range<Loc>; 2],
}

impl Expander {
    /// `close` is the `)` of a call.
    #[inline]
    fn note_call(&mut self, close: Loc) {
        if self.pending.is_empty() {
            self.recent_calls.swap(0, 1);
            self.recent_calls[0] = self.origin..close;
        }
    }

    /// Starts counting anew for the token at `at`, unless it is part of an expansion.
    #[inline]
    pub fn renew_budget(&mut self, at: Loc) {
        if self.pending.is_empty() {
            self.origin = at;
            self.work = 0;
            self.produced = 0;
        }
    }
}

fn marker(ended: Option<MacroId>) -> Token {
    Token::bare(TokenKind::End, Loc(ended.map_or(0, |id| id.0.get())))
}

impl Preprocessor {
    /// Whether `at`, which the parser has just passed, is written in the arguments of a macro.
    pub fn is_in_recent_call(&self, at: Loc) -> bool {
        self.expander
            .recent_calls
            .iter()
            .any(|call| call.contains(&at))
    }

    /// Pops the markers of finished expansions, and returns the pending token that is then on top.
    #[inline]
    pub(super) fn top_pending(&mut self) -> Option<Token> {
        loop {
            let token = *self.expander.pending.last()?;
            match NonZeroU32::new(token.at.0) {
                Some(id) if token.kind == TokenKind::End => {
                    self.macros[MacroId(id)].is_active = false
                }
                _ => return Some(token),
            }
            self.expander.pending.pop();
        }
    }

    /// The next token, with directives obeyed but macros not expanded.
    /// `End` for ever at the end of a file, of a directive, or of the argument being expanded.
    #[inline(always)]
    pub(super) fn unexpanded(&mut self) -> Token {
        match self.take_pending() {
            Some(token) => token,
            None => self.unexpanded_from_file(),
        }
    }

    #[inline(always)]
    fn take_pending(&mut self) -> Option<Token> {
        let token = self.top_pending()?;
        if token.kind != TokenKind::End {
            self.expander.pending.pop();
        }
        Some(token)
    }

    fn unexpanded_from_file(&mut self) -> Token {
        loop {
            let token = self.lexer.next_inlined(&mut self.names);
            if !starts_directive(token) {
                return token;
            }
            if self.expander.is_in_arguments {
                self.extension(None, token.at, "a directive among the arguments of a macro");
            }
            self.directive(token);
            if let Some(token) = self.take_pending() {
                return token;
            }
        }
    }

    /// The next token after macro expansion; it ends like [`Self::unexpanded`].
    pub(super) fn expanded(&mut self) -> Token {
        let token = self.unexpanded();
        self.expand_from(token)
    }

    /// The first token of what the input that starts with `token` expands to.
    #[inline]
    pub(super) fn expand_from(&mut self, mut token: Token) -> Token {
        while let Some(id) = self.callable(&mut token) {
            let is_replaced = self.enter_macro(token, id);
            if !is_replaced {
                break;
            }
            // The expansion stands where the name stood.
            let blanks = token.flags & BLANKS;
            token = self.unexpanded();
            token.flags |= blanks;
        }
        token
    }

    /// The macro that `token` may call. Paints the token if that macro is active.
    #[inline]
    fn callable(&self, token: &mut Token) -> Option<MacroId> {
        if token.kind != TokenKind::Identifier || token.flags.contains(TokenFlags::PAINTED) {
            return None;
        }
        let id = self.macros.find(token.text)?;
        if self.macros[id].is_active {
            token.flags |= TokenFlags::PAINTED;
            return None;
        }
        Some(id)
    }

    pub(super) fn next_is_parenthesis(&mut self) -> bool {
        match self.top_pending() {
            Some(token) => token.kind == TokenKind::LeftParen,
            None => self.lexer.peek() == Some(b'('),
        }
    }

    /// Replaces the call that starts with `name` by its expansion. Returns false if it is no call.
    fn enter_macro(&mut self, name: Token, id: MacroId) -> bool {
        self.expander.renew_budget(name.at);
        let Some(definition) = self.definition(id) else {
            let MacroBody::Builtin(builtin) = self.macros[id].body else {
                return false;
            };
            return self.expand_builtin(name, builtin);
        };
        if definition.is_function && !self.next_is_parenthesis() {
            return false;
        }
        self.macros[id].is_used = true;
        let held = self.expander.held.len();
        let first_argument = self.expander.arguments.len();
        let mut call = MacroCall {
            definition,
            first_argument,
            omits_variadic: false,
            at: name.at,
            base: None,
        };
        let mut is_valid = true;
        if definition.is_function {
            self.expander.is_in_arguments = true;
            is_valid = self.collect_arguments(name) && self.fit_arguments(name, id, &mut call);
            self.expander.is_in_arguments = false;
        }
        if is_valid && !definition.pieces.is_empty() {
            call.base = self
                .sources
                .expand(self.macros[id].at, definition.length, name.at);
            self.push_expansion(id, &call);
        }
        self.expander.held.truncate(held);
        self.expander.arguments.truncate(first_argument);
        is_valid
    }

    #[inline]
    fn push_expansion(&mut self, id: MacroId, call: &MacroCall) {
        let before = self.expander.pending.len();
        if call.definition.is_plain {
            let pieces = &self.macros.pieces[call.definition.pieces.range()];
            self.expander.pending.push(marker(Some(id)));
            self.expander
                .pending
                .extend(pieces.iter().rev().map(|piece| call.place(piece)));
        } else {
            self.expand_arguments(call);
            self.substitute(call);
            let Expander {
                pending, output, ..
            } = &mut self.expander;
            pending.push(marker(Some(id)));
            pending.extend(output.iter().rev());
        }
        self.macros[id].is_active = true;
        self.expander.work += self.expander.pending.len().saturating_sub(before);
        self.check_budget();
    }

    /// Ends the unit if the expansion in progress has grown past its limits. Returns whether it may go on.
    #[inline]
    pub(super) fn check_budget(&mut self) -> bool {
        let expander = &self.expander;
        let waiting = expander.pending.len() + expander.held.len();
        let most_tokens = waiting.max(expander.output.len()).max(expander.produced);
        if expander.work > MAX_WORK || most_tokens > MAX_TOKENS || self.is_stopped {
            self.refuse_expansion();
        }
        !self.is_stopped
    }

    #[cold]
    fn refuse_expansion(&mut self) {
        let message = format!(
            "macro expansion is too large: the limits are {MAX_TOKENS} tokens and {MAX_WORK} steps"
        );
        self.fatal(self.expander.origin, message);
    }

    /// Reads from `(` to `)`, splitting at each comma outside inner parentheses. Returns whether the `)` came.
    fn collect_arguments(&mut self, name: Token) -> bool {
        let _open_parenthesis = self.unexpanded();
        let mut start = self.expander.held.len();
        let mut depth = 0u32;
        // An argument that names no macro is its own expansion.
        let mut names_macro = false;
        loop {
            let mut token = self.unexpanded();
            if token.flags.contains(TokenFlags::LINE_START) {
                token.flags = token.flags.difference(TokenFlags::LINE_START) | TokenFlags::SPACE;
            }
            match token.kind {
                TokenKind::Identifier => names_macro |= self.callable(&mut token).is_some(),
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen | TokenKind::Comma if depth == 0 => {
                    let written = Span::new(start, self.expander.held.len());
                    self.expander.arguments.push(MacroArgument {
                        written,
                        expanded: (!names_macro).then_some(written),
                    });
                    self.expander.work += written.len();
                    if token.kind == TokenKind::RightParen {
                        self.expander.note_call(token.at);
                        return true;
                    }
                    // The comma is held too, in case it lies among the variable arguments.
                    start = self.expander.held.len() + 1;
                    names_macro = false;
                }
                TokenKind::RightParen => depth -= 1,
                TokenKind::End => {
                    let text = self.names.text(name.text);
                    let message = format!("unterminated call of macro '{text}'");
                    self.error(name.at, message);
                    return false;
                }
                _ => {}
            }
            self.expander.held.push(token);
        }
    }

    /// Makes the arguments one for each parameter, joining the variable ones. Returns whether their number is right.
    fn fit_arguments(&mut self, name: Token, id: MacroId, call: &mut MacroCall) -> bool {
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

    /// Expands the arguments that the replacement list needs expanded, each once.
    fn expand_arguments(&mut self, call: &MacroCall) {
        let arguments = &self.expander.arguments[call.first_argument..];
        if arguments.iter().all(|argument| argument.expanded.is_some()) {
            return;
        }
        for piece in call.definition.pieces.range() {
            let index = match self.macros.pieces[piece].role {
                PieceRole::Expanded(parameter) => call.first_argument + usize::from(parameter),
                PieceRole::OptionalStart { .. } => self.expander.arguments.len() - 1,
                _ => continue,
            };
            let argument = self.expander.arguments[index];
            if argument.expanded.is_none() {
                let expanded = self.expand_held(argument.written);
                self.expander.arguments[index].expanded = Some(expanded);
            }
        }
    }

    /// Expands some of the held tokens as if they were all the input, and holds the result too.
    pub(super) fn expand_held(&mut self, tokens: Span) -> Span {
        if self.expander.nesting == MAX_NESTING {
            self.refuse_nesting();
        }
        if !self.check_budget() {
            return Span::default();
        }
        let Expander {
            pending,
            held,
            nesting,
            ..
        } = &mut self.expander;
        let start = held.len();
        pending.push(marker(None));
        pending.extend(held[tokens.range()].iter().rev());
        *nesting += 1;
        loop {
            let token = self.expanded();
            if token.kind == TokenKind::End {
                break;
            }
            self.expander.held.push(token);
        }
        self.expander.nesting -= 1;
        self.expander.pending.pop();
        Span::new(start, self.expander.held.len())
    }

    #[cold]
    fn refuse_nesting(&mut self) {
        self.fatal(
            self.expander.origin,
            format!("macro calls are nested more than {MAX_NESTING} deep"),
        );
    }
}

#[inline]
pub fn starts_directive(token: Token) -> bool {
    token.kind == TokenKind::Hash && token.flags.contains(TokenFlags::LINE_START)
}
