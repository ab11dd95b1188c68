//! Where a vector instruction can read an operand that no register holds yet.
//!
//! ```text
//! t = load.v256 p                         vpaddd (p), a, d            a legacy form needs p to be aligned
//! t = from_scalar(load.i64 p)             vpmovzxbd (p), d            it reads no more than was loaded
//! t = splat(load.i32 p)                   vpaddd (p){1to8}, a, d      with EVEX
//! t = constant                            vpaddd .LC0(%rip), a, d     but a loop keeps it in a register
//! ```

use super::Selector;
use super::arithmetic::fitness;
use crate::machine::{Constant, VectorConstant};
use crate::reg::Reg;
use crate::x86_64::operand::{Base, Mem, RegMem};
use crate::x86_64::sequences::Emit;
use limpide_ir::x86::{Instruction, OperandField};
use limpide_ir::{Address, Definition, Inst, Intrinsic, Operand, Type, VectorBytes, VectorOp};

/// What an instruction's r/m operand can be instead of a register.
#[derive(Clone, Copy)]
enum MemorySource {
    Loaded(Address),
    Broadcast(Address),
    Constant(VectorBytes),
}

impl Selector<'_> {
    /// The r/m operand of an instruction, and that instruction with a broadcast if the operand calls for one.
    pub(super) fn vector_source(
        &mut self,
        instruction: Instruction,
        operand: Operand,
    ) -> (Instruction, RegMem) {
        let form = instruction.row().operand_in(OperandField::Rm);
        let form = form.expect("the instruction has an r/m operand");
        let ty = instruction.type_of(form);
        let source = match self.memory_source(instruction, operand) {
            Some(MemorySource::Loaded(address)) => self.address(address).into(),
            Some(MemorySource::Broadcast(address)) => {
                return (instruction.broadcast(), self.address(address).into());
            }
            Some(MemorySource::Constant(bytes)) => self.constant_source(&bytes, ty),
            None => {
                // A float's register is as good as a vector whose first lane it is.
                let scalar = self.first_lane(operand, form.bytes(instruction.width));
                match scalar.filter(|(lane, _)| lane.is_float()) {
                    Some((lane, scalar)) => self.reg(scalar, lane).into(),
                    None => self.vector_reg(operand, ty).into(),
                }
            }
        };
        (instruction, source)
    }

    /// A register that holds a vector or a float, and must not be changed. In a loop, a constant is set beforehand.
    pub(super) fn vector_reg(&mut self, operand: Operand, ty: Type) -> Reg {
        match (operand, self.vector_constant(operand)) {
            (Operand::F32(_), _) => self.reg(operand, Type::F32),
            (Operand::F64(_), _) => self.reg(operand, Type::F64),
            (_, Some(bytes)) => {
                let constant = self.build.vector_constant(&bytes);
                self.build.constant(Constant::Vector(constant), ty)
            }
            (_, None) => self.reg(operand, ty),
        }
    }

    pub(super) fn constant_source(&mut self, bytes: &[u8], ty: Type) -> RegMem {
        let constant = self.build.vector_constant(bytes);
        let VectorConstant::Pooled(label) = constant else {
            return self.build.constant(Constant::Vector(constant), ty).into();
        };
        match self.build.hoisted_constant(Constant::Vector(constant), ty) {
            Some(reg) => reg.into(),
            None => Mem::new(Base::Label(label), 0).into(),
        }
    }

    fn vector_constant(&self, operand: Operand) -> Option<VectorBytes> {
        match self.build.definition(operand)? {
            Inst::Intrinsic(call)
                if let Intrinsic::Vector(VectorOp::Constant(bytes), _) = call.op =>
            {
                Some(bytes)
            }
            _ => None,
        }
    }

    /// Whether the instruction would rather have this operand as its last source.
    pub(super) fn is_in_memory(&self, instruction: Instruction, operand: Operand) -> bool {
        self.memory_source(instruction, operand).is_some()
    }

    /// How good a vector is as the one that the result replaces.
    pub(super) fn fitness_of_vector(&self, operand: Operand) -> u8 {
        match operand {
            Operand::Var(var) if self.vector_constant(operand).is_none() => {
                self.fitness_to_overwrite(operand, self.build.func.type_of(var))
            }
            _ => fitness::CONSTANT,
        }
    }

    fn memory_source(&self, instruction: Instruction, operand: Operand) -> Option<MemorySource> {
        let row = instruction.row();
        let features = self.settings().features;
        let form = row.operand_in(OperandField::Rm)?;
        if !instruction.can_read_memory(features) {
            return None;
        }
        if let Some(bytes) = self.vector_constant(operand) {
            return Some(MemorySource::Constant(bytes));
        }
        let bytes = form.bytes(instruction.width);
        let loaded = self
            .first_lane(operand, bytes)
            .map_or(operand, |(_, scalar)| scalar);
        if let Some(load) = self.build.foldable_load(loaded)
            && load.access.ty.bytes() as usize >= bytes
        {
            let is_legal = !instruction.needs_alignment(features)
                || self.is_aligned(load.address, bytes as u32);
            return is_legal.then_some(MemorySource::Loaded(load.address));
        }
        let (VectorOp::Splat(lane), scalar) = self.made_from_scalar(operand)? else {
            return None;
        };
        let load = self.build.foldable_load(scalar)?;
        let can_broadcast = instruction.broadcast().is_available(features)
            && lane.bytes() as usize == row.broadcast_bytes()
            && load.access.ty.bytes() >= lane.bytes();
        can_broadcast.then_some(MemorySource::Broadcast(load.address))
    }

    /// The operation that makes a vector from one scalar, and that scalar, if the vector has no other use.
    fn made_from_scalar(&self, operand: Operand) -> Option<(VectorOp, Operand)> {
        let Inst::Intrinsic(call) = self.build.sole_definition(operand)? else {
            return None;
        };
        match call.op {
            Intrinsic::Vector(op @ (VectorOp::Splat(_) | VectorOp::FromScalar(_)), _) => {
                Some((op, call.args[0]))
            }
            _ => None,
        }
    }

    /// The scalar that gives a vector's first `bytes`, with its type.
    fn first_lane(&self, operand: Operand, bytes: usize) -> Option<(Type, Operand)> {
        let (VectorOp::Splat(lane) | VectorOp::FromScalar(lane), scalar) =
            self.made_from_scalar(operand)?
        else {
            unreachable!("only these two make a vector from a scalar")
        };
        (lane.bytes() as usize >= bytes).then_some((lane, scalar))
    }

    /// A load says nothing of its alignment, so only that of an object of this unit is known.
    fn is_aligned(&self, address: Address, bytes: u32) -> bool {
        let (align, offset) = match address.base {
            Operand::Slot(slot, offset) => (self.build.func.slots[slot].align, offset),
            Operand::Global(global, offset)
                if let global = &self.build.module.globals[global]
                    && let Definition::Data(_) = global.definition =>
            {
                (global.align, offset)
            }
            _ => return false,
        };
        let offset = offset.wrapping_add(address.offset);
        align >= bytes && (offset as u32).is_multiple_of(bytes)
    }
}
