//! Random loops over every element type do the same at `-O2` as at `-O0`, for each count of iterations from 0 to 40,
//! on arrays that are unaligned and that overlap.

use super::{Check, output_of, same_lines};
use fastrand::Rng;
use limpide_ir::Target;
use std::fmt::Write;

const KERNELS: usize = 60;
const INTEGERS: [&str; 8] = [
    "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t",
];
const FLOATS: [&str; 2] = ["float", "double"];

/// The bits of a NaN are not promised, so no loop may make one. Every float in the pool is a small number, and so is
/// every half of a double. Half of a computed double need not be, so floats and doubles are always kept apart.
const PRELUDE: &str = r#"
#include <stdint.h>
#include <stdio.h>
#include <string.h>
static _Alignas(16) unsigned char pool[3 * 512], pristine[sizeof pool];
static uint64_t state = 1;
static unsigned next(void) { return (state = state * 6364136223846793005u + 1) >> 33; }
static void try(int number, uint64_t (*kernel)(void *, void *, void *, int, int), int size, int is_float, int is_apart) {
    uint64_t hash = 0, word;
    for (size_t at = 0; at < sizeof pool; at += 4) {
        float real = (1 + next() % 64 / 32.0f) * (next() % 2 ? 1 : -1);
        unsigned bits = next() % 4 ? next() * 3 : -(next() % 3);
        memcpy(pristine + at, is_float ? (void *)&real : (void *)&bits, 4);
    }
    for (int count = 0; count <= 40; count++)
        for (int apart = is_apart; apart < 2; apart++) {
            unsigned char *starts[3];
            for (int k = 0; k < 3; k++) starts[k] = pool + 16 + apart * 512 * k + next() % (128 / size) * size;
            memcpy(pool, pristine, sizeof pool);
            hash = hash * 31 + kernel(starts[0], starts[1], starts[2], count, next() % 200 - 60);
            for (size_t at = 0; at < sizeof pool; at += 8) memcpy(&word, pool + at, 8), hash = hash * 31 + word + (hash >> 40);
        }
    printf("kernel_%d %llx\n", number, (unsigned long long)hash);
}
"#;

