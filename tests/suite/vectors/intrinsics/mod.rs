//! Every intrinsic of x86-64's tables agrees with gcc's.
//!
//! Each is called by a function that has only the features which the table asks for, so gcc confirms those and the
//! prototype too. What no machine here can run, or would give other results each time, must use gcc's instructions.

mod cases;
mod machine;
pub mod masks;

use super::Check;
use crate::support::{self, LIMPIDE};
use cases::{Case, cases_of};
use libtest_mimic::{Completion, Trial};
use limpide_ir::vendor::{self, Definition, Runner};
use limpide_ir::{Function, GlobalId, Inst, Intrinsic, Operand, Target};
use machine::Machine;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

/// The names are dealt into this many parts. Unless `LIMPIDE_ALL_INTRINSICS` is set, only the first is tried.
const PARTS: usize = 13;
/// So many intrinsics go into one program, which must fit the emulator's images.
const BATCH: usize = 200;

/// Parts of the names of those that depend on the state of the processor, or have no result to compare.
const STATEFUL: &str = "\
    csr fence pause zeroupper zeroall empty prefetch _cl _wbnoinvd _serialize ldtrk _directstore _movdir _rd _ptwrite \
    sbase _wrpkru xsave xrstor etbv monitor mwait";

fn tries_all() -> bool {
    std::env::var_os("LIMPIDE_ALL_INTRINSICS").is_some()
}

fn is_stateful(name: &str) -> bool {
    !name.contains("clmul") && STATEFUL.split_whitespace().any(|part| name.contains(part))
}

/// The intrinsics to try on a machine. With none, those that cannot be run.
fn chosen_for(machine: Option<Machine>, part: usize) -> Vec<Definition> {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| vendor::names(Target::X86_64));
    let machines = [Machine::Host, Machine::Bochs].map(|it| (it, it.features()));
    let mut chosen = Vec::new();
    for (index, name) in NAMES.iter().enumerate() {
        let own_part = if is_stateful(name) { 0 } else { index % PARTS };
        if own_part != part {
            continue;
        }
        let definition = vendor::find(Target::X86_64, name).unwrap();
        let needed = definition.with_features(Default::default());
        let able = machines.iter().find(|(_, has)| has.includes(needed));
        if able.map(|it| it.0).filter(|_| !is_stateful(name)) == machine {
            chosen.push(definition);
        }
    }
    chosen
}

pub fn trials() -> Vec<Trial> {
    let trial = |name: &str, machine: Option<Machine>, part: usize| {
        Trial::ignorable_test(format!("vectors/intrinsics-{name}-{part}"), move || {
            if let Some(obstacle) = machine.unwrap_or(Machine::Host).obstacle() {
                return Ok(Completion::ignored_with(obstacle));
            }
            let mut failures = String::new();
            for batch in chosen_for(machine, part).chunks(BATCH) {
                let folder = tempfile::tempdir().unwrap();
                let outcome = match machine {
                    Some(machine) => give_the_same_results(batch, machine, folder.path()),
                    None => use_the_same_instructions(batch, folder.path()),
                };
                failures.extend(outcome.err());
            }
            match failures.is_empty() {
                true => Ok(Completion::Completed),
                false => Err(failures.into()),
            }
        })
    };
    let mut trials = Vec::new();
    for part in 0..if tries_all() { PARTS } else { 1 } {
        trials.push(trial("on-this-processor", Some(Machine::Host), part));
        trials.push(trial("emulated", Some(Machine::Bochs), part));
        trials.push(trial("by-instruction", None, part));
    }
    trials
}

fn write_cases<'a>(
    folder: &Path,
    definitions: impl Iterator<Item = &'a Definition>,
) -> Vec<Case<'a>> {
    let variants = if tries_all() { 4 } else { 2 };
    let cases: Vec<Case> = definitions.flat_map(|it| cases_of(it, variants)).collect();
    std::fs::write(folder.join("cases.c"), cases::program(&cases)).unwrap();
    cases
}

/// Returns the compiler's standard output.
fn compile(folder: &Path, compiler: &str, flags: &str) -> Result<String, String> {
    let common =
        "-Werror -fno-diagnostics-show-caret -fno-strict-aliasing -fno-stack-protector -fno-pic";
    let arguments: Vec<&str> = flags.split(' ').chain(common.split(' ')).collect();
    let outcome = support::run(folder, compiler, &arguments, "");
    outcome.expect_status(0)?;
    Ok(outcome.stdout)
}

