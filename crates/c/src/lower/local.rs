//! Where locals and temporaries live.

use super::Lowering;
use super::place::Lvalue;
use super::value::{Rvalue, ValueClass};
use crate::tree::{LocalFlags, LocalId};
use crate::types::{ArrayLength, Type, TypeKind};
use limpide_abi::{DataModel, Platform};
use limpide_ir::{
    Access, Address, BinaryOp, Cond, Conversion, Inst, Intrinsic, Operand, Slot, SlotContents,
    StackProtector, Test, Var,
};

/// The size up to which a value travels in registers.
const LARGEST_IN_REGISTERS: u64 = 16;
/// The size up to which temporaries reuse one slot, where no passes run.
const LARGEST_POOLED: u64 = 32;

/// A local is given its place when it is first needed, so a jump may pass its declaration.
#[derive(Clone, Copy, Debug)]
pub(super) enum LocalStorage {
    Unassigned,
    Var(Var),
    Slot(Slot),
    /// The variable holds its address.
    ViaVar(Var),
    /// The slot holds its address.
    ViaSlot(Slot),
}

/// The slots that small values reuse, each for no longer than its statement.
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
    pub(super) fn local_place(&mut self, local: LocalId) -> Lvalue {
        let ty = self.unit[local].ty;
        let address = match self.storage[local] {
            LocalStorage::Var(var) => return Lvalue::Var(var),
            LocalStorage::Slot(slot) => Operand::Slot(slot, 0),
            LocalStorage::ViaVar(var) => var.into(),
            LocalStorage::ViaSlot(slot) => self
                .code
                .load(Operand::Slot(slot, 0).into(), Access::plain(self.pointer)),
            LocalStorage::Unassigned => return self.place_new_local(local),
        };
        self.object(address.into(), ty)
    }

    #[inline(never)]
    fn place_new_local(&mut self, id: LocalId) -> Lvalue {
        let local = &self.unit[id];
        let register = self.repr(local.ty).register;
        self.storage[id] = if self.fits_variable(id) {
            LocalStorage::Var(self.code.func.new_var(register, local.name))
        } else {
            LocalStorage::Slot(self.new_local_slot(id))
        };
        self.local_place(id)
    }

    fn new_local_slot(&mut self, id: LocalId) -> Slot {
        let local = &self.unit[id];
        let size = self.types.size_of(local.ty);
        let is_addressed = local.flags.contains(LocalFlags::ADDRESS_TAKEN);
        let mut align = self.local_align(id);
        let mut contents = self.contents_of(local.ty);
        if is_addressed {
            contents = contents.max(SlotContents::Addressed);
            // The custom is not worth realigning the stack for.
            let is_free = !self.code.func.settings.machine.has_misaligned_callers();
            if self.repr(local.ty).class == ValueClass::Aggregate && is_free {
                let customary = Platform::of(self.target).local_alignment;
                align = align.max(customary.for_size(size));
            }
        }
        let slot = self.code.func.new_slot(size, align, local.name);
        self.code.func.slots[slot].contents = contents;
        self.code.func.slots[slot].at = local.at;
        if is_addressed || self.stays_in_memory(local.ty) {
            match local.name {
                Some(_) => self.lifetimes.add_local(slot, local.scope),
                None => self.lifetimes.add_literal(slot, local.scope),
            }
        }
        slot
    }

    /// Whether a value is likely to need room in the frame, although its address is not taken. The others are not
    /// worth a lifetime.
    fn stays_in_memory(&self, ty: Type) -> bool {
        let repr = self.repr(ty);
        let size = self.types.size_of(ty);
        match repr.class {
            _ if !self.is_optimized() => !repr.is_scalar(),
            ValueClass::X87 | ValueClass::Quad => true,
            ValueClass::Vector => size > 4 * LARGEST_IN_REGISTERS,
            _ => size > LARGEST_IN_REGISTERS,
        }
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
            let slot =
                self.code
                    .func
                    .new_slot(self.pointer.bytes().into(), self.pointer.bytes(), name);
            self.code.store(
                Operand::Slot(slot, 0).into(),
                address,
                Access::plain(self.pointer),
            );
            LocalStorage::ViaSlot(slot)
        } else {
            let var = self.code.func.new_var(self.pointer, name);
            self.code.assign(var, address);
            LocalStorage::ViaVar(var)
        };
    }

    /// Code relies on a narrow variable being within the range of its type, even if the program never sets it. Passes
    /// keep to that by themselves.
    pub(super) fn declare_unset(&mut self, local: LocalId) {
        let repr = self.repr(self.unit[local].ty);
        // Builds try the stack protector on an array that nothing uses.
        let protector = self.code.func.settings.protections.stack_protector;
        if protector != StackProtector::None
            && repr.class == ValueClass::Aggregate
            && !self.is_optimized()
        {
            self.local_place(local);
        }
        if !self.is_optimized()
            && repr.is_int()
            && repr.bits < 32
            && let Lvalue::Var(var) = self.local_place(local)
        {
            let op = if repr.signed {
                Conversion::SignExtend
            } else {
                Conversion::ZeroExtend
            };
            self.code.push(Inst::Convert {
                dst: var,
                op,
                from: repr.memory,
                to: repr.register,
                value: Operand::Undefined,
            });
        }
    }

    /// Allocates a local of variable size, until its scope is left.
    pub(super) fn allocate_array(&mut self, local: LocalId) {
        let ty = self.unit[local].ty;
        let is_probed =
            self.code.func.settings.protections.probe_stack && self.pointer.bytes() == 8;
        let size = if is_probed {
            self.saturated_size_of(ty)
        } else {
            self.size_of(ty)
        };
        let mark = self
            .code
            .intrinsic(Intrinsic::StackSave, &[], Some(self.pointer));
        let align = self.local_align(local).max(DataModel::MAX_ALIGN);
        let address = self.grow_stack(size, align);
        self.place_variable_local_at(local, address);
        self.guard_stack(local, mark);
    }

    /// The address of `size` new bytes on the stack.
    pub(super) fn grow_stack(&mut self, size: Operand, align: u32) -> Operand {
        let address = self
            .code
            .intrinsic(Intrinsic::Alloca { align }, &[size], Some(self.pointer));
        self.renew_landing();
        address
    }

    /// Frees what the stack has gained since `mark` was saved.
    pub(super) fn shrink_stack(&mut self, mark: Operand) {
        self.code.intrinsic(Intrinsic::StackRestore, &[mark], None);
        self.renew_landing();
    }

    /// As [`Self::place_local_at`], for a local of variable size.
    pub(super) fn place_variable_local_at(&mut self, local: LocalId, address: Operand) {
        if self.unit[local].flags.contains(LocalFlags::SHARED) {
            self.share_address(local, address);
        }
        self.place_local_at(local, address);
    }

    /// The size of any type. It is a constant unless that is, or holds, a variable-length array.
    #[inline]
    pub(super) fn size_of(&mut self, ty: Type) -> Operand {
        match self.types.size_of(ty) {
            0 => self.variable_size_of(ty),
            size => Operand::int(self.pointer, size as i64),
        }
    }

    #[cold]
    fn variable_size_of(&mut self, ty: Type) -> Operand {
        let mut size = Operand::Int(1);
        for factor in self.size_factors(ty) {
            size = self.code.binary(BinaryOp::Mul, self.pointer, factor, size);
        }
        size
    }

    /// The size of a variable-length array, or more than any stack holds if it does not fit 64 bits. A size that
    /// wrapped round to a small one would pass the probes, and the array would reach beyond the stack.
    fn saturated_size_of(&mut self, ty: Type) -> Operand {
        let word = self.pointer;
        let mut size = Operand::Int(1);
        for factor in self.size_factors(ty) {
            if size == Operand::Int(1) || factor == Operand::Int(1) {
                size = self.code.binary(BinaryOp::Mul, word, size, factor);
                continue;
            }
            let high = self.code.binary(BinaryOp::UMulHigh, word, size, factor);
            let low = self.code.binary(BinaryOp::Mul, word, size, factor);
            let fits = Test {
                cond: Cond::Eq,
                ..Test::nonzero(word, high)
            };
            size = self.code.select(word, fits, low, Operand::Int(1 << 62));
        }
        size
    }

    /// The lengths of an array's dimensions, and then the size of its element.
    fn size_factors(&mut self, mut ty: Type) -> Vec<Operand> {
        let mut factors = Vec::new();
        while let TypeKind::Array(element, length) = self.types.kind(ty) {
            factors.push(match length {
                ArrayLength::Fixed(length) => Operand::int(self.pointer, length as i64),
                ArrayLength::Variable(local) => self.hidden_size(local),
                ArrayLength::Unknown | ArrayLength::Unspecified => Operand::Int(0),
            });
            ty = element;
        }
        factors.push(
            match self.types.record(ty).and_then(|it| it.variable_size) {
                Some(size) => self.hidden_size(size),
                None => Operand::int(self.pointer, self.types.size_of(ty) as i64),
            },
        );
        factors
    }

    /// Room for a value until the end of the full expression.
    pub(super) fn temporary(&mut self, ty: Type) -> Address {
        if self.types.is_vla(ty) {
            return self.variable_temporary(ty);
        }
        let slot = self.temporary_slot(self.types.size_of(ty), self.types.align_of(ty), Some(ty));
        let contents = self.contents_of(ty);
        let room = &mut self.code.func.slots[slot];
        room.contents = room.contents.max(contents);
        Operand::Slot(slot, 0).into()
    }

    /// Room for bytes of no one type until the end of the full expression.
    pub(super) fn scratch(&mut self, size: u64, align: u32) -> Address {
        Operand::Slot(self.temporary_slot(size, align, None), 0).into()
    }

    /// Passes do better with a slot for each value. Without them, reusing a slot is cheaper than a scope.
    fn temporary_slot(&mut self, size: u64, align: u32, ty: Option<Type>) -> Slot {
        let may_pool = size <= LARGEST_POOLED && self.code.func.settings.reuses_stack;
        if self.is_optimized() || !may_pool {
            let slot = self.code.func.new_slot(size, align.max(1), None);
            if ty.map_or(size > LARGEST_IN_REGISTERS, |ty| self.stays_in_memory(ty)) {
                self.lifetimes.add_temporary(slot);
            }
            return slot;
        }
        if self.temporaries.live == self.temporaries.slots.len() {
            self.temporaries
                .slots
                .push(self.code.func.new_slot(0, 1, None));
        }
        let slot = self.temporaries.slots[self.temporaries.live];
        self.temporaries.live += 1;
        let room = &mut self.code.func.slots[slot];
        room.size = room.size.max(size);
        room.align = room.align.max(align);
        slot
    }

    /// The address of a new copy of `value`.
    pub(super) fn copied(&mut self, value: Rvalue, ty: Type) -> Address {
        let copy = self.temporary(ty);
        self.store_at(copy, ty, value);
        copy
    }

    /// The address of `value`, which is written to memory unless it is there.
    pub(super) fn spilled(&mut self, value: Rvalue, ty: Type) -> Address {
        match value {
            Rvalue::Memory(address) => address,
            _ => self.copied(value, ty),
        }
    }

    /// `value`, safe from changes to the object that it was read from.
    pub(super) fn detached(&mut self, value: Rvalue, ty: Type) -> Rvalue {
        match value {
            Rvalue::Scalar(operand) => {
                let register = self.repr(ty).register;
                Rvalue::Scalar(self.code.saved(register, operand))
            }
            Rvalue::Memory(_) => Rvalue::Memory(self.copied(value, ty)),
            Rvalue::Void | Rvalue::Wide(_) => value,
        }
    }
}
