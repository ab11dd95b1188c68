//! Integers of up to 128 bits, as pairs of 64-bit halves. Only division is a call.

use super::Lowering;
use super::arithmetic::{integer_cond, integer_op};
use super::convert::{I128_TYPE, U128_TYPE};
use super::value::{Halves, Rvalue};
use crate::tree::BinaryOp;
use crate::types::Type;
use limpide_ir::BinaryOp::{Add, And, Mul, Or, SDiv, SShr, Shl, Sub, UDiv, UMulHigh, UShr, Xor};
use limpide_ir::Type::{I32, I64};
use limpide_ir::{self as ir, Cond, Operand, Test};

impl Lowering<'_> {
    /// An `I64` as a wide integer.
    pub(super) fn widened(&mut self, low: Operand, signed: bool) -> Halves {
        Halves {
            low,
            high: if signed {
                self.code.binary_with(SShr, I64, low, 63)
            } else {
                Operand::Int(0)
            },
        }
    }

    /// The result has all 128 bits, whatever the type.
    pub(super) fn wide_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Halves,
        right: Halves,
    ) -> Rvalue {
        let signed = self.repr(ty).signed;
        let op = integer_op(op, signed);
        Rvalue::Wide(match op {
            And | Or | Xor => self.halfwise(op, left, right),
            Add | Sub => {
                let Halves { low, high } = self.halfwise(op, left, right);
                let (left, right) = if op == Add {
                    (low, right.low)
                } else {
                    (left.low, right.low)
                };
                let carry = self.code.compare(Test {
                    cond: Cond::ULt,
                    ty: I64,
                    left,
                    right,
                });
                let carry = self.code.resize(carry, I32, I64, false);
                Halves {
                    low,
                    high: self.code.binary(op, I64, high, carry),
                }
            }
            Mul if self.is_sign_extension(left) && self.is_sign_extension(right) => Halves {
                low: self.code.binary(Mul, I64, left.low, right.low),
                high: self
                    .code
                    .binary(ir::BinaryOp::SMulHigh, I64, left.low, right.low),
            },
            Mul => {
                let low = self.code.binary(Mul, I64, left.low, right.low);
                let mut high = self.code.binary(UMulHigh, I64, left.low, right.low);
                for (upper, lower) in [(left.high, right.low), (right.high, left.low)] {
                    let cross = self.code.binary(Mul, I64, upper, lower);
                    high = self.code.binary(Add, I64, high, cross);
                }
                Halves { low, high }
            }
            Shl | UShr | SShr => self.wide_shift(op, left, right.low),
            SDiv | UDiv => {
                let (name, ty) = if signed {
                    ("__divti3", I128_TYPE)
                } else {
                    ("__udivti3", U128_TYPE)
                };
                return self.call_runtime(
                    name,
                    &[(Rvalue::Wide(left), ty), (Rvalue::Wide(right), ty)],
                    ty,
                );
            }
            // By way of the quotient: Debian builds WebAssembly's remainder functions with canaries that wasi-libc lacks.
            _ => {
                let quotient = self.wide_binary(BinaryOp::Div, ty, left, right).halves();
                let product = self
                    .wide_binary(BinaryOp::Mul, ty, quotient, right)
                    .halves();
                return self.wide_binary(BinaryOp::Sub, ty, left, product);
            }
        })
    }

    /// Whether a value has just been widened from a signed one.
    fn is_sign_extension(&self, value: Halves) -> bool {
        /// How many instructions back the widening is looked for.
        const MAX_DISTANCE: usize = 24;
        if let (Operand::Int(low), Operand::Int(high)) = (value.low, value.high) {
            return high == low >> 63;
        }
        let func = &self.code.func;
        let recent = self
            .code
            .current()
            .into_iter()
            .flat_map(|block| func.insts_backwards(block));
        for inst in recent.take(MAX_DISTANCE).map(|id| &func[id]) {
            if let ir::Inst::Binary {
                dst,
                op: SShr,
                left,
                right: Operand::Int(63),
                ..
            } = *inst
                && value.high == dst.into()
            {
                return left == value.low;
            }
            let mut reassigns = false;
            inst.for_each_result(|&var| reassigns |= [value.low, value.high].contains(&var.into()));
            if reassigns {
                break;
            }
        }
        false
    }

    fn halfwise(&mut self, op: ir::BinaryOp, left: Halves, right: Halves) -> Halves {
        Halves {
            low: self.code.binary(op, I64, left.low, right.low),
            high: self.code.binary(op, I64, left.high, right.high),
        }
    }

    /// Bits move out of one half, the `giver`, into the other.
    fn wide_shift(&mut self, op: ir::BinaryOp, value: Halves, count: Operand) -> Halves {
        let (giver, taker, forward, backward) = if op == Shl {
            (value.low, value.high, Shl, UShr)
        } else {
            (value.high, value.low, UShr, Shl)
        };
        let within = self.code.binary_with(And, I64, count, 63);
        let kept = self.code.binary(op, I64, giver, within);
        let emptied = |this: &mut Self| {
            if op == SShr {
                this.code.binary_with(SShr, I64, giver, 63)
            } else {
                Operand::Int(0)
            }
        };
        let joined = |this: &mut Self| {
            let given = match within {
                Operand::Int(0) => Operand::Int(0),
                Operand::Int(count) => this.code.binary_with(backward, I64, giver, 64 - count),
                // In two steps, since a count of zero would need a shift by 64.
                _ => {
                    let once = this.code.binary_with(backward, I64, giver, 1);
                    let rest = this.code.binary_with(Xor, I64, within, 63);
                    this.code.binary(backward, I64, once, rest)
                }
            };
            let own = this.code.binary(forward, I64, taker, within);
            this.code.binary(Or, I64, own, given)
        };
        let (giver, taker) = match self.code.binary_with(And, I64, count, 64) {
            Operand::Int(0) => (kept, joined(self)),
            Operand::Int(_) => (emptied(self), kept),
            crosses => {
                let crosses = Test::nonzero(I64, crosses);
                let emptied = emptied(self);
                let joined = joined(self);
                (
                    self.code.select(I64, crosses, emptied, kept),
                    self.code.select(I64, crosses, kept, joined),
                )
            }
        };
        if op == Shl {
            Halves {
                low: giver,
                high: taker,
            }
        } else {
            Halves {
                low: taker,
                high: giver,
            }
        }
    }

    pub(super) fn wide_compare(
        &mut self,
        op: BinaryOp,
        signed: bool,
        left: Halves,
        right: Halves,
    ) -> Test {
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            let Halves { low, high } = self.halfwise(Xor, left, right);
            let differences = self.code.binary(Or, I64, low, high);
            return Test {
                cond: integer_cond(op, false),
                ..Test::nonzero(I64, differences)
            };
        }
        let by_low = self.code.compare(Test {
            cond: integer_cond(op, false),
            ty: I64,
            left: left.low,
            right: right.low,
        });
        let highs = Test {
            cond: Cond::Eq,
            ty: I64,
            left: left.high,
            right: right.high,
        };
        let by_high = self.code.compare(Test {
            cond: integer_cond(op, signed),
            ..highs
        });
        Test::nonzero(I32, self.code.select(I32, highs, by_low, by_high))
    }
}
