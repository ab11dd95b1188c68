//! C's operators on values. Those on scalars are here; each larger class of type has a file of its own.

use super::Lowering;
use super::code::simplified;
use super::value::{Halves, Repr, Rvalue, ValueClass};
use crate::tree::{BinaryOp, UnaryOp};
use crate::types::Type;
use limpide_ir::Type::I64;
use limpide_ir::{self as ir, Cond, Inst, Operand, Test};

impl Lowering<'_> {
    /// The number `value` in any arithmetic type; for a vector, in every lane.
    pub(super) fn integer(&mut self, value: i128, ty: Type) -> Rvalue {
        let repr = self.repr(ty);
        match repr.class {
            ValueClass::Bool | ValueClass::Int => {
                Rvalue::Scalar(Operand::int(repr.register, value as i64))
            }
            ValueClass::Wide => Rvalue::Wide(Halves::constant(value)),
            ValueClass::Huge => self.huge_integer(value, ty),
            ValueClass::X87 | ValueClass::Quad => self.long_float_of(value, ty),
            ValueClass::Vector => {
                let lane = self.integer(value, self.element_type(ty));
                self.splat(lane, ty)
            }
            _ => self.convert(Rvalue::Scalar(Operand::Int(value as i64)), Type::INT, ty),
        }
    }

    /// The constant of a real floating type that has these bits.
    pub(super) fn float(&mut self, bits: u128, ty: Type) -> Rvalue {
        match self.repr(ty) {
            Repr {
                class: ValueClass::Float,
                register,
                ..
            } => Rvalue::Scalar(Operand::from_bits(register, bits as u64)),
            Repr {
                class: ValueClass::Half,
                ..
            } => self.half_of_bits(Operand::Int(bits as i64), ty),
            _ => Rvalue::Memory(
                Operand::Global(self.symbols.constant(bits.to_le_bytes().to_vec(), 16), 0).into(),
            ),
        }
    }

    /// The part of a complex type, or the lane of a vector.
    pub(super) fn element_type(&self, ty: Type) -> Type {
        self.types
            .element(ty)
            .expect("the type has elements")
            .unqualified()
    }

    /// Brings an integer that may have too many bits back into the range of its type.
    #[inline]
    pub(super) fn wrapped(&mut self, value: Rvalue, repr: Repr) -> Rvalue {
        let bits = u32::from(repr.bits);
        match value {
            Rvalue::Wide(Halves { low, .. }) if bits <= 64 => {
                let low = self.code.extend(I64, low, bits, repr.signed);
                Rvalue::Wide(self.widened(low, repr.signed))
            }
            Rvalue::Wide(Halves { low, high }) => Rvalue::Wide(Halves {
                low,
                high: self.code.extend(I64, high, bits - 64, repr.signed),
            }),
            _ => Rvalue::Scalar(
                self.code
                    .extend(repr.register, value.scalar(), bits, repr.signed),
            ),
        }
    }

    /// Negation or complement.
    pub(super) fn unary(&mut self, op: UnaryOp, ty: Type, value: Rvalue) -> Rvalue {
        let repr = self.repr(ty);
        let result = match repr.class {
            ValueClass::Bool | ValueClass::Int => {
                let op = if op == UnaryOp::Negate {
                    ir::UnaryOp::Neg
                } else {
                    ir::UnaryOp::Not
                };
                Rvalue::Scalar(self.code.unary(op, repr.register, value.scalar()))
            }
            ValueClass::Wide if op == UnaryOp::Negate => {
                return self.binary(BinaryOp::Sub, ty, Rvalue::Wide(Halves::constant(0)), value);
            }
            ValueClass::Wide => {
                self.wide_binary(BinaryOp::BitXor, ty, value.halves(), Halves::constant(-1))
            }
            ValueClass::Huge => return self.huge_unary(op, ty, value),
            ValueClass::Complex => return self.complex_unary(op, ty, value.address()),
            ValueClass::Vector => return self.vector_unary(op, ty, value.address()),
            _ => return self.float_unary(ir::UnaryOp::FNeg, ty, value),
        };
        self.wrapped(result, repr)
    }

    /// `FNeg` or `FAbs`, of any real floating type.
    pub(super) fn float_unary(&mut self, op: ir::UnaryOp, ty: Type, value: Rvalue) -> Rvalue {
        let register = self.repr(ty).register;
        match value {
            Rvalue::Scalar(operand) => Rvalue::Scalar(self.code.unary(op, register, operand)),
            _ => self.long_float_unary(op, ty, value.address()),
        }
    }

    /// Any operator but a comparison, on two values of type `ty`, which is not complex.
    #[inline]
    pub(super) fn binary(&mut self, op: BinaryOp, ty: Type, left: Rvalue, right: Rvalue) -> Rvalue {
        let repr = self.repr(ty);
        if self.traps_on_overflow(repr)
            && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
        {
            return self.trapping(op, ty, left, right);
        }
        if !repr.is_int() {
            return self.other_binary(op, ty, left, right);
        }
        let op = integer_op(op, repr.signed);
        let ty = repr.register;
        let left = left.scalar();
        let right = right.scalar();
        let fills_register = u32::from(repr.bits) == ty.bits();
        let result = match simplified(op, ty, left, right) {
            Some(result) if self.options.fold_constants => result,
            _ => {
                let is_ring = matches!(
                    op,
                    ir::BinaryOp::Add | ir::BinaryOp::Sub | ir::BinaryOp::Mul
                );
                let no_overflow = is_ring
                    && repr.signed
                    && fills_register
                    && self.code.func.settings.signed_overflow == ir::SignedOverflow::Undefined;
                self.code.compute(ty, |dst| Inst::Binary {
                    dst,
                    op,
                    ty,
                    left,
                    right,
                    no_overflow,
                    is_address: false,
                })
            }
        };
        if fills_register {
            Rvalue::Scalar(result)
        } else {
            self.wrapped(Rvalue::Scalar(result), repr)
        }
    }

    fn other_binary(&mut self, op: BinaryOp, ty: Type, left: Rvalue, right: Rvalue) -> Rvalue {
        let repr = self.repr(ty);
        match repr.class {
            ValueClass::Float => {
                let op = float_op(op);
                let left = left.scalar();
                let right = right.scalar();
                let folded = self
                    .code
                    .float_mode()
                    .fold_binary(op, repr.register, left, right);
                let folded = folded.filter(|_| self.options.fold_constants);
                Rvalue::Scalar(
                    folded.unwrap_or_else(|| self.code.binary(op, repr.register, left, right)),
                )
            }
            ValueClass::Wide => {
                let result = self.wide_binary(op, ty, left.halves(), right.halves());
                self.wrapped(result, repr)
            }
            ValueClass::Huge => self.huge_binary(op, ty, left, right),
            ValueClass::Half => self.half_binary(op, ty, left, right),
            ValueClass::Vector => self.vector_binary(op, ty, left.address(), right.address()),
            _ => self.long_float_binary(float_op(op), ty, left.address(), right.address()),
        }
    }

    /// The value, of type `result`, of comparing two values of type `ty`.
    pub(super) fn comparison(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
        result: Type,
    ) -> Rvalue {
        if self.repr(ty).class == ValueClass::Vector {
            return self.vector_comparison(op, ty, left.address(), right.address(), result);
        }
        let test = self.compare(op, ty, left, right);
        Rvalue::Scalar(self.code.compare(test))
    }

    #[inline]
    pub(super) fn compare(&mut self, op: BinaryOp, ty: Type, left: Rvalue, right: Rvalue) -> Test {
        let repr = self.repr(ty);
        match repr.class {
            ValueClass::Bool | ValueClass::Int => Test {
                cond: integer_cond(op, repr.signed),
                ty: repr.register,
                left: left.scalar(),
                right: right.scalar(),
            },
            ValueClass::Wide => self.wide_compare(op, repr.signed, left.halves(), right.halves()),
            ValueClass::Huge => self.huge_compare(op, ty, left, right),
            ValueClass::Complex => self.complex_compare(op, ty, left.address(), right.address()),
            _ => self.float_compare(float_cond(op), ty, left, right),
        }
    }

    pub(super) fn float_compare(
        &mut self,
        cond: Cond,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
    ) -> Test {
        match left {
            Rvalue::Scalar(left) => Test {
                cond,
                ty: self.repr(ty).register,
                left,
                right: right.scalar(),
            },
            _ if self.repr(ty).class == ValueClass::Half => {
                let left = self.half_to_float(left, ty);
                let right = self.half_to_float(right, ty);
                self.float_compare(cond, Type::FLOAT, left, right)
            }
            _ => self.long_float_compare(cond, ty, left.address(), right.address()),
        }
    }
}

