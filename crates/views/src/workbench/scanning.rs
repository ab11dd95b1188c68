//! The tokens that a scanner finds.

use super::{Block, Sheet};
use limpide_draw::Table;
use limpide_grammar::regular::{self, Scanner};
use limpide_source::Sources;
use serde::Serialize;

#[derive(Serialize)]
pub struct ScannedTokens {
    pub tokens: Vec<ScannedToken>,
}

#[derive(Serialize)]
pub struct ScannedToken {
    pub line: u32,
    pub column: u32,
    pub name: String,
    pub text: String,
}

impl ScannedTokens {
    pub fn new(sources: &Sources, scanner: &Scanner, tokens: &[regular::Token]) -> ScannedTokens {
        let token = |token: &regular::Token| {
            let (line, column) = sources
                .position(token.at)
                .map_or((0, 0), |at| (at.line, at.column));
            ScannedToken {
                line,
                column,
                name: scanner.rules[token.rule].name.clone(),
                text: token.text.into(),
            }
        };
        ScannedTokens {
            tokens: tokens.iter().map(token).collect(),
        }
    }
}

impl Sheet for ScannedTokens {
    fn blocks(&self) -> Vec<Block> {
        let mut table = Table::default();
        for ScannedToken {
            line,
            column,
            name,
            text,
        } in &self.tokens
        {
            table.row([format!("{line}:{column}"), format!("{name}({text})")]);
        }
        vec![Block::Table(table)]
    }
}
