//! `#embed` and `__has_embed`. The bytes are spelled as a list of numbers, which is then read like a header.
//!
//! A large resource is read in two parts. The first ends after its first byte and a comma. There the parser may
//! take all the other bytes but the last as they are, if it is reading an initializer; otherwise they are spelled too.

use super::search::{HeaderName, SearchPlace};
use super::substitute::spell;
use super::{Dependency, Preprocessor};
use crate::token::{Token, TokenKind};
use limpide_source::Loc;
use std::io::{self, Write};

/// The size from which a resource is offered to the parser as bytes.
const FEWEST_UNSPELLED: usize = 64;

/// The second part of a large resource, while the first is being read.
pub(super) struct Remainder {
    /// The whole resource, or only its first and last bytes once the parser has taken the others.
    bytes: Vec<u8>,
    suffix: Vec<u8>,
    at: Loc,
}

/// A file that `#embed` has read.
struct Resource {
    bytes: Vec<u8>,
    dependency: Dependency,
}

fn spell_bytes(bytes: &[u8], text: &mut Vec<u8>) {
    for (index, byte) in bytes.iter().enumerate() {
        let separator = if index == 0 { " " } else { "," };
        write!(text, "{separator}{byte}").expect("writing to memory cannot fail");
    }
    text.push(b' ');
}

#[derive(Default)]
struct EmbedParameters<'a> {
    limit: Option<u64>,
    prefix: &'a [Token],
    suffix: &'a [Token],
    if_empty: &'a [Token],
    /// The first that is not one of the above.
    unknown: Option<Token>,
}

impl Preprocessor {
    pub(super) fn embed(&mut self, directive: Token) {
        let Some((name, at, rest)) = self.header_operand(directive) else {
            return;
        };
        let Some(parameters) = self.embed_parameters(&rest) else {
            return;
        };
        if let Some(unknown) = parameters.unknown {
            return self.error(
                unknown.at,
                format!("unknown #embed parameter {}", self.quote(unknown)),
            );
        }
        let limit = parameters.limit.unwrap_or(u64::MAX);
        let Some(Resource { bytes, dependency }) = self.read_resource(&name, limit, at) else {
            return self.report_missing(&name, at);
        };
        self.add_dependency(dependency);
        let mut text = Vec::new();
        if bytes.is_empty() {
            spell(parameters.if_empty, &self.names, &mut text);
        } else if bytes.len() < FEWEST_UNSPELLED || self.printer.is_some() {
            spell(parameters.prefix, &self.names, &mut text);
            spell_bytes(&bytes, &mut text);
            spell(parameters.suffix, &self.names, &mut text);
        } else {
            spell(parameters.prefix, &self.names, &mut text);
            spell_bytes(&bytes[..1], &mut text);
            text.push(b',');
            let mut suffix = Vec::new();
            spell(parameters.suffix, &self.names, &mut suffix);
            self.remainder = Some(Remainder { bytes, suffix, at });
        }
        self.enter_text("<embed>", text, self.file.is_system, at);
    }

    /// Goes on with the second part of a resource, if the text that has just ended was the first.
    pub(super) fn enter_remainder(&mut self) {
        let Some(Remainder { bytes, suffix, at }) = self.remainder.take() else {
            return;
        };
        let mut text = Vec::new();
        spell_bytes(&bytes[1..], &mut text);
        text.extend(suffix);
        self.enter_text("<embed>", text, self.file.is_system, at);
    }

    /// Whether the last token was the comma after the first byte of a large resource.
    #[inline]
    pub(crate) fn offers_bytes(&mut self) -> bool {
        self.remainder.is_some()
            && !self.run.has_tokens()
            && self.top_pending().is_none()
            && self.lexer.peek().is_none()
    }

