//! Random integer logic on masks, which selection does in mask registers where it can, agrees with gcc's.

use super::machine::Machine;
use crate::support::{self, LIMPIDE};
use crate::vectors::{Check, same_lines};
use fastrand::Rng;
use libtest_mimic::{Completion, Trial};
use std::fmt::Write;

const FUNCTIONS: usize = 40;

/// The vectors are unrelated, or equal in most lanes, or each all one byte, so that masks are also empty and full.
const DRIVER: &str = r#"
typedef unsigned long long Word;
int putchar(int);
extern Word (*const functions[])(void *, unsigned, Word, int);
static Word memory[32], seed = 1;
static Word next(void) { seed ^= seed << 13; seed ^= seed >> 7; return seed ^= seed << 17; }
int main(void) {
    for (int number = 0; functions[number]; number++) {
        Word hash = 0;
        for (int round = 0; round < 24; round++) {
            for (int at = 0; at < 24; at++) {
                if (round % 3 == 0) memory[at] = at / 8 * 0x0101010101010101;
                else memory[at] = round % 3 == 1 || at < 8 || next() % 9 == 0 ? next() : memory[at - 8];
            }
            hash += functions[number](memory, round & 1 ? next() : -(round & 2) / 2, round & 4 ? next() : 0, 1 + round / 8);
            for (int at = 0; at < 24; at++) hash = (hash * 31 ^ hash >> 29) + memory[at];
        }
        putchar('='), putchar('_');
        for (int digit = 0; digit < 16; digit++) putchar('a' + (hash >> 4 * digit & 15));
        putchar('\n');
    }
    return 0;
}
"#;

pub fn trial() -> Trial {
    Trial::ignorable_test("vectors/masks", || {
        if let Some(obstacle) = Machine::Bochs.obstacle() {
            return Ok(Completion::ignored_with(obstacle));
        }
        let seeds = std::env::var("LIMPIDE_TEST_SEEDS");
        for seed in 0..seeds.map_or(1, |count| count.parse().expect("a number")) {
            agree_with_gcc(seed)?;
        }
        Ok(Completion::Completed)
    })
}

fn agree_with_gcc(seed: u64) -> Check {
    let directory = tempfile::tempdir().unwrap();
    let folder = directory.path();
    let compile = |compiler: &str, flags: &[&str], source: &str| {
        let common = ["-c", "-w", "-fno-pic", "-fno-stack-protector", "-xc", "-"];
        support::run(folder, compiler, &[flags, &common].concat(), source).expect_status(0)
    };
    compile("gcc", &["-o", "driver.o"], DRIVER)?;
    let cases = cases(&mut Rng::with_seed(seed));
    let output_of = |compiler, level| {
        compile(
            compiler,
            &[level, Machine::Bochs.march(), "-o", "cases.o"],
            &cases,
        )?;
        Machine::Bochs.run(folder).map(|lines| lines.join("\n"))
    };
    let expected = output_of("gcc", "-O0")?;
    assert_eq!(expected.lines().count(), FUNCTIONS);
    same_lines(
        &expected,
        &output_of(LIMPIDE, "-O2")?,
        &format!("seed {seed}"),
    )
}

fn cases(random: &mut Rng) -> String {
    let mut text = "#include <immintrin.h>\ntypedef unsigned long long Word;\n".to_owned();
    let mut names = String::new();
    for number in 0..FUNCTIONS {
        let mut body = String::new();
        // `m0` and `m1` are parameters, and each step makes one more mask.
        let count = random.usize(6..24);
        for index in 2..count {
            if index == count / 3 + 1 {
                body += "again:;\n";
            }
            writeln!(body, "__auto_type m{index} = {};", mask(random, index)).unwrap();
            body += &effect(random, index + 1);
        }
        writeln!(
            text,
            "Word f{number}(char *p, unsigned m0, Word m1, int turns) {{
             __m512i a = _mm512_loadu_si512(p), b = _mm512_loadu_si512(p + 64), c = _mm512_loadu_si512(p + 128);
             volatile Word sum = 0;\n{body}m0 = m{};
             if (--turns) goto again;
             _mm512_storeu_si512(p, a);
             return sum;\n}}",
            random.usize(..count)
        )
        .unwrap();
        write!(names, "f{number}, ").unwrap();
    }
    text + &format!("Word (*const functions[])() = {{{names}0}};\n")
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

/// One of the `count` masks so far, and most often a late one.
fn earlier(random: &mut Rng, count: usize) -> String {
    let first = if random.u8(..5) == 0 {
        0
    } else {
        count.saturating_sub(3)
    };
    format!("m{}", random.usize(first..count))
}

fn mask(random: &mut Rng, count: usize) -> String {
    let left = earlier(random, count);
    let right = earlier(random, count);
    let lane = pick(random, &["8", "16", "32", "64"]);
    let ty = pick(
        random,
        &["__mmask8", "__mmask16", "__mmask32", "__mmask64", "short"],
    );
    let operator = pick(random, &["&", "|", "^", "& ~"]);
    let vectors = pick(random, &["a, b", "b, c", "c, a"]);
    let predicate = pick(random, &["0", "1", "2", "4", "5", "6"]);
    match random.u8(..10) {
        0..3 => format!("_mm512_cmp_epi{lane}_mask({vectors}, {predicate})"),
        3 => format!("_mm512_mask_cmp_epi{lane}_mask({left}, {vectors}, {predicate})"),
        4..7 => format!("({ty})({left} {operator} {right})"),
        7 => format!(
            "{left} {operator} {}",
            pick(random, &["15", "255", "65535", "-1", "0x5555"])
        ),
        8 => format!("({ty})~{left}"),
        _ => format!(
            "({ty})({left} + 0u {} {})",
            pick(random, &["<<", ">>"]),
            random.u8(1..18)
        ),
    }
}

/// A statement that uses a mask, or none.
fn effect(random: &mut Rng, count: usize) -> String {
    let mask = earlier(random, count);
    let lane = pick(random, &["8", "16", "32", "64"]);
    let value = pick(random, &["0", "0", "0", "255", "65535", "-1"]);
    match random.u8(..6) {
        0 => format!("a = _mm512_mask_add_epi{lane}(a, {mask}, a, c);\n"),
        1 => format!("if ({mask} == {value}) sum += {};\n", random.u16(1..)),
        _ => String::new(),
    }
}
