//! Every machine operation of x86-64 is selected on both paths, and those that this processor has compute the same on
//! both, with AVX and without. `LIMPIDE_TEST_SEEDS=N` tries more of each row's widths, decorations and sources.

use super::{Check, same_lines};
use crate::support::{self, LIMPIDE};
use fastrand::Rng;
use libtest_mimic::{Completion, Trial};
use limpide_ir::x86::{Argument, Embedded, Masking, Opcode, OperandField, Operation, RowFlags};
use limpide_ir::{Features, MachineOp, Target, VectorWidth};
use std::fmt::Write;

const EVERY_FEATURE: [&str; 4] = ["-march=sapphirerapids", "-msse4a", "-mclzero", "-mmwaitx"];

/// `memory` is aligned. Its first 256 bytes are seeded and are all that a function may change. Then come seeded
/// arguments, none a NaN, and at 1024 small numbers that serve as indices.
const HARNESS: &str = r#"
target x86_64-linux-gnu
extern function aligned_alloc library
extern function printf library

function fill(i64 memory) {
    i32 seed = 1
    i64 at = 0
again:
    seed = seed * 1103515245
    seed = seed + 12345
    i32 byte = seed >> 16
    byte = byte & 191
    if at < 1024 goto write
    byte = byte & 7
    i64 within = at & 7
    if within == 0 goto write
    byte = 0
write:
    i64 place = memory + at
    store.i8 place, byte
    at = at + 1
    if at < 1088 goto again
    return
}

function show(i64 name, i64 memory) {
    i64 hash = 0
    i64 at = 0
again:
    i64 place = memory + at
    i64 word = load place
    i64 high = hash >> 29
    hash = hash * 31
    hash = hash ^ high
    hash = hash + word
    at = at + 8
    if at < 256 goto again
    i32 ignored = printf("%s %lx\n", name, hash) !variadic
    fill(memory)
    return
}
"#;

pub fn trials() -> Vec<Trial> {
    let on_x86 = |name: &str, check: fn(u64) -> Check| {
        Trial::ignorable_test(format!("vectors/machine-{name}"), move || {
            if Target::HOST != Target::X86_64 {
                return Ok(Completion::ignored_with("this is no x86-64 machine"));
            }
            let seeds = std::env::var("LIMPIDE_TEST_SEEDS");
            for seed in 0..seeds.map_or(1, |count| count.parse().expect("a number")) {
                check(seed)?;
            }
            Ok(Completion::Completed)
        })
    };
    vec![
        on_x86("all-are-selected", all_are_selected),
        on_x86("paths-agree", paths_agree),
        on_x86("encodings-agree", encodings_agree),
    ]
}

fn all_are_selected(seed: u64) -> Check {
    let program = program(seed, |_| true);
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("all.o");
    for level in ["-O0", "-O2"] {
        let command = ["-c", level, "-o", object.to_str().unwrap()];
        limpide(&[&command[..], &EVERY_FEATURE].concat(), &program)?;
    }
    Ok(())
}

fn paths_agree(seed: u64) -> Check {
    let features = Features::of_host();
    let program = program(seed, |operation| can_run(operation, features));
    let one_pass = limpide(&["run", "-O0", "-march=native"], &program)?;
    let optimized = limpide(&["run", "-O2", "-march=native"], &program)?;
    same_lines(&one_pass, &optimized, "-O2")
}

fn encodings_agree(seed: u64) -> Check {
    let mut features = Features::of_host();
    features.apply("no-avx", Target::X86_64);
    let program = program(seed, |operation| can_run(operation, features));
    let with_avx = limpide(&["run", "-O0", "-march=native"], &program)?;
    let level = if seed.is_multiple_of(2) { "-O2" } else { "-O0" };
    let legacy = limpide(&["run", level, "-march=native", "-mno-avx"], &program)?;
    same_lines(&with_avx, &legacy, level)
}

fn limpide(command: &[&str], program: &str) -> Result<String, String> {
    let arguments = [command, &["-fverify", "-x", "tac", "-"]].concat();
    let outcome = support::run(".".as_ref(), LIMPIDE, &arguments, program);
    outcome.expect_status(0).map(|()| outcome.stdout)
}

fn can_run(operation: Operation, features: Features) -> bool {
    let instruction = operation.instruction;
    let row = instruction.row();
    instruction.is_available(features) && !row.has(RowFlags::SYSTEM) && !row.has(RowFlags::VOLATILE)
}

