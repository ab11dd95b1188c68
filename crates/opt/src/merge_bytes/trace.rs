//! Tracing each byte of a value, through shifts, masks and `or`, to where it comes from.
//!
//! ```text
//! a = load.i8 p              [p+0, 0,   0, 0]      least significant byte first
//! b = load.i8 p + 1          [p+1, 0,   0, 0]
//! c = b << 8                 [0,   p+1, 0, 0]
//! d = a | c                  [p+0, p+1, 0, 0]
//! ```

use index_vec::IndexVec;
use limpide_analysis::Definitions;
use limpide_ir::{BinaryOp, Conversion, Function, Inst, Operand, Type, UnaryOp, Var};

/// Where a byte comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ByteSource {
    Constant(u8),
    /// Of this variable, counting from the least significant.
    Of(Var, i64),
    /// At this offset from a base, as memory is now.
    At(Operand, i64),
}

pub const ZERO: ByteSource = ByteSource::Constant(0);

/// The bytes of a value, least significant first. Those past its type's width are zero.
type TracedBytes = [ByteSource; 8];

impl ByteSource {
    fn plus(self, distance: i64) -> ByteSource {
        match self {
            ByteSource::Constant(_) => self,
            ByteSource::Of(var, index) => ByteSource::Of(var, index + distance),
            ByteSource::At(base, offset) => ByteSource::At(base, offset + distance),
        }
    }

    /// It and those after it, `count` in all.
    fn sequence(self, count: usize) -> TracedBytes {
        let mut bytes = [ZERO; 8];
        for (index, byte) in bytes.iter_mut().enumerate().take(count) {
            *byte = self.plus(index as i64);
        }
        bytes
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ByteOrder {
    Same,
    Reversed,
}

/// Bytes that are neighbours where they come from.
#[derive(Clone, Copy)]
pub struct ByteRun {
    pub lowest: ByteSource,
    pub order: ByteOrder,
}

impl ByteRun {
    pub fn of(bytes: &[ByteSource]) -> Option<ByteRun> {
        let first = *bytes.first()?;
        let last = *bytes.last()?;
        let advances_by = |step: i64| bytes.windows(2).all(|it| it[1] == it[0].plus(step));
        if matches!(first, ByteSource::Constant(_)) {
            None
        } else if advances_by(1) {
            Some(ByteRun {
                lowest: first,
                order: ByteOrder::Same,
            })
        } else if advances_by(-1) {
            Some(ByteRun {
                lowest: last,
                order: ByteOrder::Reversed,
            })
        } else {
            None
        }
    }
}

/// Tells which loads could be done again at the current instruction.
pub struct LoadEpochs {
    /// An *epoch* is a stretch of one block in which a load may move freely.
    pub current: u32,
    /// The epoch of each variable's load.
    pub loaded_in: IndexVec<Var, u32>,
}

pub struct ByteTracer<'a> {
    pub func: &'a Function,
    pub definitions: &'a Definitions,
    /// Without them, no byte is traced into memory.
    pub epochs: Option<&'a LoadEpochs>,
    /// How many more operands may be looked at.
    pub budget: u32,
}

impl ByteTracer<'_> {
    /// `None` for a float or an address that is a constant, and when the budget has run out.
    pub fn trace(&mut self, value: Operand) -> Option<TracedBytes> {
        self.budget = self.budget.checked_sub(1)?;
        let Operand::Var(var) = value else {
            return Some(value.as_int()?.to_le_bytes().map(ByteSource::Constant));
        };
        let width = self.func.type_of(var).bytes() as usize;
        Some(match self.trace_definition(var, width) {
            Some(bytes) => low_bytes(bytes, width),
            None => ByteSource::Of(var, 0).sequence(width),
        })
    }

    /// `None` if the variable's instruction does more than move whole bytes.
    fn trace_definition(&mut self, var: Var, width: usize) -> Option<TracedBytes> {
        match *self.definitions.inst(self.func, var.into())? {
            Inst::Binary {
                op: BinaryOp::Or | BinaryOp::Add,
                left,
                right,
                ..
            } => combine(self.trace(left)?, self.trace(right)?),
            Inst::Binary {
                op,
                left,
                right: Operand::Int(constant),
                ..
            } => self.trace_with_constant(op, left, constant, width),
            Inst::Unary {
                op: UnaryOp::ByteSwap,
                value,
                ..
            } => {
                let mut bytes = self.trace(value)?;
                bytes[..width].reverse();
                Some(bytes)
            }
            Inst::Convert {
                op: Conversion::ZeroExtend | Conversion::Truncate,
                from,
                value,
                ..
            } => Some(low_bytes(self.trace(value)?, from.bytes() as usize)),
            Inst::Convert {
                op: Conversion::SignExtend,
                from: Type::I32,
                value,
                ..
            } => {
                let bytes = self.trace(value)?;
                let is_positive = bytes[3..].iter().all(|&byte| byte == ZERO);
                is_positive.then_some(bytes)
            }
            Inst::Load {
                address, access, ..
            } if !access.signed => {
                let is_current = |it: &LoadEpochs| it.loaded_in.get(var) == Some(&it.current);
                let first = if self.epochs.is_some_and(is_current) {
                    ByteSource::At(address.base, address.offset.into())
                } else {
                    ByteSource::Of(var, 0)
                };
                Some(first.sequence(access.ty.bytes() as usize))
            }
            _ => None,
        }
    }

    /// A mask of whole bytes, or a shift or rotation by whole bytes.
    fn trace_with_constant(
        &mut self,
        op: BinaryOp,
        value: Operand,
        constant: i64,
        width: usize,
    ) -> Option<TracedBytes> {
        let mask = constant.to_le_bytes();
        let count = constant as usize / 8;
        let moves_whole_bytes = match op {
            BinaryOp::And => mask.iter().all(|&byte| byte == 0 || byte == 0xff),
            BinaryOp::Shl | BinaryOp::UShr | BinaryOp::RotateLeft => {
                constant % 8 == 0 && count < width
            }
            _ => false,
        };
        if !moves_whole_bytes {
            return None;
        }
        let bytes = self.trace(value)?;
        Some(std::array::from_fn(|index| match op {
            BinaryOp::And if mask[index] != 0 => bytes[index],
            BinaryOp::Shl if index >= count => bytes[index - count],
            BinaryOp::UShr if index + count < bytes.len() => bytes[index + count],
            BinaryOp::RotateLeft => bytes[(index + width - count) % width],
            _ => ZERO,
        }))
    }
}

/// Clears all but the first `count` bytes.
fn low_bytes(mut bytes: TracedBytes, count: usize) -> TracedBytes {
    for byte in bytes.iter_mut().skip(count) {
        *byte = ZERO;
    }
    bytes
}

/// The `or`, and also the sum, of two values of which one is zero in every byte.
fn combine(mut bytes: TracedBytes, others: TracedBytes) -> Option<TracedBytes> {
    for (byte, other) in bytes.iter_mut().zip(others) {
        if *byte == ZERO {
            *byte = other;
        } else if other != ZERO {
            return None;
        }
    }
    Some(bytes)
}
