//! Two grammars compared: a sentence that tells them apart, or up to what length they agree.

use super::{Block, Sheet};
use crate::document::counted;
use limpide_grammar::Grammar;
use limpide_grammar::compare::{Agreement, compare};
use limpide_grammar::limits::Limit;
use serde::Serialize;

#[derive(Serialize)]
pub struct GrammarComparison {
    /// No sentence was found that tells them apart.
    pub agree: bool,
    /// None if they differ on the empty sentence.
    pub agree_up_to: Option<usize>,
    /// The limit that ended the search early.
    pub stopped: Option<String>,
    /// A shortest sentence that only one of the grammars has, that grammar, and the other.
    pub sentence: Option<Vec<String>>,
    pub derived_by: Option<String>,
    pub not_derived_by: Option<String>,
    #[serde(skip)]
    has_precedence: bool,
}

impl GrammarComparison {
    pub fn new(grammars: [&Grammar; 2], names: [&str; 2], longest: usize) -> Result<Self, Limit> {
        let mut this = GrammarComparison {
            agree: false,
            agree_up_to: None,
            stopped: None,
            sentence: None,
            derived_by: None,
            not_derived_by: None,
            has_precedence: grammars.into_iter().any(Grammar::has_precedence),
        };
        match compare(grammars, longest)? {
            Agreement::UpTo { length, stopped_by } => {
                this.agree = true;
                this.agree_up_to = Some(length);
                this.stopped = stopped_by.map(|limit| limit.to_string());
            }
            Agreement::Differ { sentence, owner } => {
                this.agree_up_to = sentence.len().checked_sub(1);
                this.sentence = Some(sentence);
                this.derived_by = Some(names[owner].to_owned());
                this.not_derived_by = Some(names[1 - owner].to_owned());
            }
        }
        Ok(this)
    }
}

impl Sheet for GrammarComparison {
    fn blocks(&self) -> Vec<Block> {
        let owner = self.derived_by.as_deref().unwrap_or_default();
        let length = counted(self.agree_up_to.unwrap_or(0), "terminal");
        let verdict = match self.sentence.as_deref() {
            Some([]) => format!("different: only {owner} derives the empty sentence ε"),
            Some(sentence) => format!("different: only {owner} derives {}", sentence.join(" ")),
            None => format!("they agree on every sentence of up to {length}"),
        };
        let mut blocks = vec![Block::Text(verdict)];
        if let Some(limit) = &self.stopped {
            blocks.push(Block::Text(format!("Longer ones are {limit}.")));
        }
        if self.has_precedence {
            let remark = "Only the rules were compared, without their precedences.";
            blocks.push(Block::Text(remark.into()));
        }
        blocks
    }
}
