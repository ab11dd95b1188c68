//! Preprocessing tokens.

use limpide_source::{Loc, Names, Symbol};

macro_rules! token_kinds {
    ($($punctuator:ident $spelling:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        // As wide as leaves a token without padding, which would be copied as a field of its own.
        #[repr(u16)]
        pub enum TokenKind {
            /// Keywords too. Universal character names are already UTF-8.
            Identifier,
            /// A preprocessing number, not yet checked.
            Number,
            /// A character constant, spelled with its prefix, quotes and escapes.
            Char,
            /// A string literal, spelled with its prefix, quotes and escapes.
            String,
            /// A character that starts no token, or an unterminated literal. The parser never sees one.
            Other,
            /// A `#pragma` or `_Pragma`; its text is what follows the word `pragma`.
            Pragma,
            End,
            $($punctuator,)*
        }

        impl TokenKind {
            pub const PUNCTUATORS: &[TokenKind] = &[$(TokenKind::$punctuator,)*];

            /// A punctuator's usual spelling; empty for the other kinds.
            pub const fn spelling(self) -> &'static str {
                match self {
                    $(TokenKind::$punctuator => $spelling,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Dot "." Arrow "->" Ellipsis "..." Comma "," Semicolon ";" Colon ":" ColonColon "::" Question "?"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    Amp "&" Pipe "|" Caret "^" Tilde "~" Bang "!" AmpAmp "&&" PipePipe "||" ShiftLeft "<<" ShiftRight ">>"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" BangEqual "!="
    Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*=" SlashEqual "/=" PercentEqual "%="
    AmpEqual "&=" PipeEqual "|=" CaretEqual "^=" ShiftLeftEqual "<<=" ShiftRightEqual ">>="
    Hash "#" HashHash "##"
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TokenFlags: u16 {
        /// White space or a comment comes before the token.
        const SPACE = 1;
        /// The token is the first of its line.
        const LINE_START = 2;
        /// The name was met inside its own macro's expansion, and is never expanded.
        const PAINTED = 4;
        /// The punctuator is spelled as a digraph.
        const DIGRAPH = 8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: TokenFlags,
    /// The spelling. It means nothing in a punctuator or at the end.
    pub text: Symbol,
    pub at: Loc,
}

// Millions of these are copied per unit, so growing one should be a decision.
const _: () = assert!(size_of::<Token>() == 12);

impl Token {
    /// A punctuator, or the end.
    #[inline]
    pub const fn bare(kind: TokenKind, at: Loc) -> Token {
        Token {
            kind,
            flags: TokenFlags::empty(),
            text: Symbol::from_raw_unchecked(0),
            at,
        }
    }

    pub fn spelling(self, names: &Names) -> &[u8] {
        use TokenKind::*;
        match self.kind {
            Identifier | Number | Char | String | Other | Pragma => names.bytes(self.text),
            kind if !self.flags.contains(TokenFlags::DIGRAPH) => kind.spelling().as_bytes(),
            LeftBracket => b"<:",
            RightBracket => b":>",
            LeftBrace => b"<%",
            RightBrace => b"%>",
            Hash => b"%:",
            _ => b"%:%:",
        }
    }

    /// The position just past the token.
    pub fn end(self, names: &Names) -> Loc {
        self.at.plus(self.spelling(names).len())
    }
}
