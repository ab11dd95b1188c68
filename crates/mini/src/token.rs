//! Tokens, and how each kind is written and named.

use crate::ast::Scalar;
use limpide_source::Loc;
use std::fmt;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a [u8],
    pub at: Loc,
}

macro_rules! token_kinds {
    ($($kind:ident $text:literal $name:literal),+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            Name,
            Int,
            Real,
            String,
            Bool(bool),
            Type(Scalar),
            $($kind,)+
            End,
        }

        /// The kinds that have one spelling. A sign comes before any that is its prefix.
        pub(crate) const FIXED: &[(&str, TokenKind)] = &[$(($text, TokenKind::$kind)),+];

        impl TokenKind {
            pub fn name(self) -> &'static str {
                match self {
                    TokenKind::Name => "ID",
                    TokenKind::Int => "INT",
                    TokenKind::Real => "REAL",
                    TokenKind::String => "STRING",
                    TokenKind::Bool(_) => "BOOL",
                    TokenKind::Type(_) => "TYPE",
                    $(TokenKind::$kind => $name,)+
                    TokenKind::End => "END",
                }
            }
        }
    };
}

token_kinds!(
    If "if" "IF", Else "else" "ELSE", While "while" "WHILE", For "for" "FOR", Do "do" "DO", Break "break" "BREAK",
    Continue "continue" "CONTINUE", Return "return" "RETURN", Ref "ref" "REF", Void "void" "VOID",
    LessEqual "<=" "LE", GreaterEqual ">=" "GE", Equal "==" "EQ", NotEqual "!=" "NE", And "&&" "AND", Or "||" "OR",
    Less "<" "LT", Greater ">" "GT", Assign "=" "ASSIGN", Not "!" "NOT", Plus "+" "PLUS", Minus "-" "MINUS",
    Star "*" "STAR", Slash "/" "SLASH", Percent "%" "PERCENT", LeftParen "(" "LPAREN", RightParen ")" "RPAREN",
    LeftBracket "[" "LBRACKET", RightBracket "]" "RBRACKET", LeftBrace "{" "LBRACE", RightBrace "}" "RBRACE",
    Comma "," "COMMA", Semicolon ";" "SEMICOLON"
);

impl TokenKind {
    /// The one way to write this kind, if there is only one.
    pub fn spelling(self) -> Option<&'static str> {
        FIXED
            .iter()
            .find(|entry| entry.1 == self)
            .map(|entry| entry.0)
    }
}

impl Token<'_> {
    pub fn end(&self) -> Loc {
        self.at.plus(self.text.len())
    }

    pub fn lexeme(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.text)
    }
}

/// `ID(total)`, `LE`, `INT(10)`.
impl fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.kind == TokenKind::End || self.kind.spelling().is_some() {
            out.write_str(self.kind.name())
        } else {
            write!(out, "{}({})", self.kind.name(), self.lexeme())
        }
    }
}
