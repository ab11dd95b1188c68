//! Macro expansion (C17 6.10.3): finding calls, replacing them and rescanning.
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

use super::Preprocessor;
use super::arguments::MacroArgument;
use super::macros::{BodyPiece, MacroBody, MacroDefinition, MacroId, PieceRole};
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{Loc, Span};
use std::num::NonZeroU32;
use std::ops::Range;

/// How deep macro calls may nest in each other's arguments.
const MAX_NESTING: u32 = 1000;
/// How many tokens one macro call in the source may produce, or hold at a time.
pub const MAX_TOKENS: usize = 1 << 23;
/// How many tokens and bytes it may copy on the way.
const MAX_WORK: usize = 1 << 27;

const BLANKS: TokenFlags = TokenFlags::SPACE.union(TokenFlags::LINE_START);

/// A macro call whose arguments have been collected.
#[derive(Clone, Copy)]
pub struct MacroCall {
    pub definition: MacroDefinition,
    /// The index of its first argument in [`Expander::arguments`].
    pub first_argument: usize,
    /// Whether the variable arguments were left out, comma and all.
    pub omits_variadic: bool,
    pub placement: Placement,
}

/// Gives the tokens of one expansion their positions.
#[derive(Clone, Copy)]
pub struct Placement {
    base: Loc,
    /// 1, or 0 if there was no room to record the expansion: then every token is at the call.
    scale: u32,
}

impl Placement {
    #[inline(always)]
    pub fn place(self, piece: &BodyPiece) -> Token {
        Token {
            at: Loc(self.base.0 + piece.token.at.0 * self.scale),
            ..piece.token
        }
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
    pub fn note_call(&mut self, close: Loc) {
        if self.pending.is_empty() {
            self.recent_calls.swap(0, 1);
            self.recent_calls[0] = self.origin..close;
        }
    }

    /// Moves so many tokens from the top of the stack to the held ones.
    #[inline(always)]
    pub fn hold_pending(&mut self, count: usize) {
        let rest = self.pending.len() - count;
        self.held.extend(self.pending[rest..].iter().rev());
        self.pending.truncate(rest);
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
    pub(super) fn take_pending(&mut self) -> Option<Token> {
        let token = self.top_pending()?;
        if token.kind != TokenKind::End {
            self.expander.pending.pop();
        }
        Some(token)
    }

    #[inline(always)]
    fn unexpanded_from_file(&mut self) -> Token {
        let token = self.lexer.next(&mut self.names);
        if starts_directive(token) {
            return self.unexpanded_after_directives(token);
        }
        token
    }

    #[inline(never)]
    pub(super) fn unexpanded_after_directives(&mut self, mut token: Token) -> Token {
        while starts_directive(token) {
            if self.expander.is_in_arguments {
                self.extension(None, token.at, "a directive among the arguments of a macro");
            }
            self.directive(token);
            if let Some(token) = self.take_pending() {
                return token;
            }
            token = self.lexer.next(&mut self.names);
        }
        token
    }

    /// The next token after macro expansion; it ends like [`Self::unexpanded`].
    pub(super) fn expanded(&mut self) -> Token {
        let token = self.unexpanded();
        self.expand_from(token)
    }

    /// The first token of what the input that starts with `token` expands to.
    #[inline(always)]
    pub(super) fn expand_from(&mut self, mut token: Token) -> Token {
        while let Some(id) = self.macros.callable(&mut token) {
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

    #[inline]
    pub(super) fn next_is_parenthesis(&mut self) -> bool {
        match self.top_pending() {
            Some(token) => token.kind == TokenKind::LeftParen,
            None => self.lexer.peek() == Some(b'('),
        }
    }

    /// Replaces the call that starts with `name` by its expansion. Returns false if it is no call.
    #[inline(never)]
    fn enter_macro(&mut self, name: Token, id: MacroId) -> bool {
        self.expander.renew_budget(name.at);
        let Some(definition) = self.definition(id) else {
            let MacroBody::Builtin(builtin) = self.macros[id].body else {
                return false;
            };
            return self.expand_builtin(name, builtin);
        };
        if definition.is_function || definition.has_operators {
            return self.enter_call(&name, id, &definition);
        }
        self.macros[id].is_used = true;
        if !definition.pieces.is_empty() {
            let placement = self.record_expansion(name.at, id, &definition);
            let before = self.expander.pending.len();
            let pieces = self.macros.pieces[definition.pieces.range()].iter();
            self.expander.pending.push(marker(Some(id)));
            self.expander
                .pending
                .extend(pieces.rev().map(|piece| placement.place(piece)));
            self.activate(id, before);
        }
        true
    }

    /// Like [`Self::enter_macro`], for a macro whose replacement is more than a copy of its body.
    #[inline(never)]
    fn enter_call(&mut self, name: &Token, id: MacroId, definition: &MacroDefinition) -> bool {
        if definition.is_function && !self.next_is_parenthesis() {
            return false;
        }
        self.macros[id].is_used = true;
        let held = self.expander.held.len();
        let first_argument = self.expander.arguments.len();
        let mut call = MacroCall {
            definition: *definition,
            first_argument,
            omits_variadic: false,
            placement: Placement {
                base: name.at,
                scale: 0,
            },
        };
        let mut is_valid = true;
        if definition.is_function {
            self.expander.is_in_arguments = true;
            is_valid = self.collect_arguments(name) && self.fit_arguments(*name, id, &mut call);
            self.expander.is_in_arguments = false;
        }
        if is_valid && !definition.pieces.is_empty() {
            call.placement = self.record_expansion(name.at, id, definition);
            let before = self.expander.pending.len();
            self.expand_arguments(&call);
            self.expander.pending.push(marker(Some(id)));
            self.substitute(&call);
            self.activate(id, before);
        }
        self.expander.held.truncate(held);
        self.expander.arguments.truncate(first_argument);
        is_valid
    }

    #[inline(always)]
    fn record_expansion(
        &mut self,
        call: Loc,
        id: MacroId,
        definition: &MacroDefinition,
    ) -> Placement {
        match self
            .sources
            .expand(self.macros[id].at, definition.length, call)
        {
            Some(base) => Placement { base, scale: 1 },
            None => Placement {
                base: call,
                scale: 0,
            },
        }
    }

    /// The macro's expansion has been pushed on a stack of `before` tokens.
    #[inline(always)]
    fn activate(&mut self, id: MacroId, before: usize) {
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

    /// Expands the arguments that the replacement list needs expanded, each once.
    fn expand_arguments(&mut self, call: &MacroCall) {
        let arguments = &self.expander.arguments[call.first_argument..];
        let mut waiting = arguments
            .iter()
            .filter(|argument| argument.expanded.is_none())
            .count();
        for piece in call.definition.pieces.range() {
            if waiting == 0 {
                break;
            }
            let index = match self.macros.pieces[piece].role {
                PieceRole::Expanded(parameter) => call.first_argument + usize::from(parameter),
                PieceRole::OptionalStart { .. } => self.expander.arguments.len() - 1,
                _ => continue,
            };
            let argument = self.expander.arguments[index];
            if argument.expanded.is_none() {
                let expanded = self.expand_held(argument.written);
                self.expander.arguments[index].expanded = Some(expanded);
                waiting -= 1;
            }
        }
    }

    /// Expands some of the held tokens as if they were all the input, and holds the result too.
    #[inline(never)]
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
            let pending = self.expander.pending.iter().rev();
            let inert = pending
                .take_while(|token| self.macros.is_inert(token))
                .count();
            self.expander.hold_pending(inert);
            let token = self.unexpanded();
            let token = self.expand_from(token);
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