    /// The resource on offer. Of its bytes, only the first and the last come as tokens.
    pub(crate) fn take_resource(&mut self) -> Vec<u8> {
        let remainder = self.remainder.as_mut().expect("bytes are on offer");
        let ends = vec![
            remainder.bytes[0],
            remainder.bytes[remainder.bytes.len() - 1],
        ];
        std::mem::replace(&mut remainder.bytes, ends)
    }

    /// 0 if the resource cannot be embedded, 2 if it is empty, else 1.
    pub(super) fn has_embed(&mut self, name: &HeaderName, rest: &[Token]) -> Option<u32> {
        let parameters = self
            .embed_parameters(rest)
            .filter(|parameters| parameters.unknown.is_none())?;
        let limit = parameters.limit.unwrap_or(1).min(1);
        let resource = self.read_resource(name, limit, self.lexer.here())?;
        Some(if resource.bytes.is_empty() { 2 } else { 1 })
    }

    fn read_resource(&mut self, name: &HeaderName, limit: u64, at: Loc) -> Option<Resource> {
        match self.find_resource(name, limit) {
            Ok(found) => found,
            Err(error) => {
                self.report_unreadable(name, &error, at);
                None
            }
        }
    }

    fn find_resource(&self, name: &HeaderName, limit: u64) -> io::Result<Option<Resource>> {
        let folder = self.current_folder();
        let beside = SearchPlace {
            folder: folder.as_deref(),
            is_system: self.file.is_system,
            next: None,
        };
        for place in self.search_path.places(name, beside, None) {
            // The embedded headers are no resources.
            let Some(folder) = place.folder else { continue };
            let path = folder.join(name.path());
            if let Some(contents) = self.headers.read(&path, limit)? {
                let dependency = Dependency {
                    path,
                    system: place.is_system,
                };
                return Ok(Some(Resource {
                    bytes: contents.bytes,
                    dependency,
                }));
            }
        }
        Ok(None)
    }

    fn embed_parameters<'a>(&mut self, mut tokens: &'a [Token]) -> Option<EmbedParameters<'a>> {
        let mut parameters = EmbedParameters::default();
        let mut seen = Vec::new();
        while let [name, rest @ ..] = tokens {
            let is_scoped = rest.len() >= 2 && rest[0].kind == TokenKind::ColonColon;
            let (clause, after) = split_clause(if is_scoped { &rest[2..] } else { rest });
            tokens = after;
            let word = String::from_utf8_lossy(name.spelling(&self.names))
                .trim_matches('_')
                .to_owned();
            let is_known =
                !is_scoped && matches!(&*word, "limit" | "prefix" | "suffix" | "if_empty");
            if name.kind == TokenKind::Identifier && !is_known {
                parameters.unknown.get_or_insert(*name);
                continue;
            }
            let Some(clause) = clause.filter(|_| is_known && !seen.contains(&word)) else {
                self.error(
                    name.at,
                    "expected limit(...), prefix(...), suffix(...) or if_empty(...), each at most once",
                );
                return None;
            };
            match &*word {
                "prefix" => parameters.prefix = clause,
                "suffix" => parameters.suffix = clause,
                "if_empty" => parameters.if_empty = clause,
                _ => {
                    let limit = self.evaluate(clause, name.at)?;
                    if !limit.is_unsigned && (limit.bits as i64) < 0 {
                        self.error(name.at, "the limit of #embed is negative");
                        return None;
                    }
                    parameters.limit = Some(limit.bits);
                }
            }
            seen.push(word);
        }
        Some(parameters)
    }
}

/// The inside of the parentheses that `tokens` start with, if they do, and what follows.
fn split_clause(tokens: &[Token]) -> (Option<&[Token]>, &[Token]) {
    if tokens
        .first()
        .is_none_or(|first| first.kind != TokenKind::LeftParen)
    {
        return (None, tokens);
    }
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::LeftParen => depth += 1,
            TokenKind::RightParen => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return (Some(&tokens[1..index]), &tokens[index + 1..]);
        }
    }
    (None, tokens)
}
