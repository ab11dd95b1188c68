//! A function whose code goes to two sections, after [hot and cold splitting](crate::machine::partition).
//!
//! It still has one body, so that one number names each place in it. A gap lies between the parts, and is not written
//! to the object. Without it, an offset could mean the end of one part or the start of the other.
//!
//! ```text
//!     0            hot end    cold start          end
//!     |---- f ----------|  gap  |---- f.cold -------|
//! ```
//!
//! A jump between the parts is left to the linker, and each part gets its own rules for unwinding.

use crate::buffer::Buffer;
use crate::code::{CodeRelocation, CodeSymbol, FunctionCode, Label, Mark, Unwind};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartKind {
    /// All of a function that is not split, too.
    Hot,
    Cold,
}

/// A stretch of a function's body that goes into one section.
#[derive(Clone, Copy, Debug)]
pub struct CodePart {
    pub kind: PartKind,
    pub start: u32,
    pub end: u32,
    /// By this the other part's relocations name its start.
    pub label: Option<Label>,
}

impl CodePart {
    /// Its end counts too.
    pub fn holds(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn size(self) -> u32 {
        self.end - self.start
    }
}

/// Where a function is split, while it is being written.
#[derive(Clone, Copy)]
pub struct PartLabels {
    /// It is never placed, and so stays at offset 0.
    hot_start: Label,
    pub hot_end: Label,
    pub cold_start: Label,
}

impl Buffer {
    /// The caller must place the two labels around the gap.
    pub(crate) fn split(&mut self) -> PartLabels {
        let labels = PartLabels {
            hot_start: self.new_label(),
            hot_end: self.new_label(),
            cold_start: self.new_label(),
        };
        self.part_labels = Some(labels);
        labels
    }

    /// The start of the part in which `target` lies, if a jump from `offset` to there leaves its own.
    #[inline]
    pub(crate) fn other_part(&self, offset: u32, target: Label) -> Option<Label> {
        let labels = self.part_labels?;
        let cold_start = self.labels[labels.cold_start];
        match (offset >= cold_start, self.labels[target] >= cold_start) {
            (false, true) => Some(labels.cold_start),
            (true, false) => Some(labels.hot_start),
            _ => None,
        }
    }

    /// The relocation for a field at `offset` that leads to `target`, if that lies in the other part.
    #[inline]
    pub(crate) fn crossing(&self, offset: u32, kind: u32, target: Label) -> Option<CodeRelocation> {
        let part = self.other_part(offset, target)?;
        Some(CodeRelocation {
            offset,
            kind,
            symbol: CodeSymbol::Label(self.function(), part),
            addend: (self.labels[target] - self.labels[part]).into(),
        })
    }

    /// Completes the marks and relocations of a function that is split, and gives its parts.
    pub(crate) fn finish_parts(&mut self) -> Option<Box<[CodePart; 2]>> {
        let labels = self.part_labels.take()?;
        let cold_start = self.labels[labels.cold_start];
        self.relocations.sort_by_key(|field| field.offset);

        let first_cold = self.marks.partition_point(|&(at, _)| at < cold_start);
        let rules = rules_in_force(&self.marks[..first_cold]).into_iter();
        let opening = std::iter::once(Mark::ColdPart).chain(rules.map(Mark::Unwind));
        let placed = opening.map(|mark| (cold_start, mark));
        self.marks.splice(first_cold..first_cold, placed);

        // Text has its own label at each target.
        let name = |label| (!self.is_text).then_some(label);
        let hot = CodePart {
            kind: PartKind::Hot,
            start: 0,
            end: self.labels[labels.hot_end],
            label: name(labels.hot_start),
        };
        let cold = CodePart {
            kind: PartKind::Cold,
            start: cold_start,
            end: self.offset(),
            label: name(labels.cold_start),
        };
        Some(Box::new([hot, cold]))
    }
}

/// What an unwinder must be told to get from a function's entry to the end of these marks: all but the epilogues.
fn rules_in_force(marks: &[(u32, Mark)]) -> Vec<Unwind> {
    let mut rules = Vec::new();
    let mut remembered = Vec::new();
    for &(_, mark) in marks {
        match mark {
            Mark::Unwind(Unwind::Remember) => remembered.push(rules.len()),
            Mark::Unwind(Unwind::Recall) => {
                rules.truncate(remembered.pop().expect("the rules were remembered"));
            }
            Mark::Unwind(rule) => rules.push(rule),
            _ => {}
        }
    }
    rules
}

impl FunctionCode {
    #[inline]
    pub(crate) fn hot_part(&self) -> CodePart {
        let whole = CodePart {
            kind: PartKind::Hot,
            start: 0,
            end: self.end(),
            label: None,
        };
        self.parts.as_deref().map_or(whole, |&[hot, _]| hot)
    }

    #[inline]
    pub(crate) fn cold_part(&self) -> Option<CodePart> {
        self.parts.as_deref().map(|&[_, cold]| cold)
    }

    /// The offsets between the parts.
    pub(crate) fn gap(&self) -> Option<Range<u32>> {
        self.parts.as_deref().map(|[hot, cold]| hot.end..cold.start)
    }

    pub(crate) fn part_at(&self, offset: u32) -> CodePart {
        let cold = self.cold_part().filter(|cold| cold.holds(offset));
        cold.unwrap_or_else(|| self.hot_part())
    }
}
