//! Divisions and double-width products. One instruction gives both halves, in `rax` and `rdx`, so a quotient and its
//! remainder, or the two halves of a product, share it if they are close together.

use super::Selector;
use crate::reg::Reg;
use crate::x86_64::inst::{Inst, WideOp};
use crate::x86_64::operand::Size;
use crate::x86_64::regs::{RAX, RDX};
use crate::x86_64::sequences::Emit;
use limpide_ir::{self as ir, BinaryOp, InstId, Operand, Type};

/// How many instructions back the other half is looked for.
const MAX_DISTANCE: usize = 12;

/// The result of a later instruction, which an earlier one is to compute along with its own.
#[derive(Clone, Copy)]
pub(super) struct OtherHalf {
    /// The earlier instruction.
    computed_by: InstId,
    op: BinaryOp,
    dst: Reg,
}

fn are_halves(one: BinaryOp, other: BinaryOp) -> bool {
    use BinaryOp::*;
    let are_in_order = |low, high| {
        matches!(
            (low, high),
            (SDiv, SRem) | (UDiv, URem) | (Mul, SMulHigh | UMulHigh)
        )
    };
    are_in_order(one, other) || are_in_order(other, one)
}

fn register_of(op: BinaryOp) -> Reg {
    if matches!(op, BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::Mul) {
        RAX
    } else {
        RDX
    }
}

impl Selector<'_> {
    /// Selects an instruction as one of such a pair if it is one, and tells whether it did.
    pub(super) fn try_both_halves(
        &mut self,
        op: BinaryOp,
        dst: Reg,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> bool {
        let is_half = op.is_division()
            || matches!(op, BinaryOp::Mul | BinaryOp::SMulHigh | BinaryOp::UMulHigh);
        if !is_half {
            return false;
        }
        // Selection goes backwards, so it has met the later of a pair first.
        if let Some(half) = self.other_half {
            let is_earlier_half = half.computed_by == self.build.current;
            if is_earlier_half {
                self.wide_operation(op, dst, ty, left, right);
            }
            return is_earlier_half;
        }
        let func = self.build.func;
        let earlier =
            std::iter::successors(func.previous(self.build.current), |&id| func.previous(id));
        for id in earlier.take(MAX_DISTANCE) {
            let ir::Inst::Binary {
                dst: result,
                op: other,
                ty: other_type,
                left: first,
                right: second,
                ..
            } = func[id]
            else {
                continue;
            };
            let has_same_operands = [first, second] == [left, right]
                || (op.is_commutative() && [second, first] == [left, right]);
            if are_halves(op, other) && other_type == ty && has_same_operands {
                // Asking for its result makes sure that it is selected.
                self.build.var(result);
                self.other_half = Some(OtherHalf {
                    computed_by: id,
                    op,
                    dst,
                });
                return true;
            }
        }
        false
    }

    pub(super) fn wide_operation(
        &mut self,
        op: BinaryOp,
        dst: Reg,
        ty: Type,
        left: Operand,
        right: Operand,
    ) {
        let other = self
            .other_half
            .take_if(|half| half.computed_by == self.build.current);
        let bits = self.bits(left, ty).max(self.bits(right, ty));
        // Numbers that cannot be negative are divided as unsigned, and small ones at 32 bits. Both are quicker.
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && bits == ty.bits();
        let width = if op.is_division() && bits <= 32 {
            Type::I32
        } else {
            ty
        };
        let size = Size::of(width);
        let src = self.reg_mem(right, ty);
        // The low half of a product is the same either way, so the high half decides on the sign.
        let deciding = match other {
            Some(half) if op == BinaryOp::Mul => half.op,
            _ => op,
        };
        if deciding == BinaryOp::UMulHigh && self.build.func.settings.features.has_bmi() {
            // Unlike `mul`, it writes any two registers, and leaves the flags alone.
            let other = other.map_or_else(|| self.build.temp(ty), |half| half.dst);
            let (low, high) = if op == BinaryOp::Mul {
                (dst, other)
            } else {
                (other, dst)
            };
            self.put(RDX, left, ty);
            return self.emit(Inst::Mulx {
                size,
                high,
                low,
                src,
            });
        }
        self.put(RAX, left, ty);
        let wide = match deciding {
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
        self.build.copy(dst, register_of(op));
        if let Some(half) = other {
            self.build.copy(half.dst, register_of(half.op));
        }
    }
}
