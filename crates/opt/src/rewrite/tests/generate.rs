//! Random expressions that are likely to match patterns: each draws on only a few operators and constants.

use fastrand::Rng;
use limpide_ir::BinaryOp::{self, *};
use limpide_ir::Type::{self, F32, F64, I8, I16, I32, I64};
use limpide_ir::{
    Builder, Cond, Conversion, Function, GlobalId, Hint, Inst, Operand, PassMode, Test, UnaryOp,
    fold,
};
use limpide_source::Loc;

const INT_OPERATORS: &[BinaryOp] = &[
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    SMulHigh,
    UMulHigh,
    And,
    Or,
    Xor,
    Shl,
    UShr,
    SShr,
    RotateLeft,
    RotateRight,
];
const FLOAT_OPERATORS: &[BinaryOp] = &[FAdd, FSub, FMul, FDiv];

pub struct ExpressionGenerator {
    random: Rng,
    /// What the current expression may use.
    operators: Vec<BinaryOp>,
    numbers: Vec<i64>,
    /// The only type, if there is one.
    only: Option<Type>,
    /// The chances, in eighths, of each rarer kind of node.
    conversions: u8,
    unaries: u8,
    choices: u8,
    values: Vec<(Type, Operand)>,
}

impl ExpressionGenerator {
    pub fn new(seed: u64) -> ExpressionGenerator {
        ExpressionGenerator {
            random: Rng::with_seed(seed),
            operators: Vec::new(),
            numbers: Vec::new(),
            only: None,
            conversions: 0,
            unaries: 0,
            choices: 0,
            values: Vec::new(),
        }
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn number(&mut self) -> i64 {
        let power = 1i64 << self.pick(&[1, 2, 3, 4, 5, 6, 7, 8, 15, 16, 31, 32, 63]);
        let small = self.random.i64(-3..12);
        let any = self.random.i64(..) >> self.random.u32(..64);
        self.pick(&[
            0,
            1,
            -1,
            small,
            small,
            power,
            power.wrapping_sub(1),
            power.wrapping_neg(),
            any,
            16,
            24,
            32,
        ])
    }

    pub fn constant(&mut self, ty: Type) -> Operand {
        let number = if self.random.u8(..4) == 0 {
            self.number()
        } else {
            self.numbers[self.random.usize(..self.numbers.len())]
        };
        match ty {
            F32 | F64 => fold::float(
                ty,
                self.pick(&[number as f64, number as f64, -0.0, 2.0, 0.1, f64::INFINITY]),
            ),
            _ => Operand::int(ty, number),
        }
    }

    pub fn arguments(&mut self, func: &Function) -> Vec<Vec<Operand>> {
        let mut near = Vec::new();
        for id in func.all_insts() {
            func[id].for_each_operand(|operand| near.extend(operand.as_int()));
        }
        let mut argument = |ty: Type| {
            let boundary = self.number();
            let any = self.random.i64(..);
            let close = if near.is_empty() { 0 } else { self.pick(&near) }
                .wrapping_add(self.random.i64(-1..=1));
            let number = self.pick(&[boundary, boundary.wrapping_neg(), close, any]);
            if ty.is_float() {
                fold::float(ty, number as f64 / self.pick(&[1.0, -3.0]))
            } else {
                Operand::int(ty, number)
            }
        };
        (0..16)
            .map(|_| {
                func.params
                    .iter()
                    .map(|param| argument(func.type_of(param.var)))
                    .collect()
            })
            .collect()
    }

    pub fn function(&mut self, only: Option<Type>) -> Function {
        let themes: [&[BinaryOp]; 7] = [
            &[Add],
            &[Add, Sub],
            &[Add, Sub],
            &[And, Or, Xor],
            &[Shl, UShr, SShr, And],
            &[Add, Mul, Shl],
            INT_OPERATORS,
        ];
        let theme = self.pick(&themes);
        self.operators = (0..self.random.usize(1..4))
            .map(|_| self.pick(theme))
            .collect();
        self.numbers = (0..self.random.usize(1..3))
            .map(|_| self.number())
            .collect();
        let chances = [0, 0, 0, 2, 4];
        self.conversions = self.pick(&chances);
        self.unaries = self.pick(&chances);
        self.choices = self.pick(&chances);
        self.only = only;
        let mut builder = Builder::new(Function::new(GlobalId::new(0), Loc::NONE));
        let types = only.map_or(vec![I32, I32, I64, I64, F32, F64], |ty| vec![ty, ty]);
        self.values = types
            .into_iter()
            .map(|ty| (ty, builder.param(ty, None, PassMode::Scalar).into()))
            .collect();
        let ty = only.unwrap_or_else(|| self.pick(&[I32, I32, I32, I64, I64, I64, F32, F64]));
        builder.func.results.push(ty);
        if self.random.u8(..4) == 0 {
            let test = self.test(&mut builder, 2);
            let then = builder.new_block();
            let otherwise = builder.new_block();
            builder.branch(test, then, otherwise, Hint::None);
            builder.start(otherwise);
            builder.ret(&[Operand::from_bits(ty, 77)]);
            builder.start(then);
        }
        let depth = self.random.u32(2..4);
        let value = match self.random.u8(..40) {
            0 if ty.is_int() => self.rotation(&mut builder, ty),
            1..6 if ty.is_int() => self.chain(&mut builder, ty),
            6..10 if ty.is_int() => self.twins(&mut builder, ty),
            10 if ty == I64 && only.is_none() => self.scaled_field(&mut builder),
            _ => self.node(&mut builder, ty, depth),
        };
        builder.ret(&[value]);
        builder.finish()
    }

    /// One of the functions, with a constant, an operator or an operand changed.
    pub fn mutant(&mut self, functions: &[Function]) -> Function {
        let mut func = functions[self.random.usize(..functions.len())].clone();
        let id = self.pick(&func.all_insts().collect::<Vec<_>>());
        match (&mut func[id], self.random.u8(..4)) {
            (
                Inst::Binary {
                    op, no_overflow, ..
                },
                0,
            ) if !op.is_float() => {
                *op = self.pick(INT_OPERATORS);
                *no_overflow = false;
            }
            (Inst::Binary { left, right, .. }, 1) => std::mem::swap(left, right),
            (
                Inst::Binary {
                    no_overflow,
                    op: Add | Sub | Mul,
                    ..
                },
                2,
            ) => *no_overflow ^= true,
            (
                Inst::Binary {
                    ty,
                    right,
                    op,
                    no_overflow,
                    ..
                },
                _,
            ) => {
                *right = self.constant(*ty);
                *no_overflow &= *op != Shl;
            }
            (Inst::Compare { test, .. } | Inst::Branch { test, .. }, 0 | 1) => {
                test.cond = self.condition(test.ty)
            }
            (Inst::Compare { test, .. } | Inst::Branch { test, .. }, _) => {
                test.right = self.constant(test.ty)
            }
            _ => {}
        }
        func
    }

    fn condition(&mut self, ty: Type) -> Cond {
        let count = self.pick(&[2, 10]);
        self.pick(if ty.is_float() {
            &Cond::ALL[10..17]
        } else {
            &Cond::ALL[..count]
        })
    }

    fn test(&mut self, builder: &mut Builder, depth: u32) -> Test {
        let ty = self
            .only
            .unwrap_or_else(|| self.pick(&[I32, I32, I32, I64, I64, F64]));
        let left = self.operand(builder, ty, depth);
        let right = self.operand(builder, ty, depth.min(1));
        Test {
            cond: self.condition(ty),
            ty,
            left,
            right: if self.random.u8(..4) == 0 {
                Operand::from_bits(ty, 0)
            } else {
                right
            },
        }
    }

    fn operand(&mut self, builder: &mut Builder, ty: Type, depth: u32) -> Operand {
        match self.random.u8(..100) {
            0 => Operand::Undefined,
            1..20 => self.constant(ty),
            20..75 if depth > 0 => self.node(builder, ty, depth),
            _ => {
                let known: Vec<Operand> = self
                    .values
                    .iter()
                    .filter(|&&(own, _)| own == ty)
                    .map(|&(_, value)| value)
                    .collect();
                let any = self.pick(&known);
                self.pick(&[known[0], any])
            }
        }
    }

    fn node(&mut self, builder: &mut Builder, ty: Type, depth: u32) -> Operand {
        let value = if self.only.is_none() && self.random.u8(..8) < self.conversions {
            self.conversion(builder, ty, depth - 1)
        } else if self.random.u8(..8) < self.unaries {
            let op = self.pick(if ty.is_float() {
                &UnaryOp::ALL[6..]
            } else {
                &[UnaryOp::Neg, UnaryOp::Neg, UnaryOp::Not, UnaryOp::ByteSwap]
            });
            let value = self.operand(builder, ty, depth - 1);
            builder.unary(op, ty, value)
        } else if self.random.u8(..8) < self.choices {
            self.choice(builder, ty, depth - 1)
        } else {
            let op = if ty.is_float() {
                self.pick(FLOAT_OPERATORS)
            } else {
                self.pick(&self.operators.clone())
            };
            let left = self.operand(builder, ty, depth - 1);
            let right = if self.random.u8(..3) == 0 {
                self.constant(ty)
            } else {
                self.operand(builder, ty, depth - 1)
            };
            let is_count = right
                .as_int()
                .is_some_and(|count| (0..ty.bits().into()).contains(&count));
            let no_overflow = (matches!(op, Add | Sub | Mul) || op == Shl && is_count)
                && self.random.u8(..3) == 0;
            builder.compute(ty, |dst| Inst::Binary {
                dst,
                op,
                ty,
                left,
                right,
                no_overflow,
                is_address: false,
            })
        };
        self.values.push((ty, value));
        value
    }

    fn choice(&mut self, builder: &mut Builder, ty: Type, depth: u32) -> Operand {
        let test = self.test(builder, depth);
        let [then, otherwise] = match self.random.u8(..6) {
            0..3 if ty == I32 => return builder.compare(test),
            3 if test.ty == ty => [test.left, test.right],
            4 => [1, 0].map(|bits| Operand::from_bits(ty, bits)),
            _ => [(); 2].map(|()| self.operand(builder, ty, 0)),
        };
        builder.select(ty, test, then, otherwise)
    }

    fn conversion(&mut self, builder: &mut Builder, to: Type, depth: u32) -> Operand {
        use Conversion::*;
        let extend = self.pick(&[SignExtend, ZeroExtend]);
        let narrow = self.pick(&[I8, I16]);
        let int = self.pick(&[I32, I64]);
        let (op, from, own) = match to {
            I32 => self.pick(&[
                (extend, narrow, I32),
                (extend, narrow, int),
                (Truncate, I64, I64),
                (Truncate, I64, I64),
                (Bitcast, F32, F32),
            ]),
            I64 => self.pick(&[
                (extend, narrow, int),
                (extend, I32, I32),
                (extend, I32, I32),
                (extend, I32, int),
                (Bitcast, F64, F64),
            ]),
            F32 => self.pick(&[
                (FloatToFloat, F64, F64),
                (FloatToFloat, F64, F64),
                (Bitcast, I32, I32),
            ]),
            _ => self.pick(&[
                (FloatToFloat, F32, F32),
                (FloatToFloat, F32, F32),
                (UnsignedToFloat, int, int),
                (Bitcast, I64, I64),
            ]),
        };
        let value = self.operand(builder, own, depth);
        builder.convert(op, from, to, value)
    }

    /// Shifts and masks by one constant, perhaps tested against zero.
    fn chain(&mut self, builder: &mut Builder, ty: Type) -> Operand {
        let count = self.pick(&[1, 3, ty.bits() - 8]);
        let mut value = self.operand(builder, ty, 0);
        for op in [self.pick(&[Shl, UShr]), self.pick(&[SShr, UShr, And])] {
            let right = Operand::Int(count.into());
            let no_overflow = op == Shl && self.random.bool();
            value = builder.compute(ty, |dst| Inst::Binary {
                dst,
                op,
                ty,
                left: value,
                right,
                no_overflow,
                is_address: false,
            });
        }
        if ty == I32 && self.random.bool() {
            builder.compare(Test::nonzero(ty, value))
        } else {
            value
        }
    }

    /// Some bits of a word, made the index of an array.
    fn scaled_field(&mut self, builder: &mut Builder) -> Operand {
        let word = self.operand(builder, I32, 0);
        let shifted = builder.binary(UShr, I32, word, Operand::Int(self.random.i64(0..32)));
        let field = builder.binary(And, I32, shifted, self.constant(I32));
        let wide = builder.convert(Conversion::ZeroExtend, I32, I64, field);
        builder.binary(Shl, I64, wide, Operand::Int(self.random.i64(0..12)))
    }

    /// Two operands that are built alike.
    fn twins(&mut self, builder: &mut Builder, ty: Type) -> Operand {
        let extension = self.pick(&[Conversion::SignExtend, Conversion::ZeroExtend]);
        let mask = self.constant(ty);
        let compares = ty == I32 && self.random.bool();
        let [left, right] = [(); 2].map(|()| {
            let value = self.operand(builder, ty, 0);
            let other = self.constant(ty);
            if compares {
                builder.convert(extension, I32, I64, value)
            } else {
                builder.binary(And, ty, value, self.pick(&[mask, other]))
            }
        });
        match compares {
            true => builder.compare(Test {
                cond: self.condition(ty),
                ty: I64,
                left,
                right,
            }),
            false => builder.binary(self.pick(&[And, Or, Xor]), ty, left, right),
        }
    }

    /// Chance alone would not build one.
    fn rotation(&mut self, builder: &mut Builder, ty: Type) -> Operand {
        let value = self.operand(builder, ty, 0);
        let count = self.operand(builder, ty, 0);
        let other = builder.binary(Sub, ty, Operand::Int(ty.bits().into()), count);
        let [first, second] = self.pick(&[[Shl, UShr], [UShr, Shl]]);
        let left = builder.binary(first, ty, value, count);
        let right = builder.binary(second, ty, value, other);
        builder.binary(self.pick(&[Or, Or, Xor, Add]), ty, left, right)
    }
}
