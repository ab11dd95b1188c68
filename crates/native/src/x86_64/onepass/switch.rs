//! Spells out the steps of a [`crate::switch::SwitchPlan`].

use super::Translator;
use super::values::OperandValue;
use crate::code::Label;
use crate::reg::{Reg, RegClass};
use crate::switch::SwitchStep;
use crate::x86_64::inst::{AluOp, Inst as X86};
use crate::x86_64::operand::{Cc, Mem, Size};
use crate::x86_64::regs::{R11, RAX, RCX};
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::{Switch, Type};

impl Translator<'_, '_> {
    #[inline(never)]
    pub(super) fn switch(&mut self, switch: &Switch) {
        let mut plan = std::mem::take(self.switch);
        plan.make(switch, &self.func.settings);
        let ty = switch.ty;
        let value = self.value(switch.value);
        let value = self.in_reg(ty, value, RCX);
        let first_label = self.out.buffer.new_labels(plan.label_count as usize);
        let flow = self.flow;
        let first_block = self.first_label;
        let label_of = |block| first_block + flow.destination(block).index();
        for (index, step) in plan.steps.iter().enumerate() {
            match *step {
                SwitchStep::Label(label) => self.emit(X86::Label(first_label + label as usize)),
                SwitchStep::IfLess { bound, label } => {
                    self.compare_integers(ty, OperandValue::Reg(value), OperandValue::Int(bound));
                    self.emit_branch(Cc::L, first_label + label as usize);
                }
                SwitchStep::IfInRange { low, high, target } if low == high => {
                    self.compare_integers(ty, OperandValue::Reg(value), OperandValue::Int(low));
                    self.emit_branch(Cc::E, label_of(target));
                }
                SwitchStep::IfInRange { low, high, target } => {
                    self.check_range(ty, value, low, high, Cc::Be, label_of(target))
                }
                SwitchStep::IfInSet {
                    low,
                    high,
                    mask,
                    target,
                } => {
                    let outside = self.out.new_label();
                    self.check_range(ty, value, low, high, Cc::A, outside);
                    self.emit(X86::MovImm {
                        dst: R11,
                        value: mask as i64,
                    });
                    self.emit(X86::BitTest {
                        size: Size::S64,
                        word: R11,
                        bit: RAX.into(),
                    });
                    self.emit_branch(Cc::B, label_of(target));
                    self.emit(X86::Label(outside));
                }
                SwitchStep::Table {
                    low,
                    high,
                    ref entries,
                } => {
                    self.check_range(ty, value, low, high, Cc::A, label_of(switch.default));
                    let table = self
                        .out
                        .buffer
                        .jump_table(plan.tables[entries.clone()].iter().copied().map(label_of));
                    self.borrowed[RegClass::Int as usize] = 0;
                    sequences::table_target(self, RAX, table, RAX);
                    self.out.jump_through_table(RAX.into());
                }
                SwitchStep::Default if index + 1 == plan.steps.len() => {
                    self.go_to(flow.destination(switch.default))
                }
                SwitchStep::Default => self.emit(X86::Jump(label_of(switch.default))),
            }
        }
        *self.switch = plan;
    }

    /// Leaves `value - low` in all of `rax`, and branches on how that compares with `high - low`.
    fn check_range(&mut self, ty: Type, value: Reg, low: i64, high: i64, cc: Cc, target: Label) {
        let offset = OperandValue::Int(ty.signed(low.wrapping_neg()));
        match offset.immediate() {
            Some(0) => self.mov(Size::of(ty), RAX, value),
            Some(offset) => self.emit_lea(Size::of(ty), RAX, Mem::at(value, offset)),
            None => {
                self.load(ty, RAX, offset);
                self.alu(AluOp::Add, Size::of(ty), RAX, value);
            }
        }
        self.compare_integers(
            ty,
            OperandValue::Reg(RAX),
            OperandValue::Int(ty.signed(high.wrapping_sub(low))),
        );
        self.emit_branch(cc, target);
    }
}
