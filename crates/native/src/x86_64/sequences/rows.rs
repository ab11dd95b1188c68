//! Any instruction of the table as a function of its sources, whatever registers it ties together or implies.
//!
//! ```text
//!     d = blendvps(a, b, m)   →   movaps a, d;  movaps m, %xmm0;  blendvps %xmm0, b, d      without AVX
//!                             →   vblendvps m, b, a, d                                      with it
//! ```

use super::{Emit, load};
use crate::reg::{Reg, RegSet};
use crate::x86_64::inst::{AluOp, Inst, ShiftOp};
use crate::x86_64::operand::{Mem, RegImm, RegMem, Size};
use crate::x86_64::regs::{RAX, RDX, xmm};
use crate::x86_64::row::{RowInst, fixed_registers};
use limpide_ir::Type;
use limpide_ir::x86::{
    FixedRegister, Instruction, Masking, OperandField, OperandForm, RowFlags, Scheme,
};
use smallvec::SmallVec;

/// `dst = instruction(sources)`. The sources are the arguments of the [operation](limpide_ir::x86::Operation), with
/// memory in place of an address and its indices.
///
/// `dst` may be the source that the instruction overwrites, but no other unless the instruction overwrites none. A gather
/// changes all its register sources, and a scatter its mask.
pub fn compute(
    out: &mut impl Emit,
    instruction: impl Into<Instruction>,
    dst: Reg,
    sources: &[RegMem],
) {
    let instruction = instruction.into();
    emit_row(out, instruction, Some(dst), sources);
    let destination = instruction.row().destination();
    let destination = destination.expect("the instruction has a result");
    if let OperandField::Fixed(fixed) = destination.field {
        if fixed == FixedRegister::Pair {
            out.shift(ShiftOp::Shl, Size::S64, RDX, 32);
            out.alu(AluOp::Or, Size::S64, RAX, RDX);
        }
        let ty = instruction.type_of(destination);
        copy(out, ty, dst, fixed_registers(fixed)[0].into());
    } else if instruction.row().has(RowFlags::NARROW) && destination.bytes(instruction.width) == 2 {
        // Writing sixteen bits leaves the others as they were.
        out.emit(load(Type::I16, dst, dst.into()));
    }
}

/// An instruction without a result in a register. Memory that it writes is its first source.
pub fn perform(out: &mut impl Emit, instruction: impl Into<Instruction>, sources: &[RegMem]) {
    emit_row(out, instruction.into(), None, sources);
}

/// Stores a result of the instruction just made: an implied one, or else `dst`. Leaves the flags alone.
pub fn store_result(out: &mut impl Emit, result: OperandForm, dst: Reg, to: Mem) {
    let src = match result.field {
        OperandField::Fixed(fixed) => fixed_registers(fixed)[0],
        _ => dst,
    };
    let size = match result.bytes(limpide_ir::VectorWidth::V128) {
        2 => Size::S16,
        4 => Size::S32,
        _ => Size::S64,
    };
    out.emit_store(size, to, src);
}

/// The memory of a gather or a scatter, which is still to get its [indices](add_indices).
pub fn scattered_memory(instruction: Instruction, base: Reg) -> Mem {
    Mem {
        scale: instruction.immediates[0],
        ..Mem::at(base, 0)
    }
}

/// Completes the last of the sources so far.
pub fn add_indices(sources: &mut [RegMem], indices: Reg) {
    let Some(RegMem::Mem(mem)) = sources.last_mut() else {
        unreachable!("indices follow their base")
    };
    mem.index = Some(indices);
}

/// The registers that some form of an instruction uses without naming them.
pub fn implied_registers(instruction: Instruction) -> RegSet {
    let mut implied = RegSet::EMPTY;
    for form in instruction.row().operands() {
        match form.field {
            OperandField::Fixed(fixed) => {
                implied = implied.union(RegSet::of(&fixed_registers(fixed)))
            }
            OperandField::Fourth => implied.insert(xmm(0)),
            OperandField::Reg | OperandField::Rm | OperandField::Extra => {}
        }
    }
    implied
}

