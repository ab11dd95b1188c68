//! Multiplication by a constant. `imul` takes three cycles, so up to two instructions of one cycle are better.
//!
//! ```text
//! x * 9       lea (x,x,8), d
//! x * 45      lea (x,x,8), d;  lea (d,d,4), d
//! x * 24      lea (x,x,2), d;  shl $3, d
//! x * 31      d = x;  shl $5, d;  sub x, d
//! ```

use super::Selector;
use crate::reg::Reg;
use crate::settings::is_for_size;
use crate::x86_64::inst::{AluOp, Inst, ShiftOp};
use crate::x86_64::operand::{Mem, Size};
use crate::x86_64::sequences::Emit;
use limpide_ir::{Operand, Type};

/// What one `lea` can multiply by.
const LEA_FACTORS: [i32; 3] = [9, 5, 3];

/// Whether a shift multiplies by this.
fn is_power_of_two(number: i32) -> bool {
    number > 1 && number.count_ones() == 1
}

impl Selector<'_> {
    pub(super) fn multiply_by(&mut self, dst: Reg, ty: Type, value: Operand, factor: i32) {
        let size = Size::of(ty);
        let may_take_two = !is_for_size(&self.build.func.settings);

        for first in LEA_FACTORS {
            let rest = factor / first;
            let rest_is_cheap = is_power_of_two(rest) || LEA_FACTORS.contains(&rest);
            if factor % first == 0 && (rest == 1 || (may_take_two && rest_is_cheap)) {
                let src = self.reg(value, ty);
                self.multiply_by_lea(size, dst, src, first);
                if is_power_of_two(rest) {
                    self.shift(ShiftOp::Shl, size, dst, rest.ilog2());
                } else if rest != 1 {
                    self.multiply_by_lea(size, dst, dst, rest);
                }
                return;
            }
        }

        for excess in [0, 1, -1] {
            let power = factor.wrapping_sub(excess);
            if is_power_of_two(power) && (excess == 0 || may_take_two) {
                let src = self.reg(value, ty);
                self.build.copy(dst, src);
                self.shift(ShiftOp::Shl, size, dst, power.ilog2());
                match excess {
                    1 => self.alu(AluOp::Add, size, dst, src),
                    -1 => self.alu(AluOp::Sub, size, dst, src),
                    _ => {}
                }
                return;
            }
        }

        let src = self.reg_mem(value, ty);
        self.emit(Inst::MulImm {
            size,
            dst,
            src,
            factor,
        });
    }

    fn multiply_by_lea(&mut self, size: Size, dst: Reg, src: Reg, factor: i32) {
        let src = Mem::at(src, 0).indexed(src, factor as u8 - 1);
        self.emit(Inst::Lea { size, dst, src });
    }
}
