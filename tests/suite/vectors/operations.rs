//! Each vector operation that a target has computes what the IR's reference semantics says.

use super::{Check, output_of, same_lines};
use fastrand::Rng;
use limpide_ir::{
    Features, LaneOp, Target, Type, VectorBytes, VectorOp, VectorWidth::V128, ZERO_BYTE,
};
use std::fmt::Write;

const ROUNDS: usize = 12;

const PRELUDE: &str = r#"
#include <stdio.h>
#include <string.h>
typedef union { long long __attribute__((vector_size(16))) v128; int i32; long long i64; float f32; double f64;
                unsigned long long halves[2]; } Bits;
static void show(const char *name, const void *result, size_t size) {
    Bits bits = {0};
    memcpy(&bits, result, size);
    printf("%s %016llx%016llx\n", name, bits.halves[1], bits.halves[0]);
}
"#;

pub fn match_the_reference(target: Target) -> Check {
    let mut random = Rng::with_seed(1);
    let literals: Vec<_> = (0..160)
        .map(|_| shuffle(&mut random))
        .chain([0, 0x81, 0xff].map(|byte| VectorOp::Constant(VectorBytes::new(&[byte; 16]))))
        .collect();
    let mut program = PRELUDE.to_owned();
    let mut calls = String::new();
    let mut expected = String::new();
    for (number, op) in VectorOp::all(V128)
        .chain(literals)
        .filter(|op| op.cost(V128, target, Features::default()).is_some())
        .enumerate()
    {
        let name = op.name(V128);
        let is_shift = matches!(op, VectorOp::Lanes(op, _) if op.takes_count());
        // Back ends treat a constant count apart.
        let counts = [
            None,
            Some(0),
            Some(1),
            Some(7),
            Some(15),
            Some(33),
            Some(64),
        ];
        for (variant, count) in counts
            .into_iter()
            .take(if is_shift { counts.len() } else { 1 })
            .enumerate()
        {
            let mut rows = String::new();
            for _ in 0..ROUNDS {
                let mut args = [(); 3].map(|()| operand(&mut random, op));
                if is_shift {
                    args[1] = count.unwrap_or_else(|| random.u128(0..70));
                }
                let cells = args.map(|bits| {
                    format!(
                        "{{.halves = {{{}u, {}u}}}}",
                        bits as u64,
                        (bits >> 64) as u64
                    )
                });
                write!(rows, "{{{}}},", cells.join(",")).unwrap();
                let unused = 128 - op.result_type(V128).bits();
                writeln!(
                    expected,
                    "{name} {:032x}",
                    op.evaluate(V128, &args.map(VectorBytes::from)).low_u128() << unused >> unused
                )
                .unwrap();
            }
            let argument = |index: usize| match count {
                Some(count) if index == 1 => format!(", {count}"),
                _ => format!(", rows[i][{index}].{}", op.arg_type(V128, index).name()),
            };
            let args: String = (0..op.arity()).map(argument).collect();
            writeln!(
                program,
                "void try_{number}_{variant}(void) {{ static Bits rows[][3] = {{{rows}}}; for (int i = 0; i < {ROUNDS}; i++) {{
                 __auto_type result = __builtin_vector_op(\"{name}\"{args}); show(\"{name}\", &result, sizeof result); }} }}"
            )
            .unwrap();
            writeln!(calls, "try_{number}_{variant}();").unwrap();
        }
    }
    writeln!(program, "int main(void) {{ {calls} }}").unwrap();
    ["-O0", "-O2"].into_iter().try_for_each(|level| {
        same_lines(
            &expected,
            &output_of(&["run", level], target, &program)?,
            level,
        )
    })
}

/// Floats stay clear of what targets disagree on: the bits of a NaN, and conversions out of range.
fn operand(random: &mut Rng, op: VectorOp) -> u128 {
    let (VectorOp::Lanes(_, lane)
    | VectorOp::Compare(_, lane)
    | VectorOp::Convert(_, lane, _)
    | VectorOp::FromScalar(lane)
    | VectorOp::Splat(lane)
    | VectorOp::Insert(lane, _)) = op
    else {
        return random.u128(..);
    };
    let value = |_| {
        let number = match (op, random.u8(0..6)) {
            (VectorOp::Compare(..) | VectorOp::Lanes(LaneOp::Min | LaneOp::Max, _), 0) => f64::NAN,
            (VectorOp::Lanes(LaneOp::Sqrt, _), _) | (_, 1 | 2) => f64::from(random.u8(1..6)) / 2.0,
            (VectorOp::Convert(limpide_ir::Conversion::FloatToUnsigned, ..), _) => {
                f64::from(random.u32(..)) / 64.0
            }
            _ => (f64::from(random.i32(..)) + 0.5) / 64.0,
        };
        let sign = 1u64 << (lane.bits() - 1);
        match lane {
            Type::F32 => (number as f32).to_bits().into(),
            Type::F64 => number.to_bits(),
            _ => [
                0,
                1,
                u64::MAX,
                sign,
                sign - 1,
                sign >> (lane.bits() / 2),
                random.u64(..),
                random.u64(..),
            ][random.usize(..8)],
        }
    };
    VectorBytes::from_lanes(V128, lane, value).low_u128()
}

fn shuffle(random: &mut Rng) -> VectorOp {
    let lane = Type::ALL[random.usize(..4)];
    let count = V128.lanes(lane);
    let start = random.usize(..2);
    let other = random.usize(..2);
    let picks: Vec<_> = (0..count).map(|_| random.usize(..2 * count)).collect();
    let distance = random.i8(-16..16);
    let slid = |at: usize| {
        u8::try_from(at as i8 + distance)
            .ok()
            .filter(|&source| source < 16)
            .unwrap_or(ZERO_BYTE)
    };
    match random.u8(0..6) {
        0 => VectorOp::shuffle(V128, lane, |at| {
            start * count / 2 + at / 2 + at % 2 * other * count
        }),
        1 => VectorOp::shuffle(V128, lane, |at| picks[at] % count),
        2 => VectorOp::shuffle(V128, Type::I16, |at| at / 4 * 4 + picks[at % count] % 4),
        3 => VectorOp::Shuffle(VectorBytes::from_fn(V128, slid)),
        4 => VectorOp::Shuffle(VectorBytes::from_fn(V128, |_| match random.u8(..=32) {
            32 => ZERO_BYTE,
            source => source,
        })),
        _ => VectorOp::shuffle(V128, lane, |at| picks[at]),
    }
}
