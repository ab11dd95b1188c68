//! The intrinsics of AArch64 compute what gcc's do: each alone, and in random expressions, where selection lets one
//! instruction absorb another. The programs are made from the compiler's own tables, so that none is left out.

use super::{Check, same_lines};
use crate::programs::machine;
use crate::support::{self, LIMPIDE};
use fastrand::Rng;
use libtest_mimic::{Completion, Trial};
use limpide_ir::Target;
use limpide_ir::vendor::{self, CType, Definition, Representation};
use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

const HARNESS: &str = include_str!("neon_harness.c");
const ARCHITECTURE: &str = "-march=armv8.6-a+crypto+sha3+sm4";
const TARGET: &str = "--target=aarch64-linux-gnu";
const GCC: &str = "aarch64-linux-gnu-gcc";
/// The harness has this many slots for operands.
const SLOTS: usize = 24;

/// The intrinsics are dealt into this many programs, of which a quick run tries the first.
const PARTS: usize = 16;

/// What selection looks through or absorbs. An expression has more of these than of the others.
const COMMON: &str = "\
    vget_low vget_high vcombine vdup_n vdupq_n vdup_lane vdupq_laneq vget_lane vgetq_lane vsetq_lane vreinterpretq \
    vmovl vmovl_high vmovn vqmovn vqmovun vadd vaddq vsub vsubq vmul vmulq vmull vabdq vabdl vpaddlq vshrq_n vshr_n \
    vrshrq_n vshlq_n vmvnq vandq vorrq veorq vbicq vbslq vnegq vfmaq vceqq vcgtq vextq vzip1q vuzp2q vrev64q vtrn1q";

/// `LIMPIDE_ALL_NEON=1` tries every intrinsic, and as many programs of expressions.
pub fn trials() -> Vec<Trial> {
    let parts = if std::env::var_os("LIMPIDE_ALL_NEON").is_some() {
        PARTS
    } else {
        1
    };
    let trial = |title: &str, part: usize, check: fn(usize) -> Check| {
        Trial::ignorable_test(format!("vectors/neon-{title}-{part}::aarch64"), move || {
            if let Some(obstacle) = machine("aarch64").obstacle() {
                return Ok(Completion::ignored_with(obstacle));
            }
            if support::run(".".as_ref(), GCC, &["--version"], "").status != 0 {
                return Ok(Completion::ignored_with(format!("{GCC} is not installed")));
            }
            Ok(check(part).map(|()| Completion::Completed)?)
        })
    };
    let mut trials = vec![
        trial("macros", 0, |_| macros_agree_with_gcc()),
        trial("text", 0, |_| text_enables_its_extensions()),
    ];
    for part in 0..parts {
        trials.push(trial("intrinsics", part, each_agrees_with_gcc));
        trials.push(trial("expressions", part, expressions_agree_with_gcc));
    }
    trials
}

fn macros_agree_with_gcc() -> Check {
    let names = "NEON CRC32 ATOMICS QRDMX DOTPROD COMPLEX JCVT FRINT MATMUL_INT8 CRYPTO AES SHA2 SHA3 SHA512 SM3 SM4 NUMERIC_MAXMIN";
    let mut source = String::new();
    for name in names.split(' ') {
        writeln!(source, "{name} __ARM_{name} __ARM_FEATURE_{name}").unwrap();
    }
    source += "__ARM_ARCH\n";
    for flags in [
        "-O2",
        "-march=armv8-a+crypto",
        "-march=armv8.1-a+nordma+sha3",
        "-march=armv8.3-a+sm4+aes",
        "-march=armv8.6-a+sha3+nocrypto",
        "-march=armv9-a",
        "-mcpu=cortex-a72+dotprod",
        "-mcpu=neoverse-n2",
        "-march=armv8-a -mcpu=neoverse-v1",
        "-march=armv8.4-a+crypto -mgeneral-regs-only",
    ] {
        let expanded = |compiler, own: &[&str]| {
            let words: Vec<&str> = flags.split(' ').collect();
            let arguments = [own, &words, &["-w", "-E", "-P", "-xc", "-"]].concat();
            let outcome = support::run(".".as_ref(), compiler, &arguments, &source);
            outcome.expect_status(0)?;
            let lines: Vec<&str> = outcome
                .stdout
                .lines()
                .filter(|line| !line.trim().is_empty())
                .collect();
            Ok::<_, String>(lines.join("\n"))
        };
        same_lines(&expanded(GCC, &[])?, &expanded(LIMPIDE, &[TARGET])?, flags)?;
    }
    Ok(())
}

