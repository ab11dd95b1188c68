//! Shuffles: one of the fixed permutations if any fits, and otherwise a lookup in a table of bytes.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::reg::Reg;
use limpide_ir::{Operand, Type, VectorWidth};

/// Gives the lane of the two operands that goes to lane `at`, when each has `count` lanes.
type Permutation = fn(at: u8, count: u8) -> u8;

const PERMUTATIONS: [(Form, Permutation); 6] = [
    (Form::VZip1, |at, count| at / 2 + at % 2 * count),
    (Form::VZip2, |at, count| (count + at) / 2 + at % 2 * count),
    (Form::VUzp1, |at, _| 2 * at),
    (Form::VUzp2, |at, _| 2 * at + 1),
    (Form::VTrn1, |at, count| at / 2 * 2 + at % 2 * count),
    (Form::VTrn2, |at, count| at / 2 * 2 + 1 + at % 2 * count),
];

/// An instruction that permutes lanes of one type. `number` is a lane, or where an extraction starts.
struct FixedPermutation {
    form: Form,
    lane: Type,
    number: u8,
}

/// The instruction that takes these bytes of its two operands. Sources are compared modulo `span`, which is 16 if the
/// operands are the same.
fn fixed_permutation(sources: &[u8; 16], span: u8) -> Option<FixedPermutation> {
    // Whether the shuffle moves whole lanes of `size` bytes, as `lane_at` says.
    let takes = |size: u8, lane_at: &dyn Fn(u8) -> u8| {
        let byte_at = |at: u8| (lane_at(at / size) * size + at % size) % span;
        (0..16).all(|at| byte_at(at) == sources[usize::from(at)])
    };
    let start = sources[0];
    if start < 16 && takes(1, &|at| start + at) {
        return Some(FixedPermutation {
            form: Form::VExt,
            lane: Type::I8,
            number: start,
        });
    }
    for lane in [Type::I64, Type::I32, Type::I16, Type::I8] {
        let size = lane.bytes() as u8;
        let first = start % 16 / size;
        if takes(size, &|_| first) {
            return Some(FixedPermutation {
                form: Form::VDupLane,
                lane,
                number: first,
            });
        }
        for (form, permutation) in PERMUTATIONS {
            if takes(size, &|at| {
                permutation(at, VectorWidth::V128.lanes(lane) as u8)
            }) {
                return Some(FixedPermutation {
                    form,
                    lane,
                    number: 0,
                });
            }
        }
    }
    None
}

impl Selector<'_> {
    pub(super) fn shuffle(&mut self, sources: [u8; 16], mut a: Operand, mut b: Operand) -> Reg {
        let takes_from = |operand: u8| sources.iter().any(|&source| source / 16 == operand);
        // An operand that is not read needs no register.
        if !takes_from(1) {
            b = a;
        } else if !takes_from(0) {
            a = b;
        }
        let span = if a == b { 16 } else { 32 };
        let sources = sources.map(|source| if source < 32 { source % span } else { source });
        let swapped = sources.map(|source| source ^ 16);
        let a_reg = self.vector_reg(a);
        let b_reg = if a == b { a_reg } else { self.vector_reg(b) };
        for (sources, regs) in [(sources, [a_reg, b_reg]), (swapped, [b_reg, a_reg])] {
            if let Some(fixed) = fixed_permutation(&sources, span) {
                let count = if fixed.form == Form::VDupLane { 1 } else { 2 };
                return self.numbered(fixed.form, fixed.lane, &regs[..count], fixed.number);
            }
        }
        // A source beyond the table gives zero in the first lookup, and is left alone by the second.
        let indices = self.vector_constant(sources);
        let from_a = self.lanes(Form::VTbl, Type::I8, &[a_reg, indices]);
        if a == b {
            return from_a;
        }
        let indices = self.vector_constant(swapped);
        self.updated(Form::VTbx, Type::I8, from_a, &[b_reg, indices], 0)
    }
}
