//! Rules for loads, stores and block copies.

use super::Rewrite::*;
use super::Shape::*;
use super::{Fired, Rewriter, all_ones, is_near};
use limpide_ir::Conversion::{Bitcast, SignExtend, Truncate, ZeroExtend};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{
    Access, Address, Attributes, BinaryOp, Data, DataRefKind, Definition, Inst, Module, Type, Var,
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
    let (end, pointer) = (
        start + u64::from(access.ty.bytes()),
        module.target.pointer(),
    );
    if access.volatile || access.ty == Type::V128 || end > data.size {
        return None;
    }
    let next = data
        .refs
        .partition_point(|reference| reference.offset + u64::from(pointer.bytes()) <= start);
    if let Some(reference) = data
        .refs
        .get(next)
        .filter(|reference| reference.offset < end)
    {
        let is_whole = reference.offset == start
            && reference.kind == DataRefKind::Pointer
            && access.ty == pointer;
        return (is_whole && ty == pointer).then_some(Operand::Global(
            reference.target,
            reference.addend.try_into().ok()?,
        ));
    }
    let byte = |index: u64| u64::from(data.bytes.get(index as usize).copied().unwrap_or(0));
    let bits = (start..end)
        .rev()
        .fold(0, |bits, index| bits << 8 | byte(index));
    Some(Operand::from_bits(
        ty,
        if access.signed {
            access.ty.signed(bits as i64) as u64
        } else {
            bits
        },
    ))
}

impl Rewriter<'_> {
    /// The same address with a constant term moved into its offset.
    fn folded(&self, address: Address) -> Option<Address> {
        match self.shape(address.base) {
            Op(BinaryOp::Add, base, Int(bytes)) if base.as_var().is_some() || is_near(bytes) => {
                Address { base, ..address }.displaced(bytes)
            }
            _ => Some(address.normalized()).filter(|normal| *normal != address),
        }
    }

    pub(super) fn load(&mut self, dst: Var, address: Address, access: Access) -> Fired {
        if let Some(address) = self.folded(address) {
            return Some((
                "offset",
                Become(Inst::Load {
                    dst,
                    address,
                    access,
                }),
            ));
        }
        Some((
            "read-only",
            Use(constant_at(
                self.module,
                address,
                access,
                self.func.type_of(dst),
            )?),
        ))
    }

    pub(super) fn store(&mut self, address: Address, value: Operand, access: Access) -> Fired {
        let of = |value, ty| {
            Become(Inst::Store {
                address,
                value,
                access: Access { ty, ..access },
            })
        };
        let simpler = || {
            self.simpler_for(
                value,
                self.func.type_of(value.as_var()?),
                all_ones(access.ty),
            )
        };
        Some(match self.shape(value) {
            _ if let Some(address) = self.folded(address) => (
                "offset",
                Become(Inst::Store {
                    address,
                    value,
                    access,
                }),
            ),
            _ if access.volatile => return None,
            _ if value == Operand::Undefined => ("store-undefined", Delete),
            Conv(Bitcast, from, x) if from.bytes() == access.ty.bytes() => {
                ("store-before-bitcast", of(x, from))
            }
            Conv(Truncate, _, x) if self.is_single_use(value) => {
                ("store-truncates", of(x, access.ty))
            }
            Conv(SignExtend | ZeroExtend, from, x) if from >= access.ty => {
                ("store-before-extension", of(x, access.ty))
            }
            _ if access.ty < Type::I64
                && let Some(x) = simpler() =>
            {
                ("stored-away", of(x, access.ty))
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
        Some((
            "copy-as-scalar",
            Become(Inst::Store {
                address: to.into(),
                value,
                access,
            }),
        ))
    }

    pub(super) fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) -> Fired {
        if size == 0 {
            return Some(("empty-copy", Delete));
        }
        let access = Access::plain(Type::int_of_size(size)?);
        let value = Operand::from_bits(access.ty, u64::from_le_bytes([byte; 8]));
        Some((
            "fill-as-scalar",
            Become(Inst::Store {
                address: to.into(),
                value,
                access,
            }),
        ))
    }
}
