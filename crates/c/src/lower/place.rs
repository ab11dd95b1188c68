//! Lvalues: finding the place that an expression names, and reading and writing it.

use super::Lowering;
use super::bit_field::BitFieldAccess;
use super::value::{Halves, Rvalue, ValueClass};
use crate::tree::{ExprId, ExprKind, GlobalFlags, GlobalId};
use crate::types::{FieldId, Type, TypeKind};
use limpide_ir::Type::I64;
use limpide_ir::{self as ir, Access, Address, AliasTag, BinaryOp, Inst, Intrinsic, Operand, Var};

#[derive(Clone, Copy, Debug)]
pub(super) enum Lvalue {
    Var(Var),
    Memory(MemoryPlace),
    Bits(MemoryPlace, BitFieldAccess),
    /// A global register variable.
    Register(GlobalId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MemoryPlace {
    pub address: Address,
    pub alias: AliasTag,
    /// It is part of a union, or of a type that may alias any other, so its own type promises nothing.
    untyped: bool,
    /// It is, or is part of, a member that is less aligned than its type. Only the address sanitizer keeps track.
    is_packed: bool,
}

impl MemoryPlace {
    /// Memory that may be accessed as any type.
    pub fn untyped(address: Address) -> MemoryPlace {
        MemoryPlace {
            address,
            alias: AliasTag::ANY,
            untyped: true,
            is_packed: false,
        }
    }
}

impl Lvalue {
    #[inline(always)]
    pub fn object(self) -> MemoryPlace {
        let Lvalue::Memory(object) = self else {
            unreachable!("{self:?} has no address")
        };
        object
    }
}

/// The member number that all the bit-fields of a structure share.
const BIT_FIELD_MEMBER: u16 = u16::MAX;

impl Lowering<'_> {
    /// The place that `expr` names. What is not an lvalue is evaluated into memory.
    pub(super) fn place(&mut self, expr: ExprId) -> Lvalue {
        let unit = self.unit;
        let node = &unit[expr];
        match node.kind {
            ExprKind::Local(local) => self.local_place(local),
            ExprKind::Global(global) => {
                self.code.at = node.at;
                if unit[global].flags.contains(GlobalFlags::IN_REGISTER) {
                    return Lvalue::Register(global);
                }
                let address = self.global_address(global);
                self.object(address.into(), node.ty)
            }
            ExprKind::Deref(pointer) => self.pointee(pointer, node.ty),
            ExprKind::Member(record, field) => {
                let whole = &unit[record];
                let outer = match whole.kind {
                    ExprKind::Deref(pointer) => self.pointee(pointer, whole.ty),
                    _ => self.place(record),
                };
                self.member_of(outer.object(), whole.ty, field)
            }
            ExprKind::Index(pointer, index) => {
                let first = self.pointee(pointer, node.ty).object();
                Lvalue::Memory(self.element(first, index, expr))
            }
            ExprKind::Lane(vector, index) => {
                let first = MemoryPlace::untyped(self.place(vector).object().address);
                let lane = self.element(first, index, expr);
                // A variable index may reach outside the vector, so the stack protector must know of it.
                if let Operand::Slot(slot, _) = first.address.base
                    && lane.address.base.as_var().is_some()
                {
                    let contents = &mut self.code.func.slots[slot].contents;
                    *contents = ir::SlotContents::Addressed.max(*contents);
                }
                Lvalue::Memory(lane)
            }
            ExprKind::Real(complex) | ExprKind::Imaginary(complex) => {
                let whole = self.place(complex).object().address;
                let offset = if matches!(node.kind, ExprKind::Real(_)) {
                    0
                } else {
                    self.types.size_of(node.ty)
                };
                Lvalue::Memory(MemoryPlace::untyped(self.displaced(whole, offset as i64)))
            }
            ExprKind::String(text) => {
                let string = self
                    .symbols
                    .constant(&unit[text], self.types.align_of(node.ty));
                Lvalue::Memory(MemoryPlace::untyped(Operand::Global(string, 0).into()))
            }
            ExprKind::CompoundLiteral(local, steps) => {
                self.initialize_list(local, &unit[steps]);
                self.local_place(local)
            }
            _ => {
                let value = self.value(expr);
                Lvalue::Memory(MemoryPlace::untyped(self.spilled(value, node.ty)))
            }
        }
    }

    pub(super) fn global_address(&mut self, global: GlobalId) -> Operand {
        if self.unit.is_nested(global)
            && let Some(trampoline) = self.trampoline_of(global)
        {
            return trampoline;
        }
        let address = Operand::Global(self.symbols.reference(global).id, 0);
        if self.unit[global].flags.contains(GlobalFlags::THREAD_LOCAL) {
            return self
                .code
                .intrinsic(Intrinsic::ThreadLocal, &[address], Some(self.pointer));
        }
        address
    }

    /// A whole object of type `ty`.
    #[inline(always)]
    pub(super) fn object(&self, address: Address, ty: Type) -> Lvalue {
        if !self.code.func.settings.strict_aliasing {
            return Lvalue::Memory(MemoryPlace::untyped(address));
        }
        let alias = AliasTag {
            class: self.repr(ty).alias,
            ..AliasTag::ANY
        };
        Lvalue::Memory(MemoryPlace {
            address,
            alias,
            untyped: false,
            is_packed: false,
        })
    }

    /// A part of `whole` that has type `ty`.
    #[inline]
    pub(super) fn part(&self, whole: MemoryPlace, ty: Type) -> MemoryPlace {
        if whole.untyped {
            whole
        } else {
            MemoryPlace {
                alias: AliasTag {
                    class: self.repr(ty).alias,
                    ..whole.alias
                },
                ..whole
            }
        }
    }

    #[inline(always)]
    fn pointee(&mut self, pointer: ExprId, ty: Type) -> Lvalue {
        if let ExprKind::Decay(array) = self.unit[pointer].kind {
            let whole = self.place(array).object();
            return Lvalue::Memory(self.part(whole, ty));
        }
        let address = self.scalar(pointer);
        self.object(address.into(), ty)
    }

    /// The element that `subscript` names.
    fn element(&mut self, first: MemoryPlace, index: ExprId, subscript: ExprId) -> MemoryPlace {
        let index = self.scalar(index);
        let node = &self.unit[subscript];
        self.code.at = node.at;
        MemoryPlace {
            address: self.indexed(first.address, index, node.ty),
            ..first
        }
    }

    #[inline(always)]
    pub(super) fn member_of(&mut self, outer: MemoryPlace, whole_ty: Type, id: FieldId) -> Lvalue {
        let field = &self.unit[id];
        let mut address = self.displaced(outer.address, field.offset as i64);
        if let Some(base) = field.variable_base {
            address = self.past_variable_members(address, base);
        }
        if !self.is_optimized() && field.bits.is_none() && !self.checks_addresses() {
            return Lvalue::Memory(MemoryPlace::untyped(address));
        }
        self.described_member(MemoryPlace { address, ..outer }, whole_ty, id)
    }

    /// A member with all that passes and checks may want to know of it. `outer` already has the member's address.
    #[inline(never)]
    fn described_member(&mut self, outer: MemoryPlace, whole_ty: Type, id: FieldId) -> Lvalue {
        let field = &self.unit[id];
        let address = outer.address;
        let TypeKind::Record(record_id) = self.types.kind(whole_ty) else {
            unreachable!("only records have members")
        };
        let record = &self.types.records[record_id];
        let is_typed = self.is_optimized() && !outer.untyped && !record.is_union;
        let mut object = if is_typed && !self.types.may_alias(whole_ty) {
            let position =
                u16::try_from(id.index() - record.fields.range().start).unwrap_or(BIT_FIELD_MEMBER);
            let is_last = id.index() + 1 == record.fields.range().end;
            let next = u16::try_from(self.record_numbers.len() + 1).unwrap_or(0);
            let record = *self.record_numbers.entry(record_id).or_insert(next);
            let alias = match field.bits {
                // Programs index a last array past its end, into memory that may later hold the next header.
                None if is_last && self.types.is_array(field.ty) => AliasTag::ANY,
                Some(_) => AliasTag {
                    record,
                    member: BIT_FIELD_MEMBER,
                    ..AliasTag::ANY
                },
                None => AliasTag {
                    record,
                    member: position,
                    class: self.repr(field.ty).alias,
                },
            };
            MemoryPlace {
                address,
                alias,
                untyped: false,
                is_packed: false,
            }
        } else {
            MemoryPlace::untyped(address)
        };
        object.is_packed = self.checks_addresses()
            && (outer.is_packed || field.align < self.types.align_of(field.ty));
        match field.bits {
            Some(bits) if record.variable_size.is_some() => {
                Lvalue::Bits(object, BitFieldAccess::exact(bits))
            }
            Some(bits) if whole_ty.is_volatile() || field.ty.is_volatile() => Lvalue::Bits(
                object,
                BitFieldAccess::of_volatile_member(self.types, record, id, bits),
            ),
            Some(bits) => Lvalue::Bits(
                object,
                BitFieldAccess::of_member(self.types, record, id, bits),
            ),
            None => Lvalue::Memory(object),
        }
    }

    #[inline(always)]
    pub(super) fn displaced(&mut self, address: Address, bytes: i64) -> Address {
        address.displaced(bytes).unwrap_or_else(|| {
            let base = self.code.address(
                self.pointer,
                address.base,
                Operand::int(self.pointer, bytes),
            );
            Address { base, ..address }
        })
    }

    /// The address of the element at `index` in an array of `element`s.
    pub(super) fn indexed(&mut self, first: Address, index: Operand, element: Type) -> Address {
        match self.scaled(index, element) {
            Operand::Int(bytes) => self.displaced(first, bytes),
            bytes => Address {
                base: self.code.address(self.pointer, first.base, bytes),
                ..first
            },
        }
    }

    /// The number of bytes in `count` elements.
    #[inline]
    pub(super) fn scaled(&mut self, count: Operand, element: Type) -> Operand {
        match self.size_of(element) {
            Operand::Int(size) if size.count_ones() == 1 && self.options.fold_constants => {
                self.code.binary_with(
                    BinaryOp::Shl,
                    self.pointer,
                    count,
                    size.trailing_zeros().into(),
                )
            }
            size => self.code.binary(BinaryOp::Mul, self.pointer, count, size),
        }
    }

    /// An address as one operand.
    #[inline]
    pub(super) fn pointer_to(&mut self, address: Address) -> Operand {
        self.code.address(
            self.pointer,
            address.base,
            Operand::Int(address.offset.into()),
        )
    }

    #[inline]
    pub(super) fn load(&mut self, place: Lvalue, ty: Type) -> Rvalue {
        let repr = self.repr(ty);
        match place {
            Lvalue::Var(var) => Rvalue::Scalar(var.into()),
            Lvalue::Memory(object) if repr.is_scalar() && !repr.padded && !ty.is_atomic() => {
                let access = Access {
                    aligned: self.expects_alignment(object, ty),
                    ..repr.load(ty, object.alias)
                };
                Rvalue::Scalar(self.code.load(object.address, access))
            }
            Lvalue::Memory(object) => self.load_other(object, ty),
            Lvalue::Bits(object, bits) => self.load_bits(object, bits, ty),
            Lvalue::Register(variable) => self.read_register(variable, ty),
        }
    }

    #[inline(always)]
    fn checks_addresses(&self) -> bool {
        let sanitizing = self.code.func.settings.sanitizing;
        sanitizing.has(ir::Sanitizers::ADDRESS)
    }

    /// The value of [`Access::aligned`] for a scalar.
    #[inline]
    fn expects_alignment(&self, object: MemoryPlace, ty: Type) -> bool {
        self.checks_addresses()
            && !object.is_packed
            && u64::from(self.types.align_of(ty)) >= self.types.size_of(ty)
    }

    #[inline(never)]
    fn load_other(&mut self, MemoryPlace { address, alias, .. }: MemoryPlace, ty: Type) -> Rvalue {
        let repr = self.repr(ty);
        match repr.class {
            ValueClass::Void => Rvalue::Void,
            _ if ty.is_atomic() => self.load_atomic(address, ty),
            ValueClass::Bool | ValueClass::Int | ValueClass::Float => {
                let padded = self.code.load(address, repr.load(ty, alias));
                self.wrapped(Rvalue::Scalar(padded), repr)
            }
            ValueClass::Wide => {
                let access = Access {
                    volatile: ty.is_volatile(),
                    ..Access::plain(I64)
                };
                let upper = self.displaced(address, 8);
                let halves = Halves {
                    low: self.code.load(address, access),
                    high: self.code.load(upper, access),
                };
                self.wrapped(Rvalue::Wide(halves), repr)
            }
            _ if ty.is_volatile() && !self.types.is_array(ty) => {
                let copy = self.temporary(ty);
                self.copy_object(copy, address, ty);
                Rvalue::Memory(copy)
            }
            _ => Rvalue::Memory(address),
        }
    }

    /// Writes `value`, which the caller must not use again if the place is a variable.
    #[inline]
    pub(super) fn store(&mut self, place: Lvalue, ty: Type, value: Rvalue) {
        match (place, value) {
            (Lvalue::Var(var), _) => self.code.assign(var, value.scalar()),
            (Lvalue::Memory(object), Rvalue::Scalar(value)) if !ty.is_atomic() => {
                let access = Access {
                    aligned: self.expects_alignment(object, ty),
                    ..self.repr(ty).store(ty, object.alias)
                };
                self.code.store(object.address, value, access);
            }
            (Lvalue::Memory(object), _) => self.store_other(object.address, ty, value),
            (Lvalue::Bits(object, bits), _) => self.store_bits(object, bits, ty, value),
            (Lvalue::Register(variable), _) => self.write_register(variable, ty, value),
        }
    }

    #[inline(never)]
    fn store_other(&mut self, address: Address, ty: Type, value: Rvalue) {
        match value {
            Rvalue::Void => {}
            Rvalue::Wide(Halves { low, high }) if !ty.is_atomic() => {
                let access = Access {
                    volatile: ty.is_volatile(),
                    ..Access::plain(I64)
                };
                let upper = self.displaced(address, 8);
                self.code.store(address, low, access);
                self.code.store(upper, high, access);
            }
            Rvalue::Memory(from) if !ty.is_atomic() && self.has_x87_padding(ty) => {
                if address != from || ty.is_volatile() {
                    self.copy_x87(address, from, ty);
                }
            }
            Rvalue::Memory(from) if let Some(width) = self.width_of_copy(ty) => {
                let vector = self.code.load(from, Access::plain(width.ty()));
                self.code.store(address, vector, Access::plain(width.ty()));
            }
            Rvalue::Memory(from) if !ty.is_atomic() => self.copy_object(address, from, ty),
            _ => self.store_atomic(address, ty, value),
        }
    }

    /// Reads memory that only the compiler's own code uses, or a part of a value.
    pub(super) fn load_at(&mut self, address: Address, ty: Type) -> Rvalue {
        self.load(
            Lvalue::Memory(MemoryPlace::untyped(address)),
            ty.unqualified(),
        )
    }

    pub(super) fn store_at(&mut self, address: Address, ty: Type, value: Rvalue) {
        self.store(
            Lvalue::Memory(MemoryPlace::untyped(address)),
            ty.unqualified(),
            value,
        );
    }

    fn copy_object(&mut self, to: Address, from: Address, ty: Type) {
        if self.types.is_vla(ty) {
            return self.copy_variable_record(to, from, ty);
        }
        self.copy_memory(to, from, self.types.size_of(ty), ty.is_volatile());
    }

    pub(super) fn copy_memory(&mut self, to: Address, from: Address, size: u64, volatile: bool) {
        if size > 0 && (to != from || volatile) {
            let to = self.pointer_to(to);
            let from = self.pointer_to(from);
            self.code.push(Inst::CopyMemory {
                to,
                from,
                size,
                volatile,
            });
        }
    }

    pub(super) fn fill_memory(&mut self, to: Address, byte: u8, size: u64, volatile: bool) {
        if size > 0 {
            let to = self.pointer_to(to);
            self.code.push(Inst::FillMemory {
                to,
                byte,
                size,
                volatile,
            });
        }
    }

    /// Reads exactly `size` bytes into the low end of a `ty`.
    pub(super) fn load_bytes(&mut self, address: Address, size: u32, ty: ir::Type) -> Operand {
        if size == ty.bytes() {
            return self.code.load(address, Access::plain(ty));
        }
        if ty.is_float() {
            let bits = self.load_bytes(address, size, same_size_integer(ty));
            return self
                .code
                .convert(ir::Conversion::Bitcast, same_size_integer(ty), ty, bits);
        }
        chunks(size).fold(Operand::Int(0), |whole, (offset, chunk)| {
            let address = self.displaced(address, offset.into());
            let part = self.code.load(address, Access::plain(chunk));
            let part = self.code.resize(part, chunk.widened(), ty, false);
            let part = self
                .code
                .binary_with(BinaryOp::Shl, ty, part, (8 * offset).into());
            self.code.binary(BinaryOp::Or, ty, whole, part)
        })
    }

    /// Writes exactly the low `size` bytes of a `ty`.
    pub(super) fn store_bytes(
        &mut self,
        address: Address,
        size: u32,
        ty: ir::Type,
        value: Operand,
    ) {
        if size == ty.bytes() {
            return self.code.store(address, value, Access::plain(ty));
        }
        if ty.is_float() {
            let bits = self
                .code
                .convert(ir::Conversion::Bitcast, ty, same_size_integer(ty), value);
            return self.store_bytes(address, size, same_size_integer(ty), bits);
        }
        for (offset, chunk) in chunks(size) {
            let part = self
                .code
                .binary_with(BinaryOp::UShr, ty, value, (8 * offset).into());
            let part = self.code.resize(part, ty, chunk.widened(), false);
            let address = self.displaced(address, offset.into());
            self.code.store(address, part, Access::plain(chunk));
        }
    }
}

fn same_size_integer(float: ir::Type) -> ir::Type {
    ir::Type::int_of_size(float.bytes().into()).expect("the float has at most eight bytes")
}

/// The fewest integers that cover exactly `size` bytes, with their offsets.
pub(super) fn chunks(size: u32) -> impl Iterator<Item = (u32, ir::Type)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let chunk = ir::Type::int_of_size(1 << (size - offset).min(8).checked_ilog2()?)?;
        offset += chunk.bytes();
        Some((offset - chunk.bytes(), chunk))
    })
}
