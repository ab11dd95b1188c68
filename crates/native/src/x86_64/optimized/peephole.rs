//! Improvements that depend on which registers were chosen, or on whether the flags are needed. One backward pass
//! over a block, at whose end the flags are dead.

use super::op::{Condition, Op};
use super::rewrite::Line;
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, Inst, ShiftOp, UnaryOp};
use crate::x86_64::operand::{Base, Cc, Mem, RegImm, RegMem, RegMemImm, Size};
use crate::x86_64::regs::RSP;
use crate::x86_64::sse;

/// How far back to look for the operation that already set the flags.
const MAX_DISTANCE: usize = 4;

/// Which flags later instructions read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Needed {
    None,
    ZeroOrSign,
    Any,
}

/// Improves the lines from `start` on.
pub fn run(lines: &mut Vec<Line>, start: usize) {
    let mut needed = Needed::None;
    // The lines from `done` on are finished; those from `index` up to it have been dropped.
    let (mut index, mut done) = (lines.len(), lines.len());
    while index > start {
        index -= 1;
        if let Op::Real(inst) = lines[index].op {
            let before = &lines[start..index];
            let improved = match inst {
                Inst::MovImm { dst, value: 0 } if needed == Needed::None => Inst::Zero { dst },
                Inst::Alu {
                    op: AluOp::Cmp,
                    size,
                    dst,
                    src: RegMemImm::Imm(0),
                } => {
                    if flags_describe(before, dst, size, needed) {
                        continue;
                    }
                    Inst::Test {
                        size,
                        left: dst.into(),
                        right: dst.into(),
                    }
                }
                _ if needed == Needed::None
                    && let Some(Line {
                        op: Op::Real(copy), ..
                    }) = before.last()
                    && let Some(both) = as_lea(*copy, inst) =>
                {
                    index -= 1;
                    both
                }
                _ => inst,
            };
            lines[index].op = Op::Real(improved);
        }
        needed = needed_before(&lines[index].op, needed);
        done -= 1;
        if done != index {
            lines.swap(done, index);
        }
    }
    lines.drain(start..done);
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
    let (size, target, sum) = match inst {
        Inst::Alu {
            op: AluOp::Add,
            size,
            dst: target,
            src: RegMemImm::Imm(value),
        } => (size, target, Mem::at(src, value)),
        Inst::Alu {
            op: AluOp::Sub,
            size,
            dst: target,
            src: RegMemImm::Imm(value),
        } => (size, target, Mem::at(src, value.checked_neg()?)),
        Inst::Alu {
            op: AluOp::Add,
            size,
            dst: target,
            src: RegMemImm::Reg(other),
        } if other != dst => (size, target, Mem::at(src, 0).indexed(other, 1)),
        Inst::Shift {
            op: ShiftOp::Shl,
            size,
            dst: RegMem::Reg(target),
            count: RegImm::Imm(count @ 1..=3),
        } => {
            let sum = if count == 1 {
                Mem::at(src, 0).indexed(src, 1)
            } else {
                Mem::new(Base::None, 0).indexed(src, 1 << count)
            };
            (size, target, sum)
        }
        _ => return None,
    };
    (target == dst && size <= copied && src != RSP).then_some(Inst::Lea {
        size,
        dst,
        src: sum,
    })
}

/// Whether, after `lines`, the flags that are needed already say how `reg` compares with zero.
fn flags_describe(lines: &[Line], reg: Reg, width: Size, needed: Needed) -> bool {
    for line in lines.iter().rev().take(MAX_DISTANCE) {
        let Op::Real(inst) = line.op else {
            return false;
        };
        let (size, dst, exact) = match inst {
            Inst::Store { .. } | Inst::SseStore { .. } => continue,
            Inst::Mov { dst, .. }
            | Inst::MovImm { dst, .. }
            | Inst::Lea { dst, .. }
            | Inst::Extend { dst, .. }
                if dst != reg =>
            {
                continue;
            }
            Inst::Alu {
                op: AluOp::And | AluOp::Or | AluOp::Xor,
                size,
                dst,
                ..
            } => (size, dst, Needed::Any),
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
            } => (size, dst, Needed::ZeroOrSign),
            _ => return false,
        };
        return dst == reg && size == width && needed <= exact;
    }
    false
}

/// An instruction that is not known to set the flags is taken to pass them on.
fn needed_before(op: &Op, after: Needed) -> Needed {
    match *op {
        Op::Branch(Condition::Flags(cc))
        | Op::SetCleared { cc, .. }
        | Op::MoveIf { cc, .. }
        | Op::Real(Inst::Cmov { cc, .. } | Inst::Set { cc, .. }) => {
            after.max(if matches!(cc, Cc::E | Cc::Ne | Cc::S | Cc::Ns) {
                Needed::ZeroOrSign
            } else {
                Needed::Any
            })
        }
        Op::Branch(_) | Op::CheckCanary => Needed::Any,
        Op::Real(
            Inst::Alu {
                op: AluOp::Adc | AluOp::Sbb,
                ..
            }
            | Inst::AluMem {
                op: AluOp::Adc | AluOp::Sbb,
                ..
            },
        ) => Needed::Any,
        Op::Real(Inst::Sse { op, .. }) if op.row().has(sse::COMPARE) => Needed::None,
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
        | Op::Call { .. } => Needed::None,
        _ => after,
    }
}
