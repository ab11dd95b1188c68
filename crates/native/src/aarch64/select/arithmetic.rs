//! Arithmetic and conversions. Floats are never fused into a multiply-add, which would round differently.

use super::Selector;
use super::operands::as_shift;
use crate::aarch64::forms::Form;
use crate::aarch64::inst::{AluOp, Extend, Inst, Shift, Source};
use crate::aarch64::regs::ZR;
use crate::reg::Reg;
use limpide_ir::{self as ir, Access, BinaryOp, Conversion, Operand, Type, UnaryOp, Var};

/// How a product is made from two registers.
#[derive(Clone, Copy)]
enum Factors {
    Whole,
    SignedWords,
    UnsignedWords,
}

impl Selector<'_> {
    pub(super) fn unary(&mut self, dst: Var, op: UnaryOp, ty: Type, value: Operand) {
        let dst = self.build.var(dst);
        if op == UnaryOp::Not {
            let right = self.shifted(value, ty);
            return self.emit(Inst::alu(AluOp::Orn, ty, dst, ZR, right));
        }
        let mut src = self.reg(value, ty);
        let form = match op {
            UnaryOp::Neg | UnaryOp::Not => {
                return self.emit(Inst::alu(AluOp::Sub, ty, dst, ZR, src));
            }
            UnaryOp::CountOnes if self.build.func.settings.general_registers_only => {
                return self.count_ones_by_sums(dst, ty, src);
            }
            UnaryOp::CountOnes => return self.count_ones(dst, ty, src),
            UnaryOp::LeadingZeros => Form::Clz,
            UnaryOp::TrailingZeros => {
                src = self.computed(Form::Rbit, ty, &[src]);
                Form::Clz
            }
            UnaryOp::ByteSwap if ty == Type::I32 => Form::RevWord,
            UnaryOp::ByteSwap => Form::Rev,
            UnaryOp::FNeg => Form::Fneg,
            UnaryOp::FAbs => Form::Fabs,
            UnaryOp::FSqrt => Form::Fsqrt,
        };
        self.form(form, ty, dst, &[src]);
    }

    fn computed(&mut self, form: Form, ty: Type, sources: &[Reg]) -> Reg {
        let dst = self.build.temp(ty);
        self.form(form, ty, dst, sources);
        dst
    }

    /// Sums of 2, 4 and 8 bits side by side; the multiplication then adds all bytes into the top one.
    fn count_ones_by_sums(&mut self, dst: Reg, ty: Type, src: Reg) {
        let repeated = |byte| Operand::int(ty, i64::from_le_bytes([byte; 8]));
        let mut sums = src;
        for (width, byte) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
            let mask = self.reg(repeated(byte), ty);
            let [low, high, wider] = [ty; 3].map(|ty| self.build.temp(ty));
            self.emit(Inst::alu(AluOp::And, ty, low, mask, sums));
            self.emit(Inst::alu(
                AluOp::And,
                ty,
                high,
                mask,
                Source::Shifted(sums, Shift::Lsr, width),
            ));
            self.emit(Inst::alu(AluOp::Add, ty, wider, low, high));
            sums = wider;
        }
        let ones = self.reg(repeated(1), ty);
        let total = self.computed(Form::Mul, ty, &[sums, ones]);
        self.emit(Inst::alu(
            AluOp::Orr,
            ty,
            dst,
            ZR,
            Source::Shifted(total, Shift::Lsr, ty.bits() as u8 - 8),
        ));
    }

    /// Only the vector unit has an instruction that counts.
    fn count_ones(&mut self, dst: Reg, ty: Type, src: Reg) {
        let bytes = self.build.temp(Type::F64);
        self.form(Form::FmovToFloat, ty, bytes, &[src]);
        self.form(Form::VCnt, Type::I8, bytes, &[bytes]);
        self.form(Form::VAddv, Type::I8, bytes, &[bytes]);
        self.form(Form::FmovToInt, Type::I32, dst, &[bytes]);
    }

    pub(super) fn binary(
        &mut self,
        dst: Var,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
    ) {
        use BinaryOp::*;
        let dst = self.build.var(dst);
        if let Some((value, shift, count)) = as_shift(&self.build.func[self.build.current]) {
            return self.shift_by_constant(dst, ty, value, shift, count);
        }
        let (left, right) = if op.is_commutative() && left.as_int().is_some() {
            (right, left)
        } else {
            (left, right)
        };
        let form = match op {
            Add | Sub => return self.sum(dst, op, ty, left, right),
            Mul => return self.multiply(dst, ty, left, right),
            And | Or | Xor => return self.bitwise(dst, op, ty, left, right),
            Shl | UShr | SShr | RotateLeft | RotateRight => {
                return self.shift(dst, op, ty, left, right);
            }
            SDiv | SRem => Form::Sdiv,
            UDiv | URem => Form::Udiv,
            SMulHigh if ty == Type::I32 => Form::Smull,
            UMulHigh if ty == Type::I32 => Form::Umull,
            SMulHigh => Form::Smulh,
            UMulHigh => Form::Umulh,
            FAdd => Form::Fadd,
            FSub => Form::Fsub,
            FMul => Form::Fmul,
            FDiv => Form::Fdiv,
        };
        let sources @ [left, right] = [self.reg(left, ty), self.reg(right, ty)];
        if matches!(op, SRem | URem) {
            let quotient = self.computed(form, ty, &sources);
            self.form(Form::Msub, ty, dst, &[quotient, right, left]);
        } else if matches!(form, Form::Smull | Form::Umull) {
            let src = self.computed(form, Type::I64, &sources);
            self.emit(Inst::BitField {
                signed: false,
                ty: Type::I64,
                dst,
                src,
                from: 32,
                to: 0,
                width: 32,
            });
        } else {
            self.form(form, ty, dst, &sources);
        }
    }

    fn sum(&mut self, dst: Reg, op: BinaryOp, ty: Type, left: Operand, right: Operand) {
        let rank = |operand| match self.sole_product(operand) {
            Some(_) => 1,
            None if operand.as_int().is_some() => 3,
            None => 2 * u8::from(self.prefers_second_place(operand)),
        };
        let adds = op == BinaryOp::Add;
        let (left, right) = if adds && rank(left) > rank(right) {
            (right, left)
        } else {
            (left, right)
        };
        if let Some((first, second)) = self.sole_product(right) {
            let (factors, [first, second]) = self.factors(ty, first, second);
            let forms = if adds {
                [Form::Madd, Form::Smaddl, Form::Umaddl]
            } else {
                [Form::Msub, Form::Smsubl, Form::Umsubl]
            };
            let addend = self.reg_or_zero(left, ty);
            return self.form(forms[factors as usize], ty, dst, &[first, second, addend]);
        }
        let left = self.reg(left, ty);
        self.add_or_subtract(
            if adds { AluOp::Add } else { AluOp::Sub },
            ty,
            dst,
            left,
            right,
        );
    }

    /// The factors of a product that nothing else needs, and that takes a multiplication.
    fn sole_product(&self, operand: Operand) -> Option<(Operand, Operand)> {
        match self.build.sole_definition(operand)? {
            inst @ &ir::Inst::Binary {
                op: BinaryOp::Mul,
                left,
                right,
                ..
            } if as_shift(inst).is_none() => right
                .as_int()
                .and_then(one_more_than_a_power)
                .is_none()
                .then_some((left, right)),
            _ => None,
        }
    }

    fn multiply(&mut self, dst: Reg, ty: Type, left: Operand, right: Operand) {
        if let Some(count) = right.as_int().and_then(one_more_than_a_power) {
            let src = self.reg(left, ty);
            return self.emit(Inst::alu(
                AluOp::Add,
                ty,
                dst,
                src,
                Source::Shifted(src, Shift::Lsl, count),
            ));
        }
        let (factors, sources) = self.factors(ty, left, right);
        self.form(
            [Form::Mul, Form::Smull, Form::Umull][factors as usize],
            ty,
            dst,
            &sources,
        );
    }

    fn factors(&mut self, ty: Type, left: Operand, right: Operand) -> (Factors, [Reg; 2]) {
        for (factors, signed) in [
            (Factors::SignedWords, true),
            (Factors::UnsignedWords, false),
        ] {
            let extended = |operand| {
                self.sole_extension(operand)
                    .filter(|found| {
                        found.1
                            == Extend {
                                from: Type::I32,
                                signed,
                            }
                    })
                    .map(|found| found.0)
            };
            let fits =
                |operand| self.build.survey.widths.bits(operand, ty) + u32::from(signed) <= 32;
            let word = |operand| extended(operand).or(fits(operand).then_some(operand));
            if ty == Type::I64
                && extended(left).or(extended(right)).is_some()
                && let (Some(left), Some(right)) = (word(left), word(right))
            {
                return (factors, [self.reg(left, ty), self.reg(right, ty)]);
            }
        }
        (Factors::Whole, [self.reg(left, ty), self.reg(right, ty)])
    }

    fn bitwise(&mut self, dst: Reg, op: BinaryOp, ty: Type, left: Operand, right: Operand) {
        if let (BinaryOp::And, Operand::Int(mask)) = (op, right)
            && self.masked_shift(dst, ty, left, ty.unsigned(mask))
        {
            return;
        }
        let inverted = |operand| match self.build.sole_definition(operand) {
            Some(&ir::Inst::Unary {
                op: UnaryOp::Not,
                value,
                ..
            }) => Some(value),
            _ => None,
        };
        let rank = |operand: Operand| {
            (
                operand.as_int().is_some(),
                inverted(operand).is_some(),
                self.sole_shift(operand).is_some(),
            )
        };
        let (left, right) = if rank(left) > rank(right) {
            (right, left)
        } else {
            (left, right)
        };
        let (plain, inverting) = match op {
            BinaryOp::And => (AluOp::And, AluOp::Bic),
            BinaryOp::Or => (AluOp::Orr, AluOp::Orn),
            _ => (AluOp::Eor, AluOp::Eon),
        };
        let (op, right) = match inverted(right) {
            Some(value) => (inverting, self.shifted(value, ty)),
            None => (plain, self.mask(right, ty)),
        };
        let left = self.reg(left, ty);
        self.emit(Inst::alu(op, ty, dst, left, right));
    }

    /// Selects `shifted & mask` as the move of a bit field, if it is one.
    fn masked_shift(&mut self, dst: Reg, ty: Type, shifted: Operand, mask: u64) -> bool {
        let Some((value, shift, count)) = self.sole_shift(shifted) else {
            return false;
        };
        let (low, width) = (mask.trailing_zeros(), mask.count_ones());
        let is_run = mask != 0 && (mask >> low).trailing_ones() == width;
        let (from, to) = match shift {
            Shift::Lsr | Shift::Asr
                if is_run && low == 0 && u32::from(count) + width <= ty.bits() =>
            {
                (count, 0)
            }
            Shift::Lsl if is_run && low == u32::from(count) => (0, count),
            _ => return false,
        };
        let src = self.reg(value, ty);
        self.emit(Inst::BitField {
            signed: false,
            ty,
            dst,
            src,
            from,
            to,
            width: width as u8,
        });
        true
    }

    fn shift_by_constant(&mut self, dst: Reg, ty: Type, value: Operand, shift: Shift, count: u8) {
        if shift == Shift::Ror {
            let src = self.reg(value, ty);
            return self.emit(Inst::form(Form::Extr, ty, dst, &[src, src], count));
        }
        let (rest, signed) = (ty.bits() as u8 - count, shift == Shift::Asr);
        let narrow = self
            .sole_extension(value)
            .map(|(value, extend)| (value, extend.signed, extend.from.bits() as u8));
        let (value, signed, from, to, width) = match (shift, narrow, self.sole_shift(value)) {
            (Shift::Lsl, Some((value, signed, bits)), _) => {
                (value, signed, 0, count, bits.min(rest))
            }
            (Shift::Lsl, None, _) => (value, false, 0, count, rest),
            (_, Some((value, own_sign, bits)), _)
                if count < bits && (signed || !own_sign) && bits < ty.bits() as u8 =>
            {
                (value, own_sign, count, 0, bits - count)
            }
            (_, _, Some((value, Shift::Lsl, first))) if first <= count => {
                (value, signed, count - first, 0, rest)
            }
            _ => (value, signed, count, 0, rest),
        };
        let src = self.reg(value, ty);
        self.emit(Inst::BitField {
            signed,
            ty,
            dst,
            src,
            from,
            to,
            width,
        });
    }

    fn shift(&mut self, dst: Reg, op: BinaryOp, ty: Type, value: Operand, count: Operand) {
        // The processor reads only the low bits of the count, which may have been both masked and extended.
        let count = (0..2).fold(count, |count, _| {
            self.build.low_bits(count, ty.bits().ilog2())
        });
        let (src, mut count) = (self.reg(value, ty), self.reg(count, ty));
        if op == BinaryOp::RotateLeft {
            let negated = self.build.temp(Type::I32);
            self.emit(Inst::alu(AluOp::Sub, Type::I32, negated, ZR, count));
            count = negated;
        }
        let form = match op {
            BinaryOp::Shl => Form::Lsl,
            BinaryOp::UShr => Form::Lsr,
            BinaryOp::SShr => Form::Asr,
            _ => Form::Ror,
        };
        self.form(form, ty, dst, &[src, count]);
    }

    pub(super) fn convert(
        &mut self,
        dst: Var,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) {
        use {Conversion::*, Form::*};
        let dst = self.build.var(dst);
        let by_float = |single, double| {
            if from == Type::F32 || to == Type::F32 {
                single
            } else {
                double
            }
        };
        let form = match op {
            SignExtend | ZeroExtend => {
                return self.extend(
                    dst,
                    to,
                    value,
                    Extend {
                        from,
                        signed: op == SignExtend,
                    },
                );
            }
            Truncate => {
                return self.extend(
                    dst,
                    to,
                    value,
                    Extend {
                        from: to,
                        signed: false,
                    },
                );
            }
            SignedToFloat => by_float(ScvtfSingle, ScvtfDouble),
            UnsignedToFloat => by_float(UcvtfSingle, UcvtfDouble),
            FloatToSigned => by_float(FcvtzsSingle, FcvtzsDouble),
            FloatToUnsigned => by_float(FcvtzuSingle, FcvtzuDouble),
            FloatToFloat if from == to => Fmov,
            FloatToFloat if to == Type::F64 => FcvtToDouble,
            FloatToFloat => FcvtToSingle,
            Bitcast if to.is_int() => FmovToInt,
            Bitcast => FmovToFloat,
            AddressToInteger | IntegerToAddress => {
                unreachable!("provenance is erased before selection")
            }
        };
        let src = self.reg(value, from);
        self.form(form, from.min(to), dst, &[src]);
    }

    fn extend(&mut self, dst: Reg, to: Type, value: Operand, Extend { from, signed }: Extend) {
        if let Some((address, access)) = self.build.sinkable_load(value)
            && (access.ty == from || access.ty < from && access.signed && signed)
        {
            return self.load(dst, to, address, Access { signed, ..access });
        }
        let width = from.bits() as u8;
        // A field that was shifted down is extended from where it lies.
        let (value, start, ty) = match self
            .build
            .sole_definition(value)
            .and_then(|inst| Some((as_shift(inst)?, inst)))
        {
            Some(((inner, Shift::Lsr | Shift::Asr, count), &ir::Inst::Binary { ty, .. }))
                if u32::from(count + width) <= ty.bits() && (!signed || ty <= to) =>
            {
                (inner, count, ty.max(to))
            }
            _ => (self.build.low_bits(value, width.into()), 0, to),
        };
        let src = self.reg(value, Type::I64);
        self.emit(match (signed, start, from) {
            (false, 0, Type::I32) => Inst::copy(Type::I32, dst, src),
            (false, 0, _) => Inst::alu(
                AluOp::And,
                Type::I32,
                dst,
                src,
                Source::Imm(from.unsigned(-1)),
            ),
            _ => Inst::BitField {
                signed,
                ty,
                dst,
                src,
                from: start,
                to: 0,
                width,
            },
        });
    }
}

/// The `n` for which a factor is `1 + 2^n`.
fn one_more_than_a_power(factor: i64) -> Option<u8> {
    (factor > 2 && (factor - 1).count_ones() == 1).then(|| (factor - 1).trailing_zeros() as u8)
}
