//! `__builtin_add_overflow` and its kind: arithmetic on any three integer types that tells whether the exact result fits.
//! `-ftrapv` makes the same test after each signed operation.

use super::Lowering;
use super::arithmetic::integer_op;
use super::convert::{I64_TYPE, I128_TYPE, U64_TYPE, U128_TYPE};
use super::value::{Repr, Rvalue, ValueClass};
use crate::tree::{BinaryOp, ExprId, UnaryOp};
use crate::types::Type;
use limpide_ir::BinaryOp::{Add, And, Mul, Or, SMulHigh, SShr, Sub, UMulHigh, Xor};
use limpide_ir::Type::{I32, I64};
use limpide_ir::{Cond, Hint, Inst, Operand, SignedOverflow, Test};

type Typed = (Rvalue, Type);

impl Lowering<'_> {
    pub(super) fn checked(&mut self, op: BinaryOp, arguments: &[ExprId]) -> Rvalue {
        let at = self.code.at;
        let [left, right] =
            [0, 1].map(|index| (self.value(arguments[index]), self.type_of(arguments[index])));
        let ty = self.pointee_type(self.type_of(arguments[2]));
        let address = self.scalar(arguments[2]);
        self.code.at = at;

        let (result, overflows) = self.with_overflow_test(op, left, right, ty);
        let place = self.object(address.into(), ty);
        self.store(place, ty, result);
        Rvalue::Scalar(self.code.compare(overflows))
    }

    #[inline]
    pub(super) fn traps_on_overflow(&self, repr: Repr) -> bool {
        self.code.func.settings.signed_overflow == SignedOverflow::Traps && repr.signed
    }

    /// A sum, difference or product that aborts the program if it does not fit.
    #[cold]
    pub(super) fn trapping(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
    ) -> Rvalue {
        let (result, overflows) = self.with_overflow_test(op, (left, ty), (right, ty), ty);
        let failed = self.code.new_block();
        let fits = self.code.new_block();
        self.code.branch(overflows, failed, fits, Hint::Unlikely);
        if self.code.resume(failed) {
            self.call_runtime("abort", &[], Type::VOID);
            self.code.push(Inst::Unreachable);
        }
        self.code.resume(fits);
        result
    }

    /// A negation that the source asks for, and that may overflow.
    pub(super) fn negated_as_written(&mut self, ty: Type, value: Rvalue) -> Rvalue {
        if self.is_sanitized() {
            self.check_negation(ty, value);
        }
        if self.traps_on_overflow(self.repr(ty)) {
            let zero = self.integer(0, ty);
            return self.trapping(BinaryOp::Sub, ty, zero, value);
        }
        self.unary(UnaryOp::Negate, ty, value)
    }

    /// The wrapped result, and a test that holds if it is not the exact one.
    pub(super) fn with_overflow_test(
        &mut self,
        op: BinaryOp,
        left: Typed,
        right: Typed,
        ty: Type,
    ) -> (Rvalue, Test) {
        let repr = self.repr(ty);
        let (left_value, left_ty) = left;
        let (right_value, right_ty) = right;
        let operands = [self.repr(left_ty), self.repr(right_ty)];
        if [repr, operands[0], operands[1]]
            .iter()
            .any(|repr| repr.class == ValueClass::Huge)
        {
            return self.checked_huge(op, [left, right], ty);
        }
        let widest = operands[0].bits.max(operands[1].bits).max(repr.bits);
        let is_alike = operands
            .iter()
            .all(|operand| (operand.bits, operand.signed) == (repr.bits, repr.signed));
        match widest {
            64 if is_alike => {
                self.checked_alike(op, repr, left_value.scalar(), right_value.scalar())
            }
            32 if is_alike && op != BinaryOp::Mul => {
                self.checked_alike(op, repr, left_value.scalar(), right_value.scalar())
            }
            ..=32 => self.checked_in(op, [I64_TYPE, U64_TYPE], left, right, ty),
            33..=64 => self.checked_in(op, [I128_TYPE, U128_TYPE], left, right, ty),
            _ => self.checked_wide(op, left, right, ty),
        }
    }

    /// All three have one type, which fills a variable.
    fn checked_alike(
        &mut self,
        op: BinaryOp,
        repr: Repr,
        left: Operand,
        right: Operand,
    ) -> (Rvalue, Test) {
        let op = integer_op(op, repr.signed);
        let ty = repr.register;
        let code = &mut self.code;
        let result = code.binary(op, ty, left, right);
        let overflows = match (op, repr.signed) {
            (Mul, signed) => {
                let high = code.binary(if signed { SMulHigh } else { UMulHigh }, ty, left, right);
                let expected = if signed {
                    code.binary_with(SShr, ty, result, 63)
                } else {
                    Operand::Int(0)
                };
                Test {
                    cond: Cond::Ne,
                    ty,
                    left: high,
                    right: expected,
                }
            }
            (Add, false) => Test {
                cond: Cond::ULt,
                ty,
                left: result,
                right: left,
            },
            (_, false) => Test {
                cond: Cond::ULt,
                ty,
                left,
                right,
            },
            (_, true) => {
                // The sign changed, although the operands pulled the same way.
                let changed = code.binary(Xor, ty, result, left);
                let agreed = code.binary(Xor, ty, if op == Add { result } else { left }, right);
                Test {
                    cond: Cond::SLt,
                    ..Test::nonzero(ty, code.binary(And, ty, changed, agreed))
                }
            }
        };
        (Rvalue::Scalar(result), overflows)
    }

    /// Computes in a type twice as wide as any of the three. Only a product can wrap there, and then it is still far
    /// from any value that fits.
    fn checked_in(
        &mut self,
        op: BinaryOp,
        [signed, unsigned]: [Type; 2],
        left: Typed,
        right: Typed,
        ty: Type,
    ) -> (Rvalue, Test) {
        let [left, right] = [left, right].map(|(value, ty)| self.convert(value, ty, signed));
        let exact = self.binary(op, unsigned, left, right);
        let result = self.convert(exact, signed, ty);
        let kept = self.convert(result, ty, signed);
        (result, self.compare(BinaryOp::Ne, signed, kept, exact))
    }

    /// A number is its low 128 bits and an `I32` above them, which is 0 or -1 in any that a type can hold.
    fn checked_wide(
        &mut self,
        op: BinaryOp,
        left: Typed,
        right: Typed,
        ty: Type,
    ) -> (Rvalue, Test) {
        let (left, left_top) = self.with_top(left);
        let (right, right_top) = self.with_top(right);
        let low = self.binary(op, U128_TYPE, left, right);
        let top = match op {
            BinaryOp::Mul => self.product_top([(left, left_top), (right, right_top)]),
            _ => {
                let (op, smaller) = if op == BinaryOp::Add {
                    (Add, low)
                } else {
                    (Sub, left)
                };
                let carry = self
                    .comparison(BinaryOp::Lt, U128_TYPE, smaller, right, Type::INT)
                    .scalar();
                let tops = self.code.binary(op, I32, left_top, right_top);
                self.code.binary(op, I32, tops, carry)
            }
        };
        let result = self.convert(low, U128_TYPE, ty);
        let (kept, kept_top) = self.with_top((result, ty));
        let low_differs = self.compare(BinaryOp::Ne, U128_TYPE, kept, low);
        (
            result,
            self.code.joined(
                Or,
                low_differs,
                Test {
                    cond: Cond::Ne,
                    ty: I32,
                    left: kept_top,
                    right: top,
                },
            ),
        )
    }

    fn with_top(&mut self, (value, ty): Typed) -> (Rvalue, Operand) {
        let low = self.convert(value, ty, U128_TYPE);
        let top = if self.repr(ty).signed {
            self.code.binary_with(SShr, I64, low.halves().high, 63)
        } else {
            Operand::Int(0)
        };
        (low, self.code.resize(top, I64, I32, true))
    }

    /// The top of a product, or 1 if even its magnitude needs more than 128 bits.
    fn product_top(&mut self, factors: [(Rvalue, Operand); 2]) -> Operand {
        let [left, right] = factors.map(|(value, top)| {
            let plain = value.halves();
            let negated = self.unary(UnaryOp::Negate, U128_TYPE, value).halves();
            let mut choose = |negated, plain| {
                self.code
                    .select(I64, Test::nonzero(I32, top), negated, plain)
            };
            Rvalue::Wide(super::value::Halves {
                low: choose(negated.low, plain.low),
                high: choose(negated.high, plain.high),
            })
        });
        let left_nonzero = self.nonzero(left, U128_TYPE);
        let right_nonzero = self.nonzero(right, U128_TYPE);
        let nonzero = self.code.joined(And, left_nonzero, right_nonzero);
        let top = self.code.merge_variable(I32, Operand::Int(0));
        let check = self.code.new_block();
        let done = self.code.new_block();
        self.code.branch(nonzero, check, done, Hint::None);
        if self.code.resume(check) {
            let product = self.binary(BinaryOp::Mul, U128_TYPE, left, right);
            let quotient = self.binary(BinaryOp::Div, U128_TYPE, product, left);
            let is_exact = self.compare(BinaryOp::Eq, U128_TYPE, quotient, right);
            let sign = self.code.binary(Xor, I32, factors[0].1, factors[1].1);
            let value = self.code.select(I32, is_exact, sign, Operand::Int(1));
            self.code.copy(top, value);
        }
        self.code.resume(done);
        top.into()
    }
}
