//! The few instructions that the shared selection of switches and of inline assembly asks for.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::aarch64::inline_asm::AsmValue;
use crate::aarch64::inst::{AluOp, Base, Cc, Condition, Extend, Inst, Mem, MemOp, Offset};
use crate::aarch64::op::Op;
use crate::aarch64::regs::ZR;
use crate::buffer::Buffer;
use crate::machine::switch::SwitchSelector;
use crate::machine::{AsmOp, AsmSelector};
use crate::reg::{Reg, RegSet};
use limpide_ir::{AsmPlace, Cond, Operand, Type};

impl<'a> SwitchSelector<'a> for Selector<'a> {
    fn buffer(&mut self) -> &mut Buffer {
        self.buffer
    }

    fn branch_if(&mut self, reg: Reg, ty: Type, cond: Cond, bound: i64) {
        if (cond, bound) == (Cond::Eq, 0) {
            return self.build.emit(Op::Branch(Condition::Zero {
                ty,
                reg,
                is_zero: true,
            }));
        }
        self.add_or_subtract(AluOp::Subs, ty, ZR, reg, Operand::int(ty, bound));
        self.build.emit(Op::Branch(Condition::Flags(Cc::of(cond))));
    }

    fn branch_if_bit(&mut self, mask: Reg, bit: Reg) {
        let reg = self.build.temp(Type::I64);
        self.form(Form::Lsr, Type::I64, reg, &[mask, bit]);
        self.build.emit(Op::Branch(Condition::Bit {
            reg,
            bit: 0,
            is_zero: false,
        }));
    }

    fn offset_from(&mut self, value: Operand, ty: Type, low: i64) -> Reg {
        let value = self.reg(value, ty);
        if low == 0 {
            return value;
        }
        let offset = self.build.temp(ty);
        self.add_or_subtract(AluOp::Sub, ty, offset, value, Operand::int(ty, low));
        offset
    }

    fn dispatch(&mut self, table: Reg, index: Reg) {
        let (distance, address) = (self.build.temp(Type::I64), self.build.temp(Type::I64));
        let offset = Offset::Index {
            reg: index,
            extend: Extend {
                from: Type::I32,
                signed: false,
            },
            scaled: true,
        };
        let (op, mem) = (
            MemOp::LoadSigned(Type::I64),
            Mem {
                base: Base::Reg(table),
                offset,
            },
        );
        self.emit(Inst::Memory {
            op,
            ty: Type::I32,
            reg: distance,
            mem,
            volatile: false,
        });
        self.emit(Inst::alu(AluOp::Add, Type::I64, address, table, distance));
        self.build.emit(Op::Dispatch {
            address,
            is_computed_goto: false,
        });
    }
}

impl<'a> AsmSelector<'a> for Selector<'a> {
    type Value = AsmValue;

    fn in_register(reg: Reg, is_address: bool) -> AsmValue {
        if is_address {
            AsmValue::MemoryAt(reg)
        } else {
            AsmValue::Reg(reg)
        }
    }

    /// Memory is always named by one register, since not every instruction can add an offset.
    fn written_out(&mut self, place: AsmPlace) -> AsmValue {
        match place {
            AsmPlace::Memory(address) => AsmValue::MemoryAt(self.reg(address, Type::I64)),
            _ => AsmValue::Constant,
        }
    }

    fn change_class(&mut self, dst: Reg, src: Reg, from: Type) {
        let ty = if from.bytes() == 8 {
            Type::I64
        } else {
            Type::I32
        };
        self.form(
            if from.is_int() {
                Form::FmovToFloat
            } else {
                Form::FmovToInt
            },
            ty,
            dst,
            &[src],
        );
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
