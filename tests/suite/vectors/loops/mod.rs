//! Random loops of every shape that the loop passes know do the same as at `-O0`: with each set of vector instructions,
//! for trip counts around the widths, on arrays that overlap and on arrays that touch an unmapped page.

mod expressions;
mod kernels;

use super::{Check, output_of, same_lines};
use crate::support::{self, LIMPIDE};
use fastrand::Rng;
use limpide_ir::Target;
use std::fmt::Write;

const KERNELS: usize = 60;

/// One way to compile the program.
struct Variant {
    flags: &'static [&'static str],
    /// Whether this processor can run the code. If not, the interpreter does.
    runs_here: fn() -> bool,
}

const fn everywhere(flags: &'static [&'static str]) -> Variant {
    Variant {
        flags,
        runs_here: || true,
    }
}

const AARCH64: &[Variant] = &[
    everywhere(&["-O2"]),
    everywhere(&["-O3", "-march=armv8.2-a+dotprod"]),
];
const WASM32: &[Variant] = &[
    everywhere(&["-O2", "-msimd128"]),
    everywhere(&["-O3", "-msimd128"]),
];
const X86_64: &[Variant] = &[
    everywhere(&["-O2"]),
    Variant {
        flags: &["-O3", "-msse4.1"],
        runs_here: || has_feature("sse4_1"),
    },
    Variant {
        flags: &["-O3", "-mavx2"],
        runs_here: || has_feature("avx2"),
    },
    Variant {
        flags: &["-O2", "-march=x86-64-v4", "-mprefer-vector-width=512"],
        runs_here: || has_feature("avx512vl"),
    },
];

fn has_feature(name: &str) -> bool {
    let description = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    description.split_whitespace().any(|word| word == name)
}

pub fn agree_unoptimized(target: Target, seed: u64) -> Check {
    let triple = target.triple();
    let path = format!("{}/loops-{seed}-{triple}.c", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, program(&mut Rng::with_seed(seed))).unwrap();
    let target_flag = format!("--target={triple}");
    let mut common = vec![
        &target_flag,
        "-fverify",
        "-w",
        "-fno-strict-aliasing",
        "-fno-math-errno",
        "-ffp-contract=off",
    ];
    if !is_exact(seed) {
        common.push("-fwrapv");
    }
    let limpide = |command: &[&str], flags: &[&str]| {
        let arguments = [command, &[&path], flags, &common].concat();
        let outcome = support::run(".".as_ref(), LIMPIDE, &arguments, "");
        outcome.expect_status(0).map(|()| outcome.stdout)
    };
    let run = |flags: &[&str]| limpide(&["run"], &[flags, &["-lm"]].concat());

    let variants = match target {
        Target::X86_64 => X86_64,
        Target::AArch64 => AARCH64,
        Target::Wasm32 => WASM32,
    };
    let reference = run(&["-O0"])?;
    for (number, variant) in variants.iter().enumerate() {
        // Without the cost model, the methods that seldom pay are tried too.
        let is_forced = (number as u64 + seed + seed / 2).is_multiple_of(2);
        let cost_model = if is_forced {
            "-fno-vect-cost-model"
        } else {
            "-fvect-cost-model"
        };
        let flags = [variant.flags, &[cost_model]].concat();
        let context = format!("{path} with {}", flags.join(" "));
        if (variant.runs_here)() {
            same_lines(&reference, &run(&flags)?, &context)?;
        } else {
            let found = limpide(&["run", "--interpret", "-DINTERPRETED"], &flags)?;
            same_lines(&run(&["-O0", "-DINTERPRETED"])?, &found, &context)?;
        }
    }

    let remarks = limpide(
        &["show", "remarks", "-fno-vect-cost-model"],
        variants[0].flags,
    )?;
    let vectorized = remarks.matches("loop vectorized").count();
    if vectorized < KERNELS / 2 {
        return Err(format!("only {vectorized} loops of {path} were vectorized"));
    }
    Ok(())
}

/// Half of the programs go without `-fwrapv`, so that indices are known not to wrap. Their arithmetic is unsigned.
fn is_exact(seed: u64) -> bool {
    seed.is_multiple_of(2)
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn program(random: &mut Rng) -> String {
    let is_exact = is_exact(random.get_seed());
    let mut text = include_str!("harness.c").to_owned();
    let mut calls = String::new();
    for number in 0..KERNELS {
        let kernel = kernels::random_kernel(random, number, is_exact);
        text += &kernel.definition;
        writeln!(calls, "    {}", kernel.call).unwrap();
    }
    text + &format!("int main(void) {{\n{calls}}}\n")
}

/// Each kind of loop is taken, or refused, for the reason that a student would expect.
pub fn are_explained() -> Check {
    let source = include_str!("remarks.c");
    let remarks = output_of(&["show", "remarks", "-O2"], Target::X86_64, source)?;
    for line in source.lines().filter_map(|line| line.strip_prefix("// ")) {
        let (function, text) = line.split_once(": ").expect("a name and a remark");
        let is_about_it = |remark: &&str| remark.contains(&format!("(in {function})"));
        let own: Vec<&str> = remarks.lines().filter(is_about_it).collect();
        if !own.iter().any(|remark| remark.contains(text)) {
            return Err(format!("expected {line:?} among\n{}", own.join("\n")));
        }
    }
    Ok(())
}
