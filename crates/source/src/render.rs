//! Diagnostics as text for people and as JSON for tools.
//!
//! A diagnostic stands where the user wrote the code: at the outermost macro call, if it came from one. The macros
//! and the `#include` lines that led there follow as notes, so that its first line is always `FILE:LINE:COL: ...`.

use crate::{Diagnostic, Diagnostics, Loc, Note, Severity, Sources};
use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value, json};

/// Of a longer macro back-trace, only both ends are shown.
const MAX_MACRO_FRAMES: usize = 6;
/// How many bytes of its line an excerpt shows on each side of the position.
const CONTEXT: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Plain,
    Colour,
    Json,
}

impl Diagnostics {
    /// What to write on standard error.
    pub fn render(&self, sources: &Sources, format: Format) -> String {
        if format == Format::Json {
            let list: Value = self
                .list()
                .iter()
                .map(|diagnostic| to_json(sources, diagnostic))
                .collect();
            return format!("{list}\n");
        }
        let mut writer = DiagnosticWriter {
            sources,
            is_coloured: format == Format::Colour,
            text: String::new(),
        };
        let mut last_includers = Vec::new();
        for diagnostic in self.list() {
            let includers: Vec<Loc> = sources.include_trace(diagnostic.at).collect();
            // A run of diagnostics in one header says only once how that was included.
            let shown: &[Loc] = if includers == last_includers {
                &[]
            } else {
                &includers
            };
            writer.diagnostic(diagnostic, shown);
            last_includers = includers;
        }
        writer.text
    }
}

struct DiagnosticWriter<'a> {
    sources: &'a Sources,
    is_coloured: bool,
    text: String,
}

