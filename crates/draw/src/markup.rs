//! Headings, text and tables for a terminal, in Markdown and in LaTeX.

use crate::text::{self, BAD, HEADING, paint};
use crate::{Cell, Table};

/// All its strings are plain text. A cell in the style [`BAD`] is a conflict or a failure.
pub enum Block {
    Heading(String),
    Text(String),
    /// Lines whose spacing matters.
    Lines(Vec<String>),
    Table(Table),
}

pub fn terminal(block: &Block) -> String {
    match block {
        Block::Heading(heading) => paint(HEADING, heading) + "\n",
        Block::Text(line) => format!("{}\n", text::printable(line)),
        Block::Lines(lines) => lines
            .iter()
            .map(|line| format!("{}\n", text::printable(line)))
            .collect(),
        Block::Table(table) => table.to_string(),
    }
}

fn columns(table: &Table) -> usize {
    table
        .rows
        .iter()
        .chain([&table.header])
        .map(Vec::len)
        .max()
        .unwrap_or(0)
}

/// Exactly `width` cells.
fn cells(width: usize, row: &[Cell], escape: fn(&str) -> String, bold: [&str; 2]) -> Vec<String> {
    let write = |cell: &Cell| match cell.style == BAD && !cell.text.is_empty() {
        true => format!("{}{}{}", bold[0], escape(&cell.text), bold[1]),
        false => escape(&cell.text),
    };
    (0..width)
        .map(|column| row.get(column).map(write).unwrap_or_default())
        .collect()
}

pub fn markdown(block: &Block) -> String {
    fn escape(text: &str) -> String {
        let escaped = |it: char| {
            "\\`*_[]<>|$&~#"
                .contains(it)
                .then_some('\\')
                .into_iter()
                .chain([it])
        };
        text::printable(text).chars().flat_map(escaped).collect()
    }
    match block {
        Block::Heading(heading) => format!("### {}\n", escape(heading)),
        Block::Text(line) => escape(line) + "\n",
        Block::Lines(lines) => {
            let longest_run = lines
                .iter()
                .flat_map(|line| line.split(|it| it != '`'))
                .map(str::len)
                .max();
            let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
            format!("{fence}\n{}{fence}\n", terminal(block))
        }
        Block::Table(table) => {
            let width = columns(table);
            let line = |row: &Vec<Cell>| {
                format!("| {} |\n", cells(width, row, escape, ["**"; 2]).join(" | "))
            };
            format!(
                "{}{}|\n{}",
                line(&table.header),
                "|---".repeat(width),
                String::from_iter(table.rows.iter().map(line))
            )
        }
    }
}

/// Needs no package.
pub fn latex(block: &Block) -> String {
    fn escape(text: &str) -> String {
        let escaped = |character: char| match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
            '<' | '>' | '|' => format!("${character}$"),
            // After a line's `\\`, these would be read as its argument.
            '[' | '*' => format!("{{{character}}}"),
            '\\' => r"\textbackslash{}".into(),
            '^' | '~' => format!("\\{character}{{}}"),
            'ε' => r"$\varepsilon$".into(),
            'φ' => r"$\phi$".into(),
            '⇒' => r"$\Rightarrow$".into(),
            '→' => r"$\to$".into(),
            '′' => "$'$".into(),
            '∗' => "$*$".into(),
            '·' => r"$\cdot$".into(),
            '•' => r"$\bullet$".into(),
            '∅' => r"$\emptyset$".into(),
            '…' => r"\dots{}".into(),
            '│' | '├' | '└' | '─' => "~".into(),
            other => other.into(),
        };
        text::printable(text)
            .chars()
            .map(escaped)
            .collect::<String>()
            .replace("-$>$", r"$\to$")
    }
    match block {
        Block::Heading(heading) => format!("\\subsection*{{{}}}\n", escape(heading)),
        Block::Text(line) => escape(line) + "\n",
        Block::Lines(lines) => {
            let line =
                |line: &String| format!("\\mbox{{{}}}\\\\\n", escape(line).replace(' ', "~"));
            format!(
                "\\begin{{flushleft}}\\ttfamily\n{}\\end{{flushleft}}\n",
                String::from_iter(lines.iter().map(line))
            )
        }
        Block::Table(table) => {
            let width = columns(table);
            let line = |row: &Vec<Cell>| {
                cells(width, row, escape, ["\\textbf{", "}"]).join(" & ") + " \\\\\n"
            };
            let header = if table.header.is_empty() {
                String::new()
            } else {
                line(&table.header) + "\\hline\n"
            };
            let body: String = table.rows.iter().map(line).collect();
            format!(
                "\\begin{{tabular}}{{{}}}\n{header}{body}\\end{{tabular}}\n",
                "l".repeat(width.max(1))
            )
        }
    }
}
