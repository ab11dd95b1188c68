//! The vector operations that are one instruction. A *tile* is an instruction whose operands are still those of the IR.
//!
//! Generic operations and machine operations become the same tiles, so [the rules](super::absorb) that enlarge them
//! serve both.

use super::Selector;
use crate::aarch64::vector_number::VectorNumber;
use crate::reg::Reg;
use limpide_ir::arm::{
    A64Instruction, A64Opcode, Arrangement, Equivalent, FirstOperand, OperandView,
};
use limpide_ir::{Inst, Intrinsic, LaneOp, Operand, Type, VectorOp};
use smallvec::SmallVec;

pub(super) struct Tile {
    pub instruction: A64Instruction,
    /// What it reads.
    pub args: SmallVec<[Operand; 6]>,
}

impl Tile {
    pub fn new(instruction: A64Instruction, args: &[Operand]) -> Tile {
        Tile {
            instruction,
            args: args.into(),
        }
    }

    pub fn opcode(&self) -> A64Opcode {
        self.instruction.opcode
    }

    pub fn arrangement(&self) -> Arrangement {
        self.instruction.arrangement
    }

    /// Another instruction with the same arrangement and number, if there is one.
    pub fn changed(&self, opcode: A64Opcode, args: &[Operand]) -> Option<Tile> {
        let instruction = A64Instruction {
            opcode,
            ..self.instruction
        };
        opcode
            .takes(self.arrangement())
            .then(|| Tile::new(instruction, args))
    }

    /// The view of each argument.
    pub fn views(&self) -> SmallVec<[OperandView; 6]> {
        let skipped = usize::from(self.instruction.first_operand() == FirstOperand::Written);
        let views = &self.instruction.row().operands.views[skipped..];
        let repeated =
            |&view: &OperandView| std::iter::repeat_n(view, view.register_count().into());
        views.iter().flat_map(repeated).collect()
    }

    /// How its result is divided, if that is a vector.
    pub fn result(&self) -> Option<Arrangement> {
        let view = *self.instruction.row().operands.views.first()?;
        (view.ty(self.arrangement()) == Type::V128).then(|| view.applied_to(self.arrangement()))
    }

    /// The two arguments in each order that gives the same result.
    pub fn orders(&self) -> impl Iterator<Item = [Operand; 2]> + use<> {
        use A64Opcode::*;
        let commutes = matches!(
            self.opcode(),
            Add | Mul
                | And
                | Orr
                | Eor
                | Cmeq
                | Fcmeq
                | Fmul
                | Fmulx
                | Sqdmulh
                | Sqrdmulh
                | Smull
                | Umull
                | Sqdmull
        );
        let [first, second] = [self.args[0], self.args[1]];
        [[first, second], [second, first]]
            .into_iter()
            .take(1 + usize::from(commutes))
    }
}

impl Selector<'_> {
    pub(super) fn generic_tile(&self, op: VectorOp, args: &[Operand]) -> Option<Tile> {
        if let (VectorOp::Lanes(op, lane), &[value, Operand::Int(count)]) = (op, args) {
            let opcode = match op {
                LaneOp::Shl => A64Opcode::Shl,
                LaneOp::UShr => A64Opcode::Ushr,
                LaneOp::SShr => A64Opcode::Sshr,
                _ => return None,
            };
            let shift = opcode
                .on(Arrangement::whole(lane))
                .with(u8::try_from(count).ok()?);
            return shift
                .numbers()?
                .contains(&shift.number)
                .then(|| Tile::new(shift, &[value]));
        }
        let Equivalent { instruction, order } =
            Equivalent::of(op, self.build.func.settings.features)?;
        let mut tile = Tile::new(instruction, args);
        for (arg, &index) in tile.args.iter_mut().zip(order) {
            *arg = args[index];
        }
        Some(tile)
    }

    /// One that has effects must stay where it is.
    pub(super) fn tile_of(&self, inst: &Inst) -> Option<Tile> {
        let Inst::Intrinsic(call) = inst else {
            return None;
        };
        let settings = &self.build.func.settings;
        match call.op {
            _ if !inst.effects(settings.float).is_empty() => None,
            Intrinsic::Vector(op, _) => self.generic_tile(op, &call.args),
            Intrinsic::Machine(op)
                if op
                    .require(self.build.module.target, settings.features)
                    .is_ok() =>
            {
                Some(Tile::new(op.into(), &call.args))
            }
            _ => None,
        }
    }

    /// The tile that computes an operand in this arrangement, if nothing else needs it.
    pub(super) fn sole_tile(&self, operand: Operand, arrangement: Arrangement) -> Option<Tile> {
        let tile = self.tile_of(self.sole_source(operand, arrangement.bytes())?)?;
        (tile.result()? == arrangement).then_some(tile)
    }

    /// What that tile reads, if it is the instruction `opcode`.
    pub(super) fn sole_operands(
        &self,
        operand: Operand,
        opcode: A64Opcode,
        arrangement: Arrangement,
    ) -> Option<SmallVec<[Operand; 6]>> {
        let tile = self.sole_tile(operand, arrangement)?;
        (tile.opcode() == opcode).then_some(tile.args)
    }

    pub(super) fn select_tile(&mut self, tile: Tile) -> Reg {
        let tile = self.enlarged(tile);
        let mut sources = SmallVec::<[Reg; 6]>::new();
        for (index, view) in tile.views().into_iter().enumerate() {
            sources.push(self.tile_source(&tile, index, view));
        }
        self.simd(tile.instruction, &sources)
    }

    fn tile_source(&mut self, tile: &Tile, index: usize, view: OperandView) -> Reg {
        let arg = tile.args[index];
        let ty = view.ty(tile.arrangement());
        if ty.is_int() {
            return self.reg(arg, ty);
        }
        let seen = view.applied_to(tile.arrangement()).bytes();
        let narrows_into = index == 0
            && view == OperandView::Same
            && tile.views().get(1) == Some(&OperandView::Long);
        let size = match view {
            OperandView::Element | OperandView::ElementOfBytes => {
                seen * (tile.instruction.number + 1)
            }
            _ if narrows_into || tile.opcode() == A64Opcode::Zip1 => 8,
            _ => seen,
        };
        self.low_reg(arg, size)
    }

    /// A register that starts with the first `size` bytes of a vector. The rest may be anything.
    pub(super) fn low_reg(&mut self, operand: Operand, size: u8) -> Reg {
        let mut value = self.with_same_start(operand, size.next_power_of_two());
        if size <= 8
            && let Some(bytes) = self.constant_bytes(value)
            && let [low, high] = [0, 1].map(|half| bytes.lane(Type::I64, half))
            && low != high
            && VectorNumber::of(low).is_some()
        {
            value = Operand::F64(low);
        }
        self.vector_reg(value)
    }
}
