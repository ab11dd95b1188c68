//! Peephole optimization: improvements that depend on which registers were chosen, or on whether the flags are live.
//!
//! ```text
//! mov $0, %eax                     →   xor %eax, %eax          if the flags are dead
//! mov %rdi, %rax;  add $8, %rax    →   lea 8(%rdi), %rax       likewise
//! cmp $0, %eax                     →   test %eax, %eax
//! sub %ecx, %eax;  cmp $0, %eax    →   sub %ecx, %eax          if only zero or the sign is asked about
//! xorps %xmm0, %xmm0               →   nothing                 if it is still zero from the last time
//! ```
//!
//! One backward pass over a block, at whose end the flags are dead.

use super::op::{Condition, Op};
use crate::machine::rewrite::AllocatedOp;
use crate::machine::{OperandRole, Operation};
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, Inst, ShiftOp, UnaryOp};
use crate::x86_64::operand::{Base, Cc, Mem, RegImm, RegMem, RegMemImm, Size};
use crate::x86_64::regs::RSP;
use limpide_ir::x86::Opcode::{MovsdStore, MovssStore, MovupsStore, Xorps};

/// How far back to look for the operation that already set the flags.
const MAX_DISTANCE: usize = 4;
/// The same for the one that already set a register to a constant.
const MAX_CONSTANT_DISTANCE: usize = 12;

/// Which flags later instructions read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LiveFlags {
    None,
    ZeroOrSign,
    Any,
}

/// Improves the operations from `start` on.
pub fn run(ops: &mut Vec<AllocatedOp<Op>>, start: usize) {
    let mut live = LiveFlags::None;
    // The operations from `done` on are finished; those from `index` up to it have been dropped.
    let mut index = ops.len();
    let mut done = ops.len();
    while index > start {
        index -= 1;
        if let Op::Real(inst) = ops[index].op {
            match improve(&ops[start..index], inst, live) {
                Improvement::None => {}
                Improvement::Remove => continue,
                Improvement::Replace(better) => ops[index].op = Op::Real(better),
                Improvement::MergeWithPrevious(both) => {
                    index -= 1;
                    ops[index].op = Op::Real(both);
                }
            }
        }
        live = live_before(&ops[index].op, live);
        done -= 1;
        if done != index {
            ops.swap(done, index);
        }
    }
    ops.drain(start..done);
}

enum Improvement {
    None,
    Remove,
    Replace(Inst),
    MergeWithPrevious(Inst),
}

/// `live` says which flags are read after the instruction.
#[inline]
fn improve(before: &[AllocatedOp<Op>], inst: Inst, live: LiveFlags) -> Improvement {
    if let Inst::Alu {
        op: AluOp::Cmp,
        size,
        dst,
        src: RegMemImm::Imm(0),
    } = inst
    {
        if flags_describe(before, dst, size, live) {
            return Improvement::Remove;
        }
        return Improvement::Replace(Inst::Test {
            size,
            left: dst.into(),
            right: dst.into(),
        });
    }
    if let Some(dst) = constant_register(inst)
        && is_repeated(before, inst, dst)
    {
        return Improvement::Remove;
    }
    if live != LiveFlags::None {
        return Improvement::None;
    }
    if let Inst::MovImm { dst, value: 0 } = inst {
        return Improvement::Replace(Inst::Zero { dst });
    }
    if let Some(previous) = before.last()
        && let Op::Real(copy) = previous.op
        && let Some(both) = as_lea(copy, inst)
    {
        return Improvement::MergeWithPrevious(both);
    }
    Improvement::None
}

/// The register that an instruction sets to a long number or to a vector of zeros.
#[inline]
fn constant_register(inst: Inst) -> Option<Reg> {
    match inst {
        Inst::MovImm { dst, value } if u32::try_from(value).is_err() => Some(dst),
        Inst::Row(row)
            if row.instruction.opcode == Xorps
                && row.extra.is_none()
                && row.rm == row.reg.into() =>
        {
            Some(row.reg)
        }
        _ => None,
    }
}

/// Whether one of the latest operations is `inst`, and `dst` has not been changed since.
fn is_repeated(ops: &[AllocatedOp<Op>], inst: Inst, dst: Reg) -> bool {
    for earlier in ops.iter().rev().take(MAX_CONSTANT_DISTANCE) {
        let Op::Real(other) = earlier.op else {
            return false;
        };
        if other == inst {
            return true;
        }
        let mut op = Op::Real(other);
        let mut is_changed = op.is_call();
        op.visit_registers(|&mut reg, role, _| {
            is_changed |= reg == dst && role != OperandRole::Use
        });
        if is_changed {
            return false;
        }
    }
    false
}

