//! Shuffles: one of the fixed permutations if any fits, and otherwise a lookup in a table of bytes.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::reg::Reg;
use limpide_ir::{Operand, Type, VectorBytes};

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

/// An instruction, with its lane and its number, that takes these bytes of its two operands. Sources are compared
/// modulo `span`, which is 16 if the operands are the same.
fn fixed_permutation(sources: &VectorBytes, span: u8) -> Option<(Form, Type, u8)> {
    let takes = |size: u8, lane_at: &dyn Fn(u8) -> u8| {
        (0..16)
            .zip(sources)
            .all(|(at, &source)| (lane_at(at / size) * size + at % size) % span == source)
    };
    if sources[0] < 16 && takes(1, &|at| sources[0] + at) {
        return Some((Form::VExt, Type::I8, sources[0]));
    }
    [Type::I64, Type::I32, Type::I16, Type::I8]
        .into_iter()
        .find_map(|lane| {
            let (size, count) = (lane.bytes() as u8, lane.lanes() as u8);
            let first = sources[0] % 16 / size;
            let mut known = PERMUTATIONS
                .iter()
                .filter(|(_, permutation)| takes(size, &|at| permutation(at, count)));
            if takes(size, &|_| first) {
                Some((Form::VDupLane, lane, first))
            } else {
                Some((known.next()?.0, lane, 0))
            }
        })
}

impl Selector<'_> {
    pub(super) fn shuffle(&mut self, sources: VectorBytes, a: Operand, b: Operand) -> Reg {
        let takes_from = |operand: u8| sources.iter().any(|&source| source / 16 == operand);
        let (a, b) = match (takes_from(0), takes_from(1)) {
            (_, false) => (a, a),
            (false, true) => (b, b),
            (true, true) => (a, b),
        };
        let span = if a == b { 16 } else { 32 };
        let sources = sources.map(|source| if source < 32 { source % span } else { source });
        let swapped = sources.map(|source| source ^ 16);
        let a_reg = self.vector_reg(a);
        let b_reg = if a == b { a_reg } else { self.vector_reg(b) };
        for (sources, regs) in [(sources, [a_reg, b_reg]), (swapped, [b_reg, a_reg])] {
            if let Some((form, lane, number)) = fixed_permutation(&sources, span) {
                return self.numbered(
                    form,
                    lane,
                    &regs[..if form == Form::VDupLane { 1 } else { 2 }],
                    number,
                );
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
