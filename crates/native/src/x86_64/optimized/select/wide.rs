//! Divisions and double-width products. One instruction gives both halves, in `rax` and `rdx`, so a quotient and its
//! remainder, or the two halves of a product, share it if they are close together.

use super::Selector;
use crate::reg::Reg;
use crate::x86_64::inst::{Inst, WideOp};
use crate::x86_64::operand::Size;
use crate::x86_64::regs::{RAX, RDX};
use crate::x86_64::sequences::Emit;
use limpide_ir::{self as ir, BinaryOp, Operand, Type};

const MAX_DISTANCE: usize = 12;

fn are_halves(one: BinaryOp, other: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(
        (one.min(other), one.max(other)),
        (SDiv, SRem) | (UDiv, URem) | (Mul, SMulHigh | UMulHigh)
    )
}

fn register_of(op: BinaryOp) -> Reg {
    if matches!(op, BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::Mul) {
        RAX
    } else {
        RDX
    }
}

impl Selector<'_, '_> {
    /// Leaves `dst` to be computed by an earlier instruction, if one gives the other half.
    pub(super) fn pair_with_other_half(
        &mut self,
        op: BinaryOp,
        dst: Reg,
        left: Operand,
        right: Operand,
    ) -> bool {
        let is_half = op.is_division()
            || matches!(op, BinaryOp::Mul | BinaryOp::SMulHigh | BinaryOp::UMulHigh);
        if !is_half || self.other_half.is_some() {
            return false;
        }
        let func = self.build.func;
        let ty = func[self.build.current]
            .result()
            .map(|result| func.type_of(result));
        for id in std::iter::successors(func.previous(self.build.current), |&id| func.previous(id))
            .take(MAX_DISTANCE)
        {
            if let ir::Inst::Binary {
                dst: result,
                op: other,
                ty: other_type,
                left: first,
                right: second,
                ..
            } = func[id]
                && are_halves(op, other)
                && ty == Some(other_type)
                && ((first, second) == (left, right)
                    || op.is_commutative() && (second, first) == (left, right))
            {
                // Asking for its result makes sure that it is selected.
                self.build.var(result);
                self.other_half = Some((id, (op, dst)));
                return true;
            }
        }
        false
    }

    pub(super) fn widen(
        &mut self,
        op: BinaryOp,
        dst: Reg,
        ty: Type,
        left: Operand,
        right: Operand,
    ) {
        let other = self
            .other_half
            .take_if(|(id, _)| *id == self.build.current)
            .map(|(_, half)| half);
        let bits = self.bits(left, ty).max(self.bits(right, ty));
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && bits == ty.bits();
        let width = if op.is_division() && bits <= 32 {
            Type::I32
        } else {
            ty
        };
        let (size, src) = (Size::of(width), self.reg_mem(right, ty));
        self.put(RAX, left, ty);
        let wide = match other.map_or(op, |(other, _)| op.max(other)) {
            BinaryOp::SMulHigh => WideOp::Imul,
            BinaryOp::UMulHigh => WideOp::Mul,
            _ if is_signed => {
                self.emit(Inst::SignFill { size });
                WideOp::Idiv
            }
            _ => {
                self.emit(Inst::Zero { dst: RDX });
                WideOp::Div
            }
        };
        self.emit(Inst::Wide {
            op: wide,
            size,
            src,
        });
        for (op, dst) in std::iter::once((op, dst)).chain(other) {
            self.build.copy(dst, register_of(op));
        }
    }
}
