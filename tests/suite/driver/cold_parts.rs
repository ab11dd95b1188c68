//! Hot and cold splitting. Each program is trained without arguments, and then run with one, so that its cold parts run.

use super::objects::ROUTES;
use super::{Check, Shell, tests};
use crate::programs::machine;

tests![
    cold_parts_run_and_unwind,
    cold_parts_run_on_the_other_processor,
    cold_parts_follow_the_flags,
    cold_parts_spare_awkward_functions,
    debugger_sees_cold_parts,
];

/// `RARE` is enough code to be worth a cold part, and prints how many frames an unwinder finds.
const PRELUDE: &str = r#"int printf(const char *, ...), backtrace(void **, int);
_Noreturn void exit(int);
#define APART __attribute__((noipa))
APART static int depth(void) { void *frames[32]; return backtrace(frames, 32); }
#define RARE(x) (printf("%d %d\n", x, depth()), printf("%d\n", x * 3), x + 7)
"#;

const SHAPES: &str = r#"
APART int frameless(int x) { if (x > 1) return RARE(x); return x; }
APART int rejoining(int x) {
    int sum = depth();
    for (int i = 0; i < 200; i++) { if (x > 1 && i == 9) sum += RARE(i); sum += i ^ x; }
    return sum;
}
APART int growing(int x) { char room[x]; volatile char *p = room; *p = 1; if (x > 1) *p = RARE(x); return *p; }
APART int table(int x) {
    switch (x) {
    case 0: return depth();
    case 1: return depth() * 2;
    case 2: return depth() - 9;
    case 3: return RARE(x);
    case 4: return RARE(44);
    case 5: return RARE(55);
    case 6: return RARE(66);
    }
    return 0;
}
APART int labels(int x) {
    static const int distances[] = {0, &&second - &&first, &&third - &&first};
    goto *(&&first + distances[x]);
first: return 1;
second: return 2;
third: if (depth() > x) return RARE(x); return 3;
}
APART int unordered(double x) { if (x != 1) return RARE(8); return 0; }
APART void leaving(int x) { if (x > 1) exit(RARE(x) - 9); exit(0); }
int main(int count, char **words) {
    int sum = frameless(count) + rejoining(count);
    sum += growing(count);
    for (int i = 0; i < 3; i++) sum += table(i * count);
    sum += labels(count);
    sum += unordered(count);
    printf("%d\n", sum);
    leaving(count);
}
"#;

const SPLIT: &str = "frameless growing labels leaving rejoining table unordered";

/// `cold` lists the functions of `unit.o` that have a cold part, and `same` compares a run with the plain program's.
const HELPERS: &str = r#"
train() { limpide $TARGET -O2 -fprofile-generate "$@" -c unit.c; limpide $TARGET -fprofile-generate unit.o; $RUN ./a.out > out
    limpide $TARGET -O2 "$@" unit.c; $RUN ./a.out x > wanted; }
cold() { readelf -sW unit.o | sed -n 's/.* FUNC *LOCAL .* \(.*\)[.]cold$/\1/p' | sort | xargs; }
same() { limpide $TARGET unit.o "$@"; $RUN ./a.out x | cmp - wanted; }
"#;

fn check_routes(shell: &Shell, setting: &str, flags: &str) -> Check {
    shell.write("unit.c", &format!("{PRELUDE}{SHAPES}"));
    shell.succeeds(&format!("{setting}{HELPERS}train"))?;
    for route in ROUTES {
        let route = route.replace("limpide", "limpide $TARGET");
        let flags = format!("FLAGS='-O2 -fverify -fprofile-use {flags}'");
        shell.prints(
            &format!("{setting}{HELPERS}{flags}; {route}; same; cold"),
            SPLIT,
        )?;
    }
    Ok(())
}

fn cold_parts_run_and_unwind(shell: &Shell) -> Check {
    check_routes(shell, "", "-g")?;
    // A jump back must not go by way of the function's symbol, which could be interposed.
    let library = "limpide -O2 -fprofile-use -fPIC -c unit.c; limpide -shared unit.o -o lib.so
        limpide ./lib.so; ./a.out x | cmp - wanted";
    shell.prints(library, "")
}

