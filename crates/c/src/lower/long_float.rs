//! The two 16-byte floating formats, whose values stay in memory: x87's by its instructions, binary128 by calls.

use super::Lowering;
use super::convert::I64_TYPE;
use super::value::{Repr, Rvalue, ValueClass};
use crate::types::Type;
use limpide_ir::Type::{F64, I8, I16, I32, I64};
use limpide_ir::{Access, Address, BinaryOp, Cond, Hint, Intrinsic, Operand, Test, UnaryOp, X87Op};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

/// The bit of its byte that holds a float's sign.
pub(super) const SIGN_BIT: i64 = 0x80;

impl Lowering<'_> {
    fn is_x87(&self, ty: Type) -> bool {
        self.repr(ty).class == ValueClass::X87
    }

    pub(super) fn long_float_of(&mut self, value: i128, ty: Type) -> Rvalue {
        let bits = match self.is_x87(ty) {
            true => X87DoubleExtended::from_i128(value).value.to_bits(),
            false => Quad::from_i128(value).value.to_bits(),
        };
        self.float(bits, ty)
    }

    /// Runs an x87 operation into a new temporary.
    fn x87(&mut self, op: X87Op, ty: Type, operands: &[Operand]) -> Rvalue {
        let result = self.temporary(ty);
        let to = self.pointer_to(result);
        let args: smallvec::SmallVec<[Operand; 3]> = std::iter::once(to)
            .chain(operands.iter().copied())
            .collect();
        self.code.intrinsic(Intrinsic::X87(op), &args, None);
        Rvalue::Memory(result)
    }

    pub(super) fn sign_byte(&mut self, value: Address, ty: Type) -> Address {
        let used = if self.is_x87(ty) {
            10
        } else {
            self.types.size_of(ty)
        };
        self.displaced(value, used as i64 - 1)
    }

    /// A copy of `value` in which `change` has rewritten the byte that holds the sign.
    pub(super) fn with_sign_byte(
        &mut self,
        value: Address,
        ty: Type,
        change: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> Rvalue {
        let result = self.copied(Rvalue::Memory(value), ty);
        let byte = self.sign_byte(result, ty);
        let old = self.code.load(byte, Access::plain(I8));
        let new = change(self, old);
        self.code.store(byte, new, Access::plain(I8));
        Rvalue::Memory(result)
    }

    pub(super) fn long_float_unary(&mut self, op: UnaryOp, ty: Type, value: Address) -> Rvalue {
        if self.is_x87(ty) {
            let operand = self.pointer_to(value);
            return self.x87(X87Op::Unary(op), ty, &[operand]);
        }
        let (op, mask) = if op == UnaryOp::FNeg {
            (BinaryOp::Xor, SIGN_BIT)
        } else {
            (BinaryOp::And, SIGN_BIT - 1)
        };
        self.with_sign_byte(value, ty, |this, byte| {
            this.code.binary_with(op, I32, byte, mask)
        })
    }

    pub(super) fn long_float_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Address,
        right: Address,
    ) -> Rvalue {
        if self.is_x87(ty) {
            let operands = [self.pointer_to(left), self.pointer_to(right)];
            return self.x87(X87Op::Binary(op), ty, &operands);
        }
        let name = match op {
            BinaryOp::FAdd => "__addtf3",
            BinaryOp::FSub => "__subtf3",
            BinaryOp::FMul => "__multf3",
            _ => "__divtf3",
        };
        self.call_runtime(
            name,
            &[(Rvalue::Memory(left), ty), (Rvalue::Memory(right), ty)],
            ty,
        )
    }

    pub(super) fn long_float_compare(
        &mut self,
        cond: Cond,
        ty: Type,
        left: Address,
        right: Address,
    ) -> Test {
        if self.is_x87(ty) {
            let operands = [self.pointer_to(left), self.pointer_to(right)];
            return Test::nonzero(
                I32,
                self.code
                    .intrinsic(Intrinsic::X87(X87Op::Compare(cond)), &operands, Some(I32)),
            );
        }
        if cond.plain() != cond {
            return self.quad_compare_quietly(cond, ty, left, right);
        }
        // Each of these functions answers with a number that stands in the same relation to zero.
        let (name, cond) = match cond {
            Cond::FEq => ("__eqtf2", Cond::Eq),
            Cond::FNe => ("__netf2", Cond::Ne),
            Cond::FLt => ("__lttf2", Cond::SLt),
            Cond::FLe => ("__letf2", Cond::SLe),
            Cond::FGt => ("__gttf2", Cond::SGt),
            Cond::FGe => ("__getf2", Cond::SGe),
            _ => ("__unordtf2", Cond::Ne),
        };
        let answer = self.call_runtime(
            name,
            &[(Rvalue::Memory(left), ty), (Rvalue::Memory(right), ty)],
            Type::INT,
        );
        Test {
            cond,
            ..Test::nonzero(I32, answer.scalar())
        }
    }

    /// The library's orderings all signal, so they must not see a NaN.
    fn quad_compare_quietly(
        &mut self,
        cond: Cond,
        ty: Type,
        left: Address,
        right: Address,
    ) -> Test {
        let ordered = self.code.new_block();
        let done = self.code.new_block();
        let holds = self.code.merge_variable(I32, Operand::Int(0));
        let has_nan = self.long_float_compare(Cond::FUnordered, ty, left, right);
        self.code.branch(has_nan, done, ordered, Hint::Unlikely);
        self.code.resume(ordered);
        let test = self.long_float_compare(cond.plain(), ty, left, right);
        let answer = self.code.compare(test);
        self.code.assign(holds, answer);
        self.code.resume(done);
        Test::nonzero(I32, holds.into())
    }

    /// Whether a type is x87's format, or two of them. The last six bytes of each are padding.
    pub(super) fn has_x87_padding(&self, ty: Type) -> bool {
        self.is_x87(ty)
            || (self.repr(ty).class == ValueClass::Complex && self.is_x87(self.element_type(ty)))
    }

    /// Copies x87 numbers with zeros for their padding, which in an argument may be what the caller's stack held.
    pub(super) fn copy_x87(&mut self, to: Address, from: Address, ty: Type) {
        let word = Access {
            volatile: ty.is_volatile(),
            ..Access::plain(I64)
        };
        for offset in (0..self.types.size_of(ty) as i64).step_by(16) {
            let source = self.displaced(from, offset);
            let significand = self.code.load(source, Access::plain(I64));
            let source = self.displaced(from, offset + 8);
            let exponent = self.code.load(source, Access::plain(I16));
            let exponent = self.code.resize(exponent, I32, I64, false);
            let target = self.displaced(to, offset);
            self.code.store(target, significand, word);
            let target = self.displaced(to, offset + 8);
            self.code.store(target, exponent, word);
        }
    }

    pub(super) fn convert_to_x87(&mut self, value: Operand, from: Repr, to: Type) -> Rvalue {
        if from.class == ValueClass::Float {
            return self.x87(X87Op::From(from.register), to, &[value]);
        }
        let value = self.code.resize(value, from.register, I64, from.signed);
        let as_signed = self.x87(X87Op::From(I64), to, &[value]);
        if from.signed || from.bits < 64 {
            return as_signed;
        }
        let is_large = Test {
            cond: Cond::SLt,
            ..Test::nonzero(I64, value)
        };
        let lost = self.code.select(
            F64,
            is_large,
            Operand::F64(2f64.powi(64).to_bits()),
            Operand::F64(0),
        );
        let lost = self.x87(X87Op::From(F64), to, &[lost]);
        self.long_float_binary(BinaryOp::FAdd, to, as_signed.address(), lost.address())
    }

    /// To a float, or to an integer whose values a signed 64-bit one has too.
    pub(super) fn convert_from_x87(&mut self, value: Address, to: Type) -> Rvalue {
        let by_way_of = if self.repr(to).is_int() { I64_TYPE } else { to };
        let register = self.repr(by_way_of).register;
        let from = self.pointer_to(value);
        let result =
            self.code
                .intrinsic(Intrinsic::X87(X87Op::To(register)), &[from], Some(register));
        let repr = self.repr(to);
        if repr.is_int()
            && repr.signed
            && repr.bits == 32
            && self.code.float_mode().minds_exceptions()
        {
            // Truncating 64 bits would not raise *invalid* for a number that does not fit.
            let whole = self.convert(Rvalue::Scalar(result), by_way_of, Type::DOUBLE);
            return self.convert(whole, Type::DOUBLE, to);
        }
        self.convert(Rvalue::Scalar(result), by_way_of, to)
    }
}
