//! `-ftrivial-auto-var-init`: locals without an initializer start as zeros or as a pattern, padding included.
//!
//! A local is filled where it is declared. If a jump passes the declaration, it is also filled when the function
//! starts, and keeps its room throughout.

use super::Lowering;
use super::place::Place;
use super::value::{Class, Value};
use crate::tree::{LocalFlags, LocalId};
use crate::types::Type;
use limpide_ir::{Block, LocalFill, Operand};

/// As in GCC: it makes a large negative number, and an address that is never mapped.
const PATTERN: u8 = 0xfe;

#[derive(Default)]
pub(super) struct Fills {
    /// The locals in scope that no jump is known to pass, each with the number of blocks that there were before it.
    declared: Vec<(Place, Type, usize)>,
    passed: Vec<(Place, Type)>,
    /// The block that fills the passed ones, and the start of the body, to which it goes on.
    detour: Option<(Block, Block)>,
}

impl Fills {
    #[inline]
    pub fn count(&self) -> usize {
        self.declared.len()
    }

    /// Ends a scope, at whose start there were `kept` locals.
    #[inline]
    pub fn close(&mut self, kept: usize) {
        self.declared.truncate(kept);
    }

    /// A label's block is made by the first jump to it, so that jump passed whatever was declared since.
    #[inline]
    pub fn note_label(&mut self, label: Block) {
        while let Some((place, ty, _)) = self
            .declared
            .pop_if(|&mut (_, _, blocks)| blocks > label.index())
        {
            self.passed.push((place, ty));
        }
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn fills_locals(&self) -> bool {
        self.code.func.settings.protections.local_fill != LocalFill::Uninitialized
    }

    fn fill_byte(&self) -> u8 {
        if self.code.func.settings.protections.local_fill == LocalFill::Pattern {
            PATTERN
        } else {
            0
        }
    }

    /// Leaves room at the start of a function for code that is only known at its end.
    pub(super) fn start_fills(&mut self) {
        let detour = self.code.new_block();
        let body = self.code.new_block();
        self.code.jump(detour);
        self.code.start(body);
        self.fills.detour = Some((detour, body));
    }

    #[inline]
    pub(super) fn finish_fills(&mut self) {
        let Some((detour, body)) = self.fills.detour.take() else {
            return;
        };
        self.code.start(detour);
        let mut slots = Vec::new();
        for (place, ty) in std::mem::take(&mut self.fills.passed) {
            self.fill_place(place, ty);
            if let Place::Memory(object) = place
                && let Operand::Slot(slot, _) = object.address.base
            {
                slots.push(slot);
            }
        }
        self.code.jump(body);
        slots.sort_unstable();
        self.lifetimes.prolong(&slots);
    }

    /// Follows the declaration of a local, whether control can reach it or not.
    #[cold]
    pub(super) fn note_fill(&mut self, local: LocalId) {
        let declared = &self.unit[local];
        if self.fills.detour.is_some()
            && !self.types.is_vla(declared.ty)
            && !declared.flags.contains(LocalFlags::UNINITIALIZED)
        {
            let place = self.local_place(local);
            self.fills
                .declared
                .push((place, declared.ty, self.code.func.blocks.len()));
        }
    }

    #[cold]
    pub(super) fn fill_local(&mut self, local: LocalId) {
        let declared = &self.unit[local];
        if declared.flags.contains(LocalFlags::UNINITIALIZED) {
            return;
        }
        if self.types.is_vla(declared.ty) {
            return self.fill_array(local, self.fill_byte());
        }
        let place = self.local_place(local);
        self.fill_place(place, declared.ty);
    }

    fn fill_place(&mut self, place: Place, ty: Type) {
        let repr = self.repr(ty);
        // A `bool` has no value to spare.
        let byte = if repr.class == Class::Bool {
            0
        } else {
            self.fill_byte()
        };
        let Place::Var(var) = place else {
            return self.fill_memory(place.object().address, byte, self.types.size_of(ty), false);
        };
        let mut value = Value::Scalar(Operand::from_bits(
            repr.register,
            u64::from_le_bytes([byte; 8]),
        ));
        if repr.is_int() {
            value = self.wrapped(value, repr);
        }
        self.code.copy(var, value.scalar());
    }

    /// Sets every byte of a variable-length array.
    pub(super) fn fill_array(&mut self, local: LocalId, byte: u8) {
        let address = self.local_place(local).object().address;
        let arguments = [
            (Value::Scalar(self.pointer_to(address)), Type::SIZE),
            (Value::Scalar(Operand::Int(byte.into())), Type::INT),
            (Value::Scalar(self.size_of(self.unit[local].ty)), Type::SIZE),
        ];
        self.call_runtime("memset", &arguments, Type::SIZE);
    }
}
