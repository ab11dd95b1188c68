//! Rules for comparisons, and for the selects and branches that hold them.

use super::ComputedBy::*;
use super::Rewrite::*;
use super::arithmetic::offsets_in_one_object;
use super::{Fired, Rewriter, rank};
use limpide_analysis::{Range, Relation};
use limpide_ir::BinaryOp::*;
use limpide_ir::Cond::*;
use limpide_ir::Conversion::{AddressToInteger, IntegerToAddress, SignExtend, ZeroExtend};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{Block, Cond, Conversion, Hint, Inst, Linkage, Test, Type, UnaryOp, Var, fold};

/// What a test comes to.
enum SimplerTest {
    Known(bool),
    /// It holds exactly when this one does.
    Same(Test),
    /// It holds exactly when this one does not. Needed for float orderings, which have no negation.
    Opposite(Test),
}

use SimplerTest::*;

/// The test that holds exactly when `test` gives the answer `sense`.
fn holds_if(test: Test, sense: bool) -> SimplerTest {
    if sense {
        Same(test)
    } else {
        test.negated().map_or(Opposite(test), Same)
    }
}

/// The condition that compares two narrow values as `cond` compares their extensions.
fn before_extension(cond: Cond, extension: Conversion) -> Cond {
    if extension == SignExtend {
        cond
    } else {
        cond.unsigned()
    }
}

