//! The macros and operators whose value the preprocessor computes.

use super::include::SearchStart;
use super::macros::MacroBody;
use super::substitute::escape;
use super::{Preprocessor, calendar};
use crate::token::{Token, TokenKind};
use limpide_source::{Loc, Span, Warning, with_mapped_prefix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinMacro {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    HasAttribute,
    HasCAttribute,
    /// `__has_builtin`.
    HasFunction,
    /// A name that `#pragma GCC poison` forbids.
    Poisoned,
}

impl BuiltinMacro {
    pub fn has_no_operand(self) -> bool {
        use BuiltinMacro::*;
        matches!(
            self,
            File | FileName | BaseFile | Line | Counter | IncludeLevel | Date | Time | Timestamp
        )
    }
}

/// What computing a value counts for in the budget of an expansion, and again for each macro that it is inside.
const COST: usize = 64;

const NAMES: &[(&str, BuiltinMacro)] = &[
    ("__FILE__", BuiltinMacro::File),
    ("__FILE_NAME__", BuiltinMacro::FileName),
    ("__BASE_FILE__", BuiltinMacro::BaseFile),
    ("__LINE__", BuiltinMacro::Line),
    ("__COUNTER__", BuiltinMacro::Counter),
    ("__INCLUDE_LEVEL__", BuiltinMacro::IncludeLevel),
    ("__DATE__", BuiltinMacro::Date),
    ("__TIME__", BuiltinMacro::Time),
    ("__TIMESTAMP__", BuiltinMacro::Timestamp),
    ("_Pragma", BuiltinMacro::Pragma),
    ("__has_include", BuiltinMacro::HasInclude),
    ("__has_include_next", BuiltinMacro::HasIncludeNext),
    ("__has_embed", BuiltinMacro::HasEmbed),
    ("__has_attribute", BuiltinMacro::HasAttribute),
    ("__has_cpp_attribute", BuiltinMacro::HasAttribute),
    ("__has_c_attribute", BuiltinMacro::HasCAttribute),
    ("__has_builtin", BuiltinMacro::HasFunction),
];

impl Preprocessor {
    pub(super) fn define_builtins(&mut self) {
        for &(name, builtin) in NAMES {
            let id = self.macros.add(Loc::NONE, MacroBody::Builtin(builtin));
            self.macros.bind(self.names.intern(name), Some(id));
        }
    }

    /// Replaces the use of a built-in macro that starts with `name` by its value. Returns false to leave it as it is.
    pub(super) fn expand_builtin(&mut self, name: Token, builtin: BuiltinMacro) -> bool {
        self.expander.work += COST * (1 + self.sources.macro_trace(name.at).count());
        let number = match builtin {
            BuiltinMacro::Line => self
                .sources
                .position(name.at)
                .map_or(0, |position| position.line),
            BuiltinMacro::Counter => {
                self.counter += 1;
                self.counter - 1
            }
            BuiltinMacro::IncludeLevel => self.includers.len() as u32,
            BuiltinMacro::File | BuiltinMacro::FileName | BuiltinMacro::BaseFile => {
                let path = self.file_macro(if builtin == BuiltinMacro::BaseFile {
                    self.main_start
                } else {
                    name.at
                });
                let start = path
                    .rfind('/')
                    .filter(|_| builtin == BuiltinMacro::FileName)
                    .map_or(0, |slash| slash + 1);
                return self.push_string(name, &path[start..]);
            }
            BuiltinMacro::Date | BuiltinMacro::Time | BuiltinMacro::Timestamp => {
                let message = format!(
                    "macro '{}' might prevent reproducible builds",
                    self.names.text(name.text)
                );
                self.warn(Warning::DateTime, name.at, message);
                let moment = calendar::Moment::new(self.epoch);
                let text = match builtin {
                    BuiltinMacro::Date => moment.date(),
                    BuiltinMacro::Time => moment.time(),
                    _ => moment.timestamp(),
                };
                return self.push_string(name, &text);
            }
            // A pragma in an argument takes effect where the argument ends up.
            BuiltinMacro::Pragma if self.expander.nesting > 0 || self.lexer.in_directive => {
                return false;
            }
            BuiltinMacro::Pragma => return self.pragma_operator(name),
            BuiltinMacro::Poisoned => {
                if self.sources.spelling(name.at) == name.at {
                    self.error(
                        name.at,
                        format!("use of the poisoned name '{}'", self.names.text(name.text)),
                    );
                }
                return false;
            }
            BuiltinMacro::HasInclude | BuiltinMacro::HasIncludeNext | BuiltinMacro::HasEmbed => {
                self.has_file(name, builtin).unwrap_or(0)
            }
            BuiltinMacro::HasAttribute
            | BuiltinMacro::HasCAttribute
            | BuiltinMacro::HasFunction => self.has_feature(name, builtin).unwrap_or(0),
        };
        self.push_value(name, TokenKind::Number, number.to_string().as_bytes())
    }

    fn push_string(&mut self, name: Token, text: &str) -> bool {
        let mut literal = vec![b'"'];
        escape(text.as_bytes(), &mut literal);
        literal.push(b'"');
        self.push_value(name, TokenKind::String, &literal)
    }

    fn push_value(&mut self, name: Token, kind: TokenKind, spelling: &[u8]) -> bool {
        let text = self.names.intern(spelling);
        self.expander.pending.push(Token {
            text,
            ..Token::bare(kind, name.at)
        });
        true
    }

    /// The name of the file at `at`, after `-ffile-prefix-map` and `-fmacro-prefix-map`.
    pub(crate) fn file_macro(&self, at: Loc) -> String {
        let path = self
            .sources
            .position(at)
            .map_or("", |position| self.sources.name(position.file));
        with_mapped_prefix(path, &self.prefix_map)
    }

    fn open_operand(&mut self, name: Token) -> Option<()> {
        if !self.next_is_parenthesis() {
            self.error(name.at, format!("missing '(' after {}", self.quote(name)));
            return None;
        }
        self.unexpanded();
        Some(())
    }

    /// Reads up to the `)` that closes an open parenthesis, and returns the tokens before it.
    pub(super) fn close_operand(&mut self, name: Token) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut depth = 0u32;
        loop {
            let token = self.unexpanded();
            match token.kind {
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen if depth == 0 => return Some(tokens),
                TokenKind::RightParen => depth -= 1,
                TokenKind::End => {
                    self.error(
                        name.at,
                        format!("missing ')' after the operand of {}", self.quote(name)),
                    );
                    return None;
                }
                _ => {}
            }
            tokens.push(token);
        }
    }

    /// The operand in parentheses after `name`, with its macros expanded.
    pub(super) fn operand(&mut self, name: Token) -> Option<Vec<Token>> {
        self.open_operand(name)?;
        let tokens = self.close_operand(name)?;
        Some(self.expand_all(tokens))
    }

    /// Expands `tokens` as if they were all the input.
    pub(super) fn expand_all(&mut self, tokens: Vec<Token>) -> Vec<Token> {
        let start = self.expander.held.len();
        self.expander
            .renew_budget(tokens.first().map_or(Loc::NONE, |first| first.at));
        self.expander.work += tokens.len();
        self.expander.held.extend(tokens);
        let expanded = self.expand_held(Span::new(start, self.expander.held.len()));
        let tokens = self.expander.held[expanded.range()].to_vec();
        self.expander.held.truncate(start);
        tokens
    }

    fn has_file(&mut self, name: Token, builtin: BuiltinMacro) -> Option<u32> {
        if !self.lexer.in_directive {
            self.error(
                name.at,
                format!("{} can only be used in #if and #elif", self.quote(name)),
            );
        }
        self.open_operand(name)?;
        let written = self.written_header_name();
        let tokens = self.close_operand(name)?;
        let (header, rest) = self.header_name(written, tokens, name.at)?;
        if builtin == BuiltinMacro::HasEmbed {
            return self.has_embed(&header, &rest);
        }
        if let Some(&extra) = rest.first() {
            self.error(
                extra.at,
                format!("expected ')' before {}", self.quote(extra)),
            );
        }
        let start = match builtin {
            BuiltinMacro::HasIncludeNext => SearchStart::AfterCurrentFolder,
            _ => SearchStart::Usual,
        };
        Some(u32::from(self.find_header(&header, start).is_some()))
    }

    fn has_feature(&mut self, name: Token, builtin: BuiltinMacro) -> Option<u32> {
        let operand = self.operand(name)?;
        let is_name = |token: &Token| token.kind == TokenKind::Identifier;
        let (scope, feature) = match operand[..] {
            [feature] if is_name(&feature) => (None, feature),
            [scope, colons, feature]
                if is_name(&scope) && colons.kind == TokenKind::ColonColon && is_name(&feature) =>
            {
                (Some(scope), feature)
            }
            _ => {
                self.error(name.at, format!("{} takes a name", self.quote(name)));
                return None;
            }
        };
        if builtin == BuiltinMacro::HasFunction {
            let name = self.names.bytes(feature.text);
            let exists = (self.features.has_builtin)(name)
                || limpide_abi::Platform::of(self.target).has_builtin(name);
            return Some(u32::from(exists));
        }
        let bare = |token: Token| {
            let name = self.names.bytes(token.text);
            name.strip_prefix(b"__")
                .and_then(|name| name.strip_suffix(b"__"))
                .unwrap_or(name)
        };
        let is_gnu = u32::from((self.features.has_attribute)(bare(feature), self.target));
        Some(match scope.map(bare) {
            Some(b"gnu") => is_gnu,
            Some(_) => 0,
            None if builtin == BuiltinMacro::HasCAttribute => {
                standard_attribute(bare(feature)).unwrap_or(0)
            }
            // GCC 12 knows `noreturn` only as its own attribute.
            None if bare(feature) == b"noreturn" => is_gnu,
            None => standard_attribute(bare(feature)).unwrap_or(is_gnu),
        })
    }
}

/// The date that `__has_c_attribute` gives for an attribute of the standard.
fn standard_attribute(name: &[u8]) -> Option<u32> {
    match name {
        b"deprecated" | b"fallthrough" | b"maybe_unused" => Some(201904),
        b"nodiscard" => Some(202003),
        b"noreturn" | b"_Noreturn" => Some(202202),
        _ => None,
    }
}
