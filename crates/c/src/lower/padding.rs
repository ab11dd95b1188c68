//! `__builtin_clear_padding`: zeros for the bits of an object that hold no part of its value.
//!
//! ```text
//!     struct { char c; short s : 4; short t; }        value bits:  ff 0f ff ff
//! ```
//!
//! A bit of a union is padding only if it is in every member. An array is a loop over its elements.

use super::Lowering;
use super::value::Rvalue;
use crate::tree::ExprId;
use crate::types::{FloatFormat, Type, Types};
use limpide_ir::Type::{I8, I32};
use limpide_ir::{Access, Address, BinaryOp};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most bytes that the masks for one call may have together.
const MASK_BUDGET: u64 = 1 << 24;

/// For each type, a mask of its bytes in which the bits of the value are set.
struct ValueMasks<'a> {
    types: &'a Types,
    known: FxHashMap<Type, Rc<[u8]>>,
    budget: u64,
}

impl ValueMasks<'_> {
    /// `None` if the budget is spent.
    fn of(&mut self, ty: Type) -> Option<Rc<[u8]>> {
        if let Some(known) = self.known.get(&ty) {
            return Some(known.clone());
        }
        let types = self.types;
        let size = types.size_of(ty);
        self.budget = self.budget.checked_sub(size)?;
        let mut mask = vec![0; size as usize];
        if let Some(record) = types.record(ty) {
            for field in types.fields_of(record) {
                let from_field = &mut mask[field.offset as usize..];
                match field.bits {
                    Some(_) if field.name.is_none() => {}
                    Some(bits) => {
                        let of_value = 0..usize::from(bits.width);
                        set_bits(from_field, of_value.map(|bit| bits.position_of(bit)));
                    }
                    None => {
                        for (byte, own) in from_field.iter_mut().zip(&*self.of(field.ty)?) {
                            *byte |= own;
                        }
                    }
                }
            }
        } else if let Some(element) = types.element(ty) {
            let element = self.of(element)?;
            for (byte, own) in mask.iter_mut().zip(element.iter().cycle()) {
                *byte = *own;
            }
        } else {
            let bits = match types.width(ty) {
                Some(width) if !types.is_bool(ty) => width.bits.into(),
                _ if types.float_format(ty) == Some(FloatFormat::X87) => 80,
                _ => 8 * mask.len(),
            };
            set_bits(&mut mask, 0..bits);
        }
        Some(self.known.entry(ty).or_insert(mask.into()).clone())
    }
}

fn set_bits(mask: &mut [u8], bits: impl Iterator<Item = usize>) {
    for bit in bits {
        mask[bit / 8] |= 1 << (bit % 8);
    }
}

impl Lowering<'_> {
    pub(super) fn clear_padding(&mut self, pointer: ExprId) -> Rvalue {
        let at = self.code.at;
        let ty = self.pointee_type(self.type_of(pointer));
        let address = self.scalar(pointer).into();
        if !self.try_clear_padding(address, ty, MASK_BUDGET) {
            self.error(at, "this type is too large for '__builtin_clear_padding'");
        }
        Rvalue::Void
    }

    /// Does nothing, and returns false, if the masks would have more than `budget` bytes.
    pub(super) fn try_clear_padding(&mut self, first: Address, whole: Type, budget: u64) -> bool {
        let mut element = whole;
        while self.types.is_array(element) {
            element = self.element_type(element);
        }
        let mut masks = ValueMasks {
            types: self.types,
            known: FxHashMap::default(),
            budget,
        };
        let Some(mask) = masks.of(element) else {
            return false;
        };
        if mask.iter().all(|&byte| byte == u8::MAX) {
            return true;
        }
        let count = self.types.size_of(whole) / mask.len() as u64;
        self.repeat(count, |this, index| {
            let mut address = this.indexed(first, index, element);
            for run in mask.chunk_by(|&a, &b| a == b && matches!(a, 0 | u8::MAX)) {
                match run[0] {
                    u8::MAX => {}
                    0 => this.fill_memory(address, 0, run.len() as u64, false),
                    kept => {
                        let byte = this.code.load(address, Access::plain(I8));
                        let byte = this.code.binary_with(BinaryOp::And, I32, byte, kept.into());
                        this.code.store(address, byte, Access::plain(I8));
                    }
                }
                address = this.displaced(address, run.len() as i64);
            }
        });
        true
    }
}
