//! Random C must behave the same before and after any passes, interpreted and compiled, and breach nothing that the
//! interpreter checks.
//!
//! The programs lean on what docs/semantics.md defines: pointers that pass through numbers and memory, scopes, freed
//! blocks, guarded operations that would trap or raise, and calls that do not return.

mod split;

use crate::programs::machine;
use crate::support::{self, LIMPIDE, Outcome};
use libtest_mimic::Trial;
use limpide_opt::PASSES;

/// Every array has eight elements, so any pointer may stand for any other.
const PRELUDE: &str = r#"
typedef unsigned long Number;
int printf(const char *, ...), _setjmp(void *), fetestexcept(int), feclearexcept(int), fesetround(int);
void *malloc(Number), *memcpy(void *, const void *, Number), free(void *);
_Noreturn void longjmp(void *, int);
double sqrt(double);
#define APART __attribute__((noinline))
#ifdef __x86_64__
typedef long double Wide;
enum { EXCEPTIONS = 61, DIRECTION = 1 << 10 };
#else
typedef double Wide;
enum { EXCEPTIONS = 31, DIRECTION = 1 << 22 };
#endif
struct Box { unsigned *pointer, items[8]; };
unsigned g0[8] = {1, 0, 3, 4, 0, 6, 7, 8}, *cell, trace;
static unsigned g1[8] = {9, 0, 4000000000, 2}, g2[8];
double reals[8], samples[8] = {0, 1, -3, 0.1, 1e300, 1e-300, __builtin_inf(), __builtin_nan("")};
static long exit_point[64];

static unsigned *same(unsigned *p) { return p; }
APART static unsigned *apart(unsigned *p) { return p; }
static unsigned *punned(unsigned *p, Number d) { union { unsigned *p; Number n; } u = {p}; u.n += d; return u.p; }
static unsigned *copied(Number n) { unsigned *p; memcpy(&p, &n, sizeof p); return p; }
static unsigned *boxed(unsigned *p) { struct Box a = {p}, b = a; return b.pointer; }
static unsigned *by_bytes(unsigned *p) {
    unsigned *q;
    for (int i = 0; i < 8; i++) ((char *)&q)[i] = ((char *)&p)[i];
    return q;
}
static void fill(unsigned *p, unsigned seed) { for (int i = 0; i < 8; i++) p[i] = seed * i; }
APART static void blend(unsigned *restrict to, unsigned *restrict from) { for (int i = 0; i < 8; i++) to[i] += *from; }
static unsigned scoped(unsigned seed) { unsigned own[8]; fill(own, seed); return apart(own)[seed & 7]; }
static struct Box taken(struct Box *box) { struct Box copy = *box; free(box); return copy; }
static unsigned added(unsigned a, unsigned b) { return a + b; }
static unsigned mixed(unsigned a, unsigned b) { return a * 5 ^ b; }
APART static unsigned folded(unsigned *p, int n, unsigned (*join)(unsigned, unsigned), unsigned divisor) {
    return n ? join(folded(p, n - 1, join, divisor), p[n] / divisor) : *p;
}
APART static unsigned ends(unsigned *p) { return p[0] - p[7]; }
APART static unsigned perhaps(unsigned *p, int is_there) { return is_there ? *p : 1; }
APART static unsigned by_value(struct Box box, unsigned *p) { *p += 1; return box.items[0] ^ box.items[5]; }
static void demand(int holds) { if (!holds) longjmp(exit_point, 1); }
APART static void insist(int holds) { demand(holds); }
APART static void flags(void) { printf("flags %d\n", fetestexcept(EXCEPTIONS)); feclearexcept(EXCEPTIONS); }
APART static void report(void) {
    flags();
    Number hash = trace;
    for (int i = 0; i < 8; i++) {
        Number bits = 0;
        if (reals[i] == reals[i]) memcpy(&bits, &reals[i], 8);
        hash = (((hash * 31 + g0[i]) * 31 + g1[i]) * 31 + g2[i]) * 31 + bits;
    }
    printf("state %lx\n", hash);
}
"#;

const FUNCTIONS: usize = 6;

/// What passes may do to the floating-point environment.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Trapping,
    Rounding,
    Environment,
}

