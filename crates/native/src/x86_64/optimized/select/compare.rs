//! Comparisons, and the values that depend on them.

use super::{Selector, immediate};
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Cc, RegImm, RegMem, Size};
use crate::x86_64::optimized::op::{Condition, Op};
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::sse::SseOp;
use limpide_ir::{self as ir, BinaryOp, Cond, Conversion, Operand, Select, Test, Type, Var};

impl Selector<'_, '_> {
    /// Sets the flags.
    pub(super) fn compare(&mut self, test: Test) -> Condition {
        if !test.cond.is_float() {
            return Condition::Flags(self.compare_integers(test));
        }
        let test = if sequences::must_swap(test.cond) {
            test.swapped()
        } else {
            test
        };
        let (left, right) = (
            self.reg(test.left, test.ty),
            self.reg_mem(test.right, test.ty),
        );
        self.sse(sequences::float_comparison(test.cond, test.ty), left, right);
        match test.cond {
            Cond::FEq => Condition::FloatEqual,
            Cond::FNe => Condition::FloatUnequal,
            cond => Condition::Flags(Cc::of(cond)),
        }
    }

    fn compare_integers(&mut self, test: Test) -> Cc {
        let is_loaded = |operand| self.build.sinkable_load(operand).is_some();
        let swaps = test.left.as_int().is_some() || is_loaded(test.right) && !is_loaded(test.left);
        let test @ Test {
            cond,
            ty,
            left,
            right,
        } = if swaps { test.swapped() } else { test };
        if let (Cond::Eq | Cond::Ne, Operand::Int(0)) = (cond, right)
            && let Some(&ir::Inst::Binary {
                op: BinaryOp::And,
                left,
                right,
                ..
            }) = self.build.sole_definition(left)
        {
            let is_set = self.test_bits(ty, left, right);
            return if cond == Cond::Ne {
                is_set
            } else {
                is_set.negated()
            };
        }
        if let Some(cc) = self.compare_narrow(test) {
            return cc;
        }
        // Small values are compared at 32 bits, which is shorter, and is the width at which they were likely computed.
        let is_small = ty == Type::I64 && self.bits(left, ty).max(self.bits(right, ty)) < 32;
        let size = if is_small { Size::S32 } else { Size::of(ty) };
        if let Some(dst) = self.sunk_load(left, ty) {
            let src = self.reg_imm(right, ty);
            self.emit(Inst::AluMem {
                op: AluOp::Cmp,
                size,
                dst,
                src,
            });
        } else {
            let (dst, src) = (self.reg(left, ty), self.reg_mem_imm(right, ty));
            self.alu(AluOp::Cmp, size, dst, src);
        }
        // The sign alone can also be taken from the operation before, without comparing at all.
        match (cond, right) {
            (Cond::SLt, Operand::Int(0)) => Cc::S,
            (Cond::SGe, Operand::Int(0)) => Cc::Ns,
            _ => Cc::of(cond),
        }
    }

    /// Compares what the left operand was extended from, if the right one fits that type too.
    fn compare_narrow(
        &mut self,
        Test {
            cond,
            ty,
            left,
            right,
        }: Test,
    ) -> Option<Cc> {
        let load = self.build.sinkable_load(left);
        let (narrow, signed, source) = match (load, self.build.sole_definition(left)?) {
            (Some((_, access)), _) => (access.ty, access.signed, left),
            (
                _,
                &ir::Inst::Convert {
                    op: op @ (Conversion::ZeroExtend | Conversion::SignExtend),
                    from,
                    value,
                    ..
                },
            ) => (from, op == Conversion::SignExtend, value),
            _ => return None,
        };
        let fits = match right {
            Operand::Int(value) if signed => narrow.signed(value) == value,
            _ => self.bits(right, ty) + u32::from(signed) <= narrow.bits(),
        };
        if narrow == ty || !fits {
            return None;
        }
        let src = right.as_int().map_or_else(
            || self.reg(right, ty).into(),
            |value| RegImm::Imm(narrow.signed(value) as i32),
        );
        let size = Size::of(narrow);
        if let Some((address, _)) = load {
            let dst = self.address(address);
            self.emit(Inst::AluMem {
                op: AluOp::Cmp,
                size,
                dst,
                src,
            });
        } else {
            let dst = self.reg(source, Type::I64);
            self.alu(AluOp::Cmp, size, dst, src);
        }
        Some(Cc::of(if signed { cond } else { cond.unsigned() }))
    }

