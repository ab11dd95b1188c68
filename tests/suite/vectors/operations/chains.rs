//! Random chains of operations and of accesses to a local, in the shapes that the optimizer rewrites.

use super::function::{SLOT_BYTES, TestFunction, TestValue};
use super::operands::{self, OperandKind, Pools};
use fastrand::Rng;
use limpide_ir::{LaneOp, Type, VectorOp, VectorWidth};

const STEPS: usize = 24;

struct ChainWriter<'a> {
    function: TestFunction,
    pools: &'a Pools,
    random: &'a mut Rng,
    values: Vec<TestValue>,
    /// Most steps keep to these, so that they fit together.
    width: VectorWidth,
    lane: Type,
}

pub fn chain(pools: &Pools, random: &mut Rng) -> TestFunction {
    let mut writer = ChainWriter {
        function: TestFunction::new("chain".into()),
        pools,
        width: VectorWidth::ALL[random.usize(..3)],
        lane: Type::SCALARS[random.usize(..6)],
        random,
        values: Vec::new(),
    };
    writer.function.fill(0, SLOT_BYTES, 7);
    for _ in 0..STEPS {
        writer.step();
    }
    for value in writer.values {
        if writer.random.u8(..3) == 0 {
            writer.function.output(value);
        }
    }
    writer.function
}

impl ChainWriter<'_> {
    /// Mostly one of the latest.
    fn value(&mut self, ty: Type) -> TestValue {
        let mut candidates = self
            .values
            .iter()
            .rev()
            .filter(|&&value| self.function.type_of(value) == ty);
        if let Some(&value) = candidates.nth(self.random.usize(..5) / 2) {
            return value;
        }
        let kind = if ty.is_float() {
            OperandKind::Any(ty)
        } else {
            OperandKind::Positive(Type::F32)
        };
        let value = self.function.input(self.pools, kind, ty);
        self.values.push(value);
        value
    }

    /// The last arguments are given, and the others chosen.
    fn apply(&mut self, op: VectorOp, width: VectorWidth, last: &[TestValue]) -> TestValue {
        let mut args = Vec::new();
        for index in 0..op.arity() - last.len() {
            args.push(self.value(op.arg_type(width, index)));
        }
        args.extend(last);
        self.function.apply(op, width, &args)
    }

    fn constant(&mut self, width: VectorWidth, lane: Type) -> TestValue {
        let choices = [0, 1, 4, 8, u64::MAX];
        let uniform = choices[self.random.usize(..5)];
        let kind = self.random.u8(..4);
        let op = VectorOp::constant(width, lane, |_| match kind {
            0 => self.random.u64(..40),
            1 => [0, u64::MAX][self.random.usize(..2)],
            _ => uniform,
        });
        self.apply(op, width, &[])
    }

    fn step(&mut self) {
        use {LaneOp::*, VectorOp::*};
        let is_usual = self.random.u8(..4) != 0;
        let width = if is_usual {
            self.width
        } else {
            VectorWidth::ALL[self.random.usize(..3)]
        };
        let lane = if is_usual {
            self.lane
        } else {
            Type::SCALARS[self.random.usize(..4)]
        };
        let int = lane.as_int();
        let index = self.random.usize(..width.lanes(lane)) as u8;
        let op = match self.random.u8(..16) {
            0..3 => operands::shuffle(self.random, width),
            3 => Extract(lane, index),
            4 => Insert(lane, index),
            5 => [
                Splat(lane),
                FromScalar(lane),
                Lanes(Not, int),
                Lanes(Neg, int),
            ][self.random.usize(..4)],
            6 | 7 => {
                let narrow = VectorWidth::ALL[self.random.usize(..2)];
                [
                    Join,
                    ZeroPad(narrow),
                    Part(narrow, index % 2),
                    Part(narrow, index % 4),
                ][self.random.usize(..4)]
            }
            8 => Lanes(
                [And, Or, Xor, AndNot, Sub, UMin][self.random.usize(..6)],
                int,
            ),
            9 => return self.with_constant(width, int),
            10 => return self.build(width, lane),
            11 => return self.idiom(width, int),
            _ => return self.access(width, lane),
        };
        if op.is_valid(width) {
            let value = self.apply(op, width, &[]);
            self.values.push(value);
        }
    }

    fn with_constant(&mut self, width: VectorWidth, lane: Type) {
        use LaneOp::*;
        let ops = [
            Add,
            Sub,
            Mul,
            And,
            Or,
            Xor,
            AndNot,
            Permute,
            ShlByLane,
            SShrByLane,
            RotateLeftByLane,
            Select,
            Blend,
        ];
        let op = VectorOp::Lanes(ops[self.random.usize(..ops.len())], lane);
        let mut args = vec![self.constant(width, lane)];
        if self.random.u8(..4) == 0 {
            args[0] = self.apply(VectorOp::Splat(lane), width, &[]);
        }
        while args.len() < op.arity() {
            args.push(self.value(width.ty()));
        }
        if args.len() == 2 && self.random.u8(..4) != 0 {
            args.reverse();
        }
        let value = self.apply(op, width, &args);
        self.values.push(value);
    }

    /// Inserts every lane.
    fn build(&mut self, width: VectorWidth, lane: Type) {
        let mut vector = self.value(width.ty());
        let kind = self.random.u8(..3);
        for at in 0..width.lanes(lane) {
            let source = self.random.usize(..width.lanes(lane)) as u8;
            let scalar = match kind {
                0 => self.apply(VectorOp::Extract(lane, source), width, &[]),
                1 if lane.widened() == Type::I32 && source < 2 => {
                    self.function.number(source.into())
                }
                _ => self.value(lane.widened()),
            };
            vector = self.apply(VectorOp::Insert(lane, at as u8), width, &[vector, scalar]);
        }
        self.values.push(vector);
    }

    /// A rotation or a choice of bits, as C writes them.
    fn idiom(&mut self, width: VectorWidth, lane: Type) {
        use LaneOp::*;
        let op = |op| VectorOp::Lanes(op, lane);
        let value = self.value(width.ty());
        let terms = if self.random.bool() {
            let bits = i64::from(lane.bits());
            let count = 4 * self.random.i64(0..=bits / 4);
            [(Shl, count), (UShr, bits - count)].map(|(shift, count)| {
                let count = self.function.number(count);
                self.apply(op(shift), width, &[value, count])
            })
        } else {
            let inverse = self.apply(op(Not), width, &[value]);
            [value, inverse].map(|mask| self.apply(op(And), width, &[mask]))
        };
        let result = self.apply(op(Or), width, &terms);
        self.values.push(result);
    }

    fn access(&mut self, width: VectorWidth, lane: Type) {
        let ty = if self.random.bool() { width.ty() } else { lane };
        let size = ty.bytes() as usize;
        let align = [size, size.min(16)][self.random.usize(..2)];
        let offset = self.random.usize(..=(SLOT_BYTES / 2 - size) / align) * align;
        let length = [size, self.random.usize(1..=SLOT_BYTES / 2 - offset)][self.random.usize(..2)];
        match self.random.u8(..8) {
            0 => self.function.fill(offset, length, self.random.u8(..64)),
            1 => {
                let elsewhere = SLOT_BYTES / 2 + offset / 32 * 16;
                self.function.copy(elsewhere, offset, length);
                self.function.copy(offset / 2, elsewhere, length);
            }
            2..5 => {
                let value = self.value(ty.widened());
                self.function.store(offset, value, ty);
            }
            _ => self.values.push(self.function.load(offset, ty)),
        }
    }
}
