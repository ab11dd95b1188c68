//! Pragmas. Those about preprocessing are obeyed at once. The others travel as one token, so that they take effect
//! in the order of the expanded text, and are interpreted when the parser reaches them.

use super::builtin::BuiltinMacro;
use super::macros::{MacroBody, MacroId};
use super::substitute::spell;
use super::{Preprocessor, literal};
use crate::lex::Lexer;
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_abi::{Platform, ReferenceCompiler};
use limpide_source::{Diagnostic, Loc, Severity, Stage, Symbol, Text, Warning, WarningLevel};
use rustc_hash::FxHashMap;

/// The first word of the pragma that an `#ident` becomes.
pub(super) const IDENT: &str = "__ident";

/// A pragma that the parser must act on. The preprocessor keeps the stacks of `pack` and `visibility`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pragma {
    /// The largest alignment of members from here on, if there is one.
    Pack(Option<u32>),
    Weak {
        name: Symbol,
        target: Option<Symbol>,
    },
    /// The visibility from here on: `default`, `hidden`, `protected` or `internal`; `None` for the command line's.
    Visibility(Option<Symbol>),
    RedefineExtname {
        name: Symbol,
        external: Symbol,
    },
    /// `#pragma GCC optimize` or `#pragma GCC target`, which the preprocessor has obeyed.
    Options,
    FenvAccess(bool),
    /// `#pragma limpide intrinsics`, by which a header declares all of the target's intrinsics.
    Intrinsics,
    /// The string literal of an `#ident`.
    Ident(Symbol),
}

#[derive(Default)]
pub struct PragmaStacks {
    macros: FxHashMap<Symbol, Vec<Option<MacroId>>>,
    pack: Option<u32>,
    /// What `pack()` goes back to.
    usual_pack: Option<u32>,
    /// Each with its label.
    packs: Vec<(Option<Symbol>, Option<u32>)>,
    visibilities: Vec<Symbol>,
}

impl PragmaStacks {
    pub fn new(usual_pack: Option<u32>) -> PragmaStacks {
        PragmaStacks {
            pack: usual_pack,
            usual_pack,
            ..PragmaStacks::default()
        }
    }
}

impl Preprocessor {
    pub(super) fn pragma_directive(&mut self, directive: Token) {
        let tokens = self.rest_of_line();
        self.end_directive();
        self.start_pragma(&tokens, directive.at);
    }

    /// Obeys `_Pragma("...")`.
    pub(super) fn pragma_operator(&mut self, name: Token) -> bool {
        match self.operand(name).as_deref() {
            Some(&[string]) if string.kind == TokenKind::String => {
                let spelling = string.spelling(&self.names);
                let start = memchr::memchr(b'"', spelling).map_or(0, |quote| quote + 1);
                let mut bytes = spelling[start..spelling.len() - 1]
                    .iter()
                    .copied()
                    .peekable();
                let text = std::iter::from_fn(|| {
                    let byte = bytes.next()?;
                    bytes
                        .next_if(|next| byte == b'\\' && matches!(next, b'\\' | b'"'))
                        .or(Some(byte))
                });
                let tokens = self.pragma_tokens(text.collect(), name.at);
                self.start_pragma(&tokens, name.at);
            }
            Some(_) => self.error(name.at, "_Pragma takes one string literal"),
            None => {}
        }
        true
    }

    fn pragma_tokens(&mut self, text: Vec<u8>, at: Loc) -> Vec<Token> {
        let mut lexer = Lexer::within_directive(Text::new(text), 0, Loc::NONE, self.rules);
        let tokens = std::iter::repeat_with(|| Token {
            at,
            ..lexer.next(&mut self.names)
        });
        tokens
            .take_while(|token| token.kind != TokenKind::End)
            .collect()
    }

    fn words(&self, tokens: &[Token]) -> Vec<String> {
        tokens
            .iter()
            .map(|token| String::from_utf8_lossy(token.spelling(&self.names)).into_owned())
            .collect()
    }

