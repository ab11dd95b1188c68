//! Expressions on `_Float16` have the values that gcc gives them, and calls pass halves as gcc's do.

use super::{Check, Toolchain, same_lines};
use fastrand::Rng;
use std::fmt::Write;
use std::path::Path;

const HARNESS: &str = include_str!("half_harness.c");
const EXPRESSIONS: usize = 40;

fn expression(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        let leaves = ["a", "b", "c", "a", "b", "c", "n", "0.1f16", "3", "1.7f16"];
        return rng.choice(leaves).unwrap().into();
    }
    let left = expression(rng, depth - 1);
    let right_depth = rng.u32(..depth);
    let right = expression(rng, right_depth);
    match rng.u8(..12) {
        0 => format!("(_Float16){left}"),
        1 => format!("(-{left})"),
        2 => format!("({left} < {right})"),
        3 => format!("(n & 1 ? {left} : {right})"),
        4 => format!("({{ _Float16 t = {right}; t *= {left}; t++; t; }})"),
        5 => format!("(_Float16)({left} * 1.0001)"),
        _ => format!("({left} {} {right})", rng.choice(['+', '-', '*']).unwrap()),
    }
}

pub(super) fn check(rng: &mut Rng, toolchain: Toolchain, folder: &Path) -> Check {
    let mut expressions = String::new();
    for _ in 0..EXPRESSIONS {
        writeln!(expressions, "SHOW({});", expression(rng, 3)).unwrap();
    }
    let write = |name: &str, text: &str| std::fs::write(folder.join(name), text).unwrap();
    write("expressions.h", &expressions);
    write("half.c", HARNESS);
    write("callers.c", "#define CALLERS\n#include \"half.c\"\n");
    write("callees.c", "#include \"half.c\"\n");
    toolchain.compile_with_gcc(folder, "callers.c")?;
    toolchain.compile_with_gcc(folder, "callees.c")?;
    let expected = toolchain.run(folder, &["callers.o", "callees.o"])?;

    let mut builds = vec![
        vec!["-O0", "callers.c", "callees.o"],
        vec!["-O0", "callers.o", "callees.c"],
        vec!["-O2", "-ffp-contract=off", "callers.c", "callees.c"],
    ];
    #[cfg(target_arch = "x86_64")]
    if toolchain.name == "x86_64" && std::is_x86_feature_detected!("f16c") {
        builds.push(vec!["-mf16c", "callers.c", "callees.c"]);
    }
    for build in builds {
        same_lines(&expected, &toolchain.run(folder, &build)?, &build.join(" "))?;
    }
    Ok(())
}
