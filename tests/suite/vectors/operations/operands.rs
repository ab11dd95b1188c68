//! Seeded operands for vector operations.

use super::function::ROUNDS;
use fastrand::Rng;
use limpide_ir::{Conversion, LaneOp, Type, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE};
use std::fmt::Write;

/// How many vectors one function may read in a round.
pub const INPUTS: usize = 4;
pub const VECTOR_BYTES: usize = 64;

/// Floats stay clear of what targets disagree on: the bits of a NaN, and conversions out of range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OperandKind {
    Any(Type),
    /// Small counts for integers, and numbers above zero for floats.
    Positive(Type),
    WithNans(Type),
}

impl OperandKind {
    pub fn of(op: VectorOp, index: usize) -> OperandKind {
        use {LaneOp::*, OperandKind::*, VectorOp::*};
        match (op, index) {
            (Lanes(op, _), 1) if op.takes_count() => Positive(Type::I32),
            (Lanes(ShlByLane | UShrByLane | SShrByLane | RotateLeftByLane, lane), 1) => {
                Positive(lane)
            }
            (Lanes(Permute, lane), 1) | (Lanes(FromBits, lane), _) => Any(lane.as_int()),
            (Lanes(Sqrt, lane) | Convert(Conversion::FloatToUnsigned, lane, _), _) => {
                Positive(lane)
            }
            (Lanes(Min | Max, lane) | Compare(_, lane), _) if lane.is_float() => WithNans(lane),
            (Lanes(_, lane) | Compare(_, lane) | Convert(_, lane, _), _) => Any(lane),
            (Splat(lane) | FromScalar(lane) | Insert(lane, _) | Extract(lane, _), _) => Any(lane),
            _ => Positive(Type::F32),
        }
    }

    fn all() -> impl Iterator<Item = OperandKind> {
        let kinds = [
            OperandKind::Any,
            OperandKind::Positive,
            OperandKind::WithNans,
        ];
        kinds.into_iter().flat_map(|kind| Type::SCALARS.map(kind))
    }

    fn lane(self) -> Type {
        let (OperandKind::Any(lane) | OperandKind::Positive(lane) | OperandKind::WithNans(lane)) =
            self;
        lane
    }

    fn integer(self, random: &mut Rng) -> u64 {
        let bits = self.lane().bits();
        let sign = 1u64 << (bits - 1);
        match (self, random.usize(..10)) {
            (OperandKind::Positive(_), 0) => [256, sign, u64::MAX, 1 << 32][random.usize(..4)],
            (OperandKind::Positive(_), 1..4) => random.u64(..70),
            (OperandKind::Positive(_), _) => random.u64(..u64::from(bits).min(16)),
            (_, edge @ 0..6) => [0, 1, u64::MAX, sign, sign - 1, sign >> (bits / 2)][edge],
            _ => random.u64(..),
        }
    }

    fn float(self, random: &mut Rng) -> u64 {
        let number = match (self, random.u8(..6)) {
            (OperandKind::WithNans(_), 0) => f64::NAN,
            (OperandKind::Positive(_), 0..3) => f64::from(random.u32(1..u32::MAX - 256)),
            (OperandKind::Positive(_), _) => random.f64() * 100.0 + 0.01,
            (_, 1 | 2) => f64::from(random.u8(1..6)) / [2.0, -2.0][random.usize(..2)],
            _ => (f64::from(random.i32(..)) + 0.5) / 4096.0,
        };
        match self.lane() {
            Type::F32 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        }
    }
}

/// For each kind, enough vectors for every round. Each round starts one vector further on.
pub struct Pools(Vec<(OperandKind, Vec<u8>)>);

impl Pools {
    pub fn new(random: &mut Rng) -> Pools {
        let mut pools = Vec::new();
        for kind in OperandKind::all() {
            let mut bytes = Vec::new();
            for _ in 0..ROUNDS + INPUTS {
                let lane = kind.lane();
                let value = |_| {
                    if lane.is_int() {
                        kind.integer(random)
                    } else {
                        kind.float(random)
                    }
                };
                bytes.extend_from_slice(&VectorBytes::from_lanes(VectorWidth::V512, lane, value));
            }
            pools.push((kind, bytes));
        }
        Pools(pools)
    }

    /// The number of a kind's pool, and its bytes.
    pub fn find(&self, kind: OperandKind) -> (usize, &[u8]) {
        let number = self.0.iter().position(|pool| pool.0 == kind).unwrap();
        (number, &self.0[number].1)
    }

    pub fn definitions(&self) -> String {
        let mut text = String::new();
        for (number, (_, bytes)) in self.0.iter().enumerate() {
            let escaped: String = bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect();
            writeln!(
                text,
                "data pool_{number} size {} align 64 = \"{escaped}\"",
                bytes.len()
            )
            .unwrap();
        }
        text
    }
}

/// The kinds that some processor has an instruction for, and others.
pub fn shuffle(random: &mut Rng, width: VectorWidth) -> VectorOp {
    let lane = Type::SCALARS[random.usize(..4)];
    let count = width.lanes(lane);
    // Many instructions do the same within each 128 bits.
    let group = [count, VectorWidth::V128.lanes(lane)][random.usize(..2)];
    let start = random.usize(..2) * group / 2;
    let other = random.usize(..2) * count;
    let picks: Vec<_> = (0..count).map(|_| random.usize(..2 * count)).collect();
    let distance = random.isize(-16..16);
    let in_groups = |source: &dyn Fn(usize) -> usize| {
        VectorOp::shuffle(width, lane, |at| at / group * group + source(at % group))
    };
    match random.u8(..12) {
        0 => in_groups(&|at| start + at / 2 + at % 2 * other),
        1 => in_groups(&|at| picks[at] % group),
        2 => in_groups(&|at| picks[at] % group + at / (group / 2) * other),
        3 => in_groups(&|at| (at + picks[0]) % group + (at + picks[0] % group) / group * other),
        4 => VectorOp::shuffle(width, lane, |at| at + picks[at] % 2 * count),
        5 => VectorOp::shuffle(width, lane, |_| picks[0] * start.min(1)),
        6 => VectorOp::shuffle(width, lane, |at| 2 * at + picks[0] % 2),
        7 => VectorOp::shuffle(width, Type::I64, |at| {
            picks[at / 2] % width.lanes(Type::I64) * 2 + at % 2
        }),
        8 => VectorOp::shuffle(width, Type::I16, |at| at / 4 * 4 + picks[at % count] % 4),
        9 => VectorOp::Shuffle(VectorBytes::from_fn(width, |at| {
            let source = (at % 16)
                .checked_add_signed(distance)
                .filter(|&source| source < 16);
            source.map_or(ZERO_BYTE, |source| (at / 16 * 16 + source) as u8)
        })),
        10 => VectorOp::Shuffle(VectorBytes::from_fn(width, |_| match random.u8(..16) {
            0 => ZERO_BYTE,
            _ => random.usize(..2 * width.bytes()) as u8,
        })),
        _ => VectorOp::shuffle(width, lane, |at| picks[at]),
    }
}
