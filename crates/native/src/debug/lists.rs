//! Joins the ranges of the pieces of each variable into its *location list*.
//!
//! ```text
//! p.x    |---- edi ----|                    0 to 4     x in edi
//! p.y           |---- esi ----|             4 to 8     x in edi, y in esi
//!        0      4      8      12            8 to 12    y in esi
//! ```
//!
//! A debugger asks only within the variable's scope, so what lies outside is dropped, or filled in if that joins two
//! entries. The cost is that of sorting the pieces, and the ranges of variables that have several.

use super::expressions::address_term;
use super::recipes::{PieceId, Recipes, WORD_BYTES};
use crate::code::FunctionCode;
use index_vec::IndexVec;
use limpide_ir::debug::code::{
    CodePoint, CodeRange, DebugCode, FramePlace, LocationEntry, PieceLocation, Storage, Term,
    VariableCode,
};
use limpide_ir::debug::{HomePlace, Piece, Records};
use limpide_source::Span;
use smallvec::SmallVec;
use std::ops::Range;

/// Past this many ranges for all homes together, the stretches without a frame are taken for one.
const MAX_HOME_RANGES: usize = 1 << 16;

#[derive(Clone, Copy)]
struct PieceRange {
    piece: Piece,
    start: CodePoint,
    end: CodePoint,
    storage: Storage,
}

/// The ranges of one piece are chained, from the latest to the first.
struct ChainedRange {
    range: Range<CodePoint>,
    storage: Storage,
    previous: u32,
}

struct ListedPiece {
    piece: Piece,
    /// An index into [`ListWriter::ranges`], or [`NO_RANGE`].
    latest: u32,
}

const NO_RANGE: u32 = u32::MAX;

pub struct ListWriter<'a> {
    /// It has its scopes already.
    pub out: &'a mut DebugCode,
    /// Those that the ranges' storage refers to.
    pub terms: Vec<Term>,
    /// Those of the recipes, and then those with homes.
    pieces: IndexVec<PieceId, ListedPiece>,
    ranges: Vec<ChainedRange>,
    frameless: Vec<Range<CodePoint>>,
    is_text: bool,
    whole: Range<CodePoint>,
}

impl<'a> ListWriter<'a> {
    pub fn new(code: &FunctionCode, out: &'a mut DebugCode) -> Self {
        ListWriter {
            out,
            terms: Vec::new(),
            pieces: IndexVec::new(),
            ranges: Vec::new(),
            frameless: Vec::new(),
            is_text: code.is_text,
            whole: CodePoint::at(0)..CodePoint::at(code.end()),
        }
    }

    /// Must come before any other piece is added, so that these keep their numbers.
    pub fn add_tracked_pieces(&mut self, recipes: &Recipes) {
        self.pieces.reserve(recipes.pieces.len());
        for tracked in &recipes.pieces {
            self.add_piece(tracked.piece);
        }
        self.ranges.reserve(recipes.bindings.len());
    }

    pub fn add_piece(&mut self, piece: Piece) -> PieceId {
        let latest = NO_RANGE;
        self.pieces.push(ListedPiece { piece, latest })
    }

    /// The ranges of a piece must be added in order.
    pub fn add(&mut self, piece: PieceId, range: Range<CodePoint>, storage: Storage) {
        // In machine code, the address after an offset is just the next offset.
        let settled = |point: CodePoint| match point.is_inside && !self.is_text {
            true => CodePoint::at(point.offset + 1),
            false => point,
        };
        let start = settled(range.start);
        let end = settled(range.end);
        if start < end {
            let index = self.ranges.len() as u32;
            self.ranges.push(ChainedRange {
                range: start..end,
                storage,
                previous: std::mem::replace(&mut self.pieces[piece].latest, index),
            });
        }
    }

    /// No slot can be found in this range. It must lie after those noted before.
    pub fn note_frame_gone(&mut self, range: Range<CodePoint>) {
        self.frameless.push(range);
    }

