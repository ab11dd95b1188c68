//! Constants and jump tables lie in read-only data, on both processors and by each route to an object.

use super::{Check, ROUTES, Shell};

const TARGETS: [&str; 2] = ["x86_64-linux-gnu", "aarch64-linux-gnu"];

/// Two functions share a constant. Each of the other two has a jump table, and `unused` is never called.
const SOURCE: &str = r#"
int printf(const char *, ...);
volatile int seen;
#define CASES(n) switch (n) { \
    case 0: seen += 3; break; case 1: seen ^= 5; break; case 2: seen *= 7; break; case 3: seen -= 11; break; \
    case 4: seen |= 64; break; case 5: seen <<= 2; break; case 6: seen /= 3; break; case 7: seen = ~seen; break; }
__attribute__((noipa)) double scale(double x) { return x * 1234.5678; }
__attribute__((noipa)) double shift(double x) { return x + 1234.5678; }
__attribute__((noipa)) void step(int n) { CASES(n) }
void unused(int n) { CASES(n) }
int main(void) {
    for (int n = 0; n < 9; n++) step(n);
    printf("%d %.4f\n", seen, shift(scale(seen + 129)));
}
"#;
const PRINTED: &str = "-127 3703.7034";
/// The bytes of 1234.5678.
const CONSTANT: &str = "adfa5c6d454a9340";

fn always_prints(shell: &Shell, flags: &str, script: &str, expected: &str) -> Check {
    for target in TARGETS {
        for level in ["-O0", "-O2"] {
            for route in ROUTES {
                let route = route.replace("limpide -c", "limpide --target=$T -c");
                let setup = format!("T={target}; FLAGS='--target={target} {level} {flags}'");
                shell.write("unit.c", SOURCE);
                shell.prints(&format!("{setup}; {route}; {script}"), expected)?;
            }
        }
    }
    Ok(())
}

pub fn text_holds_no_data(shell: &Shell) -> Check {
    let script = format!(
        r"hex() {{ $T-objcopy -O binary -j $1 unit.o part; od -An -v -tx1 part | tr -d ' \n'; echo; }}
        hex .text | grep -c {CONSTANT} || true
        hex .rodata.cst8
        readelf -SW unit.o | grep -c 'rodata.cst8 .* 08  AM '
        readelf -rW unit.o | sed -n '/rela.rodata/,/^$/p' | grep -cE '(PC|PREL)32 .* \.text'"
    );
    // The constant is there once and can be merged, and both tables have their eight entries.
    let expected = format!("0\n{CONSTANT}\n1\n16");
    always_prints(shell, "-fPIC", &script, &expected)?;
    always_prints(shell, "-fno-pic", &script, &expected)
}

pub fn jump_tables_go_with_their_functions(shell: &Shell) -> Check {
    let script = "limpide --target=$T -static -Wl,--gc-sections unit.o
        case $T in $(uname -m)-*) ./a.out;; *) qemu-${T%%-*} a.out;; esac
        $T-nm a.out | grep -cw unused || true";
    always_prints(
        shell,
        "-ffunction-sections",
        script,
        &format!("{PRINTED}\n0"),
    )
}

/// With `-fdata-sections`, this variable's section has the name that the constants usually get.
pub fn constants_avoid_a_variables_section(shell: &Shell) -> Check {
    let source = "const char cst8[3] = {1, 2, 3}; volatile double x = 2;
        int main(void) { return x * 1.25 != 2.5; }";
    for route in ROUTES {
        shell.write("unit.c", source);
        shell.succeeds(&format!(
            "FLAGS=-fdata-sections; {route}; limpide unit.o; ./a.out"
        ))?;
    }
    Ok(())
}