pub fn agree_unoptimized(target: Target, seed: u64) -> Check {
    let program = program(&mut Rng::with_seed(seed));
    let flags = ["-fwrapv", "-fno-strict-aliasing"];
    let flags = &flags[usize::from(is_exact(seed))..];
    let run = |command: &[&str]| output_of(&[command, flags].concat(), target, &program);
    let saved = || {
        let path = format!("{}/loops-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, &program).unwrap();
        path
    };
    same_lines(&run(&["run", "-O0"])?, &run(&["run", "-O2"])?, "-O2")
        .map_err(|report| format!("{report}in {}", saved()))?;
    let vectorized = run(&["show", "remarks", "-O2"])?
        .matches("loop vectorized")
        .count();
    if vectorized >= KERNELS / 3 {
        Ok(())
    } else {
        Err(format!(
            "only {vectorized} loops of {} were vectorized",
            saved()
        ))
    }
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
    let mut text = PRELUDE.to_owned();
    let mut calls = String::new();
    for number in 0..KERNELS {
        let is_float = random.u8(0..4) == 0;
        let family: &[&str] = if is_float { &FLOATS } else { &INTEGERS };
        let main = pick(random, family);
        let is_mixed = random.u8(0..3) == 0;
        let [to, left, right] =
            [(); 3].map(|()| if is_mixed { pick(random, family) } else { main });
        let wide = if is_float || !is_exact {
            ""
        } else if random.u8(0..4) == 0 {
            "(uint64_t)"
        } else {
            "(uint32_t)"
        };
        let mut expressions = Expressions {
            random,
            is_float,
            wide,
        };
        let first = expressions.any(2);
        let second = expressions.any(1);
        let total = pick(random, &INTEGERS[4..]);
        let body = match random.u8(0..if is_float { 4 } else { 11 }) {
            0 | 1 => format!("a[i] = {first};"),
            2 => format!("a[i] = {first}; b[i] = {second};"),
            3 => format!("last = a[i] = {first};"),
            4 => format!("total = (uint64_t)total + ({total}){first};"),
            5 => format!("total = (uint32_t)total + {wide}b[i] * c[i];"),
            6 => format!("total ^= {first}; a[i] = {second};"),
            7 => format!(
                "{total} term = {second}; total = term {} total ? term : total;",
                pick(random, &["<", ">"])
            ),
            8 => format!(
                "{total} term = {second}; total = b[i] > c[i] ? (uint64_t)total + term : total;"
            ),
            9 => format!(
                "a[i] = (int32_t)(({})(int16_t)b[i] * 0.75f + (uint8_t)c[i]);",
                pick(random, &FLOATS)
            ),
            _ => format!("a[i] = {wide}a[i] + {second};"),
        };
        let index = pick(random, &["int", "int", "unsigned", "long", "size_t"]);
        let header = pick(
            random,
            &[
                "i = 0; i < n; i++",
                "i = 0; i != n; i++",
                "i = 1; i <= n; i++",
                "i = 0; n--; i++",
                "i = 0; i < 32; i++",
            ],
        );
        writeln!(
            text,
            "uint64_t kernel_{number}(void *p, void *q, void *r, int n, int k) {{
    {to} *a = p, last = 0; {left} *b = q; {right} *c = r; {total} total = k; {index} i; uint64_t bits = 0;
    for ({header}) {{ {body} }}
    memcpy(&bits, &last, sizeof last);
    return bits + total + i;\n}}"
        )
        .unwrap();
        let size = if is_mixed {
            "8".to_owned()
        } else {
            format!("sizeof({main})")
        };
        let [is_float, is_apart] =
            [is_float, is_float && (to != left || to != right)].map(u8::from);
        writeln!(
            calls,
            "    try({number}, kernel_{number}, {size}, {is_float}, {is_apart});"
        )
        .unwrap();
    }
    text + &format!("int main(void) {{\n{calls}}}\n")
}

struct Expressions<'a> {
    random: &'a mut Rng,
    is_float: bool,
    /// The cast that keeps arithmetic from overflowing.
    wide: &'a str,
}

impl Expressions<'_> {
    fn any(&mut self, depth: u32) -> String {
        if depth == 0 {
            let rare = if self.is_float {
                ["0.5f", "k", "(int)i", "c[0]"]
            } else {
                ["77", "k", "i", "c[0]"]
            };
            let rare = pick(self.random, &rare);
            return pick(
                self.random,
                &[
                    "b[i]", "c[i]", "b[i]", "c[i]", "b[i + 1]", "a[i]", rare, rare,
                ],
            )
            .to_owned();
        }
        let wide = self.wide;
        let lower = self.random.u32(..depth);
        let left = self.any(depth - 1);
        let right = self.any(lower);
        let relation = pick(self.random, &["<", "<=", ">", ">=", "==", "!="]);
        match self.random.u8(0..if self.is_float { 6 } else { 12 }) {
            0..3 if self.is_float => format!(
                "(({left} {} {right}) * 0.25f)",
                pick(self.random, &["+", "-"])
            ),
            0..3 | 6 => format!(
                "({wide}{left} {} {right})",
                pick(self.random, &["+", "-", "*", "+", "&", "|", "^"])
            ),
            3 => format!("({left} {relation} {right} ? {left} : {right})"),
            4 => format!("({left} {relation} {right} ? 3 : k)"),
            5 => format!("(-{wide}{left})"),
            7 => format!(
                "({left} >> {})",
                pick(self.random, &["1", "3", "7", "9", "(k & 15)"])
            ),
            8 => format!(
                "({wide}{left} << {})",
                pick(self.random, &["1", "4", "12", "(k & 15)"])
            ),
            9 => format!("({left} {relation} {right})"),
            10 => format!("(({}){left})", pick(self.random, &INTEGERS)),
            _ => format!("(({wide}{left} + {right} + 1) >> 1)"),
        }
    }
}
