//! The shuffles that one instruction does without a table of indices.
//!
//! ```text
//! a0 a1 a2 a3, b0 b1 b2 b3     zip1  a0 b0 a1 b1     uzp1  a0 a2 b0 b2     trn1   a0 b0 a2 b2     ext  a1 a2 a3 b0
//!                              zip2  a2 b2 a3 b3     uzp2  a1 a3 b1 b3     rev64  a1 a0 a3 a2
//! ```

use super::instructions::{A64Instruction, A64Opcode, Arrangement};
use crate::{Type, ZERO_BYTE};

/// Where one byte of a shuffle's result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShuffledByte {
    /// The number of a vector. A zero has none.
    pub source: Option<u8>,
    pub index: u8,
}

impl ShuffledByte {
    pub fn of_shuffle(sources: &[u8]) -> [ShuffledByte; 16] {
        std::array::from_fn(|at| ShuffledByte {
            source: (sources[at] != ZERO_BYTE).then_some(sources[at] / 16),
            index: sources[at] % 16,
        })
    }
}

pub struct FixedPermutation {
    pub instruction: A64Instruction,
    /// The sources that are its operands, with `None` for a vector of zeros. A reversal reads only the first.
    pub operands: [Option<u8>; 2],
}

/// Gives the lane of the two operands that goes to lane `at`, when each has `count` lanes.
type LaneRule = fn(at: u8, count: u8) -> u8;

const RULES: [(A64Opcode, LaneRule); 9] = [
    (A64Opcode::Rev64, |at, count| at ^ (count / 2 - 1)),
    (A64Opcode::Rev32, |at, count| at ^ (count / 4 - 1)),
    (A64Opcode::Rev16, |at, _| at ^ 1),
    (A64Opcode::Zip1, |at, count| at / 2 + at % 2 * count),
    (A64Opcode::Zip2, |at, count| {
        (count + at) / 2 + at % 2 * count
    }),
    (A64Opcode::Uzp1, |at, _| 2 * at),
    (A64Opcode::Uzp2, |at, _| 2 * at + 1),
    (A64Opcode::Trn1, |at, count| at / 2 * 2 + at % 2 * count),
    (A64Opcode::Trn2, |at, count| at / 2 * 2 + 1 + at % 2 * count),
];

pub fn fixed_permutation(wanted: &[ShuffledByte; 16]) -> Option<FixedPermutation> {
    for lane in [Type::I64, Type::I32, Type::I16, Type::I8] {
        let arrangement = Arrangement::whole(lane);
        let size = lane.bytes() as u8;
        for (opcode, rule) in RULES {
            if opcode.takes(arrangement)
                && let Some(operands) =
                    bind(wanted, |at| rule(at / size, 16 / size) * size + at % size)
            {
                let instruction = opcode.on(arrangement);
                return Some(FixedPermutation {
                    instruction,
                    operands,
                });
            }
        }
    }
    (1..16).find_map(|start| {
        Some(FixedPermutation {
            operands: bind(wanted, |at| start + at)?,
            instruction: A64Opcode::Ext.on(Arrangement::whole(Type::I8)).with(start),
        })
    })
}

/// Finds the operands with which an instruction gives the wanted bytes. It takes byte `taken(at)` of their 32.
fn bind(wanted: &[ShuffledByte; 16], taken: impl Fn(u8) -> u8) -> Option<[Option<u8>; 2]> {
    let mut operands = [None; 2];
    for (at, byte) in (0..).zip(wanted) {
        let taken = taken(at);
        let source = *operands[usize::from(taken / 16)].get_or_insert(byte.source);
        if source != byte.source || (source.is_some() && byte.index != taken % 16) {
            return None;
        }
    }
    Some(operands.map(Option::flatten))
}
