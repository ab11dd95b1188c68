//! Peephole optimization: merges an instruction into one shortly before it, once registers and offsets are known.
//!
//! ```text
//! ldr x0, [x2];  ldr x1, [x2, 8]       →      ldp x0, x1, [x2]
//! ldr w0, [x1];  add x1, x1, 4         →      ldr w0, [x1], 4
//! ```
//!
//! Constant time for each instruction.

use super::assembler::CodeItem;
use super::immediate::{is_byte_offset, is_pair_offset};
use super::inst::{AluOp, AluOperand, Base, Inst, Mem, MemOp, Offset};
use super::regs::SP;
use crate::machine::OperandRole;
use crate::reg::{Reg, RegSet};
use limpide_ir::Type;

/// How many instructions one may be moved back over.
const MAX_DISTANCE: usize = 5;

/// The registers that an instruction reads, and those that it writes.
#[derive(Clone, Copy)]
struct RegisterUse {
    read: RegSet,
    written: RegSet,
}

impl RegisterUse {
    fn of(mut inst: Inst) -> RegisterUse {
        let mut read = RegSet::EMPTY;
        let mut written = RegSet::EMPTY;
        inst.visit_registers(|&mut reg, role| {
            if role != OperandRole::Def {
                read.insert(reg);
            }
            if role != OperandRole::Use {
                written.insert(reg);
            }
        });
        RegisterUse { read, written }
    }

    /// Whether this instruction writes a register that the other names.
    fn disturbs(self, other: RegisterUse) -> bool {
        !self
            .written
            .intersection(other.read.union(other.written))
            .is_empty()
    }
}

/// Tries to make `inst`, which would follow the items, a part of one of them. Gives that one's index.
#[inline]
pub fn absorb(items: &mut [CodeItem], inst: Inst) -> Option<usize> {
    match inst {
        Inst::Memory {
            op: MemOp::Load | MemOp::Store,
            ty,
            volatile: false,
            ..
        } if ty.bytes() >= 4 => merge_backwards(items, inst, |earlier| paired(earlier, inst)),
        Inst::Alu {
            op: op @ (AluOp::Add | AluOp::Sub),
            ty: Type::I64,
            dst,
            left,
            right: AluOperand::Imm(step @ ..=256),
        } if dst == left && dst != SP => {
            let step = if op == AluOp::Add {
                step as i16
            } else {
                -(step as i16)
            };
            merge_backwards(items, inst, |earlier| stepping(earlier, dst, step))
        }
        _ => None,
    }
}

/// Moves `inst` back over the instructions that it does not depend on, until `merge` takes one.
fn merge_backwards(
    items: &mut [CodeItem],
    inst: Inst,
    merge: impl Fn(Inst) -> Option<Inst>,
) -> Option<usize> {
    let registers = RegisterUse::of(inst);
    // What is only there for a debugger must not change the code.
    let is_code = |item: &CodeItem| match item {
        CodeItem::Position(_) => false,
        CodeItem::Mark(mark) => !mark.is_for_debugger(),
        _ => true,
    };
    let code = items
        .iter_mut()
        .enumerate()
        .rev()
        .filter(|(_, item)| is_code(item));
    for (index, item) in code.take(MAX_DISTANCE) {
        let CodeItem::Inst(earlier) = item else {
            return None;
        };
        if let Some(merged) = merge(*earlier) {
            *earlier = merged;
            return Some(index);
        }
        let its_registers = RegisterUse::of(*earlier);
        let depends = its_registers.disturbs(registers) || registers.disturbs(its_registers);
        if depends || !may_pass(inst, *earlier) {
            return None;
        }
    }
    None
}

/// Whether the two may change places, as far as memory and control are concerned.
fn may_pass(later: Inst, earlier: Inst) -> bool {
    match earlier {
        Inst::Alu { .. }
        | Inst::MoveWide { .. }
        | Inst::BitField { .. }
        | Inst::VectorNumber { .. } => true,
        Inst::Simd(simd) if simd.instruction.accessed_bytes().is_some() => {
            !matches!(later, Inst::Memory { .. })
        }
        Inst::Simd(simd) => !simd.instruction.is_barrier(),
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

/// A load or store at a constant offset, that is not volatile.
#[derive(Clone, Copy)]
struct PlainAccess {
    op: MemOp,
    ty: Type,
    reg: Reg,
    base: Base,
    offset: i64,
}

impl PlainAccess {
    fn of(inst: Inst) -> Option<PlainAccess> {
        let Inst::Memory {
            op,
            ty,
            reg,
            mem,
            volatile: false,
        } = inst
        else {
            return None;
        };
        let Offset::Imm(offset) = mem.offset else {
            return None;
        };
        Some(PlainAccess {
            op,
            ty,
            reg,
            base: mem.base,
            offset,
        })
    }
}

/// One instruction for two accesses of neighbouring memory.
fn paired(earlier: Inst, later: Inst) -> Option<Inst> {
    let first = PlainAccess::of(earlier)?;
    let second = PlainAccess::of(later)?;
    let PlainAccess { op, ty, base, .. } = first;
    if second.op != op || second.ty != ty || second.base != base {
        return None;
    }
    let first_load_interferes =
        op != MemOp::Store && (first.reg == second.reg || base == Base::Reg(first.reg));
    let [low, high] = if first.offset < second.offset {
        [first, second]
    } else {
        [second, first]
    };
    let are_neighbours = high.offset.abs_diff(low.offset) == u64::from(ty.bytes());
    if first_load_interferes || !are_neighbours || !is_pair_offset(low.offset, ty) {
        return None;
    }
    let mem = Mem {
        base,
        offset: Offset::Imm(low.offset),
    };
    Some(Inst::Pair {
        op,
        ty,
        regs: [low.reg, high.reg],
        mem,
    })
}

/// An access through `pointer` that also adds `step` to it: post-indexed or pre-indexed.
fn stepping(mut earlier: Inst, pointer: Reg, step: i16) -> Option<Inst> {
    let mem = match &mut earlier {
        Inst::Simd(simd) => return simd.advancing(pointer, step).map(Inst::Simd),
        Inst::Memory { reg, mem, .. } if *reg != pointer && is_byte_offset(step.into()) => mem,
        Inst::Pair { ty, regs, mem, .. }
            if !regs.contains(&pointer) && is_pair_offset(step.into(), *ty) =>
        {
            mem
        }
        _ => return None,
    };
    if mem.base != Base::Reg(pointer) {
        return None;
    }
    mem.offset = match mem.offset {
        Offset::Imm(0) => Offset::After(step),
        Offset::Imm(offset) if offset == i64::from(step) => Offset::Before(step),
        _ => return None,
    };
    Some(earlier)
}
