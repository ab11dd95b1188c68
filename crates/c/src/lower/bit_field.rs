//! Reading and writing bit-fields.
//!
//! An access touches the bytes that hold the field. It takes in more, to make a whole integer of them, only where
//! those belong to neighbouring bit-fields or to padding: another thread may be writing any other member.

use super::Lowering;
use super::code::low_bits;
use super::place::{MemoryPlace, chunks};
use super::value::{Halves, Repr, Rvalue, ValueClass};
use crate::types::{BitField, Field, FieldId, Record, Type, Types};
use limpide_ir::Type::I64;
use limpide_ir::{self as ir, Access, Address, BinaryOp, Operand};

/// A bit-field, and the bytes through which it is accessed.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitFieldAccess {
    /// From the field's first byte to the first that is accessed.
    start: i8,
    bytes: u16,
    /// The field's lowest bit, counted from the first byte that is accessed.
    shift: u8,
    width: u16,
    /// Then the access is [`Self::exact`].
    is_big_endian: bool,
}

/// The part of a field that one access reaches.
struct FieldSegment {
    address: Address,
    access: Access,
    /// Where it lies in what is accessed, and in the field.
    shift: u32,
    position: u32,
    width: u32,
}

impl BitFieldAccess {
    pub fn exact(field: BitField) -> BitFieldAccess {
        BitFieldAccess {
            start: 0,
            bytes: field.bytes() as u16,
            shift: field.shift,
            width: field.width,
            is_big_endian: field.is_big_endian,
        }
    }

    /// The field as seen from the byte where it starts.
    fn field(self) -> BitField {
        BitField {
            shift: self.shift % 8,
            width: self.width,
            is_big_endian: self.is_big_endian,
        }
    }

    pub fn of_member(
        types: &Types,
        record: &Record,
        id: FieldId,
        field: BitField,
    ) -> BitFieldAccess {
        let exact = BitFieldAccess::exact(field);
        if exact.bytes.is_power_of_two() || exact.bytes > 8 {
            return exact;
        }
        let bytes = exact.bytes.next_power_of_two();
        BitFieldAccess::widened(types, record, id, field, bytes).unwrap_or(exact)
    }

    /// The access of a volatile field through an integer of its declared type, where the target wants that.
    pub fn of_volatile_member(
        types: &Types,
        record: &Record,
        id: FieldId,
        field: BitField,
    ) -> BitFieldAccess {
        let bytes = types.size_of(types.fields[id].ty);
        let is_strict =
            types.model.has_strict_volatile_bit_fields && bytes <= u64::from(record.align.min(8));
        let whole =
            is_strict.then(|| BitFieldAccess::widened(types, record, id, field, bytes as u16));
        whole
            .flatten()
            .unwrap_or_else(|| BitFieldAccess::of_member(types, record, id, field))
    }

    /// An aligned access of so many bytes, unless that would miss a part of the field or touch another member.
    fn widened(
        types: &Types,
        record: &Record,
        id: FieldId,
        field: BitField,
        bytes: u16,
    ) -> Option<BitFieldAccess> {
        if field.is_big_endian {
            return None;
        }
        let exact = BitFieldAccess::exact(field);
        let offset = types.fields[id].offset;
        let size = u64::from(bytes);
        let first = offset - offset % size;
        let (before, after) = types
            .fields_of(record)
            .split_at(id.index() - record.fields.range().start);
        let separates =
            |field: &&Field| !record.is_union && field.bits.is_none_or(|bits| bits.width == 0);
        let end_of =
            |field: &Field| field.offset + field.bits.map_or(types.size_of(field.ty), |_| 0);
        // A word holds at most 64 fields, so any further one is out of reach.
        let floor = before
            .iter()
            .rev()
            .take(65)
            .find(separates)
            .map_or(0, end_of);
        let ceiling = after
            .iter()
            .take(65)
            .find(separates)
            .map_or(record.size, |field| field.offset);
        if first < floor || first + size > ceiling || first + size < offset + u64::from(exact.bytes)
        {
            return None;
        }
        let back = (offset - first) as u8;
        Some(BitFieldAccess {
            start: -(back as i8),
            bytes,
            shift: field.shift + 8 * back,
            ..exact
        })
    }

    /// The field's low 64 bits, and the rest.
    fn halves(self) -> (BitFieldAccess, Option<BitFieldAccess>) {
        if self.width <= 64 {
            return (self, None);
        }
        let part = |width| {
            BitFieldAccess::exact(BitField {
                width,
                ..self.field()
            })
        };
        (
            part(64),
            Some(BitFieldAccess {
                start: 8,
                ..part(self.width - 64)
            }),
        )
    }
}

