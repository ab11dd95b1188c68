//! Finds where some bytes of a value already lie, by following them back through the operations that only move them.
//!
//! The IR holds a vector of eight bytes as an `f64`, and has no operations on halves or on single lanes. So it is full of
//! moves that an instruction which reads a part of a register can do without.
//!
//! ```text
//! t1 = extract.f64.1(a)
//! t2 = from_scalar.f64(t1)                       the lower half of t2 is the upper half of a
//! t3 = extract.i16.5(b)
//! t4 = splat.i16(t3)                             each lane of t4 is lane 5 of b
//! r = arm.smull.4h(t2, t4)            →          smull2 r.4s, a.8h, b.h[5]
//! ```
//!
//! A search takes a bounded number of steps.

use super::Selector;
use limpide_ir::arm::Arrangement;
use limpide_ir::{Conversion, Inst, Intrinsic, Operand, Type, VectorBytes, VectorOp, ZERO_BYTE};

const MAX_STEPS: usize = 8;

/// Some bytes of a vector or a scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BytePlace {
    pub value: Operand,
    pub offset: u8,
}

impl BytePlace {
    pub fn start_of(value: Operand) -> BytePlace {
        BytePlace { value, offset: 0 }
    }

    pub fn lane_of(value: Operand, lane: Type, index: u8) -> BytePlace {
        let offset = index * lane.bytes() as u8;
        BytePlace { value, offset }
    }

    /// The number of the lane that starts here.
    pub fn index(self, lane: Type) -> u8 {
        self.offset / lane.bytes() as u8
    }
}

/// The first source of `size` bytes of a shuffle, if they are one aligned piece of an operand.
fn start_of_piece(sources: &[u8], offset: u8, size: u8) -> Option<u8> {
    let taken = &sources[usize::from(offset)..usize::from(offset + size)];
    let first = taken[0];
    let is_aligned = first != ZERO_BYTE && first.is_multiple_of(size);
    (is_aligned && taken.iter().copied().eq(first..first + size)).then_some(first)
}

impl<'a> Selector<'a> {
    /// The generic operation that defines an operand, and its arguments.
    pub(super) fn vector_definition(&self, operand: Operand) -> Option<(VectorOp, &'a [Operand])> {
        match self.build.definition(operand)? {
            Inst::Intrinsic(call) if let Intrinsic::Vector(op, _) = call.op => {
                Some((op, &call.args))
            }
            _ => None,
        }
    }

    pub(super) fn constant_bytes(&self, operand: Operand) -> Option<VectorBytes> {
        match self.vector_definition(operand)? {
            (VectorOp::Constant(bytes), _) => Some(bytes),
            _ => None,
        }
    }

    /// Where `size` bytes were one operation earlier. Every offset is a multiple of the size.
    fn earlier_place(&self, place: BytePlace, size: u8) -> Option<BytePlace> {
        let offset = place.offset;
        let at = |value, offset| Some(BytePlace { value, offset });
        let holds = |ty: Type| u32::from(offset + size) <= ty.bytes();
        match *self.build.definition(place.value)? {
            Inst::Copy { value, .. } => return at(value, offset),
            Inst::Convert {
                op, from, value, ..
            } => {
                use Conversion::*;
                let keeps_bytes =
                    matches!(op, Bitcast | SignExtend | ZeroExtend | Truncate) && holds(from);
                return at(value, offset).filter(|_| keeps_bytes);
            }
            _ => {}
        }
        let (op, args) = self.vector_definition(place.value)?;
        match op {
            VectorOp::FromScalar(lane) if holds(lane) => at(args[0], offset),
            VectorOp::Extract(lane, index) if holds(lane) => {
                at(args[0], index * lane.bytes() as u8 + offset)
            }
            VectorOp::Splat(lane) if u32::from(size) <= lane.bytes() => {
                at(args[0], offset % lane.bytes() as u8)
            }
            VectorOp::Insert(lane, index) => {
                let lane_size = lane.bytes() as u8;
                let start = index * lane_size;
                if offset + size <= start || start + lane_size <= offset {
                    at(args[0], offset)
                } else if size <= lane_size {
                    at(args[1], offset - start)
                } else {
                    None
                }
            }
            VectorOp::Shuffle(sources) => {
                let first = start_of_piece(&sources, offset, size)?;
                let value = args[usize::from(first / 16)];
                // A lookup absorbs the shuffle that feeds it, which asking for that one's half would undo.
                let mixes_other_half = size == 8 && {
                    let other = 8 - offset;
                    sources[usize::from(other)] != ZERO_BYTE
                        && start_of_piece(&sources, other, 8).is_none()
                };
                if mixes_other_half
                    && matches!(
                        self.vector_definition(value),
                        Some((VectorOp::Shuffle(_), _))
                    )
                {
                    return None;
                }
                at(value, first % 16)
            }
            _ => None,
        }
    }

