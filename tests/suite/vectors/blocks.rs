//! Random straight-line code gives the same results, and raises the same exceptions, when it is vectorized.
//!
//! Each function repeats one expression for neighbouring elements, with the irregularities that real code has:
//! commuted operands, other orders of loads, a lane that differs, values that are used again, and arrays that overlap.

use super::{Check, output_of, same_lines};
use crate::programs::machine;
use fastrand::Rng;
use libtest_mimic::{Completion, Trial};
use limpide_ir::{Features, Settings, Target};
use std::fmt::Write;

const FUNCTIONS: usize = 24;
const INTEGERS: [&str; 6] = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "unsigned",
    "unsigned long long",
];
const FLOATS: [&str; 2] = ["float", "double"];

/// The floats include an infinity and zeros, on which a lane that should not be there would raise an exception.
const PRELUDE: &str = r#"
#include <fenv.h>
#include <stdio.h>
#ifdef __wasm__
#define CLEAR_FLAGS()
#define FLAGS() 0
#else
#define CLEAR_FLAGS() feclearexcept(FE_ALL_EXCEPT)
#define FLAGS() fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW)
#endif
#define TRY(name, Out, In, overlaps) { \
    static In in[80]; static Out out[80]; \
    for (int round = 0; round < 3; round++) { \
        unsigned long long state = 7 + round, sum = 0; \
        for (int i = 0; i < 80; i++) { \
            state = state * 6364136223846793005u + 1442695040888963407u; \
            in[i] = (In)0.5 ? (In)(state >> 59) + (round > 0) : (In)(state >> 1 ^ state >> 40); \
            out[i] = i; \
        } \
        In scale = (In)0.5 && round == 2 ? (In)__builtin_inf() : 3; \
        CLEAR_FLAGS(); \
        volatile Out result = name(overlaps ? (Out *)in + round : out, in, in + 40, scale, 3); \
        int raised = FLAGS(); \
        out[79] = result; \
        for (int i = 0; i < 80; i++) \
            sum = (sum * 31 + hash(&out[i], sizeof *out, out[i] != out[i])) * 31 + hash(&in[i], sizeof *in, in[i] != in[i]); \
        printf(#name " %d %llx %x\n", round, sum, raised); \
    } \
}
static unsigned long long hash(const void *value, int size, int is_nan) {
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, value, size);
    return is_nan ? 1 : bits;
}
"#;

/// `LIMPIDE_VECTOR_SEEDS=N` tries N programs on each.
pub fn trials() -> Vec<Trial> {
    let seeds =
        std::env::var("LIMPIDE_VECTOR_SEEDS").map_or(1, |count| count.parse().expect("a number"));
    let setups = [
        ("x86_64", Target::X86_64, "-march=x86-64"),
        ("x86_64", Target::X86_64, "-march=x86-64-v3"),
        ("aarch64", Target::AArch64, "-march=armv8-a"),
        ("wasm32", Target::Wasm32, "-msimd128"),
    ];
    let trial = |(number, (name, target, flag)): (u64, (&'static str, Target, &'static str))| {
        Trial::ignorable_test(format!("vectors/blocks{flag}::{name}"), move || {
            let mut settings = Settings::default_for(target);
            settings.apply_flag(flag, target);
            if let Some(obstacle) = machine(name).obstacle() {
                return Ok(Completion::ignored_with(obstacle));
            }
            if target == Target::HOST && !Features::of_host().includes(settings.features) {
                return Ok(Completion::ignored_with(
                    "this processor lacks the instructions",
                ));
            }
            for seed in 0..seeds {
                agree_unoptimized(target, flag, 4 * seed + number)?;
            }
            Ok(Completion::Completed)
        })
    };
    (0..).zip(setups).map(trial).collect()
}

fn agree_unoptimized(target: Target, flag: &str, seed: u64) -> Check {
    let mut random = Rng::with_seed(seed);
    let mut program = PRELUDE.to_owned();
    let mut calls = String::new();
    for number in 0..FUNCTIONS {
        let writer = BlockWriter::new(&mut random);
        let BlockWriter {
            output,
            input,
            overlaps,
            ..
        } = writer;
        program += &writer.function(number);
        let tried = format!("TRY(f{number}, {output}, {input}, {})", u8::from(overlaps));
        writeln!(
            program,
            "__attribute__((optimize(0))) static void try{number}(void) {tried}"
        )
        .unwrap();
        writeln!(calls, "try{number}();").unwrap();
    }
    writeln!(program, "int main(void) {{ {calls} }}").unwrap();

    let run = |words: &[&str]| {
        output_of(
            &[words, &[flag, "-fwrapv", "-ffp-contract=off"]].concat(),
            target,
            &program,
        )
    };
    let report = |error: String| {
        let path = format!("{}/blocks-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, &program).expect("the folder for tests can be written");
        format!("{error}\nthe program is in {path}")
    };
    let library = if target.is_native() {
        "-Wl,--no-as-needed,-lm"
    } else {
        "-lm"
    };
    let expected = run(&["run", "-O0", library]).map_err(report)?;
    let found = run(&["run", "-O2", "-fno-vect-cost-model", library]).map_err(report)?;
    same_lines(&expected, &found, "-O2").map_err(report)?;
    // One program is enough to show that the test reaches the pass.
    if seed > 0 {
        return Ok(());
    }
    let remarks = run(&["show", "remarks", "-O2", "-fno-vect-cost-model"])?;
    let is_vectorized = |line: &&str| line.contains(" slp ") && line.contains("vectorized");
    match remarks.lines().filter(is_vectorized).count() {
        count if count < FUNCTIONS / 4 => {
            Err(report(format!("only {count} seeds were vectorized")))
        }
        _ => Ok(()),
    }
}

struct BlockWriter<'a> {
    random: &'a mut Rng,
    input: &'static str,
    output: &'static str,
    lanes: usize,
    overlaps: bool,
}

