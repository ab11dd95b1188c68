//! Where locals and temporaries live.

use super::Lowering;
use super::place::Place;
use super::value::Value;
use crate::tree::{LocalFlags, LocalId};
use crate::types::{ArrayLength, Type, TypeKind};
use limpide_ir::{Access, Address, BinaryOp, Conversion, Inst, Intrinsic, Operand, Slot, Var};

/// A local is given its place when it is first needed, so a jump may pass its declaration.
#[derive(Clone, Copy, Debug)]
pub(super) enum Storage {
    Unassigned,
    Var(Var),
    Slot(Slot),
    /// The variable holds its address.
    ViaVar(Var),
    /// The slot holds its address.
    ViaSlot(Slot),
}

/// The slots of values that last no longer than their statement.
#[derive(Default)]
pub(super) struct Temporaries {
    slots: Vec<Slot>,
    /// How many of them are in use.
    pub live: usize,
}

impl Temporaries {
    pub fn clear(&mut self) {
        self.slots.clear();
        self.live = 0;
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn local_place(&mut self, local: LocalId) -> Place {
        let ty = self.unit[local].ty;
        let address = match self.storage[local] {
            Storage::Var(var) => return Place::Var(var),
            Storage::Slot(slot) => Operand::Slot(slot, 0),
            Storage::ViaVar(var) => var.into(),
            Storage::ViaSlot(slot) => self.code.load(Operand::Slot(slot, 0).into(), Access::plain(self.pointer)),
            Storage::Unassigned => return self.place_new_local(local),
        };
        self.object(address.into(), ty)
    }

    #[inline(never)]
    fn place_new_local(&mut self, id: LocalId) -> Place {
        let local = &self.unit[id];
        let (register, align) = (self.repr(local.ty).register, self.local_align(id));
        self.storage[id] = if self.fits_variable(id) {
            Storage::Var(self.code.func.new_var(register, local.name))
        } else {
            Storage::Slot(self.code.func.new_slot(self.types.size_of(local.ty), align, local.name))
        };
        self.local_place(id)
    }

    pub(super) fn local_align(&self, local: LocalId) -> u32 {
        let local = &self.unit[local];
        local.align.max(self.types.align_of(local.ty)).max(1)
    }

    pub(super) fn fits_variable(&self, local: LocalId) -> bool {
        let local = &self.unit[local];
        self.repr(local.ty).is_scalar()
            && !local.flags.contains(LocalFlags::ADDRESS_TAKEN)
            && !local.ty.is_volatile()
            && !local.ty.is_atomic()
            && !self.frame.locals_in_slots
    }

    /// Makes `local` the object at `address`.
    pub(super) fn place_local_at(&mut self, local: LocalId, address: Operand) {
        let name = self.unit[local].name;
        self.storage[local] = if self.frame.locals_in_slots {
            let slot = self.code.func.new_slot(self.pointer.bytes().into(), self.pointer.bytes(), name);
            self.code.store(Operand::Slot(slot, 0).into(), address, Access::plain(self.pointer));
            Storage::ViaSlot(slot)
        } else {
            let var = self.code.func.new_var(self.pointer, name);
            self.code.assign(var, address);
            Storage::ViaVar(var)
        };
    }

    /// Code relies on a narrow variable being within the range of its type, even if the program never sets it. Passes
    /// keep to that by themselves.
    pub(super) fn declare_unset(&mut self, local: LocalId) {
        let repr = self.repr(self.unit[local].ty);
        if !self.options.optimize
            && repr.is_int()
            && repr.bits < 32
            && let Place::Var(var) = self.local_place(local)
        {
            let op = if repr.signed { Conversion::SignExtend } else { Conversion::ZeroExtend };
            self.code.push(Inst::Convert {
                dst: var,
                op,
                from: repr.memory,
                to: repr.register,
                value: Operand::Undefined,
            });
        }
    }

    /// Allocates a variable-length array, until its scope is left.
    pub(super) fn allocate_array(&mut self, local: LocalId) {
        let size = self.size_of(self.unit[local].ty);
        let mark = self.code.intrinsic(Intrinsic::StackSave, &[], Some(self.pointer));
        let align = self.local_align(local).max(limpide_abi::DataModel::MAX_ALIGN);
        let address = self.code.intrinsic(Intrinsic::Alloca { align }, &[size], Some(self.pointer));
        self.place_local_at(local, address);
        self.guard_stack(local, mark);
    }

    /// The size of any type. It is a constant unless that is a variable-length array.
    #[inline]
    pub(super) fn size_of(&mut self, ty: Type) -> Operand {
        match self.types.size_of(ty) {
            0 => self.variable_size_of(ty),
            size => Operand::int(self.pointer, size as i64),
        }
    }

    #[cold]
    fn variable_size_of(&mut self, mut ty: Type) -> Operand {
        let mut count = Operand::Int(1);
        while let TypeKind::Array(element, length) = self.types.kind(ty) {
            let length = match length {
                ArrayLength::Fixed(length) => Operand::int(self.pointer, length as i64),
                ArrayLength::Variable(local) => {
                    let place = self.local_place(local);
                    self.load(place, Type::SIZE).scalar()
                }
                ArrayLength::Unknown | ArrayLength::Unspecified => Operand::Int(0),
            };
            count = self.code.binary(BinaryOp::Mul, self.pointer, length, count);
            ty = element;
        }
        self.code.binary_with(BinaryOp::Mul, self.pointer, count, self.types.size_of(ty) as i64)
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Address {
        self.scratch(self.types.size_of(ty), self.types.align_of(ty))
    }

    /// Room until the end of the statement. Passes do better with a slot for each value; without them, slots are
    /// reused to keep the frame small.
    pub(super) fn scratch(&mut self, size: u64, align: u32) -> Address {
        let (temporaries, func) = (&mut self.temporaries, &mut self.code.func);
        if self.options.optimize {
            return Operand::Slot(func.new_slot(size, align.max(1), None), 0).into();
        }
        if temporaries.live == temporaries.slots.len() {
            temporaries.slots.push(func.new_slot(0, 1, None));
        }
        let slot = temporaries.slots[temporaries.live];
        temporaries.live += 1;
        let room = &mut func.slots[slot];
        (room.size, room.align) = (room.size.max(size), room.align.max(align));
        Operand::Slot(slot, 0).into()
    }

    /// The address of a new copy of `value`.
    pub(super) fn copied(&mut self, value: Value, ty: Type) -> Address {
        let copy = self.temporary(ty);
        self.store_at(copy, ty, value);
        copy
    }

    /// The address of `value`, which is written to memory unless it is there.
    pub(super) fn spilled(&mut self, value: Value, ty: Type) -> Address {
        match value {
            Value::Memory(address) => address,
            _ => self.copied(value, ty),
        }
    }

    /// `value`, safe from changes to the object that it was read from.
    pub(super) fn detached(&mut self, value: Value, ty: Type) -> Value {
        match value {
            Value::Scalar(operand) => {
                let register = self.repr(ty).register;
                Value::Scalar(self.code.saved(register, operand))
            }
            Value::Memory(_) => Value::Memory(self.copied(value, ty)),
            Value::Void | Value::Wide(_) => value,
        }
    }
}
