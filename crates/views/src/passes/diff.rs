//! The difference between two listings, in hunks with some context.

use imara_diff::{Algorithm, Diff, InternedInput};
use limpide_source::Loc;

const CONTEXT: usize = 2;

pub type Listing = Vec<(String, Loc)>;

#[derive(Clone, PartialEq)]
pub struct Hunk {
    /// The index of its first line in the old listing.
    pub start: usize,
    /// Each line after its sign: a space, `-` or `+`.
    pub lines: Vec<(char, String, Loc)>,
}

pub fn hunks(before: &Listing, after: &Listing) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(before.iter().map(|line| line.0.as_str()));
    input.update_after(after.iter().map(|line| line.0.as_str()));
    let range = |range: std::ops::Range<u32>| range.start as usize..range.end as usize;
    let edits: Vec<_> = Diff::compute(Algorithm::Histogram, &input)
        .hunks()
        .map(|it| (range(it.before), range(it.after)))
        .collect();
    let signed = |sign, lines: &[(String, Loc)]| {
        lines
            .iter()
            .map(|it| (sign, it.0.clone(), it.1))
            .collect::<Vec<_>>()
    };
    let groups = edits.chunk_by(|one, next| next.0.start - one.0.end <= 2 * CONTEXT + 1);
    groups
        .map(|edits| {
            let start = edits[0].0.start.saturating_sub(CONTEXT);
            let mut lines = Vec::new();
            let mut copied = start;
            for (old, new) in edits {
                lines.extend(signed(' ', &before[copied..old.start]));
                lines.extend(signed('-', &before[old.clone()]));
                lines.extend(signed('+', &after[new.clone()]));
                copied = old.end;
            }
            lines.extend(signed(
                ' ',
                &before[copied..before.len().min(copied + CONTEXT)],
            ));
            Hunk { start, lines }
        })
        .collect()
}
