//! The table of macros. Definitions live in arenas and are never freed, and a name finds its own by index.

use super::builtin::BuiltinMacro;
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{Loc, Span, Symbol};
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MacroId(pub NonZeroU32);

/// What a token of a replacement list does. Parameters are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceRole {
    Plain,
    /// A parameter, replaced by its expanded argument.
    Expanded(u16),
    /// A parameter next to `##`, replaced by its argument as written.
    Verbatim(u16),
    /// `#` and a parameter.
    Stringized(u16),
    /// `##`.
    Paste,
    /// `__VA_OPT__(`, with or without a `#` before it.
    OptionalStart {
        stringized: bool,
    },
    /// The matching `)`.
    OptionalEnd,
}

/// An element of a replacement list. Its token's position is an offset from the macro's name.
#[derive(Clone, Copy, Debug)]
pub struct BodyPiece {
    pub token: Token,
    pub role: PieceRole,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MacroDefinition {
    pub is_function: bool,
    /// Whether the last parameter takes the remaining arguments.
    pub is_variadic: bool,
    /// Whether it has `#`, `##` or `__VA_OPT__`.
    pub has_operators: bool,
    pub parameters: Span,
    pub pieces: Span,
    /// The length of the definition's text, from the name on.
    pub length: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum MacroBody {
    /// Most macros of headers are never used, so they are read at first need, from here.
    Unread(Loc),
    /// An index of [`Macros::definitions`].
    Read(u32),
    Builtin(BuiltinMacro),
}

#[derive(Clone, Copy, Debug)]
pub struct Macro {
    /// The name in the definition.
    pub at: Loc,
    pub body: MacroBody,
    /// Whether its expansion is being rescanned.
    pub is_active: bool,
    /// Whether it has been expanded or tested for.
    pub is_used: bool,
}

pub struct Macros {
    by_name: Vec<Option<MacroId>>,
    list: Vec<Macro>,
    pub definitions: Vec<MacroDefinition>,
    pub parameters: Vec<Symbol>,
    pub pieces: Vec<BodyPiece>,
}

impl Macros {
    /// With room for what a few headers of the C library define.
    pub fn new() -> Macros {
        Macros {
            by_name: Vec::with_capacity(1 << 12),
            list: Vec::with_capacity(1 << 11),
            definitions: Vec::with_capacity(1 << 10),
            parameters: Vec::with_capacity(1 << 10),
            pieces: Vec::with_capacity(1 << 13),
        }
    }

    /// Whether the token means nothing to the preprocessor, and so goes to the parser as it is.
    #[inline(always)]
    pub fn is_inert(&self, token: &Token) -> bool {
        match token.kind {
            TokenKind::Identifier => self.find(token.text).is_none(),
            TokenKind::Hash | TokenKind::Other | TokenKind::Pragma | TokenKind::End => false,
            _ => true,
        }
    }

    /// The macro that `token` may call. Paints the token if that macro is active.
    #[inline(always)]
    pub fn callable(&self, token: &mut Token) -> Option<MacroId> {
        if token.kind != TokenKind::Identifier {
            return None;
        }
        let id = self.find(token.text)?;
        if self[id].is_active {
            token.flags |= TokenFlags::PAINTED;
        }
        (!token.flags.contains(TokenFlags::PAINTED)).then_some(id)
    }

    #[inline]
    pub fn find(&self, name: Symbol) -> Option<MacroId> {
        *self.by_name.get(name.index())?
    }

    #[inline]
    pub fn add(&mut self, at: Loc, body: MacroBody) -> MacroId {
        let id = MacroId(NonZeroU32::MIN.saturating_add(self.list.len() as u32));
        self.list.push(Macro {
            at,
            body,
            is_active: false,
            is_used: false,
        });
        id
    }

    /// Gives a name a meaning, or none, and returns the one it had.
    #[inline]
    pub fn bind(&mut self, name: Symbol, id: Option<MacroId>) -> Option<MacroId> {
        if name.index() >= self.by_name.len() {
            self.by_name
                .resize((name.index() + 1).next_multiple_of(1024), None);
        }
        std::mem::replace(&mut self.by_name[name.index()], id)
    }

    pub fn bound(&self) -> Vec<(Symbol, MacroId)> {
        self.by_name
            .iter()
            .enumerate()
            .filter_map(|(name, id)| Some((Symbol::new(name), (*id)?)))
            .collect()
    }
}

impl std::ops::Index<MacroId> for Macros {
    type Output = Macro;

    #[inline]
    fn index(&self, id: MacroId) -> &Macro {
        &self.list[id.0.get() as usize - 1]
    }
}

impl std::ops::IndexMut<MacroId> for Macros {
    #[inline]
    fn index_mut(&mut self, id: MacroId) -> &mut Macro {
        &mut self.list[id.0.get() as usize - 1]
    }
}
