//! Branch relaxation: gives each branch its short form, unless its target is out of that form's reach.
//!
//! The code is first laid out as a *draft*, in which every branch is short. A branch that does not reach grows, which
//! moves all that follows it, and may push other branches out of reach:
//!
//! ```text
//!     draft                       round 1                     round 2
//!       0: jne L1  (2 bytes)        0: jne L1  (2 bytes)        0: jne L1  (6 bytes)
//!       2: jmp L2  (2 bytes)        2: jmp L2  (5 bytes)        6: jmp L2  (5 bytes)
//!     128: L1:                    131: L1:                    135: L1:
//!     900: L2:                    903: L2:                    907: L2:
//! ```
//!
//! Branches only grow, so the rounds end (Szymanski, "Assembling code for machines with span-dependent instructions",
//! 1978). After [`MAX_ROUNDS`] all of them grow, which keeps the cost linear. The padding of an alignment is worked out
//! anew in each round.

use crate::code::Label;
use index_vec::IndexVec;

const MAX_ROUNDS: usize = 12;

/// What relaxation must know of a processor's branches.
pub trait RelaxableBranch: Copy {
    /// The length of a short branch. An alignment takes as much room in the draft.
    const SHORT_LENGTH: u32;

    fn target(self) -> Label;

    /// Whether the short form reaches so far from its own first byte.
    fn reaches(self, distance: i64) -> bool;

    fn long_length(self) -> u32;
}

/// Padding up to a multiple of `1 << log2`, unless that takes more than `max_skip` bytes.
#[derive(Clone, Copy)]
pub struct Alignment {
    pub log2: u8,
    pub max_skip: u8,
}

impl Alignment {
    pub fn padding_at(self, offset: u32) -> u32 {
        let padding = offset.wrapping_neg() % (1 << self.log2);
        if padding <= self.max_skip.into() {
            padding
        } else {
            0
        }
    }
}

#[derive(Clone, Copy)]
pub enum SpanKind<B> {
    Branch(B),
    Align(Alignment),
}

/// A part of the code whose length depends on where things end up.
#[derive(Clone, Copy)]
pub struct VariableSpan<B> {
    /// In the draft.
    pub offset: u32,
    pub kind: SpanKind<B>,
    pub length: u32,
}

/// The variable spans of one function. Its memory is reused for the next.
pub struct Relaxation<B> {
    spans: Vec<VariableSpan<B>>,
    /// For each label, how many spans come before it.
    spans_before: IndexVec<Label, u32>,
    /// `growth[n]` is how much the first `n` spans have grown together.
    growth: Vec<i32>,
}

impl<B> Default for Relaxation<B> {
    fn default() -> Self {
        Relaxation {
            spans: Vec::new(),
            spans_before: IndexVec::new(),
            growth: Vec::new(),
        }
    }
}

impl<B: RelaxableBranch> Relaxation<B> {
    pub fn clear(&mut self) {
        self.spans.clear();
        self.spans_before.clear();
    }

    pub fn spans(&self) -> &[VariableSpan<B>] {
        &self.spans
    }

    /// Spans and labels are added in the order of the draft.
    #[inline]
    pub fn add_span(&mut self, offset: u32, kind: SpanKind<B>) {
        self.spans.push(VariableSpan {
            offset,
            kind,
            length: B::SHORT_LENGTH,
        });
    }

    /// Adds one of the `label_count` labels that exist so far.
    #[inline]
    pub fn add_label(&mut self, label: Label, label_count: usize) {
        if self.spans_before.len() <= label.index() {
            self.spans_before.resize(label_count, 0);
        }
        self.spans_before[label] = self.spans.len() as u32;
    }

    /// Makes room for code that has been put before the whole draft.
    pub fn shift(&mut self, bytes: u32) {
        for span in &mut self.spans {
            span.offset += bytes;
        }
    }

    /// Gives the long form to each branch for which `is_far` holds, given its offset and its target.
    pub fn lengthen(&mut self, is_far: impl Fn(u32, Label) -> bool) {
        for span in &mut self.spans {
            if let SpanKind::Branch(branch) = span.kind
                && is_far(span.offset, branch.target())
            {
                span.length = branch.long_length();
            }
        }
    }

    /// Settles the length of every span, and moves `labels` from their offsets in the draft to their final ones.
    pub fn settle(&mut self, labels: &mut IndexVec<Label, u32>) {
        for round in 0.. {
            self.measure();
            if !self.grow_branches(labels, round) {
                break;
            }
        }
        for (offset, &before) in labels.iter_mut().zip(&self.spans_before) {
            *offset = offset.wrapping_add_signed(self.growth[before as usize]);
        }
    }

    /// Pads the alignments for the present lengths of the branches, and fills in `growth`.
    fn measure(&mut self) {
        let mut total = 0;
        self.growth.clear();
        self.growth.push(0);
        for span in &mut self.spans {
            if let SpanKind::Align(alignment) = span.kind {
                span.length = alignment.padding_at(span.offset.wrapping_add_signed(total));
            }
            total += span.length as i32 - B::SHORT_LENGTH as i32;
            self.growth.push(total);
        }
    }

    /// Lengthens the short branches that do not reach, and tells whether there were any.
    fn grow_branches(&mut self, labels: &IndexVec<Label, u32>, round: usize) -> bool {
        let mut has_grown = false;
        for (span, &growth_before) in self.spans.iter_mut().zip(&self.growth) {
            if let SpanKind::Branch(branch) = span.kind
                && span.length == B::SHORT_LENGTH
            {
                let label = branch.target();
                let growth_before_target = self.growth[self.spans_before[label] as usize];
                let target = i64::from(labels[label]) + i64::from(growth_before_target);
                let start = i64::from(span.offset) + i64::from(growth_before);
                if !branch.reaches(target - start) || round >= MAX_ROUNDS {
                    span.length = branch.long_length();
                    has_grown = true;
                }
            }
        }
        has_grown
    }

    /// How much longer the settled code is than the draft.
    pub fn total_growth(&self) -> i32 {
        self.growth[self.spans.len()]
    }

    /// Moves rising offsets from the draft to the settled code.
    pub fn move_offsets<'a>(&self, offsets: impl Iterator<Item = &'a mut u32>) {
        let mut before = 0;
        for offset in offsets {
            while before < self.spans.len() && self.spans[before].offset < *offset {
                before += 1;
            }
            *offset = offset.wrapping_add_signed(self.growth[before]);
        }
    }
}