    /// The places of `size` bytes, from this one backwards.
    fn places(&self, start: BytePlace, size: u8) -> impl Iterator<Item = BytePlace> {
        std::iter::successors(Some(start), move |&place| self.earlier_place(place, size))
            .take(MAX_STEPS)
    }

    fn is_in_vector_register(&self, operand: Operand) -> bool {
        match operand {
            Operand::Var(var) => !self.build.func.type_of(var).is_int(),
            _ => matches!(operand, Operand::F32(_) | Operand::F64(_)),
        }
    }

    /// The earliest place of a lane in a vector register.
    pub(super) fn lane_place(&self, start: BytePlace, lane: Type) -> Option<BytePlace> {
        let places = self.places(start, lane.bytes() as u8);
        places
            .filter(|place| self.is_in_vector_register(place.value))
            .last()
    }

    /// The earliest value in a vector register that starts with the same `size` bytes.
    pub(super) fn with_same_start(&self, operand: Operand, size: u8) -> Operand {
        let places = self.places(BytePlace::start_of(operand), size);
        let suits =
            |place: &BytePlace| place.offset == 0 && self.is_in_vector_register(place.value);
        places
            .filter(suits)
            .last()
            .map_or(operand, |place| place.value)
    }

    /// The instruction that computes the first `size` bytes of an operand, if nothing else needs it or the moves after it.
    pub(super) fn sole_source(&self, operand: Operand, size: u8) -> Option<&'a Inst> {
        let mut source = None;
        for place in self.places(BytePlace::start_of(operand), size) {
            source = Some(self.build.sole_definition(place.value)?).filter(|_| place.offset == 0);
        }
        source
    }

    /// The vector whose upper half is the operand's lower half.
    pub(super) fn as_upper_half(&self, operand: Operand) -> Option<Operand> {
        let place = self.lane_place(BytePlace::start_of(operand), Type::I64)?;
        (place.offset == 8).then_some(place.value)
    }

    /// Whether a vector was made from a scalar or by an instruction on its lower half, and only that half changed since.
    pub(super) fn has_clear_upper_half(&self, vector: Operand) -> bool {
        let upper = BytePlace {
            value: vector,
            offset: 8,
        };
        let origin = self.places(upper, 8).last().unwrap_or(upper);
        let Some(inst) = self
            .build
            .definition(origin.value)
            .filter(|_| origin.offset == 8)
        else {
            return false;
        };
        match self.tile_of(inst) {
            Some(tile) => tile.result().is_some_and(|result| result.bytes() <= 8),
            None => matches!(
                self.vector_definition(origin.value),
                Some((VectorOp::FromScalar(_), _))
            ),
        }
    }

    /// The one lane that is in all the lanes of an arrangement.
    pub(super) fn as_repeated_lane(
        &self,
        operand: Operand,
        arrangement: Arrangement,
    ) -> Option<BytePlace> {
        let lane = arrangement.lane();
        let place_of = |index| self.lane_place(BytePlace::lane_of(operand, lane, index), lane);
        let first = place_of(0)?;
        let count = arrangement.bytes() >> arrangement.size;
        let is_repeated = count > 1 && (1..count).all(|index| place_of(index) == Some(first));
        is_repeated.then_some(first)
    }

    /// The vector that a scalar of four or eight bytes was taken from, if it was the lowest lane.
    pub(in super::super) fn as_lowest_lane(&self, scalar: Operand, ty: Type) -> Option<Operand> {
        if !matches!(ty.bytes(), 4 | 8)
            || !matches!(self.vector_definition(scalar)?.0, VectorOp::Extract(..))
        {
            return None;
        }
        let vector = self.with_same_start(scalar, ty.bytes() as u8);
        (vector != scalar).then_some(vector)
    }
}
