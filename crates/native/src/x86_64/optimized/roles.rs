//! What the allocator sees of an x86-64 operation: which registers it reads and writes, and which of them could be
//! memory instead.

use super::op::Op;
use crate::machine::{OperandRole, Operation};
use crate::reg::{Reg, RegSet};
use crate::x86_64::inline_asm::AsmValue;
use crate::x86_64::inst::{AluOp, AtomicOp, BinaryOp, Inst, PlainOp, WideOp};
use crate::x86_64::operand::{Base, Callee, Mem, RegImm, RegMem, RegMemImm};
use crate::x86_64::regs::{R11, RAX, RCX, RDI, RDX, RSI, RSP};
use limpide_ir::Features;

/// Calls a function for each register, through methods for each kind of operand.
/// The stack pointer is not the allocator's business.
struct RegisterVisitor<F> {
    visit: F,
}

impl<F: FnMut(&mut Reg, OperandRole, u8)> RegisterVisitor<F> {
    #[inline]
    fn operand(&mut self, reg: &mut Reg, role: OperandRole, memory_bytes: u32) {
        if *reg != RSP {
            (self.visit)(reg, role, memory_bytes as u8);
        }
    }

    #[inline]
    fn reg(&mut self, reg: &mut Reg, role: OperandRole) {
        self.operand(reg, role, 0);
    }

    /// A register that the instruction uses without naming it.
    #[inline]
    fn implicit(&mut self, mut reg: Reg, role: OperandRole) {
        self.reg(&mut reg, role);
    }

    fn fixed(&mut self, regs: RegSet, role: OperandRole) {
        for reg in regs.iter() {
            self.implicit(reg, role);
        }
    }

    #[inline]
    fn mem(&mut self, mem: &mut Mem) {
        if let Base::Reg(base) = &mut mem.base {
            self.reg(base, OperandRole::Use);
        }
        if let Some(index) = &mut mem.index {
            self.reg(index, OperandRole::Use);
        }
    }

    #[inline]
    fn reg_mem(&mut self, operand: &mut RegMem, role: OperandRole, memory_bytes: u32) {
        match operand {
            RegMem::Reg(reg) => self.operand(reg, role, memory_bytes),
            RegMem::Mem(mem) => self.mem(mem),
        }
    }

    #[inline]
    fn reg_imm(&mut self, operand: &mut RegImm) {
        if let RegImm::Reg(reg) = operand {
            self.reg(reg, OperandRole::Use);
        }
    }

    fn callee(&mut self, callee: &mut Callee) {
        if let Callee::Indirect(target) = callee {
            self.reg_mem(target, OperandRole::Use, 8);
        }
    }

