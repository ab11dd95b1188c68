//! Tables as text, with aligned columns.

use crate::text::{self, HEADING, PLAIN};
use anstyle::Style;
use std::fmt::{self, Display};

/// A wider cell pushes the rest of its row to the right, instead of widening every row.
const WIDEST_COLUMN: usize = 72;

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    pub style: Style,
}

impl Cell {
    pub fn styled(style: Style, text: impl Display) -> Cell {
        Cell {
            text: text.to_string(),
            style,
        }
    }
}

impl<T: Display> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell::styled(PLAIN, text)
    }
}

/// Prints with two spaces between columns, and none at the end of a line. Rows may differ in length.
#[derive(Clone, Default)]
pub struct Table {
    /// Empty for a table without a header.
    pub header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
    indent: usize,
    numeric: Vec<usize>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Display>) -> Table {
        Table {
            header: header
                .into_iter()
                .map(|it| Cell::styled(HEADING, it))
                .collect(),
            ..Table::default()
        }
    }

    pub fn indent(self, indent: usize) -> Table {
        Table { indent, ..self }
    }

    /// Aligns these columns to the right.
    pub fn numeric(self, columns: impl IntoIterator<Item = usize>) -> Table {
        Table {
            numeric: columns.into_iter().collect(),
            ..self
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rows = || {
            Some(&self.header)
                .filter(|header| !header.is_empty())
                .into_iter()
                .chain(&self.rows)
        };
        let mut widths = vec![0; rows().map(Vec::len).max().unwrap_or(0)];
        for (column, cell) in rows().flat_map(|row| row.iter().enumerate()) {
            widths[column] = widths[column].max(text::width(&cell.text).min(WIDEST_COLUMN));
        }
        for row in rows() {
            let mut pending = self.indent;
            for (column, cell) in row
                .iter()
                .enumerate()
                .filter(|&(column, _)| widths[column] > 0)
            {
                let slack = widths[column].saturating_sub(text::width(&cell.text));
                let before = if self.numeric.contains(&column) {
                    slack
                } else {
                    0
                };
                pending += before;
                if !cell.text.is_empty() {
                    write!(
                        out,
                        "{}{}",
                        " ".repeat(std::mem::take(&mut pending)),
                        text::paint(cell.style, &cell.text)
                    )?;
                }
                pending += slack - before + 2;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