fn give_the_same_results(batch: &[Definition], machine: Machine, folder: &Path) -> Check {
    let count = write_cases(folder, batch.iter()).len();
    std::fs::write(folder.join("driver.c"), include_str!("driver.c")).unwrap();
    compile(folder, "gcc", "-O1 -ffreestanding -c driver.c cases.c")?;
    let expected = machine.run(folder)?;
    if expected.len() != count {
        return Err(format!("gcc's program stopped at {:?}\n", expected.last()));
    }

    let mut report = String::new();
    // With more features, the same intrinsics get other encodings and instructions.
    for flags in ["-O0", "-O2", &format!("-O2 {}", machine.march())] {
        compile(folder, LIMPIDE, &format!("{flags} -fverify -c cases.c"))?;
        let found = machine.run(folder)?;
        report += &differences(&expected, &found, count, flags);
    }

    let count = write_cases(folder, batch.iter().filter(|it| is_generic(it))).len();
    let flags = "run --interpret -DINTERPRETED -w driver.c cases.c";
    let found = machine::lines_of_cases(&compile(folder, LIMPIDE, flags)?);
    report += &differences(&expected, &found, count, "interpreted");
    if report.is_empty() {
        Ok(())
    } else {
        Err(report)
    }
}

/// A line that is found may stop short of the one that is expected.
fn differences(expected: &[String], found: &[String], count: usize, context: &str) -> String {
    let mut report = String::new();
    if found.len() != count {
        report += &format!("{context}: stopped at {:?}\n", found.last());
    }
    for line in found {
        let name = line.split(' ').next();
        let reference = expected.iter().find(|it| it.split(' ').next() == name);
        let reference = reference.map_or("", String::as_str);
        if !line.contains(' ') || !reference.starts_with(line) {
            report += &format!("{context}: expected {reference}, found {line}\n");
        }
    }
    report
}

/// Whether the interpreter can run it.
fn is_generic(definition: &Definition) -> bool {
    let mut func = Function::new(GlobalId::new(0), limpide_source::Loc::NONE);
    let mut arguments = Vec::new();
    for (parameter, ty) in definition
        .parameters
        .iter()
        .zip(definition.argument_types())
    {
        arguments.push(match &parameter.immediate {
            Some(values) => Operand::Int(values.to_vec()[0]),
            None => func.new_temp(ty).into(),
        });
    }
    let expansion = definition.expand(&mut func, &arguments, Runner::Interpreter);
    !expansion.code.iter().any(
        |inst| matches!(inst, Inst::Intrinsic(call) if matches!(call.op, Intrinsic::Machine(_))),
    )
}

fn use_the_same_instructions(batch: &[Definition], folder: &Path) -> Check {
    let cases = write_cases(folder, batch.iter());
    let expected = instructions_by_case(folder, "gcc")?;
    let found = instructions_by_case(folder, LIMPIDE)?;
    let mut report = String::new();
    for (number, case) in cases.iter().enumerate() {
        let (expected, found) = (&expected[number], &found[number]);
        if expected.is_empty() || expected != found {
            report += &format!("{}: expected {expected:?}, found {found:?}\n", case.name());
        }
    }
    if report.is_empty() {
        Ok(())
    } else {
        Err(report)
    }
}

/// The mnemonics in each function, without those that only move values about.
fn instructions_by_case(folder: &Path, compiler: &str) -> Result<Vec<BTreeSet<String>>, String> {
    const MOVES: &str = "mov movl movq movslq movzbl movabs vmovdqa vmovdqu vmovaps vmovups lea push pop leave \
        ret xor or and add sub shl shr sar nop nopl nopw xchg data16 cs endbr64 cltq int3 setb cmovb movzwl";
    compile(folder, compiler, "-O1 -c cases.c")?;
    let listing = support::run(
        folder,
        "objdump",
        &["-d", "--no-show-raw-insn", "cases.o"],
        "",
    );
    let mut functions = Vec::new();
    for code in listing.stdout.split(">:\n").skip(1) {
        let lines = code.lines().filter_map(|line| line.split_once('\t'));
        let texts = lines.map(|(_, text)| text.trim_start_matches("{vex} "));
        let mnemonics = texts.filter_map(|text| text.split(' ').next());
        let mnemonics = mnemonics.map(|word| match word {
            // Limpide prefetches for a store as for a load.
            "prefetchw" => "prefetcht0",
            // GCC 12 leaves out the size of an operand in memory.
            "ptwriteq" => "ptwritel",
            _ => word,
        });
        let is_telling = |word: &&str| !MOVES.split_whitespace().any(|it| it == *word);
        let mut telling: BTreeSet<String> =
            mnemonics.filter(is_telling).map(String::from).collect();
        // A compiler may add this one by itself.
        if telling.len() > 1 {
            telling.remove("vzeroupper");
        }
        functions.push(telling);
    }
    Ok(functions)
}
