//! The shadow stack. Locals have no address, so slots lie in linear memory, below the global `__stack_pointer`.

use super::Emitter;
use crate::body::{Linked, LinkedItem};
use crate::locals::{CELL_BYTES, Locals};
use crate::unsupported;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Growth, SlotLayout};
use limpide_ir::{Block, Function, Inst, Intrinsic, Operand, Slot, Type};
use limpide_source::Diagnostic;

const STACK_ALIGN: u32 = 16;

pub struct Frame {
    offsets: IndexVec<Slot, u64>,
    size: i32,
    align: u32,
    /// The local that holds the lowest address of the slots, if there is a frame.
    base: Option<u32>,
    /// The local that keeps the caller's stack pointer, if adding `size` to the base would not give it back.
    caller: Option<u32>,
    /// A function that calls nothing can use the room below the stack pointer without moving it.
    moves_pointer: bool,
}

impl Frame {
    pub fn new(
        func: &Function,
        blocks: &[Block],
        locals: &mut Locals,
    ) -> Result<Frame, Diagnostic> {
        let mut is_used = index_vec![false; func.slots.len()];
        let mut used_slots = Vec::new();
        let mut calls = false;
        let mut dynamic = false;
        for inst in blocks
            .iter()
            .flat_map(|&block| func.insts(block))
            .map(|id| &func[id])
        {
            match inst {
                Inst::Call(_) => calls = true,
                Inst::Intrinsic(call) => {
                    dynamic |= matches!(call.op, Intrinsic::Alloca { .. } | Intrinsic::FrameAddress)
                }
                _ => {}
            }
            inst.for_each_operand(|&operand| {
                if let Operand::Slot(slot, _) = operand
                    && !std::mem::replace(&mut is_used[slot], true)
                {
                    used_slots.push(slot);
                }
            });
        }
        let mut layout = SlotLayout::default();
        layout.reset(func);
        let cell_bytes = u64::from(CELL_BYTES) * u64::from(locals.cell_count);
        let end = layout.place(func, used_slots.iter().copied(), cell_bytes, Growth::Up);
        let size = end
            .checked_next_multiple_of(STACK_ALIGN.into())
            .and_then(|size| i32::try_from(size).ok());
        let size = size.ok_or_else(|| unsupported(func.at, "a stack frame of 2 GiB or more"))?;
        let align = layout.align.max(STACK_ALIGN);
        let base = (size > 0 || !used_slots.is_empty() || dynamic).then(|| locals.add(Type::I32));
        let moves_pointer = base.is_some() && (calls || dynamic);
        let caller = (moves_pointer && align > STACK_ALIGN).then(|| locals.add(Type::I32));
        Ok(Frame {
            offsets: layout.distances,
            size,
            align,
            base,
            caller,
            moves_pointer,
        })
    }

    pub fn base(&self) -> u32 {
        self.base.expect("a function that uses its frame has one")
    }

    /// The cells of variables come first.
    pub fn cell_offset(&self, cell: u32) -> i32 {
        (CELL_BYTES * cell) as i32
    }

    pub fn offset(&self, slot: Slot) -> i32 {
        self.offsets[slot] as i32
    }
}

impl Emitter<'_> {
    pub(super) fn get_stack_pointer(&mut self) {
        self.body
            .linked(Linked::GlobalGet, LinkedItem::StackPointer);
    }

    pub(super) fn set_stack_pointer(&mut self) {
        self.body
            .linked(Linked::GlobalSet, LinkedItem::StackPointer);
    }

    pub(super) fn enter_frame(&mut self) {
        let Frame {
            base: Some(base),
            size,
            align,
            caller,
            moves_pointer,
            ..
        } = self.frame
        else {
            return;
        };
        self.get_stack_pointer();
        if let Some(caller) = caller {
            self.body.op().local_tee(caller);
        }
        self.add_offset(-size);
        if align > STACK_ALIGN {
            self.body.op().i32_const(-(align as i32)).i32_and();
        }
        self.body.set(base);
        if moves_pointer {
            self.body.get(base);
            self.set_stack_pointer();
        }
    }

    pub(super) fn leave_frame(&mut self) {
        let Frame {
            base: Some(base),
            size,
            caller,
            moves_pointer: true,
            ..
        } = self.frame
        else {
            return;
        };
        self.body.get(caller.unwrap_or(base));
        self.add_offset(if caller.is_some() { 0 } else { size });
        self.set_stack_pointer();
    }

    pub(super) fn allocate(&mut self, size: Operand, align: u32) {
        self.get_stack_pointer();
        self.push(size, Type::I32);
        self.body
            .op()
            .i32_sub()
            .i32_const(-(align.max(STACK_ALIGN) as i32))
            .i32_and();
        self.set_stack_pointer();
        self.get_stack_pointer();
    }
}
