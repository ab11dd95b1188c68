//! The groups of operations that a back end selects as one, and the shuffles that vectorized loops are made of.

use super::function::{TestFunction, TestValue};
use super::operands::{OperandKind, Pools};
use fastrand::Rng;
use limpide_ir::{Cond, Conversion, LaneOp, Type, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE};

const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const BITWISE: [LaneOp; 5] = [
    LaneOp::Not,
    LaneOp::And,
    LaneOp::Or,
    LaneOp::Xor,
    LaneOp::AndNot,
];
/// More values than any processor has vector registers.
const CROWD: usize = 36;

struct CombinationWriter<'a> {
    function: TestFunction,
    pools: &'a Pools,
    random: &'a mut Rng,
    width: VectorWidth,
    lane: Type,
}

/// One of each kind.
pub fn combinations(width: VectorWidth, pools: &Pools, random: &mut Rng) -> Vec<TestFunction> {
    type Writing = fn(&mut CombinationWriter) -> TestValue;
    let kinds: [(&str, Writing); 8] = [
        ("choice", |it| it.choice()),
        ("logic", |it| it.logic()),
        ("rotation", |it| it.rotation()),
        ("constant operand", |it| it.with_constant()),
        ("insertions", |it| it.insertions()),
        ("long product", |it| it.long_product()),
        ("strided shuffle", |it| it.strided_shuffle()),
        ("crowd", |it| it.crowd()),
    ];
    let write = |(title, kind): (&str, fn(&mut CombinationWriter) -> TestValue)| {
        let lane = INTEGERS[random.usize(..4)];
        let mut writer = CombinationWriter {
            function: TestFunction::new(format!("{title} of {lane:?} in {width:?}")),
            pools,
            random,
            width,
            lane,
        };
        let result = kind(&mut writer);
        writer.function.output(result);
        writer.function
    };
    kinds.into_iter().map(write).collect()
}

