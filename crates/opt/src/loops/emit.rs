//! Scalar code that a pass computes beside a loop: its trip count, its values in a chosen iteration, and the memory that
//! it covers. Constants are folded on the way, so that a pass can tell what is known before the program runs.

use limpide_analysis::induction::AffineTest;
use limpide_ir::BinaryOp::{self, Add, And, Mul, Or, SShr, Shl, Sub, UDiv, UShr};
use limpide_ir::Type::{self, I64};
use limpide_ir::debug::Position;
use limpide_ir::{Block, Cond, Conversion, Function, Inst, Operand, Select, Test, Var, fold};
use rustc_hash::FxHashMap;

pub const ZERO: Operand = Operand::Int(0);
pub const ONE: Operand = Operand::Int(1);

/// An instruction that is in no block yet.
#[derive(Clone)]
pub struct Pending {
    pub inst: Inst,
    pub at: Position,
}

/// Collects instructions, until they are given a block or thrown away.
pub struct LoopEmitter<'f> {
    pub func: &'f mut Function,
    pub pointer: Type,
    /// The source position of what is added next.
    pub at: Position,
    pub code: Vec<Pending>,
}

/// `length` bytes of memory.
#[derive(Clone, Copy)]
pub struct ByteSpan {
    pub start: Operand,
    pub length: Operand,
}

pub fn test(cond: Cond, ty: Type, left: Operand, right: Operand) -> Test {
    Test {
        cond,
        ty,
        left,
        right,
    }
}

