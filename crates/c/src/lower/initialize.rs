//! Braced initializers of automatic objects.

use super::Lowering;
use super::bit_field::BitFieldAccess;
use super::place::{Lvalue, MemoryPlace};
use crate::constant;
use crate::tree::{ExprKind, InitialValue, Initializer, LocalId};
use crate::types::{Type, TypeKind};
use limpide_ir::{Address, BinaryOp, Operand};
use smallvec::SmallVec;
use std::ops::Range;

/// With more gaps than this between the values, the whole object is cleared first.
const MOST_GAPS: usize = 3;
/// The size up to which the optimizer may turn an object into variables.
const LARGEST_SPLIT: u64 = 128;
/// From this many constants on, they are copied from read-only data.
const FEWEST_COPIED: usize = 16;

impl Lowering<'_> {
    pub(super) fn initialize_list(&mut self, local: LocalId, steps: &[Initializer]) {
        let ty = self.unit[local].ty;
        if self.types.is_vla(ty) {
            // Only `{}` can initialize it.
            self.allocate_array(local);
            return self.fill_array(local, 0);
        }
        let place = self.local_place(local);
        let Lvalue::Memory(MemoryPlace { address, .. }) = place else {
            return match steps.last().map(|step| step.value) {
                Some(InitialValue::Expr(value)) => self.initialize(place, value, true),
                _ => {
                    let zero = self.integer(0, ty);
                    self.store(place, ty, zero);
                }
            };
        };
        self.initialize_memory(address, ty, steps);
    }

    pub(super) fn initialize_memory(&mut self, address: Address, ty: Type, steps: &[Initializer]) {
        let size = self.types.size_of(ty);
        if let Some(image) = self.constant_image(steps, size) {
            let image = self.symbols.constant(image, self.types.align_of(ty));
            return self.copy_memory(
                address,
                Operand::Global(image, 0).into(),
                size,
                ty.is_volatile(),
            );
        }
        // The edges of a gap would make the optimizer cut a small object there, in the middle of a union's members.
        let may_be_split = self.is_optimized() && size <= LARGEST_SPLIT;
        match self.gaps(steps, size) {
            Some(gaps) if gaps.is_empty() || !may_be_split => {
                for gap in gaps {
                    self.clear(address, gap.start, gap.end - gap.start);
                }
            }
            _ => self.clear(address, 0, size),
        }
        for &step in steps {
            self.initialize_part(address, step);
        }
    }

    fn clear(&mut self, object: Address, offset: u64, size: u64) {
        let address = self.displaced(object, offset as i64);
        self.fill_memory(address, 0, size, false);
    }

    /// The bytes that no step writes, if the steps are in order and leave little.
    fn gaps(
        &self,
        steps: &[Initializer],
        size: u64,
    ) -> Option<SmallVec<[Range<u64>; MOST_GAPS + 1]>> {
        let mut gaps = SmallVec::new();
        let mut end = 0;
        for step in steps {
            let written = match step.value {
                InitialValue::Expr(value) => self.types.size_of(self.type_of(value)),
                InitialValue::Bytes(bytes) => bytes.len() as u64,
                _ => return None,
            };
            if step.offset < end {
                return None;
            }
            if step.offset > end {
                gaps.push(end..step.offset);
            }
            if gaps.len() > MOST_GAPS {
                return None;
            }
            end = step.offset + written;
        }
        if end < size {
            gaps.push(end..size);
        }
        Some(gaps)
    }

    /// The bytes of an object that is densely filled with many numbers.
    fn constant_image(&self, steps: &[Initializer], size: u64) -> Option<Vec<u8>> {
        if steps.len() < FEWEST_COPIED || size > 32 * steps.len() as u64 {
            return None;
        }
        let mut image = vec![0; size as usize];
        for step in steps {
            let InitialValue::Expr(value) = step.value else {
                return None;
            };
            let node = &self.unit[value];
            let bits = match (node.kind, self.types.kind(node.ty)) {
                (ExprKind::Float(bits), TypeKind::Float(_)) => self.unit[bits],
                (_, TypeKind::HugeInt(_)) => return None,
                _ if self.types.is_integer(node.ty) && self.may_evaluate_early() => {
                    constant::integer(self.unit, value)? as u128
                }
                _ => return None,
            };
            let size = self.types.size_of(node.ty) as usize;
            image[step.offset as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        Some(image)
    }

    fn initialize_part(&mut self, object: Address, Initializer { offset, value }: Initializer) {
        let unit = self.unit;
        let address = self.displaced(object, offset as i64);
        match value {
            InitialValue::Expr(value) => {
                self.initialize(Lvalue::Memory(MemoryPlace::untyped(address)), value, false)
            }
            InitialValue::Bits(value, bits) => self.initialize(
                Lvalue::Bits(MemoryPlace::untyped(address), BitFieldAccess::exact(bits)),
                value,
                false,
            ),
            InitialValue::Bytes(bytes) if bytes.is_empty() => {}
            InitialValue::Bytes(bytes) => {
                let text = Operand::Global(self.symbols.constant(&unit[bytes], 1), 0);
                self.copy_memory(address, text.into(), bytes.len() as u64, false);
            }
            InitialValue::Zero(size) => self.clear(object, offset, size),
            InitialValue::Repeat { size, copies } => {
                let second = self.displaced(address, size as i64);
                self.repeat(copies.into(), |this, index| {
                    let bytes =
                        this.code
                            .binary_with(BinaryOp::Mul, this.pointer, index, size as i64);
                    let base = this.code.address(this.pointer, second.base, bytes);
                    this.copy_memory(Address { base, ..second }, address, size, false);
                });
            }
        }
    }
}
