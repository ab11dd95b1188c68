//! The word of each instruction: its fixed bits, with each operand shifted to its field.
//!
//! ```text
//!     add x0, x1, #8      1 00 100010 0 000000001000 00001 00000
//!                         |  opcode     immediate    n     d
//!                         64 bits
//! ```

use super::forms::{Form, FormShape};
use super::immediate;
use super::inst::{AluOp, AluOperand, Base, Condition, Extend, Inst, Mem, MemOp, Offset};
use crate::reg::Reg;
use limpide_ir::Type;

/// Where the register fields `d`, `n`, `m` and `a` start.
const FIELDS: [u32; 4] = [0, 5, 16, 10];

#[inline]
fn field(reg: Reg, at: u32) -> u32 {
    u32::from(reg.number()) << at
}

#[inline]
fn fields(regs: &[Option<Reg>]) -> u32 {
    let mut bits = 0;
    for (reg, at) in regs.iter().zip(FIELDS) {
        if let Some(reg) = *reg {
            bits |= field(reg, at);
        }
    }
    bits
}

#[inline]
fn signed_field(value: i64, bits: u32, at: u32) -> u32 {
    debug_assert!(
        (-1 << (bits - 1)..1 << (bits - 1)).contains(&value),
        "{value} does not fit {bits} bits"
    );
    (value as u32 & ((1 << bits) - 1)) << at
}

#[inline]
fn wide(ty: Type) -> u32 {
    u32::from(ty.bytes() == 8)
}

#[inline]
fn log_size(ty: Type) -> u32 {
    ty.bytes().ilog2()
}

fn extension(extend: Extend) -> u32 {
    (u32::from(extend.signed) << 2 | log_size(extend.from)) << 13
}

/// `distance` is that to the instruction's label, in bytes. A field for the linker is left at zero.
#[inline]
pub fn encode(inst: &Inst, distance: i64) -> u32 {
    let words = distance >> 2;
    match *inst {
        Inst::Alu {
            op,
            ty,
            dst,
            left,
            right,
        } => wide(ty) << 31 | alu(op, ty, right) | field(left, 5) | field(dst, 0),
        Inst::MoveWide {
            op,
            ty,
            dst,
            value,
            shift,
        } => {
            let operand = u32::from(shift / 16) << 21 | u32::from(value) << 5;
            0x1280_0000 | wide(ty) << 31 | (op as u32) << 29 | operand | field(dst, 0)
        }
        Inst::BitField {
            signed,
            ty,
            dst,
            src,
            from,
            to,
            width,
        } => {
            let rotation = u32::from(from.wrapping_sub(to)) % ty.bits();
            let top = u32::from(from + width - 1);
            let opcode = if signed { 0x1300_0000 } else { 0x5300_0000 };
            opcode
                | wide(ty) << 31
                | wide(ty) << 22
                | rotation << 16
                | top << 10
                | field(src, 5)
                | field(dst, 0)
        }
        Inst::Form {
            form,
            ty,
            ref regs,
            number,
        } => shaped(form, ty, number.into()) | fields(regs),
        Inst::Simd(ref simd) => simd.bits() | fields(&simd.regs),
        Inst::VectorNumber { dst, number } => number.bits() | field(dst, 0),
        Inst::Memory {
            op, ty, reg, mem, ..
        } => access(op, ty, mem.offset) | base(mem) | field(reg, 0),
        Inst::Pair {
            op,
            ty,
            regs: [first, second],
            mem,
        } => pair(op, ty, mem.offset) | field(second, 10) | base(mem) | field(first, 0),
        Inst::Linked { link, dst, src, .. } => link.row().bits | fields(&[dst, src]),
        Inst::Literal { .. } | Inst::Adr { .. } => unreachable!("the assembler expands {inst:?}"),
        Inst::Branch { condition, .. } => {
            branch(condition) | signed_field(words, condition.distance_bits(), 5)
        }
        Inst::Jump(_) => 0x1400_0000 | signed_field(words, 26, 0),
    }
}

