//! Random three-address code must print the same natively as in the interpreter.
//!
//! It reaches what no front end writes: every operator on every kind of operand, under any pressure on registers.

use crate::support::{self, LIMPIDE};
use libtest_mimic::Trial;
use limpide_ir::Type::{F32, F64, I8, I16, I32, I64, V128};
use limpide_ir::*;
use limpide_source::{Loc, Names};

/// The passes that move or reorder arithmetic, on code that no other has cleaned.
const MOTION: &str = "-fpasses=lcm,reassociate";

const TYPES: [Type; 6] = [I32, I32, I64, I64, F32, F64];
const ARRAY_BYTES: u64 = 512;

/// A function that may be called: its parameter and result types.
type Callee = (GlobalId, Vec<Type>, Vec<Type>);

struct Generator<'a> {
    rng: &'a mut fastrand::Rng,
    code: Builder,
    names: &'a mut Names,
    callees: &'a [Callee],
    /// The variables in scope, all of which have been assigned.
    vars: Vec<Var>,
    arrays: [Operand; 2],
}

impl Generator<'_> {
    fn of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn constant(&mut self, ty: Type) -> Operand {
        match ty {
            F32 | F64 => fold::float(ty, self.of(&[0.0, -1.5, 3.25, 1e10, 1.2e19])),
            _ => Operand::int(
                ty,
                self.of(&[
                    0,
                    1,
                    2,
                    3,
                    8,
                    -1,
                    255,
                    -129,
                    1 << 31,
                    1 << 40,
                    i64::MIN,
                    0x1234_5678_9abc,
                ]),
            ),
        }
    }

    fn leaf(&mut self, ty: Type) -> Operand {
        let vars: Vec<_> = self
            .vars
            .iter()
            .copied()
            .filter(|&var| self.code.func.type_of(var) == ty)
            .collect();
        if vars.is_empty() || self.rng.u8(..4) == 0 {
            self.constant(ty)
        } else {
            self.of(&vars).into()
        }
    }

    fn masked(&mut self, op: BinaryOp, ty: Type, depth: u32, mask: i64) -> Operand {
        let value = self.value(ty, depth);
        self.code.binary(op, ty, value, Operand::Int(mask))
    }

    /// An address in the first half of an array.
    fn address(&mut self, depth: u32) -> Operand {
        let array = self.arrays[self.rng.usize(..2)];
        if self.rng.bool() {
            return array.displaced(self.rng.i64(0..64)).unwrap();
        }
        let index = self.masked(BinaryOp::And, I64, depth, 15);
        let scale = Operand::Int(self.of(&[1, 2, 4, 8, 12]));
        let offset = self.code.binary(BinaryOp::Mul, I64, index, scale);
        let (left, right) = if self.rng.bool() {
            (array, offset)
        } else {
            (offset, array)
        };
        self.code.binary(BinaryOp::Add, I64, left, right)
    }

    fn test(&mut self, depth: u32) -> Test {
        let ty = self.of(&TYPES);
        let conds: Vec<_> = Cond::ALL
            .into_iter()
            .filter(|cond| cond.is_float() == ty.is_float())
            .collect();
        match self.rng.u8(..4) {
            0 => Test::nonzero(I32, self.value(I32, depth)),
            _ => Test {
                cond: self.of(&conds),
                ty,
                left: self.value(ty, depth),
                right: self.value(ty, depth),
            },
        }
    }

    /// The bits of a NaN depend on how it was computed.
    fn without_nan(&mut self, ty: Type, value: Operand) -> Operand {
        if ty.is_int() {
            return value;
        }
        self.code.select(
            ty,
            Test {
                cond: Cond::FEq,
                ty,
                left: value,
                right: value,
            },
            value,
            fold::float(ty, 7.0),
        )
    }

    fn value(&mut self, ty: Type, depth: u32) -> Operand {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(ty);
        };
        match self.rng.u8(..12) {
            0 => self.leaf(ty),
            1 | 2 => {
                let narrow = if ty.is_int() {
                    self.of(&[I8, I16, I32, ty, ty])
                } else {
                    ty
                };
                let access = Access {
                    signed: narrow != ty && self.rng.bool(),
                    ..Access::plain(narrow)
                };
                let address = Address {
                    base: self.address(depth),
                    offset: self.rng.i32(0..16),
                };
                self.code.compute(ty, |dst| Inst::Load {
                    dst,
                    address,
                    access,
                })
            }
            3 => {
                let ops: Vec<_> = UnaryOp::ALL
                    .into_iter()
                    .filter(|op| op.is_float() == ty.is_float())
                    .collect();
                let value = if ty.is_int() {
                    self.masked(BinaryOp::Or, ty, depth, 64)
                } else {
                    self.value(ty, depth)
                };
                let op = self.of(&ops);
                self.code.unary(op, ty, value)
            }
            4 => self.conversion(ty, depth),
            5 => {
                let then = self.value(ty, depth);
                let otherwise = self.leaf(ty);
                let test = self.test(depth);
                if ty == I32 && self.rng.bool() {
                    self.code.compare(test)
                } else {
                    self.code.select(ty, test, then, otherwise)
                }
            }
            6 if self.rng.u8(..3) == 0 => {
                let result = self
                    .call(depth)
                    .into_iter()
                    .find(|&var| self.code.func.type_of(var) == ty);
                result.map_or_else(|| self.leaf(ty), Operand::Var)
            }
            _ => self.operation(ty, depth),
        }
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Operand {
        let ops: Vec<_> = BinaryOp::ALL
            .into_iter()
            .filter(|op| op.is_float() == ty.is_float())
            .collect();
        let op = if ty.is_int() && self.rng.bool() {
            self.of(&[BinaryOp::Add, BinaryOp::Sub, BinaryOp::And])
        } else {
            self.of(&ops)
        };
        let left = self.value(ty, depth);
        let right = match op.is_division() {
            true if self.rng.bool() => Operand::int(ty, self.of(&[1, 2, 7, 8, -8, 1 << 30])),
            true => {
                let even = self.masked(BinaryOp::And, ty, depth, -2);
                self.code.binary(BinaryOp::Or, ty, even, Operand::Int(4))
            }
            false => self.value(ty, depth),
        };
        self.code.binary(op, ty, left, right)
    }

    fn conversion(&mut self, to: Type, depth: u32) -> Operand {
        use Conversion::*;
        let mut from = self.of(&TYPES);
        let mut value = self.value(from, depth);
        let op = match (from.is_int(), to.is_int()) {
            _ if from.is_int() != to.is_int() && from.bytes() == to.bytes() && self.rng.bool() => {
                value = self.without_nan(from, value);
                Bitcast
            }
            (true, true) if from > to && self.rng.bool() => Truncate,
            (true, true) => {
                from = self.of(&[I8, I16, if to == I64 { I32 } else { I8 }]);
                self.of(&[SignExtend, ZeroExtend])
            }
            (true, false) => self.of(&[SignedToFloat, UnsignedToFloat]),
            (false, false) if from == to => return value,
            (false, false) => FloatToFloat,
            (false, true) => {
                let op = self.of(&[FloatToSigned, FloatToUnsigned]);
                let limit = fold::float(
                    from,
                    2f64.powi(to.bits() as i32 - i32::from(op == FloatToSigned)),
                );
                let size = self.code.unary(UnaryOp::FAbs, from, value);
                let fits = Test {
                    cond: Cond::FLt,
                    ty: from,
                    left: size,
                    right: limit,
                };
                value = self.code.select(
                    from,
                    fits,
                    if op == FloatToSigned { value } else { size },
                    fold::float(from, 9.5),
                );
                op
            }
        };
        self.code.convert(op, from, to, value)
    }

    fn call(&mut self, depth: u32) -> Vec<Var> {
        let Some((callee, params, results)) = self.rng.choice(self.callees) else {
            return Vec::new();
        };
        let args = params
            .iter()
            .map(|&ty| Arg::scalar(ty, self.value(ty, depth.min(1))))
            .collect();
        let results: Vec<_> = results
            .iter()
            .map(|&ty| self.code.func.new_temp(ty))
            .collect();
        let callee = Operand::Global(*callee, 0);
        self.code.push(Inst::Call(Box::new(Call {
            exception: None,
            callee,
            args,
            results: results[..].into(),
            flags: CallFlags::empty(),
            likely_callee: None,
        })));
        results
    }

    fn declare(&mut self, ty: Type, value: Operand) -> Var {
        let var = self.code.func.new_var(ty, Some(self.names.intern("v")));
        self.code.copy(var, value);
        var
    }

    fn block(&mut self, nesting: u32) {
        let outer = self.vars.len();
        for _ in 0..self.rng.u8(1..6) {
            self.statement(nesting);
        }
        // What goes out of scope leaves a trace.
        while self.vars.len() > outer {
            let var = self.vars.pop().unwrap();
            self.store(self.code.func.type_of(var), var.into());
        }
    }

    fn store(&mut self, ty: Type, value: Operand) {
        let value = self.without_nan(ty, value);
        let narrow = if ty.is_int() {
            self.of(&[I8, I16, I32, ty])
        } else {
            ty
        };
        let value = value
            .as_int()
            .map_or(value, |number| Operand::int(narrow, number));
        let address = self.address(1).into();
        self.code.store(address, value, Access::plain(narrow));
    }

    fn statement(&mut self, nesting: u32) {
        let ty = self.of(&TYPES);
        let depth = self.rng.u32(0..5);
        match self.rng.u8(..if nesting > 0 { 12 } else { 8 }) {
            0 | 1 => {
                let value = self.value(ty, depth);
                let var = self.declare(ty, value);
                self.vars.push(var);
            }
            2..=4 => {
                let Some(&var) = self.rng.choice(&self.vars) else {
                    return;
                };
                let value = self.value(self.code.func.type_of(var), depth);
                self.code.copy(var, value);
            }
            5 => {
                let value = self.value(ty, depth);
                self.store(ty, value);
            }
            6 => {
                let near = self.address(1);
                let size = self.of(&[1, 7, 16, 45, 200]);
                let far = self.arrays[self.rng.usize(..2)].displaced(300).unwrap();
                let copy_in = (near, far);
                let copy_out = (far, near);
                let (to, from) = if size < 100 {
                    self.of(&[copy_in, copy_out])
                } else {
                    (far, self.arrays[0])
                };
                let byte = self.rng.u8(..);
                let copy = Inst::CopyMemory {
                    to,
                    from,
                    size,
                    volatile: false,
                };
                let fill = Inst::FillMemory {
                    to,
                    byte,
                    size,
                    volatile: false,
                };
                self.code
                    .push(if self.rng.u8(..4) > 0 { copy } else { fill });
            }
            7 => self.vector_update(),
            8 => self.choice(depth, nesting - 1),
            9 => self.switch(depth, nesting - 1),
            10 => self.tangle(nesting - 1),
            _ => self.repetition(nesting - 1),
        }
    }

    fn vector_update(&mut self) {
        let places = [self.address(0), self.address(0)];
        let vectors = places.map(|place| self.code.load(place.into(), Access::plain(V128)));
        let op = VectorOp::Lanes(
            self.of(&[LaneOp::Add, LaneOp::Sub, LaneOp::Mul]),
            self.of(&[I16, I32]),
        );
        let result = self
            .code
            .vector(op, limpide_ir::VectorWidth::V128, &vectors);
        self.code
            .store(places[0].into(), result, Access::plain(V128));
    }

    fn arms(&mut self, arms: &[Block], nesting: u32) {
        let done = self.code.new_block();
        for &arm in arms {
            self.code.start(arm);
            self.block(nesting);
            if self.rng.u8(..4) > 0 {
                self.code.jump(done);
            }
        }
        self.code.start(done);
    }

    fn choice(&mut self, depth: u32, nesting: u32) {
        let test = self.test(depth);
        let mut arms = [self.code.new_block(), self.code.new_block()];
        self.code.branch(test, arms[0], arms[1], Hint::None);
        self.rng.shuffle(&mut arms);
        self.arms(&arms, nesting);
    }

    fn switch(&mut self, depth: u32, nesting: u32) {
        let ty = self.of(&[I32, I64]);
        let arms = [(); 4].map(|()| self.code.new_block());
        let start = ty.signed(self.of(&[0, -9, 1 << 40, i32::MIN.into()]));
        let small = self.masked(BinaryOp::And, ty, depth, 15);
        let value = self
            .code
            .binary(BinaryOp::Add, ty, small, Operand::Int(start));
        let mut cases = Vec::new();
        let mut low = start;
        for _ in 0..self.rng.u8(..10) {
            let high = low + self.of(&[0, 0, 2]);
            cases.push(SwitchCase {
                low,
                high,
                target: self.of(&arms[..3]),
            });
            low = high + self.of(&[1, 1, 2, 3, 100]);
        }
        self.code.push(Inst::Switch(Box::new(Switch {
            ty,
            value,
            cases,
            default: arms[3],
            chances: Vec::new(),
        })));
        self.arms(&arms, nesting);
    }

    /// A loop with two entries, of which a pass may find one to be dead.
    fn tangle(&mut self, nesting: u32) {
        let count = self.declare(I32, Operand::Int(3));
        let [one, other, done] = [(); 3].map(|()| self.code.new_block());
        let test = if self.rng.bool() {
            self.test(1)
        } else {
            Test::nonzero(I32, count.into())
        };
        let entries = self.of(&[[one, other], [other, one]]);
        self.code.branch(test, entries[0], entries[1], Hint::None);
        for entry in [one, other] {
            self.code.start(entry);
            self.block(nesting);
        }
        self.code.push(Inst::binary(
            count,
            BinaryOp::Sub,
            I32,
            count.into(),
            Operand::Int(1),
        ));
        self.code
            .branch(Test::nonzero(I32, count.into()), one, done, Hint::None);
        self.code.start(done);
    }

    fn repetition(&mut self, nesting: u32) {
        let count = self.declare(I32, Operand::Int(3));
        let [head, body, done] = [(); 3].map(|()| self.code.new_block());
        self.code.start(head);
        self.code
            .branch(Test::nonzero(I32, count.into()), body, done, Hint::None);
        self.code.start(body);
        self.block(nesting);
        self.code.push(Inst::binary(
            count,
            BinaryOp::Sub,
            I32,
            count.into(),
            Operand::Int(1),
        ));
        self.code.jump(head);
        self.code.start(done);
    }
}

