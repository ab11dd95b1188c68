//! Operations on `_BitInt` of all widths, while compiling and while running, against integers without a limit.

use super::{Check, Toolchain};
use fastrand::Rng;
use num_bigint::{BigInt, Sign};
use std::fmt::{self, Write};
use std::path::Path;

const CASES: usize = 80;

#[derive(Clone, Copy)]
struct BitInt {
    bits: u16,
    signed: bool,
}

impl fmt::Display for BitInt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.signed { "" } else { "unsigned " };
        write!(out, "{sign}_BitInt({})", self.bits)
    }
}

impl BitInt {
    fn random(rng: &mut Rng) -> BitInt {
        let bits = match rng.u8(..8) {
            0 => rng.u16(2..=128),
            1..4 => 64 * rng.u16(2..6) + rng.u16(..3) - 1,
            _ => rng.u16(129..700),
        };
        let signed = rng.bool();
        BitInt { bits, signed }
    }

    fn wrap(self, value: &BigInt) -> BigInt {
        let modulus = BigInt::from(1) << self.bits;
        let low: BigInt = value & (&modulus - 1);
        if self.signed && low.bit(u64::from(self.bits) - 1) {
            low - modulus
        } else {
            low
        }
    }

    /// Runs of ones and of zeros make the long carries, and the wrong guesses of a division.
    fn value(self, rng: &mut Rng) -> BigInt {
        let mut digits = Vec::new();
        for _ in 0..rng.u16(1..=self.bits / 32 + 2) {
            let choices = [0, 1, u32::MAX, u32::MAX, 1 << 31, rng.u32(..), rng.u32(..)];
            digits.push(rng.choice(choices).unwrap());
        }
        let sign = rng.choice([Sign::Plus, Sign::Minus]).unwrap();
        self.wrap(&BigInt::new(sign, digits))
    }
}

/// A C expression of `a` and `b`, and its value.
struct Operation {
    text: String,
    value: BigInt,
    /// Whether it may be written in a static initializer.
    is_constant: bool,
}

fn operation(rng: &mut Rng, ty: BitInt, a: &BigInt, b: &BigInt) -> Operation {
    let other = BitInt::random(rng);
    let count = rng.u16(..ty.bits);
    let unsigned = BitInt {
        signed: false,
        ..ty
    };
    let bits = unsigned.wrap(a);
    let constant = |text: String, value: BigInt| Operation {
        text,
        value,
        is_constant: true,
    };
    let plain = |text: &str, value: BigInt| constant(text.into(), ty.wrap(&value));
    let running = |text: String, value: BigInt| Operation {
        is_constant: false,
        ..constant(text, value)
    };
    let can_divide = b.sign() != Sign::NoSign && ty.wrap(&(a / b)) == a / b;
    match rng.u8(..24) {
        0 => plain("a + b", a + b),
        1 => plain("a - b", a - b),
        2 | 3 => plain("a * b", a * b),
        4..7 if can_divide => plain("a / b", a / b),
        7..9 if can_divide => plain("a % b", a % b),
        9 => plain("(a & b) ^ (~a | -b)", (a & b) ^ (!a | -b)),
        10 => plain(&format!("a << {count}"), a << count),
        11 => plain(&format!("a >> {count}"), a >> count),
        12 => {
            let order = u8::from(a < b) + 2 * u8::from(a >= b) + 4 * u8::from(a == b);
            let text = "(a < b) + 2 * (a >= b) + 4 * (a == b) + 8 * (a != a)";
            constant(text.into(), order.into())
        }
        13 => constant(format!("({other})a"), other.wrap(a)),
        14 if a.bits() < u64::from(ty.bits) - 1 => {
            let (name, precision) = rng.choice([("double", 53), ("_Float128", 113)]).unwrap();
            plain(&format!("({ty})({name})a"), rounded(a, precision))
        }
        15 => {
            let text = format!("__builtin_stdc_bit_width(({unsigned})a)");
            constant(text, bits.bits().into())
        }
        16 => {
            let x = format!("({unsigned})a");
            let text = format!("__builtin_ctzg({x}, 999) + 1000 * __builtin_popcountg({x})");
            let zeros = bits.trailing_zeros().unwrap_or(999);
            constant(text, (zeros + 1000 * bits.magnitude().count_ones()).into())
        }
        17 => {
            let text = format!("__builtin_stdc_rotate_left(({unsigned})a, {count})");
            let rotated = (&bits << count) | (&bits >> (ty.bits - count));
            constant(text, unsigned.wrap(&rotated))
        }
        18 => {
            let text = format!("__builtin_mul_overflow_p(a, b, ({other})0)");
            constant(text, (other.wrap(&(a * b)) != a * b).into())
        }
        19 => {
            let text = format!("({{ {other} r; __builtin_sub_overflow(a, b, &r) ? ~r : r; }})");
            let result = other.wrap(&(a - b));
            let fits = result == a - b;
            running(text, if fits { result } else { other.wrap(&!result) })
        }
        20 | 21 => {
            let field = BitInt {
                bits: count.max(2),
                ..ty
            };
            let members = format!(
                "int p : {}; {ty} f : {}; int q : 3;",
                rng.u8(2..20),
                field.bits
            );
            let packed = rng.choice(["", "__attribute__((packed))"]).unwrap();
            let text = format!(
                "({{ struct {packed} {{ {members} }} s = {{-1, a, 2}}; s.f += b; s.p + s.q == 1 ? s.f : 77; }})"
            );
            running(text, field.wrap(&(a + b)))
        }
        22 => {
            let case = literal(a);
            let text = format!(
                "({{ int r = 0; switch (b) {{ case ({ty}){case}: r++; default: r += 2; }} switch (a) case ({ty}){case}: r += 4; r; }})"
            );
            running(text, (6 + u8::from(a == b)).into())
        }
        _ => running(
            format!("({{ {ty} t = a; t++; --t; t -= b; }})"),
            ty.wrap(&(a - b)),
        ),
    }
}

