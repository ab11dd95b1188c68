//! Conversions, and the extensions that a load or a shift can do on the way.

use super::Selector;
use super::operands::as_shift;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::{AluOp, AluOperand, Extend, Inst};
use crate::machine::patterns::MemoryPatterns;
use crate::reg::Reg;
use limpide_ir::{self as ir, Access, Conversion, Operand, Type};

impl Selector<'_> {
    pub(super) fn conversion(
        &mut self,
        dst: Reg,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) {
        use {Conversion::*, Form::*};
        let is_single = from == Type::F32 || to == Type::F32;
        let by_precision = |single, double| if is_single { single } else { double };
        let form = match op {
            SignExtend | ZeroExtend => {
                let signed = op == SignExtend;
                return self.extend(dst, to, value, Extend { from, signed });
            }
            Truncate => {
                let low_half = Extend {
                    from: to,
                    signed: false,
                };
                return self.extend(dst, to, value, low_half);
            }
            SignedToFloat => by_precision(ScvtfSingle, ScvtfDouble),
            UnsignedToFloat => by_precision(UcvtfSingle, UcvtfDouble),
            FloatToSigned => by_precision(FcvtzsSingle, FcvtzsDouble),
            FloatToUnsigned => by_precision(FcvtzuSingle, FcvtzuDouble),
            FloatToFloat if from == to => Fmov,
            FloatToFloat if to == Type::F64 => FcvtToDouble,
            FloatToFloat => FcvtToSingle,
            Bitcast if to.is_int() => FmovToInt,
            Bitcast => FmovToFloat,
            AddressToInteger | IntegerToAddress => {
                unreachable!("provenance is erased before selection")
            }
        };
        // The form names the precision, so its type is that of the integer, if there is one.
        let ty = if from.is_int() {
            from
        } else if to.is_int() || to == Type::F32 {
            to
        } else {
            from
        };
        let src = self.reg(value, from);
        self.form(form, ty, dst, &[src]);
    }

    fn extend(&mut self, dst: Reg, to: Type, value: Operand, extend: Extend) {
        let Extend { from, signed } = extend;
        if let Some(load) = self.build.foldable_load(value) {
            let access = load.access;
            let extends_sign_twice = access.ty.bits() < from.bits() && access.signed && signed;
            if access.ty == from || extends_sign_twice {
                return self.load(dst, to, load.address, Access { signed, ..access });
            }
        }

        let width = from.bits() as u8;
        let mut source = self.build.low_bits(value, width.into());
        let mut start = 0;
        let mut ty = to;
        // A field that was shifted down is extended from where it lies.
        if let Some(inst @ &ir::Inst::Binary { ty: shift_type, .. }) =
            self.build.sole_definition(value)
            && let Some(shifted) = as_shift(inst)
            && shifted.goes_right()
            && u32::from(shifted.count + width) <= shift_type.bits()
            && (!signed || shift_type.bits() <= to.bits())
        {
            source = shifted.value;
            start = shifted.count;
            if shift_type.bits() > to.bits() {
                ty = shift_type;
            }
        }

        let src = self.reg(source, Type::I64);
        if signed || start != 0 {
            self.emit(Inst::BitField {
                signed,
                ty,
                dst,
                src,
                from: start,
                to: 0,
                width,
            });
        } else if from == Type::I32 {
            self.emit(Inst::copy(Type::I32, dst, src));
        } else {
            let mask = AluOperand::Imm(from.unsigned(-1));
            self.emit(Inst::alu(AluOp::And, Type::I32, dst, src, mask));
        }
    }
}
