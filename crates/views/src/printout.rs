//! What a view prints, in pieces, so that the same view can be a terminal's text, Markdown or LaTeX.

use anstream::adapter::strip_str;
use limpide_draw::Table;
use limpide_draw::markup::Block;
use limpide_draw::text::{FAINT, HEADING, paint};

#[derive(Default)]
pub struct Printout {
    pieces: Vec<Piece>,
}

/// Each string is whole lines, with a terminal's colours.
enum Piece {
    Heading(String),
    Prose(String),
    /// Lines whose spacing matters.
    Listing(String),
    Table(Table),
    /// A table that a terminal shows in another way.
    Recast {
        table: Table,
        text: String,
    },
    EmptyLine,
}

impl Printout {
    fn with(mut self, piece: Piece) -> Printout {
        self.pieces.push(piece);
        self
    }

    /// What a reader should know first, if anything.
    pub fn note(note: Option<&str>) -> Printout {
        note.map_or_else(Printout::default, |note| Printout::default().aside(note))
    }

    pub fn heading(self, title: &str) -> Printout {
        self.caption(paint(HEADING, title))
    }

    /// A heading that has colours of its own.
    pub fn caption(self, line: String) -> Printout {
        self.with(Piece::Heading(line + "\n"))
    }

    pub fn line(self, line: String) -> Printout {
        self.with(Piece::Prose(line + "\n"))
    }

    /// A line that is about the view, and not part of it.
    pub fn aside(self, line: &str) -> Printout {
        self.line(paint(FAINT, line))
    }

    pub fn listing(self, lines: String) -> Printout {
        if lines.is_empty() {
            return self;
        }
        self.with(Piece::Listing(lines))
    }

    /// A table without rows is left out.
    pub fn table(self, table: Table) -> Printout {
        if table.rows.is_empty() {
            return self;
        }
        self.with(Piece::Table(table))
    }

    /// A table whose columns explain themselves on a terminal, which gets no header.
    pub fn bare_table(self, mut table: Table) -> Printout {
        let header = std::mem::take(&mut table.header);
        let text = table.to_string();
        table.header = header;
        self.recast_table(table, text)
    }

    pub fn recast_table(self, table: Table, text: String) -> Printout {
        if table.rows.is_empty() {
            return self;
        }
        self.with(Piece::Recast { table, text })
    }

    pub fn then(mut self, next: Printout) -> Printout {
        self.pieces.extend(next.pieces);
        self
    }

    /// Puts an empty line between the parts that are not empty.
    pub fn paragraphs(parts: impl IntoIterator<Item = Printout>) -> Printout {
        let mut whole = Printout::default();
        for part in parts {
            if !whole.pieces.is_empty() && !part.pieces.is_empty() {
                whole.pieces.push(Piece::EmptyLine);
            }
            whole.pieces.extend(part.pieces);
        }
        whole
    }

    /// With a terminal's colours.
    pub fn into_text(self) -> String {
        let text = |piece| match piece {
            Piece::Heading(text)
            | Piece::Prose(text)
            | Piece::Listing(text)
            | Piece::Recast { text, .. } => text,
            Piece::Table(table) => table.to_string(),
            Piece::EmptyLine => "\n".into(),
        };
        self.pieces.into_iter().map(text).collect()
    }

    pub fn into_markup(self, write: fn(&Block) -> String) -> String {
        let plain = |text: &str| strip_str(text).to_string();
        let mut written = Vec::new();
        for piece in self.pieces {
            let block = match piece {
                Piece::Heading(line) => Block::Heading(plain(&line).trim().into()),
                Piece::Prose(line) => Block::Text(plain(&line).trim().into()),
                Piece::Listing(text) => {
                    Block::Lines(plain(&text).lines().map(String::from).collect())
                }
                Piece::Table(table) | Piece::Recast { table, .. } => Block::Table(table),
                Piece::EmptyLine => continue,
            };
            written.push(write(&block));
        }
        written.join("\n")
    }
}
