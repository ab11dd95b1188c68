//! The builtins that count the bits of an integer, or swap its bytes.

use super::Lowering;
use super::value::{Halves, Rvalue};
use crate::tree::{Builtin, ExprId};
use crate::types::Type;
use limpide_ir::Type::{I32, I64};
use limpide_ir::{self as ir, Operand, Test, UnaryOp};

impl Lowering<'_> {
    /// `LeadingZeros` or its like.
    pub(super) fn bit_count(&mut self, builtin: Builtin, arguments: &[ExprId]) -> Operand {
        let at = self.code.at;
        let ty = self.type_of(arguments[0]);
        let value = self.value(arguments[0]);
        let for_zero = arguments.get(1).map(|&argument| self.scalar(argument));
        self.code.at = at;
        if for_zero.is_none() && self.is_sanitized() {
            self.check_bit_count(builtin, value, ty);
        }
        let count = if let Rvalue::Scalar(operand) = value {
            let repr = self.repr(ty);
            let count = self.count_bits(builtin, repr.register, operand);
            let count = self.code.resize(count, repr.register, I32, false);
            // A narrow integer is extended in its variable, by bits that are not its own.
            let added = match builtin {
                Builtin::LeadingZeros | Builtin::LeadingSignBits => {
                    repr.register.bits() - u32::from(repr.bits)
                }
                _ => 0,
            };
            self.code
                .binary_with(ir::BinaryOp::Sub, I32, count, added.into())
        } else {
            let count = self.count_in_words(builtin, value, ty);
            self.code.resize(count, I64, I32, false)
        };
        let Some(for_zero) = for_zero else {
            return count;
        };
        let has_ones = self.nonzero(value, ty);
        self.code.select(I32, has_ones, count, for_zero)
    }

    fn count_bits(&mut self, builtin: Builtin, ty: ir::Type, value: Operand) -> Operand {
        use ir::BinaryOp::*;
        let code = &mut self.code;
        match builtin {
            Builtin::LeadingZeros => code.unary(UnaryOp::LeadingZeros, ty, value),
            Builtin::TrailingZeros => code.unary(UnaryOp::TrailingZeros, ty, value),
            Builtin::LeadingSignBits => {
                // Each bit that differs from its neighbour below, and one at the end to stop at.
                let doubled = code.binary_with(Shl, ty, value, 1);
                let changes = code.binary(Xor, ty, value, doubled);
                let bounded = code.binary_with(Or, ty, changes, 1);
                code.unary(UnaryOp::LeadingZeros, ty, bounded)
            }
            Builtin::FirstSet => {
                let zeros = code.unary(UnaryOp::TrailingZeros, ty, value);
                let position = code.binary_with(Add, ty, zeros, 1);
                code.select(ty, Test::nonzero(ty, value), position, Operand::Int(0))
            }
            _ => {
                let ones = code.unary(UnaryOp::CountOnes, ty, value);
                code.binary_with(
                    And,
                    ty,
                    ones,
                    if builtin == Builtin::Parity { 1 } else { -1 },
                )
            }
        }
    }

    pub(super) fn swap_bytes(&mut self, value: Rvalue, ty: Type) -> Rvalue {
        if let Rvalue::Wide(Halves { low, high }) = value {
            let [low, high] = [high, low].map(|half| self.code.unary(UnaryOp::ByteSwap, I64, half));
            return Rvalue::Wide(Halves { low, high });
        }
        let repr = self.repr(ty);
        let swapped = self
            .code
            .unary(UnaryOp::ByteSwap, repr.register, value.scalar());
        let unused = repr.register.bits() - u32::from(repr.bits);
        Rvalue::Scalar(self.code.binary_with(
            ir::BinaryOp::UShr,
            repr.register,
            swapped,
            unused.into(),
        ))
    }
}