#[inline]
pub(super) fn integer_op(op: BinaryOp, signed: bool) -> ir::BinaryOp {
    use ir::BinaryOp::*;
    match (op, signed) {
        (BinaryOp::Add, _) => Add,
        (BinaryOp::Sub, _) => Sub,
        (BinaryOp::Mul, _) => Mul,
        (BinaryOp::Div, true) => SDiv,
        (BinaryOp::Div, false) => UDiv,
        (BinaryOp::Rem, true) => SRem,
        (BinaryOp::Rem, false) => URem,
        (BinaryOp::Shl, _) => Shl,
        (BinaryOp::Shr, true) => SShr,
        (BinaryOp::Shr, false) => UShr,
        (BinaryOp::BitAnd, _) => And,
        (BinaryOp::BitOr, _) => Or,
        (BinaryOp::BitXor, _) => Xor,
        _ => unreachable!("{op:?} is a comparison"),
    }
}

pub(super) fn float_op(op: BinaryOp) -> ir::BinaryOp {
    match op {
        BinaryOp::Add => ir::BinaryOp::FAdd,
        BinaryOp::Sub => ir::BinaryOp::FSub,
        BinaryOp::Mul => ir::BinaryOp::FMul,
        BinaryOp::Div => ir::BinaryOp::FDiv,
        _ => unreachable!("{op:?} takes no floats"),
    }
}

#[inline]
pub(super) fn integer_cond(op: BinaryOp, signed: bool) -> Cond {
    match (op, signed) {
        (BinaryOp::Eq, _) => Cond::Eq,
        (BinaryOp::Ne, _) => Cond::Ne,
        (BinaryOp::Lt, true) => Cond::SLt,
        (BinaryOp::Lt, false) => Cond::ULt,
        (BinaryOp::Le, true) => Cond::SLe,
        (BinaryOp::Le, false) => Cond::ULe,
        (BinaryOp::Gt, true) => Cond::SGt,
        (BinaryOp::Gt, false) => Cond::UGt,
        (BinaryOp::Ge, true) => Cond::SGe,
        (BinaryOp::Ge, false) => Cond::UGe,
        _ => unreachable!("{op:?} is not a comparison"),
    }
}

pub(super) fn float_cond(op: BinaryOp) -> Cond {
    match op {
        BinaryOp::Eq => Cond::FEq,
        BinaryOp::Ne => Cond::FNe,
        BinaryOp::Lt => Cond::FLt,
        BinaryOp::Le => Cond::FLe,
        BinaryOp::Gt => Cond::FGt,
        BinaryOp::Ge => Cond::FGe,
        _ => unreachable!("{op:?} is not a comparison"),
    }
}
