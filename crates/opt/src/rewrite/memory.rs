//! Rules for loads, stores and block copies.

use super::ComputedBy::*;
use super::Rewrite::*;
use super::{Fired, Rewriter, all_ones, is_near};
use limpide_ir::Conversion::{Bitcast, SignExtend, Truncate, ZeroExtend};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{
    Access, Address, Attributes, BinaryOp, Data, DataRefKind, Definition, Inst, Module, Type, Var,
    VectorBytes, VectorWidth,
};

/// The contents of a global that nothing can change, and the offset of an address in it.
pub(super) fn read_only_data(module: &Module, address: Address) -> Option<(&Data, u64)> {
    let Address {
        base: Operand::Global(id, 0),
        offset,
    } = address.normalized()
    else {
        return None;
    };
    let global = &module.globals[id];
    match &global.definition {
        Definition::Data(data)
            if global.has(Attributes::READ_ONLY) && !module.is_replaceable(id) =>
        {
            Some((data, u64::try_from(offset).ok()?))
        }
        _ => None,
    }
}

/// What a load into a variable of type `ty` finds in read-only data.
pub(crate) fn constant_at(
    module: &Module,
    address: Address,
    access: Access,
    ty: Type,
) -> Option<Operand> {
    let (data, start) = read_only_data(module, address)?;
    let end = start + u64::from(access.ty.bytes());
    if access.volatile || !access.ty.is_scalar() || end > data.size {
        return None;
    }

    // The bytes of an address are not known before linking, so it can only be read whole.
    let pointer = module.target.pointer();
    let pointer_bytes = u64::from(pointer.bytes());
    let references_before = data
        .refs
        .partition_point(|reference| reference.offset + pointer_bytes <= start);
    if let Some(reference) = data.refs.get(references_before)
        && reference.offset < end
    {
        let is_whole = reference.offset == start && access.ty == pointer && ty == pointer;
        if !is_whole || reference.kind != DataRefKind::Pointer {
            return None;
        }
        let addend = reference.addend.try_into().ok()?;
        return Some(Operand::Global(reference.target, addend));
    }

    // Every target is little-endian. The zeros at the end of data are not stored.
    let mut bits = 0;
    for index in (start..end).rev() {
        let byte = data.bytes.get(index as usize).copied().unwrap_or(0);
        bits = (bits << 8) | u64::from(byte);
    }
    if access.signed {
        bits = access.ty.signed(bits as i64) as u64;
    }
    Some(Operand::from_bits(ty, bits))
}

/// What a load of a vector finds in read-only data.
pub(crate) fn constant_vector_at(
    module: &Module,
    address: Address,
    width: VectorWidth,
) -> Option<VectorBytes> {
    let mut bytes = VectorBytes::zero(width);
    for index in 0..width.lanes(Type::I64) {
        let address = address.displaced(8 * index as i64)?;
        let word = constant_at(module, address, Access::plain(Type::I64), Type::I64)?;
        bytes.set_lane(Type::I64, index, word.bits()?);
    }
    Some(bytes)
}

impl Rewriter<'_> {
    /// The same address with a constant term moved into its offset.
    fn folded(&self, address: Address) -> Option<Address> {
        match self.computed_by(address.base) {
            Op(BinaryOp::Add, base, Int(bytes)) if base.as_var().is_some() || is_near(bytes) => {
                Address { base, ..address }.displaced(bytes)
            }
            _ => Some(address.normalized()).filter(|normal| *normal != address),
        }
    }

    pub(super) fn load(&mut self, dst: Var, address: Address, access: Access) -> Fired {
        if let Some(address) = self.folded(address) {
            let load = Inst::Load {
                dst,
                address,
                access,
            };
            return Some(("offset", Become(load)));
        }
        let constant = constant_at(self.module, address, access, self.func.type_of(dst))?;
        Some(("read-only", Use(constant)))
    }

    pub(super) fn store(&mut self, address: Address, value: Operand, access: Access) -> Fired {
        if let Some(address) = self.folded(address) {
            let store = Inst::Store {
                address,
                value,
                access,
            };
            return Some(("offset", Become(store)));
        }
        if access.volatile {
            return None;
        }
        let store_of = |value, ty| {
            Become(Inst::Store {
                address,
                value,
                access: Access { ty, ..access },
            })
        };
        Some(match self.computed_by(value) {
            _ if value == Operand::Undefined => ("store-undefined", Delete),
            Conv(Bitcast, from, x) if from.bytes() == access.ty.bytes() => {
                ("store-before-bitcast", store_of(x, from))
            }
            Conv(Truncate, _, x) if self.is_single_use(value) => {
                ("store-truncates", store_of(x, access.ty))
            }
            Conv(SignExtend | ZeroExtend, from, x) if from.bytes() >= access.ty.bytes() => {
                ("store-before-extension", store_of(x, access.ty))
            }
            // A narrow store needs only the low bits of its value.
            _ if matches!(access.ty, Type::I8 | Type::I16 | Type::I32) => {
                let ty = self.func.type_of(value.as_var()?);
                let simpler = self.simpler_for(value, ty, all_ones(access.ty))?;
                ("stored-away", store_of(simpler, access.ty))
            }
            _ => return None,
        })
    }

    pub(super) fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) -> Fired {
        if size == 0 || to == from {
            return Some(("empty-copy", Delete));
        }
        let access = Access::plain(Type::int_of_size(size)?);
        let value = self.emit_inst(access.ty.widened(), |dst| Inst::Load {
            dst,
            address: from.into(),
            access,
        });
        let store = Inst::Store {
            address: to.into(),
            value,
            access,
        };
        Some(("copy-as-scalar", Become(store)))
    }

    pub(super) fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) -> Fired {
        if size == 0 {
            return Some(("empty-copy", Delete));
        }
        let access = Access::plain(Type::int_of_size(size)?);
        let value = Operand::from_bits(access.ty, u64::from_le_bytes([byte; 8]));
        let store = Inst::Store {
            address: to.into(),
            value,
            access,
        };
        Some(("fill-as-scalar", Become(store)))
    }
}
