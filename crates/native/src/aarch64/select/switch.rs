//! The instructions that a switch is made of.

use super::Selector;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::{AluOp, Base, Cc, Condition, Extend, Inst, Mem, MemOp, Offset};
use crate::aarch64::op::Op;
use crate::aarch64::regs::ZR;
use crate::machine::patterns::SwitchPatterns;
use crate::reg::Reg;
use limpide_ir::{Cond, Operand, Type};

impl SwitchPatterns for Selector<'_> {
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

    /// Each entry is the distance from the table to its target.
    fn table_jump(&mut self, table: Reg, index: Reg) {
        let distance = self.build.temp(Type::I64);
        let address = self.build.temp(Type::I64);
        let extend = Extend {
            from: Type::I32,
            signed: false,
        };
        let offset = Offset::Index {
            reg: index,
            extend,
            scaled: true,
        };
        let mem = Mem {
            base: Base::Reg(table),
            offset,
        };
        self.emit(Inst::Memory {
            op: MemOp::LoadSigned(Type::I64),
            ty: Type::I32,
            reg: distance,
            mem,
            volatile: false,
        });
        self.emit(Inst::alu(AluOp::Add, Type::I64, address, table, distance));
        self.build.emit(Op::TableJump(address));
    }

    fn computed_goto(&mut self, address: Operand) {
        let address = self.reg(address, Type::I64);
        self.build.emit(Op::ComputedGoto(address));
    }
}
