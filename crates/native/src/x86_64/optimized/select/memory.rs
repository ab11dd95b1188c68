//! Loads, stores and blocks of memory.

use super::Selector;
use super::convert::Extension;
use crate::machine::patterns::MemoryPatterns;
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Mem, RegImm, Size};
use crate::x86_64::sequences::{self, Emit, MAX_INLINE_BYTES};
use limpide_ir::{self as ir, Access, Address, Operand, Type, Var, VectorWidth};

const WIDE_BYTES: usize = 32;
/// How many sums are looked through to see that an address moves in a loop.
const MAX_CURSOR_STEPS: usize = 4;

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
        let is_stream = size == 16 && self.is_between_cursors(to, from);
        let to = self.pointee(to);
        let from = self.pointee(from);
        if is_stream {
            return self.copy_through(Type::V128, to, from);
        }
        let done = self.bytes_in_wide_vectors(size);
        for offset in (0..done).step_by(WIDE_BYTES) {
            self.copy_through(Type::V256, to.plus(offset), from.plus(offset));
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
    fn copy_through(&mut self, ty: Type, to: Mem, from: Mem) {
        let temp = self.build.temp(ty);
        self.emit(sequences::load(ty, temp, from.into()));
        self.emit(sequences::store(ty, to, temp));
    }

    /// Whether a copy streams from one buffer to another, and so may take a vector. A small object is copied in words
    /// instead, since a wide load would wait for the narrow stores that have just written it.
    fn is_between_cursors(&self, to: Operand, from: Operand) -> bool {
        let [to, from] = [to, from].map(|address| self.cursor_of(address));
        to.is_some() && from.is_some() && to != from && !self.settings().general_registers_only
    }

    /// The phi of a loop's header that an address is counted from.
    fn cursor_of(&self, mut address: Operand) -> Option<Var> {
        let survey = self.build.survey;
        for _ in 0..MAX_CURSOR_STEPS {
            let id = survey.facts.vars[address.as_var()?].definition?;
            match self.build.func[id] {
                ir::Inst::Phi { dst, .. } => {
                    survey.loops.headed_by(self.build.func.block_of(id)?)?;
                    return Some(dst);
                }
                ir::Inst::Binary { left, .. } => address = left,
                _ => break,
            }
        }
        None
    }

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
