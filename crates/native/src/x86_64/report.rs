//! What both x86-64 paths say of a frame in a [`crate::report`].

use super::operand::Size;
use super::print::register;
use super::regs::{RBP, convention};
use crate::reg::Reg;
use crate::report::{CellContents, FrameReport};
use limpide_ir::Function;

/// The top of a frame: parameters, return address and saved registers. `top` is the frame address, from which the
/// offsets of `saves` count.
pub fn linkage(
    func: &Function,
    top: (Reg, i32),
    saves: impl Iterator<Item = (Reg, i32)>,
) -> FrameReport {
    let name = |reg: Reg| {
        if reg.number() < 16 {
            register(reg, Size::S64).to_string()
        } else {
            String::new()
        }
    };
    let (base, top_offset) = top;
    let mut frame = FrameReport::new(func, convention(func.abi), top, name);
    frame.add(CellContents::ReturnAddress, (base, top_offset - 8), 8);
    for (reg, offset) in saves {
        let holds = if reg == RBP && base == RBP {
            CellContents::DynamicLink
        } else {
            CellContents::Saved(reg)
        };
        let bytes = super::regs::saved_type(reg).bytes();
        frame.add(holds, (base, top_offset + offset), bytes.into());
    }
    frame
}
