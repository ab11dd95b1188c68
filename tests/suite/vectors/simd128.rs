//! Every intrinsic of `<wasm_simd128.h>` gives what Clang's does, on seeded operands and on the edges of each type.

use super::{Check, same_lines};
use crate::programs::{demands_all_targets, machine};
use crate::support::{self, LIMPIDE};
use fastrand::Rng;
use libtest_mimic::{Completion, Trial};
use limpide_ir::Target;
use limpide_ir::vendor::{self, Definition, Parameter, Representation};
use std::fmt::Write;

const HARNESS: &str = include_str!("simd128_harness.c");

pub fn trials() -> Vec<Trial> {
    vec![Trial::ignorable_test(
        "vectors/intrinsics-simd128::wasm32",
        || {
            if let Some(obstacle) = machine("wasm32").obstacle() {
                return Ok(Completion::ignored_with(obstacle));
            }
            let clang = std::env::var("LIMPIDE_TEST_CLANG").unwrap_or("clang-19".into());
            let is_missing = std::process::Command::new(&clang)
                .arg("--version")
                .output()
                .is_err();
            if is_missing && !demands_all_targets() {
                return Ok(Completion::ignored_with(
                    "there is no Clang to compare with",
                ));
            }
            agree_with(&clang)?;
            Ok(Completion::Completed)
        },
    )]
}

fn agree_with(clang: &str) -> Check {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    std::fs::write(folder.path().join("all.c"), program()).expect("the folder can be written");
    let run = |tool: &str, arguments: &[&str]| {
        let arguments = [arguments, &["--target=wasm32-wasi", "-msimd128", "-w"]].concat();
        let outcome = support::run(folder.path(), tool, &arguments, "");
        outcome.expect_status(0).map(|()| outcome.stdout)
    };
    run(clang, &["-c", "all.c"])?;
    let expected = run(LIMPIDE, &["run", "all.o"])?;
    for level in ["-O0", "-O2"] {
        let found = run(LIMPIDE, &["run", level, "-fverify", "all.c"])?;
        same_lines(&expected, &found, level)?;
    }
    Ok(())
}

fn program() -> String {
    let mut random = Rng::with_seed(0);
    let mut functions = String::new();
    let mut calls = String::new();
    for definition in vendor::all(Target::Wasm32) {
        let has_immediates = definition
            .parameters
            .iter()
            .any(|it| it.immediate.is_some());
        for number in 0..if has_immediates { 3 } else { 1 } {
            let name = format!("try_{}_{number}", definition.name);
            let statement = statement(&definition, &mut random);
            writeln!(functions, "static void {name}(void) {{ {statement} }}").unwrap();
            writeln!(
                calls,
                "    run(\"{name}\", {name}, {});",
                nan_lanes(&definition.name)
            )
            .unwrap();
        }
    }
    format!("{HARNESS}\n{functions}\nint main(void) {{\n{calls}}}\n")
}

/// The size of the result's lanes, if they are floats. The specification leaves the bits of a computed NaN open.
fn nan_lanes(name: &str) -> u32 {
    let only_moves_bits = ["pmin", "pmax", "abs", "neg"]
        .iter()
        .any(|end| name.ends_with(end));
    match name.split('_').nth(1) {
        Some("f32x4") if !only_moves_bits => 4,
        Some("f64x2") if !only_moves_bits => 8,
        _ => 0,
    }
}

fn statement(definition: &Definition, random: &mut Rng) -> String {
    let mut arguments = Vec::new();
    for (index, parameter) in definition.parameters.iter().enumerate() {
        arguments.push(match definition.name.contains("_const") {
            true => random.i8(..).to_string(),
            false => argument(parameter, index, random),
        });
    }
    let call = format!("{}({})", definition.name, arguments.join(", "));
    match definition.result.representation {
        Representation::Void => format!("{call};"),
        Representation::Vector { .. } => format!("out.vector = {call};"),
        Representation::Float(_) => format!("out.real = {call};"),
        _ => format!("out.whole = {call};"),
    }
}

fn argument(parameter: &Parameter, index: usize, random: &mut Rng) -> String {
    if let Some(allowed) = &parameter.immediate {
        let values = allowed.to_vec();
        return values[random.usize(..values.len())].to_string();
    }
    match parameter.ty.representation {
        Representation::Pointer if parameter.ty.is_const => "in[3].bytes + 1".into(),
        Representation::Pointer => "out.bytes + 1".into(),
        Representation::Vector { .. } => format!("in[{index}].vector"),
        Representation::Float(_) => format!("in[{index}].real"),
        _ => format!("in[{index}].whole"),
    }
}
