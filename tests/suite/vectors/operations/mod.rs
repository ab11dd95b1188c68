//! Each vector operation, at each width, computes what the IR's reference semantics says: on every machine and with
//! every set of features, whether the back end has it or it must be legalized.
//!
//! Each case is a function in three-address code, which is evaluated while it is written. The program prints a hash
//! of what each gives for a few rounds of operands.

mod chains;
mod combinations;
mod function;
mod operands;

use super::{Check, same_lines};
use crate::programs::machine;
use crate::support::{self, LIMPIDE};
use fastrand::Rng;
use function::TestFunction;
use libtest_mimic::{Completion, Trial};
use limpide_ir::{
    Features, LaneOp, Settings, Target, Type, VectorAccess, VectorBytes, VectorOp, VectorWidth,
};
use operands::{OperandKind, Pools};
use std::fmt::Write;

struct Setup {
    machine: &'static str,
    target: Target,
    /// Empty for the baseline.
    flag: &'static str,
    /// Of the operations that the back end lacks, one in this many is tried unless all are asked for.
    sampling: usize,
}

#[rustfmt::skip]
const SETUPS: [Setup; 10] = [
    Setup { machine: "x86_64", target: Target::X86_64, flag: "", sampling: 8 },
    Setup { machine: "x86_64", target: Target::X86_64, flag: "-march=x86-64-v2", sampling: 24 },
    Setup { machine: "x86_64", target: Target::X86_64, flag: "-mavx", sampling: 24 },
    Setup { machine: "x86_64", target: Target::X86_64, flag: "-march=x86-64-v3", sampling: 8 },
    Setup { machine: "x86_64", target: Target::X86_64, flag: "-march=native", sampling: 32 },
    Setup { machine: "aarch64", target: Target::AArch64, flag: "", sampling: 8 },
    Setup { machine: "aarch64", target: Target::AArch64, flag: "-march=armv8.6-a", sampling: 32 },
    Setup { machine: "wasm32", target: Target::Wasm32, flag: "", sampling: 16 },
    Setup { machine: "wasm32", target: Target::Wasm32, flag: "-msimd128", sampling: 8 },
    Setup { machine: "interpret", target: Target::X86_64, flag: "", sampling: 16 },
];

/// `LIMPIDE_VECTOR_SEEDS=N` tries every operation, N times over.
pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("LIMPIDE_VECTOR_SEEDS").ok();
    let seeds: Option<u64> = seeds.map(|count| count.parse().expect("a number"));
    let trial = |setup: &'static Setup| {
        let name = format!("vectors/operations{}::{}", setup.flag, setup.machine);
        Trial::ignorable_test(name, move || {
            if let Some(obstacle) = setup.obstacle() {
                return Ok(Completion::ignored_with(obstacle));
            }
            let sampling = if seeds.is_some() { 1 } else { setup.sampling };
            for seed in 0..seeds.unwrap_or(1) {
                setup.check(seed, sampling)?;
            }
            Ok(Completion::Completed)
        })
    };
    SETUPS.iter().map(trial).collect()
}

impl Setup {
    fn features(&self) -> Features {
        let mut settings = Settings::default_for(self.target);
        assert!(self.flag.is_empty() || settings.apply_flag(self.flag, self.target));
        settings.features
    }

    fn obstacle(&self) -> Option<&str> {
        if let Some(obstacle) = machine(self.machine).obstacle() {
            return Some(obstacle);
        }
        if self.target != Target::HOST {
            return (self.flag == "-march=native").then_some("this is another processor");
        }
        let runs_here = Features::of_host().includes(self.features());
        (!runs_here).then_some("this processor lacks the instructions")
    }

    fn check(&self, seed: u64, sampling: usize) -> Check {
        let mut random = Rng::with_seed(seed);
        let pools = Pools::new(&mut random);
        let features = self.features();
        let mut functions = Vec::new();
        for width in VectorWidth::ALL {
            for op in operations(&mut random, width) {
                let is_selected = op.cost(width, self.target, features).is_some();
                let can_run = op.has_other_form()
                    || op.cost(VectorWidth::V128, self.target, features).is_some();
                // Machines that repeat much of another's work leave out more.
                let odds = if is_selected {
                    sampling.div_ceil(8)
                } else {
                    sampling
                };
                if can_run && random.usize(..odds) == 0 {
                    functions.extend(cases_of(op, width, &pools, &mut random));
                }
            }
            for lane in Type::SCALARS {
                for access in [
                    VectorAccess::MaskedLoad(lane),
                    VectorAccess::MaskedStore(lane),
                ] {
                    let is_selected = access.cost(width, self.target, features).is_some();
                    if is_selected || random.usize(..sampling) == 0 {
                        functions.push(masked_case(access, lane, width, &pools));
                    }
                }
            }
            functions.push(streaming_case(width, &pools));
            if sampling == 1 || self.target.widest_vector(features) >= Some(width) {
                functions.extend(combinations::combinations(width, &pools, &mut random));
            }
        }
        for _ in 0..(64 / sampling).max(4) {
            functions.push(chains::chain(&pools, &mut random));
        }
        self.run(&pools, &functions)
    }

