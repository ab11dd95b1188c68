//! Loads, stores and blocks of memory.

use super::Selector;
use super::convert::Extension;
use crate::machine::patterns::MemoryPatterns;
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Mem, RegImm, Size};
use crate::x86_64::sequences::{self, Emit, MAX_INLINE_BYTES};
use limpide_ir::{self as ir, Access, Address, Operand, Type, VectorWidth};

const WIDE_BYTES: usize = 32;

/// An operation that one instruction does on memory.
struct InPlaceUpdate {
    op: AluOp,
    operand: Operand,
    /// It may be wider than the memory.
    operand_type: Type,
}

impl MemoryPatterns for Selector<'_> {
    const MAX_INLINE_BYTES: u64 = MAX_INLINE_BYTES;

    fn load(&mut self, dst: Reg, to: Type, address: Address, access: Access) {
        let src = self.address(address).into();
        let extension = Extension::of(access);
        self.emit(extension.instruction(access.ty, to, dst, src));
    }

    fn store(&mut self, address: Address, value: Operand, access: Access) {
        let value = self.build.low_bits(value, access.ty.bits());
        let dst = self.address(address);
        if self.try_store_from_vector(dst, value, access) {
            return;
        }
        match self.as_update(address, value, access) {
            Some(update) => self.update_in_place(dst, update, access.ty),
            None => self.store_operand(dst, value, access.ty),
        }
    }

    fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) {
        let to = self.pointee(to);
        let from = self.pointee(from);
        let done = self.bytes_in_wide_vectors(size);
        for offset in (0..done).step_by(WIDE_BYTES) {
            let temp = self.build.temp(Type::V256);
            self.emit(sequences::load(Type::V256, temp, from.plus(offset).into()));
            self.emit(sequences::store(Type::V256, to.plus(offset), temp));
        }
        sequences::copy_bytes(self, to.plus(done), from.plus(done), size - done as u64);
    }

    fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) {
        let to = self.pointee(to);
        let done = self.bytes_in_wide_vectors(size);
        if done > 0 {
            let vector = self.constant_reg(&[byte; WIDE_BYTES]);
            for offset in (0..done).step_by(WIDE_BYTES) {
                self.emit(sequences::store(Type::V256, to.plus(offset), vector));
            }
        }
        sequences::fill_bytes(self, to.plus(done), byte, size - done as u64);
    }
}

impl Selector<'_> {
    /// How much of a copy or a fill is done 32 bytes at a time. A later load of that width can then be forwarded.
    fn bytes_in_wide_vectors(&self, size: u64) -> i32 {
        let preferred = self.build.module.target.preferred_vector(self.settings());
        if preferred < Some(VectorWidth::V256) {
            return 0;
        }
        (size - size % WIDE_BYTES as u64) as i32
    }

    pub(super) fn store_operand(&mut self, dst: Mem, value: Operand, ty: Type) {
        let size = Size::of(ty);
        if let Some(bits) = value.bits()
            && ty.is_scalar()
        {
            // A store of 64 bits extends the sign of its 32-bit immediate.
            let low = bits as i32;
            if size != Size::S64 || i64::from(low) == bits as i64 {
                return self.emit(Inst::Store {
                    size,
                    dst,
                    src: low.into(),
                });
            }
        }
        if ty == Type::I64
            && let Some(halves) = self.as_float_pair(value)
        {
            let pair = self.build.temp(Type::F64);
            self.join_floats(pair, halves);
            return self.emit(sequences::store(Type::F64, dst, pair));
        }
        let src = self.reg(value, ty.widened());
        self.emit(sequences::store(ty, dst, src));
    }

    /// Recognizes a store that amounts to `*address op= operand`.
    fn as_update(&self, address: Address, value: Operand, access: Access) -> Option<InPlaceUpdate> {
        if access.volatile {
            return None;
        }
        let &ir::Inst::Binary {
            op,
            ty,
            left,
            right,
            ..
        } = self.build.sole_definition(value)?
        else {
            return None;
        };
        let is_old_value = |operand| {
            let load = self.build.foldable_load(operand);
            load.is_some_and(|load| {
                load.address.normalized() == address.normalized() && load.access.ty == access.ty
            })
        };
        let operand = if is_old_value(left) {
            right
        } else if op.is_commutative() && is_old_value(right) {
            left
        } else {
            return None;
        };
        Some(InPlaceUpdate {
            op: AluOp::of(op)?,
            operand,
            operand_type: ty,
        })
    }

    fn update_in_place(&mut self, dst: Mem, update: InPlaceUpdate, ty: Type) {
        let src = match update.operand {
            Operand::Int(value) if ty != Type::I64 => RegImm::Imm(ty.signed(value) as i32),
            operand => self.reg_imm(operand, update.operand_type),
        };
        self.emit(Inst::AluMem {
            op: update.op,
            size: Size::of(ty),
            dst,
            src,
        });
    }
}
