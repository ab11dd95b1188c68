//! The operands and operations of inline assembly.

use super::Selector;
use crate::asm::AsmDialect;
use crate::machine::patterns::AsmPatterns;
use crate::machine::{AsmOp, other_class};
use crate::reg::{Reg, RegSet};
use crate::x86_64::inline_asm::{AsmValue, DIALECT};
use crate::x86_64::operand::{Base, Mem};
use crate::x86_64::optimized::op::Op;
use crate::x86_64::regs::is_mask;
use crate::x86_64::sequences::{self, Emit, MaskOpcodes};
use limpide_ir::{AsmPlace, Conversion, Operand, Type};

impl<'a> AsmPatterns<'a> for Selector<'a> {
    type Value = AsmValue;

    const DIALECT: &'static AsmDialect = &DIALECT;

    fn in_register(reg: Reg) -> AsmValue {
        AsmValue::Reg(reg)
    }

    fn in_memory_at(reg: Reg) -> AsmValue {
        AsmValue::Mem(Mem::at(reg, 0))
    }

    fn memory_at(&mut self, address: Operand, registers: usize) -> AsmValue {
        AsmValue::Mem(match registers {
            1 => self.pointee(address),
            _ => self.address(address.into()),
        })
    }

    fn without_register(&mut self, place: AsmPlace) -> AsmValue {
        match place {
            AsmPlace::Memory(Operand::Slot(slot, offset)) => {
                AsmValue::Mem(Mem::new(Base::Slot(slot.raw()), offset))
            }
            AsmPlace::Memory(Operand::Global(global, offset)) => {
                AsmValue::Mem(Mem::new(Base::Global(global), offset))
            }
            _ => AsmValue::Constant,
        }
    }

    fn change_class(&mut self, dst: Reg, src: Reg, from: Type) {
        if is_mask(dst) || is_mask(src) {
            let opcodes = if is_mask(dst) {
                MaskOpcodes::FROM_INT
            } else {
                MaskOpcodes::TO_INT
            };
            let instruction = sequences::mask_move(opcodes, from, self.settings().features);
            return sequences::compute(self, instruction, dst, &[src.into()]);
        }
        let to = other_class(from);
        sequences::convert_float(self, Conversion::Bitcast, from, to, dst, src.into());
    }

    fn defining(regs: RegSet) -> Op {
        Op::Define(regs)
    }

    fn undefined(reg: Reg) -> Op {
        Op::Undefined(reg)
    }

    fn statement(asm: AsmOp<AsmValue>) -> Op {
        Op::Asm(Box::new(asm))
    }
}