#[inline]
fn alu(op: AluOp, ty: Type, right: AluOperand) -> u32 {
    let opcode = match op {
        AluOp::Add | AluOp::And | AluOp::Bic => 0,
        AluOp::Adds | AluOp::Orr | AluOp::Orn => 1 << 29,
        AluOp::Sub | AluOp::Eor | AluOp::Eon => 2 << 29,
        AluOp::Subs | AluOp::Ands => 3 << 29,
    };
    match right {
        AluOperand::Imm(value) if op.is_logical() => {
            opcode
                | 0x1200_0000
                | immediate::logical(value, ty).expect("the mask was checked") << 10
        }
        AluOperand::Imm(value) => {
            opcode
                | 0x1100_0000
                | immediate::arithmetic(value).expect("the number was checked") << 10
        }
        AluOperand::Shifted(reg, shift, count) => {
            let class = if op.is_logical() {
                let inverts = matches!(op, AluOp::Bic | AluOp::Orn | AluOp::Eon);
                0x0a00_0000 | u32::from(inverts) << 21
            } else {
                0x0b00_0000
            };
            opcode | class | (shift as u32) << 22 | field(reg, 16) | u32::from(count) << 10
        }
        AluOperand::Extended(reg, extend, count) => {
            opcode | 0x0b20_0000 | field(reg, 16) | extension(extend) | u32::from(count) << 10
        }
    }
}

#[inline]
fn shaped(form: Form, ty: Type, number: u32) -> u32 {
    let row = form.row();
    let placed = number << row.number_at;
    // The lowest bit that is set gives the size of a lane, and those above it give its number.
    let lane = (2 * (number % 16) + 1) << log_size(ty) << 16;
    row.bits
        | match row.shape {
            FormShape::Fixed => placed,
            FormShape::Int => wide(ty) << 31 | placed,
            FormShape::IntTwice => wide(ty) << 31 | wide(ty) << 22 | placed,
            FormShape::Float => wide(ty) << 22 | placed,
            FormShape::Element => lane,
            FormShape::ElementOut => wide(ty) << 30 | lane,
            FormShape::TwoElements => lane | (number / 16) << log_size(ty) << 11,
            FormShape::ElementInMemory => {
                let size = [0, 0x4000, 0x8000, 0x8400][log_size(ty) as usize];
                let offset = number * ty.bytes();
                (offset / 8) << 30 | size | (offset % 8) << 10
            }
            FormShape::Access => log_size(ty) << 30,
        }
}

#[inline]
fn base(mem: Mem) -> u32 {
    let Base::Reg(reg) = mem.base else {
        unreachable!("slots have their places by now")
    };
    field(reg, 5)
}

#[inline]
fn access(op: MemOp, ty: Type, offset: Offset) -> u32 {
    let direction = match op {
        MemOp::Store => 0,
        MemOp::Load => 1,
        MemOp::LoadSigned(to) => 3 - wide(to),
    };
    let size = (log_size(ty) % 4) << 30 | (log_size(ty) / 4) << 23;
    let mode = match offset {
        Offset::Imm(bytes) if immediate::is_scaled_offset(bytes, ty) => {
            1 << 24 | (bytes as u32 >> log_size(ty)) << 10
        }
        Offset::Low(..) => 1 << 24,
        Offset::Imm(bytes) => signed_field(bytes, 9, 12),
        Offset::After(bytes) => signed_field(bytes.into(), 9, 12) | 1 << 10,
        Offset::Before(bytes) => signed_field(bytes.into(), 9, 12) | 3 << 10,
        Offset::Index {
            reg,
            extend,
            scaled,
        } => 1 << 21 | field(reg, 16) | extension(extend) | u32::from(scaled) << 12 | 2 << 10,
    };
    0x3800_0000 | size | u32::from(!ty.is_int()) << 26 | direction << 22 | mode
}

fn pair(op: MemOp, ty: Type, offset: Offset) -> u32 {
    let (mode, bytes) = match offset {
        Offset::After(bytes) => (1, bytes.into()),
        Offset::Imm(bytes) => (2, bytes),
        Offset::Before(bytes) => (3, bytes.into()),
        _ => unreachable!("a pair cannot add {offset:?}"),
    };
    let size = if ty.is_int() {
        wide(ty) << 31
    } else {
        (log_size(ty) - 2) << 30 | 1 << 26
    };
    0x2800_0000
        | size
        | mode << 23
        | u32::from(op == MemOp::Load) << 22
        | signed_field(bytes >> log_size(ty), 7, 15)
}

fn branch(condition: Condition) -> u32 {
    match condition {
        Condition::Flags(cc) => 0x5400_0000 | cc as u32,
        Condition::Zero { ty, reg, is_zero } => {
            0x3400_0000 | wide(ty) << 31 | u32::from(!is_zero) << 24 | field(reg, 0)
        }
        Condition::Bit { reg, bit, is_zero } => {
            let bit = u32::from(bit / 32) << 31 | u32::from(bit % 32) << 19;
            0x3600_0000 | bit | u32::from(!is_zero) << 24 | field(reg, 0)
        }
    }
}
