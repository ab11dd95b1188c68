//! Comparisons and branches.

use super::arithmetic::Extension;
use super::values::{OperandValue, work_register};
use super::{FLOAT_SCRATCH, SECOND_FLOAT_SCRATCH, Translator};
use crate::code::Label;
use crate::onepass::RankedFlow;

use crate::x86_64::inst::{AluOp, Inst as X86};
use crate::x86_64::operand::{Callee, Cc, Size};
use crate::x86_64::regs::RAX;
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::{Block, Cond, Inst, Operand, Select, Test, Type, Var};

impl Translator<'_, '_> {
    /// Sets the flags, and gives the condition to read from them.
    fn set_flags(&mut self, test: Test) -> Cond {
        let mut cond = test.cond;
        let mut left = self.value(test.left);
        let mut right = self.value(test.right);
        let is_swapped = if test.ty.is_int() {
            matches!(left, OperandValue::Int(_))
        } else {
            sequences::must_swap(test.cond)
        };
        if is_swapped {
            cond = cond.swapped();
            std::mem::swap(&mut left, &mut right);
        }
        if test.ty.is_int() {
            self.compare_integers(test.ty, left, right);
        } else {
            let left = self.in_reg(test.ty, left, FLOAT_SCRATCH);
            let right = self.in_reg_or_mem(test.ty, right, SECOND_FLOAT_SCRATCH);
            self.sse(sequences::float_comparison(cond, test.ty), left, right);
        }
        cond
    }

    pub(super) fn compare_integers(&mut self, ty: Type, left: OperandValue, right: OperandValue) {
        let size = Size::of(ty);
        match (left, right) {
            (OperandValue::Reg(reg), OperandValue::Int(0)) => self.emit_test(size, reg, reg),
            (OperandValue::Mem(dst), _) => {
                let src = self.in_reg_or_imm(ty, right, left.spare());
                self.emit(X86::AluMem {
                    op: AluOp::Cmp,
                    size,
                    dst,
                    src,
                });
            }
            _ => {
                let left = self.in_reg(ty, left, right.spare());
                let right = self.in_any(ty, right, OperandValue::Reg(left).spare());
                self.alu(AluOp::Cmp, size, left, right);
            }
        }
    }

    /// If the next instruction branches on whether `var` is zero, takes it over, and gives the
    /// targets for not zero and for zero.
    pub(super) fn absorb_branch_on(&mut self, var: Var) -> Option<(Block, Block)> {
        let &Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } = self.sole_reader(var)?
        else {
            return None;
        };
        if test.right != Operand::Int(0) {
            return None;
        }
        let targets = match test.cond {
            Cond::Ne => (then, otherwise),
            Cond::Eq => (otherwise, then),
            _ => return None,
        };
        self.absorb_next();
        Some(targets)
    }

    /// Branches on whether `left & right` is not zero.
    pub(super) fn branch_on_bits(
        &mut self,
        ty: Type,
        mut left: OperandValue,
        mut right: OperandValue,
        then: Block,
        otherwise: Block,
    ) {
        if let OperandValue::Mem(_) = right {
            std::mem::swap(&mut left, &mut right);
        }
        let left = self.in_reg_or_mem(ty, left, right.spare());
        let right = self.in_reg_or_imm(ty, right, OperandValue::from(left).spare());
        self.emit_test(Size::of(ty), left, right);
        self.branch_on_flags(Cond::Ne, then, otherwise);
    }

    pub(super) fn compare(&mut self, dst: Var, test: Test) {
        let cond = self.set_flags(test);
        if let Some((then, otherwise)) = self.absorb_branch_on(dst) {
            self.branch_on_flags(cond, then, otherwise);
            return;
        }
        let dst = self.destination(dst);
        let work = work_register(dst, Type::I32);
        if cond.is_float() {
            sequences::float_condition(self, cond, work);
        } else {
            self.emit(X86::Set {
                cc: Cc::of(cond),
                dst: work,
            });
            self.extend(Extension::Zero, Type::I8, Type::I32, work, work.into());
        }
        self.put_reg(Type::I32, dst, work);
    }

    #[inline(never)]
    pub(super) fn select(&mut self, select: &Select) {
        let cond = self.set_flags(select.test);
        let ty = self.func.type_of(select.dst);
        let then = self.value(select.then);
        let otherwise = self.value(select.otherwise);
        let dst = self.destination(select.dst);
        let holds = self.out.new_label();
        let done = self.out.new_label();
        self.jump_if(cond, Cc::of(cond), holds);
        self.put(ty, dst, otherwise);
        self.emit(X86::Jump(done));
        self.emit(X86::Label(holds));
        self.put(ty, dst, then);
        self.emit(X86::Label(done));
    }

    /// Jumps on `cc`, which is the code for `cond` or else its negation.
    #[inline]
    fn jump_if(&mut self, cond: Cond, cc: Cc, target: Label) {
        // A NaN sets the parity flag, and the zero flag too.
        match (cond, cc) {
            (Cond::FEq | Cond::FNe, Cc::E) => {
                let unordered = self.out.new_label();
                self.emit_branch(Cc::P, unordered);
                self.emit_branch(cc, target);
                self.emit(X86::Label(unordered));
            }
            (Cond::FEq | Cond::FNe, _) => {
                self.emit_branch(Cc::P, target);
                self.emit_branch(cc, target);
            }
            _ => self.emit_branch(cc, target),
        }
    }

    pub(super) fn branch(&mut self, test: Test, then: Block, otherwise: Block) {
        if let Some(holds) = RankedFlow::decided(&test) {
            let target = if holds { then } else { otherwise };
            self.go_to(self.flow.destination(target));
            return;
        }
        let cond = self.set_flags(test);
        self.branch_on_flags(cond, then, otherwise);
    }

    fn branch_on_flags(&mut self, cond: Cond, then: Block, otherwise: Block) {
        let then = self.flow.destination(then);
        let otherwise = self.flow.destination(otherwise);
        if self.next_block == Some(then) {
            self.jump_if(cond, Cc::of(cond).negated(), self.label(otherwise));
        } else {
            self.jump_if(cond, Cc::of(cond), self.label(then));
            self.go_to(otherwise);
        }
    }

    pub(super) fn go_to(&mut self, block: Block) {
        if self.next_block != Some(block) {
            self.emit(X86::Jump(self.label(block)));
        }
    }

    /// A target that does nothing but branch is copied: the test of a loop, or the dispatch of an
    /// interpreter.
    pub(super) fn jump(&mut self, target: Block) {
        let func = self.func;
        let target = self.flow.destination(target);
        if self.next_block == Some(target) {
            return;
        }
        match func.first(target).map(|id| &func[id]) {
            Some(&Inst::Branch {
                test,
                then,
                otherwise,
                ..
            }) if !self.is_debugged => self.branch(test, then, otherwise),
            Some(Inst::IndirectJump(jump)) => self.computed_goto(jump.address),
            _ => self.go_to(target),
        }
    }

    pub(super) fn computed_goto(&mut self, address: Operand) {
        let address = self.value(address);
        let address = self.in_reg_or_mem(Type::I64, address, RAX);
        self.emit(X86::JumpTo(Callee::Indirect(address)));
    }
}
