//! Two floats that travel as one `f64`, as the calling convention passes `struct { float x, y; }`.
//!
//! The IR takes such a pair apart and puts it together with shifts of integers. Here it stays in a vector register.
//!
//! ```text
//! bitcast (trunc (bitcast pair >> 32))                  pshufd
//! bitcast (zext (bitcast x) | zext (bitcast y) << 32)   unpcklps
//! ```

use super::Selector;
use crate::reg::Reg;
use crate::x86_64::sequences;
use limpide_ir::x86::{Instruction, Opcode};
use limpide_ir::{self as ir, BinaryOp, Conversion, Operand, Type};

impl Selector<'_> {
    /// Selects the bitcast of `bits` to a float, if those are of a pair or of one of its halves.
    pub(super) fn try_pair_bitcast(&mut self, dst: Reg, to: Type, bits: Operand) -> bool {
        match to {
            Type::F32 => self.try_half_of_pair(dst, bits),
            Type::F64 if let Some(halves) = self.as_float_pair(bits) => {
                self.join_floats(dst, halves);
                true
            }
            _ => false,
        }
    }

    fn try_half_of_pair(&mut self, dst: Reg, bits: Operand) -> bool {
        let Some(wide) = self.converted(bits, Conversion::Truncate, Type::I64) else {
            return false;
        };
        if let Some(pair) = self.converted(wide, Conversion::Bitcast, Type::F64) {
            self.put(dst, pair, Type::F64);
            return true;
        }
        let Some(unshifted) = self.shifted_by_half(wide, BinaryOp::UShr) else {
            return false;
        };
        let Some(pair) = self.converted(unshifted, Conversion::Bitcast, Type::F64) else {
            return false;
        };
        let pair = self.reg(pair, Type::F64);
        let second_lane = Instruction::from(Opcode::Pshufd).imm(1);
        let whole = self.whole_vector(pair);
        sequences::compute(self, second_lane, dst, &[whole.into()]);
        true
    }

    /// The two floats whose bits a 64-bit integer is made of.
    pub(super) fn as_float_pair(&self, bits: Operand) -> Option<[Operand; 2]> {
        let [one, other] = self.build.sole_binary(bits, BinaryOp::Or)?;
        let float = |wide| {
            let narrow = self.converted(wide, Conversion::ZeroExtend, Type::I32)?;
            self.converted(narrow, Conversion::Bitcast, Type::F32)
        };
        let in_order = |low, high| {
            Some([
                float(low)?,
                float(self.shifted_by_half(high, BinaryOp::Shl)?)?,
            ])
        };
        in_order(one, other).or_else(|| in_order(other, one))
    }

    pub(super) fn join_floats(&mut self, dst: Reg, halves: [Operand; 2]) {
        let [low, high] = halves.map(|half| self.reg(half, Type::F32));
        let high = self.whole_vector(high);
        sequences::compute(self, Opcode::Unpcklps, dst, &[low.into(), high.into()]);
    }

    /// An operand that may become memory must have a slot as wide as the instruction reads.
    fn whole_vector(&mut self, scalar: Reg) -> Reg {
        let whole = self.build.temp(Type::V128);
        self.build.copy(whole, scalar);
        whole
    }

    fn converted(&self, value: Operand, wanted: Conversion, source: Type) -> Option<Operand> {
        match *self.build.definition_in_loop(value)? {
            ir::Inst::Convert {
                op, from, value, ..
            } if op == wanted && from == source => Some(value),
            _ => None,
        }
    }

    fn shifted_by_half(&self, value: Operand, wanted: BinaryOp) -> Option<Operand> {
        match *self.build.definition_in_loop(value)? {
            ir::Inst::Binary {
                op,
                left,
                right: Operand::Int(32),
                ..
            } if op == wanted => Some(left),
            _ => None,
        }
    }
}
