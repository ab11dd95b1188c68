//! Errors for text that is no token of C, with the likely cause where there is one.

use super::Preprocessor;
use crate::lex::unicode;
use crate::token::Token;
use limpide_source::{Diagnostic, Stage};

impl Preprocessor {
    #[cold]
    pub(super) fn report_stray(&mut self, token: Token) {
        let error = |message: String| Diagnostic::error(Stage::Lexical, token.at, message);
        if let Some((text, 0)) = self.sources.locate(token.at)
            && matches!(text[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
        {
            self.diagnostics.fatal(
                &self.sources,
                error("the file is encoded in UTF-16".into()).help("save it as UTF-8"),
            );
            return self.stop();
        }
        let spelling = token.spelling(&self.names);
        let diagnostic =
            if let Some(&quote) = spelling.iter().find(|byte| matches!(byte, b'"' | b'\'')) {
                error(format!(
                    "missing terminating {} character",
                    char::from(quote)
                ))
            } else if let Some((character, _)) = unicode::decode(spelling) {
                let error = error(match character {
                    '!'..='~' => format!("stray '{character}' in the program"),
                    _ => format!(
                        "stray character U+{:04X} in the program",
                        u32::from(character)
                    ),
                });
                match lookalike(character) {
                    Some(plain) => error.fix(
                        format!("write a plain '{plain}'"),
                        token.at,
                        token.end(&self.names),
                        plain,
                    ),
                    None => error,
                }
            } else {
                error(format!("stray byte 0x{:02X} in the program", spelling[0]))
                    .help("outside comments and literals, the file must be in UTF-8")
            };
        self.report(diagnostic);
    }
}

/// The ASCII character that word processors and web pages turn into `character`.
fn lookalike(character: char) -> Option<char> {
    Some(match character {
        '\u{2018}' | '\u{2019}' | '`' => '\'',
        '\u{201C}' | '\u{201D}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{3000}' => ' ',
        '\u{D7}' => '*',
        _ => return None,
    })
}
