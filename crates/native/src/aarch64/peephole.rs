//! Merges an instruction into one shortly before it, once registers and offsets are known: two neighbouring accesses
//! become a pair, and the step of a pointer becomes part of the access through it. Constant time for each.

use super::assembler::Item;
use super::immediate::{is_byte_offset, is_pair_offset};
use super::inst::{AluOp, Base, Inst, Mem, MemOp, Offset, Source};
use super::regs::SP;
use crate::machine::Role;
use crate::reg::{Reg, RegSet};
use limpide_ir::Type;

/// How many instructions one may be moved back over.
const MAX_DISTANCE: usize = 5;

/// The registers that an instruction reads, and those that it writes.
fn effects(mut inst: Inst) -> (RegSet, RegSet) {
    let (mut read, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
    inst.visit_registers(|&mut reg, role| {
        if role != Role::Def {
            read.insert(reg);
        }
        if role != Role::Use {
            written.insert(reg);
        }
    });
    (read, written)
}

/// Tells whether `inst`, which would follow the items, has become part of one of them.
#[inline]
pub fn absorb(items: &mut [Item], inst: Inst) -> bool {
    match inst {
        Inst::Memory {
            op: MemOp::Load | MemOp::Store,
            ty,
            volatile: false,
            ..
        } if ty >= Type::I32 => merge_backwards(items, inst, |earlier| paired(earlier, inst)),
        Inst::Alu {
            op: op @ (AluOp::Add | AluOp::Sub),
            ty: Type::I64,
            dst,
            left,
            right: Source::Imm(step @ ..=256),
        } if dst == left && dst != SP => {
            let step = if op == AluOp::Add {
                step as i16
            } else {
                -(step as i16)
            };
            merge_backwards(items, inst, |earlier| stepping(earlier, dst, step))
        }
        _ => false,
    }
}

fn merge_backwards(items: &mut [Item], inst: Inst, merge: impl Fn(Inst) -> Option<Inst>) -> bool {
    let (read, written) = effects(inst);
    for item in items
        .iter_mut()
        .rev()
        .filter(|item| !matches!(item, Item::Position(_)))
        .take(MAX_DISTANCE)
    {
        let Item::Inst(earlier) = item else {
            return false;
        };
        if let Some(merged) = merge(*earlier) {
            *earlier = merged;
            return true;
        }
        let (its_reads, its_writes) = effects(*earlier);
        let depends = !its_writes
            .intersection(read.union(written))
            .union(its_reads.intersection(written))
            .is_empty();
        if depends || !may_pass(inst, *earlier) {
            return false;
        }
    }
    false
}

/// Whether the two may change places, as far as memory and control are concerned.
fn may_pass(later: Inst, earlier: Inst) -> bool {
    match earlier {
        Inst::Alu { .. } | Inst::MoveWide { .. } | Inst::BitField { .. } => true,
        Inst::Linked { link, .. } => link.is_pure(),
        Inst::Form { form, .. } => form.is_pure(),
        Inst::Memory {
            op,
            volatile: false,
            ..
        }
        | Inst::Pair { op, .. } => match later {
            Inst::Memory { op: own, .. } => own != MemOp::Store && op != MemOp::Store,
            _ => true,
        },
        _ => false,
    }
}

fn paired(earlier: Inst, later: Inst) -> Option<Inst> {
    let parts = |inst| match inst {
        Inst::Memory {
            op,
            ty,
            reg,
            mem:
                Mem {
                    base,
                    offset: Offset::Imm(offset),
                },
            volatile: false,
        } => Some(((op, ty, base), reg, offset)),
        _ => None,
    };
    let ((kind @ (op, ty, base), first, at), (other_kind, second, other_at)) =
        (parts(earlier)?, parts(later)?);
    let are_independent = op == MemOp::Store || first != second && base != Base::Reg(first);
    let (regs, low) = if at < other_at {
        ([first, second], at)
    } else {
        ([second, first], other_at)
    };
    (kind == other_kind
        && are_independent
        && at.abs_diff(other_at) == u64::from(ty.bytes())
        && is_pair_offset(low, ty))
    .then_some(Inst::Pair {
        op,
        ty,
        regs,
        mem: Mem {
            base,
            offset: Offset::Imm(low),
        },
    })
}

fn stepping(mut earlier: Inst, pointer: Reg, step: i16) -> Option<Inst> {
    let (mem, fits) = match &mut earlier {
        Inst::Memory { reg, mem, .. } => (mem, *reg != pointer && is_byte_offset(step.into())),
        Inst::Pair { ty, regs, mem, .. } => (
            mem,
            !regs.contains(&pointer) && is_pair_offset(step.into(), *ty),
        ),
        _ => return None,
    };
    mem.offset = match mem.offset {
        _ if !fits || mem.base != Base::Reg(pointer) => return None,
        Offset::Imm(0) => Offset::After(step),
        Offset::Imm(offset) if offset == i64::from(step) => Offset::Before(step),
        _ => return None,
    };
    Some(earlier)
}
