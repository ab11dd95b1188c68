//! Complex numbers: two parts in memory.

use super::Lowering;
use super::value::{Rvalue, ValueClass};
use crate::tree::BinaryOp::{self, Add, Div, Mul, Sub};
use crate::tree::{ExprId, ExprKind, UnaryOp};
use crate::types::Type;
use limpide_ir::{self as ir, Address, Cond, Hint, Test};

impl Lowering<'_> {
    pub(super) fn parts(&mut self, value: Address, ty: Type) -> [Rvalue; 2] {
        let part = self.element_type(ty);
        let imaginary = self.displaced(value, self.types.size_of(part) as i64);
        [self.load_at(value, part), self.load_at(imaginary, part)]
    }

    pub(super) fn complex(&mut self, [real, imaginary]: [Rvalue; 2], ty: Type) -> Rvalue {
        let result = self.temporary(ty);
        let part = self.element_type(ty);
        self.store_at(result, part, real);
        let second = self.displaced(result, self.types.size_of(part) as i64);
        self.store_at(second, part, imaginary);
        Rvalue::Memory(result)
    }

    /// One type, or both, is complex.
    pub(super) fn convert_complex(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        if self.repr(from).class != ValueClass::Complex {
            let part = self.element_type(to);
            let parts = [self.convert(value, from, part), self.integer(0, part)];
            return self.complex(parts, to);
        }
        let parts = self.parts(value.address(), from);
        let from_part = self.element_type(from);
        if self.repr(to).class != ValueClass::Complex {
            return self.convert(parts[0], from_part, to);
        }
        let to_part = self.element_type(to);
        let parts = parts.map(|part| self.convert(part, from_part, to_part));
        self.complex(parts, to)
    }

    pub(super) fn complex_unary(&mut self, op: UnaryOp, ty: Type, value: Address) -> Rvalue {
        let [mut real, imaginary] = self.parts(value, ty);
        let part = self.element_type(ty);
        if op == UnaryOp::Negate {
            real = self.unary(UnaryOp::Negate, part, real);
        }
        let imaginary = self.unary(UnaryOp::Negate, part, imaginary);
        self.complex([real, imaginary], ty)
    }

    /// Whether `expr` is a real operand that was converted to suit a complex one.
    #[inline]
    pub(super) fn is_real_made_complex(&self, expr: ExprId) -> bool {
        matches!(self.unit[expr].kind, ExprKind::Convert(real) if self.repr(self.type_of(real)).class != ValueClass::Complex)
    }

    /// The imaginary part of an operand that is really real takes no part: times an infinity, it would give a NaN.
    pub(super) fn complex_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        [left, right]: [Address; 2],
        are_real: [bool; 2],
    ) -> Rvalue {
        let [a, b] = self.parts(left, ty);
        let [c, d] = self.parts(right, ty);
        let part = self.element_type(ty);
        let is_float = self.types.is_float(part);
        let parts = match (op, are_real) {
            (Add | Sub, [_, true]) => [self.binary(op, part, a, c), b],
            (Add, [true, _]) => [self.binary(op, part, a, c), d],
            (Sub, [true, _]) => [
                self.binary(op, part, a, c),
                self.unary(UnaryOp::Negate, part, d),
            ],
            (Add | Sub, _) => [self.binary(op, part, a, c), self.binary(op, part, b, d)],
            (_, [_, true]) => [self.binary(op, part, a, c), self.binary(op, part, b, c)],
            (Mul, [true, _]) => [self.binary(op, part, a, c), self.binary(op, part, a, d)],
            (Mul, _) => [
                self.products(Sub, part, [a, c, b, d]),
                self.products(Add, part, [a, d, b, c]),
            ],
            _ if is_float => return self.complex_call("div", ty, [a, b, c, d]),
            _ => {
                let divisor = self.products(Add, part, [c, c, d, d]);
                let dividends = [
                    self.products(Add, part, [a, c, b, d]),
                    self.products(Sub, part, [b, c, a, d]),
                ];
                dividends.map(|dividend| self.binary(Div, part, dividend, divisor))
            }
        };
        let result = self.complex(parts, ty);
        if op == Mul && is_float && are_real == [false; 2] {
            // The plain formula turns infinite products into NaNs, which the library's version recovers.
            let recover = self.code.new_block();
            let done = self.code.new_block();
            let has_nan = self.float_compare(Cond::FUnordered, part, parts[0], parts[1]);
            self.code.branch(has_nan, recover, done, Hint::Unlikely);
            if self.code.resume(recover) {
                let recovered = self.complex_call("mul", ty, [a, b, c, d]);
                self.store_at(result.address(), ty, recovered);
            }
            self.code.resume(done);
        }
        result
    }

    /// `a * b op c * d`
    fn products(&mut self, op: BinaryOp, ty: Type, [a, b, c, d]: [Rvalue; 4]) -> Rvalue {
        let first = self.binary(Mul, ty, a, b);
        let second = self.binary(Mul, ty, c, d);
        self.binary(op, ty, first, second)
    }

    fn complex_call(&mut self, operation: &str, ty: Type, parts: [Rvalue; 4]) -> Rvalue {
        let part = self.element_type(ty);
        let name = format!("__{operation}{}c3", &self.mode(part)[..1]);
        self.call_runtime(&name, &parts.map(|value| (value, part)), ty)
    }

    /// `==` or `!=`
    pub(super) fn complex_compare(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Address,
        right: Address,
    ) -> Test {
        let [a, b] = self.parts(left, ty);
        let [c, d] = self.parts(right, ty);
        let part = self.element_type(ty);
        let real = self.compare(op, part, a, c);
        let imaginary = self.compare(op, part, b, d);
        self.code.joined(
            if op == BinaryOp::Eq {
                ir::BinaryOp::And
            } else {
                ir::BinaryOp::Or
            },
            real,
            imaginary,
        )
    }
}
