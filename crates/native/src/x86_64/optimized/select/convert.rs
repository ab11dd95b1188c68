//! Conversions, and the extensions that a load can do on the way.

use super::Selector;
use crate::reg::Reg;
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{RegMem, Size};
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::x86::Opcode;
use limpide_ir::{Access, Conversion, Operand, Type};

/// What fills the bits above a narrow integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extension {
    Zero,
    Sign,
}

impl Extension {
    /// The one that a load makes.
    pub fn of(access: Access) -> Extension {
        if access.signed {
            Extension::Sign
        } else {
            Extension::Zero
        }
    }

    /// A load or a move that extends `from` to `to`, which may be the same.
    pub fn instruction(self, from: Type, to: Type, dst: Reg, src: RegMem) -> Inst {
        if self == Extension::Sign && from.bits() < to.bits() {
            Inst::Extend {
                signed: true,
                from: Size::of(from),
                to: Size::of(to),
                dst,
                src,
            }
        } else {
            sequences::load(from, dst, src)
        }
    }
}

impl Selector<'_> {
    pub(super) fn conversion(
        &mut self,
        dst: Reg,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) {
        match op {
            Conversion::SignExtend => self.extend(dst, Extension::Sign, from, to, value),
            Conversion::ZeroExtend => self.extend(dst, Extension::Zero, from, to, value),
            Conversion::Bitcast if self.try_pair_bitcast(dst, to, value) => {}
            Conversion::Truncate => self.put(dst, value, from),
            Conversion::FloatToFloat if from != to => {
                let src = self.reg_mem(value, from);
                let op = if from == Type::F32 {
                    Opcode::Cvtss2sd
                } else {
                    Opcode::Cvtsd2ss
                };
                self.sse(op, dst, src);
            }
            Conversion::SignedToFloat | Conversion::FloatToSigned => {
                let src = self.reg_mem(value, from);
                sequences::convert_float(self, op, from, to, dst, src);
            }
            // The processor converts only signed numbers, which is enough if the top bit is clear.
            Conversion::UnsignedToFloat if self.bits(value, from) < from.bits() => {
                let src = self.reg(value, from).into();
                sequences::convert_float(self, Conversion::SignedToFloat, from, to, dst, src);
            }
            _ => {
                if op == Conversion::Bitcast
                    && let Some(mem) = self.folded_load(value, from)
                {
                    return self.emit(sequences::load(to, dst, mem.into()));
                }
                let src = self.reg(value, from).into();
                sequences::convert_float(self, op, from, to, dst, src);
            }
        }
    }

    /// Extends the low `from` bits of an integer of either width.
    pub(super) fn extend(
        &mut self,
        dst: Reg,
        extension: Extension,
        from: Type,
        to: Type,
        value: Operand,
    ) {
        if let Some(load) = self.build.foldable_load(value) {
            let loaded = load.access.ty;
            let is_narrower = loaded.bits() < from.bits();
            // Two extensions of the sign are one. Of a wider value, only the low bytes are read.
            if !is_narrower || (extension == Extension::Sign && load.access.signed) {
                let from = if is_narrower { loaded } else { from };
                let src = self.address(load.address).into();
                return self.emit(extension.instruction(from, to, dst, src));
            }
        }
        let src = self.reg(value, Type::I64).into();
        self.emit(extension.instruction(from, to, dst, src));
    }
}
