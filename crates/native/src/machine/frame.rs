//! What the frames of all processors have in common. Each processor's own `frame.rs` has the rest.
//!
//! A frame is settled in three steps. Selection finds its [`FrameNeeds`]. Before allocation, it takes its [`Anchors`]
//! among the registers. After allocation, the processor lays it out from a [`FramePlan`].

use super::MachineBody;
use super::cpu::Framing;
use super::slots::{SlotDemand, SlotOffsets};
use crate::reg::{Reg, RegSet};
use crate::settings::{fixed_registers, keeps_frame_pointer};
use limpide_ir::{Settings, Slot};

/// What the stack pointer is a multiple of at a call.
pub const STACK_ALIGN: u32 = 16;

/// The number of a slot that stands for where the function's arguments on the stack begin.
pub const ARGUMENTS_SLOT: u32 = u32::MAX;
pub const ARGUMENTS: Slot = Slot::from_raw_unchecked(ARGUMENTS_SLOT);

/// What selection has found out about the frame.
#[derive(Clone, Copy, Default)]
pub struct FrameNeeds {
    /// The most that a call passes on the stack.
    pub outgoing_bytes: u32,
    /// What the stack pointer must be a multiple of, if that is more than [`STACK_ALIGN`].
    pub outgoing_align: u32,
    /// The stack pointer moves after the prologue.
    pub is_dynamic: bool,
    /// The program, or a debugger, looks at the frame pointer.
    pub shows_frame_pointer: bool,
    /// Some instruction uses the bytes just below the stack pointer for a moment.
    pub borrows_red_zone: bool,
    /// The canary's slot.
    pub canary: Option<u32>,
    /// What inline assembly changes, and the fixed registers.
    pub asm_registers: RegSet,
    /// Registers that the prologue sets, and that keep their values throughout.
    pub pinned: RegSet,
    /// What the callees may change, on a processor where that depends on the callee.
    pub changed_by_calls: RegSet,
}

/// The registers by which the frame is found. They are chosen before allocation, which must do without them.
#[derive(Clone, Copy)]
pub struct Anchors {
    pub has_frame_pointer: bool,
    /// More than [`STACK_ALIGN`] if the prologue must align the stack.
    pub align: u32,
    /// The register from which slots are addressed.
    pub base: Reg,
    /// The stack pointer, the base, the frame pointer if there is one, and [`FrameNeeds::pinned`].
    pub reserved: RegSet,
}

impl Anchors {
    /// For a frame that is aligned at least to `least_align`. An error is the message for the user.
    pub fn choose<C: Framing>(
        body: &MachineBody,
        needs: &FrameNeeds,
        settings: &Settings,
        least_align: u32,
    ) -> Result<Anchors, &'static str> {
        let mut align = needs.outgoing_align.max(least_align);
        for slot in &body.slots {
            align = align.max(slot.align);
        }
        // If the stack pointer moves by an unknown amount, only a frame pointer leads back to the caller.
        let has_unknown_size = needs.is_dynamic || align > STACK_ALIGN;
        let has_frame_pointer =
            has_unknown_size || needs.shows_frame_pointer || keeps_frame_pointer(settings);

        let base = C::slot_base(needs, align);
        let mut reserved = RegSet::of(&[C::STACK_POINTER, base]).union(needs.pinned);
        if has_frame_pointer {
            reserved.insert(C::FRAME_POINTER);
        }
        if !fixed_registers(settings).intersection(reserved).is_empty() {
            return Err("this function's frame needs a register that is fixed");
        }
        if !needs.asm_registers.intersection(reserved).is_empty() {
            return Err("an asm statement changes a register that holds this function's frame");
        }
        Ok(Anchors {
            has_frame_pointer,
            align,
            base,
            reserved,
        })
    }
}

/// All that is known of a frame once registers are allocated.
#[derive(Clone, Copy)]
pub struct FramePlan<'a> {
    pub anchors: Anchors,
    pub demand: SlotDemand<'a>,
    pub offsets: &'a SlotOffsets,
    /// The registers that the code names.
    pub used: RegSet,
    pub has_calls: bool,
}
