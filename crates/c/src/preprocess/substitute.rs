//! Building a macro's replacement from its pieces and its arguments: `#`, `##` and `__VA_OPT__`.
//!
//! ```text
//!     #define F(a, b)  #a  a ## b  b          with  #define TWO 2
//!     F(x, TWO)    →   "x"  xTWO   2          only the last `b` is expanded first
//! ```
//!
//! A body with operators takes one pass from left to right. The standard's placemarker tokens are never made: only the
//! last operand can be pasted to, so one flag says whether it was empty.

use super::arguments::MacroArgument;
use super::expand::{Expander, MAX_TOKENS, MacroCall, Placement};
use super::macros::{BodyPiece, PieceRole};
use super::{InputKind, Preprocessor};
use crate::lex;
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{Names, Span};
use std::ops::Range;

/// How the next operand joins the output.
#[derive(Default)]
struct Joint {
    /// The `##` before it.
    paste: Option<Token>,
    follows_empty: bool,
    /// The space before the empty operands since the last token.
    space: TokenFlags,
}

/// Without operators no piece depends on the one before, so the stack can take them directly, the last first.
#[inline(never)]
fn substitute_backwards(
    pieces: &[BodyPiece],
    placement: Placement,
    arguments: &[MacroArgument],
    held: &[Token],
    stack: &mut Vec<Token>,
) {
    let bottom = stack.len();
    for piece in pieces.iter().rev() {
        let PieceRole::Expanded(parameter) = piece.role else {
            stack.push(placement.place(piece));
            continue;
        };
        let expanded = arguments[usize::from(parameter)].expanded;
        let tokens = &held[expanded.unwrap_or_default().range()];
        stack.extend(tokens.iter().rev());
        // The space before the parameter goes to the argument, or to what follows an empty one.
        if let Some(first) = stack[bottom..].last_mut() {
            if !tokens.is_empty() {
                first.flags.remove(TokenFlags::SPACE);
            }
            first.flags |= piece.token.flags & TokenFlags::SPACE;
        }
        if stack.len() > MAX_TOKENS {
            return;
        }
    }
}

impl Preprocessor {
    /// Puts the replacement on the stack of pending tokens.
    #[inline]
    pub(super) fn substitute(&mut self, call: &MacroCall) {
        if call.definition.has_operators {
            self.expander.output.clear();
            self.substitute_pieces(call, call.definition.pieces.range());
            self.expander
                .pending
                .extend(self.expander.output.iter().rev());
        } else {
            let pieces = &self.macros.pieces[call.definition.pieces.range()];
            let Expander {
                arguments,
                held,
                pending,
                ..
            } = &mut self.expander;
            substitute_backwards(
                pieces,
                call.placement,
                &arguments[call.first_argument..],
                held,
                pending,
            );
        }
    }

    #[inline(never)]
    fn substitute_pieces(&mut self, call: &MacroCall, mut pieces: Range<usize>) {
        let mut joint = Joint::default();
        while let Some(index) = pieces.next() {
            let piece = self.macros.pieces[index];
            let token = call.placement.place(&piece);
            let argument = |parameter: u16| {
                self.expander.arguments[call.first_argument + usize::from(parameter)]
            };
            match piece.role {
                PieceRole::Plain => self.append(&mut joint, token),
                PieceRole::Paste => joint.paste = Some(token),
                PieceRole::Expanded(parameter) => {
                    let tokens = argument(parameter).expanded.unwrap_or_default();
                    self.append_held(&mut joint, tokens, token.flags);
                }
                PieceRole::Verbatim(parameter) => {
                    let tokens = argument(parameter).written;
                    let mut flags = token.flags;
                    let is_variable = call.definition.is_variadic
                        && usize::from(parameter) + 1 == call.definition.parameters.len();
                    if is_variable && self.drop_comma_paste(&mut joint, call) {
                        let first = self.expander.held[tokens.range()].first();
                        flags = first.map_or(TokenFlags::empty(), |first| first.flags);
                    }
                    self.append_held(&mut joint, tokens, flags);
                }
                PieceRole::Stringized(parameter) => {
                    let tokens = argument(parameter).written;
                    let Expander { held, spelling, .. } = &mut self.expander;
                    stringize(&held[tokens.range()], &self.names, spelling);
                    self.append_string(&mut joint, token);
                }
                PieceRole::OptionalStart { stringized } => {
                    let end = pieces
                        .clone()
                        .find(|&index| self.macros.pieces[index].role == PieceRole::OptionalEnd);
                    let inside = pieces.start..end.unwrap_or(pieces.end);
                    let variable = self
                        .expander
                        .arguments
                        .last()
                        .and_then(|argument| argument.expanded);
                    let is_taken =
                        variable.is_some_and(|tokens| !tokens.is_empty()) && !inside.is_empty();
                    if stringized || !is_taken {
                        pieces.start = inside.end;
                    }
                    if stringized {
                        self.stringize_pieces(call, if is_taken { inside } else { 0..0 });
                        self.append_string(&mut joint, token);
                    } else if is_taken {
                        joint.space |= token.flags & TokenFlags::SPACE;
                    } else {
                        self.append_held(&mut joint, Span::default(), token.flags);
                    }
                }
                PieceRole::OptionalEnd => {}
            }
        }
    }

