//! The AArch64 instructions for what the allocator has decided: copies, spills and constants.

use super::AArch64;
use super::inst::{Base, Inst, Mem};
use super::op::Op;
use super::regs::{IP1, ZR};
use crate::machine::Constant;
use crate::machine::cpu::Rewriting;
use crate::machine::frame::ARGUMENTS;
use crate::machine::rewrite::{CodeRewriter, Transfer};
use limpide_ir::{Operand, Slot, Type};

impl Rewriting for AArch64<'_> {
    #[inline]
    fn add_operation(code: &mut CodeRewriter<Self>, op: Op, spilled: Option<u32>) {
        assert!(spilled.is_none(), "no operand can be memory");
        // The call of the report changes the return address, which the unwinder then needs.
        if matches!(op, Op::Check(_)) {
            code.note_call();
        }
        code.push(op);
    }

    fn add_transfer(code: &mut CodeRewriter<Self>, transfer: Transfer, ty: Type) {
        let memory = |slot| Mem::in_slot(Slot::from_raw(slot), 0);
        let inst = match transfer {
            Transfer::Copy { dst, src } => Inst::copy(ty, dst, src),
            Transfer::Spill { slot, src } => Inst::store(ty, src, memory(slot)),
            Transfer::Reload { dst, slot } => Inst::load(ty, dst, memory(slot)),
            Transfer::Rematerialize {
                dst,
                constant: Constant::Argument(offset),
            } => Inst::load(ty, dst, Mem::in_slot(ARGUMENTS, offset.into())),
            Transfer::Rematerialize { dst, constant } => {
                return code.push(Op::Constant { dst, constant, ty });
            }
            Transfer::StoreInteger { slot, value: 0 } => Inst::store(ty, ZR, memory(slot)),
            Transfer::StoreInteger { slot, value } => {
                let constant = Constant::Operand(Operand::Int(value));
                code.push(Op::Constant {
                    dst: IP1,
                    constant,
                    ty,
                });
                Inst::store(ty, IP1, memory(slot))
            }
        };
        code.push(Op::Real(inst));
    }

    /// Whatever names the stack pointer comes with a call, or with a frame pointer.
    #[inline]
    fn uses_stack(op: &mut Op) -> bool {
        match op {
            Op::Real(Inst::Memory { mem, .. }) => matches!(mem.base, Base::Slot(_)),
            Op::Constant { constant, .. } => {
                matches!(constant, Constant::Operand(Operand::Slot(..)))
            }
            _ => false,
        }
    }
}
