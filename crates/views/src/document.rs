//! A finished stage, and the formats that it can be written in.

use crate::{At, Printout, Stage};
use limpide_draw::text::{FAINT, paint};
use limpide_draw::{Graph, markup};
use limpide_ir::Fragment;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Dot,
    Svg,
    Term,
    Markdown,
    Latex,
}

/// The data of a stage, or of one function in it.
pub trait View: Serialize + Send {
    fn printout(&self) -> Printout;

    fn graphs(&self) -> Vec<Graph> {
        Vec::new()
    }

    /// A tree on one line.
    fn term(&self) -> String {
        String::new()
    }
}

/// What every JSON document starts with.
#[derive(Serialize)]
struct Head {
    version: u32,
    stage: String,
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

#[derive(Serialize)]
struct Json<'a, T> {
    #[serde(flatten)]
    head: &'a Head,
    #[serde(flatten)]
    view: &'a T,
}

/// A view whose type is no longer known.
trait AnyView: Send {
    fn render(&self, head: &Head, format: Format) -> String;
    fn draw(&self) -> Vec<Graph>;
}

impl<T: View> AnyView for T {
    fn render(&self, head: &Head, format: Format) -> String {
        let printout = || Printout::paragraphs([Printout::note(head.note), self.printout()]);
        match format {
            Format::Text => printout().into_text(),
            Format::Markdown => printout().into_markup(markup::markdown),
            Format::Latex => printout().into_markup(markup::latex),
            Format::Json => {
                serde_json::to_string(&Json { head, view: self }).expect("a view has named fields")
                    + "\n"
            }
            Format::Dot => limpide_draw::dot(&self.graphs()),
            Format::Svg => limpide_draw::svg(&self.graphs()),
            Format::Term => self.term() + "\n",
        }
    }

    fn draw(&self) -> Vec<Graph> {
        self.graphs()
    }
}

pub struct Document {
    pub stage: Stage,
    head: Head,
    view: Box<dyn AnyView>,
}

impl Document {
    pub fn new(stage: Stage, file: &str, view: impl View + 'static) -> Document {
        let head = Head {
            version: 1,
            stage: stage.to_string(),
            file: file.into(),
            note: None,
        };
        Document {
            stage,
            head,
            view: Box::new(view),
        }
    }

    /// Adds what a reader should know first.
    pub fn note(&mut self, note: &'static str) {
        self.head.note = Some(note);
    }

    pub fn graphs(&self) -> Vec<Graph> {
        self.view.draw()
    }

    /// The stage must have the format.
    pub fn render(&self, format: Format) -> String {
        self.view.render(&self.head, format)
    }
}

/// A stage that has a part for each function.
#[derive(Serialize)]
pub struct Functions<T> {
    pub functions: Vec<Named<T>>,
}

#[derive(Serialize)]
pub struct Named<T> {
    pub name: String,
    pub at: Option<At>,
    #[serde(flatten)]
    pub view: T,
}

impl<T> FromIterator<Named<T>> for Functions<T> {
    fn from_iter<I: IntoIterator<Item = Named<T>>>(functions: I) -> Self {
        Functions {
            functions: functions.into_iter().collect(),
        }
    }
}

impl<T> Named<T> {
    /// A fragment has none.
    fn title(&self) -> Option<String> {
        (self.name != Fragment::NAME).then(|| format!("function {}", self.name))
    }
}

impl<T: View> View for Functions<T> {
    fn printout(&self) -> Printout {
        let part = |it: &Named<T>| match it.title() {
            Some(title) => Printout::default().heading(&title).then(it.view.printout()),
            None => it.view.printout(),
        };
        Printout::paragraphs(self.functions.iter().map(part))
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut all = Vec::new();
        for function in &self.functions {
            for mut graph in function.view.graphs() {
                let own = Some(graph.title).filter(|title| !title.is_empty());
                graph.title = function
                    .title()
                    .into_iter()
                    .chain(own)
                    .collect::<Vec<_>>()
                    .join(", ");
                all.push(graph);
            }
        }
        all
    }
}

/// A line that is about the view, and not part of it.
pub fn aside(text: &str) -> String {
    paint(FAINT, text) + "\n"
}

/// Puts an empty line between the parts that are not empty.
pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

/// `a, b, c`, or a dash for nothing.
pub fn listed(items: &[String]) -> String {
    if items.is_empty() {
        "-".into()
    } else {
        items.join(", ")
    }
}

/// `{a, b}`.
pub fn braced(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!(
        "{{{}}}",
        items
            .into_iter()
            .map(|item| item.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// `1 byte`, `2 bytes`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