fn emit_row(out: &mut impl Emit, instruction: Instruction, dst: Option<Reg>, sources: &[RegMem]) {
    let row = instruction.row();
    let is_legacy = instruction.scheme(out.settings().features) == Scheme::Legacy;
    let mut sources = SmallVec::<[RegMem; 6]>::from_slice(sources);
    if row.has(RowFlags::COMMUTES) {
        put_memory_last(instruction, &mut sources);
    }
    let mut sources = sources.into_iter();
    let mut next_source = || sources.next().expect("a source is missing");
    let mut inst = RowInst::without_operands(instruction);
    let mut copied = None;
    for (position, &form) in row.operands().iter().enumerate() {
        let ty = instruction.type_of(form);
        let is_tied = is_legacy && row.operand_in(OperandField::Extra).is_some();
        match (form.field, dst) {
            (OperandField::Fixed(_), _) if !form.is_read() => {}
            (OperandField::Fixed(fixed), _) => fill_fixed(out, fixed, ty, next_source()),
            (OperandField::Extra, _) if instruction.ignores_upper_lanes => {}
            // A legacy form has one field for its destination and its first source.
            (OperandField::Extra, _) if is_tied && position == 0 => {}
            (field, Some(dst)) if is_tied && position == 1 => {
                let first = next_source();
                copy(out, ty, dst, first);
                copied = Some(first);
                if field == OperandField::Rm {
                    inst.rm = dst.into();
                }
            }
            (field, Some(dst)) if position == 0 && form.is_written() => {
                if form.is_read() {
                    copy(out, ty, dst, next_source());
                }
                inst.set(field, dst.into());
            }
            (OperandField::Fourth, _) if is_legacy => {
                copy(out, ty, xmm(0), next_source());
                inst.mask = xmm(0);
            }
            // In `x * x`, reading the copy twice lets `x` end there, so that the copy can be coalesced.
            (field, _) => match (next_source(), dst) {
                (source @ RegMem::Reg(_), Some(dst)) if Some(source) == copied => {
                    inst.set(field, dst.into())
                }
                (source, _) => inst.set(field, source),
            },
        }
    }
    if instruction.masking != Masking::None {
        inst.set(OperandField::Fourth, next_source());
    }
    if let Some(dst) = dst
        && instruction.keeps_old_lanes()
    {
        let ty = instruction.type_of(row.operands()[0]);
        copy(out, ty, dst, next_source());
    }
    out.emit(Inst::Row(inst));
}

/// Only the last of two sources that commute can be memory.
fn put_memory_last(instruction: Instruction, sources: &mut [RegMem]) {
    let first = usize::from(instruction.row().operands()[0].is_read());
    if let RegMem::Mem(_) = sources[first] {
        sources.swap(first, first + 1);
    }
}

fn fill_fixed(out: &mut impl Emit, fixed: FixedRegister, ty: Type, source: RegMem) {
    match (fixed, source) {
        (FixedRegister::Carry, RegMem::Reg(word)) => out.emit(Inst::BitTest {
            size: Size::S32,
            word,
            bit: RegImm::Imm(0),
        }),
        (FixedRegister::Carry, RegMem::Mem(_)) => unreachable!("a carry is in a register"),
        (FixedRegister::Pair, _) => {
            copy(out, ty, RAX, source);
            copy(out, ty, RDX, RAX.into());
            out.shift(ShiftOp::Shr, Size::S64, RDX, 32);
        }
        _ => copy(out, ty, fixed_registers(fixed)[0], source),
    }
}

fn copy(out: &mut impl Emit, ty: Type, dst: Reg, src: RegMem) {
    match src {
        RegMem::Reg(src) if src == dst => {}
        // The allocator only coalesces whole registers.
        RegMem::Reg(src) if ty.is_int() => out.mov(Size::S64, dst, src),
        _ => out.emit(load(ty, dst, src)),
    }
}