impl Rewriter<'_> {
    pub(super) fn compare(&mut self, test: Test) -> Fired {
        let is_flag = test.ty == Type::I32 && self.range(test.left, test.ty).bits == 1;
        match self.test(test) {
            Some((rule, Known(holds))) => Some((rule, Use(Int(holds.into())))),
            Some((rule, Same(test))) => Some((rule, Compare(test))),
            _ if is_flag && test.cond == Ne && test.right == Int(0) => {
                Some(("already-a-flag", Use(test.left)))
            }
            _ => None,
        }
    }

    pub(super) fn branch(
        &mut self,
        test: Test,
        then: Block,
        otherwise: Block,
        hint: Hint,
    ) -> Fired {
        let (rule, outcome) = self.test(test)?;
        let inst = match outcome {
            Known(holds) => Inst::Jump(if holds { then } else { otherwise }),
            Same(test) => Inst::Branch {
                test,
                then,
                otherwise,
                hint,
            },
            Opposite(test) => Inst::Branch {
                test,
                then: otherwise,
                otherwise: then,
                hint: hint.negated(),
            },
        };
        Some((rule, Become(inst)))
    }

    pub(super) fn select(
        &mut self,
        dst: Var,
        test: Test,
        then: Operand,
        otherwise: Operand,
    ) -> Fired {
        let is_int = self.func.type_of(dst) == Type::I32;
        let compares_arms = [test.left, test.right] == [then, otherwise]
            || [test.right, test.left] == [then, otherwise];
        Some(match (self.test(test), then, otherwise) {
            (Some((rule, Known(holds))), ..) => (rule, Use(if holds { then } else { otherwise })),
            (Some((rule, Same(test))), ..) => (rule, Choose(test, then, otherwise)),
            (Some((rule, Opposite(test))), ..) => (rule, Choose(test, otherwise, then)),
            _ if then == otherwise => ("same-arms", Use(then)),
            (_, only, Operand::Undefined) | (_, Operand::Undefined, only) => {
                ("undefined", Use(only))
            }
            (_, Int(1), Int(0)) if is_int => ("select-to-flag", Compare(test)),
            (_, Int(0), Int(1)) if is_int => ("select-to-flag", Compare(test.negated()?)),
            // Equal addresses may belong to different objects.
            _ if test.ty == self.module.target.pointer() => return None,
            _ if compares_arms && test.cond == Eq => ("arms-equal", Use(otherwise)),
            _ if compares_arms && test.cond == Ne => ("arms-equal", Use(then)),
            _ => return None,
        })
    }

    fn test(&mut self, test: Test) -> Fired<SimplerTest> {
        let Test {
            cond,
            ty,
            left,
            right,
        } = test;
        let zero = Operand::from_bits(ty, 0);
        let relation = || Relation::between(self.range(left, ty), self.range(right, ty), ty);
        Some(match (left, right) {
            _ if let Some(holds) = self.float.fold_test(test) => ("fold", Known(holds)),
            (Operand::Undefined, _) => ("undefined", Same(Test { left: zero, ..test })),
            (_, Operand::Undefined) => {
                let right = zero;
                ("undefined", Same(Test { right, ..test }))
            }
            _ if rank(left) > rank(right) => ("commute", Same(test.swapped())),
            // A quiet comparison differs from the plain one only in the exception that it does not raise.
            _ if cond.plain() != cond && !self.float.minds_exceptions() => {
                let cond = cond.plain();
                ("nobody-listens", Same(Test { cond, ..test }))
            }
            _ if cond.is_float() => return None,
            _ if left == right => (
                "compare-with-itself",
                Known(Relation::of(Eq)?.decides(cond)?),
            ),
            _ if let Some(holds) = relation().decides(cond) => ("decided-by-range", Known(holds)),
            _ if let Some((a @ 0.., b @ 0..)) = offsets_in_one_object(left, right) => {
                let left = Int(a);
                let right = Int(b);
                (
                    "compare-offsets",
                    Same(Test {
                        left,
                        right,
                        ..test
                    }),
                )
            }
            (_, Int(constant)) => return self.test_with_constant(test, constant),
            _ => return self.test_of_values(test),
        })
    }

    /// A test of something that has only two possible values becomes the test that chose between them.
    fn test_of_choice(&self, test: Test) -> Fired<SimplerTest> {
        let holds_for = |left: Operand| fold::test(Test { left, ..test });
        match self.definitions.inst(self.func, test.left)? {
            &Inst::Compare { test: inner, .. } => {
                let if_true = holds_for(Int(1))?;
                let if_false = holds_for(Int(0))?;
                if if_true == if_false || !self.may_redo(test.left) {
                    return None;
                }
                Some(("test-a-flag", holds_if(inner, if_true)))
            }
            Inst::Select(select) => {
                let if_true = holds_for(select.then)?;
                let if_false = holds_for(select.otherwise)?;
                if !self.may_redo(test.left) {
                    return None;
                }
                let simpler = if if_true == if_false {
                    Known(if_true)
                } else {
                    holds_if(select.test, if_true)
                };
                Some(("test-a-select", simpler))
            }
            _ => None,
        }
    }

    fn test_with_constant(&mut self, test: Test, c: i64) -> Fired<SimplerTest> {
        if let Some(fired) = self.test_of_choice(test) {
            return Some(fired);
        }
        let Test { cond, ty, left, .. } = test;
        let against = |cond, left, right| {
            Same(Test {
                cond,
                ty,
                left,
                right,
            })
        };
        let range = self.range(left, ty);
        let is_only_use = self.is_single_use(left);
        Some(match (cond, self.computed_by(left), c) {
            (Eq | Ne, _, 0) if self.is_never_null(left) => {
                ("address-is-not-null", Known(cond == Ne))
            }
            (_, Conv(IntegerToAddress, _, x), _) | (Eq | Ne, Conv(AddressToInteger, _, x), 0) => {
                ("compare-unconverted", against(cond, x, Int(c)))
            }
            (ULt, _, 1) | (ULe, _, 0) => ("below-one", against(Eq, left, Int(0))),
            (UGe, _, 1) | (UGt, _, 0) => ("above-zero", against(Ne, left, Int(0))),
            (Eq | Ne, ..) if range.bits.is_power_of_two() && range.bits == ty.unsigned(c) => {
                ("only-bit", against(cond.negated()?, left, Int(0)))
            }
            (Eq | Ne, Op(Sub | Xor, x, y), 0) if is_only_use => {
                ("zero-difference", against(cond, x, y))
            }
            (Eq | Ne, Op(Add, x, Int(d)), _) if is_only_use => (
                "move-term",
                against(cond, x, Operand::int(ty, c.wrapping_sub(d))),
            ),
            (Eq | Ne, Op(Xor, x, Int(d)), _) if is_only_use => {
                ("move-mask", against(cond, x, Int(c ^ d)))
            }
            (Eq | Ne, Un(UnaryOp::Neg, x), 0) => ("zero-negation", against(cond, x, Int(0))),
            // `(x >> 3) & 1` is zero when `x & 8` is. The new mask must fit an immediate.
            (Eq | Ne, Op(And, shifted, Int(mask)), 0)
                if is_only_use
                    && let Op(UShr, x, Int(count @ 0..31)) = self.computed_by(shifted)
                    && (0..1 << (31 - count)).contains(&mask)
                    && count < ty.bits().into()
                    && self.is_single_use(shifted) =>
            {
                let bits = self.emit(And, ty, x, Operand::int(ty, mask << count));
                ("test-bits-in-place", against(cond, bits, Int(0)))
            }
            (_, Conv(op @ (SignExtend | ZeroExtend), from, x), _) if self.has_type(x, from) => {
                let fits = Range::extended(from, op == SignExtend, ty).contains(c);
                if !fits || !is_only_use {
                    return None;
                }
                let narrow = Test {
                    cond: before_extension(cond, op),
                    ty: from,
                    left: x,
                    right: Operand::int(from, c),
                };
                ("compare-before-extension", Same(narrow))
            }
            _ => return None,
        })
    }

    fn test_of_values(&mut self, test: Test) -> Fired<SimplerTest> {
        let Test {
            cond, left, right, ..
        } = test;
        let is_only_use = self.is_single_use(left) && self.is_single_use(right);
        Some(match (self.computed_by(left), self.computed_by(right)) {
            (Conv(op @ (SignExtend | ZeroExtend), ty, x), Conv(other, other_ty, y))
                if is_only_use
                    && (op, ty) == (other, other_ty)
                    && self.has_type(x, ty)
                    && self.has_type(y, ty) =>
            {
                let narrow = Test {
                    cond: before_extension(cond, op),
                    ty,
                    left: x,
                    right: y,
                };
                ("compare-before-extensions", Same(narrow))
            }
            (Op(Add, x, y), _) if matches!(cond, Eq | Ne) && x == right => (
                "compare-own-sum",
                Same(Test {
                    left: y,
                    right: Int(0),
                    ..test
                }),
            ),
            _ => return None,
        })
    }

    fn is_never_null(&self, value: Operand) -> bool {
        match value {
            Operand::Slot(..) => true,
            Operand::Global(global, 0..) => {
                // As in gcc, a function of this unit is not at zero even where an object may be.
                let global = &self.module.globals[global];
                let is_own_code = matches!(global.definition, limpide_ir::Definition::Code);
                (self.func.settings.null_is_no_object || is_own_code)
                    && global.linkage != Linkage::Weak
            }
            _ => false,
        }
    }
}