    /// Obeys a pragma that is about preprocessing, or else leaves it pending as a token.
    fn start_pragma(&mut self, tokens: &[Token], at: Loc) {
        let words = self.words(tokens);
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["once", ..] => self.include_only_once(),
            [action @ ("push_macro" | "pop_macro"), "(", _, ")"]
                if let Some(name) = self.plain_string(tokens[2]) =>
            {
                let name = self.names.intern(name);
                let stack = self.pragmas.macros.entry(name).or_default();
                if action == "push_macro" {
                    stack.push(self.macros.find(name));
                } else if let Some(id) = stack.pop() {
                    self.macros.bind(name, id);
                    self.record_macro(name, at, id);
                    let name = Token {
                        text: name,
                        ..Token::bare(TokenKind::Identifier, at)
                    };
                    self.print_restored_macro(name, id);
                }
            }
            [action @ ("push_macro" | "pop_macro"), ..] => {
                self.error(at, format!("expected {action}(\"NAME\")"))
            }
            ["GCC", "system_header", ..] => self.make_system_header(),
            ["GCC", "poison", ..] => {
                let poisoned = self
                    .macros
                    .add(at, MacroBody::Builtin(BuiltinMacro::Poisoned));
                for name in tokens[2..]
                    .iter()
                    .filter(|token| token.kind == TokenKind::Identifier)
                {
                    self.macros.bind(name.text, Some(poisoned));
                }
            }
            ["GCC", "warning", ..] => self.warn(Warning::Cpp, at, self.pragma_message(tokens)),
            ["GCC", "error", ..] => self.error(at, self.pragma_message(tokens)),
            _ => {
                let mut text = Vec::new();
                if let Some(word) = words
                    .first()
                    .filter(|&word| word == "message" || word == "redefine_extname")
                {
                    let expanded = self.expand_all(tokens[1..].to_vec());
                    text.extend(format!("{word} ").bytes());
                    spell(&expanded, &self.names, &mut text);
                } else {
                    spell(tokens, &self.names, &mut text);
                }
                let text = self.names.intern(text);
                self.expander.pending.push(Token {
                    kind: TokenKind::Pragma,
                    flags: TokenFlags::SPACE,
                    text,
                    at,
                });
            }
        }
    }

    fn pragma_message(&self, tokens: &[Token]) -> String {
        tokens
            .iter()
            .filter_map(|&token| self.plain_string(token))
            .collect()
    }

    fn make_system_header(&mut self) {
        if self.file.header.is_some()
            && !self.file.is_system
            && let Some(position) = self.sources.position(self.lexer.here())
        {
            self.file.is_system = true;
            self.sources
                .mark_line(self.lexer.here(), position.line, None, true);
            self.print_file_change(self.lexer.next_line(), "");
        }
    }

    /// Interprets a `Pragma` token, and returns what the parser must know of it.
    pub(super) fn interpret_pragma(&mut self, pragma: Token) -> Option<Pragma> {
        let at = pragma.at;
        let mut tokens = self.pragma_tokens(self.names.bytes(pragma.text).to_vec(), at);
        self.drop_junk(&mut tokens);
        let name = |index: usize| {
            Some(tokens[index].text).filter(|_| tokens[index].kind == TokenKind::Identifier)
        };
        let words = self.words(&tokens);
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["pack", "(", .., ")"] if self.pack(&tokens[2..tokens.len() - 1]).is_some() => {
                return Some(Pragma::Pack(self.pragmas.pack));
            }
            ["weak", _] if let Some(name) = name(1) => {
                return Some(Pragma::Weak { name, target: None });
            }
            ["weak", _, "=", _] if let (Some(name), target @ Some(_)) = (name(1), name(3)) => {
                return Some(Pragma::Weak { name, target });
            }
            ["redefine_extname", _, _] if let (Some(name), Some(external)) = (name(1), name(2)) => {
                return Some(Pragma::RedefineExtname { name, external });
            }
            [
                "GCC",
                "visibility",
                "push",
                "(",
                "default" | "hidden" | "protected" | "internal",
                ")",
            ] => {
                self.pragmas.visibilities.push(tokens[4].text);
                return Some(Pragma::Visibility(Some(tokens[4].text)));
            }
            ["GCC", "visibility", "pop"] if self.pragmas.visibilities.pop().is_some() => {
                return Some(Pragma::Visibility(
                    self.pragmas.visibilities.last().copied(),
                ));
            }
            ["GCC", name, ..] if self.options_pragma(&tokens) => {
                return matches!(name, "optimize" | "target").then_some(Pragma::Options);
            }
            [
                "STDC",
                "FENV_ACCESS",
                state @ ("ON" | "OFF" | "DEFAULT"),
                ..,
            ] => {
                return Some(Pragma::FenvAccess(state == "ON"));
            }
            [IDENT, _] if tokens[1].kind == TokenKind::String => {
                return Some(Pragma::Ident(tokens[1].text));
            }
            ["limpide", "intrinsics"] => return Some(Pragma::Intrinsics),
            ["GCC", "diagnostic", "push"] => self.diagnostics.push_levels(),
            ["GCC", "diagnostic", "pop"] => self.diagnostics.pop_levels(at),
            ["GCC", "diagnostic", "ignored", _] => {
                self.set_warning_level(tokens[3], WarningLevel::Ignored)
            }
            ["GCC", "diagnostic", "warning", _] => {
                self.set_warning_level(tokens[3], WarningLevel::Warning)
            }
            ["GCC", "diagnostic", "error", _] => {
                self.set_warning_level(tokens[3], WarningLevel::Error)
            }
            ["pack" | "weak" | "redefine_extname", ..]
            | ["GCC", "visibility" | "diagnostic", ..] => {
                self.warn(
                    Warning::Pragmas,
                    at,
                    format!(
                        "ignoring malformed '#pragma {}'",
                        self.names.text(pragma.text)
                    ),
                );
            }
            ["message", ..] => {
                let message = format!("#pragma message: {}", self.pragma_message(&tokens));
                self.report(Diagnostic::new(
                    Severity::Note,
                    Stage::Preprocessor,
                    at,
                    message,
                ));
            }
            ["STDC", "FENV_ROUND", "FE_DYNAMIC"] => {}
            ["STDC", "FP_CONTRACT", "OFF", ..] => self.forbids_contraction = true,
            ["scalar_storage_order", "big", ..]
            | ["STDC", "FENV_ROUND" | "FENV_ACCESS", ..]
            | ["STDC", "FLOAT_CONST_DECIMAL64", "ON", ..] => self.refuse_pragma(pragma),
            // GCC ignores these on Linux, but Clang obeys them.
            ["ms_struct", "on", ..]
            | ["options", "align", ..]
            | ["float_control" | "fenv_access", ..]
            | ["clang", "attribute" | "optimize" | "section", ..]
                if self.follows(ReferenceCompiler::Clang) =>
            {
                self.refuse_pragma(pragma);
            }
            // Permissions, hints, and what holds anyway.
            [
                "STDC",
                "FP_CONTRACT" | "CX_LIMITED_RANGE" | "FLOAT_CONST_DECIMAL64",
                ..,
            ] => {}
            [] | ["scalar_storage_order" | "region" | "endregion", ..] => {}
            ["GCC", "unroll" | "ivdep" | "novector" | "dependency", ..] => {}
            _ => self.warn(
                Warning::UnknownPragmas,
                at,
                format!("ignoring '#pragma {}'", self.names.text(pragma.text)),
            ),
        }
        None
    }

    /// Drops what follows the end of a pragma, such as a `;`. GCC obeys the pragma all the same.
    fn drop_junk(&self, tokens: &mut Vec<Token>) {
        let is_pack = tokens
            .first()
            .is_some_and(|first| first.spelling(&self.names) == b"pack");
        let close = tokens
            .iter()
            .position(|token| token.kind == TokenKind::RightParen)
            .filter(|_| is_pack);
        let semicolon = tokens
            .iter()
            .position(|token| token.kind == TokenKind::Semicolon);
        tokens.truncate(
            close
                .map(|close| close + 1)
                .or(semicolon)
                .unwrap_or(tokens.len()),
        );
    }

    fn refuse_pragma(&mut self, pragma: Token) {
        self.error(
            pragma.at,
            format!(
                "'#pragma {}' is not supported",
                self.names.text(pragma.text)
            ),
        );
    }

    /// In the text of `-E` too, the macros follow the pragmas.
    pub(super) fn follow_printed_pragma(&mut self, pragma: Token) {
        let tokens = self.pragma_tokens(self.names.bytes(pragma.text).to_vec(), pragma.at);
        self.options_pragma(&tokens);
    }

    /// `#ident "text"` travels as a pragma.
    pub(super) fn ident_directive(&mut self, directive: Token) {
        let tokens = self.rest_of_line();
        let tokens = self.expand_all(tokens);
        self.end_directive();
        match tokens.first() {
            Some(&string) if self.plain_string(string).is_some() => {
                let text = self
                    .names
                    .intern([IDENT.as_bytes(), b" ", string.spelling(&self.names)].concat());
                let at = directive.at;
                self.expander.pending.push(Token {
                    kind: TokenKind::Pragma,
                    flags: TokenFlags::SPACE,
                    text,
                    at,
                });
            }
            _ => self.error(directive.at, "expected a string literal after #ident"),
        }
    }

    fn set_warning_level(&mut self, option: Token, level: WarningLevel) {
        let text = self.plain_string(option).unwrap_or_default();
        let is_known = text
            .strip_prefix("-W")
            .is_some_and(|name| self.diagnostics.set_level(option.at, name, level));
        if !is_known {
            self.warn(
                Warning::Pragmas,
                option.at,
                format!("{} is not a known warning option", self.quote(option)),
            );
        }
    }

    /// Obeys the inside of `pack(...)`: an optional `push` or `pop` and label, then an optional alignment.
    fn pack(&mut self, tokens: &[Token]) -> Option<()> {
        let mut words = Vec::new();
        let mut alignment = None;
        for item in tokens
            .split(|token| token.kind == TokenKind::Comma)
            .filter(|_| !tokens.is_empty())
        {
            match *item {
                [word] if word.kind == TokenKind::Identifier => words.push(word.text),
                [number] if number.kind == TokenKind::Number => {
                    let value = literal::integer(self.names.bytes(number.text)).ok()?.bits;
                    alignment =
                        Some(matches!(value, 0 | 1 | 2 | 4 | 8 | 16).then_some(value as u32)?);
                }
                _ => return None,
            }
        }
        let follows_gcc = self.follows(ReferenceCompiler::Gcc);
        let stacks = &mut self.pragmas;
        let label = words.get(1).copied();
        match words.first().map(|&word| self.names.bytes(word)) {
            None => stacks.pack = stacks.usual_pack,
            Some(b"push") => stacks.packs.push((label, stacks.pack)),
            // GCC takes no alignment here, and pops once for a label that it does not find.
            Some(b"pop") if alignment.is_some() && follows_gcc => return None,
            Some(b"pop") => {
                let labelled = stacks
                    .packs
                    .iter()
                    .rposition(|&(pushed, _)| label.is_some() && pushed == label);
                let index = labelled.or(stacks.packs.len().checked_sub(1))?;
                let (_, restored) = stacks.packs[index];
                stacks.pack = restored;
                stacks.packs.truncate(index);
            }
            Some(_) => return None,
        }
        if let Some(alignment) = alignment {
            stacks.pack = Some(alignment).filter(|&alignment| alignment != 0);
        }
        Some(())
    }

    fn follows(&self, compiler: ReferenceCompiler) -> bool {
        Platform::of(self.target).system.reference == compiler
    }
}