impl<'f> LoopEmitter<'f> {
    pub fn new(func: &'f mut Function, pointer: Type, at: Position) -> LoopEmitter<'f> {
        LoopEmitter {
            func,
            pointer,
            at,
            code: Vec::new(),
        }
    }

    /// That of a variable, or of a constant that may be an address.
    pub fn type_of(&self, value: Operand) -> Type {
        value
            .as_var()
            .map_or(self.pointer, |var| self.func.type_of(var))
    }

    pub fn push(&mut self, inst: Inst) {
        self.code.push(Pending { inst, at: self.at });
    }

    /// Gives a block the code collected so far, and a terminator.
    pub fn finish_block(&mut self, block: Block, end: Inst) {
        self.push(end);
        self.flush(block);
    }

    /// Gives a block the code collected so far.
    pub fn flush(&mut self, block: Block) {
        for Pending { inst, at } in self.code.drain(..) {
            self.func.append(block, inst, at);
        }
    }

    /// Adds an instruction that computes a new temporary.
    pub fn compute(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        let dst = self.func.new_temp(ty);
        self.push(make(dst));
        dst.into()
    }

    /// Assigns a variable that may be assigned elsewhere too, so that SSA form must be repaired.
    pub fn assign(&mut self, dst: Var, value: Operand) {
        self.push(Inst::Copy { dst, value });
    }

    /// The result never has `no_overflow`, since it may be computed where the original was not.
    pub fn binary(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Operand {
        match (op, left, right) {
            (Add | Sub | Or | Shl | UShr | SShr, only, ZERO)
            | (Mul | UDiv, only, ONE)
            | (Add, ZERO, only)
            | (Mul, ONE, only) => return only,
            (Mul | And, _, ZERO) | (Mul | And, ZERO, _) => return ZERO,
            (Sub, ..) if left == right => return ZERO,
            _ => {}
        }
        // Folding floats could lose an exception.
        if ty.is_int()
            && let Some(folded) = fold::binary(op, ty, left, right)
        {
            return folded;
        }
        self.compute(ty, |dst| Inst::binary(dst, op, ty, left, right))
    }

    /// `base + offset`. If `base` may be an address, the sum keeps its provenance.
    pub fn advance(&mut self, ty: Type, base: Operand, offset: Operand) -> Operand {
        if let Some(constant) = offset.as_int().and_then(|bytes| base.displaced(bytes)) {
            return constant;
        }
        if ty != self.pointer || base.as_int().is_some() || offset.as_int().is_some() {
            return self.binary(Add, ty, base, offset);
        }
        self.compute(ty, |dst| Inst::address(dst, Add, ty, base, offset))
    }

    pub fn convert(&mut self, op: Conversion, from: Type, to: Type, value: Operand) -> Operand {
        let has_type = value
            .as_var()
            .is_none_or(|var| self.func.type_of(var) == to);
        if from == to && has_type {
            return value;
        }
        if from.is_int()
            && to.is_int()
            && let Some(folded) = fold::convert(op, from, to, value)
        {
            return folded;
        }
        self.compute(to, |dst| Inst::Convert {
            dst,
            op,
            from,
            to,
            value,
        })
    }

    pub fn select(&mut self, ty: Type, test: Test, then: Operand, otherwise: Operand) -> Operand {
        match fold::test(test) {
            Some(true) => then,
            Some(false) => otherwise,
            None => self.compute(ty, |dst| {
                Inst::Select(Box::new(Select {
                    dst,
                    test,
                    then,
                    otherwise,
                }))
            }),
        }
    }

    /// A count of iterations, which is an `I64`, times a stride of type `ty`.
    pub fn scale(&mut self, count: Operand, ty: Type, stride: Operand) -> Operand {
        if stride == ZERO {
            return ZERO;
        }
        let count = self.convert(Conversion::Truncate, I64, ty, count);
        self.binary(Mul, ty, count, stride)
    }

    /// Adds a copy of an instruction, with a new result, or folds it.
    pub fn recompute(&mut self, mut inst: Inst) -> Operand {
        let ty = self.func.type_of(inst.result().expect("it has a result"));
        match inst {
            Inst::Copy { value, .. } => value,
            Inst::Binary {
                op,
                left,
                right,
                is_address,
                ..
            } => match op {
                Add if is_address => self.advance(ty, left, right),
                _ if is_address => self.compute(ty, |dst| Inst::address(dst, op, ty, left, right)),
                _ => self.binary(op, ty, left, right),
            },
            Inst::Convert {
                op, from, value, ..
            } if !op.changes_provenance() => self.convert(op, from, ty, value),
            _ => self.compute(ty, |dst| {
                inst.for_each_result_mut(|result| *result = dst);
                inst
            }),
        }
    }

    /// How many iterations of a loop are sure to run, as an `I64`, from its exit test in the first of them. More may
    /// run, but only if the induction variable wraps or misses the bound.
    pub fn trip_count(&mut self, first_test: AffineTest) -> Operand {
        self.trip_count_by(
            first_test,
            Operand::int(first_test.repeats.ty, first_test.step.abs()),
        )
    }

    /// The same, if the test's step gives only the direction, and each step is of a positive `length`.
    pub fn trip_count_by(&mut self, first_test: AffineTest, length: Operand) -> Operand {
        let repeats = first_test.repeats;
        let ty = repeats.ty;
        let distance = self.distance_to_bound(first_test);
        let steps = self.binary(UDiv, ty, distance, length);
        let steps = self.convert(Conversion::ZeroExtend, ty, I64, steps);

        // After that many steps `!=` fails, and the iteration whose test fails has run too.
        if repeats.cond == Cond::Ne {
            return self.binary(Add, I64, steps, ONE);
        }
        // An inequality holds one last time there, unless it failed from the start.
        let count = self.binary(Add, I64, steps, Operand::Int(2));
        self.select(I64, repeats, count, ONE)
    }

    /// How far an induction variable may move from its first value, if the test holds for that.
    pub fn distance_to_bound(&mut self, first_test: AffineTest) -> Operand {
        let AffineTest { repeats, step } = first_test;
        let ty = repeats.ty;
        let distance = if step > 0 {
            self.binary(Sub, ty, repeats.right, repeats.left)
        } else {
            self.binary(Sub, ty, repeats.left, repeats.right)
        };
        match repeats.cond {
            Cond::SLt | Cond::SGt | Cond::ULt | Cond::UGt => self.binary(Sub, ty, distance, ONE),
            _ => distance,
        }
    }

    /// The test that a number of 64 bits is one that an `extension` can give.
    pub fn is_in_range_of(&mut self, extension: &Inst, value: Operand) -> Test {
        let Inst::Convert { op, from, to, .. } = *extension else {
            unreachable!("an extension is a conversion");
        };
        test(Cond::Eq, to, self.convert(op, from, to, value), value)
    }

    /// The memory that a span covers on its way, if it moves by `reach` bytes in all, up or down.
    pub fn sweep(&mut self, span: ByteSpan, reach: Operand, direction: Option<i64>) -> ByteSpan {
        let ty = self.pointer;
        let below = match direction {
            Some(0..) => ZERO,
            Some(_) => reach,
            None => self.select(ty, test(Cond::SLt, ty, reach, ZERO), reach, ZERO),
        };
        let above = self.binary(Sub, ty, reach, below);
        let magnitude = self.binary(Sub, ty, above, below);
        ByteSpan {
            start: self.advance(ty, span.start, below),
            length: self.binary(Add, ty, span.length, magnitude),
        }
    }

    /// The test that two spans share no byte.
    pub fn are_disjoint(&mut self, one: ByteSpan, other: ByteSpan) -> Test {
        // They overlap if the distance lies strictly between `-other.length` and `one.length`. With that interval
        // shifted to start at zero, one unsigned comparison tests both its ends.
        let ty = self.pointer;
        let shift = self.binary(Sub, ty, other.length, ONE);
        let distance = self.binary(Sub, ty, other.start, one.start);
        let position = self.binary(Add, ty, distance, shift);
        let width = self.binary(Add, ty, one.length, shift);
        test(Cond::UGe, ty, position, width)
    }
}

/// Says which instruction of a loop computes a variable. There is none for a phi, or for what comes from outside.
pub trait LoopCode {
    fn definition(&self, var: Var) -> Option<&Inst>;
}

/// The values of a loop in one iteration. Each is computed when asked for, by a copy of the code that computes it.
#[derive(Default)]
pub struct Snapshot {
    values: FxHashMap<Var, Operand>,
}

impl Snapshot {
    /// Tells what a phi holds in this iteration.
    pub fn set(&mut self, var: Var, value: Operand) {
        self.values.insert(var, value);
    }

    pub fn value(
        &mut self,
        out: &mut LoopEmitter,
        code: &impl LoopCode,
        value: Operand,
    ) -> Operand {
        let Operand::Var(var) = value else {
            return value;
        };
        if let Some(&known) = self.values.get(&var) {
            return known;
        }
        let Some(definition) = code.definition(var) else {
            return value;
        };
        let mut inst = definition.clone();
        inst.for_each_operand_mut(|operand| *operand = self.value(out, code, *operand));
        let computed = out.recompute(inst);
        self.set(var, computed);
        computed
    }

    pub fn test(&mut self, out: &mut LoopEmitter, code: &impl LoopCode, test: Test) -> Test {
        Test {
            left: self.value(out, code, test.left),
            right: self.value(out, code, test.right),
            ..test
        }
    }

    /// The trip count of a loop whose first iteration this is.
    pub fn trip_count(
        &mut self,
        out: &mut LoopEmitter,
        code: &impl LoopCode,
        exit: AffineTest,
    ) -> Operand {
        let repeats = self.test(out, code, exit.repeats);
        out.trip_count(AffineTest { repeats, ..exit })
    }
}