fn add_global(
    module: &mut Module,
    name: &str,
    kind: GlobalKind,
    definition: Definition,
) -> GlobalId {
    module.globals.push(Global::new(
        Some(module.names.intern(name)),
        kind,
        Linkage::External,
        definition,
    ))
}

fn random_function(
    rng: &mut fastrand::Rng,
    module: &mut Module,
    callees: &[Callee],
    array: Operand,
) -> Callee {
    let id = add_global(
        module,
        &format!("f{}", module.functions.len()),
        GlobalKind::Function,
        Definition::Code,
    );
    let mut code = Builder::new(Function::new(id, Loc::NONE));
    let slot = Operand::Slot(
        code.func
            .new_slot(ARRAY_BYTES, if rng.u8(..8) == 0 { 64 } else { 8 }, None),
        0,
    );
    let mut types = |most| {
        (0..rng.u8(..=most))
            .map(|_| TYPES[rng.usize(..TYPES.len())])
            .collect::<Vec<_>>()
    };
    let params = types(13);
    let results = types(2);
    let vars = params
        .iter()
        .map(|&ty| code.param(ty, Some(module.names.intern("p")), PassMode::Scalar))
        .collect();
    code.func.results = results[..].into();
    code.push(Inst::CopyMemory {
        to: slot,
        from: array,
        size: ARRAY_BYTES,
        volatile: false,
    });
    let mut generator = Generator {
        rng,
        code,
        names: &mut module.names,
        callees,
        vars,
        arrays: [array, slot],
    };
    generator.block(if callees.is_empty() { 2 } else { 3 });
    let values: Vec<_> = results.iter().map(|&ty| generator.value(ty, 2)).collect();
    for var in generator.vars.clone() {
        generator.store(generator.code.func.type_of(var), var.into());
    }
    generator.code.ret(&values);
    module.functions.push(generator.code.finish());
    (id, params, results)
}