    /// Adds the pieces that never leave their slots.
    pub fn add_homes(&mut self, records: &Records, slots: &[Option<FramePlace>]) {
        let mut gaps = std::mem::take(&mut self.frameless);
        if records.homes.len() * gaps.len() > MAX_HOME_RANGES {
            gaps[0].end = gaps[gaps.len() - 1].end;
            gaps.truncate(1);
        }
        gaps.push(self.whole.end..self.whole.end);
        for home in &records.homes {
            let first = self.terms.len();
            match home.place {
                HomePlace::Slot(slot, offset) if let Some(place) = slots[slot.index()] => {
                    self.terms.push(address_term(place, offset));
                }
                HomePlace::Indirect(slot) if let Some(place) = slots[slot.index()] => {
                    self.terms
                        .extend([address_term(place, 0), Term::Load(WORD_BYTES as u8)]);
                }
                _ => continue,
            }
            let storage = Storage::Memory(Span::new(first, self.terms.len()));
            let piece = self.add_piece(home.piece);
            let mut start = self.whole.start;
            for gap in &gaps {
                self.add(piece, start..gap.start, storage);
                start = gap.end;
            }
        }
    }

    pub fn finish(mut self) {
        let mut pieces = std::mem::take(&mut self.pieces).raw;
        pieces.retain(|it| it.latest != NO_RANGE);
        pieces.sort_unstable_by_key(|it| it.piece.variable);
        self.out.entries.reserve(self.ranges.len());
        self.out.pieces.reserve(self.ranges.len());
        let mut ranges = Vec::new();
        let mut present = Vec::new();
        for of_variable in pieces.chunk_by(|one, next| one.piece.variable == next.piece.variable) {
            let variable = of_variable[0].piece.variable;
            let scopes = &self.out.scopes;
            let Ok(index) = scopes.binary_search_by_key(&variable.scope(), |it| it.scope) else {
                continue;
            };
            let list = OpenList {
                scope: scopes[index].ranges,
                first_entry: self.out.entries.len(),
            };
            self.gather_ranges(of_variable, &mut ranges);
            if of_variable.len() == 1 {
                self.list_in_scope(list, &ranges);
            } else {
                ranges.sort_unstable_by_key(|range| (range.start, range.piece.offset));
                self.sweep(list, &ranges, &mut present);
            }
            let entries = Span::new(list.first_entry, self.out.entries.len());
            if !entries.is_empty() {
                self.out.variables.push(VariableCode { variable, entries });
            }
        }
    }

    /// Fills `ranges` with those of the pieces. Those of each are in order.
    fn gather_ranges(&self, pieces: &[ListedPiece], ranges: &mut Vec<PieceRange>) {
        ranges.clear();
        for &ListedPiece { piece, mut latest } in pieces {
            while let Some(chained) = self.ranges.get(latest as usize) {
                ranges.push(PieceRange {
                    piece,
                    start: chained.range.start,
                    end: chained.range.end,
                    storage: chained.storage,
                });
                latest = chained.previous;
            }
        }
        ranges.reverse();
    }

    /// Makes an entry for each range of a variable's only piece.
    fn list_in_scope(&mut self, list: OpenList, ranges: &[PieceRange]) {
        for range in ranges {
            if self.is_in_scope(list, range.start..range.end) {
                self.add_entry(list, range.start..range.end, std::slice::from_ref(range));
            }
        }
    }

    /// Makes an entry for each stretch in which no range starts or ends.
    fn sweep(&mut self, list: OpenList, mut ranges: &[PieceRange], present: &mut Vec<PieceRange>) {
        let mut start = self.whole.start;
        loop {
            present.retain(|range| range.end > start);
            while let [range, later @ ..] = ranges
                && range.start <= start
            {
                let place = present.partition_point(|it| it.piece.offset < range.piece.offset);
                present.insert(place, *range);
                ranges = later;
            }
            let ends = present.iter().map(|range| range.end);
            let Some(end) = ends.chain(ranges.first().map(|next| next.start)).min() else {
                return;
            };
            if !present.is_empty() && self.is_in_scope(list, start..end) {
                let joined = self.join_neighbours(present);
                self.add_entry(list, start..end, &joined);
            }
            start = end;
        }
    }

