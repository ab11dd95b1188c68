//! Shuffles: one of the fixed permutations or a move of a lane if any fits, and otherwise a lookup in a table of bytes.
//!
//! A table may have four vectors, so a lookup absorbs the shuffles that feed it. That is how every third element is
//! picked from three vectors:
//!
//! ```text
//! t = shuffle(a, b);  r = shuffle(t, c)       →       tbl r, {a, b, c}, indices
//! ```

use super::Selector;
use super::tiles::Tile;
use crate::aarch64::forms::Form;
use crate::reg::Reg;
use limpide_ir::arm::{A64Opcode, ShuffledByte, fixed_permutation};
use limpide_ir::{Operand, Type, VectorOp};
use smallvec::SmallVec;

const LOOKUPS: [A64Opcode; 4] = [
    A64Opcode::Tbl,
    A64Opcode::TblTwo,
    A64Opcode::TblThree,
    A64Opcode::TblFour,
];
const LANES: [Type; 4] = [Type::I64, Type::I32, Type::I16, Type::I8];

/// A shuffle of any number of vectors, each of which it reads and has only once.
struct WideShuffle {
    sources: SmallVec<[Operand; 4]>,
    bytes: [ShuffledByte; 16],
}

impl WideShuffle {
    /// `taken` gives the vector and the index of each byte that is not zero.
    fn new(taken: impl Fn(usize) -> Option<(Operand, u8)>) -> WideShuffle {
        let taken: [_; 16] = std::array::from_fn(taken);
        let mut sources: SmallVec<[Operand; 4]> =
            taken.iter().flatten().map(|&(source, _)| source).collect();
        // In one order, so that the shuffles of the same vectors share a table.
        sources.sort_by_key(|source| source.as_var());
        sources.dedup();
        let number_of = |source| sources.iter().position(|&known| known == source);
        let bytes = taken.map(|byte| ShuffledByte {
            source: byte
                .and_then(|(source, _)| number_of(source))
                .map(|number| number as u8),
            index: byte.map_or(0, |(_, index)| index),
        });
        WideShuffle { sources, bytes }
    }

    fn taken(&self, at: usize) -> Option<(Operand, u8)> {
        let byte = self.bytes[at];
        Some((self.sources[usize::from(byte.source?)], byte.index))
    }

    /// The vector and the lane that lane `at` of the result is, if it is a whole one.
    fn lane(&self, lane: Type, at: u8) -> Option<(Operand, u8)> {
        let size = lane.bytes() as u8;
        let byte_at = |byte: u8| self.taken(usize::from(at * size + byte));
        let (source, first) = byte_at(0)?;
        let is_whole = first % size == 0
            && (1..size).all(|byte| byte_at(byte) == Some((source, first + byte)));
        is_whole.then_some((source, first / size))
    }
}

/// A shuffle that takes no table.
enum ShuffleStep {
    Copy(Operand),
    Permute(Tile),
    /// Keeps the lowest lane of this type, and clears the others.
    KeepLowest(Type),
    Repeat {
        lane: Type,
        index: u8,
    },
    /// Changes one lane of `old`.
    Replace {
        lane: Type,
        old: Operand,
        at: u8,
    },
}

fn single_step(shuffle: &WideShuffle) -> Option<ShuffleStep> {
    const ZEROS: Operand = Operand::F64(0);
    if shuffle.sources.is_empty() {
        return Some(ShuffleStep::Copy(ZEROS));
    }
    for lane in LANES {
        let count = 16 / lane.bytes() as u8;
        let first = shuffle.lane(lane, 0);
        if let Some((source, index)) = first {
            if (0..count).all(|at| shuffle.lane(lane, at) == Some((source, at))) {
                return Some(ShuffleStep::Copy(source));
            }
            if (1..count).all(|at| shuffle.lane(lane, at) == first) {
                return Some(ShuffleStep::Repeat { lane, index });
            }
            if (lane.bytes() as usize..16).all(|at| shuffle.taken(at).is_none()) {
                return Some(ShuffleStep::KeepLowest(lane));
            }
        }
    }
    if let Some(fixed) = fixed_permutation(&shuffle.bytes) {
        let source = |number: Option<u8>| {
            number.map_or(ZEROS, |number| shuffle.sources[usize::from(number)])
        };
        let count = fixed.instruction.row().operands.views.len() - 1;
        return Some(ShuffleStep::Permute(Tile::new(
            fixed.instruction,
            &fixed.operands.map(source)[..count],
        )));
    }
    for lane in LANES {
        for &old in &shuffle.sources {
            let mut changed = (0..16 / lane.bytes() as u8)
                .filter(|&at| shuffle.lane(lane, at) != Some((old, at)));
            if let (Some(at), None) = (changed.next(), changed.next())
                && shuffle.lane(lane, at).is_some()
            {
                return Some(ShuffleStep::Replace { lane, old, at });
            }
        }
    }
    None
}