/// To nearest, and ties to even.
fn rounded(value: &BigInt, precision: u64) -> BigInt {
    let Some(dropped @ 1..) = value.bits().checked_sub(precision) else {
        return value.clone();
    };
    let is_odd = (value >> dropped).bit(0);
    let below_half = (BigInt::from(1) << (dropped - 1)) - 1;
    (value + below_half + u8::from(is_odd)) >> dropped << dropped
}

fn literal(value: &BigInt) -> String {
    format!("({value}wb)")
}

pub(super) fn check(rng: &mut Rng, toolchain: Toolchain, folder: &Path) -> Check {
    let mut source = String::from(
        "int printf(const char *, ...);
        #define CHECK(holds) if (!(holds)) printf(\"line %d is wrong\\n\", __LINE__)\n",
    );
    let mut main = String::from("int main(void) {\n");
    for case in 0..CASES {
        let ty = BitInt::random(rng);
        let a = ty.value(rng);
        let b = ty.value(rng);
        let operation = operation(rng, ty, &a, &b);
        let text = operation.text;
        let holds = format!("(_BitInt(800))({text}) == {}", literal(&operation.value));
        let a = literal(&a);
        let b = literal(&b);
        writeln!(
            source,
            "void case{case}({ty} a, {ty} b) {{ CHECK({holds}); }}"
        )
        .unwrap();
        writeln!(
            main,
            "static volatile {ty} a{case} = {a}; case{case}(a{case}, {b});"
        )
        .unwrap();
        if operation.is_constant {
            let operands = format!("constexpr {ty} a = {a}, b = {b};");
            writeln!(
                main,
                "{{ {operands} static int holds = {holds}; CHECK(holds); }}"
            )
            .unwrap();
        }
    }
    std::fs::write(folder.join("wide.c"), source + &main + "printf(\"done\");}").unwrap();
    for level in ["-O0", "-O2"] {
        let printed = toolchain.run(folder, &[level, "-std=gnu23", "-fwrapv", "wide.c"])?;
        if printed != "done" {
            return Err(format!("wide.c at {level}:\n{printed}"));
        }
    }
    Ok(())
}