/// Where the arguments of an operation come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sources {
    /// Each is loaded for it alone, from memory that is not aligned.
    Loaded,
    /// They are all needed afterwards too.
    Surviving,
    /// Those of one type are the same variable.
    Shared,
}

fn program(seed: u64, is_wanted: impl Fn(Operation) -> bool) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = HARNESS.to_owned();
    let mut calls = String::new();
    for &opcode in Opcode::ALL {
        let mut operations = operations(opcode, &mut random);
        operations.retain(|&operation| is_wanted(operation));
        let sources = [Sources::Loaded, Sources::Surviving, Sources::Shared][random.usize(..3)];
        if let Some(&operation) = random.choice(&operations) {
            let name = format!("{opcode}_{sources:?}");
            let body = body(operation, sources);
            writeln!(
                text,
                "function {name}(i64 memory) never_inline {{\n{body}return\n}}"
            )
            .unwrap();
            let op = MachineOp::from(operation);
            writeln!(calls, "{name}(memory); show(\"{op} {sources:?}\", memory)").unwrap();
        }
    }
    let start =
        "i64 size = 1088; i64 align = 64; i64 memory = aligned_alloc(align, size); fill(memory)";
    text + &format!("function main() -> i32 {{\n{start}\n{calls}return 0\n}}\n")
}

/// All the variants of a row, with one choice of immediates and of a condition.
fn operations(opcode: Opcode, random: &mut Rng) -> Vec<Operation> {
    let row = opcode.row();
    let mut immediates = [0; 2];
    for immediate in &mut immediates[..row.immediates.into()] {
        *immediate = random.u8(..8);
    }
    if row.is_scattered() {
        immediates[0] = 1 << random.u8(..4);
    }
    // Carry and zero are the flags that all these instructions define.
    let condition = Some(random.u8(2..8));
    let mut all = Vec::new();
    for width in VectorWidth::ALL {
        for masking in Masking::ALL {
            for embedded in [Embedded::None, Embedded::Sae, Embedded::Down] {
                let mut instruction = opcode.at(width).masked(masking);
                instruction.embedded = embedded;
                instruction.immediates = immediates;
                let plain = Operation::from(instruction);
                let in_memory = Operation {
                    is_in_memory: true,
                    ..plain
                };
                all.extend([plain, in_memory, Operation { condition, ..plain }]);
            }
        }
    }
    all.retain(|operation| operation.exists());
    all
}

fn body(operation: Operation, sources: Sources) -> String {
    let mut text = String::new();
    let mut args: Vec<String> = Vec::new();
    let mut afterwards = String::new();
    for (index, argument) in operation.arguments().into_iter().enumerate() {
        let ty = operation.type_of(argument).name();
        let name = match sources {
            Sources::Shared => format!("shared_{ty}"),
            Sources::Loaded | Sources::Surviving => format!("a{index}"),
        };
        let is_small = match argument {
            Argument::Address | Argument::ResultAddress(_) => {
                args.push("memory".to_owned());
                continue;
            }
            Argument::Indices(_) => true,
            // The count of a shift, which would otherwise always be too large.
            Argument::Value(form) if form.field == OperandField::Rm => {
                form.bytes(VectorWidth::V512) == 16
                    && operation.instruction.row().has(RowFlags::SCALABLE)
            }
            _ => sources == Sources::Shared && operation.instruction.row().is_scattered(),
        };
        let offset = if is_small { 1024 } else { 257 + 64 * index };
        if !args.contains(&name) {
            writeln!(
                text,
                "i64 p{index} = memory + {offset}; {ty} {name} = load p{index}"
            )
            .unwrap();
        }
        if sources == Sources::Surviving {
            writeln!(
                afterwards,
                "i64 q{index} = memory + {}; store q{index}, {name}",
                128 + 32 * index
            )
            .unwrap();
        }
        args.push(name);
    }
    let op = MachineOp::from(operation);
    let call = format!("builtin {op}({})", args.join(", "));
    match op.signature().result.map(|ty| ty.name()) {
        Some(ty) => writeln!(
            text,
            "{ty} result = {call}; i64 out = memory + 64; store out, result"
        ),
        None => writeln!(text, "{call}"),
    }
    .unwrap();
    text + &afterwards
}
