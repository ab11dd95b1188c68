//! Loads, stores, and copying and filling of memory.

use super::Emitter;
use limpide_ir::{Access, Address, Operand, Type};
use wasm_encoder::{MemArg, MemArgTarget};

/// Adding an instruction's offset does not wrap, so the base must not be negative. No object lies below this
/// address, which makes that certain for offsets up to it.
const LOWEST_ADDRESS: i32 = 1024;

/// `memory.copy` and `memory.fill` call into the engine, which costs more than this many bytes of plain stores.
const UNROLL_UP_TO: u64 = 128;

impl Emitter<'_> {
    /// Pushes a base, and returns the rest of the address of a `ty`.
    pub(super) fn locate(&mut self, address: Address, ty: Type) -> MemArg {
        let Address { base, offset } = address.normalized();
        let rest = match (base, base.displaced(offset.into())) {
            (_, Some(Operand::Slot(slot, offset)))
                if self.frame.offset(slot).checked_add(offset) >= Some(0) =>
            {
                self.body.get(self.frame.base());
                self.frame.offset(slot) + offset
            }
            (_, Some(whole)) => {
                self.push(whole, Type::I32);
                0
            }
            (_, None) => {
                let rest = if (0..=LOWEST_ADDRESS).contains(&offset) {
                    offset
                } else {
                    0
                };
                self.push(base, Type::I32);
                self.add_offset(offset - rest);
                rest
            }
        };
        place_at(rest, ty)
    }

    pub(super) fn load(&mut self, address: Address, access: Access, result: Type) {
        let place = self.locate(address, access.ty);
        self.load_from(place, access, result);
    }

    /// Reads a variable that lives in the frame.
    pub(super) fn load_cell(&mut self, cell: u32, ty: Type) {
        self.body.get(self.frame.base());
        self.load_from(
            place_at(self.frame.cell_offset(cell), ty),
            Access::plain(ty),
            ty,
        );
    }

    /// Pops the top of the stack into a variable that lives in the frame.
    pub(super) fn store_cell(&mut self, cell: u32, ty: Type) {
        let value = self.set_aside(ty, 0);
        self.store_cell_with(cell, ty, |this| this.body.get(value));
    }

    /// Assigns it the value that `push` leaves.
    pub(super) fn store_cell_with(&mut self, cell: u32, ty: Type, push: impl FnOnce(&mut Self)) {
        self.body.get(self.frame.base());
        push(self);
        self.store_to(place_at(self.frame.cell_offset(cell), ty), ty, ty);
    }

    fn load_from(&mut self, place: MemArg, Access { ty, signed, .. }: Access, result: Type) {
        use Type::*;
        self.body.features.simd |= ty.is_vector();
        let mut op = self.body.op();
        match (result, ty, signed) {
            (I64, I8, true) => op.i64_load8_s(place),
            (I64, I8, false) => op.i64_load8_u(place),
            (I64, I16, true) => op.i64_load16_s(place),
            (I64, I16, false) => op.i64_load16_u(place),
            (I64, I32, true) => op.i64_load32_s(place),
            (I64, I32, false) => op.i64_load32_u(place),
            (_, I8, true) => op.i32_load8_s(place),
            (_, I8, false) => op.i32_load8_u(place),
            (_, I16, true) => op.i32_load16_s(place),
            (_, I16, false) => op.i32_load16_u(place),
            (_, I32, _) => op.i32_load(place),
            (_, I64, _) => op.i64_load(place),
            (_, F32, _) => op.f32_load(place),
            (_, F64, _) => op.f64_load(place),
            (_, F128 | V128 | V256 | V512, _) => op.v128_load(place),
        };
    }

    pub(super) fn store(&mut self, address: Address, value: Operand, ty: Type) {
        if self.store_lane(address, value, ty) {
            return;
        }
        self.store_with(address, ty, self.pushed_type(value, ty), |this| {
            this.push(value, ty)
        });
    }

    /// Stores as a `ty` the value of type `held` that `push` leaves.
    pub(super) fn store_with(
        &mut self,
        address: Address,
        ty: Type,
        held: Type,
        push: impl FnOnce(&mut Self),
    ) {
        let place = self.locate(address, ty);
        push(self);
        self.store_to(place, ty, held);
    }

    fn store_to(&mut self, place: MemArg, ty: Type, held: Type) {
        use Type::*;
        let mut op = self.body.op();
        match (held, ty) {
            (I64, I8) => op.i64_store8(place),
            (I64, I16) => op.i64_store16(place),
            (I64, I32) => op.i64_store32(place),
            (_, I8) => op.i32_store8(place),
            (_, I16) => op.i32_store16(place),
            (_, I32) => op.i32_store(place),
            (_, I64) => op.i64_store(place),
            (_, F32) => op.f32_store(place),
            (_, F64) => op.f64_store(place),
            (_, F128 | V128 | V256 | V512) => op.v128_store(place),
        };
    }

    pub(super) fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) {
        if size > UNROLL_UP_TO {
            self.body.features.bulk_memory = true;
            self.push(to, Type::I32);
            self.push(from, Type::I32);
            self.body.op().i32_const(size as i32).memory_copy(0, 0);
            return;
        }
        let widest = if self.func.settings.features.has_simd128() {
            Type::V128
        } else {
            Type::I64
        };
        for (offset, ty) in pieces(size, widest) {
            let load = |this: &mut Self| {
                this.load(
                    Address { base: from, offset },
                    Access::plain(ty),
                    ty.widened(),
                )
            };
            self.store_with(Address { base: to, offset }, ty, ty.widened(), load);
        }
    }

    pub(super) fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) {
        if size > UNROLL_UP_TO {
            self.body.features.bulk_memory = true;
            self.push(to, Type::I32);
            self.body
                .op()
                .i32_const(byte.into())
                .i32_const(size as i32)
                .memory_fill(0);
            return;
        }
        for (offset, ty) in pieces(size, Type::I64) {
            self.store(
                Address { base: to, offset },
                Operand::int(ty, i64::from_le_bytes([byte; 8])),
                ty,
            );
        }
    }
}

fn place_at(offset: i32, ty: Type) -> MemArg {
    MemArg {
        offset: offset as u64,
        align: ty.bytes().ilog2(),
        target: MemArgTarget::Memory(0),
        ordering: None,
    }
}

/// The widest accesses that cover `size` bytes, each with its offset.
fn pieces(size: u64, widest: Type) -> impl Iterator<Item = (i32, Type)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let ty = match size - done {
            left if left >= widest.bytes().into() => widest,
            left => Type::int_of_size(1 << left.checked_ilog2()?)?,
        };
        let offset = done as i32;
        done += u64::from(ty.bytes());
        Some((offset, ty))
    })
}
