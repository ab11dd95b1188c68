//! Moves that must seem to happen all at once, as those of a call's arguments must.
//!
//! Stores go first, while every register still has its old value, and loads go last. In between,
//! a move between registers is made when no other has yet to read its destination.

use super::Translator;
use super::values::OperandValue;
use crate::reg::{Reg, RegClass, RegSet};
use crate::x86_64::inst::AluOp;
use crate::x86_64::operand::{RegMem, Size};
use crate::x86_64::sequences::{Emit, register_width};
use limpide_ir::x86::Opcode;
use limpide_ir::{Type, VectorWidth};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct ValueMove {
    pub ty: Type,
    pub dst: RegMem,
    pub src: OperandValue,
}

impl ValueMove {
    #[inline]
    pub fn new(ty: Type, dst: impl Into<RegMem>, src: OperandValue) -> ValueMove {
        let dst = dst.into();
        ValueMove { ty, dst, src }
    }
}

pub type ValueMoves = SmallVec<[ValueMove; 6]>;

struct RegisterMove {
    ty: Type,
    dst: Reg,
    src: Reg,
}

impl Translator<'_, '_> {
    /// Only registers may be both read and written, and not as parts of addresses.
    pub(super) fn move_all(&mut self, moves: &[ValueMove]) {
        let mut pending = SmallVec::new();
        let mut has_loads = false;
        for &ValueMove { ty, dst, src } in moves {
            match (dst, src) {
                (RegMem::Mem(_), _) => self.put(ty, dst, src),
                (RegMem::Reg(dst), OperandValue::Reg(src)) if dst != src => {
                    pending.push(RegisterMove { ty, dst, src })
                }
                (RegMem::Reg(_), OperandValue::Reg(_)) => {}
                (RegMem::Reg(_), _) => has_loads = true,
            }
        }
        self.move_registers(&mut pending);
        if !has_loads {
            return;
        }
        for &ValueMove { ty, dst, src } in moves {
            if let RegMem::Reg(dst) = dst
                && !matches!(src, OperandValue::Reg(_))
            {
                self.load(ty, dst, src);
            }
        }
    }

    #[inline]
    fn move_registers(&mut self, pending: &mut SmallVec<[RegisterMove; 8]>) {
        while !pending.is_empty() {
            let mut unread = RegSet::EMPTY;
            for it in pending.iter() {
                unread.insert(it.src);
            }
            if let Some(ready) = pending.iter().position(|it| !unread.contains(it.dst)) {
                let RegisterMove { ty, dst, src } = pending.swap_remove(ready);
                self.load_from(ty.widened(), dst, src.into());
                continue;
            }
            // Only cycles are left. An exchange makes one move, and leaves in its source the value
            // that the next one wants.
            let widest = pending.iter().map(|it| register_width(it.ty)).max();
            let RegisterMove { dst, src, .. } = pending.swap_remove(0);
            self.exchange(dst, src, widest.expect("a move is pending"));
            for it in pending.iter_mut() {
                if it.src == dst {
                    it.src = src;
                }
            }
            pending.retain(|it| it.dst != it.src);
        }
    }

    /// Takes no third register, since inline assembly may want them all.
    #[inline(never)]
    fn exchange(&mut self, one: Reg, other: Reg, width: VectorWidth) {
        for (dst, src) in [(one, other), (other, one), (one, other)] {
            match one.class() {
                RegClass::Int => self.alu(AluOp::Xor, Size::S64, dst, src),
                RegClass::Float if width == VectorWidth::V512 => {
                    self.sse(Opcode::Pxor.at(width), dst, src)
                }
                RegClass::Float => self.sse(Opcode::Xorps.at(width), dst, src),
            }
        }
    }
}