impl<'a> BlockWriter<'a> {
    fn new(random: &'a mut Rng) -> BlockWriter<'a> {
        let family: &[&'static str] = if random.bool() { &FLOATS } else { &INTEGERS };
        let input = family[random.usize(..family.len())];
        let output = match random.u8(..6) {
            0 => family[random.usize(..family.len())],
            1 => FLOATS[random.usize(..2)],
            _ => input,
        };
        BlockWriter {
            lanes: [2, 2, 3, 4, 4, 8, 16][random.usize(..7)],
            overlaps: input == output && random.u8(..6) == 0,
            random,
            input,
            output,
        }
    }

    fn each(&mut self, mut text: impl FnMut(&mut Rng, usize) -> String) -> Vec<String> {
        (0..self.lanes)
            .map(|lane| text(self.random, lane))
            .collect()
    }

    fn leaf(&mut self, index: &str) -> Vec<String> {
        let array = ["a", "b"][self.random.usize(..2)];
        let lanes = self.lanes;
        let start = self.random.usize(..3);
        let kind = self.random.u8(..20);
        self.each(|random, lane| match kind {
            0 => "k".to_owned(),
            1 => random.u8(1..9).to_string(),
            2 => format!("{array}[{index}{start}]"),
            3 => format!("{array}[{index}{}]", lane ^ 1),
            4 => format!("{array}[{index}{}]", lanes - 1 - lane),
            5 => format!("{array}[{index}{}]", lane / 2 * 2 + start % 2),
            6 => format!("{array}[{index}{}]", 2 * lane + start % 2),
            _ if random.u8(..80) == 0 => "k".to_owned(),
            _ => format!("{array}[{index}{}]", start + lane),
        })
    }

    /// The same expression for each lane. `index` starts each subscript.
    fn expression(&mut self, depth: u32, index: &str) -> Vec<String> {
        if depth == 0 {
            return self.leaf(index);
        }
        let left = self.expression(depth - 1, index);
        let other_depth = self.random.u32(..depth);
        let right = self.expression(other_depth, index);
        let input = self.input;
        let is_float = FLOATS.contains(&input);
        let kind = self.random.usize(..12);
        let count = self.random.u8(1..17);
        self.each(|random, lane| {
            let (a, b) = (&left[lane], &right[lane]);
            let mut commuted = |op| {
                if random.u8(..4) == 0 {
                    format!("({b} {op} {a})")
                } else {
                    format!("({a} {op} {b})")
                }
            };
            match kind {
                0 | 1 => commuted("+"),
                2 | 3 => commuted("*"),
                4 => format!("({a} - {b})"),
                5 => format!(
                    "({a} {} {b})",
                    ["-", "+"][(lane + usize::from(count > 12)) % 2]
                ),
                6 => format!(
                    "({{ {input} x = {a}, y = {b}; x {} y ? x : y; }})",
                    ["<", ">"][usize::from(count % 2)]
                ),
                7 => format!("(-{a})"),
                _ if is_float && kind < 10 => format!("({a} / ({input}){b})"),
                _ if is_float => commuted("+"),
                8 => commuted(["^", "&", "|"][usize::from(count % 3)]),
                9 => format!("({a} * {b} >> {})", [8, 16, count][usize::from(count % 3)]),
                10 => format!(
                    "(({input}){a} >> {})",
                    (usize::from(count) + lane * usize::from(count % 2)) % 20
                ),
                _ => format!(
                    "({{ unsigned x = {a}; x << {count} | x >> {}; }})",
                    32 - count
                ),
            }
        })
    }

    fn function(mut self, number: usize) -> String {
        let BlockWriter {
            input,
            output,
            lanes,
            ..
        } = self;
        let depth = self.random.u32(1..4);
        let mut body = String::new();
        let kept = self.random.usize(..lanes);
        match self.random.u8(..6) {
            0 => write!(
                body,
                "return k + {};",
                self.expression(depth, "").join(" + ")
            )
            .unwrap(),
            1 => {
                let terms = self.expression(depth, "i + ");
                body += &self
                    .each(|_, lane| format!("{output} s{lane} = {lane};"))
                    .concat();
                body += "for (long i = 0; i < n; i++) {";
                body += &self
                    .each(|_, lane| format!("s{lane} += {};", terms[lane]))
                    .concat();
                body += "}";
                body += &self
                    .each(|_, lane| format!("out[{lane}] = s{lane};"))
                    .concat();
                write!(body, "return s{kept};").unwrap();
            }
            _ => {
                let values = self.expression(depth, "");
                let mut statements = self.each(|_, lane| {
                    format!(
                        "{output} v{lane} = {}; out[{lane}] = v{lane};\n",
                        values[lane]
                    )
                });
                match self.random.u8(..5) {
                    0 => self.random.shuffle(&mut statements),
                    1 => statements[kept] += &format!("out[30] = v{kept} + out[{}];", lanes / 2),
                    _ => {}
                }
                body = statements.concat();
                if self.random.u8(..3) == 0 {
                    let more = self.expression(1, "");
                    body += &self
                        .each(|_, lane| {
                            format!(
                                "out[{}] = v{} * {};\n",
                                32 + lane,
                                lanes - 1 - lane,
                                more[lane]
                            )
                        })
                        .concat();
                }
                write!(body, "return v{kept};").unwrap();
            }
        }
        let restrict = if self.overlaps { "" } else { "restrict" };
        format!(
            "__attribute__((noipa)) {output} f{number}({output} *{restrict} out, {input} *a, {input} *b, {input} k, int n) {{\n{body}\n}}\n"
        )
    }
}