/// The system's assembler takes the output of `-S` knowing only the version of the architecture.
fn text_enables_its_extensions() -> Check {
    let source = "#include <arm_neon.h>
        uint32x4_t mix(uint32x4_t a, uint8x16_t b) { return vsha256su0q_u32(a, vdotq_u32(a, b, vaesmcq_u8(b))); }";
    let text = super::output_of(&["-S", "-o", "-", ARCHITECTURE], Target::AArch64, source)?;
    let folder = tempfile::tempdir().unwrap();
    support::run(
        folder.path(),
        GCC,
        &["-march=armv8.2-a", "-c", "-xassembler", "-", "-o", "mix.o"],
        &text,
    )
    .expect_status(0)
}

/// gcc 12 lacks those for bits, barriers and hints, and the scalar conversions that change the size.
/// `tests/run/aarch64-acle.c` tries them.
fn comparable_names() -> Vec<String> {
    let mut names = vendor::names(Target::AArch64);
    names.retain(|name| {
        ["v", "__crc", "__jcvt", "__rint"]
            .iter()
            .any(|start| name.starts_with(start))
    });
    names.retain(|name| {
        let changes_size = ["s_s64_f32", "s_u64_f32", "d_s32_f64", "d_u32_f64"]
            .iter()
            .any(|end| name.ends_with(end));
        !changes_size
    });
    names
}

fn definition(name: &str) -> Definition {
    vendor::find(Target::AArch64, name).expect("a listed name is found")
}

/// The letter by which the harness knows the lanes of a type.
fn lane_letter(ty: &CType) -> char {
    let element = ty.name.split(['x', '_']).next().unwrap_or_default();
    match element {
        "float" | "float32" => 'F',
        "double" | "float64" => 'D',
        _ if element.ends_with("16") => 'h',
        _ if element.ends_with("32") => 's',
        _ if element.ends_with("64") => 'd',
        _ => 'b',
    }
}

/// One C function while it is written.
struct TrialFunction {
    /// Of the result, and of each operand.
    lanes: String,
}

impl TrialFunction {
    fn giving(result: &CType) -> TrialFunction {
        TrialFunction {
            lanes: lane_letter(result).into(),
        }
    }

    fn operand(&mut self, ty: &CType) -> String {
        let slot = self.lanes.len();
        self.lanes.push(lane_letter(ty));
        match ty.representation {
            Representation::Pointer => format!("&GET({}, {slot})", ty.name),
            _ => format!("GET({}, {slot})", ty.name),
        }
    }
}

#[derive(Default)]
struct TrialProgram {
    functions: String,
    rows: String,
    count: usize,
}

impl TrialProgram {
    fn add(&mut self, result: &CType, expression: &str, lanes: &str) {
        let number = self.count;
        self.count += 1;
        let statement = match result.representation {
            Representation::Void => expression.to_owned(),
            _ => format!("GET({}, 0) = {expression}", result.name),
        };
        writeln!(
            self.functions,
            "static void trial{number}(Operands *data) {{ {statement}; }}"
        )
        .unwrap();
        writeln!(
            self.rows,
            "{{\"{expression}\", trial{number}, \"{lanes}\"}},"
        )
        .unwrap();
    }

    fn agrees_with_gcc(&self) -> Check {
        let TrialProgram {
            functions,
            rows,
            count,
        } = self;
        let source = format!(
            "{HARNESS}\n{functions}\nstatic const struct trial trials[] = {{\n{rows}}};\n\
             int main(void) {{ for (int i = 0; i < {count}; i++) try(&trials[i]); }}\n"
        );
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("trials.c"), source).unwrap();
        let expected = output(folder.path(), GCC, &["-O1"])?;
        for level in ["-O0", "-O2"] {
            let found = output(folder.path(), LIMPIDE, &[TARGET, "-fverify", level])?;
            same_lines(&expected, &found, level)?;
        }
        Ok(())
    }
}

fn output(folder: &Path, compiler: &str, flags: &[&str]) -> Result<String, String> {
    let common = [
        ARCHITECTURE,
        "-ffp-contract=off",
        "-fno-strict-aliasing",
        "-Werror",
        "-static",
        "trials.c",
    ];
    support::run(folder, compiler, &[flags, &common].concat(), "").expect_status(0)?;
    let outcome = support::run(folder, "qemu-aarch64", &["-cpu", "max", "./a.out"], "");
    outcome.expect_status(0).map(|()| outcome.stdout)
}

