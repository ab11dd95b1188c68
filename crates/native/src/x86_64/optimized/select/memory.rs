//! Loads, stores and blocks of memory.

use super::Selector;
use super::arithmetic::extension;
use crate::code::Runtime;
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Mem, RegImm, Size};
use crate::x86_64::sequences::{self, Emit, MAX_INLINE_BYTES};
use limpide_ir::{self as ir, Access, Address, Operand, Type, Var};

impl Selector<'_, '_> {
    pub(super) fn load(&mut self, dst: Var, address: Address, access: Access) {
        let (ty, dst, src) = (
            self.build.func.type_of(dst),
            self.build.var(dst),
            self.address(address),
        );
        self.emit(extension(access.signed, access.ty, ty, dst, src.into()));
    }

    pub(super) fn store(&mut self, address: Address, value: Operand, access: Access) {
        let value = self.build.low_bits(value, access.ty.bits());
        let dst = self.address(address);
        if access.volatile || !self.update_in_place(dst, address, value, access.ty) {
            self.store_operand(dst, value, access.ty);
        }
    }

    pub(super) fn store_operand(&mut self, dst: Mem, value: Operand, ty: Type) {
        let size = Size::of(ty);
        let bits = value.bits().map(|bits| {
            if size == Size::S64 {
                bits as i64
            } else {
                i64::from(bits as i32)
            }
        });
        if let Some(bits) = bits
            .and_then(|bits| i32::try_from(bits).ok())
            .filter(|_| ty != Type::V128)
        {
            return self.emit(Inst::Store {
                size,
                dst,
                src: bits.into(),
            });
        }
        let src = self.reg(value, ty.widened());
        self.emit(sequences::store(ty, dst, src));
    }

    /// Selects `*address op= x`, if that is what storing `value` amounts to.
    fn update_in_place(&mut self, dst: Mem, address: Address, value: Operand, ty: Type) -> bool {
        let Some(&ir::Inst::Binary {
            op,
            ty: wide,
            left,
            right,
            ..
        }) = self.build.sole_definition(value)
        else {
            return false;
        };
        let is_old_value = |operand| {
            let load = self.build.sinkable_load(operand);
            load.is_some_and(|(from, access)| {
                from.normalized() == address.normalized() && access.ty == ty
            })
        };
        let (op, other) = match AluOp::of(op) {
            Some(alu) if is_old_value(left) => (alu, right),
            Some(alu) if is_old_value(right) && op.is_commutative() => (alu, left),
            _ => return false,
        };
        let src = match other {
            Operand::Int(value) if ty < Type::I64 => RegImm::Imm(ty.signed(value) as i32),
            _ => self.reg_imm(other, wide),
        };
        self.emit(Inst::AluMem {
            op,
            size: Size::of(ty),
            dst,
            src,
        });
        true
    }

    pub(super) fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) {
        if size > MAX_INLINE_BYTES {
            return self.call_runtime(Runtime::CopyMemory, [to, from, Operand::Int(size as i64)]);
        }
        let (to, from) = (self.pointee(to), self.pointee(from));
        sequences::copy_bytes(self, to, from, size);
    }

    pub(super) fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) {
        if size > MAX_INLINE_BYTES {
            return self.call_runtime(
                Runtime::FillMemory,
                [to, Operand::Int(byte.into()), Operand::Int(size as i64)],
            );
        }
        let to = self.pointee(to);
        sequences::fill_bytes(self, to, byte, size);
    }
}
