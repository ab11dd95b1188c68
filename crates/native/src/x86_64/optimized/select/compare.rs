//! Comparisons, and the values that depend on them.

use super::arithmetic::fitness;
use super::{Selector, immediate};
use crate::machine::patterns::ComparePatterns;
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Cc, RegImm, RegMem, Size};
use crate::x86_64::optimized::op::{Condition, Op};
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::x86::Opcode;
use limpide_ir::{self as ir, BinaryOp, Cond, Conversion, Operand, Select, Test, Type};

/// The narrow integer that an operand was loaded or extended from.
#[derive(Clone, Copy)]
struct NarrowSource {
    value: Operand,
    ty: Type,
    is_signed: bool,
}

/// One bit of a word, by its number.
struct WordBit {
    word: Operand,
    bit: Operand,
}

impl ComparePatterns for Selector<'_> {
    fn materialize_test(&mut self, dst: Reg, test: Test) {
        if matches!(test.cond, Cond::FEq | Cond::FNe) {
            self.compare(test);
            return sequences::float_condition(self, test.cond, dst);
        }
        // `set` writes one byte. The rest is cleared first, since that changes the flags.
        self.emit(Inst::Zero { dst });
        let Condition::Flags(cc) = self.compare(test) else {
            unreachable!("only float equality takes two flags")
        };
        self.build.emit(Op::SetCleared { cc, dst });
    }

    fn choose(&mut self, dst: Reg, ty: Type, select: &Select) {
        let Select {
            test,
            mut then,
            mut otherwise,
            ..
        } = *select;
        if let Some(op) = min_or_max(select, ty) {
            return self.float_binary(op, dst, ty, then, otherwise);
        }
        // The result starts as `otherwise`, and `then` is moved over it if the condition holds.
        let mut condition = self.compare(test);
        let swaps = match condition {
            // A constant can be written straight into the result, but not be moved there conditionally.
            Condition::Flags(_) if then.as_var().is_none() && !self.build.dies_here(otherwise) => {
                true
            }
            Condition::Flags(_) => {
                self.fitness_to_overwrite(then, ty)
                    > self
                        .fitness_to_overwrite(otherwise, ty)
                        .max(fitness::LOADED)
            }
            // Two conditional moves can say "or", but not "and".
            Condition::FloatEqual => true,
            Condition::FloatUnequal => false,
        };
        if swaps {
            condition = condition.negated();
            std::mem::swap(&mut then, &mut otherwise);
        }
        let src = if ty.is_int() {
            self.reg_mem(then, ty)
        } else {
            self.reg(then, ty).into()
        };
        self.put(dst, otherwise, ty);
        match condition {
            Condition::Flags(cc) => self.move_if(cc, ty, dst, src),
            Condition::FloatUnequal => {
                self.move_if(Cc::Ne, ty, dst, src);
                self.move_if(Cc::P, ty, dst, src);
            }
            Condition::FloatEqual => unreachable!("it has been negated"),
        }
    }

    fn branch(&mut self, test: Test) {
        let condition = self.compare(test);
        self.build.emit(Op::Branch(condition));
    }

    fn compare_for_exceptions(&mut self, test: Test) {
        self.compare(test);
    }
}