    #[inline]
    fn inst(&mut self, inst: &mut Inst) {
        use OperandRole::{Def, Update, Use};
        match inst {
            Inst::Mov { size, dst, src }
            | Inst::Extend {
                from: size,
                dst,
                src,
                ..
            }
            | Inst::MulImm { size, dst, src, .. } => {
                self.reg_mem(src, Use, size.bytes());
                self.reg(dst, Def);
            }
            Inst::MovImm { dst, .. }
            | Inst::MovSymbol { dst, .. }
            | Inst::Zero { dst }
            | Inst::Set { dst, .. }
            | Inst::ThreadAddress { dst, .. } => {
                self.reg(dst, Def);
            }
            Inst::Store { dst, src, .. } | Inst::AluMem { dst, src, .. } => {
                self.mem(dst);
                self.reg_imm(src);
            }
            Inst::Lea { dst, src, .. } => {
                self.mem(src);
                self.reg(dst, Def);
            }
            Inst::Alu { op, size, dst, src } => {
                // Only one operand can be memory.
                let dst_bytes = if matches!(src, RegMemImm::Mem(_)) {
                    0
                } else {
                    size.bytes()
                };
                match src {
                    RegMemImm::Reg(reg) => self.operand(reg, Use, size.bytes()),
                    RegMemImm::Mem(mem) => self.mem(mem),
                    RegMemImm::Imm(_) => {}
                }
                self.operand(dst, if *op == AluOp::Cmp { Use } else { Update }, dst_bytes);
            }
            Inst::Test { size, left, right } => {
                self.reg_mem(left, Use, size.bytes());
                self.reg_imm(right);
            }
            Inst::Unary { size, dst, .. } => self.reg_mem(dst, Update, size.bytes()),
            Inst::Shift {
                size, dst, count, ..
            } => {
                self.reg_mem(dst, Update, size.bytes());
                self.reg_imm(count);
            }
            Inst::Binary {
                op: BinaryOp::Imul,
                size,
                dst,
                src,
            }
            | Inst::Cmov { size, dst, src, .. } => {
                self.reg_mem(src, Use, size.bytes());
                self.reg(dst, Update);
            }
            Inst::Binary { size, dst, src, .. } => {
                self.reg_mem(src, Use, size.bytes());
                self.reg(dst, Def);
            }
            Inst::Bmi {
                size,
                dst,
                src,
                other,
                ..
            } => {
                self.reg_mem(src, Use, size.bytes());
                self.reg(other, Use);
                self.reg(dst, Def);
            }
            Inst::Wide { op, size, src } => {
                self.reg_mem(src, Use, size.bytes());
                self.implicit(RAX, Update);
                let divides = matches!(op, WideOp::Div | WideOp::Idiv);
                self.implicit(RDX, if divides { Update } else { Def });
            }
            Inst::DoubleShift {
                dst, fill, count, ..
            } => {
                self.reg(fill, Use);
                self.reg_imm(count);
                self.reg(dst, Update);
            }
            Inst::Mulx {
                size,
                high,
                low,
                src,
            } => {
                self.reg_mem(src, Use, size.bytes());
                self.implicit(RDX, Use);
                self.reg(high, Def);
                self.reg(low, Def);
            }
            Inst::SignFill { .. } => {
                self.implicit(RAX, Use);
                self.implicit(RDX, Def);
            }
            Inst::ByteSwap { dst, .. } => self.reg(dst, Update),
            Inst::BitTest { word, bit, .. } => {
                self.reg_imm(bit);
                self.reg(word, Use);
            }
            Inst::Atomic {
                op: AtomicOp::CompareExchange,
                mem,
                reg,
                ..
            } => {
                self.mem(mem);
                self.reg(reg, Use);
                self.implicit(RAX, Update);
            }
            Inst::Atomic { mem, reg, .. } => {
                self.mem(mem);
                self.reg(reg, Update);
            }
            Inst::Prefetch { mem, .. } | Inst::X87Mem { mem, .. } => self.mem(mem),
            Inst::Plain(PlainOp::RepMovsb) => self.fixed(RegSet::of(&[RCX, RSI, RDI]), Update),
            Inst::Plain(PlainOp::RepStosb) => {
                self.implicit(RAX, Use);
                self.fixed(RegSet::of(&[RCX, RDI]), Update);
            }
            Inst::Row(inst) => inst.visit(|reg, role, bytes| self.operand(reg, role, bytes)),
            Inst::LoadGuard => self.implicit(R11, Def),
            Inst::Plain(_) => {}
            _ => unreachable!("{inst:?} is not selected"),
        }
    }
}

impl Op {
    /// Whether it can name `xmm16` to `xmm31`.
    pub fn has_evex_form(&self, features: Features) -> bool {
        match self {
            Op::Real(Inst::Row(inst)) => inst.instruction.has_evex(features),
            Op::Undefined(_) | Op::MoveIf { .. } => true,
            _ => false,
        }
    }
}

impl Operation for Op {
    #[inline]
    fn visit_registers(&mut self, visit: impl FnMut(&mut Reg, OperandRole, u8)) {
        let mut visitor = RegisterVisitor { visit };
        match self {
            Op::Real(inst) => visitor.inst(inst),
            Op::SetCleared { dst, .. } => visitor.reg(dst, OperandRole::Update),
            Op::MoveIf { dst, src, .. } => {
                visitor.reg(src, OperandRole::Use);
                visitor.reg(dst, OperandRole::Update);
            }
            Op::Define(regs) => visitor.fixed(*regs, OperandRole::Def),
            Op::Undefined(reg) => visitor.reg(reg, OperandRole::Def),
            Op::Call {
                callee,
                arguments,
                results,
                ..
            } => {
                visitor.callee(callee);
                visitor.fixed(*arguments, OperandRole::Use);
                visitor.fixed(*results, OperandRole::Def);
            }
            Op::Asm(asm) => {
                for (value, role) in &mut asm.values {
                    match value {
                        AsmValue::Reg(reg) => visitor.reg(reg, *role),
                        AsmValue::Mem(mem) => visitor.mem(mem),
                        AsmValue::Constant => {}
                    }
                }

                visitor.fixed(asm.clobbers, OperandRole::Update);
            }
            Op::TableJump(address) => visitor.reg_mem(address, OperandRole::Use, 0),
            Op::ComputedGoto(address) => visitor.reg_mem(address, OperandRole::Use, 8),
            Op::Return { results, .. } => visitor.fixed(*results, OperandRole::Use),
            Op::TailCall {
                callee, arguments, ..
            } => {
                visitor.callee(callee);
                visitor.fixed(*arguments, OperandRole::Use);
            }
            Op::Check(op) => {
                visitor.mem(&mut op.mem);
                visitor.implicit(crate::x86_64::shadow::SCRATCH, OperandRole::Update);
            }
            Op::CheckCanary | Op::Branch(_) => {}
        }
    }

    fn is_call(&self) -> bool {
        match self {
            Op::Real(Inst::ThreadAddress { model, .. }) => model.is_call(),
            _ => matches!(self, Op::Call { .. }),
        }
    }
}