impl Lowering<'_> {
    pub(super) fn load_bits(
        &mut self,
        object: MemoryPlace,
        bits: BitFieldAccess,
        ty: Type,
    ) -> Rvalue {
        if bits.is_big_endian {
            return self.load_big_endian(object.address, bits.field(), ty);
        }
        let repr = self.repr(ty);
        if repr.class == ValueClass::Huge {
            let (address, field) = self.first_byte(object, bits);
            return self.load_huge_field(address, field, ty);
        }
        if repr.class != ValueClass::Wide {
            return Rvalue::Scalar(self.extract(object, bits, repr.register, ty));
        }
        let (low, high) = bits.halves();
        let low = self.extract(object, low, I64, ty);
        Rvalue::Wide(match high {
            Some(high) => Halves {
                low,
                high: self.extract(object, high, I64, ty),
            },
            None => self.widened(low, repr.signed),
        })
    }

    pub(super) fn store_bits(
        &mut self,
        object: MemoryPlace,
        bits: BitFieldAccess,
        ty: Type,
        value: Rvalue,
    ) {
        if bits.is_big_endian {
            return self.store_big_endian(object.address, bits.field(), ty, value);
        }
        if let Rvalue::Memory(_) = value {
            let (address, field) = self.first_byte(object, bits);
            return self.store_huge_field(address, field, ty, value);
        }
        let Rvalue::Wide(halves) = value else {
            return self.insert(object, bits, self.repr(ty).register, ty, value.scalar());
        };
        let (low, high) = bits.halves();
        self.insert(object, low, I64, ty, halves.low);
        if let Some(high) = high {
            self.insert(object, high, I64, ty, halves.high);
        }
    }

    /// What the field holds after `value` is stored in it.
    pub(super) fn as_stored(&mut self, bits: BitFieldAccess, ty: Type, value: Rvalue) -> Rvalue {
        if bits.is_big_endian && self.is_reversed_number(bits.field(), ty) {
            return value;
        }
        if let Rvalue::Memory(_) = value {
            return self.cut_huge(value, bits.width, ty);
        }
        self.wrapped(
            value,
            Repr {
                bits: bits.width as u8,
                ..self.repr(ty)
            },
        )
    }

    /// The byte that holds the field's lowest bit, and the field as seen from there.
    fn first_byte(&mut self, object: MemoryPlace, bits: BitFieldAccess) -> (Address, BitField) {
        let offset = i64::from(bits.start) + i64::from(bits.shift / 8);
        (self.displaced(object.address, offset), bits.field())
    }

    fn segments(
        &mut self,
        object: MemoryPlace,
        bits: BitFieldAccess,
        ty: Type,
    ) -> smallvec::SmallVec<[FieldSegment; 3]> {
        let low = u32::from(bits.shift);
        let high = u32::from(bits.shift) + u32::from(bits.width);
        chunks(bits.bytes.into())
            .map(|(offset, chunk)| {
                let first = low.max(8 * offset);
                let end = high.min(8 * offset + chunk.bits());
                FieldSegment {
                    address: self
                        .displaced(object.address, i64::from(bits.start) + i64::from(offset)),
                    access: Access {
                        ty: chunk,
                        signed: false,
                        volatile: ty.is_volatile(),
                        aligned: false,
                        alias: object.alias,
                    },
                    shift: first - 8 * offset,
                    position: first - low,
                    width: end - first,
                }
            })
            .collect()
    }

    fn extract(
        &mut self,
        object: MemoryPlace,
        bits: BitFieldAccess,
        result: ir::Type,
        ty: Type,
    ) -> Operand {
        let mut whole = Operand::Int(0);
        for FieldSegment {
            address,
            access,
            shift,
            position,
            width,
        } in self.segments(object, bits, ty)
        {
            let word = access.ty.widened();
            let signed = self.repr(ty).signed && position + width == u32::from(bits.width);
            let mut part = self.code.load(address, access);
            if signed {
                part = self.code.binary_with(
                    BinaryOp::Shl,
                    word,
                    part,
                    (word.bits() - shift - width).into(),
                );
                part =
                    self.code
                        .binary_with(BinaryOp::SShr, word, part, (word.bits() - width).into());
            } else {
                part = self
                    .code
                    .binary_with(BinaryOp::UShr, word, part, shift.into());
                if shift + width < access.ty.bits() {
                    part = self
                        .code
                        .binary_with(BinaryOp::And, word, part, low_bits(width));
                }
            }
            part = self.code.resize(part, word, result, signed);
            part = self
                .code
                .binary_with(BinaryOp::Shl, result, part, position.into());
            whole = self.code.binary(BinaryOp::Or, result, whole, part);
        }
        whole
    }

    fn insert(
        &mut self,
        object: MemoryPlace,
        bits: BitFieldAccess,
        source: ir::Type,
        ty: Type,
        value: Operand,
    ) {
        for FieldSegment {
            address,
            access,
            shift,
            position,
            width,
        } in self.segments(object, bits, ty)
        {
            let word = access.ty.widened();
            let mut part = self
                .code
                .binary_with(BinaryOp::UShr, source, value, position.into());
            part = self.code.resize(part, source, word, false);
            if width < access.ty.bits() {
                part = self
                    .code
                    .binary_with(BinaryOp::And, word, part, low_bits(width));
                part = self
                    .code
                    .binary_with(BinaryOp::Shl, word, part, shift.into());
                let old = self.code.load(address, access);
                let others =
                    self.code
                        .binary_with(BinaryOp::And, word, old, !(low_bits(width) << shift));
                part = self.code.binary(BinaryOp::Or, word, others, part);
            }
            self.code.store(address, part, access);
        }
    }
}
