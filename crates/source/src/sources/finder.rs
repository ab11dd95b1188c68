//! Finds the lines of many positions, as debugging information needs.
//!
//! [`Sources::position`] counts newlines for each question, which is best for the few that diagnostics ask. Here a file
//! that is asked about often has the starts of its lines listed, and most answers are found beside the last one.

use super::{FileId, Sources};
use crate::Loc;
use index_vec::{IndexVec, index_vec};
use std::ops::Range;

/// Listing the lines of so many bytes costs about as much as one question.
const BYTES_PER_QUESTION: usize = 512;

/// A place as the user should read it, after `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinePosition {
    pub file: FileId,
    pub line: u32,
    pub byte_column: u32,
}

#[derive(Clone, Default)]
struct FileLines {
    questions: usize,
    /// The offset of each line, and then one past the file's end. Empty until it is worth making.
    starts: Vec<u32>,
}

/// A line that has been found.
struct KnownLine {
    /// From its start, as far as it is known to reach.
    extent: Range<Loc>,
    file: FileId,
    number: u32,
}

pub struct PositionFinder<'a> {
    sources: &'a Sources,
    files: IndexVec<FileId, FileLines>,
    last: Option<KnownLine>,
}

impl<'a> PositionFinder<'a> {
    pub fn new(sources: &'a Sources) -> PositionFinder<'a> {
        PositionFinder {
            sources,
            files: index_vec![FileLines::default(); sources.files.len()],
            last: None,
        }
    }

    /// Agrees with [`Sources::position`].
    pub fn find(&mut self, at: Loc) -> Option<LinePosition> {
        if !self.sources.listed.is_empty() {
            return self.sources.listed_position(at);
        }
        let at = self.sources.expansion_point(at);
        if !self
            .last
            .as_ref()
            .is_some_and(|line| line.extent.contains(&at))
        {
            self.last = self.line_of(at);
        }
        self.last.as_ref().map(|line| LinePosition {
            file: line.file,
            line: line.number,
            byte_column: at.0 - line.extent.start.0 + 1,
        })
    }

    fn line_of(&mut self, at: Loc) -> Option<KnownLine> {
        let inclusion = self.sources.inclusion(at)?;
        let text = self.sources.text(inclusion.file);
        let lines = &mut self.files[inclusion.file];
        lines.questions += 1;
        if lines.questions * BYTES_PER_QUESTION < text.len() || !inclusion.marks.is_empty() {
            let position = self.sources.position(at)?;
            return Some(KnownLine {
                extent: Loc(at.0 + 1 - position.byte_column)..at.plus(1),
                file: position.file,
                number: position.line,
            });
        }
        if lines.starts.is_empty() {
            lines.starts.push(0);
            let ends = memchr::memchr_iter(b'\n', text);
            lines.starts.extend(ends.map(|end| end as u32 + 1));
            lines.starts.push(text.len() as u32 + 1);
        }
        let offset = at.0 - inclusion.start.0;
        let number = lines.starts.partition_point(|&start| start <= offset);
        let start_of = |index: usize| Loc(inclusion.start.0 + lines.starts[index]);
        Some(KnownLine {
            extent: start_of(number - 1)..start_of(number),
            file: inclusion.file,
            number: number as u32,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Text;

    #[test]
    fn answers_are_those_of_the_sources() {
        let mut sources = Sources::default();
        let text = "one\n\ntwo three\n".repeat(200);
        sources.add("plain", Text::new(text.as_bytes()));
        let marked = sources.add("marked", Text::new(text.as_bytes())).unwrap();
        sources.mark_line(marked.plus(5), 70, Some("other"), false);
        let mut finder = PositionFinder::new(&sources);
        let all = 0..=sources.included_bytes;
        for at in all.clone().chain(all.rev().step_by(7)).map(Loc) {
            let expected = sources.position(at).map(|position| LinePosition {
                file: position.file,
                line: position.line,
                byte_column: position.byte_column,
            });
            assert_eq!(finder.find(at), expected, "{at:?}");
        }
    }
}
