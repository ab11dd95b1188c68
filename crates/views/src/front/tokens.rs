//! `tokens`: what the lexer, or for C the preprocessor, hands to the parser.

use crate::{At, Printout, View};
use limpide_draw::text::FAINT;
use limpide_draw::{Cell, Table};
use serde::Serialize;

#[derive(Serialize)]
pub struct Tokens {
    pub(super) tokens: Vec<Token>,
}

#[derive(Serialize)]
pub(super) struct Token {
    pub kind: String,
    pub text: String,
    /// Where it is written, or where the macro that made it is called.
    pub at: Option<At>,
    #[serde(rename = "macro", skip_serializing_if = "Option::is_none")]
    pub from_macro: Option<String>,
    /// Whether the kind alone does not tell the text.
    #[serde(skip)]
    pub has_value: bool,
}

impl Tokens {
    /// Keeps the definitions whose name and closing brace are at these places.
    pub(super) fn narrow(&mut self, definitions: impl Iterator<Item = (Option<At>, Option<At>)>) {
        let mut kept = vec![false; self.tokens.len()];
        for (name, end) in definitions {
            let Some(name) = self.tokens.iter().position(|token| token.at == name) else {
                continue;
            };
            let before = self.tokens[..name]
                .iter()
                .rposition(|token| matches!(&*token.text, ";" | "{" | "}"));
            let last = self
                .tokens
                .iter()
                .rposition(|token| token.at == end)
                .unwrap_or(name)
                .max(name);
            kept[before.map_or(0, |it| it + 1)..=last].fill(true);
        }
        let mut kept = kept.into_iter();
        self.tokens.retain(|_| kept.next() == Some(true));
    }
}

impl View for Tokens {
    fn printout(&self) -> Printout {
        let mut table = Table::new(["at", "token"]);
        for Token {
            kind,
            text,
            at,
            from_macro,
            has_value,
        } in &self.tokens
        {
            let token = if *has_value {
                format!("{kind}({text})")
            } else {
                kind.clone()
            };
            let origin = from_macro
                .iter()
                .map(|name| format!("  from {name}"))
                .collect::<String>();
            table.row([
                Cell::styled(FAINT, crate::lens::place(at)),
                (token + &origin).into(),
            ]);
        }
        Printout::default().bare_table(table)
    }
}
