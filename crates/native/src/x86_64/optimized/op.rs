//! The x86-64 operations before and just after allocation.

use super::upper_halves::UpperHalves;
use crate::machine::AsmOp;
use crate::reg::{Reg, RegSet};
use crate::x86_64::inline_asm::AsmValue;
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Base, Callee, Cc, Mem, RegImm, RegMem, RegMemImm};
use crate::x86_64::row::RowInst;
use crate::x86_64::transfer::Catch;
use limpide_ir::Type;

/// The start of a slot, which has no address until the frame is laid out.
pub fn slot_memory(number: u32) -> Mem {
    Mem::new(Base::Slot(number), 0)
}

/// What the flags say after a comparison. Equality of floats takes two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Flags(Cc),
    FloatEqual,
    FloatUnequal,
}

impl Condition {
    pub fn negated(self) -> Condition {
        match self {
            Condition::Flags(cc) => Condition::Flags(cc.negated()),
            Condition::FloatEqual => Condition::FloatUnequal,
            Condition::FloatUnequal => Condition::FloatEqual,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    /// One instruction.
    Real(Inst),
    /// `Inst::Set` into a register that has been cleared.
    SetCleared {
        cc: Cc,
        dst: Reg,
    },
    /// A conditional move of a float or a vector, by a branch round a move.
    MoveIf {
        cc: Cc,
        ty: Type,
        dst: Reg,
        src: Reg,
    },
    /// No code: the physical registers hold parameters, or are about to be overwritten.
    Define(RegSet),
    /// No code: the register is about to be overwritten.
    Undefined(Reg),
    Call {
        callee: Callee,
        arguments: RegSet,
        results: RegSet,
        catch: Option<Catch>,
        upper_halves: UpperHalves,
    },
    /// Stops the program unless the flags say "equal".
    CheckCanary,
    /// The address sanitizer's check. A `Define` of its scratch register comes before it.
    Check(crate::x86_64::shadow::CheckOp),
    Asm(Box<AsmOp<AsmValue>>),

    // These end a block.
    /// Takes the block's first edge if the condition holds, and its second if not.
    Branch(Condition),
    /// These two take the edge that is pinned to the address.
    TableJump(RegMem),
    ComputedGoto(RegMem),
    Return {
        results: RegSet,
        upper_halves: UpperHalves,
    },
    TailCall {
        callee: Callee,
        arguments: RegSet,
        upper_halves: UpperHalves,
    },
}

impl Op {
    /// Puts `mem` in the place of the one register that is still virtual.
    pub fn fold(&mut self, mem: Mem) {
        match self {
            Op::Real(Inst::Alu {
                src: src @ RegMemImm::Reg(_),
                dst,
                ..
            }) if !dst.is_virtual() => *src = mem.into(),
            &mut Op::Real(Inst::Alu { op, size, src, .. }) => {
                let src = match src {
                    RegMemImm::Reg(reg) => RegImm::Reg(reg),
                    RegMemImm::Imm(imm) => RegImm::Imm(imm),
                    RegMemImm::Mem(_) => unreachable!("an instruction has one memory operand"),
                };
                *self = Op::Real(Inst::AluMem {
                    op,
                    size,
                    dst: mem,
                    src,
                });
            }
            Op::Real(Inst::Row(inst)) => {
                if inst.extra.is_some_and(Reg::is_virtual) {
                    inst.commute();
                }
                inst.rm = mem.into();
            }
            _ => *self.reg_mem().expect("only these operands may be memory") = mem.into(),
        }
    }

    /// The operand that may be a register or memory.
    #[inline]
    fn reg_mem(&mut self) -> Option<&mut RegMem> {
        match self {
            Op::Real(
                Inst::Mov { src: operand, .. }
                | Inst::Extend { src: operand, .. }
                | Inst::MulImm { src: operand, .. }
                | Inst::Binary { src: operand, .. }
                | Inst::Bmi { src: operand, .. }
                | Inst::Cmov { src: operand, .. }
                | Inst::Wide { src: operand, .. }
                | Inst::Mulx { src: operand, .. }
                | Inst::Row(RowInst { rm: operand, .. })
                | Inst::Test { left: operand, .. }
                | Inst::Unary { dst: operand, .. }
                | Inst::Shift { dst: operand, .. },
            )
            | Op::Call {
                callee: Callee::Indirect(operand),
                ..
            }
            | Op::TableJump(operand)
            | Op::ComputedGoto(operand) => Some(operand),
            _ => None,
        }
    }

    /// Visits every memory operand.
    #[inline]
    pub fn visit_memory(&mut self, mut visit: impl FnMut(&mut Mem)) {
        match self {
            Op::Real(
                Inst::Store { dst: mem, .. }
                | Inst::AluMem { dst: mem, .. }
                | Inst::Lea { src: mem, .. }
                | Inst::Alu {
                    src: RegMemImm::Mem(mem),
                    ..
                }
                | Inst::Atomic { mem, .. }
                | Inst::Prefetch { mem, .. }
                | Inst::X87Mem { mem, .. },
            ) => visit(mem),
            Op::Check(op) => visit(&mut op.mem),
            Op::Asm(asm) => {
                for (value, _) in &mut asm.values {
                    if let AsmValue::Mem(mem) = value {
                        visit(mem);
                    }
                }
            }
            _ => {
                if let Some(RegMem::Mem(mem)) = self.reg_mem() {
                    visit(mem);
                }
            }
        }
    }
}