/// A program that calls each of its functions, and prints a hash of the shared array after each call.
fn random_program(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut module = Module::new(Target::HOST, Linking::default(), Names::default());
    let mut data = |name, bytes: Vec<u8>| {
        let data = Data {
            size: bytes.len() as u64,
            bytes,
            refs: Vec::new(),
        };
        Operand::Global(
            add_global(&mut module, name, GlobalKind::Data, Definition::Data(data)),
            0,
        )
    };
    let array = data("array", (0..ARRAY_BYTES).map(|_| rng.u8(..)).collect());
    let format = data("format", b"%lx\n\0".into());
    let mut callees = Vec::new();
    for count in 0..12 {
        let callee = random_function(
            &mut rng,
            &mut module,
            &callees[..if count < 4 { 0 } else { 4 }],
            array,
        );
        callees.push(callee);
    }
    let printf = Operand::Global(
        add_global(
            &mut module,
            "printf",
            GlobalKind::Function,
            Definition::Elsewhere(None),
        ),
        0,
    );
    let mut code = Builder::new(Function::new(
        add_global(&mut module, "main", GlobalKind::Function, Definition::Code),
        Loc::NONE,
    ));
    code.func.results.push(I32);
    let mut main = Generator {
        rng: &mut rng,
        code,
        names: &mut module.names,
        callees: &[],
        vars: Vec::new(),
        arrays: [array; 2],
    };
    for callee in callees.chunks(1) {
        main.callees = callee;
        for result in main.call(0) {
            main.store(main.code.func.type_of(result), result.into());
        }
        let hash = (0..ARRAY_BYTES as i32)
            .step_by(8)
            .fold(Operand::Int(0), |hash, offset| {
                let word = main.code.load(
                    Address {
                        base: array,
                        offset,
                    },
                    Access::plain(I64),
                );
                let scaled = main
                    .code
                    .binary(BinaryOp::Mul, I64, hash, Operand::Int(1_000_003));
                main.code.binary(BinaryOp::Add, I64, scaled, word)
            });
        main.code.call(
            printf,
            &[Arg::scalar(I64, format), Arg::scalar(I64, hash)],
            Some(I32),
            CallFlags::VARIADIC,
        );
    }
    main.code.ret(&[Operand::Int(0)]);
    let main = main.code.finish();
    module.functions.push(main);
    text::print_module(&module)
}

fn check(seed: u64) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("random.tac"), random_program(seed)).unwrap();
    let run = |flag| {
        support::run(
            folder.path(),
            LIMPIDE,
            &["run", flag, "-fverify", "random.tac"],
            "",
        )
    };
    let expected = run("--interpret");
    let result = expected.expect_status(0).and_then(|()| {
        ["-O0", "-g", "-fpasses=ssa", MOTION, "-O2"]
            .map(run)
            .iter()
            .try_for_each(|outcome| {
                outcome.expect(
                    outcome.status == 0 && outcome.stdout == expected.stdout,
                    format_args!("the output\n{}", expected.stdout),
                )
            })
    });
    result.inspect_err(|_| drop(folder.keep()))
}

/// `LIMPIDE_TEST_SEEDS` asks for a longer search.
pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("LIMPIDE_TEST_SEEDS")
        .map_or(8, |count| count.parse().expect("a count of seeds"));
    (0..seeds)
        .map(|seed| Trial::test(format!("random-ir/{seed}"), move || Ok(check(seed)?)))
        .collect()
}
