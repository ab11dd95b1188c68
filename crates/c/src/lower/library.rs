//! The functions of the C library that take less code than a call to them, and that programs expect to need no library.

use super::Lowering;
use super::call::Callee;
use super::value::{Class, Value};
use crate::constant;
use crate::tree::{ExprId, UnaryOp};
use crate::types::Type;
use limpide_ir::{self as ir, Cond, Hint, Operand, Test};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Library {
    Copy,
    Fill,
    IntegerAbs,
    FloatAbs,
    CopySign,
    SquareRoot,
    RealPart,
    ImaginaryPart,
    Conjugate,
}

impl Library {
    pub fn named(name: &[u8]) -> Option<Library> {
        Some(match name {
            b"memcpy" => Library::Copy,
            b"memset" => Library::Fill,
            b"abs" | b"labs" | b"llabs" | b"imaxabs" => Library::IntegerAbs,
            b"fabs" | b"fabsf" | b"fabsl" => Library::FloatAbs,
            b"copysign" | b"copysignf" | b"copysignl" => Library::CopySign,
            b"sqrt" | b"sqrtf" => Library::SquareRoot,
            b"creal" | b"crealf" | b"creall" => Library::RealPart,
            b"cimag" | b"cimagf" | b"cimagl" => Library::ImaginaryPart,
            b"conj" | b"conjf" | b"conjl" => Library::Conjugate,
            _ => return None,
        })
    }
}

impl Lowering<'_> {
    /// Does what the function does, or nothing at all if the program has declared it with other types than the
    /// standard's, or if a call is best.
    pub(super) fn library_call(
        &mut self,
        library: Library,
        function: ir::GlobalId,
        call: ExprId,
        arguments: &[ExprId],
    ) -> Option<Value> {
        let (types, node) = (self.types, &self.unit[call]);
        let ty = node.ty;
        let has_type = |expr: ExprId, ty: Type| types.kind(self.type_of(expr)) == types.kind(ty);
        let is_pointer = |expr: ExprId| types.is_pointer(self.type_of(expr));
        let constant = |expr: ExprId| {
            constant::integer(self.unit, expr).and_then(|value| u32::try_from(value).ok())
        };
        let gives_pointer = types.is_pointer(ty);
        Some(match (library, arguments) {
            (Library::Copy, &[to, from, size])
                if gives_pointer && is_pointer(to) && is_pointer(from) =>
            {
                let size = constant(size)?;
                let (to, from) = (self.scalar(to), self.scalar(from));
                self.code.at = node.at;
                self.copy_memory(to.into(), from.into(), size.into(), false);
                Value::Scalar(to)
            }
            (Library::Fill, &[to, byte, size]) if gives_pointer && is_pointer(to) => {
                let (byte, size, to) = (constant(byte)?, constant(size)?, self.scalar(to));
                self.code.at = node.at;
                self.fill_memory(to.into(), byte as u8, size.into(), false);
                Value::Scalar(to)
            }
            (Library::IntegerAbs, &[x])
                if has_type(x, ty) && types.is_signed(ty) && self.repr(ty).class == Class::Int =>
            {
                let (x, register) = (self.value(x), self.repr(ty).register);
                self.code.at = node.at;
                let negated = self.negated_as_written(ty, x).scalar();
                let is_negative = Test {
                    cond: Cond::SLt,
                    ..Test::nonzero(register, x.scalar())
                };
                Value::Scalar(self.code.select(register, is_negative, negated, x.scalar()))
            }
            (Library::FloatAbs, &[x]) if has_type(x, ty) && types.is_float(ty) => {
                let x = self.value(x);
                self.code.at = node.at;
                self.float_unary(ir::UnaryOp::FAbs, ty, x)
            }
            (Library::CopySign, &[x, sign])
                if has_type(x, ty) && has_type(sign, ty) && types.is_float(ty) =>
            {
                let (x, sign) = (self.value(x), self.value(sign));
                self.code.at = node.at;
                self.copy_sign(x, sign, ty)
            }
            (Library::SquareRoot, &[x])
                if has_type(x, ty)
                    && self.repr(ty).class == Class::Float
                    && self.is_optimized() =>
            {
                let x = self.scalar(x);
                self.code.at = node.at;
                Value::Scalar(self.square_root(function, x, ty))
            }
            (Library::RealPart | Library::ImaginaryPart, &[z])
                if types.is_complex(self.type_of(z))
                    && types.kind(self.element_type(self.type_of(z))) == types.kind(ty) =>
            {
                let value = self.value(z).address();
                self.parts(value, self.type_of(z))[usize::from(library == Library::ImaginaryPart)]
            }
            (Library::Conjugate, &[z]) if has_type(z, ty) && types.is_complex(ty) => {
                let z = self.value(z);
                self.unary(UnaryOp::Complement, ty, z)
            }
            _ => return None,
        })
    }

    /// The library's function is still called for a negative operand, to set `errno`.
    fn square_root(&mut self, function: ir::GlobalId, x: Operand, ty: Type) -> Operand {
        let register = self.repr(ty).register;
        if self.code.func.settings.float.errno {
            let (report, done) = (self.code.new_block(), self.code.new_block());
            let is_negative = Test {
                cond: Cond::FQuietLt,
                ty: register,
                left: x,
                right: Operand::from_bits(register, 0),
            };
            self.code.branch(is_negative, report, done, Hint::Unlikely);
            if self.code.resume(report) {
                self.emit_call(Callee::fixed(function, ty), &[(Value::Scalar(x), ty)], None);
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