impl DiagnosticWriter<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic, includers: &[Loc]) {
        let option = option(diagnostic).map_or(String::new(), |option| format!(" [{option}]"));
        let at = self.sources.expansion_point(diagnostic.at);
        self.heading(
            diagnostic.severity,
            at,
            &format!("{}{option}", diagnostic.message),
        );
        let end = diagnostic.end.filter(|_| at == diagnostic.at);
        self.excerpt(diagnostic.severity, at, end, Some(diagnostic.stage.name()));
        if let Some(fix) = &diagnostic.fix {
            let label = self.styled(AnsiColor::BrightCyan.on_default().bold(), "help:");
            self.text += &format!("  {label} {}\n", printable(&fix.message));
        }
        for note in macro_notes(self.sources, diagnostic.at)
            .iter()
            .chain(&diagnostic.notes)
        {
            let at = self.sources.expansion_point(note.at);
            self.heading(Severity::Note, at, &note.message);
            self.excerpt(Severity::Note, at, None, None);
        }
        for run in includers.chunk_by(|a, b| self.sources.position(*a) == self.sources.position(*b))
        {
            let times = if run.len() > 1 {
                format!(" ({} times)", run.len())
            } else {
                String::new()
            };
            self.heading(
                Severity::Note,
                run[0],
                &format!("in the file included from here{times}"),
            );
        }
    }

    fn styled(&self, style: Style, text: &str) -> String {
        if self.is_coloured {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    fn heading(&mut self, severity: Severity, at: Loc, message: &str) {
        let place = match self.sources.position(at) {
            Some(at) => format!(
                "{}:{}:{}: ",
                printable(self.sources.name(at.file)),
                at.line,
                at.column
            ),
            None => "limpide: ".to_owned(),
        };
        let colour = match severity {
            Severity::Error => AnsiColor::BrightRed,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Note => AnsiColor::BrightGreen,
        };
        let place = self.styled(Style::new().bold(), &place);
        let severity = self.styled(colour.on_default().bold(), &format!("{}:", severity.name()));
        self.text += &format!("{place}{severity} {}\n", printable(message));
    }

    fn excerpt(&mut self, severity: Severity, at: Loc, end: Option<Loc>, label: Option<&str>) {
        let Some((line, offset)) = self.sources.line_within(at, CONTEXT) else {
            return;
        };
        let Some(position) = self.sources.position(at) else {
            return;
        };
        let (before, rest) = line.split_at(offset);
        let length = end
            .filter(|&end| end > at && !Sources::is_from_macro(end))
            .map(|end| (end.0 - at.0) as usize);
        let length = length.unwrap_or_else(|| word_length(rest));
        let (marked, after) = rest.split_at(length.min(rest.len()));
        let mut source = String::from_utf8_lossy(before).into_owned();
        let start = source.len();
        source += &String::from_utf8_lossy(marked);
        let span = start..source.len();
        source += &String::from_utf8_lossy(after);
        // The line's end gives a position past the last character something to point at.
        source.push('\n');
        let annotation = AnnotationKind::Primary.span(span).label(label);
        let snippet = Snippet::source(source)
            .line_start(position.line as usize)
            .annotation(annotation);
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let renderer = if self.is_coloured {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let rendered = renderer.render(&[Group::with_level(level).element(snippet)]);
        // The first line is an empty margin.
        for line in rendered.lines().skip(1) {
            self.text += &format!(" {line}\n");
        }
    }
}

/// The length of the name, number, literal or single character that starts `text`.
fn word_length(text: &[u8]) -> usize {
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    match text {
        [quote @ (b'"' | b'\''), rest @ ..] => {
            let mut is_escaped = false;
            for (index, byte) in rest.iter().enumerate() {
                if byte == quote && !is_escaped {
                    return index + 2;
                }
                is_escaped = *byte == b'\\' && !is_escaped;
            }
            1
        }
        _ => text.iter().take_while(in_word).count().max(1),
    }
}

/// `text` with its control characters escaped, so that a file cannot drive the terminal.
fn printable(text: &str) -> String {
    let mut printable = String::new();
    for character in text.chars() {
        if character.is_control() {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}

fn option(diagnostic: &Diagnostic) -> Option<String> {
    let prefix = if diagnostic.severity == Severity::Error {
        "-Werror="
    } else {
        "-W"
    };
    diagnostic
        .warning
        .map(|warning| format!("{prefix}{}", warning.name()))
}

/// A note for each macro that `at` came through, outermost first.
fn macro_notes(sources: &Sources, at: Loc) -> Vec<Note> {
    let mut frames: Vec<_> = sources.macro_trace(at).collect();
    frames.reverse();
    let omitted = frames.len().saturating_sub(MAX_MACRO_FRAMES);
    if omitted > 0 {
        let first_omitted = MAX_MACRO_FRAMES / 2;
        frames.drain(first_omitted..first_omitted + omitted);
    }
    let mut notes = Vec::new();
    for frame in frames {
        let name = sources
            .locate(frame.name)
            .map_or(&[][..], |(text, offset)| &text[offset..]);
        let name = String::from_utf8_lossy(&name[..word_length(name).min(name.len())]);
        notes.push(Note {
            at: frame.spelling,
            message: format!("in the expansion of macro '{name}'"),
        });
    }
    if omitted > 0 {
        let message = format!("{omitted} more macros are not shown");
        notes.insert(
            MAX_MACRO_FRAMES / 2,
            Note {
                at: Loc::NONE,
                message,
            },
        );
    }
    notes
}

fn to_json(sources: &Sources, diagnostic: &Diagnostic) -> Value {
    let place = |at: Loc| {
        let position = sources.position(at);
        position.map_or(
            Value::Null,
            |at| {
                let file = sources.name(at.file);
                json!({"file": file, "line": at.line, "column": at.column, "byte_column": at.byte_column})
            },
        )
    };
    let notes = |notes: &[Note]| -> Value {
        notes
            .iter()
            .map(|note| json!({"message": note.message, "location": place(note.at)}))
            .collect()
    };
    let fix = diagnostic.fix.as_ref().map(|fix| {
        let edit = fix
            .edit
            .as_ref()
            .filter(|edit| !Sources::is_from_macro(edit.start));
        let edit = edit.map(
            |edit| json!({"start": place(edit.start), "end": place(edit.end), "text": edit.replacement}),
        );
        json!({"message": fix.message, "edit": edit})
    });
    json!({
        "severity": diagnostic.severity.name(),
        "stage": diagnostic.stage.name(),
        "message": diagnostic.message,
        "option": option(diagnostic),
        "location": place(diagnostic.at),
        "end": diagnostic.end.map(place),
        "fix": fix,
        "notes": notes(&diagnostic.notes),
        "macros": notes(&macro_notes(sources, diagnostic.at)),
        "includes": sources.include_trace(diagnostic.at).map(place).collect::<Value>(),
    })
}