impl Selector<'_> {
    /// Sets the flags.
    fn compare(&mut self, test: Test) -> Condition {
        if !test.cond.is_float() {
            return Condition::Flags(self.compare_integers(test));
        }
        let test = if sequences::must_swap(test.cond) {
            test.swapped()
        } else {
            test
        };
        let left = self.reg(test.left, test.ty);
        let right = self.reg_mem(test.right, test.ty);
        self.sse(sequences::float_comparison(test.cond, test.ty), left, right);
        match test.cond {
            Cond::FEq => Condition::FloatEqual,
            Cond::FNe => Condition::FloatUnequal,
            cond => Condition::Flags(Cc::of(cond)),
        }
    }

    fn compare_integers(&mut self, test: Test) -> Cc {
        if let Some(cc) = self.try_machine_test(test) {
            return cc;
        }
        let is_loaded = |operand| self.build.foldable_load(operand).is_some();
        // A constant can only be the second operand, and memory is compared with one as the first.
        let swaps =
            test.left.as_int().is_some() || (is_loaded(test.right) && !is_loaded(test.left));
        let test = if swaps { test.swapped() } else { test };
        let Test {
            cond,
            ty,
            left,
            right,
        } = test;
        if let (Cond::Eq | Cond::Ne, Operand::Int(0)) = (cond, right)
            && let Some([value, mask]) = self.build.sole_binary(left, BinaryOp::And)
        {
            let is_set = self.test_bits(ty, value, mask);
            return if cond == Cond::Ne {
                is_set
            } else {
                is_set.negated()
            };
        }
        if let Some(narrow) = self.narrow_source(test) {
            return self.compare_narrow(test, narrow);
        }
        // Small values are compared at 32 bits, which is shorter, and is the width at which they were likely computed.
        let is_small = ty == Type::I64 && self.bits(left, ty).max(self.bits(right, ty)) < 32;
        let size = if is_small { Size::S32 } else { Size::of(ty) };
        if let Some(dst) = self.folded_load(left, ty) {
            let src = self.reg_imm(right, ty);
            self.emit(Inst::AluMem {
                op: AluOp::Cmp,
                size,
                dst,
                src,
            });
        } else {
            let dst = self.reg(left, ty);
            let src = self.reg_mem_imm(right, ty);
            self.alu(AluOp::Cmp, size, dst, src);
        }
        // The sign alone can also be taken from the operation before, without comparing at all.
        match (cond, right) {
            (Cond::SLt, Operand::Int(0)) => Cc::S,
            (Cond::SGe, Operand::Int(0)) => Cc::Ns,
            _ => Cc::of(cond),
        }
    }

    /// What the left operand was extended from, if the right one fits that type too.
    fn narrow_source(&self, test: Test) -> Option<NarrowSource> {
        let source = match *self.build.sole_definition(test.left)? {
            ir::Inst::Load { .. } => {
                let access = self.build.foldable_load(test.left)?.access;
                NarrowSource {
                    value: test.left,
                    ty: access.ty,
                    is_signed: access.signed,
                }
            }
            ir::Inst::Convert {
                op: op @ (Conversion::ZeroExtend | Conversion::SignExtend),
                from,
                value,
                ..
            } => NarrowSource {
                value,
                ty: from,
                is_signed: op == Conversion::SignExtend,
            },
            _ => return None,
        };
        let fits = match test.right {
            Operand::Int(value) if source.is_signed => source.ty.signed(value) == value,
            right => self.bits(right, test.ty) + u32::from(source.is_signed) <= source.ty.bits(),
        };
        (source.ty != test.ty && fits).then_some(source)
    }

    /// Compares at the narrow type, without extending.
    fn compare_narrow(&mut self, test: Test, narrow: NarrowSource) -> Cc {
        let src = match test.right {
            Operand::Int(value) => RegImm::Imm(narrow.ty.signed(value) as i32),
            right => self.reg(right, test.ty).into(),
        };
        let size = Size::of(narrow.ty);
        if let Some(load) = self.build.foldable_load(test.left) {
            let dst = self.address(load.address);
            self.emit(Inst::AluMem {
                op: AluOp::Cmp,
                size,
                dst,
                src,
            });
        } else {
            let dst = self.reg(narrow.value, Type::I64);
            self.alu(AluOp::Cmp, size, dst, src);
        }
        Cc::of(if narrow.is_signed {
            test.cond
        } else {
            test.cond.unsigned()
        })
    }

    /// Gives the condition under which `value & mask` is not zero.
    fn test_bits(&mut self, ty: Type, value: Operand, mask: Operand) -> Cc {
        let single = self
            .single_bit(ty, value, mask)
            .or_else(|| self.single_bit(ty, mask, value));
        if let Some(WordBit { word, bit }) = single {
            let word = self.reg(word, ty);
            let bit = self.reg_imm(self.shift_count(bit, ty), ty);
            self.emit(Inst::BitTest {
                size: Size::of(ty),
                word,
                bit,
            });
            return Cc::B;
        }
        let load = self.build.foldable_load(value);
        let known_mask = mask.as_int().map(|mask| ty.unsigned(mask));
        // If one byte of memory holds all the bits, only that is read.
        if let (Some(load), Some(mask @ 1..)) = (load, known_mask) {
            let byte = mask.trailing_zeros() / 8;
            let in_byte = mask >> (8 * byte);
            if in_byte <= 0xff
                && byte < load.access.ty.bytes()
                && let Some(address) = load.address.displaced(byte.into())
            {
                let left = self.address(address).into();
                let right = RegImm::Imm(in_byte as i8 as i32);
                self.emit(Inst::Test {
                    size: Size::S8,
                    left,
                    right,
                });
                return Cc::Ne;
            }
        }
        let inst = match known_mask {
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
                // Only the first operand can be memory, and only the second a constant.
                let mut left = value;
                let mut right = mask;
                if load.is_none() && immediate(mask, ty).is_none() {
                    std::mem::swap(&mut left, &mut right);
                }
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
    fn single_bit(&self, ty: Type, value: Operand, mask: Operand) -> Option<WordBit> {
        if let Some(&ir::Inst::Binary {
            op,
            left,
            right: bit @ Operand::Var(_),
            ..
        }) = self.build.sole_definition(value)
        {
            // (word >> bit) & 1
            if matches!(op, BinaryOp::UShr | BinaryOp::SShr) && mask == Operand::Int(1) {
                return Some(WordBit { word: left, bit });
            }
            // (1 << bit) & word
            if op == BinaryOp::Shl && left == Operand::Int(1) {
                return Some(WordBit { word: mask, bit });
            }
        }
        // No immediate can hold a bit of the upper half.
        let mask = mask.as_int()?;
        let is_one_high_bit =
            ty == Type::I64 && mask.count_ones() == 1 && mask.trailing_zeros() >= 32;
        let bit = Operand::Int(mask.trailing_zeros().into());
        is_one_high_bit.then_some(WordBit { word: value, bit })
    }

    fn move_if(&mut self, cc: Cc, ty: Type, dst: Reg, src: RegMem) {
        match src {
            RegMem::Reg(src) if !ty.is_int() => self.build.emit(Op::MoveIf { cc, ty, dst, src }),
            _ => self.emit(Inst::Cmov {
                cc,
                size: Size::of(ty),
                dst,
                src,
            }),
        }
    }
}

/// `minsd` is exactly `a < b ? a : b`, for NaN and zeros too, and `maxsd` is `a > b ? a : b`.
fn min_or_max(select: &Select, ty: Type) -> Option<Opcode> {
    let mut test = select.test;
    if test.left != select.then {
        test = test.swapped();
    }
    if test.left != select.then || test.right != select.otherwise || test.ty != ty {
        return None;
    }
    match (test.cond, ty) {
        (Cond::FLt, Type::F32) => Some(Opcode::Minss),
        (Cond::FLt, Type::F64) => Some(Opcode::Minsd),
        (Cond::FGt, Type::F32) => Some(Opcode::Maxss),
        (Cond::FGt, Type::F64) => Some(Opcode::Maxsd),
        _ => None,
    }
}
