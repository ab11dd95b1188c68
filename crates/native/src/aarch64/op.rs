//! The AArch64 operations that the allocator sees, and the part that each register plays in them.

use super::inline_asm::AsmValue;
use super::inst::{Condition, Inst};
use super::regs::SP;
use crate::code::Symbol;
use crate::machine::{AsmOp, Operation, Role};
use crate::reg::{Reg, RegSet};
use limpide_ir::{GlobalId, MemoryOrder, Type};

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(Symbol),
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
    Real(Inst),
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
    Alloca {
        dst: Reg,
        size: Reg,
        align: u32,
    },
    Asm(Box<AsmOp<AsmValue>>),
    // These end a block.
    /// Takes the block's first edge if the condition holds, and its second if not.
    Branch(Condition),
    /// Takes the edge that is pinned to this address.
    Dispatch {
        address: Reg,
        is_computed_goto: bool,
    },
    Return {
        results: RegSet,
    },
    TailCall {
        callee: Callee,
        arguments: RegSet,
    },
}

fn fixed(regs: RegSet, role: Role, visit: &mut impl FnMut(&mut Reg, Role)) {
    regs.iter().for_each(|mut reg| visit(&mut reg, role));
}

fn call(callee: &mut Callee, arguments: RegSet, visit: &mut impl FnMut(&mut Reg, Role)) {
    if let Callee::Indirect(target) = callee {
        visit(target, Role::Use);
    }
    fixed(arguments, Role::Use, visit);
}

impl Operation for Op {
    /// No operand can be memory, and register 31 is not the allocator's business.
    #[inline]
    fn visit_registers(&mut self, mut visit: impl FnMut(&mut Reg, Role, u8)) {
        let visit = &mut |reg: &mut Reg, role| {
            if *reg != SP {
                visit(reg, role, 0);
            }
        };
        match self {
            Op::Real(inst) => inst.visit_registers(visit),
            Op::Define(regs) => fixed(*regs, Role::Def, visit),
            Op::Undefined(dst) | Op::ThreadAddress { dst, .. } => visit(dst, Role::Def),
            Op::StripSignature(address) => visit(address, Role::Update),
            Op::Call {
                callee,
                arguments,
                results,
                ..
            } => {
                call(callee, *arguments, visit);
                fixed(*results, Role::Def, visit);
            }
            Op::Atomic(Atomic {
                kind,
                old,
                address,
                value,
                ..
            }) => {
                if let AtomicKind::CompareExchange { expected } = kind {
                    visit(expected, Role::Use);
                }
                visit(address, Role::Use);
                visit(value, Role::Use);
                visit(old, Role::Update);
            }
            Op::Alloca { dst, size, .. } => {
                visit(size, Role::Use);
                visit(dst, Role::Def);
            }
            Op::Asm(asm) => {
                for (value, role) in &mut asm.values {
                    match value {
                        AsmValue::Reg(reg) => visit(reg, *role),
                        AsmValue::MemoryAt(reg) => visit(reg, Role::Use),
                        AsmValue::Constant => {}
                    }
                }

                fixed(asm.clobbers, Role::Update, visit);
            }
            Op::Branch(Condition::Flags(_)) => {}
            Op::Branch(Condition::Zero { reg, .. } | Condition::Bit { reg, .. })
            | Op::Dispatch { address: reg, .. } => {
                visit(reg, Role::Use);
            }
            Op::Return { results } => fixed(*results, Role::Use, visit),
            Op::TailCall { callee, arguments } => call(callee, *arguments, visit),
        }
    }

    fn is_call(&self) -> bool {
        matches!(
            self,
            Op::Call { .. }
                | Op::ThreadAddress {
                    model: TlsModel::Descriptor,
                    ..
                }
        )
    }
}
