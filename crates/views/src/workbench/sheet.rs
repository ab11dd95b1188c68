//! What every view of the workbench is, and its formats.

pub use limpide_draw::markup::Block;
use limpide_draw::markup::{latex, markdown, terminal};
use limpide_draw::{Graph, Table};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Dot,
    Svg,
    Markdown,
    Latex,
}

pub trait Sheet: Serialize + Sized {
    fn blocks(&self) -> Vec<Block>;

    fn graphs(&self) -> Vec<Graph> {
        Vec::new()
    }

    /// None for a drawing of a view that has none.
    fn render(&self, format: Format) -> Option<String> {
        #[derive(Serialize)]
        struct Json<'a, T> {
            version: u32,
            #[serde(flatten)]
            view: &'a T,
        }
        let written = |write: fn(&Block) -> String| {
            self.blocks()
                .iter()
                .map(write)
                .collect::<Vec<_>>()
                .join("\n")
        };
        let drawn = |draw: fn(&[Graph]) -> String| {
            Some(self.graphs())
                .filter(|it| !it.is_empty())
                .map(|it| draw(&it))
        };
        match format {
            Format::Json => serde_json::to_string(&Json {
                version: 1,
                view: self,
            })
            .ok()
            .map(|json| json + "\n"),
            Format::Text => Some(written(terminal)),
            Format::Markdown => Some(written(markdown)),
            Format::Latex => Some(written(latex)),
            Format::Dot => drawn(limpide_draw::dot),
            Format::Svg => drawn(limpide_draw::svg),
        }
    }
}

/// A table of labels and what they label.
pub(super) fn facts<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> Block {
    let mut table = Table::default();
    for (label, fact) in rows {
        table.row([label.to_owned(), fact]);
    }
    Block::Table(table)
}