    /// Pieces that lie side by side in memory become one, so that a debugger can take its address.
    fn join_neighbours(&self, present: &[PieceRange]) -> SmallVec<[PieceRange; 4]> {
        let mut joined: SmallVec<[PieceRange; 4]> = SmallVec::new();
        for next in present {
            match joined.last_mut() {
                Some(last) if self.lies_just_after(last, next) => {
                    last.piece.size += next.piece.size
                }
                _ => joined.push(*next),
            }
        }
        joined
    }

    fn lies_just_after(&self, first: &PieceRange, second: &PieceRange) -> bool {
        let (Storage::Memory(lower), Storage::Memory(upper)) = (first.storage, second.storage)
        else {
            return false;
        };
        let size = i64::from(first.piece.size);
        let following = match self.terms[lower.range()] {
            [Term::Frame(offset)] => Term::Frame(offset + size),
            [Term::Register(base, offset)] => Term::Register(base, offset.wrapping_add(size)),
            _ => return false,
        };
        first.piece.end() == second.piece.offset && self.terms[upper.range()] == [following]
    }

    /// Whether some of a range lies in the variable's scope.
    fn is_in_scope(&self, list: OpenList, range: Range<CodePoint>) -> bool {
        let scope: &[CodeRange] = &self.out.ranges[list.scope.range()];
        let first = scope.partition_point(|it| CodePoint::at(it.end) <= range.start);
        range.start < range.end
            && scope
                .get(first)
                .is_some_and(|it| CodePoint::at(it.start) < range.end)
    }

    fn add_entry(&mut self, list: OpenList, range: Range<CodePoint>, present: &[PieceRange]) {
        if let Some(last) = self.out.entries[list.first_entry..].last()
            && self.is_repeated(&self.out.pieces[last.pieces.range()], present)
            && !self.is_in_scope(list, last.end..range.start)
        {
            let last = self.out.entries.len() - 1;
            self.out.entries[last].end = range.end;
            return;
        }
        let first = self.out.pieces.len();
        for &PieceRange { piece, storage, .. } in present {
            let storage = match storage {
                Storage::Memory(terms) => Storage::Memory(self.keep(terms)),
                Storage::Value(terms) => Storage::Value(self.keep(terms)),
                Storage::Register(_) | Storage::PointerInto(..) => storage,
            };
            self.out.pieces.push(PieceLocation {
                offset: piece.offset,
                size: piece.size,
                is_whole: piece.is_whole,
                storage,
            });
        }
        self.out.entries.push(LocationEntry {
            start: range.start,
            end: range.end,
            pieces: Span::new(first, self.out.pieces.len()),
        });
    }

    fn keep(&mut self, terms: Span) -> Span {
        let first = self.out.terms.len();
        self.out.terms.extend_from_slice(&self.terms[terms.range()]);
        Span::new(first, self.out.terms.len())
    }

    fn is_repeated(&self, written: &[PieceLocation], present: &[PieceRange]) -> bool {
        let is_same = |(written, present): (&PieceLocation, &PieceRange)| {
            let is_in_same_place = match (written.storage, present.storage) {
                (Storage::Memory(one), Storage::Memory(other))
                | (Storage::Value(one), Storage::Value(other)) => {
                    self.out.terms[one.range()] == self.terms[other.range()]
                }
                (one, other) => one == other,
            };
            written.offset == present.piece.offset
                && written.size == present.piece.size
                && is_in_same_place
        };
        written.len() == present.len() && written.iter().zip(present).all(is_same)
    }
}

/// The list that is being written.
#[derive(Clone, Copy)]
struct OpenList {
    /// The ranges of the variable's scope.
    scope: Span,
    first_entry: usize,
}
