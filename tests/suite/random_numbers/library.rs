//! Calls of the math library in static initializers have the bits that gcc gives them.

use super::{Check, Toolchain, same_lines};
use fastrand::Rng;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::path::Path;

/// Calls, in which a letter stands for a random argument. See [`argument`].
const CALLS: &str = "\
    sqrt(P) cbrt(A) exp(S) exp2(S) exp10(U) expm1(S) log(P) log2(P) log10(P) log1p(P) log1p(U) log(1+U) \
    sin(A) cos(A) tan(A) sin(S) cos(S) asin(U) acos(U) atan(A) atan2(S,S) atan2(0*S,0*S) sinh(S) cosh(S) tanh(A) tanh(S) \
    asinh(A) acosh(1+P) atanh(U) erf(S) erf(A) erfc(U) erfc(8*U) tgamma(9*U) tgamma(12+N) pow(1+U,S) pow(N,5) pow(13+N,N) \
    pow(25,N/2.0) hypot(A,A) hypot(3*N,0) fmod(A,A) remainder(A,S) fma(S,S,S) fdim(S,S) fmin(S,S) fmax(0*S,0*S) \
    floor(S) ceil(S) trunc(S) round(N/2.0) roundeven(N/2.0) lround(S) logb(A) ilogb(A) ldexp(S,N) nextafter(S,S) \
    significand(A) cabs(Z) carg(Z) cexp(Z) clog(Z) csqrt(Z) csqrt(N) cexp(0*S) sin(0*S) powi(2,N) \
    csin(Z) ccos(Z) ctan(Z) csinh(Z) ccosh(Z) ctanh(Z) csin(N) ccos(N) ctan(N) ccosh(N) j0(S) j1(S)";

fn float(rng: &mut Rng, exponents: RangeInclusive<i32>) -> String {
    let digits = rng.u128(..) >> 16;
    format!("0x1.{digits:028x}p{}L", rng.i32(exponents))
}

fn argument(rng: &mut Rng, letter: char, largest_exponent: i32) -> String {
    let sign = if rng.bool() { "-" } else { "" };
    let any = -largest_exponent..=largest_exponent;
    match letter {
        // Any number, a positive one, a small one, one below 1, an integer and a complex one.
        'A' => format!("({sign}{})", float(rng, any)),
        'P' => float(rng, any),
        'S' => format!("({sign}{})", float(rng, -8..=4)),
        'U' if rng.bool() => format!("({sign}{})", float(rng, -3..=-1)),
        'U' => format!("({sign}{})", float(rng, -60..=-1)),
        'N' => format!("({sign}{})", rng.u8(..12)),
        'Z' => {
            let real = argument(rng, 'S', 0);
            format!("__builtin_complex({real}, {})", argument(rng, 'S', 0))
        }
        other => other.into(),
    }
}

const PRINTER: &str = r#"
#include <stdio.h>
int main(void) {
    for (unsigned i = 0; i < sizeof rows / sizeof *rows; i++)
        printf("%s %La %La\n", rows[i].call, __real__ rows[i].value, __imag__ rows[i].value);
}
"#;

pub(super) fn check(rng: &mut Rng, toolchain: Toolchain, folder: &Path) -> Check {
    let mut source =
        String::from("static struct { char *call; _Complex long double value; } rows[] = {\n");
    for (suffix, largest_exponent) in [("f", 100), ("", 900), ("l", 5000)] {
        for pattern in CALLS.split(' ') {
            let (name, arguments) = pattern.split_once('(').expect("it is a call");
            let mut call = format!("__builtin_{name}{suffix}(");
            for letter in arguments.chars() {
                call += &argument(rng, letter, largest_exponent);
            }
            writeln!(source, "{{\"{call}\", {call}}},").unwrap();
        }
    }
    std::fs::write(folder.join("calls.c"), source + "};" + PRINTER).unwrap();
    toolchain.compile_with_gcc(folder, "calls.c")?;
    let expected = toolchain.run(folder, &["calls.o"])?;
    same_lines(&expected, &toolchain.run(folder, &["calls.c"])?, "calls.c")
}
