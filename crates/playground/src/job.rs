//! What the playground asks of the compiler, and the reply.

use crate::host::BrowserHost;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::words;
use limpide_explain::{
    ExplainHost, ExplainedProgram, Explanation, PageChoices, PageSubject, RecordedRuns, explain,
};
use limpide_opt::PASSES;
use limpide_views::page::PageScope;
use serde::Deserialize;
use serde_json::json;
use std::path::Path;

/// `limpide explain` takes a pattern on its command line. Here it is a file like the others.
const PATTERN_EXTENSION: &str = "regex";

#[derive(Deserialize)]
pub struct Job {
    /// As on the command line, the extension says what the text is.
    name: String,
    text: String,
    /// What a program reads, or what is parsed, scanned or matched.
    input: String,
    /// Those that the controls give, one argument each.
    arguments: Vec<String>,
    /// More of them, as typed.
    flags: String,
    registers: Option<u16>,
    /// In seconds since 1970.
    now: u64,
    wanted: Wanted,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Wanted {
    Outline,
    Part(String),
    /// The file that `limpide explain` writes.
    Page,
    /// The name and the summary of each pass.
    Passes,
}

impl Job {
    /// JSON, with `parts`, `html`, `passes` or `failure`.
    pub fn reply(&self) -> String {
        if let Wanted::Passes = self.wanted {
            let passes: Vec<_> = PASSES.iter().map(|it| [it.name, it.summary]).collect();
            return json!({ "passes": passes }).to_string();
        }
        let explanation = match self.explain() {
            Ok(explanation) => explanation,
            Err(failure) => return json!({ "failure": failure.to_string() }).to_string(),
        };
        if let Wanted::Page = self.wanted {
            return json!({ "html": explanation.page.html() }).to_string();
        }
        let failure = explanation.outcome.err().map(|it| it.to_string());
        format!(
            r#"{{"is_broken":{},"failure":{},"parts":{}}}"#,
            explanation.is_broken,
            json!(failure),
            explanation.page.json()
        )
    }

    fn explain(&self) -> Result<Explanation> {
        let path = Path::new(&self.name);
        let host = BrowserHost::new(path, &self.text, &self.input, self.now);
        let mut choices = PageChoices {
            scope: match &self.wanted {
                Wanted::Outline => PageScope::Outline,
                Wanted::Part(name) => PageScope::Part(name.clone()),
                Wanted::Page | Wanted::Passes => PageScope::Whole,
            },
            runs: RecordedRuns::All,
            text: Some(self.input.clone()),
            ..PageChoices::default()
        };
        if path.extension().is_some_and(|it| it == PATTERN_EXTENSION) {
            let pattern = self.text.trim_end_matches('\n');
            return explain(PageSubject::Pattern(pattern), &choices, &host);
        }
        choices.text.take_if(|text| text.is_empty());
        if let Some(subject) = PageSubject::of_workbench_file(path) {
            return explain(subject, &choices, &host);
        }
        self.explain_program(&choices, &host)
    }

    fn explain_program(&self, choices: &PageChoices, host: &BrowserHost) -> Result<Explanation> {
        let flags = shlex::split(&self.flags)
            .ok_or_else(|| Failure::new("a quotation mark in the flags is not closed"))?;
        let mut words = words::split(&self.arguments)?;
        words.extend(words::split(flags)?);
        words.push(words::CommandWord::File(self.name.clone().into()));
        let mut options = host.options_of(words.clone())?;
        options.native.registers = self.registers.map(usize::from);
        let source = match options.sources().next() {
            Some(source) if options.inputs.len() == 1 => source,
            _ => return Err(Failure::new("the flags must name no file")),
        };
        let program = ExplainedProgram {
            source,
            options: &options,
            words: &words,
        };
        explain(PageSubject::Program(program), choices, host)
    }
}
