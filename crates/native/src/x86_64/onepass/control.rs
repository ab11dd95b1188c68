//! Comparisons, branches and switches.

use super::values::{Value, workplace};
use super::{FLOAT_SCRATCH, Translator};
use crate::code::Label;
use crate::onepass::Flow;
use crate::reg::{Reg, RegClass};
use crate::switch::Step;
use crate::x86_64::inst::{AluOp, Inst as X86};
use crate::x86_64::operand::{Callee, Cc, Mem, Size};
use crate::x86_64::regs::{R11, RAX, RCX, xmm};
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::{Block, Cond, Inst, Operand, Select, Switch, Test, Type, Var};

impl Translator<'_, '_> {
    /// Sets the flags, and gives the condition to read from them.
    fn set_flags(&mut self, test: Test) -> Cond {
        let (left, right) = (self.value(test.left), self.value(test.right));
        let is_swapped = if test.ty.is_int() {
            matches!(left, Value::Int(_))
        } else {
            sequences::must_swap(test.cond)
        };
        let (cond, left, right) = if is_swapped {
            (test.cond.swapped(), right, left)
        } else {
            (test.cond, left, right)
        };
        if test.ty.is_int() {
            self.compare_integers(test.ty, left, right);
        } else {
            let (left, right) = (
                self.in_reg(test.ty, left, FLOAT_SCRATCH),
                self.in_reg_or_mem(test.ty, right, xmm(14)),
            );
            self.sse(sequences::float_comparison(cond, test.ty), left, right);
        }
        cond
    }

    fn compare_integers(&mut self, ty: Type, left: Value, right: Value) {
        let size = Size::of(ty);
        match (left, right) {
            (Value::Reg(reg), Value::Int(0)) => self.emit(X86::Test {
                size,
                left: reg.into(),
                right: reg.into(),
            }),
            (Value::Mem(dst), _) => {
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
                let right = self.in_any(ty, right, Value::Reg(left).spare());
                self.alu(AluOp::Cmp, size, left, right);
            }
        }
    }

    /// If the next instruction branches on whether `var` is zero, takes it over, and gives the targets for not zero
    /// and for zero.
    fn absorb_branch_on(&mut self, var: Var) -> Option<(Block, Block)> {
        let &Inst::Branch {
            test:
                Test {
                    cond,
                    right: Operand::Int(0),
                    ..
                },
            then,
            otherwise,
            ..
        } = self.sole_reader(var)?
        else {
            return None;
        };
        let targets = match cond {
            Cond::Ne => (then, otherwise),
            Cond::Eq => (otherwise, then),
            _ => return None,
        };
        self.absorb_next();
        Some(targets)
    }

    /// Branches on `left & right`, if that is all that `dst` is for.
    pub(super) fn test_bits(&mut self, dst: Var, ty: Type, left: Value, right: Value) -> bool {
        let Some((then, otherwise)) = self.absorb_branch_on(dst) else {
            return false;
        };
        let (left, right) = if let Value::Mem(_) = right {
            (right, left)
        } else {
            (left, right)
        };
        let left = self.in_reg_or_mem(ty, left, right.spare());
        let right = self.in_reg_or_imm(ty, right, Value::from(left).spare());
        self.emit(X86::Test {
            size: Size::of(ty),
            left,
            right,
        });
        self.branch_on_flags(Cond::Ne, then, otherwise);
        true
    }

    pub(super) fn compare(&mut self, dst: Var, test: Test) {
        let cond = self.set_flags(test);
        if let Some((then, otherwise)) = self.absorb_branch_on(dst) {
            return self.branch_on_flags(cond, then, otherwise);
        }
        let dst = self.destination(dst);
        let work = workplace(dst, Type::I32);
        if cond.is_float() {
            sequences::float_condition(self, cond, work);
        } else {
            self.emit(X86::Set {
                cc: Cc::of(cond),
                dst: work,
            });
            self.extend(false, Type::I8, Type::I32, work, work.into());
        }
        self.put_reg(Type::I32, dst, work);
    }

    pub(super) fn select(&mut self, select: &Select) {
        let (cond, ty) = (self.set_flags(select.test), self.func.type_of(select.dst));
        let (then, otherwise, dst) = (
            self.value(select.then),
            self.value(select.otherwise),
            self.destination(select.dst),
        );
        let (holds, done) = (self.out.new_label(), self.out.new_label());
        self.jump_if(cond, true, holds);
        self.put(ty, dst, otherwise);
        self.emit(X86::Jump(done));
        self.emit(X86::Label(holds));
        self.put(ty, dst, then);
        self.emit(X86::Label(done));
    }

