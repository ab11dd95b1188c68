//! Operators, conversions and comparisons. Most are one instruction; byte swaps and high products are expanded.

use super::Emitter;
use limpide_ir::{BinaryOp, Cond, Conversion, Operand, Test, Type, UnaryOp};

/// Emits the 32-bit or the 64-bit form of an instruction.
macro_rules! by_width {
    ($this:ident, $ty:expr, $narrow:ident, $wide:ident) => {
        if $ty.bits() == 64 {
            _ = $this.body.op().$wide()
        } else {
            _ = $this.body.op().$narrow()
        }
    };
}

const LOW_HALF: i64 = 0xffff_ffff;

impl Emitter<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) {
        self.push(left, ty);
        self.push(right, ty);
        self.apply(op, ty);
    }

    /// Applies an operator to the two values on the stack.
    pub(super) fn apply(&mut self, op: BinaryOp, ty: Type) {
        use BinaryOp::*;
        match op {
            Add => by_width!(self, ty, i32_add, i64_add),
            Sub => by_width!(self, ty, i32_sub, i64_sub),
            Mul => by_width!(self, ty, i32_mul, i64_mul),
            SDiv => by_width!(self, ty, i32_div_s, i64_div_s),
            UDiv => by_width!(self, ty, i32_div_u, i64_div_u),
            SRem => by_width!(self, ty, i32_rem_s, i64_rem_s),
            URem => by_width!(self, ty, i32_rem_u, i64_rem_u),
            And => by_width!(self, ty, i32_and, i64_and),
            Or => by_width!(self, ty, i32_or, i64_or),
            Xor => by_width!(self, ty, i32_xor, i64_xor),
            Shl => by_width!(self, ty, i32_shl, i64_shl),
            UShr => by_width!(self, ty, i32_shr_u, i64_shr_u),
            SShr => by_width!(self, ty, i32_shr_s, i64_shr_s),
            RotateLeft => by_width!(self, ty, i32_rotl, i64_rotl),
            RotateRight => by_width!(self, ty, i32_rotr, i64_rotr),
            FAdd => by_width!(self, ty, f32_add, f64_add),
            FSub => by_width!(self, ty, f32_sub, f64_sub),
            FMul => by_width!(self, ty, f32_mul, f64_mul),
            FDiv => by_width!(self, ty, f32_div, f64_div),
            SMulHigh | UMulHigh if ty == Type::I64 => self.wide_high_product(op == SMulHigh),
            SMulHigh | UMulHigh => {
                let right = self.set_aside(Type::I32, 0);
                self.widen(op == SMulHigh);
                self.body.get(right);
                self.widen(op == SMulHigh);
                self.body
                    .op()
                    .i64_mul()
                    .i64_const(32)
                    .i64_shr_u()
                    .i32_wrap_i64();
            }
        }
    }

    fn apply_constant(&mut self, op: BinaryOp, ty: Type, right: i64) {
        self.constant(ty, right);
        self.apply(op, ty);
    }

    fn widen(&mut self, signed: bool) {
        if signed {
            _ = self.body.op().i64_extend_i32_s()
        } else {
            _ = self.body.op().i64_extend_i32_u()
        }
    }

    /// Schoolbook multiplication in 32-bit digits, of which the upper ones carry the sign if there is one.
    fn wide_high_product(&mut self, signed: bool) {
        let right = self.set_aside(Type::I64, 0);
        let left = self.set_aside(Type::I64, 1);
        let shift = if signed {
            BinaryOp::SShr
        } else {
            BinaryOp::UShr
        };
        let high = (shift, 32);
        let low = (BinaryOp::And, LOW_HALF);
        let product = |this: &mut Self, digits: [(BinaryOp, i64); 2]| {
            for (local, (op, constant)) in [left, right].into_iter().zip(digits) {
                this.body.get(local);
                this.apply_constant(op, Type::I64, constant);
            }
            this.body.op().i64_mul();
        };
        product(self, [low, low]);
        self.apply_constant(BinaryOp::UShr, Type::I64, 32);
        product(self, [high, low]);
        self.body.op().i64_add();
        let middle = self.set_aside(Type::I64, 2);
        self.body
            .op()
            .local_get(middle)
            .i64_const(LOW_HALF)
            .i64_and();
        product(self, [low, high]);
        self.body.op().i64_add();
        self.apply_constant(shift, Type::I64, 32);
        self.body.get(middle);
        self.apply_constant(shift, Type::I64, 32);
        product(self, [high, high]);
        self.body.op().i64_add().i64_add();
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: Type, value: Operand) {
        use UnaryOp::*;
        if op == Neg {
            self.constant(ty, 0);
        }
        self.push(value, ty);
        match op {
            Neg => self.apply(BinaryOp::Sub, ty),
            Not => self.apply_constant(BinaryOp::Xor, ty, -1),
            LeadingZeros => by_width!(self, ty, i32_clz, i64_clz),
            TrailingZeros => by_width!(self, ty, i32_ctz, i64_ctz),
            CountOnes => by_width!(self, ty, i32_popcnt, i64_popcnt),
            FNeg => by_width!(self, ty, f32_neg, f64_neg),
            FAbs => by_width!(self, ty, f32_abs, f64_abs),
            FSqrt => by_width!(self, ty, f32_sqrt, f64_sqrt),
            ByteSwap => {
                self.swap_neighbours(ty, 8, 0x00ff_00ff_00ff_00ff);
                if ty == Type::I64 {
                    self.swap_neighbours(ty, 16, 0x0000_ffff_0000_ffff);
                }
                self.apply_constant(BinaryOp::RotateLeft, ty, (ty.bits() / 2).into());
            }
        }
    }

    /// Exchanges each group of `bits` bits that `mask` selects with the group above it.
    fn swap_neighbours(&mut self, ty: Type, bits: i64, mask: i64) {
        let value = self.set_aside(ty, 0);
        self.body.get(value);
        self.apply_constant(BinaryOp::And, ty, mask);
        self.apply_constant(BinaryOp::Shl, ty, bits);
        self.body.get(value);
        self.apply_constant(BinaryOp::UShr, ty, bits);
        self.apply_constant(BinaryOp::And, ty, mask);
        self.apply(BinaryOp::Or, ty);
    }

    pub(super) fn convert(&mut self, op: Conversion, from: Type, to: Type, value: Operand) {
        use {Conversion::*, Type::*};
        self.push(value, from);
        if matches!(op, SignExtend | ZeroExtend) {
            return self.extend(op == SignExtend, self.pushed_type(value, from), from, to);
        }
        self.body.features.saturating_conversions |= matches!(op, FloatToSigned | FloatToUnsigned);
        match (op, to) {
            (Truncate, _) if self.pushed_type(value, from) == I64 => {
                _ = self.body.op().i32_wrap_i64()
            }
            (SignedToFloat, F32) => by_width!(self, from, f32_convert_i32_s, f32_convert_i64_s),
            (SignedToFloat, _) => by_width!(self, from, f64_convert_i32_s, f64_convert_i64_s),
            (UnsignedToFloat, F32) => by_width!(self, from, f32_convert_i32_u, f32_convert_i64_u),
            (UnsignedToFloat, _) => by_width!(self, from, f64_convert_i32_u, f64_convert_i64_u),
            (FloatToSigned, I64) => by_width!(self, from, i64_trunc_sat_f32_s, i64_trunc_sat_f64_s),
            (FloatToSigned, _) => by_width!(self, from, i32_trunc_sat_f32_s, i32_trunc_sat_f64_s),
            (FloatToUnsigned, I64) => {
                by_width!(self, from, i64_trunc_sat_f32_u, i64_trunc_sat_f64_u)
            }
            (FloatToUnsigned, _) => by_width!(self, from, i32_trunc_sat_f32_u, i32_trunc_sat_f64_u),
            (FloatToFloat, _) if from != to => {
                by_width!(self, from, f64_promote_f32, f32_demote_f64)
            }
            (AddressToInteger | IntegerToAddress, _) => {}
            (Bitcast, F32 | F64) => by_width!(self, to, f32_reinterpret_i32, f64_reinterpret_i64),
            (Bitcast, _) => by_width!(self, to, i32_reinterpret_f32, i64_reinterpret_f64),
            (Truncate | FloatToFloat | SignExtend | ZeroExtend, _) => {}
        }
    }

    /// Changes the type of the value on the stack, and keeps its low bits.
    pub(super) fn reinterpret(&mut self, from: Type, to: Type) {
        if from.is_vector() != to.is_vector() {
            // They would not share a register.
            self.body.op().drop();
            return self.constant(to, 0);
        }
        if from.is_float() && from != to {
            by_width!(self, from, i32_reinterpret_f32, i64_reinterpret_f64);
        }
        if from.bits() != to.bits() {
            by_width!(self, from, i64_extend_i32_u, i32_wrap_i64);
        }
        if to.is_float() && from != to {
            by_width!(self, to, f32_reinterpret_i32, f64_reinterpret_i64);
        }
    }

    /// Extends the low `from` bits of the value on the stack, which has the type `held`.
    pub(super) fn extend(&mut self, signed: bool, held: Type, from: Type, to: Type) {
        if held == Type::I64 {
            self.body.op().i32_wrap_i64();
        }
        self.body.features.sign_extension |= signed && from < Type::I32;
        match from {
            Type::I8 if signed => _ = self.body.op().i32_extend8_s(),
            Type::I16 if signed => _ = self.body.op().i32_extend16_s(),
            Type::I8 | Type::I16 => {
                self.apply_constant(BinaryOp::And, Type::I32, from.unsigned(-1) as i64)
            }
            _ => {}
        }
        if to == Type::I64 {
            self.widen(signed);
        }
    }

    /// Pushes an `i32` that is not zero if the test holds.
    pub(super) fn condition(&mut self, test: Test) {
        match test {
            Test {
                cond: Cond::Ne,
                ty: Type::I32,
                left,
                right: Operand::Int(0),
            } => self.push(left, Type::I32),
            _ => self.compare(test),
        }
    }

    /// Pushes 1 if the test holds, and else 0.
    pub(super) fn compare(
        &mut self,
        Test {
            cond,
            ty,
            left,
            right,
        }: Test,
    ) {
        self.push(left, ty);
        if cond == Cond::Eq && right == Operand::Int(0) {
            return by_width!(self, ty, i32_eqz, i64_eqz);
        }
        self.push(right, ty);
        self.relate(cond, ty);
    }

    /// Compares the two values on the stack.
    pub(super) fn relate(&mut self, cond: Cond, ty: Type) {
        use Cond::*;
        match cond {
            Eq => by_width!(self, ty, i32_eq, i64_eq),
            Ne => by_width!(self, ty, i32_ne, i64_ne),
            SLt => by_width!(self, ty, i32_lt_s, i64_lt_s),
            SLe => by_width!(self, ty, i32_le_s, i64_le_s),
            SGt => by_width!(self, ty, i32_gt_s, i64_gt_s),
            SGe => by_width!(self, ty, i32_ge_s, i64_ge_s),
            ULt => by_width!(self, ty, i32_lt_u, i64_lt_u),
            ULe => by_width!(self, ty, i32_le_u, i64_le_u),
            UGt => by_width!(self, ty, i32_gt_u, i64_gt_u),
            UGe => by_width!(self, ty, i32_ge_u, i64_ge_u),
            FEq => by_width!(self, ty, f32_eq, f64_eq),
            FNe => by_width!(self, ty, f32_ne, f64_ne),
            FLt | FQuietLt => by_width!(self, ty, f32_lt, f64_lt),
            FLe | FQuietLe => by_width!(self, ty, f32_le, f64_le),
            FGt | FQuietGt => by_width!(self, ty, f32_gt, f64_gt),
            FGe | FQuietGe => by_width!(self, ty, f32_ge, f64_ge),
            FUnordered => {
                // Only a NaN differs from itself.
                for local in [self.set_aside(ty, 0), self.set_aside(ty, 1)] {
                    self.body.op().local_get(local).local_get(local);
                    self.relate(FNe, ty);
                }
                self.body.op().i32_or();
            }
        }
    }
}