impl Selector<'_> {
    pub(super) fn shuffle(&mut self, sources: &[u8], args: &[Operand]) -> Reg {
        let shuffle = self.wide_shuffle(sources, args);
        let lane_at = |lane, at| shuffle.lane(lane, at).expect("the step moves a whole lane");
        match single_step(&shuffle) {
            Some(ShuffleStep::Copy(source)) => self.vector_reg(source),
            Some(ShuffleStep::Permute(tile)) => self.select_tile(tile),
            Some(ShuffleStep::KeepLowest(lane)) => {
                let (source, index) = lane_at(lane, 0);
                if index == 0 {
                    return self.lowest_lane(lane, source);
                }
                let src = self.vector_reg(source);
                self.moved(Form::VLaneToFloat, lane, src, index)
            }
            Some(ShuffleStep::Repeat { lane, index }) => {
                let src = self.low_reg(shuffle.sources[0], (index + 1) * lane.bytes() as u8);
                self.moved(Form::VDupLane, lane, src, index)
            }
            Some(ShuffleStep::Replace { lane, old, at }) => {
                let (source, from) = lane_at(lane, at);
                let old = self.vector_reg(old);
                let src = self.vector_reg(source);
                self.with_lane(lane, old, at, src, from)
            }
            None => self.look_up(&self.with_shuffles_absorbed(shuffle)),
        }
    }

    fn wide_shuffle(&self, sources: &[u8], args: &[Operand]) -> WideShuffle {
        let bytes = ShuffledByte::of_shuffle(sources);
        WideShuffle::new(|at| {
            let source = args[usize::from(bytes[at].source?)];
            let index = bytes[at].index;
            let is_zero = self
                .constant_bytes(source)
                .is_some_and(|known| known[usize::from(index)] == 0);
            (!is_zero).then_some((source, index))
        })
    }

    fn with_shuffles_absorbed(&self, mut shuffle: WideShuffle) -> WideShuffle {
        for _ in 1..LOOKUPS.len() {
            let mut wider = shuffle
                .sources
                .iter()
                .filter_map(|&source| self.absorbing(&shuffle, source));
            match wider.find(|wider| wider.sources.len() <= LOOKUPS.len()) {
                Some(wider) => shuffle = wider,
                None => break,
            }
        }
        shuffle
    }

    /// Takes the bytes of one source from where they came, if that is a shuffle which nothing else needs.
    fn absorbing(&self, outer: &WideShuffle, source: Operand) -> Option<WideShuffle> {
        self.build.sole_definition(source)?;
        let (VectorOp::Shuffle(sources), args) = self.vector_definition(source)? else {
            return None;
        };
        let inner = self.wide_shuffle(&sources, args);
        Some(WideShuffle::new(|at| match outer.taken(at)? {
            (from, index) if from == source => inner.taken(index.into()),
            other => Some(other),
        }))
    }

    /// An index beyond the table gives zero.
    fn look_up(&mut self, shuffle: &WideShuffle) -> Reg {
        let mut regs: SmallVec<[Reg; 5]> = shuffle
            .sources
            .iter()
            .map(|&source| self.vector_reg(source))
            .collect();
        let Some(last) = regs.len().checked_sub(1) else {
            return self.constant_lanes(Type::I8, |_| 0);
        };
        regs.push(self.constant_lanes(Type::I8, |at| match shuffle.bytes[at] {
            ShuffledByte {
                source: Some(source),
                index,
            } => (16 * source + index).into(),
            _ => 0xff,
        }));
        self.bytewise(LOOKUPS[last], &regs)
    }
}
