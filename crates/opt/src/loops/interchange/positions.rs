//! A linear value in any iteration of a nest: `start + column * across + row * down`.
//!
//! The iterations of the old outer loop are called *columns*, and those of the old inner loop *rows*.

use super::nest::Nest;
use crate::loops::detour::HeaderPhi;
use crate::loops::emit::{LoopEmitter, Snapshot};
use limpide_analysis::induction::Stride;
use limpide_ir::{BinaryOp, Operand, Type};

/// A linear value in the first iteration, and what it gains from one column or row to the next.
#[derive(Clone, Copy)]
pub struct Plane {
    pub ty: Type,
    pub start: Operand,
    pub across: Operand,
    pub down: Operand,
}

impl Plane {
    /// The column comes last, since it changes most often.
    pub fn at(self, out: &mut LoopEmitter, row: Operand, columns: &[Operand]) -> Operand {
        let down = out.scale(row, self.ty, self.down);
        let mut value = out.advance(self.ty, self.start, down);
        for &column in columns {
            let across = out.scale(column, self.ty, self.across);
            value = out.advance(self.ty, value, across);
        }
        value
    }
}

/// Three iterations, from which the strides follow. Their values are computed where they are first asked for.
pub struct Positions<'a> {
    pub nest: &'a Nest,
    pub first: Snapshot,
    next_column: Snapshot,
    next_row: Snapshot,
}

impl<'a> Positions<'a> {
    pub fn new(out: &mut LoopEmitter, nest: &'a Nest) -> Positions<'a> {
        let mut first = Snapshot::default();
        let mut next_column = Snapshot::default();
        let mut next_row = Snapshot::default();
        let is_linear = |phi: &&HeaderPhi| nest.is_linear(phi.var);
        for phi in nest.outer_phis.iter().filter(is_linear) {
            first.set(phi.var, phi.initial);
            next_row.set(phi.var, phi.initial);
            next_column.set(phi.var, first.value(out, nest, phi.next));
        }
        for phi in nest.inner_phis.iter().filter(is_linear) {
            let start = first.value(out, nest, phi.initial);
            first.set(phi.var, start);
            next_row.set(phi.var, first.value(out, nest, phi.next));
            let start = next_column.value(out, nest, phi.initial);
            next_column.set(phi.var, start);
        }
        Positions {
            nest,
            first,
            next_column,
            next_row,
        }
    }

    pub fn plane(&mut self, out: &mut LoopEmitter, ty: Type, value: Operand) -> Plane {
        let nest = self.nest;
        let linear = nest.linear(value).expect("the value is linear");
        let start = self.first.value(out, nest, value);
        let mut measure = |stride, neighbour: &mut Snapshot| match stride {
            Stride::Constant(step) => Operand::Int(step),
            Stride::Invariant => {
                let next = neighbour.value(out, nest, value);
                out.binary(BinaryOp::Sub, ty, next, start)
            }
        };
        Plane {
            ty,
            start,
            across: measure(linear.outer, &mut self.next_column),
            down: measure(linear.inner, &mut self.next_row),
        }
    }
}
