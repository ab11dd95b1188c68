//! The operands and operations of inline assembly.

use super::Selector;
use crate::machine::{self, AsmSelector, other_class};
use crate::reg::{Reg, RegSet};
use crate::x86_64::inline_asm::{AsmValue, DIALECT};
use crate::x86_64::operand::{Base, Mem};
use crate::x86_64::optimized::op::{AsmOp, Op};
use crate::x86_64::sequences;
use limpide_ir::{Asm, AsmPlace, Conversion, Operand, Type};

impl Selector<'_, '_> {
    pub(super) fn asm(&mut self, asm: &Asm) {
        match machine::select_asm(self, asm, &DIALECT) {
            Ok(changed) => self.needs.asm_registers = self.needs.asm_registers.union(changed),
            Err(message) => self.fail(message),
        }
    }
}

impl<'a> AsmSelector<'a> for Selector<'a, '_> {
    type Value = AsmValue;

    fn in_register(reg: Reg, is_address: bool) -> AsmValue {
        if is_address {
            AsmValue::Mem(Mem::at(reg, 0))
        } else {
            AsmValue::Reg(reg)
        }
    }

    fn written_out(&mut self, place: AsmPlace) -> AsmValue {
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
        sequences::convert_float(
            self,
            Conversion::Bitcast,
            from,
            other_class(from),
            dst,
            src.into(),
        );
    }

    fn defining(regs: RegSet) -> Op {
        Op::Define(regs)
    }

    fn undefined(reg: Reg) -> Op {
        Op::Undefined(reg)
    }

    fn statement(asm: AsmOp) -> Op {
        Op::Asm(Box::new(asm))
    }
}
