//! In a debugger, a variable of optimized code is right or optimized out, never wrong.
//!
//! gdb stops a random program at each of its statements, and prints every variable of every frame. All that it shows of
//! an optimized build must be as at `-O0`. At `-Og` it must also show all.

mod compare;
mod locations;
mod program;
mod session;
mod stops;

use crate::programs::machine;
use crate::support::{self, LIMPIDE, Outcome};
use compare::{Coverage, Reference};
use libtest_mimic::{Completion, Trial};
use limpide_opt::PASSES;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;
use stops::{Shown, Stop};

const RECORDER: &str = include_str!("record.py");

/// Of the stops at `-Og`, and of the variables at each, a level must keep this share.
const MIN_STOPS: f64 = 0.1;
const MIN_VISIBLE: f64 = 0.4;

/// A program that waits in qemu for a debugger.
struct Emulator(Child);

impl Emulator {
    fn start(folder: &Path, target: &str, program: &str) -> Emulator {
        let socket = folder.join("socket");
        let _ = std::fs::remove_file(&socket);
        let mut command = Command::new(format!("qemu-{target}"));
        command.args(["-g", "socket", program]).current_dir(folder);
        let mut emulator = Emulator(command.spawn().expect("qemu is installed"));
        while !socket.exists() {
            assert!(emulator.0.try_wait().unwrap().is_none(), "qemu has ended");
            std::thread::sleep(Duration::from_millis(20));
        }
        emulator
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Has a Python script take a program to its end in gdb.
fn run_in_debugger(
    folder: &Path,
    target: &str,
    program: &str,
    script: &str,
) -> Result<Outcome, String> {
    let mut arguments = vec!["-nx", "-batch", program];
    let mut debugger = "gdb";
    let _emulator;
    if target != std::env::consts::ARCH {
        _emulator = Emulator::start(folder, target, program);
        debugger = "gdb-multiarch";
        arguments.extend(["-ex", "target remote socket"]);
    }
    arguments.extend(["-x", script]);
    let session = support::run(folder, debugger, &arguments, "");
    let has_ended = session.stdout.contains("exited normally");
    session.expect(
        has_ended && !session.stderr.contains("Python"),
        "a whole run",
    )?;
    Ok(session)
}

/// Builds `random.c` and runs it in gdb.
fn record(folder: &Path, target: &str, level: &str, flags: &[&str]) -> Result<Vec<Stop>, String> {
    let program = format!("./random{level}");
    let common = [
        machine(target).flag,
        level,
        "-g",
        "-fverify",
        "-w",
        "-static",
        "random.c",
        "-o",
        &program,
    ];
    support::run(folder, LIMPIDE, &[&common, flags].concat(), "").expect_status(0)?;

    run_in_debugger(folder, target, &program, "record.py")?;
    let stops = folder.join(format!("stops{level}"));
    std::fs::rename(folder.join("stops"), &stops).unwrap();
    Ok(stops::parse(&std::fs::read_to_string(stops).unwrap()))
}

/// Compares a run with that at `-O0`, which has no stop at a statement without code.
fn check_values(unoptimized: &Reference, stops: &[Stop]) -> Result<Coverage, String> {
    let comparable = stops
        .iter()
        .filter(|stop| unoptimized.has_stop_at(stop.line()));
    unoptimized.compare(comparable)
}

/// `-Og` must show all that `-O0` does.
fn check_complete(unoptimized: &Reference, stops: &[Stop]) -> Result<(), String> {
    if let Some(hidden) = check_values(unoptimized, stops)?.first_hidden {
        return Err(format!("gdb does not show {hidden}"));
    }
    let expected = unoptimized.statements_visited(unoptimized.stops());
    let visited = unoptimized.statements_visited(stops);
    let mut remaining = visited.iter();
    match expected
        .iter()
        .find(|line| !remaining.any(|other| other == *line))
    {
        Some(line) => Err(format!(
            "gdb misses a stop at line {line}, or one before it"
        )),
        None => Ok(()),
    }
}

/// `-Og` stops exactly once at each statement, so it is the stricter reference of the two.
fn check_optimized(
    unoptimized: &Reference,
    complete: &Reference,
    stops: &[Stop],
) -> Result<(), String> {
    let coverage = check_values(unoptimized, stops)?;
    let statements = stops.iter().filter(|stop| !complete.is_at_entry(stop));
    complete
        .compare(statements)
        .map_err(|why| format!("against -Og, {why}"))?;

    let stop_share = stops.len() as f64 / complete.stops().len() as f64;
    let visible_share = coverage.visible / coverage.variables;
    let shares = format!("{stop_share:.2} of the stops, with {visible_share:.2} of the values");
    if std::env::var_os("LIMPIDE_TEST_VERBOSE").is_some() {
        println!("{shares}");
    }
    if stop_share < MIN_STOPS || visible_share < MIN_VISIBLE {
        return Err(format!("gdb shows only {shares}"));
    }
    Ok(())
}

/// The comparison must notice one wrong value, and two stops in the wrong order.
fn check_comparison(reference: &Reference) -> Result<(), String> {
    let stops = reference.stops();
    reference.compare(stops)?;
    let middle = stops.len() / 2;

    let mut wrong_value = stops.to_vec();
    let main = wrong_value[middle]
        .frames
        .last_mut()
        .expect("a stop has a frame");
    main.variables[0].value = Shown::Scalar("-1".to_owned());
    let mut wrong_order = stops.to_vec();
    wrong_order.swap(middle, stops.len() - 1);
    if reference.compare(&wrong_value).is_ok() || reference.compare(&wrong_order).is_ok() {
        return Err("the comparison accepts a falsified run".to_owned());
    }
    Ok(())
}

fn check_program(folder: &Path, target: &str, seed: u64) -> Result<(), String> {
    let source = program::generate(seed);
    std::fs::write(folder.join("random.c"), &source).unwrap();
    std::fs::write(folder.join("record.py"), RECORDER).unwrap();
    let unoptimized = Reference::new(&source, record(folder, target, "-O0", &[])?);
    check_comparison(&unoptimized)?;
    let complete = Reference::new(&source, record(folder, target, "-Og", &[])?);

    let mut failures = Vec::new();
    let mut note = |level: &str, result: Result<(), String>| {
        if let Err(failure) = result {
            failures.push(format!("{}/random{level}: {failure}", folder.display()));
        }
    };
    note("-Og", check_complete(&unoptimized, complete.stops()));
    let passes = random_passes(seed);
    let others: [(&str, &[&str]); 4] = [
        ("-O3", &[]),
        ("-O1", &[]),
        ("-Os", &[]),
        ("-O3", &[&passes]),
    ];
    for (level, flags) in [("-O2", &[][..]), others[seed as usize % others.len()]] {
        let stops = record(folder, target, level, flags)?;
        note(level, check_optimized(&unoptimized, &complete, &stops));
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(failures.join("\n"))
    }
}

/// It ends in SSA form, as a level does.
fn random_passes(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let names: Vec<_> = (0..30)
        .map(|_| PASSES[rng.usize(..PASSES.len())].name)
        .collect();
    format!("-fpasses={},ssa", names.join(","))
}

/// `LIMPIDE_TEST_SEEDS` asks for a longer search.
pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("LIMPIDE_TEST_SEEDS")
        .map_or(3, |count| count.parse().expect("a count of seeds"));
    let trial = |seed: u64| {
        // Three is prime to the number of levels, so each target meets them all.
        let target = ["x86_64", "aarch64", "x86_64"][seed as usize % 3];
        Trial::ignorable_test(format!("debugger/{seed}::{target}"), move || {
            if let Some(obstacle) = machine(target).obstacle() {
                return Ok(Completion::ignored_with(obstacle));
            }
            let folder = tempfile::tempdir().unwrap();
            check_program(folder.path(), target, seed).inspect_err(|_| drop(folder.keep()))?;
            Ok(Completion::Completed)
        })
    };
    (0..seeds)
        .map(trial)
        .chain(session::trials())
        .chain(locations::trials())
        .collect()
}
