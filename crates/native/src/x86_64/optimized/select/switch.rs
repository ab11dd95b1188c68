//! The instructions that a switch is made of.

use super::Selector;
use crate::machine::patterns::SwitchPatterns;
use crate::reg::Reg;
use crate::x86_64::environment::branches_by_register;
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Cc, Mem, Size};
use crate::x86_64::optimized::op::{Condition, Op};
use crate::x86_64::regs::R11;
use crate::x86_64::sequences::Emit;
use limpide_ir::{Cond, Operand, Type};

impl SwitchPatterns for Selector<'_> {
    fn branch_if(&mut self, reg: Reg, ty: Type, cond: Cond, bound: i64) {
        let bound = self.reg_imm(Operand::int(ty, bound), ty);
        self.alu(AluOp::Cmp, Size::of(ty), reg, bound);
        self.build.emit(Op::Branch(Condition::Flags(Cc::of(cond))));
    }

    fn branch_if_bit(&mut self, mask: Reg, bit: Reg) {
        self.emit(Inst::BitTest {
            size: Size::S64,
            word: mask,
            bit: bit.into(),
        });
        self.build.emit(Op::Branch(Condition::Flags(Cc::B)));
    }

    /// Each entry is the distance from the table to its target.
    fn table_jump(&mut self, table: Reg, index: Reg) {
        let dst = self.build.temp(Type::I64);
        let src = Mem::at(table, 0).indexed(index, 4).into();
        self.emit(Inst::Extend {
            signed: true,
            from: Size::S32,
            to: Size::S64,
            dst,
            src,
        });
        self.alu(AluOp::Add, Size::S64, dst, table);
        self.build.emit(Op::TableJump(dst.into()));
    }

    fn computed_goto(&mut self, address: Operand) {
        let address = if !branches_by_register(self.settings()) {
            self.reg_mem(address, Type::I64)
        } else {
            // The thunk takes the address in this register.
            self.put(R11, address, Type::I64);
            R11.into()
        };
        self.build.emit(Op::ComputedGoto(address));
    }

    /// It is extended with zeros to 64 bits.
    fn offset_from(&mut self, value: Operand, ty: Type, low: i64) -> Reg {
        if low == 0 && (ty == Type::I64 || !self.build.survey.widths.has_dirty_upper_half(value)) {
            return self.reg(value, ty);
        }
        let offset = self.build.temp(ty);
        if low == 0 {
            let src = self.reg(value, ty);
            self.mov(Size::S32, offset, src);
        } else {
            let addend = self.reg_imm(Operand::int(ty, low.wrapping_neg()), ty);
            self.put(offset, value, ty);
            self.alu(AluOp::Add, Size::of(ty), offset, addend);
        }
        offset
    }
}
