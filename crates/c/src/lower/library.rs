//! The functions of the C library that take less code than a call to them, and that programs expect to need no library.

use super::Lowering;
use super::call::CallTarget;
use super::value::{Rvalue, ValueClass};
use crate::constant;
use crate::tree::{ExprId, UnaryOp};
use crate::types::Type;
use limpide_ir::{self as ir, Cond, Hint, LaneOp, Operand, Test, VectorOp, VectorWidth};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LibraryFunction {
    Copy,
    Fill,
    IsDigit,
    IntegerAbs,
    FloatAbs,
    CopySign,
    SquareRoot,
    Round(LaneOp),
    RealPart,
    ImaginaryPart,
    Conjugate,
}

impl LibraryFunction {
    pub fn named(name: &[u8]) -> Option<LibraryFunction> {
        Some(match name {
            b"memcpy" => LibraryFunction::Copy,
            b"memset" => LibraryFunction::Fill,
            b"isdigit" => LibraryFunction::IsDigit,
            b"abs" | b"labs" | b"llabs" | b"imaxabs" => LibraryFunction::IntegerAbs,
            b"fabs" | b"fabsf" | b"fabsl" => LibraryFunction::FloatAbs,
            b"copysign" | b"copysignf" | b"copysignl" => LibraryFunction::CopySign,
            b"sqrt" | b"sqrtf" => LibraryFunction::SquareRoot,
            b"floor" | b"floorf" => LibraryFunction::Round(LaneOp::Floor),
            b"ceil" | b"ceilf" => LibraryFunction::Round(LaneOp::Ceil),
            b"trunc" | b"truncf" => LibraryFunction::Round(LaneOp::Trunc),
            b"rint" | b"rintf" => LibraryFunction::Round(LaneOp::Rint),
            b"round" | b"roundf" => LibraryFunction::Round(LaneOp::RoundAway),
            b"roundeven" | b"roundevenf" => LibraryFunction::Round(LaneOp::RoundEven),
            b"creal" | b"crealf" | b"creall" => LibraryFunction::RealPart,
            b"cimag" | b"cimagf" | b"cimagl" => LibraryFunction::ImaginaryPart,
            b"conj" | b"conjf" | b"conjl" => LibraryFunction::Conjugate,
            _ => return None,
        })
    }
}