    /// Jumps if the truth of the condition in the flags is `wanted`.
    #[inline]
    fn jump_if(&mut self, cond: Cond, wanted: bool, target: Label) {
        let cc = if wanted {
            Cc::of(cond)
        } else {
            Cc::of(cond).negated()
        };
        // A NaN sets the parity flag, and the zero flag too.
        match (cond, cc) {
            (Cond::FEq | Cond::FNe, Cc::E) => {
                let unordered = self.out.new_label();
                self.emit(X86::Branch {
                    cc: Cc::P,
                    target: unordered,
                });
                self.emit(X86::Branch { cc, target });
                return self.emit(X86::Label(unordered));
            }
            (Cond::FEq | Cond::FNe, _) => self.emit(X86::Branch { cc: Cc::P, target }),
            _ => {}
        }
        self.emit(X86::Branch { cc, target });
    }

    pub(super) fn branch(&mut self, test: Test, then: Block, otherwise: Block) {
        if let Some(holds) = Flow::decided(&test) {
            return self.go_to(self.flow.destination(if holds { then } else { otherwise }));
        }
        let cond = self.set_flags(test);
        self.branch_on_flags(cond, then, otherwise);
    }

    fn branch_on_flags(&mut self, cond: Cond, then: Block, otherwise: Block) {
        let (then, otherwise) = (
            self.flow.destination(then),
            self.flow.destination(otherwise),
        );
        let wanted = self.next_block != Some(then);
        let (taken, rest) = if wanted {
            (then, otherwise)
        } else {
            (otherwise, then)
        };
        self.jump_if(cond, wanted, self.label(taken));
        self.go_to(rest);
    }

    pub(super) fn go_to(&mut self, block: Block) {
        if self.next_block != Some(block) {
            self.emit(X86::Jump(self.label(block)));
        }
    }

    /// A target that does nothing but branch is copied: the test of a loop, or the dispatch of an interpreter.
    pub(super) fn jump(&mut self, target: Block) {
        let (func, target) = (self.func, self.flow.destination(target));
        match func
            .first(target)
            .filter(|_| self.next_block != Some(target))
            .map(|id| &func[id])
        {
            Some(&Inst::Branch {
                test,
                then,
                otherwise,
                ..
            }) if !self.options.debug => self.branch(test, then, otherwise),
            Some(Inst::IndirectJump(jump)) => self.computed_goto(jump.address),
            _ => self.go_to(target),
        }
    }

    pub(super) fn computed_goto(&mut self, address: Operand) {
        let address = self.value(address);
        let address = self.in_reg_or_mem(Type::I64, address, RAX);
        self.emit(X86::JumpTo(Callee::Indirect(address)));
    }

    pub(super) fn switch(&mut self, switch: &Switch) {
        let mut plan = std::mem::take(self.switch);
        plan.make(switch, &self.func.settings);
        let (ty, value) = (switch.ty, self.value(switch.value));
        let (value, first_label) = (
            self.in_reg(ty, value, RCX),
            self.out.buffer.new_labels(plan.label_count as usize),
        );
        let (flow, first_block) = (self.flow, self.first_label);
        let label_of = |block| first_block + flow.destination(block).index();
        for (index, step) in plan.steps.iter().enumerate() {
            match *step {
                Step::Label(label) => self.emit(X86::Label(first_label + label as usize)),
                Step::IfLess { bound, label } => {
                    self.compare_integers(ty, Value::Reg(value), Value::Int(bound));
                    self.emit(X86::Branch {
                        cc: Cc::L,
                        target: first_label + label as usize,
                    });
                }
                Step::IfInRange { low, high, target } if low == high => {
                    self.compare_integers(ty, Value::Reg(value), Value::Int(low));
                    self.emit(X86::Branch {
                        cc: Cc::E,
                        target: label_of(target),
                    });
                }
                Step::IfInRange { low, high, target } => {
                    self.check_range(ty, value, low, high, Cc::Be, label_of(target))
                }
                Step::IfInSet {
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
                    self.emit(X86::Branch {
                        cc: Cc::B,
                        target: label_of(target),
                    });
                    self.emit(X86::Label(outside));
                }
                Step::Table {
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
                Step::Default if index + 1 == plan.steps.len() => {
                    self.go_to(flow.destination(switch.default))
                }
                Step::Default => self.emit(X86::Jump(label_of(switch.default))),
            }
        }
        *self.switch = plan;
    }

    /// Leaves `value - low` in all of `rax`, and branches on how that compares with `high - low`.
    fn check_range(&mut self, ty: Type, value: Reg, low: i64, high: i64, cc: Cc, target: Label) {
        let offset = Value::Int(ty.signed(low.wrapping_neg()));
        match offset.immediate() {
            Some(0) => self.mov(Size::of(ty), RAX, value),
            Some(offset) => self.emit(X86::Lea {
                size: Size::of(ty),
                dst: RAX,
                src: Mem::at(value, offset),
            }),
            None => {
                self.load(ty, RAX, offset);
                self.alu(AluOp::Add, Size::of(ty), RAX, value);
            }
        }
        self.compare_integers(
            ty,
            Value::Reg(RAX),
            Value::Int(ty.signed(high.wrapping_sub(low))),
        );
        self.emit(X86::Branch { cc, target });
    }
}