/// A copy and an addition or small shift, as one instruction.
fn as_lea(copy: Inst, inst: Inst) -> Option<Inst> {
    let Inst::Mov {
        size: copied,
        dst,
        src: RegMem::Reg(src),
    } = copy
    else {
        return None;
    };
    let (Inst::Alu {
        size, dst: changed, ..
    }
    | Inst::Shift {
        size,
        dst: RegMem::Reg(changed),
        ..
    }) = inst
    else {
        return None;
    };
    if changed != dst || size.bytes() > copied.bytes() || src == RSP {
        return None;
    }
    let sum = match inst {
        Inst::Alu {
            op, src: operand, ..
        } => match (op, operand) {
            (AluOp::Add, RegMemImm::Imm(value)) => Mem::at(src, value),
            (AluOp::Sub, RegMemImm::Imm(value)) => Mem::at(src, value.checked_neg()?),
            (AluOp::Add, RegMemImm::Reg(other)) if other != dst => {
                Mem::at(src, 0).indexed(other, 1)
            }
            _ => return None,
        },
        Inst::Shift {
            op: ShiftOp::Shl,
            count,
            ..
        } => match count {
            RegImm::Imm(1) => Mem::at(src, 0).indexed(src, 1),
            RegImm::Imm(count @ (2 | 3)) => Mem::new(Base::None, 0).indexed(src, 1 << count),
            _ => return None,
        },
        _ => return None,
    };
    Some(Inst::Lea {
        size,
        dst,
        src: sum,
    })
}

/// Whether, after `ops`, the live flags already say how `reg` compares with zero.
fn flags_describe(ops: &[AllocatedOp<Op>], reg: Reg, width: Size, live: LiveFlags) -> bool {
    for earlier in ops.iter().rev().take(MAX_DISTANCE) {
        let Op::Real(inst) = earlier.op else {
            return false;
        };
        match inst {
            // These change neither the flags nor the register.
            Inst::Store { .. } => {}
            Inst::Row(inst)
                if matches!(
                    inst.instruction.opcode,
                    MovssStore | MovsdStore | MovupsStore
                ) => {}
            Inst::Mov { dst, .. }
            | Inst::MovImm { dst, .. }
            | Inst::Lea { dst, .. }
            | Inst::Extend { dst, .. }
                if dst != reg => {}
            // These leave all the flags as the comparison would.
            Inst::Alu {
                op: AluOp::And | AluOp::Or | AluOp::Xor,
                size,
                dst,
                ..
            } => return dst == reg && size == width,
            // These set carry and overflow in their own way.
            Inst::Alu {
                op: AluOp::Add | AluOp::Sub,
                size,
                dst,
                ..
            }
            | Inst::Unary {
                op: UnaryOp::Neg,
                size,
                dst: RegMem::Reg(dst),
            }
            | Inst::Shift {
                op: ShiftOp::Shl | ShiftOp::Shr | ShiftOp::Sar,
                size,
                dst: RegMem::Reg(dst),
                count: RegImm::Imm(1..),
            } => return dst == reg && size == width && live != LiveFlags::Any,
            _ => return false,
        }
    }
    false
}

/// An instruction that is not known to set the flags is taken to pass them on.
fn live_before(op: &Op, after: LiveFlags) -> LiveFlags {
    match *op {
        Op::Branch(Condition::Flags(cc))
        | Op::SetCleared { cc, .. }
        | Op::MoveIf { cc, .. }
        | Op::Real(Inst::Cmov { cc, .. } | Inst::Set { cc, .. }) => {
            let reads_zero_or_sign = matches!(cc, Cc::E | Cc::Ne | Cc::S | Cc::Ns);
            if reads_zero_or_sign && after != LiveFlags::Any {
                LiveFlags::ZeroOrSign
            } else {
                LiveFlags::Any
            }
        }
        Op::Branch(_) | Op::CheckCanary => LiveFlags::Any,
        Op::Real(
            Inst::Alu {
                op: AluOp::Adc | AluOp::Sbb,
                ..
            }
            | Inst::AluMem {
                op: AluOp::Adc | AluOp::Sbb,
                ..
            },
        ) => LiveFlags::Any,
        Op::Real(Inst::Row(inst)) if inst.reads_carry() => LiveFlags::Any,
        Op::Real(Inst::Row(inst)) if inst.writes_flags() => LiveFlags::None,
        // Selection never reads a flag across these.
        Op::Real(
            Inst::Alu { .. }
            | Inst::AluMem { .. }
            | Inst::Test { .. }
            | Inst::BitTest { .. }
            | Inst::Shift { .. }
            | Inst::Unary {
                op: UnaryOp::Neg, ..
            },
        )
        | Op::Call { .. }
        | Op::Check(_) => LiveFlags::None,
        _ => after,
    }
}
