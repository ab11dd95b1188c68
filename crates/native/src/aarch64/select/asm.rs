//! The operands and operations of inline assembly.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::aarch64::inline_asm::{AsmValue, DIALECT};
use crate::aarch64::op::Op;
use crate::asm::AsmDialect;
use crate::machine::AsmOp;
use crate::machine::patterns::AsmPatterns;
use crate::reg::{Reg, RegSet};
use limpide_ir::{AsmPlace, Operand, Type};

impl<'a> AsmPatterns<'a> for Selector<'a> {
    type Value = AsmValue;

    const DIALECT: &'static AsmDialect = &DIALECT;

    fn in_register(reg: Reg) -> AsmValue {
        AsmValue::Reg(reg)
    }

    fn in_memory_at(reg: Reg) -> AsmValue {
        AsmValue::MemoryAt(reg)
    }

    /// Memory is always named by one register, since not every instruction can add an offset.
    fn memory_at(&mut self, address: Operand, _: usize) -> AsmValue {
        AsmValue::MemoryAt(self.reg(address, Type::I64))
    }

    fn without_register(&mut self, place: AsmPlace) -> AsmValue {
        match place {
            AsmPlace::Memory(address) => self.memory_at(address, 1),
            _ => AsmValue::Constant,
        }
    }

    fn change_class(&mut self, dst: Reg, src: Reg, from: Type) {
        let ty = if from.bytes() == 8 {
            Type::I64
        } else {
            Type::I32
        };
        let form = if from.is_int() {
            Form::FmovToFloat
        } else {
            Form::FmovToInt
        };
        self.form(form, ty, dst, &[src]);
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