/// In a template, `#` and a letter stand for something random: see [`Generator::hole`].
const POINTERS: &[&str] = &[
    "(unsigned *)(Number)#p",
    "(unsigned *)((Number)#A + ((Number)#p - (Number)#A))",
    "(unsigned *)(((Number)#p ^ (Number)#A) ^ (Number)#A)",
    "(unsigned *)((char *)#p + (Number)#A - (Number)#A)",
    "punned(#A, (Number)#p - (Number)#A)",
    "copied((Number)#p)",
    "same(#p)",
    "apart(#p)",
    "boxed(#p)",
    "by_bytes(#p)",
    "(#c ? #p : #p)",
];
const INDICES: &[&str] = &[
    "#k",
    "#k",
    "#u & 7",
    "&#A[#k] - #A",
    "((Number)&#A[#u & 7] - (Number)#A) / 4",
];
const NUMBERS: &[&str] = &[
    "#p[#i]",
    "#p[#i]",
    "(#u + #u)",
    "(#u * #u)",
    "(#u ^ #u >> 3)",
    "(#c ? #u : #u)",
    "(#V ? #u / #V : 0)",
    "(#V < 999 ? (int)#V * (int)#V + 5 : 0)",
    "((int)#V < 2147483647 ? (int)#V + 1 > (int)#u : 2)",
    "(__builtin_isless(#D, 1e9) && __builtin_isgreater(#D, -1e9) ? (int)#D : 0)",
    "scoped(#u)",
    "(#V - #u + #k - (#v + #V - #u))",
    "(#v ^ #u ^ #V ^ #k ^ #V)",
    "(#v * #k * (#u * 3) & #V & #v)",
    "folded(#p, #k, added, #k + 1)",
    "folded(#p, #v & 7, mixed, #v | 1)",
    "ends(#p)",
    "perhaps(#V & 1 ? #p : 0, #V & 1)",
];
const REALS: &[&str] = &[
    "samples[#i]",
    "(#r + #r)",
    "(#r * #r)",
    "(#r / #r)",
    "(#D != 0 ? 1 / #D : #r)",
    "(__builtin_isgreater(#D, 0) ? sqrt(#D) : #r)",
    "(#c ? (float)#r : #r)",
    "(#c ? #D * 1e300 : 0.1 * 3)",
    "(double)((Wide)#r / 3)",
    "(double)(long)(#u * 0x100000001fful)",
];
const CONDITIONS: &[&str] = &[
    "#u & 1",
    "#u < #u",
    "#v == 0",
    "#p == #p",
    "#r < #r",
    "#r == #r",
    "__builtin_isless(#r, #r)",
    "#c && #c",
];
const STATEMENTS: &[&str] = &[
    "#p[#i] = #u;",
    "#a[#i] += #u;",
    "#v = #u;",
    "#d = #r;",
    "reals[#i] = #r;",
    "trace = trace * 33 + #u;",
    "cell = #p; cell[#i] = #u;",
    "{ unsigned *p = #p; #a[#K] = 1; p[#K] = #u; trace += #a[#K]; }",
    "{ unsigned *p = #p, *q = #p; for (int i = 0; i < (#V & 7); i++) p[i + 1] = q[i] + #a[#k]; }",
    "{ unsigned *p = #c ? #p : 0; for (int i = 0; i < (#V & 3); i++) if (p) trace += *p; }",
    "{ unsigned *p = (#u & 7) != 1 ? #p : 0; for (int i = 0; i < 3; i++) { #x(p != 0); trace += *p; } }",
    "for (int i = 0; i < 3; i++) { trace++; #x(#V != 0); trace += 99 / #V; }",
    "for (int i = 0; i < (#u & 7); i++) { if (#D != 0) reals[i] = 1 / #D; }",
    "for (int i = 0; i < 8; i++) reals[i] = __builtin_isless(samples[i], #D) ? samples[i] : 2;",
    "for (int i = 0; i < 8; i++) reals[i] = samples[i] != 0 ? #D / samples[i] : 2;",
    "for (int i = 0; i < 2; i++) { flags(); reals[i] = #D / 3; #t }",
    "{ double early = #r; flags(); if (#c) reals[#k] = early; }",
    "{ unsigned own[8]; fill(own, #u); blend(own, #p); #v = own[#i]; }",
    "{ struct Box *box = malloc(sizeof *box); fill(box->items, #u); struct Box copy = taken(box); #v = copy.items[#i]; }",
    "{ struct Box box = {0, {#u, #k}}; #v = by_value(box, box.items); }",
    "if (#c) trace += #V * 77 + #A[#K]; else #v = #u; #x(#c); trace ^= #V * 77 + #A[#K];",
    "if (#c && #V) trace += 99 / #V; #x(#V != 0); trace += 99 / #V;",
    "{ unsigned *p = #p; if (#c) *p = #u; else p = #p; trace += *p; }",
    "for (unsigned *p = #p, *end = p + (#v & 7); p < end; p++) { p[1] += *p + #v + #v; #a[#k]++; }",
    "flags(); #t",
    "#f",
];
/// Here `#b` is a block, which sees the array `#N`.
const COMPOUNDS: &[&str] = &[
    "if (#c) {#b} else {#b}",
    "for (int i = 0; i < (#u & 3) && i < 3; i++) {#b if (#c) continue; #b}",
    "{ unsigned #N[8]; fill(#N, #u); #b trace += #N[#k]; }",
    "{ unsigned #N[8] = {#k, #k}; #b }",
    "do { unsigned #N[8] = {#k}; #b if (#c) break; #b } while (0);",
    "{ unsigned #N[8 + (#v & 1)]; fill(#N, #u); #b }",
    "{ unsigned *#N = malloc(32); fill(#N, #u); #b trace += #N[#k]; free(#N); }",
    "{ unsigned *#N = #p; #b }",
];

