//! Reading and writing the members of big-endian records, by way of a copy that has their bytes in reverse.
//!
//! The optimizer makes a variable of the copy, which leaves one byte swap.

use super::Lowering;
use super::bit_field::BitFieldAccess;
use super::convert::U128_TYPE;
use super::place::{Lvalue, MemoryPlace, chunks};
use super::value::Rvalue;
use crate::tree::ExprId;
use crate::types::{BitField, Type};
use limpide_ir::{Access, Address, BinaryOp, UnaryOp};

impl Lowering<'_> {
    /// The `place` of `lvalue`, as a load or a store must see it.
    #[inline(always)]
    pub(super) fn in_storage_order(&self, place: Lvalue, lvalue: ExprId) -> Lvalue {
        match self.unit.reversed_number(lvalue) {
            Some(field) => Lvalue::Bits(place.object(), BitFieldAccess::exact(field)),
            None => place,
        }
    }

    pub(super) fn is_reversed_number(&self, field: BitField, ty: Type) -> bool {
        self.types.reversed_number(ty) == Some(field)
    }

    #[cold]
    pub(super) fn load_big_endian(
        &mut self,
        address: Address,
        field: BitField,
        ty: Type,
    ) -> Rvalue {
        let copy = self.temporary(U128_TYPE);
        self.copy_reversed(copy, address, field, ty);
        self.load(self.place_in_copy(copy, field, ty), ty.unqualified())
    }

    #[cold]
    pub(super) fn store_big_endian(
        &mut self,
        address: Address,
        field: BitField,
        ty: Type,
        value: Rvalue,
    ) {
        let copy = self.temporary(U128_TYPE);
        // A bit-field shares its bytes with its neighbours.
        if !self.is_reversed_number(field, ty) {
            self.copy_reversed(copy, address, field, ty);
        }
        self.store(self.place_in_copy(copy, field, ty), ty.unqualified(), value);
        self.copy_reversed(address, copy, field, ty);
    }

    fn place_in_copy(&self, copy: Address, field: BitField, ty: Type) -> Lvalue {
        let copy = MemoryPlace::untyped(copy);
        if self.is_reversed_number(field, ty) {
            Lvalue::Memory(copy)
        } else {
            Lvalue::Bits(copy, BitFieldAccess::exact(field.little_endian()))
        }
    }

    fn copy_reversed(&mut self, to: Address, from: Address, field: BitField, ty: Type) {
        let size = field.bytes() as u32;
        for (offset, chunk) in chunks(size) {
            let access = Access {
                volatile: ty.is_volatile(),
                ..Access::plain(chunk)
            };
            let word = chunk.widened();
            let source = self.displaced(from, offset.into());
            let mut bits = self.code.load(source, access);
            if chunk.bytes() > 1 {
                let swapped = self.code.unary(UnaryOp::ByteSwap, word, bits);
                let unused = i64::from(word.bits() - chunk.bits());
                bits = self.code.binary_with(BinaryOp::UShr, word, swapped, unused);
            }
            let target = self.displaced(to, (size - offset - chunk.bytes()).into());
            self.code.store(target, bits, access);
        }
    }
}
