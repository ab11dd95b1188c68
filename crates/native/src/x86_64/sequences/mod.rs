//! The operations that take several x86-64 instructions, for both the one-pass and the optimizing
//! path.
//!
//! No sequence branches, and registers may be physical or virtual. Unless it says otherwise, a
//! sequence leaves its sources alone, needs a destination that is none of them, and may change the
//! flags.

mod float;
mod integer;
mod masks;
mod memory;
mod microsoft;
mod registers;
mod rows;
mod stack;
mod x87;

pub use float::*;
pub use integer::*;
pub use masks::*;
pub use memory::*;
pub use microsoft::*;
pub use registers::*;
pub use rows::*;
pub use stack::*;
pub use x87::*;

use super::inst::{AluOp, Inst, ShiftOp};
use super::operand::{Mem, RegImm, RegMem, RegMemImm, Size};
use super::row::RowInst;
use crate::reg::{Reg, RegClass};
use limpide_ir::Settings;
use limpide_ir::x86::Instruction;

/// Where a sequence goes, and what it may borrow.
pub trait Emit {
    fn emit(&mut self, inst: Inst);
    /// A register for the rest of this sequence. None takes more than two of a class.
    fn temp(&mut self, class: RegClass) -> Reg;
    /// A constant of up to 64 bytes, aligned to its length.
    fn constant(&mut self, bytes: &[u8]) -> Mem;
    /// Sixteen bytes of the frame, for the rest of this sequence.
    fn scratch(&mut self) -> Mem;
    fn settings(&self) -> &Settings;

    #[inline(always)]
    fn mov(&mut self, size: Size, dst: Reg, src: impl Into<RegMem>) {
        self.emit(Inst::Mov {
            size,
            dst,
            src: src.into(),
        });
    }

    #[inline]
    fn emit_lea(&mut self, size: Size, dst: Reg, src: Mem) {
        self.emit(Inst::Lea { size, dst, src });
    }

    #[inline(always)]
    fn emit_store(&mut self, size: Size, dst: Mem, src: impl Into<RegImm>) {
        let src = src.into();
        self.emit(Inst::Store { size, dst, src });
    }

    #[inline(always)]
    fn emit_test(&mut self, size: Size, left: impl Into<RegMem>, right: impl Into<RegImm>) {
        let left = left.into();
        let right = right.into();
        self.emit(Inst::Test { size, left, right });
    }

    #[inline]
    fn alu(&mut self, op: AluOp, size: Size, dst: Reg, src: impl Into<RegMemImm>) {
        self.emit(Inst::Alu {
            op,
            size,
            dst,
            src: src.into(),
        });
    }

    #[inline]
    fn shift(&mut self, op: ShiftOp, size: Size, dst: Reg, count: u32) {
        self.emit(Inst::Shift {
            op,
            size,
            dst: dst.into(),
            count: (count as i32).into(),
        });
    }

    /// `dst = dst op src`, or `dst = op(src)`, in the style of SSE.
    #[inline]
    fn sse(&mut self, op: impl Into<Instruction>, dst: Reg, src: impl Into<RegMem>) {
        self.emit(Inst::Row(RowInst::two(op, dst, src)));
    }
}