struct Generator {
    rng: fastrand::Rng,
    mode: Mode,
    /// The arrays and pointers in scope.
    arrays: Vec<String>,
    /// How many functions are complete, and may be called.
    callees: usize,
}

impl Generator {
    fn pick(&mut self, templates: &[&str], depth: u32) -> String {
        let template = templates[self.rng.usize(..templates.len())];
        self.expand(template, depth)
    }

    /// A capital stands for the same text throughout the template.
    fn expand(&mut self, template: &str, depth: u32) -> String {
        let name = format!("a{}", self.arrays.len());
        let mut template = template.to_owned();
        let declares = template.contains("#N");
        template = template.replace("#N", &name);
        for letter in ['a', 'd', 'k', 'v'] {
            template = template.replace(
                &format!("#{}", letter.to_ascii_uppercase()),
                &self.hole(letter, 0),
            );
        }
        let mut pieces = template.split('#');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let letter = piece.chars().next().expect("a letter follows");
            let outer = self.arrays.len();
            if declares && letter == 'b' {
                self.arrays.push(name.clone());
            }
            text += &self.hole(letter, depth);
            self.arrays.truncate(outer);
            text += &piece[1..];
        }
        text
    }

    fn hole(&mut self, letter: char, depth: u32) -> String {
        let is_leaf = depth == 0 || self.rng.u8(..3) == 0;
        let below = depth.saturating_sub(1);
        match letter {
            'k' => self.rng.u8(..8).to_string(),
            'v' => format!("v{}", self.rng.u8(..3)),
            'd' => format!("d{}", self.rng.u8(..2)),
            // The innermost arrays are the likeliest.
            'a' => self.arrays[self
                .rng
                .usize(..self.arrays.len())
                .max(self.rng.usize(..self.arrays.len()))]
            .clone(),
            'p' if is_leaf => self.hole('a', 0),
            'p' => format!("({})", self.pick(POINTERS, below)),
            'i' if is_leaf => self.hole('k', 0),
            'i' => self.pick(INDICES, below),
            'u' if is_leaf => self.hole('v', 0),
            'u' => format!("(unsigned){}", self.pick(NUMBERS, below)),
            'r' if is_leaf => self.hole('d', 0),
            'r' => self.pick(REALS, below),
            'c' if depth == 0 => self.expand("(#v & 2)", 0),
            'c' => format!("({})", self.pick(CONDITIONS, below)),
            'x' => self.pick(&["demand", "insist"], 0),
            't' if self.mode == Mode::Trapping => String::new(),
            't' => format!("fesetround({} * DIRECTION);", self.rng.u8(..4)),
            'f' if self.callees == 0 => String::new(),
            'f' => {
                let callee = self.rng.usize(..self.callees.min(2));
                self.expand(&format!("#v = f{callee}(#p, #u, #r);"), 1)
            }
            'b' => self.block(below),
            _ => unreachable!("there is no hole #{letter}"),
        }
    }

    fn block(&mut self, nesting: u32) -> String {
        let mut text = String::from("\n");
        for _ in 0..self.rng.u8(1..4) {
            let is_compound = nesting > 0 && self.rng.bool();
            text += &if is_compound {
                self.pick(COMPOUNDS, nesting)
            } else {
                self.pick(STATEMENTS, 2)
            };
            text += "\n";
        }
        text
    }

    fn program(&mut self) -> String {
        let mut text = if self.mode == Mode::Environment {
            "#pragma STDC FENV_ACCESS ON"
        } else {
            ""
        }
        .to_owned();
        text += PRELUDE;
        let mut calls = String::new();
        for number in 0..FUNCTIONS {
            self.callees = number;
            let kind = self.pick(&["static", "static inline", "APART", "APART static"], 0);
            text +=
                &format!("{kind} unsigned f{number}(unsigned *given, unsigned v0, double d0) {{\n");
            text += &self.expand("unsigned v1 = g0[#k], v2 = #k; double d1 = samples[#k];", 0);
            text += &self.block(2);
            text += &self.block(if number < 2 { 0 } else { 2 });
            text += "return v0 + v1 + v2;\n}\n";
            for _ in 0..3 {
                let call = format!(
                    "f{number}(g{}, g0[#k] + #k / 4, samples[#k])",
                    self.rng.u8(..3)
                );
                calls += &self.expand(
                    &format!("if (!_setjmp(exit_point)) trace += {call};\nreport();\n"),
                    0,
                );
            }
        }
        text + "int main(void) {\n" + &calls + "}\n"
    }
}