    fn run(&self, pools: &Pools, functions: &[TestFunction]) -> Check {
        let mut program = pools.definitions() + function::SUPPORT;
        let mut calls = String::new();
        let mut expected = String::new();
        for (number, function) in functions.iter().enumerate() {
            program += &function.definition(number);
            writeln!(calls, "run(@try_{number})").unwrap();
            writeln!(
                expected,
                "try_{number} {} {}",
                function.title,
                function.hash()
            )
            .unwrap();
        }
        write!(program, "function main() -> i32 {{\n{calls}return 0\n}}\n").unwrap();

        for level in ["-O0", "-O2"] {
            let mut arguments = vec!["run", level, machine(self.machine).flag, self.flag];
            arguments.retain(|argument| !argument.is_empty());
            arguments.extend(["-fverify", "-x", "tac", "-"]);
            let outcome = support::run(".".as_ref(), LIMPIDE, &arguments, &program);
            let mut found = String::new();
            for (number, (function, hash)) in
                functions.iter().zip(outcome.stdout.lines()).enumerate()
            {
                writeln!(found, "try_{number} {} {hash}", function.title).unwrap();
            }
            let result = outcome
                .expect_status(0)
                .and_then(|()| same_lines(&expected, &found, level));
            if let Err(report) = result {
                let path = format!(
                    "{}/operations{}-{}.tac",
                    env!("CARGO_TARGET_TMPDIR"),
                    self.flag,
                    self.machine
                );
                std::fs::write(&path, &program).expect("the folder for tests can be written");
                return Err(format!("{report}\nthe program is in {path}"));
            }
        }
        Ok(())
    }
}

/// All of them, but for the lanes of which one is much like the next.
fn operations(random: &mut Rng, width: VectorWidth) -> Vec<VectorOp> {
    let mut all: Vec<VectorOp> = VectorOp::all(width).collect();
    all.retain(|op| match *op {
        VectorOp::Extract(lane, index) | VectorOp::Insert(lane, index) => {
            index == 0 || random.usize(..width.lanes(lane)) < 4
        }
        _ => true,
    });
    all.extend((0..120).map(|_| operands::shuffle(random, width)));
    all.extend(
        [0, 0x81, 0xff].map(|byte| VectorOp::Constant(VectorBytes::from_fn(width, |_| byte))),
    );
    all.push(VectorOp::Constant(VectorBytes::from_fn(width, |_| {
        random.u8(..)
    })));
    all
}

/// One with variable arguments, and for shifts some with constant counts, which back ends treat apart.
fn cases_of(
    op: VectorOp,
    width: VectorWidth,
    pools: &Pools,
    random: &mut Rng,
) -> Vec<TestFunction> {
    let mut counts = vec![None];
    if let VectorOp::Lanes(op, lane) = op
        && op.takes_count()
    {
        let bits = i64::from(lane.bits());
        let usual = if op == LaneOp::RotateLeft {
            8 * random.i64(0..8)
        } else {
            bits - 1
        };
        let edge = [0, 1, bits, 64, 256][random.usize(..5)];
        counts.extend([usual, edge, random.i64(1..bits)].map(Some));
    }
    let case = |count: Option<i64>| {
        let mut function = TestFunction::new(op.name(width));
        let mut args = Vec::new();
        for index in 0..op.arity() {
            args.push(match count {
                Some(count) if index == 1 => function.number(count),
                _ => function.input(pools, OperandKind::of(op, index), op.arg_type(width, index)),
            });
        }
        let result = function.apply(op, width, &args);
        function.output(result);
        function
    };
    counts.into_iter().map(case).collect()
}

fn masked_case(
    access: VectorAccess,
    lane: Type,
    width: VectorWidth,
    pools: &Pools,
) -> TestFunction {
    let mut function = TestFunction::new(access.name(width));
    let [old, mask, new] =
        [(); 3].map(|()| function.input(pools, OperandKind::Any(lane.as_int()), width.ty()));
    function.store(0, old, width.ty());
    let result = match access {
        VectorAccess::MaskedLoad(_) => function.masked_load(lane, mask),
        _ => {
            function.masked_store(lane, mask, new);
            function.load(0, width.ty())
        }
    };
    function.output(result);
    function
}

fn streaming_case(width: VectorWidth, pools: &Pools) -> TestFunction {
    let mut function = TestFunction::new(VectorAccess::StreamStore.name(width));
    let value = function.input(pools, OperandKind::Any(Type::I8), width.ty());
    function.stream_out(value);
    function
}
