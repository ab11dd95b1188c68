//! Vector operations, generic and of the machine, in the registers of Advanced SIMD.
//!
//! | Module | Selects |
//! |---|---|
//! | [`tiles`], [`absorb`] | What is one instruction, with what that can do of its operands |
//! | [`sequences`] | The generic operations that take several |
//! | [`moves`], [`shuffle`] | What only moves lanes |
//! | [`lists`] | The instructions that name consecutive registers |
//!
//! All of them ask [`places`] where the bytes of an operand already lie. Each helper gives the register of its result.

mod absorb;
mod lists;
mod moves;
mod places;
mod relatives;
mod sequences;
mod shuffle;
mod tiles;

pub(super) use lists::RegisterLists;

use super::Selector;
use crate::aarch64::inst::Inst;
use crate::aarch64::regs::LOWER_VECTORS;
use crate::reg::Reg;
use limpide_ir::arm::{A64Instruction, A64Opcode, Arrangement, FirstOperand, OperandView};
use limpide_ir::{Operand, Type, VectorOp};
use smallvec::SmallVec;
use tiles::Tile;

impl Selector<'_> {
    pub(super) fn vector(&mut self, op: VectorOp, dst: Reg, args: &[Operand]) {
        let result = match op {
            _ if let Some(tile) = self.generic_tile(op, args) => self.select_tile(tile),
            VectorOp::Constant(bytes) => {
                let constant = self.vector_constant(&bytes);
                return self.build.define_constant(dst, constant);
            }
            VectorOp::Extract(lane, index) => return self.extract(dst, lane, args[0], index),
            VectorOp::Insert(lane, index) => self.insert(lane, args[0], index, args[1]),
            VectorOp::Splat(lane) => self.splat(lane, args[0]),
            VectorOp::FromScalar(lane) => self.vector_of_scalar(lane, args[0]),
            VectorOp::Shuffle(sources) => self.shuffle(&sources, args),
            VectorOp::Convert(op, from, to) => self.convert_lanes(op, from, to, args[0]),
            VectorOp::Compare(cond, lane) => self.compare_lanes(cond, lane, args),
            VectorOp::Lanes(op, lane) => self.lane_sequence(op, lane, args),
            VectorOp::Part(..) | VectorOp::Join | VectorOp::ZeroPad(_) => {
                unreachable!("there is one width of vectors")
            }
        };
        self.build.copy(dst, result);
    }

    pub(super) fn machine_operation(
        &mut self,
        instruction: A64Instruction,
        dst: Reg,
        args: &[Operand],
    ) {
        if instruction.is_barrier() {
            return self.emit(Inst::simd(instruction, &[]));
        }
        if instruction.accessed_bytes().is_some() {
            return self.access_structures(instruction, dst, args);
        }
        let result = self.select_tile(Tile::new(instruction, args));
        self.build.copy(dst, result);
    }

    /// A vector, or a float in the lowest lane. A constant of eight bytes is in both halves.
    pub(super) fn vector_reg(&mut self, operand: Operand) -> Reg {
        let ty = if matches!(operand, Operand::F32(_)) {
            Type::F32
        } else {
            Type::V128
        };
        self.reg(operand, ty)
    }

    /// Emits an instruction, given what it reads. One that changes its first operand gets a copy of that.
    pub(super) fn simd(&mut self, instruction: A64Instruction, sources: &[Reg]) -> Reg {
        let views = instruction.row().operands.views;
        let dst = self.build.temp(views[0].ty(instruction.arrangement));
        let mut regs = SmallVec::<[Reg; 4]>::from_slice(&[dst]);
        let mut rest = sources;
        if instruction.first_operand() == FirstOperand::Updated {
            self.build.copy(dst, sources[0]);
            rest = &sources[1..];
        }
        for &view in &views[1..] {
            let (own, later) = rest.split_at(view.register_count().into());
            rest = later;
            // The number of a lane of two bytes takes one bit of the register's field.
            if view == OperandView::Element && instruction.arrangement.lane() == Type::I16 {
                self.build.restrict(own[0], LOWER_VECTORS);
            }
            regs.push(self.in_consecutive_registers(own));
        }
        self.emit(Inst::simd(instruction, &regs));
        dst
    }

    /// The same, on whole vectors and with no number.
    fn lanes(&mut self, opcode: A64Opcode, lane: Type, sources: &[Reg]) -> Reg {
        self.simd(opcode.on(Arrangement::whole(lane)), sources)
    }

    fn bytewise(&mut self, opcode: A64Opcode, sources: &[Reg]) -> Reg {
        self.lanes(opcode, Type::I8, sources)
    }
}
