//! `-ftrivial-auto-var-init`: locals without an initializer start as zeros or as a pattern.
//!
//! A local is filled where it is declared. But a jump from outside its scope to a label inside passes the declaration:
//!
//! ```text
//!     if (early) goto out;        forwards, as a `switch` does too
//!     {
//!         char line[80];
//!     out:
//!         use(line);
//!     }
//!     if (again) goto out;        backwards
//! ```
//!
//! Such a local is also filled when the function starts, and keeps its room throughout. To find them, a clock ticks
//! whenever the scope of a local opens or closes, and each jump notes the time.

use super::Lowering;
use super::place::Lvalue;
use super::value::{Rvalue, ValueClass};
use crate::tree::{LocalFlags, LocalId};
use crate::types::Type;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Block, LocalFill, Operand};
use limpide_source::Loc;

/// As in GCC: it makes a large negative number, and an address that is never mapped.
const PATTERN: u8 = 0xfe;

/// As in GCC, padding is zeros among the pattern. In a larger structure it keeps the pattern, which bounds the code.
const LARGEST_CLEARED: u64 = 1 << 13;

/// A time at which no local is in scope.
const BEFORE_ALL: u32 = 0;

#[derive(Default)]
pub(super) struct Fills {
    /// The block that fills the passed locals, if the function fills any.
    detour: Option<FillDetour>,
    /// In the order of their declarations.
    locals: Vec<FilledLocal>,
    /// The index of the latest local that is in scope.
    innermost: Option<usize>,
    clock: u32,
    /// The block of each label, with the latest local that is in scope there.
    labels: Vec<(Block, usize)>,
    /// The target of each jump, with its time.
    jumps: Vec<(Block, u32)>,
}

#[derive(Clone, Copy)]
struct FillDetour {
    block: Block,
    /// The start of the function's body, to which it goes on.
    body: Block,
}

struct FilledLocal {
    place: Lvalue,
    ty: Type,
    /// The latest local that was in scope before it.
    outer: Option<usize>,
    opened: u32,
    closed: u32,
    /// The times of the first and the last jump to a label in its scope.
    first_jump: u32,
    last_jump: u32,
}

impl FilledLocal {
    fn note_jumps(&mut self, first: u32, last: u32) {
        self.first_jump = self.first_jump.min(first);
        self.last_jump = self.last_jump.max(last);
    }

    fn is_passed(&self) -> bool {
        self.first_jump < self.opened || self.last_jump >= self.closed
    }
}

impl Fills {
    #[inline]
    pub fn innermost(&self) -> Option<usize> {
        self.innermost
    }

    fn open(&mut self, place: Lvalue, ty: Type) {
        self.clock += 1;
        self.locals.push(FilledLocal {
            place,
            ty,
            outer: self.innermost,
            opened: self.clock,
            closed: u32::MAX,
            first_jump: self.clock,
            last_jump: self.clock,
        });
        self.innermost = Some(self.locals.len() - 1);
    }

    /// Ends a block, at whose start `outer` was the innermost local.
    #[inline]
    pub fn close(&mut self, outer: Option<usize>) {
        while self.innermost != outer {
            let local = &mut self.locals[self.innermost.expect("blocks nest")];
            self.clock += 1;
            local.closed = self.clock;
            self.innermost = local.outer;
        }
    }

    #[inline]
    pub fn note_label(&mut self, label: Block) {
        if let Some(local) = self.innermost {
            self.labels.push((label, local));
        }
    }

    #[inline]
    pub fn note_jump(&mut self, label: Block) {
        if self.detour.is_some() {
            self.jumps.push((label, self.clock));
        }
    }

    /// A computed goto may come from anywhere.
    pub fn note_computed_jump(&mut self, label: Block) {
        if self.detour.is_some() {
            self.jumps.push((label, BEFORE_ALL));
        }
    }

    /// The locals whose declarations some jump passes, in a function of so many blocks.
    fn into_passed(mut self, block_count: usize) -> Vec<FilledLocal> {
        let mut innermost_at: IndexVec<Block, Option<usize>> = index_vec![None; block_count];
        for (label, local) in self.labels {
            innermost_at[label] = Some(local);
        }
        for (label, time) in self.jumps {
            if let Some(local) = innermost_at[label] {
                self.locals[local].note_jumps(time, time);
            }
        }
        // A label in the scope of a local is in the scopes of the outer ones too.
        for index in (0..self.locals.len()).rev() {
            let FilledLocal {
                outer,
                first_jump,
                last_jump,
                ..
            } = self.locals[index];
            if let Some(outer) = outer {
                self.locals[outer].note_jumps(first_jump, last_jump);
            }
        }
        self.locals.retain(FilledLocal::is_passed);
        self.locals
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
        let block = self.code.new_block();
        let body = self.code.new_block();
        self.code.jump(block);
        self.code.start(body);
        self.fills.detour = Some(FillDetour { block, body });
    }

    #[inline]
    pub(super) fn finish_fills(&mut self) {
        let Some(detour) = self.fills.detour else {
            return;
        };
        self.code.start(detour.block);
        let passed = std::mem::take(&mut self.fills).into_passed(self.code.func.blocks.len());
        let mut slots = Vec::new();
        for FilledLocal { place, ty, .. } in passed {
            self.fill_place(place, ty);
            if let Lvalue::Memory(object) = place
                && let Operand::Slot(slot, _) = object.address.base
            {
                slots.push(slot);
            }
        }
        self.code.jump(detour.body);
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
            self.fills.open(place, declared.ty);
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

    fn fill_place(&mut self, place: Lvalue, ty: Type) {
        let repr = self.repr(ty);
        // A `bool` has no value to spare.
        let byte = if repr.class == ValueClass::Bool {
            0
        } else {
            self.fill_byte()
        };
        let Lvalue::Var(var) = place else {
            let address = place.object().address;
            self.fill_memory(address, byte, self.types.size_of(ty), false);
            if byte == PATTERN && !repr.is_scalar() {
                self.try_clear_padding(address, ty, LARGEST_CLEARED);
            }
            return;
        };
        let mut value = Rvalue::Scalar(Operand::from_bits(
            repr.register,
            u64::from_le_bytes([byte; 8]),
        ));
        if repr.is_int() {
            value = self.wrapped(value, repr);
        }
        // A copy without a position gives no value as far as `-Wuninitialized` is concerned.
        let at = std::mem::replace(&mut self.code.at, Loc::NONE);
        self.code.copy(var, value.scalar());
        self.code.at = at;
    }

    /// Sets every byte of a variable-length array.
    pub(super) fn fill_array(&mut self, local: LocalId, byte: u8) {
        let address = self.local_place(local).object().address;
        let arguments = [
            (Rvalue::Scalar(self.pointer_to(address)), Type::SIZE),
            (Rvalue::Scalar(Operand::Int(byte.into())), Type::INT),
            (
                Rvalue::Scalar(self.size_of(self.unit[local].ty)),
                Type::SIZE,
            ),
        ];
        self.call_runtime("memset", &arguments, Type::SIZE);
    }
}