/// An immediate gets its least value, its greatest, and one between.
fn each_agrees_with_gcc(part: usize) -> Check {
    let mut random = Rng::with_seed(part as u64);
    let mut program = TrialProgram::default();
    // Dealing them in order would give a part the same elements of every family.
    let mut names = comparable_names();
    Rng::with_seed(1).shuffle(&mut names);
    for name in names.iter().skip(part).step_by(PARTS) {
        let intrinsic = definition(name);
        let mut calls = Vec::new();
        for round in 0..3 {
            let mut function = TrialFunction::giving(&intrinsic.result);
            let mut arguments = Vec::new();
            for parameter in &intrinsic.parameters {
                arguments.push(match &parameter.immediate {
                    Some(allowed) => {
                        let values = allowed.to_vec();
                        values[[0, values.len() - 1, random.usize(..values.len())][round]]
                            .to_string()
                    }
                    None => function.operand(&parameter.ty),
                });
            }
            let call = format!("{name}({})", arguments.join(", "));
            if !calls.contains(&call) {
                program.add(&intrinsic.result, &call, &function.lanes);
                calls.push(call);
            }
        }
    }
    program.agrees_with_gcc()
}

/// The intrinsics that can be part of an expression, by the type of their result.
struct ExpressionMaker {
    random: Rng,
    common: HashMap<String, Vec<String>>,
    others: HashMap<String, Vec<String>>,
}

impl ExpressionMaker {
    fn new(seed: u64) -> ExpressionMaker {
        let mut maker = ExpressionMaker {
            random: Rng::with_seed(seed),
            common: HashMap::new(),
            others: HashMap::new(),
        };
        for name in comparable_names() {
            let is_element = |word: &&str| word.len() > 1 && word[1..].parse::<u8>().is_ok();
            let stem: Vec<&str> = name
                .split('_')
                .take_while(|word| !is_element(word))
                .collect();
            let is_common = COMMON.split(' ').any(|common| common == stem.join("_"));
            // Which NaN an operation gives must not show in the bits of an integer, nor be chosen by a mask.
            let shows_bits = (name.starts_with("vreinterpret")
                || name.starts_with("vbsl")
                || name.starts_with("vcreate"))
                && name.contains("_f");
            if shows_bits || name.starts_with("vst") || !(is_common || maker.random.u8(..8) == 0) {
                continue;
            }
            let table = if is_common {
                &mut maker.common
            } else {
                &mut maker.others
            };
            table
                .entry(definition(&name).result.name)
                .or_default()
                .push(name);
        }
        maker
    }

    fn expression(&mut self, ty: &CType, depth: u32, function: &mut TrialFunction) -> String {
        let table = if self.random.u8(..4) == 0 {
            &self.others
        } else {
            &self.common
        };
        let has_room = function.lanes.len() + 12 < SLOTS;
        let is_leaf = depth == 0 || !has_room || ty.representation == Representation::Pointer;
        let Some(names) = table.get(&ty.name).filter(|_| !is_leaf) else {
            return match ty.representation {
                Representation::Int { .. } if self.random.bool() => {
                    self.random.u8(..100).to_string()
                }
                _ => function.operand(ty),
            };
        };
        let intrinsic = definition(&names[self.random.usize(..names.len())]);
        let mut arguments = Vec::new();
        for parameter in &intrinsic.parameters {
            arguments.push(match &parameter.immediate {
                Some(allowed) => self.random.choice(allowed.to_vec()).unwrap().to_string(),
                None => {
                    let depth = depth - 1 - u32::from(depth > 1 && self.random.u8(..4) == 0);
                    self.expression(&parameter.ty, depth, function)
                }
            });
        }
        format!("{}({})", intrinsic.name, arguments.join(", "))
    }
}

fn expressions_agree_with_gcc(seed: usize) -> Check {
    let mut maker = ExpressionMaker::new(seed as u64);
    let mut program = TrialProgram::default();
    let mut roots: Vec<String> = maker.common.values().flatten().cloned().collect();
    roots.sort();
    for _ in 0..250 {
        let ty = definition(&roots[maker.random.usize(..roots.len())]).result;
        let mut function = TrialFunction::giving(&ty);
        let expression = maker.expression(&ty, 3, &mut function);
        let without_nans = function.lanes.replace('F', "f").replace('D', "g");
        program.add(&ty, &expression, &without_nans);
    }
    program.agrees_with_gcc()
}
