//! Counting bits, and jumping through tables.

use super::Emit;
use crate::code::Label;
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{AluOp, BinaryOp, Inst, ShiftOp};
use crate::x86_64::operand::{Base, Mem, RegMem, Size};
use limpide_ir::{Features, Level};

/// `dst` may be the source.
pub fn leading_zeros(out: &mut impl Emit, features: Features, size: Size, dst: Reg, src: RegMem) {
    if features.has_lzcnt() {
        return out.emit(Inst::Binary {
            op: BinaryOp::Lzcnt,
            size,
            dst,
            src,
        });
    }
    if matches!(out.settings().level, Level::O2 | Level::O3) {
        return leading_zeros_by_either(out, size, dst, src);
    }
    // `bsr` gives the index of the highest bit that is set, which is the complement of the count.
    out.emit(Inst::Binary {
        op: BinaryOp::Bsr,
        size,
        dst,
        src,
    });
    out.alu(AluOp::Xor, Size::S32, dst, size.bytes() as i32 * 8 - 1);
}

/// `bsr` is slow on AMD's processors. `rep bsr` runs as `lzcnt` where there is one, so its result is either the count
/// or the complement. The same instruction on all ones gives zero or the mask that puts it right.
fn leading_zeros_by_either(out: &mut impl Emit, size: Size, dst: Reg, src: RegMem) {
    let op = BinaryOp::RepBsr;
    let mask = out.temp(RegClass::Int);
    out.emit(Inst::MovImm {
        dst: mask,
        value: -1,
    });
    out.emit(Inst::Binary {
        op,
        size,
        dst: mask,
        src: mask.into(),
    });
    out.emit(Inst::Binary { op, size, dst, src });
    out.alu(AluOp::Xor, Size::S32, dst, mask);
}

/// `dst` may be the source.
pub fn count_ones(out: &mut impl Emit, features: Features, size: Size, dst: Reg, src: RegMem) {
    if features.has_popcnt() {
        return out.emit(Inst::Binary {
            op: BinaryOp::Popcnt,
            size,
            dst,
            src,
        });
    }
    let shifted = out.temp(RegClass::Int);
    let mask = out.temp(RegClass::Int);
    let repeated = |byte| Inst::MovImm {
        dst: mask,
        value: i64::from_le_bytes([byte; 8]) >> (64 - size.bytes() * 8),
    };
    out.mov(size, dst, src);
    // Sums of 2, 4 and 8 bits side by side; the multiplication then adds all bytes into the top
    // one.
    for (width, byte) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        out.emit(repeated(byte));
        out.mov(size, shifted, dst);
        out.shift(ShiftOp::Shr, size, shifted, width);
        out.alu(AluOp::And, size, dst, mask);
        out.alu(AluOp::And, size, shifted, mask);
        out.alu(AluOp::Add, size, dst, shifted);
    }
    out.emit(repeated(1));
    out.emit(Inst::Binary {
        op: BinaryOp::Imul,
        size,
        dst,
        src: mask.into(),
    });
    out.shift(ShiftOp::Shr, size, dst, size.bytes() * 8 - 8);
}

/// Finds where entry `index`, a 64-bit value, of a jump table leads. `dst` may be `index`.
pub fn table_target(out: &mut impl Emit, dst: Reg, table: Label, index: Reg) {
    let start = out.temp(RegClass::Int);
    out.emit_lea(Size::S64, start, Mem::new(Base::Label(table), 0));
    let entry = Mem::at(start, 0).indexed(index, 4);
    out.emit(Inst::Extend {
        signed: true,
        from: Size::S32,
        to: Size::S64,
        dst,
        src: entry.into(),
    });
    out.alu(AluOp::Add, Size::S64, dst, start);
}