impl CombinationWriter<'_> {
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn input(&mut self, ty: Type) -> TestValue {
        self.function
            .input(self.pools, OperandKind::Any(self.lane), ty)
    }

    fn vector(&mut self) -> TestValue {
        self.input(self.width.ty())
    }

    fn apply(&mut self, op: VectorOp, args: &[TestValue]) -> TestValue {
        self.function.apply(op, self.width, args)
    }

    fn lanes(&mut self, op: LaneOp, args: &[TestValue]) -> TestValue {
        self.apply(VectorOp::Lanes(op, self.lane), args)
    }

    fn constant(&mut self) -> TestValue {
        let fill = self.one_of(&[Some(0), Some(0xff), None, None]);
        let bytes = VectorBytes::from_fn(self.width, |_| fill.unwrap_or(self.random.u8(..)));
        self.apply(VectorOp::Constant(bytes), &[])
    }

    fn vector_or_constant(&mut self) -> TestValue {
        match self.random.u8(..3) {
            0 => self.constant(),
            _ => self.vector(),
        }
    }

    fn comparison(&mut self) -> TestValue {
        use Cond::*;
        let cond = self.one_of(&[Eq, Ne, SLt, SLe, SGt, SGe, ULt, ULe, UGt, UGe]);
        let args = [self.vector(), self.vector_or_constant()];
        self.apply(VectorOp::Compare(cond, self.lane), &args)
    }

    fn choice(&mut self) -> TestValue {
        let mut mask = self.comparison();
        if self.random.bool() {
            self.lane = self.one_of(&INTEGERS);
            let args = [mask, self.comparison()];
            let op = self.one_of(&BITWISE);
            mask = self.lanes(op, &args[..if op == LaneOp::Not { 1 } else { 2 }]);
        }
        let args = [mask, self.vector_or_constant(), self.vector_or_constant()];
        let op = self.one_of(&[LaneOp::Select, LaneOp::Blend]);
        self.lanes(op, &args)
    }

    fn logic(&mut self) -> TestValue {
        let leaves = [
            self.vector(),
            self.vector(),
            self.vector_or_constant(),
            self.vector(),
        ];
        self.logic_tree(&leaves, 3)
    }

    fn logic_tree(&mut self, leaves: &[TestValue], depth: u32) -> TestValue {
        let op = self.one_of(&BITWISE);
        let mut args = Vec::new();
        for _ in 0..VectorOp::Lanes(op, self.lane).arity() {
            args.push(match depth > 1 && self.random.bool() {
                true => self.logic_tree(leaves, depth - 1),
                false => self.one_of(leaves),
            });
        }
        self.lanes(op, &args)
    }

    fn rotation(&mut self) -> TestValue {
        let bits = i64::from(self.lane.bits());
        let any = self.random.i64(1..bits);
        let count = self.one_of(&[any, bits / 2, bits / 4]);
        let value = self.vector();
        let halves = [(LaneOp::UShr, bits - count), (LaneOp::Shl, count)].map(|(op, count)| {
            let count = self.function.number(count);
            self.lanes(op, &[value, count])
        });
        self.lanes(LaneOp::Or, &halves)
    }

    fn with_constant(&mut self) -> TestValue {
        use LaneOp::*;
        let mut args = [self.vector(), self.constant()];
        self.random.shuffle(&mut args);
        let op = self.one_of(&[
            Mul,
            Sub,
            UMin,
            Max,
            Permute,
            ShlByLane,
            UAbsDifference,
            AddSaturated,
        ]);
        self.lanes(op, &args)
    }

    fn insertions(&mut self) -> TestValue {
        let mut vector = self.vector_or_constant();
        let count = self.width.lanes(self.lane);
        let mut first = self.one_of(&[0, 0, count / 2]);
        let from_scalar = VectorOp::FromScalar(self.lane);
        if from_scalar.is_valid(self.width) && self.random.bool() {
            let scalar = self.input(self.lane);
            vector = self.apply(from_scalar, &[scalar]);
            first = 1;
        }
        for index in first..self.one_of(&[first + 2, count]).min(count) {
            let scalar = self.input(self.lane.widened());
            vector = self.apply(VectorOp::Insert(self.lane, index as u8), &[vector, scalar]);
        }
        vector
    }

    fn long_product(&mut self) -> TestValue {
        self.lane = Type::I64;
        let factors = [(); 2].map(|()| {
            let extension = self.one_of(&[Conversion::SignExtend, Conversion::ZeroExtend]);
            let op = VectorOp::Convert(extension, Type::I32, Type::I64);
            let narrow = self.input(op.arg_type(self.width, 0));
            self.apply(op, &[narrow])
        });
        self.lanes(LaneOp::Mul, &factors)
    }

    /// A part of a reversal, or of an interleaving or a de-interleaving by 2, 3 or 4.
    fn strided_shuffle(&mut self) -> TestValue {
        let size = self.lane.bytes() as usize;
        let count = self.width.lanes(self.lane);
        let stride = self.random.usize(2..=4);
        let phase = self.random.usize(..stride);
        let kind = self.random.u8(..5);
        let source = |at: usize| match kind {
            0 => Some(count - 1 - at),
            1 | 2 => Some(at * stride + phase).filter(|&source| source < 2 * count),
            _ => {
                let position = phase * count + at;
                (position % stride < 2).then_some(position % stride * count + position / stride)
            }
        };
        let sources = VectorBytes::from_fn(self.width, |byte| {
            source(byte / size).map_or(ZERO_BYTE, |lane| (lane * size + byte % size) as u8)
        });
        let args = [self.vector(), self.vector()];
        self.apply(VectorOp::Shuffle(sources), &args)
    }

    /// Rounds over a state that does not fit the registers.
    fn crowd(&mut self) -> TestValue {
        self.lane = Type::I32;
        let mut state: Vec<TestValue> = (0..CROWD).map(|_| self.vector()).collect();
        for step in 0..2 * CROWD {
            let args = [state[step % CROWD], self.one_of(&state)];
            let op = self.one_of(&[LaneOp::Add, LaneOp::Sub, LaneOp::Add, LaneOp::UMax]);
            state[step % CROWD] = self.lanes(op, &args);
        }
        let sum = state
            .into_iter()
            .reduce(|sum, value| self.lanes(LaneOp::Add, &[sum, value]));
        sum.expect("the state is not empty")
    }
}
