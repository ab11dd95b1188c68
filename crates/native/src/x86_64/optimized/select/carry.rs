//! Sums and shifts of numbers that take two registers.
//!
//! ```text
//! low = a + b                       add b, low
//! high = (c + d) + (low < b)   →    adc d, high         the `add` has left the carry in the flags
//!
//! x >> 52 | y << 12            →    shrd $52, y, x
//! ```
//!
//! Selection goes backwards, so it meets the high half first, and leaves that for the low half to compute.

use super::Selector;
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, DoubleShiftOp, Inst};
use crate::x86_64::operand::{RegImm, RegMemImm, Size};
use crate::x86_64::regs::RCX;
use crate::x86_64::sequences::Emit;
use limpide_ir::{self as ir, BinaryOp, Cond, Conversion, InstId, Operand, Test, Type};

/// How many instructions back the low half is looked for.
const MAX_DISTANCE: usize = 24;

/// `dst = left op right`, with the carry.
#[derive(Clone, Copy)]
pub(super) struct HighHalf {
    op: AluOp,
    dst: Reg,
    ty: Type,
    left: Operand,
    right: Operand,
}

impl Selector<'_> {
    /// Selects `value + (a < b)` or `value - (a < b)`, where the comparison is unsigned, through the carry flag.
    pub(super) fn try_carry(
        &mut self,
        op: AluOp,
        dst: Reg,
        ty: Type,
        value: Operand,
        carry: Operand,
    ) -> bool {
        let Some(test) = self.as_carry(carry) else {
            return false;
        };
        let plain = if op == AluOp::Adc {
            BinaryOp::Add
        } else {
            BinaryOp::Sub
        };
        let [left, right] = self
            .build
            .sole_binary(value, plain)
            .unwrap_or([value, Operand::Int(0)]);
        let high = HighHalf {
            op,
            dst,
            ty,
            left,
            right,
        };
        if let Some((low, result)) = self.low_half(test)
            && self.is_known_at(left, low)
            && self.is_known_at(right, low)
        {
            // Asking for its result makes sure that it is selected.
            self.build.var(result);
            self.high_halves.push((low, high));
            return true;
        }
        let compared = self.reg(test.left, test.ty);
        let src = self.reg_mem_imm(test.right, test.ty);
        self.with_high_half(high, AluOp::Cmp, test.ty, compared, src);
        true
    }

    /// Selects a low half together with the high half that waits for it, if one does.
    pub(super) fn try_low_half(
        &mut self,
        op: BinaryOp,
        dst: Reg,
        ty: Type,
        left: Operand,
        right: Operand,
    ) -> bool {
        let current = self.build.current;
        let Some(index) = self.high_halves.iter().position(|&(low, _)| low == current) else {
            return false;
        };
        let (_, high) = self.high_halves.swap_remove(index);
        let op = AluOp::of(op).expect("a low half is a sum or a difference");
        let src = self.reg_mem_imm(right, ty);
        self.put(dst, left, ty);
        self.with_high_half(high, op, ty, dst, src);
        true
    }

    /// Emits `dst op= src`, which sets the carry, and then the high half.
    fn with_high_half(&mut self, high: HighHalf, op: AluOp, ty: Type, dst: Reg, src: RegMemImm) {
        let HighHalf {
            mut left,
            mut right,
            ..
        } = high;
        if high.op == AluOp::Adc && left.as_var().is_none() {
            std::mem::swap(&mut left, &mut right);
        }
        let high_src = self.reg_mem_imm(right, high.ty);
        self.alu(op, Size::of(ty), dst, src);
        self.put(high.dst, left, high.ty);
        self.alu(high.op, Size::of(high.ty), high.dst, high_src);
    }

    /// The `a < b` that a value is the result of.
    fn as_carry(&self, carry: Operand) -> Option<Test> {
        let definition = match *self.build.sole_definition(carry)? {
            ir::Inst::Convert {
                op: Conversion::ZeroExtend,
                value,
                ..
            } => self.build.sole_definition(value)?,
            ref definition => definition,
        };
        match *definition {
            ir::Inst::Compare { test, .. } if test.cond == Cond::ULt => Some(test),
            ir::Inst::Compare { test, .. } if test.cond == Cond::UGt => Some(test.swapped()),
            _ => None,
        }
    }

    /// An earlier sum or difference in this block whose carry is the result of `test`.
    fn low_half(&self, test: Test) -> Option<(InstId, ir::Var)> {
        let func = self.build.func;
        let earlier =
            std::iter::successors(func.previous(self.build.current), |&id| func.previous(id));
        for id in earlier.take(MAX_DISTANCE) {
            let ir::Inst::Binary {
                dst,
                op,
                ty,
                left,
                right,
                ..
            } = func[id]
            else {
                continue;
            };
            let has_carry = match op {
                BinaryOp::Add => test.left == dst.into() && [left, right].contains(&test.right),
                BinaryOp::Sub => [test.left, test.right] == [left, right],
                _ => false,
            };
            let is_taken = self.high_halves.iter().any(|&(low, _)| low == id);
            if has_carry && ty == test.ty && !is_taken {
                return Some((id, dst));
            }
        }
        None
    }

    /// Whether an operand of the current instruction is known just after an earlier one of its block.
    fn is_known_at(&self, operand: Operand, earlier: InstId) -> bool {
        let facts = &self.build.survey.facts;
        let definition = operand.as_var().and_then(|var| facts.vars[var].definition);
        definition.is_none_or(|id| facts.insts[id].position <= facts.insts[earlier].position)
    }

    /// Selects `(low >> n) | (high << (width - n))`.
    pub(super) fn try_double_shift(
        &mut self,
        dst: Reg,
        ty: Type,
        one: Operand,
        other: Operand,
    ) -> bool {
        let Some([low, right_count]) = self.build.sole_binary(one, BinaryOp::UShr) else {
            return false;
        };
        let Some([high, left_count]) = self.build.sole_binary(other, BinaryOp::Shl) else {
            return false;
        };
        let width = i64::from(ty.bits());
        let (op, shifted, fill, count) = match (right_count, left_count) {
            (Operand::Int(n), Operand::Int(m)) if n > 0 && m > 0 && n + m == width => {
                (DoubleShiftOp::Right, low, high, right_count)
            }
            _ if let Some(high) =
                self.shifted_in_two_steps(high, BinaryOp::Shl, left_count, right_count, ty) =>
            {
                (DoubleShiftOp::Right, low, high, right_count)
            }
            _ if let Some(low) =
                self.shifted_in_two_steps(low, BinaryOp::UShr, right_count, left_count, ty) =>
            {
                (DoubleShiftOp::Left, high, low, left_count)
            }
            _ => return false,
        };
        let fill = self.reg(fill, ty);
        self.put(dst, shifted, ty);
        let count = match count {
            Operand::Int(count) => RegImm::Imm(count as i32 & (width as i32 - 1)),
            _ => {
                self.put(RCX, count, ty);
                RCX.into()
            }
        };
        let size = Size::of(ty);
        self.emit(Inst::DoubleShift {
            op,
            size,
            dst,
            fill,
            count,
        });
        true
    }

    /// The `x` of `(x op 1) op (count ^ (width - 1))`: a shift by `width - count` that is right for a count of zero too.
    fn shifted_in_two_steps(
        &self,
        once: Operand,
        op: BinaryOp,
        rest: Operand,
        count: Operand,
        ty: Type,
    ) -> Option<Operand> {
        let [value, Operand::Int(1)] = self.build.sole_binary(once, op)? else {
            return None;
        };
        let [complemented, Operand::Int(mask)] = self.build.sole_binary(rest, BinaryOp::Xor)?
        else {
            return None;
        };
        let is_same_count =
            self.origin_of_count(complemented, ty) == self.origin_of_count(count, ty);
        (mask == i64::from(ty.bits()) - 1 && is_same_count).then_some(value)
    }

    /// Looks through the masks and extensions that leave a shift's count as it is.
    fn origin_of_count(&self, mut count: Operand, ty: Type) -> Operand {
        /// A longer chain has been simplified away.
        const MAX_STEPS: usize = 4;
        for _ in 0..MAX_STEPS {
            count = match self.build.definition(count) {
                Some(&ir::Inst::Convert {
                    op: Conversion::SignExtend | Conversion::ZeroExtend,
                    value,
                    ..
                }) => value,
                Some(&ir::Inst::Binary {
                    op: BinaryOp::And,
                    left,
                    right: Operand::Int(mask),
                    ..
                }) if mask.trailing_ones() >= ty.bits().ilog2() => left,
                _ => break,
            };
        }
        count
    }
}