/// Only under `FENV_ACCESS` must every exception be raised. Otherwise there may be fewer.
fn agrees(before: &Outcome, after: &Outcome, mode: Mode) -> bool {
    let flags = |line: &str| line.strip_prefix("flags ")?.parse::<u32>().ok();
    let lines_agree = |(before, after)| match (flags(before), flags(after)) {
        (Some(before), Some(after)) if mode != Mode::Environment => after & !before == 0,
        _ => before == after,
    };
    after.status == 0
        && before.stdout.lines().count() == after.stdout.lines().count()
        && before
            .stdout
            .lines()
            .zip(after.stdout.lines())
            .all(lines_agree)
}

fn generator(seed: u64, mode: Mode) -> Generator {
    Generator {
        rng: fastrand::Rng::with_seed(seed),
        mode,
        arrays: ["g0", "g1", "g2", "given"].map(str::to_owned).to_vec(),
        callees: 0,
    }
}

/// A program whose output may be compared by [`agree_in_usual_mode`].
pub fn program_in_usual_mode(seed: u64) -> String {
    generator(seed, Mode::Trapping).program()
}

pub fn agree_in_usual_mode(before: &Outcome, after: &Outcome) -> bool {
    agrees(before, after, Mode::Trapping)
}

fn check(seed: u64) -> Result<(), String> {
    let mode = [Mode::Trapping, Mode::Rounding, Mode::Environment][seed as usize % 3];
    let mut generator = generator(seed, mode);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("random.c"), generator.program()).unwrap();
    let target = machine(["x86_64", "aarch64"][seed as usize % 2]);
    let rounding = if mode == Mode::Rounding {
        "-frounding-math"
    } else {
        "-fno-rounding-math"
    };
    let run = |flags: &[&str]| {
        let common = [
            "run",
            target.flag,
            "-fverify",
            "-w",
            rounding,
            "random.c",
            "-lm",
        ];
        support::run(folder.path(), LIMPIDE, &[&common, flags].concat(), "")
    };
    let names: Vec<_> = (0..30)
        .map(|_| PASSES[generator.rng.usize(..PASSES.len())].name)
        .collect();
    let random_list = format!("-fpasses={}", names.join(","));
    let other_level = ["-O1", "-O3", "-Os"][generator.rng.usize(..3)];
    let mut variants = vec![
        vec!["--interpret", "-O0"],
        vec!["--interpret", "-O2"],
        vec!["--interpret", other_level],
        vec!["--interpret", "-O2", &random_list],
    ];
    if target.obstacle().is_none() {
        variants.extend([vec!["-O0"], vec!["-O2"]]);
    }
    // Even `-O0` folds constants, which may spare an exception.
    let before = run(&["--interpret", "-O2", "-fpasses="]);
    let result = before.expect_status(0).and_then(|()| {
        for flags in variants {
            let after = run(&flags);
            after.expect(
                agrees(&before, &after, mode),
                format_args!("the output\n{}", before.stdout),
            )?;
        }
        Ok(())
    });
    result.inspect_err(|_| drop(folder.keep()))
}

/// `LIMPIDE_TEST_SEEDS` asks for a longer search.
pub fn seed_count(usual: u64) -> u64 {
    std::env::var("LIMPIDE_TEST_SEEDS")
        .map_or(usual, |count| count.parse().expect("a count of seeds"))
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for seed in 0..seed_count(6) {
        trials.push(Trial::test(format!("random-c/{seed}"), move || {
            Ok(check(seed)?)
        }));
        trials.push(Trial::test(format!("random-split/{seed}"), move || {
            Ok(split::check(seed)?)
        }));
    }
    for seed in 0..seed_count(2) {
        trials.push(Trial::test(
            format!("random-split-profiles/{seed}"),
            move || Ok(split::check_with_profiles(seed)?),
        ));
    }
    trials
}