fn cold_parts_run_on_the_other_processor(shell: &Shell) -> Check {
    if !cfg!(target_arch = "x86_64") || machine("aarch64").obstacle().is_some() {
        return Ok(());
    }
    let setting = "TARGET='--target=aarch64-linux-gnu -static'; RUN=qemu-aarch64";
    check_routes(shell, setting, "-mbranch-protection=standard")?;
    // No conditional branch reaches 2 MiB.
    shell.write("far.s", ".section .text.unlikely,\"ax\"\n.skip 2 << 20\n");
    shell.prints(&format!("{setting}{HELPERS}same far.s"), "")
}

fn cold_parts_follow_the_flags(shell: &Shell) -> Check {
    let source = "int dead(int x) { return x > 1 ? RARE(x) : x; }
        APART int kept(int x) { return x > 1 ? RARE(x) : x; }
        int main(int count, char **words) {\n#ifndef DROP\ndead(0);\n#else\ndepth();\n#endif\nkept(count); }\n";
    shell.write("unit.c", &format!("{PRELUDE}{source}"));
    let script = r#"train -fno-inline; use() { limpide -O2 -fno-inline -fprofile-use "$@" -c unit.c; same; }
        sections() { objdump -t unit.o | awk '$NF ~ /^kept/ { print $4 }' | sort | xargs; }
        use; sections; use -ffunction-sections; sections
        use -fno-reorder-blocks-and-partition; sections; use -fno-reorder-functions; sections
        use -ffunction-sections -DDROP; cold; same -Wl,--gc-sections; nm a.out | grep -cE 'dead|kept'"#;
    shell.prints(
        &format!("{HELPERS}{script}"),
        ".text .text.unlikely\n.text.kept .text.unlikely.kept\n.text\n.text\ndead kept\n2",
    )
}

fn cold_parts_spare_awkward_functions(shell: &Shell) -> Check {
    let source = r#"
        static void done(int *x) { printf("done\n"); }
        APART int plain(int x) { return x > 1 ? RARE(x) : x; }
        APART int brief(int x) { return x > 1 ? depth() : x; }
        APART __attribute__((section("mine"))) int placed(int x) { return x > 1 ? RARE(x) : x; }
        APART int guarded(int x) { __attribute__((cleanup(done))) int y = x; return x > 1 ? RARE(x) : x; }
        APART int assembly(int x) { asm("1: nop; .set length, . - 1b"); return x > 1 ? RARE(x) : x; }
        int main(int n, char **words) { plain(n); brief(n); placed(n); guarded(n); assembly(n); }"#;
    shell.write("unit.c", &format!("{PRELUDE}{source}\n"));
    let script = "train -fexceptions; limpide -O2 -fexceptions -fprofile-use -c unit.c; same; cold
        limpide show asm -O2 -fexceptions -fprofile-use=unit.gcda unit.c | grep -o '[a-z]*[.]cold:'";
    shell.prints(&format!("{HELPERS}{script}"), "plain\nplain.cold:")
}

fn debugger_sees_cold_parts(shell: &Shell) -> Check {
    let source = "static inline __attribute__((always_inline)) int inner(int value) {
            int twice = 2 * value;
            if (value > 1)
                twice += RARE(value);
            return twice + depth();
        }
        APART int outer(int given) { return inner(given) * given; }
        int main(int count, char **words) { outer(count); }\n";
    shell.write("unit.c", &format!("{PRELUDE}{source}"));
    shell.succeeds(&format!("{HELPERS}train"))?;
    shell.write(
        "commands",
        "break outer\nrun x\nbreak depth\ncontinue\nbacktrace\nup\nprint twice\ninfo symbol $pc\n",
    );
    for (route, version) in [0, 1, 2, 0, 1].into_iter().zip([5, 5, 5, 4, 3]) {
        let script = format!(
            "FLAGS='-O2 -gdwarf-{version} -fprofile-use'; {}; limpide unit.o
             readelf --debug-dump=info,loc,Ranges,aranges,decodedline,frames a.out > dump
             gdb -nx -batch -x commands a.out",
            ROUTES[route]
        );
        let outcome = shell.run(&script)?;
        outcome.expect(!outcome.stderr.contains("readelf"), "well-formed tables")?;
        for text in [
            "Breakpoint 1, ",
            "in inner (value=2) at unit.c:9",
            "outer (given=2) at unit.c:12",
            "in main (",
            "$1 = 4",
            "outer.cold + ",
        ] {
            let shown = outcome.stdout.replace("[cold]", ".cold");
            outcome.expect(shown.contains(text), format_args!("{text:?}"))?;
        }
    }
    Ok(())
}