    /// Gives the condition under which `value & mask` is not zero.
    fn test_bits(&mut self, ty: Type, value: Operand, mask: Operand) -> Cc {
        if let Some((word, bit)) = self
            .single_bit(ty, value, mask)
            .or_else(|| self.single_bit(ty, mask, value))
        {
            let (word, bit) = (
                self.reg(word, ty),
                self.reg_imm(self.shift_count(bit, ty), ty),
            );
            self.emit(Inst::BitTest {
                size: Size::of(ty),
                word,
                bit,
            });
            return Cc::B;
        }
        let load = self.build.sinkable_load(value);
        let inst = match mask.as_int().map(|mask| ty.unsigned(mask)) {
            // Only the byte that holds the bits need be read.
            Some(mask @ 1..)
                if let (Some((address, access)), byte) = (load, mask.trailing_zeros() / 8)
                    && mask >> (8 * byte) <= 0xff
                    && byte < access.ty.bytes()
                    && let Some(address) = address.displaced(byte.into()) =>
            {
                let right = RegImm::Imm((mask >> (8 * byte)) as i8 as i32);
                Inst::Test {
                    size: Size::S8,
                    left: self.address(address).into(),
                    right,
                }
            }
            Some(mask @ ..=0xff) => Inst::Test {
                size: Size::S8,
                left: self.reg(value, ty).into(),
                right: RegImm::Imm(mask as i8 as i32),
            },
            Some(mask @ ..=0xffff_ffff) => Inst::Test {
                size: Size::S32,
                left: self.reg_mem(value, ty),
                right: RegImm::Imm(mask as i32),
            },
            _ => {
                let (left, right) = if load.is_none() && immediate(mask, ty).is_none() {
                    (mask, value)
                } else {
                    (value, mask)
                };
                Inst::Test {
                    size: Size::of(ty),
                    left: self.reg_mem(left, ty),
                    right: self.reg_imm(right, ty),
                }
            }
        };
        self.emit(inst);
        Cc::Ne
    }

    /// The word and the number of the one bit that `value & mask` picks, where `test` cannot do as well.
    fn single_bit(&self, ty: Type, value: Operand, mask: Operand) -> Option<(Operand, Operand)> {
        match (self.build.sole_definition(value), mask) {
            (
                Some(&ir::Inst::Binary {
                    op: BinaryOp::UShr | BinaryOp::SShr,
                    left,
                    right: bit @ Operand::Var(_),
                    ..
                }),
                Operand::Int(1),
            ) => Some((left, bit)),
            (
                Some(&ir::Inst::Binary {
                    op: BinaryOp::Shl,
                    left: Operand::Int(1),
                    right: bit @ Operand::Var(_),
                    ..
                }),
                _,
            ) => Some((mask, bit)),
            (_, Operand::Int(mask))
                if ty == Type::I64 && mask.count_ones() == 1 && mask.trailing_zeros() >= 32 =>
            {
                Some((value, Operand::Int(mask.trailing_zeros().into())))
            }
            _ => None,
        }
    }

    pub(super) fn materialize_test(&mut self, dst: Var, test: Test) {
        let dst = self.build.var(dst);
        if matches!(test.cond, Cond::FEq | Cond::FNe) {
            self.compare(test);
            return sequences::float_condition(self, test.cond, dst);
        }
        self.emit(Inst::Zero { dst });
        let Condition::Flags(cc) = self.compare(test) else {
            unreachable!("only float equality takes two flags")
        };
        self.build.emit(Op::SetCleared { cc, dst });
    }

    pub(super) fn choose(
        &mut self,
        &Select {
            dst,
            test,
            then,
            otherwise,
        }: &Select,
    ) {
        let (ty, dst) = (self.build.func.type_of(dst), self.build.var(dst));
        if self.choose_extreme(dst, ty, test, then, otherwise) {
            return;
        }
        let (mut condition, mut then, mut otherwise) = (self.compare(test), then, otherwise);
        let swaps = match condition {
            // A constant can be written straight into the result, but not be moved there conditionally.
            Condition::Flags(_) if then.as_var().is_none() && !self.build.dies_here(otherwise) => {
                true
            }
            Condition::Flags(_) => {
                self.fitness_to_overwrite(then, ty)
                    > self.fitness_to_overwrite(otherwise, ty).max(2)
            }
            Condition::FloatEqual => true,
            Condition::FloatUnequal => false,
        };
        if swaps {
            (condition, then, otherwise) = (condition.negated(), otherwise, then);
        }
        let src = if ty.is_int() {
            self.reg_mem(then, ty)
        } else {
            self.reg(then, ty).into()
        };
        self.put(dst, otherwise, ty);
        match condition {
            Condition::Flags(cc) => self.move_if(cc, ty, dst, src),
            _ => [Cc::Ne, Cc::P]
                .into_iter()
                .for_each(|cc| self.move_if(cc, ty, dst, src)),
        }
    }

    fn move_if(&mut self, cc: Cc, ty: Type, dst: Reg, src: RegMem) {
        match src {
            RegMem::Reg(src) if !ty.is_int() => self.build.emit(Op::MoveIf { cc, dst, src }),
            _ => self.emit(Inst::Cmov {
                cc,
                size: Size::of(ty),
                dst,
                src,
            }),
        }
    }

    /// `minsd` is exactly `a < b ? a : b`, for NaN and zeros too, and `maxsd` is `a > b ? a : b`.
    fn choose_extreme(
        &mut self,
        dst: Reg,
        ty: Type,
        test: Test,
        then: Operand,
        otherwise: Operand,
    ) -> bool {
        let test = if test.left == then {
            test
        } else {
            test.swapped()
        };
        let op = match (test.cond, ty) {
            _ if (test.left, test.right, test.ty) != (then, otherwise, ty) => return false,
            (Cond::FLt, Type::F32) => SseOp::Minss,
            (Cond::FLt, Type::F64) => SseOp::Minsd,
            (Cond::FGt, Type::F32) => SseOp::Maxss,
            (Cond::FGt, Type::F64) => SseOp::Maxsd,
            _ => return false,
        };
        let src = self.reg_mem(otherwise, ty);
        self.put(dst, then, ty);
        self.sse(op, dst, src);
        true
    }
}