impl Lowering<'_> {
    /// Does what the function does, or nothing at all if the program has declared it with other types than the
    /// standard's, or if a call is best.
    pub(super) fn library_call(
        &mut self,
        library: LibraryFunction,
        function: ir::GlobalId,
        call: ExprId,
        arguments: &[ExprId],
    ) -> Option<Rvalue> {
        let types = self.types;
        let node = &self.unit[call];
        let ty = node.ty;
        let has_type = |expr: ExprId, ty: Type| types.kind(self.type_of(expr)) == types.kind(ty);
        let is_pointer = |expr: ExprId| types.is_pointer(self.type_of(expr));
        let constant = |expr: ExprId| {
            constant::integer(self.unit, expr).and_then(|value| u32::try_from(value).ok())
        };
        let sanitizing = self.code.func.settings.sanitizing;
        let may_inline = |&size: &u32| sanitizing.may_inline_bytes(size.into());
        let gives_pointer = types.is_pointer(ty);
        Some(match (library, arguments) {
            (LibraryFunction::Copy, &[to, from, size])
                if gives_pointer && is_pointer(to) && is_pointer(from) =>
            {
                let size = constant(size).filter(may_inline)?;
                let to = self.scalar(to);
                let from = self.scalar(from);
                self.code.at = node.at;
                self.copy_memory(to.into(), from.into(), size.into(), false);
                Rvalue::Scalar(to)
            }
            (LibraryFunction::Fill, &[to, byte, size]) if gives_pointer && is_pointer(to) => {
                let byte = constant(byte)?;
                let size = constant(size).filter(may_inline)?;
                let to = self.scalar(to);
                self.code.at = node.at;
                self.fill_memory(to.into(), byte as u8, size.into(), false);
                Rvalue::Scalar(to)
            }
            // The digits are the same in every locale, so a program without a C library may count on this.
            (LibraryFunction::IsDigit, &[x])
                if has_type(x, Type::INT) && has_type(call, Type::INT) =>
            {
                let x = self.scalar(x);
                self.code.at = node.at;
                let ty = ir::Type::I32;
                let digit = self.code.binary_with(ir::BinaryOp::Sub, ty, x, b'0'.into());
                Rvalue::Scalar(self.code.compare(Test {
                    cond: Cond::ULt,
                    ty,
                    left: digit,
                    right: Operand::Int(10),
                }))
            }
            (LibraryFunction::IntegerAbs, &[x])
                if has_type(x, ty)
                    && types.is_signed(ty)
                    && self.repr(ty).class == ValueClass::Int =>
            {
                let x = self.value(x);
                let register = self.repr(ty).register;
                self.code.at = node.at;
                let negated = self.negated_as_written(ty, x).scalar();
                let is_negative = Test {
                    cond: Cond::SLt,
                    ..Test::nonzero(register, x.scalar())
                };
                Rvalue::Scalar(self.code.select(register, is_negative, negated, x.scalar()))
            }
            (LibraryFunction::FloatAbs, &[x]) if has_type(x, ty) && types.is_float(ty) => {
                let x = self.value(x);
                self.code.at = node.at;
                self.float_unary(ir::UnaryOp::FAbs, ty, x)
            }
            (LibraryFunction::CopySign, &[x, sign])
                if has_type(x, ty) && has_type(sign, ty) && types.is_float(ty) =>
            {
                let x = self.value(x);
                let sign = self.value(sign);
                self.code.at = node.at;
                self.copy_sign(x, sign, ty)
            }
            (LibraryFunction::SquareRoot, &[x])
                if has_type(x, ty)
                    && self.repr(ty).class == ValueClass::Float
                    && self.is_optimized() =>
            {
                let x = self.scalar(x);
                self.code.at = node.at;
                Rvalue::Scalar(self.square_root(function, x, ty))
            }
            (LibraryFunction::Round(op), &[x])
                if has_type(x, ty)
                    && self.repr(ty).class == ValueClass::Float
                    && self.is_optimized() =>
            {
                let lane = self.repr(ty).register;
                let rounding = VectorOp::Lanes(op, lane);
                let settings = &self.code.func.settings;
                let cost = rounding.cost(VectorWidth::V128, self.target, settings.features);
                cost.filter(|_| !settings.general_registers_only)?;
                let x = self.scalar(x);
                self.code.at = node.at;
                Rvalue::Scalar(self.in_first_lane(rounding, lane, x))
            }
            (LibraryFunction::RealPart | LibraryFunction::ImaginaryPart, &[z])
                if types.is_complex(self.type_of(z))
                    && types.kind(self.element_type(self.type_of(z))) == types.kind(ty) =>
            {
                let value = self.value(z).address();
                self.parts(value, self.type_of(z))
                    [usize::from(library == LibraryFunction::ImaginaryPart)]
            }
            (LibraryFunction::Conjugate, &[z]) if has_type(z, ty) && types.is_complex(ty) => {
                let z = self.value(z);
                self.unary(UnaryOp::Complement, ty, z)
            }
            _ => return None,
        })
    }

    /// Does to a scalar what the IR has only for vectors.
    fn in_first_lane(&mut self, op: VectorOp, lane: ir::Type, scalar: Operand) -> Operand {
        let mut value = scalar;
        for step in [VectorOp::FromScalar(lane), op, VectorOp::Extract(lane, 0)] {
            value = self.code.vector(step, VectorWidth::V128, &[value]);
        }
        value
    }

    /// The library's function is still called for a negative operand, to set `errno`.
    fn square_root(&mut self, function: ir::GlobalId, x: Operand, ty: Type) -> Operand {
        let register = self.repr(ty).register;
        if self.code.func.settings.float.errno {
            let report = self.code.new_block();
            let done = self.code.new_block();
            let is_negative = Test {
                cond: Cond::FQuietLt,
                ty: register,
                left: x,
                right: Operand::from_bits(register, 0),
            };
            self.code.branch(is_negative, report, done, Hint::Unlikely);
            if self.code.resume(report) {
                self.emit_call(
                    CallTarget::fixed(function, ty),
                    &[(Rvalue::Scalar(x), ty)],
                    None,
                );
            }
            self.code.resume(done);
        }
        self.code.compute(register, |dst| ir::Inst::Unary {
            dst,
            op: ir::UnaryOp::FSqrt,
            ty: register,
            value: x,
        })
    }
}
