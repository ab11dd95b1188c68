//! The AArch64 operations that the allocator sees, and the part that each register plays in them.

use super::inline_asm::AsmValue;
use super::inst::{Condition, Inst};
use super::regs::SP;
use crate::code::CodeSymbol;
use crate::machine::{AsmOp, Constant, OperandRole, Operation};
use crate::reg::{Reg, RegSet};
use limpide_ir::{GlobalId, MemoryOrder, Type};

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(CodeSymbol),
    Indirect(Reg),
}

/// How a thread-local variable is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TlsModel {
    /// At an offset that the linker knows.
    LocalExec,
    /// At an offset that the loader writes in the global offset table.
    InitialExec,
    /// By calling a function that the loader chooses.
    Descriptor,
    /// The dialect `trad` has this call in the place of a descriptor's.
    GeneralDynamic,
}

#[derive(Clone, Copy, Debug)]
pub enum AtomicKind {
    Exchange,
    Add,
    CompareExchange { expected: Reg },
}

/// One operation, because a spill between the exclusive load and store could make the store fail for ever.
#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    pub kind: AtomicKind,
    pub ty: Type,
    pub order: MemoryOrder,
    /// Is written while the others are still needed, so it must already be live.
    pub old: Reg,
    pub address: Reg,
    pub value: Reg,
}

#[derive(Clone, Debug)]
pub enum Op {
    /// One instruction.
    Real(Inst),
    /// Makes a constant, in as many instructions as that takes. Only after allocation.
    Constant {
        dst: Reg,
        constant: Constant,
        ty: Type,
    },
    /// No code: the physical registers hold parameters, or are about to be overwritten.
    Define(RegSet),
    /// No code: the register is about to be overwritten.
    Undefined(Reg),
    Call {
        callee: Callee,
        arguments: RegSet,
        results: RegSet,
        has_landing_pad: bool,
    },
    /// Takes the signature off a return address, by way of `x30`, which the frame has saved.
    StripSignature(Reg),
    ThreadAddress {
        model: TlsModel,
        dst: Reg,
        global: GlobalId,
    },
    Atomic(Atomic),
    Check(super::shadow::CheckOp),
    Alloca {
        dst: Reg,
        size: Reg,
        align: u32,
    },
    Asm(Box<AsmOp<AsmValue>>),
    // These end a block.
    /// Takes the block's first edge if the condition holds, and its second if not.
    Branch(Condition),
    /// These two take the edge that is pinned to the address.
    TableJump(Reg),
    ComputedGoto(Reg),
    Return {
        results: RegSet,
    },
    TailCall {
        callee: Callee,
        arguments: RegSet,
    },
}

fn visit_fixed(regs: RegSet, role: OperandRole, visit: &mut impl FnMut(&mut Reg, OperandRole)) {
    for mut reg in regs.iter() {
        visit(&mut reg, role);
    }
}

fn visit_call(
    callee: &mut Callee,
    arguments: RegSet,
    visit: &mut impl FnMut(&mut Reg, OperandRole),
) {
    if let Callee::Indirect(target) = callee {
        visit(target, OperandRole::Use);
    }
    visit_fixed(arguments, OperandRole::Use, visit);
}

impl Operation for Op {
    /// No operand can be memory, and register 31 is not the allocator's business.
    #[inline]
    fn visit_registers(&mut self, mut visit: impl FnMut(&mut Reg, OperandRole, u8)) {
        let visit = &mut |reg: &mut Reg, role| {
            if *reg != SP {
                visit(reg, role, 0);
            }
        };
        match self {
            Op::Real(inst) => inst.visit_registers(visit),
            Op::Define(regs) => visit_fixed(*regs, OperandRole::Def, visit),
            Op::Undefined(dst) | Op::Constant { dst, .. } | Op::ThreadAddress { dst, .. } => {
                visit(dst, OperandRole::Def)
            }
            Op::StripSignature(address) => visit(address, OperandRole::Update),
            Op::Call {
                callee,
                arguments,
                results,
                ..
            } => {
                visit_call(callee, *arguments, visit);
                visit_fixed(*results, OperandRole::Def, visit);
            }
            Op::Atomic(Atomic {
                kind,
                old,
                address,
                value,
                ..
            }) => {
                if let AtomicKind::CompareExchange { expected } = kind {
                    visit(expected, OperandRole::Use);
                }
                visit(address, OperandRole::Use);
                visit(value, OperandRole::Use);
                visit(old, OperandRole::Update);
            }
            Op::Check(op) => visit(&mut op.base, OperandRole::Use),
            Op::Alloca { dst, size, .. } => {
                visit(size, OperandRole::Use);
                visit(dst, OperandRole::Def);
            }
            Op::Asm(asm) => {
                for (value, role) in &mut asm.values {
                    match value {
                        AsmValue::Reg(reg) if *reg == SP => {}
                        AsmValue::Reg(reg) => visit(reg, *role),
                        AsmValue::MemoryAt(reg) => visit(reg, OperandRole::Use),
                        AsmValue::Constant => {}
                    }
                }

                visit_fixed(asm.clobbers, OperandRole::Update, visit);
            }
            Op::Branch(Condition::Flags(_)) => {}
            Op::Branch(Condition::Zero { reg, .. } | Condition::Bit { reg, .. })
            | Op::TableJump(reg)
            | Op::ComputedGoto(reg) => {
                visit(reg, OperandRole::Use);
            }
            Op::Return { results } => visit_fixed(*results, OperandRole::Use, visit),
            Op::TailCall { callee, arguments } => visit_call(callee, *arguments, visit),
        }
    }

    fn is_call(&self) -> bool {
        matches!(
            self,
            Op::Call { .. }
                | Op::ThreadAddress {
                    model: TlsModel::Descriptor | TlsModel::GeneralDynamic,
                    ..
                }
        )
    }
}
