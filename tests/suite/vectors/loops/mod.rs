//! Random loops of every shape that the loop passes know do the same as at `-O0`: with each set of vector instructions,
//! for trip counts around the widths, on arrays that overlap and on arrays that touch an unmapped page.

mod expressions;
mod kernels;

use super::{Check, output_of, same_lines};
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

const BASELINE: &[Variant] = &[everywhere(&["-O2"]), everywhere(&["-O3"])];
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
    let program = program(&mut Rng::with_seed(seed));
    let path = format!("{}/loops-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
    let mut flags = vec!["-fno-strict-aliasing", "-fno-math-errno", "-ffp-contract=off"];
    if !is_exact(seed) {
        flags.push("-fwrapv");
    }
    let run = |command: &[&str], more: &[&str]| output_of(&[command, more, &flags].concat(), target, &program);
    let check = || {
        let variants = if target == Target::X86_64 { X86_64 } else { BASELINE };
        let reference = run(&["run", "-lm"], &["-O0"])?;
        for variant in variants {
            let context = variant.flags.join(" ");
            if (variant.runs_here)() {
                same_lines(&reference, &run(&["run", "-lm"], variant.flags)?, &context)?;
            } else {
                let reference = run(&["run", "-lm", "-DINTERPRETED"], &["-O0"])?;
                let found = run(&["run", "--interpret", "-DINTERPRETED"], variant.flags)?;
                same_lines(&reference, &found, &context)?;
            }
        }
        let remarks = run(&["show", "remarks"], variants[0].flags)?;
        let vectorized = remarks.matches("loop vectorized").count();
        if vectorized < KERNELS / 3 && target != Target::Wasm32 {
            return Err(format!("only {vectorized} loops were vectorized\n"));
        }
        Ok(())
    };
    check().map_err(|report| {
        std::fs::write(&path, &program).unwrap();
        format!("{report}in {path}")
    })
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