    /// GNU's `, ## __VA_ARGS__` pastes nothing, and loses its comma when there are no variable arguments.
    fn drop_comma_paste(&mut self, joint: &mut Joint, call: &MacroCall) -> bool {
        let follows_comma = self
            .expander
            .output
            .last()
            .is_some_and(|last| last.kind == TokenKind::Comma);
        if !follows_comma || joint.follows_empty || joint.paste.is_none() {
            return false;
        }
        joint.paste = None;
        if call.omits_variadic {
            self.expander.output.pop();
        }
        true
    }

    fn stringize_pieces(&mut self, call: &MacroCall, pieces: Range<usize>) {
        let start = self.expander.output.len();
        self.substitute_pieces(call, pieces);
        let Expander {
            output, spelling, ..
        } = &mut self.expander;
        stringize(
            output.get(start..).unwrap_or_default(),
            &self.names,
            spelling,
        );
        output.truncate(start);
    }

    /// Appends the literal in [`Expander::spelling`], in the place of `token`.
    fn append_string(&mut self, joint: &mut Joint, token: Token) {
        self.expander.work += self.expander.spelling.len();
        if self.check_budget() {
            let text = self.names.intern(&self.expander.spelling);
            self.append(
                joint,
                Token {
                    kind: TokenKind::String,
                    text,
                    ..token
                },
            );
        }
    }

    #[inline(always)]
    fn append(&mut self, joint: &mut Joint, mut token: Token) {
        let Joint {
            paste,
            follows_empty,
            space,
        } = std::mem::take(joint);
        if let Some(operator) = paste {
            token.flags.remove(TokenFlags::SPACE);
            if !follows_empty && self.paste(operator, token) {
                return;
            }
        }
        token.flags |= space;
        self.expander.output.push(token);
    }

    /// Appends an argument in the place of a parameter that has these `flags`.
    #[inline(always)]
    fn append_held(&mut self, joint: &mut Joint, tokens: Span, flags: TokenFlags) {
        if tokens.is_empty() || !self.check_budget() {
            if joint.paste.take().is_none() {
                joint.follows_empty = true;
                joint.space |= flags & TokenFlags::SPACE;
            }
            return;
        }
        let mut first = self.expander.held[tokens.start as usize];
        first
            .flags
            .set(TokenFlags::SPACE, flags.contains(TokenFlags::SPACE));
        self.append(joint, first);
        let Expander { output, held, .. } = &mut self.expander;
        output.extend_from_slice(&held[tokens.range()][1..]);
    }

    /// Pastes `right` to the last token of the output. Returns whether the two make one token.
    #[inline(never)]
    fn paste(&mut self, operator: Token, right: Token) -> bool {
        if !self.check_budget() {
            return false;
        }
        let Expander {
            output,
            spelling,
            work,
            ..
        } = &mut self.expander;
        let Some(left) = output.last_mut() else {
            return false;
        };
        spelling.clear();
        spelling.extend_from_slice(left.spelling(&self.names));
        spelling.extend_from_slice(right.spelling(&self.names));
        *work += spelling.len() + 1;
        if let Some(pasted) = lex::single_token(spelling, operator.at, self.rules, &mut self.names)
        {
            *left = Token {
                flags: pasted.flags | left.flags & TokenFlags::SPACE,
                ..pasted
            };
            return true;
        }
        if self.input != InputKind::Assembly {
            let left = *left;
            let message = format!(
                "pasting {} and {} does not give a valid token",
                self.quote(left),
                self.quote(right)
            );
            self.error(operator.at, message);
        }
        false
    }
}

/// Spells `tokens` as a string literal.
fn stringize(tokens: &[Token], names: &Names, literal: &mut Vec<u8>) {
    literal.clear();
    literal.push(b'"');
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && token.flags.contains(TokenFlags::SPACE) {
            literal.push(b' ');
        }
        match token.spelling(names) {
            spelling @ [_, _, ..]
                if matches!(
                    token.kind,
                    TokenKind::String | TokenKind::Char | TokenKind::Other
                ) =>
            {
                escape(spelling, literal);
            }
            spelling => literal.extend_from_slice(spelling),
        }
    }
    // A lone backslash at the end would escape the closing quote.
    let last_backslashes = literal.iter().rev().take_while(|&&byte| byte == b'\\');
    if last_backslashes.count() % 2 == 1 {
        literal.pop();
    }
    literal.push(b'"');
}

/// Appends `text` as the inside of a string literal.
pub fn escape(text: &[u8], literal: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            b'\n' => literal.extend(b"\\n"),
            _ => literal.push(byte),
        }
    }
}

/// Appends `tokens` with a space wherever they had white space between them.
pub fn spell(tokens: &[Token], names: &Names, text: &mut Vec<u8>) {
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && token.flags.contains(TokenFlags::SPACE) {
            text.push(b' ');
        }
        text.extend_from_slice(token.spelling(names));
    }
}
